//! A liquid. A particle's density is a weighted count of its neighbours. Where that is above the
//! count in a lattice, a pressure pushes them apart.

use std::ops::Range;

use dps_common::budget::Budget;
use glam::Vec3;

use super::body::Body;
use super::pace::Demands;
use super::swarm::{
    Cluster, Substeps, Swarm, Wide, each_lane, for_each_cluster, inverse_root, limited,
};
use super::{FluidStep, Matter, solve};
use crate::base::error::Result;
use crate::base::lanes::{Vector, inlined, widened};
use crate::base::maths::{self, clamp, max, square, when};
use crate::sim::air::lattice::cells_in;
use crate::sim::storage::block::Block;
use crate::sim::storage::particles::Particles;
use crate::sim::storage::sparse::Sparse;

/// Where a neighbour's weight falls to nothing.
const RADIUS: f32 = 1.9;
/// The gap at which a wall's does.
const WALL_RADIUS: f32 = 0.9;
/// At 2, a wall overshoots in each substep, and deep water never comes to rest.
const WALL_STIFFNESS: f32 = 1.3;
/// The square of the speed of sound, in widths a substep. More would not be stable.
const STIFFNESS: f32 = 0.9;
/// No pressure moves a particle farther than this in a substep.
const LONGEST_PUSH: f32 = 0.25;
/// The viscosity that stands for the eddies which are smaller than a particle, in square widths a
/// second.
const LEAST_VISCOSITY: f32 = 1.5;
/// Tension is a pull between the particles of the surface. It fades to nothing at this distance.
const SLACK_BOND: f32 = 0.6;
/// The tension that a pull of 1 comes to, in a flat liquid and in any other.
const TENSION_OF_PULL: [f32; 2] = [0.36, 0.8];

/// How far a particle with some load is part of the surface, from 0 to 1.
#[inline(always)]
fn exposure(load: f32) -> f32 {
    clamp(load * -20.0, 0.0, 1.0)
}

/// What is left of the radius at a squared distance, and one over that distance.
#[inline(always)]
fn nearness(squared: f32) -> (f32, f32) {
    let inverse = inverse_root(squared);
    (max(RADIUS - squared * inverse, 0.0), inverse)
}

/// The weight of a neighbour in viscosity.
#[inline(always)]
fn drag_weight(squared: f32) -> f32 {
    square(max(1.0 - squared * (1.0 / (RADIUS * RADIUS)), 0.0))
}

/// What is left of a wall's radius at a gap.
#[inline(always)]
fn wall_nearness(gap: f32) -> f32 {
    clamp(1.0 - gap * (1.0 / WALL_RADIUS), 0.0, 1.2)
}

/// The sums for a particle in a lattice at rest.
#[derive(Clone, Copy, Default)]
struct Rest {
    density: f32,
    /// What the density gains when the volume loses a small share, over that share.
    slope: f32,
    /// The part of the density that lies beyond a wall which it rests on.
    of_wall: f32,
    /// Of the weights in viscosity, and the viscosity that they give in a unit of time.
    drag: f32,
    viscosity: f32,
}

impl Rest {
    fn new(is_flat: bool) -> Self {
        let mut rest = Self::default();
        let axes = if is_flat { 2.0 } else { 3.0 };
        for cell in cells_in([0..3, 0..3, if is_flat { 1..2 } else { 0..3 }]) {
            let squared = (Vec3::from(cell.map(|at| at as f32)) - 1.0).length_squared();
            let (left, _) = nearness(squared);
            rest.density += left * left * left;
            rest.slope += 3.0 * left * left * squared.sqrt() / axes;
            rest.of_wall += when(cell[0] == 0, left * left * left);
            rest.drag += drag_weight(squared);
            rest.viscosity += drag_weight(squared) * squared / (2.0 * axes);
        }
        rest
    }
}

struct Liquid {
    rest: Rest,
    /// In widths and seconds.
    viscosity: f32,
    pull: f32,
}

impl Liquid {
    /// How much the particles of a cluster are squeezed, when so many substeps have gone.
    fn loads(&self, cluster: &Cluster, own: &Wide, places: &[Wide], time: f32) -> Vector {
        let Rest { density, slope, of_wall, .. } = self.rest;
        widened(inlined!(|width| {
            let own = *own;
            let mut sums = Vector::default();
            for other in &cluster.near {
                let place = other.vector(places);
                each_lane!(width, |lane| {
                    let (left, _) = nearness(own.get(lane).distance_squared(place));
                    sums.0[lane] += left * left * left;
                });
            }
            for wall in &cluster.walls {
                each_lane!(width, |lane| {
                    let left = wall_nearness(wall.gap(lane, own.get(lane), time));
                    sums.0[lane] += left * left * left * of_wall;
                });
            }
            each_lane!(width, |lane| sums.0[lane] = (sums.0[lane] - density) / slope);
            sums
        }))
    }

