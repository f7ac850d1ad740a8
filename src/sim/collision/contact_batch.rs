//! Resolves simple contacts in vector loops.
//!
//! Few particles of a block hit anything, so those of several blocks are gathered until they fill
//! vectors. Meanwhile they move straight on with the rest, and are corrected afterwards.

use super::index::FEW;
use super::obstacle::Obstacle;
use super::obstacles::Obstacles;
use super::sweep::{ContactKind, Sweep};
use crate::base::lanes::{LANES, Lanes, Mask, VECTOR, Vectors, for_lanes, lanes_where};
use crate::geometry::{Collide, Shape, Sphere, with_shape};
use crate::sim::object::Action;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::{FusedVelocityStep, HalfStep, Motion};
use crate::sim::storage::remainder;

/// A particle, by its block's index in a group and its lane.
#[derive(Clone, Copy)]
pub struct BlockLane {
    pub block: u16,
    pub lane: u16,
}

/// What the sweeps of one step share.
#[derive(Clone, Copy)]
pub struct SweepSettings<'a> {
    pub solid: Obstacles<'a>,
    /// Not yet applied to the velocities in a batch.
    pub fused: FusedVelocityStep,
    pub seconds: f32,
}

/// Particles that are near one collider and no other obstacle, at the start of the step.
struct ContactBatch {
    count: usize,
    motion: Motion,
    particles: Lanes<BlockLane>,
    /// The velocities before this step's forces.
    unforced: Vectors,
    /// Whether any impact among them may have to be reported.
    is_subscribed: bool,
}

/// The results for a batch, lane by lane.
struct BatchResults {
    kinds: Lanes<ContactKind>,
    /// The point of contact, and the displacement from there to the end of the step.
    onward: Motion,
    ends: Motion,
}

pub struct ContactBatcher {
    /// One for each of a few obstacles.
    batches: Vec<ContactBatch>,
    results: BatchResults,
    /// Those that need [`Sweep::resolve`].
    pub sweeps: Vec<(BlockLane, Sweep)>,
}

#[inline(always)]
fn sweep(
    motion: &Motion,
    unforced: &Vectors,
    lane: usize,
    fused: FusedVelocityStep,
    seconds: f32,
) -> Sweep {
    let (from, velocity) = (motion.position.get(lane), fused.apply(motion.velocity.get(lane)));
    Sweep {
        from,
        velocity,
        added: velocity - unforced.get(lane),
        begins: 0.0,
        seconds,
        remainder: None,
    }
}

impl ContactBatcher {
    pub const fn new() -> Self {
        let (onward, ends) = (Motion::REST, Motion::REST);
        let results = BatchResults { kinds: Lanes::splat(ContactKind::Clear), onward, ends };
        Self { batches: Vec::new(), results, sweeps: Vec::new() }
    }

    /// Gathers the `free` particles of the last block that may hit something. It is about to move, and the blocks
    /// before it have. `unforced` is `None` if no pass has changed its velocities.
    pub fn gather(
        &mut self,
        blocks: &mut [Box<Block>],
        unforced: Option<&Vectors>,
        free: Mask,
        is_subscribed: bool,
        settings: &SweepSettings,
    ) {
        let Some((block, moved)) = blocks.split_last_mut() else { return };
        let (motion, index) = (&block.motion, moved.len() as u16);
        let unforced = unforced.unwrap_or(&motion.velocity);
        let (half_step, particle) = (settings.fused.over(settings.seconds), |lane| BlockLane {
            block: index,
            lane: lane as u16,
        });
        // The vector loops know nothing of remainders.
        let keepers = remainder::keepers(block);
        let mut unsettled = Mask::NONE;
        if let Some(few) = settings.solid.few() {
            let (mut each, mut any) = ([Mask::NONE; FEW], Mask::NONE);
            for (near, obstacle) in each.iter_mut().zip(few) {
                *near = obstacle.near(motion, block.len, half_step) & free;
                unsettled |=
                    if obstacle.is_plain_collider() { (any | keepers) & *near } else { *near };
                any |= *near;
            }
            for (number, near) in each[..few.len()].iter().enumerate() {
                let alone = *near & !unsettled;
                if !alone.any() {
                    continue;
                }
                if self.batches.len() <= number {
                    self.batches.resize_with(number + 1, ContactBatch::new);
                }
                if self.batches[number].count + alone.count() > LANES {
                    self.settle_batch(number, moved, few, settings);
                }
                let batch = &mut self.batches[number];
                batch.is_subscribed |= is_subscribed;
                alone.iter().for_each(|lane| batch.push(particle(lane), motion, unforced));
            }
        } else {
            unsettled = settings.solid.near(motion, block.len, half_step) & free;
        }
        if unsettled.any() {
            let sweep = |lane| Sweep {
                remainder: keepers.has(lane).then(|| remainder::owed_to(block, lane)),
                ..sweep(motion, unforced, lane, settings.fused, settings.seconds)
            };
            self.sweeps.extend(unsettled.iter().map(|lane| (particle(lane), sweep(lane))));
        }
    }

