//! One iteration of one system: forces, travel, deaths and births, in the contract's order.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::stepper::Stepper;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::LANES;
use crate::base::parallel;
use crate::sim::collision::obstacles::{ObstacleGroups, Obstacles};
use crate::sim::emitter::{BirthSchedule, Carrier};
use crate::sim::event::Event;
use crate::sim::force::{BoundForce, ForceStep, Scope, ScriptForce};
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::spawn::batch::SourceSweep;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::system::{Registry, System};
use crate::sim::world::World;
use crate::sim::world::object_set::{Moves, ObjectSet};

/// Roughly the nanoseconds that a particle takes with no force or object.
const BASE_COST: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    pub system: Handle,
    pub forces: Option<Handle>,
    pub objects: Option<Handle>,
    pub dt: f64,
    /// Effect time.
    pub time: f64,
    /// Whether sources give birth; emitters always do.
    pub sources: bool,
}

impl World {
    /// Runs an iteration over sets that exist, and adds its events, oldest particle first. Only the
    /// time or memory limit can fail it, and even then `events` names every particle left dying.
    pub fn iterate(
        &mut self,
        job: &Iteration,
        script: &mut ScriptForce,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let mut report = StepReport::default();
        let result = self.run(job, script, &mut report);
        // Stable, so that one particle's impacts stay in order, and ahead of its death.
        report.events.sort_by_key(|event| event.particle);
        *events = report.events;
        result
    }

    fn run(
        &mut self,
        job: &Iteration,
        script: &mut ScriptForce,
        report: &mut StepReport,
    ) -> Result<()> {
        self.note_use(job.system, [job.forces, job.objects])?;
        let Some(system) = self.systems.get_mut(&job.system) else { return Ok(()) };
        system.particles.blocks.first().inspect(|block| block.prefetch());
        let mut objects = job.objects.and_then(|set| self.object_sets.get_mut(&set));
        let seen = objects.as_mut().map_or(Moves::default(), |set| set.catch_up(job.system));
        let groups = objects.as_mut().map_or(ObstacleGroups::default(), |set| set.obstacles(seen));
        let (solid, (avoided, lookahead)) = (groups.solid(), groups.avoided());
        let moves = job.objects.zip(objects.as_ref().map(|set| set.moves().of_obstacles));
        self.last_travel = moves.filter(|_| solid.travel());
        moves.inspect(|now| system.late.rewind(&mut system.particles, *now, &solid));

        let clock = system.particles.clock;
        let first_in_tick = system.last_tick.is_none_or(|(tick, _)| tick != self.tick);
        if first_in_tick {
            system.last_tick = Some((self.tick, clock));
        }
        system.iterations += 1;
        let key = system.key.with(system.iterations);
        let step = ForceStep::new(job.dt, clock, job.time, key, solid, &self.budget);
        let force_set = job.forces.and_then(|set| self.force_sets.get_mut(&set));
        let mut forces = force_set.map_or(Vec::new(), |set| set.bind(job.system, step));
        // Steering comes between the forces and the move.
        let fused = if avoided.is_empty() {
            BoundForce::defer(&mut forces)
        } else {
            FusedVelocityStep::NONE
        };
        let stepper = Stepper {
            dt: job.dt as f32,
            clock: clock + job.dt,
            applied: forces
                .iter()
                .rposition(|f| f.reach() == Scope::System)
                .map_or(0, |last| last + 1),
            forces: &forces,
            fused,
            keep_unforced: !solid.is_empty()
                && (!avoided.is_empty() || forces.iter().any(BoundForce::pushes)),
            solid,
            avoided,
            lookahead,
            keep_previous: first_in_tick && self.registry.interpolating,
            keep_origins: !self.registry.restorers.is_empty(),
            events: EventFilter::of(system),
        };

        system.particles.compact();
        let began = system.elapsed_in(self.tick);
        let mut waiting =
            system.waiting.take(&mut system.particles, self.tick, began..began + job.dt);
        let result = apply_early_forces(&stepper, system, script);
        if result.is_ok() {
            *report = advance(&stepper, system);
            system.particles.clock = stepper.clock;
        }
        if !waiting.is_empty() {
            let (seconds, count) = (system.particles.clock - clock, &mut system.particles.count);
            for block in &mut waiting {
                block.delay(seconds);
                *count += block.living.count();
                stepper.end(block, report);
            }
            system.particles.put_back(waiting);
        }
        count_deaths(system, report);
        result.and(self.budget.check())?;

        let (next_handle, tail) =
            (system.next_handle(), system.particles.blocks.len().saturating_sub(1));
        if let Some(set) = objects.filter(|_| job.sources) {
            flow_sources(set, seen, job, system, &mut self.registry, &solid, report)?;
        }
        let emitters = Emitters { job, tick: self.tick, until: began + job.dt, solid };
        emitters.flow(&mut self.systems, &mut self.registry, report)?;
        // Forces that kill take newborns too.
        if let Some(system) =
            self.systems.get_mut(&job.system).filter(|s| s.next_handle() != next_handle)
        {
            system.particles.blocks[tail..].iter_mut().for_each(|block| stepper.end(block, report));
            count_deaths(system, report);
        }
        report.account(&self.budget);
        self.budget.check()
    }
}

