//! What is asked before a text would be lost.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, Id, Key, Modal, Ui};

use super::action::StudioAction;
use super::file_chooser::FileChooser;

pub enum Question {
    /// The action would lose changes.
    Unsaved(StudioAction),
    /// With what is to be done after it.
    SaveAs(FileChooser, Option<StudioAction>),
    /// Another program has saved this, while there are changes here too.
    Conflict(Arc<[u8]>),
    /// A window that has ended left this unsaved.
    Recover(Vec<u8>),
}

pub enum UserAnswer {
    /// Save; keep mine; restore.
    Yes,
    No,
    File(PathBuf),
    Cancel,
}

fn choose(ui: &mut Ui, [yes, no]: [(&str, Key); 2], has_cancel: bool) -> Option<UserAnswer> {
    ui.add_space(8.0);
    let answers = ui.horizontal(|ui| {
        let mut is_chosen = |(label, key): (&str, Key)| {
            let is_pressed = ui.input(|input| input.key_pressed(key) && input.modifiers.is_none());
            ui.button(format!("{label} ({})", key.name())).clicked() || is_pressed
        };
        [
            is_chosen(yes).then_some(UserAnswer::Yes),
            is_chosen(no).then_some(UserAnswer::No),
            // The studio hears Esc itself, or the press that has asked would also answer.
            (has_cancel && ui.button("Cancel (Esc)").clicked()).then_some(UserAnswer::Cancel),
        ]
    });
    answers.inner.into_iter().flatten().next()
}

impl Question {
    pub fn can_be_cancelled(&self) -> bool {
        matches!(self, Self::Unsaved(_) | Self::SaveAs(..))
    }

    pub fn ask(&mut self, egui: &Context) -> Option<UserAnswer> {
        let id = Id::new(std::mem::discriminant(self));
        let modal = Modal::new(id).show(egui, |ui| match self {
            Self::Unsaved(_) => {
                ui.heading("Your changes are not saved");
                choose(ui, [("Save", Key::S), ("Discard", Key::D)], true)
            }
            Self::SaveAs(chooser, _) => {
                ui.heading("Save As");
                let chosen = chooser.show(ui).map(UserAnswer::File);
                chosen.or(ui.button("Cancel (Esc)").clicked().then_some(UserAnswer::Cancel))
            }
            Self::Conflict(_) => {
                ui.heading("Another program has saved this script");
                ui.label("You have unsaved changes here too. Undo leads to the one that you do not choose, and a copy of it is kept.");
                choose(ui, [("Keep mine", Key::K), ("Take the file's", Key::T)], false)
            }
            Self::Recover(_) => {
                ui.heading("This effect has changes that were never saved");
                ui.label("The window that had them was closed by force.");
                choose(ui, [("Restore them", Key::R), ("Discard them", Key::D)], false)
            }
        });
        modal.inner
    }
}
