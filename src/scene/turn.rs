//! An instance's turn in a Lua state.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use dps_sandbox::watchdog::Watch;

use super::library::{Library, LoadedEffect, Role, Runtime, Warm};
use super::roster::Roster;
use crate::base::error::Error;
use crate::base::handle::{Handle, InstanceId};
use crate::lua::runtime::failure;
use crate::lua::runtime::host::{Host, Published};
use crate::lua::runtime::interpreter::Work;
use crate::lua::runtime::outbox::{Emitted, Outbox};
use crate::lua::runtime::packet::Packet;
use crate::package::script_error::ScriptError;

/// The scene's side of a Lua state.
pub struct Family {
    pub library: RefCell<Library>,
    /// The running instance's; `None` until it spawns.
    pub roster: RefCell<Option<Box<Roster>>>,
}

impl Family {
    /// Its effects and the running instance's instances, which must be let go before any of that
    /// one's code runs.
    pub fn with_troupe<R>(&self, work: impl FnOnce(Troupe) -> R) -> R {
        let mut roster = self.roster.borrow_mut();
        let roster = roster.get_or_insert_with(|| Roster::new().into());
        work(Troupe { library: &mut self.library.borrow_mut(), roster })
    }

    /// Reads those instances, if there have been any.
    pub fn read<R: Default>(&self, read: impl FnOnce(&Roster) -> R) -> R {
        self.roster.borrow().as_deref().map(read).unwrap_or_default()
    }

    pub fn of(runtime: &Runtime) -> Rc<Self> {
        let family: Rc<dyn Any> = runtime.family.clone();
        family.downcast().unwrap_or_else(|_| unreachable!("there is no other kind of kin"))
    }
}

/// A spawner's effects and instances.
pub struct Troupe<'a> {
    pub library: &'a mut Library,
    pub roster: &'a mut Roster,
}

impl Troupe<'_> {
    pub fn role(&self) -> Role {
        self.library.heritage.role
    }

    pub fn watch(&self) -> &Watch {
        &self.library.heritage.watch
    }

    pub fn effect_of(&mut self, index: usize) -> &mut LoadedEffect {
        self.library.of(&self.roster.get(index).0.effect)
    }

    /// The scene's side of the Lua state that an instance runs in.
    pub fn family_of(&mut self, index: usize) -> Rc<Family> {
        let (instance, _) = self.roster.get(index);
        let program = self.library.of(&instance.effect).program.as_ref();
        Family::of(
            instance.runtime.as_deref().or(program).expect("it has a Lua state or a program"),
        )
    }

    /// Runs some of an instance's code.
    pub fn turn<R>(&mut self, index: usize, work: impl Work<R>) -> Result<R, ScriptError> {
        let Roster { slots, stores, mail, .. } = self.roster;
        let instance = slots[index].as_mut().expect("the caller checked the handle");
        let Library { effects, heritage, outbox, .. } = self.library;
        let effect = effects
            .get_mut(&Handle(instance.effect.id()))
            .expect("an effect outlives its instances");
        let runtime = instance
            .runtime
            .as_deref()
            .or(effect.program.as_ref())
            .expect("it has a Lua state or a program");
        let family = Family::of(runtime);
        let host = runtime.interpreter.host.clone();
        let store = &mut stores[instance.store];
        store.context.select(instance.row);
        store.calm_until[instance.row] = 0;
        family.roster.replace(instance.children.take());
        let result = runtime.interpreter.enter_as(&mut store.context, &mut instance.state, work);
        instance.children = family.roster.take();
        instance.review(&store.context, heritage.role != Role::Lead || heritage.lead_ends);

        stores.part(instance, index);

        if !host.mods.failed.borrow().is_empty() {
            effect.note_failed_mods(&host);
        }
        pass_on(&host, instance.handle, mail, outbox);
        result
    }

    /// Sets an instance's properties whose inputs have changed.
    pub fn follow_inputs(&mut self, index: usize) {
        let (instance, context) = self.roster.get(index);
        if context.rows_to_follow().has(instance.row) {
            context.follow_inputs();
            let Roster { slots, stores, .. } = self.roster;
            slots[index].iter_mut().for_each(|instance| stores.part(instance, index));
        }
    }

    /// What an instance's script has published under a name.
    pub fn find_named(&mut self, index: usize, name: &str) -> Result<Handle, Error> {
        let (instance, _) = self.roster.get(index);
        let runtime =
            instance.runtime.as_deref().or(self.library.of(&instance.effect).program.as_ref());
        let names =
            runtime.expect("it has a Lua state or a program").interpreter.host.names.borrow();
        if let Some(Published::Handle(handle)) = names.get(name) {
            return Ok(*handle);
        }
        let known: Vec<_> = names.iter().map(|(name, _)| name).collect();
        Err(Error::unknown("name", name, &known))
    }

    /// Takes a mod that has failed in one instance out of the others of its effect.
    pub fn spread_failed_mods(&mut self) {
        let failed =
            self.library.effects.values_mut().filter(|effect| !effect.failed_mods.is_empty());
        let failed: Vec<_> = failed
            .map(|effect| (effect.token.clone(), std::mem::take(&mut effect.failed_mods)))
            .collect();
        for (token, names) in failed {
            for index in 0..self.roster.slots.len() {
                if self.role() != Role::Lead
                    && self.roster.slots[index]
                        .as_ref()
                        .is_some_and(|instance| instance.effect == token)
                {
                    _ = self.turn(index, |lua, host| failure::take_out_quietly(host, lua, &names));
                }
            }
            let effect = self.library.of(&token);
            if let Some(program) = &effect.program {
                _ = program
                    .interpreter
                    .enter(|lua, host| failure::take_out_quietly(host, lua, &names));
            }
            effect.warm = Warm::Unknown;
            effect.generation += 1;
        }
    }
}

/// Passes on what has been emitted in a Lua state, as an instance's.
pub fn pass_on(
    host: &Host,
    sender: Handle,
    mail: &mut Vec<(Handle, Packet)>,
    outbox: &mut Option<Outbox>,
) {
    if let Some(sent) = host.sent.borrow_mut().as_mut().filter(|sent| !sent.is_empty()) {
        mail.extend(sent.drain(..).map(|packet| (sender, packet)));
    }
    if let Some(all) = outbox
        && let Some(own) = host.emitted.borrow_mut().as_mut().filter(|own| !own.is_empty())
    {
        all.dropped += std::mem::take(&mut own.dropped);
        for (owner, event) in own.take() {
            all.push(owner, Emitted { instance: Some(InstanceId(sender)), ..event });
        }
    }
}
