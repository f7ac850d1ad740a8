//! Which particles keep the remainder of their rounding. `remainder` has the reason, and keeps
//! them.

/// Nearer than this, rounding changes a speed by less than 0.00006 at 60 steps a second.
pub const FAR: f32 = 32.0;
/// If a particle would need fewer steps to reach the origin, rounding changes its speed by less
/// than 0.006%.
const SLOW: f32 = 1024.0;
/// Friction and damping leave speeds below this, which are rest.
const AT_REST: f32 = 1e-5;

#[inline(always)]
pub fn needs_remainder(place: f32, speed: f32, dt: f32) -> bool {
    let is_far = place.abs() >= FAR;
    let is_slow = speed.abs() * (dt * SLOW) < place.abs();
    is_far & is_slow & (speed.abs() > AT_REST)
}

/// What to add to the next step. One that is too large for its place is from before a jump.
#[inline(always)]
pub fn owed(place: f32, remainder: f32) -> f32 {
    // Only a negative zero can be added without changing any bit.
    if place + remainder == place { remainder } else { -0.0 }
}
