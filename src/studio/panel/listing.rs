//! The script's text, with the selection's lines marked.

use dps_common::text::escaped;
use dps_edit::Sheet;
use egui::{Color32, Label, RichText, ScrollArea, TextStyle, Ui};

use super::style::ACCENT;

const LONGEST_LINE: usize = 400;

#[derive(Default)]
pub struct Listing {
    /// What was last shown: the text, and the selection.
    text: String,
    thing: Option<usize>,
}

impl Listing {
    /// It scrolls to a line that has changed, or else to a new selection.
    pub fn show(&mut self, ui: &mut Ui, text: &str, selection: Option<&Sheet>) {
        let marked = selection.map_or(&[][..], |sheet| &sheet.lines);
        let thing = selection.map(|sheet| sheet.entry.thing);
        let is_new = std::mem::replace(&mut self.thing, thing) != thing;
        let mut goal = selection.and_then(|sheet| sheet.line).filter(|_| is_new);
        if self.text != text {
            goal = self.text.lines().zip(text.lines()).position(|(old, new)| old != new).or(goal);
            self.text = text.into();
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.text_style_height(&TextStyle::Monospace);
        let mut area = ScrollArea::both().auto_shrink(false);
        if let Some(line) = goal {
            area = area.vertical_scroll_offset(line.saturating_sub(6) as f32 * height);
        }
        area.show_rows(ui, height, text.lines().count(), |ui, shown| {
            for (index, line) in text.lines().enumerate().take(shown.end).skip(shown.start) {
                let is_marked = marked.binary_search(&(index + 1)).is_ok();
                if is_marked {
                    let band = ui.available_rect_before_wrap();
                    let band = egui::Rect::from_x_y_ranges(
                        ui.clip_rect().x_range(),
                        band.top()..=band.top() + height,
                    );
                    ui.painter().rect_filled(band, 0, ACCENT.gamma_multiply(0.16));
                }
                let gray = match is_marked {
                    true => 240,
                    false if line.trim_start().starts_with("--") => 110,
                    false => 165,
                };
                let line = escaped(line.chars().take(LONGEST_LINE).collect::<String>());
                let line = RichText::new(format!("{:>4}  {line}", index + 1)).monospace();
                ui.add(Label::new(line.color(Color32::from_gray(gray))).extend());
            }
        });
    }
}
