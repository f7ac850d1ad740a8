//! Gases. Each is marched through by rays, a slab of depth at a time, so that other translucent things
//! can be drawn between its slabs.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use glam::{Mat4, Vec3};
use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::texture::{ClientFormat, MipmapsOption, RawImage3d, Texture3d, UncompressedFloatFormat};
use glium::uniforms::{MinifySamplerFilter, SamplerBehavior, SamplerWrapFunction, UniformValue};
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawParameters, Surface};

use super::error::{Result, driver};
use super::inputs::PassInputs;
use super::material::Shading;
use super::programs::{Geometry, GlPrograms};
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

/// What the GPU has of one gas.
struct GpuVolume {
    /// Its place in the frame's list.
    number: usize,
    /// From the unit cube to the frame.
    to_frame: glam::Affine3A,
    first_cell: Vec3,
    counts: Vec3,
    cells: Texture3d,
    /// With half as many texels along each side, in cells a second.
    velocities: Texture3d,
    flame: Texture3d,
}

/// A gas's place among those that are seen, and the depths of it to draw.
pub type Slab = (usize, Range<f32>);

#[derive(Default)]
pub struct VolumePass {
    volumes: Vec<GpuVolume>,
    noise: Option<Texture3d>,
}

fn texture(context: &Rc<Context>, texels: &[[f32; 4]], size: [usize; 3]) -> Result<Texture3d> {
    let [width, height, depth] = size.map(|side| side as u32);
    let data = Cow::Borrowed(texels.as_flattened());
    let image =
        RawImage3d::<f32> { data, width, height, depth, format: ClientFormat::F32F32F32F32 };
    Texture3d::with_format(
        context,
        image,
        UncompressedFloatFormat::F16F16F16F16,
        MipmapsOption::NoMipmap,
    )
    .map_err(driver)
}

impl GpuVolume {
    fn new(
        context: &Rc<Context>,
        (number, volume): (usize, &Volume),
        visible: &Visible,
        is_linear: bool,
    ) -> Result<Self> {
        let (velocities, halved) = volume.coarse_velocities(visible);
        let glow = |step: usize| {
            let (color, strength) = volume.glow(step as f32 / (FLAME_STEPS - 1) as f32);
            let light = if is_linear { to_linear(color) } else { color } * strength;
            light.min(Vec3::splat(6e4)).extend(0.0).to_array()
        };
        Ok(Self {
            number,
            to_frame: visible.to_frame * glam::Affine3A::from_scale(visible.counts()),
            first_cell: Vec3::from(visible.cells.clone().map(|range| range.start as f32)),
            counts: visible.counts(),
            cells: texture(context, &visible.values, visible.size)?,
            velocities: texture(context, &velocities, halved)?,
            flame: texture(
                context,
                &Vec::from_iter((0..FLAME_STEPS).map(glow)),
                [FLAME_STEPS, 1, 1],
            )?,
        })
    }

    fn corners(&self) -> [Vec3; 8] {
        Bounds { min: Vec3::ZERO, max: Vec3::ONE }
            .corners()
            .map(|corner| self.to_frame.transform_point3(corner))
    }
}

