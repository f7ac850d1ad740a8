//! Colliders as these particles feel them. Each looks along the axes, and takes what it finds as a
//! plane for the rest of the tick. So any collider serves, whatever its shape.

use arrayvec::ArrayVec;
use dps_common::budget::Budget;
use glam::Vec3;

use super::body::Body;
use crate::base::lanes::{LANES, Lanes, Mask};
use crate::base::parallel;
use crate::sim::collision::layers::{Layers, Paths};
use crate::sim::collision::obstacle::Segment;
use crate::sim::collision::obstacles::Obstacles;
use crate::sim::object::Action;
use crate::sim::storage::motion::{FusedVelocityStep, Motion};

/// How far a particle's centre rests from a wall.
pub const CLEARANCE: f32 = 0.5;
/// How far it looks, beyond where it is heading.
const SIGHT: f32 = 2.0;
/// The widths a second at which one that is too near a wall is eased away.
const EASING: f32 = 6.0;
/// Two planes whose normals have a greater cosine than this are one wall.
const ALIKE: f32 = 0.85;

const DIRECTIONS: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// Between a system's coordinates and those in which a particle is 1 wide and a tick 1 long.
pub struct Units {
    pub origin: Vec3,
    pub width: f32,
    pub dt: f32,
    /// 1 for each axis that counts.
    pub axes: Vec3,
}

impl Units {
    pub fn place(&self, point: Vec3) -> Vec3 {
        (point - self.origin) * self.axes / self.width
    }

    pub fn travel(&self, velocity: Vec3) -> Vec3 {
        velocity * self.axes * (self.dt / self.width)
    }

    pub fn velocity(&self, travel: Vec3) -> Vec3 {
        travel * (self.width / self.dt)
    }
}

#[derive(Clone, Copy)]
pub struct Wall {
    pub normal: Vec3,
    /// How far along the normal it is when the tick begins, and how much farther when that ends.
    pub level: f32,
    pub rise: f32,
    pub travel: Vec3,
    pub friction: f32,
}

/// The walls of all the particles, end to end.
#[derive(Default)]
pub struct Walls {
    walls: Vec<Wall>,
    /// Where each particle's end. It is empty if there are none.
    ends: Vec<u32>,
}

impl Walls {
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.walls) + size_of_val(&*self.ends)
    }

    pub fn of(&self, body: usize) -> &[Wall] {
        let Some(&end) = self.ends.get(body) else { return &[] };
        let start = body.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.walls[start as usize..end as usize]
    }

    fn then(mut self, later: Self) -> Self {
        let before = self.walls.len() as u32;
        self.ends.extend(later.ends.iter().map(|end| before + end));
        self.walls.extend(later.walls);
        self
    }
}

/// How far a particle looks in a direction, in the system's coordinates.
fn sight(body: &Body, direction: Vec3, units: &Units) -> Vec3 {
    let ahead = (body.velocity + body.gain).dot(direction).max(0.0);
    direction * ((SIGHT + 1.25 * ahead) * units.width)
}

/// The wall that a particle at `start` sees within `way`.
fn look(obstacles: &Obstacles, body: &Body, start: Vec3, way: Vec3, units: &Units) -> Option<Wall> {
    let path = Segment::whole(start.as_dvec3(), (start + way).as_dvec3(), units.dt);
    let hit = obstacles.first_hit(&path)?;
    let Action::Collide { friction, .. } = hit.obstacle.action else { return None };
    let normal = (hit.crossing.normal.as_vec3() * units.axes).try_normalize()?;
    let travel = hit.obstacle.travel_for(&path).as_vec3() * units.axes / units.width;
    let apart = (travel - way / units.width).dot(normal) * hit.crossing.t.max(0.0) as f32;
    let lacking = (CLEARANCE - apart).max(0.0);
    Some(Wall {
        normal,
        level: body.place.dot(normal) - apart - lacking,
        rise: travel.dot(normal) + lacking.min(EASING * units.dt),
        travel,
        friction,
    })
}

/// For up to a block of particles.
fn find_some(bodies: &[Body], starts: &[Vec3], units: &Units, solid: &Layers) -> Walls {
    let directions = &DIRECTIONS[..if units.axes.z == 0.0 { 4 } else { 6 }];
    let count = bodies.len();
    let ids = &Lanes::splat(0);
    let mut motion = Motion::REST;
    (0..).zip(starts).for_each(|(lane, start)| motion.position.set(lane, *start));
    let mut near = [Mask::NONE; 6];
    for (near, direction) in near.iter_mut().zip(directions) {
        (0..)
            .zip(bodies)
            .for_each(|(lane, body)| motion.velocity.set(lane, sight(body, *direction, units)));
        *near = solid.near(&Paths {
            motion: &motion,
            ids,
            count,
            fused: FusedVelocityStep::NONE,
            seconds: 1.0,
        });
    }
    let any = near.into_iter().fold(Mask::NONE, |any, near| any | near);

    let mut all = Walls::default();
    for (lane, (body, &start)) in bodies.iter().zip(starts).enumerate() {
        if any.has(lane) {
            let seen = directions.iter().zip(near).filter(|(_, near)| near.has(lane));
            let ways: ArrayVec<_, 6> =
                seen.map(|(direction, _)| sight(body, *direction, units)).collect();
            let longest = ways.iter().map(|way| way.length()).fold(0.0, f32::max);
            let first = all.walls.len();
            solid.around(0, start, longest, |obstacles| {
                for wall in
                    ways.into_iter().filter_map(|way| look(obstacles, body, start, way, units))
                {
                    let gap = |wall: &Wall| body.place.dot(wall.normal) - wall.level - wall.rise;
                    match all.walls[first..]
                        .iter_mut()
                        .find(|known| known.normal.dot(wall.normal) > ALIKE)
                    {
                        Some(known) if gap(&wall) < gap(known) => *known = wall,
                        Some(_) => {}
                        None => all.walls.push(wall),
                    }
                }
            });
        }
        all.ends.push(all.walls.len() as u32);
    }
    all
}

/// The walls near some particles, which are at `starts` in their system's coordinates.
pub fn find(
    bodies: &[Body],
    starts: &[Vec3],
    units: &Units,
    solid: &Layers,
    budget: &Budget,
) -> Walls {
    if solid.is_empty() {
        return Walls::default();
    }
    let mut parts: Vec<_> = bodies.chunks(LANES).zip(starts.chunks(LANES)).collect();
    let run = |_, parts: &mut [(&[Body], &[Vec3])]| {
        let in_time = parts.iter().take_while(|_| !budget.is_expired());
        in_time
            .map(|(bodies, starts)| find_some(bodies, starts, units, solid))
            .fold(Walls::default(), Walls::then)
    };
    parallel::in_runs(&mut parts, 50.0 * LANES as f32, &run, &Walls::then)
}
