//! A rendered frame in memory.

use std::io::Write;
use std::path::Path;

use glam::Vec4;

use super::Result;
use super::pixel::Blending;
use super::staged::Staged;
use crate::frame::{Camera, Frame, Viewport};
use crate::render::{Background, Presenter};

/// A picture's size, and whether it keeps its alpha.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub width: u32,
    pub height: u32,
    pub transparent: bool,
    /// That alpha is for a compositor that blends in linear light.
    pub linear_alpha: bool,
    /// Of a pass: the value that a full channel stands for.
    pub scale: Option<f32>,
}

/// Straight RGBA, row by row from the top.
pub struct Picture(pub Vec<u8>);

impl Format {
    pub fn viewport(self, camera: Option<Camera>) -> Viewport {
        Viewport { size: [self.width, self.height], camera }
    }

    pub fn aspect(self) -> f32 {
        self.width as f32 / self.height.max(1) as f32
    }

    pub fn capture(
        self,
        presenter: &mut Presenter,
        frame: &Frame,
        camera: Camera,
    ) -> Result<Picture> {
        self.supersampled(presenter, frame, camera, 1)
    }

    /// Renders `factor` times larger, and averages in linear light.
    pub fn supersampled(
        self,
        presenter: &mut Presenter,
        frame: &Frame,
        camera: Camera,
        factor: u32,
    ) -> Result<Picture> {
        let size = (self.width.saturating_mul(factor), self.height.saturating_mul(factor));
        let background = match (self.transparent, self.blending()) {
            (false, _) => Background::Own,
            (true, Blending::Srgb) => Background::Transparent,
            (true, Blending::Linear) => Background::LinearAlpha,
        };
        let view = camera.view(self.aspect());
        let large = Picture(presenter.capture(frame, &view, size, background)?);
        Ok(if factor == 1 { large } else { self.shrunk(&large, factor as usize) })
    }

    fn blending(self) -> Blending {
        if self.linear_alpha { Blending::Linear } else { Blending::Srgb }
    }

    fn shrunk(self, large: &Picture, factor: usize) -> Picture {
        let blending = self.blending();
        let width = self.width as usize * factor;
        let mean = |band: &[[u8; 4]], left: usize| {
            let pixels = band.chunks(width).flat_map(|row| &row[left..left + factor]);
            let sum: Vec4 = pixels.map(|pixel| blending.light(*pixel)).sum();
            blending.pixel_of_light(sum / (factor * factor) as f32)
        };
        let bands = large.0.as_chunks::<4>().0.chunks(width * factor);
        let rows = bands.map(|band| (0..width).step_by(factor).flat_map(|left| mean(band, left)));
        Picture(rows.flatten().collect())
    }

    /// Fades a picture toward another. Over black, that is the same fade with alpha as without.
    pub fn fade(self, picture: &mut Picture, other: &Picture, share: f32) {
        let blending = self.blending();
        let pixels = picture.0.as_chunks_mut::<4>().0;
        for (ours, theirs) in pixels.iter_mut().zip(other.0.as_chunks::<4>().0) {
            let mixed = blending.over_black(*ours).lerp(blending.over_black(*theirs), share);
            *ours = blending.pixel_over_black(mixed);
        }
    }

    pub fn png<W: Write>(self, file: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(file, self.width, self.height);
        encoder.set_color(if self.transparent {
            png::ColorType::Rgba
        } else {
            png::ColorType::Rgb
        });
        self.scale.inspect(|scale| _ = encoder.add_text_chunk("scale".into(), scale.to_string()));
        encoder
    }

    /// Pixels as [`Self::png`] takes them.
    pub fn for_png(self, rgba: &[u8]) -> Vec<u8> {
        if self.transparent {
            rgba.into()
        } else {
            rgba.as_chunks::<4>().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect()
        }
    }

    pub fn write_png(self, picture: &Picture, staged: &Staged) -> Result<()> {
        staged.write(|file| {
            let written = self.png(file).write_header().and_then(|mut writer| {
                writer.write_image_data(&self.for_png(&picture.0))?;
                writer.finish()
            });
            written.map_err(|cause| staged.failed(cause))
        })
    }

    pub fn save_png(self, picture: &Picture, path: &Path) -> Result<()> {
        let staged = Staged::new(path)?;
        self.write_png(picture, &staged)?;
        staged.commit()
    }
}

/// The pictures of an animation, made as they are asked for.
pub type Pictures<'a> = dyn Iterator<Item = Result<Picture>> + 'a;
