//! A stable sort of sprites by rank, on all threads.
//!
//! Each segment is parted into buckets by its highest bits. Then each bucket is gathered from all
//! segments, and counted into cells so small that little is left to compare. Both steps work within
//! the cache, and share nothing. On one thread, sprites that all fit in the cache go straight into
//! cells.

use std::cell::RefCell;
use std::ops::Range;

use crate::base::lanes::{inlined, widened};
use crate::base::parallel;

/// The most bits that one pass sorts by. Its counters fit in the first-level cache.
const DIGIT: u32 = 12;
/// So many sprites, and a counter for each, fit in the second-level cache.
const CACHED: usize = 1 << 17;
/// About how many sprites a bucket has.
const BUCKET: usize = 512;
/// Up to this many are quicker to compare than to count.
const FEW: usize = 48;
/// A cell with more is sorted on its own.
const CROWDED: u32 = 12;
/// How many ranks are looked at to lay out the buckets.
const SAMPLES: usize = 256;

/// A rank above a number. Numbers rise, so the order of pairs is the stable one.
type Pair = u64;

/// Sprites that follow each other in the frame.
#[derive(Clone, Debug, Default)]
pub struct SortSegment {
    /// The caller gives each sprite a rank and a number, and the numbers rise.
    pub ranks: Vec<u32>,
    pub numbers: Vec<u32>,
    /// Bucket by bucket.
    parted: Vec<Pair>,
    /// Where each bucket ends in `parted`.
    ends: Vec<u32>,
}

/// Working space that each thread keeps.
#[derive(Default)]
struct SortScratch {
    pairs: Vec<Pair>,
    spare: Vec<Pair>,
    ends: Vec<u32>,
}

/// Equal stretches of ranks. What lies outside goes with the first or the last.
#[derive(Clone, Copy)]
struct Buckets {
    least: u32,
    shift: u32,
    last: usize,
}

impl Buckets {
    /// At most `1 << bits` of them.
    fn new([least, most]: [u32; 2], bits: u32) -> Self {
        let shift = (u32::BITS - (most - least).leading_zeros()).saturating_sub(bits.max(1));
        Self { least, shift, last: ((most - least) >> shift) as usize }
    }

    /// Over where nearly all the ranks lie. One sprite near the camera's plane would stretch the
    /// full span so far that all the others shared a bucket.
    fn fitted(segments: &[SortSegment], count: usize, bits: u32) -> Self {
        let mut samples = [0; SAMPLES];
        let mut taken = 0;
        let step = count.div_ceil(SAMPLES);
        let ranks = segments.iter().flat_map(|segment| &segment.ranks).step_by(step);
        samples
            .iter_mut()
            .zip(ranks)
            .for_each(|(sample, rank)| (*sample, taken) = (*rank, taken + 1));
        samples[..taken].sort_unstable();
        Self::new([samples[taken / 128], samples[taken - 1 - taken / 128]], bits)
    }

    #[inline(always)]
    fn of(self, rank: u32) -> usize {
        ((rank.saturating_sub(self.least) >> self.shift) as usize).min(self.last)
    }
}

/// Turns counts into the places at which each starts, and gives the greatest.
fn to_starts(counts: &mut [u32]) -> u32 {
    let greatest = counts.iter().fold(0, |most, count| most.max(*count));
    let mut total = 0;
    counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    greatest
}

/// Puts each sprite at the end of its bucket so far.
fn scatter(ranks: &[u32], numbers: &[u32], buckets: Buckets, ends: &mut [u32], pairs: &mut [Pair]) {
    let ends = &mut ends[..=buckets.last];
    for (rank, number) in ranks.iter().zip(numbers) {
        let end = &mut ends[buckets.of(*rank)];
        pairs[*end as usize] = Pair::from(*rank) << 32 | Pair::from(*number);
        *end += 1;
    }
}

impl SortSegment {
    fn count(&self, buckets: Buckets, counts: &mut [u32]) {
        let counts = &mut counts[..=buckets.last];
        self.ranks.iter().for_each(|rank| counts[buckets.of(*rank)] += 1);
    }

    fn part(&mut self, buckets: Buckets) {
        let mut ends = std::mem::take(&mut self.ends);
        ends.clear();
        ends.resize(buckets.last + 1, 0);
        self.parted.resize(self.ranks.len(), 0);
        self.count(buckets, &mut ends);
        to_starts(&mut ends);
        scatter(&self.ranks, &self.numbers, buckets, &mut ends, &mut self.parted);
        self.ends = ends;
    }

