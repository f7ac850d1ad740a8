//! The random numbers of births. They are drawn particle by particle, so that they do not depend on
//! how births are batched, and stored row by row, so that the rest can be done in vector loops.

use glam::{Vec3, Vec4};
use rand::RngExt;

use crate::base::bitmap::BitmapView;
use crate::base::lanes::{LANES, Lanes, Mask, VECTOR, for_lanes, lanes_where, padded};
use crate::base::maths::{clamp, max, min};
use crate::base::property::Range;
use crate::base::random::{normal, scramble, uniform};
use crate::geometry::{ImageDensity, fine_pick};
use crate::sim::object::{Action, Object};
use crate::sim::storage::attribute::{Attribute, Storage};
use crate::sim::storage::column::ColumnValues;
use crate::sim::storage::system::Share;
use crate::sim::template::{Deviation, Distribution, Template};

/// The rows, in the order of drawing.
pub mod row {
    use crate::sim::storage::attribute::Attribute;

    /// A point of the unit cube, for the place in a source.
    pub const PLACE: usize = 0;
    /// Two numbers from 0 to 1, for the direction within a source's spread.
    pub const SPREAD: usize = PLACE + 3;
    pub const BRIGHTNESS: usize = SPREAD + 2;
    pub const SPEED: usize = BRIGHTNESS + 1;
    pub const POSITION: usize = of(Attribute::X);
    pub const VELOCITY: usize = of(Attribute::VelocityX);
    pub const AGE: usize = of(Attribute::Age);
    pub const COUNT: usize = SPEED + 1 + Attribute::COUNT;

    /// The rows of position and age hold what is added to the mean, and the others their values.
    pub const fn of(attribute: Attribute) -> usize {
        SPEED + 1 + attribute as usize
    }
}

pub struct SpawnSamples {
    /// Velocity, speed and age have a value in each lane, whether or not they vary.
    pub rows: [Lanes; row::COUNT],
    /// The value of each row that does not vary, and the mean of each that does.
    means: [f32; row::COUNT],
    deviations: [Deviation; row::COUNT],
    /// A bit for each row that has a value in each lane.
    varying: u64,
    /// One more number for each particle, if its birth rules need any.
    pub seeds: Lanes<u32>,
}

#[inline(always)]
pub fn vary(mean: f32, by: Deviation, bits: u32) -> f32 {
    let deviate = match by.distribution {
        Distribution::Normal => normal(bits),
        Distribution::Uniform => uniform(bits) * 2.0 - 1.0,
    };
    clamp(mean + by.amount * deviate, f32::MIN, f32::MAX)
}

/// Draws again for each value that is not above 0. The mean is above 0, so more than half of the
/// tries succeed.
fn keep_positive(values: &mut Lanes, mean: f32, by: Deviation, count: usize) {
    let drawn = &*values;
    for lane in (lanes_where!(count, |lane| drawn[lane] <= 0.0) & Mask::first(count)).iter() {
        let seed = scramble(values[lane].to_bits());
        let mut tries = (0..).map(|n| vary(mean, by, scramble(seed.wrapping_add(n))));
        values[lane] = tries.find(|value| *value > 0.0).unwrap_or(mean);
    }
}

/// The bits that are set, from the lowest.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}

impl SpawnSamples {
    pub const fn new() -> Self {
        Self {
            rows: [Lanes::splat(0.0); row::COUNT],
            means: [0.0; row::COUNT],
            deviations: [Deviation { amount: 0.0, distribution: Distribution::Normal }; row::COUNT],
            varying: 0,
            seeds: Lanes::splat(0),
        }
    }

    /// Draws for `count` particles of a template, which may be a source's. Each run of lanes names
    /// the row whose stream it draws from.
    pub fn sample(
        &mut self,
        template: &Template,
        source: Option<&Object>,
        count: usize,
        runs: impl Iterator<Item = (std::ops::Range<usize>, usize)>,
        shares: &mut [Share],
    ) {
        self.load(template, source);
        let units =
            source.map_or(0, |s| if s.spread > 0.0 { row::BRIGHTNESS } else { row::SPREAD });
        let has_seeds = template.rules.as_ref().is_some_and(|rules| rules.are_random());
        for (lanes, owner) in runs {
            // A local copy of the stream stays in registers.
            let mut local = shares[owner].stream.clone();
            for lane in lanes.start..lanes.end.min(LANES) {
                self.rows[..units].iter_mut().for_each(|row| row[lane] = local.random());
                for row in set_bits(self.varying) {
                    self.rows[row][lane] = f32::from_bits(local.random());
                }
                if has_seeds {
                    self.seeds[lane] = local.random();
                }
            }
            shares[owner].stream = local;
        }
        for row in set_bits(self.varying) {
            let values = &mut self.rows[row];
            let mean = self.means[row];
            let by = self.deviations[row];
            for_lanes!(count, |lane| values[lane] = vary(mean, by, values[lane].to_bits()));
            let attribute = row.checked_sub(row::POSITION).map(|index| Attribute::ALL[index]);
            if attribute.is_some_and(|attribute| attribute.range() == Range::Positive) {
                keep_positive(&mut self.rows[row], mean, by, count);
            }
        }
        for row in (row::VELOCITY..row::VELOCITY + 3).chain([row::AGE, row::SPEED]) {
            self.spread(row, count);
        }
    }

