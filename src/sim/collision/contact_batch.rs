//! Where particles that run into something end the step.
//!
//! Few in a block do, so those of several blocks are gathered until they fill vectors. They coast
//! with the rest meanwhile, and are put right afterwards.

use super::index::FEW;
use super::obstacle::Obstacle;
use super::obstacles::Obstacles;
use super::sweep::{Flight, Way};
use crate::base::lanes::{LANES, Lanes, Mask, VECTOR, Vectors, for_lanes, lanes_where};
use crate::geometry::{Geometry, Shape, Sphere, with_shape};
use crate::sim::object::Action;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::{Drift, Motion, Stride};

/// A particle, by its block's index in a group and its lane.
#[derive(Clone, Copy)]
pub struct Slot {
    pub block: u16,
    pub lane: u16,
}

/// What the flights of one step share.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub solid: Obstacles<'a>,
    /// Not yet applied to the velocities that particles set out with.
    pub drift: Drift,
    pub seconds: f32,
}

/// Particles that are near one collider and no other obstacle, as they set out.
struct Batch {
    count: usize,
    motion: Motion,
    slots: Lanes<Slot>,
    /// The velocities before this step's forces.
    unforced: Vectors,
    /// Whether any impact among them may have to be reported.
    is_heard: bool,
}

/// What becomes of a batch.
struct Glances {
    ways: Lanes<Way>,
    /// The point of contact, and the way from there.
    onward: Motion,
    landed: Motion,
}

pub struct Planner {
    /// One for each of a few obstacles.
    batches: Vec<Batch>,
    glances: Glances,
    /// Those that take [`Flight::fly`].
    pub flights: Vec<(Slot, Flight)>,
}

#[inline(always)]
fn flight(motion: &Motion, unforced: &Vectors, lane: usize, drift: Drift, seconds: f32) -> Flight {
    let (from, velocity) = (motion.position.get(lane), drift.apply(motion.velocity.get(lane)));
    Flight { from, velocity, added: velocity - unforced.get(lane), begins: 0.0, seconds }
}

impl Planner {
    pub const fn new() -> Self {
        let (onward, landed) = (Motion::REST, Motion::REST);
        let glances = Glances { ways: Lanes::splat(Way::Clear), onward, landed };
        Self { batches: Vec::new(), glances, flights: Vec::new() }
    }

    /// Notes those of the last block that may not go straight. It is about to move, and the blocks
    /// before it have. `unforced` is `None` if no pass has changed its velocities.
    pub fn gather(
        &mut self,
        blocks: &mut [Box<Block>],
        unforced: Option<&Vectors>,
        is_heard: bool,
        course: &Course,
    ) {
        let Some((block, moved)) = blocks.split_last_mut() else { return };
        let (motion, index) = (&block.motion, moved.len() as u16);
        let unforced = unforced.unwrap_or(&motion.velocity);
        let (stride, slot) =
            (course.drift.over(course.seconds), |lane| Slot { block: index, lane: lane as u16 });
        let mut unsettled = Mask::NONE;
        if let Some(few) = course.solid.few() {
            let (mut each, mut any) = ([Mask::NONE; FEW], Mask::NONE);
            for (near, obstacle) in each.iter_mut().zip(few) {
                *near = obstacle.near(motion, block.len, stride) & block.living;
                unsettled |= if obstacle.is_plain_collider() { any & *near } else { *near };
                any |= *near;
            }
            for (number, near) in each[..few.len()].iter().enumerate() {
                let alone = *near & !unsettled;
                if !alone.any() {
                    continue;
                }
                if self.batches.len() <= number {
                    self.batches.resize_with(number + 1, Batch::new);
                }
                if self.batches[number].count + alone.count() > LANES {
                    self.settle_batch(number, moved, few, course);
                }
                let batch = &mut self.batches[number];
                batch.is_heard |= is_heard;
                alone.iter().for_each(|lane| batch.push(slot(lane), motion, unforced));
            }
        } else {
            unsettled = course.solid.near(motion, block.len, stride) & block.living;
        }
        if unsettled.any() {
            let flight = |lane| flight(motion, unforced, lane, course.drift, course.seconds);
            self.flights.extend(unsettled.iter().map(|lane| (slot(lane), flight(lane))));
        }
    }

