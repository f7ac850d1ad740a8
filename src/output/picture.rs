//! A rendered frame in memory.

use std::io::Write;
use std::path::Path;

use glam::{Vec3, Vec4};

use super::Result;
use super::staged::Staged;
use crate::frame::light::{to_linear, to_srgb};
use crate::frame::{Camera, Frame, Viewport};
use crate::render::Presenter;

/// A picture's size, and whether it keeps its alpha.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub width: u32,
    pub height: u32,
    pub transparent: bool,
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
        let large = Picture(presenter.capture(
            frame,
            &camera.view(self.aspect()),
            size,
            self.transparent,
        )?);
        Ok(if factor == 1 { large } else { large.shrunk(size.0 as usize, factor as usize) })
    }

    pub fn png<W: Write>(self, file: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(file, self.width, self.height);
        encoder.set_color(if self.transparent {
            png::ColorType::Rgba
        } else {
            png::ColorType::Rgb
        });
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

impl Picture {
    fn shrunk(&self, width: usize, factor: usize) -> Self {
        let light: [f32; 256] =
            std::array::from_fn(|byte| to_linear(Vec3::splat(byte as f32 / 255.0)).x);
        let mean = |band: &[[u8; 4]], left: usize| {
            let pixels = band.chunks(width).flat_map(|row| &row[left..left + factor]);
            let sum: Vec4 = pixels
                .map(|&[r, g, b, a]| {
                    Vec3::from([r, g, b].map(|byte| light[usize::from(byte)])).extend(1.0)
                        * f32::from(a)
                })
                .sum();
            let color = (sum.truncate() / sum.w.max(1.0)).map(to_srgb) * 255.0;
            color
                .extend(sum.w / (factor * factor) as f32)
                .round()
                .to_array()
                .map(|channel| channel as u8)
        };
        let bands = self.0.as_chunks::<4>().0.chunks(width * factor);
        Self(
            bands
                .flat_map(|band| (0..width).step_by(factor).flat_map(move |left| mean(band, left)))
                .collect(),
        )
    }

    /// Fades toward another. Colours are weighed by alpha, so that clear pixels lend none.
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (ours, theirs) in
            self.0.as_chunks_mut::<4>().0.iter_mut().zip(other.0.as_chunks::<4>().0)
        {
            let (a, b) = (f32::from(ours[3]) * (1.0 - share), f32::from(theirs[3]) * share);
            for (ours, theirs) in ours.iter_mut().zip(theirs).take(3) {
                *ours = ((f32::from(*ours) * a + f32::from(*theirs) * b) / (a + b).max(1e-6))
                    .round() as u8;
            }
            ours[3] = (a + b).round() as u8;
        }
    }
}

/// The pictures of an animation, made as they are asked for.
pub type Pictures<'a> = dyn Iterator<Item = Result<Picture>> + 'a;
