//! The Lua functions that lower layers know only as tokens.

use std::collections::BTreeSet;

use dps_common::budget::Charge;
use dps_sandbox::native::{Caller, weak_table};
use mlua::{Function, Lua, Table, Value};

use crate::base::handle::ModId;
use crate::sim::event::Callback;

/// A slot's share of the lists here, and its token.
const SLOT_BYTES: usize = 96;

pub struct Functions {
    /// In Lua, since mlua can hold only so many references.
    values: Table,
    slots: Vec<Option<(Callback, ModId)>>,
    free: Vec<usize>,
    next_sweep: usize,
    /// The slot that was filled last.
    last: usize,
    /// The slots that mods own.
    of_mods: BTreeSet<(ModId, usize)>,
    /// For each mod, a weak set of the objects that it has given a finalizer.
    armed: Table,
    /// For the slots, once the sandbox is set up.
    pub charge: Option<Charge>,
}

impl Functions {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            values: lua.create_table()?,
            slots: Vec::new(),
            free: Vec::new(),
            next_sweep: 64,
            last: 0,
            charge: None,
            of_mods: BTreeSet::new(),
            armed: lua.create_table()?,
        })
    }

    /// Keeps a function or coroutine for as long as its token, or a clone, is alive.
    pub fn keep(&mut self, value: Value, owner: ModId) -> mlua::Result<Callback> {
        // A callback that sets the same function for each particle needs only one slot.
        if let Some(Some((callback, last_owner))) = self.slots.get(self.last)
            && *last_owner == owner
            && self.values.raw_get::<Value>(Self::place(callback.id()))? == value
        {
            return Ok(callback.clone());
        }
        if self.slots.len() - self.free.len() >= self.next_sweep {
            self.sweep()?;
            self.next_sweep = 64 + 2 * (self.slots.len() - self.free.len());
        }
        let index = self.free.last().copied().unwrap_or(self.slots.len());
        self.values.raw_set(Self::place(index as u64), value)?;
        if self.free.pop().is_none() {
            self.slots.push(None);
            self.charge.iter_mut().for_each(|charge| charge.grow(SLOT_BYTES));
        }
        let callback = Callback::new(index as u64);
        self.slots[index] = Some((callback.clone(), owner));
        self.last = index;
        if owner != 0 {
            self.of_mods.insert((owner, index));
        }
        Ok(callback)
    }

    /// The set in which a mod's `setmetatable` notes finalizers. The script needs none.
    pub fn armed_by(&mut self, lua: &Lua, owner: ModId) -> mlua::Result<Option<Table>> {
        let set = (owner != 0).then(|| weak_table(lua, "k")).transpose()?;
        self.armed.raw_set(owner, set.clone())?;
        Ok(set)
    }

    /// Lets go of a failed mod's functions. Its finalizers go too, since one could keep its heap
    /// alive or spend the script's time. The slots stay, as particles may still hold the tokens.
    pub fn release(&mut self, owner: ModId) {
        // None of this allocates, so it cannot fail.
        for (_, index) in self.of_mods.extract_if((owner, 0)..(owner + 1, 0), |_| true) {
            _ = self.values.raw_set(Self::place(index as u64), false);
        }
        if let Ok(set) = self.armed.raw_get::<Table>(owner) {
            _ = set.for_each(|object: Table, _: bool| object.set_metatable(None));
        }
    }

    /// Lets go of the values whose tokens have gone.
    pub fn sweep(&mut self) -> mlua::Result<()> {
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if let Some((_, owner)) = slot.take_if(|(callback, _)| !callback.is_shared()) {
                self.of_mods.remove(&(owner, index));
                self.values.raw_set(Self::place(index as u64), false)?;
                self.free.push(index);
            }
        }
        Ok(())
    }

    /// The table of all the values, by their [`Self::place`].
    pub fn values(&self) -> &Table {
        &self.values
    }

    /// The tokens that are in use, each with its owner.
    pub fn tokens(&self) -> impl Iterator<Item = &(Callback, ModId)> {
        self.slots.iter().flatten()
    }

    pub fn token(&self, id: u64) -> Option<Callback> {
        Some(self.slots.get(id as usize)?.as_ref()?.0.clone())
    }

    /// Puts a value back in the slot of a token. A token that is there and in use stays, as it can only
    /// be this one, or the one that a top level has been given in its place.
    pub fn restore(&mut self, token: Callback, owner: ModId, value: Value) -> mlua::Result<()> {
        let index = token.id() as usize;
        self.values.raw_set(Self::place(token.id()), value)?;
        if self.slots.len() <= index {
            self.charge
                .iter_mut()
                .for_each(|charge| charge.grow((index + 1 - self.slots.len()) * SLOT_BYTES));
            self.slots.resize(index + 1, None);
        }
        if let Some((_, before)) = self.slots[index].take_if(|(own, _)| !own.is_shared()) {
            self.of_mods.remove(&(before, index));
        }
        let (_, owner) = self.slots[index].get_or_insert((token, owner));
        self.of_mods.extend((*owner != 0).then_some((*owner, index)));
        Ok(())
    }

    /// Lists the free slots, after some have been restored.
    pub fn find_free(&mut self) {
        self.free =
            (0..self.slots.len()).rev().filter(|index| self.slots[*index].is_none()).collect();
    }

    /// Where a function is in the table, which counts from 1.
    #[inline]
    pub fn place(id: u64) -> i64 {
        id as i64 + 1
    }

    /// A way to call them by their [`Self::place`].
    pub fn caller(&self, lua: &Lua, handler: &Function) -> mlua::Result<Caller> {
        Caller::new(lua, &self.values, handler)
    }

    #[inline]
    pub fn owner(&self, id: u64) -> Option<ModId> {
        Some(self.slots.get(id as usize)?.as_ref()?.1)
    }

    #[inline]
    pub fn get(&self, id: u64) -> Option<(Value, ModId)> {
        Some((self.values.raw_get(Self::place(id)).ok()?, self.owner(id)?))
    }
}