impl VolumePass {
    pub fn prepare(
        &mut self,
        context: &Rc<Context>,
        frame: &Frame,
        view: &View,
        is_linear: bool,
    ) -> Result<()> {
        self.volumes.clear();
        if frame.volumes.is_empty() {
            return Ok(());
        }
        if self.noise.is_none() {
            let texel = |index: u32| {
                [0, 1, 2, 3].map(|channel| 2.0 * uniform(scramble(4 * index + channel + 1)) - 1.0)
            };
            let texels: Vec<_> = (0..NOISE_SIDE.pow(3) as u32).map(texel).collect();
            self.noise = Some(texture(context, &texels, [NOISE_SIDE; 3])?);
        }
        let to_sun = Eye::new(frame, view, 1).way_to_sun();
        for (number, volume) in frame.volumes.iter().enumerate() {
            if let Some(visible) = volume.visible(to_sun) {
                self.volumes.push(GpuVolume::new(context, (number, volume), &visible, is_linear)?);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.volumes.is_empty()
    }

    /// Round all that are seen.
    pub fn bounds(&self) -> Bounds {
        let corners = self.volumes.iter().flat_map(GpuVolume::corners);
        corners.map(|corner| Bounds::around(corner, Vec3::ZERO)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Each of them whole.
    pub fn wholes(&self) -> impl Iterator<Item = Slab> {
        (0..self.volumes.len()).map(|index| (index, -1e30..1e30))
    }

    /// Each gas's, farthest first, with their turns.
    pub fn slabs(&self, frame: &Frame, view: &View) -> Vec<(Turn, Slab)> {
        let mut slabs = Vec::new();
        for (index, own) in self.volumes.iter().enumerate() {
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
            let turn =
                |slab: usize| volume.turn_at(depth(slab as f32 + 0.5), view, frame.stage.order);
            slabs.extend(
                (0..count).rev().map(|slab| (turn(slab), (index, edge(slab)..edge(slab + 1)))),
            );
        }
        slabs
    }

    /// Returns the number of calls.
    pub fn draw(
        &self,
        target: &mut impl Surface,
        inputs: &PassInputs,
        programs: &mut GlPrograms,
        (index, depths): &Slab,
    ) -> Result<usize> {
        let own = &self.volumes[*index];
        let Volume { air, settings, tint, .. } = &inputs.frame.volumes[own.number];
        let material = &Material::default();
        let is_lit = inputs.casting.is_none();
        let shading =
            Shading { material, shader: None, blend: Blend::Premultiplied, is_lit, is_soft: true };
        let mut values = shading.values(inputs);

        let sampled = |texture, wrap| {
            let minify_filter = MinifySamplerFilter::Linear;
            let behavior = SamplerBehavior {
                wrap_function: (wrap, wrap, wrap),
                minify_filter,
                ..SamplerBehavior::default()
            };
            UniformValue::Texture3d(texture, Some(behavior))
        };
        for (name, texture) in [
            ("dps_cells", &own.cells),
            ("dps_velocities", &own.velocities),
            ("dps_flame", &own.flame),
        ] {
            values.add(name, sampled(texture, SamplerWrapFunction::Clamp));
        }
        self.noise
            .iter()
            .for_each(|noise| values.add("dps_grain", sampled(noise, SamplerWrapFunction::Repeat)));
        let to_view = inputs.view.view.as_dmat4() * Mat4::from(own.to_frame).as_dmat4();
        values
            .add("dps_to_box", UniformValue::Mat4(to_view.inverse().as_mat4().to_cols_array_2d()));
        values.add("dps_counts", UniformValue::Vec3(own.counts.into()));
        // So that the noise stays where it is, whichever cells are seen.
        let first_cell =
            (own.first_cell.as_dvec3() + air.grid.corner / f64::from(air.grid.cell)) % 4096.0;
        values.add("dps_first_cell", UniformValue::Vec3(first_cell.as_vec3().into()));
        let color = settings.color * tint.truncate();
        let color = if inputs.options.linear { to_linear(color) } else { color };
        values.add(
            "dps_smoke",
            UniformValue::Vec4(color.extend((settings.opacity * tint.w).min(1e9)).into()),
        );
        let cycles = (air.age / NOISE_LIFE % 64.0) as f32;
        values.add(
            "dps_detail",
            UniformValue::Vec3([settings.detail.min(8.0), cycles, NOISE_LIFE as f32]),
        );
        values.add("dps_cell", UniformValue::Float(air.grid.cell));
        values.add("dps_slab", UniformValue::Vec2([depths.start.max(inputs.near()), depths.end]));

        let parameters = DrawParameters {
            scissor: Some(inputs.area_of(&own.corners())),
            ..inputs.parameters(Some(Blend::Premultiplied))
        };
        let geometry = Geometry::Volume {
            is_flat: air.grid.is_flat(),
            is_detailed: settings.detail > 0.0 && is_lit,
        };
        // It has its own shadow already.
        let features = shading.features(inputs).without_smoke_shadows();
        programs.draw(inputs.context, geometry, features, None, |program| {
            target.draw(
                EmptyVertexAttributes { len: 3 },
                NoIndices(PrimitiveType::TrianglesList),
                program,
                &values,
                &parameters,
            )
        })?;
        Ok(1)
    }
}
