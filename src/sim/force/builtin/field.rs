//! Forces that depend on where a particle is.

use glam::Vec3;

use super::magnitude;
use super::relax::relaxed_vector;
use crate::base::error::{Error, Result};
use crate::base::lanes::{for_lanes, lanes_where};
use crate::base::maths::{self, clamp, square, when};
use crate::base::property::{Properties, Property, Range, Value};
use crate::base::random::Id;
use crate::geometry::{Cone, Cylinder, Shape, Sphere, around, unit};
use crate::sim::force::{Anchor, Dynamics, Falloff, ForceStep};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;

fn ball_guides(center: Vec3, falloff: Falloff) -> Vec<Shape> {
    let radii = [0.0, falloff.max_radius].into_iter().filter(|radius| radius.is_finite());
    radii.map(|outer| Sphere { center, inner: 0.0, outer }.into()).collect()
}

fn line_guides(center: Vec3, axis: Vec3, falloff: Falloff) -> Vec<Shape> {
    let outer = if falloff.max_radius.is_finite() { falloff.max_radius } else { 0.1 };
    let half = unit(axis) * outer.max(2.0);
    vec![Cylinder { base: center - half, top: center + half, inner: outer, outer }.into()]
}

/// A pull toward a point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrbitPoint {
    /// The point.
    pub center: Vec3,
    /// Negative repels.
    pub magnitude: f32,
    /// How it fades.
    pub falloff: Falloff,
}

impl Properties for OrbitPoint {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.falloff
            .after([Property::vector("center", &mut self.center), magnitude(&mut self.magnitude)])
    }
}

impl Dynamics for OrbitPoint {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        ball_guides(self.center, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { center, falloff, .. }, motion) = (*self, &mut block.motion);
        let kick = self.magnitude * step.dt;
        for_lanes!(block.len, |lane| {
            motion.velocity.add(lane, falloff.pull(kick, center - motion.position.get(lane)));
        });
    }
}

/// A pull toward a line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrbitLine {
    /// A point on the line.
    pub center: Vec3,
    /// Its direction, of any length above 0.
    pub axis: Vec3,
    /// Negative repels.
    pub magnitude: f32,
    /// How it fades.
    pub falloff: Falloff,
}

/// A push round an axis, by the right-hand rule.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vortex {
    /// A point on the axis.
    pub center: Vec3,
    /// Its direction, of any length above 0.
    pub axis: Vec3,
    /// Negative turns the other way.
    pub magnitude: f32,
    /// How it fades with the distance from the axis.
    pub falloff: Falloff,
}

fn about_line<'a>(
    center: &'a mut Vec3,
    axis: &'a mut Vec3,
    amount: &'a mut f32,
) -> [Property<'a>; 3] {
    [Property::vector("center", center), Property::direction("axis", axis), magnitude(amount)]
}

impl Properties for OrbitLine {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.falloff.after(about_line(&mut self.center, &mut self.axis, &mut self.magnitude))
    }
}

impl Properties for Vortex {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.falloff.after(about_line(&mut self.center, &mut self.axis, &mut self.magnitude))
    }
}

impl Dynamics for OrbitLine {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { center, falloff, .. }, motion) = (*self, &mut block.motion);
        let (axis, kick) = (unit(self.axis), self.magnitude * step.dt);
        for_lanes!(block.len, |lane| {
            // Two cross products give an exact zero on the axis more often than a projection does.
            let inward = axis.cross(axis.cross(motion.position.get(lane) - center));
            motion.velocity.add(lane, falloff.pull(kick, inward));
        });
    }
}

impl Dynamics for Vortex {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { center, falloff, .. }, motion) = (*self, &mut block.motion);
        let (axis, kick) = (unit(self.axis), self.magnitude * step.dt);
        for_lanes!(block.len, |lane| {
            motion
                .velocity
                .add(lane, falloff.pull(kick, axis.cross(motion.position.get(lane) - center)));
        });
    }
}

/// A push in one direction that is strongest at a point, and weaker for heavy particles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jet {
    /// The point.
    pub center: Vec3,
    /// For a particle of mass 1, where the distance plus epsilon is 1.
    pub acceleration: Vec3,
    /// How it fades.
    pub falloff: Falloff,
}

