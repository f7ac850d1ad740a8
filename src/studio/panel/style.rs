//! The panel's look, and the small widgets that its parts share.

use egui::{Area, Button, Color32, Context, Id, Pos2, Response, RichText, Sense, Ui, Vec2, vec2};

use crate::studio::action::StudioAction;

pub const ACCENT: Color32 = Color32::from_rgb(240, 150, 60);
pub const TROUBLE: Color32 = Color32::from_rgb(255, 130, 120);

pub fn apply(egui: &Context) {
    egui.set_theme(egui::Theme::Dark);
    egui.style_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(22, 24, 30);
        style.visuals.extreme_bg_color = Color32::from_rgb(13, 14, 18);
        style.visuals.selection.bg_fill = Color32::from_rgb(170, 96, 30);
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
    });
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.0).color(ACCENT));
}

pub fn action_button(
    ui: &mut Ui,
    label: &str,
    key: &str,
    action: StudioAction,
    actions: &mut Vec<StudioAction>,
) {
    if ui.add(Button::new(label).min_size(vec2(56.0, 0.0))).on_hover_text(key).clicked() {
        actions.push(action);
    }
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(11.0).color(Color32::from_gray(135)));
}

/// The name at the start of a row, in a column of its own.
pub fn name_label(ui: &mut Ui, name: &str, is_changed: bool) -> egui::Response {
    let text = RichText::new(dps_common::text::escaped_name(name)).color(if is_changed {
        ACCENT
    } else {
        Color32::from_gray(185)
    });
    ui.allocate_ui_with_layout(
        vec2(84.0, 18.0),
        egui::Layout::left_to_right(egui::Align::Center),
        |ui| {
            ui.set_min_width(84.0);
            ui.add(egui::Label::new(text).truncate().sense(egui::Sense::click()))
        },
    )
    .inner
}

/// A spot in the picture that takes the pointer, so that the camera does not.
pub fn hot_spot(egui: &Context, id: Id, center: Pos2, radius: f32) -> Response {
    let size = Vec2::splat(2.0 * radius);
    let area = Area::new(id)
        .fixed_pos(center - size / 2.0)
        .default_size(size)
        .constrain(false)
        .fade_in(false);
    area.show(egui, |ui| ui.allocate_exact_size(size, Sense::click_and_drag()).1).inner
}
