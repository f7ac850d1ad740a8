//! Births: from the particle state, in bursts, and from sources and emitters over a step.

use std::cell::RefCell;
use std::ops::Range;

use glam::{DQuat, DVec3};

use super::batch::{SourceSweep, SpawnBatch};
use super::staging::Destination;
use crate::base::error::Result;
use crate::base::lanes::{LANES, Mask};
use crate::base::random::Stream;
use crate::sim::collision::grip;
use crate::sim::collision::nearby::Nearby;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::emitter::{Carrier, CarrierPath};
use crate::sim::kernel::{ChangedKernels, KernelTime};
use crate::sim::object::{Object, Placement};
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::storage::block::Block;
use crate::sim::storage::system::{Registry, System};
use crate::sim::template::Template;
use crate::sim::timeline::BirthSchedule;

thread_local! {
    static BATCH: RefCell<Box<SpawnBatch>> = RefCell::new(Box::new(SpawnBatch::new()));
}

/// Adds particles to one system.
pub struct Spawner<'a> {
    pub system: &'a mut System,
    pub registry: &'a mut Registry,
    pub kernels: &'a ChangedKernels,
    pub time: KernelTime,
}

/// What newborns can run into.
pub struct BirthObstacles<'a> {
    pub groups: ObstacleGroups,
    pub nearby: &'a mut Nearby,
}

/// The births that one member of a crowd is due.
pub struct MemberBirths {
    pub slot: usize,
    pub schedule: BirthSchedule,
    /// Its source's, at the start and the end of the step.
    pub offsets: [DVec3; 2],
    pub turns: [DQuat; 2],
}

