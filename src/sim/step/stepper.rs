//! What one iteration does to a few blocks, while they are in the cache.

use std::cell::RefCell;
use std::sync::Arc;

use dps_common::budget::Budget;
use glam::Vec3;

use crate::base::lanes::{LANES, Mask, Vectors, for_lanes, lanes_where};
use crate::sim::carriers::{CarrierPath, busy_carriers};
use crate::sim::collision::contact_batch::{BlockLane, ContactBatcher, SweepSettings};
use crate::sim::collision::game::{Flight, GameLayer};
use crate::sim::collision::layers::Layers;
use crate::sim::collision::sweep::{Kill, Touch};
use crate::sim::collision::{avoid, grip};
use crate::sim::event::Contact;
use crate::sim::force::BoundForce;
use crate::sim::report::{EventFilter, StepReport};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::column::Column;
use crate::sim::storage::motion::{FusedVelocityStep, Motion};
use crate::sim::storage::rows::row_at;
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::{attached, remainder};

/// The blocks whose contacts are worked out together. They fit in the second-level cache.
const GROUP: usize = 16;

/// Working space that each thread keeps, as clearing it for each block would cost a pass.
struct StepScratch {
    unforced: Vectors,
    batcher: ContactBatcher,
    kills: Vec<(BlockLane, Kill)>,
    flights: Vec<Flight>,
    impacts: Vec<Contact>,
}

thread_local! {
    static SCRATCH: RefCell<Box<StepScratch>> = RefCell::new(Box::new(StepScratch {
        unforced: Vectors::splat(0.0),
        batcher: ContactBatcher::new(),
        kills: Vec::new(), flights: Vec::new(), impacts: Vec::new(),
    }));
}

pub struct Stepper<'a> {
    pub dt: f32,
    /// `dt` in full.
    pub seconds: f64,
    /// The system's clock at the end of the step.
    pub clock: f64,
    pub forces: &'a [BoundForce<'a>],
    /// How many of `forces` have already been applied, in passes of their own.
    pub applied: usize,
    /// The last forces, joined into one step that the move applies.
    pub fused: FusedVelocityStep,
    /// Contacts need the velocities from before the forces, and some force's pass changes them.
    pub keep_unforced: bool,
    pub solid: &'a Layers<'a>,
    pub avoided: &'a Layers<'a>,
    pub lookahead: f32,
    /// This is the tick's first iteration, and frames will be drawn between ticks.
    pub keep_previous: bool,
    /// Some force may yet ask where particles were born.
    pub keep_origins: bool,
    pub events: EventFilter,
}

