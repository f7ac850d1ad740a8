//! One iteration of one system: forces, travel, deaths and births, in the contract's order.

use super::births::Births;
use super::members::CrowdMembers;
use super::stepper::Stepper;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::LANES;
use crate::base::parallel;
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::collision::nearby::Nearby;
use crate::sim::collision::obstacles::{ObstacleGroups, Obstacles};
use crate::sim::collision::sweep::Sweep;
use crate::sim::event::Event;
use crate::sim::force::{BoundForce, ForceStep, Scope, ScriptForce};
use crate::sim::kernel::KernelTime;
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::spawn::spawner::{BirthObstacles, Spawner};
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::{Particles, clock_step};
use crate::sim::storage::prefetch::Use;
use crate::sim::storage::system::System;
use crate::sim::world::World;
use crate::sim::world::environment::{OuterForce, Surrounding};
use crate::sim::world::object_set::Moves;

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

impl Iteration {
    /// Runs it over sets that exist, and gives its events, oldest particle first. Only the time or
    /// memory limit can fail it, and even then `events` names every particle left dying.
    pub fn run(
        &self,
        world: &mut World,
        crowd: Option<&mut CrowdMembers>,
        script: &mut ScriptForce,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let mut report = StepReport::default();
        let result = self.step(world, crowd, script, &mut report);
        // The sort is stable, so one particle's impacts stay in order, and ahead of its death.
        report.events.sort_by_key(|event| event.particle);
        *events = report.events;
        result
    }

    fn step(
        &self,
        world: &mut World,
        crowd: Option<&mut CrowdMembers>,
        script: &mut ScriptForce,
        report: &mut StepReport,
    ) -> Result<()> {
        world.note_use(self.system, [self.forces, self.objects])?;
        let systems = world.systems.len();
        let Some(system) = world.systems.get_mut(&self.system) else { return Ok(()) };
        world.prefetcher.note(system, Use::Iterate, systems);

        let mut objects = self.objects.and_then(|set| world.object_sets.get_mut(&set));
        let seen = objects.as_mut().map_or(Moves::default(), |set| set.catch_up(self.system));
        let mut groups =
            objects.as_mut().map_or(ObstacleGroups::default(), |set| set.obstacles(seen));
        let moves = self.objects.zip(objects.as_ref().map(|set| set.moves().of_obstacles));
        world.last_travel = moves.filter(|_| groups.solid().travel());
        world.last_travel.inspect(|moves| rewind_late_births(system, *moves, &groups.solid()));

        let first_in_tick = system.begin_iteration(world.tick);
        let (clock, began) = (system.particles.clock, system.elapsed_in(world.tick));
        let (was_settled, nearby) = (world.nearby.is_settled, &mut world.nearby);
        nearby.is_settled |= !first_in_tick;
        self.gather(nearby, &mut groups, system);
        let (solid, (avoided, lookahead)) = (groups.solid(), groups.avoided());

        let time =
            KernelTime { time: self.time, dt: self.dt, origin: world.pose.position.as_vec3() };
        let step = ForceStep::new(
            time,
            clock,
            [system.key.with(system.iterations), system.key],
            solid,
            &world.budget,
        );
        let step = ForceStep { period: world.period.map_or(0.0, |(_, seconds)| seconds), ..step };
        let (mut forces, prepared) = (Vec::new(), prepare_anew(&world.surroundings, &step));
        let (pose, members) =
            (Some(&world.pose).filter(|pose| **pose != Pose::IDENTITY), crowd.as_deref());
        if let Some(set) = self.forces.and_then(|set| world.force_sets.get_mut(&set)) {
            for (branch, force) in set.bind(self.system, step, pose) {
                let force = forces.push_mut(force);
                members.inspect(|all| {
                    force.set_members(|slot| {
                        all.step(system, slot, |seed| world.keys.key(seed, branch))
                    })
                });
            }
        }
        for (index, outer) in world.surroundings.iter().enumerate() {
            for (key, force) in outer.forces(prepared.get(index).map(Vec::as_slice), step) {
                let force = forces.push_mut(force);
                members.inspect(|all| force.set_members(|slot| all.step(system, slot, |_| key)));
            }
        }

        // What is nearby is known only once all the forces have acted. Steering comes between them and the move.
        let is_open = nearby.is_partial();
        let fused = (avoided.is_empty() && !is_open).then(|| BoundForce::fuse(&mut forces));
        let stepper = Stepper {
            dt: self.dt as f32,
            seconds: self.dt,
            clock: clock + clock_step(self.dt),
            applied: forces
                .iter()
                .rposition(|f| is_open || f.scope() == Scope::System)
                .map_or(0, |last| last + 1),
            forces: &forces,
            fused: fused.unwrap_or(FusedVelocityStep::NONE),
            keep_unforced: is_open
                || !solid.is_empty()
                    && (!avoided.is_empty() || forces.iter().any(BoundForce::pushes)),
            solid,
            avoided,
            lookahead,
            keep_previous: first_in_tick && world.registry.interpolating,
            keep_origins: !world.registry.restorers.is_empty(),
            events: EventFilter::of(system),
        };
        system.particles.compact();
        let waiting =
            system.waiting.take(&mut system.particles, world.tick, began..began + self.dt);
        let mut later = groups.clone();
        let result = apply_early_forces(&stepper, system, script).map(|()| {
            self.gather(nearby, &mut later, system);
            let (solid, (avoided, lookahead)) = (later.solid(), later.avoided());
            *report = advance(&Stepper { solid, avoided, lookahead, ..stepper }, system);
        });
        restore_waiting(&stepper, system, waiting, clock, report);
        count_deaths(system, report);
        result.and(world.budget.check())?;

        if world.period.is_some() {
            system.stream = system.key.with(u64::MAX - 2).with(system.iterations).stream();
        }
        let (next_handle, tail) =
            (system.next_handle(), system.particles.blocks.len().saturating_sub(1));
        let (kernels, obstacles) =
            (&world.changed_kernels, BirthObstacles { groups: later, nearby });
        let mut births = Births {
            time,
            tick: world.tick,
            density: world.density,
            loop_length: world.period.map(|(_, seconds)| seconds),
            kernels,
            until: began + self.dt,
            obstacles,
        };
        let spawner = Spawner { system, registry: &mut world.registry, kernels, time };
        match (objects.filter(|_| self.sources), crowd) {
            (Some(set), None) => births.of_sources(set, seen, spawner, report)?,
            (Some(set), Some(crowd)) => births.of_members(set, crowd, spawner, report)?,
            (None, _) => {}
        }
        births.of_emitters(self.system, &mut world.systems, &mut world.registry, report)?;
        world.nearby.is_settled = was_settled;

        // Forces that kill apply to the newborns too.
        if let Some(system) = world.systems.get_mut(&self.system) {
            system.particles.spare.clear();
            if system.next_handle() != next_handle {
                system.particles.blocks[tail..]
                    .iter_mut()
                    .for_each(|block| stepper.end(block, report));
                count_deaths(system, report);
            }
        }
        report.account(&world.budget);
        world.budget.check()
    }

