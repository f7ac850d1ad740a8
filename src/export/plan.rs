//! What an export's options come to, and what is wrong with them, before anything is rendered.

use std::ops::Range;
use std::path::PathBuf;

use crate::api::TICK_RATE;
use crate::base::limits::TEXTURE_SIDE;
use crate::output::picture::Format;
use crate::output::request::{ExportPass, ExportRequest};
use crate::output::{Failure, Result};

const DEFAULT_SECONDS: f64 = 5.0;
const DEFAULT_FPS: f64 = 30.0;
const MOST_FRAMES: f64 = 1e7;
/// Above this, a frame's delay nears 10 ms, which browsers take to mean 100 ms.
const APNG_FPS: f64 = 90.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Container {
    Still,
    /// What comes before and after the number in a file's name, and the least digits that it has.
    Sequence(String, String, usize),
    Sheet,
    Gif,
    Apng,
    Mp4,
    WebM,
}

/// What each frame is written as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Bytes,
    Floats,
    Gases,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub request: ExportRequest,
    pub container: Container,
    pub content: Content,
    /// What it has in place of colour.
    pub pass: Option<ExportPass>,
    /// For the index of a sheet: its passes, each with its scale if it has one.
    pub scales: Vec<(ExportPass, Option<f32>)>,
    pub format: Format,
    pub fps: f64,
}

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure::Usage(message.into()))
}

/// Finds `%d` or `%04d` in a file's name.
fn sequence(name: &str) -> Option<Container> {
    name.match_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()? };
        Some(Container::Sequence(name[..at].into(), after.into(), width.into()))
    })
}

/// Where the frames of a sheet lie.
pub struct SheetGrid {
    pub columns: u64,
    pub rows: u64,
    /// In pixels: from one frame to the next, and of the whole.
    pub pitch: [u64; 2],
    pub size: [u64; 2],
}

impl Plan {
    pub fn new(request: ExportRequest) -> Result<Self> {
        let name = request.output.file_name().unwrap_or_default().to_string_lossy();
        let extension =
            request.output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let container = match (&*extension, sequence(&name), request.sheet) {
            ("png", None, true) => Container::Sheet,
            ("png" | "exr" | "vdb" | "gif" | "apng" | "mp4" | "webm", _, true) => {
                return refuse("--sheet writes one .png file, with no number in its name");
            }
            ("png" | "exr" | "vdb", Some(sequence), _) => sequence,
            ("png" | "exr" | "vdb", ..) if request.at.is_some() => Container::Still,
            ("png" | "exr" | "vdb", ..) => {
                let sheet = if extension == "png" { " or --sheet," } else { "" };
                return refuse(format!(
                    "one .{extension} holds one frame: give --at S,{sheet} or a name like frame_%04d.{extension}"
                ));
            }
            ("gif", ..) => Container::Gif,
            ("apng", ..) => Container::Apng,
            ("mp4", ..) => Container::Mp4,
            ("webm", ..) => Container::WebM,
            _ => {
                return refuse(format!(
                    "{name}: the extension must be .png, .exr, .vdb, .gif, .apng, .mp4 or .webm"
                ));
            }
        };
        let content = match &*extension {
            "exr" => Content::Floats,
            "vdb" => Content::Gases,
            _ => Content::Bytes,
        };
        if !request.passes.is_empty() && !["png", "exr", "apng"].contains(&&*extension) {
            return refuse(format!(
                "--pass needs .png, .apng or .exr, as .{extension} cannot hold its values"
            ));
        }
        if content == Content::Gases && request.looped {
            return refuse("--loop fades pictures, and a .vdb is none");
        }
        let (width, height) = request.size;
        let fps = request.fps.unwrap_or(DEFAULT_FPS);
        match container {
            Container::Gif | Container::Mp4 if request.transparent => {
                return refuse(format!(
                    ".{extension} has no smooth alpha for --transparent; use .png, .apng or .webm"
                ));
            }
            Container::Gif if fps > 50.0 => {
                return refuse(
                    "a .gif plays at most 50 frames a second; lower --fps, or use .apng",
                );
            }
            Container::Mp4 if width % 2 + height % 2 > 0 => {
                return refuse(format!(".mp4 needs an even --size, not {width}x{height}"));
            }
            _ => {}
        }
        let plan = Self {
            format: Format {
                width,
                height,
                transparent: request.transparent,
                linear_alpha: request.linear_alpha,
                scale: None,
            },
            content,
            pass: None,
            scales: Vec::new(),
            request,
            container,
            fps,
        };
        if plan.request.to.is_some() {
            plan.numbers(None)?;
        }

        Ok(plan)
    }

