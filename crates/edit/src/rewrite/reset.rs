//! Taking a value out of the script, so that its default holds again.

use super::literals::remove_items;
use super::values::spans;
use crate::document::{Patch, Span};
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::Address;
use crate::syntax::{Entry, Expression, Kind};
use crate::value::Value;

impl Study {
    /// Back to the default: takes out the entry, the optional argument, or the whole call.
    pub fn reset(&self, address: &Address) -> Result<Vec<Patch>> {
        let spot = self.spot(address)?;
        let step = spot.step.ok_or(Refusal::Gone)?;
        let index = spot.field.arguments.start;
        let Some(key) = &address.key else {
            return match spot.field.parameter.is_optional && index > 0 {
                true => self.remove_arguments(step, &spot.field.arguments),
                false => self.remove_call(step),
            };
        };
        let written =
            self.argument(step, index).ok_or(Refusal::Elsewhere(self.line_of_step(step)))?;
        let table = self.follow(written, &Value::Nil).expression;
        let computed = Refusal::Computed(self.line(&table.span));
        let Kind::Table(entries) = &table.kind else { return Err(computed) };
        let has_key = |entry: &Entry| entry.key.as_ref().and_then(Value::text) == Some(key);
        let position = entries.iter().rposition(has_key).ok_or(computed)?;
        match entries.len() {
            1 if address.function == "Set" => self.remove_call(step),
            1 => self.remove_arguments(step, &spot.field.arguments),
            _ => Ok(vec![remove_items(&self.document, &spans(entries), position..position + 1)]),
        }
    }

    fn remove_arguments(&self, step: usize, which: &Span) -> Result<Vec<Patch>> {
        let site = self.site(step)?;
        let arguments = &site.arguments;
        let gone = arguments.get(which.clone()).ok_or(Refusal::Computed(self.line(&site.span)))?;
        let end = gone[gone.len() - 1].span.end;
        if which.end < arguments.len() {
            return Ok(vec![Patch::replace(
                &(gone[0].span.start..end),
                vec!["nil"; gone.len()].join(", "),
            )]);
        }
        let is_kept = |own: &&Expression| !matches!(own.kind, Kind::Literal(Value::Nil));
        let last = arguments[..which.start].iter().rfind(is_kept).unwrap_or(&arguments[0]);
        Ok(vec![Patch::remove(last.span.end..end)])
    }

    /// With the `PushState` and the `PopState` that were there only for it, and with a local that
    /// only it has used.
    fn remove_call(&self, step: usize) -> Result<Vec<Patch>> {
        let statement = self.own_statement(step)?;
        let mut spans = vec![self.span_of(statement).clone()];
        let siblings = self.syntax.siblings(statement);
        let place = siblings.partition_point(|own| *own < statement);
        let calls = |own: &usize, name| self.syntax.called_by(*own) == Some(name);
        if let Some([push, _, between, pop]) = siblings.get(place.wrapping_sub(1)..place + 3)
            && calls(push, "PushState")
            && calls(pop, "PopState")
            && !self
                .steps_in(self.span_of(*between))
                .any(|own| self.steps[own].resets() || self.sets_state(&self.steps[own].call.name))
        {
            spans.extend([push, pop].map(|own| self.span_of(*own).clone()));
        }
        let mut patches = self.remove(&spans);
        patches.extend(self.forget_locals(&spans));
        Ok(patches)
    }
}
