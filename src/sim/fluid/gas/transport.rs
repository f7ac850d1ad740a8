//! Carries a field along one axis, by less than a cell.
//!
//! What crosses a face is taken from a parabola through three cells, and is limited so that no new
//! peak can form (Leonard's QUICKEST, with a monotonised limiter). What leaves one cell enters the
//! next, so an amount is kept.

use std::cell::RefCell;
use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::links::{self, Links};
use crate::base::lanes::{LANES, for_lanes};
use crate::base::maths::{max, min, when};
use crate::sim::air::lattice::{Field, Lattice, Stretch};

/// The cells that air may cross in one pass.
pub const COURANT: f32 = 0.95;

/// The faces that a thread has lately worked out, as a ring of stretches. A cell's high face is the
/// low face of a later cell, so each is needed twice.
#[derive(Default)]
struct Faces {
    /// The cells that the air crosses at each, and what it carries across. The ring's start
    /// comes again after its end.
    courants: Field,
    values: Field,
    /// For each stretch of the ring: the pass that it is of, and its first index.
    known: Vec<(u64, usize)>,
}

thread_local! {
    static FACES: RefCell<Faces> = RefCell::default();
}

static PASSES: AtomicU64 = AtomicU64::new(1);

/// One pass of one field along one axis.
pub struct Transport<'a> {
    /// No other pass has it.
    serial: u64,
    links: &'a Links,
    flow: &'a Field,
    stride: usize,
    /// The link that lets the field pass to an index from the one before it.
    passage: u16,
    /// The link of the indexes that have a value.
    kept: u16,
    /// The flow at a face is the mean of that at its index and that so much before it.
    beside: usize,
    dt: f32,
    /// The cells of the air's way that earlier passes have covered.
    covered: f32,
}

/// What the value at a face has over that of the cell upstream. `rise` is the step across the face,
/// and `before` the step across the next face upstream.
#[inline(always)]
fn correction(rise: f32, before: f32, courant: f32) -> f32 {
    let fitted = ((rise + rise + before) + courant * (before - rise)) * (1.0 / 6.0);
    let least = min(max(rise, before), 0.0);
    let most = max(min(rise, before), 0.0);
    (1.0 - courant) * min(max(fitted, least), most)
}

/// The value that crosses the face between two cells. `steps` are those across the face before it,
/// itself, and the face after it.
#[inline(always)]
fn at_face([low, high]: [f32; 2], steps: [f32; 3], courant: f32) -> f32 {
    let is_forward = courant > 0.0;
    // A branch would take the loads with it, and not every processor can load some lanes alone.
    let upstream = select_unpredictable(is_forward, steps[0], steps[2]);
    let extra = correction(steps[1], upstream, courant.abs());
    select_unpredictable(is_forward, low + extra, high - extra)
}