    /// Adds the obstacles of the environment that the system's particles may meet.
    #[inline]
    fn gather(
        &self,
        nearby: &mut Nearby,
        groups: &mut ObstacleGroups,
        System { particles, .. }: &System,
    ) {
        if !nearby.is_empty() {
            let reach = |seconds| {
                particles
                    .blocks
                    .iter()
                    .map(|block| block.motion.reach(block.living, seconds))
                    .fold(Bounds::EMPTY, Bounds::union)
            };
            nearby.gather(groups, self.dt as f32, reach, false, &particles.budget);
        }
    }
}

/// Copies of the environments' forces, if they were prepared for a step of another length.
#[inline]
fn prepare_anew(surroundings: &[Surrounding], step: &ForceStep) -> Vec<Vec<OuterForce>> {
    let copy = |Surrounding { environment, .. }: &Surrounding| {
        let (mut forces, time) = (environment.forces.clone(), environment.time);
        forces.iter_mut().for_each(|outer| {
            outer.force.prepare(&ForceStep { time: time.time, origin: time.origin, ..*step })
        });
        forces
    };
    if surroundings.iter().all(|outer| outer.environment.time.dt == step.seconds) {
        Vec::new()
    } else {
        surroundings.iter().map(copy).collect()
    }
}

/// A force that reads the whole system needs the forces before it applied to every block first.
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
        if force.scope() == Scope::System {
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

/// Takes every block through the step, on as many threads as it is worth.
fn advance(stepper: &Stepper, system: &mut System) -> StepReport {
    let forces: f32 = stepper.forces[stepper.applied..].iter().map(BoundForce::cost).sum();
    let cost = BASE_COST + forces + stepper.solid.cost() + 4.0 * stepper.avoided.cost();
    let Particles { blocks, budget, clock, .. } = &mut system.particles;
    let run = |_, blocks: &mut [Box<Block>]| stepper.advance(blocks, budget);
    *clock = stepper.clock;
    parallel::in_runs(blocks, cost * LANES as f32, &run, &StepReport::then)
}

/// Puts back the blocks that sat out a step which began at `clock`.
#[inline]
fn restore_waiting(
    stepper: &Stepper,
    system: &mut System,
    mut waiting: Vec<Box<Block>>,
    clock: f64,
    report: &mut StepReport,
) {
    if waiting.is_empty() {
        return;
    }
    let particles = &mut system.particles;
    for block in &mut waiting {
        block.delay(particles.clock - clock);
        particles.count += block.living.count();
        stepper.end(block, report);
    }
    particles.put_back(waiting);
}

fn count_deaths(system: &mut System, report: &mut StepReport) {
    let (died, lost) = (std::mem::take(&mut report.died), std::mem::take(&mut report.lost));
    system.particles.count -= died + lost;
    system.particles.has_gaps |= died + lost > 0;
    system.lost += lost as u64;
    system.shares.iter_mut().for_each(|shares| shares.remove(&mut report.gone));
}

/// Callbacks added some particles after the obstacles had travelled, and this system is about to
/// see that same travel. To keep those particles on their side of each obstacle, the obstacles first
/// travel back and push them.
#[cold]
fn rewind_late_births(system: &mut System, moves: (Handle, u64), solid: &Obstacles) {
    for particle in system.late.take(moves) {
        if let Some((block, lane)) = system.particles.find_mut(particle) {
            let from = block.motion.position.get(lane);
            let end = Sweep::resting(from).resolve(&solid.reversed(), None);
            block.motion.position.set(lane, end.killed.map_or(end.position, |_| from));
        }
    }
}