    /// How far pressure moves the particles of a cluster.
    fn pushes(
        &self,
        cluster: &Cluster,
        number: usize,
        places: &[Wide],
        pressures: &[Vector],
        time: f32,
    ) -> Wide {
        let of_wall = self.rest.of_wall * (WALL_STIFFNESS / WALL_RADIUS);
        widened(inlined!(|width| {
            let own = places[number];
            let pressure = pressures[number];
            let mut sums = Wide::default();
            for other in &cluster.near {
                let place = other.vector(places);
                let theirs = other.number(pressures);
                each_lane!(width, |lane| {
                    let apart = own.get(lane) - place;
                    let (left, inverse) = nearness(apart.length_squared());
                    sums.add(
                        lane,
                        apart * ((left * left) * (inverse * (pressure.0[lane] + theirs))),
                    );
                });
            }
            for wall in &cluster.walls {
                each_lane!(width, |lane| {
                    let left = wall_nearness(wall.gap(lane, own.get(lane), time));
                    sums.add(
                        lane,
                        wall.normal.get(lane) * (left * left * of_wall * pressure.0[lane]),
                    );
                });
            }
            each_lane!(width, |lane| sums.set(lane, limited(sums.get(lane), LONGEST_PUSH)));
            sums
        }))
    }

    /// What viscosity and tension add to the velocities of a cluster. Both are for this one pass.
    fn drags(cluster: &Cluster, number: usize, swarm: &Swarm, share: f32, pull: f32) -> Wide {
        let (places, velocities, loads) = (&*swarm.places, &*swarm.velocities, &*swarm.loads);
        widened(inlined!(|width| {
            let own = places[number];
            let velocity = velocities[number];
            let mut sums = Wide::default();
            let mut weights = Vector::default();
            for other in &cluster.near {
                let place = other.vector(places);
                let theirs = other.vector(velocities);
                each_lane!(width, |lane| {
                    let weight = drag_weight(own.get(lane).distance_squared(place));
                    sums.add(lane, (theirs - velocity.get(lane)) * weight);
                    weights.0[lane] += weight;
                });
            }
            each_lane!(width, |lane| sums
                .set(lane, sums.get(lane) * (share / max(1.0, share * weights.0[lane]))));
            for other in cluster.near.iter().take_while(|_| pull > 0.0) {
                let place = other.vector(places);
                let their_pull = exposure(other.number(loads)) * pull;
                each_lane!(width, |lane| {
                    let toward = place - own.get(lane);
                    let (left, inverse) = nearness(toward.length_squared());
                    sums.add(
                        lane,
                        toward
                            * (left
                                * max(RADIUS - SLACK_BOND - left, 0.0)
                                * inverse
                                * their_pull
                                * exposure(loads[number].0[lane])),
                    );
                });
            }
            sums
        }))
    }

    /// Applies viscosity and tension for so many substeps.
    fn smooth(&self, swarm: &mut Swarm, spare: &mut [Wide], substeps: &Substeps, count: f32) {
        let share = (self.viscosity * substeps.seconds * count / self.rest.viscosity).min(1.0);
        let pull = (self.pull * square(substeps.seconds) * count).min(0.05);
        for_each_cluster(&swarm.clusters, &mut *spare, |number, cluster, out| {
            **out = Self::drags(cluster, number, swarm, share, pull);
        });
        for ((places, velocities), change) in
            swarm.places.iter_mut().zip(&mut swarm.velocities).zip(spare)
        {
            widened(inlined!(|width| each_lane!(width, |lane| {
                places.add(lane, change.get(lane));
                velocities.add(lane, change.get(lane));
            })));
        }
    }
}

