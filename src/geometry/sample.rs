//! What a source asks of its shape.

use glam::Vec3;

pub trait Sample {
    /// Maps the unit cube evenly onto its material. Returns a place of birth and a unit heading.
    fn sample(&self, random: Vec3) -> (Vec3, Vec3);
}
