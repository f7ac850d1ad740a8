//! The look: the part of the particle state that only drawing reads.

use std::sync::{Arc, LazyLock};

use dps_common::budget::Charge;
use glam::{Vec2, Vec4};

use crate::base::curve::{Curve, over_life};
use crate::base::error::Result;
use crate::base::maths::{clamp, max};
use crate::base::property::Range;
use crate::base::stored::stored;
use crate::frame::shader::ShaderInput;
use crate::frame::{Blend, Flipbook, Material, Mesh, SpriteKind, Texture};
use crate::sim::event::Callback;
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::{Block, SharedTraits};
use crate::sim::template::Template;

/// A ribbon over the last part of a particle's path.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// How far back it goes.
    pub seconds: f32,
    /// With none, it follows the particle's size.
    pub width: Option<f32>,
    /// Runs along it in u. With none, the middle row of the particle's own lies across it.
    pub texture: Option<Arc<Texture>>,
    /// The length of one repeat of that. With none, it is stretched once, from the head.
    pub tile: Option<f32>,
    /// Multiplies its width, from head to tail. With none, it tapers.
    pub width_curve: Option<Curve>,
    /// Multiplies its colour, from head to tail. With none, it fades.
    pub color_curve: Option<Curve>,
    /// Whether the particle's own sprite is left out.
    pub hides_head: bool,
}

impl Trail {
    pub(crate) fn check(&self) -> Result<()> {
        self.tile.map(|tile| Range::Positive.check("tile", tile)).transpose()?;
        Range::NotNegative.check("seconds", self.seconds)?;
        self.width.map(|width| Range::NotNegative.check("width", width)).transpose()?;
        Ok(())
    }
}

/// How a ribbon lies between its particles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Across {
    /// Across its path, facing the viewer.
    #[default]
    Path,
    /// Along each particle's own X axis.
    Free,
    /// Across each particle's own Y axis, facing the viewer.
    Axial,
}

/// The form of a ribbon whose width follows its particles' scale, and whose u goes by their number.
#[derive(Clone, Debug, Default)]
pub struct RibbonForm {
    /// How it lies.
    pub across: Across,
    /// Multiplies its width, from the newest particle to the oldest.
    pub width_curve: Option<Curve>,
    /// The points that are put on a curve between each two particles.
    pub smoothing: u8,
}

#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Sprites fall back on the glow, and meshes on no texture.
    pub texture: Option<Arc<Texture>>,
    pub blend: Blend,
    pub kind: SpriteKind,
    pub stretch: f32,
    /// Of a decal, if it is not half its size.
    pub depth: Option<f32>,
    pub material: Material,
    /// Its intensity and radius.
    pub light: Option<(f32, f32)>,
    pub trail: Option<Arc<(Trail, Charge)>>,
    pub ribbon: Option<Arc<(RibbonForm, Charge)>>,
    pub mesh: Option<Arc<Mesh>>,
    pub mesh_func: Option<Callback>,
    pub roll: bool,
    pub color_curve: Option<Arc<(Curve, Charge)>>,
    pub size_curve: Option<Arc<(Curve, Charge)>>,
    pub scale_curve: Option<Arc<(Curve, Charge)>>,
    pub pivot: Vec2,
    pub _charge: Option<Charge>,
}

/// A particle as it is drawn, with its curves applied.
pub struct Appearance {
    pub color: Vec4,
    pub size: f32,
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
        let (_, life) = age_and_life(now - block.births[lane], read(Attribute::Lifetime));
        let color = Attribute::COLOR.map(read).into();
        self.shade(Appearance { color, size: read(Attribute::Size), life })
    }

    /// Applies the curves.
    #[inline(always)]
    pub fn shade(&self, plain: Appearance) -> Appearance {
        let (color, size) = over_life(plain.color, plain.size, plain.life, self.curves());
        Appearance { color, size, ..plain }
    }

    /// Of the colour and of the size.
    #[inline(always)]
    pub fn curves(&self) -> [Option<&Curve>; 2] {
        [&self.color_curve, &self.size_curve].map(|kept| Some(&kept.as_ref()?.0))
    }

    #[inline(always)]
    pub fn has_curves(&self) -> bool {
        self.color_curve.is_some() || self.size_curve.is_some() || self.scale_curve.is_some()
    }

    #[inline(always)]
    pub fn trail(&self) -> Option<&Trail> {
        Some(&self.trail.as_ref()?.0)
    }

    pub fn ribbon(&self) -> Option<&RibbonForm> {
        Some(&self.ribbon.as_ref()?.0)
    }

    /// Its texture's, if that has several cells.
    #[inline(always)]
    pub fn flipbook(&self) -> Option<Flipbook> {
        Some(self.texture.as_ref()?.flipbook).filter(|book| book.columns * book.rows > 1)
    }

    /// For a part of a mesh that is being made.
    pub fn own_material(&self) -> Option<Arc<Material>> {
        (!self.material.is_default()).then(|| self.material.clone().into())
    }

    /// What its shader reads of each particle.
    #[inline]
    pub fn inputs(&self) -> &[ShaderInput] {
        self.material.shader.as_ref().map_or(&[], |shader| &shader.inputs)
    }

    /// Whether its particles are drawn with turns in three dimensions that their motion does not
    /// give.
    pub fn has_orientation(&self) -> bool {
        !self.roll
            && (self.mesh.is_some()
                || self.mesh_func.is_some()
                || self.kind.is_tilted()
                || self.ribbon().is_some_and(|form| form.across != Across::Path))
    }

    /// Whether it is drawn as a sprite.
    #[inline(always)]
    pub fn is_sprite(&self) -> bool {
        self.mesh.is_none()
            && self.mesh_func.is_none()
            && self.kind != SpriteKind::Ribbon
            && self.trail().is_none_or(|trail| !trail.hides_head)
    }
}

impl Template {
    /// Whether it has a curve over a life that never ends.
    pub fn has_idle_curve(&self) -> bool {
        self.mean[Attribute::Lifetime] == f32::INFINITY && {
            let style = Style::of(&self.traits);
            style.has_curves()
        }
    }
}

stored!(Trail { seconds, width, texture, tile, width_curve, color_curve, hides_head } where |trail| trail.check().is_ok());
stored!(Style {
    texture,
    blend,
    kind,
    stretch,
    depth,
    material,
    light,
    trail,
    ribbon,
    mesh,
    mesh_func,
    roll,
    color_curve,
    size_curve,
    scale_curve,
    pivot,
    _charge
});
stored!(
    enum Across {
        Path,
        Free,
        Axial,
    }
);
stored!(RibbonForm { across, width_curve, smoothing });