/// Moves a cluster by its `pushes` and off its walls. If it `goes_on`, it then sets out on the next substep.
fn settle(
    cluster: &Cluster,
    own: &Wide,
    pushes: &Wide,
    velocities: &mut Wide,
    (time, goes_on): (f32, bool),
) -> Wide {
    widened(inlined!(|width| {
        let mut places = *own;
        let mut speeds = *velocities;
        each_lane!(width, |lane| {
            places.add(lane, pushes.get(lane));
            speeds.add(lane, pushes.get(lane));
        });
        for wall in &cluster.walls {
            each_lane!(width, |lane| {
                let normal = wall.normal.get(lane);
                let gap = wall.gap(lane, places.get(lane), time);
                let sliding = speeds.get(lane) - wall.velocity.get(lane);
                let braking =
                    (sliding - normal * sliding.dot(normal)) * when(gap < 0.2, wall.grip.0[lane]);
                let change = normal * max(-gap, 0.0) - braking;
                places.add(lane, change);
                speeds.add(lane, change);
            });
        }
        if goes_on {
            each_lane!(width, |lane| {
                speeds.add(lane, cluster.gain.get(lane));
                places.add(lane, speeds.get(lane));
            });
        }
        *velocities = speeds;
        places
    }))
}

impl Matter for Liquid {
    const DEMANDS: Demands =
        Demands { loads: 0.01..0.022, stiffness: STIFFNESS, stride: 0.45, journey: 1.8 };
    const REACH: f32 = RADIUS;
    const BEARABLE: f32 = 0.1;

    fn grip(&self, friction: f32, seconds: f32) -> f32 {
        if friction == 0.0 { 0.0 } else { 1.0 - maths::pow(1.0 - friction, 60.0 * seconds) }
    }

    fn survey(&self, Swarm { clusters, places, loads, .. }: &mut Swarm) {
        for_each_cluster(clusters, loads, |number, cluster, out| {
            **out = self.loads(cluster, &places[number], places, 0.0);
        });
    }

    fn advance(
        &self,
        swarm: &mut Swarm,
        substeps: &Substeps,
        numbers: Range<usize>,
        budget: &Budget,
    ) {
        let mut spare = swarm.places.clone();
        let mut pressures = swarm.loads.clone();
        // Each neighbour's weight falls three times as fast as its nearness.
        let stiffness = 3.0 * STIFFNESS * substeps.strength / self.rest.slope;
        let share = self.viscosity * substeps.seconds * self.rest.drag / self.rest.viscosity;
        let between =
            if self.pull > 0.0 { 1 } else { (share.recip() as usize).clamp(1, numbers.len()) };
        for number in numbers.clone().take_while(|_| !budget.is_expired()) {
            if (number - numbers.start).is_multiple_of(between) {
                self.smooth(swarm, &mut spare, substeps, between.min(numbers.end - number) as f32);
            }
            let Swarm { clusters, places, velocities, loads, slacks, .. } = swarm;
            let time = number as f32 + 1.0;
            let goes_on = number + 1 < numbers.end;
            for_each_cluster(
                clusters,
                loads.iter_mut().zip(&mut pressures),
                |own, cluster, (loads, pressures)| {
                    **loads = self.loads(cluster, &places[own], places, time);
                    for ((pressure, load), slack) in
                        pressures.0.iter_mut().zip(loads.0).zip(slacks[own].0)
                    {
                        // A crowd has more neighbours to push with.
                        *pressure = max(load - slack, 0.0) * stiffness / square(1.0 + slack);
                    }
                },
            );
            for_each_cluster(
                clusters,
                spare.iter_mut().zip(velocities),
                |own, cluster, (next, velocities)| {
                    let pushes = self.pushes(cluster, own, places, &pressures, time);
                    **next = settle(cluster, &places[own], &pushes, velocities, (time, goes_on));
                },
            );
            std::mem::swap(places, &mut spare);
        }
    }

    fn finish(&self, body: &mut Body, _: &mut Vec3, block: &mut Block, lane: usize) {
        let Rest { density, slope, .. } = self.rest;
        let of_others = density - RADIUS * RADIUS * RADIUS;
        block.set_sparse(Sparse::DENSITY, lane, max(0.0, 1.0 + body.load * slope / of_others));
    }
}

/// `viscosity` and `tension` are over the density, in the system's units.
pub fn flow(
    particles: &mut Particles,
    (spacing, is_flat): (f32, bool),
    [viscosity, tension]: [f32; 2],
    step: FluidStep,
) -> Result<()> {
    let liquid = Liquid {
        rest: Rest::new(is_flat),
        viscosity: (viscosity / spacing / spacing).min(1e30) + LEAST_VISCOSITY,
        pull: (tension / spacing / spacing / spacing).min(1e30)
            / TENSION_OF_PULL[usize::from(!is_flat)],
    };
    solve(&liquid, (spacing, is_flat), particles, step)
}
