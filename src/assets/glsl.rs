//! From a traced graph to a shader. The graph has no loops and a bounded size, so the shader cannot
//! hang the GPU.

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use dps_common::budget::Budget;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::OVERHEAD;
use super::shader::declarations;
use crate::base::curve::{self, Curve};
use crate::base::error::{Error, Result};
use crate::base::limits::SHADER_OPERATIONS;
use crate::frame::Shader;
use crate::frame::shader::{
    MOST_OF_A_KIND, MOST_TEXTURES, ShaderInput, SurfaceReads, Traced, Uniforms, instance_input_name,
};
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::sim::kernel::{Field, Uniform};
use crate::sim::storage::sparse::AttributeNames;

/// Where [`curve::GLSL`] finds a traced shader's curves.
const CURVE_ROWS: &str = "uniform sampler2D dps_curves;
#define DPS_CURVE(row, index) texelFetch(dps_curves, ivec2(index, row), 0)
";

/// What a shader may read of its pixel, beside attributes.
const FIELDS: [(&str, &str); 12] = [
    ("u", "sprite.uv.x"),
    ("v", "sprite.uv.y"),
    ("r", "sprite.color.r"),
    ("g", "sprite.color.g"),
    ("b", "sprite.color.b"),
    ("a", "sprite.color.a"),
    ("age", "sprite.age"),
    ("life", "sprite.life"),
    ("time", "sprite.time"),
    ("x", "dps_world.x"),
    ("y", "dps_world.y"),
    ("z", "dps_world.z"),
];
/// Those that are in the script's coordinates, and so depend on where the effect is.
const VECTORS: [(&str, [&str; 3]); 6] = [
    ("position", ["dps_position.x", "dps_position.y", "dps_position.z"]),
    ("normal", ["dps_facing.x", "dps_facing.y", "dps_facing.z"]),
    ("view", ["dps_sight.x", "dps_sight.y", "dps_sight.z"]),
    ("eye", ["dps_eye.x", "dps_eye.y", "dps_eye.z"]),
    ("forward", ["dps_forward.x", "dps_forward.y", "dps_forward.z"]),
    ("velocity", ["dps_velocity.x", "dps_velocity.y", "dps_velocity.z"]),
];
const DEPTH_GAP: &str = "dps_depth_gap";

/// The fields that a vector's name stands for.
pub fn vector(name: &str) -> Result<[Field; 3]> {
    let found = VECTORS.iter().find(|(known, _)| *known == name);
    let unknown = || Error::unknown("shader vector", name, &VECTORS.map(|(known, _)| known));
    found.map(|(_, parts)| parts.map(Field::Pixel)).ok_or_else(unknown)
}

pub const TEXEL: [&str; 4] =
    ["sprite.texel.r", "sprite.texel.g", "sprite.texel.b", "sprite.texel.a"];

/// What a shader reads by this name.
pub fn field(name: &str, attributes: &AttributeNames) -> Result<Field> {
    if let Some((_, expression)) = FIELDS.iter().find(|(known, _)| *known == name) {
        return Ok(Field::Pixel(expression));
    }
    // An attribute of that name hides it.
    let gap = (name == "depth_gap").then_some(Field::Pixel(DEPTH_GAP));
    attributes.find(name).map(Field::Sparse).or(gap).ok_or_else(|| {
        let built_in = FIELDS
            .iter()
            .map(|(name, _)| *name)
            .chain(["texel", "input", "depth_gap"])
            .chain(VECTORS.map(|(name, _)| name));
        let known: Vec<_> = built_in.chain(attributes.own().map(|(name, _)| name)).collect();
        Error::unknown("shader field", name, &known)
    })
}

/// What noise and curl count for among a shader's operations.
const NOISE_COST: usize = 32;

/// Well within the uniforms that any driver allows.
const MOST_INSTANCE_INPUTS: usize = 64;

/// What a graph is printed in.
#[derive(Clone, Copy, Default, PartialEq)]
enum Language {
    #[default]
    Glsl,
    /// It has no global variables, so a pixel's `Sprite` holds them. Its samplers cannot mirror, so each
    /// comes with a rule for reading it.
    Godot,
}

impl Language {
    /// From its name in GLSL.
    fn variable(self, name: &str) -> String {
        match self {
            Self::Glsl => name.into(),
            Self::Godot => name.replace("dps_", "sprite."),
        }
    }

    /// The start of the call that reads a texture.
    fn reader(self, name: &str, is_in_vertex: bool) -> String {
        match self {
            Self::Glsl => format!("texture({name}, "),
            Self::Godot if is_in_vertex => format!("dps_read_level({name}, {name}_rule, 0.0, "),
            Self::Godot => format!("dps_read({name}, {name}_rule, "),
        }
    }
}

#[derive(Default)]
struct Writer {
    language: Language,
    is_in_vertex: bool,
    inputs: Vec<ShaderInput>,
    instance_inputs: BTreeSet<u8>,
    curves: Vec<Curve>,
    uniforms: Uniforms,
    reads: SurfaceReads,
    /// The expression of each particle's input that has been given one.
    known_inputs: FxHashMap<Node<Field>, String>,
    /// For each of the graph's tables that is in use, its number among the curves or the textures.
    numbers: FxHashMap<u8, usize>,
}

