//! Locals that hide no other, and published names that are each used once.

use crate::document::{Document, Patch, Span};
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::syntax::{Definition, Form, Kind, Local, Syntax, holds};
use crate::value::{Value, is_name};

use super::literals::Change;

pub fn renamed(local: &Local, name: &str) -> Vec<Patch> {
    local.uses.iter().chain([&local.span]).map(|span| Patch::replace(span, name)).collect()
}

/// `wanted`, or else that with the first free number after it.
fn numbered(wanted: &str, gap: &str, is_free: impl Fn(&str) -> bool) -> String {
    let stem = wanted.trim_end_matches(|own: char| own.is_ascii_digit()).trim_end_matches(gap);
    let mut names = std::iter::once(wanted.into()).chain((2..).map(|n| format!("{stem}{gap}{n}")));
    names.find(|name| is_free(name)).unwrap_or_default()
}

impl Study {
    /// A name for a local that will be seen in `scope`.
    pub(super) fn fresh_local(&self, wanted: &str, scope: &Span, taken: &[String]) -> String {
        let wanted = wanted.to_lowercase().replace(|own: char| !own.is_ascii_alphanumeric(), "_");
        let wanted = if is_name(&wanted) && !wanted.starts_with('_') { &wanted } else { "source" };
        let meets =
            |local: &&Local| local.scope.start <= scope.end && scope.start <= local.scope.end;
        let builtin =
            ["dps", "math", "table", "string", "print", "type", "error", "select", "next"];
        numbered(wanted, "_", |name| {
            self.syntax.locals.iter().filter(meets).all(|local| local.name != name)
                && !self.syntax.globals.iter().chain(taken).any(|own| own == name)
                && !builtin.contains(&name)
        })
    }

    fn is_published(&self, name: &str) -> bool {
        self.steps.iter().any(|step| step.is("Name") && step.call.argument(1).text() == Some(name))
    }

    pub(super) fn fresh_name(&self, wanted: &str) -> String {
        numbered(wanted, " ", |name| !self.is_published(name))
    }

    /// A block of our own, with names that suit the place `at`, and the last name that it publishes.
    pub(super) fn adapted(&self, block: &str, at: usize) -> Result<(String, String)> {
        let syntax = Syntax::parse(block)?;
        let mut patches = Vec::new();
        let taken: Vec<String> = syntax.locals.iter().map(|local| local.name.clone()).collect();
        for local in &syntax.locals {
            let others: Vec<String> =
                taken.iter().filter(|own| **own != local.name).cloned().collect();
            patches.extend(renamed(local, &self.fresh_local(&local.name, &(at..at), &others)));
        }
        let mut published = String::new();
        for name in syntax.calls_of("Name").map(|site| &site.arguments[1]) {
            published =
                self.fresh_name(name.literal().unwrap_or_default().text().unwrap_or_default());
            patches.push(Patch::replace(&name.span, self.lua(&Value::Text(published.clone()))));
        }
        let adapted = Document::of(block).patched(&patches).ok_or(Refusal::Gone)?;
        Ok((adapted.text, published))
    }

    /// Turns `local name = call` into the call alone, where all uses of that name are removed.
    pub(super) fn forget_locals(&self, removed: &[Span]) -> Vec<Patch> {
        let is_removed = |span: &Span| removed.iter().any(|own| holds(own, span));
        let forget = |local: &Local| {
            let Definition::Expression(value) = &local.definition else { return None };
            let Kind::Call(site) = value.kind else { return None };
            let statement = &self.syntax.statements[self.syntax.sites[site].statement];
            let is_alone = self
                .syntax
                .locals
                .iter()
                .filter(|own| holds(&(statement.span.start..value.span.start), &own.span))
                .count()
                == 1;
            let is_unused = !local.uses.is_empty() && local.uses.iter().all(is_removed);
            (statement.form == Form::Naming(site)
                && is_alone
                && is_unused
                && !is_removed(&local.span))
            .then(|| Patch::remove(statement.span.start..value.span.start))
        };
        self.syntax.locals.iter().filter_map(forget).collect()
    }

    /// Changes the name that a layer is published under, and the local that was called after it.
    pub fn rename(&self, index: usize, name: &str) -> Result<Vec<Patch>> {
        let thing = self.thing(index)?;
        if name.trim().is_empty() || name.chars().count() > 60 || name.contains(char::is_control) {
            return Err(Refusal::Unsuited("A name has from 1 to 60 characters, on one line"));
        }
        if self.is_published(name) && name != thing.name {
            return Err(Refusal::Taken(name.into()));
        }
        let new = Value::Text(name.into());
        let Some(naming) = self.naming(thing) else {
            if thing.handle().is_none() {
                return Err(Refusal::Unsuited("That has no handle to name"));
            }
            return self
                .follow_up(thing, |handle| format!("dps.Name({handle}, {})", self.lua(&new)));
        };
        let old = self.steps[naming].call.argument(1);
        let written =
            self.argument(naming, 1).ok_or(Refusal::Elsewhere(self.line_of_step(naming)))?;
        let mut change = Change::default();
        self.assign(written, [old, &new], self.notation(), &mut change)?;
        let sought = self.syntax.calls_of("Find").filter_map(|site| site.arguments.first());
        let sought = sought.filter(|own| own.literal().as_ref() == Some(old));
        change.patches.extend(sought.map(|own| Patch::replace(&own.span, self.lua(&new))));
        let site = self.steps[thing.step].frames.last().copied().flatten();
        let stem = |name: &str| {
            name.trim_end_matches(|own: char| own.is_ascii_digit() || " _".contains(own))
                .to_lowercase()
                .replace(' ', "_")
        };
        let local = site.and_then(|site| self.syntax.local_of(site));
        if let Some(local) =
            local.filter(|local| stem(&local.name) == stem(&thing.name) && name != thing.name)
        {
            change.patches.extend(renamed(local, &self.fresh_local(name, &local.scope, &[])));
        }
        Ok(change.patches)
    }
}
