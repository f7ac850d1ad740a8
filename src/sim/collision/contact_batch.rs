//! Resolves simple contacts in vector loops.
//!
//! Few particles of a block hit anything, so those of several blocks are gathered until they fill
//! vectors. Meanwhile they move straight on with the rest, and are corrected afterwards.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::index::FEW;
use super::layers::{Layer, Layers, Paths};
use super::obstacle::Obstacle;
use super::sweep::{ContactKind, Sweep};
use crate::base::lanes::{LANES, Lanes, Mask, VECTOR, Vectors, for_lanes, lanes_where};
use crate::geometry::pose::Pose;
use crate::geometry::{Collide, Shape, Sphere, with_shape};
use crate::sim::object::Action;
use crate::sim::storage::block::Block;
use crate::sim::storage::motion::{FusedVelocityStep, HalfStep, Motion};
use crate::sim::storage::remainder;
use crate::sim::storage::rows::row_at;

/// A particle, by its block's index in a group and its lane.
#[derive(Clone, Copy)]
pub struct BlockLane {
    pub block: u16,
    pub lane: u16,
}

/// What the sweeps of one step share.
pub struct SweepSettings<'a> {
    pub solid: &'a Layers<'a>,
    /// All the obstacles, each with its layer unless it is direct, if they are few and stand still.
    few: Option<ArrayVec<(&'a Obstacle, Option<&'a Layer<'a>>), FEW>>,
    /// Not yet applied to the velocities in a batch.
    fused: FusedVelocityStep,
    seconds: f32,
}

impl<'a> SweepSettings<'a> {
    pub fn new(solid: &'a Layers<'a>, fused: FusedVelocityStep, seconds: f32) -> Self {
        let list = || {
            let mut all: ArrayVec<_, FEW> =
                solid.direct.few()?.iter().map(|obstacle| (obstacle, None)).collect();
            for layer in &solid.others {
                let few = layer.obstacles.few().filter(|few| all.len() + few.len() <= FEW)?;
                let met = few.iter().filter(|obstacle| layer.is_met(obstacle));
                all.extend(met.map(|obstacle| (obstacle, Some(layer))));
            }
            Some(all)
        };
        Self { solid, few: list(), fused, seconds }
    }

    /// Visits each of the few obstacles but `skipped`, by its number, with the paths that may touch
    /// it.
    fn for_each_near(
        &self,
        paths: &Paths,
        skipped: Option<usize>,
        mut visit: impl FnMut(usize, Mask),
    ) {
        let mut first = 0;
        let is_same = |a: Option<&Layer>, b: Option<&Layer>| {
            a.map(std::ptr::from_ref) == b.map(std::ptr::from_ref)
        };
        for run in self.few.iter().flat_map(|few| few.chunk_by(|a, b| is_same(a.1, b.1))) {
            let mut test = |motion: &Motion, half_step| {
                for (number, (obstacle, _)) in
                    (first..).zip(run).filter(|(number, _)| Some(*number) != skipped)
                {
                    visit(number, obstacle.near(motion, paths.count, half_step));
                }
            };
            match run[0].1 {
                _ if run.len() == 1 && skipped == Some(first) => {}
                None => test(paths.motion, paths.fused.over(paths.seconds)),
                Some(layer) => layer.with_paths(paths, |own| test(own, HalfStep::of(1.0))),
            }
            first += run.len();
        }
    }
}

/// Particles that are near one collider and no other obstacle, at the start of the step.
struct ContactBatch {
    count: usize,
    motion: Motion,
    particles: Lanes<BlockLane>,
    ids: Lanes<u64>,
    /// The collider's [`Obstacle::placing`], as each of them sees it.
    offsets: [Lanes<f64>; 3],
    scales: Lanes,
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
    let from = motion.position.get(lane);
    let velocity = fused.apply(motion.velocity.get(lane));
    Sweep {
        from,
        velocity,
        added: velocity - unforced.get(lane),
        begins: 0.0,
        seconds,
        remainder: None,
    }
}

/// Those of the `keepers` that may touch something once their remainders are added to their steps.
fn near_with_remainders(block: &Block, keepers: Mask, settings: &SweepSettings) -> Mask {
    if !keepers.any() {
        return Mask::NONE;
    }
    let mut motion = block.motion.clone();
    for lane in keepers.iter() {
        let step = settings.fused.apply(motion.velocity.get(lane)) * settings.seconds;
        motion.velocity.set(lane, step + remainder::owed_to(block, lane));
    }
    settings.solid.near(&Paths { motion: &motion, ..Paths::of(block, 1.0) }) & keepers
}