    /// Resolves all that are gathered, once their blocks have moved, or else adds them to `sweeps`.
    pub fn settle(&mut self, blocks: &mut [Box<Block>], settings: &SweepSettings) {
        let few = settings.solid.few().unwrap_or_default();
        for number in 0..self.batches.len() {
            if self.batches[number].count > 0 {
                self.settle_batch(number, blocks, few, settings);
            }
        }
    }

    #[cfg_attr(fast_loops, optimize(speed))]
    fn settle_batch(
        &mut self,
        number: usize,
        blocks: &mut [Box<Block>],
        few: &[Obstacle],
        settings: &SweepSettings,
    ) {
        let (batch, results, collider) =
            (&mut self.batches[number], &mut self.results, &few[number]);
        match collider.shape {
            Shape::Sphere(ball) if ball.inner == 0.0 => results.find(
                batch,
                ball,
                collider,
                settings,
                #[inline(always)]
                |ball| Sphere { inner: 0.0, ..ball },
            ),
            shape => with_shape!(shape, |shape| results.find(
                batch,
                shape,
                collider,
                settings,
                #[inline(always)]
                |shape| shape
            )),
        }
        let (count, is_subscribed) =
            (std::mem::take(&mut batch.count), std::mem::take(&mut batch.is_subscribed));
        let (kinds, all) = (&results.kinds, Mask::first(count));
        let met = lanes_where!(count, |index| kinds[index] != ContactKind::Clear) & all;
        let mut unsure = lanes_where!(count, |index| {
            (kinds[index] == ContactKind::Unsure)
                | (is_subscribed & (kinds[index] == ContactKind::Impact))
        });
        for other in few.iter().filter(|other| other.handle != collider.handle) {
            unsure |= other.near(&results.onward, count, HalfStep::of(1.0));
        }
        for index in (met & !unsure).iter() {
            let BlockLane { block, lane } = batch.particles[index];
            let (Block { motion, touched, .. }, lane) =
                (&mut *blocks[usize::from(block)], usize::from(lane) % LANES);
            touched.set(lane, true);
            motion.position.set(lane, results.ends.position.get(index));
            motion.velocity.set(lane, results.ends.velocity.get(index));
        }
        let sweep =
            |index| sweep(&batch.motion, &batch.unforced, index, settings.fused, settings.seconds);
        self.sweeps
            .extend((met & unsure).iter().map(|index| (batch.particles[index], sweep(index))));
    }
}

impl ContactBatch {
    fn new() -> Self {
        let (particles, unforced) =
            (Lanes::splat(BlockLane { block: 0, lane: 0 }), Vectors::splat(0.0));
        Self { count: 0, motion: Motion::REST, particles, unforced, is_subscribed: false }
    }

    #[inline(always)]
    fn push(&mut self, particle: BlockLane, motion: &Motion, unforced: &Vectors) {
        let (index, lane) = (self.count % LANES, usize::from(particle.lane) % LANES);
        self.count += 1;
        self.particles[index] = particle;
        self.motion.position.set(index, motion.position.get(lane));
        self.motion.velocity.set(index, motion.velocity.get(lane));
        self.unforced.set(index, unforced.get(lane));
    }
}

