//! One draw call of a plan.

use glam::Vec3;

use super::recipe::Recipe;
use super::solids::MeshParts;
use super::uniform::Uniform;
use crate::frame::{Blend, Material};

/// What a call draws.
pub enum Subject<'a> {
    /// So many sprites and segments of ribbons. Each is a quad, whose four vertices are numbered row by
    /// row and have no attributes.
    Quads(usize),
    /// So many decals. In GLSL each is three such quads, and in Godot's language six.
    Decals(usize),
    /// So many copies of some parts of a mesh. In GLSL the fields of a corner are the attributes.
    Mesh(MeshParts<'a>, usize),
    /// An index into [`Plan::gases`](super::Plan::gases). In GLSL it is one triangle, and in Godot's
    /// language six quads.
    Gas(usize),
}

/// What one program draws with one set of values. Both faces show.
#[non_exhaustive]
pub struct Call<'a> {
    /// What it draws.
    pub subject: Subject<'a>,
    /// Its program.
    pub recipe: Recipe,
    /// Its colour is premultiplied. `None` is opaque, and writes depth.
    pub blend: Option<Blend>,
    /// For its switches about depth, its shadow and its distortion. The uniforms have the rest.
    pub material: &'a Material,
    /// By their names in the program.
    pub uniforms: Vec<(&'a str, Uniform<'a>)>,
    /// Where the first of it is, to sort the engine's own translucent things by.
    pub position: Vec3,
    /// The corners of a box round it, where that is known.
    pub bounds: Option<[Vec3; 2]>,
}

impl Call<'_> {
    /// Whether it hides what is drawn later behind it.
    pub fn writes_depth(&self) -> bool {
        self.blend.is_none() || self.material.switches.writes_depth == Some(true)
    }

    /// Whether it only hides what is behind it, and so is to write no colour.
    pub fn is_holdout(&self) -> bool {
        self.recipe.features.holdout
    }
}
