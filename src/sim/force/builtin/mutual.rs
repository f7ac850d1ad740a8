//! Forces between particles. Targets lie in lanes and sources are summed in order, so the result
//! is the same for any vector width and any number of threads.

use std::ops::Range;

use dps_common::budget::Budget;
use glam::Vec3;

use crate::base::error::Result;
use crate::base::lanes::{
    Lanes, VECTOR, Vectors, for_lanes, inlined, lanes_where, padded, widened,
};
use crate::base::maths::{is_finite, when};
use crate::base::parallel;
use crate::geometry::{MassTree, NeighborGrid, PointMass};
use crate::sim::force::declare::{NOT_NEGATIVE, forces};
use crate::sim::force::{Dynamics, Falloff, ForceStep, Scope, ScriptForce};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::particles::Particles;

forces! {
    /// Pulls every particle toward every other, by `pull(magnitude × the other's mass)`. The exact
    /// sum takes a time that grows with the square of the count.
    ///
    /// ```lua
    /// local gravity = dps.NewGravitate(0.01, 0.5)
    /// dps.Set(gravity, { theta = 0.7 })
    /// ```
    pub struct Gravitate {
        /// The strength. A negative one repels.
        pub magnitude: f32,
        /// How the pull fades.
        pub falloff: Falloff,
        /// 0, the default, is exact. Above 0, a cluster that is narrower than `theta` times its
        /// distance acts as one mass. 0.7 is much faster, and within 1%.
        pub theta: f32 => NOT_NEGATIVE.later(),
    }

    /// Pulls each particle toward the next older one, with the acceleration `pull(magnitude)`.
    ///
    /// ```lua
    /// dps.NewFollow(5, 1)
    /// ```
    pub struct Follow {
        /// The strength. A negative one repels.
        pub magnitude: f32,
        /// How the pull fades.
        pub falloff: Falloff,
    }

    /// Makes particles flock. Each one's velocity relaxes to the mean of its neighbours'.
    ///
    /// ```lua
    /// dps.NewMatchVelocity(2, 1.5)
    /// ```
    pub struct MatchVelocity {
        /// How fast, per second. In one second, a rate of 1 closes 63% of the difference.
        pub rate: f32 => NOT_NEGATIVE,
        /// How near a neighbour must be, in units.
        pub radius: f32 => NOT_NEGATIVE,
    }
}

/// The most working memory that a particle needs here.
const WORKING_BYTES: usize = 80;
/// Between two looks at the time limit.
const SOURCES_PER_CHECK: usize = 1 << 14;

/// Targets and their sums. One struct, so that the compiler can see that they do not overlap.
struct Accumulator {
    position: Vectors,
    /// From the source that is next.
    distance: Lanes,
    pull: Vectors,
}

impl Accumulator {
    fn of(targets: &[PointMass]) -> Self {
        let zero = Vectors::splat(0.0);
        let mut sums = Self { position: zero, distance: Lanes::splat(0.0), pull: zero };
        (0..).zip(targets).for_each(|(lane, target)| sums.position.set(lane, target.position));
        sums
    }

    /// Each pass takes the square root that the next will divide by, so that neither waits.
    fn add(&mut self, targets: usize, sources: &[PointMass], falloff: Falloff) {
        let Some(&first) = sources.first() else { return };
        widened(inlined!(|width| {
            for lane in 0..padded(targets) {
                let lane = width.lane(lane);
                self.distance[lane] = (first.position - self.position.get(lane)).length();
            }
            for (index, &source) in sources.iter().enumerate() {
                let next = sources.get(index + 1).unwrap_or(&first).position;
                for lane in 0..padded(targets) {
                    let lane = width.lane(lane);
                    let position = self.position.get(lane);
                    let r = self.distance[lane];
                    self.pull
                        .add(lane, (source.position - position) * falloff.share(source.mass, r, r));
                    self.distance[lane] = (next - position).length();
                }
            }
        }));
    }
}

