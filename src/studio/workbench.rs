//! The script as it is being edited, between its file and the player that runs it.

use std::sync::Arc;

use dps_edit::{Catalog, Edit, Editor, Refusal, Value};

use super::recovery::Recovery;
use crate::data::datum::Datum;
use crate::runner::{Loaded, Player};

pub struct Workbench {
    catalog: Arc<Catalog>,
    pub editor: Result<Editor, Refusal>,
    /// What the file held when it was last read or written. `None` until it has loaded.
    pub stored: Option<Arc<[u8]>>,
    pub recovery: Recovery,
    /// It rises whenever what an inspector shows may have changed.
    pub version: u64,
    /// The last run has taken assets from the one before, so a whole one must follow.
    is_sketch: bool,
    is_changed: bool,
    /// The edits of parameters, while there are no others. These can be made again in any text.
    tuning: Option<Vec<Edit>>,
}

/// Another text than the one that is being edited, of which the user must hear.
pub enum Rival {
    /// Another program has saved it.
    Saved(Arc<[u8]>),
    /// A window that has ended left it unsaved.
    Left(Vec<u8>),
}

fn value_of(datum: &Datum) -> Value {
    match datum {
        Datum::Bool(flag) => Value::Bool(*flag),
        Datum::Number(number) => Value::Number(*number),
        Datum::Text(text) => Value::Text(text.clone()),
        other => other.items().map_or(Value::Nil, |items| {
            Value::List(items.iter().map(|own| value_of(own)).collect())
        }),
    }
}

impl Workbench {
    pub fn new() -> Self {
        Self {
            catalog: crate::lua::reference::catalog().into(),
            editor: Err(Refusal::Stale),
            stored: None,
            recovery: Recovery::default(),
            version: 0,
            is_sketch: false,
            is_changed: false,
            tuning: None,
        }
    }

    /// Lets go of the script, and of its unsaved changes.
    pub fn clear(&mut self) {
        (self.editor, self.stored, self.is_changed) = (Err(Refusal::Stale), None, false);
        self.recovery.keep(None);
        self.version += 1;
    }

    /// Whether its text is not what is stored.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// Takes in a run.
    pub fn take(&mut self, loaded: Loaded, player: &mut Player) -> Option<Rival> {
        let stored = loaded.stored.filter(|stored| Some(stored) != self.stored.as_ref());
        let mut rival = None;
        match (stored, &mut self.editor) {
            (None, _) => {}
            (Some(theirs), Ok(editor)) if self.is_changed && *theirs != *editor.bytes() => {
                match self.tuning.clone() {
                    Some(edits) if editor.replace(&theirs).is_ok() => {
                        edits.into_iter().for_each(|edit| _ = editor.apply(edit));
                        player.set_text(&editor.bytes());
                        player.revise(false);
                        self.stored = Some(theirs);
                    }
                    _ => rival = Some(Rival::Saved(theirs)),
                }
            }
            (Some(stored), editor) => {
                if self.stored.is_none() {
                    rival = self
                        .recovery
                        .find(player.script())
                        .filter(|left| **left != *stored)
                        .map(Rival::Left);
                }
                if editor.as_mut().map_or(true, |editor| editor.replace(&stored).is_err()) {
                    *editor = Editor::open(self.catalog.clone(), &stored);
                }
                self.stored = Some(stored);
            }
        }
        if let Ok(editor) = &mut self.editor {
            editor.ran(&loaded.text, loaded.trace);
        }
        self.review(player);
        rival
    }

    /// After the text or the file has changed.
    pub fn review(&mut self, player: &mut Player) {
        let text = self.editor.as_ref().ok().map(Editor::bytes);
        let unsaved = text.filter(|text| self.stored.as_deref() != Some(text));
        self.is_changed = unsaved.is_some();
        if !self.is_changed {
            self.tuning = Some(Vec::new());
        }
        player.has_edits = self.is_changed;
        self.recovery.keep(unsaved.map(|text| (player.script(), text)));
        self.version += 1;
    }

    /// Does something with the editor, and has the player run the text if that has changed.
    /// `work` returns whether that run may take the assets of the last.
    pub fn change(
        &mut self,
        player: &mut Player,
        work: impl FnOnce(&mut Editor, &mut Player) -> Result<bool, Refusal>,
    ) -> Result<(), Refusal> {
        let editor = self.editor.as_mut().map_err(|refusal| refusal.clone())?;
        let before = editor.bytes();
        let spares_assets = work(editor, player)?;
        let after = editor.bytes();
        if after != before {
            player.set_text(&after);
            player.revise(spares_assets);
            self.is_sketch = spares_assets;
            self.tuning = None;
        }
        self.review(player);
        Ok(())
    }

    pub fn apply(&mut self, edit: Edit, player: &mut Player) -> Result<(), Refusal> {
        self.change(player, |editor, player| {
            let outcome = editor.apply(edit)?;
            player.forget_params(&outcome.params);
            Ok(outcome.spares_assets)
        })
    }

    /// While no button is held. `is_inspected` says that the inspector is shown, which needs a run
    /// of the text as it is.
    pub fn settle(&mut self, player: &mut Player, is_inspected: bool) {
        let tuned = player.take_tuned();
        self.write_params(player, |name| tuned.iter().any(|own| own == name));
        let Ok(editor) = &mut self.editor else { return };
        editor.end_gesture();
        if player.is_loading() {
            return;
        }
        let can_run = player.load_error.is_none() && editor.inspector().is_ok();
        let is_behind = is_inspected && can_run && !editor.is_studied();
        if std::mem::take(&mut self.is_sketch) || is_behind {
            player.set_text(&editor.bytes());
            player.revise(false);
        }
    }

    /// Makes the values of some parameters their defaults, where the script has a literal for that.
    /// The effect has them already, so it need not run again.
    pub fn write_params(&mut self, player: &mut Player, is_wanted: impl Fn(&str) -> bool) {
        let wanted = player.shot.params.iter().filter(|param| is_wanted(&param.name));
        let edits: Vec<Edit> = wanted
            .map(|param| Edit::Param(param.name.clone(), value_of(&param.value.datum())))
            .collect();
        for edit in edits {
            let Ok(editor) = &mut self.editor else { return };
            let Ok(outcome) = editor.apply(edit.clone()) else { continue };
            player.forget_params(&outcome.params);
            player.set_text(&editor.bytes());
            self.tuning.iter_mut().for_each(|edits| edits.push(edit.clone()));
            self.review(player);
        }
    }
}