    /// Lands all that are gathered, once their blocks have moved, or else adds them to `flights`.
    pub fn settle(&mut self, blocks: &mut [Box<Block>], course: &Course) {
        let few = course.solid.few().unwrap_or_default();
        for number in 0..self.batches.len() {
            if self.batches[number].count > 0 {
                self.settle_batch(number, blocks, few, course);
            }
        }
    }

    fn settle_batch(
        &mut self,
        number: usize,
        blocks: &mut [Box<Block>],
        few: &[Obstacle],
        course: &Course,
    ) {
        let (batch, glances, collider) =
            (&mut self.batches[number], &mut self.glances, &few[number]);
        match collider.shape {
            Shape::Sphere(ball) if ball.inner == 0.0 => glances.find(
                batch,
                ball,
                collider,
                course,
                #[inline(always)]
                |ball| Sphere { inner: 0.0, ..ball },
            ),
            shape => with_shape!(shape, |shape| glances.find(
                batch,
                shape,
                collider,
                course,
                #[inline(always)]
                |shape| shape
            )),
        }
        let (count, is_heard) =
            (std::mem::take(&mut batch.count), std::mem::take(&mut batch.is_heard));
        let (ways, all) = (&glances.ways, Mask::first(count));
        let met = lanes_where!(count, |index| ways[index] != Way::Clear) & all;
        let mut unsure = lanes_where!(count, |index| {
            (ways[index] == Way::Unsure) | (is_heard & (ways[index] == Way::Impact))
        });
        for other in few.iter().filter(|other| other.handle != collider.handle) {
            unsure |= other.near(&glances.onward, count, Stride::of(1.0));
        }
        for index in (met & !unsure).iter() {
            let Slot { block, lane } = batch.slots[index];
            let (motion, lane) =
                (&mut blocks[usize::from(block)].motion, usize::from(lane) % LANES);
            motion.position.set(lane, glances.landed.position.get(index));
            motion.velocity.set(lane, glances.landed.velocity.get(index));
        }
        let flight =
            |index| flight(&batch.motion, &batch.unforced, index, course.drift, course.seconds);
        self.flights.extend((met & unsure).iter().map(|index| (batch.slots[index], flight(index))));
    }
}

impl Batch {
    fn new() -> Self {
        let (slots, unforced) = (Lanes::splat(Slot { block: 0, lane: 0 }), Vectors::splat(0.0));
        Self { count: 0, motion: Motion::REST, slots, unforced, is_heard: false }
    }

    #[inline(always)]
    fn push(&mut self, slot: Slot, motion: &Motion, unforced: &Vectors) {
        let (index, lane) = (self.count % LANES, usize::from(slot.lane) % LANES);
        self.count += 1;
        self.slots[index] = slot;
        self.motion.position.set(index, motion.position.get(lane));
        self.motion.velocity.set(index, motion.velocity.get(lane));
        self.unforced.set(index, unforced.get(lane));
    }
}

impl Glances {
    /// `simplified` gives the same shape, with what is known of it as constants.
    #[inline(always)]
    fn find<S: Geometry>(
        &mut self,
        batch: &Batch,
        shape: S,
        collider: &Obstacle,
        course: &Course,
        simplified: impl Fn(S) -> S,
    ) {
        /// Half a vector fills one of 64-bit numbers, and a batch is often short.
        const WHOLE: usize = VECTOR / 2;
        let Action::Collide { friction, .. } = collider.action else { return };
        let (drift, seconds, collider) = (course.drift, course.seconds, *collider);
        let sliding =
            flight(&batch.motion, &batch.unforced, 0, drift, seconds).kept_in_contact(friction);
        for_lanes!(in 0..batch.count.next_multiple_of(WHOLE), |index| {
            let flight = flight(&batch.motion, &batch.unforced, index, drift, seconds);
            let glance = flight.glance(&simplified(shape), &collider.as_plain_collider(), sliding);
            self.ways[index] = glance.way;
            self.onward.position.set(index, glance.point);
            self.onward.velocity.set(index, glance.position - glance.point);
            self.landed.position.set(index, glance.position);
            self.landed.velocity.set(index, glance.velocity);
        });
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};
    use rand::RngExt;

