//! Adding the call that sets the state of one layer and of no other, or a part of the scene.

use crate::document::Patch;
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::{Address, Field};
use crate::study::state::slot;
use crate::study::things::{Role, Thing};
use crate::syntax::Form;
use crate::value::Notation;

/// Where the state of a layer can be set.
pub struct Anchor {
    pub statement: usize,
    /// The steps of one run of that statement.
    pub steps: std::ops::Range<usize>,
}

impl Study {
    /// `code` is one field's arguments, and the others get their presets.
    pub(super) fn add_call(
        &self,
        address: &Address,
        field: &Field,
        code: Vec<String>,
    ) -> Result<Vec<Patch>> {
        let notation = Notation { has_constants: true, ..self.notation() };
        let preset = presets::arguments(&address.function);
        let mut arguments: Vec<String> = preset.iter().map(|own| own.lua(notation)).collect();
        let function = match (&*address.function, code.len()) {
            ("Color4f", 3) => "Color3f",
            (function, _) => function,
        };
        arguments.resize(arguments.len().max(field.arguments.end), "nil".into());
        arguments.splice(field.arguments.clone(), code);
        let call = format!("dps.{function}({})", arguments.join(", "));
        let thing = self.thing(address.thing)?;
        match thing.role {
            Role::Scene => Ok(vec![self.add_to_scene(&call)]),
            _ => self.add_state(thing, function, &call),
        }
    }

    /// Beside the scene's other calls.
    pub fn add_to_scene(&self, call: &str) -> Patch {
        let is_of_scene = |statement: &usize| {
            let called = self.syntax.called_by(*statement);
            self.syntax.statements[*statement].parent.is_none()
                && presets::SCENE.iter().any(|setting| Some(setting.function) == called)
        };
        let last = (0..self.syntax.statements.len()).rfind(is_of_scene);
        last.map_or_else(|| self.append(call), |last| self.insert_after(last, call))
    }

    /// The outermost statement that leads to a layer, and does not replace the state on the way.
    pub(super) fn anchor(&self, thing: &Thing) -> Result<Anchor> {
        let frames = &self.steps[thing.step].frames;
        for depth in (0..frames.len()).rev() {
            let Some(site) = frames[depth] else { continue };
            let statement = self.syntax.sites[site].statement;
            let is_within = |step: &usize| {
                let own = &self.steps[*step].frames;
                let shared = own.len().checked_sub(frames.len() - depth).map(|start| &own[start..]);
                let is_there = |site: usize| self.syntax.sites[site].statement == statement;
                matches!(shared, Some([Some(site), rest @ ..]) if is_there(*site) && *rest == frames[depth + 1..])
            };
            let start = (0..=thing.step).rev().take_while(is_within).last().unwrap_or(thing.step);
            let end =
                (thing.step..self.steps.len()).take_while(is_within).last().unwrap_or(thing.step);
            let has_other_layer = (start..=end).any(|step| {
                self.steps[step].first != thing.step && self.consumes(step, Some("Sizef"))
            });
            let is_spoilt = self.steps[start..thing.step].iter().any(|step| step.resets());
            if !is_spoilt && (!has_other_layer || depth == 0) {
                return Ok(Anchor { statement, steps: start..end + 1 });
            }
        }
        Err(Refusal::Elsewhere(self.line_of_step(thing.step)))
    }

    /// The patches that put `code` before a layer, in a state of its own if later things would
    /// otherwise inherit `part`.
    pub(super) fn before_layer(
        &self,
        thing: &Thing,
        part: &str,
        code: &str,
    ) -> Result<Option<Vec<Patch>>> {
        let Anchor { statement, steps } = self.anchor(thing)?;
        // In a loop or a function, the statement makes all that come from the layer's own call.
        let own_site = self.steps[thing.step].frames.first();
        let is_in_function = self.is_in_function(statement);
        let is_other = |heir: &usize| {
            let step = &self.steps[*heir];
            let is_sibling = is_in_function && step.frames.first() == own_site;
            !steps.contains(heir) && step.first != thing.step && !is_sibling
        };
        if !self.heirs(steps.start, Some(part)).iter().any(is_other) {
            return Ok(None);
        }
        if self.syntax.statements[statement].form == Form::Return {
            return Err(Refusal::Entangled(self.line(self.span_of(statement))));
        }
        let before = self.insert_before(statement, &format!("dps.PushState()\n{code}"));
        Ok(Some(vec![before, self.insert_after(statement, "dps.PopState()")]))
    }

    fn is_in_function(&self, statement: usize) -> bool {
        self.syntax.functions.iter().any(|own| own.contains(&self.span_of(statement).start))
    }

    fn add_state(&self, thing: &Thing, function: &str, call: &str) -> Result<Vec<Patch>> {
        if let Some(apart) = self.before_layer(thing, slot(function), call)? {
            return Ok(apart);
        }
        let statement = self.anchor(thing)?.statement;
        // It reads best among the layer's other state, which may come before its set is opened.
        let siblings = self.syntax.siblings(statement);
        let mut earlier = siblings.into_iter().rev().filter(|own| *own < statement);
        let nearest = earlier.find(|own| !self.is_indifferent(*own, slot(function)));
        let is_state = |own: &usize| {
            let called = self.syntax.called_by(*own);
            called.is_some_and(|name| self.sets_state(name) || name == "LoadDefaults")
        };
        Ok(vec![match nearest.filter(is_state) {
            Some(last) => self.insert_after(last, call),
            None => self.insert_before(statement, call),
        }])
    }

    /// Whether a statement neither uses nor changes a part of the state.
    fn is_indifferent(&self, statement: usize, part: &str) -> bool {
        let mut steps = self.steps_in(self.span_of(statement));
        match self.syntax.called_by(statement) {
            Some("NewObjectSet") => true,
            Some(name) if self.catalog.chapter_of(name) == "Shapes" => {
                !steps.any(|step| self.consumes(step, Some(part)))
            }
            _ => self.syntax.statements[statement].form == Form::Do && self.is_own_state(statement),
        }
    }

    /// Whether a block keeps to a state of its own, as that of a child does.
    fn is_own_state(&self, block: usize) -> bool {
        let steps: Vec<usize> = self.steps_in(self.span_of(block)).collect();
        let mut stateful = steps.iter().map(|step| &self.steps[*step]).filter(|step| {
            step.resets() || step.is("PushState") || self.sets_state(&step.call.name)
        });
        ["PushState", "LoadDefaults"]
            .iter()
            .all(|name| stateful.next().is_some_and(|step| step.is(name)))
    }
}
