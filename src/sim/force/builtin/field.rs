//! Forces that depend on where a particle is.

use glam::Vec3;

use super::relax::relaxed_vector;
use crate::base::error::{Error, Result};
use crate::base::lanes::{for_lanes, lanes_where};
use crate::base::maths::{self, clamp, square, when};
use crate::base::property::Value;
use crate::base::random::Id;
use crate::geometry::{Cone, Cylinder, Shape, Sphere, around, unit};
use crate::sim::force::declare::{DIRECTION, NOT_NEGATIVE, POSITIVE, forces};
use crate::sim::force::{Anchor, Dynamics, Falloff, ForceStep};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::rows::{RowStep, entry_at};

forces! {
    /// Swirls particles round an axis, by the right-hand rule. The acceleration is
    /// `pull(magnitude)`, where r is the distance from the axis.
    ///
    /// ```lua
    /// dps.NewVortex(0, 0, 0, 0, 1, 0, 8, 0.5)
    /// ```
    pub struct Vortex {
        /// A point on the axis.
        pub center: Vec3,
        /// The direction of the axis, of any length above 0.
        pub axis: Vec3 => DIRECTION,
        /// The strength. A negative one turns the other way.
        pub magnitude: f32,
        /// How the pull fades.
        pub falloff: Falloff,
    }

    /// Makes a funnel of wind that draws particles in, spins them and lifts them. Each one's
    /// velocity relaxes to the wind's.
    ///
    /// ```lua
    /// dps.NewTornado(0, 0, 0, 0, 10, 0, 3, 8, 4, 2)
    /// ```
    pub struct Tornado {
        /// The funnel's narrow end.
        pub base: Vec3,
        /// The centre of its wide end.
        pub top: Vec3,
        /// Its radius at the top, in units. At the base it is a tenth of that.
        pub radius: f32 => POSITIVE,
        /// The wind's speed round the wall, in units a second, by the right-hand rule.
        pub swirl: f32,
        /// The wind's speed toward the top, in units a second.
        pub lift: f32,
        /// The rate of relaxing, per second, for a particle of mass 1.
        pub drag: f32 => NOT_NEGATIVE,
    } where Tornado::check_ends;

    /// Sends out a shell that kicks particles as it passes them. The whole shell gives a particle
    /// the outward velocity `pull(magnitude) / mass`. The force removes itself once the shell is
    /// past `max_radius`, or else past where the pull is 0.01.
    ///
    /// ```lua
    /// dps.NewExplosion(0, 0, 0, 20, 10, 0.5)
    /// ```
    pub struct Explosion {
        /// Where the shell starts.
        pub center: Vec3,
        /// The speed of the shell's front, in units a second.
        pub speed: f32 = 1.0 => POSITIVE,
        /// The strength.
        pub magnitude: f32,
        /// The shell's thickness, in units.
        pub width: f32 = 1.0 => POSITIVE,
        /// How the pull fades. Here `epsilon` is 1 by default.
        pub falloff: Falloff = Falloff { epsilon: 1.0, ..Falloff::default() },
    }

    /// Pulls particles toward a point, with the acceleration `pull(magnitude)`.
    ///
    /// ```lua
    /// dps.NewOrbitPoint(0, 0, 0, 30, 0.2)
    /// ```
    pub struct OrbitPoint {
        /// The point.
        pub center: Vec3,
        /// The strength. A negative one repels.
        pub magnitude: f32,
        /// How the pull fades.
        pub falloff: Falloff,
    }

    /// Pulls particles toward a line, with the acceleration `pull(magnitude)`.
    ///
    /// ```lua
    /// dps.NewOrbitLine(0, 0, 0, 0, 1, 0, 10, 0.2)
    /// ```
    pub struct OrbitLine {
        /// A point on the line.
        pub center: Vec3,
        /// The direction of the line, of any length above 0.
        pub axis: Vec3 => DIRECTION,
        /// The strength. A negative one repels.
        pub magnitude: f32,
        /// How the pull fades.
        pub falloff: Falloff,
    }

    /// Pushes particles in one direction, hardest near a point. They get `acceleration` times
    /// `pull(1) / mass`.
    ///
    /// ```lua
    /// dps.NewJet(0, 0, 0, 0, 40, 0, 1, 3)
    /// ```
    pub struct Jet {
        /// The point.
        pub center: Vec3,
        /// In units a second, per second, where the pull and the mass are 1.
        pub acceleration: Vec3,
        /// How the pull fades.
        pub falloff: Falloff,
    }

    /// Accelerates particles away from a point and round an axis through it, equally at any
    /// distance.
    ///
    /// ```lua
    /// dps.NewRadial(0, 0, 0, 0, 0, 1, -2, 5)
    /// ```
    pub struct Radial {
        /// The point.
        pub center: Vec3,
        /// The direction of the axis, of any length above 0.
        pub axis: Vec3 => DIRECTION,
        /// The acceleration away from the point, in units a second, per second.
        pub radial: f32,
        /// The acceleration round the axis, by the right-hand rule.
        pub tangential: f32,
    }
}

