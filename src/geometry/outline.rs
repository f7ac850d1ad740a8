//! What drawing asks of a shape.

use glam::Vec3;

pub trait Outlined {
    fn outline(&self) -> Outline;
}

/// A shape's surface, in a form that is easy to turn into triangles or lines.
pub enum Outline {
    /// Strips of `(radius, height)` points, spun round `axis` through `origin`.
    Lathe {
        origin: Vec3,
        axis: Vec3,
        strips: Vec<Vec<[f32; 2]>>,
    },
    Quads(Vec<[Vec3; 4]>),
}
