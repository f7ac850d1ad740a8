//! Draws a [`Frame`](crate::frame::Frame) with OpenGL 3.3 core.
//!
//! The `renderer` takes a frame's passes from the [`plan`](crate::plan) layer, and the `painter` carries them
//! out. Each draws some `meshes`, some `quads`, some `volumes` of gas, `liquids` or a `distortion`.
//! They take their `material` alike, with one of the `programs`, and the `inputs` and `lights` that
//! all passes share. What is new in each frame goes in a `table`, and textures stay in the `cache`.
//! The maps of the `shadows` lie in `levels`. `post` adds bloom and tone mapping. All memory is asked
//! for through `allocate`. `es` fits glium to OpenGL ES and WebGL.

mod allocate;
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
mod post;
mod programs;
mod quads;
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
