//! The place and the name for Save As.

use std::path::{Path, PathBuf};

use dps_common::text::{escaped, escaped_name};
use egui::{Key, RichText, ScrollArea, TextEdit, Ui};

use super::panel::style::{TROUBLE, hint};
use crate::package::script::Script;

const MOST_FOLDERS: usize = 500;

pub struct FileChooser {
    folder: PathBuf,
    /// The folders in that.
    inner: Vec<PathBuf>,
    /// It may be a path, from the folder or from the root.
    name: String,
    is_new: bool,
    /// Why the last try has failed.
    pub trouble: Option<String>,
}

impl FileChooser {
    pub fn new(script: &Script) -> Self {
        let beside = script.path().and_then(Path::parent).map(Path::to_owned);
        let folder = beside.or(std::env::current_dir().ok()).unwrap_or_default();
        let name = script
            .own_file()
            .map_or(format!("{}.lua", script.effect_name()), |_| script.name().into());
        let mut chooser =
            Self { folder: PathBuf::new(), inner: Vec::new(), name, is_new: true, trouble: None };
        chooser.enter(folder);
        chooser
    }

    fn enter(&mut self, folder: PathBuf) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        self.inner = shown
            .map(|entry| entry.path())
            .filter(|path| path.is_dir())
            .take(MOST_FOLDERS)
            .collect();
        self.inner.sort();
        self.folder = folder;
    }

    fn path(&self) -> PathBuf {
        let name = self.name.trim();
        self.folder.join(if name.ends_with(".lua") { name.into() } else { format!("{name}.lua") })
    }

    /// Returns the file, once it is chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<PathBuf> {
        ui.set_width(380.0);
        ui.add(
            egui::Label::new(escaped_name(self.folder.as_os_str().as_encoded_bytes())).truncate(),
        );
        let mut entered = None;
        ScrollArea::vertical()
            .max_height(150.0)
            .min_scrolled_height(150.0)
            .auto_shrink(false)
            .show(ui, |ui| {
                let up = self.folder.parent().map(|parent| ("..".into(), parent));
                let name = |path: &Path| {
                    escaped_name(path.file_name().unwrap_or_default().as_encoded_bytes())
                };
                for (name, path) in
                    up.into_iter().chain(self.inner.iter().map(|own| (name(own), &**own)))
                {
                    if ui.selectable_label(false, format!("{name}/")).clicked() {
                        entered = Some(path.to_owned());
                    }
                }
            });
        entered.into_iter().for_each(|folder| self.enter(folder));
        let mut field = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
        if std::mem::take(&mut self.is_new) {
            let stem = self.name.trim_end_matches(".lua").chars().count();
            let [start, end] = [0, stem].map(egui::text::CCursor::new);
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
            field.state.store(ui.ctx(), field.response.id);
            field.response.request_focus();
        }
        match &self.trouble {
            Some(trouble) => _ = ui.label(RichText::new(escaped(trouble)).color(TROUBLE)),
            None => hint(
                ui,
                "The files that the effect reads are copied with it. A new folder is made if you name one.",
            ),
        }
        let path = self.path();
        let is_named = path.file_stem().is_some_and(|stem| stem != ".lua");
        // Enter alone replaces nothing.
        let is_entered = field.response.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !path.exists();
        let button =
            egui::Button::new(if path.exists() { "Save, and replace the file" } else { "Save" });
        (ui.add_enabled(is_named, button).clicked() || is_named && is_entered).then_some(path)
    }
}