impl Writer {
    /// `None` if there is no room for another of its kind.
    fn input(&mut self, input: ShaderInput) -> Option<String> {
        let alike = self
            .inputs
            .iter()
            .filter(|other| std::mem::discriminant(*other) == std::mem::discriminant(&input));
        (alike.count() < MOST_OF_A_KIND).then(|| {
            self.inputs.push(input);
            self.input_at(self.inputs.len() - 1)
        })
    }

    fn input_at(&self, index: usize) -> String {
        self.language.variable(&format!("dps_inputs[{}][{}]", index / 4, index % 4))
    }

    /// The start of the call that reads a table.
    fn reader(&mut self, index: u8, table: &Table) -> Result<String> {
        let number = match (self.numbers.get(&index), table) {
            (Some(known), _) => *known,
            (None, Table::Curve(curve)) => {
                self.curves.push(curve.clone());
                self.curves.len() - 1
            }
            (None, Table::Picture(picture)) => {
                let textures = &mut self.uniforms.textures;
                let number = textures.len();
                let picture: Arc<dyn Any + Send + Sync> = picture.clone();
                Error::check_limit(number + 1, MOST_TEXTURES, "textures in a shader")?;
                textures
                    .extend(picture.downcast().map(|own| (format!("dps_texture{number}"), own)));
                number
            }
        };
        self.numbers.insert(index, number);
        Ok(match table {
            Table::Curve(_) => format!("dps_curve({number}, "),
            Table::Picture(_) => {
                self.language.reader(&format!("dps_texture{number}"), self.is_in_vertex)
            }
        })
    }

    /// The statements that work out some results.
    fn body(&mut self, graph: &Graph<Field>, results: &[Term]) -> Result<String> {
        let mut is_used = vec![false; graph.nodes.len()];
        results.iter().for_each(|term| is_used[term.0] = true);
        let mut operations = 0;
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            if let (true, Node::Apply(op, operands)) = (is_used[index], node) {
                operands.iter().for_each(|term| is_used[term.0] = true);
                operations += if matches!(op, Op::Noise | Op::Curl(_)) { NOISE_COST } else { 1 };
            }
        }
        Error::check_limit(operations, SHADER_OPERATIONS, "operations in a shader")?;

        let mut body = String::new();
        for (index, node) in graph.nodes.iter().enumerate().filter(|(index, _)| is_used[*index]) {
            let expression = match self.known_inputs.get(node) {
                Some(known) => known.clone(),
                None => self.expression(*node, &graph.tables)?,
            };
            _ = writeln!(body, "    float t{index} = {expression};");
            if matches!(node, Node::Seeded(_) | Node::Read(Field::Sparse(_))) {
                self.known_inputs.insert(*node, expression);
            }
        }
        let listed: Vec<_> = results.iter().map(|Term(number)| format!("t{number}")).collect();
        Ok(format!("{body}    return vec{}({});\n", results.len(), listed.join(", ")))
    }

    fn expression(&mut self, node: Node<Field>, tables: &[Table]) -> Result<String> {
        Ok(match node {
            Node::Constant(bits) => format!("uintBitsToFloat({bits}u)"),
            Node::Uniform(index, part) if self.uniforms.numbers[index].1.width() > 1 => {
                format!("dps_uniform{index}[{part}]")
            }
            Node::Uniform(index, _) => format!("float(dps_uniform{index})"),
            Node::Read(Field::Pixel(expression)) => {
                let vector = VECTORS
                    .iter()
                    .find(|(_, parts)| parts.contains(&expression))
                    .map(|(name, _)| *name);
                self.reads.place |= vector.is_some() || expression == DEPTH_GAP;
                self.reads.velocity |= vector == Some("velocity");
                self.reads.depth_gap |= expression == DEPTH_GAP;
                self.language.variable(expression)
            }
            Node::Read(Field::Input(index, part)) => {
                self.instance_inputs.insert(index);
                Error::check_limit(
                    self.instance_inputs.len(),
                    MOST_INSTANCE_INPUTS,
                    "inputs in a shader",
                )?;
                format!("{}[{part}]", instance_input_name(index))
            }
            Node::Read(Field::Sparse(which)) => self
                .input(ShaderInput::Attribute(which))
                .ok_or(Error::Limit { what: "attributes in a shader", limit: MOST_OF_A_KIND })?,
            Node::Seeded(number) => self.input(ShaderInput::Seeded(number)).unwrap_or_else(|| {
                let first = self
                    .inputs
                    .iter()
                    .position(|input| matches!(input, ShaderInput::Seeded(_)))
                    .unwrap_or_default();
                format!(
                    "dps_reseeded({}, {}u)",
                    self.input_at(first),
                    (number ^ number >> 32) as u32
                )
            }),
            Node::Apply(op, terms) => {
                let [a, b, c] = terms.map(|Term(number)| format!("t{number}"));
                match op {
                    Op::Add => format!("{a} + {b}"),
                    Op::Subtract => format!("{a} - {b}"),
                    Op::Multiply => format!("{a} * {b}"),
                    Op::Divide => format!("dps_divide({a}, {b})"),
                    Op::Modulo => format!("{a} - floor(dps_divide({a}, {b})) * {b}"),
                    Op::Power => format!("dps_power({a}, {b})"),
                    Op::Negate => format!("-{a}"),
                    Op::Sin | Op::Cos | Op::Exp | Op::Log | Op::Sqrt | Op::Abs | Op::Floor => {
                        format!("{op:?}({a})").to_lowercase()
                    }
                    Op::Min | Op::Max => format!("{op:?}({a}, {b})").to_lowercase(),
                    Op::Atan2 => format!("{a} == 0.0 && {b} == 0.0 ? 0.0 : atan({a}, {b})"),
                    Op::Less => format!("float({a} < {b})"),
                    Op::LessOrEqual => format!("float({a} <= {b})"),
                    Op::Equal => format!("float({a} == {b})"),
                    Op::Select => format!("{a} != 0.0 ? {b} : {c}"),
                    Op::Noise => format!("dps_noise(vec3({a}, {b}, {c}))"),
                    Op::Curl(axis) => format!("dps_curl(vec3({a}, {b}, {c}))[{axis}]"),
                    Op::Gas(..) => {
                        return Err(Error::misplaced(
                            "a shader has no k.gas; read it in a kernel, into an attribute",
                        ));
                    }
                    Op::Lookup(table, channel) => format!(
                        "{}vec2({a}, {b}))[{channel}]",
                        self.reader(table, &tables[usize::from(table)])?
                    ),
                }
            }
            _ => {
                return Err(Error::misplaced(
                    "a shader has no k.random or k.normal, as a pixel has no step; use k.seeded or k.noise",
                ));
            }
        })
    }
}

