//! The frame that is being recorded.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::style::Style;
use crate::assets::address;
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::error::Result;
use crate::base::limits::{Budget, Charge};
use crate::frame::{Blend, Frame, Instance, Look, Mesh, MeshBatch, SpriteKind, Texture};

/// What tells one batch of meshes from another: the mesh, the texture and the blend.
type BatchKey = (usize, usize, Blend);

type LookKey = (usize, usize, Blend, SpriteKind, u32, [[u32; 3]; 2]);

#[derive(Debug)]
pub struct FrameBuilder {
    pub frame: Frame,
    /// Geometry that is given vertex by vertex, gathered into one mesh.
    pub loose: MeshBuilder,
    looks: FxHashMap<LookKey, u32>,
    batches: FxHashMap<BatchKey, usize>,
    pub charge: Charge,
}

impl FrameBuilder {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let (looks, batches, frame) = Default::default();
        Self { frame, loose: MeshBuilder::new(budget), looks, batches, charge: budget.charge(0) }
    }

    /// `plane` is where the current matrix lays a flat sprite.
    pub fn look(&mut self, style: &Style, plane: [Vec3; 2]) -> u32 {
        let Style { blend, kind, softness, .. } = *style;
        let plane = if kind == SpriteKind::Flat { plane } else { Look::GROUND };
        let (texture, shader) = (address(&style.texture), address(&style.shader));
        let key = (texture, shader, blend, kind, softness.to_bits(), bytemuck::cast(plane));
        *self.looks.entry(key).or_insert_with(|| {
            self.charge.grow(size_of::<Look>() + size_of::<LookKey>());
            let texture = style.texture.clone().unwrap_or_else(Texture::glow);
            let shader = style.shader.clone();
            let look = Look { texture, blend, kind, softness, shader, time: 0.0, plane };
            self.frame.looks.push(look);
            self.frame.looks.len() as u32 - 1
        })
    }

    pub fn instance(&mut self, mesh: &Arc<Mesh>, style: &Style, instance: Instance) -> Result<()> {
        // The renderer lists each part of each copy.
        self.charge.try_grow(size_of::<Instance>() + 32 * mesh.parts.len())?;
        let key = (Arc::as_ptr(mesh).addr(), address(&style.texture), style.blend);
        let index = *self.batches.entry(key).or_insert_with(|| {
            self.charge.grow(size_of::<MeshBatch>() + size_of::<BatchKey>());
            let (mesh, texture) = (mesh.clone(), style.texture.clone());
            self.frame.meshes.push(MeshBatch {
                mesh,
                texture,
                blend: style.blend,
                instances: Vec::new(),
            });
            self.frame.meshes.len() - 1
        });
        self.frame.meshes[index].instances.push(instance);
        Ok(())
    }
}
