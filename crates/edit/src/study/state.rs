//! The particle state, as the calls that are in force.

use super::things::Role;
use super::{Step, Study};
use crate::syntax::{Site, holds};
use crate::trace::Call;

/// The calls of the state's chapters that set no part of it.
const OTHERS: [&str; 6] =
    ["LoadDefaults", "PushState", "PopState", "LoadParticle", "NewParticle", "NewParticles"];

/// The part of the state that a function sets, by the name of one that does.
pub fn slot(function: &str) -> &str {
    match function {
        "Color3f" => "Color4f",
        "Velocity" => "Velocity3f",
        "AddEmitter" => "Emitter",
        other => other,
    }
}

/// Whether nothing is left of `earlier` after `later`.
pub fn overrides(later: &Call, earlier: &Call) -> bool {
    match &*later.name {
        "AddEmitter" => false,
        "Attribute" if later.argument(0) != earlier.argument(0) => false,
        name => slot(name) == slot(&earlier.name),
    }
}

impl Step {
    /// Whether it replaces the whole state.
    pub fn resets(&self) -> bool {
        ["LoadDefaults", "PopState", "LoadParticle", "LoadSource"].contains(&&*self.call.name)
    }
}

impl Study {
    pub fn sets_state(&self, function: &str) -> bool {
        let chapter = self.catalog.chapter_of(function);
        matches!(chapter, "Particle state" | "The look") && !OTHERS.contains(&function)
    }

    /// Ends with a step of no call, which has the state that the handlers start from.
    pub(super) fn follow_state(&mut self) {
        let first = self.steps.len();
        let end = Step { call: Call::default(), frames: vec![], first, times: 0, state: vec![] };
        self.steps.push(end);
        let mut state = Vec::new();
        let mut pushed = Vec::new();
        for index in 0..self.steps.len() {
            self.steps[index].state.clone_from(&state);
            let step = &self.steps[index];
            match &*step.call.name {
                "PushState" => pushed.push(state.clone()),
                "PopState" => state = pushed.pop().unwrap_or_default(),
                "LoadSource" => {
                    let source = self.steps.iter().find(|own| own.result() == step.subject());
                    state = source.map_or(Vec::new(), |source| source.state.clone());
                }
                _ if step.resets() => state.clear(),
                name if self.sets_state(name) => {
                    state.retain(|earlier| !overrides(&step.call, &self.steps[*earlier].call));
                    state.push(index);
                }
                _ => {}
            }
        }
    }

    /// Whether a step keeps something of one part of the state, or with `None` of any part.
    pub fn consumes(&self, step: usize, part: Option<&str>) -> bool {
        let own = &self.steps[step];
        match self.role_of(own) {
            Some(Role::Source | Role::Batch) => true,
            Some(Role::Collider) => part.is_none_or(|part| matches!(part, "Color4f" | "Gloss")),
            _ if own.call.name.is_empty() => self.has_handler_that_consumes(),
            _ => own.is("NewGas") || own.is("Recapture"),
        }
    }

    /// A call of any function but those of `dps` and `math` might, unless it only makes an asset.
    fn has_handler_that_consumes(&self) -> bool {
        let recorders = ["NewMesh", "NewTexture", "NewShader", "NewKernel", "BirthKernel"];
        let recorded: Vec<&Site> =
            recorders.iter().flat_map(|name| self.syntax.calls_of(name)).collect();
        let might = |(index, site): (usize, &Site)| {
            let makes = |name: &str| {
                ["New", "Draw", "Begin", "Solid"].iter().any(|own| name.starts_with(own))
            };
            site.function.is_some()
                && !recorded.iter().any(|own| holds(&own.span, &site.span))
                && self.syntax.member_called(index, "math").is_none()
                && self.syntax.member_called(index, "dps").is_none_or(makes)
        };
        let is_handler =
            |step: &Step| ["On", "Every", "After", "Start"].contains(&&*step.call.name);
        self.steps.iter().any(is_handler) && self.syntax.sites.iter().enumerate().any(might)
    }

    /// The steps from `start` on that would get a part of the state, if that were set just before.
    pub fn heirs(&self, start: usize, part: Option<&str>) -> Vec<usize> {
        let mut is_set = true;
        let mut pushed = Vec::new();
        let mut heirs = Vec::new();
        for (index, step) in self.steps.iter().enumerate().skip(start) {
            match &*step.call.name {
                "PushState" => pushed.push(is_set),
                "PopState" => is_set = pushed.pop().unwrap_or(false),
                "AddEmitter" => {}
                name if step.resets() || Some(slot(name)) == part => is_set = false,
                _ => heirs.extend((is_set && self.consumes(index, part)).then_some(index)),
            }
        }
        heirs
    }

    /// The steps that keep what a step has set.
    pub fn consumers(&self, step: usize) -> impl Iterator<Item = usize> {
        let part = slot(&self.steps[step].call.name);
        let has_it = move |own: &usize| self.steps[*own].state.contains(&step);
        (step..self.steps.len()).filter(has_it).filter(move |own| self.consumes(*own, Some(part)))
    }
}
