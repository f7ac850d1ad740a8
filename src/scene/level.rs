//! The forces and objects that act on all of a scene's instances.

use std::sync::Arc;

use glam::Vec3;

use super::root::Scene;
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Value;
use crate::frame::Mesh;
use crate::geometry::Shape;
use crate::sim::force::Force;
use crate::sim::object::Action;
use crate::sim::world::SetKind;

impl Scene {
    fn add_member(
        &mut self,
        kind: SetKind,
        add: impl FnOnce(&mut Context) -> Result<Handle>,
    ) -> Result<Handle> {
        let context = &mut self.level;
        let [forces, objects] = self.sets;
        context.set_environment(Some(forces), Some(objects))?;
        context.open(kind, if kind == SetKind::Forces { forces } else { objects })?;
        let added = add(context);
        context.end(kind).and(added)
    }

    /// Adds a force, such as wind, that acts on all instances.
    pub fn add_force(&mut self, force: impl Force) -> Result<Handle> {
        self.add_member(SetKind::Forces, |context| context.new_force(force))
    }

    /// Adds a shape that the particles of all instances bounce off, avoid or die on.
    pub fn add_shape(&mut self, shape: impl Into<Shape>, action: Action) -> Result<Handle> {
        self.add_member(SetKind::Objects, |context| context.new_object(shape, action))
    }

    /// As [`Self::add_shape`], for a level's triangles. They are indexed once. See
    /// [`Mesh::from_triangles`].
    pub fn add_mesh(&mut self, mesh: &Arc<Mesh>, action: Action) -> Result<Handle> {
        self.add_member(SetKind::Objects, |context| {
            context.new_mesh_shape(mesh, Vec3::ZERO, action)
        })
    }

    /// Moves a shape or a mesh, as [`Context::move_to`] does. It pushes the particles on its way,
    /// unless it is to `jump`.
    pub fn move_object(&mut self, object: Handle, place: Vec3, jump: bool) -> Result<()> {
        self.level.move_to(object, place, jump)
    }

    /// Turns one, as [`Context::turn_to`] does.
    pub fn turn_object(&mut self, object: Handle, degrees: Vec3, jump: bool) -> Result<()> {
        self.level.turn_to(object, degrees, jump)
    }

    /// Changes named properties of a force, a shape or a mesh, as [`Context::set`] does.
    pub fn set(&mut self, handle: Handle, changes: &[(&str, Value)]) -> Result<()> {
        self.level.set(handle, changes)
    }

    /// Takes out a force, a shape or a mesh.
    pub fn remove(&mut self, handle: Handle) -> Result<()> {
        let context = &mut self.level;
        context.get(handle).and_then(|_| context.remove(handle))
    }
}
