//! One particle's way through one step, among colliders and killers.
//!
//! Nothing leaks, because a particle only ever moves along a stretch that was tested: it stops a
//! skin short of each contact, and the lift off the surface is part of the next stretch, whose end
//! is already rounded to the 32 bits that will be stored.

use glam::{DVec3, Vec3};

use super::event::Contact;
use super::object::Action;
use super::obstacle::Path;
use super::obstacles::{Hit, Obstacles};
use crate::base::handle::Handle;
use crate::geometry::Face;

const MOST_CONTACTS: usize = 32;
/// On a concave wall, an approach this shallow, in radians, is sliding round the curve.
const GRAZING: f64 = 0.01;
/// Contacts within this many skins of each other are in one corner.
const CORNER: f64 = 1000.0;

pub struct Flight {
    pub from: Vec3,
    pub velocity: Vec3,
    /// What this step's forces added to the velocity.
    pub added: Vec3,
    /// The share of the step that has gone when it sets out.
    pub begins: f64,
    /// The length of the whole step.
    pub seconds: f32,
}

pub struct Landing {
    pub position: Vec3,
    pub velocity: Vec3,
    pub killed: Option<Contact>,
}

/// A surface that the particle met earlier in this step and did not bounce off.
#[derive(Clone, Copy)]
struct Touch {
    point: DVec3,
    normal: DVec3,
    object: Handle,
}

/// A contact, with what the response needs to know.
struct Meeting<'a> {
    hit: Hit<'a>,
    point: DVec3,
    /// The share of the step that is left.
    left: f64,
    skin: f64,
    /// The obstacle's velocity, and the particle's relative to it.
    carried: DVec3,
    relative: DVec3,
}

impl Meeting<'_> {
    fn contact(&self) -> Contact {
        let normal = self.hit.crossing.normal;
        Contact {
            position: (self.point + normal * self.skin).as_vec3(),
            normal: normal.as_vec3(),
            speed: (-self.relative.dot(normal)).max(0.0) as f32,
            object: self.hit.obstacle.handle,
        }
    }
}

impl Flight {
    /// Follows the particle to the end of the step, and reports each impact on the way.
    #[inline]
    pub fn fly(&self, obstacles: &Obstacles, on_impact: impl FnMut(Contact)) -> Landing {
        let to = self.from + self.velocity * (self.seconds * (1.0 - self.begins) as f32);
        let path = Path {
            from: self.from.as_dvec3(),
            to: to.as_dvec3(),
            begins: self.begins,
            seconds: self.seconds,
            lean: self.added.as_dvec3(),
        };
        match to.is_finite().then(|| obstacles.first_hit(&path)).flatten() {
            Some(hit) => self.rebound(obstacles, path, hit, on_impact),
            None => Landing { position: to, velocity: self.velocity, killed: None },
        }
    }

    fn rebound<'a>(
        &self,
        obstacles: &Obstacles<'a>,
        mut path: Path,
        mut hit: Hit<'a>,
        mut on_impact: impl FnMut(Contact),
    ) -> Landing {
        let seconds = f64::from(self.seconds);
        let (mut velocity, mut touches) = (self.velocity.as_dvec3(), [None; 2]);
        for contacts in 1.. {
            let meeting = approach(&mut path, hit, velocity);
            let Action::Collide { friction, resilience, cutoff } = hit.obstacle.action else {
                let contact = meeting.contact();
                let velocity = velocity.as_vec3();
                return Landing { position: contact.position, velocity, killed: Some(contact) };
            };
            let (normal, speed) = (hit.crossing.normal, meeting.relative.length());
            let (closing, added) = (-meeting.relative.dot(normal), -path.lean.dot(normal));
            let concave = hit.crossing.face == Face::Concave;
            let pressed =
                if concave { added.abs() + GRAZING / 2.0 * speed } else { added.max(0.0) };
            // Falling through the skin is no impact either.
            let impact = closing > 2.0 * (pressed + meeting.skin / seconds);

            let (mut relative, mut rebound) = (meeting.relative, 0.0);
            if closing > 0.0 {
                let rubbed =
                    touches.iter().flatten().any(|t: &Touch| t.object == hit.obstacle.handle);
                let mut kept = if speed > cutoff.into() { 1.0 - f64::from(friction) } else { 1.0 };
                if impact {
                    on_impact(meeting.contact());
                    let fed = added.max(0.0) * (1.0 - 2.0 * meeting.left);
                    rebound = f64::from(resilience) * (closing + fed);
                } else if rubbed {
                    kept = 1.0;
                } else if kept < 1.0 && (60.0 * seconds * (1.0 - self.begins) - 1.0).abs() > 1e-6 {
                    kept = kept.powf(60.0 * seconds * (1.0 - self.begins));
                }
                relative = (relative + normal * closing) * kept + normal * rebound;
            }
            let mut lift = normal;
            if rebound == 0.0 {
                (relative, lift) = settle(&meeting, relative, &touches);
                let touch = Touch { point: meeting.point, normal, object: hit.obstacle.handle };
                touches = [Some(touch), touches[0]];
            }
            velocity = relative + meeting.carried;

            let stuck = contacts == MOST_CONTACTS;
            let drift = if stuck { meeting.carried } else { velocity };
            let mut to = meeting.point + drift * (seconds * meeting.left);
            to += lift * hit.obstacle.skin(to, normal).max(meeting.skin);
            if concave && rebound == 0.0 && !stuck {
                (to, relative) = follow_curve(&meeting, &path, to, relative);
                velocity = relative + meeting.carried;
            }
            let position = to.as_vec3();
            path.to = position.as_dvec3();
            match position.is_finite().then(|| obstacles.first_hit(&path)).flatten() {
                None => return Landing { position, velocity: velocity.as_vec3(), killed: None },
                Some(_) if stuck => break,
                Some(next) => hit = next,
            }
        }
        // Even the last contact would round into a wall, so it stays where it is known to be free.
        let carried = hit.obstacle.travel * (1.0 - self.begins);
        Landing {
            position: self.from + carried.as_vec3(),
            velocity: velocity.as_vec3(),
            killed: None,
        }
    }
}

