//! The colliders and forces that act on all of a scene's instances.

use std::mem::MaybeUninit;

use engine::forces::{Gravity, Wind};
use engine::frame::Mesh;
use engine::glam::Vec3;
use engine::shapes::{Cube, Plane, Sphere};
use engine::{Action, Handle, Scene};

use crate::arguments::{DpsVector, array};
use crate::scene::{DpsObject, DpsScene, object_of, with_scene};
use crate::status::{DpsStatus, Failure, Result};

/// What a collider does to the particles that meet it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DpsSurface {
    /// The share of the speed along it that an impact takes, from 0 to 1.
    pub friction: f32,
    /// The share of the speed into it that is given back.
    pub resilience: f32,
    /// They die on it instead.
    pub kills: bool,
}

impl From<DpsSurface> for Action {
    fn from(DpsSurface { friction, resilience, kills }: DpsSurface) -> Self {
        if kills { Self::Kill } else { Self::Collide { friction, resilience, cutoff: 0.0 } }
    }
}

fn add(
    scene: DpsScene,
    object: Option<&mut MaybeUninit<DpsObject>>,
    add: impl FnOnce(&mut Scene) -> Result<Handle>,
) -> DpsStatus {
    with_scene(scene, |state| {
        let handle = add(&mut state.scene)?;
        object.map(|place| place.write(object_of(handle)));
        Ok(())
    })
}

fn change(
    scene: DpsScene,
    object: DpsObject,
    change: impl FnOnce(&mut Scene, Handle) -> engine::Result<()>,
) -> DpsStatus {
    with_scene(scene, |state| {
        let handle = state.object(object)?;
        Ok(change(&mut state.scene, handle)?)
    })
}

/// In each dps_add_*, `object` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn dps_add_plane(
    scene: DpsScene,
    point: DpsVector,
    normal: DpsVector,
    surface: DpsSurface,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| {
        Ok(scene.add_shape(Plane { point: point.into(), normal: normal.into() }, surface.into())?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_add_sphere(
    scene: DpsScene,
    center: DpsVector,
    radius: f32,
    surface: DpsSurface,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| {
        Ok(scene.add_shape(
            Sphere { center: center.into(), inner: 0.0, outer: radius },
            surface.into(),
        )?)
    })
}

/// Between two opposite corners.
#[unsafe(no_mangle)]
pub extern "C" fn dps_add_box(
    scene: DpsScene,
    a: DpsVector,
    b: DpsVector,
    surface: DpsSurface,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| {
        Ok(scene.add_shape(Cube { a: a.into(), b: b.into() }, surface.into())?)
    })
}

/// A level. Each three corners are a triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_add_triangles(
    scene: DpsScene,
    corners: *const DpsVector,
    corner_count: usize,
    surface: DpsSurface,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| {
        // SAFETY: the caller has given their count.
        let (triangles, []) = unsafe { array("corners", corners, corner_count)? }.as_chunks::<3>()
        else {
            return Err(Failure::invalid(format!(
                "corner_count: {corner_count} is not a multiple of 3"
            )));
        };
        let triangles: Vec<_> = triangles.iter().map(|corners| corners.map(Vec3::from)).collect();
        Ok(scene.add_mesh(&Mesh::from_triangles(&triangles)?, surface.into())?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_add_gravity(
    scene: DpsScene,
    acceleration: DpsVector,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| Ok(scene.add_force(Gravity { acceleration: acceleration.into() })?))
}

/// Particles approach its velocity, at the rate `drag`.
#[unsafe(no_mangle)]
pub extern "C" fn dps_add_wind(
    scene: DpsScene,
    velocity: DpsVector,
    drag: f32,
    object: Option<&mut MaybeUninit<DpsObject>>,
) -> DpsStatus {
    add(scene, object, |scene| Ok(scene.add_force(Wind { velocity: velocity.into(), drag })?))
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_set_wind(scene: DpsScene, wind: DpsObject, velocity: DpsVector) -> DpsStatus {
    change(scene, wind, |scene, wind| scene.set(wind, &[("velocity", Vec3::from(velocity).into())]))
}

/// A collider pushes the particles on its way, unless it is to `jump`.
#[unsafe(no_mangle)]
pub extern "C" fn dps_move_object(
    scene: DpsScene,
    object: DpsObject,
    place: DpsVector,
    jump: bool,
) -> DpsStatus {
    change(scene, object, |scene, object| scene.move_object(object, place.into(), jump))
}

/// In degrees, as dps.TurnTo has them.
#[unsafe(no_mangle)]
pub extern "C" fn dps_turn_object(
    scene: DpsScene,
    object: DpsObject,
    degrees: DpsVector,
    jump: bool,
) -> DpsStatus {
    change(scene, object, |scene, object| scene.turn_object(object, degrees.into(), jump))
}

/// A force or a collider meets an instance only if their masks share a bit. All bits start set.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_object_mask(scene: DpsScene, object: DpsObject, mask: u32) -> DpsStatus {
    change(scene, object, |scene, object| scene.set(object, &[("mask", f64::from(mask).into())]))
}

/// Gives a collider your own id, so that each impact on it comes from dps_take_impacts. With 0, none does.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_collider_id(scene: DpsScene, object: DpsObject, id: u64) -> DpsStatus {
    change(scene, object, |scene, object| scene.set_collider_id(object, id))
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_remove_object(scene: DpsScene, object: DpsObject) -> DpsStatus {
    change(scene, object, Scene::remove)
}
