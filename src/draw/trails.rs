//! Lays trails down as a system is iterated, so that the frame rate does not shape them.
//!
//! A trail's head is in columns of its particle's block, and moves with it. Vector loops decide
//! which heads have come far enough, or bent enough, to leave a point behind. A trail outlives its
//! particle as an orphan.

use std::cell::RefCell;

use glam::Vec3;

use super::moment::Moment;
use super::style::{Style, age_and_life};
use super::trail_log::{FIRST, JUMPED, Orphan, TrailLog, TrailPoint};
use crate::base::error::Result;
use crate::base::lanes::{LANES, Lanes, Vectors, for_lanes, lanes_where};
use crate::base::maths::{max, min, when};
use crate::sim::EventFilter;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, Extra};
use crate::sim::storage::rows::{RowSet, row_at};
use crate::sim::storage::sparse::Sparse;
use crate::sim::storage::strand::JUMP;
use crate::sim::storage::system::{Share, System};

/// A trail has about this few points where it runs straight, and at most this many where it winds.
const POINTS: [f32; 2] = [5.0, 64.0];

/// The cosine of a bend that is worth a point.
const STRAIGHT: f32 = 0.999;

/// The cosine of a corner, which is worth a point however soon it comes, up to as many again as the
/// most.
const CORNER: f32 = 0.9;

/// How much of the longest recent step still counts one iteration later.
const MEMORY: f32 = 0.9;

/// The last point that was laid, and where the head is.
const LAID: Extra = Extra::Trail(0);
const HEAD: Extra = Extra::Trail(1);

/// The seconds since that point; how far the texture had run there; and how many more corners the
/// trail may have.
const SINCE: Extra = Extra::Trail(2);

/// The longest of the recent steps that were not jumps; the last step whatever it was; and the bits
/// of that point's number.
const STEPS: Extra = Extra::Trail(3);

/// What a head does in an iteration.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
enum Move {
    Glides,
    LaysPoint,
    /// The same, on a trail whose texture repeats.
    LaysTiledPoint,
    Jumps,
    Begins,
}

/// The head of a living particle's trail.
pub struct Head {
    pub position: Vec3,
    /// The number of the last point that it laid, and how far the texture had run there.
    pub link: u32,
    pub distance: f32,
}

impl Head {
    pub fn of(block: &Block, lane: usize) -> Option<Self> {
        let link = Some(block.extra(STEPS)?.0[2][lane]).filter(|link| !link.is_nan())?.to_bits();
        Some(Self {
            position: block.extra(HEAD)?.get(lane),
            link,
            distance: block.extra(SINCE)?.0[1][lane],
        })
    }

    /// As a point at `time`, when its system's clock is `clock`.
    pub fn point(&self, block: &Block, lane: usize, clock: f64, time: f64) -> TrailPoint {
        let read = |attribute| block.column(attribute).get(lane);
        let (_, life) = age_and_life(clock - block.births[lane], read(Attribute::Lifetime));
        TrailPoint {
            color: Attribute::COLOR.map(read),
            position: self.position,
            size: read(Attribute::Size),
            life,
            link: self.link,
            time,
        }
    }
}

/// Adds where each particle of some rows has got to in an iteration of `dt`, and ends the trails of
/// the dying.
pub fn extend(system: &mut System, rows: RowSet, logs: &mut [TrailLog], dt: f64) -> Result<()> {
    let events = EventFilter::of(system);
    let clock = system.particles.clock;
    let mut result = Ok(());
    for block in system.particles.blocks.iter_mut().filter(|block| block.features.trails) {
        let lay = |heads: [&mut Vectors; 4], block: &Block| {
            follow(heads, block, (&system.shares, logs), (clock, dt))
        };
        result = result.and_then(|()| block.with_extras([LAID, HEAD, SINCE, STEPS], lay));
        for lane in block.dying.iter() {
            let row = row_at(&block.ids, lane);
            result =
                result.and_then(|()| end(block, lane, &system.shares[row], &mut logs[row], clock));
        }
        system.particles.has_gaps |= block.dying.any();
        events.release_unreported(block);
    }
    for row in rows.iter() {
        let Share { clock, iterations, .. } = system.shares[row];
        logs[row].fade(clock, dt, POINTS[0].recip().into(), (iterations + row as u64) % 16 == 1);
    }
    result
}

