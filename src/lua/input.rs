//! What a script hears from outside: the keyboard, the mouse, and a game's events.

use super::playback::Playback;
use super::report::ScriptError;
use super::runtime::datum::Datum;
use super::runtime::schedule::Topic;

#[derive(Clone, Debug)]
pub enum Input {
    Key { name: String, pressed: bool },
    Mouse { button: &'static str, pressed: bool, x: f32, y: f32 },
    MouseMove { x: f32, y: f32 },
}

impl Playback {
    pub fn send_input(&mut self, input: &Input) -> Result<(), ScriptError> {
        match *input {
            Input::Key { ref name, pressed } => {
                self.announce(&Topic::Key, |_| Ok((name.as_str(), pressed)))
            }
            Input::Mouse { button, pressed, x, y } => {
                self.announce(&Topic::Mouse, |_| Ok((button, pressed, x, y)))
            }
            Input::MouseMove { x, y } => self.announce(&Topic::MouseMove, |_| Ok((x, y))),
        }
    }

    /// Runs the handlers for an event whose name has a colon.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        let topic = Topic::own(name)?;
        data.iter().try_for_each(|datum| datum.check(0))?;
        self.announce(&topic, |lua| {
            data.iter().map(|datum| datum.to_lua(lua)).collect::<mlua::Result<mlua::MultiValue>>()
        })
    }

    pub fn takes_mouse(&self) -> bool {
        self.has_handlers(&Topic::Mouse)
    }
}
