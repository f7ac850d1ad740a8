//! Gases. Each is marched through by rays, a slab of depth at a time, so that other translucent things
//! can be drawn between its slabs.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Affine3A, Mat4, Vec3};

use super::recipe::Geometry;
use super::shading::{Ambience, Shading};
use super::uniform::{Assign, Uniform};
use crate::base::random::{scramble, uniform};
use crate::frame::light::to_linear;
use crate::frame::marker::Turn;
use crate::frame::vertex::Eye;
use crate::frame::volume::{Visible, Volume};
use crate::frame::{Blend, Frame, Material, View};
use crate::geometry::Bounds;

const SLABS: usize = 16;
/// The texels along a side of the noise, which repeats.
const NOISE_SIDE: usize = 32;
const FLAME_STEPS: usize = 256;
/// The seconds for which noise is carried along before new noise has taken its place.
const NOISE_LIFE: f64 = 0.5;

/// A gas's place among those that are seen, and the depths of it to draw.
pub type Slab = (usize, Range<f32>);

/// The numbers of a `sampler3D`, which is filtered. Half floats will do for them.
pub struct Cells {
    /// Its width, its height and its depth.
    pub size: [usize; 3],
    /// Row by row, and slice by slice.
    pub texels: Vec<[f32; 4]>,
}

impl Cells {
    /// The texture `dps_grain`, which repeats, and is the same for all gases.
    pub fn grain() -> &'static Self {
        static GRAIN: LazyLock<Cells> = LazyLock::new(|| {
            let texel = |index: u32| {
                [0, 1, 2, 3].map(|channel| 2.0 * uniform(scramble(4 * index + channel + 1)) - 1.0)
            };
            Cells {
                size: [NOISE_SIDE; 3],
                texels: (0..NOISE_SIDE.pow(3) as u32).map(texel).collect(),
            }
        });
        &GRAIN
    }
}

/// The part of a gas in which there is something to see.
pub struct SeenGas {
    /// Its place in the frame's list.
    number: usize,
    /// From the unit cube to the frame.
    to_frame: Affine3A,
    first_cell: Vec3,
    counts: Vec3,
    /// By their names in the program. They are clamped.
    pub textures: [(&'static str, Cells); 3],
}

impl SeenGas {
    fn new(number: usize, volume: &Volume, visible: Visible, is_linear: bool) -> Self {
        // With half as many texels along each side, in cells a second.
        let (velocities, halved) = volume.coarse_velocities(&visible);
        let glow = |step: usize| {
            let (color, strength) = volume.glow(step as f32 / (FLAME_STEPS - 1) as f32);
            let light = if is_linear { to_linear(color) } else { color } * strength;
            light.min(Vec3::splat(6e4)).extend(0.0).to_array()
        };
        let flame = (0..FLAME_STEPS).map(glow).collect();
        Self {
            number,
            to_frame: visible.to_frame * Affine3A::from_scale(visible.counts()),
            first_cell: Vec3::from(visible.cells.clone().map(|range| range.start as f32)),
            counts: visible.counts(),
            textures: [
                ("dps_cells", Cells { size: visible.size, texels: visible.values }),
                ("dps_velocities", Cells { size: halved, texels: velocities }),
                ("dps_flame", Cells { size: [FLAME_STEPS, 1, 1], texels: flame }),
            ],
        }
    }

    pub(crate) fn all(frame: &Frame, view: &View, is_linear: bool) -> Vec<Self> {
        if frame.volumes.is_empty() {
            return Vec::new();
        }
        let to_sun = Eye::new(frame, view, 1).way_to_sun();
        let seen = |(number, volume): (usize, &Volume)| {
            Some(Self::new(number, volume, volume.visible(to_sun)?, is_linear))
        };
        frame.volumes.iter().enumerate().filter_map(seen).collect()
    }

    pub(crate) fn corners(&self) -> [Vec3; 8] {
        let cube = Bounds { min: Vec3::ZERO, max: Vec3::ONE };
        cube.corners().map(|corner| self.to_frame.transform_point3(corner))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds { min: Vec3::ZERO, max: Vec3::ONE }.transformed(&self.to_frame)
    }

    pub(crate) fn shading(is_lit: bool) -> Shading<'static> {
        static PLAIN: LazyLock<Material> = LazyLock::new(Material::default);
        Shading {
            material: &PLAIN,
            shader: None,
            blend: Blend::Premultiplied,
            is_lit,
            is_soft: true,
        }
    }

    pub(crate) fn geometry(&self, frame: &Frame, is_lit: bool) -> Geometry {
        let Volume { air, settings, .. } = &frame.volumes[self.number];
        Geometry::Volume {
            is_flat: air.grid.is_flat(),
            is_detailed: settings.detail > 0.0 && is_lit,
        }
    }

    /// Gives all but its textures, for drawing some depths of it.
    pub(crate) fn assign<'a>(
        &self,
        frame: &Frame,
        ambience: &Ambience,
        depths: Range<f32>,
        mut assign: impl Assign<'a>,
    ) {
        let Volume { air, settings, tint, .. } = &frame.volumes[self.number];
        let to_view = ambience.view.as_dmat4() * Mat4::from(self.to_frame).as_dmat4();
        assign("dps_to_box", Uniform::Mat4(to_view.inverse().as_mat4()));
        assign("dps_counts", Uniform::Vec3(self.counts));
        // So that the noise stays where it is, whichever cells are seen.
        let first_cell =
            (self.first_cell.as_dvec3() + air.grid.corner / f64::from(air.grid.cell)) % 4096.0;
        assign("dps_first_cell", Uniform::Vec3(first_cell.as_vec3()));
        let opacity = (settings.opacity * tint.w).min(1e9);
        let smoke = (settings.color * tint.truncate()).extend(opacity);
        assign("dps_smoke", Uniform::Vec4(ambience.convert(smoke)));
        let cycles = (air.age / NOISE_LIFE % 64.0) as f32;
        let detail = Vec3::new(settings.detail.min(8.0), cycles, NOISE_LIFE as f32);
        assign("dps_detail", Uniform::Vec3(detail));
        assign("dps_cell", Uniform::Float(air.grid.cell));
        assign("dps_slab", Uniform::Vec2([depths.start, depths.end].into()));
    }
}

/// Each gas's, farthest first, with their turns.
pub fn slabs(gases: &[SeenGas], frame: &Frame, view: &View) -> Vec<(Turn, Slab)> {
    let mut slabs = Vec::new();
    for (index, own) in gases.iter().enumerate() {
        let volume = &frame.volumes[own.number];
        let depths = own.corners().map(|corner| -view.view.transform_point3(corner).z);
        let nearest = depths.into_iter().fold(f32::INFINITY, f32::min);
        let farthest = depths.into_iter().fold(f32::NEG_INFINITY, f32::max);
        let count = if volume.air.grid.is_flat() { 1 } else { SLABS };
        let depth = |slab: f32| nearest + (farthest - nearest) * slab / count as f32;
        let edge = |slab: usize| match slab {
            0 => -1e30,
            _ if slab == count => 1e30,
            _ => depth(slab as f32),
        };
        let turn = |slab: usize| volume.turn_at(depth(slab as f32 + 0.5), view, frame.stage.order);
        slabs
            .extend((0..count).rev().map(|slab| (turn(slab), (index, edge(slab)..edge(slab + 1)))));
    }
    slabs
}