impl Properties for Jet {
    fn properties(&mut self) -> Vec<Property<'_>> {
        let acceleration = Property::vector("acceleration", &mut self.acceleration);
        self.falloff.after([Property::vector("center", &mut self.center), acceleration])
    }
}

impl Dynamics for Jet {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        ball_guides(self.center, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { center, acceleration, falloff }, dt, mut spare) = (*self, step.dt, None);
        let masses = block.columns[Attribute::Mass.slot()].lanes(&mut spare);
        let motion = &mut block.motion;
        for_lanes!(block.len, |lane| {
            let r = motion.position.get(lane).distance(center);
            motion
                .velocity
                .add(lane, acceleration * when(r > 0.0, falloff.share(dt, r, masses[lane])));
        });
    }
}

/// A shell that leaves a centre and kicks what it passes. It removes itself when it is spent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explosion {
    /// Where it starts.
    pub center: Vec3,
    /// Of the shell's front; above 0.
    pub speed: f32,
    /// The whole shell gives a particle the velocity `pull(magnitude) / mass`.
    pub magnitude: f32,
    /// The shell's thickness; above 0.
    pub width: f32,
    /// How it fades. With no `max_radius`, it ends where the pull falls to 0.01.
    pub falloff: Falloff,
}

impl Default for Explosion {
    fn default() -> Self {
        let falloff = Falloff { epsilon: 1.0, ..Falloff::default() };
        Self { center: Vec3::ZERO, speed: 1.0, magnitude: 0.0, width: 1.0, falloff }
    }
}

impl Explosion {
    fn reach(&self) -> Falloff {
        let Falloff { epsilon, max_radius } = self.falloff;
        let faded = (self.magnitude.abs().sqrt() * 10.0 - epsilon).max(0.0);
        Falloff { epsilon, max_radius: if max_radius.is_finite() { max_radius } else { faded } }
    }
}

impl Properties for Explosion {
    fn properties(&mut self) -> Vec<Property<'_>> {
        self.falloff.after([
            Property::vector("center", &mut self.center),
            Property::number("speed", &mut self.speed, Range::Positive),
            magnitude(&mut self.magnitude),
            Property::number("width", &mut self.width, Range::Positive),
        ])
    }
}

impl Dynamics for Explosion {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        ball_guides(self.center, self.reach())
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { center, magnitude, width, .. }, falloff) = (*self, self.reach());
        let front = |time: f64| (time * f64::from(self.speed)) as f32;
        let (before, after) = (front(step.elapsed), front(step.elapsed + step.seconds));
        let key = step.key_for(block);
        let (motion, masses) = (&mut block.motion, &block.columns[Attribute::Mass.slot()]);
        // Most particles are nowhere near the shell, and need no square root.
        let inner = square((before - width).max(0.0)) * 0.9999;
        let outer = square(after.min(falloff.max_radius)) * 1.0001;
        let position = &motion.position;
        let touched = lanes_where!(block.len, |lane| {
            let squared = position.get(lane).distance_squared(center);
            (squared >= inner) & (squared <= outer)
        });
        for lane in (touched & block.living).iter() {
            let offset = motion.position.get(lane) - center;
            let r = offset.length();
            let passed = |front: f32| clamp((front - r) / width, 0.0, 1.0);
            let kick =
                falloff.share(magnitude * (passed(after) - passed(before)), r, masses.get(lane));
            let outward = if r > 0.0 {
                offset / r
            } else {
                let random = |branch| key.with(branch).uniform(Id::at(&block.ids, lane));
                around(Vec3::Y, 1.0 - 2.0 * random(0), random(1))
            };
            motion.velocity.add(lane, outward * kick);
        }
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn is_spent(&self, elapsed: f64) -> bool {
        elapsed * f64::from(self.speed) - f64::from(self.width) >= self.reach().max_radius.into()
    }
}

/// A funnel of wind that draws particles in, spins them and lifts them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tornado {
    /// The funnel's narrow end.
    pub base: Vec3,
    /// The centre of its wide end.
    pub top: Vec3,
    /// Its radius at the top; a tenth of that at the base.
    pub radius: f32,
    /// The wind's speed round the wall, by the right-hand rule.
    pub swirl: f32,
    /// The wind's speed toward the top.
    pub lift: f32,
    /// Velocity relaxes to the wind's at `drag / mass`.
    pub drag: f32,
}

