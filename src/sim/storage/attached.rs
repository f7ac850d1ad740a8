//! Children that live in their carriers' frames.
//!
//! A block's motion is in the script's coordinates, for them as for all others, so whatever reads it
//! need not know of them. Their motion within the frame is kept beside it. The two change places for
//! the length of a step, and after it the first is worked out anew.

use std::ops::Range;

use glam::{Mat3, Mat3A, Vec3, Vec3A};

use super::attribute::Attribute;
use super::block::{Block, Extra};
use super::column::ColumnValues;
use super::motion::Motion;
use super::mounts::{Holder, MountId, Mounts};
use super::rows::row_at;
use super::sparse::Sparse;
use super::tie::{Attach, CarrierFrame, Carrying, Tie};
use crate::base::lanes::{LANES, Lanes, Mask, Vectors, for_lanes, lanes_where};
use crate::base::maths::{self, is_finite};

const LOCAL: [Extra; 2] = [Extra::LocalPosition, Extra::LocalVelocity];

pub fn tie_of(block: &Block, lane: usize) -> Tie {
    block.kind(lane).as_ref().map_or(Tie::default(), |traits| traits.tie)
}

/// The lanes whose tie passes a test, dead ones included.
pub fn lanes_tied(block: &Block, passes: impl Fn(Tie) -> bool) -> Mask {
    let mut lanes = Mask::NONE;
    if block.features.ties {
        let runs = block
            .runs_of_kind()
            .filter(|(_, kind)| kind.as_ref().is_some_and(|own| passes(own.tie)));
        runs.for_each(|(run, _)| lanes.add(run));
    }
    lanes
}

#[inline]
pub fn lanes(block: &Block) -> Mask {
    lanes_tied(block, |tie| tie.attach.any())
}

/// `None` unless it is attached.
pub fn holder(block: &Block, lane: usize) -> Option<Holder> {
    let attach = Some(tie_of(block, lane).attach).filter(|attach| attach.any())?;
    let base = block.extra(Extra::Base).filter(|_| !attach.position).map(|bases| bases.get(lane));
    Some(Holder { mount: MountId::holding(block, lane), attach, base: base.unwrap_or_default() })
}

/// Has the motion of the attached particles be that within their frames, until [`leave_frames`].
pub fn enter_frames(block: &mut Block) {
    block.in_frames = lanes(block);
    exchange(block);
}

#[inline]
pub fn leave_frames(block: &mut Block) {
    if block.in_frames.any() {
        exchange(block);
        block.in_frames = Mask::NONE;
    }
}

fn exchange(block: &mut Block) {
    let lanes = block.in_frames;
    if !lanes.any() {
        return;
    }
    for which in LOCAL {
        let (kept, motion) = block.extra_mut(which);
        let used = if which == LOCAL[0] { &mut motion.position } else { &mut motion.velocity };
        for run in lanes.runs() {
            let (kept, used) = (&mut *kept, &mut *used);
            for_lanes!(in run, |lane| {
                let own = kept.get(lane);
                kept.set(lane, used.get(lane));
                used.set(lane, own);
            });
        }
    }
}

/// Its position and velocity: within its carrier's frame, if it is attached.
#[inline(always)]
pub fn own_motion(block: &Block, lane: usize) -> [Vec3A; 2] {
    let is_attached = block.features.ties && tie_of(block, lane).attach.any();
    let read = |which, placed: &Vectors| {
        is_attached.then(|| block.extra(which)).flatten().unwrap_or(placed).get(lane).into()
    };
    [read(LOCAL[0], &block.motion.position), read(LOCAL[1], &block.motion.velocity)]
}

pub fn set_own_motion(block: &mut Block, lane: usize, motion: [Vec3A; 2]) {
    for (which, vector) in LOCAL.into_iter().zip(motion) {
        block.extra_mut(which).0.set(lane, vector.into());
    }
}

/// Works out the motion of some attached particles in the script's coordinates. One that would not be
/// finite goes to its carrier, and is to die.
pub fn place(block: &mut Block, lanes: Mask, mounts: &Mounts) {
    let find =
        |which| block.extras.iter().find(|(kept, _)| *kept == which).map(|(_, vectors)| &**vectors);
    let (Some(positions), Some(velocities)) = (find(LOCAL[0]), find(LOCAL[1])) else { return };
    let bases = find(Extra::Base).unwrap_or(positions);
    let spare = &mut None;
    let holders = block.sparse.lanes(Sparse::HELD_BY, spare);
    let kinds = &mut None;
    let kinds = block.kinds.values(kinds);
    let Block { ids, palette, motion, .. } = block;
    let own = Within { positions, velocities, bases };

    // Siblings that were born together lie side by side.
    let lanes = lanes & Mask::first(block.len);
    let firsts = firsts_of_families(block.len, ids, holders, kinds) | !lanes;
    let mut ends = (firsts | !lanes.shifted_up(1)).iter().chain([LANES]).peekable();
    while let (Some(first), Some(&end)) = (ends.next(), ends.peek()) {
        if first >= block.len {
            break;
        }
        if lanes.has(first) {
            let traits = palette.get(usize::from(kinds.get(first))).and_then(Option::as_ref);
            let attach = traits.map_or(Attach::default(), |traits| traits.tie.attach);
            let frame = mounts.frame(row_at(ids, first), MountId::from_column(holders[first]));
            own.carry(first..end, frame.carrying(attach), motion);
        }
    }

    let placed = &*motion;
    let strays = lanes_where!(block.len, |lane| {
        !(is_finite(placed.position.get(lane)) & is_finite(placed.velocity.get(lane)))
    });
    for lane in (strays & lanes).iter() {
        let frame = mounts.frame(row_at(ids, lane), MountId::from_column(holders[lane]));
        motion.position.set(lane, frame.place.into());
        motion.velocity.set(lane, Vec3::ZERO);
        block.kill_pending.set(lane, true);
    }
}

