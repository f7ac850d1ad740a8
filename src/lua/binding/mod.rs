//! x

pub mod argument;
pub mod declare;
pub mod trace;
