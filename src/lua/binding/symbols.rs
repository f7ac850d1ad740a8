//! The values of a kernel as Lua sees them: plain numbers, symbols that stand for every particle,
//! and vectors of either.

use dps_sandbox::buffers;
use mlua::{Function, MultiValue, Table, Value};

use super::argument::{Argument, Arguments, Form};
use super::call::{self, Call};
use crate::base::error::{Error, Result};
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::kernel::table::Table as Lookup;
use crate::lua::runtime::fault::CallResult;
use crate::lua::values::{self, key_name};
use crate::sim::kernel::Field;

/// How Lua's own messages call a symbol.
pub const SYMBOL: &str = "symbolic value";
/// The key under which `p.position` has that name, so that `p.position.x = 1` reaches the particle.
pub const OWNER: &str = "field";
const AXES: [&str; 3] = ["x", "y", "z"];

/// A plain number, or a symbol with the number of the recording that made it.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Plain(f64),
    Symbol(Term, i64),
}

pub struct VectorOperand(pub [Scalar; 3]);

/// An operation on a vector is done on each axis.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Scalar(Scalar),
    Vector([Scalar; 3]),
}

impl Scalar {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Boolean(flag) => Some(Self::Plain(f64::from(*flag))),
            Value::Table(symbol) => Some(Self::Symbol(
                Term(symbol.raw_get::<Option<_>>("term").ok()??),
                symbol.raw_get("kernel").ok()?,
            )),
            other => values::number(other).map(Self::Plain),
        }
    }
}

impl VectorOperand {
    fn of(value: &Value) -> Option<Self> {
        let list = value.as_table().filter(|list| list.raw_len() == 3)?;
        let [x, y, z] = [1, 2, 3].map(|index| Scalar::of(&list.raw_get(index).ok()?));
        Some(Self([x?, y?, z?]))
    }
}

impl Operand {
    pub const fn plain(x: f64) -> Self {
        Self::Scalar(Scalar::Plain(x))
    }

    pub fn along(self, axis: usize) -> Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::Vector(vector) => vector[axis],
        }
    }
}

impl Argument for Scalar {
    fn form() -> Form {
        Form::of("number|boolean")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a number, a boolean or a symbolic value", Self::of)
    }
}

impl Argument for VectorOperand {
    fn form() -> Form {
        Form::of("table")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a vector", Self::of)
    }
}

impl Argument for Operand {
    fn form() -> Form {
        Form::of("number|boolean|table")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a number, a boolean, a vector or a symbolic value", |value| {
            Scalar::of(value)
                .map(Self::Scalar)
                .or_else(|| Some(Self::Vector(VectorOperand::of(value)?.0)))
        })
    }
}

/// The name after the table in the arguments of `__index` or `__newindex`.
pub fn key(arguments: &mut Arguments) -> Result<String> {
    let _: Value = arguments.read("table")?;
    let key: Value = arguments.read("key")?;
    Ok(key_name(&key))
}

impl Call<'_> {
    /// Adds to the kernel that is being recorded. `build` gets the operands as its terms.
    pub fn record(
        &self,
        operands: &[Scalar],
        build: impl FnOnce(&mut Graph<Field>, &[Term]) -> Result<Term>,
    ) -> Result<Scalar> {
        let stray = || {
            Error::misplaced(
                "a symbolic value can be used only inside the kernel function that made it",
            )
        };
        let (graph, present) =
            &mut *self.host.tracing.graph.try_borrow_mut().map_err(|_| stray())?;
        let graph = graph.as_mut().ok_or_else(stray)?;
        let terms = operands.iter().map(|operand| match *operand {
            Scalar::Plain(x) => graph.constant(x as f32),
            Scalar::Symbol(term, kernel) if kernel == *present && term.0 < graph.nodes.len() => {
                Ok(term)
            }
            Scalar::Symbol(..) => Err(stray()),
        });
        let terms = terms.collect::<Result<Vec<_>>>()?;
        Ok(Scalar::Symbol(build(graph, &terms)?, *present))
    }

    pub fn is_recording(&self) -> bool {
        self.host.tracing.graph.try_borrow().is_ok_and(|trace| trace.0.is_some())
    }

    pub fn leaf(&self, node: Node<Field>) -> Result<Scalar> {
        self.record(&[], |graph, _| graph.add(node))
    }

    pub fn term(&self, value: Scalar) -> Result<Term> {
        let mut term = Term(0);
        self.record(&[value], |_, terms| {
            term = terms[0];
            Ok(term)
        })
        .map(|_| term)
    }

    pub fn write(&self, field: Field, name: &str, value: Scalar) -> Result<()> {
        self.record(&[value], |graph, terms| field.write(name, terms[0], graph).map(|()| terms[0]))
            .map(drop)
    }

    pub fn compute<const N: usize>(&self, op: Op, operands: [Scalar; N]) -> Result<Scalar> {
        let mut plain = [0.0; 3];
        for (place, operand) in plain.iter_mut().zip(operands) {
            let Scalar::Plain(x) = operand else {
                return self.record(&operands, |graph, terms| graph.apply(op, terms));
            };
            *place = x;
        }
        // On plain numbers an operation is Lua's own, in 64 bits.
        Ok(Scalar::Plain(op.eval(plain[0], plain[1], plain[2])))
    }

    pub fn apply<const N: usize>(&self, op: Op, operands: [Operand; N]) -> Result<Operand> {
        let along = |axis| self.compute(op, operands.map(|operand| operand.along(axis)));
        if operands.iter().any(|operand| matches!(operand, Operand::Vector(_))) {
            Ok(Operand::Vector([along(0)?, along(1)?, along(2)?]))
        } else {
            along(0).map(Operand::Scalar)
        }
    }

    /// The first few channels of a table at a place.
    pub fn look_up(
        &self,
        table: &Lookup,
        place: [Scalar; 2],
        channels: usize,
    ) -> CallResult<Vec<Value>> {
        let channel = |channel: usize| match place {
            [Scalar::Plain(u), Scalar::Plain(v)] => {
                Ok(Scalar::Plain(table.at(u as f32, v as f32)[channel].into()))
            }
            _ => self.record(&place, |graph, terms| Ok(graph.look_up(table, terms)?[channel])),
        };
        (0..channels).map(|index| self.value(Operand::Scalar(channel(index)?))).collect()
    }

    pub fn value(&self, operand: Operand) -> CallResult<Value> {
        let (table, is_vector) = match operand {
            Operand::Scalar(Scalar::Plain(x)) => return Ok(Value::Number(x)),
            Operand::Scalar(Scalar::Symbol(term, kernel)) => {
                (self.lua.create_table_from([("term", term.0 as i64), ("kernel", kernel)])?, false)
            }
            Operand::Vector(parts) => {
                let [x, y, z] = parts.map(|part| self.value(Operand::Scalar(part)));
                (self.lua.create_sequence_from([x?, y?, z?])?, true)
            }
        };
        table.set_metatable(Some(self.shared_metatable(is_vector)?))?;
        Ok(Value::Table(table))
    }

    /// That of all vectors, or of all symbols. Each is made on first use, which most scripts never come to.
    pub fn shared_metatable(&self, is_vector: bool) -> CallResult<Table> {
        let kept = &self.host.tracing.metatables[usize::from(is_vector)];
        if let Some(known) = kept.get() {
            return Ok(known.clone());
        }
        let made = operand_metatable(self, is_vector)?;
        Ok(kept.get_or_init(|| made).clone())
    }

    pub fn metatable(&self, methods: Vec<(&str, Function)>) -> CallResult<Table> {
        let metatable = self.lua.create_table_from(methods)?;
        metatable.raw_set("__metatable", false)?;
        Ok(metatable)
    }

    pub fn method(
        &self,
        body: impl Fn(&Call, &mut Arguments) -> CallResult<Value> + 'static,
    ) -> CallResult<Function> {
        let body = move |call: &Call, arguments: MultiValue| {
            let result = body(call, &mut Arguments::new(arguments))?;
            let mut results = buffers::take();
            results.push_back(result);
            Ok(results)
        };
        Ok(call::function(self, None, body)?)
    }
}

