//! Light, and the space that it is added in.

use glam::{Affine3A, Vec3, Vec4};

use crate::base::property::{Properties, Property, Range, Slot};
use crate::base::stored::stored;

/// A point light. Its colour is sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// Before `intensity`.
    pub color: Vec3,
    /// Multiplies its light.
    pub intensity: f32,
    /// It fades to nothing at this distance.
    pub radius: f32,
}

impl Default for Light {
    fn default() -> Self {
        Self { position: Vec3::ZERO, color: Vec3::ONE, intensity: 1.0, radius: 1.0 }
    }
}

impl Light {
    /// How much it matters to a viewer at the origin.
    pub(crate) fn weight(&self) -> f32 {
        let size = 1.0 / (1.0 + self.position.length_squared() / (self.radius * self.radius));
        self.color.element_sum() * self.intensity * size
    }

    pub(crate) fn tinted(self, tint: Vec4) -> Self {
        Self { color: self.color * tint.truncate(), intensity: self.intensity * tint.w, ..self }
    }

    pub(crate) fn transformed(self, transform: &Affine3A, scale: f32) -> Self {
        Self {
            position: transform.transform_point3(self.position),
            radius: self.radius * scale,
            ..self
        }
    }
}

impl Properties for Light {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::vector("position", &mut self.position),
            Property::new("color", Slot::Rgb(&mut self.color)),
            Property::number("radius", &mut self.radius, Range::NotNegative),
            Property::number("intensity", &mut self.intensity, Range::NotNegative).later(),
        ]
    }
}

/// The light that falls everywhere. Its colours are sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// The way that the sun's light travels, of unit length or zero.
    pub direction: Vec3,
    /// On a surface that faces it.
    pub sun: Vec3,
    /// On every surface.
    pub ambient: Vec3,
}

/// Air that hides what is far away.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fog {
    /// sRGB.
    pub color: Vec3,
    /// What is at the distance d along the view keeps `exp(-density * d)` of its colour.
    pub density: f32,
}

/// From sRGB to linear light. A colour above white is its hue times its brightest channel.
/// `color.glsl` does the same.
#[cfg(feature = "plan")]
pub fn to_linear(color: Vec3) -> Vec3 {
    let peak = color.max_element().max(1.0);
    (color / peak)
        .map(|x| if x <= 0.04045 { x / 12.92 } else { libm::powf((x + 0.055) / 1.055, 2.4) })
        * peak
}

/// The way back, from 0 to 1.
#[cfg(feature = "plan")]
pub fn to_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * libm::powf(light, 1.0 / 2.4) - 0.055 }
}

stored!(Light { position, color, intensity, radius });
