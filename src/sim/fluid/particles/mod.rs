//! Particles that push each other, as a `liquid` or as `grains`.
//!
//! A tick is cut into short substeps. In each, the particles move on, and what is too close is moved
//! apart once (Macklin's position-based dynamics, in small steps). `pace` chooses how many there
//! are. The particles are sorted into a `swarm` of clusters, and colliders are `walls` to them.
//!
//! Lengths here are in a particle's own width. A particle is left with the velocity that takes it to
//! where its substeps did, so that the usual move, which lets nothing through a collider, follows.

mod body;
pub mod grains;
pub mod liquid;
mod pace;
mod swarm;
mod walls;

use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::Budget;
use glam::Vec3;

use self::body::Body;
use self::pace::{Demands, Pace};
use self::swarm::{Substeps, Swarm};
use self::walls::Units;
use crate::base::error::Result;
use crate::base::handle::Serial;
use crate::base::lanes::Mask;
use crate::base::maths::is_finite;
use crate::base::random::{scramble, uniform};
use crate::sim::collision::layers::Layers;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::column::Column;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::sparse::Sparse;

/// A particle that is farther than this from the others, or that goes farther in a tick, flies free.
const FARTHEST: f32 = 1e5;
/// In widths a second: how fast crowded particles are moved apart, and how fast they may then go on.
const PARTING_SPEED: f32 = 9.0;
const PARTED_SPEED: f32 = 2.0;

/// What a liquid and grains differ in.
trait Matter: Sync {
    const DEMANDS: Demands;
    /// Particles that are nearer than this are neighbours until they are next sorted.
    const REACH: f32;
    /// Of a [`Body::load`] above this, only a small share is undone in a tick.
    const BEARABLE: f32;

    /// What a wall's friction comes to in a substep of so many seconds.
    fn grip(&self, friction: f32, seconds: f32) -> f32;

    /// Works out each particle's load.
    fn survey(&self, swarm: &mut Swarm);

    /// Takes a swarm through some of a tick's substeps.
    fn advance(
        &self,
        swarm: &mut Swarm,
        substeps: &Substeps,
        numbers: Range<usize>,
        budget: &Budget,
    );

    /// Ends the tick for a particle that has `moved` so far, and stores what else it keeps.
    fn finish(&self, body: &mut Body, moved: &mut Vec3, block: &mut Block, lane: usize);
}

/// The step that a system's particles are about to take.
#[derive(Clone, Copy)]
pub struct FluidStep<'a> {
    pub dt: f32,
    /// The serial number of the force.
    pub serial: Serial,
    pub solid: &'a Layers<'a>,
    pub budget: &'a Arc<Budget>,
}

/// A fixed and tiny shift for each particle, so that two in one place have a way to part.
fn offset(id: u64) -> Vec3 {
    let part = |axis: u32| uniform(scramble(scramble(id as u32) ^ axis)) - 0.5;
    Vec3::new(part(1), part(2), part(3)) * 2e-3
}

