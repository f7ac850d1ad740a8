//! A figure that the game animates itself.

use dps::glam::{Quat, Vec3};

use crate::level;

/// Each hangs from a joint, has a size, and swings so far.
const LIMBS: [([f32; 3], [f32; 3], f32); 6] = [
    ([0.0, 2.3, 0.0], [0.35, 0.35, 0.35], 0.0),
    ([0.0, 1.9, 0.0], [0.35, 0.85, 0.6], 0.0),
    ([0.0, 1.85, 0.42], [0.2, 0.85, 0.2], 0.8),
    ([0.0, 1.85, -0.42], [0.2, 0.85, 0.2], -0.8),
    ([0.0, 1.05, 0.17], [0.25, 1.05, 0.25], -0.5),
    ([0.0, 1.05, -0.17], [0.25, 1.05, 0.25], 0.5),
];

/// Where its feet are.
pub fn place(time: f32) -> Vec3 {
    Vec3::new(4.0 + 4.5 * libm::sinf(0.4 * time), 0.0, 4.0)
}

/// Its triangles, from there.
pub fn pose(time: f32) -> Vec<[Vec3; 3]> {
    let limb = |(joint, size, swing): ([f32; 3], [f32; 3], f32)| {
        let turn = Quat::from_rotation_z(swing * libm::sinf(5.0 * time));
        let ends = [Vec3::new(-0.5, -1.0, -0.5), Vec3::new(0.5, 0.0, 0.5)];
        let triangles = level::triangles(ends.map(|end| end * Vec3::from(size)));
        triangles.map(move |corners| corners.map(|corner| Vec3::from(joint) + turn * corner))
    };
    LIMBS.into_iter().flat_map(limb).collect()
}
