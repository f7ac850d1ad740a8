//! A force that acts in other coordinates than its particles have: one that follows a moving
//! instance, or one of an environment. The particles are taken there for its pass, and what it
//! changed is brought back.

use glam::{DMat3, Mat3, Vec3};

use super::Anchor;
use crate::base::lanes::{Mask, Vectors, for_lanes, lanes_where};
use crate::geometry::pose::Pose;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::Motion;
use crate::sim::storage::rows::{entry_at, for_lanes_by_row};

/// How one row's coordinates differ from a force's.
#[derive(Clone, Copy, Debug)]
pub struct Coordinates {
    there: Mat3,
    shift: Vec3,
    back: Mat3,
    moves_places: bool,
    moves_velocities: bool,
}

impl Coordinates {
    pub const SAME: Self = Self {
        there: Mat3::IDENTITY,
        shift: Vec3::ZERO,
        back: Mat3::IDENTITY,
        moves_places: false,
        moves_velocities: false,
    };

    /// `pose` leads from the force's to the particles'.
    pub fn of(pose: &Pose, anchor: Anchor) -> Self {
        let moves_places = anchor != Anchor::Nowhere && *pose != Pose::IDENTITY;
        if pose.is_shift() {
            return Self { shift: -pose.position.as_vec3(), moves_places, ..Self::SAME };
        }
        let matrix = |pose: &Pose| (DMat3::from_quat(pose.turn) * pose.scale).as_mat3();
        let inverse = pose.inverse();
        Self {
            there: matrix(&inverse),
            shift: inverse.position.as_vec3(),
            back: matrix(pose),
            moves_places,
            moves_velocities: true,
        }
    }

    /// Whether the force could tell them apart.
    pub fn differ(&self) -> bool {
        self.moves_places || self.moves_velocities
    }

    /// Runs a force's pass over a block in its own coordinates. `rows` has them for each row.
    pub fn within(rows: &[Self], block: &mut Block, pass: impl FnOnce(&mut Block)) {
        let before = block.motion.clone();
        Self::enter(rows, block);
        let entered = block.motion.clone();
        pass(block);
        Self::leave(rows, block, &before, &entered);
    }

    /// Particles that are in their carriers' frames meet every force there.
    pub fn enter(rows: &[Self], block: &mut Block) {
        sparing_attached(block, |block| Self::enter_all(rows, block));
    }

    fn enter_all(rows: &[Self], block: &mut Block) {
        let Motion { position, velocity } = &mut block.motion;
        let count = block.len;
        let ids = &block.ids;
        if rows.iter().all(|row| !row.moves_velocities) {
            let shift = |row: &Self| if row.moves_places { row.shift } else { Vec3::splat(-0.0) };
            return for_lanes_by_row!(count, ids, rows, |row| shift(row), |lane, shift| position
                .add(lane, shift));
        }
        match rows {
            &[row] => for_lanes!(count, |lane| row.take_there(position, velocity, lane)),
            _ => (0..count)
                .for_each(|lane| entry_at(rows, ids, lane).take_there(position, velocity, lane)),
        }
    }

    #[inline(always)]
    fn take_there(&self, position: &mut Vectors, velocity: &mut Vectors, lane: usize) {
        let place = position.get(lane);
        let speed = velocity.get(lane);
        let turned = if self.moves_velocities { self.there * place } else { place };
        position.set(lane, if self.moves_places { turned + self.shift } else { place });
        velocity.set(lane, if self.moves_velocities { self.there * speed } else { speed });
    }

    #[inline(always)]
    fn bring_back(&self, velocity: &mut Vectors, [before, entered]: [&Vectors; 2], lane: usize) {
        let now = velocity.get(lane);
        let brought_back = before.get(lane) + self.back * (now - entered.get(lane));
        velocity.set(lane, if self.moves_velocities { brought_back } else { now });
    }

    /// What the force left alone keeps its very bits, as rounding could put a resting particle
    /// through a floor.
    pub fn leave(rows: &[Self], block: &mut Block, before: &Motion, entered: &Motion) {
        sparing_attached(block, |block| Self::leave_all(rows, block, before, entered));
    }

    fn leave_all(rows: &[Self], block: &mut Block, before: &Motion, entered: &Motion) {
        let Motion { position, velocity } = &mut block.motion;
        let count = block.len;
        let ids = &block.ids;
        let turns = rows.iter().any(|row| row.moves_velocities);
        let changes = &*position;
        let has_moved = lanes_where!(count, |lane| {
            let now = changes.get(lane);
            let then = entered.position.get(lane);
            (now.x != then.x) | (now.y != then.y) | (now.z != then.z)
        }) & Mask::first(count);
        let moved = *position;
        position.copy_from(&before.position, count);
        for lane in has_moved.iter() {
            let row = entry_at(rows, ids, lane);
            let now = moved.get(lane);
            let change = row.back * (now - entered.position.get(lane));
            position
                .set(lane, if row.moves_places { before.position.get(lane) + change } else { now });
        }
        let earlier = [&before.velocity, &entered.velocity];
        match rows {
            _ if !turns => {}
            &[row] => for_lanes!(count, |lane| row.bring_back(velocity, earlier, lane)),
            _ => (0..count)
                .for_each(|lane| entry_at(rows, ids, lane).bring_back(velocity, earlier, lane)),
        }
    }
}

fn sparing_attached(block: &mut Block, change: impl FnOnce(&mut Block)) {
    if !block.in_frames.any() {
        return change(block);
    }
    let kept = block.motion.clone();
    change(block);
    for run in block.in_frames.runs() {
        block.motion.position.copy_to(run.start, &kept.position, run.clone());
        block.motion.velocity.copy_to(run.start, &kept.velocity, run);
    }
}