/// Makes an orphan of a particle's trail, if it has one.
pub fn end(
    block: &mut Block,
    lane: usize,
    share: &Share,
    log: &mut TrailLog,
    clock: f64,
) -> Result<()> {
    let style = Style::of(block.kind(lane));
    let (Some(head), Some(trail)) = (Head::of(block, lane), style.trail()) else { return Ok(()) };
    let laid = block.extra(LAID).map_or(head.position, |laid| laid.get(lane));
    let orphan = Orphan {
        kind: block.kind(lane).clone(),
        last: log.lay(trail.seconds, head.point(block, lane, clock, share.clock))?,
        distance: head.distance + head.position.distance(laid),
        ends: share.clock + f64::from(trail.seconds),
        inputs: (!style.inputs().is_empty())
            .then(|| Moment::at_tick(clock, share).inputs(block, lane, style).into()),
    };
    log.adopt(orphan);
    block.extra_mut(STEPS).0.0[2][lane] = f32::NAN;
    Ok(())
}

/// What each lane's kind says of its trail. Its length is 0 if it has none.
struct Settings {
    seconds: Lanes,
    /// A step is no jump unless it is longer than this, or where this is NaN than the particle's
    /// size.
    widths: Lanes,
    /// The length of a repeat of its texture.
    tiles: Lanes,
}

thread_local! {
    static SETTINGS: RefCell<Box<Settings>> = RefCell::new(Box::new(Settings { seconds: Lanes::splat(0.0), widths: Lanes::splat(0.0), tiles: Lanes::splat(0.0) }));
}

impl Settings {
    fn read(&mut self, block: &Block) {
        for (lanes, kind) in block.runs_of_kind() {
            let trail = Style::of(kind).trail();
            self.seconds[lanes.clone()].fill(trail.map_or(0.0, |trail| trail.seconds));
            self.widths[lanes.clone()]
                .fill(trail.and_then(|trail| trail.width).unwrap_or(f32::NAN));
            self.tiles[lanes].fill(trail.and_then(|trail| trail.tile).unwrap_or(0.0));
        }
    }
}

/// Decides what each head does, and brings its record of steps and corners up to date.
///
/// Scripts and kernels set positions both to steer and to jump, so the size of the step decides:
/// one that is steered in every tick keeps its trail, unless a kernel says that it has jumped.
fn decide(
    [laid, heads]: [&Vectors; 2],
    [since, steps]: [&mut Vectors; 2],
    block: &Block,
    settings: &Settings,
    dt: f32,
) -> Lanes<Move> {
    let count = block.len;
    let motion = &block.motion;
    let mut moves = Lanes::splat(Move::Glides);
    let jumped = &mut None;
    let sizes = &mut None;
    let jumped = block.sparse.lanes(Sparse::JUMPED, jumped);
    let sizes = block.column(Attribute::Size).lanes(sizes);
    let out = &mut moves;
    for_lanes!(count, |lane| {
        let seconds = settings.seconds[lane];
        let head = heads.get(lane);
        let came = head - laid.get(lane);
        let goes = motion.position.get(lane) - head;
        let step = goes.length();
        let recent = steps.0[0][lane];
        let latest = steps.0[1][lane];
        let explained = max(motion.velocity.get(lane).length() * dt, max(recent, latest));
        let width =
            if settings.widths[lane].is_nan() { sizes[lane] } else { settings.widths[lane] };
        let is_jump = (jumped[lane] != 0.0) | (step > max(width, JUMP * explained));
        steps.0[0][lane] = max(MEMORY * recent, when(!is_jump, step));
        steps.0[1][lane] = step;
        let along = came.dot(goes);
        let lengths = came.length() * step;
        let points = if along < STRAIGHT * lengths { POINTS[1] } else { POINTS[0] };
        let is_due = since.0[0][lane] * points >= seconds;
        let corners = min(since.0[2][lane] + POINTS[1] * dt / seconds, POINTS[1]);
        let is_corner = (along < CORNER * lengths) & (corners >= 1.0) & !is_due;
        since.0[2][lane] = corners - when(is_corner, 1.0);
        let lays = if settings.tiles[lane] > 0.0 { Move::LaysTiledPoint } else { Move::LaysPoint };
        let goes_on = if is_due | is_corner { lays } else { Move::Glides };
        let continues = if is_jump { Move::Jumps } else { goes_on };
        let own = if steps.0[2][lane].is_nan() { Move::Begins } else { continues };
        out[lane] = if seconds > 0.0 { own } else { Move::Glides };
    });
    moves
}

fn follow(
    [laid, heads, since, steps]: [&mut Vectors; 4],
    block: &Block,
    rows: (&[Share], &mut [TrailLog]),
    (clock, dt): (f64, f64),
) -> Result<()> {
    SETTINGS.with_borrow_mut(|settings| {
        settings.read(block);
        let moves = &decide([laid, heads], [since, steps], block, settings, dt as f32);
        let mut laying = Laying {
            laid,
            heads,
            since,
            steps,
            block,
            settings,
            moves,
            shares: rows.0,
            logs: rows.1,
            clock,
            dt,
        };
        laying.lay_plain_points()?;
        laying.lay_other_points()
    })?;
    heads.copy_from(&block.motion.position, block.len);
    let waited = &mut since.0[0];
    let dt = dt as f32;
    for_lanes!(block.len, |lane| waited[lane] += dt);
    Ok(())
}