impl Stepper<'_> {
    /// What comes before the first force. `unforced` is where to keep the velocity, if not in the
    /// block itself. Returns whether it was kept.
    pub fn begin(&self, block: &mut Block, unforced: Option<&mut Vectors>) -> bool {
        if block.is_sparse() {
            block.pack();
        }
        if !self.keep_origins {
            block.origins = None;
        }
        if !block.sparse.is_empty() {
            block.sparse.drop_where(|which| which == Sparse::JUMPED, &mut block.charge);
        }
        let count = block.len;
        if self.keep_previous {
            let (previous, motion) = block.extra_mut(Extra::Previous);
            previous.copy_from(&motion.position, count);
        }
        if block.features.ties {
            attached::enter_frames(block);
        }
        if self.solid.physics().is_some() {
            let (incoming, motion) = block.extra_mut(Extra::Incoming);
            incoming.copy_from(&motion.velocity, count);
        }
        let is_accelerated = |axis| !matches!(block.column(axis), Column::Same(0.0));
        let accelerated = Attribute::ACCELERATION.map(is_accelerated);
        let keep_unforced =
            self.keep_unforced || !self.solid.is_empty() && accelerated != [false; 3];
        if keep_unforced {
            let (unforced, motion) = match unforced {
                Some(unforced) => (unforced, &mut block.motion),
                None => block.extra_mut(Extra::Unforced),
            };
            unforced.copy_from(&motion.velocity, count);
        }
        for (axis, attribute) in Attribute::ACCELERATION.into_iter().enumerate() {
            if accelerated[axis] {
                let column = &block.columns[attribute.slot()];
                let mut spare = None;
                let dt = self.dt;
                let own = column.lanes(&mut spare);
                let velocity = &mut block.motion.velocity.0[axis];
                // Adding a zero could flip the sign of one, but only in blocks that have the
                // column.
                for_lanes!(count, |lane| if own[lane] != 0.0 {
                    velocity[lane] += own[lane] * dt
                });
            }
        }
        keep_unforced
    }

    /// Takes a run of blocks through the step, unless the budget runs out.
    pub fn advance(&self, mut blocks: &mut [Box<Block>], budget: &Arc<Budget>) -> StepReport {
        let mut report = StepReport::new();
        let settings = SweepSettings::new(self.solid, self.fused, self.dt);
        let size = if self.solid.is_empty() && self.solid.physics().is_none() { 1 } else { GROUP };
        SCRATCH.with_borrow_mut(|scratch| {
            while !blocks.is_empty() && budget.check().is_ok() {
                let group = blocks.split_off_mut(..size.min(blocks.len())).unwrap_or_default();
                self.advance_group(group, blocks, scratch, &settings, budget, &mut report);
            }
        });
        report
    }

    fn advance_group(
        &self,
        group: &mut [Box<Block>],
        after: &[Box<Block>],
        scratch: &mut StepScratch,
        settings: &SweepSettings,
        budget: &Arc<Budget>,
        report: &mut StepReport,
    ) {
        let mut finite = [true; GROUP];
        for index in 0..group.len() {
            let (begun, rest) = group.split_at_mut(index + 1);
            let mut upcoming = rest.iter().chain(after);
            let next = upcoming.next();
            upcoming.next().inspect(|block| block.prefetch());
            let unforced = self.apply_forces(&mut begun[index], &mut scratch.unforced);
            let stuck = grip::stuck(&mut begun[index], self.solid);
            if !self.solid.is_empty() && !budget.is_expired() {
                let free = begun[index].living & !stuck & !begun[index].in_frames;
                let is_subscribed = self.events.reports_impacts(&begun[index]);
                scratch.batcher.gather(begun, unforced, free, is_subscribed, settings);
            }
            finite[index] = self.integrate(&mut begun[index], next.map(|next| &next.motion));
            if stuck.any() {
                grip::carry(&mut begun[index], stuck, self.solid, self.seconds, self.clock);
                finite[index] = false;
            }
        }
        if !self.solid.is_empty() {
            scratch.batcher.settle(group, settings);
            self.resolve_sweeps(group, scratch, &mut finite, budget, report);
        }
        if let Some(game) = self.solid.physics() {
            self.meet_game(game, group, scratch, &mut finite, report);
        }
        scratch.kills.sort_unstable_by_key(|(particle, _)| (particle.block, particle.lane));
        let mut rest = &scratch.kills[..];
        for ((index, block), finite) in (0..).zip(&mut *group).zip(finite) {
            let kills;
            (kills, rest) =
                rest.split_at(rest.partition_point(|(particle, _)| particle.block == index));
            self.after_move(block, finite, kills, report);
        }
        scratch.kills.clear();
        for block in group {
            self.end(block, report);
            attached::leave_frames(block);
        }
        report.account(budget);
    }

    /// Applies the forces that are not fused, and steering. Returns the earlier velocities, if
    /// kept.
    fn apply_forces<'s>(
        &self,
        block: &mut Block,
        unforced: &'s mut Vectors,
    ) -> Option<&'s Vectors> {
        let is_kept = if self.applied == 0 {
            self.begin(block, Some(unforced))
        } else {
            block.extra(Extra::Unforced).map(|kept| unforced.copy_from(kept, block.len)).is_some()
        };
        for force in &self.forces[self.applied..] {
            force.apply(block);
        }
        if !self.avoided.is_empty() {
            let unsteered = block.in_frames.any().then_some(block.motion.velocity);
            avoid::steer(block, self.avoided, self.lookahead, self.dt);
            for (lane, before) in block.in_frames.iter().zip(unsteered.iter().cycle()) {
                block.motion.velocity.set(lane, before.get(lane));
            }
        }
        block.touched = Mask::NONE;
        is_kept.then_some(unforced)
    }

    fn integrate(&self, block: &mut Block, next: Option<&Motion>) -> bool {
        let count = block.len;
        if block.features.emitters || self.solid.physics().is_some() {
            let (start, motion) = block.extra_mut(Extra::Start);
            start.copy_from(&motion.position, count);
        }
        remainder::integrate(block, self.fused, self.dt, next)
    }

    /// Resolves, one by one, the contacts that the vector loops could not.
    fn resolve_sweeps(
        &self,
        group: &mut [Box<Block>],
        scratch: &mut StepScratch,
        finite: &mut [bool; GROUP],
        budget: &Arc<Budget>,
        report: &mut StepReport,
    ) {
        for (particle, sweep) in
            scratch.batcher.sweeps.drain(..).take_while(|_| !budget.is_expired())
        {
            let index = usize::from(particle.block);
            let lane = usize::from(particle.lane);
            let block = &mut group[index];
            let is_subscribed = self.events.reports_impacts(block);
            let mut on_impact = |contact| scratch.impacts.push(contact);
            let end = self.solid.resolve(
                row_at(&block.ids, lane),
                &sweep,
                is_subscribed.then_some(&mut on_impact),
            );
            block.motion.position.set(lane, end.position);
            block.motion.velocity.set(lane, end.velocity);
            block.touched.set(lane, end.touch.is_some());
            if let Some(left) = end.remainder {
                remainder::replace(block, lane, left);
            }
            end.touch
                .filter(Touch::grips)
                .inspect(|touch| grip::apply(touch, block, lane, self.clock));
            finite[index] &= end.position.is_finite() && end.velocity.is_finite();
            scratch
                .impacts
                .drain(..)
                .for_each(|contact| self.events.impact(block, lane, contact, report));
            scratch.kills.extend(end.killed.map(|kill| (particle, kill)));
        }
    }

    /// Asks a game's physics about the ways that the free particles have gone.
    #[inline(never)]
    fn meet_game(
        &self,
        game: &GameLayer,
        group: &mut [Box<Block>],
        scratch: &mut StepScratch,
        finite: &mut [bool; GROUP],
        report: &mut StepReport,
    ) {
        let mut dead = [Mask::NONE; GROUP];
        for (BlockLane { block, lane }, _) in &scratch.kills {
            dead[usize::from(*block)].set((*lane).into(), true);
        }
        for (index, block) in group.iter().enumerate() {
            let (Some(starts), Some(incoming)) =
                (block.extra(Extra::Start), block.extra(Extra::Incoming))
            else {
                continue;
            };
            let holders = block.extra(Extra::Holder);
            let is_free = |lane: &usize| holders.is_none_or(|holders| holders.0[0][*lane].is_nan());
            scratch.flights.extend(
                (block.living & !dead[index] & !block.in_frames).iter().filter(is_free).map(
                    |lane| Flight {
                        tag: index * LANES + lane,
                        row: row_at(&block.ids, lane),
                        from: starts.get(lane),
                        begins: 0.0,
                        to: block.motion.position.get(lane),
                        velocity: block.motion.velocity.get(lane),
                        added: block.motion.velocity.get(lane) - incoming.get(lane),
                    },
                ),
            );
        }
        game.follow(&mut scratch.flights, self.dt, |landing| {
            let index = landing.tag / LANES;
            let lane = landing.tag % LANES;
            let block = &mut group[index];
            block.motion.position.set(lane, landing.position);
            block.motion.velocity.set(lane, landing.velocity);
            block.touched.set(lane, true);
            finite[index] &= landing.position.is_finite() && landing.velocity.is_finite();
            match (landing.contact, landing.fatal_at) {
                (Some(contact), Some(moment)) => {
                    let particle = BlockLane { block: index as u16, lane: lane as u16 };
                    scratch.kills.push((particle, Kill { contact, moment }));
                }
                (Some(contact), None) => self.events.impact(block, lane, contact, report),
                (None, _) => {}
            }
        });
    }

    /// Removes the lost, lists the carriers, and applies the kills at contacts.
    fn after_move(
        &self,
        block: &mut Block,
        finite: bool,
        kills: &[(BlockLane, Kill)],
        report: &mut StepReport,
    ) {
        remainder::release_stopped(block, self.dt);
        if !finite {
            let lost = remove_lost(block);
            self.events.note_lost(block, lost, report);
        }
        if block.features.emitters {
            let mut carriers = busy_carriers(block, self.seconds, self.clock) & !block.in_frames;
            kills.iter().for_each(|(particle, _)| {
                carriers |= Mask::only(particle.lane.into()) & block.living
            });
            report.carriers.add(block, carriers, self.events.step, |block, lane| {
                let kill = kills.binary_search_by_key(&lane, |(particle, _)| particle.lane.into());
                let from = block.extra(Extra::Start).unwrap_or(&block.motion.position).get(lane);
                CarrierPath { from, moments: 0.0..kill.map_or(1.0, |index| kills[index].1.moment) }
            });
        }
        if block.features.headings {
            remember_headings(block);
        }
        for (particle, kill) in kills {
            let dead = Mask::only(particle.lane.into()) & block.living;
            report.died += self.events.kill(block, dead, Some(kill.contact), report);
        }
    }

    /// The deaths at the end of the step. Running it twice does no harm.
    #[inline]
    pub fn end(&self, block: &mut Block, report: &mut StepReport) {
        let mut marked = Mask::NONE;
        for force in self.forces {
            force.mark_kills(block, &mut marked);
        }
        if self.clock >= block.next_death || block.kill_pending.any() || marked.any() {
            self.kill(block, marked, report);
        }
    }

    /// Ends the lives that are over, and those that forces have `marked`.
    fn kill(&self, block: &mut Block, mut marked: Mask, report: &mut StepReport) {
        let expired = block.expired(self.clock);
        let mut dead = expired | std::mem::take(&mut block.kill_pending);
        // Forces judge attached particles only within their frames, and those die only once they are out of them.
        if block.features.ties {
            marked = marked & (block.in_frames | !attached::lanes(block));
            block.kill_pending = (dead | marked) & block.in_frames;
        }
        dead = (dead | marked) & block.living & !block.in_frames;
        report.died += self.events.kill_at_end(block, dead, expired & dead, report);
    }
}

#[cold]
fn remove_lost(block: &mut Block) -> Mask {
    let motion = &block.motion;
    let lost = lanes_where!(block.len, |lane| {
        !(motion.position.get(lane).is_finite() & motion.velocity.get(lane).is_finite())
    });
    for lane in lost.iter() {
        block.motion.position.set(lane, Vec3::ZERO);
        block.motion.velocity.set(lane, Vec3::ZERO);
    }
    let lost = lost & block.living;
    block.living = block.living & !lost;
    block.held -= lost.count();
    lost
}

fn remember_headings(block: &mut Block) {
    let count = block.len;
    let (headings, motion) = block.extra_mut(Extra::Heading);
    for_lanes!(count, |lane| {
        let velocity = motion.velocity.get(lane);
        // What is left of a velocity after contact is rounding, and points anywhere.
        if velocity.length_squared() > 1e-10 {
            headings.set(lane, velocity);
        }
    });
}
