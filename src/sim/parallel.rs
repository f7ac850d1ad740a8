//! Spreads work over the rayon pool that the caller is in.

/// Work that takes less than about this many nanoseconds is not worth offering to another thread.
const GRAIN: f32 = 6000.0;
/// A run of this many pays for moving its data to another core's cache.
const LONG_RUN: f32 = 40_000.0;

/// Runs `work` on runs of `items`, each of which costs about `cost` nanoseconds, and merges the
/// results in order. `work` is told the index of its first item.
///
/// The halves of a split are the same from tick to tick, so each core keeps its half in its cache;
/// and a half that no thread has stolen is simply taken back, so a busy machine loses nothing.
pub fn in_runs<T: Send, R: Send>(
    items: &mut [T],
    cost: f32,
    work: &(impl Fn(usize, &mut [T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if items.len() < 2 || items.len() as f32 * cost < 2.0 * GRAIN {
        return work(0, items);
    }
    let threads = rayon::current_num_threads();

    let share = (items.len() as f32 * cost / (threads as f32 * LONG_RUN)).clamp(1.0, 8.0) as usize;
    let runs = if threads == 1 { 1 } else { threads * share };
    split(0, items, items.len().div_ceil(runs).max((GRAIN / cost).ceil() as usize), work, merge)
}

fn split<T: Send, R: Send>(
    first: usize,
    items: &mut [T],
    longest: usize,
    work: &(impl Fn(usize, &mut [T]) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if items.len() <= longest {
        return work(first, items);
    }
    let middle = items.len() / 2;
    let (left, right) = items.split_at_mut(middle);
    let (left, right) = rayon::join(
        || split(first, left, longest, work, merge),
        || split(first + middle, right, longest, work, merge),
    );
    merge(left, right)
}

/// Runs `work` on each item and its index.
pub fn for_each<T: Send>(items: &mut [T], cost: f32, work: impl Fn(usize, &mut T) + Sync) {
    let run = |first, run: &mut [T]| (first..).zip(run).for_each(|(index, item)| work(index, item));
    in_runs(items, cost, &run, &|(), ()| ());
}

/// Sorts numbers, of which each thread takes a share once they are parted at the median.
pub fn sort(numbers: &mut [u128]) {
    fn among(numbers: &mut [u128], threads: usize) {
        if threads < 2 || numbers.len() < 4096 {
            return numbers.sort_unstable();
        }
        let (low, _, high) = numbers.select_nth_unstable(numbers.len() / 2);
        rayon::join(|| among(low, threads / 2), || among(high, threads / 2));
    }
    among(numbers, rayon::current_num_threads());
}
