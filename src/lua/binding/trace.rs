//! Records a kernel by running its function once, on symbols that stand for every particle.

use std::sync::Arc;

use mlua::{Function, MultiValue, Table, Value};

use super::argument::{self, Arguments};
use super::call::Call;
use super::symbols::{OWNER, Operand, SYMBOL, Scalar, VectorOperand, key};
use crate::assets::glsl;
use crate::base::error::{Error, Result};
use crate::frame::Shader;
use crate::kernel::graph::{Graph, Node, Term};
use crate::lua::report;
use crate::lua::runtime::fault::{CallResult, Fault};
use crate::lua::runtime::{dispatch, recall};
use crate::lua::values::{self, describe};
use crate::sim::kernel::{Field, Kernel, ParentField, Uniform};

fn field(call: &Call, name: &str) -> Result<Field> {
    Field::named(name, call.try_context()?.attribute_names())
}

fn read_field(call: &Call, field: Field) -> Result<Scalar> {
    call.record(&[], |graph, _| field.read(graph))
}

/// `p.input` and `s.input`.
fn inputs(call: &Call) -> CallResult<Value> {
    let read = call.method(|call, arguments| {
        let name = key(arguments)?;
        let (index, kind) = {
            let context = call.try_context()?;
            let index = context.inputs().find(&name)?;
            (index as u8, context.inputs().columns[index].kind)
        };
        let part = |part| call.leaf(Node::Read(Field::Input(index, part)));
        gathered(call, &(0..kind.width()).map(part).collect::<Result<Vec<_>>>()?)
    })?;
    read_only(call, read, "an input can only be read").map(Value::Table)
}

/// One number, a vector of three, or a list of a colour's four.
fn gathered(call: &Call, parts: &[Scalar]) -> CallResult<Value> {
    let scalar = |part: &Scalar| call.value(Operand::Scalar(*part));
    match *parts {
        [only] => scalar(&only),
        [x, y, z] => call.value(Operand::Vector([x, y, z])),
        _ => {
            let channels = parts.iter().map(scalar).collect::<CallResult<Vec<_>>>()?;
            Ok(Value::Table(call.lua.create_sequence_from(channels)?))
        }
    }
}

fn parent_field(call: &Call, name: &str) -> Result<Field> {
    field(call, name).or_else(|unknown| {
        call.try_context()?;
        recall::note_call(call.host, "Attribute", false);
        call.context().foresee_attribute(name).map(Field::Sparse).map_err(|_| unknown)
    })
}

/// `p.parent`.
fn parent(call: &Call) -> CallResult<Value> {
    let read = call.method(|call, arguments| {
        let name = key(arguments)?;
        // An attribute of that name hides it.
        if let Some(frame) = ParentField::of_frame(&name).filter(|_| field(call, &name).is_err()) {
            let [x, y, z] = frame.map(|own| call.leaf(Node::Read(Field::Parent(own))));
            return gathered(call, &[x?, y?, z?]);
        }
        let fields = Field::vector(&name).map_or_else(
            || parent_field(call, &name).map(|only| vec![only]),
            |all| Ok(all.into()),
        )?;
        let part = |field: Field| call.record(&[], |graph, _| field.read_of_parent(&name, graph));
        gathered(call, &fields.into_iter().map(part).collect::<Result<Vec<_>>>()?)
    })?;
    read_only(call, read, "p.parent can only be read").map(Value::Table)
}

/// A table whose fields come from `read`, and which refuses to be written with this message.
fn read_only(call: &Call, read: Function, refusal: &'static str) -> CallResult<Table> {
    let write = call.method(move |_, _| Err(Error::misplaced(refusal).into()))?;
    let table = call.lua.create_table()?;
    table.set_metatable(Some(call.metatable(vec![("__index", read), ("__newindex", write)])?))?;
    Ok(table)
}

