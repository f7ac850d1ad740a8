//! A smooth curve through points, measured by the distance along it.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result};
use crate::base::limits::PATH_POINTS;
use crate::base::property::Range;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// The straight pieces that stand for the curve between two points, on average.
const PIECES: usize = 24;

/// A point enters where it is nearest, but each unit along the curve counts as this far away. So a closed
/// curve is entered at its start.
const EARLINESS: f32 = 0.02;

#[derive(Debug)]
pub struct Spline {
    points: Vec<Vec3>,
    /// Evenly spaced along it.
    samples: Vec<Vec3>,
    spacing: f32,
}

/// A centripetal Catmull-Rom curve between the middle two of four points. It neither loops nor overshoots
/// where points are unevenly spaced.
fn between([a, b, c, d]: [DVec3; 4], t: f64) -> DVec3 {
    let [before, own, after] = [b - a, c - b, d - c].map(|way| way.length().sqrt());
    let leaving = ((b - a) / before - (c - a) / (before + own)) * own + (c - b);
    let arriving = ((d - c) / after - (d - b) / (own + after)) * own + (c - b);
    let bend = (leaving - (c - b)) * (1.0 - t) - (arriving - (c - b)) * t;
    b + (c - b) * t + bend * (t * (1.0 - t))
}

impl Spline {
    pub fn through(given: &[Vec3]) -> Result<Self> {
        Error::check_limit(given.len(), PATH_POINTS, "points in a path")?;
        given.iter().try_for_each(|point| {
            Range::Between(-1e12, 1e12).check_vector("points", *point).map(drop)
        })?;
        let mut points = given.to_vec();
        points.dedup_by(|next, last| next.distance(*last) < 1e-12);
        let wide: Vec<_> = points.iter().map(|point| point.as_dvec3()).collect();
        let (&[first, second, ..], &[.., last_but_one, last]) = (&wide[..], &wide[..]) else {
            return Err(Error::invalid("points", "two points that differ, or more", "fewer"));
        };

        // A closed curve is smooth where its ends meet, and an open one goes on as it was going.
        let ends = if first == last {
            [last_but_one, second]
        } else {
            [2.0 * first - second, 2.0 * last - last_but_one]
        };
        let padded = [&ends[..1], &wide, &ends[1..]].concat();
        let piece = |four: &[DVec3; 4], number| between(*four, number as f64 / PIECES as f64);
        let fine = padded
            .array_windows()
            .flat_map(|four| (1..=PIECES).map(move |number| piece(four, number)));
        let mut measured = vec![(0.0, first)];
        for point in fine {
            let (so_far, before) = measured[measured.len() - 1];
            measured.push((so_far + before.distance(point), point));
        }

        let count = measured.len() - 1;
        let spacing = measured[count].0 / count as f64;
        let sample = |number: usize| {
            let along = number as f64 * spacing;
            let next = measured.partition_point(|(own, _)| *own <= along).clamp(1, count);
            let [(from, start), (to, end)] = [measured[next - 1], measured[next]];
            start
                .lerp(end, ((along - from) / (to - from).max(f64::MIN_POSITIVE)).min(1.0))
                .as_vec3()
        };
        Ok(Self { points, samples: (0..=count).map(sample).collect(), spacing: spacing as f32 })
    }

    pub fn length(&self) -> f32 {
        self.spacing * (self.samples.len() - 1) as f32
    }

    /// The mean distance between the points that it goes through.
    pub fn span(&self) -> f32 {
        self.spacing * PIECES as f32
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.points) + size_of_val(&*self.samples)
    }

    /// The point that is so far along it, and its direction there.
    pub fn at(&self, along: f32) -> (Vec3, Vec3) {
        let place = along / self.spacing;
        let piece = (place as usize).min(self.samples.len() - 2);
        let way = self.samples[piece + 1] - self.samples[piece];
        (self.samples[piece] + way * (place - piece as f32), way.normalize_or_zero())
    }

    /// About how far along it a point joins it.
    pub fn entry(&self, point: Vec3) -> f32 {
        let places = self.samples.iter().zip(0_u32..).step_by(PIECES / 4);
        let scored = places.map(|(sample, number)| {
            let along = number as f32 * self.spacing;
            (sample.distance(point) + EARLINESS * along, along)
        });
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, along)| along)
    }

    /// How far along it a point is, which was lately so far `along`. Where it crosses itself, the point
    /// keeps to its own branch.
    pub fn nearest_from(&self, mut along: f32, point: Vec3) -> f32 {
        for _ in 0..8 {
            let (place, direction) = self.at(along);
            let ahead = (point - place).dot(direction);
            // A point that is far off, or at a sharp corner, must not skip to another part.
            let next = (along + ahead.clamp(-self.span(), self.span())).max(0.0);
            let is_nearer =
                self.at(next).0.distance_squared(point) <= place.distance_squared(point);
            along = if is_nearer { next } else { along + self.spacing * f32::from(ahead > 0.0) };
            if ahead.abs() < self.spacing || along >= self.length() {
                break;
            }
        }
        along
    }
}

#[cfg(feature = "lua")]
impl Stored for Spline {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.points);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Self::through(&decoder.take::<Vec<Vec3>>()?).map_err(|_| decoder.unsound("path"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_on_a_circle_give_that_circle() {
        let round =
            (0..=12).map(|hour| glam::Vec2::from_angle((hour % 12 * 30) as f32 * 0.017_453_3));
        let spline =
            Spline::through(&round.map(|place| place.extend(0.0)).collect::<Vec<_>>()).unwrap();
        assert!((spline.length() - std::f32::consts::TAU).abs() < 0.01);
        for along in (0..60).map(|step| step as f32 / 10.0) {
            let (place, direction) = spline.at(along);
            assert!(place.distance(glam::Vec2::from_angle(along).extend(0.0)) < 0.01);
            assert!(place.dot(direction).abs() < 0.03);
            assert!(
                (spline.nearest_from((along - 0.2).max(0.0), 1.1 * place) - along).abs() < 0.03
            );
        }
    }

    #[test]
    fn uneven_points_make_no_loop() {
        let spline = Spline::through(&[0.0, 10.0, 10.1, 30.0].map(|x| Vec3::X * x)).unwrap();
        assert!((spline.length() - 30.0).abs() < 1e-3);
    }
}
