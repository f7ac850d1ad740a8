//! Records a kernel by running its function once, on symbols that stand for every particle.

use mlua::{Function, IntoLuaMulti, MultiValue, Table, Value};

use super::argument::{self, Argument, Arguments, Form};
use super::call::{self, Call};
use crate::base::error::{Error, Result};
use crate::base::property::Range;
use crate::kernel::graph::{Graph, Node, Term};
use crate::kernel::op::Op;
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::values::{self, describe, key_name};
use crate::sim::force::kernel::{Field, Kernel, Uniform};

/// How Lua's own messages call a symbol.
const SYMBOL: &str = "symbolic value";

/// A plain number, or a symbol with the number of the recording that made it.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Plain(f64),
    Symbol(Term, i64),
}

impl Argument for Operand {
    fn form() -> Form {
        Form::of("number|boolean")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a number, a boolean or a symbolic value", |value| match value {
            Value::Boolean(flag) => Some(Self::Plain(f64::from(*flag))),
            Value::Table(symbol) => Some(Self::Symbol(
                Term(symbol.raw_get("term").ok()?),
                symbol.raw_get("kernel").ok()?,
            )),
            other => values::number(other).map(Self::Plain),
        })
    }
}

impl Call<'_> {
    /// Adds to the kernel that is being recorded. `term` turns operands into its terms.
    fn record(
        &self,
        operands: &[Operand],
        build: impl FnOnce(&mut Graph<Field>, &[Term]) -> Result<Term>,
    ) -> Result<Operand> {
        let stray = || {
            Error::misplaced(
                "a symbolic value can be used only inside the kernel function that made it",
            )
        };
        let (graph, present) =
            &mut *self.host.tracing.graph.try_borrow_mut().map_err(|_| stray())?;
        let graph = graph.as_mut().ok_or_else(stray)?;
        let terms = operands.iter().map(|operand| match *operand {
            Operand::Plain(x) => graph.constant(x as f32),
            Operand::Symbol(term, kernel) if kernel == *present && term.0 < graph.nodes.len() => {
                Ok(term)
            }
            Operand::Symbol(..) => Err(stray()),
        });
        let terms = terms.collect::<Result<Vec<_>>>()?;
        Ok(Operand::Symbol(build(graph, &terms)?, *present))
    }

    pub fn apply<const N: usize>(&self, op: Op, operands: [Operand; N]) -> Result<Operand> {
        let mut plain = [0.0; 3];
        for (place, operand) in plain.iter_mut().zip(operands) {
            let Operand::Plain(x) = operand else {
                return self.record(&operands, |graph, terms| graph.apply(op, terms));
            };
            *place = x;
        }
        // On plain numbers an operation is Lua's own, in 64 bits.
        Ok(Operand::Plain(op.eval(plain[0], plain[1], plain[2])))
    }

    /// A fresh random number for each particle and step; `None` outside a kernel.
    pub fn draw(&self, kind: fn(u64) -> Node<Field>) -> Result<Option<Operand>> {
        let is_recording =
            self.host.tracing.graph.try_borrow().is_ok_and(|trace| trace.0.is_some());
        is_recording.then(|| self.record(&[], |graph, _| graph.draw(kind))).transpose()
    }

    pub fn value(&self, operand: Operand) -> CallResult<Value> {
        let (term, kernel) = match operand {
            Operand::Plain(x) => return Ok(Value::Number(x)),
            Operand::Symbol(term, kernel) => (term, kernel),
        };
        let symbol = self.lua.create_table_from([("term", term.0 as i64), ("kernel", kernel)])?;
        symbol.set_metatable(self.host.tracing.symbol_metatable.get().cloned())?;
        Ok(Value::Table(symbol))
    }

    fn leaf(&self, node: Node<Field>) -> CallResult<Value> {
        self.value(self.record(&[], |graph, _| graph.add(node))?)
    }

    fn metatable(&self, methods: Vec<(&str, Function)>) -> CallResult<Table> {
        let metatable = self.lua.create_table_from(methods)?;
        metatable.raw_set("__metatable", false)?;
        Ok(metatable)
    }

    fn method(
        &self,
        body: impl Fn(&Call, &mut Arguments) -> CallResult<Value> + 'static,
    ) -> CallResult<Function> {
        let body = move |call: &Call, arguments: MultiValue| {
            Ok(body(call, &mut Arguments::new(arguments))?.into_lua_multi(call.lua)?)
        };
        Ok(call::function(self, "NewKernel", body)?)
    }
}

fn symbol_metatable(call: &Call) -> CallResult<Table> {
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
    let mut methods = Vec::new();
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
    for (name, signs, calls) in comparisons {
        let advice = format!(
            "{signs} cannot compare a {SYMBOL}, which stands for every particle; use dps.kernel.{calls}, \
             and dps.kernel.select in place of if"
        );
        methods.push((name, call.method(move |_, _| Err(Error::misplaced(&advice).into()))?));
    }
    let metatable = call.metatable(methods)?;
    metatable.raw_set("__name", SYMBOL)?;
    Ok(metatable)
}

/// The name after the table in the arguments of `__index` or `__newindex`.
fn key(arguments: &mut Arguments) -> Result<String> {
    let (_, key): (Value, Value) = (arguments.read("table")?, arguments.read("key")?);
    Ok(key_name(&key))
}

fn field(name: &str) -> Result<Field> {
    let known: Vec<_> = Field::all().map(|(name, _)| name).chain(["time"]).collect();
    let found = Field::all().find(|(known, _)| *known == name);
    found.map(|(_, field)| field).ok_or_else(|| Error::unknown("particle field", name, &known))
}

