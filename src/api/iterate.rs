//! Iterating, and running through an iteration's events.

use super::objects::LATE_BURST;
use super::{Context, ScopeKind};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Range;
use crate::sim::Iteration;
use crate::sim::event::{Event, EventKind};
use crate::sim::force::ScriptForce;
use crate::sim::world::SetKind;

impl Context {
    /// Sets the time that one iteration covers.
    pub fn time_increment(&mut self, dt: f64) -> Result<()> {
        self.allow_change()?;
        self.mod_states[self.current_mod].dt = Range::NotNegative.check_wide("dt", dt)?;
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
        let mut events = Vec::new();
        let mut result = self.iterate(ps, fs, os, &mut |_, _| None, &mut events);
        for event in &events {
            if let Some(scope) = self.scope_for(event).filter(|_| event.callback.is_some()) {
                result = result.and(self.within(scope, |context| callback(context, event)));
            }
            self.conclude(event);
        }
        result
    }

    #[inline]
    pub(super) fn expect_sets(
        &self,
        ps: Handle,
        fs: Option<Handle>,
        os: Option<Handle>,
    ) -> Result<()> {
        self.expect_set(SetKind::Particles, ps)?;
        fs.map_or(Ok(()), |set| self.expect_set(SetKind::Forces, set))?;
        os.map_or(Ok(()), |set| self.expect_set(SetKind::Objects, set))
    }

    /// The iteration alone. Whatever it returns, each event must then be concluded.
    pub(crate) fn iterate(
        &mut self,
        system: Handle,
        forces: Option<Handle>,
        objects: Option<Handle>,
        script: &mut ScriptForce,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        self.allow_iteration()?;
        self.expect_sets(system, forces, objects)?;
        let dt = self.mod_states[self.current_mod].dt;
        if (dt as f32) < f32::MIN_POSITIVE {
            return Ok(());
        }
        let job =
            Iteration { system, forces, objects, dt, time: self.time(), sources: !self.stopped };
        job.run(&mut self.world, None, script, events)?;

        let system = &self.world.systems[&system];
        self.canvas.follow(system, dt)?;
        let lost = system.lost > 0;
        if let Some(set) = objects.map(|set| &self.world.object_sets[&set]) {
            let has_idle_curve = set.sources_of(job.system).any(|s| s.template.has_idle_curve());
            let has_late_burst = self.world.period.is_some_and(|(_, seconds)| {
                set.sources_of(job.system).any(|source| source.timeline.has_late_burst(seconds))
            });
            self.warn_of_idle_curve(has_idle_curve);
            if has_late_burst {
                self.warn_once(LATE_BURST);
            }
        }
        self.warn_of_lost(lost);
        Ok(())
    }

    pub(super) fn warn_of_lost(&mut self, lost: bool) {
        if lost {
            self.warn_once("some particles stopped being finite, and were removed");
        }
    }

    /// How an event's callbacks start; `None` if an earlier one has removed the particle.
    #[inline]
    pub(crate) fn scope_for(&self, event: &Event) -> Option<ScopeKind<'static>> {
        let (block, lane) =
            self.world.systems.get(&event.system)?.particles.find(event.particle)?;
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
            system.particles.remove(event.particle);
        }
    }
}
