//! Giving an address a value, and taking that away again.

use super::literals::{Change, insert_item};
use crate::control::Control;
use crate::document::{Patch, Span};
use crate::presets;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::{Address, Spot};
use crate::study::origin::Origin;
use crate::syntax::{Entry, Expression, Form, Kind};
use crate::value::{self, Notation, Value};

pub fn spans(entries: &[Entry]) -> Vec<Span> {
    entries.iter().map(|entry| entry.span.clone()).collect()
}

impl Study {
    pub fn set(&self, address: &Address, control: &Control, change: &mut Change) -> Result<()> {
        let spot = self.spot(address)?;
        if let (Control::Choice { chosen, .. }, "action") = (control, &*address.parameter) {
            change.patches.push(self.set_action(&spot, chosen)?);
            return Ok(());
        }
        let is_file_or_word = matches!(control, Control::Text(_));
        let notation = Notation { has_constants: !is_file_or_word, ..self.notation() };
        if let Some(term) = address.term {
            let origin =
                self.terms_of(address, &spot).into_iter().nth(term).ok_or(Refusal::Gone)?;
            let old = origin.expression.literal().unwrap_or_default();
            let new = control.value(&old);
            return self.assign_term(origin, [&old, &new], change);
        }
        match &self.pieces(address, &spot)[..] {
            [] => {
                let like = presets::arguments(address.key.as_ref().unwrap_or(&address.function));
                let new = control.value(like.first().unwrap_or(&Value::Nil));
                let code = match new.items() {
                    items @ [_, ..] if spot.field.parameter.parts > 1 && address.key.is_none() => {
                        items.iter().map(|item| item.lua(notation)).collect()
                    }
                    _ => vec![new.lua(notation)],
                };
                change.patches.extend(self.write(address, &spot, code)?);
                Ok(())
            }
            [(piece, old)] => {
                self.set_whole(&spot, (piece.clone(), old), control, notation, change)
            }
            pieces => {
                let new = control.value(&spot.value);
                for ((piece, old), new) in pieces.iter().zip(new.items()) {
                    self.assign(piece.clone(), [old, new], notation, change)?;
                }
                if let (Some(alpha), Some(step)) = (new.items().get(pieces.len()), spot.step) {
                    let end = pieces[pieces.len() - 1].0.expression.span.end;
                    change.patches.push(self.call_instead(step, "Color4f")?);
                    change.patches.push(Patch::insert(end, format!(", {}", alpha.lua(notation))));
                }
                Ok(())
            }
        }
    }

    /// A sign after a minus would start a comment, and before a power it would bind too loosely.
    fn assign_term(&self, origin: Origin, values: [&Value; 2], change: &mut Change) -> Result<()> {
        let span = origin.expression.span.clone();
        let text = &self.document.text;
        let is_tight =
            text[..span.start].ends_with('-') || text[span.end..].trim_start().starts_with('^');
        self.assign(origin, values, self.notation(), change)?;
        let is_negative = |patch: &&mut Patch| patch.span == span && patch.text.starts_with('-');
        for patch in change.patches.iter_mut().filter(is_negative).filter(|_| is_tight) {
            patch.text = format!("({})", patch.text);
        }
        Ok(())
    }

    fn set_whole(
        &self,
        spot: &Spot,
        (piece, old): (Origin, &Value),
        control: &Control,
        notation: Notation,
        change: &mut Change,
    ) -> Result<()> {
        let origin = self.follow(piece.clone(), old);
        let like = origin.expression.literal().filter(|own| *own != Value::Nil);
        let new = control.value(like.as_ref().unwrap_or(old));
        let is_string_for_numbers = spot.field.parameter.parts > 1 && old.text().is_some();
        let here = &piece.expression.span;
        let is_color3 = spot.step.filter(|step| self.steps[*step].is("Color3f"));
        let has_alpha = crate::keys::channels(&new).is_some_and(|channels| channels.len() == 4);
        if let Some(step) = is_color3.filter(|_| has_alpha) {
            change.patches.push(self.call_instead(step, "Color4f")?);
        }
        match (control, &new) {
            (Control::Texture { .. }, _) if !origin.gives(old) => {
                change.patches.push(Patch::replace(here, new.lua(notation)))
            }
            // No string holds a colour that is brighter than white.
            (_, Value::List(channels)) if is_string_for_numbers && origin.param.is_none() => {
                let needs_alpha = spot.field.parameter.parts > channels.len();
                let channels = channels.iter().chain(needs_alpha.then_some(&Value::Number(1.0)));
                let code: Vec<_> = channels.map(|own| own.lua(notation)).collect();
                change.patches.push(Patch::replace(here, code.join(", ")));
            }
            _ => self.assign(piece, [old, &new], notation, change)?,
        }
        Ok(())
    }

