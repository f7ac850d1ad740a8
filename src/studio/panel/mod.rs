//! The panel. Along the top is the `toolbar`, along the bottom are the `timeline`, the `console` and
//! the `listing` of the script, and at the left is the `gallery`. At the right is a tab each for
//! `edit`, `params`, `systems` with `statistics`, `mods` and `export`. They are made of the controls
//! in `values` and `curves`, in one `style`.

mod console;
mod curves;
mod edit;
mod export;
mod gallery;
mod listing;
mod mods;
mod params;
mod statistics;
pub mod style;
mod systems;
mod timeline;
mod toolbar;
mod values;

use std::time::{Duration, Instant};

use dps_common::text::escaped_name;
use egui::{Color32, Context, RichText, ScrollArea, SidePanel, TopBottomPanel, Ui};

use self::console::Console;
use self::edit::EditTab;
use self::export::ExportTab;
pub use self::export::Exporter;
use self::gallery::Gallery;
use self::listing::Listing;
use self::statistics::Statistics;
use self::style::{action_button, heading, hint};
use self::systems::Systems;
use super::action::StudioAction;
use super::notices::Notices;
use super::workbench::Workbench;
use crate::frame::orbit::Orbit;
use crate::render::Background;
use crate::runner::{Player, Shot};

const BACKGROUNDS: [(&str, Background); 3] = [
    ("Its own", Background::Own),
    ("Checks", Background::Squares([0.4, 0.6])),
    ("Light", Background::Squares([0.9, 0.9])),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tab {
    Edit,
    Tune,
    Systems,
    Mods,
    Export,
}

pub struct Panel {
    pub is_open: bool,
    pub draw_time: Duration,
    pub background: Background,
    /// When an export's progress is to be shown again.
    pub next_look: Option<Instant>,
    tab: Tab,
    pub has_console: bool,
    /// The furthest tick so far.
    furthest: u64,
    last_tick: u64,
    gallery: Option<Gallery>,
    console: Console,
    has_listing: bool,
    listing: Listing,
    edit: EditTab,
    statistics: Statistics,
    systems: Systems,
    export: ExportTab,
}

/// Whether keys go to the console, which has a use for Tab.
pub fn is_typing(egui: &Context) -> bool {
    egui.memory(|memory| memory.has_focus(Console::id()))
}

impl Panel {
    pub fn new(has_gallery: bool, exporter: Exporter) -> Self {
        Self {
            next_look: None,
            is_open: Default::default(),
            draw_time: Default::default(),
            background: Default::default(),
            tab: Tab::Tune,
            has_console: Default::default(),
            furthest: Default::default(),
            last_tick: 0,
            gallery: has_gallery.then(Gallery::default),
            console: Default::default(),
            has_listing: false,
            listing: Default::default(),
            edit: Default::default(),
            statistics: Default::default(),
            systems: Default::default(),
            export: ExportTab::new(exporter),
        }
    }

    pub fn show_editor(&mut self) {
        (self.is_open, self.tab) = (true, Tab::Edit);
    }

    pub fn is_editing(&self) -> bool {
        self.is_open && self.tab == Tab::Edit
    }

    /// Where a picture that is dropped would go.
    pub fn texture_address(&self) -> Option<dps_edit::Address> {
        self.edit.texture_address().filter(|_| self.is_editing())
    }

    pub fn is_due(&mut self, now: Instant) -> bool {
        self.next_look.take_if(|due| *due <= now).is_some()
    }

    pub fn measure(&mut self, shot: &Shot, is_paused: bool) {
        self.statistics.measure(shot, self.draw_time);
        self.systems.measure(shot);
        // A restart begins a short timeline again, and a seek keeps the long one.
        if shot.ticks < self.last_tick && !is_paused {
            self.furthest = 0;
        }
        self.last_tick = shot.ticks;
        self.furthest = self.furthest.max(shot.ticks);
    }

    pub fn show(
        &mut self,
        egui: &Context,
        player: &mut Player,
        bench: &Workbench,
        notices: &Notices,
        orbit: &Orbit,
        actions: &mut Vec<StudioAction>,
    ) {
        let margins = egui::Frame::side_top_panel(&egui.style()).inner_margin(10);
        let is_editing = self.is_editing();
        if is_editing || self.is_open && self.has_listing {
            self.edit.refresh(bench);
        }
        if let Some(gallery) = self.gallery.as_mut().filter(|_| !is_editing) {
            SidePanel::left("gallery")
                .frame(margins)
                .resizable(false)
                .exact_width(156.0)
                .show(egui, |ui| gallery.show(ui, player.script(), actions));
        }
        player.ask_for_outlines(
            self.is_open && (self.has_console || matches!(self.tab, Tab::Systems | Tab::Mods)),
        );
        if !self.is_open {
            return;
        }
        TopBottomPanel::bottom("timeline").frame(margins).show(egui, |ui| {
            let ruler = ui.horizontal(|ui| {
                self.console.wants_focus |=
                    ui.toggle_value(&mut self.has_console, "Console").clicked() && self.has_console;
                ui.separator();
                timeline::show(ui, player, self.furthest, actions)
            });
            if is_editing {
                self.edit.track(ui, ruler.inner, actions);
            }
        });
        SidePanel::right("side")
            .frame(margins)
            .resizable(false)
            .exact_width(320.0)
            .show(egui, |ui| self.side(ui, player, orbit, actions));
        TopBottomPanel::top("toolbar")
            .frame(margins.inner_margin(6))
            .show(egui, |ui| toolbar::show(ui, bench, &mut self.has_listing, actions));
        if is_editing {
            let layers =
                SidePanel::left("layers").frame(margins).resizable(false).exact_width(164.0);
            layers.show(egui, |ui| self.edit.layers(ui, orbit.is_held(), actions));
        }
        if let Some(editor) = bench.editor.as_ref().ok().filter(|_| self.has_listing) {
            let pane = TopBottomPanel::bottom("listing").frame(margins).resizable(true);
            pane.default_height(190.0)
                .min_height(60.0)
                .show(egui, |ui| self.listing.show(ui, editor.text(), self.edit.selection()));
        }
        if self.has_console {
            TopBottomPanel::bottom("console")
                .frame(margins)
                .resizable(true)
                .default_height(170.0)
                .min_height(90.0)
                .show(egui, |ui| self.console.show(ui, player, notices));
        }
        let camera = player.shot.frame.stage.camera;
        let (picture, camera) = (egui.available_rect(), orbit.over(camera).unwrap_or(camera));
        match self.tab {
            _ if !picture.shrink(4.0).is_positive() => {}
            Tab::Tune => params::handles(egui, player, picture, camera),
            Tab::Edit => edit::grips(egui, bench, picture, camera, actions),
            _ => {}
        }
    }

    fn side(
        &mut self,
        ui: &mut Ui,
        player: &mut Player,
        orbit: &Orbit,
        actions: &mut Vec<StudioAction>,
    ) {
        ui.add(
            egui::Label::new(
                RichText::new(escaped_name(player.script().name()))
                    .size(17.0)
                    .color(Color32::WHITE),
            )
            .truncate(),
        );
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            [Tab::Edit, Tab::Tune, Tab::Systems, Tab::Mods, Tab::Export]
                .map(|tab| ui.selectable_value(&mut self.tab, tab, format!("{tab:?}")))
        });
        ui.separator();
        ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self
            .tab
        {
            Tab::Edit => self.edit.sheet(ui, actions),
            Tab::Tune => {
                params::show(ui, player);
                heading(ui, "View");
                self.view(ui, player, orbit.is_held(), actions);
                heading(ui, "Performance");
                self.statistics.show(ui, &player.shot);
            }
            Tab::Systems => self.systems.show(ui, player),
            Tab::Mods => mods::show(ui, player),
            Tab::Export => {
                self.export.show(ui, player);
                self.next_look =
                    self.export.is_running().then(|| Instant::now() + Duration::from_millis(100));
            }
        });
    }

    fn view(
        &mut self,
        ui: &mut Ui,
        player: &mut Player,
        is_camera_held: bool,
        actions: &mut Vec<StudioAction>,
    ) {
        let mut overlay = player.overlay();
        ui.horizontal(|ui| {
            ui.checkbox(&mut overlay.grid, "Grid");
            let legend =
                "Green: sources. Blue: colliders. Yellow: avoided. Red: killers. Violet: forces.";
            ui.checkbox(&mut overlay.shapes, "Objects and forces").on_hover_text(legend);
        });
        player.set_overlay(overlay);
        ui.horizontal(|ui| {
            ui.label("Background");
            BACKGROUNDS.map(|(name, background)| {
                ui.selectable_value(&mut self.background, background, name)
            })
        });
        ui.horizontal(|ui| {
            ui.add_enabled_ui(is_camera_held, |ui| {
                action_button(ui, "Reset view", "F8", StudioAction::ReleaseCamera, actions)
            });
            action_button(ui, "Screenshot", "F12", StudioAction::Screenshot, actions);
            action_button(ui, "Full screen", "F11", StudioAction::FullScreen, actions);
        });
        hint(ui, "Drag to orbit, with Shift to pan. Scroll to zoom.");
    }
}
