//! A sprite of a draw list as one record, for a back end that draws instances.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

use super::vertex::Corner;
use super::{Blend, Look};

/// One quad. With `x` and `y` each from -0.5 to 0.5, a point of it has:
///
/// ```glsl
/// vec3 position = center + x * right + y * up;
/// vec2 at = uv.xy + vec2(x, y) * uv.zw;
/// vec4 result = vec4(color.rgb * max(color.a, is_premultiplied), color.a * covers) * texel;
/// ```
///
/// The texel is premultiplied, and so is the result. That is how sprites that cover and sprites that
/// add light can share a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct DrawSprite {
    /// In the world.
    pub center: [f32; 3],
    /// 0 if it only adds light, and otherwise 1.
    pub covers: f32,
    /// Its whole width, as a vector.
    pub right: [f32; 3],
    /// 1 if its colour is not to be multiplied by its alpha, and otherwise 0.
    pub is_premultiplied: f32,
    /// Its whole height, as a vector.
    pub up: [f32; 3],
    /// The distance from solid geometry over which it fades.
    pub softness: f32,
    /// The centre of its part of the texture, and then that part's size.
    pub uv: [f32; 4],
    /// sRGB with straight alpha, and with light applied.
    pub color: [f32; 4],
}

/// How a ribbon's segment or a lit sprite changes across its [`DrawSprite`]:
///
/// ```glsl
/// position += x * y * twist.xyz;
/// color += x * color_right + y * color_up;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct SpriteSlopes {
    /// It makes one end of the quad other than the opposite one. Its last number is 0.
    pub twist: [f32; 4],
    /// From the left edge to the right.
    pub color_right: [f32; 4],
    /// From the bottom edge to the top.
    pub color_up: [f32; 4],
}

impl DrawSprite {
    /// All that the sprites of a look share. `uv` is where its whole texture lies.
    pub(super) fn of_look(look: &Look, uv: Vec4) -> Self {
        Self {
            covers: f32::from(look.blend != Blend::Additive),
            is_premultiplied: f32::from(look.blend == Blend::Premultiplied),
            softness: look.material.softness,
            uv: uv.into(),
            ..Self::default()
        }
    }

    /// The `uv` of a part of its texture, given by two opposite corners.
    #[inline]
    pub(super) fn part(&self, [first, last]: [Vec2; 2]) -> [f32; 4] {
        let [center, size]: [Vec2; 2] = bytemuck::cast(self.uv);
        let middle = (first + last - 1.0) / 2.0;
        bytemuck::cast([center + middle * size, (last - first) * size])
    }

    /// Gives it any four corners, row by row from the bottom left.
    pub(super) fn fit(&mut self, corners: [Corner; 4]) -> SpriteSlopes {
        let [center, right, up, twist] =
            bilinear(corners.map(|(own, _)| Vec3::from(own.position).extend(0.0)));
        let [color, color_right, color_up, _] = bilinear(corners.map(|(own, _)| own.color.into()));
        self.center = center.truncate().into();
        self.right = right.truncate().into();
        self.up = up.truncate().into();
        self.color = color.into();
        self.uv = self.part([0, 3].map(|corner| corners[corner].0.uv.into()));
        SpriteSlopes {
            twist: twist.into(),
            color_right: color_right.into(),
            color_up: color_up.into(),
        }
    }
}

/// The mean of the values at four corners, and their factors on x, on y and on the product of those.
fn bilinear([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let [bottom, top] = [b - a, d - c];
    [
        a + (bottom + (c - a) + (d - a)) / 4.0,
        (bottom + top) / 2.0,
        ((c - a) + (d - b)) / 2.0,
        top - bottom,
    ]
}
