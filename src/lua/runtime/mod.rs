//! x

pub mod datum;
pub mod dispatch;
pub mod failure;
pub mod functions;
pub mod host;
pub mod outbox;
pub mod owned;
pub mod params;
pub mod persist;
pub mod pressure;
pub mod schedule;
