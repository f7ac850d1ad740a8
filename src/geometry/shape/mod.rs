//! TODO

pub mod axial;
pub mod cone;
pub mod cube;
pub mod cylinder;
pub mod disc;
pub mod plane;
pub mod polygon;
pub mod sphere;
