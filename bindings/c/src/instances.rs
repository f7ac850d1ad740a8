//! Starting an instance, and steering it.

use std::mem::MaybeUninit;

use engine::glam::Vec4;
use engine::{Datum, InstanceId, InstanceMut, Space, Start, Value};

use crate::arguments::{DpsRotation, DpsText, DpsVector, array, output, required};
use crate::scene::{DpsEffect, DpsInstance, DpsScene, with_scene};
use crate::status::{DpsStatus, Failure, Result};
use crate::values::{self, DpsValue};

/// Its living particles move with it.
pub const DPS_START_LOCAL: u32 = 1;
/// It has the seed that is given. Otherwise each instance has another.
pub const DPS_START_SEEDED: u32 = 2;
/// It stays until it is stopped, even with nothing to show.
pub const DPS_START_KEEP: u32 = 4;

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

/// A value for one of the inputs that a script has declared with dps.Input.
#[repr(C)]
pub struct DpsInput {
    pub name: DpsText,
    pub numbers: [f32; 4],
    /// 1 for a number, 3 for a vector or an opaque colour, or 4 for a colour.
    pub count: u32,
}

impl DpsInput {
    fn read(&self) -> Result<(&str, Value)> {
        let numbers = Vec4::from(self.numbers);
        let value = match self.count {
            1 => Value::Number(numbers.x.into()),
            3 => Value::Vector(numbers.truncate()),
            4 => Value::Color(numbers),
            other => {
                return Err(Failure::invalid(format!(
                    "count: an input has 1, 3 or 4 numbers, not {other}"
                )));
            }
        };
        Ok((self.name.read("name")?, value))
    }
}

/// Starts an instance, which goes when it has finished. `start` may be null, and so may `instance`.
#[unsafe(no_mangle)]
pub extern "C" fn dps_spawn(
    scene: DpsScene,
    effect: DpsEffect,
    start: Option<&DpsStart>,
    instance: Option<&mut MaybeUninit<DpsInstance>>,
) -> DpsStatus {
    // SAFETY: there are no inputs to read.
    unsafe { dps_spawn_with_inputs(scene, effect, start, std::ptr::null(), 0, instance) }
}

/// The same, with values for some of its inputs, which it has from its very start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dps_spawn_with_inputs(
    scene: DpsScene,
    effect: DpsEffect,
    start: Option<&DpsStart>,
    inputs: *const DpsInput,
    input_count: usize,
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
            own.keep = flags & DPS_START_KEEP != 0;
        }
        // SAFETY: the caller has given their count.
        let inputs = unsafe { array("inputs", inputs, input_count)? };
        let inputs = inputs.iter().map(DpsInput::read).collect::<Result<Vec<_>>>()?;
        let id = state.scene.play_with_inputs(state.effect(effect)?, own, &inputs)?;
        instance.map(|place| place.write(id.to_bits()));
        Ok(())
    })
}

pub fn with_instance(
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

/// It is cheap enough for every instance in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_input(
    scene: DpsScene,
    instance: DpsInstance,
    input: Option<&DpsInput>,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        let (name, value) = required("input", input)?.read()?;
        Ok(instance.set_input(name, value)?)
    })
}

/// The colour that multiplies all that it draws, and its lights.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_tint(
    scene: DpsScene,
    instance: DpsInstance,
    red: f32,
    green: f32,
    blue: f32,
    alpha: f32,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        Ok(instance.set_tint(Vec4::new(red, green, blue, alpha))?)
    })
}

/// Under a budget, the births of lower priorities thin first. It starts as 0.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_priority(
    scene: DpsScene,
    instance: DpsInstance,
    priority: f32,
) -> DpsStatus {
    with_instance(scene, instance, |mut instance| Ok(instance.set_priority(priority)?))
}

/// See dps_set_object_mask.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_mask(scene: DpsScene, instance: DpsInstance, mask: u32) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        instance.set_mask(mask);
        Ok(())
    })
}

/// From 0 to 31, for dps_use_groups. It starts in group 0.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_group(scene: DpsScene, instance: DpsInstance, group: u32) -> DpsStatus {
    with_instance(scene, instance, |mut instance| {
        let too_high = |_| Failure::invalid(format!("group: {group} is not from 0 to 31"));
        Ok(instance.set_group(group.try_into().map_err(too_high)?)?)
    })
}

/// Gives the position, the rotation and the scale that it was last told to have. The rest is 0.
#[unsafe(no_mangle)]
pub extern "C" fn dps_get_placement(
    scene: DpsScene,
    instance: DpsInstance,
    placement: Option<&mut MaybeUninit<DpsStart>>,
) -> DpsStatus {
    with_instance(scene, instance, |instance| {
        let (position, rotation, scale) = instance.placement();
        let [x, y, z, w] = rotation.into();
        let rotation = DpsRotation { x, y, z, w };
        output("placement", placement, || {
            Ok(DpsStart { position: position.into(), rotation, scale, flags: 0, seed: 0 })
        })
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
