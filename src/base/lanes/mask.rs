//! Sets of lanes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use super::LANES;
use crate::base::stored::stored;

/// One bit for each lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
// A load that follows a store across two cache lines has to wait for it.
#[repr(align(16))]
pub struct Mask(pub [u64; LANES / 64]);

impl Mask {
    pub const NONE: Self = Self([0; LANES / 64]);

    /// The first `count` lanes.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| match count.saturating_sub(64 * word) {
            bits @ 0..64 => (1 << bits) - 1,
            _ => u64::MAX,
        }))
    }

    /// Sets a stretch of lanes.
    #[inline]
    pub fn add(&mut self, lanes: Range<usize>) {
        if lanes.len() == 1 {
            return self.set(lanes.start, true);
        }
        *self |= Self::first(lanes.end) & !Self::first(lanes.start);
    }

    pub fn only(lane: usize) -> Self {
        let mut mask = Self::NONE;
        mask.set(lane, true);
        mask
    }

    /// With each lane moved up by so many.
    pub fn shifted_up(self, lanes: usize) -> Self {
        let word = |index: Option<usize>| index.map_or(0, |index| u128::from(self.0[index]));
        Self(std::array::from_fn(|to| {
            let from = to.checked_sub(lanes / 64);
            let pair = word(from) << 64 | word(from.and_then(|from| from.checked_sub(1)));
            (pair << (lanes % 64) >> 64) as u64
        }))
    }

    pub fn last(&self) -> Option<usize> {
        let word = self.0.iter().rposition(|word| *word != 0)?;
        Some(64 * word + self.0[word].ilog2() as usize)
    }

    #[inline]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, lane: usize, on: bool) {
        let word = &mut self.0[lane / 64];
        *word = *word & !(1 << (lane % 64)) | u64::from(on) << (lane % 64);
    }

    #[inline]
    pub fn any(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The stretches of lanes that are set, in order.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = Range<usize>> {
        let before = Self(std::array::from_fn(|word| {
            self.0[word] << 1 | word.checked_sub(1).map_or(0, |lower| self.0[lower] >> 63)
        }));
        let ends = (before & !self).iter().chain([LANES]);
        (self & !before).iter().zip(ends).map(|(start, end)| start..end)
    }

    /// The lanes that are set, in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        let mut bits = self.0[0];
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0.get(word)?;
            }
            let lane = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(lane % LANES)
        })
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}

stored!(Mask(words));