/// `base::curl`, with its waves as constants.
fn curl() -> String {
    let vector = |Vec3 { x, y, z }| format!("vec3({x:?}, {y:?}, {z:?})");
    let waves = crate::base::curl::FIELD.map(|wave| {
        format!(
            "{} * dps_wave(dot({}, at) + {:?})",
            vector(wave.push),
            vector(wave.frequency),
            wave.phase
        )
    });
    format!("vec3 dps_curl(vec3 at) {{ return {}; }}\n", waves.join(" + "))
}

/// It gives a pixel's `color`, and may give a vertex's `shift`. Errors call it `name`.
pub fn compile(
    name: String,
    graph: &Graph<Field>,
    (color, shift): ([Term; 4], Option<[Term; 3]>),
    moves_in_mesh: bool,
    uniforms: Vec<(String, Uniform)>,
    budget: &Arc<Budget>,
) -> Result<Arc<Shader>> {
    let named = |(index, (name, uniform))| ([name, format!("dps_uniform{index}")], uniform);
    let numbers: Vec<_> = uniforms.into_iter().enumerate().map(named).collect();
    let print = |language| -> Result<_> {
        let mut writer = Writer { language, ..Writer::default() };
        writer.uniforms.numbers = numbers.clone();
        let function = |head: &str, body: String| format!("{head}(Sprite sprite) {{\n{body}}}\n");
        let of_pixels = function("vec4 shade", writer.body(graph, &color)?);
        writer.is_in_vertex = true;
        let of_vertices = shift.map(|shift| writer.body(graph, &shift)).transpose()?;
        Ok((writer, of_pixels, of_vertices.map(|body| function("vec3 dps_move", body))))
    };
    let (writer, of_pixels, of_vertices) = print(Language::Glsl)?;
    let (_, for_godot, moves_for_godot) = print(Language::Godot)?;

    let Writer { inputs, instance_inputs, curves, uniforms, mut reads, .. } = writer;
    reads.place |= shift.is_some() && !moves_in_mesh;
    let declare = |index: &u8| format!("uniform vec4 {};\n", instance_input_name(*index));
    let declared =
        instance_inputs.iter().map(declare).collect::<String>() + &declarations(&uniforms, "")?;
    let whole = |samplers: &str, functions: String| {
        let library = [CURVE_ROWS, curve::GLSL, include_str!("traced.glsl")].concat();
        let curl = if functions.contains("dps_curl") { curl() } else { String::new() };
        format!("{declared}{samplers}{library}{curl}{functions}")
    };
    let source = whole("", of_pixels);
    let vertex_source = of_vertices.map(|function| whole("", function));
    let rules = uniforms.textures.iter().map(|(name, _)| format!("uniform vec4 {name}_rule;\n"));
    let godot_source =
        whole(&rules.collect::<String>(), for_godot + &moves_for_godot.unwrap_or_default());

    let text = source.len() + godot_source.len() + vertex_source.as_ref().map_or(0, String::len);
    let charge =
        budget.reserve(text + curves.iter().map(Curve::bytes).sum::<usize>() + OVERHEAD)?;
    let traced = Traced {
        inputs,
        instance_inputs: Vec::from_iter(instance_inputs),
        curves,
        reads,
        vertex_source,
        moves_in_mesh,
        godot_source: Some(godot_source),
    };
    Ok(Shader::new(name, source, traced, uniforms, charge))
}
