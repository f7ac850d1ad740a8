//! Changing the default of a parameter.

use super::literals::Change;
use crate::document::Patch;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::origin::Origin;
use crate::syntax::Expression;
use crate::value::{Notation, Value};

impl Study {
    /// Changes the default of a `dps.Param` that is written out in full.
    pub fn set_default(&self, name: &str, new: &Value) -> Result<Vec<Patch>> {
        let name = Value::Text(name.into());
        let is_named = |own: &Expression| {
            let own = self.syntax.unaliased(own);
            own.literal().as_ref() == Some(&name)
                || self.document.slice(&own.span) == self.lua(&name)
        };
        let mut change = Change::default();
        for site in self.syntax.calls_of("Param").chain(self.syntax.calls_of("Input")) {
            let [called, expression, ..] = &site.arguments[..] else { continue };
            if !is_named(called) {
                continue;
            }
            let written =
                Origin { expression, frames: &[], locals: Vec::new(), param: Some(called) };
            let old = self.follow(written.clone(), new).expression.literal();
            let old = old.ok_or(Refusal::Computed(self.line(&expression.span)))?;
            change.params.extend(name.text().map(String::from));
            let channels = new.as_numbers().filter(|_| old.text().is_some());
            let new = channels.map_or(new.clone(), |own| crate::keys::color_like(&old, &own));
            let has_constants = self.document.slice(&expression.span).starts_with("dps.");
            self.assign(
                written,
                [&old, &new],
                Notation { has_constants, ..self.notation() },
                &mut change,
            )?;
        }
        Some(change.patches).filter(|_| !change.params.is_empty()).ok_or(Refusal::Gone)
    }
}
