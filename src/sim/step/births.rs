//! The births of one iteration: from the sources of its object set, and then from emitters.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::members::CrowdMembers;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::sim::emitter::Carrier;
use crate::sim::kernel::{ChangedKernels, KernelTime};
use crate::sim::report::StepReport;
use crate::sim::spawn::batch::SourceSweep;
use crate::sim::spawn::spawner::{BirthObstacles, MemberBirths, Spawner};
use crate::sim::storage::system::{Registry, System};
use crate::sim::world::object_set::{Moves, ObjectSet};

pub struct Births<'a> {
    pub time: KernelTime,
    pub tick: u64,
    pub density: f64,
    /// The seconds of a `Loop`.
    pub loop_length: Option<f64>,
    pub kernels: &'a ChangedKernels,
    /// The seconds into the tick at which the iteration ends.
    pub until: f64,
    pub obstacles: BirthObstacles<'a>,
}

impl Births<'_> {
    /// `seen` is where the sources were at the system's last iteration.
    pub fn of_sources(
        &mut self,
        set: &mut ObjectSet,
        seen: Moves,
        mut spawner: Spawner,
        report: &mut StepReport,
    ) -> Result<()> {
        let (dt, mut others) = (self.time.dt, Vec::new());
        set.flow(spawner.system.handle, seen, |source, from, progress| {
            let to = &source.placement;
            let steady = progress.advance(
                source,
                dt,
                self.loop_length,
                || to.anchor().distance(from.anchor()),
                &mut others,
            )?;
            if steady.count == 0 && others.is_empty() {
                return Ok(());
            }
            let schedules = [steady].into_iter().chain(others.drain(..)).map(|mut schedule| {
                schedule.strand = source.strand;
                (progress.number(schedule, self.density), [from.offset, to.offset])
            });
            spawner.flow(
                &SourceSweep { source, from, to, seconds: dt as f32 },
                schedules,
                &mut self.obstacles,
                report,
            )
        })
    }

    /// As [`Self::of_sources`], for each member of a crowd.
    pub fn of_members(
        &mut self,
        set: &ObjectSet,
        crowd: &mut CrowdMembers,
        mut spawner: Spawner,
        report: &mut StepReport,
    ) -> Result<()> {
        let (system, mut others, mut due) =
            (spawner.system.handle, Vec::new(), Vec::with_capacity(crowd.all.len()));
        for (serial, source, _) in set.progress_of(system) {
            let Some(all) = crowd.progress.get_mut(&(system, serial)) else { continue };
            for (slot, (member, progress)) in crowd
                .all
                .iter()
                .zip(all)
                .enumerate()
                .filter(|(_, (member, _))| member.gives_birth())
            {
                let posed = member
                    .poses
                    .as_ref()
                    .map(|poses| poses.map(|pose| source.placement.posed(&pose)));
                let [from, to] = posed.as_ref().map_or([&source.placement; 2], <[_; 2]>::each_ref);
                let steady = progress.advance(
                    source,
                    self.time.dt,
                    self.loop_length,
                    || to.anchor().distance(from.anchor()),
                    &mut others,
                )?;
                for schedule in [steady].iter().chain(&others).filter(|schedule| schedule.count > 0)
                {
                    let schedule = progress.number(*schedule, member.density * self.density);
                    due.push(MemberBirths {
                        slot,
                        schedule,
                        offsets: [from.offset, to.offset],
                        turns: [from.turn, to.turn],
                    });
                }
                others.clear();
            }
            spawner.flow_for_members(source, &due, &mut self.obstacles, report)?;
            due.clear();
        }
        Ok(())
    }

    /// Runs the emitters of the report's carriers, and then of the carriers that those give birth to.
    #[inline]
    pub fn of_emitters(
        &mut self,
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
                source.timeline.check_step(self.time.dt)?;
                let sweep = SourceSweep {
                    source,
                    from: &source.placement,
                    to: &source.placement,
                    seconds: self.time.dt as f32,
                };
                let schedules = alike
                    .iter()
                    .flat_map(Carrier::births)
                    .map(|(schedule, offsets)| (schedule.thinned_alone(self.density), offsets));
                Spawner { system, registry, kernels: self.kernels, time: self.time }.flow(
                    &sweep,
                    schedules,
                    &mut self.obstacles,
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
        if elapsed + self.time.dt / 4.0 >= until {
            return;
        }
        // The top level has no ticks to pair iterations by, so only the last one counts.
        if self.tick == 0 {
            until = elapsed + self.time.dt;
            if fed.insert(target.handle) {
                target.waiting.release(iterated);
            }
        }
        target.waiting.add(first.0..target.next_handle().0, iterated, self.tick, until);
    }
}
