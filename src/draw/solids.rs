//! Shapes as lit triangles.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use dps_common::budget::Budget;
use glam::{Affine3A, Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::assets::mesh_builder::{Figure, FigureMode, MeshBuilder};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::frame::{Camera, Mesh, Vertex, mean_scale};
use crate::geometry::{Cone, Cube, Outline, Outlined, Shape};

pub const AROUND: usize = 24;

/// A unit ball in three degrees of detail, by its steps round the equator.
static SPHERES: LazyLock<[Arc<Mesh>; 3]> = LazyLock::new(|| {
    [12, 20, 48].map(|steps| {
        let meridian = (0..=steps / 2).map(|step| libm::sincosf(step as f32 / steps as f32 * TAU));
        let strips = vec![meridian.map(|(sine, cosine)| [sine, -cosine]).collect()];
        shared(Outline::Lathe { origin: Vec3::ZERO, axis: Vec3::Y, strips }, steps)
    })
});
pub static CUBE: LazyLock<Arc<Mesh>> =
    LazyLock::new(|| shared(Cube { a: Vec3::splat(-0.5), b: Vec3::splat(0.5) }.outline(), AROUND));
pub static CONE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    shared(Cone { apex: Vec3::Z, outer: 1.0, ..Cone::default() }.outline(), AROUND)
});

fn shared(outline: Outline, steps: usize) -> Arc<Mesh> {
    tessellate(outline, steps, &Budget::unlimited()).expect("there is no limit to pass")
}

/// The plainest unit ball that looks round where `transform` puts it. With no camera, a middling
/// one.
pub fn sphere(transform: Affine3A, camera: Option<&Camera>) -> &'static Arc<Mesh> {
    let Some(camera) = camera else { return &SPHERES[1] };
    let share = mean_scale(&transform)
        / camera.height_at(camera.eye.distance(transform.translation.into()));
    &SPHERES[usize::from(share > 0.025) + usize::from(share > 0.11)]
}

pub fn finest_sphere() -> &'static Arc<Mesh> {
    &SPHERES[2]
}

/// The unit vector that is `step` of `steps` round an axis.
pub fn spoke(axis: Vec3, step: usize, steps: usize) -> Vec3 {
    let (u, v) = axis.any_orthonormal_pair();
    let (sine, cosine) = libm::sincosf((step % steps) as f32 / steps as f32 * TAU);
    u * cosine + v * sine
}

fn tessellate(outline: Outline, steps: usize, budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let mut figure = Figure { textured: true, ..Figure::new(FigureMode::Quads) };
    let mut corner = |position: Vec3, normal: Vec3, uv: [f32; 2]| {
        let normal = normal.normalize_or_zero().into();
        figure.vertices.push(Vertex { position: position.into(), normal, uv, color: [1.0; 4] });
    };
    match outline {
        Outline::Quads(quads) => {
            for [a, b, c, d] in quads {
                // As a face is seen from outside, and upright unless it is level.
                let normal = (c - a).cross(d - b);
                let right = Vec3::Y.cross(normal).normalize_or(Vec3::X);
                let flat = |point: Vec3| {
                    Vec2::new(point.dot(right), point.dot(normal.normalize_or_zero().cross(right)))
                };
                let (low, high) = [b, c, d]
                    .map(flat)
                    .into_iter()
                    .fold((flat(a), flat(a)), |(low, high), at| (low.min(at), high.max(at)));
                [a, b, c, d].into_iter().for_each(|point| {
                    corner(
                        point,
                        normal,
                        ((flat(point) - low) / (high - low).max(Vec2::splat(1e-30))).into(),
                    )
                });
            }
        }
        Outline::Lathe { origin, axis, strips } => {
            for strip in strips.iter().filter(|strip| strip.iter().any(|[radius, _]| *radius > 0.0))
            {
                let point = |index: usize| Vec2::from(strip[index.min(strip.len() - 1)]);
                for (index, step) in
                    (0..strip.len() - 1).flat_map(|index| (0..steps).map(move |step| (index, step)))
                {
                    for (index, step) in
                        [(index, step), (index, step + 1), (index + 1, step + 1), (index + 1, step)]
                    {
                        let here = point(index);
                        let along = point(index + 1) - point(index.max(1) - 1);
                        let outward = spoke(axis, step, steps);
                        corner(
                            origin + outward * here.x + axis * here.y,
                            outward * along.y - axis * along.x,
                            [step as f32 / steps as f32, index as f32 / (strip.len() - 1) as f32],
                        );
                    }
                }
            }
        }
    }
    let mut builder = MeshBuilder::new(budget);
    builder.add(&figure)?;
    Ok(builder.finish())
}

/// A band round the Z axis, as a strip: `degrees` of it from +X, from one radius and height to
/// another. u goes round it, and v from the first to the second.
pub fn band(from: Vec2, to: Vec2, degrees: f32) -> impl Iterator<Item = Vertex> {
    let steps = (degrees.abs() / 5.0).ceil().max(1.0);
    let along = to - from;
    (0..=steps as u32).flat_map(move |step| {
        let u = step as f32 / steps;
        let (sine, cosine) = libm::sincosf((u * degrees % 360.0).to_radians());
        let normal = Vec3::new(cosine * along.y, sine * along.y, -along.x).normalize_or_zero();
        let normal = if along.y == 0.0 { Vec3::Z } else { normal }.into();
        [(from, 0.0), (to, 1.0)].map(|(at, v)| Vertex {
            position: [cosine * at.x, sine * at.x, at.y],
            normal,
            uv: [u, v],
            color: [1.0; 4],
        })
    })
}

/// The meshes of objects, kept for as long as each frame draws them.
#[derive(Debug, Default)]
pub struct SolidCache {
    last_frame: FxHashMap<Handle, (Shape, Arc<Mesh>)>,
    this_frame: FxHashMap<Handle, (Shape, Arc<Mesh>)>,
}

impl SolidCache {
    pub fn mesh(
        &mut self,
        object: Handle,
        shape: Shape,
        matrix: Affine3A,
        camera: &Camera,
        budget: &Arc<Budget>,
    ) -> Result<(Arc<Mesh>, Affine3A)> {
        let placed =
            |scale, place| matrix * Affine3A::from_translation(place) * Affine3A::from_scale(scale);
        let kept = self.this_frame.get(&object).or(self.last_frame.get(&object));
        let mesh = match (shape, kept) {
            // These come by the thousand, and can all be copies of one mesh.
            (Shape::Sphere(ball), _) => {
                let transform = placed(Vec3::splat(ball.outer), ball.center);
                return Ok((sphere(transform, Some(camera)).clone(), transform));
            }
            (Shape::Cube(Cube { a, b }), _) => {
                return Ok((CUBE.clone(), placed((b - a).abs(), a.midpoint(b))));
            }
            (_, Some((same, mesh))) if *same == shape => mesh.clone(),
            _ => tessellate(shape.outline(), AROUND, budget)?,
        };
        self.this_frame.insert(object, (shape, mesh.clone()));
        Ok((mesh, matrix))
    }

    pub fn end_frame(&mut self) {
        // The rows of a world take turns, and not all of them draw objects.
        if !self.this_frame.is_empty() {
            self.last_frame = std::mem::take(&mut self.this_frame);
        }
    }
}
