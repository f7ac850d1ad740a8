//! The game that a scene runs in, as a step sees it: its own physics answers for its world, and it
//! hears of impacts.
//!
//! The game is asked about the straight way that each particle has gone in a step. One that has hit
//! something bounces, and the rest of its way is asked about in turn. It only ever moves along a
//! way that was clear.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::handle::{FIRST_OF_ENVIRONMENTS, Handle, InstanceId};
use crate::base::property::{Range, Value};
use crate::geometry::pose::Pose;
use crate::sim::event::Contact;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::rows::Row;

/// After so many hits in one step, a particle stays where it is.
const MOST_HITS: usize = 4;

/// How far a particle is kept from the game's surfaces: this, and this share of its coordinates.
const SKIN: [f64; 2] = [1e-3, 1e-6];

/// The straight way of one particle, in the game's world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct PhysicsSegment {
    /// Where it starts.
    pub from: Vec3,
    /// Where it would end.
    pub to: Vec3,
    /// The mask of its instance, for the game to choose colliders by.
    pub mask: u32,
    /// Whose particle it is.
    pub instance: InstanceId,
}

/// The first thing that a [`PhysicsSegment`] meets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PhysicsHit {
    /// The segment's index in its batch.
    pub segment: usize,
    /// How far along it, from 0 to 1.
    pub fraction: f32,
    /// Of the surface. It may have any length above 0, and face either way.
    pub normal: Vec3,
    /// The share of the speed along the surface that an impact takes, from 0 to 1.
    pub friction: f32,
    /// The share of the speed into the surface that is given back.
    pub resilience: f32,
    /// The particle dies there instead.
    pub kills: bool,
    /// The game's own id of the collider. Unless it is 0, an impact on it gives an [`Impact`].
    pub collider: u64,
}

impl PhysicsHit {
    fn check(&self, segments: usize) -> Result<()> {
        if self.segment >= segments {
            let expected = format!("an index below {segments}");
            return Err(Error::invalid("a hit's segment", expected, self.segment));
        }
        Range::Between(0.0, 1.0).check("a hit's fraction", self.fraction)?;
        Range::Between(0.0, 1.0).check("a hit's friction", self.friction)?;
        Range::Between(0.0, 1000.0).check("a hit's resilience", self.resilience)?;
        if Range::Any.check_vector("a hit's normal", self.normal)? == Vec3::ZERO {
            let expected = "a direction other than zero";
            return Err(Error::invalid("a hit's normal", expected, Value::from(self.normal)));
        }
        Ok(())
    }
}

/// A particle has struck one of the game's colliders. Resting and sliding do not count.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Whose particle it is.
    pub instance: InstanceId,
    /// The game's own id of the collider.
    pub collider: u64,
    /// In the game's world.
    pub position: Vec3,
    /// It faces the particle.
    pub normal: Vec3,
    /// The approach along the normal, in units a second of the instance's own time.
    pub speed: f32,
}

pub type Physics = dyn FnMut(&[PhysicsSegment], &mut Vec<PhysicsHit>) + Send;

/// What the steps of one tick leave for the game, in no order.
#[derive(Debug, Default)]
pub struct Heard {
    pub impacts: Vec<Impact>,
    /// The first thing that was wrong with an answer.
    pub fault: Option<Error>,
}

#[derive(Clone, Default)]
pub struct GameLink {
    pub physics: Option<Arc<Mutex<Box<Physics>>>>,
    /// The ids that it has given to objects of its level.
    pub ids: Arc<BTreeMap<Handle, u64>>,
    heard: Arc<Mutex<Heard>>,
}

impl fmt::Debug for GameLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameLink").field("ids", &self.ids).finish_non_exhaustive()
    }
}

