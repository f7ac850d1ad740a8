//! A material's graph of nodes, as arithmetic on single numbers.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use serde_json::Value;

use crate::parts::{Formula, Names, Term};
use crate::reader::{Parsed, quoted};

const DEEPEST: usize = 100;
/// A shader may have no more.
const MOST_OPERATIONS: usize = 1024;

/// What a material is given by the part that has it.
pub enum Input<'a> {
    /// A parameter's node, and how many numbers it has.
    Numbers(&'a Value, usize),
    /// A texture's node, its path, and whether it is clamped.
    Texture(&'a Value, &'a str, bool),
    /// The first or the second custom data, from 0.
    Data(usize),
}

pub struct Graph<'a> {
    nodes: BTreeMap<u64, &'a Value>,
    /// The node and the pin that lead to each pin.
    links: BTreeMap<(u64, &'a str), (u64, &'a str)>,
    known: BTreeMap<(u64, &'a str), Vec<Term>>,
    depth: usize,
    names: Names,
    pub formula: Formula,
    /// Each with its name in `u`.
    pub inputs: Vec<(String, Input<'a>)>,
}

pub fn id(node: &Value) -> u64 {
    node["GUID"].as_u64().unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The numbers of a property.
pub fn numbers(property: &Value) -> Vec<f64> {
    let read = |key| property[key].as_f64().or(property[key].as_bool().map(f64::from));
    ["Value", "Value1", "Value2", "Value3", "Value4"].into_iter().filter_map(read).collect()
}

impl<'a> Graph<'a> {
    pub fn new(document: &'a Value) -> Self {
        let list = |name: &str| document[name].as_array().into_iter().flatten();
        let end = |link: &'a Value, node: &str, pin: &str| {
            (link[node].as_u64().unwrap_or_default(), text(&link[pin]))
        };
        let link =
            |link| (end(link, "InputGUID", "InputPin"), end(link, "OutputGUID", "OutputPin"));
        Self {
            nodes: list("Nodes").map(|node| (id(node), node)).collect(),
            links: list("Links").map(link).collect(),
            known: BTreeMap::new(),
            depth: 0,
            names: Names::default(),
            formula: Formula::default(),
            inputs: Vec::new(),
        }
    }

    pub fn output(&self) -> Parsed<&'a Value> {
        Ok(self.nodes.values().find(|node| node["Type"] == "Output").ok_or("it has no Output")?)
    }

    pub fn is_linked(&self, node: &Value, pin: &str) -> bool {
        self.links.contains_key(&(id(node), pin))
    }

    /// What leads to a pin, or else some numbers.
    pub fn pin(&mut self, node: &Value, pin: &'a str, otherwise: &[f64]) -> Parsed<Vec<Term>> {
        let Some(&source) = self.links.get(&(id(node), pin)) else {
            return Ok(self.constants(otherwise));
        };
        if !self.known.contains_key(&source) {
            self.depth += 1;
            if self.depth > DEEPEST || self.formula.size() > MOST_OPERATIONS {
                return Err("it is too large, or its nodes form a loop".into());
            }
            let terms =
                self.node(self.nodes.get(&source.0).ok_or("a link leads to no node")?, source.1)?;
            self.depth -= 1;
            self.known.insert(source, terms);
        }
        Ok(self.known[&source].clone())
    }

    /// Never none.
    fn constants(&mut self, values: &[f64]) -> Vec<Term> {
        let values = if values.is_empty() { &[0.0] } else { values };
        values.iter().map(|value| self.formula.number(*value)).collect()
    }

    /// A pin whose default is one of the node's properties.
    fn pin_or(&mut self, node: &Value, pin: &'a str, property: usize) -> Parsed<Vec<Term>> {
        self.pin(node, pin, &numbers(&node["Props"][property]))
    }

    fn atoms(&mut self, prefix: &str, names: &[&str]) -> Vec<Term> {
        names.iter().map(|name| self.formula.atom(format!("{prefix}{name}"))).collect()
    }

    fn uv(&mut self, node: &Value) -> Parsed<[Term; 2]> {
        let terms = if self.is_linked(node, "UV") {
            self.pin(node, "UV", &[])?
        } else {
            self.atoms("s.", &["x", "y"])
        };
        Ok(self.fitted(&terms))
    }

    /// One number stands for all, and a vector is filled up with 0, 0 and 1.
    fn part(&mut self, terms: &[Term], index: usize) -> Term {
        match terms {
            [only] => *only,
            _ => terms
                .get(index)
                .copied()
                .unwrap_or_else(|| self.formula.number(f64::from(index == 3))),
        }
    }

    pub fn fitted<const N: usize>(&mut self, terms: &[Term]) -> [Term; N] {
        std::array::from_fn(|index| self.part(terms, index))
    }

    fn each<const N: usize>(
        &mut self,
        all: [Vec<Term>; N],
        make: impl Fn(&mut Formula, [Term; N]) -> Term,
    ) -> Vec<Term> {
        let width = all.iter().map(Vec::len).max().unwrap_or(1);
        let one = |index| {
            let terms = all.each_ref().map(|terms| self.part(terms, index));
            make(&mut self.formula, terms)
        };
        (0..width).map(one).collect()
    }

    fn infix(&mut self, a: Vec<Term>, sign: &'static str, b: Vec<Term>) -> Vec<Term> {
        self.each([a, b], |formula, [a, b]| formula.infix(a, sign, b))
    }

    fn call<const N: usize>(&mut self, name: &'static str, all: [Vec<Term>; N]) -> Vec<Term> {
        self.each(all, |formula, terms| formula.call(name, &terms))
    }

    fn dot(&mut self, a: Vec<Term>, b: Vec<Term>) -> Vec<Term> {
        let products = self.infix(a, "*", b).into_iter();
        Vec::from_iter(products.reduce(|sum, term| self.formula.infix(sum, "+", term)))
    }

    fn length(&mut self, vector: Vec<Term>) -> Vec<Term> {
        let square = self.dot(vector.clone(), vector);
        self.call("sqrt", [square])
    }

    /// Effekseer's power takes no sign from its base.
    fn power(&mut self, base: Vec<Term>, exponent: Vec<Term>) -> Vec<Term> {
        let base = self.call("abs", [base]);
        self.infix(base, "^", exponent)
    }

    fn input(&mut self, wanted: &str, fallback: &str, input: Input<'a>) -> String {
        let is_same = |(_, own): &&(String, Input)| match (own, &input) {
            (Input::Texture(a, _, c), Input::Texture(b, _, d)) => id(a) == id(b) && c == d,
            (Input::Data(a), Input::Data(b)) => a == b,
            _ => false,
        };
        if let Some((name, _)) = self.inputs.iter().find(is_same) {
            return format!("u.{name}");
        }
        let wanted: String = wanted.chars().take(16).collect();
        let name = self
            .names
            .fresh(if wanted.eq_ignore_ascii_case("move") { "" } else { &wanted }, fallback);
        self.inputs.push((name.clone(), input));
        format!("u.{name}")
    }

    fn sample(&mut self, node: &'a Value) -> Parsed<Vec<Term>> {
        let source =
            self.links.get(&(id(node), "Texture")).and_then(|(source, _)| self.nodes.get(source));
        let holder = source.copied().unwrap_or(node);
        let is_parameter = holder["Type"] == "TextureObjectParameter";
        let path = text(&holder["Props"][if is_parameter { 2 } else { 0 }]["Value"]);
        let wanted = if is_parameter { text(&holder["Props"][0]["Value"]) } else { "" };
        let name = self.input(
            wanted,
            "texture",
            Input::Texture(holder, path, numbers(&node["Props"][1]) == [1.0]),
        );
        let [x, y] = self.uv(node)?;
        let [texture, one] = [self.formula.atom(name), self.formula.number(1.0)];
        let v = self.formula.infix(one, "-", y);
        let call = self.formula.call("sample", &[texture, x, v]);
        Ok(self.formula.channels(call).into())
    }

    fn polar(&mut self, node: &'a Value) -> Parsed<Vec<Term>> {
        let [uv, two, one, turn] = [
            self.atoms("s.", &["x", "y"]),
            self.constants(&[2.0]),
            self.constants(&[1.0]),
            self.constants(&[TAU]),
        ];
        let doubled = self.infix(uv, "*", two);
        let offset = self.infix(doubled, "-", one.clone());
        let angle = self.call("atan", [vec![offset[1]], vec![offset[0]]]);
        let turns = self.infix(angle, "/", turn);
        let polar = [self.infix(turns, "%", one), self.length(offset)].concat();
        let [tile, shift, pitch] = [
            self.pin_or(node, "Tile", 0)?,
            self.pin_or(node, "Offset", 1)?,
            self.pin_or(node, "PitchV", 2)?,
        ];
        let tiled = self.infix(polar, "*", tile);
        let shifted = self.infix(tiled, "+", shift);
        Ok(vec![shifted[0], self.power(vec![shifted[1]], pitch)[0]])
    }

    fn rotator(&mut self, node: &'a Value) -> Parsed<Vec<Term>> {
        let [uv, center] = [self.uv(node)?.into(), self.pin(node, "RotationCenter", &[0.5; 2])?];
        let [turns, turn] = [self.pin(node, "RotationAngle", &[0.0])?, self.constants(&[TAU])];
        let angle = self.infix(turns[..1].into(), "*", turn);
        let [sin, cos] = ["sin", "cos"].map(|name| self.call(name, [angle.clone()]));
        let offset = self.infix(uv, "-", center.clone());
        let [along, across] = [cos, sin].map(|factor| self.infix(offset.clone(), "*", factor));
        let turned = vec![
            self.formula.infix(along[0], "-", across[1]),
            self.formula.infix(across[0], "+", along[1]),
        ];
        Ok(self.infix(turned, "+", center))
    }

    fn fresnel(&mut self, node: &'a Value) -> Parsed<Vec<Term>> {
        let [exponent, base] =
            [self.pin_or(node, "Exponent", 0)?, self.pin_or(node, "BaseReflectFraction", 1)?];
        let [view, normal] =
            ["s.view.", "s.normal."].map(|vector| self.atoms(vector, &["x", "y", "z"]));
        let [facing, one] = [self.dot(view, normal), self.constants(&[1.0])];
        let facing = self.call("abs", [facing]);
        let grazing = self.infix(one.clone(), "-", facing);
        let share = self.power(grazing, exponent);
        Ok(self.call("mix", [base, one, share]))
    }

    /// `None` if a node is not one that works on each number by itself.
    fn arithmetic(&mut self, node: &'a Value) -> Parsed<Option<Vec<Term>>> {
        let kind = text(&node["Type"]);
        let find =
            |list: &[(&str, &'static str)]| list.iter().find(|own| own.0 == kind).map(|own| own.1);
        let signs =
            [("Add", "+"), ("Subtract", "-"), ("Multiply", "*"), ("Divide", "/"), ("Fmod", "%")];
        let of_two = [("Min", "min"), ("Max", "max"), ("Arctangent2", "atan")];
        let of_one = [("Abs", "abs"), ("Sine", "sin"), ("Floor", "floor"), ("SquareRoot", "sqrt")];
        let pins = |graph: &mut Self, [a, b]: [&'a str; 2]| {
            Parsed::Ok([graph.pin_or(node, a, 0)?, graph.pin_or(node, b, 1)?])
        };
        if let Some(sign) = find(&signs) {
            let [a, b] = pins(self, ["Value1", "Value2"])?;
            return Ok(Some(self.infix(a, sign, b)));
        }
        if let Some(name) = find(&of_two) {
            let names = if name == "atan" { ["Y", "X"] } else { ["Value1", "Value2"] };
            return pins(self, names).map(|both| Some(self.call(name, both)));
        }
        let [zero, one] = [0.0, 1.0].map(|value| self.constants(&[value]));
        let value = self.pin(node, "Value", &[0.0])?;
        Ok(Some(match (kind, find(&of_one)) {
            (_, Some(name)) => self.call(name, [value]),
            ("OneMinus", _) => self.infix(one, "-", value),
            ("Frac", _) => self.infix(value, "%", one),
            ("Ceil", _) => {
                let negated = self.infix(zero.clone(), "-", value);
                let floor = self.call("floor", [negated]);
                self.infix(zero, "-", floor)
            }
            ("Step", _) => {
                let edge = if node["Props"][0].is_null() {
                    self.pin(node, "Edge", &[0.5])
                } else {
                    self.pin_or(node, "Edge", 0)
                }?;
                let holds = self.call("ge", [value[..1].into(), edge[..1].into()]);
                self.call("select", [holds, one, zero])
            }
            ("SmoothStep", _) => {
                let [from, to] = pins(self, ["Edge1", "Edge2"])?;
                self.call("smoothstep", [from, to, value])
            }
            ("Clamp", _) => {
                let [low, high] = pins(self, ["Min", "Max"])?;
                let value = self.pin(node, "Input", &[0.0])?;
                self.call("clamp", [value, low, high])
            }
            ("LinearInterpolate", _) => {
                let [a, b] = pins(self, ["Value1", "Value2"])?;
                let share = self.pin_or(node, "Alpha", 2)?;
                self.call("mix", [a, b, share])
            }
            ("Power", _) => {
                let [base, exponent] =
                    [self.pin(node, "Base", &[0.0])?, self.pin_or(node, "Exp", 0)?];
                self.power(base, exponent)
            }
            ("Normalize", _) => {
                let length = self.length(value.clone());
                self.infix(value, "/", length)
            }
            _ => return Ok(None),
        }))
    }

    fn node(&mut self, node: &'a Value, pin: &str) -> Parsed<Vec<Term>> {
        const AXES: [&str; 3] = ["x", "y", "z"];
        const INDEXES: [&str; 4] = ["[1]", "[2]", "[3]", "[4]"];
        let kind = text(&node["Type"]);
        let masked = |terms: &[Term]| {
            let kept: Vec<_> = (0..4)
                .filter(|index| numbers(&node["Props"][index]) == [1.0])
                .map(|index| terms[index])
                .collect();
            if kept.is_empty() { terms[..1].into() } else { kept }
        };
        let of_color =
            |terms: Vec<Term>| match ["R", "G", "B", "A"].iter().position(|own| *own == pin) {
                Some(index) => vec![terms[index]],
                None => terms[..if pin == "RGB" { 3 } else { 4 }].into(),
            };
        let both = |graph: &mut Self| {
            Parsed::Ok([graph.pin(node, "Value1", &[0.0])?, graph.pin(node, "Value2", &[0.0])?])
        };
        Ok(match kind {
            "Constant1" | "Constant2" | "Constant3" | "Constant4" => {
                self.constants(&numbers(&node["Props"][0]))
            }
            "Parameter1" | "Parameter2" | "Parameter3" | "Parameter4" => {
                let width = kind["Parameter".len()..].parse().unwrap_or(1);
                let name = self.input(
                    text(&node["Props"][0]["Value"]),
                    "value",
                    Input::Numbers(node, width),
                );
                self.atoms(&name, if width == 1 { &[""] } else { &INDEXES[..width] })
            }
            "CustomData1" | "CustomData2" => {
                let name = self.input("", "data", Input::Data(usize::from(kind.ends_with('2'))));
                masked(&self.atoms(&name, &INDEXES))
            }
            "ComponentMask" => {
                self.pin(node, "Value", &[0.0]).map(|terms| masked(&self.fitted::<4>(&terms)))?
            }
            "AppendVector" => both(self)?.concat().into_iter().take(4).collect(),
            "DotProduct" => both(self).map(|[a, b]| self.dot(a, b))?,
            "SampleTexture" => of_color(self.sample(node)?),
            "VertexColor" => of_color(self.atoms("s.", &["r", "g", "b", "a"])),
            "TextureCoordinate" => self.atoms("s.", &["x", "y"]),
            "Time" | "LocalTime" => self.atoms("s.", &["time"]),
            "ParticleTime" => self.atoms("s.", &[if pin == "Seconds" { "age" } else { "share" }]),
            "EffectScale" => self.constants(&[1.0]),
            "ObjectScale" => self.atoms("s.scale", &INDEXES[..3]),
            "WorldPosition" => self.atoms("s.position.", &AXES),
            "VertexNormalWS" | "PixelNormalWS" => self.atoms("s.normal.", &AXES),
            "CameraPositionWS" => self.atoms("s.eye.", &AXES),
            "Panner" => {
                let [uv, speed] = [self.uv(node)?.into(), self.pin_or(node, "Speed", 0)?];
                let time = if self.is_linked(node, "Time") {
                    self.pin(node, "Time", &[])?
                } else {
                    self.atoms("s.", &["time"])
                };
                let shift = self.infix(speed, "*", time[..1].into());
                self.infix(uv, "+", shift)
            }
            "PolarCoords" => self.polar(node)?,
            "Rotator" => self.rotator(node)?,
            "Fresnel" => self.fresnel(node)?,
            _ => self
                .arithmetic(node)?
                .ok_or_else(|| format!("its node {} is not known", quoted(kind)))?,
        })
    }
}
