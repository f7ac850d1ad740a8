//! Pictures, and how they are read.

use std::hash::Hash;
use std::ops::Add;
use std::sync::{Arc, OnceLock};

use dps_common::budget::{Budget, Charge};
use glam::Vec2;

pub use crate::base::bitmap::Wrap;
use crate::base::bitmap::{Bitmap, BitmapView};
use crate::base::error::Result;
use crate::base::fingerprint::fingerprint;
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::ImageDensity;

/// How a texture is cut into the cells of an animation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flipbook {
    /// Cells in a row.
    pub columns: u32,
    /// Rows of cells.
    pub rows: u32,
    /// Cells a second, in a loop; at 0 it stands still. With `None` they play once over a
    /// particle's life.
    pub fps: Option<f32>,
}

impl Default for Flipbook {
    fn default() -> Self {
        Self { columns: 1, rows: 1, fps: None }
    }
}

impl Flipbook {
    /// The cell, moved on by `frame` and wrapped. With `blends`, its fraction is the share of the
    /// next.
    #[inline]
    pub(crate) fn cell(&self, age: f32, life: f32, frame: f32, blends: bool) -> f32 {
        let count = (self.columns * self.rows) as f32;
        // The nudge keeps a cell that starts exactly on a tick from starting a tick late.
        let own = match self.fps {
            Some(fps) => age * fps + 1e-4,
            None => (life * count + 1e-4).min(count - 1.0),
        };
        let cell = if blends { own + frame } else { own.floor() + frame.floor() };
        let cell = if (0.0..count).contains(&cell) { cell } else { cell.rem_euclid(count) };
        if cell < count { cell } else { 0.0 }
    }
}

/// How far something has played whatever flipbook it is drawn with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playhead {
    pub age: f32,
    pub life: f32,
    /// The cells by which it is moved on.
    pub frame: f32,
}

impl Add for Playhead {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            age: self.age + other.age,
            life: self.life + other.life,
            frame: self.frame + other.frame,
        }
    }
}

/// How a texture is read between the centres of its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// Smoothly.
    #[default]
    Linear,
    /// As sharp squares.
    Nearest,
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampling {
    /// With `None` it repeats on a mesh, and is clamped elsewhere.
    pub wrap: Option<Wrap>,
    /// Takes the place of `wrap` above and below it.
    pub wrap_v: Option<Wrap>,
    /// Between its pixels.
    pub filter: Filter,
    /// Whether each cell of a flipbook fades into the next.
    pub blend_frames: bool,
    /// From afar it is still read pixel by pixel, and not from smaller copies.
    pub skips_mipmaps: bool,
}

impl Sampling {
    /// The wraps across and up, for a use in which this one is the `usual`.
    pub fn wraps(&self, usual: Wrap) -> [Wrap; 2] {
        let across = self.wrap.unwrap_or(usual);
        [across, self.wrap_v.unwrap_or(across)]
    }
}

/// An image.
#[derive(Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Equal for textures with equal pixels, as a key for caches.
    pub id: u64,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB with straight alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
    /// Whether every pixel has full alpha.
    pub opaque: bool,
    /// One cell, unless it is an animation.
    pub flipbook: Flipbook,
    /// How it is read.
    pub sampling: Sampling,
    /// What was asked for and is not in it, such as a character that the font lacks.
    pub warnings: Vec<String>,
    /// Made when it first becomes a shape.
    density: OnceLock<Arc<ImageDensity>>,
    _charge: Option<Charge>,
}

impl Texture {
    pub(crate) fn new(
        width: u32,
        pixels: Vec<[u8; 4]>,
        flipbook: Flipbook,
        sampling: Sampling,
        charge: Option<Charge>,
    ) -> Arc<Self> {
        Self::unshared(width, pixels, flipbook, sampling, charge).into()
    }

    pub(crate) fn unshared(
        width: u32,
        pixels: Vec<[u8; 4]>,
        flipbook: Flipbook,
        sampling: Sampling,
        charge: Option<Charge>,
    ) -> Self {
        let id = fingerprint((width, pixels.as_flattened()));
        let height = pixels.len() as u32 / width;
        let opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        Self {
            id,
            width,
            height,
            pixels,
            opaque,
            flipbook,
            sampling,
            warnings: Vec::new(),
            density: OnceLock::new(),
            _charge: charge,
        }
    }

