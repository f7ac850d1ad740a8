//! What is shown over the picture whether or not the panel is open: errors and a line of status.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use dps_common::text::{escaped, escaped_name};
use egui::{Align2, Color32, Context, Frame, RichText};

use crate::lua::options::{Message, Options};
use crate::package::script_error::ScriptError;
use crate::runner::Player;

const KEPT_LINES: usize = 200;
const FLASH: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    Output,
    Typed,
    Warning,
    Error,
}

#[derive(Default)]
pub struct NoticeLog {
    /// For the console.
    pub lines: VecDeque<(String, LineKind)>,
    /// Each with its title.
    failures: Vec<(String, ScriptError)>,
}

impl NoticeLog {
    pub fn add(&mut self, line: &[u8], kind: LineKind) {
        self.lines.push_back((escaped(&line[..line.len().min(800)]), kind));
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }

    fn fail(&mut self, title: String, error: &ScriptError) {
        // An effect that loops meets the same failure in every round.
        if self.failures.iter().all(|(known, _)| *known != title) {
            self.failures.push((title, error.clone()));
        }
    }
}

pub struct Notices {
    log: Arc<Mutex<NoticeLog>>,
    flash: Option<(String, Instant)>,
    pub render_error: Option<ScriptError>,
}

fn lock(log: &Mutex<NoticeLog>) -> MutexGuard<'_, NoticeLog> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Notices {
    /// Listens in on an effect's messages, which still go where they went.
    pub fn listening(options: &mut Options) -> Self {
        let log = Arc::<Mutex<NoticeLog>>::default();
        let forward = options.on_message.clone();
        let shared = log.clone();
        options.on_message = Arc::new(move |message| {
            let mut log = lock(&shared);
            match &message {
                Message::Print(line) => log.add(line, LineKind::Output),
                Message::Warning(warning) => log.add(warning.as_bytes(), LineKind::Warning),
                Message::ModFailed(name, error) => {
                    log.fail(format!("The mod '{}' was taken out", escaped_name(name)), error)
                }
                Message::InstanceFailed(name, error) => log
                    .fail(format!("An instance of '{}' was taken out", escaped_name(name)), error),
            }

            drop(log);
            forward(message);
        });
        Self { log, flash: None, render_error: None }
    }

    pub fn log(&self) -> MutexGuard<'_, NoticeLog> {
        lock(&self.log)
    }

    pub fn clear_failures(&self) {
        self.log().failures.clear();
    }

    pub fn flash(&mut self, text: String) {
        self.flash = Some((escaped_name(text), Instant::now() + FLASH));
    }

    pub fn expiry(&self) -> Option<Instant> {
        self.flash.as_ref().map(|(_, until)| *until)
    }

    /// Whether a flash has just ended.
    pub fn take_expired(&mut self) -> bool {
        self.flash.take_if(|(_, until)| *until <= Instant::now()).is_some()
    }

    pub fn show(&self, egui: &Context, player: &Player, is_panel_open: bool) {
        let hint = if player.is_paused() {
            "Paused. F6 plays, Tab shows the panel"
        } else {
            "Tab shows the panel"
        };
        if let Some(status) =
            self.flash.as_ref().map(|(text, _)| &**text).or((!is_panel_open).then_some(hint))
        {
            let room = egui.available_rect().shrink(10.0);
            let painter = egui.layer_painter(egui::LayerId::background());
            let color = if self.flash.is_some() { Color32::WHITE } else { Color32::from_gray(120) };
            let text = painter.layout(
                status.into(),
                egui::FontId::proportional(12.0),
                color,
                room.width(),
            );
            let rect = Align2::LEFT_BOTTOM.anchor_size(room.left_bottom(), text.size());
            if self.flash.is_some() {
                painter.rect_filled(rect.expand(6.0), 4, Color32::from_black_alpha(210));
            }
            painter.galley(rect.min, text, color);
        }
        let log = self.log();
        let mods = log.failures.iter().map(|(title, error)| (title.clone(), error));
        let not_loaded = match player.has_edits {
            true => "This change did not load. Ctrl+Z undoes it",
            false => "This save did not load",
        };
        let own = [
            (not_loaded, &player.load_error),
            ("The effect has stopped, until it is changed or saved", &player.run_error),
            ("Drawing failed", &self.render_error),
        ];
        let errors: Vec<_> = own
            .into_iter()
            .filter_map(|(title, error)| Some((title.to_owned(), error.as_ref()?)))
            .chain(mods)
            .take(3)
            .collect();
        if errors.is_empty() {
            return;
        }
        let room = egui.available_rect().shrink(12.0);
        egui::Area::new("errors".into())
            .fixed_pos(room.min)
            .interactable(false)
            .fade_in(false)
            .show(egui, |ui| {
                for (title, error) in errors {
                    let card = Frame::new()
                        .fill(Color32::from_rgba_unmultiplied(38, 14, 18, 235))
                        .corner_radius(6)
                        .inner_margin(12);
                    card.show(ui, |ui| {
                        ui.set_width((room.width() - 24.0).clamp(1.0, 720.0));
                        ui.label(
                            RichText::new(title).color(Color32::from_rgb(255, 130, 120)).strong(),
                        );
                        ui.label(
                            RichText::new(escaped(
                                error.message.chars().take(600).collect::<String>(),
                            ))
                            .monospace()
                            .color(Color32::WHITE),
                        );
                        if let Some((number, text)) = &error.line {
                            ui.label(
                                RichText::new(format!("{number:>4} | {}", escaped(text.trim())))
                                    .monospace()
                                    .color(Color32::from_rgb(255, 214, 130)),
                            );
                        }
                        if !error.traceback.is_empty() {
                            ui.label(
                                RichText::new(escaped(
                                    error.traceback[..error.traceback.len().min(6)].join("\n"),
                                ))
                                .monospace()
                                .weak(),
                            );
                        }
                    });
                }
            });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_in_the_output_are_spelt_out() {
        let mut options = Options { on_message: Arc::new(drop), ..Options::default() };
        let notices = Notices::listening(&mut options);
        (options.on_message)(Message::Print(b"a\x1b[2J\tb"[..].into()));
        (options.on_message)(Message::Warning("\u{7}".into()));
        let want = [
            ("a\\u{1b}[2J\tb".to_owned(), LineKind::Output),
            ("\\u{7}".to_owned(), LineKind::Warning),
        ];
        assert_eq!(notices.log().lines, want);
    }
}
