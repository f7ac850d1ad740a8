//! The built-in textures, to choose from by their pictures.

use std::collections::HashMap;

use egui::{Color32, ColorImage, Image, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2};

use crate::lua::thumbnail;
use crate::studio::panel::style::ACCENT;

const SIDE: u8 = 56;

#[derive(Default)]
pub struct Thumbnails(HashMap<String, Option<TextureHandle>>);

fn image(name: &str) -> Option<ColorImage> {
    Some(ColorImage::from_rgba_unmultiplied(
        [SIDE.into(); 2],
        thumbnail(name, SIDE)?.as_flattened(),
    ))
}

impl Thumbnails {
    pub fn choose(&mut self, ui: &mut Ui, chosen: &mut Option<String>, names: &[String]) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = Vec2::splat(2.0);
            for name in names {
                let load = || Some(ui.ctx().load_texture(name, image(name)?, Default::default()));
                let Some(picture) = self.0.entry(name.clone()).or_insert_with(load) else {
                    continue;
                };
                let (rect, response) = ui.allocate_exact_size(Vec2::splat(27.0), Sense::click());
                ui.painter().rect_filled(rect, 3, Color32::BLACK);
                Image::new(&*picture).paint_at(ui, rect.shrink(2.0));
                if chosen.as_ref() == Some(name) || response.hovered() {
                    ui.painter().rect_stroke(rect, 3, Stroke::new(1.5, ACCENT), StrokeKind::Inside);
                }
                let help = format!(
                    "{}. For a picture of your own, drop its file on the window.",
                    name.to_lowercase()
                );
                if response.on_hover_text(help).clicked() {
                    *chosen = Some(name.clone());
                }
            }
        });
    }
}
