//! The panel: the timeline along the bottom, and parameters, view and statistics at the side.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Button, Color32, Context, Rect, RichText, ScrollArea, Sense, Slider, Ui, vec2};

use super::input::StudioAction;
use super::notices::Notices;
use super::params;
use crate::api::TICK_RATE;
use crate::base::text::escaped_name;
use crate::lua::{Script, Timings};
use crate::runner::{Player, Shot};

const ACCENT: Color32 = Color32::from_rgb(240, 150, 60);
const SAMPLES: usize = 120;
const SERIES: [(&str, Color32); 3] = [
    ("Lua", Color32::from_rgb(110, 160, 255)),
    ("Simulation", ACCENT),
    ("Drawing", Color32::from_rgb(110, 200, 140)),
];

pub fn style(egui: &Context) {
    egui.set_theme(egui::Theme::Dark);
    egui.style_mut(|style| {
        style.visuals.panel_fill = Color32::from_rgb(22, 24, 30);
        style.visuals.extreme_bg_color = Color32::from_rgb(13, 14, 18);
        style.visuals.selection.bg_fill = Color32::from_rgb(170, 96, 30);
        style.visuals.selection.stroke.color = Color32::WHITE;
        style.visuals.slider_trailing_fill = true;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(185);
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
    });
}

pub struct Panel {
    pub is_open: bool,
    pub draw_time: Duration,
    is_gallery: bool,
    /// Milliseconds of each of [`SERIES`], frame by frame.
    samples: VecDeque<[f32; 3]>,
    totals: Timings,
    /// The furthest tick so far, which an endless effect's timeline grows with.
    furthest: u64,
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(1.0).color(ACCENT));
}

fn action_button(
    ui: &mut Ui,
    label: &str,
    key: &str,
    action: StudioAction,
    actions: &mut Vec<StudioAction>,
) {
    if ui.add(Button::new(label).min_size(vec2(56.0, 0.0))).on_hover_text(key).clicked() {
        actions.push(action);
    }
}

impl Panel {
    pub fn new(is_gallery: bool) -> Self {
        Self {
            is_open: false,
            draw_time: Duration::ZERO,
            is_gallery,
            samples: VecDeque::new(),
            totals: Timings::default(),
            furthest: 0,
        }
    }

    pub fn measure(&mut self, shot: &Shot) {
        let (before, now) = (std::mem::replace(&mut self.totals, shot.timings), shot.timings);
        let simulation = now.iterations.saturating_sub(before.iterations);
        let lua = now.ticks.saturating_sub(before.ticks + simulation);
        let drawing = now.frames.saturating_sub(before.frames) + self.draw_time;
        self.samples.push_back([lua, simulation, drawing].map(|time| time.as_secs_f32() * 1e3));
        self.samples.drain(..self.samples.len().saturating_sub(SAMPLES));
        self.furthest = self.furthest.max(shot.ticks);
    }

