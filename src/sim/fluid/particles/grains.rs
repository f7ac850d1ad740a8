//! Grains: balls that push each other where they overlap, and that hold each other by friction.
//!
//! Friction that can hold a heap needs a spring at each contact. In place of those, each grain has a
//! `strain`, which follows its motion. The difference between two grains' strains is their spring.
//! Where that is more than friction can bear, they slip, and their strains are drawn together.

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
use crate::base::maths::{self, max, min, when};
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::particles::Particles;

/// The share of an overlap that a substep undoes, for each of the two. More would not be stable.
const STIFFNESS: f32 = 0.13;
/// With more contacts than this, each is that much softer.
const CONTACTS: f32 = 8.0;
/// No contacts move a grain farther than this in a substep.
const LONGEST_PUSH: f32 = 0.1;
/// The seconds in which a grain that moves forgets its strain.
const MEMORY: f32 = 0.25;

struct Grains {
    friction: f32,
    /// What is left of a strain after a tick.
    kept: f32,
}

/// What a cluster's contacts come to.
#[derive(Default)]
struct Contacts {
    pushes: Wide,
    /// The part of their springs that is more than friction bears.
    slips: Wide,
    deepest: Vector,
    counts: Vector,
}

impl Grains {
    fn contacts(&self, cluster: &Cluster, number: usize, swarm: &Swarm) -> Contacts {
        let (places, strains, slacks) = (&*swarm.places, &*swarm.strains, &*swarm.slacks);
        let friction = self.friction;
        widened(inlined!(|width| {
            let own = places[number];
            let strain = strains[number];
            let slack = slacks[number];
            let mut sums = Contacts::default();
            for other in &cluster.near {
                let place = other.vector(places);
                let their_strain = other.vector(strains);
                let their_slack = other.number(slacks);
                each_lane!(width, |lane| {
                    let apart = own.get(lane) - place;
                    let squared = apart.length_squared();
                    let inverse = inverse_root(squared);
                    let normal = apart * inverse;
                    let overlap = when(squared > 0.0, 1.0 - squared * inverse);
                    let pressed = max(overlap - max(slack.0[lane], their_slack), 0.0);
                    let spring = strain.get(lane) - their_strain;
                    let shear = spring - normal * spring.dot(normal);
                    let held = min(friction * pressed * inverse_root(shear.length_squared()), 1.0);
                    let touches = when(overlap > 0.0, 1.0);
                    sums.pushes.add(lane, normal * pressed - shear * held);
                    sums.slips.add(lane, shear * (touches - held));
                    sums.deepest.0[lane] = max(sums.deepest.0[lane], overlap);
                    sums.counts.0[lane] += touches;
                });
            }
            sums
        }))
    }
}

/// What a substep writes for a cluster.
struct Outcome<'a> {
    places: &'a mut Wide,
    strains: &'a mut Wide,
    velocities: &'a mut Wide,
    loads: &'a mut Vector,
}

/// Moves a cluster by its contacts and off its walls. If it `goes_on`, it then sets out on the next
/// substep.
fn settle(
    cluster: &Cluster,
    contacts: &Contacts,
    out: &mut Outcome,
    strength: f32,
    (time, goes_on): (f32, bool),
) {
    widened(inlined!(|width| {
        let places = *out.places;
        let mut strains = *out.strains;
        let mut speeds = *out.velocities;
        let mut moves = Wide::default();
        each_lane!(width, |lane| {
            let count = contacts.counts.0[lane];
            let share = STIFFNESS / max(1.0, count / CONTACTS);
            moves.set(lane, limited(contacts.pushes.get(lane) * (share * strength), LONGEST_PUSH));
            let slipped = strains.get(lane) - contacts.slips.get(lane) * (0.5 / max(count, 1.0));
            strains.set(lane, slipped * when(count > 0.0, 1.0));
        });
        for wall in &cluster.walls {
            each_lane!(width, |lane| {
                let normal = wall.normal.get(lane);
                let pressed = max(-wall.gap(lane, places.get(lane) + moves.get(lane), time), 0.0);
                let relative = speeds.get(lane) + moves.get(lane) - wall.velocity.get(lane);
                let sliding = relative - normal * relative.dot(normal);
                let held =
                    min(wall.grip.0[lane] * pressed * inverse_root(sliding.length_squared()), 1.0);
                moves.add(lane, normal * pressed - sliding * held);
            });
        }
        let onward = when(goes_on, 1.0);
        let mut next = places;
        each_lane!(width, |lane| {
            speeds.add(lane, moves.get(lane) + cluster.gain.get(lane) * onward);
            let way = moves.get(lane) + speeds.get(lane) * onward;
            next.add(lane, way);
            strains.add(lane, way);
        });
        *out.places = next;
        *out.strains = strains;
        *out.velocities = speeds;
        *out.loads = contacts.deepest;
    }));
}

