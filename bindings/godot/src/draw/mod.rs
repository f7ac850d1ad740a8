//! Draws a frame through Godot's `RenderingServer`.
//!
//! A `painter` gives each call of a plan a `slot`, which is a `MultiMesh` with a material. Those read what is new
//! in each frame from `textures`, and share the `assets`. The plan is sorted for a `sight`, which has `fog`, a gas is shaded by the
//! `sun`, and a frame's `lights` become Godot's. Each thing in the server is `owned`, so that it is freed.

mod assets;
mod fog;
mod lights;
mod owned;
mod painter;
mod sight;
mod slot;
mod sun;
mod textures;

pub use self::assets::Assets;
pub use self::painter::Painter;
pub use self::sight::{Destination, Sight};
pub use self::sun::Sun;