/// Works out a change of velocity for each of consecutive groups of particles, on all threads.
fn changes_by_group<G: Sync>(
    groups: &[(G, Range<usize>)],
    cost: f32,
    work: impl Fn(&G, &Range<usize>, &mut [Vec3]) + Sync,
) -> Vec<Vec3> {
    let mut changes = vec![Vec3::ZERO; groups.last().map_or(0, |(_, range)| range.end)];
    let mut rest = &mut changes[..];
    let mut parts: Vec<_> =
        groups.iter().filter_map(|(_, range)| rest.split_off_mut(..range.len())).collect();
    let run = |first: usize, parts: &mut [&mut [Vec3]]| {
        for ((group, range), part) in groups[first..].iter().zip(parts) {
            work(group, range, part);
        }
    };
    parallel::in_runs(&mut parts, cost, &run, &|(), ()| ());
    changes
}

/// Adds to the velocities of the living; `places` says which of them each change is for.
fn apply_changes(particles: &mut Particles, changes: &[Vec3], places: impl Iterator<Item = u32>) {
    let mut ordered = vec![Vec3::ZERO; changes.len()];
    places.zip(changes).for_each(|(place, change)| ordered[place as usize] = *change);
    let mut ordered = ordered.into_iter();
    for block in &mut particles.blocks {
        for (lane, change) in block.living.iter().zip(&mut ordered) {
            block.motion.velocity.add(lane, change);
        }
    }
}

impl Gravitate {
    fn attract(
        &self,
        targets: &[PointMass],
        sources: &[PointMass],
        step: &ForceStep,
        changes: &mut [Vec3],
    ) {
        let mut sums = Accumulator::of(targets);
        for sources in sources.chunks(SOURCES_PER_CHECK).take_while(|_| !step.budget.is_expired()) {
            sums.add(targets.len(), sources, self.falloff);
        }
        for (lane, change) in changes.iter_mut().enumerate() {
            *change = sums.pull.get(lane) * (self.magnitude * step.dt);
        }
    }
}

impl Dynamics for Gravitate {
    fn scope(&self) -> Scope {
        Scope::System
    }

    fn apply_to_system(
        &self,
        particles: &mut Particles,
        step: &ForceStep,
        _: &mut ScriptForce,
    ) -> Result<()> {
        let _working = particles.budget.reserve(particles.count * WORKING_BYTES)?;
        let masses = particles.collect(|block, lane| {
            let position = block.motion.position.get(lane);
            // A position that is not finite would spread NaN to all the others.
            let mass = when(position.is_finite(), block.column(Attribute::Mass).get(lane));
            PointMass { position: if position.is_finite() { position } else { Vec3::ZERO }, mass }
        });
        let count = particles.count;
        if self.theta == 0.0 {
            let groups: Vec<_> =
                (0..count).step_by(128).map(|at| ((), at..count.min(at + 128))).collect();
            let changes = changes_by_group(&groups, 25.0 * count as f32, |(), range, changes| {
                self.attract(&masses[range.clone()], &masses, step, changes);
            });
            apply_changes(particles, &changes, 0..);
        } else {
            let tree = MassTree::new(&masses);
            let changes = changes_by_group(&tree.groups(128), 3e4, |bounds, range, changes| {
                if !step.budget.is_expired() {
                    let targets: Vec<_> =
                        tree.members[range.clone()].iter().map(|(mass, _)| *mass).collect();
                    let sources = tree.seen_from(*bounds, self.theta, self.falloff.max_radius);
                    self.attract(&targets, &sources, step, changes);
                }
            });
            apply_changes(particles, &changes, tree.members.iter().map(|(_, place)| *place));
        }
        Ok(())
    }
}