fn operand_metatable(call: &Call, is_vector: bool) -> CallResult<Table> {
    let operators: [(_, &[Op]); 8] = [
        ("__add", &[Op::Add]),
        ("__sub", &[Op::Subtract]),
        ("__mul", &[Op::Multiply]),
        ("__div", &[Op::Divide]),
        ("__idiv", &[Op::Divide, Op::Floor]),
        ("__mod", &[Op::Modulo]),
        ("__pow", &[Op::Power]),
        ("__unm", &[Op::Negate]),
    ];
    let comparisons = [
        ("__lt", "< or >", "lt or gt"),
        ("__le", "<= or >=", "le or ge"),
        ("__eq", "== or ~=", "eq"),
    ];
    let mut methods = if is_vector { components(call)? } else { Vec::new() };
    let noun = if is_vector { "vector" } else { SYMBOL };
    for (name, ops) in operators {
        let method = call.method(move |call, arguments| {
            let first = call.apply(
                ops[0],
                [arguments.read("the left operand")?, arguments.read("the right operand")?],
            )?;
            call.value(ops[1..].iter().try_fold(first, |result, op| call.apply(*op, [result]))?)
        });
        methods.push((name, method?));
    }
    for (name, signs, calls) in comparisons.into_iter().filter(|_| !is_vector) {
        let advice = format!(
            "{signs} cannot compare a {SYMBOL}, which stands for every particle or pixel; use dps.kernel.{calls}, \
             and dps.kernel.select in place of if"
        );
        methods.push((name, call.method(move |_, _| Err(Error::misplaced(&advice).into()))?));
    }
    let metatable = call.metatable(methods)?;
    metatable.raw_set("__name", noun)?;
    Ok(metatable)
}

/// A vector is a list of three, whose parts also have names.
fn components(call: &Call) -> CallResult<Vec<(&'static str, Function)>> {
    // Lua looks a name up with no allocation.
    let numbers = call.lua.create_table_from(AXES.into_iter().zip(0_usize..))?;
    let axis = move |key: &Value| {
        let axis: Option<usize> = numbers.raw_get(key).ok().flatten();
        axis.ok_or_else(|| Error::unknown("component", &key_name(key), &AXES))
    };
    let axis_to_write = axis.clone();
    let read = call.method(move |_, arguments| {
        let vector: Table = arguments.read("vector")?;
        let key: Value = arguments.read("key")?;
        // `ipairs` must find the list's end.
        Ok(if key.is_string() { vector.raw_get(axis(&key)? + 1)? } else { Value::Nil })
    })?;
    let write = call.method(move |call, arguments| {
        let vector: Table = arguments.read("vector")?;
        let axis = axis_to_write(&arguments.read("key")?)?;
        let value = arguments.read(AXES[axis])?;
        if let Some(fields) = Field::vector(&key_name(&vector.raw_get(OWNER)?)) {
            call.write(fields[axis], AXES[axis], value)?;
        }
        vector.raw_set(axis + 1, call.value(Operand::Scalar(value))?)?;
        Ok(Value::Nil)
    })?;
    Ok(vec![("__index", read), ("__newindex", write)])
}