/// The lanes whose carrier or kind is not that of the lane before.
fn firsts_of_families(
    count: usize,
    ids: &Lanes<u64>,
    holders: &Lanes,
    kinds: ColumnValues<u16>,
) -> Mask {
    let before = |lane: usize| lane.wrapping_sub(1) % LANES;
    let firsts = lanes_where!(count, |lane| {
        (holders[lane].to_bits() != holders[before(lane)].to_bits())
            | (row_at(ids, lane) != row_at(ids, before(lane)))
    });
    match kinds {
        ColumnValues::Same(_) => firsts,
        ColumnValues::Each(kinds) => {
            firsts | lanes_where!(count, |lane| kinds[lane] != kinds[before(lane)])
        }
    }
}

/// A block's motion within its carriers' frames.
#[derive(Clone, Copy)]
struct Within<'a> {
    positions: &'a Vectors,
    velocities: &'a Vectors,
    bases: &'a Vectors,
}

impl Within<'_> {
    #[inline(always)]
    fn carry(self, lanes: Range<usize>, frame: Carrying, motion: &mut Motion) {
        if lanes.len() < 8 {
            lanes.for_each(|lane| self.carry_one(lane % LANES, frame, motion));
        } else {
            for_lanes!(in lanes, |lane| self.carry_one(lane, frame, motion));
        }
    }

    #[inline(always)]
    fn carry_one(self, lane: usize, frame: Carrying, motion: &mut Motion) {
        let own = [self.positions.get(lane), self.velocities.get(lane)];
        let [position, velocity] = frame.carry(self.bases.get(lane), own);
        motion.position.set(lane, position);
        motion.velocity.set(lane, velocity);
    }
}

/// The turn that makes a particle face the way that it goes, or last went.
pub fn heading(block: &Block, lane: usize) -> Mat3 {
    let remembered = block.extra(Extra::Heading).map(|headings| headings.get(lane));
    let velocity =
        Some(Vec3::from(own_motion(block, lane)[1])).filter(|own| own.length_squared() > 1e-10);
    let forward = velocity.or(remembered).map_or(Vec3::Z, |heading| heading.normalize_or(Vec3::Z));
    // Going straight up or down, it is as if it had pitched there from facing +Z.
    let right = Vec3::Y.cross(forward).normalize_or(Vec3::X);
    Mat3::from_cols(right, forward.cross(right), forward)
}

/// A carrier's frame at `clock`: within its own carrier's, if it is attached.
#[inline(always)]
pub fn own_frame(block: &Block, lane: usize, clock: f64) -> CarrierFrame {
    let [place, velocity] = own_motion(block, lane);
    let read = |which| block.sparse.get(which, lane);
    let scale = Vec3A::new(read(Sparse::SCALE[0]), read(Sparse::SCALE[1]), read(Sparse::SCALE[2]));
    let mut frame = CarrierFrame { place, velocity, scale, ..CarrierFrame::STILL };
    let Some(traits) = block.kind(lane).as_ref().filter(|traits| traits.offspring.are_turned)
    else {
        return frame;
    };

    let rotation = block.column(Attribute::Rotation).get(lane);
    let at_birth = Vec3::new(read(Sparse::TILT[0]), read(Sparse::TILT[1]), rotation);
    let spin = block.column(Attribute::Spin).get(lane);
    let rates = Vec3::new(read(Sparse::TUMBLE[0]), read(Sparse::TUMBLE[1]), spin);
    if at_birth == Vec3::ZERO && rates == Vec3::ZERO && !traits.oriented {
        return frame;
    }
    let turns = (at_birth.as_dvec3() + rates.as_dvec3() * (clock - block.births[lane])) / 360.0;
    let radians = turns.map(|turns| turns - turns as i64 as f64).as_vec3() * std::f32::consts::TAU;
    let sine = radians.map(maths::sin);
    let cosine = radians.map(maths::cos);

    // About Z, then X, then Y.
    let right = Vec3A::new(cosine.y, 0.0, -sine.y);
    let level = Vec3A::new(sine.y, 0.0, cosine.y);
    let up = Vec3A::Y * cosine.x + level * sine.x;
    let front = level * cosine.x - Vec3A::Y * sine.x;
    frame.turn =
        Mat3A::from_cols(right * cosine.z + up * sine.z, up * cosine.z - right * sine.z, front);
    frame.spin = (right * rates.x + Vec3A::Y * rates.y + front * rates.z) * 1.0_f32.to_radians();
    if traits.oriented {
        let heading = Mat3A::from(heading(block, lane));
        frame.turn = heading * frame.turn;
        frame.spin = heading * frame.spin;
    }
    frame
}
