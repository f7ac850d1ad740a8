//! What `dps.Set` and `dps.Name` say of a thing after it is made.

use super::literals::Change;
use crate::control::Control;
use crate::document::Patch;
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::fields::Address;
use crate::study::things::{Role, Thing};
use crate::syntax::{Form, Kind};

impl Study {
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
    fn runs_of(&self, step: usize) -> usize {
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

    pub fn mute(&self, index: usize, is_muted: bool) -> Result<Vec<Patch>> {
        let thing = self.thing(index)?;
        if !matches!(thing.role, Role::Source | Role::Force | Role::Collider) {
            return Err(Refusal::Unsuited("Only a source, a force or a collider can be muted"));
        }
        let (key, control) = self.muting(thing);
        let address = Address::property(index, key);
        if !is_muted {
            return self.reset(&address);
        }
        if let Some(step) = self.setter(thing, key).filter(|_| key == "color") {
            return Err(Refusal::Entangled(self.line_of_step(step)));
        }
        let mut change = Change::default();
        self.set(&address, &control, &mut change)?;
        Ok(change.patches)
    }

    /// The property that mutes a thing. `Burst` and emitters use a source even if it is not enabled,
    /// so their particles are made clear instead.
    pub fn muting(&self, thing: &Thing) -> (&'static str, Control) {
        match self.is_template(thing) {
            true => ("color", Control::Color(vec![0.0; 4])),
            false => ("enabled", Control::Switch(false)),
        }
    }
}
