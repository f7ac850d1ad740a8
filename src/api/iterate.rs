//! Iterating, and running through an iteration's events.

use std::time::Instant;

use super::objects::LATE_BURST;
use super::{Context, ScopeKind};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Range;
use crate::sim::event::{Event, EventKind};
use crate::sim::force::ScriptForce;
use crate::sim::storage::rows::{ROWS, id_of};
use crate::sim::world::SetKind;
use crate::sim::world::object_set::Moves;
use crate::sim::{Iteration, StepReport};

impl Context {
    /// Sets the time that one iteration covers.
    pub fn time_increment(&mut self, dt: f64) -> Result<()> {
        self.allow_change()?;
        if Range::NotNegative.check_wide("dt", dt)? != self.mod_state().dt {
            self.own_sets();
            self.mod_state_mut().dt = dt;
        }
        Ok(())
    }

    /// Runs one iteration, and then `callback` for each impact and death of a particle that asked
    /// for one. The callback starts with no set open and the default state, at its particle.
    pub fn iterate_particles(
        &mut self,
        ps: Handle,
        fs: Option<Handle>,
        os: Option<Handle>,
        mut callback: impl FnMut(&mut Self, &Event) -> Result<()>,
    ) -> Result<()> {
        let (report, mut result) = self.iterate(ps, fs, os, &mut |_, _| None);
        for event in &report.events {
            if let Some(scope) = self.scope_for(event).filter(|_| event.callback.is_some()) {
                result = result.and(self.within(scope, |context| callback(context, event)));
            }
            self.conclude(event);
        }
        report.recycle();
        result
    }

    #[inline]
    pub(super) fn expect_sets(&self, fs: Option<Handle>, os: Option<Handle>) -> Result<()> {
        fs.map_or(Ok(()), |set| self.expect_set(SetKind::Forces, set))?;
        os.map_or(Ok(()), |set| self.expect_set(SetKind::Objects, set))
    }

    /// The iteration alone, for the present row. Whatever it returns, each event must then be
    /// concluded.
    pub(crate) fn iterate(
        &mut self,
        system: Handle,
        forces: Option<Handle>,
        objects: Option<Handle>,
        script: &mut ScriptForce,
    ) -> (StepReport, Result<()>) {
        let allowed =
            self.allow_iteration().and_then(|()| self.expect_set(SetKind::Particles, system));
        if let Err(error) = allowed.and_then(|()| self.expect_sets(forces, objects)) {
            return (StepReport::new(), Err(error));
        }
        self.own_sets();
        self.run(Iteration { system, forces, objects, dt: self.mod_state().dt }, script)
    }

    /// For all the rows that are due.
    pub(super) fn run(
        &mut self,
        job: Iteration,
        script: &mut ScriptForce,
    ) -> (StepReport, Result<()>) {
        if (job.dt as f32) < f32::MIN_POSITIVE {
            return (StepReport::new(), Ok(()));
        }
        let started = self.iteration_time.map(|_| Instant::now());
        let (report, result) = job.run(&mut self.world, script);
        let Some(system) = self.world.systems.get_mut(&job.system) else {
            self.iteration_time =
                self.iteration_time.zip(started).map(|(total, started)| total + started.elapsed());
            return (report, result);
        };
        let result = result.and(self.canvas.follow(system, self.world.due, job.dt));
        if let Some((total, started)) = self.iteration_time.as_mut().zip(started) {
            let time = started.elapsed();
            *total += time;
            system.time += time;
        }
        if system.lost > 0 {
            self.warn_once("some particles stopped being finite, and were removed");
        }
        let sets = job.objects.into_iter().flat_map(|set| {
            let copies = self.world.own_sets.range((set, 0)..(set, ROWS)).map(|(_, copy)| copy);
            copies.chain(self.world.object_sets.get(&set))
        });
        let mut has_idle_curve = false;
        let mut has_late_burst = false;
        for (_, source, _) in sets.flat_map(|set| set.sources_of(job.system, Moves::default())) {
            has_idle_curve |= source.template.has_idle_curve();
            has_late_burst |= self
                .world
                .period
                .is_some_and(|(_, seconds)| source.timeline.has_late_burst(seconds));
        }
        self.warn_of_idle_curve(has_idle_curve);
        if has_late_burst {
            self.warn_once(LATE_BURST);
        }
        (report, result)
    }

    /// How an event's callbacks start; `None` if an earlier one has removed the particle.
    #[inline]
    pub(crate) fn scope_for(&self, event: &Event) -> Option<ScopeKind<'static>> {
        let (block, lane) = self
            .world
            .systems
            .get(&event.system)?
            .particles
            .find(id_of(self.world.row, event.particle))?;
        Some(ScopeKind::Callback {
            position: block.motion.position.get(lane),
            contact: event.contact,
        })
    }

    /// Lets go of a particle that has died.
    #[inline]
    pub(crate) fn conclude(&mut self, event: &Event) {
        if event.kind == EventKind::Die
            && let Some(system) = self.world.systems.get_mut(&event.system)
        {
            system.remove(id_of(self.world.row, event.particle));
        }
    }
}
