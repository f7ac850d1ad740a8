//! Picks one of many things, in proportion to its weight.

use std::convert::Infallible;

use rand::TryRng;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedIndex;

/// It keeps running sums, and not an alias table, so that one random number is enough and near
/// numbers pick near things.
#[derive(Debug)]
pub struct Weights(WeightedIndex<f64>);

/// A birth draws its random numbers before its shape is sampled. This hands one of them to a
/// distribution.
struct Drawn(u64);

impl TryRng for Drawn {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.0 >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        let drawn = self.0.to_le_bytes().into_iter().cycle();
        bytes.iter_mut().zip(drawn).for_each(|(byte, value)| *byte = value);
        Ok(())
    }
}

impl Weights {
    pub const BYTES_EACH: usize = size_of::<f64>();

    /// `None` if no weight is above 0.
    pub fn new(weights: impl Iterator<Item = f64>) -> Option<Self> {
        WeightedIndex::new(weights).ok().map(Self)
    }

    /// The index that a number from 0 to 1 picks.
    #[inline]
    pub fn pick(&self, share: f64) -> usize {
        let bits = share * (1_u128 << 64) as f64;
        self.0.sample(&mut Drawn(bits as u64))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_gets_its_share_of_the_numbers_in_order() {
        let weights = Weights::new([1.0, 0.0, 3.0].into_iter()).unwrap();
        let picks = [0.0, 0.249, 0.25, 0.999, 1.0].map(|share| weights.pick(share));
        assert_eq!(picks, [0, 0, 2, 2, 2]);
        assert!(Weights::new([0.0].into_iter()).is_none());
    }
}
