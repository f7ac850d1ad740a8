//! Objects: making them, moving them, and asking where they are.

use std::sync::Arc;

use glam::Vec3;

use super::Context;
use crate::base::curve::Curve;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::{Range, Value, check_direction};
use crate::frame::{Mesh, SpriteKind, Texture};
use crate::geometry::turn::turn_by;
use crate::geometry::{Point, Rectangle, Shape};
use crate::sim::event::Contact;
use crate::sim::object::{Action, Detail, Object};
use crate::sim::series::Series;
use crate::sim::template::Template;
use crate::sim::world::SetKind;

/// How far a ray goes.
const FARTHEST: f32 = 1e12;
pub(super) const LATE_BURST: &str =
    "a burst comes after the end of its source's period or of the Loop, so it never fires";

/// The parts of a source's timeline that are not single values. What is `None` stays as it is.
#[derive(Clone, Copy, Default)]
pub(crate) struct TimelineChanges<'a> {
    pub bursts: Option<&'a [(f64, u64)]>,
    pub curve: Option<Option<&'a Curve>>,
    pub series: Option<Option<Series>>,
}

impl Context {
    /// Adds an object to the open object set. A source keeps a copy of the current state.
    pub fn new_object(&mut self, shape: impl Into<Shape>, action: Action) -> Result<Handle> {
        let set = self.open_set(SetKind::Objects)?;
        let template = self.captured();
        self.add_object(set, Object::new(shape.into(), action, template)?)
    }

    /// Adds a mesh's triangles, with its origin at `position`, as one two-sided surface.
    pub fn new_mesh_shape(
        &mut self,
        mesh: &Arc<Mesh>,
        position: Vec3,
        action: Action,
    ) -> Result<Handle> {
        let set = self.open_set(SetKind::Objects)?;
        let detail = Detail::Mesh(mesh.surface(self.budget())?, mesh.clone());
        let template = self.captured();
        let shape = self.add_object(
            set,
            Object::detailed(Point::new(position).into(), Some(detail), action, template)?,
        )?;
        self.pose_new_shape(mesh, shape, matches!(action, Action::Source { .. })).map(|()| shape)
    }

    /// Adds a picture as a source. Its births are in proportion to its alpha, and take on its
    /// colour.
    pub fn new_image_shape(
        &mut self,
        texture: &Arc<Texture>,
        place: Rectangle,
        action: Action,
    ) -> Result<Handle> {
        let set = self.open_set(SetKind::Objects)?;
        let detail = Detail::Image(texture.density(self.budget())?, texture.clone());
        let template = self.captured();
        self.add_object(set, Object::detailed(place.into(), Some(detail), action, template)?)
    }

    /// The state, for an object to keep.
    fn captured(&self) -> Template {
        let mut template = self.state().template.clone();
        // A ribbon joins the particles of one kind, so this source's must not be another's.
        if self.style().kind == SpriteKind::Ribbon {
            template.traits_mut();
            template.is_ribbon = true;
        }
        template
    }

    fn add_object(&mut self, set: Handle, object: Object) -> Result<Handle> {
        self.make_room_in(set, "objects in a set")?;
        self.world.add_object(set, object, self.current_mod)
    }

    pub(super) fn replace_object(&mut self, handle: Handle, object: Object, travels: bool) {
        if !(object.is_source() && self.source(handle).is_ok()) {
            self.own_sets();
        }
        self.world.replace_object(handle, object, travels);
    }

    /// [`Self::set`] for an object, with what is no [`Value`].
    pub(crate) fn set_object(
        &mut self,
        handle: Handle,
        changes: &[(&str, Value)],
        TimelineChanges { bursts, curve, series }: TimelineChanges,
    ) -> Result<()> {
        self.allow_change()?;
        if bursts.is_some() || curve.is_some() || series.is_some() {
            self.source(handle)?;
        }
        let before = self.object(handle)?;
        let mut timeline = before.timeline.clone();
        bursts.map_or(Ok(()), |bursts| timeline.set_bursts(bursts, self.budget()))?;
        curve.inspect(|curve| timeline.set_curve(*curve, self.budget()));
        if let Some(series) = series {
            series.as_ref().map_or(Ok(()), Series::check)?;
            timeline.series = series.map(Arc::new);
        }
        let object = before.changed(changes, timeline)?;
        if let Some(ps) = object.system.filter(|ps| Some(*ps) != before.system) {
            let wrong = |_| self.wrong_handle("system", "a particle system", ps);
            self.expect_set(SetKind::Particles, ps).map_err(wrong)?;
        }
        if object.timeline.has_late_burst(f64::INFINITY) {
            self.warn_once(LATE_BURST);
        }
        let travels = object.is_source() || object.placement == before.placement;
        self.replace_object(handle, object, travels);
        Ok(())
    }

