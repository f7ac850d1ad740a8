//! The C library. Its comments become those of `include/dps.h`.
//!
//! `status` and `arguments` guard the border, and `scene` keeps what handles stand for. `files`, `effects`, `instances`, `level`
//! and `events` are the calls. A frame leaves through `draw_list`, or through `opengl`, which keeps the caller's `gl_state`.

#![warn(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod draw_list;
mod effects;
mod events;
mod files;
mod gl_state;
mod gl_target;
mod instances;
mod level;
mod opengl;
mod scene;
mod status;
mod values;
