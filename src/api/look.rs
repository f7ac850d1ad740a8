//! The calls that set the look.

use std::sync::Arc;

use glam::Vec2;

use super::Context;
use crate::base::curve::Curve;
use crate::base::error::Result;
use crate::base::limits::Charge;
use crate::base::property::Range;
use crate::draw::style::{Style, Trail};
use crate::frame::{Blend, Mesh, Shader, SpriteKind, Texture};
use crate::sim::event::Callback;

/// The seconds of travel that a streak shows, unless it is told otherwise.
const DEFAULT_STRETCH: f32 = 0.05;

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

    /// Multiplies the size along the particle's own axes by a curve's first three channels.
    pub fn scale_over_life(&mut self, curve: Option<Curve>) {
        let curve = self.keep(curve);
        self.restyle(|style| style.scale_curve = curve);
    }

    /// Sets the point of a sprite that lies at the particle, in widths and heights from its centre.
    pub fn pivot(&mut self, pivot: Vec2) -> Result<()> {
        let pivot = Vec2::new(Range::Any.check("x", pivot.x)?, Range::Any.check("y", pivot.y)?);
        self.restyle(|style| style.pivot = pivot);
        Ok(())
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

    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub(crate) fn softness(&mut self, distance: f32) -> Result<()> {
        let distance = Range::NotNegative.check("distance", distance)?;
        self.restyle(|style| style.softness = distance);
        Ok(())
    }

    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub(crate) fn shader(&mut self, shader: Option<Arc<Shader>>) {
        self.restyle(|style| style.shader = shader);
    }

    /// Draws each particle as a mesh, and not as a sprite.
    pub fn mesh(&mut self, mesh: Option<Arc<Mesh>>) {
        self.restyle(|style| style.mesh = mesh);
    }

    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub(crate) fn mesh_func(&mut self, callback: Option<Callback>) {
        self.restyle(|style| style.mesh_func = callback);
    }

    /// Turns a mesh to face its motion.
    pub fn mesh_roll(&mut self, roll: bool) {
        self.restyle(|style| style.roll = roll);
    }
}
