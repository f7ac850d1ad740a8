//! What one iteration does to one block, while the block is in the cache.

use std::cell::RefCell;
use std::sync::Arc;

use glam::Vec3;

use super::avoid;
use super::block::{Attribute, Block, Extra, Motion};
use super::column::Column;
use super::event::{Contact, Event, EventKind};
use super::flight::{Flight, Landing};
use super::force::Bound;
use super::object::Emitter;
use super::obstacles::Obstacles;
use super::system::{Heard, System};
use crate::base::handle::Handle;
use crate::base::lanes::{self, Mask, Vectors, for_lanes, inlined, lanes_where};
use crate::base::limits::{Budget, Charge, MIB};
use crate::geometry::with_shape;

/// A particle with an emitter, and the way that it went in this step.
pub struct Carrier {
    pub emitter: Arc<Emitter>,
    pub from: Vec3,
    pub to: Vec3,
    /// At the end of the step.
    pub age: f64,
    pub lifetime: f32,
}

/// What a run of blocks has to report.
#[derive(Default)]
pub struct Outcome {
    pub events: Vec<Event>,
    pub carriers: Vec<Carrier>,
    pub died: usize,
    /// Stopped being finite.
    pub lost: usize,
    charges: Vec<Charge>,
}

impl Outcome {
    pub fn then(mut self, mut later: Self) -> Self {
        self.events.append(&mut later.events);
        self.carriers.append(&mut later.carriers);
        self.charges.append(&mut later.charges);
        Self { died: self.died + later.died, lost: self.lost + later.lost, ..self }
    }

    /// Counts a long report against the budget: dozens of impacts outweigh their particle.
    #[inline]
    pub fn account(&mut self, budget: &Arc<Budget>) {
        let bytes = size_of_val(&*self.events) + size_of_val(&*self.carriers);
        if bytes > MIB {
            self.charges = vec![budget.charge(bytes)];
        }
    }
}

/// Decides which impacts and deaths of one system become events.
#[derive(Clone, Copy)]
pub struct Reporter {
    system: Handle,
    heard: Heard,
}

impl Reporter {
    pub fn of(system: &System) -> Self {
        Self { system: system.handle, heard: system.heard }
    }

    #[inline]
    pub fn impact(&self, block: &Block, lane: usize, contact: Contact, outcome: &mut Outcome) {
        let callback =
            block.kind(lane).as_ref().and_then(|traits| Some(traits.collide.as_ref()?.id()));
        if callback.is_some() || self.heard.impacts {
            let (kind, system, contact) = (EventKind::Collide, self.system, Some(contact));
            let particle = Handle(block.ids[lane]);
            outcome.events.push(Event {
                kind,
                particle,
                system,
                callback,
                contact,
                is_heard: self.heard.impacts,
            });
        }
    }

    /// Ends these lives and returns their number. Those that are reported stay readable.
    pub fn bury(
        &self,
        block: &mut Block,
        dead: Mask,
        contact: Option<Contact>,
        outcome: &mut Outcome,
    ) -> usize {
        let count = dead.count();
        block.living = block.living & !dead;
        block.held -= count;
        if self.heard.deaths || block.may_have(|traits| traits.die.is_some() || traits.followed) {
            for lane in dead.iter() {
                let traits = block.kind(lane).as_deref();
                let callback = traits.and_then(|traits| Some(traits.die.as_ref()?.id()));
                if callback.is_some() || self.heard.deaths || traits.is_some_and(|t| t.followed) {
                    let (particle, system) = (Handle(block.ids[lane]), self.system);
                    outcome.events.push(Event {
                        kind: EventKind::Die,
                        particle,
                        system,
                        callback,
                        contact,
                        is_heard: self.heard.deaths,
                    });
                    block.dying.set(lane, true);
                    block.held += 1;
                }
            }
        }
        count
    }
}

/// Working space that each thread keeps, as clearing it for each block would cost a pass.
struct Scratch {
    unforced: Vectors,
    start: Vectors,
    landings: Vec<(usize, Landing)>,
}

thread_local! {
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(Box::new(Scratch {
        unforced: Vectors::splat(0.0),
        start: Vectors::splat(0.0),
        landings: Vec::new(),
    }));
}

pub struct Stepper<'a> {
    pub dt: f32,
    /// The system's clock at the end of the step.
    pub clock: f64,
    pub forces: &'a [Bound<'a>],
    /// How many of `forces` have already been applied, in passes of their own.
    pub applied: usize,
    pub solid: Obstacles<'a>,
    pub avoided: Obstacles<'a>,
    pub horizon: f32,
    /// This is the tick's first iteration, and frames will be drawn between ticks.
    pub keep_previous: bool,
    pub reporter: Reporter,
}

