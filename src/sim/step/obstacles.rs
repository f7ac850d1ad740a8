//! The obstacles that an iteration meets, and what they do to particles that it does not step.

use crate::base::handle::{ENVIRONMENT_SPAN, FIRST_OF_ENVIRONMENTS, Handle};
use crate::geometry::pose::Pose;
use crate::sim::collision::game::GameLayer;
use crate::sim::collision::layers::{Layer, Layers};
use crate::sim::collision::obstacles::{ObstacleGroups, Obstacles};
use crate::sim::collision::sweep::Sweep;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::rows::{Row, row_of};
use crate::sim::storage::system::System;
use crate::sim::world::environment::Surrounding;

/// The way from a world's own objects to the coordinates that its poses lead from.
const UNMOVED: &[Pose; 2] = &[Pose::IDENTITY; 2];

/// Where the obstacles of one iteration are.
pub struct Scenery<'a> {
    pub own: &'a ObstacleGroups,
    pub poses: &'a Frames,
    pub surroundings: &'a [Surrounding],
    pub placements: &'a Frames,
    /// Whether the rows' own moves, and whether those of the surroundings, have yet to be seen.
    pub travels: [bool; 2],
}

impl<'a> Scenery<'a> {
    /// The obstacles that `purpose` picks from each group.
    pub fn layers(&self, purpose: fn(&'a ObstacleGroups) -> Obstacles<'a>) -> Layers<'a> {
        let [own_ends, outer_ends] = self.travels.map(|travels| [usize::from(!travels), 1]);
        let mut layers = Layers::default();
        layers.add(Layer {
            obstacles: purpose(self.own),
            outer: UNMOVED,
            frames: self.poses,
            ends: own_ends,
            first_handle: 0,
            mask: u32::MAX,
        });
        for (depth, Surrounding { environment, poses, mask }) in (0..).zip(self.surroundings) {
            let obstacles = purpose(&environment.obstacles);
            let obstacles =
                if self.travels[1] { obstacles } else { obstacles.reversed().at_start() };
            let first_handle = FIRST_OF_ENVIRONMENTS + depth * ENVIRONMENT_SPAN;
            layers.add(Layer {
                obstacles,
                outer: poses,
                frames: self.placements,
                ends: outer_ends,
                first_handle,
                mask: *mask,
            });
        }
        layers
    }

    /// The game that the outermost environment is of, if that takes part in steps.
    pub fn game(&self, rows: &'a [Row]) -> Option<GameLayer<'a>> {
        let Surrounding { environment, poses, mask } = self.surroundings.first()?;
        let link = environment.game.as_ref()?;
        let start = usize::from(!self.travels[1]);
        Some(GameLayer { link, outer: poses, frames: self.placements, start, rows, mask: *mask })
    }

    /// The seconds ahead that particles must look.
    pub fn lookahead(&self) -> f32 {
        let outer = self.surroundings.iter().map(|outer| outer.environment.obstacles.lookahead());
        outer.fold(self.own.lookahead(), f32::max)
    }
}

/// Callbacks added some particles after the obstacles had travelled, and this system is about to
/// see that same travel. To keep those particles on their side of each obstacle, the obstacles
/// first travel back and push them.
#[cold]
pub fn rewind_late_births(system: &mut System, travel: (Handle, u64), solid: &Layers) {
    for id in system.late.take(travel) {
        if let Some((block, lane)) = system.particles.find_mut(id) {
            let from = block.motion.position.get(lane);
            let end = solid.reversed().resolve(row_of(id), &Sweep::resting(from), None);
            block.motion.position.set(lane, end.killed.map_or(end.position, |_| from));
        }
    }
}
