//! Animated meshes. What is drawn of one follows its pose, and so do the shapes that were made of it.

use std::cell::RefCell;
use std::sync::Arc;

use glam::Vec3;

use super::Context;
use super::scope::Phase;
use crate::assets::rig::{Animation, AnimationTime, Rig};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::Range;
use crate::base::stored::stored;
use crate::frame::Mesh;
use crate::geometry::TriangleMesh;

/// If a pose has gone on by more seconds than this in a tick, frames show no poses between the two.
const LONGEST_GLIDE: f64 = 0.25;

thread_local! {
    static PLACES: RefCell<Vec<Vec3>> = RefCell::default();
}

#[derive(Clone, Debug)]
pub struct MeshPose {
    mesh: Arc<Mesh>,
    time: AnimationTime,
    /// The tick in which it was set, and its time before that.
    tick: u64,
    before: AnimationTime,
}

impl Context {
    /// Puts a glTF mesh into the pose that one of its animations has at a time, which wraps. In a frame, it
    /// lasts for that frame, and shapes do not follow.
    pub fn pose(&mut self, mesh: &Arc<Mesh>, animation: Animation, seconds: f64) -> Result<()> {
        let time = AnimationTime {
            clip: Rig::of(mesh)?.find(animation)?,
            seconds: Range::Any.check_wide("time", seconds)?,
        };
        if matches!(self.phase, Phase::Draw | Phase::MeshCallback) {
            self.canvas.builder.poses.set(mesh, time);
            return Ok(());
        }
        self.allow_change()?;

        let tick = self.ticks();
        let last = self.pose_of(mesh).cloned();
        let shapes = self.world.shapes_of(Arc::as_ptr(mesh).addr());
        self.pose_shapes(
            mesh,
            &shapes,
            time,
            (tick > 0).then(|| last.as_ref().map(|last| last.time)),
        )?;

        let before =
            last.map_or(time, |last| if last.tick == tick { last.before } else { last.time });
        let poses = &mut self.own[self.world.row].poses;
        // One that nothing else holds can never be seen again.
        poses.retain(|pose| !Arc::ptr_eq(&pose.mesh, mesh) && Arc::strong_count(&pose.mesh) > 1);
        poses.push(MeshPose { mesh: mesh.clone(), time, tick, before });
        Ok(())
    }

    fn pose_of(&self, mesh: &Arc<Mesh>) -> Option<&MeshPose> {
        self.own[self.world.row].poses.iter().find(|pose| Arc::ptr_eq(&pose.mesh, mesh))
    }

    /// Gives a shape that has just been made the pose that its mesh has.
    pub(super) fn pose_new_shape(
        &mut self,
        mesh: &Arc<Mesh>,
        shape: Handle,
        is_source: bool,
    ) -> Result<()> {
        let Some(time) = self.pose_of(mesh).map(|pose| pose.time) else { return Ok(()) };
        self.pose_shapes(mesh, &[(shape, is_source)], time, None)
    }

    /// They jump, unless they come `from` a pose, or from none.
    fn pose_shapes(
        &mut self,
        mesh: &Mesh,
        shapes: &[(Handle, bool)],
        time: AnimationTime,
        from: Option<Option<AnimationTime>>,
    ) -> Result<()> {
        if shapes.is_empty() {
            return Ok(());
        }
        let rig = Rig::of(mesh)?;
        let places_at = |time| {
            let mut places = Vec::new();
            rig.places(time, &mut places);
            places
        };
        PLACES.with_borrow_mut(|places| {
            rig.places(Some(time), places);
            let mut surface = None;
            for &(shape, is_source) in shapes {
                if is_source {
                    if !self.world.has_skin(shape) {
                        self.world.give_skin(shape, &places_at(None), rig.triangles())?;
                    }
                    self.world.pose_source(shape, places, from.is_some())?;
                    continue;
                }
                if surface.is_none() {
                    let triangles = rig
                        .triangles()
                        .iter()
                        .map(|corners| corners.map(|own| places[own as usize]));
                    surface = match TriangleMesh::new(triangles, self.budget()) {
                        // An animation may shrink it to nothing, and it then keeps the last surface that it had.
                        Err(Error::Invalid { .. }) => continue,
                        made => Some(Arc::new(made?)),
                    };
                }
                self.own_sets();
                surface.iter().for_each(|surface| self.world.reshape(shape, surface));
                if let Some(from) = from {
                    self.world.sweep(shape, [&places_at(from), places], rig.triangles())?;
                }
            }
            Ok(())
        })
    }

    /// Has the frame that is beginning show the present row's poses, `lag` of a tick ago.
    pub(super) fn show_poses(&mut self, lag: f32) {
        let tick = self.ticks();
        for MeshPose { mesh, time, before, tick: set_in } in &self.own[self.world.row].poses {
            let step = time.seconds - before.seconds;
            let glides = *set_in == tick && time.clip == before.clip && step.abs() <= LONGEST_GLIDE;
            let seconds = time.seconds - if glides { step * f64::from(lag) } else { 0.0 };
            self.canvas.builder.poses.set(mesh, AnimationTime { seconds, ..*time });
        }
    }

    /// A mesh in the pose that the present row has given it.
    pub(super) fn posed(&self, mesh: &Arc<Mesh>) -> Result<Arc<Mesh>> {
        self.pose_of(mesh)
            .map_or(Ok(mesh.clone()), |pose| Rig::of(mesh)?.posed(mesh, pose.time, self.budget()))
    }

    /// Gives obstacles their poses again, which a saved scene does not hold.
    #[cfg(feature = "lua")]
    pub(super) fn restore_poses(&mut self) -> Result<()> {
        for MeshPose { mesh, time, .. } in &self.own[0].poses.clone() {
            let mut shapes = self.world.shapes_of(Arc::as_ptr(mesh).addr());
            shapes.retain(|(_, is_source)| !is_source && self.world.is_private);
            self.pose_shapes(mesh, &shapes, *time, None)?;
        }
        Ok(())
    }
}

stored!(MeshPose { mesh, time, tick, before } where |pose| Rig::of(&pose.mesh).is_ok());