    use super::*;
    use crate::base::handle::Handle;
    use crate::base::limits::Budget;
    use crate::base::random::{Key, Stream};
    use crate::geometry::Plane;
    use crate::geometry::tests::{any_shape, any_vector};
    use crate::sim::collision::obstacles::{Layer, Layers};
    use crate::sim::object::Object;
    use crate::sim::template::Template;

    fn any_collider(stream: &mut Stream, number: usize) -> Obstacle {
        let shape = match number % 10 {
            8 => Plane { point: -Vec3::ONE, normal: Vec3::AXES[number % 3] * -2.0 }.into(),
            9 => Sphere { center: any_vector(stream, 1.0), inner: 0.0, outer: 1.5 }.into(),
            kind => any_shape(stream, kind),
        };
        let action = Action::Collide { friction: stream.random(), resilience: 0.5, cutoff: 0.5 };
        let object = Object::new(shape, action, Template::default()).unwrap();
        Obstacle::new(Handle(number as u64), &object, DVec3::ZERO).unwrap()
    }

    #[test]
    fn the_short_cuts_end_with_the_bits_that_flying_every_particle_gives() {
        let (mut stream, budget, mut glanced) = (Key::new(4).stream(), Budget::unlimited(), 0);
        let drift = Drift::gaining(Vec3::new(0.1, -2.0, 0.0)).then(Drift::decaying(0.9)).unwrap();
        let mut planner = Box::new(Planner::new());
        for round in 0..30 {
            let colliders = (round..=round + round % 3).map(|n| any_collider(&mut stream, n));
            let layers =
                Layers { still: Some(Layer::new(colliders, &budget).into()), restless: None };
            let course = Course { solid: layers.solid(), drift, seconds: 0.1 };
            let (mut blocks, mut expected) = (Vec::new(), Vec::new());
            for index in 0..8 {
                let mut block = Block::new(&budget, 0);
                (block.len, block.living) = (LANES, Mask::first(LANES));
                for lane in 0..LANES {
                    let motion = &mut block.motion;
                    motion.position.set(lane, any_vector(&mut stream, 3.0));
                    motion.velocity.set(lane, any_vector(&mut stream, [0.1, 12.0][lane % 2]));
                    let flight = flight(motion, &motion.velocity, lane, drift, course.seconds);
                    let landing = flight.fly(&course.solid, None);
                    glanced += usize::from(landing.velocity != flight.velocity);
                    expected.push((landing.position, landing.velocity));
                }
                blocks.push(block);
                planner.gather(&mut blocks, None, false, &course);
                blocks[index].motion.coast(LANES, drift, course.seconds, None);
            }
            planner.settle(&mut blocks, &course);
            for (slot, flight) in planner.flights.drain(..) {
                let (landing, lane) = (flight.fly(&course.solid, None), usize::from(slot.lane));
                glanced -= usize::from(landing.velocity != flight.velocity);
                blocks[usize::from(slot.block)].motion.position.set(lane, landing.position);
                blocks[usize::from(slot.block)].motion.velocity.set(lane, landing.velocity);
            }
            for (number, expected) in expected.into_iter().enumerate() {
                let (motion, lane) = (&blocks[number / LANES].motion, number % LANES);
                assert_eq!((motion.position.get(lane), motion.velocity.get(lane)), expected);
            }
        }
        assert!(glanced > 1000, "only {glanced} took the short cut");
    }
}