/// A force that looks at the whole system needs those before it to be done everywhere.
fn apply_early_forces(
    stepper: &Stepper,
    system: &mut System,
    script: &mut ScriptForce,
) -> Result<()> {
    if stepper.applied == 0 {
        return Ok(());
    }
    let particles = &mut system.particles;
    parallel::for_each(&mut particles.blocks, BASE_COST * LANES as f32, |_, block| {
        stepper.begin(block, None);
    });
    for force in &stepper.forces[..stepper.applied] {
        if force.reach() == Scope::System {
            force.apply_to_system(particles, script)?;
        } else {
            parallel::for_each(&mut particles.blocks, force.cost() * LANES as f32, |_, block| {
                force.apply(block)
            });
        }
        particles.budget.check()?;
    }
    Ok(())
}

fn advance(stepper: &Stepper, system: &mut System) -> StepReport {
    let forces: f32 = stepper.forces[stepper.applied..].iter().map(BoundForce::cost).sum();
    let cost = BASE_COST + forces + stepper.solid.cost() + 4.0 * stepper.avoided.cost();
    let budget = &system.particles.budget;
    let run = |_, blocks: &mut [Box<Block>]| stepper.advance(blocks, budget);
    parallel::in_runs(&mut system.particles.blocks, cost * LANES as f32, &run, &StepReport::then)
}

fn count_deaths(system: &mut System, report: &mut StepReport) {
    let (died, lost) = (std::mem::take(&mut report.died), std::mem::take(&mut report.lost));
    system.particles.count -= died + lost;
    system.particles.has_gaps |= died + lost > 0;
    system.lost += lost as u64;
}

fn flow_sources(
    set: &mut ObjectSet,
    seen: Moves,
    job: &Iteration,
    system: &mut System,
    registry: &mut Registry,
    solid: &Obstacles,
    report: &mut StepReport,
) -> Result<()> {
    set.flow(job.system, seen, |source, from, fraction| {
        let (total, to) = (*fraction + source.birth_rate() * job.dt, &source.placement);
        let schedule = BirthSchedule::between(*fraction..total, 0.0..1.0);
        *fraction = total.fract();
        if schedule.count == 0 {
            return Ok(());
        }
        let source_sweep =
            SourceSweep { source, from: &from.shape, to: &to.shape, seconds: job.dt as f32 };
        system.flow(&source_sweep, [(schedule, [from.offset, to.offset])], registry, solid, report)
    })
}

/// What the emitters of one iteration share.
struct Emitters<'a> {
    job: &'a Iteration,
    tick: u64,
    /// How far into the tick the iteration goes.
    until: f64,
    solid: Obstacles<'a>,
}

impl Emitters<'_> {
    /// Gives the births of the outcome's carriers, and then of those that are born as carriers.
    #[inline]
    fn flow(
        &self,
        systems: &mut FxHashMap<Handle, System>,
        registry: &mut Registry,
        report: &mut StepReport,
    ) -> Result<()> {
        let (dt, mut fed) = (self.job.dt, FxHashSet::default());
        while !report.carriers.is_empty() {
            let carriers = std::mem::take(&mut report.carriers);
            let are_alike = |a: &Carrier, b: &Carrier| {
                Arc::ptr_eq(&a.emitter, &b.emitter) && a.system == b.system
            };
            for alike in carriers.chunk_by(are_alike) {
                let Some(target) = systems.get_mut(&alike[0].target()) else { continue };
                let (source, first) = (&alike[0].emitter.source, target.next_handle().0);
                let shape = &source.placement.shape;
                let source_sweep =
                    SourceSweep { source, from: shape, to: shape, seconds: dt as f32 };
                let schedules = alike.iter().map(|carrier| carrier.births(dt));
                target.flow(&source_sweep, schedules, registry, &self.solid, report)?;
                target.particles.budget.check()?;

                let (elapsed, mut until) = (target.elapsed_in(self.tick), self.until);
                if elapsed + dt / 4.0 < until {
                    // The top level has no ticks to pair iterations by, so only the last counts.
                    if self.tick == 0 {
                        until = elapsed + dt;
                        if fed.insert(target.handle) {
                            target.waiting.release(self.job.system);
                        }
                    }
                    let ids = first..target.next_handle().0;
                    target.waiting.add(ids, self.job.system, self.tick, until);
                }
            }
        }
        Ok(())
    }
}
