//! Particles sorted into clusters of one vector each. A cluster lists every particle that is near any
//! of its own, and meets those one at a time, in all its lanes at once.

use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec3;

use super::body::Body;
use super::walls::{CLEARANCE, Walls};
use crate::base::error::Result;
use crate::base::lanes::{VECTOR, Vector, inlined, widened};
use crate::base::maths::max;
use crate::base::parallel;
use crate::geometry::{Bounds, NeighborGrid};

/// A cluster lists no more than this, which only a pile in one spot comes to.
const MOST_NEIGHBOURS: usize = 768;
/// Nor does it try more than this in each row.
const MOST_TRIED: usize = 1024;

/// How a tick is cut up.
pub struct Substeps {
    pub count: usize,
    /// How often the particles are sorted.
    pub rounds: usize,
    pub seconds: f32,
    /// The share of the stiffness that such substeps could bear.
    pub strength: f32,
}

/// A vector for each lane of a cluster.
#[derive(Clone, Copy, Default)]
pub struct Wide([Vector; 3]);

impl Wide {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: Vec3) {
        self.0[0].0[lane] = value.x;
        self.0[1].0[lane] = value.y;
        self.0[2].0[lane] = value.z;
    }

    #[inline(always)]
    pub fn add(&mut self, lane: usize, value: Vec3) {
        self.set(lane, self.get(lane) + value);
    }
}

/// A cluster's number times its lanes, plus a lane.
#[derive(Clone, Copy, Default)]
pub struct Slot(u32);

impl Slot {
    #[inline(always)]
    pub fn vector(self, all: &[Wide]) -> Vec3 {
        all[self.0 as usize / VECTOR].get(self.0 as usize % VECTOR)
    }

    #[inline(always)]
    pub fn number(self, all: &[Vector]) -> f32 {
        all[self.0 as usize / VECTOR].0[self.0 as usize % VECTOR]
    }
}

/// `each_lane!(width, |lane| ...)` is a loop over a cluster, within [`widened`].
macro_rules! each_lane {
    ($width:expr, |$lane:ident| $body:expr) => {
        for $lane in 0..$crate::base::lanes::VECTOR {
            let $lane = $width.lane($lane) % $crate::base::lanes::VECTOR;
            $body
        }
    };
}
pub(super) use each_lane;

/// One over a square root, within 0.07%. It is several times quicker than the exact one, and unlike
/// the processors' own estimates it is the same on all of them.
#[inline(always)]
pub fn inverse_root(square: f32) -> f32 {
    let guess = f32::from_bits(0x5f1f_fff9_u32.wrapping_sub(square.to_bits() >> 1));
    // In this order, the great guess for 0 does not overflow.
    (guess * 0.703_952_25) * (2.389_244_6 - (square * guess) * guess)
}

/// A vector that is no longer than `most`.
#[inline(always)]
pub fn limited(vector: Vec3, most: f32) -> Vec3 {
    vector / max(1.0, vector.length() / most)
}

/// A wall for each lane. Time is in substeps.
#[derive(Clone, Copy, Default)]
pub struct WideWall {
    pub normal: Wide,
    level: Vector,
    rise: Vector,
    pub velocity: Wide,
    pub grip: Vector,
}

impl WideWall {
    /// How far a place is from touching it, when so many substeps have gone.
    #[inline(always)]
    pub fn gap(&self, lane: usize, place: Vec3, time: f32) -> f32 {
        place.dot(self.normal.get(lane))
            - (self.level.0[lane] + self.rise.0[lane] * time)
            - CLEARANCE
    }
}

/// What stays the same for a cluster until the next sorting. Time is in substeps.
#[derive(Default)]
pub struct Cluster {
    /// Its part of the sorted order. Its spare lanes repeat its last particle.
    members: Range<usize>,
    pub near: Box<[Slot]>,
    pub gain: Wide,
    pub walls: Box<[WideWall]>,
}

/// All but `clusters` have an entry for each of those.
pub struct Swarm {
    pub clusters: Vec<Cluster>,
    pub places: Vec<Wide>,
    pub velocities: Vec<Wide>,
    /// It is empty if no particle has any.
    pub strains: Vec<Wide>,
    pub loads: Vec<Vector>,
    pub slacks: Vec<Vector>,
    /// The bodies' numbers, as they are sorted.
    order: Vec<u32>,
    _charge: Charge,
}