/// A place among most of the particles, however far a few have strayed.
fn middle(particles: &Particles) -> Vec3 {
    let some = particles.living().step_by(particles.count / 31 + 1);
    let mut places: Vec<_> = some.map(|(block, lane)| block.motion.position.get(lane)).collect();
    places.retain(|place| place.is_finite());
    let count = places.len();
    let mut median = |axis: usize| {
        places.select_nth_unstable_by(count / 2, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
    };
    if count == 0 { Vec3::ZERO } else { Vec3::new(median(0), median(1), median(2)) }
}

/// The particles that take part in a step.
struct Gathered {
    bodies: Vec<Body>,
    /// Where each is, in the system's own coordinates.
    starts: Vec<Vec3>,
    /// The lanes that they are in, block by block.
    lanes: Vec<Mask>,
    newborns: usize,
    /// The substeps a second that the last tick left.
    rate: f32,
}

fn gather(particles: &Particles, units: &Units, serial: Serial) -> Gathered {
    let mut all = Gathered {
        bodies: Vec::with_capacity(particles.count),
        starts: Vec::with_capacity(particles.count),
        lanes: Vec::new(),
        newborns: 0,
        rate: 0.0,
    };
    for block in &particles.blocks {
        let mut lanes = block.living & !block.in_frames;
        let unforced = block.extra(Extra::Unforced).unwrap_or(&block.motion.velocity);
        let kept = [Extra::Home(serial), Extra::Strain].map(|which| block.extra(which));
        for lane in lanes.iter() {
            let [lead, strain] =
                kept.map(|own| own.map(|own| own.get(lane)).filter(|own| is_finite(*own)));
            let start = block.motion.position.get(lane);
            let body = Body {
                place: units.place(start) + offset(block.ids[lane]) * units.axes,
                velocity: units.travel(unforced.get(lane) + lead.unwrap_or_default()),
                gain: units.travel(block.motion.velocity.get(lane) - unforced.get(lane)),
                strain: strain.unwrap_or_default(),
                ..Body::default()
            };
            if (body.place.abs() + body.velocity.abs() + body.gain.abs()).element_sum() < FARTHEST {
                all.newborns += usize::from(lead.is_none());
                all.bodies.push(body);
                all.starts.push(start);
            } else {
                lanes.set(lane, false);
            }
        }
        let rates = lanes.iter().take(1).map(|lane| block.sparse.get(Sparse::SUBSTEP_RATE, lane));
        all.rate = rates.fold(all.rate, f32::max);
        all.lanes.push(lanes);
    }
    all
}

/// Gives the particles of a system, each `width` wide, the velocities that keep them apart.
fn solve<M: Matter>(
    matter: &M,
    (width, is_flat): (f32, bool),
    particles: &mut Particles,
    step: FluidStep,
) -> Result<()> {
    let FluidStep { dt, serial, solid, budget } = step;
    let _working = budget.reserve(particles.count * (size_of::<Body>() + size_of::<Vec3>()))?;
    let axes = Vec3::ONE.with_z(if is_flat { 0.0 } else { 1.0 });
    let units = Units { origin: middle(particles), width, dt, axes };
    let Gathered { mut bodies, starts, lanes, newborns, rate } = gather(particles, &units, serial);
    if bodies.is_empty() {
        return Ok(());
    }
    let walls = walls::find(&bodies, &starts, &units, solid, budget);
    let _of_walls = budget.reserve(walls.bytes())?;
    let pace = Pace::new(&M::DEMANDS, &bodies, (rate, 2 * newborns > bodies.len()), &units);
    let substeps = pace.substeps();

    let each = substeps.count / substeps.rounds;
    for round in 0..substeps.rounds {
        let grip = |friction| matter.grip(friction, substeps.seconds);
        let mut swarm = Swarm::new(&bodies, (&walls, &grip), &substeps, M::REACH, budget)?;
        if round == 0 {
            matter.survey(&mut swarm);
            swarm.allow(M::BEARABLE);
        }
        swarm.set_out();
        matter.advance(&mut swarm, &substeps, round * each..(round + 1) * each, budget);
        budget.check()?;
        swarm.store(&mut bodies, &substeps);
    }

    let rate = pace.next_rate(&M::DEMANDS, &bodies);
    let mut bodies = bodies.into_iter();
    for (block, lanes) in particles.blocks.iter_mut().zip(lanes) {
        *block.sparse.column_mut(Sparse::SUBSTEP_RATE, &mut block.charge) = Column::Same(rate);
        for (lane, mut body) in lanes.iter().zip(&mut bodies) {
            let start =
                units.place(block.motion.position.get(lane)) + offset(block.ids[lane]) * axes;
            let mut moved = body.place - start;
            let free = block.motion.velocity.get(lane);
            if body.slack > 0.0 {
                let lead = block
                    .extra(Extra::Home(serial))
                    .map(|leads| leads.get(lane))
                    .filter(|own| is_finite(*own));
                let speed = units.travel(free + lead.unwrap_or_default()).length();
                moved = moved.clamp_length_max(speed.max(PARTING_SPEED * dt));
                body.velocity = body.velocity.clamp_length_max(speed.max(PARTED_SPEED * dt));
            }
            matter.finish(&mut body, &mut moved, block, lane);
            // Its true velocity is a little ahead of its mean over the tick.
            let [mean, lead] = [moved, body.velocity - moved].map(|travel| units.velocity(travel));
            if is_finite(mean) && is_finite(lead) {
                let (leads, motion) = block.extra_mut(Extra::Home(serial));
                leads.set(lane, lead);
                motion.velocity.set(lane, mean + free * (1.0 - axes));
            }
        }
    }
    Ok(())
}