impl BatchResults {
    /// `simplified` gives the same shape, with what is known of it as constants.
    #[inline(always)]
    fn find<S: Collide + Copy>(
        &mut self,
        batch: &ContactBatch,
        shape: S,
        collider: &Obstacle,
        settings: &SweepSettings,
        simplified: impl Fn(S) -> S,
    ) {
        /// Half a vector fills one of 64-bit numbers, and a batch is often short.
        const WHOLE: usize = VECTOR / 2;
        let Action::Collide { friction, .. } = collider.action else { return };
        let (fused, seconds, collider) =
            (settings.fused, settings.seconds, collider.as_plain_collider());
        let sliding =
            sweep(&batch.motion, &batch.unforced, 0, fused, seconds).kept_in_contact(friction);
        for_lanes!(in 0..batch.count.next_multiple_of(WHOLE), |index| {
            let sweep = sweep(&batch.motion, &batch.unforced, index, fused, seconds);
            let single_contact = sweep.single_contact(&simplified(shape), &collider.as_plain_collider(), sliding);
            self.kinds[index] = single_contact.kind;
            self.onward.position.set(index, single_contact.point);
            self.onward.velocity.set(index, single_contact.position - single_contact.point);
            self.ends.position.set(index, single_contact.position);
            self.ends.velocity.set(index, single_contact.velocity);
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
    use crate::base::random::{RandomKey, Stream};
    use crate::geometry::Plane;
    use crate::geometry::tests::{any_shape, any_vector};
    use crate::sim::collision::obstacles::{ObstacleGroup, ObstacleGroups};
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
        let (mut stream, budget, mut batched) =
            (RandomKey::new(4).stream(), Budget::unlimited(), 0);
        let fused = FusedVelocityStep::gaining(Vec3::new(0.1, -2.0, 0.0))
            .then(FusedVelocityStep::decaying(0.9))
            .unwrap();
        let mut batcher = Box::new(ContactBatcher::new());
        for round in 0..30 {
            let colliders = (round..=round + round % 3).map(|n| any_collider(&mut stream, n));
            let groups = ObstacleGroups {
                nearby: None,
                fixed: Some(ObstacleGroup::new(colliders, &budget).into()),
                moving: None,
            };
            let settings = SweepSettings { solid: groups.solid(), fused, seconds: 0.1 };
            let (mut blocks, mut expected) = (Vec::new(), Vec::new());
            for index in 0..8 {
                let mut block = Block::new(&budget, 0);
                (block.len, block.living) = (LANES, Mask::first(LANES));
                for lane in 0..LANES {
                    let motion = &mut block.motion;
                    motion.position.set(lane, any_vector(&mut stream, 3.0));
                    motion.velocity.set(lane, any_vector(&mut stream, [0.1, 12.0][lane % 2]));
                    let sweep = sweep(motion, &motion.velocity, lane, fused, settings.seconds);
                    let end = sweep.resolve(&settings.solid, None);
                    batched += usize::from(end.velocity != sweep.velocity);
                    expected.push((end.position, end.velocity));
                }
                blocks.push(block);
                batcher.gather(&mut blocks, None, Mask::first(LANES), false, &settings);
                remainder::integrate(&mut blocks[index], fused, settings.seconds, None);
            }
            batcher.settle(&mut blocks, &settings);
            for (particle, sweep) in batcher.sweeps.drain(..) {
                let (end, lane) =
                    (sweep.resolve(&settings.solid, None), usize::from(particle.lane));
                batched -= usize::from(end.velocity != sweep.velocity);
                blocks[usize::from(particle.block)].motion.position.set(lane, end.position);
                blocks[usize::from(particle.block)].motion.velocity.set(lane, end.velocity);
            }
            for (number, expected) in expected.into_iter().enumerate() {
                let (motion, lane) = (&blocks[number / LANES].motion, number % LANES);
                assert_eq!((motion.position.get(lane), motion.velocity.get(lane)), expected);
            }
        }
        assert!(batched > 1000, "only {batched} took the short cut");
    }
}