fn particle(call: &Call) -> CallResult<Table> {
    let read = call.method(|call, arguments| {
        let name = key(arguments)?;
        // An attribute of that name hides them.
        if name == "input" && field(call, &name).is_err() {
            return inputs(call);
        }
        if name == "parent" && field(call, &name).is_err() {
            return parent(call);
        }
        let Some(fields) = Field::vector(&name) else {
            return call.value(Operand::Scalar(read_field(call, field(call, &name)?)?));
        };
        let [x, y, z] = fields.map(|field| read_field(call, field));
        let vector = call.value(Operand::Vector([x?, y?, z?]))?;
        vector.as_table().map_or(Ok(()), |vector| vector.raw_set(OWNER, name))?;
        Ok(vector)
    })?;
    let write = call.method(|call, arguments| {
        let name = key(arguments)?;
        let parameter = format!("p.{name}");
        match Field::vector(&name) {
            Some(fields) => fields
                .into_iter()
                .zip(arguments.read::<VectorOperand>(&parameter)?.0)
                .try_for_each(|(field, value)| call.write(field, &name, value))?,
            None => call.write(field(call, &name)?, &name, arguments.read(&parameter)?)?,
        }
        Ok(Value::Nil)
    })?;
    let particle = call.lua.create_table()?;
    particle
        .set_metatable(Some(call.metatable(vec![("__index", read), ("__newindex", write)])?))?;
    Ok(particle)
}

pub fn read_uniform((name, value): (String, Value)) -> Result<(String, Uniform)> {
    let plain = values::property(&value).ok_or_else(|| {
        Error::invalid(&name, "a number, a boolean, a vector or a colour", describe(&value))
    })?;
    Uniform::of(&name, plain).map(|uniform| (name, uniform))
}

fn read_uniforms(table: Option<Table>) -> Result<Vec<(String, Uniform)>> {
    let fields = table.map_or(Ok(Vec::new()), |table| argument::fields("uniforms", &table))?;
    argument::spread_lists(fields)?.into_iter().map(read_uniform).collect()
}

/// What a shader's function is given.
fn pixel(call: &Call) -> CallResult<Table> {
    let read = call.method(|call, arguments| {
        let name = key(arguments)?;
        let symbol = |field| call.value(Operand::Scalar(call.leaf(Node::Read(field))?));
        let field = glsl::field(&name, call.try_context()?.attribute_names());
        if field.is_err() && name == "input" {
            return inputs(call);
        }
        if let (Err(_), Ok(fields)) = (&field, glsl::vector(&name)) {
            let [x, y, z] = fields.map(|field| call.leaf(Node::Read(field)));
            return call.value(Operand::Vector([x?, y?, z?]));
        }
        if field.is_err() && name == "texel" {
            let channels = glsl::TEXEL.map(Field::Pixel).map(symbol);
            let channels = channels.into_iter().collect::<CallResult<Vec<_>>>()?;
            return Ok(Value::Table(call.lua.create_sequence_from(channels)?));
        }
        symbol(field?)
    })?;
    read_only(call, read, "a shader changes nothing; it returns r, g, b, a")
}

