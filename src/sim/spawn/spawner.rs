//! Births: from the particle state, in bursts, and from sources and emitters over a step.

use std::cell::RefCell;

use glam::DVec3;

use super::batch::{Brood, Spring};
use crate::base::error::Result;
use crate::base::lanes::{LANES, Mask};
use crate::base::random::Stream;
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::emitter::{Carrier, Schedule};
use crate::sim::object::{Object, Placement};
use crate::sim::report::{Outcome, Reporter};
use crate::sim::storage::system::{Registry, System};
use crate::sim::template::Template;

thread_local! {
    static BROOD: RefCell<Box<Brood>> = RefCell::new(Box::new(Brood::new()));
}

impl System {
    /// Adds up to `wanted` particles of the given state, and returns how many fitted.
    pub fn spawn(
        &mut self,
        template: &Template,
        wanted: u64,
        registry: &mut Registry,
    ) -> Result<usize> {
        let draw = |brood: &mut Brood, stream: &mut Stream| brood.draw(template, stream);
        self.add_now(template, wanted, DVec3::ZERO, registry, draw)
    }

    /// Adds up to `wanted` particles from a source that stands at `place`.
    pub fn burst(
        &mut self,
        source: &Object,
        place: &Placement,
        wanted: u64,
        registry: &mut Registry,
    ) -> Result<usize> {
        let spring = Spring { source, from: &place.shape, to: &place.shape, seconds: 1.0 };
        let bear = |brood: &mut Brood, stream: &mut Stream| brood.bear(&spring, stream);
        self.add_now(&source.template, wanted, place.offset, registry, bear)
    }

    fn add_now(
        &mut self,
        template: &Template,
        wanted: u64,
        offset: DVec3,
        registry: &mut Registry,
        draw: impl Fn(&mut Brood, &mut Stream),
    ) -> Result<usize> {
        let mut numbers = 0..self.admit(wanted, template.bytes_each())?;
        BROOD.with_borrow_mut(|brood| {
            while !numbers.is_empty() {
                brood.clear();
                brood.expect(&mut numbers, [offset; 2], |_| 1.0);
                draw(brood, &mut self.stream);
                brood.finish(template);
                let (newborns, mut next) = (brood.newborns(template, false), 0);
                while next < brood.len() {
                    next += self.add(&newborns, next..brood.len(), registry)?.1.len();
                }
            }
            Ok(numbers.end)
        })
    }

    /// Gives birth along each journey of a source, which is a schedule and the offsets at the start
    /// and the end of the step. Each newborn ages and moves for the rest of the step.
    pub fn flow(
        &mut self,
        spring: &Spring,
        journeys: impl IntoIterator<Item = (Schedule, [DVec3; 2])>,
        registry: &mut Registry,
        solid: &Obstacles,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let template = &spring.source.template;
        let mut deliver = |system: &mut Self, brood: &mut Brood| -> Result<()> {
            if brood.len() > 0 {
                brood.bear(spring, &mut system.stream);
                let lost = brood.fly(
                    solid,
                    spring.seconds,
                    system.heard.impacts || template.hears_impacts(),
                );
                system.adopt(brood, template, lost, registry, outcome)?;
                brood.clear();
            }
            Ok(())
        };
        BROOD.with_borrow_mut(|brood| {
            brood.clear();
            for (schedule, offsets) in journeys.into_iter().filter(|(due, _)| due.count > 0) {
                // Those that are waiting may die at once, and so leave their room to these.
                if schedule.count.saturating_add(brood.len() as u64) > self.room() as u64 {
                    deliver(self, brood)?;
                }
                let mut numbers = 0..self.admit(schedule.count, template.bytes_each())?;
                while !numbers.is_empty() {
                    brood.expect(&mut numbers, offsets, |number| schedule.moment(number));
                    if brood.len() == LANES {
                        deliver(self, brood)?;
                    }
                }
            }
            deliver(self, brood)
        })
    }

    /// Adds all of a brood that are not `lost`, and reports what befell them.
    fn adopt(
        &mut self,
        brood: &mut Brood,
        template: &Template,
        lost: Mask,
        registry: &mut Registry,
        outcome: &mut Outcome,
    ) -> Result<()> {
        brood.finish(template);
        let (newborns, reporter) = (brood.newborns(template, true), Reporter::of(self));
        let (system, clock) = (self.handle, self.particles.clock);
        let carries = template.traits.as_ref().is_some_and(|traits| traits.emitter.is_some());
        let mut incidents = brood.incidents.iter().filter(|i| !lost.has(i.lane)).peekable();
        let mut next = 0;
        for end in lost.iter().chain([brood.len()]) {
            while next < end {
                let (block, lanes) = self.add(&newborns, next..end, registry)?;
                let (first, mut died) = (next, 0);
                next += lanes.len();
                for (lane, born) in lanes.clone().zip(first..).filter(|_| carries) {
                    let (from, moments) = brood.way(born);
                    outcome.carriers.extend(Carrier::of(
                        (block, lane),
                        system,
                        from,
                        moments,
                        clock,
                    ));
                }
                while let Some(incident) = incidents.next_if(|incident| incident.lane < next) {
                    let (lane, contact) = (lanes.start + incident.lane - first, incident.contact);
                    if incident.fatal_at.is_some() {
                        died += reporter.bury(block, Mask::only(lane), Some(contact), outcome);
                    } else {
                        reporter.impact(block, lane, contact, outcome);
                    }
                }
                // A newborn can be past its lifetime already.
                let expired = block.expired(clock) & !Mask::first(lanes.start);
                died += reporter.bury_at_end(block, expired, expired, outcome);
                self.particles.count -= died;
                self.particles.thinned |= died > 0;
            }
            self.lost += u64::from(end < brood.len());
            next = end + 1;
        }
        outcome.account(&self.particles.budget);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, Vec4};

    use super::*;
    use crate::base::handle::Handle;
    use crate::base::limits::Budget;
    use crate::base::random::Key;
    use crate::geometry::tests::any_shape;
    use crate::sim::object::Action;

    #[test]
    fn particles_do_not_depend_on_how_their_births_are_batched() {
        let mut template = Template::default();
        let by = &mut template.deviations;
        (by.position.amount, by.velocity.amount) = (Vec3::X, Vec3::ONE);
        (by.color.amount, by.brightness.amount) = (Vec4::W, 0.5);
        (by.age.amount, by.mass.amount, template.mean.spin) = (1.0, 2.0, 90.0);
        for kind in 0..8 {
            let shape = any_shape(&mut Key::new(5).stream(), kind);
            let action = Action::Source { rate: 0.0, speed: 3.0, speed_dev: 1.0 };
            let source =
                Object { spread: 20.0, ..Object::new(shape, action, template.clone()).unwrap() };
            let [singly, in_sevens, at_once] = [1, 7, 1400].map(|batch| {
                let mut registry = Registry::default();
                let mut system =
                    System::new(Handle(1), Key::new(6), Budget::unlimited(), &mut registry);
                for _ in 0..1400 / batch {
                    system.burst(&source, &source.placement, batch, &mut registry).unwrap();
                }
                system.particles.collect(|block, lane| (block.ids[lane], block.read(lane, 0.0)))
            });
            assert_eq!(singly.len(), 1400);
            assert!(singly == in_sevens && singly == at_once, "{shape:?}");
        }
    }
}
