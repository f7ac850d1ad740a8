mod api;
mod base;
mod frame;
mod geometry;
mod sim;