impl Spawner<'_> {
    /// Adds up to `wanted` particles of the given state, and returns how many fitted.
    pub fn spawn(&mut self, template: &Template, wanted: u64) -> Result<usize> {
        let sample =
            |batch: &mut SpawnBatch, stream: &mut Stream| batch.sample_state(template, stream);
        self.add_now(template, BirthSchedule::at_once(wanted, 1.0), DVec3::ZERO, sample)
    }

    /// Adds up to `wanted` particles from a source that stands at `place`, and has given `before`.
    pub fn burst(
        &mut self,
        source: &Object,
        place: &Placement,
        wanted: u64,
        before: u64,
    ) -> Result<usize> {
        let sweep = SourceSweep { source, from: place, to: place, seconds: 1.0 };
        let sample = |batch: &mut SpawnBatch, stream: &mut Stream| {
            batch.sample_source(&sweep, std::slice::from_mut(stream))
        };
        let mut schedule = BirthSchedule::at_once(wanted, 1.0);
        schedule.index = before;
        schedule.strand = source.strand;
        self.add_now(&source.template, schedule, place.offset, sample)
    }

    fn add_now(
        &mut self,
        template: &Template,
        schedule: BirthSchedule,
        offset: DVec3,
        sample: impl Fn(&mut SpawnBatch, &mut Stream),
    ) -> Result<usize> {
        let (mut numbers, before) = (
            0..self.system.admit(schedule.count, template.bytes_each(), self.registry)?,
            self.system.particles.count,
        );
        BATCH.with_borrow_mut(|batch| {
            while !numbers.is_empty() {
                batch.clear();
                batch.reserve(&mut numbers, [offset; 2], schedule, template);
                sample(batch, &mut self.system.stream);
                let lost = self.run_kernel(batch, template);
                self.commit(batch, template, false, lost, |_, _, _, _| 0)?;
            }
            Ok(self.system.particles.count - before)
        })
    }

    /// Runs the birth kernel, if there is one, and returns the lanes that it loses.
    #[inline]
    fn run_kernel(&mut self, batch: &mut SpawnBatch, template: &Template) -> Mask {
        let Some(kernel) = template.kernel() else { return Mask::NONE };
        self.system.reserve_handles(batch.len(), self.registry);
        let (first_id, page) = (self.system.next_handle().0, self.system.particles.page);
        batch.run_kernel(
            template,
            self.kernels.present(kernel),
            &Destination { first_id, page, key: self.system.key, time: self.time },
        )
    }

    /// Gives the births of each schedule, which comes with the source's offsets at the start and
    /// the end of the step. Each newborn ages and moves for the rest of the step.
    pub fn flow(
        &mut self,
        sweep: &SourceSweep,
        schedules: impl IntoIterator<Item = (BirthSchedule, [DVec3; 2])>,
        obstacles: &mut BirthObstacles,
        report: &mut StepReport,
    ) -> Result<()> {
        let template = &sweep.source.template;
        let mut flush = |spawner: &mut Self, batch: &mut SpawnBatch| {
            spawner.flush(batch, sweep, obstacles, report)
        };
        BATCH.with_borrow_mut(|batch| {
            batch.clear();
            for (schedule, offsets) in schedules.into_iter().filter(|(due, _)| due.count > 0) {
                // Some in the batch may die at once and free their room, so they are added first.
                if schedule.count.saturating_add(batch.len() as u64) > self.system.room() as u64 {
                    flush(self, batch)?;
                }
                let mut numbers =
                    0..self.system.admit(schedule.count, template.bytes_each(), self.registry)?;
                while !numbers.is_empty() {
                    batch.reserve(&mut numbers, offsets, schedule, template);
                    if batch.len() == LANES {
                        flush(self, batch)?;
                    }
                }
            }
            flush(self, batch)
        })
    }

    /// As [`Self::flow`], for a crowd. Each member's particles are just what that would give it in a system of its own.
    pub fn flow_for_members(
        &mut self,
        source: &Object,
        due: &[MemberBirths],
        obstacles: &mut BirthObstacles,
        report: &mut StepReport,
    ) -> Result<()> {
        let (template, unturned) = (&source.template, Placement::of(source.placement.shape));
        let sweep =
            SourceSweep { source, from: &unturned, to: &unturned, seconds: self.time.dt as f32 };
        BATCH.with_borrow_mut(|batch| {
            batch.clear();
            for &MemberBirths { slot, schedule, offsets, turns } in due {
                let room = |system: &System| {
                    system.capacity.saturating_sub(
                        system.shares.as_ref().map_or(0, |shares| shares.all[slot].count),
                    ) as u64
                };
                if schedule.count.saturating_add(batch.len() as u64) > room(self.system) {
                    self.flush(batch, &sweep, obstacles, report)?;
                }
                let mut numbers = 0..schedule.count.min(room(self.system)) as usize;
                if let Some(shares) =
                    self.system.shares.as_mut().filter(|_| numbers.len() as u64 != schedule.count)
                {
                    shares.all[slot].dropped = shares.all[slot]
                        .dropped
                        .saturating_add(schedule.count - numbers.len() as u64);
                }
                while !numbers.is_empty() {
                    batch.reserve(&mut numbers, offsets, schedule, template);
                    batch.assign_last(slot, turns);
                    if batch.len() == LANES {
                        self.flush(batch, &sweep, obstacles, report)?;
                    }
                }
            }
            self.flush(batch, &sweep, obstacles, report)
        })
    }

    /// Works out the particles that a batch has lanes for, adds them, and empties it.
    fn flush(
        &mut self,
        batch: &mut SpawnBatch,
        sweep: &SourceSweep,
        obstacles: &mut BirthObstacles,
        report: &mut StepReport,
    ) -> Result<()> {
        if batch.len() == 0 {
            return Ok(());
        }
        let (template, System { shares, stream, .. }) = (&sweep.source.template, &mut *self.system);
        batch.sample_source(
            sweep,
            shares.as_mut().map_or(std::slice::from_mut(stream), |shares| &mut shares.streams),
        );
        let mut lost = self.run_kernel(batch, template);
        if !obstacles.nearby.is_empty() {
            obstacles.nearby.gather(
                &mut obstacles.groups,
                sweep.seconds,
                |seconds| batch.reach(seconds),
                true,
                &self.system.particles.budget,
            );
        }
        lost |= batch.advance(
            &obstacles.groups.solid(),
            sweep.seconds,
            self.system.subscribed.impacts || template.reports_impacts(),
        );
        self.system.shares.iter_mut().for_each(|shares| batch.label(shares, lost));
        self.commit_timed(batch, template, lost, report)?;
        self.system.shares.iter_mut().for_each(|shares| shares.remove(&mut report.gone));
        batch.clear();
        Ok(())
    }

    /// Adds a batch's particles but for the `lost`. `settle` gets each stretch that joins a block, as its
    /// lanes there and its first lane in the batch, and returns how many of them have died.
    #[inline(always)]
    fn commit(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        are_timed: bool,
        lost: Mask,
        mut settle: impl FnMut(&SpawnBatch, &mut Block, Range<usize>, usize) -> usize,
    ) -> Result<()> {
        let has_kernel = template.kernel().is_some();
        if !has_kernel {
            batch.finish(template);
        }
        let (newborns, doomed, mut next) =
            (batch.newborns(template, are_timed), batch.doomed(template), 0);
        let has_marks = (doomed | batch.touched).any();
        for end in lost.iter().chain([batch.len()]) {
            while next < end {
                let (block, lanes) = self.system.add(&newborns, next..end, self.registry)?;
                for (lane, born) in lanes.clone().zip(next..).take_while(|_| has_marks) {
                    block.kill_pending.set(lane, doomed.has(born));
                    block.touched.set(lane, batch.touched.has(born));
                }
                for (lane, born) in lanes.clone().zip(next..).take_while(|_| template.is_ribbon) {
                    batch.strand_of(born).give_to(block, lane);
                }
                let died = settle(batch, block, lanes.clone(), next);
                next += lanes.len();
                self.system.particles.count -= died;
                self.system.particles.has_gaps |= died > 0;
            }
            if end < batch.len() {
                self.system.lost += 1;
                // The kernel has drawn the others' random numbers by their handles.
                if has_kernel {
                    self.system.skip_handle();
                }
            }
            next = end + 1;
        }
        Ok(())
    }

    /// Adds particles that were born within a step, and reports their contacts and deaths.
    fn commit_timed(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        lost: Mask,
        report: &mut StepReport,
    ) -> Result<()> {
        let (events, clock, dt, mut seen) =
            (EventFilter::of(self.system), self.system.particles.clock, self.time.dt, 0);
        let is_crowd = self.system.shares.is_some();
        let carries = template.traits.as_ref().is_some_and(|traits| traits.emitter.is_some());
        self.commit(batch, template, true, lost, |batch, block, lanes, first| {
            if is_crowd {
                block.ids[lanes.clone()].copy_from_slice(&batch.ids[first..first + lanes.len()]);
            }
            for (lane, born) in lanes.clone().zip(first..).take_while(|_| carries) {
                let (from, moments) = batch.start_of(born);
                report.carriers.extend(Carrier::of(
                    block,
                    lane,
                    events.system,
                    CarrierPath { from, moments, dt, clock },
                ));
            }
            for (born, touch) in
                batch.gripped.iter().filter(|(born, _)| (first..first + lanes.len()).contains(born))
            {
                grip::apply(touch, block, lanes.start + born - first, clock);
            }
            let (hits, mut died) = (&batch.hits[seen..], 0);
            let hits = &hits[..hits.partition_point(|hit| hit.lane < first + lanes.len())];
            seen += hits.len();
            for hit in hits.iter().filter(|hit| !lost.has(hit.lane)) {
                let (lane, contact) = (lanes.start + hit.lane - first, hit.contact);
                if hit.fatal_at.is_some() {
                    died += events.kill(block, Mask::only(lane), Some(contact), report);
                } else {
                    events.impact(block, lane, contact, report);
                }
            }
            // A newborn can be past its lifetime already.
            let expired = block.expired(clock) & !Mask::first(lanes.start);
            died + events.kill_at_end(block, expired, expired, report)
        })?;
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
        let by = template.brightness;
        template.rules_mut().set(crate::sim::storage::sparse::Sparse::FRAME, 1.0, by);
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
                    let mut spawner = Spawner {
                        system: &mut system,
                        registry: &mut registry,
                        kernels: &ChangedKernels::default(),
                        time: KernelTime { time: 0.0, dt: 1.0, origin: glam::Vec3::ZERO },
                    };
                    spawner.burst(&source, &source.placement, batch, 0).unwrap();
                }
                system.particles.collect(|block, lane| {
                    (
                        block.ids[lane],
                        block.read(lane, 0.0),
                        block.sparse.get(crate::sim::storage::sparse::Sparse::FRAME, lane),
                    )
                })
            });
            assert_eq!(singly.len(), 1400);
            assert!(singly == in_sevens && singly == at_once, "{shape:?}");
        }
    }
}
