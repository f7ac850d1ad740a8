//! An effect's mods by name, and which depend on which.

use std::collections::{BTreeSet, HashMap};

use super::mods::Mod;
use crate::base::handle::ModId;

#[derive(Default)]
pub struct ModIndex {
    owners: HashMap<String, ModId>,
    /// By the name of a mod, those that must go if it fails.
    dependents: HashMap<String, BTreeSet<ModId>>,
}

impl ModIndex {
    /// The script is owner 0, and these follow it.
    pub fn new(mods: &[Mod]) -> Self {
        let mut index = Self::default();
        for (found, owner) in mods.iter().zip(1..) {
            index.owners.entry(found.name.clone()).or_insert(owner);
            // One that cannot be loaded is left to fail with its own problem.
            if found.problem.is_none() {
                found.depends.iter().for_each(|name| index.add_dependent(name, owner));
            }
        }
        index
    }

    pub fn find(&self, name: &str) -> Option<ModId> {
        self.owners.get(name).copied()
    }

    pub fn add_dependent(&mut self, name: &str, dependent: ModId) {
        self.dependents.entry(name.into()).or_default().insert(dependent);
    }

    pub fn take_dependents(&mut self, name: &str) -> BTreeSet<ModId> {
        self.dependents.remove(name).unwrap_or_default()
    }
}
