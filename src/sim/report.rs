//! What a step reports: events, deaths, and the particles that carry emitters.

use std::sync::Arc;

use super::emitter::Carrier;
use super::event::{Contact, Event, EventKind};
use super::storage::block::Block;
use super::storage::system::{Subscriptions, System};
use crate::base::handle::Handle;
use crate::base::lanes::Mask;
use crate::base::limits::{Budget, Charge};

/// A report is counted against the budget in steps of at least this many bytes.
const UNCOUNTED: usize = 1 << 16;

/// What a run of blocks has to report.
#[derive(Default)]
pub struct StepReport {
    pub events: Vec<Event>,
    pub carriers: Vec<Carrier>,
    pub died: usize,
    /// Stopped being finite.
    pub lost: usize,
    /// In a crowd, the ids of both.
    pub gone: Vec<u64>,
    counted: usize,
    charges: Vec<Charge>,
}

impl StepReport {
    pub fn then(mut self, mut later: Self) -> Self {
        self.events.append(&mut later.events);
        self.carriers.append(&mut later.carriers);
        self.gone.append(&mut later.gone);
        self.charges.append(&mut later.charges);
        self.counted += later.counted;
        Self { died: self.died + later.died, lost: self.lost + later.lost, ..self }
    }

    /// Counts a long report against the budget: dozens of impacts outweigh their particle.
    #[inline]
    pub fn account(&mut self, budget: &Arc<Budget>) {
        // Merging and sorting each need half as much again.
        let bytes = (size_of_val(&*self.events) + size_of_val(&*self.carriers)) * 3 / 2;
        if bytes > self.counted + UNCOUNTED {
            self.charges.push(budget.charge(bytes - self.counted));
            self.counted = bytes;
        }
    }
}

/// Decides which impacts and deaths of one system become events.
#[derive(Clone, Copy)]
pub struct EventFilter {
    pub system: Handle,
    subscribed: Subscriptions,
    is_crowd: bool,
}

impl EventFilter {
    pub fn of(system: &System) -> Self {
        Self {
            system: system.handle,
            subscribed: system.subscribed,
            is_crowd: system.shares.is_some(),
        }
    }

    #[inline]
    pub fn note_gone(&self, block: &Block, lanes: Mask, report: &mut StepReport) {
        if self.is_crowd {
            report.gone.extend(lanes.iter().map(|lane| block.ids[lane]));
        }
    }

    /// Whether any impact in a block may become an event.
    pub fn reports_impacts(&self, block: &Block) -> bool {
        self.subscribed.impacts || block.features.impacts
    }

    #[inline]
    pub fn impact(&self, block: &Block, lane: usize, contact: Contact, report: &mut StepReport) {
        let callback =
            block.kind(lane).as_ref().and_then(|traits| Some(traits.collide.as_ref()?.id()));
        if callback.is_some() || self.subscribed.impacts {
            let (kind, system, contact) = (EventKind::Collide, self.system, Some(contact));
            let particle = Handle(block.ids[lane]);
            report.events.push(Event {
                kind,
                particle,
                system,
                callback,
                contact,
                is_subscribed: self.subscribed.impacts,
            });
        }
    }

    /// Ends these lives, of which some are `expired`, at the end of a step. Returns their number.
    #[inline]
    pub fn kill_at_end(
        &self,
        block: &mut Block,
        dead: Mask,
        expired: Mask,
        report: &mut StepReport,
    ) -> usize {
        if !dead.any() {
            return 0;
        }
        let count = self.kill(block, dead, None, report);
        block.aged_out |= expired & !block.dying;
        count
    }

    /// Ends these lives and returns their number. Those that are reported stay readable.
    pub fn kill(
        &self,
        block: &mut Block,
        dead: Mask,
        contact: Option<Contact>,
        report: &mut StepReport,
    ) -> usize {
        let count = dead.count();
        self.note_gone(block, dead, report);
        block.living = block.living & !dead;
        block.held -= count;
        if self.subscribed.deaths || block.features.deaths {
            for lane in dead.iter() {
                let traits = block.kind(lane).as_deref();
                let callback = traits.and_then(|traits| Some(traits.die.as_ref()?.id()));
                if callback.is_some()
                    || self.subscribed.deaths
                    || traits.is_some_and(|t| t.has_trail)
                {
                    let (particle, system) = (Handle(block.ids[lane]), self.system);
                    report.events.push(Event {
                        kind: EventKind::Die,
                        particle,
                        system,
                        callback,
                        contact,
                        is_subscribed: self.subscribed.deaths,
                    });
                    block.dying.set(lane, true);
                    block.held += 1;
                }
            }
        }
        count
    }
}
