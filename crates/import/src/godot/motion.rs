//! How a node's particles move.

use glam::DVec3;

use super::particles::ParticleNode;
use crate::model::{Forces, ForeignMotion, LaunchRule};
use crate::reader::Parsed;
use crate::values::Interval;

/// What dps does not take, by the start of a property's name.
const LEFT_OUT: [(&str, &str); 8] = [
    ("collision_mode", "collisions are left out; add objects with dps.COLLIDE"),
    ("sub_emitter_mode", "its sub-emitter plays on its own; see dps.Emitter and dps.DieFunc"),
    ("radial_velocity_max", "radial_velocity is left out"),
    ("directional_velocity_curve", "directional_velocity is left out"),
    ("velocity_limit_curve", "velocity_limit_curve is left out"),
    ("scale_over_velocity_curve", "scale_over_velocity is left out"),
    ("inherit_velocity_ratio", "inherit_velocity_ratio is left out; see a source's inherit"),
    ("trail_divisor", "trail_divisor is left out; see dps.Trail"),
];

impl ParticleNode<'_, '_> {
    pub fn motion(&mut self, lifetime: f64) -> Parsed<ForeignMotion> {
        for (key, warning) in LEFT_OUT {
            if self.process.value(key).is_some_and(|value| value.text() != "0") {
                self.warn(warning);
            }
        }
        let default = match (self.is_flat && self.is_cpu, self.node.is_old) {
            (true, true) => 98.0,
            (true, false) => 980.0,
            _ => -9.8,
        };
        let space = self.space();
        let pace = self.pace;
        let gravity = space * self.process.vector("gravity", DVec3::Y * default)? * pace * pace;
        let factor = Self::scale_of(space) * pace * pace;
        let is_drag = self.flag("damping_as_friction");
        // In 2D, Y is turned over, and so is what goes round.
        let (axis, turn) = if self.is_flat || self.is_planar() {
            (DVec3::Z, space.x_axis.cross(space.y_axis).z.signum())
        } else {
            (-gravity.normalize_or_zero(), 1.0)
        };
        let mut forces = Forces {
            linear: self.parameter("linear_accel")? * factor,
            radial: self.parameter("radial_accel")? * factor,
            tangential: self.parameter("tangential_accel")? * (factor * turn * axis.length()),
            friction: self.parameter("damping")?
                * if is_drag { 0.05 / Self::scale_of(space).max(1e-6) } else { factor },
            orbit: self.parameter("orbit_velocity")? * (-360.0 * pace * turn),
            turbulence: None,
            gravity,
            axis,
            is_drag,
        };
        if !self.is_flat && !self.is_planar() && !std::mem::take(&mut forces.orbit).is_zero() {
            self.warn("orbit_velocity is left out in 3D");
        }
        let launch = self.launch()?;
        if self.process.flag("turbulence_enabled", false) {
            self.warn("its turbulence is replaced by NewTurbulence, which differs");
            let (LaunchRule::Fan { speed, .. } | LaunchRule::Patch { speed, .. }) = launch;
            let speed = (speed.mean().abs() + gravity.length() * lifetime / 4.0).max(1e-2);
            forces.turbulence = Some([3.0 * speed / lifetime, 0.5 * speed * lifetime]);
        }
        Ok(ForeignMotion::Forces(launch, forces.into()))
    }

    fn launch(&mut self) -> Parsed<LaunchRule> {
        let speed = self.parameter("initial_velocity")?.range() * self.pace;
        let basis = self.basis();
        let direction = self.process.vector("direction", DVec3::X)?;
        let spread = self.process.number("spread", 45.0)?.abs();
        let planar = direction.with_z(0.0).normalize_or(DVec3::X);
        if self.is_flat && self.is_planar() {
            let ahead = basis * planar;
            return Ok(LaunchRule::Fan {
                speed: speed * ahead.length(),
                angle: Interval::around(libm::atan2(ahead.y, ahead.x).to_degrees(), spread),
            });
        }
        let (axes, flatness) = if self.is_planar() {
            ([planar, DVec3::Z.cross(planar), DVec3::Z], 1.0)
        } else {
            let ahead = direction.normalize_or(DVec3::Z);
            let side = DVec3::Y.cross(ahead).normalize_or(DVec3::Z);
            ([ahead, side, side.cross(ahead)], self.process.number("flatness", 0.0)?)
        };
        Ok(LaunchRule::Patch {
            speed,
            axes: axes.map(|axis| basis * axis),
            spread: [spread, spread * (1.0 - flatness).abs()],
        })
    }
}
