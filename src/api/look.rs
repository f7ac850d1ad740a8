//! The calls that set the look.

use std::sync::Arc;

use dps_common::budget::Charge;
use glam::{Vec2, Vec4};

use super::Context;
use crate::base::curve::Curve;
use crate::base::error::Result;
use crate::base::property::{Range, check_color};
use crate::draw::style::{RibbonForm, Style, Trail};
use crate::frame::{Blend, Erosion, Faces, Facing, Mesh, Shader, SpriteKind, Texture};
use crate::sim::event::Callback;

/// The seconds of travel that a streak shows, unless it is told otherwise.
const DEFAULT_STRETCH: f32 = 0.05;
/// Likewise for a surface, whose spray would otherwise look like beads.
const SURFACE_STRETCH: f32 = 0.03;

impl Context {
    pub(super) fn style(&self) -> &Style {
        Style::of(&self.state().template.traits)
    }

    fn restyle(&mut self, change: impl FnOnce(&mut Style)) {
        // Each of a million particles could be given a look of its own.
        let mut style = Style {
            _charge: Some(self.budget().charge(size_of::<Style>() + 96)),
            ..self.style().clone()
        };
        change(&mut style);
        let traits = self.template().traits_mut();
        traits.oriented = style.roll;
        traits.color_curve = style.color_curve.clone();
        traits.has_trail = style.trail.is_some();
        traits.has_orientation = style.has_orientation();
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

    /// Sets the texture. With none, sprites have the glow, and solids are plain.
    pub fn texture(&mut self, texture: Option<Arc<Texture>>) {
        self.restyle(|style| style.texture = texture);
    }

    /// Sets the blend.
    pub fn blend(&mut self, blend: Blend) {
        self.restyle(|style| style.blend = blend);
    }

    /// Sets the kind of sprite. A streak is longer by the way that it goes in `extent` seconds,
    /// and a decal reaches that far to each side.
    pub fn sprite(&mut self, kind: SpriteKind, extent: Option<f32>) -> Result<()> {
        let name = if kind == SpriteKind::Decal { "depth" } else { "stretch" };
        let extent = extent.map(|extent| Range::NotNegative.check(name, extent)).transpose()?;
        self.restyle(|style| {
            style.kind = kind;
            style.ribbon = None;
            style.stretch = match kind {
                SpriteKind::Streak => extent.unwrap_or(DEFAULT_STRETCH),
                SpriteKind::Surface => extent.unwrap_or(SURFACE_STRETCH),
                _ => 0.0,
            };
            style.depth = extent.filter(|_| kind == SpriteKind::Decal);
        });
        Ok(())
    }

    /// Sets the trail. One of 0 seconds is none.
    pub fn trail(&mut self, trail: Trail) -> Result<()> {
        trail.check()?;
        let curves = trail.width_curve.iter().chain(&trail.color_curve);
        let bytes = size_of::<Trail>() + curves.map(Curve::bytes).sum::<usize>();
        let charge = self.budget().charge(bytes);
        let kept = (trail.seconds > 0.0).then(|| Arc::new((trail, charge)));
        self.restyle(|style| style.trail = kept);
        Ok(())
    }

    /// Sets the distance from solid geometry over which it fades.
    pub fn softness(&mut self, distance: f32) -> Result<()> {
        let distance = Range::NotNegative.check("distance", distance)?;
        self.restyle(|style| style.material.softness = distance);
        Ok(())
    }

    /// Sets the layer. Translucent things in lower ones are drawn first.
    pub fn layer(&mut self, layer: i32) {
        self.restyle(|style| style.material.layer = layer);
    }

    /// Sets how far a sprite takes the scene's light, from 0 to 1.
    pub fn lit(&mut self, amount: f32) -> Result<()> {
        Range::Between(0.0, 1.0)
            .check("amount", amount)
            .map(|amount| self.restyle(|style| style.material.lit = amount))
    }

    /// Sets the share of the sun, times its alpha, that a translucent thing takes from what lies beyond it.
    pub fn cast_shadow(&mut self, amount: f32) -> Result<()> {
        let amount = Range::Between(0.0, 1.0).check("amount", amount)?;
        self.restyle(|style| style.material.shadow = amount);
        Ok(())
    }

    /// Sets how bright and sharp a solid's highlights are, from 0 to 1.
    pub fn gloss(&mut self, gloss: f32) -> Result<()> {
        Range::Between(0.0, 1.0)
            .check("g", gloss)
            .map(|gloss| self.restyle(|style| style.material.gloss = gloss))
    }

    /// Has alpha eat the shape away by a texture, and not fade it. `edge` is clear for no edge.
    pub fn erode(
        &mut self,
        texture: Option<Arc<Texture>>,
        softness: f32,
        edge: Vec4,
    ) -> Result<()> {
        let softness = Range::NotNegative.check("softness", softness)?;
        let edge = check_color("edge_color", edge)?;
        self.restyle(|style| {
            style.material.erosion = texture.map(|texture| Erosion { texture, softness, edge })
        });
        Ok(())
    }

    /// Sets the repeats that the texture slides by in a second.
    pub fn scroll(&mut self, rate: Vec2) -> Result<()> {
        let rate = Vec2::new(Range::Any.check("u", rate.x)?, Range::Any.check("v", rate.y)?);
        self.restyle(|style| style.material.scroll = rate);
        Ok(())
    }

    /// Has it shift what is behind it, by up to that share of the picture's height, and draw no
    /// colour.
    pub fn distort(&mut self, strength: f32) -> Result<()> {
        Range::Between(-1.0, 1.0).check("strength", strength).map(|strength| {
            self.restyle(|style| {
                style.material.distortion = strength;
                style.material.switches.distorts_by_color = false;
            })
        })
    }

    /// As [`Self::distort`], by up to so many units along the ways that its texture runs. Its red and
    /// its green say how far, with 0.5 for not at all.
    pub fn distort_by_color(&mut self, distance: f32) -> Result<()> {
        let distance = Range::Any.check("distance", distance)?;
        self.restyle(|style| {
            style.material.distortion = distance;
            style.material.switches.distorts_by_color = true;
        });
        Ok(())
    }

    /// Sets whether what is in front of it hides it.
    pub fn depth_test(&mut self, is_on: bool) {
        self.restyle(|style| style.material.switches.ignores_depth = !is_on);
    }

    /// Sets whether it hides what is drawn later behind it. With `None`, only what is opaque does.
    pub fn depth_write(&mut self, is_on: Option<bool>) {
        self.restyle(|style| style.material.switches.writes_depth = is_on);
    }

    /// Sets which faces of a mesh are drawn.
    pub fn faces(&mut self, faces: Faces) {
        self.restyle(|style| style.material.switches.faces = faces);
    }

    /// Sets how a mesh turns to the viewer.
    pub fn facing(&mut self, facing: Facing) {
        self.restyle(|style| style.material.switches.facing = facing);
    }

    /// Sets whether a mesh has its own colours, whatever the light.
    pub fn unlit(&mut self, is_unlit: bool) {
        self.restyle(|style| style.material.switches.is_unlit = is_unlit);
    }

    /// Joins a source's particles in a ribbon of some form.
    pub fn ribbon(&mut self, form: RibbonForm) {
        let bytes = size_of::<RibbonForm>() + form.width_curve.as_ref().map_or(0, Curve::bytes);
        let kept = Arc::new((form, self.budget().charge(bytes)));
        self.restyle(|style| {
            style.kind = SpriteKind::Ribbon;
            style.ribbon = Some(kept);
        });
    }

    /// Has each particle light its surroundings; with an intensity of 0, not.
    pub fn light(&mut self, intensity: f32, radius: f32) -> Result<()> {
        let light = (
            Range::NotNegative.check("intensity", intensity)?,
            Range::NotNegative.check("radius", radius)?,
        );
        if intensity > 0.0 {
            self.canvas.stage.lighting.get_or_insert_default();
            self.canvas.has_particle_lights = true;
        }
        self.restyle(|style| style.light = (intensity > 0.0).then_some(light));
        Ok(())
    }

    /// Sets the shader that colours pixels, in place of the usual one.
    pub fn shader(&mut self, shader: Option<Arc<Shader>>) {
        self.restyle(|style| style.material.shader = shader);
    }

    /// Draws each particle as a mesh, and not as a sprite.
    pub fn mesh(&mut self, mesh: Option<Arc<Mesh>>) {
        self.restyle(|style| style.mesh = mesh);
    }

    /// Has [`Self::draw_particles`] hand each particle to its closure, with this token, and draw no
    /// sprite.
    pub fn mesh_func(&mut self, callback: Option<Callback>) {
        self.restyle(|style| style.mesh_func = callback);
    }

    /// Turns a mesh to face its motion.
    pub fn mesh_roll(&mut self, roll: bool) {
        self.restyle(|style| style.roll = roll);
    }
}