    /// Gives an address a picture from a file.
    pub fn set_picture(&self, address: &Address, file: &str) -> Result<Vec<Patch>> {
        let spot = self.spot(address)?;
        let code = format!("dps.LoadTexture({})", self.lua(&Value::Text(file.into())));
        match self.pieces(address, &spot).first() {
            Some((piece, _)) => Ok(vec![Patch::replace(&piece.expression.span, code)]),
            None => self.write(address, &spot, vec![code]),
        }
    }

    /// Has a step call another function of `dps`.
    pub(super) fn call_instead(&self, step: usize, function: &str) -> Result<Patch> {
        Ok(Patch::replace(&self.site(step)?.callee.span, format!("dps.{function}")))
    }

    /// Writes what is not written yet. `code` has one piece for each argument.
    fn write(&self, address: &Address, spot: &Spot, mut code: Vec<String>) -> Result<Vec<Patch>> {
        if let Some(key) = &address.key {
            let entry = value::entry(key, &Value::Nil, self.notation());
            let entry = format!("{}{}", entry.trim_end_matches("nil"), code.concat());
            let Some(step) = spot.step else { return self.add_property(address.thing, &entry) };
            if let Some(patch) = self.add_entry(step, spot.field.arguments.start, &entry)? {
                return Ok(vec![patch]);
            }
            code = vec![format!("{{ {entry} }}")];
        }
        match spot.step {
            Some(step) => Ok(vec![self.add_arguments(step, spot.field.arguments.start, &code)?]),
            None => self.add_call(address, &spot.field, code),
        }
    }

    /// Adds to the table that is an argument of a step. `None` if the step has no such argument.
    pub(super) fn add_entry(
        &self,
        step: usize,
        index: usize,
        entry: &str,
    ) -> Result<Option<Patch>> {
        self.site(step)?;
        let Some(written) = self.argument(step, index) else { return Ok(None) };
        let Expression { span, kind } = self.follow(written, &Value::Nil).expression;
        Ok(Some(match kind {
            Kind::Table(entries) if !entries.is_empty() => {
                insert_item(&self.document, &spans(entries), entries.len(), entry)
            }
            Kind::Table(_) | Kind::Literal(Value::Nil) => {
                Patch::replace(span, format!("{{ {entry} }}"))
            }
            _ => return Err(Refusal::Computed(self.line(span))),
        }))
    }

    /// After those that a step has, from `first` on. Any that lie between are nil.
    pub(super) fn add_arguments(
        &self,
        step: usize,
        first: usize,
        code: &[String],
    ) -> Result<Patch> {
        let site = self.site(step)?;
        let given = self.steps[step].call.arguments.len();
        let is_plain = given == site.arguments.len() && given <= first;
        let parentheses = site.parentheses.as_ref().filter(|_| is_plain);
        let parentheses = parentheses.ok_or(Refusal::Computed(self.line(&site.span)))?;
        let gap = std::iter::repeat_n("nil".to_string(), first - given);
        let code = gap.chain(code.iter().cloned()).collect::<Vec<_>>().join(", ");
        let arguments: Vec<Span> = site.arguments.iter().map(|own| own.span.clone()).collect();
        Ok(match arguments.last() {
            Some(last) => Patch::insert(last.end, format!(", {code}")),
            None => Patch::insert(parentheses.start + 1, code),
        })
    }

    /// The statement that is a step's call and nothing more.
    pub(super) fn own_statement(&self, step: usize) -> Result<usize> {
        let site = self.site(step)?;
        match self.syntax.statements[site.statement].form {
            Form::Call(own) if self.syntax.sites[own].span == site.span => Ok(site.statement),
            _ => Err(Refusal::Entangled(self.line(&site.span))),
        }
    }
}
