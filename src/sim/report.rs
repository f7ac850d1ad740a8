//! What a step reports: events, deaths, and the births that emitters owe.

use std::cell::RefCell;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};

use super::carriers::{CarrierStep, Carriers};
use super::event::{Callback, Contact, Event, EventKind};
use super::storage::attached;
use super::storage::block::Block;
use super::storage::mounts::{MountId, Mounts};
use super::storage::rows::{handle_of, row_at};
use super::storage::system::{Subscriptions, System};
use super::storage::tie::CarrierFrame;
use crate::base::error::{Error, Result};
use crate::base::handle::FIRST_OF_ENVIRONMENTS;
use crate::base::lanes::Mask;

/// A report is counted against the budget in steps of at least this many bytes.
const UNCOUNTED: usize = 1 << 16;

/// The most bytes that a report may have had, for its room to be kept.
const MOST_KEPT: usize = 4 << 20;

thread_local! {
    /// Reports that are empty, and keep their room.
    static SPARE: RefCell<Vec<StepReport>> = RefCell::default();
}

/// What a run of blocks has to report.
#[derive(Default)]
pub struct StepReport {
    pub events: Vec<Event>,
    pub carriers: Carriers,
    /// The mounts of the carriers that have died, each after its row, with its last frame if it has one.
    released: Vec<(usize, MountId, Option<CarrierFrame>)>,
    /// With the objects of environments, each after its row, if a game listens.
    pub contacts: Vec<(u8, Contact)>,
    pub died: usize,
    /// Stopped being finite.
    pub lost: usize,
    /// Where rows share the system, the row of each of both.
    pub gone: Vec<u8>,
    /// Rows that could not have their births, while the others went on.
    pub refused: Vec<(usize, Error)>,
    counted: usize,
    charges: Vec<Charge>,
}

impl StepReport {
    pub fn new() -> Self {
        SPARE.with_borrow_mut(Vec::pop).unwrap_or_default()
    }

    /// Keeps its room for the next report, unless that is very large.
    pub fn recycle(mut self) {
        if self.counted <= MOST_KEPT {
            self.events.clear();
            self.contacts.clear();
            self.carriers.clear();
            self.released.clear();
            self.gone.clear();
            self.refused.clear();
            self.charges.clear();
            self.died = 0;
            self.lost = 0;
            self.counted = 0;
            SPARE.with_borrow_mut(|spare| spare.extend((spare.len() < 16).then_some(self)));
        }
    }

    pub fn then(mut self, mut later: Self) -> Self {
        self.events.append(&mut later.events);
        self.contacts.append(&mut later.contacts);
        self.carriers.append(&mut later.carriers);
        self.released.append(&mut later.released);
        self.gone.append(&mut later.gone);
        self.charges.append(&mut later.charges);
        self.counted += later.counted;
        self.died += later.died;
        self.lost += later.lost;
        later.recycle();
        self
    }

    /// Counts a long report against the budget: dozens of impacts outweigh their particle.
    #[inline]
    pub fn account(&mut self, budget: &Arc<Budget>) {
        // Merging and sorting each need half as much again.
        let bytes = (size_of_val(&*self.events) + self.carriers.bytes()) * 3 / 2;
        if bytes > self.counted + UNCOUNTED {
            self.charges.push(budget.charge(bytes - self.counted));
            self.counted = bytes;
        }
    }

    /// Takes the deaths so far off a system's counts.
    pub fn count_deaths(&mut self, system: &mut System) {
        let died = std::mem::take(&mut self.died);
        let lost = std::mem::take(&mut self.lost);
        system.lost += lost as u64;
        system.count_deaths(died + lost, &mut self.gone);
    }

    pub fn release_mounts(&mut self, mounts: &mut Mounts) {
        for (row, mount, frame) in self.released.drain(..) {
            frame.inspect(|frame| mounts.update(row, mount, *frame));
            mounts.release(row, mount);
        }
    }

    /// An error in one row's births. It is the step's, unless other rows share the system.
    pub fn refuse(&mut self, system: &System, row: usize, error: Error) -> Result<()> {
        if !system.particles.is_shared {
            return Err(error);
        }
        self.refused.push((row, error));
        Ok(())
    }
}

/// Decides which impacts and deaths of one system become events.
#[derive(Clone, Copy)]
pub struct EventFilter {
    pub step: CarrierStep,
    subscribed: Subscriptions,
    is_shared: bool,
}

impl EventFilter {
    pub fn of(system: &System) -> Self {
        Self {
            step: CarrierStep { system: system.handle, dt: 0.0, clock: system.particles.clock },
            subscribed: system.subscribed,
            is_shared: system.particles.is_shared,
        }
    }