/// A cluster, with its places, velocities, loads and slacks.
type Unfilled<'a> =
    (&'a mut Cluster, ((&'a mut Wide, &'a mut Wide), (&'a mut Vector, &'a mut Vector)));

/// Those of some rows that are within `reach` of any lane of `own`.
fn neighbours(own: &Wide, rows: [&[(Vec3, Slot)]; 9], reach: f32) -> Box<[Slot]> {
    let mut found = [Slot(0); MOST_NEIGHBOURS + MOST_TRIED];
    let list = &mut found;
    let count = widened(inlined!(|width| {
        let own = *own;
        let mut count = 0;
        for row in rows {
            for &(place, slot) in
                row.iter().take(if count < MOST_NEIGHBOURS { MOST_TRIED } else { 0 })
            {
                let mut is_near = false;
                each_lane!(width, |lane| is_near |=
                    own.get(lane).distance_squared(place) < reach * reach);
                list[count] = slot;
                count += usize::from(is_near);
            }
        }
        count
    }));
    found[..count.min(MOST_NEIGHBOURS)].into()
}

/// Lays the walls of some bodies out lane by lane.
fn wide_walls(
    members: &[u32],
    walls: &Walls,
    grip: &dyn Fn(f32) -> f32,
    per_tick: f32,
) -> Box<[WideWall]> {
    let none = WideWall { level: Vector([-1e9; VECTOR]), ..WideWall::default() };
    let most = members.iter().map(|body| walls.of(*body as usize).len()).max().unwrap_or(0);
    let mut all = vec![none; most];
    for (lane, body) in members.iter().enumerate() {
        for (wide, wall) in all.iter_mut().zip(walls.of(*body as usize)) {
            wide.normal.set(lane, wall.normal);
            wide.level.0[lane] = wall.level;
            wide.rise.0[lane] = wall.rise / per_tick;
            wide.velocity.set(lane, wall.travel / per_tick);
            wide.grip.0[lane] = grip(wall.friction);
        }
    }
    all.into()
}

impl Swarm {
    pub fn new(
        bodies: &[Body],
        (walls, grip): (&Walls, &(dyn Fn(f32) -> f32 + Sync)),
        substeps: &Substeps,
        reach: f32,
        budget: &Arc<Budget>,
    ) -> Result<Self> {
        // Rows go the longest way, so that few clusters end half empty.
        let some = bodies
            .iter()
            .step_by(bodies.len() / 64 + 1)
            .map(|body| Bounds::around(body.place, Vec3::ZERO));
        let along = some.fold(Bounds::EMPTY, Bounds::union).size().max_position();
        let turned = |body: &Body| Vec3::from([0, 1, 2].map(|axis| body.place[(along + axis) % 3]));
        let grid = NeighborGrid::new(bodies.iter().map(turned), reach, parallel::sort);
        let runs = grid.runs(VECTOR);
        let each = size_of::<Cluster>() + 3 * size_of::<Wide>() + 3 * size_of::<Vector>();
        let mut charge = budget.reserve(runs.len() * each)?;
        let slots = runs.iter().enumerate().flat_map(|(cluster, (_, run))| {
            (cluster * VECTOR..).take(run.len()).map(|slot| Slot(slot as u32))
        });
        let sorted: Vec<_> =
            grid.order.iter().map(|body| bodies[*body as usize].place).zip(slots).collect();

        let per_tick = substeps.count as f32;
        let mut swarm = Self {
            clusters: runs
                .iter()
                .map(|(_, run)| Cluster { members: run.clone(), ..Cluster::default() })
                .collect(),
            places: vec![Wide::default(); runs.len()],
            velocities: vec![Wide::default(); runs.len()],
            strains: Vec::new(),
            loads: vec![Vector::default(); runs.len()],
            slacks: vec![Vector::default(); runs.len()],
            order: Vec::new(),
            _charge: budget.charge(0),
        };
        let lanes_of = |run: Range<usize>| {
            let order = &grid.order;
            (0..VECTOR).map(move |lane| {
                (lane, &bodies[order[(run.start + lane).min(run.end - 1)] as usize])
            })
        };
        let motions = swarm
            .places
            .iter_mut()
            .zip(&mut swarm.velocities)
            .zip(swarm.loads.iter_mut().zip(&mut swarm.slacks));
        let mut jobs: Vec<_> = swarm.clusters.iter_mut().zip(motions).collect();
        let fill = |first: usize, jobs: &mut [Unfilled]| {
            let mut cursor = None;
            for ((row, run), (cluster, ((places, velocities), (loads, slacks)))) in
                runs[first..].iter().zip(jobs)
            {
                for (lane, body) in lanes_of(run.clone()) {
                    places.set(lane, body.place);
                    velocities.set(lane, body.velocity * per_tick.recip());
                    cluster.gain.set(lane, body.gain * (per_tick * per_tick).recip());
                    loads.0[lane] = body.load;
                    slacks.0[lane] = body.slack;
                }
                cursor.take_if(|(known, _)| known != row);
                let (_, cursor) =
                    cursor.get_or_insert_with(|| (*row, grid.cursor(*row, run.start)));
                if budget.check().is_ok() {
                    cluster.near =
                        neighbours(places, cursor.near(run).map(|range| &sorted[range]), reach);
                    cluster.walls = wide_walls(&grid.order[run.clone()], walls, grip, per_tick);
                }
            }
        };
        parallel::in_runs(&mut jobs, 600.0, &fill, &|(), ()| ());
        if bodies.iter().any(|body| body.strain != Vec3::ZERO) {
            swarm.strains = vec![Wide::default(); runs.len()];
            for (strains, (_, run)) in swarm.strains.iter_mut().zip(&runs) {
                lanes_of(run.clone()).for_each(|(lane, body)| strains.set(lane, body.strain));
            }
        }
        let lists =
            swarm.clusters.iter().map(|own| size_of_val(&*own.near) + size_of_val(&*own.walls));
        charge.try_grow(lists.sum::<usize>() + 2 * size_of_val(&*swarm.strains))?;
        Ok(Self { order: grid.order, _charge: charge, ..swarm })
    }

    /// Lets each particle keep most of what its load has above this.
    pub fn allow(&mut self, bearable: f32) {
        for (slacks, loads) in self.slacks.iter_mut().zip(&self.loads) {
            *slacks = Vector(loads.0.map(|load| max(0.0, load - bearable) * 0.85));
        }
    }

    /// Moves the particles through their first substep, as if nothing were in the way.
    pub fn set_out(&mut self) {
        for (number, cluster) in self.clusters.iter().enumerate() {
            let velocities = &mut self.velocities[number];
            (0..VECTOR).for_each(|lane| velocities.add(lane, cluster.gain.get(lane)));
            for moved in
                [self.places.get_mut(number), self.strains.get_mut(number)].into_iter().flatten()
            {
                (0..VECTOR).for_each(|lane| moved.add(lane, velocities.get(lane)));
            }
        }
    }

    pub fn store(&self, bodies: &mut [Body], substeps: &Substeps) {
        for (number, cluster) in self.clusters.iter().enumerate() {
            for (lane, body) in self.order[cluster.members.clone()].iter().enumerate().take(VECTOR)
            {
                let body = &mut bodies[*body as usize];
                body.place = self.places[number].get(lane);
                body.velocity = self.velocities[number].get(lane) * substeps.count as f32;
                body.strain = self.strains.get(number).map_or(Vec3::ZERO, |own| own.get(lane));
                body.load = self.loads[number].0[lane];
                body.slack = self.slacks[number].0[lane];
            }
        }
    }
}

/// Runs `work` for each cluster, with its number and what it may write, on all threads.
pub fn for_each_cluster<T: Send>(
    clusters: &[Cluster],
    outputs: impl IntoIterator<Item = T>,
    work: impl Fn(usize, &Cluster, &mut T) + Sync,
) {
    let mut outputs: Vec<_> = outputs.into_iter().collect();
    parallel::for_each(&mut outputs, 250.0, |number, output| {
        work(number, &clusters[number], output)
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_root_is_as_close_as_it_says() {
        for square in (1..40_000).map(|count| count as f32 * 1e-4) {
            assert!((inverse_root(square) * square.sqrt() - 1.0).abs() < 7e-4, "{square}");
        }
        assert!(inverse_root(0.0).is_finite());
    }
}
