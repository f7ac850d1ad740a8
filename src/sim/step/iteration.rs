//! One iteration of one system, for all the rows that are due: forces, travel, deaths and births,
//! in the contract's order.

use smallvec::SmallVec;

use super::binding::{Binder, ForceLedger, Tables, prepare_anew};
use super::births::{BirthTargets, Births, SourceLedger};
use super::family;
use super::obstacles::{Scenery, rewind_late_births};
use super::stepper::Stepper;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::LANES;
use crate::base::parallel;
use crate::sim::collision::layers::Layers;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::force::{BoundForce, ForceStep, Scope, ScriptForce};
use crate::sim::kernel::KernelTime;
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::spawn::spawner::Spawner;
use crate::sim::storage::block::{Block, HeadStart};
use crate::sim::storage::motion::FusedVelocityStep;
use crate::sim::storage::particles::{Particles, clock_step};
use crate::sim::storage::prefetch::Use;
use crate::sim::storage::rows::{ROWS, RowSet};
use crate::sim::storage::system::System;
use crate::sim::world::World;
use crate::sim::world::environment::ALL_INSTANCES;
use crate::sim::world::object_set::Moves;

/// Roughly the nanoseconds that a particle takes with no force or object.
const BASE_COST: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Iteration {
    /// A particle system, or a gas.
    pub system: Handle,
    pub forces: Option<Handle>,
    pub objects: Option<Handle>,
    pub dt: f64,
}

impl Iteration {
    /// Runs it over sets that exist. Its report has the events row by row, oldest particle first.
    /// Only the time or memory limit can fail it, and even then those name every particle left
    /// dying.
    pub fn run(&self, world: &mut World, script: &mut ScriptForce) -> (StepReport, Result<()>) {
        let mut report = StepReport::new();
        let mut tables = Tables::new();
        let result = match world.gases.contains_key(&self.system) {
            true => self.step_gas(world, &mut tables),
            false => self.step(world, &mut tables, script, &mut report),
        };
        tables.recycle();
        // The sort is stable, so one particle's impacts stay in order, and ahead of its death.
        report.events.sort_by_key(|event| (event.row, event.particle));
        (report, result)
    }

