//! What the effect has printed, and a line of Lua that runs in it.

use std::sync::LazyLock;

use dps_common::text::escaped_name;
use egui::text::{CCursor, CCursorRange};
use egui::{Color32, Id, Key, Modifiers, RichText, ScrollArea, TextEdit, Ui};

use super::style::{ACCENT, TROUBLE};
use crate::lua::reference;
use crate::runner::{Command, Player};
use crate::studio::notices::{LineKind, Notices};

const MOST_OFFERED: usize = 8;
static DECLARED: LazyLock<Vec<(String, String)>> = LazyLock::new(reference::completions);

#[derive(Default)]
pub struct Console {
    line: String,
    history: Vec<String>,
    /// How far back in it the line is from.
    back: usize,
    pub wants_focus: bool,
    /// What was typed after Enter within one frame, and so belongs to the next line.
    typed_ahead: Vec<egui::Event>,
}

/// The name that a line ends in, and the names that start with it in any letter case, each with its
/// parameters.
fn completions<'a>(line: &'a str, published: &[&'a str]) -> (&'a str, Vec<(&'a str, &'a str)>) {
    let word = &line
        [line.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._".contains(c)).len()..];
    let all = published
        .iter()
        .map(|name| (*name, ""))
        .chain(DECLARED.iter().map(|(name, parameters)| (&**name, &**parameters)));
    (
        word,
        all.filter(|(name, _)| {
            !word.is_empty()
                && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        })
        .collect(),
    )
}

/// Goes on with the line's last name for as long as all that it may be agree.
fn complete(line: &str, published: &[&str]) -> String {
    let (word, found) = completions(line, published);
    let Some((first, _)) = found.first() else { return line.into() };
    let agree = |&length: &usize| {
        first.is_char_boundary(length)
            && found.iter().all(|(other, _)| {
                other
                    .get(..length)
                    .is_some_and(|start| start.eq_ignore_ascii_case(&first[..length]))
            })
    };
    format!(
        "{}{}",
        &line[..line.len() - word.len()],
        &first[..(word.len()..=first.len()).rfind(agree).unwrap_or(word.len())]
    )
}

impl Console {
    pub fn id() -> Id {
        Id::new("console line")
    }

    pub fn show(&mut self, ui: &mut Ui, player: &mut Player, notices: &Notices) {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.set_min_height(ui.available_height());
        let output = ScrollArea::vertical()
            .max_height((ui.available_height() - 42.0).max(0.0))
            .min_scrolled_height(0.0)
            .auto_shrink(false)
            .stick_to_bottom(true);
        output.show(ui, |ui| {
            for (line, kind) in &notices.log().lines {
                let color = match kind {
                    LineKind::Output => Color32::from_gray(195),
                    LineKind::Typed => Color32::from_gray(120),
                    LineKind::Warning => ACCENT,
                    LineKind::Error => TROUBLE,
                };
                ui.label(RichText::new(line).monospace().color(color));
            }
        });

        let published: Vec<_> = player
            .shot
            .outline
            .iter()
            .flat_map(|outline| outline.names.keys())
            .map(|name| &**name)
            .collect();
        let has_focus = ui.memory(|memory| memory.has_focus(Self::id()));
        let is_entered = has_focus && self.take_enter(ui);
        if has_focus {
            self.take_keys(ui, &published);
        }
        let field = TextEdit::singleline(&mut self.line)
            .id(Self::id())
            .code_editor()
            .return_key(None)
            .desired_width(f32::INFINITY)
            .hint_text("Lua, such as dps.Get(dps.Each(air)())   Tab completes; Up and Down recall");
        let response = ui.add(field);
        let (word, mut found) = completions(&self.line, &published);
        // Within a call, its parameters are of more use than nothing.
        if let Some((call, _)) =
            self.line.rsplit_once('(').filter(|_| found.is_empty() || word.is_empty())
        {
            let (name, all) = completions(call, &[]);
            found = all.into_iter().filter(|(other, _)| *other == name).collect();
        }
        let offers: Vec<_> = found
            .iter()
            .take(MOST_OFFERED)
            .map(|(name, parameters)| {
                format!("{name}{}", if found.len() < 3 { parameters } else { "" })
            })
            .collect();
        ui.add(
            egui::Label::new(
                RichText::new(escaped_name(offers.join("   "))).monospace().size(11.0).weak(),
            )
            .truncate(),
        );

        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        if is_entered && !self.line.trim().is_empty() {
            let line = std::mem::take(&mut self.line);
            notices.log().add(format!("> {line}").as_bytes(), LineKind::Typed);
            self.history.retain(|earlier| *earlier != line);
            self.history.push(line.clone());
            self.back = 0;
            player.send(Command::Evaluate(line));
        }
    }

    fn take_enter(&mut self, ui: &Ui) -> bool {
        let is_enter = |event: &egui::Event| {
            matches!(event, egui::Event::Key { key: Key::Enter, pressed: true, .. })
        };
        let is_entered = ui.input_mut(|input| {
            input.events.splice(..0, self.typed_ahead.drain(..));
            let enter = input.events.iter().position(is_enter);
            enter.inspect(|enter| self.typed_ahead = input.events.split_off(enter + 1)).is_some()
        });
        if is_entered {
            ui.ctx().request_repaint();
        }
        is_entered
    }

    fn take_keys(&mut self, ui: &Ui, published: &[&str]) {
        let [up, down, tab] = [Key::ArrowUp, Key::ArrowDown, Key::Tab]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        if up + down > 0 {
            self.back = (self.back + up).saturating_sub(down).min(self.history.len());
            self.line =
                self.history.get(self.history.len() - self.back).cloned().unwrap_or_default();
        } else if tab > 0 {
            self.line = complete(&self.line, published);
        } else {
            return;
        }
        let mut state = TextEdit::load_state(ui.ctx(), Self::id()).unwrap_or_default();
        state
            .cursor
            .set_char_range(Some(CCursorRange::one(CCursor::new(self.line.chars().count()))));
        state.store(ui.ctx(), Self::id());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_completed_as_far_as_it_is_certain() {
        let completed = ["x = dps.newturb", "dps.NewGrav", "é(spa", "nothing", ""]
            .map(|line| complete(line, &["sparks"]));
        assert_eq!(
            completed,
            ["x = dps.NewTurbulence", "dps.NewGravit", "é(sparks", "nothing", ""]
        );
    }
}