fn ball_guides(center: Vec3, falloff: Falloff) -> Vec<Shape> {
    let radii = [0.0, falloff.max_radius].into_iter().filter(|radius| radius.is_finite());
    radii.map(|outer| Sphere { center, inner: 0.0, outer }.into()).collect()
}

fn line_guides(center: Vec3, axis: Vec3, falloff: Falloff) -> Vec<Shape> {
    let outer = if falloff.max_radius.is_finite() { falloff.max_radius } else { 0.1 };
    let half = unit(axis) * outer.max(2.0);
    vec![Cylinder { base: center - half, top: center + half, inner: outer, outer }.into()]
}

impl Dynamics for OrbitPoint {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        ball_guides(self.center, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { center, falloff, .. } = *self;
        let motion = &mut block.motion;
        let kick = self.magnitude * step.dt;
        for_lanes!(block.len, |lane| {
            motion.velocity.add(lane, falloff.pull(kick, center - motion.position.get(lane)));
        });
    }
}

impl Dynamics for OrbitLine {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { center, falloff, .. } = *self;
        let motion = &mut block.motion;
        let axis = unit(self.axis);
        let kick = self.magnitude * step.dt;
        for_lanes!(block.len, |lane| {
            // Two cross products give an exact zero on the axis more often than a projection does.
            let inward = axis.cross(axis.cross(motion.position.get(lane) - center));
            motion.velocity.add(lane, falloff.pull(kick, inward));
        });
    }
}

impl Dynamics for Vortex {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { center, falloff, .. } = *self;
        let motion = &mut block.motion;
        let axis = unit(self.axis);
        let kick = self.magnitude * step.dt;
        for_lanes!(block.len, |lane| {
            motion
                .velocity
                .add(lane, falloff.pull(kick, axis.cross(motion.position.get(lane) - center)));
        });
    }
}