impl Stepper<'_> {
    /// What comes before the first force. `unforced` is where to keep the velocity, if not in the
    /// block itself.
    pub fn begin(&self, block: &mut Block, unforced: Option<&mut Vectors>) {
        if block.is_sparse() {
            block.pack();
        }
        let count = block.len;
        if self.keep_previous {
            let (previous, motion) = block.extra_mut(Extra::Previous);
            previous.copy_from(&motion.position, count);
        }
        if !self.solid.is_empty() {
            let (unforced, motion) = match unforced {
                Some(unforced) => (unforced, &mut block.motion),
                None => block.extra_mut(Extra::Unforced),
            };
            unforced.copy_from(&motion.velocity, count);
        }
        for (axis, attribute) in Attribute::ACCELERATION.into_iter().enumerate() {
            let column = &block.columns[attribute as usize];
            if !matches!(column, Column::Same(0.0)) {
                let (mut spare, dt) = (None, self.dt);
                let (own, velocity) =
                    (column.lanes(&mut spare), &mut block.motion.velocity.0[axis]);
                // Adding a zero could flip the sign of one, but only in blocks that have the column.
                for_lanes!(count, |lane| if own[lane] != 0.0 {
                    velocity[lane] += own[lane] * dt
                });
            }
        }
    }

    pub fn advance(&self, block: &mut Block, outcome: &mut Outcome) {
        SCRATCH.with_borrow_mut(|scratch| {
            if self.applied == 0 {
                self.begin(block, Some(&mut scratch.unforced));
            } else if let Some(unforced) = block.extra(Extra::Unforced) {
                scratch.unforced.copy_from(unforced, block.len);
            }
            for force in &self.forces[self.applied..] {
                force.apply(block);
            }
            if !self.avoided.is_empty() {
                avoid::steer(block, &self.avoided, self.horizon, self.dt);
            }
            self.travel(block, scratch, outcome);
        });
        self.end(block, outcome);
    }

    fn travel(&self, block: &mut Block, scratch: &mut Scratch, outcome: &mut Outcome) {
        let carrying = block.may_have(|traits| traits.emitter.is_some());
        if carrying {
            scratch.start.copy_from(&block.motion.position, block.len);
        }
        if !self.solid.is_empty() {
            self.plan_landings(block, scratch, outcome);
        }
        let mut finite = coast(&mut block.motion, block.len, self.dt);
        for (lane, landing) in &scratch.landings {
            block.motion.position.set(*lane, landing.position);
            block.motion.velocity.set(*lane, landing.velocity);
            finite &= landing.position.is_finite() && landing.velocity.is_finite();
        }
        if !finite {
            outcome.lost += remove_lost(block);
        }
        if carrying {
            self.list_carriers(block, &scratch.start, outcome);
        }
        if block.may_have(|traits| traits.oriented) {
            remember_headings(block);
        }
        for (lane, landing) in scratch.landings.drain(..) {
            if landing.killed.is_some() && block.living.has(lane) {
                outcome.died +=
                    self.reporter.bury(block, Mask::only(lane), landing.killed, outcome);
            }
        }
    }

    fn plan_landings(&self, block: &Block, scratch: &mut Scratch, outcome: &mut Outcome) {
        let (motion, Scratch { unforced, landings, .. }) = (&block.motion, scratch);
        let flight = |lane: usize| {
            let (from, velocity) = (motion.position.get(lane), motion.velocity.get(lane));
            Flight {
                from,
                velocity,
                added: velocity - unforced.get(lane),
                begins: 0.0,
                seconds: self.dt,
            }
        };
        let mut unsettled = Mask::NONE;
        let crowded = self.solid.sort_near(motion, block.len, self.dt, |obstacle, lanes| {
            with_shape!(&obstacle.shape, |shape| for lane in (lanes & block.living).iter() {
                let Some((landing, impact)) = flight(lane).glance(shape, obstacle, &self.solid)
                else {
                    unsettled.set(lane, true);
                    continue;
                };
                impact.inspect(|contact| self.reporter.impact(block, lane, *contact, outcome));
                landings.push((lane, landing));
            });
        });
        for lane in ((crowded | unsettled) & block.living).iter() {
            let report = |contact| self.reporter.impact(block, lane, contact, outcome);
            landings.push((lane, flight(lane).fly(&self.solid, report)));
        }
    }

    fn list_carriers(&self, block: &Block, start: &Vectors, outcome: &mut Outcome) {
        for lane in block.living.iter() {
            if let Some(emitter) =
                block.kind(lane).as_ref().and_then(|traits| traits.emitter.clone())
            {
                outcome.carriers.push(Carrier {
                    emitter,
                    from: start.get(lane),
                    to: block.motion.position.get(lane),
                    age: self.clock - block.births[lane],
                    lifetime: block.column(Attribute::Lifetime).get(lane),
                });
            }
        }
    }

    /// The deaths at the end of the step. Running it twice does no harm.
    pub fn end(&self, block: &mut Block, outcome: &mut Outcome) {
        let mut dead = block.expired(self.clock) | std::mem::take(&mut block.doomed);
        for force in self.forces {
            force.add_victims(block, &mut dead);
        }
        dead = dead & block.living;
        if dead.any() {
            outcome.died += self.reporter.bury(block, dead, None, outcome);
        }
    }
}

/// Moves every lane in a straight line, and tells whether all are still finite.
fn coast(motion: &mut Motion, count: usize, dt: f32) -> bool {
    const MAGNITUDE: u32 = u32::MAX >> 1;
    let largest = lanes::fold(
        count,
        0,
        inlined!(|largest: u32, lane| {
            let position = motion.position.get(lane) + motion.velocity.get(lane) * dt;
            motion.position.set(lane, position);
            let bits = |x: f32| x.to_bits() & MAGNITUDE;
            bits(position.x).max(bits(position.y)).max(bits(position.z)).max(largest)
        }),
    );
    largest < f32::INFINITY.to_bits()
}

#[cold]
fn remove_lost(block: &mut Block) -> usize {
    let motion = &block.motion;
    let lost = lanes_where!(block.len, |lane| {
        !(motion.position.get(lane).is_finite() & motion.velocity.get(lane).is_finite())
    });
    for lane in lost.iter() {
        block.motion.position.set(lane, Vec3::ZERO);
        block.motion.velocity.set(lane, Vec3::ZERO);
    }
    let count = (lost & block.living).count();
    block.living = block.living & !lost;
    block.held -= count;
    count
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
