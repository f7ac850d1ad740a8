//! The bar along the top: the file, and its history.

use egui::{Button, Ui};

use super::style::ACCENT;
use crate::studio::action::StudioAction;
use crate::studio::workbench::Workbench;

pub fn show(
    ui: &mut Ui,
    bench: &Workbench,
    has_listing: &mut bool,
    actions: &mut Vec<StudioAction>,
) {
    let editor = bench.editor.as_ref().ok();
    let buttons = [
        ("New", "Ctrl+N", true, StudioAction::New),
        ("Save", "Ctrl+S", editor.is_some(), StudioAction::Save),
        ("Save As", "Ctrl+Shift+S", editor.is_some(), StudioAction::SaveAs),
        ("Undo", "Ctrl+Z", editor.is_some_and(|own| own.can_undo()), StudioAction::Undo),
        ("Redo", "Ctrl+Shift+Z", editor.is_some_and(|own| own.can_redo()), StudioAction::Redo),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for (label, keys, is_enabled, action) in buttons {
            let response = ui.add_enabled(is_enabled, Button::new(label)).on_hover_text(keys);
            actions.extend(response.clicked().then_some(action));
        }
        ui.toggle_value(has_listing, "Script")
            .on_hover_text("Its text, with the lines of the selection marked");
        if bench.is_changed() {
            ui.colored_label(ACCENT, "Not saved");
        }
    });
}
