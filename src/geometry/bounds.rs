//! Axis-aligned boxes.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(center: Vec3, reach: Vec3) -> Self {
        Self { min: center - reach, max: center + reach }
    }

    /// Round the centres of some numbered boxes.
    pub fn of_centers(boxes: &[(u32, Self)]) -> Self {
        let centers = boxes.iter().map(|(_, bounds)| Self::around(bounds.center(), Vec3::ZERO));
        centers.fold(Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY }, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn shifted(self, by: Vec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub fn widened(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            Vec3::from([0, 1, 2].map(|axis| [self.min, self.max][corner >> axis & 1][axis]))
        })
    }

    pub fn center(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }
}
