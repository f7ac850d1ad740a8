//! Births: from the particle state, in bursts, and from sources and emitters over a step.

use std::cell::Cell;
use std::ops::Range;

use glam::{DVec3, Vec3};

use super::batch::{DueBirths, Needs, SourceSweep, SpawnBatch};
use super::bequest::Bequest;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Mask};
use crate::sim::air::Airs;
use crate::sim::collision::grip;
use crate::sim::collision::layers::Layers;
use crate::sim::kernel::{ChangedKernels, ParentField};
use crate::sim::object::{Object, Placement};
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::skin::Skins;
use crate::sim::storage::attached;
use crate::sim::storage::block::Block;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::registry::Registry;
use crate::sim::storage::rows::{Row, RowStep, row_at};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::{FEW_BIRTHS, Share, System};
use crate::sim::template::Template;
use crate::sim::timeline::BirthSchedule;

thread_local! {
    static BATCH: Cell<Option<Box<SpawnBatch>>> = const { Cell::new(None) };
}

/// Lends an empty batch. A thread keeps one, as making it takes longer than most births.
fn with_batch<R>(work: impl FnOnce(&mut SpawnBatch) -> R) -> R {
    let mut batch = BATCH.take().unwrap_or_else(|| Box::new(SpawnBatch::new()));
    batch.clear();
    batch.expect_parents(&[], 0.0);
    let result = work(&mut batch);
    BATCH.set(Some(batch));
    result
}

/// Adds particles to one system.
pub struct Spawner<'a> {
    pub system: &'a mut System,
    pub registry: &'a mut Registry,
    pub kernels: &'a ChangedKernels,
    pub rows: &'a [Row],
    pub inputs: &'a Inputs,
    pub airs: &'a Airs,
    pub skins: &'a Skins,
    /// Where each row's instance is.
    pub poses: &'a Frames,
    pub dt: f64,
}

/// The births of one source in one step, while they are gathered into batches.
pub struct Flow<'a> {
    pub spawner: Spawner<'a>,
    batch: &'a mut SpawnBatch,
    sweep: &'a SourceSweep<'a>,
    solid: &'a Layers<'a>,
    report: &'a mut StepReport,
    needs: Needs,
}

impl Flow<'_> {
    /// Says what the births to come read of their carriers.
    pub fn expect_parents(&mut self, fields: &[ParentField]) {
        self.batch.expect_parents(fields, self.spawner.dt);
    }

    #[inline(always)]
    pub fn give(&mut self, due: DueBirths) -> Result<()> {
        if !self.spawner.registry.quotas.is_empty() {
            return self.give_within_budget(due);
        }
        self.give_all(due)
    }

    #[inline(never)]
    fn give_within_budget(&mut self, due: DueBirths) -> Result<()> {
        let mut schedule = *due.schedule;
        schedule.count = self.spawner.allow(due.row, schedule.count, self.sweep.source.essential);
        self.give_all(DueBirths { schedule: &schedule, ..due })
    }

    #[inline(always)]
    fn give_all(&mut self, due: DueBirths) -> Result<()> {
        let count = due.schedule.count;
        let fits = count <= FEW_BIRTHS && self.batch.len() + (count as usize) < LANES;
        match fits.then(|| self.spawner.system.take_few_ids(due.row, count)).flatten() {
            Some(ids) => {
                self.batch.reserve(ids, 0, due, self.needs);
                Ok(())
            }
            None => self.give_many(due),
        }
    }

    /// For births that may not fit: in the batch, in their system, or in its page of handles.
    #[inline(never)]
    fn give_many(&mut self, due: DueBirths) -> Result<()> {
        let DueBirths { row, schedule, .. } = due;
        // Some in the batch may die at once and free their room, so they are added first.
        if schedule.count > self.spawner.system.room(row) as u64 {
            self.flush()?;
        }
        let template = &self.sweep.source.template;
        let mut numbers = match self.spawner.system.admit(
            row,
            schedule.count,
            || template.bytes_each(),
            self.spawner.registry,
        ) {
            Ok(count) => 0..count,
            Err(error) => return self.refuse(row, error),
        };
        while !numbers.is_empty() {
            self.spawner.reserve(self.batch, &mut numbers, due, self.needs);
            if self.batch.len() == LANES {
                self.flush()?;
            }
        }
        Ok(())
    }

    #[cold]
    pub fn refuse(&mut self, row: usize, error: Error) -> Result<()> {
        self.report.refuse(self.spawner.system, row, error)
    }

    fn flush(&mut self) -> Result<()> {
        self.spawner.flush(self.batch, self.sweep, self.solid, self.report)
    }
}

