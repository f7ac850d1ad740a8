//! From the window's events to what the studio does and what the script hears.

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::action::StudioAction;
use crate::frame::orbit::Gesture;
use crate::lua::input::Input;

/// The pixels that the pointer may move in a click.
const CLICK_SLACK: f32 = 3.0;

/// The studio keeps to keys that effects have no use for.
fn shortcut(key: &Key) -> Option<StudioAction> {
    let Key::Named(key) = key else { return None };
    Some(match key {
        NamedKey::Escape => StudioAction::Escape,
        NamedKey::Tab => StudioAction::TogglePanel,
        NamedKey::F5 => StudioAction::Restart,
        NamedKey::F6 => StudioAction::TogglePause,
        NamedKey::F7 => StudioAction::Step,
        NamedKey::F8 => StudioAction::ReleaseCamera,
        NamedKey::F11 => StudioAction::FullScreen,
        NamedKey::F12 => StudioAction::Screenshot,
        _ => return None,
    })
}

/// With Ctrl held.
fn command(key: &Key, is_shifted: bool) -> Option<StudioAction> {
    Some(match (key.to_text()?, is_shifted) {
        ("s", false) => StudioAction::Save,
        ("s", true) => StudioAction::SaveAs,
        ("n", false) => StudioAction::New,
        ("z", false) => StudioAction::Undo,
        ("z", true) | ("y", false) => StudioAction::Redo,
        _ => return None,
    })
}

pub fn is_key(event: &WindowEvent, key: NamedKey) -> bool {
    matches!(event, WindowEvent::KeyboardInput { event, .. } if event.logical_key == key)
}

pub fn is_pointer(event: &WindowEvent) -> bool {
    matches!(
        event,
        WindowEvent::CursorMoved { .. }
            | WindowEvent::MouseInput { .. }
            | WindowEvent::MouseWheel { .. }
    )
}

fn key_name(key: &Key) -> Option<String> {
    match key {
        Key::Character(text) => Some(text.to_lowercase()),
        Key::Named(named) => Some(format!("{named:?}").trim_start_matches("Arrow").to_lowercase()),
        _ => None,
    }
}

#[derive(Default)]
pub struct InputState {
    /// From (0, 0) at the top left to (1, 1).
    pointer: Vec2,
    /// Where the left button went down, until that has become a drag.
    pressed_at: Option<Vec2>,
    is_shifted: bool,
    /// Ctrl, or on a Mac, Command.
    is_commanded: bool,
    /// What the script has heard go down, and so must hear come up wherever the pointer is by then.
    keys: Vec<(PhysicalKey, String)>,
    buttons: Vec<MouseButton>,
}

