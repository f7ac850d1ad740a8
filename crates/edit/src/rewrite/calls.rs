//! Adding the call that sets something for one thing, and for no other.

use crate::document::Patch;
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::{Address, Field};
use crate::study::state::slot;
use crate::study::things::{Role, Thing};
use crate::syntax::{Form, Kind};
use crate::value::{Notation, Value};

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
        let is_of_scene = |statement: &crate::syntax::Statement| match statement.form {
            Form::Call(site) if statement.parent.is_none() => {
                let called = self.syntax.member_called(site, "dps");
                presets::SCENE.iter().any(|setting| Some(setting.function) == called)
            }
            _ => false,
        };
        let last = self.syntax.statements.iter().rposition(is_of_scene);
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
        let own_site = self.steps[thing.step].frames.first();
        let is_other = |heir: &usize| {
            !steps.contains(heir)
                && self.steps[*heir].frames.first()
                    != own_site.filter(|_| self.is_in_function(statement))
                && self.steps[*heir].first != thing.step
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
        let called = |statement: usize| match self.syntax.statements[statement].form {
            Form::Call(site) => self.syntax.member_called(site, "dps"),
            _ => None,
        };
        let siblings = self.syntax.siblings(statement);
        let mut earlier = siblings.iter().rev().copied().filter(|own| *own < statement);
        let is_passed = |own: usize| {
            let is_state = |step: usize| {
                self.consumes(step, Some(slot(function))) || self.steps[step].resets()
            };
            let is_child = self.syntax.statements[own].form == Form::Do;
            called(own) == Some("NewObjectSet")
                || is_child && self.is_own_state(own)
                || called(own).is_some_and(|name| self.catalog.chapter_of(name) == "Shapes")
                    && !self.steps_in(self.span_of(own)).any(is_state)
        };
        let is_state = |own: &usize| {
            called(*own).is_some_and(|name| self.sets_state(name) || name == "LoadDefaults")
        };
        Ok(vec![match earlier.find(|own| !is_passed(*own)).filter(is_state) {
            Some(last) => self.insert_after(last, call),
            None => self.insert_before(statement, call),
        }])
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

    /// Adds an entry to a thing's `dps.Set`, or else that whole call.
    pub(super) fn add_property(&self, index: usize, entry: &str) -> Result<Vec<Patch>> {
        let thing = self.thing(index)?;
        let is_its_own = |step: &usize| {
            let is_table = self.site(*step).is_ok_and(|site| {
                matches!(site.arguments.get(1).map(|own| &own.kind), Some(Kind::Table(_)))
            });
            is_table && self.runs_of(*step) == self.steps[thing.step].times
        };
        let setter = self.steps_on("Set", thing.handle()).rfind(is_its_own);
        if let Some(patch) =
            setter.map(|step| self.add_entry(step, 1, entry)).transpose()?.flatten()
        {
            return Ok(vec![patch]);
        }
        self.follow_up(thing, |handle| format!("dps.Set({handle}, {{ {entry} }})"))
    }

    /// How often a step's site has run, from wherever it was called.
    pub fn runs_of(&self, step: usize) -> usize {
        let site = self.steps[step].frames.first().filter(|site| site.is_some());
        let is_same = |own: &&crate::study::Step| site.is_some() && own.frames.first() == site;
        self.steps.iter().filter(is_same).map(|own| own.times).sum::<usize>().max(1)
    }

    /// Adds a statement after a thing is made. `code` is given an expression for its handle.
    pub(super) fn follow_up(
        &self,
        thing: &Thing,
        code: impl Fn(&str) -> String,
    ) -> Result<Vec<Patch>> {
        let step = &self.steps[thing.step];
        let is_shared = self.site(thing.step).is_err() || self.runs_of(thing.step) > step.times;
        let top = self.top_site(thing.step)?;
        let is_last = self.syntax.statements[top.statement].form == Form::Return;
        let naming = self.naming(thing).filter(|naming| {
            is_shared && !is_last && self.top_site(*naming).is_ok_and(|own| own.span == top.span)
        });
        // A function that makes several things would give it to them all.
        if let Some(naming) = naming {
            let found = format!("dps.Find({})", self.lua(self.steps[naming].call.argument(1)));
            return Ok(vec![self.insert_after(top.statement, &code(&found))]);
        }
        let returned = step.frames.iter().position(|frame| {
            frame.is_none_or(|site| {
                self.syntax.statements[self.syntax.sites[site].statement].form != Form::Return
            })
        });
        let index = returned.and_then(|depth| step.frames[depth]);
        let index = index.ok_or(Refusal::Elsewhere(self.line_of_step(thing.step)))?;
        let site = &self.syntax.sites[index];
        match (self.syntax.statements[site.statement].form, self.syntax.local_of(index)) {
            (_, Some(local)) => Ok(vec![self.insert_after(site.statement, &code(&local.name))]),
            (Form::Call(own), _) if own == index => {
                let scope = site.span.start..self.block_end(site.statement);
                let name = self.fresh_local(
                    if thing.is_layer() { "source" } else { &thing.name },
                    &scope,
                    &[],
                );
                let local = Patch::insert(site.span.start, format!("local {name} = "));
                Ok(vec![local, self.insert_after(site.statement, &code(&name))])
            }
            _ => Err(Refusal::Entangled(self.line(&site.span))),
        }
    }

    /// Gives a layer's source or a collider another shape, at the same place.
    pub fn reshape(&self, index: usize, function: &str) -> Result<Vec<Patch>> {
        let step = self.thing(index)?.step;
        let call = &self.steps[step].call;
        let fields = self.fields(&call.name, &call.arguments);
        let action =
            fields.iter().find(|field| field.parameter.name == "action").ok_or(Refusal::Gone)?;
        let place = fields.iter().find(|field| field.is_spread()).ok_or(Refusal::Gone)?;
        let site = self.site(step)?;
        let written = site.arguments.get(..=action.arguments.start);
        let written = written.filter(|_| site.arguments.len() == call.arguments.len());
        let written = written.ok_or(Refusal::Computed(self.line(&site.span)))?;
        let origin = place.of(&call.arguments).as_numbers().unwrap_or_default();
        let kept = written[place.arguments.clone()]
            .iter()
            .map(|own| self.document.slice(&own.span).into());
        let rest = self.shape_at(function, &origin)?.into_iter().skip(3).map(|own| self.lua(&own));
        let code: Vec<String> = kept.chain(rest).collect();
        let old = written[0].span.start..written[written.len() - 2].span.end;
        Ok(vec![self.call_instead(step, function)?, Patch::replace(&old, code.join(", "))])
    }

    /// A shape's own arguments, with its first point at `origin`.
    pub(super) fn shape_at(&self, function: &str, origin: &[f64]) -> Result<Vec<Value>> {
        let (_, lua) =
            presets::SHAPES.iter().find(|(own, _)| *own == function).ok_or(Refusal::Gone)?;
        let mut arguments = crate::syntax::literals(lua);
        let points =
            self.fields(function, &[]).into_iter().filter(|field| field.is_point(function));
        for point in points {
            for (argument, offset) in arguments[point.arguments].iter_mut().zip(origin) {
                *argument =
                    Value::Number(crate::value::rounded(argument.number().unwrap_or(0.0) + offset));
            }
        }
        Ok(arguments)
    }
}
