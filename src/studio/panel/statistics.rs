//! Counts, and where the time of each frame goes.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Color32, Rect, RichText, Sense, Ui, vec2};

use super::style::ACCENT;
use crate::api::TICK_RATE;
use crate::runner::Shot;
use crate::scene::Timings;

const SAMPLES: usize = 120;
const SERIES: [(&str, Color32); 3] = [
    ("Lua", Color32::from_rgb(110, 160, 255)),
    ("Simulation", ACCENT),
    ("Drawing", Color32::from_rgb(110, 200, 140)),
];

#[derive(Default)]
pub struct Statistics {
    /// Milliseconds of each of [`SERIES`], frame by frame.
    samples: VecDeque<[f32; 3]>,
    totals: Timings,
}

impl Statistics {
    pub fn measure(&mut self, shot: &Shot, draw_time: Duration) {
        let before = std::mem::replace(&mut self.totals, shot.timings);
        let now = shot.timings;
        let simulation = now.iterations.saturating_sub(before.iterations);
        let lua = now.ticks.saturating_sub(before.ticks + simulation);
        let drawing = now.frames.saturating_sub(before.frames) + draw_time;
        self.samples.push_back([lua, simulation, drawing].map(|time| time.as_secs_f32() * 1e3));
        self.samples.drain(..self.samples.len().saturating_sub(SAMPLES));
    }

    pub fn show(&self, ui: &mut Ui, shot: &Shot) {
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
