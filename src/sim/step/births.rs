//! The births of one iteration: from the sources of its object set, and then from emitters.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::error::Result;
use crate::base::handle::{Handle, ModId, PAGE};
use crate::base::random::RandomKey;
use crate::sim::air::Airs;
use crate::sim::carriers::{CarriedBirths, Debtor};
use crate::sim::collision::layers::Layers;
use crate::sim::emitter::Trigger;
use crate::sim::kernel::ChangedKernels;
use crate::sim::object::Object;
use crate::sim::report::StepReport;
use crate::sim::skin::Skins;
use crate::sim::spawn::batch::{DueBirths, SourceSweep};
use crate::sim::spawn::bequest::Bequest;
use crate::sim::spawn::spawner::{Flow, Spawner};
use crate::sim::storage::block::HeadStart;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::inputs::Inputs;
use crate::sim::storage::registry::Registry;
use crate::sim::storage::rows::{Row, RowMap, RowSet, row_of};
use crate::sim::storage::system::System;
use crate::sim::timeline::BirthSchedule;
use crate::sim::world::Entity;
use crate::sim::world::object_set::{Moves, ObjectSet};
use crate::sim::world::progress::{SourcePace, SourceProgress};

/// Tells the chance that thins a source's births from the other random numbers of its system.
const THINNING: u64 = u64::MAX - 3;
/// Likewise for the times of a series.
const SERIES: u64 = u64::MAX - 4;

thread_local! {
    static SCHEDULES: Cell<Vec<BirthSchedule>> = Cell::default();
}

pub struct Births<'a> {
    pub dt: f64,
    /// The seconds of a `Loop`.
    pub loop_length: Option<f64>,
    pub solid: &'a Layers<'a>,
}

/// What a world keeps of its sources.
pub struct SourceLedger<'a> {
    pub progress: &'a mut RowMap<(Handle, Handle), SourceProgress>,
    pub entities: &'a FxHashMap<Handle, (Entity, ModId)>,
    /// Whether their instances travel in this step.
    pub travels: bool,
}

/// The systems that emitters may feed.
pub struct BirthTargets<'a> {
    pub systems: &'a mut FxHashMap<Handle, System>,
    pub registry: &'a mut Registry,
    pub kernels: &'a ChangedKernels,
    pub rows: &'a [Row],
    pub inputs: &'a Inputs,
    pub airs: &'a Airs,
    pub poses: &'a Frames,
    /// Those that this iteration has fed.
    pub fed: SmallVec<[Handle; 4]>,
}

