//! The state of the immediate-mode geometry calls.

use dps_common::budget::Charge;
use glam::{Affine3A, Vec2, Vec3};

use super::meshes::MeshCall;
use crate::assets::mesh_builder::Figure;
use crate::frame::texture::Playhead;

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
    /// In a mesh callback, how far its particle has played a flipbook.
    pub playhead: Option<Playhead>,
    /// Likewise, that particle's.
    pub velocity: Vec3,
}

impl Pen {
    pub fn of_particle(call: &MeshCall) -> Self {
        Self {
            matrix: call.transform,
            playhead: Some(call.playhead),
            velocity: call.velocity,
            ..Self::default()
        }
    }

    /// The place of a `Begin` that has had no `End`.
    pub fn unfinished(self) -> Option<Option<String>> {
        self.figure.map(|(_, site, _)| site)
    }
}
