//! What is asked before changes that are not saved would be lost.

use egui::{Context, Id, Key, Modal};

pub enum UserAnswer {
    Save,
    Discard,
    Cancel,
}

/// `can_save` is false if the script has no file of its own.
pub fn ask(egui: &Context, can_save: bool) -> Option<UserAnswer> {
    let modal = Modal::new(Id::new("unsaved")).show(egui, |ui| {
        ui.heading("Your changes are not saved");
        if !can_save {
            ui.label("This effect is bundled or packed. To keep the values, use Copy as --set.");
        }
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            let mut is_chosen = |label, key, is_enabled| {
                let button = ui.add_enabled(is_enabled, egui::Button::new(label));
                button.clicked() || is_enabled && ui.input(|input| input.key_pressed(key))
            };
            let choices = [
                is_chosen("Save (S)", Key::S, can_save).then_some(UserAnswer::Save),
                is_chosen("Discard (D)", Key::D, true).then_some(UserAnswer::Discard),
                // The studio hears Esc itself, or the press that has asked would also answer.
                ui.button("Cancel (Esc)").clicked().then_some(UserAnswer::Cancel),
            ];
            choices.into_iter().flatten().next()
        })
        .inner
    });
    modal.inner
}
