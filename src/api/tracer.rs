//! Kernels for programs in Rust. As in Lua, a function is run once on symbols.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::sync::Arc;

use super::Context;
use crate::assets::glsl;
use crate::base::curve::Curve;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::Value;
use crate::frame::{Shader, Texture};
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::kernel::table::Table;
use crate::sim::kernel::{Field, Kernel, Uniform};
use crate::sim::storage::sparse::AttributeNames;

/// The particle that a kernel's function is given, or the pixel that a shader's is. Its fields have
/// the names that they have in Lua. A mistake is reported when the function returns.
#[derive(Debug)]
pub struct Tracer {
    graph: RefCell<Result<Graph<Field>>>,
    uniforms: Vec<(String, Uniform)>,
    names: AttributeNames,
    is_shader: bool,
}

/// A number that stands for every particle's. Truth is 1 and falsehood 0.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a>(&'a Tracer, Term);

impl Context {
    /// Records a kernel, for [`Self::new_force`] or [`Self::birth_kernel`].
    ///
    /// ```
    /// let dps = dps::Context::new(0);
    /// let spring = dps.kernel(&[("stiffness", 4.0.into())], |p| {
    ///     p.set("vx", p.get("vx") - p.get("x") * p.uniform("stiffness", 0) * p.dt());
    /// })?;
    /// # Ok::<(), dps::Error>(())
    /// ```
    pub fn kernel(
        &self,
        uniforms: &[(&str, Value)],
        function: impl FnOnce(&Tracer),
    ) -> Result<Kernel> {
        let tracer = self.tracer(uniforms, false)?;
        function(&tracer);
        Kernel::new(tracer.graph.into_inner()?, tracer.uniforms, self.budget())
    }