fn particle(call: &Call) -> CallResult<Table> {
    let read = call.method(|call, arguments| match &*key(arguments)? {
        "time" => call.leaf(Node::Time),
        name => call.value(call.record(&[], |graph, _| field(name)?.read(graph))?),
    })?;
    let write = call.method(|call, arguments| {
        let name = key(arguments)?;
        if name == "time" {
            return Err(Error::misplaced("p.time can only be read").into());
        }
        let field = field(&name)?;
        call.record(&[arguments.read(&format!("p.{name}"))?], |graph, terms| {
            graph.write(field, terms[0]);
            Ok(terms[0])
        })?;
        Ok(Value::Nil)
    })?;
    let particle = call.lua.create_table()?;
    particle
        .set_metatable(Some(call.metatable(vec![("__index", read), ("__newindex", write)])?))?;
    Ok(particle)
}

fn read_uniforms(table: Option<Table>) -> Result<Vec<(String, Uniform)>> {
    let fields = table.map_or(Ok(Vec::new()), |table| argument::fields("uniforms", &table))?;
    let read = |(name, value): (String, Value)| {
        let uniform = match (values::number(&value), values::numbers(&value).as_deref(), &value) {
            _ if name == "enabled" => {
                return Err(Error::invalid(
                    "uniforms",
                    "names that no force has already",
                    "'enabled'",
                ));
            }
            (Some(x), ..) => Uniform::Number(Range::Any.check_wide(&name, x)? as f32),
            (_, Some(&[x, y, z]), _) => Uniform::Vector([x, y, z].into()),
            (_, Some(&[r, g, b, a]), _) => Uniform::Color([r, g, b, a].into()),
            (.., Value::Boolean(flag)) => Uniform::Flag(*flag),
            _ => {
                return Err(Error::invalid(
                    &name,
                    "a number, a boolean, a vector or a colour",
                    describe(&value),
                ));
            }
        };
        Ok((name, uniform))
    };
    fields.into_iter().map(read).collect()
}

fn uniform_symbols(call: &Call, uniforms: &[(String, Uniform)]) -> CallResult<Table> {
    let symbols = call.lua.create_table()?;
    for (index, (name, uniform)) in uniforms.iter().enumerate() {
        let parts = |count: u8| {
            (0..count)
                .map(|part| call.leaf(Node::Uniform(index, part)))
                .collect::<CallResult<Vec<_>>>()
        };
        match uniform {
            Uniform::Vector(_) => symbols.raw_set(&**name, parts(3)?),
            Uniform::Color(_) => symbols.raw_set(&**name, parts(4)?),
            _ => symbols.raw_set(&**name, call.leaf(Node::Uniform(index, 0))?),
        }?;
    }
    let names: Vec<_> = uniforms.iter().map(|(name, _)| name.clone()).collect();
    let unknown = call.method(move |_, arguments| {
        Err(Error::unknown(
            "uniform",
            &key(arguments)?,
            &names.iter().map(String::as_str).collect::<Vec<_>>(),
        )
        .into())
    })?;
    symbols.set_metatable(Some(call.metatable(vec![("__index", unknown)])?))?;
    Ok(symbols)
}

/// Adds the call to use to Lua's complaint that, say, `math.sin` was given a symbol.
fn with_advice(call: &Call, fault: Fault) -> Fault {
    let Fault::Raised(Value::String(text)) = &fault else { return fault };
    let message = text.to_string_lossy();
    if !message.contains(&format!("number expected, got {SYMBOL}")) {
        return fault;
    }
    let name = message.split('\'').nth(1).map_or("", |name| name.trim_start_matches("math."));
    let advice = match name {
        "sin" | "cos" | "tan" | "atan" | "exp" | "log" | "sqrt" | "abs" | "floor" | "min"
        | "max" => format!("dps.kernel.{name}"),
        "ceil" => "-dps.kernel.floor(-x)".into(),
        "fmod" | "modf" | "pow" | "rad" | "deg" => "arithmetic operators".into(),
        _ => "the functions of dps.kernel, such as dps.kernel.sin".into(),
    };
    let advised = call.lua.create_string(format!("{message}; in a kernel, use {advice}"));
    let Ok(advised) = advised.map(Value::String) else { return fault };
    call.host
        .errors
        .origin
        .borrow_mut()
        .iter_mut()
        .for_each(|origin| origin.error = advised.clone());
    Fault::Raised(advised)
}

pub fn record(call: &Call, function: Function, uniforms: Option<Table>) -> CallResult<Kernel> {
    let (host, uniforms) = (call.host, read_uniforms(uniforms)?);
    if host.tracing.symbol_metatable.get().is_none() {
        _ = host.tracing.symbol_metatable.set(symbol_metatable(call)?);
    }
    host.tracing.graph.replace_with(|(_, begun)| (Some(Graph::default()), *begun + 1));
    let recorded: CallResult = host.stack.sealing("a kernel", || {
        let arguments = (particle(call)?, call.leaf(Node::Dt)?, uniform_symbols(call, &uniforms)?);
        dispatch::protected(host, call.lua, &Value::Function(function), arguments)
    });
    let graph = host.tracing.graph.borrow_mut().0.take().unwrap_or_default();
    recorded.map_err(|fault| with_advice(call, fault))?;
    Ok(Kernel::new(graph, uniforms, host.budget())?)
}
