//! The sun's shadow maps. Each holds its levels side by side.
//!
//! That of the solids has the depth of the first that the light meets. That of the smoke has, for all that
//! is translucent along each ray, its optical thickness and the first two moments of its depth. Those add up
//! in any order, and tell how much of the thickness lies before any point.

use std::rc::Rc;

use glam::{Affine3A, Mat4, Vec3};
use glium::backend::Context;
use glium::texture::{DepthTexture2d, Texture2d, UncompressedFloatFormat};
use glium::uniforms::{
    DepthTextureComparison, MagnifySamplerFilter, MinifySamplerFilter, SamplerBehavior,
    SamplerWrapFunction, UniformValue,
};
use glium::{Api, Rect};

use super::allocate;
use super::error::Result;
use super::levels::{self, Level};
use crate::frame::View;
use crate::geometry::Bounds;
use crate::plan::recipe::MOST_LEVELS;

/// The texels across a level of the solids' map. The smoke's has half as many.
const TEXELS: u32 = 1024;

const LEVELS: [&str; MOST_LEVELS] = [
    "dps_levels[0]",
    "dps_levels[1]",
    "dps_levels[2]",
    "dps_levels[3]",
    "dps_levels[4]",
    "dps_levels[5]",
];

/// What takes part in a frame's shadows, in the world.
pub struct ShadowScene {
    /// The way that the light travels.
    pub direction: Vec3,
    pub receivers: Vec<Bounds>,
    pub solids: Bounds,
    pub smoke: Bounds,
}

#[derive(Default)]
pub struct Shadows {
    levels: Vec<Level>,
    /// How many levels the maps have room for, and the texels across each.
    room: u32,
    texels: u32,
    pub solid_map: Option<DepthTexture2d>,
    pub smoke_map: Option<Texture2d>,
    /// Whether each of those has anything in this frame.
    kinds: [bool; 2],
    to_sun: Mat4,
    /// From view space to across and along the light.
    from_view: Mat4,
    /// How far along the light the solids start and end, and the smoke.
    depths: [[f32; 2]; 2],
}

impl Shadows {
    /// Lays out the maps for a frame, and tells whether it has any shadow to show.
    pub fn prepare(
        &mut self,
        context: &Rc<Context>,
        view: &View,
        scene: &ShadowScene,
    ) -> Result<bool> {
        self.texels = TEXELS.min(allocate::longest_side(context) / 8);
        self.to_sun = levels::sun_view(scene.direction);
        self.levels = levels::choose(view, &self.to_sun, &scene.receivers, self.texels / 2);
        self.kinds = [scene.solids, scene.smoke].map(|casters| !casters.is_empty());
        if self.levels.is_empty() || self.kinds == [false; 2] {
            return Ok(false);
        }

        let along = Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) * self.to_sun;
        self.from_view = (along.as_dmat4() * view.view.as_dmat4().inverse()).as_mat4();
        self.depths = [scene.solids, scene.smoke].map(|casters| {
            let own = casters.transformed(&Affine3A::from_mat4(along));
            // Shaders may move vertices, and streaks are longer than their size.
            let margin = 0.25 * own.size().max_element() + 1e-3;
            if own.is_empty() { [0.0, 1.0] } else { [own.min.z - margin, own.max.z + margin] }
        });

        if self.room < self.levels.len() as u32 {
            self.room = self.levels.len() as u32;
            self.solid_map = None;
            self.smoke_map = None;
        }
        if self.kinds[0] && self.solid_map.is_none() {
            self.solid_map =
                Some(allocate::depth(context, (self.room * self.texels, self.texels))?);
        }
        if self.kinds[1] && self.smoke_map.is_none() {
            // OpenGL ES need neither blend nor filter 32-bit numbers.
            let is_desktop = context.get_opengl_version().0 == Api::Gl;
            let format = if is_desktop {
                UncompressedFloatFormat::F32F32F32F32
            } else {
                UncompressedFloatFormat::F16F16F16F16
            };
            let size = (self.room * self.texels / 2, self.texels / 2);
            self.smoke_map = Some(allocate::blank(context, "shadow map", format, size)?);
        }
        Ok(true)
    }

    /// Whether there are shadows of solids, and of smoke.
    pub fn kinds(&self) -> [bool; 2] {
        self.kinds
    }

    /// The sun's view of each level, and its place in the solids' map, 0, or the smoke's, 1.
    pub fn views(&self, map: usize) -> impl Iterator<Item = (View, Rect)> {
        let side = self.texels >> map;
        let [near, far] = self.depths[map];
        (0..).zip(&self.levels).map(move |(index, Level { center, radius, .. })| {
            let [low, high] = [center - radius, center + radius];
            let projection = glam::camera::rh::proj::opengl::orthographic(
                low.x, high.x, low.y, high.y, near, far,
            );
            (
                View { view: self.to_sun, projection },
                Rect { left: index * side, bottom: 0, width: side, height: side },
            )
        })
    }

    /// The shaders' `dps_light_depths`. The smoke's depths are round 0, where they lose the least.
    pub fn light_depths(&self) -> [f32; 4] {
        let [[near, far], [first, last]] = self.depths;
        [-near, (far - near).recip(), -first.midpoint(last), 2.0 / (last - first)]
    }

    pub fn uniforms(&self) -> impl Iterator<Item = (&'static str, UniformValue<'_>)> {
        let clamp = SamplerWrapFunction::Clamp;
        let smooth = SamplerBehavior {
            wrap_function: (clamp, clamp, clamp),
            minify_filter: MinifySamplerFilter::Linear,
            magnify_filter: MagnifySamplerFilter::Linear,
            ..SamplerBehavior::default()
        };
        let comparing = SamplerBehavior {
            depth_texture_comparison: Some(DepthTextureComparison::LessOrEqual),
            ..smooth
        };
        let solids = self
            .solid_map
            .iter()
            .map(move |map| ("dps_solid_map", UniformValue::DepthTexture2d(map, Some(comparing))));
        let smoke = self
            .smoke_map
            .iter()
            .map(move |map| ("dps_smoke_map", UniformValue::Texture2d(map, Some(smooth))));

        // The last in use goes on for ever.
        let levels = LEVELS.into_iter().enumerate().map(|(index, name)| {
            let last = self.levels.len() - 1;
            let Level { center, radius, far } = self.levels[index.min(last)];
            (
                name,
                UniformValue::Vec4([
                    center.x,
                    center.y,
                    0.5 / radius,
                    if index < last { far } else { 1e30 },
                ]),
            )
        });
        let counts = [self.levels.len() as u32, self.room, self.texels].map(|count| count as f32);
        solids.chain(smoke).chain(levels).chain([
            ("dps_to_light", UniformValue::Mat4(self.from_view.to_cols_array_2d())),
            ("dps_light_depths", UniformValue::Vec4(self.light_depths())),
            ("dps_level_counts", UniformValue::Vec3(counts)),
        ])
    }
}
