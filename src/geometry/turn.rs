//! Turns in three dimensions, with the same bits on every platform.

use glam::{DQuat, DVec3};

/// `axis` has length 1.
pub fn about(axis: DVec3, radians: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    DQuat::from_vec4((axis * sine).extend(cosine))
}

/// About Z, then X, then Y.
pub fn turn_by(degrees: DVec3) -> DQuat {
    let along = |axis: usize| about(DVec3::AXES[axis], (degrees[axis] % 360.0).to_radians());
    along(1) * along(0) * along(2)
}

/// The degrees that [`turn_by`] makes this turn of.
pub fn degrees_of(turn: DQuat) -> DVec3 {
    let front = turn * DVec3::Z;
    let x = libm::atan2(-front.y, front.with_y(0.0).length());
    let y = libm::atan2(front.x, front.z);
    // Found last, this makes up for any `y`, which means nothing when the front is straight up.
    let right = (about(DVec3::Y, y) * about(DVec3::X, x)).conjugate() * (turn * DVec3::X);
    DVec3::new(x, y, libm::atan2(right.y, right.x)).map(f64::to_degrees)
}

/// The least turn that takes one unit vector to another.
pub fn turn_between(from: DVec3, to: DVec3) -> DQuat {
    let axis = from.cross(to);
    about(
        axis.normalize_or(from.any_orthonormal_vector()),
        libm::atan2(axis.length(), from.dot(to)),
    )
}

/// The shorter way from one turn to another, at an even rate.
pub struct Slerp {
    start: DQuat,
    axis: DVec3,
    radians: f64,
}

impl Slerp {
    #[inline]
    pub fn new(start: DQuat, end: DQuat) -> Self {
        if start == end {
            return Self { start, axis: DVec3::Y, radians: 0.0 };
        }
        let step = end * start.conjugate();
        let step = if step.w < 0.0 { -step } else { step };
        let radians = 2.0 * libm::atan2(step.xyz().length(), step.w);
        Self { start, axis: step.xyz().normalize_or(DVec3::Y), radians }
    }

    #[inline]
    pub fn at(&self, share: f64) -> DQuat {
        if self.radians == 0.0 {
            self.start
        } else {
            about(self.axis, self.radians * share) * self.start
        }
    }

    /// The velocity of a point that is so far from the pivot, for a whole turn in unit time.
    pub fn velocity(&self, arm: DVec3) -> DVec3 {
        self.axis.cross(arm) * self.radians
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_give_the_turn_back_even_when_it_faces_straight_up() {
        for degrees in
            [[10.0, 20.0, 30.0], [-90.0, 40.0, 5.0], [90.0, 0.0, 170.0], [135.0, -100.0, 700.0]]
        {
            let turn = turn_by(degrees.into());
            assert!(turn_by(degrees_of(turn)).dot(turn).abs() > 1.0 - 1e-12, "{degrees:?}");
        }
        assert!((turn_by(DVec3::splat(90.0)) * DVec3::X).abs_diff_eq(DVec3::X, 1e-12));
    }
}
