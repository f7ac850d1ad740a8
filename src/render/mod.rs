//! Draws a [`Frame`](crate::frame::Frame) with OpenGL 3.3 core.
//!
//! The `renderer` turns a frame into a list of `passes`, each of which draws some `meshes`, some
//! `quads`, or a `distortion`. Meshes and quads take their `material` alike, with one of the
//! `programs`, and the `inputs` and `lights` that all passes share. For sprites and ribbons,
//! `batches` decides the order and the calls, and `records` describes their columns, each of which
//! goes in a `table`. Textures stay in the `cache`, a flipbook's as an `atlas`. `post` adds bloom
//! and tone mapping. All memory is asked for through `allocate`. `es` fits glium to OpenGL ES and
//! WebGL. The `painter` carries out the passes, and fills the maps of the `shadows`, which lie in `levels`.
//! Gases are `volumes`, and sprites that make one surface are `liquids`.

mod allocate;
mod atlas;
mod batches;
mod cache;
mod distortion;
mod error;
mod es;
#[cfg(feature = "cli")]
mod floats;
mod inputs;
mod levels;
mod lights;
mod liquids;
mod material;
mod meshes;
mod painter;
mod passes;
mod post;
mod programs;
mod quads;
mod records;
mod renderer;
mod shadows;
mod table;
mod volumes;

pub use self::error::RenderError;
use self::error::Result;
pub use self::es::es_function;
#[cfg(feature = "cli")]
pub(crate) use self::inputs::Extra;
pub use self::inputs::RenderOptions;
pub use self::post::{Background, Presenter};
pub use self::renderer::Renderer;
