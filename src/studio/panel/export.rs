//! Exporting from the window. A thread waits for it, while the effect plays on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

use dps_common::text::escaped;
use egui::{ComboBox, DragValue, ProgressBar, RichText, Ui};

use super::style::{TROUBLE, hint, name_label};
use crate::api::TICK_RATE;
use crate::base::limits::TEXTURE_SIDE;
use crate::output::Result;
use crate::output::request::{ExportRequest, Progress};
use crate::runner::{Launch, Player};

/// The export command, which stands beside the studio.
pub type Exporter = fn(Launch, ExportRequest, Arc<Progress>) -> Result<()>;

/// Each with the end of its file's name, and whether it can have alpha.
const FORMATS: [(&str, &str, bool); 7] = [
    ("GIF", ".gif", false),
    ("MP4", ".mp4", false),
    ("WebM", ".webm", true),
    ("Animated PNG", ".apng", true),
    ("Sprite sheet", ".png", true),
    ("PNG sequence", "_%04d.png", true),
    ("This frame", ".png", true),
];
const SHEET: usize = 4;
const STILL: usize = 6;

pub struct ExportTab {
    exporter: Exporter,
    format: usize,
    /// The effect's own unless they are changed.
    stem: Option<String>,
    seconds: Option<f64>,
    fps: f64,
    request: ExportRequest,
    running: Option<(JoinHandle<Result<String>>, Arc<Progress>)>,
    outcome: Option<Result<String, String>>,
}

fn row(ui: &mut Ui, name: &str, controls: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        name_label(ui, name, false);
        controls(ui);
    });
}

impl ExportTab {
    pub fn new(exporter: Exporter) -> Self {
        let request =
            ExportRequest { size: (640, 360), supersample: 1, ..ExportRequest::default() };
        Self {
            exporter,
            format: 0,
            stem: None,
            seconds: None,
            fps: 30.0,
            request,
            running: None,
            outcome: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, player: &Player) {
        if let Some((thread, _)) = self.running.take_if(|(thread, _)| thread.is_finished()) {
            self.outcome =
                Some(thread.join().map_or(Err("the export has failed".into()), |result| {
                    result.map_err(|failure| failure.to_string())
                }));
        }
        let request = ui.add_enabled_ui(self.running.is_none(), |ui| self.form(ui, player)).inner;
        ui.add_space(4.0);
        match &self.running {
            Some((_, progress)) => {
                _ = ui.horizontal(|ui| {
                    progress.is_cancelled.fetch_or(ui.button("Cancel").clicked(), Relaxed);
                    let done = progress.done.load(Relaxed);
                    let total = progress.total.load(Relaxed);
                    ui.add(
                        ProgressBar::new(done as f32 / total.max(1) as f32)
                            .text(format!("{done} of {total} frames")),
                    );
                })
            }
            None if ui
                .button(if request.output.exists() {
                    "Export, and replace the file"
                } else {
                    "Export"
                })
                .clicked() =>
            {
                self.start(player.launch(), request)
            }
            None => match &self.outcome {
                Some(Ok(written)) => _ = ui.label(escaped(written)),
                Some(Err(cause)) => _ = ui.label(RichText::new(escaped(cause)).color(TROUBLE)),
                None => hint(
                    ui,
                    "What is shown, saved or not, through the script's own camera, into the working folder.",
                ),
            },
        }
    }

    fn form(&mut self, ui: &mut Ui, player: &Player) -> ExportRequest {
        row(ui, "Format", |ui| {
            _ = ComboBox::from_id_salt("format").show_index(
                ui,
                &mut self.format,
                FORMATS.len(),
                |index| FORMATS[index].0,
            )
        });
        let (_, ending, has_alpha) = FORMATS[self.format];
        let is_still = self.format == STILL;
        let request = &mut self.request;
        let mut stem = self.stem.clone().unwrap_or_else(|| player.script().effect_name().into());
        let mut seconds = self.seconds.or(player.shot.duration).unwrap_or(5.0);
        row(ui, "File", |ui| {
            if ui.add(egui::TextEdit::singleline(&mut stem).desired_width(125.0)).changed() {
                self.stem = Some(stem.clone());
            }
            ui.weak(ending);
        });
        row(ui, "Size", |ui| {
            [&mut request.size.0, &mut request.size.1]
                .into_iter()
                .for_each(|side| _ = ui.add(DragValue::new(side).range(1..=TEXTURE_SIDE)))
        });
        row(ui, "Supersample", |ui| {
            _ = ui.add(DragValue::new(&mut request.supersample).range(1..=8).speed(0.05))
        });
        ui.add_enabled_ui(!is_still, |ui| {
            row(ui, "Length", |ui| {
                if ui
                    .add(DragValue::new(&mut seconds).range(0.01..=1e6).speed(0.05).suffix(" s"))
                    .changed()
                {
                    self.seconds = Some(seconds);
                }
                ui.add(DragValue::new(&mut self.fps).range(1.0..=240.0).speed(0.2).suffix(" fps"));
            });
            row(ui, "Loop", |ui| _ = ui.checkbox(&mut request.looped, ""));
        });
        ui.add_enabled_ui(has_alpha, |ui| {
            row(ui, "Transparent", |ui| _ = ui.checkbox(&mut request.transparent, ""))
        });
        ExportRequest {
            output: format!("{stem}{ending}").into(),
            at: is_still.then(|| player.shot.ticks as f64 / TICK_RATE),
            to: (!is_still).then_some(seconds),
            fps: Some(self.fps),
            sheet: self.format == SHEET,
            transparent: request.transparent && has_alpha,
            looped: request.looped && !is_still,
            ..request.clone()
        }
    }

    fn start(&mut self, launch: Launch, request: ExportRequest) {
        let exporter = self.exporter;
        let progress = Arc::<Progress>::default();
        let written = format!("Wrote {}", request.output.display());
        let shared = progress.clone();
        self.running = Some((
            std::thread::spawn(move || exporter(launch, request, shared).map(|()| written)),
            progress,
        ));
    }
}

/// It is waited for, so that it takes its unfinished files away.
impl Drop for ExportTab {
    fn drop(&mut self) {
        if let Some((thread, progress)) = self.running.take() {
            progress.is_cancelled.store(true, Relaxed);
            _ = thread.join();
        }
    }
}