    /// For a step of `dt` that ends at `clock`.
    pub fn in_step(self, dt: f64, clock: f64) -> Self {
        Self { step: CarrierStep { dt, clock, ..self.step }, ..self }
    }

    /// For particles that have stopped being finite.
    pub fn note_lost(&self, block: &Block, lanes: Mask, report: &mut StepReport) {
        report.lost += lanes.count();
        self.note_gone(block, lanes, report);
        for lane in lanes.iter().take_while(|_| block.features.parents) {
            report.released.push((row_at(&block.ids, lane), MountId::of(block, lane), None));
        }
    }

    /// Tells a carrier's emitters and children of its death.
    fn bury(&self, block: &Block, lane: usize, report: &mut StepReport) {
        let Some(traits) = block.kind(lane) else { return };
        if traits.offspring.on_death {
            report.carriers.add_event(block, lane, self.step, None);
        }
        if traits.offspring.are_tied {
            let frame = attached::own_frame(block, lane, self.step.clock);
            report.released.push((row_at(&block.ids, lane), MountId::of(block, lane), Some(frame)));
        }
    }

    fn note_gone(&self, block: &Block, lanes: Mask, report: &mut StepReport) {
        if self.is_shared {
            report.gone.extend(lanes.iter().map(|lane| row_at(&block.ids, lane) as u8));
        }
    }

    /// Whether any impact in a block may become an event.
    pub fn reports_impacts(&self, block: &Block) -> bool {
        self.subscribed.hears_impacts() || block.features.impacts
    }

    /// `None` if nothing listens.
    fn event(
        &self,
        kind: EventKind,
        block: &Block,
        lane: usize,
        contact: Option<Contact>,
    ) -> Option<Event> {
        let traits = block.kind(lane).as_deref();
        let (callback, is_subscribed) = match kind {
            EventKind::Collide => {
                (traits.and_then(|traits| traits.collide.as_ref()), self.subscribed.impacts)
            }
            EventKind::Die => {
                (traits.and_then(|traits| traits.die.as_ref()), self.subscribed.deaths)
            }
        };
        (callback.is_some() || is_subscribed).then(|| Event {
            kind,
            particle: handle_of(block.ids[lane]),
            system: self.step.system,
            callback: callback.map(Callback::id),
            contact,
            is_subscribed,
            row: row_at(&block.ids, lane) as u8,
        })
    }

    pub fn impact(&self, block: &Block, lane: usize, contact: Contact, report: &mut StepReport) {
        self.tell_game(block, lane, contact, report);
        report.events.extend(self.event(EventKind::Collide, block, lane, Some(contact)));
        if block.kind(lane).as_ref().is_some_and(|traits| traits.offspring.on_impact) {
            report.carriers.add_event(
                block,
                lane,
                self.step,
                Some([contact.position, contact.normal]),
            );
        }
    }

    fn tell_game(&self, block: &Block, lane: usize, contact: Contact, report: &mut StepReport) {
        if self.subscribed.game && contact.object.0 > FIRST_OF_ENVIRONMENTS {
            report.contacts.push((row_at(&block.ids, lane) as u8, contact));
        }
    }

    /// Ends these lives, of which some are `expired`, at the end of a step. Returns their number.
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

    /// Ends these lives and returns their number. Those that are reported, or that have a trail to
    /// end, stay readable.
    pub fn kill(
        &self,
        block: &mut Block,
        dead: Mask,
        contact: Option<Contact>,
        report: &mut StepReport,
    ) -> usize {
        let count = dead.count();
        if let Some(contact) = contact {
            dead.iter().for_each(|lane| self.tell_game(block, lane, contact, report));
        }
        self.note_gone(block, dead, report);
        if block.features.parents {
            dead.iter().for_each(|lane| self.bury(block, lane, report));
        }
        block.living = block.living & !dead;
        block.held -= count;
        if self.subscribed.deaths || block.features.deaths {
            for lane in dead.iter() {
                let event = self.event(EventKind::Die, block, lane, contact);
                if event.is_some()
                    || block.kind(lane).as_ref().is_some_and(|traits| traits.has_trail)
                {
                    block.dying.set(lane, true);
                    block.held += 1;
                }
                report.events.extend(event);
            }
        }
        count
    }

    /// Lets go of the dying that were kept only for their trails.
    pub fn release_unreported(&self, block: &mut Block) {
        for lane in block.dying.iter() {
            if self.event(EventKind::Die, block, lane, None).is_none() {
                block.dying.set(lane, false);
                block.held -= 1;
            }
        }
    }
}
