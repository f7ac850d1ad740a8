//! The frame that is being recorded.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::poses::PosedMeshes;
use super::style::{Across, Style};
use super::styling::{RowStyling, StylingKey};
use super::views::{RowView, Views};
use crate::assets::address;
use crate::assets::mesh_builder::MeshBuilder;
use crate::base::curve::Curve;
use crate::base::error::Result;
use crate::frame::material::{MaterialKey, inverse_or_same};
use crate::frame::packed::PackedLook;
use crate::frame::{
    Blend, DrawOrder, Frame, Instance, Look, Material, Mesh, MeshBatch, SpriteKind, Stage, Texture,
    mean_scale,
};

/// What tells one batch of meshes from another: the mesh, the texture, the blend and the material.
type BatchKey = (usize, usize, Blend, Option<MaterialKey>, u32, Option<StylingKey>);
type LookKey =
    (usize, Option<MaterialKey>, Blend, SpriteKind, [bool; 2], [[u32; 3]; 2], [u32; 2], [u32; 2]);

type PackedLookKey = (u32, u32, [Option<u64>; 3]);

/// How a frame is to be recorded.
#[derive(Clone, Copy, Debug)]
pub struct FrameSettings {
    /// How far it is behind the last tick, as a share of a tick.
    pub lag: f32,
    /// Places all that is drawn.
    pub transform: Affine3A,

    /// Whether it is drawn on the stage of its spawner, which the frame has already.
    pub is_instance: bool,
    /// Multiplies all that is drawn.
    pub tint: Vec4,
}

impl Default for FrameSettings {
    fn default() -> Self {
        Self { lag: 0.0, transform: Affine3A::IDENTITY, is_instance: false, tint: Vec4::ONE }
    }
}

/// How long a frame's lists were when recording began.
#[derive(Debug, Default)]
struct Lengths {
    looks: usize,
    chunks: usize,
    materials: usize,
    ribbons: usize,
    ribbon_points: usize,
    meshes: usize,
    volumes: usize,
    lights: usize,
}

#[derive(Debug)]
pub struct FrameBuilder {
    /// The caller's, between [`Self::begin`] and [`Self::end`].
    pub frame: Frame,
    pub settings: FrameSettings,
    /// Geometry that is given vertex by vertex, gathered into one mesh.
    pub loose: MeshBuilder,
    pub charge: Charge,
    before: Lengths,
    /// The number of the present draw call, where their order is kept.
    call: u32,
    /// How much larger the matrix and the instance make what is being drawn.
    scale: f32,
    /// The effect time of what is being drawn.
    time: f32,
    row: RowStyling,
    /// Of the row, where several are drawn together.
    row_view: Option<RowView>,
    pub poses: PosedMeshes,
    looks: FxHashMap<LookKey, u32>,
    materials: FxHashMap<PackedLookKey, u32>,
    /// The style and axes of the last material that was asked for, which is often the next, and whether
    /// it reads the script's coordinates.
    last_material: Option<(usize, [Vec3; 3], u32, bool)>,
    batches: FxHashMap<BatchKey, usize>,
}

