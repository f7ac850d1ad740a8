//! All that makes the selection, in groups of rows.

use dps_common::text::{escaped, escaped_name};
use dps_edit::{Control, Edit, Group, Offers, Role, Row, Sheet};
use egui::collapsing_header::CollapsingState;
use egui::{Align, Color32, Label, Layout, RichText, Sense, Ui, vec2};

use super::controls::{self, menu};
use super::textures::Thumbnails;
use crate::studio::action::StudioAction;
use crate::studio::panel::style::{ACCENT, hint};

const LABEL_WIDTH: f32 = 88.0;

pub fn show(
    ui: &mut Ui,
    sheet: &Sheet,
    offers: &Offers,
    thumbnails: &mut Thumbnails,
    actions: &mut Vec<StudioAction>,
) {
    let entry = &sheet.entry;
    let mut edits = Vec::new();
    // The scroll bar floats over the right edge.
    ui.set_max_width(ui.available_width() - 10.0);
    ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
    ui.spacing_mut().button_padding = vec2(5.0, 2.0);
    if matches!(entry.role, Role::Source | Role::Batch) {
        ui.horizontal(|ui| {
            let thing = entry.thing;
            edits.extend(
                menu(&ui.button("Add force"), &offers.forces).map(|own| Edit::AddForce(thing, own)),
            );
            let solids: Vec<_> =
                offers.shapes.iter().filter(|[name, ..]| name != "NewLine").cloned().collect();
            edits.extend(
                menu(&ui.button("Add collider"), &solids).map(|own| Edit::AddCollider(thing, own)),
            );
            edits.extend(
                menu(&ui.button("Add child"), &offers.children)
                    .map(|own| Edit::AddChild(thing, own)),
            );
        });
    }
    if entry.count > 1 {
        hint(ui, &format!("Its call runs {} times, and a change is for them all.", entry.count));
    }
    for (index, group) in sheet.groups.iter().enumerate() {
        let alike = sheet.groups[..index].iter().filter(|own| own.title == group.title).count();
        let state = CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.id().with((&group.title, alike)),
            group.is_open,
        );
        let mut is_clicked = false;
        let mut header = state.show_header(ui, |ui| {
            let title = RichText::new(escaped_name(&group.title).to_uppercase())
                .size(10.5)
                .extra_letter_spacing(1.0)
                .color(ACCENT);
            let response = ui.add(Label::new(title).truncate().sense(Sense::click()));
            is_clicked = with_help(response, &group.help).clicked();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                buttons(ui, group, entry.thing, offers, &mut edits, actions)
            });
        });
        if is_clicked {
            header.toggle();
        }
        header.body_unindented(|ui| {
            for row in &group.rows {
                ui.push_id(&row.address, |ui| edits.extend(show_row(ui, row, thumbnails)));
            }
        });
    }
    actions.extend(edits.into_iter().map(StudioAction::Edit));
}

fn with_help(response: egui::Response, help: &str) -> egui::Response {
    if help.is_empty() { response } else { response.on_hover_text(help) }
}

/// From the right.
fn buttons(
    ui: &mut Ui,
    group: &Group,
    selected: usize,
    offers: &Offers,
    edits: &mut Vec<Edit>,
    actions: &mut Vec<StudioAction>,
) {
    if let Some(thing) = group.thing {
        edits.extend(ui.small_button("Remove").clicked().then_some(Edit::Delete(thing)));
        actions.extend(
            ui.small_button("Select")
                .on_hover_text("Shows its handles")
                .clicked()
                .then_some(StudioAction::Select(thing)),
        );
    }
    if let Some(shape) = &group.shape {
        let name = offers
            .shapes
            .iter()
            .find(|[name, ..]| name == shape)
            .map_or("Other", |[_, label, _]| label);
        let chosen = menu(&ui.small_button(name).on_hover_text("Another shape"), &offers.shapes);
        edits.extend(
            chosen
                .filter(|own| own != shape)
                .map(|own| Edit::Reshape(group.thing.unwrap_or(selected), own)),
        );
    }
}

fn show_row(ui: &mut Ui, row: &Row, thumbnails: &mut Thumbnails) -> Option<Edit> {
    let mut control = row.control.clone();
    let mut is_reset = false;
    ui.horizontal(|ui| {
        let gray = if row.call.is_some() { 215 } else { 125 };
        let text = RichText::new(escaped_name(&row.label)).color(Color32::from_gray(gray));
        let origin =
            row.line.map_or("The script does not set it.".into(), |line| format!("Line {line}."));
        ui.allocate_ui_with_layout(
            vec2(LABEL_WIDTH, 18.0),
            Layout::left_to_right(Align::Center),
            |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.add_space(if row.is_detail { 10.0 } else { 0.0 });
                let label = ui.add(Label::new(text).truncate().show_tooltip_when_elided(false));
                label.on_hover_text(escaped(format!("{}: {} {origin}", row.label, row.help)));
            },
        );
        controls::inline(ui, row, &mut control);
        if !matches!(control, Control::Absent(_) | Control::Curve(_) | Control::Rows(_)) {
            ui.weak(row.unit);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let reset = egui::Button::new("×").small().frame(false);
            is_reset = row.can_reset
                && ui.add(reset).on_hover_text("Takes it out of the script").clicked();
        });
    });
    ui.add_enabled_ui(row.locks.contains(&false), |ui| {
        controls::below(ui, row, &mut control, thumbnails)
    });
    if let Some(note) = &row.note {
        ui.horizontal(|ui| {
            ui.add_space(LABEL_WIDTH + 4.0);
            let lock = if row.locks.contains(&true) { "🔒 " } else { "" };
            let note = RichText::new(format!("{lock}{}", escaped_name(note)))
                .size(10.5)
                .color(Color32::from_gray(135));
            ui.add(Label::new(note).truncate());
        });
    }
    let address = row.address.clone();
    if is_reset {
        Some(Edit::Reset(address))
    } else {
        (control != row.control).then_some(Edit::Set(address, control))
    }
}