    /// Records a shader, for [`Self::shader`]. Its function gives a pixel's red, green, blue and
    /// alpha.
    ///
    /// ```
    /// let mut dps = dps::Context::new(0);
    /// let fading = dps.new_shader(&[], |s| {
    ///     let [red, green, blue, alpha] = s.texel();
    ///     [red, green, blue, alpha * s.get("v")]
    /// })?;
    /// dps.shader(Some(fading));
    /// # Ok::<(), dps::Error>(())
    /// ```
    pub fn new_shader(
        &self,
        uniforms: &[(&str, Value)],
        function: impl FnOnce(&Tracer) -> [Symbol<'_>; 4],
    ) -> Result<Arc<Shader>> {
        self.trace_shader(uniforms, function, None::<fn(&Tracer) -> [Symbol<'_>; 3]>)
    }

    /// As [`Self::new_shader`]. `vertex` gives how far each vertex of a mesh or a ribbon moves.
    pub fn new_vertex_shader(
        &self,
        uniforms: &[(&str, Value)],
        function: impl FnOnce(&Tracer) -> [Symbol<'_>; 4],
        vertex: impl FnOnce(&Tracer) -> [Symbol<'_>; 3],
    ) -> Result<Arc<Shader>> {
        self.trace_shader(uniforms, function, Some(vertex))
    }

    fn trace_shader(
        &self,
        uniforms: &[(&str, Value)],
        function: impl FnOnce(&Tracer) -> [Symbol<'_>; 4],
        vertex: Option<impl FnOnce(&Tracer) -> [Symbol<'_>; 3]>,
    ) -> Result<Arc<Shader>> {
        let tracer = self.tracer(uniforms, true)?;
        let term = |symbol: Symbol| tracer.record(&[symbol], |_, own| Ok(own[0])).1;
        let color = function(&tracer).map(term);
        let shift = vertex.map(|vertex| vertex(&tracer).map(term));
        let graph = tracer.graph.into_inner()?;
        glsl::compile(
            "a shader".into(),
            &graph,
            (color, shift),
            false,
            tracer.uniforms,
            self.budget(),
        )
    }

    fn tracer(&self, uniforms: &[(&str, Value)], is_shader: bool) -> Result<Tracer> {
        let uniforms = uniforms
            .iter()
            .map(|(name, value)| Ok(((*name).into(), Uniform::of(name, *value)?)))
            .collect::<Result<_>>()?;
        Ok(Tracer {
            graph: RefCell::new(Ok(Graph::default())),
            uniforms,
            names: self.attribute_names().clone(),
            is_shader,
        })
    }
}

impl Tracer {
    /// Adds to the graph, unless there has been a mistake. `operands` must be its own.
    fn record(
        &self,
        operands: &[Symbol],
        build: impl FnOnce(&mut Graph<Field>, &[Term]) -> Result<Term>,
    ) -> Symbol<'_> {
        let mut graph = self.graph.borrow_mut();
        let terms = operands.iter().map(|symbol| symbol.1).collect::<Vec<_>>();
        let built = match &mut *graph {
            Err(error) => Err(error.clone()),
            Ok(_) if operands.iter().any(|symbol| !std::ptr::eq(symbol.0, self)) => {
                Err(Error::misplaced("a symbol can be used only in the kernel that made it"))
            }
            Ok(graph) => build(graph, &terms),
        };
        Symbol(self, built.map_err(|error| *graph = Err(error)).unwrap_or(Term(0)))
    }

    fn field(&self, name: &str) -> Result<Field> {
        if self.is_shader {
            glsl::field(name, &self.names)
        } else {
            Field::named(name, &self.names)
        }
    }

    fn apply(&self, op: Op, operands: &[Symbol]) -> Symbol<'_> {
        self.record(operands, |graph, terms| graph.apply(op, terms))
    }

    fn look_up(&self, table: &Table, place: &[Symbol]) -> [Symbol<'_>; 4] {
        [0, 1, 2, 3].map(|channel| {
            self.record(place, |graph, terms| Ok(graph.look_up(table, terms)?[channel]))
        })
    }

    /// A field as it is at this point.
    pub fn get(&self, name: &str) -> Symbol<'_> {
        self.record(&[], |graph, _| self.field(name)?.read(graph))
    }

    /// In the birth kernel of an emitter's source, a field of the carrier.
    pub fn parent(&self, name: &str) -> Symbol<'_> {
        self.record(&[], |graph, _| self.field(name)?.read_of_parent(name, graph))
    }

    /// Writes a field.
    pub fn set(&self, name: &str, value: Symbol) {
        self.record(&[value], |graph, terms| {
            self.field(name)?.write(name, terms[0], graph).map(|()| terms[0])
        });
    }

    /// In a shader, the red, green, blue and alpha of the texture at the pixel.
    pub fn texel(&self) -> [Symbol<'_>; 4] {
        glsl::TEXEL.map(|channel| {
            self.record(&[], |graph, _| {
                if !self.is_shader {
                    return Err(Error::misplaced("only a shader has a texel"));
                }
                Field::Pixel(channel).read(graph)
            })
        })
    }

    /// In a shader, the `"position"`, `"normal"`, `"view"` or `"velocity"` at the pixel.
    pub fn vector(&self, name: &str) -> [Symbol<'_>; 3] {
        [0, 1, 2].map(|axis| {
            self.record(&[], |graph, _| {
                if !self.is_shader {
                    return Err(Error::misplaced("a kernel reads each axis by its own name"));
                }
                glsl::vector(name)?[axis].read(graph)
            })
        })
    }

    /// A constant.
    pub fn number(&self, x: f32) -> Symbol<'_> {
        self.record(&[], |graph, _| graph.constant(x))
    }

    /// The length of the step.
    pub fn dt(&self) -> Symbol<'_> {
        self.record(&[], |graph, _| graph.add(Node::Dt))
    }

    /// Where the particle's instance is, as Lua's `p.origin`. It is 0 where there is no instance.
    pub fn origin(&self) -> [Symbol<'_>; 3] {
        [0, 1, 2].map(|axis| self.record(&[], |graph, _| Field::Origin(axis).read(graph)))
    }

    /// One component of a uniform; 0 for a number.
    pub fn uniform(&self, name: &str, component: u8) -> Symbol<'_> {
        self.record(&[], |graph, _| {
            let known: Vec<_> = self.uniforms.iter().map(|(name, _)| &**name).collect();
            let index = known
                .iter()
                .position(|known| *known == name)
                .ok_or_else(|| Error::unknown("uniform", name, &known))?;
            let width = self.uniforms[index].1.width();
            if component >= width {
                return Err(Error::invalid("component", format!("less than {width}"), component));
            }
            graph.add(Node::Uniform(index, component))
        })
    }

