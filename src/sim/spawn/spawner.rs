//! Births: from the particle state, in bursts, and from sources and emitters over a step.

use std::cell::RefCell;

use glam::DVec3;

use super::batch::{SourceSweep, SpawnBatch};
use crate::base::error::Result;
use crate::base::lanes::{LANES, Mask};
use crate::base::random::Stream;
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::emitter::{BirthSchedule, Carrier};
use crate::sim::object::{Object, Placement};
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::storage::system::{Registry, System};
use crate::sim::template::Template;

thread_local! {
    static BATCH: RefCell<Box<SpawnBatch>> = RefCell::new(Box::new(SpawnBatch::new()));
}

/// Adds particles to one system.
pub struct Spawner<'a> {
    pub system: &'a mut System,
    pub registry: &'a mut Registry,
}

impl Spawner<'_> {
    /// Adds up to `wanted` particles of the given state, and returns how many fitted.
    pub fn spawn(&mut self, template: &Template, wanted: u64) -> Result<usize> {
        let sample =
            |batch: &mut SpawnBatch, stream: &mut Stream| batch.sample_state(template, stream);
        self.add_now(template, wanted, DVec3::ZERO, sample)
    }

    /// Adds up to `wanted` particles from a source that stands at `place`.
    pub fn burst(&mut self, source: &Object, place: &Placement, wanted: u64) -> Result<usize> {
        let sweep = SourceSweep { source, from: &place.shape, to: &place.shape, seconds: 1.0 };
        let sample =
            |batch: &mut SpawnBatch, stream: &mut Stream| batch.sample_source(&sweep, stream);
        self.add_now(&source.template, wanted, place.offset, sample)
    }

    fn add_now(
        &mut self,
        template: &Template,
        wanted: u64,
        offset: DVec3,
        sample: impl Fn(&mut SpawnBatch, &mut Stream),
    ) -> Result<usize> {
        let mut numbers = 0..self.system.admit(wanted, template.bytes_each())?;
        BATCH.with_borrow_mut(|batch| {
            while !numbers.is_empty() {
                batch.clear();
                batch.reserve(&mut numbers, [offset; 2], |_| 1.0);
                sample(batch, &mut self.system.stream);
                batch.finish(template);
                let (newborns, mut next) = (batch.newborns(template, false), 0);
                while next < batch.len() {
                    next += self.system.add(&newborns, next..batch.len(), self.registry)?.1.len();
                }
            }
            Ok(numbers.end)
        })
    }

    /// Gives the births of each schedule, which comes with the source's offsets at the start and
    /// the end of the step. Each newborn ages and moves for the rest of the step.
    pub fn flow(
        &mut self,
        sweep: &SourceSweep,
        schedules: impl IntoIterator<Item = (BirthSchedule, [DVec3; 2])>,
        solid: &Obstacles,
        report: &mut StepReport,
    ) -> Result<()> {
        let template = &sweep.source.template;
        let mut flush = |spawner: &mut Self, batch: &mut SpawnBatch| -> Result<()> {
            if batch.len() > 0 {
                batch.sample_source(sweep, &mut spawner.system.stream);
                let lost = batch.advance(
                    solid,
                    sweep.seconds,
                    spawner.system.subscribed.impacts || template.reports_impacts(),
                );
                spawner.commit(batch, template, lost, report)?;
                batch.clear();
            }
            Ok(())
        };
        BATCH.with_borrow_mut(|batch| {
            batch.clear();
            for (schedule, offsets) in schedules.into_iter().filter(|(due, _)| due.count > 0) {
                // Some in the batch may die at once and free their room, so they are added first.
                if schedule.count.saturating_add(batch.len() as u64) > self.system.room() as u64 {
                    flush(self, batch)?;
                }
                let mut numbers = 0..self.system.admit(schedule.count, template.bytes_each())?;
                while !numbers.is_empty() {
                    batch.reserve(&mut numbers, offsets, |number| schedule.moment(number));
                    if batch.len() == LANES {
                        flush(self, batch)?;
                    }
                }
            }
            flush(self, batch)
        })
    }

    /// Adds a batch's particles but for the `lost`, and reports their contacts and deaths.
    fn commit(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        lost: Mask,
        report: &mut StepReport,
    ) -> Result<()> {
        batch.finish(template);
        let (newborns, events) = (batch.newborns(template, true), EventFilter::of(self.system));
        let (system, clock) = (self.system.handle, self.system.particles.clock);
        let carries = template.traits.as_ref().is_some_and(|traits| traits.emitter.is_some());
        let mut hits = batch.hits.iter().filter(|i| !lost.has(i.lane)).peekable();
        let mut next = 0;
        for end in lost.iter().chain([batch.len()]) {
            while next < end {
                let (block, lanes) = self.system.add(&newborns, next..end, self.registry)?;
                let (first, mut died) = (next, 0);
                next += lanes.len();
                for (lane, born) in lanes.clone().zip(first..).filter(|_| carries) {
                    let (from, moments) = batch.start_of(born);
                    report.carriers.extend(Carrier::of(
                        (block, lane),
                        system,
                        from,
                        moments,
                        clock,
                    ));
                }
                while let Some(hit) = hits.next_if(|hit| hit.lane < next) {
                    let (lane, contact) = (lanes.start + hit.lane - first, hit.contact);
                    if hit.fatal_at.is_some() {
                        died += events.kill(block, Mask::only(lane), Some(contact), report);
                    } else {
                        events.impact(block, lane, contact, report);
                    }
                }
                // A newborn can be past its lifetime already.
                let expired = block.expired(clock) & !Mask::first(lanes.start);
                died += events.kill_at_end(block, expired, expired, report);
                self.system.particles.count -= died;
                self.system.particles.has_gaps |= died > 0;
            }
            self.system.lost += u64::from(end < batch.len());
            next = end + 1;
        }
        report.account(&self.system.particles.budget);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::handle::Handle;
    use crate::base::limits::Budget;
    use crate::base::random::RandomKey;
    use crate::geometry::tests::any_shape;
    use crate::sim::object::Action;
    use crate::sim::storage::attribute::Attribute;

    #[test]
    fn particles_do_not_depend_on_how_their_births_are_batched() {
        let mut template = Template::default();
        for attribute in
            [Attribute::X, Attribute::VelocityY, Attribute::Alpha, Attribute::Age, Attribute::Mass]
        {
            template.deviations[attribute as usize].amount = 2.0;
        }
        (template.brightness.amount, template.mean[Attribute::Spin]) = (0.5, 90.0);
        for kind in 0..8 {
            let shape = any_shape(&mut RandomKey::new(5).stream(), kind);
            let action = Action::Source { rate: 0.0, speed: 3.0, speed_dev: 1.0 };
            let source =
                Object { spread: 20.0, ..Object::new(shape, action, template.clone()).unwrap() };
            let [singly, in_sevens, at_once] = [1, 7, 1400].map(|batch| {
                let mut registry = Registry::default();
                let mut system =
                    System::new(Handle(1), RandomKey::new(6), Budget::unlimited(), &mut registry);
                for _ in 0..1400 / batch {
                    let mut spawner = Spawner { system: &mut system, registry: &mut registry };
                    spawner.burst(&source, &source.placement, batch).unwrap();
                }
                system.particles.collect(|block, lane| (block.ids[lane], block.read(lane, 0.0)))
            });
            assert_eq!(singly.len(), 1400);
            assert!(singly == in_sevens && singly == at_once, "{shape:?}");
        }
    }
}
