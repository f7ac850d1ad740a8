//! Starting an instance, and steering it.

use std::mem::MaybeUninit;

use engine::{Datum, InstanceId, InstanceMut, Space, Start};

use crate::arguments::{DpsRotation, DpsText, DpsVector, output};
use crate::scene::{DpsEffect, DpsInstance, DpsScene, with_scene};
use crate::status::{DpsStatus, Failure, Result};
use crate::values::{self, DpsValue};

/// Its living particles move with it.
pub const DPS_START_LOCAL: u32 = 1;
/// It has the seed that is given. Otherwise each instance has another.
pub const DPS_START_SEEDED: u32 = 2;

/// Where and how an instance starts. What is left at zero has its default.
#[repr(C)]
pub struct DpsStart {
    pub position: DpsVector,
    pub rotation: DpsRotation,
    pub scale: f32,
    /// Any of DPS_START_*.
    pub flags: u32,
    pub seed: u64,
}

/// Starts an instance, which goes when it has finished. `start` may be null, and so may `instance`.
#[unsafe(no_mangle)]
pub extern "C" fn dps_spawn(
    scene: DpsScene,
    effect: DpsEffect,
    start: Option<&DpsStart>,
    instance: Option<&mut MaybeUninit<DpsInstance>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        let mut own = Start::default();
        if let Some(&DpsStart { position, rotation, scale, flags, seed }) = start {
            own.position = position.into();
            own.rotation = rotation.into();
            own.scale = if scale == 0.0 { 1.0 } else { scale };
            own.seed = (flags & DPS_START_SEEDED != 0).then_some(seed);
            own.space = if flags & DPS_START_LOCAL == 0 { Space::World } else { Space::Local };
        }
        let id = state.scene.play(state.effect(effect)?, own)?;
        instance.map(|place| place.write(id.to_bits()));
        Ok(())
    })
}

fn with_instance(
    scene: DpsScene,
    instance: DpsInstance,
    work: impl FnOnce(InstanceMut) -> Result,
) -> DpsStatus {
    with_scene(scene, |state| {
        work(
            state
                .scene
                .instance(InstanceId::from_bits(instance))
                .ok_or_else(|| Failure::stale("instance", instance))?,
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_is_alive(
    scene: DpsScene,
    instance: DpsInstance,
    is_alive: Option<&mut MaybeUninit<bool>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("is_alive", is_alive, || {
            Ok(state.scene.instance(InstanceId::from_bits(instance)).is_some())
        })
    })
}

/// It travels there as time next passes, so its sources leave an even trail.
#[unsafe(no_mangle)]
pub extern "C" fn dps_move(
    scene: DpsScene,
    instance: DpsInstance,
    position: DpsVector,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| Ok(instance.move_to(position.into())?))
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_turn(
    scene: DpsScene,
    instance: DpsInstance,
    rotation: DpsRotation,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| Ok(instance.turn_to(rotation.into())?))
}

/// Puts it there at once, with no trail between.
#[unsafe(no_mangle)]
pub extern "C" fn dps_teleport(
    scene: DpsScene,
    instance: DpsInstance,
    position: DpsVector,
    rotation: DpsRotation,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        Ok(instance.teleport(position.into(), rotation.into())?)
    })
}

/// The factor on its time, from 0 to 1,000.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_speed(scene: DpsScene, instance: DpsInstance, speed: f32) -> DpsStatus {
    with_instance(scene, instance, |mut instance| Ok(instance.set_speed(speed)?))
}

/// The factor on its births, from 0 to 1,000.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_density(
    scene: DpsScene,
    instance: DpsInstance,
    density: f32,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| Ok(instance.set_density(density)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_set_visible(
    scene: DpsScene,
    instance: DpsInstance,
    is_visible: bool,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        instance.set_visible(is_visible);
        Ok(())
    })
}

/// The value is text, as after --set. If the script has no "param" handler, the instance starts again.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_param(
    scene: DpsScene,
    instance: DpsInstance,
    name: DpsText,
    value: DpsText,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        Ok(instance.set_param(name.read("name")?, &Datum::Text(value.read("value")?.into()))?)
    })
}

/// Runs its handlers for an event whose name has a colon, such as "game:hit".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_send(
    scene: DpsScene,
    instance: DpsInstance,
    name: DpsText,
    values: *const DpsValue,
    count: usize,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        // SAFETY: the caller has given each count.
        Ok(instance
            .send(name.read("name")?, &unsafe { values::read(values, count, 0, &mut 0)? })?)
    })
}

/// Turns off its sources and timers, so that it finishes.
#[unsafe(no_mangle)]
pub extern "C" fn dps_stop(scene: DpsScene, instance: DpsInstance) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        instance.stop();
        Ok(())
    })
}

/// Takes it out at once.
#[unsafe(no_mangle)]
pub extern "C" fn dps_remove(scene: DpsScene, instance: DpsInstance) -> DpsStatus {
    with_instance(scene, instance, |instance| {
        instance.remove();
        Ok(())
    })
}
