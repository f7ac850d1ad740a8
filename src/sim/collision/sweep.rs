//! The swept test of one particle over one step, against colliders and killers.
//!
//! Nothing leaks, because a particle only moves along segments that were tested. It stops a small
//! distance, the skin, short of each contact. The lift off the surface is part of the next segment,
//! whose end is already rounded to the 32 bits that will be stored.

use glam::{DVec3, Vec3};

use super::index::Hit;
use super::obstacle::{Obstacle, Segment};
use super::obstacles::Obstacles;
use crate::base::handle::Handle;
use crate::base::maths::is_finite;
use crate::geometry::{Collide, Crossing, Face, Funnel};
use crate::sim::event::Contact;
use crate::sim::object::{Action, Grip};

const MOST_CONTACTS: usize = 32;
/// On a concave wall, an approach this shallow, in radians, is sliding round the curve.
const GRAZING: f64 = 0.01;
/// Contacts within this many skins of each other are in one corner.
const CORNER: f64 = 1000.0;

pub struct Sweep {
    pub from: Vec3,
    pub velocity: Vec3,
    /// What this step's forces added to the velocity.
    pub added: Vec3,
    /// The share of the step that has gone when it starts.
    pub begins: f64,
    /// The length of the whole step.
    pub seconds: f32,
    /// What rounding has taken from `from`, if the particle keeps that.
    pub remainder: Option<Vec3>,
}

pub struct SweepResult {
    pub position: Vec3,
    pub velocity: Vec3,
    pub killed: Option<Kill>,
    pub touch: Option<Touch>,
    /// What rounding has taken from `position`, if the particle keeps that and has met something.
    pub remainder: Option<Vec3>,
}

impl SweepResult {
    #[inline(always)]
    fn at(position: Vec3, velocity: Vec3, touch: Option<Touch>) -> Self {
        Self { position, velocity, killed: None, touch, remainder: None }
    }
}

/// What rounding has taken from the two ends of a segment.
struct Remainders {
    start: DVec3,
    end: DVec3,
}

impl Remainders {
    /// Goes on to the segment from a crossing to `to`, and gives that end with what was taken along
    /// the surface.
    fn restore(&mut self, crossing: Crossing, to: DVec3) -> DVec3 {
        let taken = self.start.lerp(self.end, crossing.t.clamp(0.0, 1.0));
        self.start = taken - crossing.normal * taken.dot(crossing.normal);
        let to = to + self.start;
        self.end = to - to.as_vec3().as_dvec3();
        to
    }
}

/// The last collider that a sweep met.
#[derive(Clone, Copy)]
pub struct Touch {
    pub object: Handle,
    /// Where it stuck, in the collider's own coordinates.
    pub anchor: Option<Vec3>,
    /// The normal, if it came to rest on a collider that aligns.
    pub lies_on: Option<DVec3>,
}

impl Touch {
    pub fn grips(&self) -> bool {
        self.anchor.is_some() || self.lies_on.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Kill {
    pub contact: Contact,
    /// The share of the step that had gone.
    pub moment: f64,
}

/// Called for each impact of a sweep.
pub type OnImpact<'a> = Option<&'a mut dyn FnMut(Contact)>;

/// What [`Sweep::single_contact`] found.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub enum ContactKind {
    Clear,
    /// Resting or sliding contact.
    Touch,
    Impact,
    /// It takes [`Sweep::resolve`] to tell.
    Unsure,
}

pub struct SingleContact {
    pub kind: ContactKind,
    /// The point of contact. The segment from there on is not yet tested against the others.
    pub point: Vec3,
    pub position: Vec3,
    pub velocity: Vec3,
}

/// A surface that the particle touched earlier in this step without bouncing.
#[derive(Clone, Copy)]
struct RestingContact {
    /// As the surface has carried it to the end of the step.
    point: DVec3,
    normal: DVec3,
    object: Handle,
}

/// A contact, with what the response needs to know.
struct ContactState<'a> {
    hit: Hit<'a>,
    point: DVec3,
    /// The share of the step that is left.
    left: f64,
    skin: f64,
    /// The obstacle's, over the whole step.
    travel: DVec3,
    /// The obstacle's velocity, and the particle's relative to it.
    carried: DVec3,
    relative: DVec3,
}

struct Response {
    /// To the obstacle.
    relative: DVec3,
    is_impact: bool,
    rebounds: bool,
}

