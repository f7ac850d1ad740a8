//! A stable radix sort of sprites by rank, on all threads.
//!
//! Each segment is parted into buckets by its highest bits, and then each bucket is gathered from all
//! segments and sorted by the rest. Both steps work within the cache, and share nothing.

use std::cell::RefCell;
use std::ops::Range;

use crate::base::parallel;

/// The most bits that one pass sorts by. Its counters fit in the first-level cache.
const DIGIT: u32 = 11;
/// About how many sprites a bucket has.
const BUCKET: usize = 1024;
/// Up to this many are quicker to compare than to count.
const FEW: usize = 64;

/// Sprites that follow each other in the frame.
#[derive(Clone, Debug, Default)]
pub struct Segment {
    /// The caller gives each sprite a rank and a number.
    pub ranks: Vec<u32>,
    pub numbers: Vec<u32>,
    /// Both, bucket by bucket, with the rank less the least in the high half.
    parted: Vec<u64>,
    /// Where each bucket ends in `parted`.
    ends: Vec<u32>,
}

/// Turns counts into the places at which each digit starts.
fn to_starts(counts: &mut [u32]) {
    let mut total = 0;
    counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
}

impl Segment {
    fn part(&mut self, least: u32, shift: u32, buckets: usize) {
        let bucket = |rank: u32| (u64::from(rank - least) >> shift) as usize;
        self.ends.clear();
        self.ends.resize(buckets, 0);
        self.parted.resize(self.ranks.len(), 0);
        let (ends, parted) = (&mut self.ends[..], &mut self.parted[..]);
        self.ranks.iter().for_each(|rank| ends[bucket(*rank)] += 1);
        to_starts(ends);
        for (rank, number) in self.ranks.iter().zip(&self.numbers) {
            let end = &mut ends[bucket(*rank)];
            parted[*end as usize] = u64::from(rank - least) << 32 | u64::from(*number);
            *end += 1;
        }
    }

    fn start_of(&self, bucket: usize) -> usize {
        bucket.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn bucket(&self, bucket: usize) -> &[u64] {
        &self.parted[self.start_of(bucket)..self.ends[bucket] as usize]
    }
}

/// Sorts one bucket by its lowest `bits`. `spare` is working space.
fn sort_bucket(
    segments: &[Segment],
    bucket: usize,
    bits: u32,
    spare: &mut [Vec<u64>; 2],
    sorted: &mut [u32],
) {
    let pieces = || segments.iter().map(|segment| segment.bucket(bucket));
    let [from, to] = spare;
    if sorted.len() <= FEW || bits == 0 {
        from.clear();
        pieces().for_each(|piece| from.extend(piece));
        from.sort_by_key(|pair| pair >> 32);
        return sorted.iter_mut().zip(from).for_each(|(place, pair)| *place = *pair as u32);
    }
    let passes = bits.div_ceil(DIGIT).max(2);
    let width = bits.div_ceil(passes);
    let digit = |pair: u64, pass: u32| {
        (pair >> (32 + pass * width)) as usize & ((1 << width) - 1) & ((1 << DIGIT) - 1)
    };
    for list in [&mut *from, &mut *to] {
        list.resize(list.len().max(sorted.len()), 0);
    }
    let (mut from, mut to) = (&mut from[..sorted.len()], &mut to[..sorted.len()]);
    // Each pass counts the digits of the next.
    let [mut starts, mut counts] = [&mut [0; 1 << DIGIT], &mut [0; 1 << DIGIT]];
    pieces().for_each(|piece| piece.iter().for_each(|pair| counts[digit(*pair, 0)] += 1));
    for pass in 0..passes {
        std::mem::swap(&mut starts, &mut counts);
        to_starts(&mut starts[..1 << width]);
        counts[..1 << width].fill(0);
        let mut place = |pair: u64| {
            let start = &mut starts[digit(pair, pass)];
            std::mem::replace(start, *start + 1) as usize
        };
        if pass == passes - 1 {
            return from.iter().for_each(|pair| sorted[place(*pair)] = *pair as u32);
        }
        let mut scatter = |piece: &[u64]| {
            for pair in piece {
                to[place(*pair)] = *pair;
                counts[digit(*pair, pass + 1)] += 1;
            }
        };
        if pass == 0 {
            pieces().for_each(scatter)
        } else {
            scatter(from)
        }
        std::mem::swap(&mut from, &mut to);
    }
}

/// Leaves the segments' numbers in `sorted`, by rank. No rank is outside `[least, most]`.
pub fn sort(segments: &mut [Segment], [least, most]: [u32; 2], sorted: &mut Vec<u32>) {
    thread_local! {
        static SPARE: RefCell<[Vec<u64>; 2]> = RefCell::default();
    }
    let count = segments.iter().map(|segment| segment.ranks.len()).sum();
    sorted.resize(count, 0);
    if count == 0 {
        return;
    }
    let bits = u32::BITS - (most - least).leading_zeros();
    let shift = bits.saturating_sub((count / BUCKET + 1).ilog2().min(DIGIT));
    let buckets = (u64::from(most - least) >> shift) as usize + 1;
    let cost = 2.0 * (count / segments.len()) as f32;
    parallel::for_each(segments, cost, |_, segment| segment.part(least, shift, buckets));

    let segments = &*segments;
    let start = |bucket| segments.iter().map(|segment| segment.start_of(bucket)).sum();
    let run = |range: Range<usize>, mut rest: &mut [u32]| {
        SPARE.with_borrow_mut(|spare| {
            for bucket in range {
                let count = segments.iter().map(|segment| segment.bucket(bucket).len()).sum();
                sort_bucket(
                    segments,
                    bucket,
                    shift,
                    spare,
                    rest.split_off_mut(..count).unwrap_or_default(),
                );
            }
        });
    };
    parallel::in_parts(0..buckets, sorted, 3.0, &start, &run);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn it_gives_what_a_stable_sort_gives_on_any_threads() {
        let (mut stream, mut sorted) = (RandomKey::new(1).stream(), Vec::new());
        for (threads, count) in [(1, 0), (1, 1), (1, 70), (2, 3000), (3, 60_000)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (least, span) in [(7, 0), (9, 1), (1 << 30, 900), (5, 1 << 23), (0, u32::MAX)] {
                // Most lie close together, so that one bucket is large.
                let ranks: Vec<u32> = (0..count)
                    .map(|n| least + stream.random_range(0..=span >> (n % 3 * 9)))
                    .collect();
                let segment = |(ranks, first): (&[u32], u32)| Segment {
                    ranks: ranks.into(),
                    numbers: (first..).take(ranks.len()).collect(),
                    ..Segment::default()
                };
                let mut segments: Vec<_> =
                    ranks.chunks(7000).zip((0..).step_by(7000)).map(segment).collect();
                pool.install(|| sort(&mut segments, [least, least + span], &mut sorted));
                let mut want: Vec<u32> = (0..count).collect();
                want.sort_by_key(|number| ranks[*number as usize]);
                assert!(sorted == want, "{count} in a span of {span}");
            }
        }
    }
}