    pub fn show(
        &mut self,
        egui: &Context,
        player: &mut Player,
        notices: &Notices,
        is_camera_held: bool,
        actions: &mut Vec<StudioAction>,
    ) {
        if self.is_gallery {
            egui::SidePanel::left("gallery")
                .resizable(false)
                .exact_width(130.0)
                .show(egui, |ui| gallery(ui, player, actions));
        }
        if !self.is_open {
            return;
        }
        let margins = egui::Frame::side_top_panel(&egui.style()).inner_margin(10);
        egui::TopBottomPanel::bottom("timeline")
            .frame(margins)
            .show(egui, |ui| ui.horizontal(|ui| self.timeline(ui, player, actions)));
        egui::SidePanel::right("side").frame(margins).resizable(false).exact_width(290.0).show(
            egui,
            |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    ui.label(
                        RichText::new(escaped_name(player.script().name()))
                            .size(17.0)
                            .color(Color32::WHITE),
                    );
                    heading(ui, "Parameters");
                    params::show(ui, player);
                    heading(ui, "View");
                    view(ui, player, is_camera_held, actions);
                    heading(ui, "Performance");
                    self.statistics(ui, &player.shot);
                    heading(ui, "Output");
                    output(ui, notices);
                });
            },
        );
    }

    fn timeline(&self, ui: &mut Ui, player: &mut Player, actions: &mut Vec<StudioAction>) {
        let (ticks, seeking) = (player.shot.ticks, player.shot.seeking);
        let label = match (seeking, player.is_paused()) {
            (Some(_), _) => "Stop",
            (None, true) => "Play",
            (None, false) => "Pause",
        };
        action_button(ui, label, "F6", StudioAction::TogglePause, actions);
        action_button(ui, "Step", "F7", StudioAction::Step, actions);
        action_button(ui, "Restart", "F5", StudioAction::Restart, actions);
        ui.spacing_mut().slider_width = 70.0;
        ui.add(
            Slider::new(&mut player.speed, 0.1..=4.0).logarithmic(true).max_decimals(2).suffix("x"),
        )
        .on_hover_text("Speed");
        ui.separator();
        let clock = format!("{:6.2} s", ticks as f64 / TICK_RATE);
        ui.monospace(
            seeking.map_or(clock, |goal| format!("{:5} % ", 100 * ticks.min(goal) / goal.max(1))),
        );
        let end = player
            .shot
            .duration
            .map_or((self.furthest / 600 + 1) * 600, |seconds| (seconds * TICK_RATE).ceil() as u64);
        let mut goal = seeking.unwrap_or(ticks);
        ui.spacing_mut().slider_width = ui.available_width().max(20.0);
        let slider = ui.add(
            Slider::new(&mut goal, 0..=end)
                .show_value(false)
                .smart_aim(false)
                .clamping(egui::SliderClamping::Edits),
        );
        if slider.changed() || slider.drag_started() {
            player.seek(goal);
        }
    }

    fn statistics(&self, ui: &mut Ui, shot: &Shot) {
        let stats = shot.stats;
        egui::Grid::new("counts").num_columns(2).min_col_width(110.0).spacing([8.0, 1.0]).show(
            ui,
            |ui| {
                let rows = [
                    ("Particles", stats.particles.to_string()),
                    ("Dropped births", stats.dropped.to_string()),
                    ("Forces, objects", format!("{}, {}", stats.forces, stats.objects)),
                    ("Memory", format!("{:.1} MiB", stats.memory as f64 / f64::from(1 << 20))),
                ];
                for (name, value) in rows {
                    ui.label(name);
                    ui.monospace(value);
                    ui.end_row();
                }
            },
        );
        let (graph, _) = ui.allocate_exact_size(vec2(ui.available_width(), 48.0), Sense::hover());
        ui.painter().rect_filled(graph, 3, ui.visuals().extreme_bg_color);
        let tallest = self
            .samples
            .iter()
            .map(|sample| sample.iter().sum::<f32>())
            .fold(1e3 / TICK_RATE as f32, f32::max);
        let width = graph.width() / SAMPLES as f32;
        for (age, sample) in self.samples.iter().rev().enumerate() {
            let mut foot = graph.right_bottom() - vec2(width * age as f32, 0.0);
            for (time, (_, color)) in sample.iter().zip(SERIES) {
                let rise = time / tallest * graph.height();
                ui.painter().rect_filled(
                    Rect::from_two_pos(foot, foot - vec2(width, rise)),
                    0,
                    color.gamma_multiply(0.8),
                );
                foot.y -= rise;
            }
        }
        ui.horizontal_wrapped(|ui| {
            for (index, (name, color)) in SERIES.into_iter().enumerate() {
                let mean = self.samples.iter().map(|sample| sample[index]).sum::<f32>()
                    / self.samples.len().max(1) as f32;
                ui.label(RichText::new(format!("{name} {mean:.1} ms")).size(10.5).color(color));
            }
        });
    }
}

fn gallery(ui: &mut Ui, player: &Player, actions: &mut Vec<StudioAction>) {
    heading(ui, "Effects");
    ScrollArea::vertical().show(ui, |ui| {
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
            for name in Script::bundled_names() {
                if ui
                    .selectable_label(
                        player.script().name().strip_suffix(".lua") == Some(name),
                        name,
                    )
                    .clicked()
                {
                    actions.extend(Script::bundled(name).map(StudioAction::Open));
                }
            }
        });
    });
}

fn view(ui: &mut Ui, player: &mut Player, is_camera_held: bool, actions: &mut Vec<StudioAction>) {
    let mut overlay = player.overlay();
    ui.horizontal(|ui| {
        ui.checkbox(&mut overlay.grid, "Grid");
        let legend =
            "Green: sources. Blue: colliders. Yellow: avoided. Red: killers. Violet: forces.";
        ui.checkbox(&mut overlay.shapes, "Objects and forces").on_hover_text(legend);
    });
    player.set_overlay(overlay);
    ui.horizontal(|ui| {
        ui.add_enabled_ui(is_camera_held, |ui| {
            action_button(ui, "Reset view", "F8", StudioAction::ReleaseCamera, actions)
        });
        action_button(ui, "Screenshot", "F12", StudioAction::Screenshot, actions);
        action_button(ui, "Full screen", "F11", StudioAction::FullScreen, actions);
    });
    ui.label(RichText::new("Drag to orbit, with Shift to pan. Scroll to zoom.").size(11.0).weak());
}

fn output(ui: &mut Ui, notices: &Notices) {
    let log = notices.log();
    if log.lines.is_empty() {
        ui.weak("Nothing has been printed.");
    }
    ScrollArea::vertical()
        .id_salt("output")
        .max_height(160.0)
        .auto_shrink([false, true])
        .stick_to_bottom(true)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (line, is_warning) in &log.lines {
                ui.label(RichText::new(line).monospace().color(if *is_warning {
                    ACCENT
                } else {
                    Color32::from_gray(185)
                }));
            }
        });
}
