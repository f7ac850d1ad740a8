//! The points that trails have left, in the order in which they were laid. Each names the one
//! before it, so laying a point is one write at the end of a list, and fading is dropping that
//! list's front.

use std::collections::VecDeque;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec3;
use smallvec::SmallVec;

use crate::base::error::Result;
use crate::base::lanes::prefetch;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::frame::shader::MOST_INPUTS;
use crate::sim::storage::block::SharedTraits;

/// Points are numbered modulo this, so that a number is also the bits of a finite float.
const NUMBERS: u32 = 1 << 30;

/// In a link: the point before is not joined to this one, as there was a jump between them.
pub const JUMPED: u32 = 1 << 31;

/// In place of a link: there is no point before.
pub const FIRST: u32 = 1 << 30;

/// A particle as it was at one moment, before its curves are applied.
#[derive(Clone, Copy, Debug)]
pub struct TrailPoint {
    pub color: [f32; 4],
    pub position: Vec3,
    pub size: f32,
    pub life: f32,
    /// The number of the point before.
    pub link: u32,
    /// On its row's own clock.
    pub time: f64,
}

/// The points of trails that last about as long as each other, so that none is kept long after its
/// time.
#[derive(Clone, Debug)]
struct PointLog {
    /// The longest of those trails.
    seconds: f32,
    /// The number of the oldest point.
    first: u32,
    /// How many points were left when it last faded.
    kept: usize,
    points: VecDeque<TrailPoint>,
}

/// A trail whose particle has gone.
#[derive(Clone, Debug)]
pub struct Orphan {
    pub kind: SharedTraits,
    /// The number of its last point, and how far its texture had run there.
    pub last: u32,
    pub distance: f32,
    /// When it will have faded.
    pub ends: f64,
    /// Its particle's, for its shader.
    pub inputs: Option<Box<[f32; MOST_INPUTS]>>,
}

/// The trails of one row's share of a system.
#[derive(Clone, Debug)]
pub struct TrailLog {
    logs: SmallVec<[PointLog; 1]>,
    pub orphans: Vec<Orphan>,
    charge: Charge,
}

/// Trails share a log if their lengths have the same exponent.
fn are_alike(a: f32, b: f32) -> bool {
    (a.to_bits() ^ b.to_bits()) >> (f32::MANTISSA_DIGITS - 1) == 0
}

impl TrailLog {
    pub fn new(budget: &Arc<Budget>) -> Self {
        Self { logs: SmallVec::new(), orphans: Vec::new(), charge: budget.charge(0) }
    }

    /// Adds a point of a trail that lasts so many seconds, and returns its number.
    #[inline(always)]
    pub fn lay(&mut self, seconds: f32, point: TrailPoint) -> Result<u32> {
        let is_ready =
            |log: &PointLog| log.seconds == seconds && log.points.len() < log.points.capacity();
        let index =
            if self.logs.first().is_some_and(is_ready) { 0 } else { self.make_room(seconds)? };
        let PointLog { first, points, .. } = &mut self.logs[index];
        let number = first.wrapping_add(points.len() as u32) % NUMBERS;
        // The rows of a block take turns, so no processor would guess where the next few go.
        prefetch(std::ptr::from_ref(points.push_back_mut(point)).wrapping_add(4));
        Ok(number)
    }

    /// Gives the index of the log for trails of some length, which then has room for a point.
    fn make_room(&mut self, seconds: f32) -> Result<usize> {
        let found = self.logs.iter().position(|log| are_alike(log.seconds, seconds));
        let index = found.unwrap_or_else(|| {
            self.logs.push(PointLog { seconds, first: 0, kept: 0, points: VecDeque::new() });
            self.logs.len() - 1
        });
        let log = &mut self.logs[index];
        log.seconds = log.seconds.max(seconds);
        if log.points.len() == log.points.capacity() {
            let more = log.points.len() / 4 + 8;
            self.charge.try_grow(more * size_of::<TrailPoint>())?;
            log.points.reserve_exact(more);
        }
        Ok(index)
    }

    pub fn adopt(&mut self, orphan: Orphan) {
        self.charge.grow(size_of::<Orphan>());
        self.orphans.push(orphan);
    }

    /// A trail's points that are left, from the one that `link` names to the oldest.
    pub fn walk(&self, seconds: f32, link: u32) -> impl Iterator<Item = &TrailPoint> {
        let log = self.logs.iter().find(|log| are_alike(log.seconds, seconds));
        let find = move |link: u32| {
            let log = log.filter(|_| link & FIRST == 0)?;
            log.points.get((link.wrapping_sub(log.first) % NUMBERS) as usize)
        };
        std::iter::successors(find(link), move |point| find(point.link))
    }

    /// Drops what no frame can show, after an iteration of `dt` that ended `now`. A faded point is
    /// kept for as long as the next one may still be shown, which is at most this `share` of the
    /// trail's length later. Unless it `is_thorough`, it may leave some for next time.
    pub fn fade(&mut self, now: f64, dt: f64, share: f64, is_thorough: bool) {
        for PointLog { seconds, first, kept, points } in &mut self.logs {
            let oldest = now - f64::from(*seconds) * (1.0 + share) - 4.0 * dt;
            // A search would wait for memory at each probe, and about as many fade as are laid.
            let guess = (points.len() - *kept) * 3 / 2;
            let faded = match points.get(guess).filter(|_| !is_thorough) {
                Some(point) => {
                    if point.time < oldest {
                        guess + 1
                    } else {
                        0
                    }
                }
                None => points.partition_point(|point| point.time < oldest),
            };
            points.drain(..faded);
            *kept = points.len();
            *first = first.wrapping_add(faded as u32);
            if points.capacity() > 4 * points.len() + 64 {
                let before = points.capacity();
                points.shrink_to(2 * points.len());
                self.charge.shrink((before - points.capacity()) * size_of::<TrailPoint>());
            }
        }
        let before = self.orphans.len();
        // A frame may be up to a tick behind.
        self.orphans.retain(|orphan| orphan.ends >= now - dt);
        if self.orphans.len() < before {
            self.charge.shrink((before - self.orphans.len()) * size_of::<Orphan>());
        }
    }
}

stored!(PointLog { seconds, first, kept, points } where |log| log.kept <= log.points.len() && (0..).zip(&log.points).all(|(index, point)| point.leads_back(log.first, index)));
stored!(Orphan { kind, last, distance, ends, inputs });
stored!(TrailLog { logs, orphans, charge });

#[cfg(feature = "lua")]
impl TrailPoint {
    /// Whether its link cannot lead round in a circle, if it has this index in a log.
    fn leads_back(&self, first: u32, index: u32) -> bool {
        let before = self.link.wrapping_sub(first) % NUMBERS;
        self.link & FIRST != 0 || before < index || before >= NUMBERS / 2
    }
}

#[cfg(feature = "lua")]
impl Stored for TrailPoint {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_raw(&self.color);
        encoder.put_raw(&[self.position.x, self.position.y, self.position.z, self.size, self.life]);
        encoder.put_raw(&[self.link]);
        encoder.put(&self.time);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let color = decoder.take_bits()?;
        let [x, y, z, size, life] = decoder.take_bits()?;
        Ok(Self {
            color,
            position: Vec3::new(x, y, z),
            size,
            life,
            link: decoder.take_bits()?,
            time: decoder.take()?,
        })
    }
}
