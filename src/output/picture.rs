//! A rendered frame in memory.

use std::io::Write;
use std::path::Path;

use super::Result;
use super::staged::Staged;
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
        Ok(Picture(presenter.capture(
            frame,
            &camera.view(self.aspect()),
            (self.width, self.height),
            self.transparent,
        )?))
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
