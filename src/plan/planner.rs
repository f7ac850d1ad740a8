//! From a frame to its tables and calls.

use glam::{Mat4, Vec3};

use super::batches::{Batches, Run};
use super::call::{Call, Subject};
use super::gases::{self, SeenGas, Slab};
use super::lights::LightList;
use super::passes::{self, Pass};
use super::recipe::{Geometry, ProgramVariant, Recipe};
use super::records::Records;
use super::shading::{Ambience, Shading, assign_images};
use super::solids::{self, MeshCopy, MeshRun, bounds_of};
use super::uniform::Uniform;
use crate::frame::order::find_sprite;
use crate::frame::pieces::Pieces;
use crate::frame::{Blend, Frame, View};
use crate::geometry::Bounds;

/// What a plan is to be drawn into.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// It holds linear light, so colours and textures are converted from sRGB.
    pub is_linear: bool,
    /// Its depth can be read. Without that nothing is soft, and decals are left out.
    pub has_depth: bool,
    /// Its programs are [Godot's](Call::gdshader), which bring their own camera, lights and fog.
    pub is_godot: bool,
}

/// All that an engine needs to draw a frame.
///
/// Each table is a texture of 32-bit floats that is not filtered, in rows of [`ROW`](super::ROW) texels.
/// A liquid's surface is drawn as its sprites, and shadows are left to the engine.
#[non_exhaustive]
pub struct Plan<'a> {
    /// End to end, these are the table `dps_columns`, which has one channel.
    pub columns: [&'a [f32]; 2],
    /// Likewise for `dps_order`.
    pub order: Vec<&'a [f32]>,
    /// The table `dps_records`.
    pub records: &'a [[f32; 4]],
    /// The table `dps_lights`.
    pub lights: &'a [[f32; 4]],
    /// The table `dps_copies`.
    pub copies: Vec<MeshCopy>,
    /// What can be seen of each gas.
    pub gases: Vec<SeenGas>,
    /// In the order in which to draw them. Those that are opaque come first.
    pub calls: Vec<Call<'a>>,
}

/// Makes plans. Keep it, so that its memory is used again.
///
/// ```
/// use dps::frame::{Camera, Frame};
/// use dps::plan::{Planner, Target};
///
/// let frame = Frame::default();
/// let mut planner = Planner::default();
/// let plan = planner.plan(&frame, &Camera::default().view(16.0 / 9.0), Target::default());
/// for call in &plan.calls {
///     let [vertex, fragment] = call.recipe.glsl();
///     println!("{vertex}{fragment}");
/// }
/// ```
#[derive(Default)]
pub struct Planner {
    batches: Batches,
    records: Records,
    lights: LightList,
}

impl Planner {
    /// Sorts a frame for a view. Its calls can be drawn from elsewhere too, in what is then the wrong order.
    pub fn plan<'a>(&'a mut self, frame: &'a Frame, view: &View, target: Target) -> Plan<'a> {
        self.batches.arrange(frame, view, 1.0, false);
        self.records.write(&self.batches.lists(frame), &frame.looks, &self.batches.needs);
        let unlit = Frame::default();
        self.lights.arrange(if target.is_godot { &unlit } else { frame }, view, target.is_linear);
        let Self { batches, records, lights } = &*self;
        let has_lit = frame.looks.iter().any(|look| look.material.lit > 0.0);
        let mut writer = CallWriter {
            frame,
            batches,
            lights,
            ambience: Ambience {
                is_linear: target.is_linear,
                view: if target.is_godot { Mat4::IDENTITY } else { view.view },
                has_scene_lights: lights.are_set(),
                has_point_lights: lights.have_points(),
                depths: [false, target.has_depth],
                fog: frame.stage.fog.filter(|_| !target.is_godot),
            },
            // Godot chooses the lights of a thing by its box.
            lit_bounds: (has_lit && target.is_godot)
                .then(|| batches.bounds(frame, |look| look.material.lit > 0.0)),
            plan: Plan {
                columns: batches.lists(frame).map(|list| list.numbers()),
                order: batches.order(frame).map(bytemuck::cast_slice).collect(),
                records: &records.texels,
                lights: &lights.texels,
                copies: Vec::new(),
                gases: SeenGas::all(frame, view, target.is_linear),
                calls: Vec::new(),
            },
        };
        let pieces = Pieces::of(frame, view);
        solids::runs(&pieces.opaque).for_each(|run| writer.add_mesh(run));
        let slabs = gases::slabs(&writer.plan.gases, frame, view);
        for (_, pass) in passes::list(frame, view, batches, &pieces, slabs) {
            match pass {
                Pass::Meshes(pieces) => solids::runs(pieces).for_each(|run| writer.add_mesh(run)),
                Pass::Quads(run) => writer.add_quads(run),
                Pass::Volume(slab) => writer.add_gas(slab),
                Pass::Marker(_) => {}
            }
        }
        writer.plan
    }
}

