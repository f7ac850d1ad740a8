//! The Edit tab: the list of `layers`, the `sheet` of the selection with its `controls` and
//! `textures`, its `track` under the timeline, and its `grips` in the picture. Each only shows what
//! the editor gives, and asks for edits.

mod controls;
mod grips;
mod layers;
mod sheet;
mod textures;
mod track;

use dps_edit::{Address, Control, Entry, Mark, Offers, Refusal, Sheet};
use egui::{Rect, Ui};

pub use self::grips::show as grips;
use self::layers::Layers;
use self::textures::Thumbnails;
use crate::studio::action::StudioAction;
use crate::studio::workbench::Workbench;

/// What the inspector has given.
struct Shown {
    outline: Vec<Entry>,
    sheet: Sheet,
    marks: Vec<Mark>,
    offers: Offers,
}

#[derive(Default)]
pub struct EditTab {
    /// The workbench's version and the selection that `shown` is of.
    seen: Option<(u64, usize)>,
    shown: Option<Result<Shown, Refusal>>,
    layers: Layers,
    thumbnails: Thumbnails,
}

impl EditTab {
    pub fn refresh(&mut self, bench: &Workbench) {
        let editor = bench.editor.as_ref().map_err(Clone::clone);
        let selected = editor.as_ref().map_or(0, |editor| editor.selected());
        if self.seen.replace((bench.version, selected)) != self.seen {
            self.shown =
                Some(editor.and_then(|editor| editor.inspector()).map(|inspector| Shown {
                    outline: inspector.outline(),
                    sheet: inspector.sheet(selected),
                    marks: inspector.marks(selected),
                    offers: inspector.offers(),
                }));
        }
    }

    fn shown(&self) -> Option<&Shown> {
        self.shown.as_ref()?.as_ref().ok()
    }

    pub fn selection(&self) -> Option<&Sheet> {
        self.shown().map(|shown| &shown.sheet)
    }

    /// That of the selection's first texture.
    pub fn texture_address(&self) -> Option<Address> {
        let mut rows = self.shown()?.sheet.groups.iter().flat_map(|group| &group.rows);
        rows.find(|row| matches!(row.control, Control::Texture { .. }))
            .map(|row| row.address.clone())
    }

    pub fn layers(&mut self, ui: &mut Ui, is_camera_held: bool, actions: &mut Vec<StudioAction>) {
        if let Some(Ok(shown)) = &self.shown {
            self.layers.show(ui, &shown.outline, &shown.sheet.entry, &shown.offers, actions);
            layers::camera(ui, is_camera_held, actions);
        }
    }

    pub fn sheet(&mut self, ui: &mut Ui, actions: &mut Vec<StudioAction>) {
        match &self.shown {
            Some(Ok(shown)) => {
                sheet::show(ui, &shown.sheet, &shown.offers, &mut self.thumbnails, actions)
            }
            Some(Err(refusal @ Refusal::Unreadable(_))) => {
                _ = ui.weak(dps_common::text::escaped(refusal.to_string()))
            }
            _ => _ = ui.weak("The script can be edited once it has loaded."),
        }
    }

    /// `ruler` is the timeline's, with the seconds that it spans.
    pub fn track(&self, ui: &mut Ui, ruler: (Rect, f64), actions: &mut Vec<StudioAction>) {
        let selection = self.shown().map(|shown| (&shown.sheet.entry, &shown.marks[..]));
        track::show(ui, selection, ruler, actions);
    }
}