impl ContactState<'_> {
    /// Where the point of contact is at the end of the step.
    #[inline(always)]
    fn carried_point(&self) -> DVec3 {
        self.point + self.travel * self.left
    }

    /// At a skin above the surface, as that is at the end of the step.
    fn contact(&self) -> Contact {
        let obstacle = self.hit.obstacle;
        let normal = self.hit.crossing.normal;
        let point = self.carried_point();
        Contact {
            position: (point + normal * obstacle.skin(point, normal).max(self.skin)).as_vec3(),
            normal: normal.as_vec3(),
            speed: (-self.relative.dot(normal)).max(0.0) as f32,
            object: obstacle.handle,
        }
    }
}

impl Sweep {
    /// Of a particle that only moves if it is pushed.
    pub fn resting(from: Vec3) -> Self {
        Self {
            from,
            velocity: Vec3::ZERO,
            added: Vec3::ZERO,
            begins: 0.0,
            seconds: 1.0,
            remainder: None,
        }
    }

    /// How far it would go with no contact.
    #[inline(always)]
    fn step(&self) -> Vec3 {
        let step = self.velocity * (self.seconds * (1.0 - self.begins) as f32);
        self.remainder.map_or(step, |remainder| step + remainder)
    }

    /// The segment that it would follow with no contact, and its end.
    #[inline(always)]
    fn path(&self) -> (Segment, Vec3) {
        let Self { from, added, begins, seconds, .. } = *self;
        let to = from + self.step();
        (
            Segment {
                from: from.as_dvec3(),
                to: to.as_dvec3(),
                begins,
                seconds,
                push: added.as_dvec3(),
                origin: from.as_dvec3(),
            },
            to,
        )
    }

    /// Follows the particle to the end of the step, and reports each impact on the way.
    #[inline(always)]
    pub fn resolve(&self, obstacles: &Obstacles, on_impact: OnImpact) -> SweepResult {
        let (path, to) = self.path();
        match to.is_finite().then(|| obstacles.first_hit(&path)).flatten() {
            Some(hit) => self.rebound(obstacles, path, hit, on_impact, true),
            None => SweepResult::at(to, self.velocity, None),
        }
    }

    /// The commonest case, in a form that runs in vector loops: it hits at most the outside of one
    /// collider, which cannot be hit twice. `sliding` is [`Self::kept_in_contact`] for that.
    #[inline(always)]
    pub fn single_contact(
        &self,
        shape: &impl Collide,
        collider: &Obstacle,
        sliding: f64,
    ) -> SingleContact {
        let (mut path, to) = self.path();
        let untouched =
            |kind| SingleContact { kind, point: to, position: to, velocity: self.velocity };
        let Some(crossing) = collider.hit_shape(shape, &path) else {
            return untouched(ContactKind::Clear);
        };
        let hit = Hit { obstacle: collider, crossing };
        let state = approach(&mut path, hit, self.velocity.as_dvec3());
        let Some(response) = self.respond(&state, false, |_| sliding) else {
            return untouched(ContactKind::Unsure);
        };
        let velocity = response.relative + state.carried;
        let position = self.lifted_end(&state, velocity, crossing.normal).as_vec3();
        let velocity = velocity.as_vec3();
        let is_plain = (crossing.face != Face::Concave)
            & is_finite(to)
            & is_finite(position)
            & is_finite(velocity);
        let kind = if response.is_impact { ContactKind::Impact } else { ContactKind::Touch };
        SingleContact {
            kind: if is_plain { kind } else { ContactKind::Unsure },
            point: state.point.as_vec3(),
            position,
            velocity,
        }
    }

    /// The share of its speed that a particle keeps when it slides for the rest of the step.
    pub fn kept_in_contact(&self, friction: f32) -> f64 {
        let sixtieths = 60.0 * f64::from(self.seconds) * (1.0 - self.begins);
        let kept = 1.0 - f64::from(friction);
        if kept == 1.0 || (sixtieths - 1.0).abs() <= 1e-6 {
            return kept;
        }
        libm::pow(kept, sixtieths)
    }

