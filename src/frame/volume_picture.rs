//! A gas for a draw list: one picture that faces the viewer, as a mesh with a colour at each vertex.

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::camera::View;
use super::material::Blend;
use super::vertex::{Corner, Eye, MaterialVertex};
use super::volume::{Visible, Volume};
use crate::base::maths::exp;
use crate::base::parallel;
use crate::geometry::Bounds;

/// The most vertices along a side.
const FINEST: f32 = 128.0;
/// A ray takes a sample after so many cells.
const STRIDE: f32 = 1.25;

/// Its vertices, row by row.
pub struct VolumePicture {
    pub corners: Vec<Corner>,
    pub indices: Vec<u32>,
}

struct Marcher<'a> {
    volume: &'a Volume,
    visible: &'a Visible,
    eye: &'a Eye,
    /// From view space.
    to_cells: Affine3A,
    has_perspective: bool,
}

impl Marcher<'_> {
    /// The premultiplied colour of the ray through a point in view space.
    fn color(&self, through: Vec3) -> Vec4 {
        let Self { volume, visible, eye, .. } = *self;
        let grid = &volume.air.grid;
        let origin = if self.has_perspective { Vec3::ZERO } else { through.with_z(0.0) };
        let start = self.to_cells.transform_point3(origin);
        let way = self.to_cells.transform_vector3(through - origin);
        let [low, high] = [Vec3::ZERO, visible.counts()].map(|side| (side - start) / way);
        let enters = low.min(high).max_element().max(0.0);
        let leaves = low.max(high).min_element();
        let (enters, steps, span) = match grid.is_flat() {
            true => ((0.5 - start.z) / way.z, 1.0, 0.0),
            false => (
                enters,
                ((leaves - enters) * way.length() / STRIDE).ceil().min(400.0),
                leaves - enters,
            ),
        };
        let length = if grid.is_flat() { 1.0 } else { span / steps * way.length() * grid.cell };
        let [ambient, sun] = eye.sky_and_sun();
        let mut seen = Vec3::ZERO;
        let mut left = 1.0;
        for step in 0..steps as usize {
            let place = start + way * (enters + span * (step as f32 + 0.5) / steps);
            if !(place.cmpge(Vec3::splat(-0.01)) & place.cmple(visible.counts() + 0.01)).all()
                || left < 0.004
            {
                break;
            }
            let [smoke, heat, of_sun, of_sky] = visible.at(place).to_array();
            let thickness = smoke * volume.settings.opacity * volume.tint.w * length;
            let kept = exp(-thickness);
            let light = ambient * (0.4 + 0.6 * of_sky) + sun * (0.75 * of_sun);
            let (glow, strength) = if heat > 0.0 { volume.glow(heat) } else { Default::default() };
            let escaping = if thickness > 1e-3 { (1.0 - kept) / thickness } else { 1.0 };
            let scattered = volume.settings.color * volume.tint.truncate() * light * (1.0 - kept);
            seen += (scattered + glow * (strength * length * escaping)) * left;
            left *= kept;
        }
        seen.extend(1.0 - left)
    }
}

impl VolumePicture {
    /// `None` if nothing of it is seen.
    pub fn of(volume: &Volume, eye: &Eye, view: &View) -> Option<Self> {
        let visible = &volume.visible(eye.way_to_sun())?;
        let to_view = eye.to_view * visible.to_frame;
        let corners = Bounds { min: Vec3::ZERO, max: visible.counts() }.corners();
        let corners = corners.map(|corner| to_view.transform_point3(corner));
        let farthest = corners.iter().map(|corner| -corner.z).fold(0.0, f32::max);
        let depth = (-to_view.transform_point3(visible.counts() / 2.0).z).max(farthest / 2.0);
        let seen = |corner: &Vec3| {
            let clip = view.projection * corner.extend(1.0);
            let point = (clip.truncate() / clip.w).with_z(0.0);
            if clip.w > 0.0 { Bounds::around(point, Vec3::ZERO) } else { Bounds::ALL }
        };
        let area = corners.iter().map(seen).fold(Bounds::EMPTY, Bounds::union);
        let [low, high] =
            [area.min, area.max].map(|corner| corner.truncate().clamp(-Vec2::ONE, Vec2::ONE));
        let level = view.projection.project_point3(Vec3::NEG_Z * depth).z;
        let from_clip = view.projection.inverse();
        let [low, high] =
            [low, high].map(|corner| from_clip.project_point3(corner.extend(level)).truncate());
        let cell = to_view.x_axis.length();
        let counts = (((high - low).abs() / cell).ceil() + 1.0).min(Vec2::splat(FINEST));
        if !(farthest > 0.0 && counts.cmpge(Vec2::splat(2.0)).all() && (low + high).is_finite()) {
            return None;
        }

        let marcher = Marcher {
            volume,
            visible,
            eye,
            to_cells: to_view.inverse(),
            has_perspective: eye.has_perspective(),
        };
        let [columns, rows] = counts.to_array().map(|count| count as u32);
        let mut corners = vec![Corner::default(); (columns * rows) as usize];
        parallel::for_each(&mut corners, 500.0, |index, corner| {
            let place = Vec2::new((index as u32 % columns) as f32, (index as u32 / columns) as f32);
            let at = (low + (high - low) * place / (counts - 1.0)).extend(-depth);
            let color = eye.fogged(marcher.color(at), at, Blend::Premultiplied);
            *corner = (eye.vertex(at, Vec2::splat(0.5), color), MaterialVertex::default());
        });
        let firsts = (0..rows - 1)
            .flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        let quads =
            firsts.map(|first| [0, 1, columns, columns, 1, columns + 1].map(|by| first + by));
        let shows =
            |index: &u32| corners[*index as usize].0.color.iter().any(|channel| *channel > 1e-3);
        let indices = quads.filter(|quad| quad.iter().any(shows)).flatten().collect();
        Some(Self { corners, indices })
    }
}
