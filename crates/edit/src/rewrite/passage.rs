//! The statements that belong to one layer.

use crate::document::Span;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::things::Role;
use crate::syntax::{Form, holds};

/// Either a `do` block with the layer's own sets, or a paragraph within a set that it shares: its
/// state, its source, and what is then said of that source.
pub struct Passage {
    /// Siblings, in order.
    pub statements: Vec<usize>,
    pub span: Span,
    pub is_block: bool,
}

impl Study {
    /// Whether a thing is `layer`, or is carried by it at any remove.
    pub(super) fn descends(&self, thing: usize, layer: usize) -> bool {
        std::iter::successors(Some(thing), |own| self.things[*own].carrier).any(|own| own == layer)
    }

    fn things_in(&self, span: &Span) -> Vec<usize> {
        let steps: Vec<usize> = self.steps_in(span).collect();
        (0..self.things.len())
            .filter(|own| steps.binary_search(&self.things[*own].step).is_ok())
            .collect()
    }

    pub(super) fn passage(&self, index: usize) -> Result<Passage> {
        let thing = self.thing(index)?;
        let statement = self.top_site(thing.step)?.statement;
        let is_its_block = |block: &usize| {
            let span = self.span_of(*block);
            let has_set = |step: usize| {
                self.steps[step].call.results.iter().any(|own| own.number() == thing.set)
            };
            let is_its = |own: usize| !self.things[own].is_layer() || self.descends(own, index);
            self.syntax.statements[*block].form == Form::Do
                && self.steps_in(span).any(has_set)
                && self.things_in(span).into_iter().all(is_its)
        };
        if let Some(block) =
            self.syntax.ancestry(statement).find(is_its_block).filter(|_| thing.is_layer())
        {
            return Ok(Passage {
                statements: vec![block],
                span: self.span_of(block).clone(),
                is_block: true,
            });
        }
        let is_other = |own: usize| own != index && self.things[own].role != Role::Other;
        let is_plain =
            matches!(self.syntax.statements[statement].form, Form::Call(_) | Form::Naming(_));
        if !is_plain || self.things_in(self.span_of(statement)).into_iter().any(is_other) {
            return Err(Refusal::Entangled(self.line(self.span_of(statement))));
        }
        let does_only = |statement: usize, is_fit: &dyn Fn(usize) -> bool| {
            let mut steps = self.steps_in(self.span_of(statement)).peekable();
            let is_call = matches!(self.syntax.statements[statement].form, Form::Call(_));
            is_call && steps.peek().is_some() && steps.all(is_fit)
        };
        let prepares = |step: usize| {
            let name = &self.steps[step].call.name;
            self.sets_state(name)
                || name == "LoadDefaults"
                || self.catalog.chapter_of(name) == "Assets"
        };
        let siblings = self.syntax.siblings(statement);
        let place = siblings.partition_point(|own| *own < statement);
        let before = siblings[..place]
            .iter()
            .rev()
            .take_while(|own| thing.is_layer() && does_only(**own, &prepares));
        let after = siblings[place + 1..]
            .iter()
            .take_while(|own| does_only(**own, &|step| self.concerns(step, index)));
        let statements = siblings[place - before.count()..=place + after.count()].to_vec();
        let span =
            self.span_of(statements[0]).start..self.span_of(statements[statements.len() - 1]).end;
        Ok(Passage { statements, span, is_block: false })
    }

    /// Whether a step only says something more of a thing.
    pub(super) fn concerns(&self, step: usize, thing: usize) -> bool {
        let step = &self.steps[step];
        let is_about = step.subject().is_some_and(|own| self.things[thing].handles.contains(&own));
        let finds = step.is("Find")
            && step.result().is_some_and(|own| self.things[thing].handles.contains(&own));
        finds || is_about && ["Set", "Name", "MoveTo", "TurnTo", "Bind"].contains(&&*step.call.name)
    }

    /// Refuses if a local that is declared in `gone` is used in what `stays`.
    pub(super) fn check_uses(&self, gone: &[Span], stays: impl Fn(&Span) -> bool) -> Result<()> {
        let declared = self
            .syntax
            .locals
            .iter()
            .filter(|local| gone.iter().any(|own| holds(own, &local.span)));
        for local in declared {
            if let Some(span) = local.uses.iter().find(|span| stays(span)) {
                return Err(Refusal::InUse { name: local.name.clone(), line: self.line(span) });
            }
        }
        Ok(())
    }
}
