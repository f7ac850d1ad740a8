//! What every layer shares: errors, handles, limits, named properties and vector loops.

pub mod bitmap;
pub mod curl;
pub mod curve;
pub mod easing;
pub mod error;
pub mod fingerprint;
pub mod handle;
pub mod lanes;
pub mod limits;
pub mod maths;
pub mod noise;
pub mod parallel;
pub mod property;
pub mod random;
pub mod shared;
pub mod stored;
