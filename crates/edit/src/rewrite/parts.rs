//! Adding a force, a collider or a child emitter to a layer.

use super::layers::Addition;
use crate::document::Patch;
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::syntax::Kind;
use crate::value::Value;

/// The forces or the objects, as `Play` and the names of the set's functions have them.
struct SetKind {
    word: &'static str,
    argument: usize,
    local: &'static str,
}

const FORCES: SetKind = SetKind { word: "Force", argument: 1, local: "air" };
const OBJECTS: SetKind = SetKind { word: "Object", argument: 2, local: "objects" };

impl Study {
    pub fn add_force(&self, layer: usize, function: &str) -> Result<Vec<Patch>> {
        let (_, arguments) =
            presets::FORCES.iter().find(|(own, _)| *own == function).ok_or(Refusal::Gone)?;
        self.add_member(layer, &FORCES, &format!("dps.{function}({arguments})"))
    }

    /// A plane is the ground, and any other shape stands in the way of what rises.
    pub fn add_collider(&self, layer: usize, function: &str) -> Result<Vec<Patch>> {
        let height = if function == "NewPlane" { 0.0 } else { 2.5 };
        let shape = self.shape_at(function, &[0.0, height, 0.0])?;
        let shape: Vec<String> = shape.iter().map(|own| self.lua(own)).collect();
        let call = format!("dps.{function}({}, {})", shape.join(", "), presets::ACTIONS[0].1);
        self.add_member(layer, &OBJECTS, &call)
    }

    /// At the end of the layer's set, which is made if it has none.
    fn add_member(&self, layer: usize, kind: &SetKind, call: &str) -> Result<Vec<Patch>> {
        self.thing(layer)?;
        let wiring = self
            .wiring(layer)
            .ok_or(Refusal::Unsuited("No dps.Play that can be found plays this layer"))?;
        let set = if kind.argument == FORCES.argument { wiring.forces } else { wiring.objects };
        let [opener, closer] = ["New", "End"].map(|verb| format!("{verb}{}Set", kind.word));
        let opened = self.steps_on(&opener, set).next_back();
        if let Some(end) = opened
            .and_then(|from| (from..self.steps.len()).find(|own| self.steps[*own].is(&closer)))
        {
            return Ok(vec![self.insert_before(self.own_statement(end)?, call)]);
        }
        let play =
            wiring.play.ok_or(Refusal::Unsuited("This layer is iterated with no such set"))?;
        let site = self.site(play)?;
        let written = site.arguments.get(kind.argument);
        let filled = |name: &str| format!("dps.{opener}({name})\n{call}\ndps.{closer}()");
        if let Some(existing) =
            written.filter(|own| set.is_some() && matches!(own.kind, Kind::Local(_)))
        {
            return Ok(vec![
                self.insert_before(site.statement, &filled(self.document.slice(&existing.span))),
            ]);
        }
        let name =
            self.fresh_local(kind.local, &(site.span.start..self.block_end(site.statement)), &[]);
        let argument = match written {
            None => self.add_arguments(play, kind.argument, std::slice::from_ref(&name))?,
            Some(nil) if nil.literal() == Some(Value::Nil) => Patch::replace(&nil.span, &name),
            Some(other) => return Err(Refusal::Computed(self.line(&other.span))),
        };
        let code = format!("local {name} = dps.Gen{}Set()\n{}\n\n", kind.word, filled(&name));
        Ok(vec![self.insert_before(site.statement, &code), argument])
    }

    pub(super) fn block_end(&self, statement: usize) -> usize {
        let parent = self.syntax.statements[statement].parent;
        parent.map_or(self.document.text.len(), |parent| self.span_of(parent).end)
    }

    /// A child's block opens a set of its own, so the layer's must be closed then.
    pub fn add_child(&self, layer: usize, starter: &str) -> Result<Addition> {
        let (_, block) =
            presets::CHILDREN.iter().find(|(own, _)| *own == starter).ok_or(Refusal::Gone)?;
        let thing = self.thing(layer)?;
        let anchor = self.anchor(thing)?;
        let (code, name) = self.adapted(block, self.span_of(anchor.statement).start)?;
        let is_bracket = |step: &usize| {
            ["NewObjectSet", "EndObjectSet"].contains(&&*self.steps[*step].call.name)
        };
        let open = (0..anchor.steps.start)
            .rfind(is_bracket)
            .filter(|step| self.steps[*step].is("NewObjectSet"));
        let reopened = match open {
            None => code.clone(),
            Some(open) => {
                let site = self.site(open)?;
                format!("dps.EndObjectSet()\n{code}{}", self.document.slice(&site.span))
            }
        };
        if let Some(apart) = self.before_layer(thing, "Emitter", &reopened)? {
            return Ok((apart, name));
        }
        let is_first_heir =
            |open: &usize| self.heirs(*open, Some("Emitter")).first() == Some(&thing.step);
        let opening = open.filter(is_first_heir).and_then(|open| self.own_statement(open).ok());
        let opening = opening.filter(|own| self.syntax.siblings(anchor.statement).contains(own));
        let patch = match opening {
            Some(opening) => self.insert_before(opening, &format!("{code}\n")),
            None => self.insert_before(anchor.statement, &reopened),
        };
        Ok((vec![patch], name))
    }
}
