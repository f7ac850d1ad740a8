mod base;
mod geometry;
mod sim;