    /// Uniform in [0, 1), anew for each particle and step.
    pub fn random(&self) -> Symbol<'_> {
        self.record(&[], |graph, _| graph.draw(Node::Random))
    }

    /// A standard normal deviate, likewise.
    pub fn normal(&self) -> Symbol<'_> {
        self.record(&[], |graph, _| graph.draw(Node::Normal))
    }

    /// Uniform in [0, 1), another for each particle and each `n`, and the same all its life.
    pub fn seeded(&self, n: u32) -> Symbol<'_> {
        self.record(&[], |graph, _| graph.add(Node::Seeded(f64::from(n).to_bits())))
    }

    /// A curve's four channels at `t`.
    pub fn curve(&self, curve: &Curve, t: Symbol) -> [Symbol<'_>; 4] {
        self.look_up(&Table::Curve(curve.clone()), &[t])
    }

    /// A texture's r, g, b and a at a point.
    pub fn sample(&self, texture: &Arc<Texture>, uv: [Symbol; 2]) -> [Symbol<'_>; 4] {
        self.look_up(&Table::Picture(texture.clone()), &uv)
    }

    /// A gas's velocity, smoke, heat and fuel at a point.
    pub fn gas(&self, gas: Handle, point: [Symbol; 3]) -> [Symbol<'_>; 6] {
        [0, 1, 2, 3, 4, 5].map(|channel| self.apply(Op::Gas(gas, channel), &point))
    }

    /// Smooth noise from -1 to 1.
    pub fn noise(&self, point: [Symbol; 3]) -> Symbol<'_> {
        self.apply(Op::Noise, &point)
    }

    /// The vector that [`Turbulence`](crate::forces::Turbulence) uses.
    pub fn curl(&self, point: [Symbol; 3]) -> [Symbol<'_>; 3] {
        [0, 1, 2].map(|axis| self.apply(Op::Curl(axis), &point))
    }
}

macro_rules! methods {
    ($($name:ident $op:ident ($($other:ident),*) $doc:literal;)+) => {
        impl Symbol<'_> {$(
            #[doc = $doc]
            pub fn $name(self $(, $other: Self)*) -> Self {
                self.0.apply(Op::$op, &[self $(, $other)*])
            }
        )+}
    };
}

methods! {
    sin Sin () "The sine, in radians.";
    cos Cos () "The cosine.";
    atan2 Atan2 (x) "The angle of `(x, self)`.";
    exp Exp () "e to this power.";
    ln Log () "The natural logarithm.";
    pow Power (exponent) "Raised to a power.";
    sqrt Sqrt () "The square root.";
    abs Abs () "Without its sign.";
    floor Floor () "The whole number at or below it.";
    min Min (other) "The lesser.";
    max Max (other) "The greater.";
    is_below Less (other) "`self < other`.";
    is_at_most LessOrEqual (other) "`self <= other`.";
    equals Equal (other) "`self == other`.";
    select Select (yes, no) "`yes` where this is not 0, and else `no`.";
}

macro_rules! operators {
    ($($trait:ident $name:ident $op:ident),+) => {$(
        impl $trait for Symbol<'_> {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                self.0.apply(Op::$op, &[self, other])
            }
        }

        impl $trait<f32> for Symbol<'_> {
            type Output = Self;

            fn $name(self, other: f32) -> Self {
                self.$name(self.0.number(other))
            }
        }
    )+};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Modulo);

impl Neg for Symbol<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.0.apply(Op::Negate, &[self])
    }
}
