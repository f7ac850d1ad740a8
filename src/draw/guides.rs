//! The studio's overlays: a grid, and wireframes of what is otherwise invisible.

use glam::{Affine3A, Vec3, Vec4};

use super::solids::{AROUND, spoke};
use crate::assets::mesh_builder::{Figure, FigureMode};
use crate::frame::{Camera, Vertex};
use crate::geometry::{Body, Bounds, Cube, Extent, Outline, Outlined, Shape};
use crate::sim::air::Air;
use crate::sim::air::lattice::cells_in;
use crate::sim::object::{Action, Object};
use crate::sim::world::World;

/// More wireframes than this would only hide the effect.
const MOST_SHAPES: usize = 2000;
const FORCE: Vec3 = Vec3::new(0.8, 0.5, 1.0);

const GAS: Vec3 = Vec3::new(0.3, 0.95, 0.95);
const MOST_GASES: usize = 16;
/// Along a gas's longest side. Each is as long as the way that the air goes in so many seconds.
const ARROWS: usize = 32;
const ARROW_SECONDS: f32 = 0.1;

fn color_of(action: Action) -> Vec3 {
    match action {
        Action::Source { .. } => Vec3::new(0.3, 1.0, 0.45),
        Action::Collide { .. } => Vec3::new(0.35, 0.7, 1.0),
        Action::Avoid { .. } => Vec3::new(1.0, 0.85, 0.25),
        Action::Kill => Vec3::new(1.0, 0.3, 0.3),
    }
}

/// A mesh is shown as the box round it.
fn outline_of(object: &Object) -> Shape {
    let bounds = object.mesh().map(|mesh| mesh.bounds.shifted(object.placement.shape.anchor()));
    bounds.map_or(object.placement.shape, |bounds| Cube { a: bounds.min, b: bounds.max }.into())
}

struct Wires {
    figure: Figure,
    /// The spacing of the grid, which is also the size of the marks for points and planes.
    unit: f32,
    /// Places the shape that is being drawn.
    transform: Affine3A,
}

impl Wires {
    fn line(&mut self, from: Vec3, to: Vec3, color: Vec4) {
        let vertex = |point: Vec3| Vertex {
            position: self.transform.transform_point3(point).into(),
            color: color.into(),
            ..Vertex::default()
        };
        self.figure.vertices.extend([from, to].map(vertex));
    }

    fn grid(&mut self, center: Vec3, normal: Vec3, lines: i8, color: Vec4) {
        let u = spoke(normal, 0, 4) * self.unit;
        let v = spoke(normal, 1, 4) * self.unit;
        for (along, across) in [(u, v), (v, u)] {
            for index in -lines..=lines {
                let middle = center + across * f32::from(index);
                let half = along * f32::from(lines);
                self.line(middle - half, middle + half, color);
            }
        }
    }

    /// The velocity of a gas in the slice through its middle that most faces the camera.
    fn slice(&mut self, air: &Air, camera: Camera) {
        let grid = &air.grid;
        let across =
            if grid.is_flat() { 2 } else { (camera.target - camera.eye).abs().max_position() };
        let every = (grid.counts().max_element() as usize).div_ceil(ARROWS);
        let mut slice = grid.lattice.size.map(|cells| 0..cells);
        slice[across] = grid.lattice.size[across] / 2..grid.lattice.size[across] / 2 + 1;
        let is_shown = |cell: &[usize; 3]| {
            (0..3).all(|axis| axis == across || cell[axis] % every == every / 2)
        };
        for center in cells_in(slice).filter(is_shown).map(|cell| grid.center(cell)) {
            let way = (air.velocity_at(center) * ARROW_SECONDS)
                .clamp_length_max(2.0 * every as f32 * grid.cell);
            self.line(center, center + way, GAS.extend(0.8));
        }
    }

    fn shape(&mut self, shape: Shape, color: Vec3) {
        let color = color.extend(0.8);
        let anchor = shape.anchor();
        if shape.body() == Body::Degenerate || shape.bounds().is_none() {
            Vec3::AXES.into_iter().for_each(|axis| {
                self.line(anchor - axis * self.unit / 5.0, anchor + axis * self.unit / 5.0, color)
            });
        }
        match shape.outline() {
            Outline::Lathe { axis, .. } if shape.bounds().is_none() => {
                self.grid(anchor, axis, 3, color.with_w(0.5))
            }
            Outline::Lathe { origin, axis, strips } => {
                let at = |[radius, height]: [f32; 2], step| {
                    origin + spoke(axis, step, AROUND) * radius + axis * height
                };
                for strip in strips {
                    for (point, step) in strip
                        .iter()
                        .step_by(1 + strip.len() / 5)
                        .flat_map(|p| (0..AROUND).map(move |s| (p, s)))
                    {
                        self.line(at(*point, step), at(*point, step + 1), color);
                    }
                    for (pair, step) in
                        strip.windows(2).flat_map(|p| (0..4).map(move |s| (p, s * AROUND / 4)))
                    {
                        self.line(at(pair[0], step), at(pair[1], step), color);
                    }
                }
            }
            Outline::Quads(quads) => {
                for (quad, side) in
                    quads.iter().flat_map(|quad| (0..4).map(move |side| (quad, side)))
                {
                    self.line(quad[side], quad[(side + 1) % 4], color);
                }
            }
        }
    }
}

/// The lines of the overlays that are asked for.
pub fn lines(world: &World, camera: Camera, grid: bool, shapes: bool) -> Figure {
    let unit = libm::exp10f(libm::log10f(camera.eye.distance(camera.target) / 4.0).floor());
    let mut wires =
        Wires { figure: Figure::new(FigureMode::Lines), unit, transform: Affine3A::IDENTITY };
    if grid {
        wires.grid(Vec3::ZERO, Vec3::Y, 20, Vec4::new(0.6, 0.65, 0.75, 0.25));
        Vec3::AXES
            .into_iter()
            .for_each(|axis| wires.line(Vec3::ZERO, axis * unit, (axis + 0.2).extend(1.0)));
    }
    if shapes {
        let objects = world.object_sets.values().flat_map(|set| set.members.values());
        let objects = objects.filter(|member| member.object.enabled).map(|member| &member.object);
        let forces = world.force_sets.values().flat_map(|set| set.members.values());
        let guides =
            forces.filter(|member| member.enabled).flat_map(|member| member.force.guides());
        let all = objects.map(|object| {
            (outline_of(object), object.placement.transform(), color_of(object.action))
        });
        for (shape, transform, color) in
            all.chain(guides.map(|shape| (shape, Affine3A::IDENTITY, FORCE))).take(MOST_SHAPES)
        {
            wires.transform = transform;
            wires.shape(shape, color);
        }
        wires.transform = Affine3A::IDENTITY;
        for air in world.airs.values().take(MOST_GASES) {
            let Bounds { min, max } = air.grid.bounds();
            let inset = Vec3::Z * if air.grid.is_flat() { 0.5 } else { 0.0 };
            wires.shape(Cube { a: min + inset, b: max - inset }.into(), GAS);
            wires.slice(air, camera);
        }
    }
    wires.figure
}