/// Advances the path's start to just short of a hit.
#[inline(always)]
fn approach<'a>(path: &mut Path, hit: Hit<'a>, velocity: DVec3) -> Meeting<'a> {
    let (obstacle, normal) = (hit.obstacle, hit.crossing.normal);
    let (delta, t) = (path.to - path.from, hit.crossing.t.clamp(0.0, 1.0));
    let closing = -obstacle.ray(path).delta.dot(normal);
    let clearance = hit.crossing.t.min(1.0) * closing;
    let point = path.from + delta * t - normal * clearance.min(0.0);
    // The point may be at the origin, and the stretch that led there still has its rounding.
    let least = obstacle.least_skin(point.abs() + delta.abs());
    let skin = obstacle.skin(point, normal).max(least);
    let left = (1.0 - path.begins) * (1.0 - t);
    if clearance > skin {
        let safe = t - skin / closing;
        path.from += delta * safe;
        path.begins += (1.0 - path.begins) * safe;
    } else if clearance < least / 1024.0 {
        // On the surface, or in it, no test could tell the two sides apart.
        path.from += normal * (least / 512.0 - clearance);
    }
    let carried = obstacle.travel * f64::from(path.seconds).recip();
    Meeting { hit, point, left, skin, carried, relative: velocity - carried }
}

/// In a corner, sliding along one wall runs into the other for ever, so the particle takes the
/// crease between them. Returns its velocity, and the way to lift it off both.
fn settle(meeting: &Meeting, mut relative: DVec3, touches: &[Option<Touch>; 2]) -> (DVec3, DVec3) {
    let normal = meeting.hit.crossing.normal;
    let reach = CORNER * meeting.hit.obstacle.skin(meeting.point, DVec3::ONE);
    let beside = |touch: &&Touch| {
        touch.point.distance(meeting.point) < reach && touch.normal.dot(normal) < 0.999
    };
    let mut walls = touches.iter().flatten().filter(beside).map(|touch| touch.normal);
    let Some(wall) = walls.next() else { return (relative, normal) };
    if relative.dot(wall) < 0.0 {
        let crease = wall.cross(normal).normalize_or_zero();
        relative = crease * relative.dot(crease);
    }
    let mut lift = (normal + wall) / (1.0 + normal.dot(wall)).max(1e-3);
    if let Some(third) = walls.next().filter(|third| third.dot(wall) < 0.999) {
        if relative.dot(third) < 0.0 {
            relative = DVec3::ZERO;
        }
        let volume = normal.dot(wall.cross(third));
        if volume.abs() > 1e-3 {
            lift = (normal.cross(wall) + wall.cross(third) + third.cross(normal)) / volume;
        }
    }
    (relative, lift)
}

/// Sliding straight on would take a particle into a concave wall, so its end is brought back to
/// the wall and its velocity turned along it.
fn follow_curve(meeting: &Meeting, path: &Path, to: DVec3, relative: DVec3) -> (DVec3, DVec3) {
    let (obstacle, normal) = (meeting.hit.obstacle, meeting.hit.crossing.normal);
    let rise = normal * to.distance(meeting.point);
    let probe = Path { from: to + rise, to, begins: 1.0, ..*path };
    match obstacle
        .hit(&probe)
        .filter(|wall| wall.face == Face::Concave && wall.normal.dot(normal) > 0.5)
    {
        Some(wall) => {
            let point = probe.from - rise * wall.t;
            let along = relative.reject_from_normalized(wall.normal).normalize_or_zero();
            (point + wall.normal * obstacle.skin(point, wall.normal), along * relative.length())
        }
        None => (to, relative),
    }
}
