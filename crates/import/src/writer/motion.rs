//! How particles move.

use glam::DVec3;

use super::draft::ScriptDraft;
use super::text::{factor, number, numbers, product, sum, vector};
use crate::model::{BirthPlace, EmitterFigure, Forces, ForeignMotion, LaunchRule, Steering};
use crate::values::{Interval, ValueTrack, heading};

impl ScriptDraft<'_> {
    /// Gives a direction and a speed, if a point source can launch the particles.
    pub fn motion(&mut self) -> Option<(DVec3, Interval)> {
        match &self.emitter.motion {
            ForeignMotion::Forces(launch, forces) => {
                self.forces(forces);
                match *launch {
                    LaunchRule::Fan { speed, angle } => self.fan(speed, angle),
                    LaunchRule::Patch { speed, axes, spread }
                        if spread == [0.0; 2] || speed == Interval::ZERO =>
                    {
                        self.straight(axes[0], speed)
                    }
                    LaunchRule::Patch { speed, axes, spread } => {
                        self.patch(speed, axes, spread);
                        None
                    }
                }
            }
            ForeignMotion::Orbit { radius, phase, turn } => {
                let radius = self.track(radius, "t");
                let phase = self.draw(*phase);
                let turn = self.draw(*turn);
                let center = self.center();
                self.over_life.extend([
                    format!(
                        "local angle = {} * DEGREE",
                        factor(&sum([phase, product(&turn, "t * p.lifetime")]))
                    ),
                    format!(
                        "p.position = {center} - k.vec(k.cos(angle), k.sin(angle), 0) * {}",
                        factor(&radius)
                    ),
                ]);
                None
            }
            ForeignMotion::Steered { speed, angle, drift } => self.steered(speed, angle, drift),
        }
    }

    fn straight(&mut self, direction: DVec3, speed: Interval) -> Option<(DVec3, Interval)> {
        if speed == Interval::ZERO || direction.length() < 1e-4 {
        } else if speed.is_fixed() {
            self.call("Velocity3f", vector(direction * speed.low));
        } else if matches!(&self.emitter.place, BirthPlace::Box(axes) if axes.is_empty()) {
            return Some((direction.normalize(), speed * direction.length()));
        } else {
            let speed = self.draw(speed);
            self.birth.push(format!("p.velocity = k.vec({}) * {speed}", vector(direction)));
        }
        None
    }

    fn fan(&mut self, speed: Interval, angle: Interval) -> Option<(DVec3, Interval)> {
        let angle = angle + -360.0 * (angle.mean() / 360.0).floor();
        self.angle = self.draw(angle);
        if angle.is_fixed() || speed == Interval::ZERO {
            return self.straight(heading(angle.low), speed);
        }
        let speed = self.draw(speed);
        self.birth.extend([
            format!("local speed, angle = {speed}, {} * DEGREE", self.angle),
            "p.vx, p.vy = speed * k.cos(angle), speed * k.sin(angle)".into(),
        ]);
        None
    }

    fn patch(&mut self, speed: Interval, axes: [DVec3; 3], spread: [f64; 2]) {
        let [ahead, side, up] = axes.map(|axis| format!("k.vec({})", vector(axis)));
        let [yaw, pitch] = spread.map(|half| self.draw(Interval::around(0.0, half)));
        let speed = self.draw(speed);
        self.birth.extend([
            format!("local yaw, pitch = {yaw} * DEGREE, {pitch} * DEGREE"),
            format!("local level = {ahead} * k.cos(yaw) + {side} * k.sin(yaw)"),
            format!(
                "p.velocity = {}",
                product(&format!("level * k.cos(pitch) + {up} * k.sin(pitch)"), &speed)
            ),
        ]);
    }

    fn steered(
        &mut self,
        speed: &ValueTrack,
        angle: &ValueTrack,
        drift: &[ValueTrack; 2],
    ) -> Option<(DVec3, Interval)> {
        let is_outward =
            matches!(self.emitter.place, BirthPlace::Figure(EmitterFigure::Rim(_, true), _));
        let is_aged = !self.emitter.age.is_zero();
        if let (Some(speed), Some(angle), false) = (
            speed.steady(),
            angle.steady(),
            is_outward || is_aged || !drift.iter().all(ValueTrack::is_zero),
        ) {
            return self.fan(speed, angle);
        }
        if !is_outward {
            self.angle = self.track(angle, "t");
        }
        let changes = speed.changes()
            || angle.changes() && !is_outward
            || drift.iter().any(ValueTrack::changes);
        let own = self.track(speed, "t");
        let [wind, gravity] = drift.each_ref().map(|part| self.track(part, "t"));
        let mut lines = Vec::new();
        let [x, y] =
            match angle.constant().filter(|_| !is_outward).or(speed.is_zero().then_some(0.0)) {
                Some(angle) => {
                    [heading(angle).x, heading(angle).y].map(|part| product(&number(part), &own))
                }
                None => {
                    lines.extend([
                        format!("local speed = {own}"),
                        format!("local angle = {} * DEGREE", factor(&self.angle)),
                    ]);
                    ["speed * k.cos(angle)", "speed * k.sin(angle)"].map(String::from)
                }
            };
        lines.extend(
            [("p.vx", sum([x, wind])), ("p.vy", sum([y, gravity]))]
                .into_iter()
                .filter(|own| own.1 != "0")
                .map(|(axis, value)| format!("{axis} = {value}")),
        );
        if changes { &mut self.over_life } else { &mut self.birth }.extend(lines);
        None
    }

    fn forces(&mut self, forces: &Forces) {
        if !forces.linear.is_zero() {
            let linear = self.track(&forces.linear, "t");
            self.step.push(format!(
                "p.velocity = p.velocity + k.normalize(p.velocity) * ({})",
                product(&linear, "dt")
            ));
        }
        // What is along the velocity is along it before gravity has bent it.
        let gravity = (forces.gravity != DVec3::ZERO)
            .then(|| format!("dps.NewGravity({})", vector(forces.gravity)));
        let builtin =
            if forces.linear.is_zero() || forces.friction.constant().is_none() || forces.is_drag {
                &mut self.forces
            } else {
                &mut self.late_forces
            };
        builtin.extend(gravity);
        if let Some(Steering { frequency, drift, share, gain }) = forces.turbulence {
            self.step.extend([
                format!(
                    "local cell = p.position * {} + k.vec({}) * p.time",
                    number(frequency),
                    vector(drift)
                ),
                format!(
                    "local swirl = k.normalize(k.curl(cell.x, cell.y, cell.z)) * k.vec({})",
                    vector(gain)
                ),
                format!(
                    "p.velocity = k.mix(p.velocity, swirl * k.length(p.velocity), {})",
                    number(share)
                ),
            ]);
        }
        let axis = vector(forces.axis.normalize_or(DVec3::Y));
        match (forces.radial.constant(), forces.tangential.constant()) {
            (Some(0.0), Some(0.0)) => {}
            (Some(radial), Some(round)) => builtin.push(format!(
                "dps.NewRadial({},  {axis},  {})",
                vector(self.emitter.center),
                numbers([radial, round])
            )),
            _ => {
                let radial = self.track(&forces.radial, "t");
                let round = self.track(&forces.tangential, "t");
                let push = sum([
                    product("outward", &radial),
                    product(&format!("k.normalize(k.cross({{ {axis} }}, outward))"), &round),
                ]);
                self.step
                    .push(format!("local outward = k.normalize(p.position - {})", self.center()));
                self.step.push(format!("p.velocity = p.velocity + {}", product(&push, "dt")));
            }
        }
        match forces.friction.constant() {
            Some(..=0.0) => {}
            Some(loss) if !forces.is_drag => {
                self.late_forces.push(format!("dps.NewFriction({})", number(loss)))
            }
            _ => {
                let loss = product(
                    &self.limited(&forces.friction, "t", Interval::between(0.0, f64::MAX), false),
                    if forces.is_drag { "speed * speed * dt" } else { "dt" },
                );
                self.step.extend([
                    "local speed = k.length(p.velocity)".into(),
                    format!("p.velocity = k.normalize(p.velocity) * k.max(speed - {loss}, 0)"),
                ]);
            }
        }
        if !forces.orbit.is_zero() {
            let orbit = self.track(&forces.orbit, "t");
            self.step.push(format!(
                "local arm, turn = p.position - {}, {}",
                self.center(),
                product(&orbit, "DEGREE * dt")
            ));
            self.step.push("p.x = p.x + arm.x * (k.cos(turn) - 1) - arm.y * k.sin(turn)".into());
            self.step.push("p.y = p.y + arm.y * (k.cos(turn) - 1) + arm.x * k.sin(turn)".into());
        }
    }
}
