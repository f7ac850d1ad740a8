//! Shapes, and spatial indexes. Nothing here knows of particles.
//!
//! A `shape` does three jobs, each through a trait of its own: [`Collide`] for collisions and
//! steering, [`Sample`] for sources, and [`Outlined`] for drawing. [`Extent`] says where it is.
//! Collisions are found along a [`Ray`], as the [`Span`]s of it that lie in the material. `index`
//! has the structures that find boxes and points near a place. A `mesh` and an `image` are too
//! large to be shapes, and are shared by the objects that have them. Each picks its places by
//! `weights`.

mod bounds;
mod collide;
mod direction;
mod extent;
mod image;
mod index;
mod mesh;
mod outline;
pub mod pose;
mod ray;
mod sample;
mod shape;
pub mod spline;
#[cfg(test)]
pub mod tests;
pub mod turn;
mod weights;

pub use self::bounds::Bounds;
pub use self::collide::{Collide, Funnel};
pub use self::direction::{around, unit};
pub use self::extent::{Body, Extent};
pub use self::image::ImageDensity;
pub use self::index::bvh::Bvh;
pub use self::index::grid::Grid;
pub use self::index::mass_tree::{MassTree, PointMass};
pub use self::index::neighbors::NeighborGrid;
pub use self::mesh::{TriangleMesh, fine_pick};
pub use self::outline::{Outline, Outlined};
pub use self::ray::{Crossing, Face, Ray, Span, Spans, seam};
pub use self::sample::Sample;
pub(crate) use self::shape::with_shape;
pub use self::shape::{
    Cone, Cube, Cylinder, Disc, Line, Plane, Point, Rectangle, Shape, Sphere, Triangle,
};
pub use self::weights::Weights;