impl Matter for Grains {
    const DEMANDS: Demands =
        Demands { loads: 0.012..0.028, stiffness: STIFFNESS, stride: 0.07, journey: 0.6 };
    const REACH: f32 = 1.4;
    const BEARABLE: f32 = 0.2;

    fn grip(&self, friction: f32, _: f32) -> f32 {
        friction
    }

    fn survey(&self, swarm: &mut Swarm) {
        swarm.strains.resize(swarm.places.len(), Wide::default());
        let mut loads = std::mem::take(&mut swarm.loads);
        for_each_cluster(&swarm.clusters, &mut loads, |number, cluster, out| {
            **out = self.contacts(cluster, number, swarm).deepest;
        });
        swarm.loads = loads;
    }

    fn advance(
        &self,
        swarm: &mut Swarm,
        substeps: &Substeps,
        numbers: Range<usize>,
        budget: &Budget,
    ) {
        swarm.strains.resize(swarm.places.len(), Wide::default());
        let mut places = swarm.places.clone();
        let mut strains = swarm.strains.clone();
        let mut velocities = std::mem::take(&mut swarm.velocities);
        let mut loads = std::mem::take(&mut swarm.loads);
        for number in numbers.clone().take_while(|_| !budget.is_expired()) {
            let moment = (number as f32 + 1.0, number + 1 < numbers.end);
            let outcomes = places.iter_mut().zip(&mut strains).zip(&mut velocities).zip(&mut loads);
            let outcomes = outcomes.map(|(((places, strains), velocities), loads)| Outcome {
                places,
                strains,
                velocities,
                loads,
            });
            for_each_cluster(&swarm.clusters, outcomes, |own, cluster, out| {
                *out.places = swarm.places[own];
                *out.strains = swarm.strains[own];
                settle(
                    cluster,
                    &self.contacts(cluster, own, swarm),
                    out,
                    substeps.strength,
                    moment,
                );
            });
            std::mem::swap(&mut swarm.places, &mut places);
            std::mem::swap(&mut swarm.strains, &mut strains);
        }
        swarm.velocities = velocities;
        swarm.loads = loads;
    }

    fn finish(&self, body: &mut Body, moved: &mut Vec3, block: &mut Block, lane: usize) {
        // A grain that friction could have held stays just as it was, so that a heap stands still.
        let held = 0.4 * self.friction.min(1.0) * body.gain.length();
        let (strains, _) = block.extra_mut(Extra::Strain);
        if body.velocity.length() < held && moved.length() < held / 2.0 {
            body.velocity = Vec3::ZERO;
            *moved = Vec3::ZERO;
        } else {
            strains.set(lane, body.strain * self.kept);
        }
    }
}

pub fn heap(
    particles: &mut Particles,
    (radius, is_flat): (f32, bool),
    friction: f32,
    step: FluidStep,
) -> Result<()> {
    let grains = Grains { friction: friction.min(1e6), kept: maths::exp(-step.dt / MEMORY) };
    solve(&grains, (2.0 * radius, is_flat), particles, step)
}