    /// Gives a source bursts, each as a time on its clock and a count, in place of any that it had.
    pub fn set_bursts(&mut self, source: Handle, bursts: &[(f64, u64)]) -> Result<()> {
        self.set_object(source, &[], TimelineChanges { bursts: Some(bursts), ..Default::default() })
    }

    /// Multiplies a source's rate by a curve's first channel, from its `start` to its `stop`.
    pub fn set_rate_curve(&mut self, source: Handle, curve: Option<&Curve>) -> Result<()> {
        self.set_object(source, &[], TimelineChanges { curve: Some(curve), ..Default::default() })
    }

    /// Has a source give a series of births, in place of its rate and its bursts.
    pub fn set_series(&mut self, source: Handle, series: Option<Series>) -> Result<()> {
        self.set_object(source, &[], TimelineChanges { series: Some(series), ..Default::default() })
    }

    /// A source's series of births, if it has one.
    pub fn series(&self, source: Handle) -> Result<Option<Series>> {
        Ok(self.source(source)?.timeline.series.as_deref().copied())
    }

    /// A source's bursts, in order of time.
    pub fn bursts(&self, source: Handle) -> Result<&[(f64, u64)]> {
        Ok(self.source(source)?.timeline.bursts())
    }

    /// Moves an object's first point to `place`. It travels there during the next iteration,
    /// unless it is to `jump`.
    pub fn move_to(&mut self, object: Handle, place: Vec3, jump: bool) -> Result<()> {
        if let Some(light) = self.light_mut(object) {
            return Range::Any.check_vector("position", place).map(|place| light.position = place);
        }
        if self.is_gas(object) {
            return self.move_gas(object, place);
        }
        self.allow_change()?;
        let mut moved = self.object(object)?;
        moved.placement =
            moved.placement.at(Range::Any.check_vector("position", place)?.as_dvec3());
        if !moved.is_source() {
            self.own_sets();
        }
        if let Some(set) = self.world.set_of(object).filter(|_| !moved.is_source()) {
            moved.placement = set.weld(moved.placement);
        }
        self.replace_object(object, moved, !jump);
        Ok(())
    }

    /// Turns an object about its first point, from how it was made: about Z, then X, then Y. It
    /// travels the shorter way there during the next iteration, unless it is to `jump`.
    pub fn turn_to(&mut self, object: Handle, degrees: Vec3, jump: bool) -> Result<()> {
        self.allow_change()?;
        let mut turned = self.object(object)?;
        turned.placement.turn = turn_by(Range::Any.check_vector("degrees", degrees)?.as_dvec3());
        self.replace_object(object, turned, !jump);
        Ok(())
    }

    /// The first collider of a set on a ray, within `distance` if that is given. Its `speed` is 0.
    pub fn raycast(
        &mut self,
        os: Handle,
        origin: Vec3,
        direction: Vec3,
        distance: Option<f32>,
    ) -> Result<Option<Contact>> {
        self.expect_set(SetKind::Objects, os)?;
        let origin = Range::Any.check_vector("origin", origin)?.as_dvec3();
        let direction = check_direction("direction", direction)?;
        let distance =
            Range::NotNegative.check("distance", distance.unwrap_or(FARTHEST))?.min(FARTHEST);
        let pose = *self.world.poses.pose(self.world.row);
        let origin = pose.inverse().point(origin);
        let direction = pose.inverse().vector(direction);
        let contact = self
            .world
            .object_sets
            .get_mut(&os)
            .and_then(|set| set.raycast(origin, direction, distance.into()));
        Ok(contact.map(|contact| Contact {
            position: pose.point(contact.position.as_dvec3()).as_vec3(),
            normal: pose.vector(contact.normal.as_dvec3()).as_vec3(),
            ..contact
        }))
    }

    /// Gives a source a copy of the current state.
    pub fn recapture(&mut self, source: Handle) -> Result<()> {
        self.allow_change()?;
        self.source(source)?;
        let object = Object { template: self.captured(), ..self.object(source)? };
        self.replace_object(source, object, true);
        Ok(())
    }

    #[cfg(feature = "lua")]
    pub(crate) fn is_object(&self, handle: Handle) -> bool {
        self.world.object(handle).is_some()
    }

    /// A copy of it.
    pub(super) fn object(&self, handle: Handle) -> Result<Object> {
        self.world
            .object(handle)
            .cloned()
            .ok_or_else(|| self.wrong_handle("object", "an object", handle))
    }

    pub(super) fn source(&self, handle: Handle) -> Result<&Object> {
        let source = self.world.object(handle).filter(|object| object.is_source());
        source.ok_or_else(|| {
            self.wrong_handle("source", "an object whose action is dps.SOURCE", handle)
        })
    }
}
