//! How a node's particles move.

use glam::DVec3;

use super::particles::ParticleNode;
use crate::model::{Forces, ForeignMotion, LaunchRule, Steering};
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
    pub fn motion(&mut self) -> Parsed<ForeignMotion> {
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
        if self.process.flag("turbulence_enabled", false) {
            self.warn("its turbulence has a noise of our own");
            forces.turbulence = Some(self.turbulence()?);
        }
        Ok(ForeignMotion::Forces(self.launch()?, forces.into()))
    }

    /// Godot turns a particle by its influence in each of its own steps, however long that is.
    fn turbulence(&self) -> Parsed<Steering> {
        let get = |name: &str, default| self.process.number(&format!("turbulence_{name}"), default);
        let influence =
            f64::midpoint(get("influence_min", 0.1)?, get("influence_max", 0.1)?).clamp(0.0, 1.0);
        let rate = self.node.object.number("fixed_fps", 30.0)?;
        let steps = if rate > 0.0 { rate / 60.0 } else { 1.0 };
        let drift = self.process.vector("turbulence_noise_speed", DVec3::ZERO)?;
        let gain = DVec3::splat(1.2 - 0.2 * influence);
        Ok(Steering {
            frequency: 4.0 - 2.249_36 * get("noise_scale", 9.0)?.abs().sqrt().sqrt(),
            drift: drift + DVec3::Z * get("noise_speed_random", 0.2)?,
            share: 1.0 - libm::pow(1.0 - influence, steps),
            gain: if self.is_flat || self.is_planar() { gain.with_z(0.0) } else { gain },
        })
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