impl Properties for Tornado {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::vector("base", &mut self.base),
            Property::vector("top", &mut self.top),
            Property::number("radius", &mut self.radius, Range::Positive),
            Property::number("swirl", &mut self.swirl, Range::Any),
            Property::number("lift", &mut self.lift, Range::Any),
            Property::number("drag", &mut self.drag, Range::NotNegative),
        ]
    }

    fn check(&self) -> Result<()> {
        if self.top == self.base {
            return Err(Error::invalid("top", "a point other than base", Value::from(self.top)));
        }
        Ok(())
    }
}

impl Dynamics for Tornado {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        vec![
            Cone { base: self.top, apex: self.base, inner: self.radius, outer: self.radius }.into(),
        ]
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (Self { base, top, radius, swirl, lift, drag }, dt, mut spare) = (*self, step.dt, None);
        // A division costs as much as many other operations, so each is done once.
        let (axis, per_length, per_radius) =
            (unit(top - base), top.distance(base).recip(), radius.recip());
        let masses = block.columns[Attribute::Mass.slot()].lanes(&mut spare);
        let motion = &mut block.motion;
        for_lanes!(block.len, |lane| {
            let offset = motion.position.get(lane) - base;
            let height = offset.dot(axis) * per_length;
            let (across, wall) =
                (offset - axis * offset.dot(axis), radius * (0.1 + 0.9 * clamp(height, 0.0, 1.0)));
            let r = across.length();
            let (per_r, per_wall) = (maths::max(r, 1e-18).recip(), wall.recip());
            let outward = across * when(r > 1e-18, per_r);
            // A Rankine vortex: it turns as one inside the wall, and slows outside.
            let turning = swirl * maths::min(r * per_wall, wall * per_r);
            // It holds on within a radius of the wall, and lets go over a tenth of its length at each end.
            let beyond = maths::max(r - wall, 0.0) * per_radius;
            let grip_for_mass = clamp(1.0 + 10.0 * maths::min(height, 1.0 - height), 0.0, 1.0)
                / ((1.0 + beyond * beyond) * masses[lane]);
            let grip = grip_for_mass * masses[lane];
            let drawn_in = 0.5 * (swirl.abs() + lift.abs()) * clamp(r * per_wall - 1.0, -0.5, 1.0);
            let wind = axis.cross(outward) * turning + axis * (lift * grip) - outward * drawn_in;
            let decay = maths::exp(-drag * dt * grip_for_mass);
            // The pressure that bends the wind round the axis bends what it carries.
            let bend = outward
                * (turning
                    * turning
                    * maths::min(per_r, per_wall)
                    * dt
                    * grip
                    * when(drag > 0.0, 1.0));
            motion
                .velocity
                .set(lane, relaxed_vector(motion.velocity.get(lane) - bend, wind, decay));
        });
    }

    fn cost(&self) -> f32 {
        1.5
    }
}

/// Constant accelerations, away from a point and round an axis through it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Radial {
    /// The point.
    pub center: Vec3,
    /// The axis's direction, of any length above 0.
    pub axis: Vec3,
    /// Away from the point.
    pub radial: f32,
    /// Round the axis, by the right-hand rule.
    pub tangential: f32,
}

impl Radial {
    /// From its fields, in order.
    pub fn new(center: Vec3, axis: Vec3, radial: f32, tangential: f32) -> Self {
        Self { center, axis, radial, tangential }
    }
}

impl Properties for Radial {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::vector("center", &mut self.center),
            Property::direction("axis", &mut self.axis),
            Property::number("radial", &mut self.radial, Range::Any),
            Property::number("tangential", &mut self.tangential, Range::Any),
        ]
    }
}

impl Dynamics for Radial {
    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, Falloff::default())
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let (center, axis, motion) = (self.center, unit(self.axis), &mut block.motion);
        let (radial, tangential) = (self.radial * step.dt, self.tangential * step.dt);
        for_lanes!(block.len, |lane| {
            let away = motion.position.get(lane) - center;
            let round = axis.cross(away);
            let (distance, reach) = (away.length(), round.length());
            motion.velocity.add(
                lane,
                away * when(distance > 0.0, radial / distance)
                    + round * when(reach > 0.0, tangential / reach),
            );
        });
    }
}
