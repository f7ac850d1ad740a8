//! Spreads work over the rayon pool that the caller is in.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Mutex;

/// Work that takes less than about this many nanoseconds is not worth offering to another thread.
const GRAIN: f32 = 6000.0;
/// A run of this many pays for moving its data to another core's cache.
const LONG_RUN: f32 = 40_000.0;

thread_local! {
    /// Whether work on this thread must stay off rayon's global pool.
    static STAYS: Cell<bool> = const { Cell::new(false) };
}

/// Asking rayon would start its global pool, if this thread is in no other.
#[inline]
pub fn threads() -> usize {
    if cfg!(target_os = "emscripten") || STAYS.get() && rayon::current_thread_index().is_none() {
        1
    } else {
        rayon::current_num_threads()
    }
}

/// Runs `work` on the pool that this thread is in, or else on this thread alone.
#[cfg(feature = "lua")]
pub fn without_global_pool<R>(work: impl FnOnce() -> R) -> R {
    let before = STAYS.replace(true);
    let result = work();
    STAYS.set(before);
    result
}

/// Runs `work` on runs of `items`, each of which costs about `cost` nanoseconds, and merges the
/// results in order. `work` is told the index of its first item.
///
/// The splits are the same from tick to tick, so each core keeps its part in its cache; and a part
/// that no thread has stolen is simply taken back, so a busy machine loses nothing.
pub fn in_runs<T: Send, R: Send>(
    items: &mut [T],
    cost: f32,
    work: &(impl Fn(usize, &mut [T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    let total = items.len() as f32 * cost;
    if items.len() < 2 || total < 2.0 * GRAIN || threads() == 1 {
        return work(0, items);
    }
    let pairs = threads().div_ceil(2);
    let share = (total / (2.0 * pairs as f32 * LONG_RUN)).clamp(1.0, 8.0) as usize;
    let parts = if pairs == 1 { 1 } else { pairs * share };
    let grain = (GRAIN / cost).ceil() as usize;
    let sizes = Sizes { part: items.len().div_ceil(parts).max(2 * grain), run: grain.div_ceil(4) };
    split(0, items, sizes, work, merge)
}

#[derive(Clone, Copy)]
struct Sizes {
    /// The most items that two threads share.
    part: usize,
    /// The fewest that a thread takes at once.
    run: usize,
}

fn split<T: Send, R: Send>(
    first: usize,
    items: &mut [T],
    sizes: Sizes,
    work: &(impl Fn(usize, &mut [T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if items.len() <= sizes.part {
        return meet(first, items, sizes.run, work, merge);
    }
    let middle = items.len() / 2;
    let (left, right) = items.split_at_mut(middle);
    let (left, right) = rayon::join(
        || split(first, left, sizes, work, merge),
        || split(first + middle, right, sizes, work, merge),
    );
    merge(left, right)
}

/// Two threads work inward from the ends, in ever shorter runs, so that they finish together
/// however late one starts or however uneven the work is.
fn meet<T: Send, R: Send>(
    first: usize,
    items: &mut [T],
    shortest: usize,
    work: &(impl Fn(usize, &mut [T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    let between = Mutex::new((first, items));
    let take = |from_front: bool| {
        let (first, items) = &mut *between.lock().ok()?;
        let count = (items.len() / 4).max(shortest).min(items.len());
        let (index, run) = match from_front {
            _ if count == 0 => return None,
            true => (std::mem::replace(first, *first + count), items.split_off_mut(..count)?),
            false => (*first + items.len() - count, items.split_off_mut(items.len() - count..)?),
        };
        Some((index, run))
    };
    let results = |from_front| {
        std::iter::from_fn(move || take(from_front)).map(|(first, run)| work(first, run))
    };
    let (front, back) =
        rayon::join(|| results(true).reduce(merge), || results(false).collect::<Vec<_>>());
    front
        .into_iter()
        .chain(back.into_iter().rev())
        .reduce(merge)
        .unwrap_or_else(|| work(first, &mut []))
}

/// Runs `work` on each item and its index.
pub fn for_each<T: Send>(items: &mut [T], cost: f32, work: impl Fn(usize, &mut T) + Sync) {
    let run = |first, run: &mut [T]| (first..).zip(run).for_each(|(index, item)| work(index, item));
    in_runs(items, cost, &run, &|(), ()| ());
}

/// Runs `work` on runs of `items`, each with its own part of `output`. An item's part begins at its
/// `start`, and each element of the output costs about `cost` nanoseconds.
pub fn in_parts<T: Send>(
    items: Range<usize>,
    output: &mut [T],
    cost: f32,
    start: &(impl Fn(usize) -> usize + Sync),
    work: &(impl Fn(Range<usize>, &mut [T]) + Sync),
) {
    if items.len() < 2 || output.len() as f32 * cost < LONG_RUN || threads() == 1 {
        return work(items, output);
    }
    let middle = items.start.midpoint(items.end);
    let (left, right) = output.split_at_mut(start(middle) - start(items.start));
    rayon::join(
        || in_parts(items.start..middle, left, cost, start, work),
        || in_parts(middle..items.end, right, cost, start, work),
    );
}

/// Sorts numbers, of which each thread takes a share once they are parted at the median.
pub fn sort(numbers: &mut [u128]) {
    fn among(numbers: &mut [u128], threads: usize) {
        if cfg!(target_os = "emscripten") || threads < 2 || numbers.len() < 4096 {
            return numbers.sort_unstable();
        }
        let (low, _, high) = numbers.select_nth_unstable(numbers.len() / 2);
        rayon::join(|| among(low, threads / 2), || among(high, threads / 2));
    }
    among(numbers, threads());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_reached_once_and_results_come_in_order() {
        for threads in [1, 2, 3, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (count, cost) in [(0, 1e9), (2, 1e9), (37, 1e4), (5000, 10.0), (5000, 1e4)] {
                let mut items: Vec<usize> = (0..count).collect();
                let work = |first, run: &mut [usize]| {
                    assert!(run.iter().copied().eq(first..first + run.len()));
                    run.to_vec()
                };
                let all =
                    pool.install(|| in_runs(&mut items, cost, &work, &|a, b| [a, b].concat()));
                assert_eq!(all, items);
            }
            let mut numbers: Vec<u128> = (0..20_000).map(|n| n * 7919 % 20_000).collect();
            pool.install(|| sort(&mut numbers));
            assert!(numbers.into_iter().eq(0..20_000));
        }
    }
}
