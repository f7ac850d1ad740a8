//! The shapes that were made of a mesh, when that takes another pose.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::World;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::geometry::TriangleMesh;
use crate::sim::collision::deform::Deformation;
use crate::sim::object::{Detail, Object};
use crate::sim::skin::Skin;
use crate::sim::storage::rows::TICK_RATE;

impl World {
    /// The present row's shapes that are drawn as the mesh at this address, oldest first, each with whether
    /// it is a source.
    pub fn shapes_of(&self, address: usize) -> Vec<(Handle, bool)> {
        let is_of_mesh = |object: &Object| matches!(&object.detail, Some(Detail::Mesh(_, drawn)) if Arc::as_ptr(drawn).addr() == address);
        let sets = self.object_sets.keys().filter_map(|set| self.object_set(*set));
        let members =
            sets.flat_map(|set| &set.members).filter(|(_, member)| is_of_mesh(&member.object));
        let mut shapes: Vec<_> =
            members.map(|(handle, member)| (*handle, member.object.is_source())).collect();
        shapes.sort_unstable();
        shapes
    }

    /// Whether one of the present row's sources has been given a surface that moves.
    pub fn has_skin(&self, source: Handle) -> bool {
        self.skins.contains_key(&(self.row, source))
    }

    /// Readies a source for [`Self::pose_source`], with its mesh as that stands.
    pub fn give_skin(
        &mut self,
        source: Handle,
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<()> {
        let mut skin = Skin::new(vertices, triangles, &self.budget)?;
        skin.is_posed = true;
        self.skins.insert((self.row, source), skin);
        Ok(())
    }

    /// Its vertices `travel` there during its next iteration, or else jump.
    pub fn pose_source(&mut self, source: Handle, vertices: &[Vec3], travel: bool) -> Result<()> {
        let Some(skin) = self.skins.get_mut(&(self.row, source)).filter(|skin| skin.is_posed)
        else {
            return Ok(());
        };
        skin.move_to(vertices)?;
        if travel {
            skin.set_window([0.0, 1.0])
        } else {
            skin.arrive()
        }
        Ok(())
    }

    /// Gives an obstacle of a private world another surface.
    pub fn reshape(&mut self, obstacle: Handle, surface: &Arc<TriangleMesh>) {
        let Some(mut object) = self.object(obstacle).cloned() else { return };
        if let Some(Detail::Mesh(own, _)) = &mut object.detail {
            *own = surface.clone();
            self.replace_object(obstacle, object, true);
        }
    }

    /// Has an obstacle of a private world push the particles that meet it, as its vertices go from one
    /// place to another in a tick.
    pub fn sweep(
        &mut self,
        obstacle: Handle,
        ends: [&[Vec3]; 2],
        triangles: &[[u32; 3]],
    ) -> Result<()> {
        let Some(&Object { placement, action, .. }) =
            self.object(obstacle).filter(|object| object.enabled)
        else {
            return Ok(());
        };
        let Some(super::Entity::Object { set }) = self.identify(obstacle) else { return Ok(()) };
        let own = placement.transform() * Affine3A::from_translation(placement.shape.anchor());
        let transform = self.poses.pose(0).affine() * own;
        let [before, after] =
            ends.map(|all| Vec::from_iter(all.iter().map(|own| transform.transform_point3(*own))));
        let Some(deformation) =
            Deformation::new([&before, &after], triangles, TICK_RATE.recip() as f32)
        else {
            return Ok(());
        };

        for (_, system) in self.uses.range((set, Handle(0))..(set, Handle(u64::MAX))) {
            for block in self
                .systems
                .get_mut(system)
                .into_iter()
                .flat_map(|system| &mut system.particles.blocks)
            {
                self.budget.check()?;
                deformation.sweep(block, action);
            }
        }
        Ok(())
    }
}
