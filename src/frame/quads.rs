//! A sprite or a ribbon's segment as four corners, as `quad.vert` places them.

use glam::{BVec4A, Vec2, Vec3, Vec3A, Vec4};

use super::draw_sprite::DrawSprite;
use super::vertex::{Corner, Eye, MaterialVertex, in_range};
use super::{Blend, Frame, Look, Sprite, SpriteKind, SpriteShape};
use crate::base::maths::max;

const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
/// The cosine of half the sharpest turn at which a ribbon is mitred.
const MITRE: f32 = 0.5;

pub struct Quad<'a> {
    pub eye: &'a Eye,
    pub look: &'a Look,
    pub sprite: &'a Sprite,
    shape: &'a SpriteShape,
}

#[inline(always)]
fn unit_or(direction: Vec2, fallback: Vec2) -> Vec2 {
    direction.try_normalize().unwrap_or(fallback)
}

#[inline(always)]
fn rotation(radians: f32) -> Vec2 {
    if radians == 0.0 { Vec2::X } else { Vec2::new(libm::cosf(radians), libm::sinf(radians)) }
}

impl<'a> Quad<'a> {
    /// There may be fewer shapes than sprites.
    #[inline]
    pub fn of(
        eye: &'a Eye,
        frame: &'a Frame,
        (sprites, shapes): (&'a [Sprite], &'a [SpriteShape]),
        index: usize,
    ) -> Self {
        let sprite = &sprites[index];
        let shape = shapes.get(index).unwrap_or(&SpriteShape::PLAIN);
        Self { eye, look: &frame.looks[sprite.look as usize], sprite, shape }
    }

    /// Its place in view space, and the least width that it is drawn with. What is narrower is made
    /// fainter instead.
    #[inline(always)]
    fn place(&self) -> (Vec3, f32) {
        let at = self.eye.to_view.transform_point3(self.sprite.position);
        (at, self.eye.pixel(at) * if self.look.texture.id == self.eye.glow { 2.5 } else { 1.0 })
    }

    /// Where a point of the sprite lies in its texture.
    #[inline]
    fn uv(&self, own_uv: Vec2) -> Vec2 {
        let Look { texture, material, .. } = self.look;
        if texture.flipbook.columns * texture.flipbook.rows > 1 {
            texture.in_cell(self.sprite.cell, own_uv)
        } else {
            own_uv - material.scroll * self.sprite.age
        }
    }

    /// Before any light. `cover` is the share of its area that it really has.
    #[inline(always)]
    fn color(&self, cover: f32) -> Vec4 {
        let of_color = if self.look.blend == Blend::Premultiplied { cover } else { 1.0 };
        let of_alpha = if self.look.material.erosion.is_some() { 1.0 } else { cover };
        let color = in_range(self.sprite.color.into());
        Vec4::select(BVec4A::new(true, true, true, false), color * of_color, color * of_alpha)
    }

    /// `at` is its centre.
    fn corner(&self, at: Vec3, shift: Vec3, own_uv: Vec2, cover: f32) -> Corner {
        let Self { eye, look, sprite, shape } = self;
        let mut color = self.color(cover);
        if look.material.lit > 0.0 {
            let normal = (shift.normalize_or_zero() + Vec3::Z).normalize_or_zero();
            let light = eye.light(at + 0.5 * shift, |way| 0.5 + 0.5 * way.dot(normal));
            color *= Vec3::ONE.lerp(light, look.material.lit).extend(1.0);
        }
        let own = MaterialVertex {
            uv: own_uv.into(),
            age: sprite.age,
            life: sprite.life,
            inputs: shape.inputs,
        };
        (eye.vertex(at + shift, self.uv(own_uv), eye.fogged(color, at + shift, look.blend)), own)
    }

