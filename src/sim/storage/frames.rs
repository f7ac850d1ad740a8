//! Where some other coordinates lie in each row's own: those of its objects, which follow it, or
//! those of its spawner.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::rows::{PerRow, RowSet, put};
#[cfg(feature = "lua")]
use crate::base::error::Result;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::pose::Pose;

#[derive(Clone, Debug)]
struct RowFrame {
    /// From those coordinates to the row's, at the start and the end of its tick.
    inward: [Pose; 2],
    /// The way back, unless that is level.
    outward: Option<Box<[DAffine3; 2]>>,
}

#[derive(Clone, Debug, Default)]
pub struct Frames {
    rows: PerRow<RowFrame>,
    /// For each row, the way back as a shift and then a scale, for as much of it as is level.
    levels: PerRow<[f64; 4]>,
    /// The rows for which the two coordinates differ.
    pub displaced: RowSet,
    /// Those for which they are not level: they are turned, or they move in this tick.
    pub uneven: RowSet,
    pub moving: RowSet,
}

impl Frames {
    pub fn set(&mut self, row: usize, inward: [Pose; 2]) {
        let [start, end] = inward;
        let is_level = start == end && end.turn == DQuat::IDENTITY;
        self.displaced.set(row, inward != [Pose::IDENTITY; 2]);
        self.uneven.set(row, !is_level);
        self.moving.set(row, start != end);
        let kept = self.rows.get_mut(row).and_then(|frame| frame.outward.take());
        let outward = (!is_level).then(|| {
            let mut outward = kept.unwrap_or_default();
            *outward = inward.map(|pose| pose.inverse().wide_affine());
            outward
        });
        put(&mut self.rows, row, RowFrame { inward, outward });
        put(&mut self.levels, row, (-end.position).extend(end.scale.recip()).to_array());
    }

    pub fn inward(&self, row: usize) -> &[Pose; 2] {
        &self.rows[row].inward
    }

    /// At the end of the row's tick.
    pub fn pose(&self, row: usize) -> &Pose {
        &self.rows[row].inward[1]
    }

    pub fn levels(&self) -> &[[f64; 4]] {
        &self.levels
    }

    /// From the row's coordinates to the others, at the start of its tick, 0, or the end, 1.
    pub fn outward(&self, row: usize, end: usize) -> DAffine3 {
        if let Some(outward) = &self.rows[row].outward {
            return outward[end];
        }
        let [x, y, z, scale] = self.levels[row];
        let matrix3 = DMat3::from_diagonal(DVec3::splat(scale));
        DAffine3 { matrix3, translation: DVec3::new(x, y, z) * scale }
    }
}

#[cfg(feature = "lua")]
impl Stored for Frames {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_all(self.rows.iter().map(|row| &row.inward));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let rows: Vec<[Pose; 2]> = decoder.take()?;
        let mut frames = Self::default();
        (0..super::rows::ROWS).zip(rows).for_each(|(row, inward)| frames.set(row, inward));
        Ok(frames)
    }
}