    fn start_of(&self, bucket: usize) -> usize {
        bucket.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn bucket(&self, bucket: usize) -> &[Pair] {
        &self.parted[self.start_of(bucket)..self.ends[bucket] as usize]
    }
}

/// An insertion sort for pairs that are nearly in order. The last two are kept in hand, so that
/// most find their place without a branch.
fn finish(nearly: &[Pair], sorted: &mut [Pair]) {
    let mut second = nearly[0].min(nearly[1]);
    let mut greatest = nearly[0].max(nearly[1]);
    let mut third = 0;
    for (index, pair) in nearly[2..].iter().enumerate() {
        let least = second.min(*pair);
        let middle = second.max(*pair);
        second = middle.min(greatest);
        greatest = middle.max(greatest);
        let mut place = index;
        if least < third {
            while place > 0 && sorted[place - 1] > least {
                sorted[place] = sorted[place - 1];
                place -= 1;
            }
        }
        sorted[place] = least;
        third = third.max(least);
    }
    sorted[nearly.len() - 2..].copy_from_slice(&[second, greatest]);
}

/// Sorts pairs whose numbers rise. `spare` is working space of the same length.
fn sort_pairs(pairs: &mut [Pair], spare: &mut [Pair]) {
    if pairs.len() <= FEW {
        return pairs.sort_unstable();
    }
    let rank = |pair: &Pair| (pair >> 32) as u32;
    let widen = |[least, most]: [u32; 2], rank: u32| [least.min(rank), most.max(rank)];
    let all = &*pairs;
    let bounds = widened(inlined!(|_width| all.iter().map(rank).fold([u32::MAX, 0], widen)));
    if bounds[0] == bounds[1] {
        return;
    }
    let cells = Buckets::new(bounds, DIGIT.min(pairs.len().ilog2() + 1));
    let cell = |pair: &Pair| ((rank(pair) - cells.least) >> cells.shift) as usize % (1 << DIGIT);
    let mut ends = [0; 1 << DIGIT];
    pairs.iter().for_each(|pair| ends[cell(pair)] += 1);
    let fullest = to_starts(&mut ends[..=cells.last]);
    for pair in &*pairs {
        let end = &mut ends[cell(pair)];
        spare[std::mem::replace(end, *end + 1) as usize] = *pair;
    }
    sort_cells(spare, &ends[..=cells.last], fullest, pairs);
}

/// Leaves in `sorted` some pairs that have been counted into cells with these `ends`, of which the
/// fullest has so many.
fn sort_cells(counted: &mut [Pair], ends: &[u32], fullest: u32, sorted: &mut [Pair]) {
    if fullest > CROWDED {
        let mut start = 0;
        for end in ends {
            if end - start > CROWDED {
                let cell = start as usize..*end as usize;
                sort_pairs(&mut counted[cell.clone()], &mut sorted[cell]);
            }
            start = *end;
        }
    }
    finish(counted, sorted);
}

/// Sorts in one pass, with about a cell for each sprite.
fn sort_directly(segments: &[SortSegment], sorted: &mut [u32], scratch: &mut SortScratch) {
    let SortScratch { pairs, spare, ends } = scratch;
    let count = sorted.len();
    let cells = Buckets::fitted(segments, count, count.ilog2() + 1);
    ends.clear();
    ends.resize(cells.last + 1, 0);
    pairs.resize(count, 0);
    spare.resize(count, 0);
    let ends = &mut ends[..=cells.last];
    segments.iter().for_each(|segment| segment.count(cells, ends));
    let fullest = to_starts(ends);
    for SortSegment { ranks, numbers, .. } in segments {
        scatter(ranks, numbers, cells, ends, spare);
    }
    sort_cells(spare, ends, fullest, pairs);
    sorted.iter_mut().zip(&*pairs).for_each(|(place, pair)| *place = *pair as u32);
}

/// Leaves the segments' numbers in `sorted`, by rank.
pub fn sort(segments: &mut [SortSegment], sorted: &mut Vec<u32>) {
    thread_local! {
        static SCRATCH: RefCell<SortScratch> = RefCell::default();
    }
    let count = segments.iter().map(|segment| segment.ranks.len()).sum();
    sorted.resize(count, 0);
    if count == 0 {
        return;
    }
    if (BUCKET..CACHED).contains(&count) && parallel::threads() == 1 {
        return SCRATCH.with_borrow_mut(|scratch| sort_directly(segments, sorted, scratch));
    }
    let buckets = Buckets::fitted(segments, count, DIGIT.min((count / BUCKET + 1).ilog2()));
    let cost = 2.0 * (count / segments.len()) as f32;
    parallel::for_each(segments, cost, |_, segment| segment.part(buckets));

    let segments = &*segments;
    let start = |bucket| segments.iter().map(|segment| segment.start_of(bucket)).sum();
    let run = |range: Range<usize>, mut rest: &mut [u32]| {
        SCRATCH.with_borrow_mut(|SortScratch { pairs, spare, .. }| {
            for bucket in range {
                pairs.clear();
                segments.iter().for_each(|segment| pairs.extend(segment.bucket(bucket)));
                spare.resize(spare.len().max(pairs.len()), 0);
                let count = pairs.len();
                sort_pairs(pairs, &mut spare[..count]);
                let places = rest.split_off_mut(..count).unwrap_or_default();
                places.iter_mut().zip(&*pairs).for_each(|(place, pair)| *place = *pair as u32);
            }
        });
    };
    parallel::in_parts(0..buckets.last + 1, sorted, 4.0, &start, &run);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn it_gives_what_a_stable_sort_gives_on_any_threads() {
        let mut stream = RandomKey::new(1).stream();
        let mut sorted = Vec::new();
        for (threads, count) in [(1, 0), (1, 1), (1, 70), (1, 40_000), (2, 3000), (3, 60_000)] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (least, span) in [(7, 0), (9, 1), (1 << 30, 900), (5, 1 << 23), (0, u32::MAX)] {
                // Most lie close together, so that one bucket is large.
                let ranks: Vec<u32> = (0..count)
                    .map(|n| least + stream.random_range(0..=span >> (n % 3 * 9)))
                    .collect();
                let segment = |(ranks, first): (&[u32], u32)| SortSegment {
                    ranks: ranks.into(),
                    numbers: (first..).take(ranks.len()).collect(),
                    ..SortSegment::default()
                };
                let mut segments: Vec<_> =
                    ranks.chunks(7000).zip((0..).step_by(7000)).map(segment).collect();
                pool.install(|| sort(&mut segments, &mut sorted));
                let mut want: Vec<u32> = (0..count).collect();
                want.sort_by_key(|number| ranks[*number as usize]);
                assert!(sorted == want, "{count} in a span of {span}");
            }
        }
    }
}