impl FrameBuilder {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let loose = MeshBuilder::new(budget);
        let charge = budget.charge(0);
        Self {
            frame: Default::default(),
            settings: Default::default(),
            loose,
            charge,
            before: Default::default(),
            call: 0,
            scale: 1.0,
            time: 0.0,
            row: RowStyling::default(),
            row_view: None,
            poses: PosedMeshes::default(),
            looks: Default::default(),
            materials: Default::default(),
            last_material: Default::default(),
            batches: Default::default(),
        }
    }

    /// Takes a frame to add to, at some effect time.
    pub fn begin(
        &mut self,
        frame: &mut Frame,
        settings: FrameSettings,
        time: f32,
        inputs: impl Iterator<Item = Vec4>,
    ) {
        self.time = time;
        self.row.set(settings.tint, inputs);
        self.before = Lengths {
            looks: frame.looks.len(),

            chunks: frame.packed.chunks.len(),
            materials: frame.packed.materials.len(),
            ribbons: frame.ribbons.len(),
            ribbon_points: frame.ribbon_points.len(),
            meshes: frame.meshes.len(),
            volumes: frame.volumes.len(),
            lights: frame.lights.len(),
        };
        self.frame = std::mem::take(frame);
        self.settings = settings;
        self.row_view = None;
        self.call = 0;
        if self.frame.stage.order == DrawOrder::AsCalled {
            self.call = self.frame.calls;
        }
    }

    /// Gives the frame back. It is as it was, unless the drawing `succeeded`.
    pub fn end(&mut self, stage: Stage, succeeded: bool) -> Frame {
        let mut frame = std::mem::take(&mut self.frame);
        let before = &self.before;
        let time = self.time;
        if !self.loose.is_empty() {
            let fresh = MeshBuilder::new(self.charge.budget());
            frame.meshes.push(std::mem::replace(&mut self.loose, fresh).into_batch(time));
        }
        if succeeded {
            let is_first = before.looks + before.meshes + before.volumes == 0;
            frame.calls = self.call;
            // An effect with no lights must not put out those of the effects before it.
            let stage = Stage {
                lighting: stage.lighting.or(frame.stage.lighting.filter(|_| !is_first)),
                ..stage
            };

            if !self.settings.is_instance {
                frame.stage = stage;
                frame.time = if is_first { time } else { frame.time.max(time) };
            }

            for light in &mut frame.lights[before.lights..] {
                *light = light.tinted(self.settings.tint);
            }
            if self.settings.transform != Affine3A::IDENTITY {
                let transform = &self.settings.transform;
                frame.lights[before.lights..]
                    .iter_mut()
                    .for_each(|light| *light = light.transformed(transform, mean_scale(transform)));
                for instance in
                    frame.meshes[before.meshes..].iter_mut().flat_map(|batch| &mut batch.instances)
                {
                    instance.transform = self.settings.transform * instance.transform;
                }
            }
        } else {
            frame.looks.truncate(before.looks);

            frame.packed.truncate(before.chunks);
            frame.packed.materials.truncate(before.materials);
            frame.ribbons.truncate(before.ribbons);
            frame.ribbon_points.truncate(before.ribbon_points);
            frame.meshes.truncate(before.meshes);
            frame.volumes.truncate(before.volumes);
            frame.lights.truncate(before.lights);
            frame.ribbon_shapes.truncate(before.ribbon_points);
        }
        frame.order.depths = Default::default();
        self.settings = Default::default();
        self.poses.end_frame();
        self.forget_looks();
        self.charge.resize(0);
        frame
    }

    /// What is drawn from now on gets looks of its own, with the uniforms that its shader has then.
    pub fn forget_looks(&mut self) {
        self.last_material = None;
        self.looks.clear();
        self.materials.clear();
        self.batches.clear();
        self.row.forget_uniforms();
    }

    pub fn call(&self) -> u32 {
        self.call
    }

    /// Whether what has a material must be recorded with its velocity.
    pub fn needs_velocity(&self, material: &Material) -> bool {
        self.frame.has_motion || material.reads().velocity
    }

    pub fn next_call(&mut self) {
        self.call += 1;
        self.forget_looks();
    }

    /// Says what matrix the next things are drawn under, as `Softness` is a length.
    pub fn set_matrix(&mut self, matrix: &Affine3A) {
        let scale = mean_scale(matrix) * mean_scale(&self.settings.transform);
        if std::mem::replace(&mut self.scale, scale) != scale {
            self.last_material = None;
        }
    }

    /// Says which row the next things are of, where several are drawn together.
    pub fn set_row(&mut self, views: &Views, row: usize) {
        let view = &views.rows[row];
        let before = (self.scale, self.time);
        self.scale = view.scale() * mean_scale(&self.settings.transform);
        self.time = view.time;
        self.row_view = Some(*view);
        self.last_material.take_if(|(.., reads_place)| *reads_place);
        let inputs = views.inputs_of(row).iter().copied();
        if self.row.set(self.settings.tint * view.tint, inputs) || before != (self.scale, self.time)
        {
            self.last_material = None;
        }
    }

    /// What the colours of the next things must be multiplied by, if they have this material.
    pub fn color_factor(&self, material: &Material) -> Vec4 {
        if material.is_tinted_last() { Vec4::ONE } else { self.row.tint }
    }

    /// Tells apart the looks of a material at different effect times, if it could show them.
    fn time_key(&self, reads_time: bool) -> u32 {
        if reads_time { self.time.to_bits() } else { 0 }
    }

    /// From the frame's coordinates to those of the script that is being drawn.
    pub fn to_script(&self) -> Affine3A {
        inverse_or_same(
            &(self.settings.transform
                * self.row_view.map_or(Affine3A::IDENTITY, |view| view.matrix())),
        )
    }

    /// As the frame is to have it.
    fn placed(&self, material: &Material) -> Material {
        let to_script = material.reads().place.then(|| self.to_script());
        let placed = Material {
            softness: material.softness * self.scale,
            to_script,
            ..material.at_call(self.call)
        };
        self.row.apply(placed)
    }

    /// Two shaders with one source still have uniforms of their own.
    #[inline]
    fn key_of(&self, material: &Material) -> Option<MaterialKey> {
        let ([_, uniforms, erosion, place], numbers, layer, switches) =
            (!material.is_default()).then(|| self.placed(material).key())?;
        Some(([address(&material.shader), uniforms, erosion, place], numbers, layer, switches))
    }

    /// For geometry that is given vertex by vertex.
    pub fn loose_material(&self, style: &Style) -> Option<Arc<Material>> {
        let material = &style.material;
        (self.call != 0 || !material.is_default()).then(|| self.placed(material).into())
    }

    /// The material of a style's sprites. The style must outlive the frame's recording.
    #[inline]
    pub fn material(&mut self, style: &Style, axes: [Vec3; 3]) -> u32 {
        let address = std::ptr::from_ref(style).addr();
        match self.last_material {
            Some((last, last_axes, material, _)) if last == address && last_axes == axes => {
                material
            }
            _ => {
                let material = self.find_material(style, axes);
                self.last_material = Some((address, axes, material, style.material.reads().place));
                material
            }
        }
    }

    fn find_material(&mut self, style: &Style, axes: [Vec3; 3]) -> u32 {
        let look = self.look((style, style.kind), style.texture.as_ref(), [false; 2], axes);
        let stretch = style.stretch;
        let curves = [&style.color_curve, &style.size_curve, &style.scale_curve]
            .map(|kept| Some(&kept.as_ref()?.0));
        let key = (look, stretch.to_bits(), curves.map(|curve| Some(curve?.id)));
        *self.materials.entry(key).or_insert_with(|| {
            self.charge.grow(size_of::<PackedLook>() + size_of::<PackedLookKey>());
            let [color_curve, size_curve, scale_curve] = curves.map(Option::<&Curve>::cloned);
            self.frame.packed.materials.push(PackedLook {
                look,
                stretch,
                color_curve,
                size_curve,
                scale_curve,
            });
            self.frame.packed.materials.len() as u32 - 1
        })
    }

    fn look(
        &mut self,
        (style, kind): (&Style, SpriteKind),
        texture: Option<&Arc<Texture>>,
        [runs_along, is_tiled]: [bool; 2],
        axes: [Vec3; 3],
    ) -> u32 {
        let Style { blend, pivot, .. } = *style;
        let depth = style.depth.map(|depth| depth * self.scale);
        let plane = match kind {
            SpriteKind::Flat => [axes[0], 0.0 - axes[2]],
            SpriteKind::Upright | SpriteKind::Free | SpriteKind::Axial | SpriteKind::Decal => {
                [axes[0], axes[1]]
            }
            _ => Look::GROUND,
        };
        let image = texture.map_or(0, |texture| Arc::as_ptr(texture).addr());
        let key = (
            image,
            self.key_of(&style.material),
            blend,
            kind,
            [runs_along, is_tiled],
            bytemuck::cast(plane),
            bytemuck::cast(pivot),
            [self.time_key(style.material.reads_time()), depth.map_or(u32::MAX, f32::to_bits)],
        );
        if let Some(known) = self.looks.get(&key) {
            return *known;
        }
        self.charge.grow(size_of::<Look>() + size_of::<LookKey>());
        let texture = texture.cloned().unwrap_or_else(Texture::glow);
        let mut material = self.placed(&style.material);
        // A surface bends what is behind it, and still has its colour.
        let refraction = if kind == SpriteKind::Surface {
            std::mem::take(&mut material.distortion)
        } else {
            0.0
        };
        self.frame.looks.push(Look {
            refraction,
            texture,
            blend,
            kind,
            time: self.time,
            plane,
            pivot,
            depth,
            runs_along,
            is_tiled,
            material,
        });
        *self.looks.entry(key).or_insert(self.frame.looks.len() as u32 - 1)
    }

    /// With no texture that runs `along` it, the style's own lies across it.
    pub fn ribbon_look(
        &mut self,
        style: &Style,
        along: Option<&Arc<Texture>>,
        is_tiled: bool,
    ) -> u32 {
        let kind = match style.ribbon().map(|form| form.across).unwrap_or_default() {
            Across::Path => SpriteKind::Ribbon,
            Across::Free => SpriteKind::Free,
            Across::Axial => SpriteKind::Axial,
        };
        self.look(
            (style, kind),
            along.or(style.texture.as_ref()),
            [along.is_some(), is_tiled],
            Vec3::AXES,
        )
    }

    pub fn instance(
        &mut self,
        mesh: &Arc<Mesh>,
        style: &Style,
        mut instance: Instance,
    ) -> Result<()> {
        let posed = self.poses.of(mesh, self.charge.budget())?;
        let mesh = posed.as_ref().unwrap_or(mesh);
        // The renderer lists each part of each copy.
        self.charge.try_grow(size_of::<Instance>() + 32 * mesh.parts.len())?;
        let material = &style.material;
        let all = || mesh.parts.iter().map(|part| part.material.as_deref().unwrap_or(material));
        let reads_time = all().any(Material::reads_time);
        // The parts share the colour, so one that takes its tint last makes all do so.
        let is_tinted_last = all().any(Material::is_tinted_last);
        if !is_tinted_last {
            instance.color = (Vec4::from(instance.color) * self.row.tint).into();
        }
        let key = (
            Arc::as_ptr(mesh).addr(),
            address(&style.texture),
            style.blend,
            self.key_of(material),
            self.time_key(reads_time),
            is_tinted_last.then(|| {
                let place = all().any(|own| own.reads().place).then(|| self.to_script());
                self.row.key(all().any(Material::reads_inputs), place)
            }),
        );
        let index = self.batches.get(&key).copied().unwrap_or_else(|| {
            self.charge.grow(size_of::<MeshBatch>() + size_of::<BatchKey>());
            let has_materials = self.call != 0
                || key.3.is_some()
                || mesh.parts.iter().any(|part| part.material.is_some());
            let (instances, mut materials) = self.frame.spare_lists.pop().unwrap_or_default();
            let tint = self.row.own_tint().filter(|_| is_tinted_last);
            materials.extend(
                all().filter(|_| has_materials).map(|own| Material { tint, ..self.placed(own) }),
            );
            self.charge.grow(size_of_val(&*materials));
            let mesh = mesh.clone();
            let texture = style.texture.clone();
            self.frame.meshes.push(MeshBatch {
                mesh,
                texture,
                blend: style.blend,
                materials,
                time: self.time,
                instances,
            });
            *self.batches.entry(key).or_insert(self.frame.meshes.len() - 1)
        });
        self.frame.meshes[index].instances.push(instance);
        Ok(())
    }
}