/// For each of up to a vector of targets, the sum of its neighbours' velocities less its own, axis
/// by axis, and their number. `reach` is the square of their radius.
fn sum_differences(
    targets: &[(Vec3, Vec3)],
    sources: [&[(Vec3, Vec3)]; 9],
    reach: f32,
    budget: &Budget,
) -> ([[f32; VECTOR]; 3], [f32; VECTOR]) {
    let mut own = [[0.0; VECTOR]; 6];
    for (lane, (position, velocity)) in targets.iter().enumerate().take(VECTOR) {
        for axis in 0..3 {
            own[axis][lane] = position[axis];
            own[3 + axis][lane] = velocity[axis];
        }
    }
    let [x, y, z, u, v, w] = own;
    widened(inlined!(|width| {
        // It will find itself, which adds nothing to the sum of differences.
        let mut sums = [[0.0; VECTOR]; 3];
        let mut counts = [-1.0; VECTOR];
        for sources in sources {
            for sources in sources.chunks(SOURCES_PER_CHECK).take_while(|_| !budget.is_expired()) {
                for (position, velocity) in sources {
                    for lane in 0..VECTOR {
                        let lane = width.lane(lane) % VECTOR;
                        let squared =
                            position.distance_squared(Vec3::new(x[lane], y[lane], z[lane]));
                        let weight = when(squared <= reach, 1.0);
                        sums[0][lane] += (velocity.x - u[lane]) * weight;
                        sums[1][lane] += (velocity.y - v[lane]) * weight;
                        sums[2][lane] += (velocity.z - w[lane]) * weight;
                        counts[lane] += weight;
                    }
                }
            }
        }
        (sums, counts)
    }))
}

impl Dynamics for MatchVelocity {
    fn scope(&self) -> Scope {
        Scope::System
    }

    fn apply_to_system(
        &self,
        particles: &mut Particles,
        step: &ForceStep,
        _: &mut ScriptForce,
    ) -> Result<()> {
        let _working = particles.budget.reserve(particles.count * WORKING_BYTES)?;
        let motions = particles.collect(|block, lane| {
            let position = block.motion.position.get(lane);
            let velocity = block.motion.velocity.get(lane);
            // One that is about to be removed as lost is nobody's neighbour.
            if is_finite(position + velocity) {
                (position, velocity)
            } else {
                (Vec3::MAX, Vec3::ZERO)
            }
        });
        let rows = NeighborGrid::new(
            motions.iter().map(|(position, _)| *position),
            self.radius.max(1e-20),
            parallel::sort,
        );
        let sorted: Vec<_> = rows.order.iter().map(|place| motions[*place as usize]).collect();
        let reach = self.radius * self.radius;
        let share = 1.0 - step.decay(self.rate);

        let stretches = rows.runs(8 * VECTOR);
        let changes = changes_by_group(&stretches, 4000.0, |row, stretch, changes| {
            let mut cursor = rows.cursor(*row, stretch.start);
            for (first, changes) in stretch.clone().step_by(VECTOR).zip(changes.chunks_mut(VECTOR))
            {
                let run = first..first + changes.len();
                let near = cursor.near(&run).map(|range| &sorted[range]);
                let (sums, counts) = sum_differences(&sorted[run], near, reach, step.budget);
                for (lane, change) in changes.iter_mut().enumerate() {
                    *change = Vec3::new(sums[0][lane], sums[1][lane], sums[2][lane])
                        * (share / counts[lane].max(1.0));
                }
            }
        });
        apply_changes(particles, &changes, rows.order.iter().copied());
        Ok(())
    }
}

impl Dynamics for Follow {
    fn scope(&self) -> Scope {
        Scope::System
    }

    fn apply_to_system(
        &self,
        particles: &mut Particles,
        step: &ForceStep,
        _: &mut ScriptForce,
    ) -> Result<()> {
        let falloff = self.falloff;
        let kick = self.magnitude * step.dt;
        let mut leader = None;
        let mut leaders = Vectors::splat(0.0);
        for block in &mut particles.blocks {
            let velocity = &mut block.motion.velocity;
            let position = &block.motion.position;
            // Each follows the lane before it, but for those that come after a gap.
            leaders.copy_to(1, position, 0..block.len.saturating_sub(1));
            for run in (lanes_where!(block.len, |lane| is_finite(position.get(lane)))
                & block.living)
                .runs()
            {
                leaders.set(run.start, leader.unwrap_or(position.get(run.start)));
                leader = Some(position.get(run.end - 1));
            }
            let leaders = &leaders;
            for_lanes!(block.len, |lane| {
                velocity.add(lane, falloff.pull(kick, leaders.get(lane) - position.get(lane)));
            });
        }
        Ok(())
    }
}
