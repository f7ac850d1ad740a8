//! Places, between Godot and dps. On a canvas a unit is a pixel in both, and only ours has Y up.

use dps::glam::{Affine3A, Mat3, Mat4, Quat, Vec3};
use godot::builtin::{Transform2D, Transform3D, Vector2, Vector3};

pub fn ours(vector: Vector3) -> Vec3 {
    vector.to_array().into()
}

pub fn theirs(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.into())
}

pub fn from_canvas(vector: Vector2) -> Vec3 {
    Vec3::new(vector.x, -vector.y, 0.0)
}

pub fn to_canvas(vector: Vec3) -> Vector2 {
    Vector2::new(vector.x, -vector.y)
}

pub fn affine(Transform3D { basis, origin }: Transform3D) -> Affine3A {
    let [x, y, z] = basis.to_cols().map(ours);
    Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), ours(origin))
}

pub fn matrix(projection: godot::builtin::Projection) -> Mat4 {
    Mat4::from_cols_array_2d(&projection.cols.map(|column| column.to_array()))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
}

impl Placement {
    /// A mirror is taken as the half turn that does the same to X and Y.
    fn new(position: Vec3, x: Vec3, y: Vec3, scale: f32) -> Self {
        let up = y.normalize_or(Vec3::Y);
        let front = x.cross(up).normalize_or(up.any_orthonormal_vector());
        Self {
            position,
            rotation: Quat::from_mat3(&Mat3::from_cols(up.cross(front), up, front)),
            scale,
        }
    }

    pub fn in_space(Transform3D { basis, origin }: Transform3D) -> Self {
        let [x, y, z] = basis.to_cols().map(ours);
        Self::new(ours(origin), x, y, (x.length() + y.length() + z.length()) / 3.0)
    }

    pub fn on_canvas(Transform2D { a, b, origin }: Transform2D) -> Self {
        Self::new(
            from_canvas(origin),
            from_canvas(a),
            from_canvas(-b),
            (a.length() + b.length()) / 2.0,
        )
    }

    /// One that is not a number, or has no size, cannot be played.
    pub fn is_sound(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && (1e-6..1e6).contains(&self.scale)
    }
}
