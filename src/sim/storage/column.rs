//! One attribute of a block. It takes no memory, and no time, until many particles differ.

use std::ops::Range;

use bytemuck::NoUninit;
use dps_common::budget::Charge;

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::lanes::{LANES, Lanes, Mask};
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder};

/// The most runs that a column holds before it takes a value for each lane.
const RUNS: usize = 4;

#[derive(Clone, Debug)]
pub enum Column<T = f32> {
    Same(T),
    /// Those born in one step stay alike as they fade, and a busy source fills a block in a few.
    Runs(Runs<T>),
    Each(Box<Lanes<T>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Runs<T> {
    /// The lane after each run. The last in use goes on to the end of the block.
    ends: [u16; RUNS],
    pub values: [T; RUNS],
}

impl<T: Copy> Runs<T> {
    fn of(value: T) -> Self {
        Self { ends: [LANES as u16; RUNS], values: [value; RUNS] }
    }

    #[inline(always)]
    fn index(&self, lane: usize) -> usize {
        self.ends[..RUNS - 1].iter().filter(|end| usize::from(**end) <= lane).count()
    }

    fn iter(self) -> impl Iterator<Item = (Range<usize>, T)> {
        let mut start = 0;
        let ends = self.ends.into_iter().map(usize::from);
        ends.map(move |end| std::mem::replace(&mut start, end)..end).zip(self.values)
    }
}

/// The values of some new particles.
#[derive(Clone, Copy)]
pub enum ColumnValues<'a, T = f32> {
    Same(T),
    Each(&'a Lanes<T>),
}

impl<T: Copy> ColumnValues<'_, T> {
    #[inline(always)]
    pub fn get(self, lane: usize) -> T {
        match self {
            Self::Same(value) => value,
            Self::Each(lanes) => lanes[lane],
        }
    }
}

#[inline(always)]
fn identical<T: NoUninit>(a: T, b: T) -> bool {
    bytemuck::bytes_of(&a) == bytemuck::bytes_of(&b)
}

impl<T: NoUninit> Column<T> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        match self {
            Self::Same(value) => *value,
            Self::Runs(runs) => runs.values[runs.index(lane)],
            Self::Each(lanes) => lanes[lane],
        }
    }

    /// The value of all lanes, if it has just one.
    #[inline(always)]
    pub fn same(&self) -> Option<T> {
        if let Self::Same(value) = self { Some(*value) } else { None }
    }

    /// `alone` says that no other lane is in use.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T, alone: bool, charge: &mut Charge) {
        match self {
            Self::Each(lanes) => lanes[lane] = value,
            _ if identical(self.get(lane), value) => {}
            _ if alone => *self = Self::Same(value),
            _ => self.lanes_mut(charge)[lane] = value,
        }
    }

    /// Replaces the values of the first `count` lanes.
    pub fn rename(&mut self, count: usize, new: impl Fn(T) -> T) {
        match self {
            Self::Same(value) => *value = new(*value),
            Self::Runs(runs) => runs.values = runs.values.map(new),
            Self::Each(lanes) => lanes[..count].iter_mut().for_each(|value| *value = new(*value)),
        }
    }

    /// Gives up its array, when no lane is in use.
    pub fn release(&mut self, charge: &mut Charge) {
        if let Self::Each(lanes) = self {
            charge.shrink(size_of::<Lanes<T>>());
            *self = Self::Same(lanes[0]);
        }
    }

    /// Gives one value to lanes that follow all those in use.
    #[inline(always)]
    pub fn fill(&mut self, lanes: Range<usize>, value: T, charge: &mut Charge) {
        match self {
            Self::Same(same) if identical(*same, value) => {}
            Self::Each(each) => each[lanes].fill(value),
            _ => self.begin_run(lanes, value, charge),
        }
    }

    fn begin_run(&mut self, lanes: Range<usize>, value: T, charge: &mut Charge) {
        let mut runs = match *self {
            _ if lanes.start == 0 => return *self = Self::Same(value),
            Self::Runs(runs) => runs,
            _ => Runs::of(self.get(0)),
        };
        let last = runs.index(lanes.start - 1);
        let last = if identical(runs.values[last], value) { last } else { last + 1 };
        if last == RUNS {
            return self.lanes_mut(charge)[lanes].fill(value);
        }
        runs.ends[..last].iter_mut().for_each(|end| *end = (*end).min(lanes.start as u16));
        runs.ends[last..].fill(LANES as u16);
        runs.values[last..].fill(value);
        *self = Self::Runs(runs);
    }

    /// Copies some of `values` to the lanes from `at` on, which follow all those in use.
    #[inline(always)]
    pub fn extend(
        &mut self,
        at: usize,
        values: &ColumnValues<T>,
        from: Range<usize>,
        charge: &mut Charge,
    ) {
        let lanes = at..at + from.len();
        match *values {
            ColumnValues::Same(value) => self.fill(lanes, value, charge),
            ColumnValues::Each(each) if from.len() > 1 => {
                self.lanes_mut(charge)[lanes].copy_from_slice(&each[from]);
            }
            ColumnValues::Each(each) => self.fill(lanes, each[from.start], charge),
        }
    }

    /// A value for each lane. They are written into `spare` if the column has no array.
    #[inline]
    pub fn lanes<'a>(&'a self, spare: &'a mut Option<Lanes<T>>) -> &'a Lanes<T> {
        match self {
            Self::Each(lanes) => lanes,
            _ => {
                let lanes = spare.insert(Lanes::splat(self.get(0)));
                self.spread_later_runs(lanes);
                lanes
            }
        }
    }

    /// As [`Self::lanes`], but one value stays one.
    pub fn values<'a>(&'a self, spare: &'a mut Option<Lanes<T>>) -> ColumnValues<'a, T> {
        self.same().map_or_else(|| ColumnValues::Each(self.lanes(spare)), ColumnValues::Same)
    }

    fn spread_later_runs(&self, lanes: &mut Lanes<T>) {
        if let Self::Runs(runs) = self {
            runs.iter().skip(1).for_each(|(run, value)| lanes[run].fill(value));
        }
    }

    #[inline(never)]
    pub fn lanes_mut(&mut self, charge: &mut Charge) -> &mut Lanes<T> {
        if !matches!(self, Self::Each(_)) {
            charge.grow(size_of::<Lanes<T>>());
            let mut lanes = Box::new(Lanes::splat(self.get(0)));
            self.spread_later_runs(&mut lanes);
            *self = Self::Each(lanes);
        }
        match self {
            Self::Each(lanes) => lanes,
            _ => unreachable!("it was just spread"),
        }
    }

    pub fn pack(&mut self, packing: &Packing) {
        match self {
            Self::Same(_) => {}
            Self::Runs(runs) => {
                for end in runs.ends.iter_mut().filter(|end| usize::from(**end) < LANES) {
                    *end = packing.kept_before(usize::from(*end)) as u16;
                }
            }
            Self::Each(lanes) => packing.apply(lanes),
        }
    }

    /// Copies the lanes that a packing keeps of `other` to the lanes from `at` on, which follow all
    /// those in use.
    pub fn append(&mut self, at: usize, other: &Self, kept: &Packing, charge: &mut Charge) {
        let runs = match other {
            Self::Same(value) => Runs::of(*value),
            Self::Runs(runs) => *runs,
            Self::Each(lanes) => return kept.gather(lanes, &mut self.lanes_mut(charge)[at..]),
        };
        for (run, value) in runs.iter() {
            let run = at + kept.kept_before(run.start)..at + kept.kept_before(run.end);
            if !run.is_empty() {
                self.fill(run, value, charge);
            }
        }
    }
}

