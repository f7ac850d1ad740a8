//! What the passes share while one frame is drawn.

use std::rc::Rc;

use glam::{Mat4, Vec2, Vec3};
use glium::backend::Context;
use glium::draw_parameters::ClipControlDepth;
use glium::texture::DepthTexture2d;
use glium::uniforms::{UniformValue, Uniforms};
use glium::{
    BlendingFunction, Depth, DepthTest, DrawParameters, LinearBlendingFactor, Rect, Texture2d,
};

use super::cache::Textures;
use super::lights::Lights;
use super::shadows::Shadows;
use crate::frame::{Blend, Fog, Frame, Material, Switches, View};
use crate::plan::Uniform;
use crate::plan::shading::Ambience;
use crate::plan::uniform::Assign;

/// How a frame fits into a game's own pipeline.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RenderOptions<'a> {
    /// The part of the target to draw in, if not all.
    pub viewport: Option<Rect>,
    /// The target holds linear light, so colours and textures are converted from sRGB.
    pub linear: bool,
    /// The view's projection gives what is nearer the greater depth.
    pub reversed_depth: bool,
    /// The projection is for `glClipControl` with `GL_ZERO_TO_ONE`, as is usual with reversed
    /// depth.
    pub zero_to_one_depth: bool,
    /// The depth of the game's scene, for `Softness`, `Distort` and decals. It has the target's size, and
    /// is not the target's own buffer.
    pub depth: Option<&'a DepthTexture2d>,
    /// What `Distort` shifts, likewise. With none, the target is copied.
    pub color: Option<&'a Texture2d>,
}

/// What an export can have drawn in place of colour. Each is premultiplied by how much is seen.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only an export asks for one"))]
pub enum Extra {
    /// In view space.
    Normal,
    /// The shift in so many seconds, as shares of the picture's width and height.
    Motion(f32),
    /// Along the view.
    Depth,
}

#[derive(Clone, Copy)]
pub struct PassInputs<'a> {
    pub extra: Option<Extra>,
    pub context: &'a Rc<Context>,
    pub frame: &'a Frame,
    pub view: &'a View,
    pub options: &'a RenderOptions<'a>,
    pub textures: &'a Textures,
    pub lights: &'a Lights,
    pub viewport: Rect,
    pub test_depth: bool,
    /// For each texture of the sprites, a look that has it.
    pub images: &'a [usize],
    /// Of the frame's own solids.
    pub solid_depth: Option<&'a DepthTexture2d>,
    /// That is twice as wide and high as the target, which has several samples in a pixel.
    pub is_depth_fine: bool,
    /// The background, if the target holds it, for a translucent holdout to show.
    pub backdrop: Vec3,
    pub fog: Option<Fog>,
    pub shadows: Option<&'a Shadows>,
    /// While the shadows of translucent things are drawn: the shaders' `dps_light_depths`.
    pub casting: Option<[f32; 4]>,
}

/// For shaders that write premultiplied colour.
pub fn blending(blend: Blend) -> glium::Blend {
    use LinearBlendingFactor::{ConstantColor, DestinationColor, One, OneMinusSourceAlpha, Zero};
    let add = |source, destination| BlendingFunction::Addition { source, destination };
    let (color, alpha) = match blend {
        Blend::Alpha | Blend::Premultiplied => {
            (add(One, OneMinusSourceAlpha), add(One, OneMinusSourceAlpha))
        }
        Blend::Additive => (add(One, One), add(Zero, One)),
        Blend::Holdout => (add(ConstantColor, OneMinusSourceAlpha), add(Zero, OneMinusSourceAlpha)),
        Blend::Multiply => (add(DestinationColor, OneMinusSourceAlpha), add(Zero, One)),
        Blend::Subtract => {
            (BlendingFunction::ReverseSubtraction { source: One, destination: One }, add(Zero, One))
        }
    };
    glium::Blend { color, alpha, ..glium::Blend::default() }
}

impl<'a> PassInputs<'a> {
    pub fn ambience(&self) -> Ambience {
        Ambience {
            is_linear: self.options.linear,
            view: self.view.view,
            has_scene_lights: self.lights.list.are_set(),
            has_point_lights: self.lights.list.have_points(),
            depths: [self.solid_depth.is_some(), self.options.depth.is_some()],
            fog: self.fog,
        }
    }

