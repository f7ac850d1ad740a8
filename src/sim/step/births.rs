//! The births of one iteration: from the sources of its object set, and then from emitters.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::emitter::Carrier;
use crate::sim::report::StepReport;
use crate::sim::spawn::batch::SourceSweep;
use crate::sim::spawn::spawner::Spawner;
use crate::sim::storage::system::{Registry, System};
use crate::sim::timeline::{BirthSchedule, SourceStep};
use crate::sim::world::object_set::{Moves, ObjectSet};

pub struct Births<'a> {
    pub dt: f64,
    pub tick: u64,
    /// Effect time.
    pub time: f64,
    /// The seconds into the tick at which the iteration ends.
    pub until: f64,
    pub solid: Obstacles<'a>,
}

impl Births<'_> {
    /// `seen` is where the sources were at the system's last iteration.
    pub fn of_sources(
        &self,
        set: &mut ObjectSet,
        seen: Moves,
        mut spawner: Spawner,
        report: &mut StepReport,
    ) -> Result<()> {
        let (dt, mut schedules) = (self.dt, Vec::new());
        set.flow(spawner.system.handle, seen, |source, from, progress| {
            let (to, rate, times) =
                (&source.placement, source.birth_rate(), progress.clock..progress.clock + dt);
            progress.clock = times.end;
            let mut steady = BirthSchedule::default();
            if source.timeline.is_steady() {
                let totals = progress.fractions[0]..progress.fractions[0] + rate * dt;
                progress.fractions[0] = totals.end.fract();
                steady = BirthSchedule::between(totals, 0.0..1.0);
            } else {
                source.timeline.check_step(dt)?;
                let step = SourceStep {
                    times,
                    begins: 0.0,
                    dt,
                    rate,
                    distance: to.anchor().distance(from.anchor()),
                };
                source.timeline.schedule(&step, &mut progress.fractions, &mut schedules);
            }
            if steady.count == 0 && schedules.is_empty() {
                return Ok(());
            }
            let numbered = [steady].into_iter().chain(schedules.drain(..)).map(|mut schedule| {
                (schedule.index, progress.births) =
                    (progress.births, progress.births.saturating_add(schedule.count));
                (schedule, [from.offset, to.offset])
            });
            spawner.flow(
                &SourceSweep { source, from, to, seconds: dt as f32 },
                numbered,
                &self.solid,
                report,
            )
        })
    }

    /// Runs the emitters of the report's carriers, and then of the carriers that those give birth to.
    #[inline]
    pub fn of_emitters(
        &self,
        iterated: Handle,
        systems: &mut FxHashMap<Handle, System>,
        registry: &mut Registry,
        report: &mut StepReport,
    ) -> Result<()> {
        let mut fed = FxHashSet::default();
        while !report.carriers.is_empty() {
            let carriers = std::mem::take(&mut report.carriers);
            let are_alike = |a: &Carrier, b: &Carrier| {
                Arc::ptr_eq(&a.emitter, &b.emitter) && a.system == b.system
            };
            for alike in carriers.chunk_by(are_alike) {
                let Some(system) = systems.get_mut(&alike[0].target()) else { continue };
                let (source, first) = (&alike[0].emitter.source, system.next_handle());
                source.timeline.check_step(self.dt)?;
                let sweep = SourceSweep {
                    source,
                    from: &source.placement,
                    to: &source.placement,
                    seconds: self.dt as f32,
                };
                let schedules = alike.iter().flat_map(Carrier::births);
                Spawner { system, registry, time: self.time, dt: self.dt }.flow(
                    &sweep,
                    schedules,
                    &self.solid,
                    report,
                )?;
                system.particles.budget.check()?;
                self.hold_back(system, first, iterated, &mut fed);
            }
        }
        Ok(())
    }

    /// If `target` is behind the iterated system, its births from `first` on must not age again
    /// when it catches up. `fed` holds the systems that this iteration has done that for.
    fn hold_back(
        &self,
        target: &mut System,
        first: Handle,
        iterated: Handle,
        fed: &mut FxHashSet<Handle>,
    ) {
        let (elapsed, mut until) = (target.elapsed_in(self.tick), self.until);
        if elapsed + self.dt / 4.0 >= until {
            return;
        }
        // The top level has no ticks to pair iterations by, so only the last one counts.
        if self.tick == 0 {
            until = elapsed + self.dt;
            if fed.insert(target.handle) {
                target.waiting.release(iterated);
            }
        }
        target.waiting.add(first.0..target.next_handle().0, iterated, self.tick, until);
    }
}