impl ContactBatcher {
    pub const fn new() -> Self {
        let onward = Motion::REST;
        let ends = Motion::REST;
        let results = BatchResults { kinds: Lanes::splat(ContactKind::Clear), onward, ends };
        Self { batches: Vec::new(), results, sweeps: Vec::new() }
    }

    /// Gathers the `free` particles of the last block that may hit something. It is about to move,
    /// and the blocks before it have. `unforced` is `None` if no pass has changed its velocities.
    pub fn gather(
        &mut self,
        blocks: &mut [Box<Block>],
        unforced: Option<&Vectors>,
        free: Mask,
        is_subscribed: bool,
        settings: &SweepSettings,
    ) {
        let Some((block, moved)) = blocks.split_last_mut() else { return };
        let motion = &block.motion;
        let index = moved.len() as u16;
        let unforced = unforced.unwrap_or(&motion.velocity);
        let particle = |lane| BlockLane { block: index, lane: lane as u16 };
        // Only other layers ask for a particle's row, and its id is seldom in the cache.
        let needs_ids = !settings.solid.others.is_empty();
        let id = |lane: usize| if needs_ids { block.ids[lane] } else { 0 };
        let paths = Paths { fused: settings.fused, ..Paths::of(block, settings.seconds) };
        // The vector loops know nothing of remainders.
        let keepers = remainder::keepers(block);
        let mut unsettled = Mask::NONE;
        if let Some(few) = &settings.few {
            let mut each = [Mask::NONE; FEW];
            let mut any = Mask::NONE;
            settings.for_each_near(&paths, None, |number, near| {
                let near = near & free;
                unsettled |=
                    if few[number].0.is_plain_collider() { (any | keepers) & near } else { near };
                any |= near;
                each[number] = near;
            });
            for (number, (collider, layer)) in few.iter().enumerate() {
                let alone = each[number] & !unsettled;
                if !alone.any() {
                    continue;
                }
                if self.batches.len() <= number {
                    self.batches.resize_with(number + 1, ContactBatch::new);
                }
                if self.batches[number].count + alone.count() > LANES {
                    self.settle_batch(number, moved, settings);
                }
                let batch = &mut self.batches[number];
                batch.is_subscribed |= is_subscribed;
                let Some(layer) = layer else {
                    alone.iter().for_each(|lane| {
                        batch.push((particle(lane), id(lane)), motion, unforced, collider.placing())
                    });
                    continue;
                };
                let has_outer = *layer.outer != [Pose::IDENTITY; 2];
                for lane in alone.iter() {
                    let row = row_at(&block.ids, lane);
                    let pose = layer.frames.pose(row);
                    if has_outer || layer.frames.uneven.has(row) || !collider.only_shifts(pose) {
                        unsettled.set(lane, true);
                    } else {
                        batch.push(
                            (particle(lane), id(lane)),
                            motion,
                            unforced,
                            collider.shifted(pose),
                        );
                    }
                }
            }
        } else {
            unsettled = settings.solid.near(&paths) & free;
        }
        if !settings.solid.others.is_empty() {
            // A remainder is lost in the slack of the broad phase only where the coordinates are
            // the particle's own.
            unsettled |= near_with_remainders(block, keepers & free & !unsettled, settings);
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
        for number in 0..self.batches.len() {
            if self.batches[number].count > 0 {
                self.settle_batch(number, blocks, settings);
            }
        }
    }

    fn settle_batch(&mut self, number: usize, blocks: &mut [Box<Block>], settings: &SweepSettings) {
        let Some((collider, _)) = settings.few.as_ref().map(|few| few[number]) else { return };
        let batch = &mut self.batches[number];
        let results = &mut self.results;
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
        let count = std::mem::take(&mut batch.count);
        let is_subscribed = std::mem::take(&mut batch.is_subscribed);
        let kinds = &results.kinds;
        let all = Mask::first(count);
        let met = lanes_where!(count, |index| kinds[index] != ContactKind::Clear) & all;
        let mut unsure = lanes_where!(count, |index| {
            (kinds[index] == ContactKind::Unsure)
                | (is_subscribed & (kinds[index] == ContactKind::Impact))
        });
        let onward = Paths {
            motion: &results.onward,
            ids: &batch.ids,
            count,
            fused: FusedVelocityStep::NONE,
            seconds: 1.0,
        };
        settings.for_each_near(&onward, Some(number), |_, near| unsure |= near);
        for index in (met & !unsure).iter() {
            let BlockLane { block, lane } = batch.particles[index];
            let Block { motion, touched, .. } = &mut *blocks[usize::from(block)];
            let lane = usize::from(lane) % LANES;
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
        let particles = Lanes::splat(BlockLane { block: 0, lane: 0 });
        let unforced = Vectors::splat(0.0);
        Self {
            count: 0,
            motion: Motion::REST,
            particles,
            ids: Lanes::splat(0),
            offsets: [Lanes::splat(0.0); 3],
            scales: Lanes::splat(0.0),
            unforced,
            is_subscribed: false,
        }
    }

    #[inline(always)]
    fn push(
        &mut self,
        (particle, id): (BlockLane, u64),
        motion: &Motion,
        unforced: &Vectors,
        (offset, scale): (DVec3, f32),
    ) {
        let index = self.count % LANES;
        let lane = usize::from(particle.lane) % LANES;
        self.count += 1;
        self.particles[index] = particle;
        self.ids[index] = id;
        (0..3).for_each(|axis| self.offsets[axis][index] = offset[axis]);
        self.scales[index] = scale;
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
        let fused = settings.fused;
        let seconds = settings.seconds;
        let collider = collider.as_plain_collider(collider.placing());
        let sliding =
            sweep(&batch.motion, &batch.unforced, 0, fused, seconds).kept_in_contact(friction);
        for_lanes!(in 0..batch.count.next_multiple_of(WHOLE), |index| {
                    let sweep = sweep(&batch.motion, &batch.unforced, index, fused, seconds);
                    let offset = DVec3::new(batch.offsets[0][index], batch.offsets[1][index], batch.offsets[2][index]);
        let collider = collider.as_plain_collider((offset, batch.scales[index]));
        let single_contact = sweep.single_contact(&simplified(shape), &collider, sliding);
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
    use dps_common::budget::Budget;
    use glam::{DVec3, Vec3};
    use rand::RngExt;

    use super::*;
    use crate::base::handle::Handle;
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
        let mut stream = RandomKey::new(4).stream();
        let budget = Budget::unlimited();
        let mut batched = 0;
        let fused = FusedVelocityStep::gaining(Vec3::new(0.1, -2.0, 0.0))
            .then(FusedVelocityStep::decaying(0.9))
            .unwrap();
        let mut batcher = Box::new(ContactBatcher::new());
        for round in 0..30 {
            let colliders = (round..=round + round % 3).map(|n| any_collider(&mut stream, n));
            let groups = ObstacleGroups {
                fixed: Some(ObstacleGroup::new(colliders, &budget).into()),
                moving: None,
            };
            let solid = Layers { direct: groups.solid(), ..Layers::default() };
            let settings = SweepSettings::new(&solid, fused, 0.1);
            let mut blocks = Vec::new();
            let mut expected = Vec::new();
            for index in 0..8 {
                let mut block = Block::new(&budget);
                block.len = LANES;
                block.living = Mask::first(LANES);
                for lane in 0..LANES {
                    let motion = &mut block.motion;
                    motion.position.set(lane, any_vector(&mut stream, 3.0));
                    motion.velocity.set(lane, any_vector(&mut stream, [0.1, 12.0][lane % 2]));
                    let sweep = sweep(motion, &motion.velocity, lane, fused, settings.seconds);
                    let end = sweep.resolve(&solid.direct, None);
                    batched += usize::from(end.velocity != sweep.velocity);
                    expected.push((end.position, end.velocity));
                }
                blocks.push(block);
                batcher.gather(&mut blocks, None, Mask::first(LANES), false, &settings);
                remainder::integrate(&mut blocks[index], fused, settings.seconds, None);
            }
            batcher.settle(&mut blocks, &settings);
            for (particle, sweep) in batcher.sweeps.drain(..) {
                let end = sweep.resolve(&solid.direct, None);
                let lane = usize::from(particle.lane);
                batched -= usize::from(end.velocity != sweep.velocity);
                blocks[usize::from(particle.block)].motion.position.set(lane, end.position);
                blocks[usize::from(particle.block)].motion.velocity.set(lane, end.velocity);
            }
            for (number, expected) in expected.into_iter().enumerate() {
                let motion = &blocks[number / LANES].motion;
                let lane = number % LANES;
                assert_eq!((motion.position.get(lane), motion.velocity.get(lane)), expected);
            }
        }
        assert!(batched > 1000, "only {batched} took the short cut");
    }
}
