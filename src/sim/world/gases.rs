//! A world's gases and their feeds. A world that has any is one row's alone.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::object_set::ObjectSet;
use super::progress::SourceProgress;
use super::{Entity, World};
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::sim::air::{Air, CellGrid};
use crate::sim::fluid::gas::Gas;
use crate::sim::fluid::gas::feed::Feed;
use crate::sim::fluid::gas::settings::GasSettings;
use crate::sim::object::Object;

impl World {
    pub fn add_gas(
        &mut self,
        settings: GasSettings,
        grid: CellGrid,
        owner: ModId,
    ) -> Result<Handle> {
        // This reserves the solver's memory without touching it, so that a grid which is too large
        // is refused at once.
        let gas = Gas::new(settings, &grid.lattice, &self.budget)?;
        let air = Air::new(grid, &self.budget)?;
        let (_, handle) = self.register(Entity::Gas, owner)?;
        self.gases.insert(handle, gas);
        self.airs.insert(handle, air.into());
        self.place_gas(handle);
        Ok(handle)
    }

    pub fn add_feed(&mut self, gas: Handle, feed: Feed, owner: ModId) -> Result<Handle> {
        let (_, handle) = self.register(Entity::Feed { gas }, owner)?;
        self.gases.get_mut(&gas).map(|gas| gas.feeds.insert(handle, feed));
        Ok(handle)
    }

    pub fn air_mut(&mut self, gas: Handle) -> Option<&mut Air> {
        self.airs.get_mut(&gas).map(Arc::make_mut)
    }

    /// Moves a gas's cells to where its box is, which follows its instance but never turns.
    pub fn place_gas(&mut self, gas: Handle) {
        let Some(&GasSettings { a, b, .. }) = self.gases.get(&gas).map(|own| &own.settings) else {
            return;
        };
        let center = a.as_dvec3().midpoint(b.as_dvec3());
        let corner = a.min(b).as_dvec3() + (self.poses.pose(0).point(center) - center);
        if self.airs[&gas].grid.corner != corner {
            self.air_mut(gas).into_iter().for_each(|air| air.move_to(corner));
        }
    }

    pub fn note_gas_use(&mut self, gas: Handle, sets: [Option<Handle>; 2]) -> Result<()> {
        for set in sets.into_iter().flatten() {
            self.activate(set);
            self.pair(gas, set);
        }
        Ok(self.budget.afford(0)?)
    }

    /// How far a source has got with a system, or a feed with its gas, in the present row.
    pub fn progress_of(&mut self, target: Handle, source: Handle) -> &mut SourceProgress {
        let is_wanted = |(target, source)| {
            self.entities.contains_key(&target) && self.entities.contains_key(&source)
        };
        &mut self.progress.of((target, source), self.rows.len(), is_wanted)[self.row]
    }

    /// [`Self::object`] in a private world, for a caller that has borrowed the rest of that.
    pub fn find_object<'a>(
        entities: &FxHashMap<Handle, (Entity, ModId)>,
        sets: &'a FxHashMap<Handle, ObjectSet>,
        object: Handle,
    ) -> Option<&'a Object> {
        let (Entity::Object { set }, _) = entities.get(&object)? else { return None };
        Some(&sets.get(set)?.members[&object].object)
    }

    /// Whether it has a gas, a liquid or grains, which rows cannot share.
    #[cfg(feature = "lua")]
    pub fn has_fluids(&self) -> bool {
        let mut forces = self.force_sets.values().flat_map(|set| set.members.values());
        !self.gases.is_empty() || forces.any(|member| member.force.moves_particles())
    }

    /// Whether a source has more to give to a gas that is played.
    #[cfg(feature = "lua")]
    pub fn has_more_to_feed(&self) -> bool {
        let played = self.plays.values().filter_map(|play| self.gases.get_key_value(&play.system));
        let mut feeds =
            played.flat_map(|(gas, own)| own.feeds.iter().map(move |feed| (*gas, feed)));
        feeds.any(|(gas, (handle, feed))| {
            let source = self.object(feed.from).filter(|source| source.enabled && feed.enabled);
            source.is_some_and(|own| {
                own.timeline.has_more(1.0, self.progress.get((gas, *handle), 0).clock)
            })
        })
    }

    pub(super) fn remove_gas(&mut self, gas: Handle) {
        self.airs.remove(&gas);
        for feed in self.gases.remove(&gas).into_iter().flat_map(|gas| gas.feeds.into_keys()) {
            self.remove(feed);
        }
        self.remove_set(gas);
    }
}
