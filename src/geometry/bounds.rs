//! Axis-aligned boxes.

use glam::{Affine3A, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Round nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const ALL: Self = Self { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    /// Round what it holds, when that is moved.
    pub fn transformed(self, by: &Affine3A) -> Self {
        if self.is_empty() || !self.size().is_finite() {
            return if self.is_empty() { self } else { Self::ALL };
        }
        let center = by.transform_point3(self.center());
        let reach = by.matrix3.abs() * (self.size() / 2.0);
        Self::around(
            center,
            reach + 1e-6 * (reach + center.abs() + self.center().abs()).element_sum(),
        )
    }

    pub fn around(center: Vec3, reach: Vec3) -> Self {
        Self { min: center - reach, max: center + reach }
    }

    /// Round the centres of some numbered boxes.
    pub fn of_centers(boxes: &[(u32, Self)]) -> Self {
        let centers = boxes.iter().map(|(_, bounds)| Self::around(bounds.center(), Vec3::ZERO));
        centers.fold(Self::EMPTY, Self::union)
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
