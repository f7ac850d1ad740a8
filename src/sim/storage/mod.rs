//! TODO

pub mod attribute;
pub mod block;
pub mod column;
pub mod motion;
pub mod origins;
pub mod particle;
pub mod particles;
pub mod system;
pub mod values;
pub mod waiting;
