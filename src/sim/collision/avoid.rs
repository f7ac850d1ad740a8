//! Steering round what lies ahead.

use glam::{DVec3, Vec3};

use super::index::Hit;
use super::layers::{Layers, Paths};
use super::obstacle::Segment;
use crate::geometry::Ray;
use crate::sim::object::Action;
use crate::sim::storage::block::Block;
use crate::sim::storage::rows::row_at;

/// How far beyond grazing, in radians, counts as safely past.
const MARGIN: f64 = 0.005;

/// Turns each particle that would hit something within its lookahead, at most `lookahead` seconds.
pub fn steer(block: &mut Block, avoided: &Layers, lookahead: f32, dt: f32) {
    for lane in (avoided.near(&Paths::of(block, lookahead)) & block.living).iter() {
        let motion = &mut block.motion;
        let from = motion.position.get(lane);
        let velocity = motion.velocity.get(lane);
        let to = from.as_dvec3() + velocity.as_dvec3() * f64::from(lookahead);
        let path = Segment::whole(from.as_dvec3(), to, lookahead);
        avoided.around(row_at(&block.ids, lane), from, velocity.length() * lookahead, |avoided| {
            if let Some(hit) = to.is_finite().then(|| avoided.first_hit(&path)).flatten() {
                motion.velocity.set(lane, turned(velocity, &path, &hit, dt));
            }
        });
    }
}

fn turned(velocity: Vec3, path: &Segment, hit: &Hit, dt: f32) -> Vec3 {
    let Action::Avoid { magnitude, epsilon, .. } = hit.obstacle.action else { return velocity };
    let ray = hit.obstacle.ray(path);
    let distance = hit.crossing.t.max(0.0) * ray.delta.length() + f64::from(epsilon);
    let allowed = f64::from(magnitude * dt) / (distance * distance).max(f64::MIN_POSITIVE);
    let (side, needed) = escape_turn(&ray, hit);
    let (sine, cosine) = libm::sincos(allowed.min(needed + MARGIN));
    ((ray.delta.normalize() * cosine + side * sine) * velocity.as_dvec3().length()).as_vec3()
}

/// The side to turn to, and the angle that gets past.
fn escape_turn(ray: &Ray, hit: &Hit) -> (DVec3, f64) {
    let heading = ray.delta.normalize();
    let normal = hit.crossing.normal;
    let sideways = |way: DVec3| {
        let across = way.normalize_or_zero().reject_from_normalized(heading);
        (across.length() > 1e-9).then(|| across.normalize())
    };
    let is_clear = |delta: DVec3| !hit.obstacle.blocks(&Ray { origin: ray.origin, delta });
    let mut best = None;
    let mut least = std::f64::consts::FRAC_PI_2 + MARGIN;
    for way in hit.obstacle.escape_directions(ray, &hit.crossing) {
        let side = sideways(way).unwrap_or(heading.any_orthonormal_vector());
        // A direction through a hole is clear, though wider angles are blocked again.
        let aim = libm::atan2(way.dot(side), way.dot(heading));
        let toward = |angle: f64| heading * libm::cos(angle) + side * libm::sin(angle);
        let Some(mut clear) =
            [aim, least].into_iter().find(|a| *a <= least && is_clear(toward(*a)))
        else {
            continue;
        };
        let mut blocked = 0.0;
        while clear - blocked > MARGIN / 8.0 {
            let middle = (clear + blocked) / 2.0;
            *(if is_clear(toward(middle)) { &mut clear } else { &mut blocked }) = middle;
        }
        best = Some((side, clear));
        least = clear - MARGIN / 8.0;
    }
    // There is no way round a plane, nor out of a container, so it turns along the wall.
    best.unwrap_or_else(|| {
        let side = sideways(normal).unwrap_or(heading.any_orthonormal_vector());
        (side, libm::asin((-heading.dot(normal)).clamp(0.0, 1.0)))
    })
}
