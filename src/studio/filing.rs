//! Saving, and the questions on the way to it and to anything that would lose a text.

use std::path::Path;
use std::sync::Arc;

use dps_edit::Edit;

use super::action::StudioAction;
use super::file_chooser::FileChooser;
use super::question::{Question, UserAnswer};
use super::workbench::Rival;
use super::{Studio, recovery, save};
use crate::output::Failure;
use crate::package::pack::MAIN_FILE;
use crate::package::script::Script;

impl Studio {
    pub(super) fn has_unsaved_changes(&self) -> bool {
        self.bench.is_changed() || self.player.has_unsaved_values()
    }

    pub(super) fn meet(&mut self, rival: Rival) {
        self.question = Some(match rival {
            Rival::Saved(theirs) => Question::Conflict(theirs),
            Rival::Left(text) => Question::Recover(text),
        });
    }

    pub(super) fn hear(&mut self, answer: UserAnswer) {
        let Some(question) = self.question.take() else { return };
        match (question, answer) {
            (Question::Unsaved(action), UserAnswer::Yes) => self.save(Some(action)),
            (Question::Unsaved(action), UserAnswer::No) => self.carry_out(action),
            (Question::SaveAs(mut chooser, then), UserAnswer::File(path)) => {
                match self.save_as(&path) {
                    Ok(()) => then.into_iter().for_each(|action| self.carry_out(action)),
                    Err(failure) => {
                        chooser.trouble = Some(failure.to_string());
                        self.question = Some(Question::SaveAs(chooser, then));
                    }
                }
            }
            (Question::Conflict(theirs), answer) => {
                self.resolve(theirs, matches!(answer, UserAnswer::Yes))
            }
            (Question::Recover(text), answer) => {
                if matches!(answer, UserAnswer::Yes) {
                    self.replace_text(&text);
                }
                if self.bench.recovery.write().is_ok() {
                    self.bench.recovery.forget_found();
                }
            }
            _ => {}
        }
        self.redraw();
    }

    fn replace_text(&mut self, text: &[u8]) {
        let replaced =
            self.bench.change(&mut self.player, |editor, _| editor.replace(text).map(|()| false));
        replaced.unwrap_or_else(|refusal| self.notices.flash(refusal.to_string()));
    }

    fn resolve(&mut self, theirs: Arc<[u8]>, keeps_mine: bool) {
        let Ok(mine) = self.bench.editor.as_ref().map(|editor| editor.bytes()) else { return };
        let other = if keeps_mine { &theirs[..] } else { &mine };
        self.notices.flash(match recovery::set_aside(self.player.script(), other) {
            Ok(copy) => format!("The other text is in {}", copy.display()),
            Err(cause) => {
                format!("Only Undo has the other text, as no copy can be written: {cause}")
            }
        });
        self.bench.stored = Some(theirs.clone());
        self.replace_text(&theirs);
        if keeps_mine {
            self.replace_text(&mine);
        }
    }

    /// With the values that `--set` has given.
    fn text_to_save(&mut self) -> Result<Vec<u8>, Failure> {
        let changed = self.player.shot.params.iter().filter(|param| param.value != param.default);
        let given: Vec<String> = changed
            .map(|param| param.name.clone())
            .filter(|name| self.player.is_given(name))
            .collect();
        self.bench.write_params(&mut self.player, |name| given.iter().any(|own| own == name));
        let editor =
            self.bench.editor.as_ref().map_err(|refusal| Failure::Other(refusal.to_string()))?;
        Ok(editor.bytes())
    }

    /// `then` is done once it is saved.
    pub(super) fn save(&mut self, then: Option<StudioAction>) {
        let Some(path) = save::writable(self.player.script()).map(Path::to_owned) else {
            return self.question =
                Some(Question::SaveAs(FileChooser::new(self.player.script()), then));
        };
        let stored = self.bench.stored.clone().unwrap_or_default();
        match self.text_to_save().and_then(|text| Ok((save::save(&path, &stored, &text)?, text))) {
            Ok((None, text)) => {
                self.have_saved(self.player.script().refreshed(), text);
                if let Some(action) = then.filter(|_| !self.has_unsaved_changes()) {
                    self.carry_out(action);
                }
            }
            Ok((Some(theirs), _)) => self.question = Some(Question::Conflict(theirs)),
            Err(failure) => {
                failure.report();
                let mut chooser = FileChooser::new(self.player.script());
                chooser.trouble = Some(format!("Not saved: {failure}"));
                self.question = Some(Question::SaveAs(chooser, then));
            }
        }
    }

    fn save_as(&mut self, path: &Path) -> Result<(), Failure> {
        let text = self.text_to_save()?;
        let old = self.player.script();
        save::save_as(old, path, &text)?;
        let mut script = old.named_mod_folders().fold(Script::at(path), Script::with_mods);
        script.without.clone_from(&old.without);
        self.have_saved(script, text);
        Ok(())
    }

    fn have_saved(&mut self, mut script: Script, text: Vec<u8>) {
        script.draft = None;
        let saved = format!("Saved {}", script.name());
        self.bench.stored = Some(text.into());
        self.player.move_to(script);
        self.bench.review(&mut self.player);
        self.notices.flash(match self.player.has_unsaved_values() {
            true => format!("{saved}, but for the parameters that have no literal default in it"),
            false => saved,
        });
    }

    /// A picture becomes the selected layer's texture, and anything else is opened.
    pub(super) fn take_dropped(&mut self, file: &Path) {
        if !image::ImageFormat::from_path(file).is_ok_and(|format| format.reading_enabled()) {
            let script =
                Script::at(&if file.is_dir() { file.join(MAIN_FILE) } else { file.into() });
            return self.act(StudioAction::Open(script.into()));
        }
        let Some(address) = self.panel.texture_address() else {
            return self.notices.flash("To use a picture, select a layer under Edit first".into());
        };
        let Some(script) = self.player.script().own_file() else {
            return self
                .notices
                .flash("Save the effect first, so that the picture has a folder to go to".into());
        };
        match save::bring_in(script, file) {
            Ok(name) => self.act(StudioAction::Edit(Edit::Picture(address, name))),
            Err(failure) => self.notices.flash(failure.to_string()),
        }
    }
}
