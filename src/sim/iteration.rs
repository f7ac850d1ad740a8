//! One iteration of one system: forces, travel, deaths and births, in the contract's order.

use std::sync::Arc;

use glam::DVec3;

use super::birth::{Schedule, birth_rate};
use super::block::Block;
use super::brood::Spring;
use super::event::Event;
use super::force::{Bound, Reach, ScriptForce, Step};
use super::motion::Drift;
use super::object_set::ObjectSet;
use super::obstacles::{Layer, Obstacles};
use super::outcome::{Carrier, Outcome, Reporter};
use super::parallel;
use super::step::Stepper;
use super::system::{Registry, System};
use super::world::World;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::LANES;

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
        let mut outcome = Outcome::default();
        let result = self.run(job, script, &mut outcome);
        // Stable, so that one particle's impacts stay in order, and ahead of its death.
        outcome.events.sort_by_key(|event| event.particle);
        *events = outcome.events;
        result
    }

    fn run(
        &mut self,
        job: &Iteration,
        script: &mut ScriptForce,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let Some(system) = self.systems.get_mut(&job.system) else { return Ok(()) };
        system.particles.blocks.first().inspect(|block| block.prefetch());
        let mut objects = job.objects.and_then(|set| self.object_sets.get_mut(&set));
        let layers = objects.as_mut().map(|set| set.obstacles(job.system, &self.budget));
        let layers = borrow_layers(&layers);
        let (solid, (avoided, horizon)) = (Obstacles::solid(layers), Obstacles::avoided(layers));

        let clock = system.particles.clock;
        let first_in_tick = system.last_tick.is_none_or(|(tick, _)| tick != self.tick);
        if first_in_tick {
            system.last_tick = Some((self.tick, clock));
        }
        system.iterations += 1;
        let key = system.key.with(system.iterations);
        let step = Step::new(job.dt, clock, job.time, key, solid, &self.budget);
        let force_set = job.forces.and_then(|set| self.force_sets.get_mut(&set));
        let mut forces = force_set.map_or(Vec::new(), |set| set.bind(job.system, step));
        // Steering comes between the forces and the move.
        let drift = if avoided.is_empty() { Bound::defer(&mut forces) } else { Drift::NONE };
        let stepper = Stepper {
            dt: job.dt as f32,
            clock: clock + job.dt,
            applied: forces
                .iter()
                .rposition(|f| f.reach() == Reach::System)
                .map_or(0, |last| last + 1),
            forces: &forces,
            drift,
            keep_unforced: !solid.is_empty()
                && (!avoided.is_empty() || forces.iter().any(Bound::pushes)),
            solid,
            avoided,
            horizon,
            keep_previous: first_in_tick && self.registry.interpolating,
            reporter: Reporter::of(system),
        };

        system.particles.tidy();
        apply_early_forces(&stepper, system, script)?;
        *outcome = advance(&stepper, system);
        system.particles.clock = stepper.clock;
        settle_accounts(system, outcome);
        self.budget.check()?;

        let (horizon, tail) = (system.horizon(), system.particles.blocks.len().saturating_sub(1));
        if let Some(set) = objects {
            flow_sources(set, job, system, &mut self.registry, &solid, outcome)?;
        }
        let carriers = std::mem::take(&mut outcome.carriers);
        for alike in carriers.chunk_by(|a, b| Arc::ptr_eq(&a.emitter, &b.emitter)) {
            let emitter = &alike[0].emitter;
            if let Some(target) = self.systems.get_mut(&emitter.system.unwrap_or(job.system)) {
                let (source, shape) = (&emitter.source, &emitter.source.placement.shape);
                let spring = Spring { source, from: shape, to: shape, seconds: job.dt as f32 };
                let journeys = alike.iter().map(|carrier| journey(carrier, job.dt));
                target.flow(&spring, journeys, &mut self.registry, &solid, outcome)?;
            }
        }
        // A newborn can be past its lifetime already.
        if let Some(system) = self.systems.get_mut(&job.system).filter(|s| s.horizon() != horizon) {
            system.particles.blocks[tail..]
                .iter_mut()
                .for_each(|block| stepper.end(block, outcome));
            settle_accounts(system, outcome);
        }
        self.budget.check()
    }
}

fn borrow_layers(layers: &Option<(Arc<Layer>, Option<Layer>)>) -> [Option<&Layer>; 2] {
    layers.as_ref().map_or([None; 2], |(still, restless)| [Some(&**still), restless.as_ref()])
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
        if force.reach() == Reach::System {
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

fn advance(stepper: &Stepper, system: &mut System) -> Outcome {
    let forces: f32 = stepper.forces[stepper.applied..].iter().map(Bound::cost).sum();
    let cost = BASE_COST + forces + stepper.solid.cost() + 4.0 * stepper.avoided.cost();
    let budget = &system.particles.budget;
    let run = |_, blocks: &mut [Box<Block>]| stepper.advance(blocks, budget);
    parallel::in_runs(&mut system.particles.blocks, cost * LANES as f32, &run, &Outcome::then)
}

fn settle_accounts(system: &mut System, outcome: &mut Outcome) {
    let (died, lost) = (std::mem::take(&mut outcome.died), std::mem::take(&mut outcome.lost));
    system.particles.count -= died + lost;
    system.particles.thinned |= died + lost > 0;
    system.lost += lost as u64;
}

fn flow_sources(
    set: &mut ObjectSet,
    job: &Iteration,
    system: &mut System,
    registry: &mut Registry,
    solid: &Obstacles,
    outcome: &mut Outcome,
) -> Result<()> {
    for handle in &set.sources {
        let Some(member) = set.members.get_mut(handle) else { continue };
        let (source, progress) = member.meet(job.system);
        let from = std::mem::replace(&mut progress.from, source.placement);
        if job.sources && source.enabled && source.system.is_none_or(|only| only == job.system) {
            let total = progress.fraction + birth_rate(source) * job.dt;
            let schedule = Schedule::between(progress.fraction, total, 1.0);
            progress.fraction = total.fract();
            let to = &source.placement;
            let spring =
                Spring { source, from: &from.shape, to: &to.shape, seconds: job.dt as f32 };
            system.flow(
                &spring,
                [(schedule, [from.offset, to.offset])],
                registry,
                solid,
                outcome,
            )?;
        }
    }
    Ok(())
}

/// The births that a carrier's emitter gives in this step, and the offsets that it goes between.
fn journey(carrier: &Carrier, dt: f64) -> (Schedule, [DVec3; 2]) {
    // The carrier's age keeps the count, so no fraction needs storing.
    let (source, born) = (&carrier.emitter.source, carrier.age - dt);
    let (rate, until) = (birth_rate(source), carrier.age.min(carrier.lifetime.into()));
    let schedule = Schedule::between(rate * born.max(0.0), rate * until, (until - born) / dt);
    (schedule, [carrier.from, carrier.to].map(|place| place.as_dvec3() - carrier.emitter.anchor))
}