/// Moves the lanes that are kept to the front, in order.
pub struct Packing {
    /// The lanes before this one stay where they are.
    settled: usize,
    /// Where the rest come from; the first `moved` are in use.
    sources: [u16; LANES],
    moved: usize,
}

impl Packing {
    pub fn keeping(kept: Mask) -> Self {
        let settled = (!kept).iter().next().unwrap_or(kept.count());
        let mut sources = [0; LANES];
        let mut moved = 0;
        for lane in (kept & !Mask::first(settled)).iter() {
            sources[moved % LANES] = lane as u16;
            moved += 1;
        }
        Self { settled, sources, moved }
    }

    fn sources(&self) -> &[u16] {
        &self.sources[..self.moved]
    }

    pub fn len(&self) -> usize {
        self.settled + self.moved
    }

    fn kept_before(&self, lane: usize) -> usize {
        self.settled.min(lane) + self.sources().partition_point(|from| usize::from(*from) < lane)
    }

    pub fn apply<T: Copy>(&self, lanes: &mut Lanes<T>) {
        let size = lanes.len();
        for (to, from) in (self.settled..size).zip(self.sources()) {
            lanes[to] = lanes[usize::from(*from) % size];
        }
    }

    /// As [`Self::apply`], into another array.
    pub fn gather<T: Copy>(&self, lanes: &Lanes<T>, into: &mut [T]) {
        let (settled, moved) = into.split_at_mut(self.settled);
        settled.copy_from_slice(&lanes[..self.settled]);
        for (to, from) in moved.iter_mut().zip(self.sources()) {
            *to = lanes[usize::from(*from) % LANES];
        }
    }

