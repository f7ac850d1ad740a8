//! What a host keeps of effects within effects, and an instance's turn in a host.

use std::cell::{Cell, RefCell, RefMut};
use std::mem::swap;

use super::library::{Family, Library, Role};
use super::packet::Packet;
use super::roster::{Roster, State};
use crate::api::{Context, Crowd};
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;

/// A member of a crowd, while one of its handlers runs.
pub struct Visit {
    pub crowd: Box<Crowd>,
    pub slot: usize,
    pub is_in_tick: bool,
    /// What the host had, once the member has been given a state of its own there.
    pub displaced: Option<Box<State>>,
}

pub struct Nested {
    pub role: Role,
    pub library: RefCell<Library>,
    /// The running instance's; `None` until it spawns.
    pub roster: RefCell<Option<Box<Roster>>>,
    /// What it has emitted for the script that spawned it.
    pub sent: RefCell<Vec<Packet>>,
    pub visit: RefCell<Option<Visit>>,
    /// How far toward their targets instances get in this tick, and the factor on their births.
    pub share: Cell<f64>,
    pub thinning: Cell<f64>,
}

impl Nested {
    pub fn attach(host: &Host, family: Family) {
        let (role, library, (roster, sent, visit)) =
            (family.role, Library::new(family).into(), Default::default());
        host.nested.get_or_init(|| {
            Box::new(Self {
                role,
                library,
                roster,
                sent,
                visit,
                share: 1.0.into(),
                thinning: 1.0.into(),
            })
        });
    }

    #[inline]
    pub fn of(host: &Host) -> &Self {
        host.nested
            .get()
            .and_then(|nested| nested.downcast_ref())
            .expect("it is attached before any script runs")
    }

    pub fn roster(&self) -> RefMut<'_, Roster> {
        RefMut::map(self.roster.borrow_mut(), |roster| &mut **roster.get_or_insert_default())
    }

    /// Reads the roster, if there is one.
    pub fn read<R: Default>(&self, read: impl FnOnce(&Roster) -> R) -> R {
        self.roster.borrow().as_deref().map(read).unwrap_or_default()
    }
}

pub fn has_instances(host: &Host) -> bool {
    Nested::of(host).read(|roster| !roster.is_empty())
}

impl State {
    /// With this context, and copies of the rest of what a host has.
    pub fn copied_from(host: &Host, context: Box<Context>) -> Self {
        let streams =
            host.mods.envs.borrow().iter().map(|env| env.stream_for(context.seed())).collect();
        let (schedule, request, duration) = (
            host.schedule.borrow().clone(),
            host.lifecycle.request.get(),
            host.lifecycle.duration.get(),
        );
        Self { context, schedule, streams, tables: Vec::new(), request, duration, roster: None }
    }

    /// Trades places with what a host has.
    pub fn swap(&mut self, host: &Host) {
        swap(&mut self.context, &mut host.context.borrow_mut());
        swap(&mut self.schedule, &mut host.schedule.borrow_mut());
        swap(&mut self.tables, &mut host.instance_tables.borrow_mut());
        swap(&mut self.roster, &mut Nested::of(host).roster.borrow_mut());
        self.streams
            .iter_mut()
            .zip(&mut *host.mods.envs.borrow_mut())
            .for_each(|(own, env)| swap(own, &mut env.random));
        (self.request, self.duration) = (
            host.lifecycle.request.replace(self.request),
            host.lifecycle.duration.replace(self.duration),
        );
    }
}

/// Gives the member whose handler is running a state of its own, as that is about to read or change it.
#[cold]
pub fn leave_crowd(host: &Host) -> CallResult {
    if let Some(visit) = &mut *Nested::of(host).visit.borrow_mut() {
        let context = visit.crowd.copy_member(visit.slot, visit.is_in_tick)?;
        let mut state =
            State { tables: host.instance_tables.take(), ..State::copied_from(host, context) };
        state.swap(host);
        visit.displaced = Some(state.into());
        host.is_in_crowd.set(false);
    }
    Ok(())
}