impl Births<'_> {
    /// For some rows that all have this set. `seen` is where its sources were at the system's last
    /// iteration.
    pub fn of_sources(
        &self,
        set: &ObjectSet,
        seen: Moves,
        rows: RowSet,
        sources: &mut SourceLedger,
        spawner: &mut Spawner,
        report: &mut StepReport,
    ) -> Result<()> {
        let system = spawner.system.handle;
        let entities = sources.entities;
        let is_wanted =
            |(system, source)| entities.contains_key(&system) && entities.contains_key(&source);
        let states = spawner.rows;
        let mut others = SCHEDULES.take();
        for (handle, source, from) in set.sources_of(system, seen) {
            let to = &source.placement;
            let sweep = SourceSweep {
                source,
                from,
                to,
                seconds: self.dt as f32,
                frames: Some((spawner.poses, sources.travels)),
                skin: None,
            };
            let progress = sources.progress.of((system, handle), states.len(), is_wanted);
            let pace = SourcePace::of(source, self.dt, self.loop_length);
            let distance = |row| match sweep.poses(row) {
                Some([start, end]) => end.point(to.anchor()).distance(start.point(from.anchor())),
                None => to.anchor().distance(from.anchor()),
            };
            let mut owe = |flow: &mut Flow, rows: RowSet| {
                for row in rows.iter().filter(|row| !states[*row].is_stopped) {
                    let progress = &mut progress[row];
                    let state = &states[row];
                    if let Some(steady) = progress.advance_steadily(&pace) {
                        give(flow, (handle, source), (row, state), progress.number(steady))?;
                        continue;
                    }
                    let key = flow.spawner.system.shares[row].key.with(SERIES).with(handle.0);
                    if let Err(error) = progress.advance(&pace, (distance(row), key), &mut others) {
                        flow.refuse(row, error)?;
                    }
                    for schedule in others.drain(..) {
                        give(flow, (handle, source), (row, state), progress.number(schedule))?;
                    }
                }
                Ok(())
            };
            let mut plain = rows;
            let skins = spawner.skins;
            for ((row, _), skin) in
                skins.iter().filter(|((row, own), _)| *own == handle && rows.has(*row))
            {
                plain.set(*row, false);
                let sweep = SourceSweep { skin: Some((skin, sources.travels)), ..sweep };
                spawner.flow(&sweep, self.solid, report, |flow| owe(flow, RowSet::only(*row)))?;
            }
            spawner.flow(&sweep, self.solid, report, |flow| owe(flow, plain))?;
        }
        SCHEDULES.set(others);
        Ok(())
    }

    /// Runs the emitters of the report's carriers, and then of the carriers that those give birth
    /// to. Their births have a `head_start` in any system that is behind.
    pub fn of_emitters(
        &self,
        head_start: HeadStart,
        targets: &mut BirthTargets,
        report: &mut StepReport,
    ) -> Result<()> {
        if report.carriers.is_empty() {
            return Ok(());
        }
        let BirthTargets { systems, registry, kernels, rows, inputs, airs, poses, fed } = targets;
        let nothing = &Layers::default();
        let mut generation = StepReport::new();
        while !report.carriers.is_empty() {
            std::mem::swap(&mut generation.carriers, &mut report.carriers);
            generation.carriers.sort();
            let carriers = &generation.carriers;
            for (Debtor { emitter, target, .. }, births) in carriers.runs() {
                let Some(system) = systems.get_mut(target) else { continue };
                let source = &emitter.source;
                source.timeline.check_step(self.dt)?;
                let is_first = !fed.contains(target);
                fed.extend(is_first.then_some(*target));
                self.hold_back(system, head_start, is_first, rows[0].tick == 0 && rows.len() == 1);
                let sweep = SourceSweep {
                    source,
                    from: &source.placement,
                    to: &source.placement,
                    seconds: self.dt as f32,
                    frames: None,
                    skin: None,
                };
                let mut spawner = Spawner {
                    system,
                    registry,
                    kernels,
                    rows,
                    airs,
                    inputs,
                    skins: &Skins::new(),
                    poses,
                    dt: self.dt,
                };
                // Births at an event come at the step's end, and have no way to go.
                let is_free = emitter.options.on == Trigger::Path && !emitter.options.attach.any();
                let solid = if is_free { self.solid } else { nothing };
                let round_origin = Some([-emitter.anchor; 2]).filter(|_| emitter.is_framed());
                let result = spawner.flow(&sweep, solid, report, |flow| {
                    flow.expect_parents(&emitter.fields);
                    births.iter().try_for_each(
                        |births @ CarriedBirths { carrier, schedule, offsets, .. }| {
                            let row = row_of(*carrier);
                            let seed = rows[row].seed;
                            let density = rows[row].density_for(source.essential);
                            flow.spawner.registry.note_demand(
                                row,
                                schedule.count,
                                source.essential,
                            );
                            let chance = || {
                                RandomKey::new(seed).with(THINNING).with(carrier % PAGE).chance()
                            };
                            let schedule = &schedule.thinned(density, chance);
                            let bequest = Bequest::of(
                                emitter,
                                births,
                                carriers,
                                &flow.spawner.registry.mounts,
                                self.dt,
                            );
                            let bequest =
                                bequest.as_ref().map(|(bequest, values)| (bequest, *values));
                            flow.give(DueBirths {
                                row,
                                schedule,
                                carried: round_origin.as_ref().or(Some(offsets)),
                                bequest,
                            })
                        },
                    )
                });
                system.particles.head_start = None;
                result?;
                system.particles.budget.check()?;
            }
            generation.carriers.clear();
        }
        generation.recycle();
        Ok(())
    }

    /// If `target` is behind the iterated system, its next births must not age again when it
    /// catches up. `is_first` says that this iteration has not fed it yet.
    fn hold_back(
        &self,
        target: &mut System,
        mut head_start: HeadStart,
        is_first: bool,
        is_top_level: bool,
    ) {
        let elapsed = target.elapsed_in(head_start.round);
        if elapsed + self.dt / 4.0 >= head_start.until {
            return;
        }
        // The top level has no ticks to pair iterations by, so only the last one counts.
        if is_top_level {
            head_start.until = elapsed + self.dt;
        }
        if is_first {
            let is_replaced =
                |earlier: &HeadStart| is_top_level && earlier.carriers == head_start.carriers;
            target.particles.end_head_starts(|earlier| {
                earlier.round == head_start.round && !is_replaced(earlier)
            });
            target.particles.join_tail();
        }
        target.particles.head_start = Some(head_start);
    }
}

/// Gives a row the births that a source owes it, as its density thins them.
#[inline(always)]
fn give(
    flow: &mut Flow,
    (handle, source): (Handle, &Object),
    (row, state): (usize, &Row),
    schedule: BirthSchedule,
) -> Result<()> {
    if schedule.count == 0 {
        return Ok(());
    }
    flow.spawner.registry.note_demand(row, schedule.count, source.essential);
    let chance = || flow.spawner.system.shares[row].key.with(THINNING).with(handle.0).chance();
    let mut schedule = schedule.thinned(state.density_for(source.essential), chance);
    schedule.strand = source.strand.after(state.jumps);
    flow.give(DueBirths::plain(row, &schedule))
}
