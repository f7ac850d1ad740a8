//! The panel. Along the bottom are the `timeline` and the `console`, and at the left the `gallery`.
//! At the right is a tab each for `params`, `systems` with `statistics`, `mods` and `export`. They
//! are made of the controls in `values` and `curves`, in one `style`.

mod console;
mod curves;
mod export;
mod gallery;
mod mods;
mod params;
mod statistics;
pub mod style;
mod systems;
mod timeline;
mod values;

use std::time::{Duration, Instant};

use dps_common::text::escaped_name;
use egui::{Color32, Context, RichText, ScrollArea, SidePanel, TopBottomPanel, Ui};

use self::console::Console;
use self::export::ExportTab;
pub use self::export::Exporter;
use self::gallery::Gallery;
use self::statistics::Statistics;
use self::style::{action_button, heading, hint};
use self::systems::Systems;
use super::action::StudioAction;
use super::notices::Notices;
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
    gallery: Option<Gallery>,
    console: Console,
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
            gallery: has_gallery.then(Gallery::default),
            console: Default::default(),
            statistics: Default::default(),
            systems: Default::default(),
            export: ExportTab::new(exporter),
        }
    }

    pub fn is_due(&mut self, now: Instant) -> bool {
        self.next_look.take_if(|due| *due <= now).is_some()
    }

    pub fn measure(&mut self, shot: &Shot) {
        self.statistics.measure(shot, self.draw_time);
        self.systems.measure(shot);
        self.furthest = self.furthest.max(shot.ticks);
    }

    pub fn show(
        &mut self,
        egui: &Context,
        player: &mut Player,
        notices: &Notices,
        orbit: &Orbit,
        actions: &mut Vec<StudioAction>,
    ) {
        let margins = egui::Frame::side_top_panel(&egui.style()).inner_margin(10);
        if let Some(gallery) = &mut self.gallery {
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
            ui.horizontal(|ui| {
                self.console.wants_focus |=
                    ui.toggle_value(&mut self.has_console, "Console").clicked() && self.has_console;
                ui.separator();
                timeline::show(ui, player, self.furthest, actions);
            })
        });
        SidePanel::right("side")
            .frame(margins)
            .resizable(false)
            .exact_width(320.0)
            .show(egui, |ui| self.side(ui, player, orbit, actions));
        if self.has_console {
            TopBottomPanel::bottom("console")
                .frame(margins)
                .resizable(true)
                .default_height(170.0)
                .min_height(90.0)
                .show(egui, |ui| self.console.show(ui, player, notices));
        }
        let camera = player.shot.frame.stage.camera;
        if self.tab == Tab::Tune && egui.available_rect().shrink(4.0).is_positive() {
            params::handles(
                egui,
                player,
                egui.available_rect(),
                orbit.over(camera).unwrap_or(camera),
            );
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
            [Tab::Tune, Tab::Systems, Tab::Mods, Tab::Export]
                .map(|tab| ui.selectable_value(&mut self.tab, tab, format!("{tab:?}")))
        });
        ui.separator();
        ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self
            .tab
        {
            Tab::Tune => {
                params::show(ui, player, actions);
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
