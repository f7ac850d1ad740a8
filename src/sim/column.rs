//! One attribute of a block. It takes no memory, and no time, until two particles differ.

use bytemuck::NoUninit;

use crate::base::lanes::{Lanes, Mask};
use crate::base::limits::Charge;

#[derive(Clone, Debug)]
pub enum Column<T = f32> {
    Same(T),
    Each(Box<Lanes<T>>),
}

impl<T: NoUninit> Column<T> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        match self {
            Self::Same(value) => *value,
            Self::Each(lanes) => lanes[lane],
        }
    }

    /// `alone` says that no other lane is in use.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T, alone: bool, charge: &mut Charge) {
        match self {
            Self::Each(lanes) => lanes[lane] = value,
            Self::Same(same) if bytemuck::bytes_of(same) == bytemuck::bytes_of(&value) => {}
            Self::Same(same) if alone => *same = value,
            Self::Same(_) => self.lanes_mut(charge)[lane] = value,
        }
    }

    /// Lends the lanes for reading, spread into `spare` if there is only one value.
    #[inline]
    pub fn lanes<'a>(&'a self, spare: &'a mut Option<Lanes<T>>) -> &'a Lanes<T> {
        match self {
            Self::Same(value) => spare.insert(Lanes::splat(*value)),
            Self::Each(lanes) => lanes,
        }
    }

    #[inline(never)]
    pub fn lanes_mut(&mut self, charge: &mut Charge) -> &mut Lanes<T> {
        if let Self::Same(value) = *self {
            charge.grow(size_of::<Lanes<T>>());
            *self = Self::Each(Box::new(Lanes::splat(value)));
        }
        match self {
            Self::Each(lanes) => lanes,
            Self::Same(_) => unreachable!("it was just spread"),
        }
    }

    pub fn pack(&mut self, packing: &Packing) {
        if let Self::Each(lanes) = self {
            packing.apply(lanes);
        }
    }

    /// Copies the first `count` lanes of `other` to the lanes from `at` on.
    pub fn append(&mut self, at: usize, other: &Self, count: usize, charge: &mut Charge) {
        for lane in 0..count {
            self.set(at + lane, other.get(lane), false, charge);
        }
    }
}

/// Moves the lanes that are kept to the front, in order.
pub struct Packing {
    /// The lanes before this one stay where they are.
    settled: usize,
    sources: Vec<u16>,
}

impl Packing {
    pub fn keeping(kept: Mask) -> Self {
        let settled = (!kept).iter().next().unwrap_or(kept.count());
        Self { settled, sources: kept.iter().skip(settled).map(|lane| lane as u16).collect() }
    }

    pub fn len(&self) -> usize {
        self.settled + self.sources.len()
    }

    pub fn apply<T: Copy>(&self, lanes: &mut Lanes<T>) {
        let size = lanes.len();
        for (to, from) in (self.settled..size).zip(&self.sources) {
            lanes[to] = lanes[usize::from(*from) % size];
        }
    }

    pub fn mask(&self, mask: Mask) -> Mask {
        let mut packed = mask & Mask::first(self.settled);
        if mask.any() {
            for (to, from) in (self.settled..).zip(&self.sources) {
                packed.set(to, mask.has(usize::from(*from)));
            }
        }
        packed
    }
}
