//! Loading, parameters and reloading.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use engine::{Datum, Script};

use crate::arguments::{DpsText, DpsVector, DpsView, array, output, output_array};
use crate::files::DpsReader;
use crate::scene::{DpsEffect, DpsScene, lock, new_handle, with_scene};
use crate::status::{DpsStatus, Failure};
use crate::values::DpsValue;

/// The name is a path on disk.
pub const DPS_FROM_DISK: u32 = 0;
/// It is a path among those of dps_add_file and dps_set_reader.
pub const DPS_FROM_MEMORY: u32 = 1;
/// It is one of the effects that come with dps, such as "fireworks".
pub const DPS_FROM_BUNDLE: u32 = 2;

/// Copies a script, a pack, a mod or an asset into the scene, under a relative path. It replaces one with that path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_add_file(
    scene: DpsScene,
    path: DpsText,
    bytes: *const c_void,
    length: usize,
) -> DpsStatus {
    with_scene(scene, |state| {
        // SAFETY: the caller has given their length.
        state
            .files
            .added
            .insert(path.read("path")?, unsafe { array("bytes", bytes.cast::<u8>(), length)? });
        Ok(())
    })
}

/// Has the reader asked for each file that was not added, from within any call that runs a script. Null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_reader(
    scene: DpsScene,
    reader: DpsReader,
    user: *mut c_void,
) -> DpsStatus {
    with_scene(scene, |state| {
        *lock(&state.files.reader) = (reader, user as usize);
        Ok(())
    })
}

/// Loads a script or a pack, with its mods. `from` is one of DPS_FROM_*. Each of the params is as after --set, such as "rate=2.5".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_load(
    scene: DpsScene,
    from: u32,
    name: DpsText,
    params: *const DpsText,
    param_count: usize,
    effect: Option<&mut MaybeUninit<DpsEffect>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("effect", effect, || {
            let name = name.read("name")?;
            let mut given = Vec::new();
            // SAFETY: the caller has given their count.
            for param in unsafe { array("params", params, param_count)? } {
                let (name, text) = param
                    .read("params")?
                    .split_once('=')
                    .ok_or_else(|| Failure::invalid("params: each is NAME=VALUE"))?;
                given.push((name, Datum::Text(text.into())));
            }
            let script = match from {
                DPS_FROM_DISK => Script::load(name)?,
                DPS_FROM_MEMORY => Script::from_files(state.files.clone(), name)?,
                DPS_FROM_BUNDLE => Script::bundled(name).ok_or_else(|| {
                    Failure(
                        DpsStatus::DpsFileError,
                        format!("no effect named {name:?} comes with dps"),
                    )
                })?,
                _ => return Err(Failure::invalid(format!("from: {from} is none of DPS_FROM_*"))),
            };
            let handle = new_handle();
            state.effects.insert(handle, (state.scene.load(&script, &given)?, script));
            Ok(handle)
        })
    })
}

/// Its instances play on.
#[unsafe(no_mangle)]
pub extern "C" fn dps_unload(scene: DpsScene, effect: DpsEffect) -> DpsStatus {
    with_scene(scene, |state| {
        state.scene.unload(state.effect(effect)?);
        state.effects.remove(&effect);
        Ok(())
    })
}

/// Whether a file that it has read has changed on disk, or any has been added. A reader's files are for you to watch.
#[unsafe(no_mangle)]
pub extern "C" fn dps_is_stale(
    scene: DpsScene,
    effect: DpsEffect,
    is_stale: Option<&mut MaybeUninit<bool>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("is_stale", is_stale, || {
            state.effect(effect).map(|_| state.effects[&effect].1.is_stale())
        })
    })
}

/// Reads its files again, and restarts its instances where they are. If the script fails, they go on as they were.
#[unsafe(no_mangle)]
pub extern "C" fn dps_reload(scene: DpsScene, effect: DpsEffect) -> DpsStatus {
    with_scene(scene, |state| {
        let (id, script) =
            state.effects.get_mut(&effect).ok_or_else(|| Failure::stale("effect", effect))?;
        *script = script.refreshed();
        Ok(state.scene.reload(*id, script)?)
    })
}

#[repr(C)]
pub struct DpsParam {
    pub name: DpsText,
    /// "number", "boolean", "string", "color", "vector", "curve" or "gradient".
    pub kind: DpsText,
    pub value: DpsValue,
    /// Infinite where the script has set none.
    pub min: f64,
    pub max: f64,
    /// A list of all that it may be; empty for any.
    pub choices: *const DpsValue,
    pub choice_count: usize,
}

/// An effect's parameters. They are valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_params(
    scene: DpsScene,
    effect: DpsEffect,
    params: Option<&mut MaybeUninit<*const DpsParam>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output_array("params", params, count, || {
            let declared = state.scene.params(state.effect(effect)?);
            let loans = &mut state.loans.params;
            loans.clear();
            let lent = declared
                .iter()
                .map(|param| {
                    let (choices, choice_count) = loans.values(&param.choices);
                    let min = param.min.unwrap_or(f64::NEG_INFINITY);
                    let max = param.max.unwrap_or(f64::INFINITY);
                    DpsParam {
                        name: loans.text(&param.name),
                        kind: loans.text(param.kind),
                        value: loans.value(&param.value),
                        min,
                        max,
                        choices,
                        choice_count,
                    }
                })
                .collect();
            Ok(loans.array(lent))
        })
    })
}

/// How a script shows itself when it plays alone.
#[repr(C)]
pub struct DpsStage {
    pub view: DpsView,
    pub background: DpsVector,
    /// At what its camera looks at; 1 if it is in pixels.
    pub pixels_per_unit: f32,
}

/// The camera and the background that an effect's top level has set, for a picture of this size.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_stage(
    scene: DpsScene,
    effect: DpsEffect,
    width: u32,
    height: u32,
    stage: Option<&mut MaybeUninit<DpsStage>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("stage", stage, || {
            let stage = state.scene.stage(state.effect(effect)?).unwrap_or_default();
            let camera = stage.camera;
            let view = stage.camera.view(width.max(1) as f32 / height.max(1) as f32);
            let distance = (view.projection * view.view * camera.target.extend(1.0)).w;
            let is_in_pixels = matches!(camera.projection, engine::frame::Projection::Fit { .. });
            Ok(DpsStage {
                view: DpsView {
                    view: view.view.to_cols_array(),
                    projection: view.projection.to_cols_array(),
                    width,
                    height,
                },
                background: stage.clear_color.into(),
                pixels_per_unit: if is_in_pixels {
                    1.0
                } else {
                    0.5 * height as f32 * view.projection.y_axis.y / distance
                },
            })
        })
    })
}

/// Draws the whole scene with this effect's draw order, lighting, shadows and fog, and for DPS_GL_FINISHED its background, bloom and tone map.
#[unsafe(no_mangle)]
pub extern "C" fn dps_use_stage(scene: DpsScene, effect: DpsEffect) -> DpsStatus {
    with_scene(scene, |state| {
        state.stage = state.scene.stage(state.effect(effect)?).unwrap_or_default();
        Ok(())
    })
}
