//! Sets that the engine iterates and draws, with no handler.

use std::ops::Range;

use super::Context;
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::sim::world::{Play, SetKind};

impl Context {
    /// Has [`Self::tick`] iterate these sets after its closure, and [`Self::record`]
    /// draw the system after theirs. [`Self::remove`] ends it. No events are
    /// reported for it. `ps` may be a gas.
    pub fn play(&mut self, ps: Handle, fs: Option<Handle>, os: Option<Handle>) -> Result<Handle> {
        self.allow_change()?;
        if !self.is_gas(ps) {
            self.expect_set(SetKind::Particles, ps)?;
        }
        self.expect_sets(fs, os)?;
        self.own_sets();
        self.world.add_play(Play { system: ps, forces: fs, objects: os, owner: self.current_mod })
    }

    /// The serial numbers of the plays that there are now.
    pub(crate) fn plays(&self) -> Range<Serial> {
        0..self.world.serial
    }

    /// Takes the next of them. It goes on without a set that is gone, and ends with its system.
    pub(crate) fn next_play(&mut self, rest: &mut Range<Serial>) -> Option<Play> {
        loop {
            let (serial, handle, &play) = self.world.plays.first_in(rest.clone())?;
            let world = &mut self.world;
            rest.start = serial + 1;
            if world.has_set(SetKind::Particles, play.system)
                || world.gases.contains_key(&play.system)
            {
                let forces = play.forces.filter(|set| world.has_set(SetKind::Forces, *set));
                return Some(Play {
                    forces,
                    objects: play.objects.filter(|set| world.has_set(SetKind::Objects, *set)),
                    ..play
                });
            }
            world.remove(handle);
        }
    }

    pub(super) fn for_each_play(
        &mut self,
        mut work: impl FnMut(&mut Self, Play) -> Result<()>,
    ) -> Result<()> {
        let mut rest = self.plays();
        while let Some(play) = self.next_play(&mut rest) {
            self.act_as(play.owner);
            work(self, play)?;
        }
        Ok(())
    }
}