    /// That of the file which goes beside this one's.
    pub fn of_pass(&self, pass: ExportPass) -> Self {
        let output = &self.request.output;
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{}.", pass.name()));
        name.push(output.extension().unwrap_or_default());
        let container = match &self.container {
            Container::Sequence(..) => {
                sequence(&name.to_string_lossy()).unwrap_or(Container::Still)
            }
            other => other.clone(),
        };
        let request = ExportRequest { output: output.with_file_name(name), ..self.request.clone() };
        let format = Format { transparent: pass != ExportPass::Emission, ..self.format };
        Self { request, container, format, pass: Some(pass), ..self.clone() }
    }

    /// What can be written, but may not play as it is meant to.
    pub fn warning(&self) -> Option<String> {
        (self.container == Container::Apng && self.fps > APNG_FPS).then(|| {
            format!(
                "browsers play an .apng of more than {APNG_FPS} frames a second at 10; lower --fps, or use .webm"
            )
        })
    }

    pub fn grid(&self, count: u64) -> SheetGrid {
        let columns = self.request.columns.map_or((count as f64).sqrt().ceil() as u64, u64::from);
        let padding = u64::from(self.request.padding);
        let rows = count.div_ceil(columns);
        let pitch = [self.format.width, self.format.height].map(|side| u64::from(side) + padding);
        SheetGrid {
            columns,
            rows,
            pitch,
            size: [columns * pitch[0] - padding, rows * pitch[1] - padding],
        }
    }

    pub fn is_still(&self) -> bool {
        self.request.at.is_some()
    }

    /// The frames to write. Frame n is at n / fps, whatever the range.
    pub fn numbers(&self, duration: Option<f64>) -> Result<Range<u64>> {
        if let Some(at) = self.request.at {
            let number = (at * self.fps).round() as u64;
            return Ok(number..number + 1);
        }
        let from = self.request.from.unwrap_or(0.0);
        let to = self.request.to.or(duration).unwrap_or(DEFAULT_SECONDS);
        let [start, end] = [from, to].map(|seconds| (seconds * self.fps - 1e-6).ceil());
        if end <= start {
            return refuse(format!(
                "the range from {from} s to {to} s is empty at {} frames a second; see --from and --to",
                self.fps
            ));
        }
        if end > MOST_FRAMES {
            return refuse(format!(
                "{to} s is more than the limit of {MOST_FRAMES} frames; give a smaller --to"
            ));
        }
        let [width, height] = self.grid((end - start) as u64).size;
        if self.container == Container::Sheet && width.max(height) > TEXTURE_SIDE.into() {
            return refuse(format!(
                "the sheet would be {width}x{height}, and a side may be {TEXTURE_SIDE}; lower --size, --fps or --to"
            ));
        }
        Ok(start as u64..end as u64)
    }

    /// A still is after whole ticks; other frames may fall between two.
    pub fn time_of(&self, number: u64) -> f64 {
        self.request.at.map_or(number as f64 / self.fps, |at| (at * TICK_RATE).round() / TICK_RATE)
    }

    pub fn path_of(&self, number: u64) -> PathBuf {
        match &self.container {
            Container::Sequence(before, after, digits) => {
                self.request.output.with_file_name(format!("{before}{number:0digits$}{after}"))
            }
            _ => self.request.output.clone(),
        }
    }

    /// Of the list of a sheet's frames.
    pub fn index_path(&self) -> PathBuf {
        self.request.output.with_extension("json")
    }

    /// How long a frame lasts, in `units` a second, with the rounding spread so that none builds
    /// up.
    pub fn delay(&self, index: u64, units: f64) -> u16 {
        let start = |index: u64| (index as f64 * units / self.fps).round();
        (start(index + 1) - start(index)) as u16
    }
}
