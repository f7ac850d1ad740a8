//! Between the world and the picture.

use glam::{DMat4, DVec2, DVec3};
use serde::Deserialize;

/// How a picture shows the world.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct View {
    /// From the world to OpenGL's clip space, column by column.
    pub matrix: [f64; 16],
    /// That of the picture, in the units of the pointer. Places count from its top left.
    pub size: [f64; 2],
}

impl View {
    /// `None` behind the eye.
    pub(super) fn place(&self, point: DVec3) -> Option<[f64; 2]> {
        let clip = DMat4::from_cols_array(&self.matrix) * point.extend(1.0);
        let share = DVec2::new(0.5 + clip.x / clip.w / 2.0, 0.5 - clip.y / clip.w / 2.0);
        (clip.w > 0.0 && share.is_finite()).then(|| (share * DVec2::from(self.size)).into())
    }

    /// The point under a place that is as deep as `like`.
    pub(super) fn beside(&self, like: DVec3, place: [f64; 2]) -> DVec3 {
        let matrix = DMat4::from_cols_array(&self.matrix);
        let clip = matrix * like.extend(1.0);
        let share = DVec2::from(place) / DVec2::from(self.size);
        let point = matrix.inverse()
            * DVec3::new(2.0 * share.x - 1.0, 1.0 - 2.0 * share.y, clip.z / clip.w).extend(1.0);
        point.truncate() / point.w
    }

    /// The step in the world that goes one unit of the picture to the right, at a point.
    pub(super) fn right_at(&self, point: DVec3) -> Option<DVec3> {
        let [x, y] = self.place(point)?;
        Some(self.beside(point, [x + 1.0, y]) - point).filter(|step| step.is_finite())
    }

    /// How far along a line the point lies that is seen nearest to a place.
    pub(super) fn along(&self, from: DVec3, way: DVec3, place: [f64; 2]) -> Option<f64> {
        let [x, y] = self.place(from)?;
        let right = self.right_at(from)?;
        let inward = right.cross(self.beside(from, [x, y + 1.0]) - from).normalize();
        let start = DVec2::new(x, y);
        let seen = DVec2::from(self.place(from + way * right.length())?) - start;
        let place = (start + (DVec2::from(place) - start).project_onto(seen)).into();
        let origin = self.beside(from, place);
        let ray = self.beside(from + inward * right.length(), place) - origin;
        let normal = ray.cross(way.cross(ray)).normalize();
        let slope = way.dot(normal);
        // A line that points at the eye cannot be told from a point.
        (slope.abs() > 0.05).then(|| (origin - from).dot(normal) / slope)
    }
}
