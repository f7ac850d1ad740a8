//! One script that is being edited: its text, its history and its selection.

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::control::Control;
use crate::document::{Document, Patch};
use crate::edit::{Edit, Outcome};
use crate::history::History;
use crate::inspect::Inspector;
use crate::refusal::{Refusal, Result};
use crate::rewrite::fit::fitted;
use crate::rewrite::literals::Change;
use crate::study::Study;
use crate::study::fields::Address;
use crate::study::things::SCENE;
use crate::trace::Call;
use crate::value::{Value, rounded};

/// It never runs a script. Its owner runs [`Self::bytes`] after each change, and tells it what
/// [`Self::ran`].
pub struct Editor {
    catalog: Arc<Catalog>,
    document: Document,
    /// Of the last text that has run.
    study: Result<Study>,
    /// The values that make the document of the study's text, so that a drag need not wait for each
    /// run. `None` if it differs in another way.
    pending: Option<Vec<(Address, Control)>>,
    history: History,
    selected: usize,
    /// The name of what is to be selected when the text has run.
    wanted: Option<String>,
}

impl Editor {
    /// From a script's file, in any encoding that the engine reads.
    pub fn open(catalog: Arc<Catalog>, bytes: &[u8]) -> Result<Self> {
        Ok(Self {
            catalog,
            document: Document::decode(bytes)?,
            study: Err(Refusal::Stale),
            pending: None,
            history: History::default(),
            selected: SCENE,
            wanted: None,
        })
    }

    /// As its file would hold it.
    pub fn bytes(&self) -> Vec<u8> {
        self.document.encode()
    }

    /// With `\n` for every line end.
    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// Takes what a top level has done. That of a text which has changed since is passed over.
    pub fn ran(&mut self, bytes: &[u8], trace: Vec<Call>) {
        if bytes != self.bytes() {
            return;
        }
        let study = Study::new(self.catalog.clone(), self.document.clone(), trace);
        if let Ok(new) = &study {
            self.selected = self.reselect(new).unwrap_or(SCENE);
        }
        self.study = study;
        self.pending = Some(Vec::new());
        self.wanted = None;
    }

    /// The selection in another study: the nearest thing of the same name, or else the same index.
    fn reselect(&self, new: &Study) -> Option<usize> {
        let old = self.study.as_ref().ok();
        let name = self.wanted.as_ref().or(old.map(|old| &old.things[self.selected].name))?;
        let alike = (0..new.things.len()).filter(|own| new.things[*own].name == *name);
        let is_same_list = old.is_some_and(|old| old.things.len() == new.things.len());
        alike
            .min_by_key(|own| own.abs_diff(self.selected))
            .or(is_same_list.then_some(self.selected))
    }

    /// Whether the text has run as it is now.
    pub fn is_studied(&self) -> bool {
        self.pending.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn inspector(&self) -> Result<Inspector<'_>> {
        let study = self.study.as_ref().map_err(Clone::clone)?;
        Ok(Inspector { study, pending: self.pending.as_deref().unwrap_or_default() })
    }

    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn select(&mut self, thing: usize) {
        if self.study.as_ref().is_ok_and(|study| thing < study.things.len()) {
            self.selected = thing;
        }
    }

    /// Selects what has a handle, or else the first layer of the system that has it.
    pub fn select_handle(&mut self, handle: f64) -> bool {
        let Ok(study) = &self.study else { return false };
        let feeds = |own: &usize| {
            study.things[*own].is_layer()
                && study.wiring(*own).is_some_and(|own| own.system == Some(handle))
        };
        let found = study.made(Some(handle)).or_else(|| (0..study.things.len()).find(feeds));
        found.inspect(|thing| self.selected = *thing).is_some()
    }

