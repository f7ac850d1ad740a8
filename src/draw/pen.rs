//! The state of the immediate-mode geometry calls.

use glam::{Affine3A, Vec2, Vec3};

use crate::assets::mesh_builder::Figure;
use crate::base::limits::Charge;

/// What one draw handler, mesh callback or recording has to itself.
#[derive(Debug, Default)]
pub struct Pen {
    pub matrix: Affine3A,
    pub stack: Vec<Affine3A>,
    /// These two last until the next `End`, so that what follows is not lit or textured by mistake.
    pub normal: Vec3,
    pub uv: Option<Vec2>,
    /// With the place of its `Begin`, and the memory of its vertices.
    pub figure: Option<(Figure, Option<String>, Charge)>,
}

impl Pen {
    pub fn at(matrix: Affine3A) -> Self {
        Self { matrix, ..Self::default() }
    }

    /// The place of a `Begin` that has had no `End`.
    pub fn unfinished(self) -> Option<Option<String>> {
        self.figure.map(|(_, site, _)| site)
    }
}