    /// Its place in view space, its two sides there, and the share of their area that it really has.
    #[inline(always)]
    fn outline(&self) -> (Vec3, [Vec3A; 2], f32) {
        let Self { eye, look, sprite, shape } = self;
        let (at, least) = self.place();
        let wanted = max(0.0, sprite.size) * shape.scale.abs();
        let sides = Vec2::new(max(wanted.x, least), max(wanted.y, least));
        let plane = || look.plane.map(|side| eye.to_view.transform_vector3a(side.into()));
        let across = |normal: Vec3A, right: Vec3A| {
            normal.try_normalize().map_or(right, |normal| normal * right.length())
        };
        // Where its own X and Y point, each as long as the quad.
        let turned = |x: Vec3A, y: Vec3A| {
            let turn = rotation(sprite.rotation);
            [sides.x * (x * turn.x + y * turn.y), sides.y * (y * turn.x - x * turn.y)]
        };
        let mut stretch = 0.0;
        let [x, y] = match look.kind {
            SpriteKind::Streak | SpriteKind::Surface => {
                let along = eye.seen(sprite.axis, at);
                stretch = along.length();
                let ahead = if stretch.is_normal() { along / stretch } else { Vec2::Y };
                [
                    Vec3A::new(ahead.y, -ahead.x, 0.0) * sides.x,
                    Vec3A::new(ahead.x, ahead.y, 0.0) * (sides.y + stretch),
                ]
            }
            SpriteKind::Flat => {
                let [right, up] = plane();
                turned(right, up)
            }
            SpriteKind::Upright => {
                let [right, up] = plane();
                turned(across(up.cross(eye.toward_viewer(at).into()), right), up)
            }
            SpriteKind::Free | SpriteKind::Axial | SpriteKind::Decal => {
                let [right, up] = plane();
                let front = across(right.cross(up), right);
                let [about_x, about_y] = shape.tilt.to_array().map(rotation);
                let level = right * about_y.y + front * about_y.x;
                let [x, y] = turned(
                    right * about_y.x - front * about_y.y,
                    up * about_x.x + level * about_x.y,
                );
                match look.kind {
                    SpriteKind::Axial => [across(y.cross(eye.toward_viewer(at).into()), x), y],
                    SpriteKind::Decal => [x, (up * about_x.y - level * about_x.x) * sides.y],
                    _ => [x, y],
                }
            }
            _ => turned(Vec3A::X, Vec3A::Y),
        };
        let cover = (wanted.x / sides.x) * ((wanted.y + stretch) / (sides.y + stretch));
        (at, [x * 1.0_f32.copysign(shape.scale.x), y * 1.0_f32.copysign(shape.scale.y)], cover)
    }

    pub fn corners(&self) -> [Corner; 4] {
        let (at, [x, y], cover) = self.outline();
        CORNERS.map(|corner| {
            let offset = corner - 0.5 - self.look.pivot;
            self.corner(at, (x * offset.x + y * offset.y).into(), corner, cover)
        })
    }

    /// For a sprite that takes no light. `shared` has what its look's sprites share.
    #[inline(always)]
    pub fn instanced(&self, shared: &DrawSprite) -> DrawSprite {
        let Self { eye, look, sprite, .. } = self;
        let (at, [x, y], cover) = self.outline();
        let right = eye.to_world.transform_vector3a(x);
        let up = eye.to_world.transform_vector3a(y);
        let center = Vec3A::from(sprite.position) - right * look.pivot.x - up * look.pivot.y;
        let is_whole = look.texture.flipbook.columns * look.texture.flipbook.rows == 1
            && look.material.scroll == Vec2::ZERO;
        DrawSprite {
            center: center.into(),
            right: right.into(),
            up: up.into(),
            uv: if is_whole {
                shared.uv
            } else {
                shared.part([self.uv(Vec2::ZERO), self.uv(Vec2::ONE)])
            },
            color: eye.fogged(self.color(cover), at, look.blend).into(),
            ..*shared
        }
    }

    /// The two corners at a point of a ribbon, for the segment that runs this way.
    pub fn ribbon_end(&self, segment: Vec3) -> [Corner; 2] {
        let (at, least) = self.place();
        let wanted = self.sprite.size.max(0.0);
        let ahead = unit_or(self.eye.seen(self.sprite.axis, at), Vec2::Y);
        let width = wanted.max(least);
        let own = unit_or(self.eye.seen(segment, at), ahead);
        let ahead = if own.dot(ahead) > MITRE { ahead / own.dot(ahead) } else { own };
        let axis = self.eye.to_view.transform_vector3(self.sprite.axis);
        let (across, pivot) = match self.look.kind {
            SpriteKind::Free => (axis.normalize_or_zero(), self.look.pivot.x),
            SpriteKind::Axial => {
                (axis.cross(self.eye.toward_viewer(at)).normalize_or_zero(), self.look.pivot.x)
            }
            _ => (-ahead.perp().extend(0.0), 0.0),
        };
        [0.0, 1.0].map(|side| {
            let uv = if self.look.runs_along {
                Vec2::new(self.sprite.rotation, 1.0 - side)
            } else {
                Vec2::new(side, 0.5)
            };
            self.corner(at, across * (side - 0.5 - pivot) * width, uv, wanted / width)
        })
    }
}
