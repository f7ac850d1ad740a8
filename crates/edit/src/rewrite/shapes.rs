//! Giving an object another shape, or another action.

use crate::document::Patch;
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::Spot;
use crate::syntax::literals;
use crate::value::{Value, rounded};

impl Study {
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
        let mut arguments = literals(lua);
        let points =
            self.fields(function, &[]).into_iter().filter(|field| field.is_point(function));
        for point in points {
            for (argument, offset) in arguments[point.arguments].iter_mut().zip(origin) {
                *argument = Value::Number(rounded(argument.number().unwrap_or(0.0) + offset));
            }
        }
        Ok(arguments)
    }

    /// The numbers that follow an action mean something else for each.
    pub(super) fn set_action(&self, spot: &Spot, action: &Value) -> Result<Patch> {
        let site = self.site(spot.step.ok_or(Refusal::Gone)?)?;
        let (_, code) = presets::ACTIONS
            .iter()
            .find(|(own, _)| action.text() == Some(own))
            .ok_or(Refusal::Gone)?;
        let written =
            site.arguments.iter().position(|own| own.literal().as_ref() == Some(&spot.value));
        let written = &site.arguments[written.ok_or(Refusal::Computed(self.line(&site.span)))?..];
        let span = written[0].span.start..written[written.len() - 1].span.end;
        Ok(Patch::replace(
            &span,
            if *action == spot.value { self.document.slice(&span) } else { code },
        ))
    }
}
