//! Particles at the moment of a frame, which may lie between two ticks.

use glam::{Affine3A, Mat3, Vec3};

use super::style::Style;
use crate::base::lanes::{Mask, Vectors, lanes_where};
use crate::base::random::{Id, RandomKey};
use crate::frame::shader::{MOST_INPUTS, ShaderInput};
use crate::sim::kernel::seeded_key;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::particle::reached;
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::System;

#[derive(Clone, Copy)]
pub struct Moment {
    /// On the system's clock: the frame, and the last tick.
    pub now: f64,
    clock: f64,
    /// The gap between them, as a share of a tick.
    pub lag: f32,
    /// The system's.
    key: RandomKey,
}

/// A position `lag` of a tick ago. A particle with no previous one is shown where it is.
#[inline(always)]
pub fn between(latest: f32, previous: f32, lag: f32) -> f32 {
    if previous.is_nan() { latest } else { latest * (1.0 - lag) + previous * lag }
}

/// A rotation in radians, near zero, where a GPU's sine is good.
#[inline(always)]
pub fn radians(at_birth: f32, spin: f32, age: f32) -> f32 {
    let degrees = at_birth + spin * age;
    let whole_turns = if degrees.abs() > 3600.0 { (degrees / 360.0).floor() } else { 0.0 };
    (degrees - whole_turns * 360.0).to_radians()
}

impl Moment {
    /// `lag` of a tick before `tick`. A system that was not iterated in that tick stands still.
    #[inline]
    pub fn of(system: &System, tick: u64, lag: f32) -> Self {
        let clock = system.particles.clock;
        match system.last_tick {
            Some((last, began)) if last == tick => {
                Self { now: clock - (clock - began) * f64::from(lag), clock, lag, key: system.key }
            }
            _ => Self { now: clock, clock, lag: 0.0, key: system.key },
        }
    }

    /// The positions to interpolate from, if any.
    #[inline]
    pub fn previous(self, block: &Block) -> Option<&Vectors> {
        if self.lag > 0.0 { block.extra(Extra::Previous) } else { None }
    }

    /// The particles that are alive.
    #[inline]
    pub fn alive(self, block: &Block) -> Mask {
        let (births, now, mut alive) = (&block.births, self.now, block.living);
        let Some(previous) = self.previous(block) else { return alive };
        let lifetimes = block.column(Attribute::Lifetime);
        for lane in block.aged_out.iter() {
            alive.set(lane, births[lane] + reached(lifetimes.get(lane)) > now);
        }
        if block.last_birth <= now {
            return alive;
        }
        // A source's births wait for their moment. What a script adds, or makes young again, shows at
        // once, as whatever it replaces has gone at once.
        for lane in (alive & lanes_where!(block.len, |lane| births[lane] > now)).iter() {
            let (from, to) = (previous.get(lane), block.motion.position.get(lane));
            let is_made_young = births[lane] >= self.clock && from != to;
            alive.set(lane, from.is_nan() || is_made_young);
        }
        alive
    }

    /// From a mesh's own space to its particle's place, heading and rotation.
    pub fn placement(self, block: &Block, lane: usize, style: &Style) -> Affine3A {
        let (read, age) = (
            |attribute| block.column(attribute).get(lane),
            (self.now - block.births[lane]).max(0.0),
        );
        let mut turn = Mat3::from_rotation_z(radians(
            read(Attribute::Rotation),
            read(Attribute::Spin),
            age as f32,
        ));
        if !block.sparse.is_empty() {
            let [x, y] = Sparse::TILT
                .map(|tilt| radians(block.present(tilt, lane, block.births[lane] + age), 0.0, 0.0));
            turn = Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x) * turn;
        }
        if style.roll {
            let remembered = block.extra(Extra::Heading).map(|headings| headings.get(lane));
            let velocity =
                Some(block.motion.velocity.get(lane)).filter(|v| v.length_squared() > 1e-10);
            let forward =
                velocity.or(remembered).map_or(Vec3::Z, |heading| heading.normalize_or(Vec3::Z));
            // Going straight up or down, it is as if it had pitched there from facing +Z.
            let right = Vec3::Y.cross(forward).normalize_or(Vec3::X);
            turn = Mat3::from_cols(right, forward.cross(right), forward) * turn;
        }
        Affine3A::from_mat3_translation(turn, self.position(block, lane))
    }

    pub fn position(self, block: &Block, lane: usize) -> Vec3 {
        let latest = block.motion.position.get(lane);
        self.previous(block).map_or(latest, |previous| {
            [0, 1, 2].map(|axis| between(latest[axis], previous.0[axis][lane], self.lag)).into()
        })
    }

    /// One of the numbers that a particle hands to its shader.
    pub fn input(self, input: ShaderInput, block: &Block, lane: usize) -> f32 {
        match input {
            ShaderInput::Attribute(which) => block.present(which, lane, self.now),
            ShaderInput::Seeded(number) => {
                seeded_key(self.key, block, number).uniform(Id::at(&block.ids, lane))
            }
        }
    }

    pub fn inputs(self, block: &Block, lane: usize, style: &Style) -> [f32; MOST_INPUTS] {
        let inputs = style.inputs();
        std::array::from_fn(|index| {
            inputs.get(index).map_or(0.0, |input| self.input(*input, block, lane))
        })
    }
}
