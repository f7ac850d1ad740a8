//! The solvers for fluids. A `gas` lives in cells. Liquids and grains are `particles`.

pub mod gas;
pub mod particles;
