//! A map by name, whose entries count against the budget and go with the mod that made them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use crate::base::error::Result;
use crate::base::handle::ModId;

/// Roughly what an entry takes besides its name, with its share of the maps.
const ENTRY_BYTES: usize = 160;

pub struct OwnedMap<V> {
    entries: BTreeMap<Rc<str>, (V, ModId, Charge)>,
    by_owner: BTreeMap<ModId, BTreeSet<Rc<str>>>,
    budget: Arc<Budget>,
}

impl<V> OwnedMap<V> {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { entries: BTreeMap::new(), by_owner: BTreeMap::new(), budget: budget.clone() }
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        self.entries.get(name).map(|(value, ..)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &V)> {
        self.entries.iter().map(|(name, (value, ..))| (&**name, value))
    }

    pub fn owner_of(&self, name: &str) -> Option<ModId> {
        self.entries.get(name).map(|(_, owner, _)| *owner)
    }

    /// Takes the place of any entry of that name, whoever made it.
    pub fn insert(&mut self, name: &str, value: V, owner: ModId) -> Result<()> {
        let charge = self.budget.reserve(name.len() + ENTRY_BYTES)?;
        let name = Rc::from(name);
        if let Some((_, earlier, _)) = self.entries.remove(&name) {
            self.by_owner.entry(earlier).or_default().remove(&name);
        }
        self.by_owner.entry(owner).or_default().insert(name.clone());
        self.entries.insert(name, (value, owner, charge));
        Ok(())
    }

    pub fn remove_all_of(&mut self, owner: ModId) {
        for name in self.by_owner.remove(&owner).into_iter().flatten() {
            self.entries.remove(&name);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_goes_with_its_latest_owner_and_gives_its_memory_back() {
        let budget = Budget::unlimited();
        let mut map = OwnedMap::new(&budget);
        for (name, value, owner) in [("a", 1, 1), ("b", 2, 1), ("b", 3, 2)] {
            map.insert(name, value, owner).unwrap();
        }
        map.remove_all_of(1);
        assert_eq!((map.get("a"), map.get("b")), (None, Some(&3)));
        map.remove_all_of(2);
        assert_eq!(budget.used(), 0);
    }
}
