//! What an export is asked for, and how far it has got.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The options as they were given.
#[derive(Clone, Debug, Default)]
pub struct ExportRequest {
    pub output: PathBuf,
    pub size: (u32, u32),
    pub at: Option<f64>,
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub fps: Option<f64>,
    pub transparent: bool,
    pub linear_alpha: bool,
    pub supersample: u32,
    pub sheet: bool,
    pub columns: Option<u32>,
    pub padding: u32,
    pub looped: bool,
    pub passes: Vec<ExportPass>,
}

/// What can be written beside a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportPass {
    Normal,
    Motion,
    Depth,
    Emission,
}

impl ExportPass {
    pub fn name(self) -> &'static str {
        ["normal", "motion", "depth", "emission"][self as usize]
    }
}

/// For another thread to watch.
#[derive(Debug, Default)]
pub struct Progress {
    /// In frames.
    pub done: AtomicU64,
    pub total: AtomicU64,
    pub is_cancelled: AtomicBool,
}
