//! The game's world, as it acts on all of a scene's instances: its forces, its colliders, its own
//! physics and its origin.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;

use super::root::Scene;
use super::turn::Troupe;
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::{Range, Value};
use crate::frame::Mesh;
use crate::geometry::Shape;
use crate::sim::force::Force;
use crate::sim::game::{Impact, PhysicsHit, PhysicsSegment};
use crate::sim::object::Action;
use crate::sim::storage::rows::RowSet;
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

    /// Whether a handle names one of its forces, shapes or meshes.
    pub fn contains(&self, handle: Handle) -> bool {
        self.level.is_alive(handle) && !self.sets.contains(&handle)
    }

    /// Takes out a force, a shape or a mesh.
    pub fn remove(&mut self, handle: Handle) -> Result<()> {
        let context = &mut self.level;
        context.get(handle).and_then(|_| context.remove(handle))?;
        self.forget_id(handle);
        Ok(())
    }

    /// Gives a shape or a mesh the game's own id, so that each impact on it gives an [`Impact`]. With
    /// 0, none does.
    pub fn set_collider_id(&mut self, object: Handle, id: u64) -> Result<()> {
        if !self.level.is_object(object) {
            return Err(self.level.wrong_handle("object", "a shape or a mesh", object));
        }
        self.forget_id(object);
        if id != 0 {
            Arc::make_mut(&mut self.game.ids).insert(object, id);
        }
        Ok(())
    }

    fn forget_id(&mut self, object: Handle) {
        if self.game.ids.contains_key(&object) {
            Arc::make_mut(&mut self.game.ids).remove(&object);
        }
    }

    /// Takes the impacts since the last call, oldest tick first. Past
    /// [`Options::event_capacity`](crate::Options::event_capacity) the oldest are dropped.
    pub fn take_impacts(&mut self) -> Vec<Impact> {
        self.impacts.0.drain(..).collect()
    }

    /// Lets the game's own physics answer collisions. Within a tick, `physics` is given batches of
    /// segments, and adds a hit for each that meets something. It is called on the thread that
    /// runs the tick.
    ///
    /// If it panics, or gives a hit that makes no sense, those particles fly on. The tick is finished,
    /// and then returns the error.
    ///
    /// ```
    /// # let mut scene = dps::Scene::new(dps::Options::default())?;
    /// scene.set_physics(|segments, hits| {
    ///     for (segment, own) in segments.iter().enumerate() {
    ///         if own.from.y >= 0.0 && own.to.y < 0.0 {
    ///             let fraction = own.from.y / (own.from.y - own.to.y);
    ///             let normal = dps::glam::Vec3::Y;
    ///             hits.push(dps::PhysicsHit { segment, fraction, normal, ..Default::default() });
    ///         }
    ///     }
    /// });
    /// # Ok::<(), dps::ScriptError>(())
    /// ```
    pub fn set_physics(
        &mut self,
        physics: impl FnMut(&[PhysicsSegment], &mut Vec<PhysicsHit>) + Send + 'static,
    ) {
        self.clear_physics();
        self.game.physics = Some(Arc::new(Mutex::new(Box::new(physics))));
    }

    /// Takes that callback out. It is never called again.
    pub fn clear_physics(&mut self) {
        if let Some(physics) = self.game.physics.take() {
            // Instances keep their way to it until their next tick.
            *physics.lock().unwrap_or_else(PoisonError::into_inner) = Box::new(|_, _| ());
        }
    }

    /// Makes a point of the world its new origin. All that the scene has is moved by `-origin`, with
    /// no jump in any particle, trail or frame. Give later positions in the new coordinates.
    pub fn shift_origin(&mut self, origin: Vec3) -> Result<()> {
        let by = -Range::Any.check_vector("origin", origin)?.as_dvec3();
        self.level.shift(by);
        self.impacts.0.iter_mut().for_each(|impact| impact.position -= origin);
        self.family.with_troupe(|Troupe { roster, .. }| {
            roster.rations.rationing.viewer.iter_mut().for_each(|viewer| *viewer += by);
            for instance in roster.slots.iter_mut().flatten() {
                let track = &mut instance.controls.track;
                track.shift(by);
                roster.stores[instance.store].context.set_placement(instance.row, track.inward());
            }
        });
        self.settle_surroundings();
        Ok(())
    }

    /// Shows the instances the level as it stands, for what their handlers do before the next tick.
    pub(super) fn settle_surroundings(&mut self) {
        self.renew_surroundings(false);
        self.family.with_troupe(|Troupe { roster, .. }| {
            for store in roster.stores.iter_mut() {
                store.context.surround(&roster.surroundings, store.kind.mask, RowSet::NONE);
                store.context.settle_surroundings();
            }
        });
    }
}