impl Dynamics for Jet {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        ball_guides(self.center, self.falloff)
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { center, acceleration, falloff } = *self;
        let dt = step.dt;
        let mut spare = None;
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

impl Explosion {
    fn reach(&self) -> Falloff {
        let Falloff { epsilon, max_radius } = self.falloff;
        let faded = (self.magnitude.abs().sqrt() * 10.0 - epsilon).max(0.0);
        Falloff { epsilon, max_radius: if max_radius.is_finite() { max_radius } else { faded } }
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
        let Self { center, magnitude, width, .. } = *self;
        let falloff = self.reach();
        let front = |time: f64| (time * f64::from(self.speed)) as f32;
        let fronts = |row: &RowStep| (front(row.elapsed), front(row.elapsed + step.seconds));
        let nearest = step.rows.iter().map(|row| fronts(row).0).fold(f32::INFINITY, f32::min);
        let farthest = step.rows.iter().map(|row| fronts(row).1).fold(0.0, f32::max);
        let motion = &mut block.motion;
        let masses = &block.columns[Attribute::Mass.slot()];
        // Most particles are nowhere near the shell, and need no square root.
        let inner = square((nearest - width).max(0.0)) * 0.9999;
        let outer = square(farthest.min(falloff.max_radius)) * 1.0001;
        let position = &motion.position;
        let touched = lanes_where!(block.len, |lane| {
            let squared = position.get(lane).distance_squared(center);
            (squared >= inner) & (squared <= outer)
        });
        for lane in (touched & block.living).iter() {
            let offset = motion.position.get(lane) - center;
            let r = offset.length();
            let row = entry_at(step.rows, &block.ids, lane);
            let (before, after) = fronts(row);
            let passed = |front: f32| clamp((front - r) / width, 0.0, 1.0);
            if passed(after) == passed(before)
                || r > falloff.max_radius
                || self.is_spent(row.elapsed)
            {
                continue;
            }
            let kick =
                falloff.share(magnitude * (passed(after) - passed(before)), r, masses.get(lane));
            let outward = if r > 0.0 {
                offset / r
            } else {
                let random = |branch| row.key.with(branch).uniform(Id::at(&block.ids, lane));
                around(Vec3::Y, 1.0 - 2.0 * random(0), random(1))
            };
            motion.velocity.add(lane, outward * kick);
        }
    }

    /// A particle at its very centre goes in a random direction.
    fn is_random(&self) -> bool {
        true
    }

    fn keeps_time(&self) -> bool {
        true
    }

    fn is_spent(&self, elapsed: f64) -> bool {
        elapsed * f64::from(self.speed) - f64::from(self.width) >= self.reach().max_radius.into()
    }
}

impl Tornado {
    fn check_ends(&self) -> Result<()> {
        if self.top == self.base {
            return Err(Error::invalid("top", "a point other than base", Value::from(self.top)));
        }
        Ok(())
    }
}

impl Dynamics for Tornado {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        vec![
            Cone { base: self.top, apex: self.base, inner: self.radius, outer: self.radius }.into(),
        ]
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let Self { base, top, radius, swirl, lift, drag } = *self;
        let dt = step.dt;
        let mut spare = None;
        // A division costs as much as many other operations, so each is done once.
        let axis = unit(top - base);
        let per_length = top.distance(base).recip();
        let per_radius = radius.recip();
        let masses = block.columns[Attribute::Mass.slot()].lanes(&mut spare);
        let motion = &mut block.motion;
        for_lanes!(block.len, |lane| {
            let offset = motion.position.get(lane) - base;
            let height = offset.dot(axis) * per_length;
            let across = offset - axis * offset.dot(axis);
            let wall = radius * (0.1 + 0.9 * clamp(height, 0.0, 1.0));
            let r = across.length();
            let per_r = maths::max(r, 1e-18).recip();
            let per_wall = wall.recip();
            let outward = across * when(r > 1e-18, per_r);
            // A Rankine vortex: it turns as one inside the wall, and slows outside.
            let turning = swirl * maths::min(r * per_wall, wall * per_r);
            // It holds on within a radius of the wall, and lets go over a tenth of its length at
            // each end.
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

impl Dynamics for Radial {
    fn acts_on_air(&self) -> bool {
        true
    }

    fn anchor(&self) -> Anchor {
        Anchor::Center
    }

    fn guides(&self) -> Vec<Shape> {
        line_guides(self.center, self.axis, Falloff::default())
    }

    fn apply(&self, block: &mut Block, step: &ForceStep) {
        let center = self.center;
        let axis = unit(self.axis);
        let motion = &mut block.motion;
        let radial = self.radial * step.dt;
        let tangential = self.tangential * step.dt;
        for_lanes!(block.len, |lane| {
            let away = motion.position.get(lane) - center;
            let round = axis.cross(away);
            let distance = away.length();
            let reach = round.length();
            motion.velocity.add(
                lane,
                away * when(distance > 0.0, radial / distance)
                    + round * when(reach > 0.0, tangential / reach),
            );
        });
    }
}
