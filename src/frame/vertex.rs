//! The corners of a draw list, and the light that is baked into them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Vec2, Vec3, Vec4};

use super::shader::MOST_INPUTS;
use super::{Blend, Fog, Frame, Light, View};

/// A corner of a triangle in a [`DrawList`](super::DrawList).
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct DrawVertex {
    /// In the world.
    pub position: [f32; 3],
    /// From (0, 0) at the texture's bottom left, with any flipbook and scrolling applied.
    pub uv: [f32; 2],
    /// sRGB with straight alpha, and with light applied.
    pub color: [f32; 4],
}

/// What erosion and shaders need of a [`DrawVertex`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct MaterialVertex {
    /// Across the sprite itself.
    pub uv: [f32; 2],
    /// In seconds.
    pub age: f32,
    /// Age over lifetime.
    pub life: f32,
    /// A shader's `dps_inputs`.
    pub inputs: [f32; MOST_INPUTS],
}

pub type Corner = (DrawVertex, MaterialVertex);

/// So that a half float holds it.
#[inline]
pub fn in_range(color: Vec4) -> Vec4 {
    color.clamp(Vec4::ZERO, Vec3::splat(60_000.0).extend(1.0))
}

/// The point lights that count, so that a vertex has a bounded cost.
const MOST_LIGHTS: usize = 16;

/// A view of a frame, with its light in view space.
pub struct Eye {
    pub to_view: Affine3A,
    pub to_world: Affine3A,
    projection: Mat4,
    /// From a point in view space to the size of a pixel there, but for its sign.
    to_pixel: Vec4,
    /// The id of the texture that the renderer computes.
    pub glow: u64,
    /// Whether the frame has lights of its own, in place of the fixed one.
    pub is_lit: bool,
    to_sun: Vec3,
    sun: Vec3,
    ambient: Vec3,
    lights: Vec<Light>,
    fog: Option<Fog>,
}

impl Eye {
    /// The fixed light is that of `light.glsl`.
    pub fn new(frame: &Frame, view: &View, height: u32) -> Self {
        let to_view = Affine3A::from_mat4(view.view);
        let lighting = frame.stage.lighting.or((!frame.lights.is_empty()).then(Default::default));
        let fixed = (Vec3::new(-0.36, 0.66, 0.66), Vec3::splat(0.72), Vec3::splat(0.27));
        let (to_sun, sun, ambient) = lighting.map_or(fixed, |all| {
            (to_view.transform_vector3(-all.direction).normalize_or_zero(), all.sun, all.ambient)
        });
        let mut lights: Vec<_> = frame
            .lights
            .iter()
            .map(|light| light.transformed(&to_view, 1.0))
            .filter(|light| light.weight() > 0.0)
            .collect();
        lights.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        lights.truncate(MOST_LIGHTS);
        Self {
            to_view,
            to_world: to_view.inverse(),
            projection: view.projection,
            to_pixel: view.projection.row(3) * 2.0
                / (view.projection.y_axis.y * height.max(1) as f32),
            glow: super::Texture::glow_id(),
            is_lit: lighting.is_some(),
            to_sun,
            sun,
            ambient,
            lights,
            fog: frame.stage.fog,
        }
    }

    /// The size of a pixel at a point in view space.
    #[inline]
    pub fn pixel(&self, at: Vec3) -> f32 {
        self.to_pixel.dot(at.extend(1.0)).abs()
    }

    /// In the world.
    pub fn way_to_sun(&self) -> Vec3 {
        self.to_world.transform_vector3(self.to_sun)
    }

    pub fn sky_and_sun(&self) -> [Vec3; 2] {
        [self.ambient, self.sun]
    }

    pub fn has_perspective(&self) -> bool {
        self.projection.z_axis.w != 0.0
    }

    pub fn toward_viewer(&self, at: Vec3) -> Vec3 {
        if self.has_perspective() { -at } else { Vec3::Z }
    }

    /// The part of a direction in the world that is seen, at a point in view space.
    #[inline(always)]
    pub fn seen(&self, direction: Vec3, at: Vec3) -> Vec2 {
        let direction = self.to_view.transform_vector3(direction);
        direction.truncate()
            - if self.has_perspective() {
                at.truncate() * (direction.z / at.z).clamp(-1.0, 1.0)
            } else {
                Vec2::ZERO
            }
    }

    /// The light at a point, where `share` says how much is taken of what comes from a direction.
    pub fn light(&self, at: Vec3, share: impl Fn(Vec3) -> f32) -> Vec3 {
        let of_point = |light: &Light| {
            let way = light.position - at;
            let squared = way.length_squared() / (light.radius * light.radius);
            let left = (1.0 - squared).max(0.0);
            light.color
                * (light.intensity * left * left / (1.0 + 12.0 * squared)
                    * share(way.normalize_or_zero()))
        };
        self.ambient
            + self.sun * share(self.to_sun)
            + self.lights.iter().map(of_point).sum::<Vec3>()
    }

    /// A straight colour as it is seen through the fog, at a point in view space.
    #[inline]
    pub fn fogged(&self, color: Vec4, at: Vec3, blend: Blend) -> Vec4 {
        let Some(fog) = self.fog else { return color };
        let kept = libm::expf(fog.density * at.z.min(0.0));
        let own = color.truncate();
        match blend {
            Blend::Alpha => fog.color.lerp(own, kept).extend(color.w),
            Blend::Premultiplied => (fog.color * color.w).lerp(own, kept).extend(color.w),
            Blend::Holdout => color,
            _ => own.extend(color.w * kept),
        }
    }

    /// `at` is in view space.
    pub fn vertex(&self, at: Vec3, uv: Vec2, color: Vec4) -> DrawVertex {
        let color = in_range(color);
        DrawVertex {
            position: self.to_world.transform_point3(at).into(),
            uv: uv.into(),
            color: color.into(),
        }
    }
}
