//! A force that acts in other coordinates than its particles have: one that follows a moving instance, or
//! one of an environment. The particles are taken there for its pass, and what it changed is brought back.

use glam::{DMat3, Mat3, Vec3};

use super::Anchor;
use crate::base::lanes::for_lanes;
use crate::geometry::pose::Pose;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::Motion;

#[derive(Clone, Copy, Debug)]
pub struct Coordinates {
    there: (Mat3, Vec3),
    back: Mat3,
    moves_places: bool,
    moves_velocities: bool,
}

impl Coordinates {
    /// `pose` leads from the force's to the particles'. `None` if the force could not tell them apart.
    #[inline]
    pub fn of(pose: &Pose, anchor: Anchor) -> Option<Box<Self>> {
        let (moves_places, moves_velocities) =
            (anchor != Anchor::Nowhere && *pose != Pose::IDENTITY, !pose.is_shift());
        let parts = |pose: Pose| {
            ((DMat3::from_quat(pose.turn) * pose.scale).as_mat3(), pose.position.as_vec3())
        };
        (moves_places || moves_velocities).then(|| {
            Self {
                there: parts(pose.inverse()),
                back: parts(*pose).0,
                moves_places,
                moves_velocities,
            }
            .into()
        })
    }

    /// Returns the motion as it was.
    #[inline]
    pub fn enter(&self, block: &mut Block) -> Motion {
        let (before, (matrix, shift), Motion { position, velocity }) =
            (block.motion.clone(), self.there, &mut block.motion);
        if self.moves_places {
            for_lanes!(block.len, |lane| position.set(lane, matrix * position.get(lane) + shift));
        }
        if self.moves_velocities {
            for_lanes!(block.len, |lane| velocity.set(lane, matrix * velocity.get(lane)));
        }
        before
    }

    /// What the force left alone keeps its very bits, as rounding could put a resting particle through a floor.
    pub fn leave(&self, block: &mut Block, before: &Motion) {
        let (((matrix, shift), back), Motion { position, velocity }) =
            ((self.there, self.back), &mut block.motion);
        if self.moves_places {
            for_lanes!(block.len, |lane| {
                let was = before.position.get(lane);
                position.set(lane, was + back * (position.get(lane) - (matrix * was + shift)));
            });
        }
        if self.moves_velocities {
            for_lanes!(block.len, |lane| {
                let was = before.velocity.get(lane);
                velocity.set(lane, was + back * (velocity.get(lane) - matrix * was));
            });
        }
    }
}
