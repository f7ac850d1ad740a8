//! Where the sun's shadow maps lie.
//!
//! Each level is a square across the sun's light, which holds one stretch of the view. Its size depends only
//! on the lens and on that stretch, and it moves by whole texels. So a shadow stays just as it is while the
//! camera and the particles move. What the frame holds decides only which levels are needed.

use glam::{Affine3A, DVec2, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use crate::frame::View;
use crate::geometry::Bounds;
use crate::plan::recipe::MOST_LEVELS;

/// With perspective, each stretch ends this many times as far away as the one before.
const RATIO: f32 = 2.5;

/// The share of a stretch's distance from which the next holds it too. `shadow.glsl` fades between them.
const HANDOVER: f32 = 0.85;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// Across the light.
    pub center: Vec2,
    pub radius: f32,
    /// The distance along the view at which its stretch ends.
    pub far: f32,
}

/// A turn from the world to a camera that looks along the light.
pub fn sun_view(direction: Vec3) -> Mat4 {
    let up = if direction.y.abs() < 0.99 { Vec3::Y } else { Vec3::NEG_Z };
    glam::camera::rh::view::look_to_mat4(Vec3::ZERO, direction, up)
}

struct Frustum<'a> {
    view: &'a View,
    to_world: Affine3A,
}

impl Frustum<'_> {
    /// The middle of the picture at a distance, in view space, and half of its size there.
    fn section(&self, distance: f32) -> (Vec3, Vec2) {
        let projection = &self.view.projection;
        let lens = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let (middle, spread) = match self.view.has_perspective() {
            true => (projection.z_axis.xy() * distance, distance),
            false => (-projection.w_axis.xy(), 1.0),
        };
        ((middle / lens).extend(-distance), spread / lens.abs())
    }

    /// Round a stretch, in the world.
    fn bounds(&self, stretch: [f32; 2]) -> Bounds {
        let ends = stretch.map(|distance| self.section(distance));
        let ends = ends.map(|(middle, half)| {
            Bounds::around(middle, half.extend(0.0)).transformed(&self.to_world)
        });
        ends[0].union(ends[1])
    }

    /// The centre, in the world, and the radius of the least ball round a stretch.
    fn ball(&self, [near, far]: [f32; 2]) -> (Vec3, f32) {
        let [(first, small), (last, large)] = [near, far].map(|distance| self.section(distance));
        let length = first.distance(last);
        let along = (length + (large.length_squared() - small.length_squared()) / length) / 2.0;
        let center = first.lerp(last, (along / length).min(1.0));
        let radius = |middle: Vec3, half: Vec2| {
            ((center.xy() - middle.xy()).abs() + half).extend(center.z - middle.z).length()
        };
        (self.to_world.transform_point3(center), radius(first, small).max(radius(last, large)))
    }

    /// The stretches that lie between two distances, nearest first.
    fn stretches(&self, nearest: f32, farthest: f32) -> Vec<[f32; 2]> {
        if self.view.has_perspective() {
            let last = (libm::logf(farthest) / libm::logf(RATIO)).ceil();
            let ends = (0..3 * MOST_LEVELS as u8)
                .rev()
                .map(|back| libm::powf(RATIO, last - f32::from(back)));
            return ends
                .filter(|far| *far >= nearest)
                .map(|far| [far / RATIO * HANDOVER, far])
                .collect();
        }
        // These are all alike, so it makes no difference which of them a point is in.
        let least = self.section(0.0).1.length();
        let doublings =
            libm::log2f((farthest - nearest) / least / (MOST_LEVELS - 1) as f32).ceil().max(0.0);
        let length = least * libm::exp2f(doublings);
        let starts = (0..MOST_LEVELS as u8)
            .map(|number| ((nearest / length).floor() + f32::from(number)) * length);
        starts.take_while(|start| *start <= farthest).map(|start| [start, start + length]).collect()
    }
}

/// Those that hold some of the `receivers`, nearest first. A map is so many `texels` across.
pub fn choose(view: &View, to_sun: &Mat4, receivers: &[Bounds], texels: u32) -> Vec<Level> {
    let to_view = Affine3A::from_mat4(view.view);
    let frustum = Frustum { view, to_world: to_view.inverse() };
    let seen: Vec<_> = receivers.iter().map(|own| own.transformed(&to_view)).collect();
    let all = seen.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let farthest = -all.min.z;
    if all.is_empty() || view.has_perspective() && farthest <= 0.0 {
        return Vec::new();
    }

    let is_needed = |stretch: &[f32; 2]| {
        let bounds = frustum.bounds(*stretch);
        let is_in = |(own, seen): (&Bounds, &Bounds)| {
            own.overlaps(bounds) && -seen.min.z >= stretch[0] && -seen.max.z <= stretch[1]
        };
        receivers.iter().zip(&seen).any(is_in)
    };
    let level = |stretch: [f32; 2]| {
        let (center, radius) = frustum.ball(stretch);
        // The same for all stretches of one length, whatever their rounding, and with room for the filter.
        let radius = if view.has_perspective() {
            radius
        } else {
            frustum.ball([0.0, stretch[1] - stretch[0]]).1
        };
        let radius = libm::exp2f((8.0 * libm::log2f(1.03 * radius)).ceil() / 8.0);
        let texel = 2.0 * f64::from(radius) / f64::from(texels);
        let center: DVec2 =
            (to_sun.transform_point3(center).xy().as_dvec2() / texel).round() * texel;
        Level { center: center.as_vec2(), radius, far: stretch[1] }
    };
    let mut levels: Vec<_> =
        frustum.stretches(-all.max.z, farthest).into_iter().filter(is_needed).map(level).collect();
    levels.retain(|level| level.center.is_finite() && level.radius.is_normal());
    levels.drain(..levels.len().saturating_sub(MOST_LEVELS));
    levels
}