    /// The cell that shows, if it has several. A fraction is the share of the next.
    pub(crate) fn cell(&self, Playhead { age, life, frame }: Playhead) -> Option<f32> {
        let has_cells = self.flipbook.columns * self.flipbook.rows > 1;
        has_cells.then(|| self.flipbook.cell(age, life, frame, self.sampling.blend_frames))
    }

    /// Where a place within a cell lies in the whole. It stays half a pixel from the cell's
    /// neighbours.
    pub(crate) fn in_cell(&self, cell: u32, uv: Vec2) -> Vec2 {
        let Flipbook { columns, rows, .. } = self.flipbook;
        let cells = Vec2::new(columns as f32, rows as f32);
        let size = Vec2::new(self.width as f32, self.height as f32);
        let inset = (0.5 * cells / size).min(Vec2::splat(0.5));
        let corner = Vec2::new((cell % columns) as f32, cells.y - 1.0 - (cell / columns) as f32);
        (corner + uv.clamp(inset, 1.0 - inset)) / cells
    }

    /// Its bytes as a GPU wants them for a [`DrawVertex`](super::DrawVertex): the bottom row first.
    /// `times_alpha` premultiplies them, so that they filter with no dark fringes.
    pub fn rows_from_bottom(&self, times_alpha: bool) -> Vec<u8> {
        let scaled = |&[r, g, b, a]: &[u8; 4]| {
            let scale = |channel: u8| ((u16::from(channel) * u16::from(a) + 127) / 255) as u8;
            if times_alpha { [scale(r), scale(g), scale(b), a] } else { [r, g, b, a] }
        };
        self.pixels.chunks(self.width as usize).rev().flatten().flat_map(scaled).collect()
    }

    pub(crate) fn density(&self, budget: &Arc<Budget>) -> Result<Arc<ImageDensity>> {
        if let Some(density) = self.density.get() {
            return Ok(density.clone());
        }
        // A built-in texture outlives the effect.
        let budget = self._charge.as_ref().map_or_else(Budget::unlimited, |_| budget.clone());
        let density = ImageDensity::new(self.view(), &budget)?;
        Ok(self.density.get_or_init(|| density.into()).clone())
    }
}

impl Bitmap for Texture {
    fn view(&self) -> BitmapView<'_> {
        BitmapView {
            pixels: &self.pixels,
            size: [self.width, self.height],
            wraps: self.sampling.wraps(Wrap::Clamp),
            is_smooth: self.sampling.filter == Filter::Linear,
        }
    }
}

stored!(Flipbook { columns, rows, fps });
stored!(Playhead { age, life, frame });
stored!(
    enum Filter {
        Linear,
        Nearest,
    }
);
stored!(Sampling { wrap, wrap_v, filter, blend_frames, skips_mipmaps });

#[cfg(feature = "lua")]
impl Stored for Texture {
    const IS_ASSET: bool = true;

    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&(self.width, self.flipbook, self.sampling));
        encoder.put(&self.pixels.len());
        encoder.put_raw(&self.pixels);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let (width, flipbook, sampling): (u32, Flipbook, _) = decoder.take()?;
        let mut pixels = vec![[0; 4]; decoder.take_count::<[u8; 4]>()?];
        decoder.take_raw(&mut pixels)?;
        let height = pixels.len().checked_div(width as usize).unwrap_or(0) as u32;
        let is_sound = pixels.len() == width as usize * height as usize
            && width.max(height) <= crate::base::limits::TEXTURE_SIDE
            && (1..=width).contains(&flipbook.columns)
            && (1..=height).contains(&flipbook.rows);
        decoder.check(is_sound, "texture")?;
        let charge = decoder.budget.reserve(size_of_val(&*pixels))?;
        Ok(Self::unshared(width, pixels, flipbook, sampling, Some(charge)))
    }
}