    /// The lanes that it keeps, in order.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..self.settled).chain(self.sources().iter().map(|lane| usize::from(*lane)))
    }

    pub fn mask(&self, mask: Mask) -> Mask {
        let mut packed = mask & Mask::first(self.settled);
        if mask.any() {
            for (to, from) in (self.settled..).zip(self.sources()) {
                packed.set(to, mask.has(usize::from(*from)));
            }
        }
        packed
    }
}

#[cfg(feature = "lua")]
impl<T: bytemuck::Pod> Column<T> {
    /// Stores its first lanes.
    pub fn put(&self, count: usize, encoder: &mut Encoder) {
        encoder.put(&self.same().is_some());
        match self.same() {
            Some(value) => encoder.put_raw(&[value]),
            None => encoder.put_raw(&self.lanes(&mut None)[..count]),
        }
    }

    /// The way back, for a column that has no array yet.
    pub fn fill_from(
        &mut self,
        count: usize,
        charge: &mut Charge,
        decoder: &mut Decoder,
    ) -> Result<()> {
        if decoder.take()? {
            return decoder.take_bits().map(|value| *self = Self::Same(value));
        }
        decoder.take_raw(&mut self.lanes_mut(charge)[..count])
    }
}

#[cfg(test)]
mod tests {
    use dps_common::budget::Budget;
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;

    #[test]
    fn a_column_reads_as_a_plain_list_after_any_history() {
        let mut stream = RandomKey::new(2).stream();
        let mut charge = Budget::unlimited().charge(0);
        for _ in 0..300 {
            let mut column = Column::Same(0_u16);
            let mut expected = Vec::new();
            for _ in 0..12 {
                let at = expected.len();
                let value = stream.random_range(0..3);
                match stream.random_range(0..8) {
                    0..4 => {
                        let end = LANES.min(at + stream.random_range(1..200));
                        if at < end {
                            column.fill(at..end, value, &mut charge);
                            expected.resize(end, value);
                        }
                    }
                    4 | 5 => {
                        let gone = stream.random_range(0..=at)..stream.random_range(0..=at);
                        let kept = !(Mask::first(gone.end) & !Mask::first(gone.start));
                        column.pack(&Packing::keeping(kept & Mask::first(at)));
                        expected.drain(gone.start.min(gone.end)..gone.end);
                    }
                    6 if 2 * at <= LANES => {
                        column.append(
                            at,
                            &column.clone(),
                            &Packing::keeping(Mask::first(at)),
                            &mut charge,
                        );
                        expected.extend_from_within(..);
                    }
                    7 if at > 0 => {
                        column.set(at / 2, value, at == 1, &mut charge);
                        expected[at / 2] = value;
                    }
                    _ => {}
                }
                assert_eq!(column.lanes(&mut None)[..expected.len()], expected);
                assert!((0..expected.len()).all(|lane| column.get(lane) == expected[lane]));
            }
        }
    }
}