impl InputState {
    /// `corner` and `size` are the picture's, in physical pixels as the pointer is. `is_taken` says
    /// that the panel has used the event.
    pub fn read(
        &mut self,
        event: &WindowEvent,
        [corner, size]: [Vec2; 2],
        is_taken: bool,
        script_takes_mouse: bool,
    ) -> Vec<StudioAction> {
        let size = size.max(Vec2::ONE);
        match *event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                (self.is_shifted, self.is_commanded) =
                    (held.shift_key(), held.control_key() || held.super_key());
            }
            WindowEvent::DroppedFile(ref path) => return vec![StudioAction::Drop(path.clone())],
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. }
                if !(is_synthetic && event.state.is_pressed()) =>
            {
                return Vec::from_iter(self.key(event, is_taken));
            }
            WindowEvent::Focused(false) => return self.release_all(),
            WindowEvent::MouseInput { button, state, .. } => {
                let is_left = button == MouseButton::Left && !is_taken;
                let pressed_at = std::mem::replace(
                    &mut self.pressed_at,
                    Some(self.pointer).filter(|_| is_left && state.is_pressed()),
                );
                let is_click = is_left && pressed_at.is_some();
                let pick = is_click.then_some(StudioAction::Pick(self.pointer));
                return self
                    .button(button, state.is_pressed(), is_taken)
                    .into_iter()
                    .chain(pick)
                    .collect();
            }
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = (Vec2::new(position.x as f32, position.y as f32) - corner) / size;
                let moved =
                    (pointer - std::mem::replace(&mut self.pointer, pointer)) * size / size.y;
                let Vec2 { x, y } = pointer.clamp(Vec2::ZERO, Vec2::ONE);
                let for_script = (!is_taken || !self.buttons.is_empty())
                    .then_some(StudioAction::Script(Input::MouseMove { x, y }));
                self.pressed_at.take_if(|at| ((pointer - *at) * size).length() > CLICK_SLACK);
                return self
                    .drag(moved, script_takes_mouse)
                    .filter(|_| self.pressed_at.is_none())
                    .map(StudioAction::Camera)
                    .into_iter()
                    .chain(for_script)
                    .collect();
            }
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 50.0,
                };
                return vec![StudioAction::Camera(Gesture::Zoom(notches))];
            }
            _ => {}
        }
        Vec::new()
    }

    /// Whatever comes up while another window has the focus is not reported on every system.
    fn release_all(&mut self) -> Vec<StudioAction> {
        let keys = std::mem::take(&mut self.keys).into_iter();
        let keys = keys.map(|(_, name)| StudioAction::Script(Input::Key { name, pressed: false }));
        let buttons = self.buttons.clone().into_iter();
        keys.chain(buttons.filter_map(|button| self.button(button, false, false))).collect()
    }

    fn key(&mut self, event: &KeyEvent, is_taken: bool) -> Option<StudioAction> {
        if !event.state.is_pressed() {
            let (_, name) =
                self.keys.remove(self.keys.iter().position(|(key, _)| *key == event.physical_key)?);
            return Some(StudioAction::Script(Input::Key { name, pressed: false }));
        }
        let commanded = command(&event.key_without_modifiers(), self.is_shifted);
        match commanded.filter(|_| self.is_commanded).or(shortcut(&event.logical_key)) {
            Some(StudioAction::Step) => Some(StudioAction::Step),
            // A text field has an undo of its own.
            Some(action @ (StudioAction::Undo | StudioAction::Redo)) => {
                (!is_taken).then_some(action)
            }
            // Esc only leaves a text field, or closes a list or a picker. In the console, Tab
            // completes.
            Some(StudioAction::Escape | StudioAction::TogglePanel) | None if is_taken => None,
            _ if event.repeat => None,
            Some(action) => Some(action),
            None => {
                let name = key_name(&event.key_without_modifiers())?;
                self.keys.push((event.physical_key, name.clone()));
                Some(StudioAction::Script(Input::Key { name, pressed: true }))
            }
        }
    }

    fn button(
        &mut self,
        button: MouseButton,
        pressed: bool,
        is_taken: bool,
    ) -> Option<StudioAction> {
        let name = match button {
            MouseButton::Left => "left",
            MouseButton::Right => "right",
            MouseButton::Middle => "middle",
            _ => return None,
        };
        match (pressed, self.buttons.iter().position(|held| *held == button)) {
            (true, None) if !is_taken => self.buttons.push(button),
            (false, Some(index)) => _ = self.buttons.remove(index),
            _ => return None,
        }
        let Vec2 { x, y } = self.pointer.clamp(Vec2::ZERO, Vec2::ONE);
        Some(StudioAction::Script(Input::Mouse { button: name, pressed, x, y }))
    }

    /// The left button is the camera's only if the script has no use for it.
    fn drag(&self, moved: Vec2, script_takes_mouse: bool) -> Option<Gesture> {
        match self.buttons.last()? {
            MouseButton::Left if script_takes_mouse => None,
            button if *button == MouseButton::Middle || self.is_shifted => {
                Some(Gesture::Pan(moved))
            }
            _ => Some(Gesture::Turn(moved)),
        }
    }
}

#[cfg(test)]
mod tests {
    use winit::keyboard::KeyCode;

    use super::*;

    #[test]
    fn losing_the_focus_releases_what_is_held_once() {
        let keys = vec![(KeyCode::KeyW.into(), "w".into())];
        let buttons = vec![MouseButton::Right];
        let mut controls = InputState { keys, buttons, ..InputState::default() };
        let mut leave = || controls.read(&WindowEvent::Focused(false), [Vec2::ONE; 2], false, true);
        assert!(matches!(&leave()[..], [
            StudioAction::Script(Input::Key { name, pressed: false }),
            StudioAction::Script(Input::Mouse { button: "right", pressed: false, .. }),
        ] if name == "w"));
        assert!(leave().is_empty());
    }
}
