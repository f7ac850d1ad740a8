//! A sprite or a ribbon's segment as four corners, as `quad.vert` places them.

use glam::{Vec2, Vec3, Vec4};

use super::vertex::{Corner, Eye, MaterialVertex};
use super::{Blend, Look, Sprite, SpriteKind, SpriteShape, Texture};

const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
/// The cosine of half the sharpest turn at which a ribbon is mitred.
const MITRE: f32 = 0.5;

pub struct Quad<'a> {
    pub eye: &'a Eye,
    pub look: &'a Look,
    pub sprite: &'a Sprite,
    pub shape: SpriteShape,
}

fn unit_or(direction: Vec2, fallback: Vec2) -> Vec2 {
    direction.try_normalize().unwrap_or(fallback)
}

fn rotation(radians: f32) -> Vec2 {
    if radians == 0.0 { Vec2::X } else { Vec2::new(libm::cosf(radians), libm::sinf(radians)) }
}

impl Quad<'_> {
    /// Its place in view space, and the least width that it is drawn with. What is narrower is made
    /// fainter instead.
    fn place(&self) -> (Vec3, f32) {
        let at = self.eye.to_view.transform_point3(self.sprite.position);
        (
            at,
            self.eye.pixel(at) * if self.look.texture.id == Texture::glow_id() { 2.5 } else { 1.0 },
        )
    }

    /// `at` is its centre, and `cover` the share of its area that it really has.
    fn corner(&self, at: Vec3, shift: Vec3, own_uv: Vec2, cover: f32) -> Corner {
        let Look { texture, material, blend, .. } = self.look;
        let sprite = self.sprite;
        let mut uv = own_uv - material.scroll * sprite.age;
        if texture.flipbook.columns * texture.flipbook.rows > 1 {
            uv = texture.in_cell(sprite.cell, own_uv);
        }
        let mut color = Vec4::from(sprite.color);
        color.w = color.w.min(1.0) * if material.erosion.is_some() { 1.0 } else { cover };
        if *blend == Blend::Premultiplied {
            color *= Vec3::splat(cover).extend(1.0);
        }
        if material.lit > 0.0 {
            let normal = (shift.normalize_or_zero() + Vec3::Z).normalize_or_zero();
            color *= Vec3::ONE
                .lerp(
                    self.eye.light(at + 0.5 * shift, |way| 0.5 + 0.5 * way.dot(normal)),
                    material.lit,
                )
                .extend(1.0);
        }
        (
            self.eye.vertex(at + shift, uv, color),
            MaterialVertex {
                uv: own_uv.into(),
                age: sprite.age,
                life: sprite.life,
                inputs: self.shape.inputs,
            },
        )
    }

    pub fn corners(&self) -> [Corner; 4] {
        let Self { eye, look, sprite, shape } = self;
        let (at, least) = self.place();
        let wanted = sprite.size.max(0.0) * shape.scale.abs();
        let sides = wanted.max(Vec2::splat(least));
        let turn = rotation(sprite.rotation);
        let mut cover = wanted / sides;
        let [right, up] = look.plane.map(|side| eye.to_view.transform_vector3(side));
        let across =
            |normal: Vec3| normal.try_normalize().map_or(right, |normal| normal * right.length());
        // Where its own X and Y point, each as long as the quad.
        let turned = |x: Vec3, y: Vec3| {
            [sides.x * (x * turn.x + y * turn.y), sides.y * (y * turn.x - x * turn.y)]
        };
        let [x, y] = match look.kind {
            SpriteKind::Streak => {
                let along = eye.seen(sprite.axis, at);
                let ahead = unit_or(along, Vec2::Y);
                let stretch = along.length();
                cover.y = (wanted.y + stretch) / (sides.y + stretch);
                [-ahead.perp() * sides.x, ahead * (sides.y + stretch)].map(|side| side.extend(0.0))
            }
            SpriteKind::Flat => turned(right, up),
            SpriteKind::Upright => turned(across(up.cross(eye.toward_viewer(at))), up),
            SpriteKind::Free => {
                let front = across(right.cross(up));
                let [about_x, about_y] = shape.tilt.to_array().map(rotation);
                turned(
                    right * about_y.x - front * about_y.y,
                    up * about_x.x + (right * about_y.y + front * about_y.x) * about_x.y,
                )
            }
            _ => turned(Vec3::X, Vec3::Y),
        };
        CORNERS.map(|corner| {
            let offset = (corner - 0.5 - look.pivot) * shape.scale.signum();
            self.corner(at, x * offset.x + y * offset.y, corner, cover.x * cover.y)
        })
    }

    /// The two corners at a point of a ribbon, for the segment that runs this way.
    pub fn ribbon_end(&self, segment: Vec3) -> [Corner; 2] {
        let (at, least) = self.place();
        let wanted = self.sprite.size.max(0.0);
        let ahead = unit_or(self.eye.seen(self.sprite.axis, at), Vec2::Y);
        let width = wanted.max(least);
        let own = unit_or(self.eye.seen(segment, at), ahead);
        let ahead = if own.dot(ahead) > MITRE { ahead / own.dot(ahead) } else { own };
        [0.0, 1.0].map(|side| {
            let uv = if self.look.runs_along {
                Vec2::new(self.sprite.rotation, 1.0 - side)
            } else {
                Vec2::new(side, 0.5)
            };
            self.corner(at, (-ahead.perp() * (side - 0.5) * width).extend(0.0), uv, wanted / width)
        })
    }
}
