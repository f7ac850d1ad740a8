//! Makes corners equal that only rounding has parted, as at the poles of a computed ball.

use dps_common::budget::Budget;
use glam::Vec3;

use crate::base::error::Result;

/// A few roundings of a 32-bit float.
const ROUNDING: f32 = 2.4e-7;

/// Each axis is taken alone, which needs only a sort.
pub fn weld(corners: &mut [Vec3], budget: &Budget) -> Result<()> {
    let tolerance = ROUNDING
        * corners.iter().fold(0.0, |largest, corner| corner.abs().max_element().max(largest));
    let mut order: Vec<(f32, u32)> = Vec::with_capacity(corners.len());
    for axis in 0..3 {
        budget.check()?;
        order.clear();
        order.extend(corners.iter().map(|corner| corner[axis]).zip(0..));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut first = f32::NEG_INFINITY;
        let mut last = f32::NEG_INFINITY;
        for &(value, corner) in &order {
            // A long chain of near values is cut, so that no corner moves far.
            if value - last > tolerance || value - first > 8.0 * tolerance {
                first = value;
            }
            corners[corner as usize][axis] = first;
            last = value;
        }
    }
    Ok(())
}
