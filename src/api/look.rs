//! The part of the particle state that only drawing reads.

use std::sync::{Arc, LazyLock};

use glam::Vec4;

use super::{Context, Curve};
use crate::base::error::Result;
use crate::base::limits::Charge;
use crate::base::maths::{clamp, max};
use crate::base::property::Range;
use crate::frame::{Blend, Mesh, Shader, SpriteKind, Texture};
use crate::sim::event::Callback;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::template::Template;

/// The seconds of travel that a streak shows, unless it is told otherwise.
const DEFAULT_STRETCH: f32 = 0.05;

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
    _charge: Option<Charge>,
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
    pub(super) fn has_idle_curve(&self) -> bool {
        self.mean[Attribute::Lifetime] == f32::INFINITY && {
            let style = Style::of(&self.traits);
            style.color_curve.is_some() || style.size_curve.is_some()
        }
    }
}

impl Context {
    pub(super) fn style(&self) -> &Style {
        Style::of(&self.state().template.traits)
    }

    fn restyle(&mut self, change: impl FnOnce(&mut Style)) {
        // Each of a million particles could be given a look of its own.
        let mut style = Style { _charge: Some(self.budget().charge(256)), ..self.style().clone() };
        change(&mut style);
        let traits = self.template().traits_mut();
        (traits.oriented, traits.has_trail) = (style.roll, style.trail.is_some());
        traits.look = Some(Arc::new(style));
    }

    pub(super) fn warn_of_idle_curve(&mut self, idle: bool) {
        if idle {
            self.warn_once("ColorOverLife and SizeOverLife need a lifetime, and some particles have none; see Lifetimef");
        }
    }

    fn keep(&self, curve: Option<Curve>) -> Option<Arc<(Curve, Charge)>> {
        curve.map(|curve| {
            let charge = self.budget().charge(curve.bytes());
            Arc::new((curve, charge))
        })
    }

    /// Multiplies the colour that is drawn by a curve.
    pub fn color_over_life(&mut self, curve: Option<Curve>) {
        let curve = self.keep(curve);
        self.restyle(|style| style.color_curve = curve);
    }

    /// Multiplies the size that is drawn by a curve's first channel.
    pub fn size_over_life(&mut self, curve: Option<Curve>) {
        let curve = self.keep(curve);
        self.restyle(|style| style.size_curve = curve);
    }

    /// Sets the texture.
    pub fn texture(&mut self, texture: Option<Arc<Texture>>) {
        self.restyle(|style| style.texture = texture);
    }

    /// Sets the blend.
    pub fn blend(&mut self, blend: Blend) {
        self.restyle(|style| style.blend = blend);
    }

    /// Sets the kind of sprite. A streak is longer by the way that it goes in `stretch` seconds.
    pub fn sprite(&mut self, kind: SpriteKind, stretch: Option<f32>) -> Result<()> {
        let stretch = Range::NotNegative.check("stretch", stretch.unwrap_or(DEFAULT_STRETCH))?;
        let stretch = if kind == SpriteKind::Streak { stretch } else { 0.0 };
        self.restyle(|style| (style.kind, style.stretch) = (kind, stretch));
        Ok(())
    }

    /// Sets a ribbon over the last `seconds` of the path, or none for 0. Its width defaults to the
    /// particle's size.
    pub fn trail(&mut self, seconds: f32, width: Option<f32>) -> Result<()> {
        let seconds = Range::NotNegative.check("seconds", seconds)?;
        let width = width.map(|width| Range::NotNegative.check("width", width)).transpose()?;
        self.restyle(|style| style.trail = (seconds > 0.0).then_some(Trail { seconds, width }));
        Ok(())
    }

    pub(crate) fn softness(&mut self, distance: f32) -> Result<()> {
        let distance = Range::NotNegative.check("distance", distance)?;
        self.restyle(|style| style.softness = distance);
        Ok(())
    }

    pub(crate) fn shader(&mut self, shader: Option<Arc<Shader>>) {
        self.restyle(|style| style.shader = shader);
    }

    pub(crate) fn mesh(&mut self, mesh: Option<Arc<Mesh>>) {
        self.restyle(|style| style.mesh = mesh);
    }

    pub(crate) fn mesh_func(&mut self, callback: Option<Callback>) {
        self.restyle(|style| style.mesh_func = callback);
    }

    pub(crate) fn mesh_roll(&mut self, roll: bool) {
        self.restyle(|style| style.roll = roll);
    }
}
