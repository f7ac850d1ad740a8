//! What the solvers keep of a particle.

use glam::Vec3;

/// A particle between two sortings. Time is in ticks.
#[derive(Clone, Copy, Default)]
pub struct Body {
    pub place: Vec3,
    pub velocity: Vec3,
    /// What the forces add to the velocity.
    pub gain: Vec3,
    /// Of a grain: how far it has gone while friction held it.
    pub strain: Vec3,
    /// How much it is squeezed, as a share of its size.
    pub load: f32,
    /// The load that it is let keep in this tick, as it began with too much.
    pub slack: f32,
}