    /// What a collider does to the velocity; `None` for a killer. Friction in contact is for a
    /// whole step, so none is applied if this collider `had_friction` already.
    #[inline(always)]
    fn respond(
        &self,
        state: &ContactState,
        had_friction: bool,
        sliding: impl FnOnce(f32) -> f64,
    ) -> Option<Response> {
        let Action::Collide { friction, resilience, cutoff } = state.hit.obstacle.action else {
            return None;
        };
        let Crossing { normal, face, .. } = state.hit.crossing;
        let relative = state.relative;
        let closing = -relative.dot(normal);
        let added = -self.added.as_dvec3().dot(normal);
        let pressed = if face == Face::Concave {
            added.abs() + GRAZING / 2.0 * relative.length()
        } else {
            added.max(0.0)
        };
        // An approach no longer than the skin is not an impact either.
        let seconds = f64::from(self.seconds);
        let is_impact = (closing - 2.0 * pressed) * seconds > 2.0 * state.skin;
        let has_friction = relative.length_squared() > f64::from(cutoff) * f64::from(cutoff);
        let (kept, rebound) = if is_impact {
            let speed = closing + added.max(0.0) * (1.0 - 2.0 * state.left);
            let kept = if has_friction { 1.0 - f64::from(friction) } else { 1.0 };
            (kept, f64::from(resilience) * speed)
        } else {
            (if has_friction && !had_friction { sliding(friction) } else { 1.0 }, 0.0)
        };
        let turned = (relative + normal * closing) * kept + normal * rebound;
        Some(Response {
            relative: if closing > 0.0 { turned } else { relative },
            is_impact,
            rebounds: rebound > 0.0,
        })
    }

    /// Where the rest of the step ends, a skin above the surface.
    #[inline(always)]
    fn lifted_end(&self, state: &ContactState, velocity: DVec3, lift: DVec3) -> DVec3 {
        let end = state.point + velocity * (f64::from(self.seconds) * state.left);
        end + lift * state.hit.obstacle.skin(end, state.hit.crossing.normal).max(state.skin)
    }

    /// Where a particle comes to rest, if it is within a step of a funnel's tip, the forces hold it
    /// there, and it is slow or goes round faster than steps can follow. It would otherwise use up
    /// all its contacts in each step.
    fn rest_in_funnel(
        &self,
        state: &ContactState,
        relative: DVec3,
        contacts: usize,
    ) -> Option<DVec3> {
        let obstacle = state.hit.obstacle;
        let added = self.added.as_dvec3();
        let Funnel { tip, axis, sine } = obstacle.funnel()?;
        let pressed = added.length();
        let speed = relative.length();
        let rest = tip + axis * (obstacle.skin(tip, DVec3::splat(0.5)) / sine);
        let is_held = -added.dot(axis) > pressed * sine && (speed <= 2.0 * pressed || contacts > 2);
        let reach = speed.max(pressed) * f64::from(self.seconds) + 8.0 * rest.distance(tip);
        (is_held && state.carried_point().distance(tip) <= reach).then_some(rest)
    }

    /// The contact, at a place that a callback can start particles from. Callbacks run at the end
    /// of the step, when other obstacles may have swept over the point, and these push it along.
    fn free_contact(&self, obstacles: &Obstacles, path: &Segment, state: &ContactState) -> Contact {
        let contact = state.contact();
        let path = Segment { to: contact.position.as_dvec3(), ..*path };
        let velocity = state.carried.as_vec3();
        let point = Self { velocity, added: Vec3::ZERO, remainder: None, ..*self };
        let pushed =
            obstacles.first_hit(&path).map(|hit| point.rebound(obstacles, path, hit, None, false));
        Contact { position: pushed.map_or(contact.position, |end| end.position), ..contact }
    }