struct CallWriter<'a> {
    frame: &'a Frame,
    batches: &'a Batches,
    lights: &'a LightList,
    ambience: Ambience,
    lit_bounds: Option<Bounds>,
    plan: Plan<'a>,
}

fn corners(bounds: Bounds) -> Option<[Vec3; 2]> {
    (!bounds.is_empty()).then_some([bounds.min, bounds.max])
}

impl<'a> CallWriter<'a> {
    fn call(&self, subject: Subject<'a>, geometry: Geometry, shading: Shading<'a>) -> Call<'a> {
        let mut uniforms = Vec::new();
        shading.assign(&self.ambience, |name, value| uniforms.push((name, value)));
        if shading.is_lit {
            self.lights.assign(|name, value| uniforms.push((name, value)));
        }
        let features = shading.features(&self.ambience);
        Call {
            subject,
            recipe: Recipe { geometry, features, shader: shading.shader.cloned() },
            blend: Some(shading.blend),
            material: shading.material,
            uniforms,
            position: Vec3::ZERO,
            bounds: None,
        }
    }

    fn add_quads(&mut self, (run, batch, _): Run) {
        let Self { frame, batches, ambience, .. } = *self;
        if batch.variant.decal && !ambience.depths[1] {
            return;
        }
        let subject = if batch.variant.decal {
            Subject::Decals(run.len())
        } else {
            Subject::Quads(run.len())
        };
        // An engine is slow to compile a program, so one serves whatever has columns and curves.
        let variant = ProgramVariant { columns: [true; 4], curves: true, ..batch.variant };
        let mut shading = Shading::of_batch(batch, &frame.looks[batch.look].material);
        shading.is_soft &= !batch.is_surface;
        let mut call = self.call(subject, Geometry::Quads(variant), shading);
        let assign = |name, value| call.uniforms.push((name, value));
        assign_images(frame, batch, &batches.images, ambience.is_linear, assign);
        call.uniforms.push(("dps_first", Uniform::Int(run.start as i32)));
        if let Some(number) = batches.order(frame).flatten().nth(run.start) {
            call.position = find_sprite(&batches.lists(frame), *number).1;
        }
        call.bounds = self.lit_bounds.filter(|_| shading.is_lit).and_then(corners);
        self.plan.calls.push(call);
    }

    fn add_mesh(&mut self, run: MeshRun<'a, '_>) {
        let first = &run.parts[0];
        let start = self.plan.copies.len();
        self.plan.copies.extend(run.copies.iter().map(MeshCopy::of));
        let subject = Subject::Mesh(run.mesh_parts(), run.copies.len());
        let mut shading = Shading::of_piece(first);
        if first.is_holdout() {
            shading.blend = Blend::Holdout;
        }
        let mut call = self.call(subject, run.geometry(), shading);
        run.assign(self.ambience.is_linear, |name, value| call.uniforms.push((name, value)));
        call.uniforms.push(("dps_first", Uniform::Int(start as i32)));
        call.blend = first.blend;
        call.position = first.transform.transform_point3(first.part.center);
        if shading.shader.is_none_or(|shader| shader.vertex_source.is_none()) {
            let bounds = run.copies.iter().filter_map(bounds_of);
            call.bounds = corners(bounds.fold(Bounds::EMPTY, Bounds::union));
        }
        self.plan.calls.push(call);
    }

    fn add_gas(&mut self, (index, depths): Slab) {
        let gas = &self.plan.gases[index];
        let geometry = gas.geometry(self.frame, true);
        let mut call = self.call(Subject::Gas(index), geometry, SeenGas::shading(true));
        let assign = |name, value| call.uniforms.push((name, value));
        gas.assign(self.frame, &self.ambience, depths, assign);
        call.position = gas.bounds().center();
        call.bounds = corners(gas.bounds());
        self.plan.calls.push(call);
    }
}
