//! The bundled effects, each with its picture.

use egui::{
    Align2, Color32, ColorImage, FontId, Image, Rect, ScrollArea, Sense, Stroke, StrokeKind,
    TextureHandle, Ui, pos2, vec2,
};

use super::style::ACCENT;
use crate::package::script::Script;
use crate::studio::action::StudioAction;

/// One below the other, in the order of their names. `./dev gallery` renders it.
const THUMBNAILS: &[u8] = include_bytes!("thumbnails.jpg");

#[derive(Default)]
pub struct Gallery(Option<TextureHandle>);

fn thumbnails() -> ColorImage {
    let strip = image::load_from_memory(THUMBNAILS).expect("a test decodes it").into_rgb8();
    ColorImage::from_rgb([strip.width() as usize, strip.height() as usize], &strip)
}

impl Gallery {
    pub fn show(&mut self, ui: &mut Ui, playing: &Script, actions: &mut Vec<StudioAction>) {
        let strip = self.0.get_or_insert_with(|| {
            ui.ctx().load_texture("thumbnails", thumbnails(), egui::TextureOptions::LINEAR)
        });
        let mut names: Vec<_> = Script::bundled_names().collect();
        names.sort_unstable();
        let new = egui::Button::new("New effect").min_size(vec2(ui.available_width(), 26.0));
        actions.extend(ui.add(new).on_hover_text("Ctrl+N").clicked().then_some(StudioAction::New));
        ScrollArea::vertical().show(ui, |ui| {
            for (index, name) in names.iter().enumerate() {
                let (rect, response) = ui.allocate_exact_size(
                    vec2(1.0, 9.0 / 16.0) * ui.available_width(),
                    Sense::click(),
                );
                let [top, bottom] =
                    [0.01, 0.99].map(|part| (index as f32 + part) / names.len() as f32);
                Image::new(&*strip)
                    .uv(Rect::from_min_max(pos2(0.0, top), pos2(1.0, bottom)))
                    .corner_radius(4)
                    .paint_at(ui, rect);
                ui.painter().rect_filled(
                    rect.with_min_y(rect.bottom() - 17.0),
                    4,
                    Color32::from_black_alpha(150),
                );
                ui.painter().text(
                    rect.left_bottom() + vec2(6.0, -2.0),
                    Align2::LEFT_BOTTOM,
                    name,
                    FontId::proportional(12.0),
                    Color32::WHITE,
                );
                let is_playing = playing.name().strip_suffix(".lua") == Some(name);
                if is_playing || response.hovered() {
                    ui.painter().rect_stroke(
                        rect,
                        4,
                        Stroke::new(2.0, if is_playing { ACCENT } else { Color32::GRAY }),
                        StrokeKind::Inside,
                    );
                }
                actions.extend(
                    response
                        .clicked()
                        .then(|| Script::bundled(name))
                        .flatten()
                        .map(|script| StudioAction::Open(script.into())),
                );
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_a_thumbnail_for_each_bundled_effect() {
        let [width, height] = thumbnails().size;
        assert_eq!(height * 16, width * 9 * Script::bundled_names().count(), "run ./dev gallery");
    }
}