    fn step(
        &self,
        world: &mut World,
        tables: &mut Tables,
        script: &mut ScriptForce,
        report: &mut StepReport,
    ) -> Result<()> {
        world.note_use(self.system, [self.forces, self.objects])?;
        let systems = world.systems.len();
        let period = world.loop_length();
        let due = world.due;
        let Some(system) = world.systems.get_mut(&self.system) else { return Ok(()) };
        world.prefetcher.note(system, Use::Iterate, systems);
        let first_in_round = system.begin_iteration(world.round, due, self.dt);
        let clock = system.particles.clock;
        let began = system.elapsed_in(world.round);

        let mut objects = self.objects.and_then(|set| world.object_sets.get_mut(&set));
        let seen = objects.as_mut().map_or(Moves::default(), |set| set.catch_up(self.system));
        let own = &objects.as_mut().map_or(ObstacleGroups::default(), |set| set.obstacles(seen));
        let travels = [first_in_round, first_in_round && !world.are_surroundings_settled];
        let scenery = Scenery {
            own,
            poses: &world.poses,
            surroundings: &world.surroundings,
            placements: &world.placements,
            travels,
        };
        let game = scenery.game(&world.rows);
        system.subscribed.game = game.is_some_and(|game| !game.link.ids.is_empty());
        let solid = &Layers { game, ..scenery.layers(ObstacleGroups::solid) };
        let avoided = &scenery.layers(ObstacleGroups::avoided);
        world.last_travel = solid.travel().then(|| {
            // Other layers travel once in each round.
            let round = if solid.others.is_empty() { 0 } else { world.round << 32 };
            (
                self.objects.unwrap_or(ALL_INSTANCES),
                objects.as_ref().map_or(0, |set| set.moves().of_obstacles) ^ round,
            )
        });
        world.last_travel.inspect(|travel| rewind_late_births(system, *travel, solid));

        let rows = &world.rows[..];
        let poses = &world.poses;
        let time = KernelTime {
            time: rows[0].time(),
            dt: self.dt,
            origin: poses.pose(0).position.as_vec3(),
        };
        let step = ForceStep {
            clock,
            is_by_row: rows.len() > 1,
            inputs: &world.inputs,
            airs: &world.airs,
            ..ForceStep::new(time, period, solid, &world.budget)
        };
        let prepared = prepare_anew(&world.surroundings, &step);
        let mut binder = Binder::new((self.system, &system.shares), rows, due, tables);
        if let Some(set) = self.forces.and_then(|set| world.force_sets.get_mut(&set)) {
            let ledger = ForceLedger {
                clocks: &mut world.clocks,
                entities: &world.entities,
                keys: &world.keys,
            };
            binder.add_set(set, step, ledger, poses);
        }
        let has_outer_forces =
            binder.add_surroundings(&world.surroundings, &prepared, step, &world.placements);
        let mut forces = binder.finish();
        let is_fluid = forces.iter().any(BoundForce::moves_particles);
        if is_fluid {
            forces.sort_by_key(BoundForce::moves_particles);
        }

        // Steering comes between the forces and the move. An environment's forces may have to be
        // turned for some row, which must not change how the others' are rounded.
        let fused =
            (avoided.is_empty() && !has_outer_forces).then(|| BoundForce::fuse(&mut forces));
        let stepper = Stepper {
            dt: self.dt as f32,
            seconds: self.dt,
            clock: clock + clock_step(self.dt),
            applied: forces
                .iter()
                .rposition(|force| force.scope() == Scope::System)
                .map_or(0, |last| last + 1),
            forces: &forces,
            fused: fused.unwrap_or(FusedVelocityStep::NONE),
            keep_unforced: is_fluid
                || !solid.is_empty()
                    && (!avoided.is_empty() || forces.iter().any(BoundForce::pushes)),
            solid,
            avoided,
            lookahead: scenery.lookahead(),
            keep_previous: first_in_round && world.registry.interpolating,
            keep_origins: !world.registry.restorers.is_empty(),
            events: EventFilter::of(system).in_step(self.dt, clock + clock_step(self.dt)),
        };
        let ahead = take_those_ahead(&mut system.particles, world.round, began + self.dt / 2.0);
        let result = apply_early_forces(&stepper, &mut system.particles, due, script);
        if result.is_ok() {
            std::mem::replace(report, advance(&stepper, &mut system.particles)).recycle();
        }
        put_back(&stepper, &mut system.particles, ahead, clock, report);
        report.count_deaths(system);
        family::follow(&stepper, system, &mut world.registry.mounts, report);
        result?;
        world.budget.check()?;

        for row in due.iter().take_while(|_| period > 0.0) {
            let share = &mut system.shares[row];
            share.stream = share.key.with(u64::MAX - 2).with(share.iterations).stream();
        }
        let before = newest(&system.particles.blocks);
        let births =
            Births { dt: self.dt, loop_length: world.period.map(|(_, seconds)| seconds), solid };
        if let Some((name, set)) = self.objects.zip(objects).filter(|(_, set)| set.has_sources()) {
            let mut spawner = Spawner {
                system,
                skins: &world.skins,
                registry: &mut world.registry,
                kernels: &world.changed_kernels,
                rows,
                inputs: &world.inputs,
                airs: &world.airs,
                poses,
                dt: self.dt,
            };
            let mut sources = SourceLedger {
                progress: &mut world.progress,
                entities: &world.entities,
                travels: first_in_round,
            };
            let mut sharing = due;
            for ((_, row), own) in world
                .own_sets
                .range_mut((name, 0)..(name, ROWS))
                .filter(|((_, row), _)| due.has(*row))
            {
                let seen = own.catch_up(self.system);
                births.of_sources(
                    own,
                    seen,
                    RowSet::only(*row),
                    &mut sources,
                    &mut spawner,
                    report,
                )?;
                sharing.set(*row, false);
            }
            births.of_sources(set, seen, sharing, &mut sources, &mut spawner, report)?;
        }
        let head_start =
            HeadStart { round: world.round, until: began + self.dt, carriers: self.system };
        let mut targets = BirthTargets {
            systems: &mut world.systems,
            registry: &mut world.registry,
            kernels: &world.changed_kernels,
            rows,
            inputs: &world.inputs,
            airs: &world.airs,
            poses,
            fed: SmallVec::new(),
        };
        // A birth can lead to a death, and that to more births, as far down as emitters are within each other.
        loop {
            births.of_emitters(head_start, &mut targets, report)?;
            if let Some(system) = targets.systems.get_mut(&self.system) {
                end_newborns(&stepper, system, before, report);
            }
            family::kill_orphans(
                targets.systems,
                &mut targets.registry.mounts,
                due,
                stepper.events.step,
                report,
            );
            if report.carriers.is_empty() {
                break;
            }
        }
        if let Some(game) = game.filter(|_| !report.contacts.is_empty()) {
            game.report(report.contacts.drain(..));
        }
        report.account(&world.budget);
        Ok(world.budget.check()?)
    }
}

