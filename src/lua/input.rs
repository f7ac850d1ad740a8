//! What a script hears from outside: the keyboard, the mouse, and a game's events.

use mlua::{Lua, MultiValue};

use super::runtime::dispatch;
use super::runtime::fault::CallResult;
use super::runtime::host::Host;
use super::runtime::packet::Packet;
use super::runtime::schedule::Topic;
use crate::api::ScopeKind;
use crate::data::datum::Datum;
use crate::data::param_value::ParamValue;

/// Something that the viewer has done. A place is given as `dps.Pick` takes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A key has gone down or up.
    Key {
        /// As the `"key"` event gives it, such as `"a"` or `"space"`.
        name: String,
        /// Whether it has gone down.
        pressed: bool,
    },
    /// A button of the mouse has gone down or up.
    Mouse {
        /// `"left"`, `"middle"` or `"right"`.
        button: &'static str,
        /// Whether it has gone down.
        pressed: bool,
        /// Across the picture.
        x: f32,
        /// Along its height.
        y: f32,
    },
    /// The mouse has moved.
    MouseMove {
        /// Across the picture.
        x: f32,
        /// Along its height.
        y: f32,
    },
}

/// Something to run an instance's handlers for.
#[derive(Clone, Copy)]
pub enum Announcement<'a> {
    Start,
    Input(&'a Input),
    /// An event whose name has a colon, from a game or from a script.
    Data(&'a Topic, &'a [Datum]),
    Packet(&'a Packet),
    Param(&'a str, &'a ParamValue),
}

impl Announcement<'_> {
    pub fn announce(self, host: &Host, lua: &Lua) -> CallResult {
        let (topic, arguments) = match self {
            Self::Start => (&Topic::Start, MultiValue::new()),
            Self::Input(Input::Key { name, pressed }) => {
                (&Topic::Key, lua.pack_multi((name.as_str(), *pressed))?)
            }
            Self::Input(&Input::Mouse { button, pressed, x, y }) => {
                (&Topic::Mouse, lua.pack_multi((button, pressed, x, y))?)
            }
            Self::Input(&Input::MouseMove { x, y }) => (&Topic::MouseMove, lua.pack_multi((x, y))?),
            Self::Data(topic, data) => {
                (topic, data.iter().map(|datum| datum.to_lua(lua)).collect::<mlua::Result<_>>()?)
            }
            Self::Packet(packet) => (&packet.topic, packet.unpack(lua)?),
            Self::Param(name, value) => {
                (&Topic::Param, lua.pack_multi((name, value.to_lua(lua)?))?)
            }
        };
        dispatch::announce(host, lua, topic, ScopeKind::Handler, arguments)
    }
}
