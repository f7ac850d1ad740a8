//! The meshes that a frame shows in the pose of an animation.

use std::sync::Arc;

use dps_common::budget::Budget;

use crate::assets::rig::{AnimationTime, Rig};
use crate::base::error::Result;
use crate::frame::Mesh;

#[derive(Debug)]
struct Posed {
    mesh: Arc<Mesh>,
    time: AnimationTime,
    /// Made when it is first drawn.
    built: Option<Arc<Mesh>>,
}

#[derive(Debug, Default)]
pub struct PosedMeshes {
    present: Vec<Posed>,
    /// Those of the last frame, which a pose that stands still can use again.
    last: Vec<Posed>,
}

impl PosedMeshes {
    /// For the rest of the frame.
    pub fn set(&mut self, mesh: &Arc<Mesh>, time: AnimationTime) {
        let is_same = |posed: &&Posed| Arc::ptr_eq(&posed.mesh, mesh) && posed.time == time;
        let built = self
            .present
            .iter()
            .chain(&self.last)
            .find(is_same)
            .and_then(|posed| posed.built.clone());
        self.present.retain(|posed| !Arc::ptr_eq(&posed.mesh, mesh));
        self.present.push(Posed { mesh: mesh.clone(), time, built });
    }

    /// `None` if it has no pose.
    #[inline]
    pub fn of(&mut self, mesh: &Arc<Mesh>, budget: &Arc<Budget>) -> Result<Option<Arc<Mesh>>> {
        let Some(posed) = self.present.iter_mut().find(|posed| Arc::ptr_eq(&posed.mesh, mesh))
        else {
            return Ok(None);
        };
        if posed.built.is_none() {
            posed.built = Some(Rig::of(mesh)?.posed(mesh, posed.time, budget)?);
        }
        Ok(posed.built.clone())
    }

    pub fn end_frame(&mut self) {
        std::mem::swap(&mut self.present, &mut self.last);
        self.present.clear();
    }
}
