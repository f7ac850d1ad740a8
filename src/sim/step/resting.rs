//! Particles that sit a tick out, while the colliders round them move.

use super::obstacles::Scenery;
use crate::sim::collision::layers::Paths;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::collision::sweep::Sweep;
use crate::sim::storage::attached;
use crate::sim::storage::rows::{RowSet, row_at};
use crate::sim::world::World;

/// Lets the surroundings push the particles of rows that have no tick of their own while those
/// travel.
pub fn push_resting(world: &mut World, rows: RowSet) {
    let own = &ObstacleGroups::default();
    let scenery = Scenery {
        own,
        poses: &world.poses,
        surroundings: &world.surroundings,
        placements: &world.placements,
        travels: [false, true],
    };
    let solid = scenery.layers(ObstacleGroups::solid);
    if !solid.travel() {
        return;
    }
    for block in world.systems.values_mut().flat_map(|system| &mut system.particles.blocks) {
        let resting = block.lanes_of(rows) & block.living & !attached::lanes(block);
        if !resting.any() {
            continue;
        }
        for lane in (solid.near(&Paths::of(block, 0.0)) & resting).iter() {
            let end = solid.resolve(
                row_at(&block.ids, lane),
                &Sweep::resting(block.motion.position.get(lane)),
                None,
            );
            block.motion.position.set(lane, end.position);
            if end.killed.is_some() {
                block.kill_pending.set(lane, true);
            }
        }
    }
}
