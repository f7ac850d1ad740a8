//! Particles at the moment of a frame, which may lie between two ticks.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};

use super::builder::FrameBuilder;
use super::style::Style;
use super::views::Views;
use crate::base::lanes::{Mask, Vectors, lanes_where};
use crate::base::random::{Id, RandomKey};
use crate::frame::shader::{MOST_INPUTS, ShaderInput};
use crate::sim::storage::attached;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::mounts::{Holder, Mounts};
use crate::sim::storage::particle::reached;
use crate::sim::storage::rows::{RowSet, row_at};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::{Share, System};
use crate::sim::world::World;

#[derive(Clone, Copy)]
pub struct Moment {
    /// On the system's clock: the frame, and the last tick.
    pub now: f64,
    clock: f64,
    /// The gap between them, as a share of a tick.
    pub lag: f32,
    /// That of its row's share of the system.
    key: RandomKey,
}

/// A system in one frame.
#[derive(Clone, Copy)]
pub struct Showing<'a> {
    pub system: &'a System,
    pub mounts: &'a Mounts,
    /// The length of its last tick, on its clock. One that was not iterated in that tick stands
    /// still.
    span: f64,
    /// The one row that is drawn, and its lag; or the first of several, and the longest of their
    /// lags.
    pub row: usize,
    lag: f32,
    /// If several are.
    pub views: Option<&'a Views>,
}

impl<'a> Showing<'a> {
    /// Of one row, `lag` of a tick before the end of its world's round.
    pub fn of_row(world: &'a World, system: &'a System, row: usize, lag: f32) -> Self {
        Self {
            system,
            mounts: &world.registry.mounts,
            span: system.elapsed_in(world.round),
            row,
            lag,
            views: None,
        }
    }

    #[cfg(feature = "lua")]
    pub fn of_rows(world: &'a World, system: &'a System, views: &'a Views) -> Self {
        Self { views: Some(views), ..Self::of_row(world, system, views.first, views.longest_lag) }
    }

    pub fn rows(&self) -> RowSet {
        self.views.map_or(RowSet::only(self.row), |views| views.shown)
    }

    #[inline]
    fn lagging(&self, row: usize, lag: f32) -> Moment {
        let clock = self.system.particles.clock;
        let lag = if self.span > 0.0 { lag } else { 0.0 };
        Moment {
            now: clock - self.span * f64::from(lag),
            clock,
            lag,
            key: self.system.shares[row].key,
        }
    }

    /// That of all its rows, or the earliest of theirs.
    pub fn earliest(&self) -> Moment {
        self.lagging(self.row, self.lag)
    }

    #[inline]
    pub fn moment(&self, row: usize) -> Moment {
        self.lagging(row, self.views.map_or(self.lag, |views| views.rows[row].lag))
    }

    #[inline]
    pub fn at(&self, block: &Block, lane: usize) -> Moment {
        self.moment(row_at(&block.ids, lane).min(self.system.shares.len() - 1))
    }

    /// Has the builder make looks for a row, and gives what leads from its coordinates to its
    /// spawner's, if several are drawn.
    pub fn enter(&self, row: usize, builder: &mut FrameBuilder) -> Option<Affine3A> {
        let views = self.views?;
        builder.set_row(views, row);
        Some(views.rows[row].matrix())
    }

    /// The turn and the scale that an attached particle has from its carrier.
    pub fn carried(&self, block: &Block, lane: usize) -> Option<(Mat3, Vec3)> {
        let Holder { mount, attach, .. } =
            block.features.ties.then(|| attached::holder(block, lane))??;
        let frame = self.mounts.frame(row_at(&block.ids, lane), mount);
        let scale = if attach.scale { frame.scale.into() } else { Vec3::ONE };
        if !attach.orientation {
            return Some((Mat3::IDENTITY, scale));
        }
        let moment = self.at(block, lane);
        let back =
            Quat::from_scaled_axis(Vec3::from(frame.spin) * (moment.now - moment.clock) as f32);
        Some((Mat3::from_quat(back) * Mat3::from(frame.turn), scale))
    }

    /// A row's own tint, where several are drawn.
    #[inline]
    pub fn tint(&self, row: usize) -> Vec4 {
        self.views.map_or(Vec4::ONE, |views| views.rows[row].tint)
    }

    /// The particles that are alive.
    pub fn alive(&self, block: &Block) -> Mask {
        let shown = block.lanes_of(self.rows());
        let births = &block.births;
        let earliest = self.earliest();
        let mut alive = block.living & shown;
        let Some(previous) = earliest.previous(block) else { return alive };
        let lifetimes = block.column(Attribute::Lifetime);
        for lane in (block.aged_out & shown).iter() {
            alive.set(lane, births[lane] + reached(lifetimes.get(lane)) > self.at(block, lane).now);
        }
        let now = earliest.now;
        if block.last_birth <= now {
            return alive;
        }
        // A source's births wait for their moment. What a script adds, or makes young again, shows
        // at once, as whatever it replaces has gone at once.
        for lane in (alive & lanes_where!(block.len, |lane| births[lane] > now)).iter() {
            let from = previous.get(lane);
            let to = block.motion.position.get(lane);
            let is_made_young = births[lane] >= earliest.clock && from != to;
            alive.set(
                lane,
                from.is_nan() || is_made_young || births[lane] <= self.at(block, lane).now,
            );
        }
        alive
    }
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
    /// At the end of a row's last tick.
    pub fn at_tick(clock: f64, share: &Share) -> Self {
        Self { now: clock, clock, lag: 0.0, key: share.key }
    }

    /// The positions to interpolate from, if any.
    #[inline]
    pub fn previous(self, block: &Block) -> Option<&Vectors> {
        if self.lag > 0.0 { block.extra(Extra::Previous) } else { None }
    }

    /// From a mesh's own space to its particle's place, heading and rotation.
    pub fn placement(self, block: &Block, lane: usize, style: &Style) -> Affine3A {
        let read = |attribute| block.column(attribute).get(lane);
        let age = (self.now - block.births[lane]).max(0.0);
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
            turn = attached::heading(block, lane) * turn;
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
                Share::seeded_key(self.key).with(number).uniform(Id::at(&block.ids, lane))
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
