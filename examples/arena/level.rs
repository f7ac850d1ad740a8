//! The game's own level: its boxes, and the drawing of them, lit by the effects' lights.

use std::error::Error;

use dps::frame::{Frame, View};
use dps::glam::Vec3;
use dps::glium::backend::Facade;
use dps::glium::index::{NoIndices, PrimitiveType};
use dps::glium::{
    Depth, DepthTest, DrawParameters, Program, Surface, VertexBuffer, implement_vertex, uniform,
};

/// The floor, four walls and three pillars, each as its least and its greatest corner.
pub const BOXES: [[[f32; 3]; 2]; 8] = [
    [[-10.0, -1.0, -7.0], [10.0, 0.0, 7.0]],
    [[-10.5, 0.0, -7.5], [10.5, 2.0, -7.0]],
    [[-10.5, 0.0, 7.0], [10.5, 1.2, 7.5]],
    [[-10.5, 0.0, -7.0], [-10.0, 2.0, 7.0]],
    [[10.0, 0.0, -7.0], [10.5, 2.0, 7.0]],
    [[-6.0, 0.0, -3.5], [-4.5, 2.5, -2.0]],
    [[4.0, 0.0, -4.0], [5.5, 2.5, -1.0]],
    [[-3.0, 0.0, 2.0], [-1.5, 1.5, 3.5]],
];

pub fn is_solid(point: Vec3, margin: f32) -> bool {
    BOXES.iter().any(|&[low, high]| {
        (point + margin).cmpgt(low.into()).all() && (point - margin).cmplt(high.into()).all()
    })
}

/// The triangles of a box, which face outward.
pub fn triangles([low, high]: [Vec3; 2]) -> impl Iterator<Item = [Vec3; 3]> {
    (0..6).flat_map(move |face| {
        let corner = |u: usize, v: usize| {
            let [u, v] = if face % 2 == 0 { [v, u] } else { [u, v] };
            let mut point = low;
            for (axis, end) in
                [face / 2, face / 2 + 1, face / 2 + 2].into_iter().zip([face % 2, u, v])
            {
                point[axis % 3] = [low, high][end][axis % 3];
            }
            point
        };
        [[corner(0, 0), corner(1, 0), corner(1, 1)], [corner(0, 0), corner(1, 1), corner(0, 1)]]
    })
}

pub fn level() -> Vec<[Vec3; 3]> {
    BOXES.iter().flat_map(|corners| triangles(corners.map(Vec3::from))).collect()
}

#[derive(Clone, Copy)]
struct Vertex {
    position: [f32; 3],
}
implement_vertex!(Vertex, position);

const VERTEX_SHADER: &str = "#version 330
uniform mat4 matrix;
in vec3 position;
out vec3 place;
void main() {
    place = position;
    gl_Position = matrix * vec4(position, 1.0);
}";

const FRAGMENT_SHADER: &str = "#version 330
uniform mat4 places, colors;
in vec3 place;
out vec4 result;
void main() {
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    vec3 light = vec3(0.13, 0.14, 0.2) + 0.06 * normal.y + 0.03 * normal.z;
    for (int index = 0; index < 4; index++) {
        vec3 way = places[index].xyz - place;
        float near = max(1.0 - length(way) / places[index].w, 0.0);
        light += 0.5 * colors[index].rgb * near * near * max(dot(normal, normalize(way)), 0.0);
    }
    result = vec4(light, 1.0);
}";

pub struct Painter(Program);

impl Painter {
    pub fn new(display: &impl Facade) -> Result<Self, Box<dyn Error>> {
        Ok(Self(Program::from_source(display, VERTEX_SHADER, FRAGMENT_SHADER, None)?))
    }

    /// Lit by the first four of the frame's lights.
    pub fn draw(
        &self,
        display: &impl Facade,
        target: &mut impl Surface,
        triangles: &[[Vec3; 3]],
        frame: &Frame,
        view: &View,
    ) -> Result<(), Box<dyn Error>> {
        let vertices: Vec<_> = triangles
            .as_flattened()
            .iter()
            .map(|corner| Vertex { position: corner.to_array() })
            .collect();
        let mut places = [[1.0_f32; 4]; 4];
        let mut colors = [[0.0_f32; 4]; 4];
        for (light, (place, color)) in frame.lights.iter().zip(places.iter_mut().zip(&mut colors)) {
            *place = light.position.extend(light.radius).into();
            *color = (light.color * light.intensity).extend(0.0).into();
        }
        let uniforms = uniform! { matrix: (view.projection * view.view).to_cols_array_2d(), places: places, colors: colors };
        let depth = Depth { test: DepthTest::IfLess, write: true, ..Depth::default() };
        let parameters = DrawParameters { depth, ..DrawParameters::default() };
        Ok(target.draw(
            &VertexBuffer::new(display, &vertices)?,
            NoIndices(PrimitiveType::TrianglesList),
            &self.0,
            &uniforms,
            &parameters,
        )?)
    }
}
