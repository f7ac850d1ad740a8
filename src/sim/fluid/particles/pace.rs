//! How many substeps a tick takes. Shorter ones make the particles stiffer, so the rate follows how
//! much they are squeezed, and how fast they go.

use std::ops::Range;

use glam::Vec3;

use super::body::Body;
use super::swarm::Substeps;
use super::walls::Units;
use crate::base::maths::square;
use crate::geometry::Bounds;

/// Substeps a second.
const SLOWEST: f32 = 120.0;
const FASTEST: f32 = 12_000.0;
/// Speed alone asks for no more than this, as what is that fast is mostly falling free.
const FASTEST_FOR_SPEED: f32 = 2400.0;
/// In one iteration, however long.
const MOST_SUBSTEPS: f32 = 4000.0;

/// What a kind of matter asks of its substeps.
pub struct Demands {
    /// The rate stays as it is while the mean load is in this range. That lets a pool come to rest.
    pub loads: Range<f32>,
    /// A load of 1 bears a column of this many particles, if each gains a width in a substep.
    pub stiffness: f32,
    /// How far the fast particles may go in a substep, and between two sortings.
    pub stride: f32,
    pub journey: f32,
}

pub struct Pace {
    /// The substeps that the tick needs. It need not be whole.
    needed: f32,
    rounds: usize,
    dt: f32,
}

/// The substeps with which a column as tall as these particles would bear its own weight.
fn first_guess(demands: &Demands, bodies: &[Body], axes: Vec3) -> f32 {
    let count = bodies.len() as f32;
    let gain = bodies.iter().map(|body| body.gain).sum::<Vec3>() / count;
    let places = bodies.iter().map(|body| Bounds::around(body.place, Vec3::ZERO));
    let height =
        places.fold(Bounds::EMPTY, Bounds::union).size().dot(gain.normalize_or_zero().abs());
    // Drops that are far apart do not stand on each other.
    let tallest = 2.0 * if axes.z == 0.0 { count.sqrt() } else { libm::cbrtf(count) };
    (gain.length() * height.min(tallest) / (2.0 * demands.stiffness * demands.loads.end)).sqrt()
}

impl Pace {
    /// `rate` is what the last tick left, which says little if most particles `are_new`.
    pub fn new(
        demands: &Demands,
        bodies: &[Body],
        (rate, are_new): (f32, bool),
        units: &Units,
    ) -> Self {
        let dt = units.dt;
        let some = bodies.iter().step_by(bodies.len() / 2000 + 1);
        let mut speeds: Vec<_> = some.map(|body| (body.velocity + body.gain).length()).collect();
        let rank = speeds.len() - 1 - speeds.len() / 50;
        let fast = *speeds.select_nth_unstable_by(rank, f32::total_cmp).1;
        let for_speed = (fast / demands.stride).min(FASTEST_FOR_SPEED * dt);
        let for_weight = if are_new { first_guess(demands, bodies, units.axes) } else { 0.0 };
        let needed = (rate * dt).max(for_speed).max(for_weight).max(SLOWEST * dt);
        let needed = needed.min(FASTEST * dt).min(MOST_SUBSTEPS);
        let rounds = (for_speed.min(needed) * demands.stride / demands.journey).ceil().max(1.0);
        Self { needed, rounds: rounds as usize, dt }
    }

    pub fn substeps(&self) -> Substeps {
        let count = self.rounds * (self.needed / self.rounds as f32).ceil().max(1.0) as usize;
        // More substeps than are needed must not make the particles stiffer, or a pool would twitch.
        let strength = square(self.needed / count as f32);
        Substeps { count, rounds: self.rounds, seconds: self.dt / count as f32, strength }
    }

    /// The substeps a second for the next tick.
    pub fn next_rate(&self, demands: &Demands, bodies: &[Body]) -> f32 {
        let loaded = bodies.iter().filter(|body| body.load > 0.0 && body.slack == 0.0);
        let (sum, count) =
            loaded.fold((0.0, 0.0), |(sum, count), body| (sum + body.load, count + 1.0));
        let mean = sum / f32::max(count, 1.0);
        let factor = match mean {
            _ if mean > demands.loads.end => (mean / demands.loads.end).sqrt().min(1.05),
            // Slowly, or it would keep time with a column that bobs, and so feed that.
            _ if mean < demands.loads.start => 0.996,
            _ => 1.0,
        };
        self.needed * factor / self.dt
    }
}
