//! What a frame holds, however it is drawn.

use std::mem::MaybeUninit;

use engine::frame::Light;

use crate::arguments::{DpsVector, DpsView, array, output_array};
use crate::scene::{DpsScene, with_scene};
use crate::status::DpsStatus;

/// From now on, only the instances of some groups are drawn: group n, if this has the bit 1 << n. All bits start set.
#[unsafe(no_mangle)]
pub extern "C" fn dps_use_groups(scene: DpsScene, groups: u32) -> DpsStatus {
    with_scene(scene, |state| {
        state.groups = groups;
        Ok(())
    })
}

/// One of your own translucent things, such as a pane of glass.
#[repr(C)]
pub struct DpsMarker {
    pub position: DpsVector,
    /// As dps.Layer has it.
    pub layer: i32,
}

/// From now on, these are sorted among the sprites. A command of the draw list, or a DpsMarkerDrawer, says
/// when to draw each by its index here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_use_markers(
    scene: DpsScene,
    markers: *const DpsMarker,
    count: usize,
) -> DpsStatus {
    with_scene(scene, |state| {
        // SAFETY: the caller has given their count.
        let markers = unsafe { array("markers", markers, count)? };
        state.markers = markers.iter().map(|own| (own.position.into(), own.layer)).collect();
        Ok(())
    })
}

#[repr(C)]
pub struct DpsLight {
    pub position: DpsVector,
    /// sRGB, which `intensity` multiplies.
    pub color: [f32; 3],
    pub intensity: f32,
    /// It fades to nothing at this distance.
    pub radius: f32,
}

/// The point lights that may fall on what a view sees, for your own geometry. They are valid until the
/// next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_lights(
    scene: DpsScene,
    view: Option<&DpsView>,
    lights: Option<&mut MaybeUninit<*const DpsLight>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> DpsStatus {
    let lend = |&Light { position, color, intensity, radius }: &Light| DpsLight {
        position: position.into(),
        color: color.into(),
        intensity,
        radius,
    };
    with_scene(scene, |state| {
        output_array("lights", lights, count, || {
            state.record(view)?;
            state.loans.lights.clear();
            Ok(state.loans.lights.array(state.frame.lights.iter().map(lend).collect()))
        })
    })
}
