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
    MOST_OF_A_KIND, MOST_TEXTURES, ShaderInput, Uniforms, instance_input_name,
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
pub const TEXEL: [&str; 4] =
    ["sprite.texel.r", "sprite.texel.g", "sprite.texel.b", "sprite.texel.a"];

/// What a shader reads by this name.
pub fn field(name: &str, attributes: &AttributeNames) -> Result<Field> {
    if let Some((_, expression)) = FIELDS.iter().find(|(known, _)| *known == name) {
        return Ok(Field::Pixel(expression));
    }
    attributes.find(name).map(Field::Sparse).ok_or_else(|| {
        let built_in = FIELDS.iter().map(|(name, _)| *name).chain(["texel", "input"]);
        let known: Vec<_> = built_in.chain(attributes.own().map(|(name, _)| name)).collect();
        Error::unknown("shader field", name, &known)
    })
}

/// What noise and curl count for among a shader's operations.
const NOISE_COST: usize = 32;

/// Well within the uniforms that any driver allows.
const MOST_INSTANCE_INPUTS: usize = 64;

#[derive(Default)]
struct Writer {
    inputs: Vec<ShaderInput>,
    instance_inputs: BTreeSet<u8>,
    curves: Vec<Curve>,
    uniforms: Uniforms,
    /// For each of the graph's tables that is in use, the start of the call that reads it.
    readers: FxHashMap<u8, String>,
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
            Self::input_at(self.inputs.len() - 1)
        })
    }

    fn input_at(index: usize) -> String {
        format!("dps_inputs[{}][{}]", index / 4, index % 4)
    }

    fn reader(&mut self, index: u8, table: &Table) -> Result<String> {
        if let Some(known) = self.readers.get(&index) {
            return Ok(known.clone());
        }
        let reader = match table {
            Table::Curve(curve) => {
                self.curves.push(curve.clone());
                format!("dps_curve({}, ", self.curves.len() - 1)
            }
            Table::Picture(picture) => {
                let textures = &mut self.uniforms.textures;
                let picture: Arc<dyn Any + Send + Sync> = picture.clone();
                Error::check_limit(textures.len() + 1, MOST_TEXTURES, "textures in a shader")?;
                let name = format!("dps_texture{}", textures.len());
                textures.extend(picture.downcast().map(|texture| (name.clone(), texture)));
                format!("texture({name}, ")
            }
        };
        Ok(self.readers.entry(index).or_insert(reader).clone())
    }

    fn expression(&mut self, node: Node<Field>, tables: &[Table]) -> Result<String> {
        Ok(match node {
            Node::Constant(bits) => format!("uintBitsToFloat({bits}u)"),
            Node::Uniform(index, part) if self.uniforms.numbers[index].1.width() > 1 => {
                format!("dps_uniform{index}[{part}]")
            }
            Node::Uniform(index, _) => format!("float(dps_uniform{index})"),
            Node::Read(Field::Pixel(expression)) => expression.into(),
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
                    Self::input_at(first),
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

/// `results` are its red, green, blue and alpha. Errors call it `name`.
pub fn compile(
    name: String,
    graph: &Graph<Field>,
    results: [Term; 4],
    uniforms: Vec<(String, Uniform)>,
    budget: &Arc<Budget>,
) -> Result<Arc<Shader>> {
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

    let mut writer = Writer::default();
    let mut body = String::new();
    writer.uniforms.numbers = uniforms
        .into_iter()
        .enumerate()
        .map(|(index, (name, uniform))| ([name, format!("dps_uniform{index}")], uniform))
        .collect();
    for (index, node) in graph.nodes.iter().enumerate().filter(|(index, _)| is_used[*index]) {
        _ = writeln!(body, "    float t{index} = {};", writer.expression(*node, &graph.tables)?);
    }
    let Writer { inputs, instance_inputs, curves, uniforms, .. } = writer;
    let declare = |index: &u8| format!("uniform vec4 {};\n", instance_input_name(*index));
    let of_instance: String = instance_inputs.iter().map(declare).collect();
    let [r, g, b, a] = results.map(|term| term.0);
    let library = [CURVE_ROWS, curve::GLSL, include_str!("traced.glsl")].concat()
        + &if body.contains("dps_curl") { curl() } else { String::new() };
    let source = format!(
        "{of_instance}{}{library}vec4 shade(Sprite sprite) {{\n{body}    return vec4(t{r}, t{g}, t{b}, t{a});\n}}\n",
        declarations(&uniforms, "")?
    );
    let charge =
        budget.reserve(source.len() + curves.iter().map(Curve::bytes).sum::<usize>() + OVERHEAD)?;
    Ok(Shader::new(
        name,
        source,
        (inputs, Vec::from_iter(instance_inputs)),
        curves,
        uniforms,
        charge,
    ))
}
