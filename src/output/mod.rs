//! What the window and export share.
//!
//! A `context` is OpenGL with or without a window, and a `picture` is a frame that it has drawn,
//! each `pixel` of it with straight alpha. A `staged` file replaces an old one only when it is
//! whole, also after an `interrupt`. A `failure` ends a command. A `request` is what either asks of
//! an export.

pub mod context;
mod failure;
pub mod inputs;
pub mod interrupt;
pub mod picture;
mod pixel;
pub mod staged;
pub mod strict;
#[cfg(test)]
mod tests;

pub use self::failure::{Failure, Result, load};

pub mod request;
