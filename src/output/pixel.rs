//! Pixels with straight alpha, and what they show over black. Pictures are averaged and faded as
//! they look there, so that a transparent one stays equal to the opaque one.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

use crate::frame::light::{to_linear, to_srgb};

/// The space in which a picture will be laid over its background.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blending {
    Srgb,
    Linear,
}

/// The most light that is still black in eight bits of sRGB, in steps of alpha. `post.frag` has it
/// too.
const FAINTEST: f32 = 0.5 / 12.92;

fn light_of(bytes: [u8; 3]) -> Vec3 {
    static LIGHT: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| to_linear(Vec3::splat(byte as f32 / 255.0)).x));
    bytes.map(|byte| LIGHT[usize::from(byte)]).into()
}

fn bytes<const N: usize>(shares: [f32; N]) -> [u8; N] {
    shares.map(|share| (255.0 * share).round() as u8)
}

impl Blending {
    /// The sRGB colour that a pixel shows over black, and its alpha.
    pub fn over_black(self, pixel: [u8; 4]) -> Vec4 {
        let shares = Vec4::from(pixel.map(f32::from)) / 255.0;
        let color = match self {
            Self::Srgb => shares.truncate() * shares.w,
            Self::Linear => self.light(pixel).truncate().map(to_srgb),
        };
        color.extend(shares.w)
    }

    /// The same in linear light.
    pub fn light(self, pixel @ [r, g, b, a]: [u8; 4]) -> Vec4 {
        let alpha = f32::from(a) / 255.0;
        let light = match self {
            Self::Srgb if a < u8::MAX => light_of(bytes(self.over_black(pixel).truncate().into())),
            _ => light_of([r, g, b]) * alpha,
        };
        light.extend(alpha)
    }

    /// The way back from [`Self::over_black`]. Alpha rises where it is too low to carry the colour.
    pub fn pixel_over_black(self, shown: Vec4) -> [u8; 4] {
        let color = shown.truncate();
        if self == Self::Linear {
            return self.pixel_of_light(to_linear(color).extend(shown.w));
        }
        let alpha = shown.w.max(color.max_element());
        bytes((color / alpha.max(1e-6)).extend(alpha).into())
    }

    /// The way back from [`Self::light`].
    pub fn pixel_of_light(self, shown: Vec4) -> [u8; 4] {
        let light = shown.truncate();
        if self == Self::Srgb {
            return self.pixel_over_black(light.map(to_srgb).extend(shown.w));
        }
        // One step of alpha is much light here, so it is rounded up before the division.
        let least = (255.0 * light.max_element() - FAINTEST).ceil();
        let alpha = (255.0 * shown.w).round().max(least) / 255.0;
        if alpha == 0.0 {
            return [0; 4];
        }
        bytes((light / alpha).map(to_srgb).extend(alpha).into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grey_survives_with_any_cover() {
        for blending in [Blending::Srgb, Blending::Linear] {
            for grey in 0..=u8::MAX {
                for cover in [0.0, 0.003, 0.2, 1.0] {
                    let shown = Vec3::splat(f32::from(grey) / 255.0).extend(cover);
                    let back = blending.over_black(blending.pixel_over_black(shown));
                    let lost = 255.0 * (back.x - shown.x).abs();
                    assert!(lost < 0.75 && back.w > cover - 0.002, "{blending:?} {shown}: {back}");
                }
            }
        }
    }
}