    fn rebound<'a>(
        &self,
        obstacles: &Obstacles<'a>,
        mut path: Segment,
        mut hit: Hit<'a>,
        mut on_impact: OnImpact,
        may_stick: bool,
    ) -> SweepResult {
        let mut velocity = self.velocity.as_dvec3();
        let mut touches = [None::<RestingContact>; 2];
        let mut touch = None;
        let mut remainders = self.remainder.map(|start| Remainders {
            start: start.as_dvec3(),
            end: path.from + self.step().as_dvec3() - path.to,
        });
        for contacts in 1.. {
            let state = approach(&mut path, hit, velocity);
            let object = hit.obstacle.handle;
            let had_friction = touches.iter().flatten().any(|touch| touch.object == object);
            let Some(Response { mut relative, is_impact, rebounds }) =
                self.respond(&state, had_friction, |friction| self.kept_in_contact(friction))
            else {
                let contact = state.contact();
                let velocity = velocity.as_vec3();
                let killed = Some(Kill { contact, moment: 1.0 - state.left });
                return SweepResult {
                    killed,
                    ..SweepResult::at(contact.position, velocity, touch)
                };
            };
            if let Some(on_impact) = on_impact.as_mut().filter(|_| is_impact) {
                on_impact(self.free_contact(obstacles, &path, &state));
            }
            let normal = hit.crossing.normal;
            let mut lift = hit.crossing.normal;
            let Grip { sticks, aligns } = hit.obstacle.grip;
            let lies_on = (aligns && (sticks || !rebounds)).then_some(normal);
            if sticks && may_stick {
                let position = self.free_contact(obstacles, &path, &state).position;
                let touch = Some(Touch {
                    object,
                    anchor: Some(hit.obstacle.own_point(position.as_dvec3()).as_vec3()),
                    lies_on,
                });
                return SweepResult::at(position, state.carried.as_vec3(), touch);
            }
            touch = Some(Touch {
                object,
                anchor: None,
                lies_on: lies_on.or(touch.and_then(|touch: Touch| touch.lies_on)),
            });
            if !rebounds {
                (relative, lift) = settle(&state, relative, &touches);
                touches = [
                    Some(RestingContact { point: state.carried_point(), normal, object }),
                    touches[0],
                ];
            }
            let stuck = contacts == MOST_CONTACTS;
            let onward = if stuck { DVec3::ZERO } else { relative };
            let mut to = self.lifted_end(&state, onward + state.carried, lift);
            if hit.crossing.face == Face::Concave && !rebounds && !stuck {
                (to, relative) = match self.rest_in_funnel(&state, relative, contacts) {
                    Some(tip) => (tip, DVec3::ZERO),
                    None => follow_curve(&state, &path, to, relative),
                };
            }
            if let Some(remainders) = &mut remainders {
                to = remainders.restore(hit.crossing, to);
            }
            let position = to.as_vec3();
            path.to = position.as_dvec3();
            velocity = relative + state.carried;
            match position.is_finite().then(|| obstacles.first_hit(&path)).flatten() {
                None => {
                    return SweepResult {
                        remainder: remainders.map(|remainders| remainders.end.as_vec3()),
                        ..SweepResult::at(position, velocity.as_vec3(), touch)
                    };
                }
                Some(_) if stuck => break,
                Some(next) => hit = next,
            }
        }
        // Even the last contact would round into a wall, so it stays at its start, which is free.
        let position = self.stay(obstacles, hit.obstacle.travel_for(&path) * (1.0 - self.begins));
        SweepResult::at(position, velocity.as_vec3(), touch)
    }

    /// Its start, `carried` along with the obstacles, and nudged clear of them after rounding.
    #[cold]
    fn stay(&self, obstacles: &Obstacles, carried: DVec3) -> Vec3 {
        let (mut path, _) = self.path();
        let mut place = path.from + carried;
        for _ in 0..MOST_CONTACTS {
            path.to = place.as_vec3().as_dvec3();
            let Some(hit) = obstacles.first_hit(&path).filter(|_| carried != DVec3::ZERO) else {
                break;
            };
            place += hit.crossing.normal * hit.obstacle.skin(place, DVec3::ONE);
        }
        place.as_vec3()
    }
}

/// Advances the path's start to just short of a hit.
#[inline(always)]
fn approach<'a>(path: &mut Segment, hit: Hit<'a>, velocity: DVec3) -> ContactState<'a> {
    let obstacle = hit.obstacle;
    let normal = hit.crossing.normal;
    let delta = path.to - path.from;
    let t = hit.crossing.t.clamp(0.0, 1.0);
    let closing = -obstacle.ray(path).delta.dot(normal);
    let clearance = hit.crossing.t.min(1.0) * closing;
    let point = path.from + delta * t - normal * clearance.min(0.0);
    // The point may be at the origin, and the segment that led there still has rounding errors.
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
    let travel = obstacle.travel_for(path);
    let carried = travel * f64::from(path.seconds).recip();
    ContactState { hit, point, left, skin, travel, carried, relative: velocity - carried }
}

/// In a corner, sliding along one wall runs into the other for ever, so the particle takes the
/// crease between them. Returns its velocity, and the direction that lifts it off both.
fn settle(
    state: &ContactState,
    mut relative: DVec3,
    touches: &[Option<RestingContact>; 2],
) -> (DVec3, DVec3) {
    let normal = state.hit.crossing.normal;
    let reach = CORNER * state.hit.obstacle.skin(state.point, DVec3::ONE);
    let beside = |touch: &&RestingContact| {
        touch.point.distance(state.carried_point()) < reach && touch.normal.dot(normal) < 0.999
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
fn follow_curve(
    state: &ContactState,
    path: &Segment,
    to: DVec3,
    relative: DVec3,
) -> (DVec3, DVec3) {
    let obstacle = state.hit.obstacle;
    let normal = state.hit.crossing.normal;
    let rise = normal * to.distance(state.point);
    let probe = Segment { from: to + rise, to, begins: 1.0, ..*path };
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
