//! Births: from the particle state, in bursts, and from sources and emitters over a step.

use glam::Vec3;
use rand::RngExt;

use super::flight::Flight;
use super::object::{Action, Object, Placement};
use super::obstacles::Obstacles;
use super::particle::Particle;
use super::random::{Stream, unit_cube};
use super::step::{Outcome, Reporter};
use super::system::{Registry, System};
use super::template::{Deviation, Distribution, Template};
use crate::base::error::Result;

use crate::base::lanes::Mask;
use crate::geometry::{Geometry, around};

impl System {
    /// Adds up to `wanted` particles of the given state, and returns how many fitted.
    pub fn spawn(
        &mut self,
        template: &Template,
        wanted: u64,
        registry: &mut Registry,
    ) -> Result<usize> {
        self.add_now(template, wanted, registry, |stream| {
            template.draw(template.mean.position, stream)
        })
    }

    /// Adds up to `wanted` particles from a source that stands at `place`.
    pub fn burst(
        &mut self,
        source: &Object,
        place: &Placement,
        wanted: u64,
        registry: &mut Registry,
    ) -> Result<usize> {
        let spring = Spring { source, from: place, to: place, seconds: 1.0 };
        self.add_now(&source.template, wanted, registry, |stream| spring.bear(1.0, stream))
    }

    fn add_now(
        &mut self,
        template: &Template,
        wanted: u64,
        registry: &mut Registry,
        draw: impl Fn(&mut Stream) -> Particle,
    ) -> Result<usize> {
        let count = self.admit(wanted, template.bytes_each())?;
        for _ in 0..count {
            let particle = draw(&mut self.stream);
            self.add(&particle, particle.position, &template.traits, registry)?;
        }
        Ok(count)
    }
}

/// A source on its way from one place to another during a step.
pub struct Spring<'a> {
    pub source: &'a Object,
    pub from: &'a Placement,
    pub to: &'a Placement,
    pub seconds: f32,
}

/// The births that fall within a step.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub count: u64,
    /// The share of the step that has gone at the first, and between one and the next.
    first: f64,
    interval: f64,
}

impl Schedule {
    /// A birth falls at each whole number that a running total passes, from `before` to `after`.
    /// `share` is how much of the step that takes.
    pub fn between(before: f64, after: f64, share: f64) -> Self {
        let interval = share / (after - before);
        let count = (after.floor() - before.floor()) as u64;
        Self { count, first: (before.floor() + 1.0 - before) * interval, interval }
    }
}

/// A source's rate, raised by its rounding so that 0.7 a second makes 7 in 10 seconds.
pub fn birth_rate(source: &Object) -> f64 {
    match source.action {
        Action::Source { rate, .. } => f64::from(rate) * (1.0 + 6e-8),
        _ => 0.0,
    }
}

impl Spring<'_> {
    /// A particle as it is at birth, when `moment` of the step has gone.
    #[inline(always)]
    fn bear(&self, moment: f64, stream: &mut Stream) -> Particle {
        let random = unit_cube(stream);
        let (end, mut heading) = self.to.shape.sample(random);
        let mut start = end;
        if !std::ptr::eq(self.from, self.to) && self.from.shape != self.to.shape {
            let (point, earlier) = self.from.shape.sample(random);
            (start, heading) = (point, earlier.lerp(heading, moment as f32).normalize_or(heading));
        }
        let (start, end) = (start.as_dvec3() + self.from.offset, end.as_dvec3() + self.to.offset);
        if self.source.spread > 0.0 {
            let cap = 1.0 - self.source.spread.to_radians().cos();
            heading = around(heading, 1.0 - cap * stream.random::<f32>(), stream.random());
        }
        let place = (start + (end - start) * moment).as_vec3();
        let mut particle = self.source.template.draw(place, stream);
        if let Action::Source { speed, speed_dev, .. } = self.source.action {
            let by = Deviation { amount: speed_dev, distribution: Distribution::Normal };
            particle.velocity += heading * by.vary(speed, stream);
        }
        if self.source.inherit != 0.0 {
            particle.velocity += (end - start).as_vec3() * (self.source.inherit / self.seconds);
        }
        particle
    }

    /// Gives birth on schedule. Each newborn ages and moves for the rest of the step.
    pub fn flow(
        &self,
        schedule: Schedule,
        system: &mut System,
        registry: &mut Registry,
        solid: &Obstacles,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let template = &self.source.template;
        let reporter = Reporter::of(system);
        for index in 0..system.admit(schedule.count, template.bytes_each())? {
            let begins = (schedule.first + schedule.interval * index as f64).min(1.0);
            let mut particle = self.bear(begins, &mut system.stream);
            let (from, velocity) = (particle.position, particle.velocity);
            let flight =
                Flight { from, velocity, added: Vec3::ZERO, begins, seconds: self.seconds };
            let mut impacts = Vec::new();
            let landing = flight.fly(solid, |contact| impacts.push(contact));
            if !(landing.position + landing.velocity * 0.0).is_finite() {
                system.lost += 1;
                continue;
            }
            (particle.position, particle.velocity) = (landing.position, landing.velocity);
            particle.age += f64::from(self.seconds) * (1.0 - begins);
            let (block, lane) = system.add(&particle, from, &template.traits, registry)?;
            for contact in impacts {
                reporter.impact(block, lane, contact, outcome);
            }
            if landing.killed.is_some() {
                system.particles.count -=
                    reporter.bury(block, Mask::only(lane), landing.killed, outcome);
                system.particles.thinned = true;
            }
        }
        Ok(())
    }
}
