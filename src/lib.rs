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
//! | `plan` | `plan`, which gives draw calls and shaders to an engine's own renderer |
//! | `render` | `plan`, and `Renderer` |
//! | `cli` (default) | all those, and the `dps-run` program |

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod api;
mod assets;
mod base;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "lua")]
mod data;
mod draw;
#[cfg(feature = "cli")]
mod export;
pub mod frame;
mod geometry;
mod kernel;
#[cfg(feature = "lua")]
mod lua;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "lua")]
mod package;
#[cfg(feature = "plan")]
pub mod plan;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "cli")]
mod runner;
#[cfg(feature = "lua")]
mod scene;
mod sim;
#[cfg(feature = "cli")]
mod studio;

#[cfg(feature = "edit")]
pub use dps_edit as edit;
pub use glam;
#[cfg(feature = "render")]
pub use glium;

#[cfg(feature = "lua")]
pub use self::api::ParticleSlices;
pub use self::api::{Context, Symbol, Tracer};
pub use self::assets::glyphs::Align;
pub use self::assets::mesh_builder::FigureMode;
pub use self::assets::rig::Animation;
#[cfg(target_os = "emscripten")]
pub use self::assets::text::set_font_source;
pub use self::base::curve::Curve;
pub use self::base::easing::{Ease, Easing};
pub use self::base::error::{Error, Result};
pub use self::base::handle::{Handle, InstanceId};
pub use self::base::property::Value;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use self::cli::main as run_cli;
#[cfg(feature = "lua")]
pub use self::data::datum::Datum;
pub use self::draw::style::{Across, RibbonForm, Trail};
#[cfg(feature = "lua")]
pub use self::lua::{
    input::Input,
    options::{Message, Options},
    reference,
    runtime::{outbox::Emitted, spawner::Space},
};
#[cfg(feature = "edit")]
pub use self::lua::{reference::catalog, thumbnail};
#[cfg(feature = "lua")]
pub use self::package::{
    script::Script,
    script_error::{ScriptError, ScriptErrorKind},
    source::{FileSource, MemoryFiles},
};
#[cfg(feature = "render")]
pub use self::render::{Background, Presenter, RenderError, RenderOptions, Renderer, es_function};
#[cfg(feature = "lua")]
pub use self::scene::{
    Effect, EffectId, InstanceMut, Loader, ParamInfo, Prepared, SavedScene, Scene, Setup, Start,
};
pub use self::sim::air::GasSample;
pub use self::sim::emitter::{EmitterOptions, Trigger};
pub use self::sim::event::{Callback, Contact, Event, EventKind};
pub use self::sim::game::{Impact, PhysicsHit, PhysicsSegment};
pub use self::sim::kernel::Kernel;
pub use self::sim::object::Action;
pub use self::sim::series::Series;
pub use self::sim::storage::particle::Particle;
pub use self::sim::storage::tie::Attach;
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

/// Has the manual's Rust examples compiled and run.
#[cfg(all(doctest, feature = "lua"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;