/// The heads of one block, while they leave their points.
struct Laying<'a> {
    laid: &'a mut Vectors,
    heads: &'a Vectors,
    since: &'a mut Vectors,
    steps: &'a mut Vectors,
    block: &'a Block,
    settings: &'a Settings,
    moves: &'a Lanes<Move>,
    shares: &'a [Share],
    logs: &'a mut [TrailLog],
    clock: f64,
    dt: f64,
}

impl Laying<'_> {
    /// Nearly all points are of these, so all but the writing of each is done in vector loops.
    fn lay_plain_points(&mut self) -> Result<()> {
        let Self { block, heads, moves, settings, shares, clock, dt, .. } = *self;
        let count = block.len;
        let busy = lanes_where!(count, |lane| moves[lane] == Move::LaysPoint) & block.held_lanes();
        if !busy.any() {
            return Ok(());
        }
        let [a, b, c, d, e, f] = &mut [const { None }; 6];
        let [red, green, blue, alpha] = Attribute::COLOR.map(|channel| block.column(channel));
        let color = [red.lanes(a), green.lanes(b), blue.lanes(c), alpha.lanes(d)];
        let sizes = block.column(Attribute::Size).lanes(e);
        let lifetimes = block.column(Attribute::Lifetime).lanes(f);
        let mut lives = Lanes::splat(0.0);
        let out = &mut lives;
        let births = &block.births;
        let then = clock - dt;
        for_lanes!(count, |lane| out[lane] = age_and_life(then - births[lane], lifetimes[lane]).1);
        let laid = &mut *self.laid;
        let waited = &mut self.since.0[0];
        for_lanes!(count, |lane| {
            let lays = moves[lane] == Move::LaysPoint;
            let head = heads.get(lane);
            let last = laid.get(lane);
            laid.0[0][lane] = if lays { head.x } else { last.x };
            laid.0[1][lane] = if lays { head.y } else { last.y };
            laid.0[2][lane] = if lays { head.z } else { last.z };
            waited[lane] = when(!lays, waited[lane]);
        });
        let links = &mut self.steps.0[2];
        for lane in busy.iter().map(|lane| lane % LANES) {
            let row = row_at(&block.ids, lane);
            let point = TrailPoint {
                color: [color[0][lane], color[1][lane], color[2][lane], color[3][lane]],
                position: heads.get(lane),
                size: sizes[lane],
                life: lives[lane],
                link: links[lane].to_bits(),
                time: shares[row].clock - dt,
            };
            links[lane] = f32::from_bits(self.logs[row].lay(settings.seconds[lane], point)?);
        }
        Ok(())
    }

    /// Of trails that begin, jump or have tiles.
    fn lay_other_points(&mut self) -> Result<()> {
        let Self { block, heads, moves, settings, shares, clock, dt, .. } = *self;
        let busy = lanes_where!(block.len, |lane| moves[lane] as u32 > Move::LaysPoint as u32);
        for lane in (busy & block.held_lanes()).iter() {
            let row = row_at(&block.ids, lane);
            let log = &mut self.logs[row];
            let now = shares[row].clock;
            let position = block.motion.position.get(lane);
            let velocity = block.motion.velocity.get(lane);
            let mut distance = self.since.0[1][lane];
            let head =
                Head { position: heads.get(lane), link: self.steps.0[2][lane].to_bits(), distance };
            let mut point = head.point(block, lane, clock - dt, now - dt);
            if moves[lane] == Move::Begins {
                point.time = now - (clock - block.births[lane]).clamp(0.0, dt);
                point.position = position - velocity * (now - point.time) as f32;
                point.link = FIRST;
                self.steps.set(lane, Vec3::new(velocity.length() * dt as f32, 0.0, 0.0));
                self.since.0[2][lane] = POINTS[1];
                distance = 0.0;
            } else if settings.tiles[lane] > 0.0 {
                // Whole repeats are left out, so that u stays small.
                distance = (distance + point.position.distance(self.laid.get(lane)))
                    % settings.tiles[lane];
            }
            let seconds = settings.seconds[lane];
            if moves[lane] == Move::Jumps {
                point.link = log.lay(seconds, point)? | JUMPED;
                point.position = position - velocity * dt as f32;
            }
            self.steps.0[2][lane] = f32::from_bits(log.lay(seconds, point)?);
            self.laid.set(lane, point.position);
            self.since.0[0][lane] = (now - dt - point.time) as f32;
            self.since.0[1][lane] = distance;
        }
        Ok(())
    }
}