/// The index of the last block, and the id in its last lane.
fn newest(blocks: &[Box<Block>]) -> (usize, Option<u64>) {
    (blocks.len().saturating_sub(1), blocks.last().map(|block| block.ids[block.len.max(1) - 1]))
}

/// Applies the forces that kill to those that are newer than `before`.
fn end_newborns(
    stepper: &Stepper,
    system: &mut System,
    before: (usize, Option<u64>),
    report: &mut StepReport,
) {
    let Particles { blocks, spare, .. } = &mut system.particles;
    spare.truncate(usize::from(blocks.len() > 1));
    if before != newest(blocks) {
        blocks.iter_mut().skip(before.0).for_each(|block| stepper.end(block, report));
        report.count_deaths(system);
    }
}

/// A force that reads the whole system needs the forces before it applied to every block first.
fn apply_early_forces(
    stepper: &Stepper,
    particles: &mut Particles,
    due: RowSet,
    script: &mut ScriptForce,
) -> Result<()> {
    if stepper.applied == 0 {
        return Ok(());
    }
    parallel::for_each(&mut particles.blocks, BASE_COST * LANES as f32, |_, block| {
        stepper.begin(block, None);
    });
    for force in &stepper.forces[..stepper.applied] {
        if force.scope() == Scope::System {
            force.apply_to_system(particles, due, script)?;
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
fn advance(stepper: &Stepper, particles: &mut Particles) -> StepReport {
    let forces: f32 = stepper.forces[stepper.applied..].iter().map(BoundForce::cost).sum();
    let cost = BASE_COST + forces + stepper.solid.cost() + 4.0 * stepper.avoided.cost();
    // A game's physics is called on the game's own thread.
    let cost = if stepper.solid.physics().is_some() { 0.0 } else { cost };
    let Particles { blocks, budget, clock, .. } = particles;
    let run = |_, blocks: &mut [Box<Block>]| stepper.advance(blocks, budget);
    *clock = stepper.clock;
    parallel::in_runs(blocks, cost * LANES as f32, &run, &StepReport::then)
}

/// Readies the blocks for a step whose middle is so far into a round. It takes out, with their
/// places, those that have already lived through most of it.
fn take_those_ahead(
    particles: &mut Particles,
    round: u64,
    middle: f64,
) -> Vec<(usize, Box<Block>)> {
    let mut ahead = Vec::new();
    if !particles.has_head_starts {
        particles.compact();
        return ahead;
    }
    particles.end_head_starts(|start| start.round == round && start.until > middle);
    particles.compact();
    for place in (0..particles.blocks.len()).rev() {
        if particles.blocks[place].head_start.is_some() {
            let block = particles.blocks.remove(place);
            particles.count -= block.living.count();
            ahead.push((place, block));
        }
    }
    ahead
}

/// Puts back the blocks that sat out a step which began at `clock`.
fn put_back(
    stepper: &Stepper,
    particles: &mut Particles,
    ahead: Vec<(usize, Box<Block>)>,
    clock: f64,
    report: &mut StepReport,
) {
    for (place, mut block) in ahead.into_iter().rev() {
        block.delay(particles.clock - clock);
        particles.count += block.living.count();
        stepper.end(&mut block, report);
        particles.blocks.insert(place, block);
    }
}