    /// `None` is opaque, and writes depth.
    pub fn parameters(&self, blend: Option<Blend>) -> DrawParameters<'static> {
        let test = if self.options.reversed_depth {
            DepthTest::IfMoreOrEqual
        } else {
            DepthTest::IfLessOrEqual
        };
        let depth = Depth { test, write: blend.is_none(), ..Depth::default() };
        let blend = blend.map(|own| match (self.casting, self.extra) {
            (Some(_), _) => Blend::Additive,
            (_, Some(_)) if own != Blend::Holdout => Blend::Alpha,
            _ => own,
        });
        let constant_value = self.backdrop.extend(1.0).into();
        DrawParameters {
            blend: blend
                .map(|own| glium::Blend { constant_value, ..blending(own) })
                .unwrap_or_default(),
            depth: if self.test_depth { depth } else { Depth::default() },
            viewport: Some(self.viewport),
            clip_control_depth: match self.options.zero_to_one_depth {
                true => ClipControlDepth::ZeroToOne,
                false => ClipControlDepth::NegativeOneToOne,
            },
            ..DrawParameters::default()
        }
    }

    /// As [`Self::parameters`], with what a material says of depth.
    pub fn parameters_for(
        &self,
        material: &Material,
        blend: Option<Blend>,
    ) -> DrawParameters<'static> {
        let mut parameters = self.parameters(blend);
        let Switches { ignores_depth, writes_depth, .. } = material.switches;
        if self.test_depth && self.casting.is_none() {
            parameters.depth.write |= writes_depth == Some(true);
            if ignores_depth {
                parameters.depth.test = DepthTest::Overwrite;
            }
        }
        parameters
    }

    /// The nearest distance that is drawn.
    pub fn near(&self) -> f32 {
        let edge = match self.options {
            options if options.reversed_depth => 1.0,
            options if options.zero_to_one_depth => 0.0,
            _ => -1.0,
        };
        let Mat4 { z_axis, w_axis, .. } = self.view.projection;
        (w_axis.z - edge * w_axis.w) / (z_axis.z - edge * z_axis.w)
    }

    /// The part of the viewport in which a box with these corners can be seen.
    pub fn area_of(&self, corners: &[Vec3; 8]) -> Rect {
        let clipped =
            corners.map(|corner| self.view.projection * (self.view.view * corner.extend(1.0)));
        if !clipped.iter().all(|corner| corner.w > 0.0 && corner.is_finite()) {
            return self.viewport;
        }
        let Rect { left, bottom, width, height } = self.viewport;
        let size = Vec2::new(width as f32, height as f32);
        let pixels =
            clipped.map(|corner| (corner.truncate().truncate() / corner.w + 1.0) / 2.0 * size);
        let low = (pixels.into_iter().fold(size, Vec2::min) - 2.0).max(Vec2::ZERO).floor();
        let high =
            (pixels.into_iter().fold(Vec2::ZERO, Vec2::max) + 3.0).min(size).floor().max(low);
        let [x, y, width, height] =
            [low.x, low.y, high.x - low.x, high.y - low.y].map(|pixels| pixels as u32);
        Rect { left: left + x, bottom: bottom + y, width, height }
    }

    /// The uniforms that every pass has.
    pub fn values(&self) -> Values<'a> {
        let Rect { left, bottom, width, height } = self.viewport;
        Values(vec![
            ("dps_view", UniformValue::Mat4(self.view.view.to_cols_array_2d())),
            ("dps_projection", UniformValue::Mat4(self.view.projection.to_cols_array_2d())),
            ("dps_viewport", UniformValue::Vec2([width as f32, height as f32])),
            ("dps_origin", UniformValue::Vec2([left as f32, bottom as f32])),
        ])
    }
}

/// Uniforms whose number is known only at run time.
pub struct Values<'a>(Vec<(&'a str, UniformValue<'a>)>);

impl<'a> Values<'a> {
    pub fn add(&mut self, name: &'a str, value: UniformValue<'a>) {
        self.0.push((name, value));
    }

    pub fn assigner(&mut self, textures: &'a Textures) -> impl Assign<'a> {
        move |name, uniform| {
            let value = match uniform {
                Uniform::Bool(flag) => UniformValue::Bool(flag),
                Uniform::Int(number) => UniformValue::SignedInt(number),
                Uniform::Float(number) => UniformValue::Float(number),
                Uniform::Vec2(vector) => UniformValue::Vec2(vector.into()),
                Uniform::Vec3(vector) => UniformValue::Vec3(vector.into()),
                Uniform::Vec4(vector) => UniformValue::Vec4(vector.into()),
                Uniform::Mat4(matrix) => UniformValue::Mat4(matrix.to_cols_array_2d()),
                Uniform::Picture(picture) => textures.sampler(picture),
                Uniform::Curves(shader) => textures.curves(shader),
            };
            self.add(name, value);
        }
    }
}

impl Uniforms for Values<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.0.iter().for_each(|(name, value)| visit(name, *value));
    }
}
