//! The C library. Its comments become those of `include/dps.h`.
//!
//! `status` and `arguments` guard the border, and `scene` keeps what handles stand for. `files`,
//! `effects`, `instances`, `particles`, `level`, `physics`, `events` and `saving` are the calls.
//! `viewing` chooses what a frame has. That leaves through `draw_list`, or through `opengl`, which
//! keeps the caller's `gl_state`.

#![warn(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod draw_list;
mod effects;
mod events;
mod files;
mod gl_state;
mod gl_target;
mod gl_textures;
mod instances;
mod level;
mod opengl;
mod particles;
mod physics;
mod saving;
mod scene;
mod status;
mod values;
mod viewing;