    /// Edits are one step of the history until this is called.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn undo(&mut self) {
        let earlier = self.history.undo(self.bytes());
        earlier.iter().flat_map(|bytes| Document::decode(bytes)).for_each(|own| self.show(own));
    }

    pub fn redo(&mut self) {
        let later = self.history.redo(self.bytes());
        later.iter().flat_map(|bytes| Document::decode(bytes)).for_each(|own| self.show(own));
    }

    /// Takes up another text, as one step that can be undone.
    pub fn replace(&mut self, bytes: &[u8]) -> Result<()> {
        let document = Document::decode(bytes)?;
        self.end_gesture();
        self.commit(document)?;
        self.end_gesture();
        Ok(())
    }

    fn show(&mut self, document: Document) {
        let is_studied =
            self.study.as_ref().is_ok_and(|study| study.document.text == document.text);
        self.pending = is_studied.then(Vec::new);
        self.document = document;
    }

    fn commit(&mut self, document: Document) -> Result<()> {
        let (before, after) = (self.bytes(), document.encode());
        Document::decode(&after)?;
        if before != after {
            self.history.record(before);
            self.show(document);
        }
        Ok(())
    }

    /// If it is refused, nothing changes.
    pub fn apply(&mut self, edit: Edit) -> Result<Outcome> {
        if let Edit::Param(name, value) = &edit {
            return self.set_param(name, value);
        }
        let inspector = self.inspector()?;
        let exists = |thing: usize| inspector.study.thing(thing).map(|_| thing);
        let values = match edit {
            Edit::Set(address, control) => vec![(address, control)],
            Edit::Drag(thing, motion, place, view) => {
                inspector.dragged(exists(thing)?, &motion, place, &view)
            }
            Edit::Retime(thing, moment, time) => {
                Vec::from_iter(inspector.retimed(exists(thing)?, moment, time))
            }
            Edit::Camera(eye, target) => return self.set_camera(eye, target),
            other => return self.restructure(other),
        };
        self.set_values(values)
    }

    fn set_values(&mut self, values: Vec<(Address, Control)>) -> Result<Outcome> {
        let study = self.inspector()?.study;
        let mut pending = self.pending.clone().ok_or(Refusal::Stale)?;
        let earlier = pending.len();
        pending.retain(|(address, _)| values.iter().all(|(own, _)| own != address));
        pending.extend(values);
        let mut change = Change::default();
        for (address, control) in &pending {
            if !control.is_sound() || !control.value(&Value::Nil).is_finite() {
                return Err(Refusal::Unsuited("That is not a value that a script can hold"));
            }
            study.set(address, control, &mut change)?;
        }
        let outcome =
            Outcome { spares_assets: study.spares_assets(&change), params: change.params };
        // Two values that both add a call would each add it.
        let has_insertion = change.patches.iter().any(|patch| patch.span.is_empty());
        if has_insertion && earlier > 0 && pending.len() > earlier {
            return Err(Refusal::Stale);
        }
        self.commit(self.patched(study, &change.patches)?)?;
        if !self.is_studied() {
            self.pending = Some(pending);
        }
        Ok(outcome)
    }

    fn patched(&self, study: &Study, patches: &[Patch]) -> Result<Document> {
        let overlap =
            Refusal::Unsuited("One number in the script gives two of these, so they cannot differ");
        Ok(fitted(&study.document, study.document.patched(patches).ok_or(overlap)?))
    }

    /// The study, if it is of the text as it is now.
    fn fresh(&self) -> Result<&Study> {
        Some(self.inspector()?.study).filter(|_| self.is_studied()).ok_or(Refusal::Stale)
    }

    fn set_camera(&mut self, eye: [f64; 3], target: [f64; 3]) -> Result<Outcome> {
        let study = self.fresh()?;
        let [eye, target] =
            [eye, target].map(|point| point.map(|own| rounded(own / 10.0) * 10.0).map(rounded));
        let address = |parameter| Address::new(SCENE, "LookAt", parameter);
        if study.spot(&address("eye"))?.step.is_some() {
            let values = [("eye", eye), ("target", target)];
            return self.set_values(
                values.map(|(name, own)| (address(name), Control::Vector(own.into()))).into(),
            );
        }
        let numbers: Vec<String> =
            eye.iter().chain(&target).map(|own| study.lua(&Value::Number(*own))).collect();
        let patch = study.add_to_scene(&format!("dps.LookAt({})", numbers.join(", ")));
        self.commit(self.patched(study, &[patch])?).map(|()| Outcome::default())
    }

    /// This needs only the text, so it works on one that has not run.
    fn set_param(&mut self, name: &str, value: &Value) -> Result<Outcome> {
        let study = Study::new(self.catalog.clone(), self.document.clone(), Vec::new())?;
        let document = self.patched(&study, &study.set_default(name, value)?)?;
        self.commit(document).map(|()| Outcome { params: vec![name.into()], spares_assets: false })
    }

    fn restructure(&mut self, edit: Edit) -> Result<Outcome> {
        let study = self.fresh()?;
        let selected = &study.things[self.selected];
        let keeping = |patches| (patches, selected.name.clone());
        let (patches, wanted) = match edit {
            Edit::Reset(address) => keeping(study.reset(&address)?),
            Edit::Picture(address, file) => keeping(study.set_picture(&address, &file)?),
            Edit::AddLayer(starter) => study.add_layer(&starter)?,
            Edit::AddForce(layer, function) => keeping(study.add_force(layer, &function)?),
            Edit::AddCollider(layer, function) => keeping(study.add_collider(layer, &function)?),
            Edit::AddChild(layer, starter) => study.add_child(layer, &starter)?,
            Edit::Reshape(thing, function) => keeping(study.reshape(thing, &function)?),
            Edit::Duplicate(layer) => study.duplicate(layer)?,
            Edit::Rename(thing, name) => (study.rename(thing, &name)?, name),
            Edit::Earlier(layer) => keeping(study.reorder(layer, false)?),
            Edit::Later(layer) => keeping(study.reorder(layer, true)?),
            Edit::Mute(thing, is_muted) => keeping(study.mute(thing, is_muted)?),
            Edit::Delete(thing) => keeping(study.delete(thing)?),
            _ => return Err(Refusal::Gone),
        };
        self.commit(self.patched(study, &patches)?)?;
        self.wanted = Some(wanted);
        Ok(Outcome::default())
    }
}
