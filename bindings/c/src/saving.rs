//! A scene's moments: in memory for rollback, and as bytes for a saved game.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::arguments::{array, output, output_array};
use crate::scene::{DpsSaved, DpsScene, State, new_handle, with_scene};
use crate::status::{DpsStatus, Failure};

/// Copies all that is needed to go on from this moment with the same bits. Each instance must be of a
/// pooled script. The copy counts against the scene's memory until it is freed.
#[unsafe(no_mangle)]
pub extern "C" fn dps_save(
    scene: DpsScene,
    saved: Option<&mut MaybeUninit<DpsSaved>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("saved", saved, || {
            let handle = new_handle();
            state.saved.insert(handle, state.scene.save()?);
            Ok(handle)
        })
    })
}

/// Goes back to a moment that this scene has saved. That can be done any number of times.
#[unsafe(no_mangle)]
pub extern "C" fn dps_restore(scene: DpsScene, saved: DpsSaved) -> DpsStatus {
    with_scene(scene, |State { scene, saved: all, .. }| {
        Ok(scene.restore(all.get(&saved).ok_or_else(|| Failure::stale("saved scene", saved))?)?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_saved_free(scene: DpsScene, saved: DpsSaved) -> DpsStatus {
    with_scene(scene, |state| {
        state.saved.remove(&saved).map(drop).ok_or_else(|| Failure::stale("saved scene", saved))
    })
}

/// As dps_save, but as bytes for any process and platform. They are valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_save_bytes(
    scene: DpsScene,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    length: Option<&mut MaybeUninit<usize>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output_array("bytes", bytes, length, || {
            state.bytes = state.scene.save_bytes()?;
            Ok((state.bytes.as_ptr().cast(), state.bytes.len()))
        })
    })
}

/// Puts a saved scene's instances and objects in place of its own, with the handles that they had. First
/// load the same scripts, and add the same triangles. Bytes that are damaged, or for other scripts, are
/// refused, and the scene stays as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_load_bytes(
    scene: DpsScene,
    bytes: *const c_void,
    length: usize,
) -> DpsStatus {
    with_scene(scene, |state| {
        // SAFETY: the caller has given their length.
        let bytes = unsafe { array("bytes", bytes.cast(), length)? };
        Ok(state.scene.load_bytes(bytes)?)
    })
}
