//! A particle engine that Lua drives.
//!
//! - A `Script` is an effect's source, and an `Effect` is one running instance of it.
//! - A `Scene` plays thousands of instances of any scripts, in a game's own world.
//! - A [`Context`] is the same state machine with no Lua.
//! - Either records a [`frame::Frame`] of plain data, which a `Renderer` draws with glium, or which
//!   any other renderer can read.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | none | [`Context`], [`forces`], [`shapes`] and [`frame`] |
//! | `lua` | `Script`, `Effect` and `Scene` |
//! | `import` | `lua`, and other tools' files as scripts |
//! | `render` | `Renderer` |
//! | `cli` (default) | all those, and the `dps-run` program |

#![cfg_attr(fast_loops, feature(optimize_attribute))]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod api;
mod assets;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod draw;
#[cfg(feature = "cli")]
mod export;
pub mod frame;
mod geometry;
#[cfg(feature = "import")]
mod import;
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
mod kernel;
#[cfg(feature = "lua")]
mod lua;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "cli")]
mod runner;
mod sim;
#[cfg(feature = "cli")]
mod studio;

pub use glam;
#[cfg(feature = "render")]
pub use glium;

pub use self::api::{Context, Symbol, Tracer};
pub use self::base::curve::Curve;
pub use self::base::easing::{Ease, Easing};
pub use self::base::error::{Error, Result};
pub use self::base::handle::Handle;
pub use self::base::property::Value;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use self::cli::main as run_cli;
pub use self::draw::style::TrailOptions;
#[cfg(feature = "lua")]
pub use self::lua::{
    Datum, Effect, EffectId, Emitted, FileSource, InstanceId, InstanceMut, MemoryFiles, Message,
    Options, ParamInfo, SavedScene, Scene, Script, ScriptError, ScriptErrorKind, Space, Start,
};
#[cfg(feature = "render")]
pub use self::render::{RenderError, RenderOptions, Renderer};
pub use self::sim::event::{Callback, Contact, Event, EventKind};
pub use self::sim::kernel::Kernel;
pub use self::sim::object::Action;
pub use self::sim::storage::particle::Particle;
pub use self::sim::template::Distribution;
pub use self::sim::world::SetKind;

/// The forces that [`Context::new_force`] takes. Their fields are the properties that
/// [`Context::set`] changes later.
pub mod forces {
    pub use crate::sim::force::builtin::*;
    pub use crate::sim::force::{Falloff, Force};
}

/// The shapes that [`Context::new_object`] takes.
pub mod shapes {
    pub use crate::geometry::{
        Cone, Cube, Cylinder, Disc, Line, Plane, Point, Rectangle, Shape, Sphere, Triangle,
    };
}

/// What the bindings in this workspace need beyond the API. It may change in any release.
#[doc(hidden)]
pub mod bindings {
    #[cfg(target_os = "emscripten")]
    pub use crate::assets::text::FONT_SOURCE;
    pub use crate::frame::camera::Viewport;
    pub use crate::frame::orbit::{Gesture, Orbit};
    #[cfg(feature = "lua")]
    pub use crate::lua::{Input, Playback, Role, Setup, dump};
    #[cfg(feature = "render")]
    pub use crate::render::{Background, Presenter, es_function};
}

/// Has the manual's Rust examples compiled and run.
#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
