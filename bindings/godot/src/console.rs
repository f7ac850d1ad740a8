//! What scripts have to say, in Godot's Output.

use std::sync::{Arc, Mutex, PoisonError};

use dps::{Message, ScriptError};
use godot::global::{godot_error, godot_print, godot_warn};

/// In one frame. The rest are dropped, so that a flood cannot stall the editor.
const MOST_MESSAGES: usize = 100;

/// A terminal would obey control characters.
fn plain(text: &str) -> String {
    let escaped = |letter: char| match letter.is_control() && !"\n\t".contains(letter) {
        true => letter.escape_default().to_string(),
        false => letter.into(),
    };
    text.chars().map(escaped).collect()
}

/// The engine knows a script only by its name, so its folder is put before that.
pub fn report(path: &str, error: &ScriptError) {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    match error.message.starts_with(name) {
        true => godot_error!("{}{error}", plain(folder)),
        false => godot_error!("{}: {error}", plain(path)),
    }
}

#[derive(Clone, Default)]
pub struct Console(Arc<Mutex<Vec<Message>>>);

impl Console {
    pub fn hear(&self, message: Message) {
        let mut messages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if messages.len() < MOST_MESSAGES || matches!(message, Message::InstanceFailed(..)) {
            messages.push(message);
        }
    }

    /// `path_of` finds a script by its name.
    pub fn flush(&self, path_of: impl Fn(&str) -> String) {
        let messages = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        for message in messages {
            match message {
                Message::Print(line) => godot_print!("{}", plain(&String::from_utf8_lossy(&line))),
                Message::Warning(text) => godot_warn!("{}", plain(&text)),
                Message::InstanceFailed(name, error) => report(&path_of(&name), &error),
                Message::ModFailed(name, error) => {
                    godot_error!("The mod '{}' was taken out: {error}", plain(&name))
                }
                other => godot_warn!("{other:?}"),
            }
        }
    }
}