impl GameLink {
    pub fn is_idle(&self) -> bool {
        self.physics.is_none() && self.ids.is_empty()
    }

    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        self.heard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the nearest sound hit of each segment that has one, in order.
    fn ask(&self, segments: &[PhysicsSegment], hits: &mut Vec<PhysicsHit>) {
        hits.clear();
        let Some(physics) = self.physics.as_ref().filter(|_| !segments.is_empty()) else { return };
        let mut physics = physics.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fault = None;
        if catch_unwind(AssertUnwindSafe(|| physics(segments, hits))).is_err() {
            fault = Some(Error::misplaced("the game's physics callback panicked"));
            hits.clear();
        }
        hits.retain(|hit| {
            hit.check(segments.len()).map_err(|error| fault.get_or_insert(error)).is_ok()
        });
        hits.sort_by(|a, b| a.segment.cmp(&b.segment).then(a.fraction.total_cmp(&b.fraction)));
        hits.dedup_by_key(|hit| hit.segment);
        if let Some(fault) = fault {
            self.heard().fault.get_or_insert(fault);
        }
    }
}

/// A particle's way through the rest of a step, in its row's coordinates.
#[derive(Clone, Copy)]
pub struct Flight {
    /// For the caller to know it by.
    pub tag: usize,
    pub row: usize,
    pub from: Vec3,
    /// The share of the step that had gone there.
    pub begins: f64,
    pub to: Vec3,
    pub velocity: Vec3,
    /// What this step's forces added to the velocity.
    pub added: Vec3,
}

/// What a hit has made of a flight. A later one of the same flight takes its place.
pub struct Landing {
    pub tag: usize,
    pub position: Vec3,
    pub velocity: Vec3,
    /// Unless it only rests or slides.
    pub contact: Option<Contact>,
    /// The share of the step that had gone, if it died.
    pub fatal_at: Option<f64>,
}

/// The game, as the rows of one iteration see it.
#[derive(Clone, Copy, Debug)]
pub struct GameLayer<'a> {
    pub link: &'a GameLink,
    /// From its world to the coordinates that `frames` lead from.
    pub outer: &'a [Pose; 2],
    pub frames: &'a Frames,
    /// Which end of those poses the step starts at.
    pub start: usize,
    pub rows: &'a [Row],
    pub mask: u32,
}

