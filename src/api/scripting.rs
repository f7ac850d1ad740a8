//! What only a scripting layer asks for: mods, subscriptions, and the places of calls.

#[cfg(feature = "cli")]
use std::time::Duration;

use super::Context;
use crate::assets::registry::Asset;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::shared::CopyOnWrite;
use crate::sim::event::{Contact, EventKind};
use crate::sim::world::{Entity, SetKind};

impl Context {
    /// Has births and random numbers repeat after so many ticks.
    pub(crate) fn set_period(&mut self, ticks: u64) -> Result<()> {
        self.allow_change()?;
        self.own_sets();
        self.world.period = Some((ticks, ticks as f64 / super::TICK_RATE));
        Ok(())
    }

    pub(crate) fn period(&self) -> Option<u64> {
        self.world.period.map(|(ticks, _)| ticks)
    }

    /// How many ticks of its loop came before this one.
    pub(crate) fn loop_phase(&self) -> Option<u64> {
        self.world.phase(self.world.row)
    }

    /// Differs for any two moments, unless they are whole loops apart.
    pub(crate) fn moment(&self) -> f64 {
        self.world.phase(self.world.row).map_or(self.time(), |phase| {
            (phase + 1) as f64 - f64::from(self.canvas.builder.settings.lag)
        })
    }

    /// Has each iteration timed from now on.
    pub(crate) fn time_iterations(&mut self) {
        self.iteration_time.get_or_insert_default();
    }

    #[cfg(feature = "cli")]
    pub(crate) fn iteration_time(&self) -> Option<Duration> {
        self.iteration_time
    }

    pub(crate) fn set_site(&mut self, site: Option<String>) {
        self.site = site;
    }

    /// Keys a mod's random numbers by its name.
    pub(crate) fn name_mod(&mut self, owner: ModId, name: &str) {
        self.world.keys.name_mod(owner, name);
    }

    fn reset_state_of(&mut self, owner: ModId) {
        self.saved_states.iter_mut().for_each(|saved| saved.retain(|(known, _)| *known != owner));
        self.own[self.world.row]
            .states
            .get_mut(owner)
            .into_iter()
            .for_each(|state| *state = CopyOnWrite::default());
    }

    /// Makes particles keep their previous position, so that frames can fall between ticks.
    pub(crate) fn keep_previous_positions(&mut self) {
        self.world.registry.interpolating = true;
    }

    pub(crate) fn stop(&mut self) {
        self.world.own_mut().is_stopped = true;
    }

    /// An object of an environment has the handle that its spawner knows.
    pub(crate) fn contact(&self) -> Option<Contact> {
        self.contact
            .map(|contact| Contact { object: contact.object.in_its_own_effect(), ..contact })
    }

    /// Has a system report this kind of event for every particle.
    pub(crate) fn subscribe(&mut self, ps: Handle, kind: EventKind) -> Result<()> {
        let subscribed = &mut self.system_mut(ps)?.subscribed;
        *(if kind == EventKind::Die { &mut subscribed.deaths } else { &mut subscribed.impacts }) =
            true;
        Ok(())
    }

    pub(crate) fn expect_open(&self, kind: SetKind) -> Result<()> {
        self.open_set(kind).map(drop)
    }

    /// What the script has of a kind that `Sets` takes, oldest first.
    pub(crate) fn script_handles(&self, kind: &str) -> Result<Vec<Handle>> {
        let sets = |kind| {
            let is_wanted = |set: &Handle| self.world.identify(*set) == Some(Entity::Set(kind));
            self.world.owned_by(0).filter(is_wanted).collect()
        };
        let assets = |is_wanted: fn(&Asset) -> bool| {
            let all = self.assets();
            all.owned_by(0).filter(|handle| all.get(*handle).is_some_and(is_wanted)).collect()
        };
        Ok(match kind {
            "particles" => sets(SetKind::Particles),
            "forces" => sets(SetKind::Forces),
            "objects" => sets(SetKind::Objects),
            "lights" => assets(|asset| matches!(asset, Asset::Light(..))),
            "shaders" => assets(|asset| matches!(asset, Asset::Shader(_))),
            "gases" => self.world.owned_by(0).filter(|handle| self.is_gas(*handle)).collect(),
            _ => {
                let kinds = ["particles", "forces", "objects", "lights", "shaders", "gases"];
                return Err(Error::unknown("kind", kind, &kinds));
            }
        })
    }

    /// Removes the sets, forces and objects that a mod made, from all rows, and the present row's
    /// particle state and assets.
    pub(crate) fn remove_all_of(&mut self, gone: ModId) {
        self.reset_state_of(gone);
        self.assets_mut().remove_all_of(gone);
        for handle in self.world.owned_by(gone).collect::<Vec<_>>() {
            self.world.remove(handle);
            self.world.occupied.iter().for_each(|row| self.canvas.forget(handle, row));
        }
    }

    /// A handle for something that a higher layer keeps.
    pub(crate) fn reserve_handle(&mut self) -> Result<Handle> {
        self.allow_change()?;
        Ok(self.world.take_handle(self.current_mod))
    }

    pub(crate) fn asset(&self, handle: Handle) -> Option<Asset> {
        self.assets().get(handle).cloned()
    }
}