impl Spawner<'_> {
    /// How many of a row's births its budgets let through. Those that its system will drop anyway
    /// take none of their room.
    fn allow(&self, row: usize, wanted: u64, is_essential: bool) -> u64 {
        let Some(quota) = self.registry.quotas.get(row).filter(|own| !own.allowances.is_empty())
        else {
            return wanted;
        };
        quota.take(wanted.min(self.system.room(row) as u64), is_essential)
    }

    /// Adds up to `wanted` particles of the given state to a row, and returns how many fitted.
    pub fn spawn(&mut self, row: usize, template: &Template, wanted: u64) -> Result<usize> {
        let schedule = &BirthSchedule::at_once(self.allow(row, wanted, false), 1.0);
        self.add_now(template, DueBirths::plain(row, schedule), |spawner, batch| {
            batch.sample_state(template, &mut spawner.system.shares);
            spawner.run_kernel(batch, template, false)
        })
    }

    /// Adds up to `wanted` particles from a source that stands at `place` in its row's frame, and
    /// has given `before`. A unit `direction` turns it from +Y.
    pub fn burst(
        &mut self,
        row: usize,
        (handle, source): (Handle, &Object),
        (place, direction): (&Placement, Option<DVec3>),
        wanted: u64,
        before: u64,
    ) -> Result<usize> {
        let sweep = SourceSweep {
            source,
            from: place,
            to: place,
            seconds: 1.0,
            frames: Some((self.poses, false)),
            skin: self.skins.get(&(row, handle)).map(|skin| (skin, false)),
        };
        let mut schedule = BirthSchedule::at_once(self.allow(row, wanted, source.essential), 1.0);
        schedule.index = before;
        schedule.strand = source.strand.after(self.rows[row].jumps);
        let offsets = [-place.shape.anchor().as_dvec3(); 2];
        let bequest = direction.map(|direction| Bequest::aimed(place.anchor(), direction));
        let due = DueBirths {
            carried: bequest.and(Some(&offsets)),
            bequest: bequest.as_ref().map(|bequest| (bequest, &[][..])),
            ..DueBirths::plain(row, &schedule)
        };
        self.add_now(&source.template, due, |spawner, batch| spawner.sample(batch, &sweep))
    }

    /// As [`Self::burst`], with a birth at each of some points of the source's shape.
    pub fn burst_at(
        &mut self,
        row: usize,
        source: &Object,
        points: &[Vec3],
        before: u64,
    ) -> Result<usize> {
        let place = &source.placement;
        let sweep = SourceSweep {
            source,
            from: place,
            to: place,
            seconds: 1.0,
            frames: Some((self.poses, false)),
            skin: None,
        };
        let mut schedule =
            BirthSchedule::at_once(self.allow(row, points.len() as u64, source.essential), 1.0);
        schedule.index = before;
        let mut rest = points.iter();
        self.add_now(&source.template, DueBirths::plain(row, &schedule), |spawner, batch| {
            let count = batch.len();
            batch.points.extend(rest.by_ref().take(count));
            spawner.sample(batch, &sweep)
        })
    }

    /// `sample` works out a batch's particles, and returns those that are lost.
    fn add_now(
        &mut self,
        template: &Template,
        due: DueBirths,
        mut sample: impl FnMut(&mut Self, &mut SpawnBatch) -> Mask,
    ) -> Result<usize> {
        let mut numbers = 0..self.system.admit(
            due.row,
            due.schedule.count,
            || template.bytes_each(),
            self.registry,
        )?;
        let before = self.system.shares[due.row].count;
        with_batch(|batch| {
            while !numbers.is_empty() {
                batch.clear();
                self.reserve(batch, &mut numbers, due, Needs::of(template));
                let lost = sample(self, batch);
                self.commit(batch, template, false, lost, |_, _, _, _| {})?;
            }
            Ok(self.system.shares[due.row].count - before)
        })
    }

    /// Gives lanes and ids to as many as fit of the births that have these numbers in their
    /// schedule.
    #[inline(always)]
    fn reserve(
        &mut self,
        batch: &mut SpawnBatch,
        numbers: &mut Range<usize>,
        due: DueBirths,
        needs: Needs,
    ) {
        let ids =
            self.system.take_ids(due.row, numbers.len().min(LANES - batch.len()), self.registry);
        let first = numbers.start;
        numbers.start += (ids.end - ids.start) as usize;
        batch.reserve(ids, first, due, needs);
    }

    /// Works out a source's particles as they are at birth, and returns those that are lost.
    fn sample(&mut self, batch: &mut SpawnBatch, sweep: &SourceSweep) -> Mask {
        batch.sample_source(sweep, &mut self.system.shares);
        batch.apply_bequests(sweep);
        let lost = self.run_kernel(batch, &sweep.source.template, sweep.frames.is_some());
        if sweep.frames.is_some_and(|(frames, _)| frames.displaced.any()) {
            batch.leave_frames(sweep);
        }
        lost
    }

    /// Runs the birth kernel, if there is one, and returns the lanes that it loses.
    fn run_kernel(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        is_in_frame: bool,
    ) -> Mask {
        let Some(kernel) = template.kernel() else { return Mask::NONE };
        let kernel = self.kernels.present(kernel);
        batch.run_kernel(
            template,
            (kernel, self.inputs, self.airs),
            self.dt,
            self.rows.len(),
            |row| {
                let share = &self.system.shares[row];
                RowStep {
                    // No iteration has the number 0.
                    key: share.key.with(0).with(0),
                    seeded: Share::seeded_key(share.key),
                    time: self.rows[row].time() as f32,
                    origin: if is_in_frame {
                        Vec3::ZERO
                    } else {
                        self.poses.pose(row).position.as_vec3()
                    },
                    ..RowStep::default()
                }
            },
        )
    }

    /// Gives the births that `owe` names, which fall within a step. Each newborn ages and moves for
    /// the rest of it.
    pub fn flow(
        &mut self,
        sweep: &SourceSweep,
        solid: &Layers,
        report: &mut StepReport,
        owe: impl FnOnce(&mut Flow) -> Result<()>,
    ) -> Result<()> {
        let spawner = Spawner { system: self.system, registry: self.registry, ..*self };
        with_batch(|batch| {
            let mut flow = Flow {
                spawner,
                batch,
                sweep,
                solid,
                report,
                needs: Needs::of(&sweep.source.template),
            };
            owe(&mut flow).and(flow.flush())
        })
    }

    /// Works out the particles that a batch has lanes for, adds them, and empties it.
    fn flush(
        &mut self,
        batch: &mut SpawnBatch,
        sweep: &SourceSweep,
        solid: &Layers,
        report: &mut StepReport,
    ) -> Result<()> {
        if batch.len() == 0 {
            return Ok(());
        }
        let template = &sweep.source.template;
        let mut lost = self.sample(batch, sweep);
        lost |= batch.advance(
            solid,
            sweep.seconds,
            self.system.subscribed.hears_impacts() || template.reports_impacts(),
        );
        let result = self.commit_timed(batch, template, lost, report);
        report.count_deaths(self.system);
        batch.clear();
        result
    }

    /// Adds a batch's particles but for the `lost`. `settle` gets each stretch that joins a block,
    /// as its lanes there and its first lane in the batch.
    fn commit(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        are_timed: bool,
        lost: Mask,
        mut settle: impl FnMut(&SpawnBatch, &mut Block, Range<usize>, usize),
    ) -> Result<()> {
        if template.kernel().is_none() {
            batch.finish(template);
        }
        let has_mounts = template.traits.as_ref().is_some_and(|traits| traits.offspring.are_tied);
        let doomed = batch.doomed(template);
        let has_marks = (doomed | batch.touched).any();
        let clock = self.system.particles.clock;
        let mut left_out = lost;
        let mut result = Ok(());
        self.system.lost += lost.count() as u64;
        for Range { start: mut next, end } in (Mask::first(batch.len()) & !lost).runs() {
            while next < end && result.is_ok() {
                let added =
                    self.system.add(&batch.newborns(template, are_timed), next..end, self.registry);
                result = added.map(|(block, lanes)| {
                    let born = next..next + lanes.len();
                    for (lane, born) in lanes.clone().zip(next..).take_while(|_| has_marks) {
                        block.kill_pending.set(lane, doomed.has(born));
                        block.touched.set(lane, batch.touched.has(born));
                    }
                    for (lane, born) in lanes.clone().zip(next..).take_while(|_| template.is_ribbon)
                    {
                        batch.strand_of(born).give_to(block, lane);
                    }
                    for (lane, turn) in batch.turns.iter().filter(|(lane, _)| born.contains(lane)) {
                        grip::turn(block, lanes.start + lane - next, *turn, clock);
                    }
                    let mounts = &mut self.registry.mounts;
                    batch.settle_bequests(block, lanes.clone(), next, mounts);
                    for lane in lanes.clone().take_while(|_| has_mounts) {
                        let own = attached::own_frame(block, lane, clock);
                        let holder = attached::holder(block, lane).unwrap_or_default();
                        let mount = mounts.add(
                            row_at(&block.ids, lane),
                            own,
                            holder,
                            block.charge.budget(),
                        );
                        block.set_sparse(Sparse::MOUNT, lane, mount.to_column());
                    }
                    settle(batch, block, lanes, next);
                    next = born.end;
                });
            }
            if next < end {
                left_out.add(next..end);
            }
        }
        // They were counted when they got their ids.
        left_out.iter().for_each(|lane| self.system.shares[row_at(&batch.ids, lane)].count -= 1);
        result
    }

    /// Adds particles that were born within a step, and reports their contacts and deaths.
    fn commit_timed(
        &mut self,
        batch: &mut SpawnBatch,
        template: &Template,
        lost: Mask,
        report: &mut StepReport,
    ) -> Result<()> {
        let clock = self.system.particles.clock;
        let events = EventFilter::of(self.system).in_step(self.dt, clock);
        let carries = template.traits.as_ref().is_some_and(|traits| traits.offspring.on_path);
        let mut seen = 0;
        self.commit(batch, template, true, lost, |batch, block, lanes, first| {
            if carries {
                let newborns = Mask::first(lanes.end) & !Mask::first(lanes.start);
                report.carriers.add(block, newborns, events.step, |_, lane| {
                    batch.start_of(first + lane - lanes.start)
                });
            }
            for (born, touch) in
                batch.gripped.iter().filter(|(born, _)| (first..first + lanes.len()).contains(born))
            {
                grip::apply(touch, block, lanes.start + born - first, clock);
            }
            let hits = &batch.hits[seen..];
            let hits = &hits[..hits.partition_point(|hit| hit.lane < first + lanes.len())];
            seen += hits.len();
            for hit in hits.iter().filter(|hit| !lost.has(hit.lane)) {
                let lane = lanes.start + hit.lane - first;
                let contact = hit.contact;
                if hit.fatal_at.is_some() {
                    report.died += events.kill(block, Mask::only(lane), Some(contact), report);
                } else {
                    events.impact(block, lane, contact, report);
                }
            }
            // A newborn can be past its lifetime already.
            let expired = block.expired(clock) & !Mask::first(lanes.start);
            report.died += events.kill_at_end(block, expired, expired, report);
        })?;
        report.account(&self.system.particles.budget);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use dps_common::budget::Budget;

    use super::*;
    use crate::base::handle::Handle;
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
        template.brightness.amount = 0.5;
        template.mean[Attribute::Spin] = 90.0;
        let by = template.brightness;
        template.rules_mut().set(crate::sim::storage::sparse::Sparse::FRAME, 1.0, by);
        for kind in 0..8 {
            let shape = any_shape(&mut RandomKey::new(5).stream(), kind);
            let action = Action::Source { rate: 0.0, speed: 3.0, speed_dev: 1.0 };
            let source =
                Object { spread: 20.0, ..Object::new(shape, action, template.clone()).unwrap() };
            let [singly, in_sevens, at_once] = [1, 7, 1400].map(|batch| {
                let mut registry = Registry::default();
                registry.pages.push(Default::default());
                let mut poses = Frames::default();
                poses.set(0, [crate::geometry::pose::Pose::IDENTITY; 2]);
                let mut system =
                    System::new(Handle(1), RandomKey::new(6), Budget::unlimited(), &mut registry);
                for _ in 0..1400 / batch {
                    let mut spawner = Spawner {
                        system: &mut system,
                        registry: &mut registry,
                        kernels: &ChangedKernels::default(),
                        rows: &[Row::new(0)],
                        inputs: &Inputs::default(),
                        airs: crate::sim::air::NO_AIRS,
                        skins: &Skins::default(),
                        poses: &poses,
                        dt: 1.0,
                    };
                    spawner
                        .burst(0, (Handle(2), &source), (&source.placement, None), batch, 0)
                        .unwrap();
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
