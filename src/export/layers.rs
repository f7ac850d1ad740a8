//! Pictures in floating point: the light itself for `.exr`, and the passes that go beside a picture.

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage, f16};
use glam::Vec4;

use super::plan::Plan;
use crate::frame::Frame;
use crate::frame::light::to_srgb;
use crate::output::Result;
use crate::output::picture::Picture;
use crate::output::request::ExportPass;
use crate::output::staged::Staged;
use crate::render::{Extra, Presenter};

/// Premultiplied, row by row from the top.
pub struct Floats(pub Vec<Vec4>);

impl Floats {
    pub fn of(plan: &Plan, presenter: &mut Presenter, frame: &Frame) -> Result<Self> {
        let extra = match plan.pass {
            Some(ExportPass::Normal) => Some(Extra::Normal),
            Some(ExportPass::Motion) => Some(Extra::Motion((1.0 / plan.fps) as f32)),
            Some(ExportPass::Depth) => Some(Extra::Depth),
            Some(ExportPass::Emission) | None => None,
        };
        let factor = plan.request.supersample as usize;
        let [width, height] = [plan.format.width, plan.format.height].map(|side| side as usize);
        let size = ((width * factor) as u32, (height * factor) as u32);
        let view = frame.stage.camera.view(plan.format.aspect());
        let large = presenter.capture_floats(frame, &view, size, plan.format.transparent, extra)?;
        let mean = |band: &[Vec4], column: usize| {
            let pixels =
                band.chunks(width * factor).flat_map(|row| &row[column * factor..][..factor]);
            pixels.sum::<Vec4>() / (factor * factor) as f32
        };
        let bands = large.chunks(width * factor * factor);
        Ok(Self(bands.flat_map(|band| (0..width).map(move |column| mean(band, column))).collect()))
    }

    pub fn fade(&mut self, other: &Self, share: f32) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(ours, theirs)| *ours = ours.lerp(*theirs, share));
    }

    /// A pass's values where something is seen, and not those times how much of it.
    fn values(&self) -> impl Iterator<Item = Vec4> {
        self.0.iter().map(|pixel| {
            if pixel.w > 1e-3 { (pixel.truncate() / pixel.w).extend(pixel.w) } else { Vec4::ZERO }
        })
    }

    /// The greatest size among a pass's values.
    pub fn greatest(&self) -> f32 {
        let seen = self.values().filter(|value| value.w > 0.01);
        seen.map(|value| value.truncate().abs().max_element()).fold(0.0, f32::max)
    }

    /// As a file is to have them. Without a `scale` to bring motion and depth into range, those keep
    /// their own units.
    fn encoded(&self, pass: Option<ExportPass>, scale: Option<f32>) -> Vec<Vec4> {
        let encode = |value: Vec4| {
            let own = value.truncate();
            let encoded = match (pass, scale) {
                (Some(ExportPass::Normal), _) => 0.5 + own.normalize_or(glam::Vec3::Z) / 2.0,
                (Some(ExportPass::Motion), Some(scale)) => (0.5 + own / (2.0 * scale)).with_z(0.0),
                (Some(ExportPass::Depth), Some(scale)) => own / scale,
                _ => own,
            };
            encoded.extend(value.w.min(1.0))
        };
        match pass {
            None | Some(ExportPass::Emission) => self.0.clone(),
            _ => self.values().map(encode).collect(),
        }
    }

    /// In eight bits.
    pub fn picture(&self, plan: &Plan) -> Picture {
        let is_light = plan.pass == Some(ExportPass::Emission);
        let byte =
            |share: f32| (255.0 * if is_light { to_srgb(share) } else { share }).round() as u8;
        let pixels = self.encoded(plan.pass, plan.format.scale).into_iter();
        Picture(pixels.flat_map(|pixel| pixel.to_array().map(byte)).collect())
    }

    pub fn write_exr(&self, plan: &Plan, staged: &Staged) -> Result<()> {
        let pixels = self.encoded(plan.pass, None);
        let size = (plan.format.width as usize, plan.format.height as usize);
        let channels = SpecificChannels::rgba(|Vec2(x, y): Vec2<usize>| {
            let [r, g, b, a] = pixels[y * size.0 + x].to_array().map(f16::from_f32);
            (r, g, b, a)
        });
        let image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
        staged.write(|file| image.write().to_buffered(file).map_err(|cause| staged.failed(cause)))
    }
}
