//! The list of layers, and what can be done to the one that is selected.

use dps_common::text::escaped_name;
use dps_edit::{Edit, Entry, Offers, Role};
use egui::{Button, Key, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::controls::menu;
use crate::studio::action::StudioAction;
use crate::studio::panel::style::{heading, hint};

/// What the buttons below the list need.
const FOOT: f32 = 150.0;

#[derive(Default)]
pub struct Layers {
    /// The thing that is being renamed, and its name so far.
    renaming: Option<(usize, String)>,
}

fn wide(ui: &Ui, text: impl Into<RichText>) -> Button<'static> {
    Button::new(text.into()).min_size(vec2(ui.available_width(), 0.0))
}

impl Layers {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        outline: &[Entry],
        selected: &Entry,
        offers: &Offers,
        actions: &mut Vec<StudioAction>,
    ) {
        let starter = menu(&ui.add(wide(ui, "Add layer")), &offers.layers);
        actions.extend(starter.map(Edit::AddLayer).map(StudioAction::Edit));
        let height = (ui.available_height() - FOOT).max(40.0);
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
                for entry in outline {
                    ui.horizontal(|ui| {
                        self.entry(ui, entry, entry.thing == selected.thing, actions)
                    });
                }
                if outline.len() == 1 {
                    hint(ui, "Add a layer to begin.");
                }
            });
        let thing = selected.thing;
        let is_layer = matches!(selected.role, Role::Source | Role::Batch);
        let has_handle = !matches!(selected.role, Role::Scene | Role::Batch);
        egui::Grid::new("layer buttons").spacing([4.0, 4.0]).show(ui, |ui| {
            let button = |ui: &mut Ui, label, is_enabled| {
                ui.add_enabled(is_enabled, Button::new(label).min_size(vec2(66.0, 0.0)).small())
                    .clicked()
            };
            let mut edits = Vec::new();
            edits.extend(button(ui, "Up", is_layer).then_some(Edit::Earlier(thing)));
            edits.extend(button(ui, "Down", is_layer).then_some(Edit::Later(thing)));
            ui.end_row();
            edits.extend(
                button(ui, "Duplicate", selected.role != Role::Scene)
                    .then_some(Edit::Duplicate(thing)),
            );
            if button(ui, "Rename", has_handle && outline.iter().any(|own| own.thing == thing)) {
                self.renaming = Some((thing, selected.name.clone()));
            }
            ui.end_row();
            edits.extend(
                button(ui, "Delete", selected.role != Role::Scene).then_some(Edit::Delete(thing)),
            );
            actions.extend(edits.into_iter().map(StudioAction::Edit));
        });
    }

    fn entry(
        &mut self,
        ui: &mut Ui,
        entry: &Entry,
        is_selected: bool,
        actions: &mut Vec<StudioAction>,
    ) {
        ui.add_space(10.0 * entry.depth.min(4) as f32);
        if matches!(entry.role, Role::Source | Role::Force | Role::Collider) {
            let mut is_on = !entry.is_muted;
            if ui.checkbox(&mut is_on, "").on_hover_text("Off, it is muted").changed() {
                actions.push(StudioAction::Edit(Edit::Mute(entry.thing, !is_on)));
            }
        }
        if let Some((_, name)) = self.renaming.as_mut().filter(|(thing, _)| *thing == entry.thing) {
            let mut field = TextEdit::singleline(name).char_limit(60).show(ui);
            if field.response.lost_focus() {
                let is_wanted =
                    *name != entry.name && !ui.input(|input| input.key_pressed(Key::Escape));
                actions
                    .extend(is_wanted.then(|| {
                        StudioAction::Edit(Edit::Rename(entry.thing, name.trim().into()))
                    }));
                self.renaming = None;
            } else if !field.response.has_focus() {
                field
                    .state
                    .cursor
                    .set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
                field.state.store(ui.ctx(), field.response.id);
                field.response.request_focus();
            }
            return;
        }
        let count = if entry.count > 1 { format!(" ×{}", entry.count) } else { String::new() };
        let label = Button::selectable(
            is_selected,
            (escaped_name(&entry.name) + &count, egui::Atom::grow()),
        );
        let response = ui.add(label.truncate().min_size(vec2(ui.available_width(), 0.0)));
        actions.extend(response.clicked().then_some(StudioAction::Select(entry.thing)));
        if response.double_clicked() && entry.role == Role::Source {
            self.renaming = Some((entry.thing, entry.name.clone()));
        }
    }
}

pub fn camera(ui: &mut Ui, is_held: bool, actions: &mut Vec<StudioAction>) {
    heading(ui, "Camera");
    let keep = ui.add_enabled(is_held, wide(ui, "Set from the view"));
    let keep = keep
        .on_disabled_hover_text("Drag in the picture to orbit, with Shift to pan. Scroll to zoom.");
    actions.extend(keep.clicked().then_some(StudioAction::KeepCamera));
    let reset = ui.add_enabled(is_held, wide(ui, "Reset the view")).on_hover_text("F8");
    actions.extend(reset.clicked().then_some(StudioAction::ReleaseCamera));
}
