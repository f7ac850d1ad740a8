//! What a step does for carriers and the children that are tied to them, once all its blocks have moved.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::stepper::Stepper;
use crate::base::handle::Handle;
use crate::base::lanes::LANES;
use crate::base::parallel;
use crate::sim::carriers::{CarrierPath, CarrierStep, busy_carriers};
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::storage::attached;
use crate::sim::storage::block::Extra;
use crate::sim::storage::mounts::{MountId, Mounts};
use crate::sim::storage::rows::{RowSet, row_at};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::system::System;

/// Roughly the nanoseconds that placing a child takes.
const COST: f32 = 3.0;

/// Moves the frames of a system's carriers. Then it places the system's attached particles, and sees to
/// their births and deaths.
pub fn follow(
    stepper: &Stepper,
    system: &mut System,
    mounts: &mut Mounts,
    report: &mut StepReport,
) {
    let blocks = &mut system.particles.blocks;
    if system.has_children {
        // A step that ran out of time has left some in their frames.
        blocks.iter_mut().for_each(|block| attached::leave_frames(block));
    }
    let has_mounts = mounts.is_used();
    for block in blocks.iter().take_while(|_| has_mounts) {
        let Some(column) = block.sparse.column(Sparse::MOUNT) else { continue };
        for lane in block.living.iter() {
            let mount = MountId::from_column(column.get(lane));
            if mount != MountId::NONE {
                mounts.update(
                    row_at(&block.ids, lane),
                    mount,
                    attached::own_frame(block, lane, stepper.clock),
                );
            }
        }
    }
    report.release_mounts(mounts);
    mounts.resolve();
    if !system.has_children {
        return;
    }

    let frames = &*mounts;
    system.placed_at = frames.version;
    parallel::for_each(blocks, COST * LANES as f32, |_, block| {
        if block.features.emitters {
            let count = block.len;
            let (start, motion) = block.extra_mut(Extra::Start);
            start.copy_from(&motion.position, count);
        }
        attached::place(block, attached::lanes(block), frames);
    });

    for block in blocks.iter_mut().filter(|block| block.features.ties) {
        if block.features.emitters && block.head_start.is_none() {
            let carriers =
                busy_carriers(block, stepper.seconds, stepper.clock) & attached::lanes(block);
            report.carriers.add(block, carriers, stepper.events.step, |block, lane| CarrierPath {
                from: block.extra(Extra::Start).unwrap_or(&block.motion.position).get(lane),
                moments: 0.0..1.0,
            });
        }
        stepper.end(block, report);
    }
    report.count_deaths(system);
}

/// Kills the children that die with carriers that have died, and then their own.
pub fn kill_orphans(
    systems: &mut FxHashMap<Handle, System>,
    mounts: &mut Mounts,
    due: RowSet,
    step: CarrierStep,
    report: &mut StepReport,
) {
    loop {
        report.release_mounts(mounts);
        let rows = mounts.take_bereaved(due);
        if !rows.any() {
            return;
        }
        mounts.resolve();
        let mut all: SmallVec<[_; 8]> =
            systems.values_mut().filter(|system| system.has_children).collect();
        all.sort_unstable_by_key(|system| system.handle);
        for system in all {
            let events = EventFilter::of(system).in_step(step.dt, system.particles.clock);
            let is_other = system.handle != step.system;
            for block in &mut system.particles.blocks {
                let mut orphans = attached::lanes_tied(block, |tie| tie.dies) & block.living;
                for lane in orphans.iter() {
                    let row = row_at(&block.ids, lane);
                    let is_orphan =
                        rows.has(row) && !mounts.is_alive(row, MountId::holding(block, lane));
                    // Only its own system's step can end a trail.
                    let has_trail =
                        block.kind(lane).as_ref().is_some_and(|traits| traits.has_trail);
                    let waits = is_orphan && is_other && has_trail;
                    orphans.set(lane, is_orphan && !waits);
                    if waits {
                        block.kill_pending.set(lane, true);
                    }
                }
                if orphans.any() {
                    attached::place(block, orphans & attached::lanes(block), mounts);
                    report.died += events.kill(block, orphans, None, report);
                }
            }
            report.count_deaths(system);
        }
    }
}