fn uniform_symbols(call: &Call, uniforms: &[(String, Uniform)]) -> CallResult<Table> {
    let symbols = call.lua.create_table()?;
    for (index, (name, uniform)) in uniforms.iter().enumerate() {
        let parts = (0..uniform.width())
            .map(|part| call.leaf(Node::Uniform(index, part)))
            .collect::<Result<Vec<_>>>()?;
        argument::set_gathered(call.lua, &symbols, name, gathered(call, &parts)?)?;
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
fn with_advice(call: &Call, place: &str, fault: Fault) -> Fault {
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
    let advised = call.lua.create_string(format!("{message}; in {place}, use {advice}"));
    let Ok(advised) = advised.map(Value::String) else { return fault };
    call.host
        .errors
        .origin
        .borrow_mut()
        .iter_mut()
        .for_each(|origin| origin.error = advised.clone());
    Fault::Raised(advised)
}

/// Runs `work` while a graph is recorded. Errors have the call's `name`, and say what `place` they
/// are in.
fn trace<R>(
    call: &Call,
    name: &'static str,
    place: &'static str,
    work: impl FnOnce() -> CallResult<R>,
) -> CallResult<(Graph<Field>, R)> {
    let tracing = &call.host.tracing;
    tracing.graph.replace_with(|(_, begun)| (Some(Graph::default()), *begun + 1));
    tracing.call.set(Some(name));
    let result = call.host.stack.sealing(place, work);
    let graph = tracing.graph.borrow_mut().0.take().unwrap_or_default();
    Ok((graph, result.map_err(|fault| with_advice(call, place, fault))?))
}

pub fn record(
    call: &Call,
    name: &'static str,
    function: Function,
    uniforms: Option<Table>,
) -> CallResult<Kernel> {
    let uniforms = read_uniforms(uniforms)?;
    let trace = || trace_kernel(call, name, function.clone(), uniforms);
    recall::kernel_once(call.host, call.lua, &function, trace)
}

fn trace_kernel(
    call: &Call,
    name: &'static str,
    function: Function,
    uniforms: Vec<(String, Uniform)>,
) -> CallResult<Kernel> {
    let (graph, ()) = trace(call, name, "a kernel", || {
        let arguments = (
            particle(call)?,
            call.value(Operand::Scalar(call.leaf(Node::Dt)?))?,
            uniform_symbols(call, &uniforms)?,
        );
        dispatch::protected(call.host, call.lua, &Value::Function(function), arguments)
    })?;
    Ok(Kernel::new(graph, uniforms, call.host.budget())?)
}

pub fn record_shader(
    call: &Call,
    (function, vertex): (Function, Option<Function>),
    moves_in_mesh: bool,
    uniforms: Option<Table>,
) -> CallResult<Arc<Shader>> {
    let uniforms = read_uniforms(uniforms)?;
    let has_vertex = vertex.is_some();
    let trace = || trace_shader(call, (function.clone(), vertex), moves_in_mesh, uniforms);
    // Only one function can be seen to have no other effect.
    if has_vertex { trace() } else { recall::shader_once(call.host, call.lua, &function, trace) }
}

/// Runs one of a shader's functions, whose results have these names. A vector stands for three.
fn results<const N: usize>(
    call: &Call,
    function: Function,
    uniforms: &[(String, Uniform)],
    (names, expected): ([&str; N], &str),
) -> CallResult<[Term; N]> {
    let arguments = (pixel(call)?, uniform_symbols(call, uniforms)?);
    let mut results: MultiValue =
        dispatch::protected(call.host, call.lua, &Value::Function(function), arguments)?;
    if let (3, 1, Some(Value::Table(vector))) = (N, results.len(), results.front())
        && vector.raw_len() == 3
    {
        results = vector.clone().sequence_values().collect::<mlua::Result<_>>()?;
    }
    if results.len() != N {
        return Err(Error::invalid("the function's result", expected, results.len()).into());
    }
    let mut results = Arguments::new(results);
    let mut terms = [Term(0); N];
    for (term, name) in terms.iter_mut().zip(names) {
        *term = call.term(results.read(name)?)?;
    }
    Ok(terms)
}

fn trace_shader(
    call: &Call,
    (function, vertex): (Function, Option<Function>),
    moves_in_mesh: bool,
    uniforms: Vec<(String, Uniform)>,
) -> CallResult<Arc<Shader>> {
    let site = report::site(call.lua).unwrap_or_default();
    let (graph, results) = trace(call, "NewShader", "a shader", || {
        let color = results(
            call,
            function,
            &uniforms,
            (["r", "g", "b", "a"], "four values, r, g, b and a"),
        )?;
        let of_vertex = (["dx", "dy", "dz"], "three values, dx, dy and dz");
        Ok((color, vertex.map(|vertex| results(call, vertex, &uniforms, of_vertex)).transpose()?))
    })?;
    Ok(glsl::compile(site, &graph, results, moves_in_mesh, uniforms, call.host.budget())?)
}
