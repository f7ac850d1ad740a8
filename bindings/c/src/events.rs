//! What scripts have to say to the game.

use std::mem::MaybeUninit;

use engine::{Datum, InstanceId, Message};

use crate::arguments::{DpsText, output};
use crate::scene::{DpsInstance, DpsScene, lock, with_scene};
use crate::status::DpsStatus;
use crate::values::DpsValue;

/// There is no more for now.
pub const DPS_EVENT_NONE: u32 = 0;
/// From dps.Emit.
pub const DPS_EVENT_EMITTED: u32 = 1;
/// This and the next two have their text as their one value.
pub const DPS_EVENT_PRINT: u32 = 2;
pub const DPS_EVENT_WARNING: u32 = 3;
/// An instance or a mod has failed, and was taken out.
pub const DPS_EVENT_ERROR: u32 = 4;

#[repr(C)]
pub struct DpsEvent {
    /// One of DPS_EVENT_*.
    pub kind: u32,
    /// Of what was emitted, or of the effect or mod that has failed; or else empty.
    pub name: DpsText,
    /// Who emitted it. The mod's name is empty for the script itself.
    pub instance: DpsInstance,
    pub mod_name: DpsText,
    pub values: *const DpsValue,
    pub count: usize,
}

/// Takes the oldest message, or else the oldest emitted event. It is valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_next_event(
    scene: DpsScene,
    event: Option<&mut MaybeUninit<DpsEvent>>,
) -> DpsStatus {
    with_scene(scene, |state| {
        output("event", event, || {
            if state.events.is_empty() {
                state.events.extend(state.scene.take_events());
            }
            let loans = &mut state.loans.event;
            loans.clear();
            let mut lend = |kind, name: &str, instance, mod_name: &str, data: &[Datum]| {
                let (values, count) = loans.values(data);
                DpsEvent {
                    kind,
                    name: loans.text(name),
                    instance,
                    mod_name: loans.text(mod_name),
                    values,
                    count,
                }
            };
            if let Some(message) = lock(&state.messages).pop_front() {
                let (kind, name, text) = match message {
                    Message::Print(line) => {
                        (DPS_EVENT_PRINT, String::new(), String::from_utf8_lossy(&line).into())
                    }
                    Message::ModFailed(name, error) | Message::InstanceFailed(name, error) => {
                        (DPS_EVENT_ERROR, name, error.to_string())
                    }
                    Message::Warning(text) => (DPS_EVENT_WARNING, String::new(), text),
                    other => (DPS_EVENT_WARNING, String::new(), format!("{other:?}")),
                };
                return Ok(lend(kind, &name, 0, "", &[Datum::Text(text)]));
            }
            Ok(match state.events.pop_front() {
                Some(own) => lend(
                    DPS_EVENT_EMITTED,
                    &own.name,
                    own.instance.map_or(0, InstanceId::to_bits),
                    &own.mod_name.unwrap_or_default(),
                    &own.data,
                ),
                None => lend(DPS_EVENT_NONE, "", 0, "", &[]),
            })
        })
    })
}