impl<'a> Transport<'a> {
    /// Of an amount, by the speeds along `axis`.
    pub fn of_amount(
        (lattice, links): (&Lattice, &'a Links),
        velocity: &'a [Field],
        axis: usize,
        dt: f32,
    ) -> Self {
        Self {
            serial: PASSES.fetch_add(1, Relaxed),
            links,
            flow: &velocity[axis],
            stride: lattice.strides[axis],
            passage: links::open(axis),
            kept: links::AIR,
            beside: 0,
            dt,
            covered: 0.0,
        }
    }

    /// Of the speeds along the axis `own`, likewise. It takes the air as far as it may, beyond where
    /// so many `earlier` passes have.
    pub fn of_speed(
        own: usize,
        (lattice, links): (&Lattice, &'a Links),
        velocity: &'a [Field],
        axis: usize,
        (dt, earlier): (f32, usize),
    ) -> Self {
        Self {
            covered: earlier as f32 * COURANT,
            passage: links::joined(own, axis),
            kept: links::open(own),
            beside: lattice.strides[own],
            ..Self::of_amount((lattice, links), velocity, axis, dt)
        }
    }

    /// Works out the low faces of the stretch at `first`.
    fn cross<const IS_LATER: bool>(
        &self,
        from: &Field,
        first: usize,
        courants: &mut Stretch,
        values: &mut Stretch,
    ) {
        let Self { links, flow, stride, passage, beside, dt, covered, .. } = *self;
        let far_low = from.stretch(first - 2 * stride);
        let low = from.stretch(first - stride);
        let high = from.stretch(first);
        let far_high = from.stretch(first + stride);
        let links_before = links.stretch(first - stride);
        let links_here = links.stretch(first);
        let links_after = links.stretch(first + stride);
        let flow_here = flow.stretch(first);
        let flow_beside = flow.stretch(first - beside);
        let half_dt = dt / 2.0;
        for_lanes!(LANES, |lane| {
            let is_open = links_here[lane] & passage != 0;
            let steps = [
                when(links_before[lane] & passage != 0, low[lane] - far_low[lane]),
                when(is_open, high[lane] - low[lane]),
                when(links_after[lane] & passage != 0, far_high[lane] - high[lane]),
            ];
            let way = (flow_here[lane] + flow_beside[lane]) * half_dt;
            let left = if IS_LATER { way - min(max(way, -covered), covered) } else { way };
            let courant = when(is_open, min(max(left, -COURANT), COURANT));
            courants[lane] = courant;
            values[lane] = at_face([low[lane], high[lane]], steps, courant);
        });
    }

    /// The first indexes of the stretches of the flow that it reads for the cells from `first` on.
    pub fn flow_for(&self, first: usize) -> [usize; 4] {
        let low = first - self.beside;
        [first, low, first + self.stride, low + self.stride]
    }

    /// The stretches of the ring, which holds a cell's low face until its high one is there.
    fn ring_length(&self) -> usize {
        self.stride.div_ceil(LANES) + 1
    }

    /// Has the ring hold the low faces of the stretch with an index, and gives that one's place.
    #[inline(always)]
    fn find(&self, faces: &mut Faces, from: &Field, index: usize) -> usize {
        let length = self.ring_length();
        let slot = index / LANES % length;
        let first = index - index % LANES;
        let Faces { courants, values, known } = faces;
        if std::mem::replace(&mut known[slot], (self.serial, first)) != (self.serial, first) {
            let place = slot * LANES;
            let cross = if self.covered > 0.0 { Self::cross::<true> } else { Self::cross::<false> };
            cross(self, from, first, courants.stretch_mut(place), values.stretch_mut(place));
            if slot == 0 {
                let overlap = self.stride % LANES;
                courants.copy_within(..overlap, length * LANES);
                values.copy_within(..overlap, length * LANES);
            }
        }
        slot * LANES + index % LANES
    }

    /// Writes a stretch of `from`, carried. `base` is what the air holds that this axis brings
    /// together or draws apart, and that the other axes will make up for.
    pub fn carry(&self, from: &Field, base: &Stretch, first: usize, out: &mut Stretch) {
        FACES.with_borrow_mut(|faces| {
            let length = self.ring_length();
            if faces.known.len() < length {
                faces.known = vec![(0, 0); length];
                faces.courants = Field::zeros((length + 1) * LANES);
                faces.values = faces.courants.clone();
            }
            let low_place = self.find(faces, from, first);
            let high_place = self.find(faces, from, first + self.stride);
            self.find(faces, from, first + self.stride + LANES - 1);

            let low = faces.courants.stretch(low_place);
            let high = faces.courants.stretch(high_place);
            let entering = faces.values.stretch(low_place);
            let leaving = faces.values.stretch(high_place);
            let own = from.stretch(first);
            let links = self.links.stretch(first);
            let kept = self.kept;
            for_lanes!(LANES, |lane| {
                let gained = low[lane] * (entering[lane] - base[lane]);
                let lost = high[lane] * (leaving[lane] - base[lane]);
                out[lane] = when(links[lane] & kept != 0, own[lane] + (gained - lost));
            });
        });
    }
}