impl GameLayer<'_> {
    pub fn has_physics(&self) -> bool {
        self.link.physics.is_some() && self.mask != 0
    }

    /// From the game's world to a row's coordinates.
    fn inward(&self, row: usize, end: usize) -> Pose {
        self.outer[end].then(&self.frames.inward(row)[end])
    }

    fn instance(&self, row: usize) -> InstanceId {
        InstanceId::from_bits(self.rows[row].lineage)
    }

    /// Passes on those of some contacts, each after its row, that are with objects that have ids.
    pub fn report(&self, contacts: impl Iterator<Item = (u8, Contact)>) {
        let impact = |(row, contact): (u8, Contact)| {
            let object = Handle(contact.object.0.checked_sub(FIRST_OF_ENVIRONMENTS)?);
            let outward = self.inward(row.into(), 1).inverse();
            Some(Impact {
                instance: self.instance(row.into()),
                collider: *self.link.ids.get(&object)?,
                position: outward.point(contact.position.into()).as_vec3(),
                normal: (outward.turn * contact.normal.as_dvec3()).as_vec3(),
                speed: contact.speed * outward.scale as f32,
            })
        };
        self.link.heard().impacts.extend(contacts.filter_map(impact));
    }

    /// Follows some flights of a step of `dt`, and tells of each hit. It leaves `flights` empty.
    pub fn follow(&self, flights: &mut Vec<Flight>, dt: f32, mut land: impl FnMut(Landing)) {
        let mut hits = Vec::new();
        let mut segments = Vec::with_capacity(flights.len());
        flights.retain(|flight| flight.from != flight.to && (flight.to - flight.from).is_finite());
        for earlier_hits in 0..MOST_HITS {
            let start = if earlier_hits == 0 { self.start } else { 1 };
            segments.clear();
            segments.extend(flights.iter().map(|flight| self.segment(flight, start)));
            self.link.ask(&segments, &mut hits);
            let mut going_on = 0;
            for hit in &hits {
                let flight = flights[hit.segment];
                let (mut landing, onward) =
                    self.bounce(flight, &segments[hit.segment], hit, dt, earlier_hits);
                if earlier_hits + 1 == MOST_HITS {
                    landing.position = onward.from;
                }
                if landing.fatal_at.is_none() && onward.to.is_finite() {
                    flights[going_on] = onward;
                    going_on += 1;
                }
                land(landing);
            }
            flights.truncate(going_on);
        }
        flights.clear();
    }

    fn segment(&self, flight: &Flight, start: usize) -> PhysicsSegment {
        let in_world = |end: usize, point: Vec3| {
            let in_spawner = self.frames.outward(flight.row, end).transform_point3(point.into());
            let outer = &self.outer[end];
            if *outer == Pose::IDENTITY { in_spawner } else { outer.inverse().point(in_spawner) }
        };
        PhysicsSegment {
            from: in_world(start, flight.from).as_vec3(),
            to: in_world(1, flight.to).as_vec3(),
            mask: self.mask,
            instance: self.instance(flight.row),
        }
    }

    /// The law is that of the engine's own colliders. Returns the rest of the flight too.
    fn bounce(
        &self,
        flight: Flight,
        segment: &PhysicsSegment,
        hit: &PhysicsHit,
        dt: f32,
        earlier_hits: usize,
    ) -> (Landing, Flight) {
        let inward = self.inward(flight.row, 1);
        let outward = inward.inverse();
        let from = segment.from.as_dvec3();
        let way = segment.to.as_dvec3() - from;
        let normal = hit.normal.as_dvec3().normalize();
        let normal = if normal.dot(way) > 0.0 { -normal } else { normal };
        let fraction = f64::from(hit.fraction);
        let point = from + way * fraction;
        let skin = SKIN[0] + SKIN[1] * point.abs().max_element();
        let clear = from + way * (fraction - skin / -way.dot(normal).min(-1e-30)).max(0.0);
        let moment = flight.begins + (1.0 - flight.begins) * fraction;

        let velocity = outward.vector(flight.velocity.into());
        let closing = (-velocity.dot(normal)).max(0.0);
        let pressed = (-outward.vector(flight.added.into()).dot(normal)).max(0.0);
        let is_impact = (closing - 2.0 * pressed) * f64::from(dt) > 2.0 * skin;
        let along = velocity + normal * closing;
        let kept = 1.0 - f64::from(hit.friction);
        let velocity = match (is_impact, earlier_hits) {
            (true, _) => along * kept + normal * (closing * f64::from(hit.resilience)),
            (false, 0) => along * libm::pow(kept, 60.0 * f64::from(dt)),
            (false, _) => along,
        };
        let end = point + velocity * (f64::from(dt) * (1.0 - moment)) + normal * skin;

        let own = |point: DVec3| inward.point(point).as_vec3();
        let is_heard = is_impact || hit.kills;
        if is_heard && hit.collider != 0 {
            self.link.heard().impacts.push(Impact {
                instance: segment.instance,
                collider: hit.collider,
                position: point.as_vec3(),
                normal: normal.as_vec3(),
                speed: closing as f32,
            });
        }
        let contact = is_heard.then(|| Contact {
            position: own(clear),
            normal: (inward.turn * normal).as_vec3(),
            speed: (closing * inward.scale) as f32,
            // No object has this handle.
            object: Handle(FIRST_OF_ENVIRONMENTS),
        });
        let velocity = if hit.kills { flight.velocity } else { inward.vector(velocity).as_vec3() };
        let position = own(if hit.kills { clear } else { end });
        let landing = Landing {
            tag: flight.tag,
            position,
            velocity,
            contact,
            fatal_at: hit.kills.then_some(moment),
        };
        (landing, Flight { from: own(clear), begins: moment, to: position, velocity, ..flight })
    }
}
