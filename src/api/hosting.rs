//! What a scene asks of one row, for a game or a budget: its quota, its skins and its particles.

use glam::{Vec3, Vec4};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::draw::style::{Appearance, Style};
use crate::geometry::pose::Pose;
use crate::sim::skin::Skin;
use crate::sim::storage::quota::{Allowance, Quota};
use crate::sim::world::SetKind;

/// The living particles of an instance, in the game's world. The lists are equally long. Keep it,
/// so that its memory is used again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParticleSlices {
    /// As they are at the end of the last tick.
    pub positions: Vec<Vec3>,
    /// In units a second of the instance's own time.
    pub velocities: Vec<Vec3>,
    /// sRGB and alpha, with their curves applied and with no tint.
    pub colors: Vec<Vec4>,
    /// Full widths, with their curves applied.
    pub sizes: Vec<f32>,
    /// In seconds.
    pub ages: Vec<f32>,
}

impl ParticleSlices {
    pub(crate) fn clear(&mut self) {
        self.positions.clear();
        self.velocities.clear();
        self.colors.clear();
        self.sizes.clear();
        self.ages.clear();
    }
}

impl Context {
    /// Of the present row.
    pub(crate) fn lineage(&self) -> u64 {
        self.world.own().lineage
    }

    pub(crate) fn quota(&self, row: usize) -> Option<&Quota> {
        self.world.registry.quotas.get(row)
    }

    /// Of the present row.
    pub(crate) fn allowances(&self) -> &[Allowance] {
        self.quota(self.world.row).map_or(&[], |quota| &quota.allowances)
    }

    pub(crate) fn quota_mut(&mut self, row: usize) -> &mut Quota {
        self.world.registry.quota_mut(row)
    }

    /// Takes out all but so many of a row's particles, evenly and with no event.
    pub(crate) fn thin_out(&mut self, row: usize, kept: usize) {
        let all: Vec<_> = self.all_particles(row).map(|(_, particle, _)| particle).collect();
        let kept_before = |number: usize| number as u64 * kept as u64 / all.len() as u64;
        for (number, particle) in all.iter().enumerate() {
            if kept_before(number) == kept_before(number + 1) {
                self.world.remove_particle(row, *particle);
            }
        }
    }

    /// Has one of the present row's sources give birth on a surface that a game moves.
    pub(crate) fn set_skin(&mut self, source: Handle, skin: Skin) -> Result<()> {
        self.source(source)?;
        self.world.skins.insert((self.world.row, source), skin);
        Ok(())
    }

    pub(crate) fn skin_mut(&mut self, row: usize, source: Handle) -> Result<&mut Skin> {
        let has_none = || Error::misplaced("that source has been given no mesh");
        self.world.skins.get_mut(&(row, source)).ok_or_else(has_none)
    }

    pub(crate) fn skins_mut(&mut self, row: usize) -> impl Iterator<Item = &mut Skin> {
        self.world
            .skins
            .range_mut((row, Handle(0))..(row + 1, Handle(0)))
            .map(|(_, skin)| skin)
            .filter(|skin| !skin.is_posed)
    }

    /// Adds the particles that a row has in one system, or in all. `pose` leads to the game's world.
    pub(crate) fn read_particles(
        &self,
        row: usize,
        only: Option<Handle>,
        pose: &Pose,
        slices: &mut ParticleSlices,
    ) -> Result<()> {
        only.map_or(Ok(()), |ps| self.expect_set(SetKind::Particles, ps))?;
        let mut systems: Vec<_> = self.world.systems.values().collect();
        systems.retain(|system| only.is_none_or(|ps| ps == system.handle));
        systems.sort_unstable_by_key(|system| system.handle);
        for particles in systems.iter().map(|system| &system.particles) {
            for block in &particles.blocks {
                for lane in (block.lanes_of_row(row) & block.living).iter() {
                    let style = Style::of(block.kind(lane));
                    let Appearance { color, size, .. } =
                        style.appearance(block, lane, particles.clock);
                    let motion = &block.motion;
                    slices.positions.push(pose.point(motion.position.get(lane).into()).as_vec3());
                    slices.velocities.push(pose.vector(motion.velocity.get(lane).into()).as_vec3());
                    slices.colors.push(color);
                    slices.sizes.push(size * pose.scale as f32);
                    slices.ages.push((particles.clock - block.births[lane]) as f32);
                }
            }
        }
        Ok(())
    }
}