    fn load(&mut self, template: &Template, source: Option<&Object>) {
        let (speed, amount) = match source.map(|source| source.action) {
            Some(Action::Source { speed, speed_dev, .. }) => (speed, speed_dev),
            _ => (0.0, 0.0),
        };
        self.varying = 0;
        self.describe(row::BRIGHTNESS, 1.0, template.brightness);
        self.describe(row::SPEED, speed, Deviation { amount, distribution: Distribution::Normal });
        for (attribute, deviation) in Attribute::ALL.into_iter().zip(template.deviations) {
            let mean = match attribute.storage() {
                // Only a negative zero can be added without changing any bit.
                Storage::Position => -0.0,
                Storage::Birth | Storage::User => 0.0,
                Storage::Velocity | Storage::Column => template.mean[attribute],
            };
            self.describe(row::of(attribute), mean, deviation);
        }
    }

    #[inline(always)]
    fn describe(&mut self, row: usize, mean: f32, deviation: Deviation) {
        self.means[row] = mean;
        self.deviations[row] = deviation;
        self.varying |= u64::from(deviation.amount != 0.0 && mean != f32::INFINITY) << row;
    }

    #[inline(always)]
    pub fn varies(&self, row: usize) -> bool {
        self.varying >> row & 1 == 1
    }

    #[inline(always)]
    pub fn values(&self, row: usize) -> ColumnValues<'_> {
        if self.varies(row) {
            ColumnValues::Each(&self.rows[row])
        } else {
            ColumnValues::Same(self.means[row])
        }
    }

    /// Gives each lane of a row its value, even if they are all alike.
    #[inline(always)]
    fn spread(&mut self, row: usize, count: usize) {
        if !self.varies(row) {
            for vector in self.rows[row][..padded(count)].as_chunks_mut::<VECTOR>().0 {
                *vector = [self.means[row]; VECTOR];
            }
        }
    }

    /// Three rows as one, which must be of the place or the velocity.
    #[inline(always)]
    pub fn vector(&self, row: usize, lane: usize) -> Vec3 {
        Vec3::new(self.rows[row][lane], self.rows[row + 1][lane], self.rows[row + 2][lane])
    }

    /// Keeps an attribute's row within its range. One that must be positive was drawn so.
    #[inline(always)]
    pub fn clamp_to_range(&mut self, attribute: Attribute, count: usize) {
        let (low, high) = match attribute.range() {
            Range::Any | Range::Positive => return,
            Range::NotNegative => (0.0, f32::MAX),
            Range::Between(low, high) => (low, high),
        };
        let row = row::of(attribute);
        if self.varies(row) {
            let lanes = &mut self.rows[row];
            for_lanes!(count, |lane| lanes[lane] = min(max(low, lanes[lane]), high));
        } else {
            self.means[row] = min(max(low, self.means[row]), high);
        }
    }

    /// Multiplies each particle's colour by the first few channels of its tint.
    pub fn tint(&mut self, channels: usize, count: usize, tint: impl Fn(&mut Self, usize) -> Vec4) {
        let rows = &Attribute::COLOR.map(row::of)[..channels];
        for row in rows {
            self.spread(*row, count);
            self.varying |= 1 << row;
        }
        for lane in 0..count.min(LANES) {
            let tint = tint(self, lane);
            rows.iter()
                .zip(tint.to_array())
                .for_each(|(row, factor)| self.rows[*row][lane] *= factor);
        }
    }

    /// Moves each place to a pixel of a picture, whose colour it takes on.
    pub fn pick_pixels(&mut self, density: &ImageDensity, picture: BitmapView, count: usize) {
        self.tint(3, count, |samples, lane| {
            let random = samples.vector(row::PLACE, lane);
            let (pixel, place) = density.sample(fine_pick(random), random.truncate());
            (samples.rows[row::PLACE][lane], samples.rows[row::PLACE + 1][lane]) = place.into();
            Vec4::from(picture.pixels[pixel].map(f32::from)) / 255.0
        });
    }

    /// Makes a row vary from now on, and returns it with another row to read.
    pub fn vary_with(&mut self, row: usize, other: usize, count: usize) -> (&mut Lanes, &Lanes) {
        self.spread(row, count);
        self.spread(other, count);
        self.varying |= 1 << row;
        let [row, other] = self.rows.get_disjoint_mut([row, other]).expect("they are two rows");
        (row, other)
    }
}
