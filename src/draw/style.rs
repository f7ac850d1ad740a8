//! The look: the part of the particle state that only drawing reads.

use std::sync::{Arc, LazyLock};

use glam::Vec4;

use super::curve::Curve;
use crate::base::limits::Charge;
use crate::base::maths::{clamp, max};
use crate::frame::{Blend, Mesh, Shader, SpriteKind, Texture};
use crate::sim::event::Callback;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::template::Template;

#[derive(Clone, Copy, Debug)]
pub struct Trail {
    pub seconds: f32,
    /// `None` follows the particle's size.
    pub width: Option<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Sprites fall back on the glow, and meshes on no texture.
    pub texture: Option<Arc<Texture>>,
    pub blend: Blend,
    pub kind: SpriteKind,
    pub stretch: f32,
    pub softness: f32,
    pub shader: Option<Arc<Shader>>,
    pub trail: Option<Trail>,
    pub mesh: Option<Arc<Mesh>>,
    pub mesh_func: Option<Callback>,
    pub roll: bool,
    pub color_curve: Option<Arc<(Curve, Charge)>>,
    pub size_curve: Option<Arc<(Curve, Charge)>>,
    pub _charge: Option<Charge>,
}

/// A particle as it is drawn, with its curves applied.
pub struct Appearance {
    pub color: Vec4,
    pub size: f32,
    pub age: f32,
    pub life: f32,
}

/// An age as it is drawn, and its share of a lifetime.
#[inline(always)]
pub fn age_and_life(age: f64, lifetime: f32) -> (f32, f32) {
    let age = max(0.0, age as f32);
    (age, clamp(age / lifetime, 0.0, 1.0))
}

impl Style {
    #[inline]
    pub fn of(kind: &SharedTraits) -> &Self {
        static PLAIN: LazyLock<Style> = LazyLock::new(Style::default);
        let look = kind.as_ref().and_then(|traits| traits.look.as_ref()?.downcast_ref::<Self>());
        look.unwrap_or_else(|| &PLAIN)
    }

    /// At this moment of the system's clock.
    #[inline(always)]
    pub fn appearance(&self, block: &Block, lane: usize, now: f64) -> Appearance {
        let read = |attribute| block.column(attribute).get(lane);
        let (age, life) = age_and_life(now - block.births[lane], read(Attribute::Lifetime));
        let color = Attribute::COLOR.map(read).into();
        self.shade(Appearance { color, size: read(Attribute::Size), age, life })
    }

    /// Applies the curves.
    #[inline(always)]
    pub fn shade(&self, Appearance { mut color, mut size, age, life }: Appearance) -> Appearance {
        if let Some(curve) = &self.color_curve {
            color *= curve.0.at(life);
        }
        if let Some(curve) = &self.size_curve {
            size *= curve.0.at(life).x;
        }
        Appearance {
            color: color.max(Vec4::ZERO).min(Vec4::MAX.with_w(1.0)),
            size: max(0.0, size),
            age,
            life,
        }
    }
}

impl Template {
    /// Whether it has a curve over a life that never ends.
    pub fn has_idle_curve(&self) -> bool {
        self.mean[Attribute::Lifetime] == f32::INFINITY && {
            let style = Style::of(&self.traits);
            style.color_curve.is_some() || style.size_curve.is_some()
        }
    }
}
