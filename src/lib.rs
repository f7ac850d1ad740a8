mod api;
mod base;
mod frame;
mod geometry;
#[cfg(feature = "lua")]
mod lua;
mod sim;
