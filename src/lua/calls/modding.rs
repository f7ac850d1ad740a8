//! What lets a mod find and hear an effect's sets.

use mlua::{Function, Value};

use super::script::add_handler;
use super::sets::is_alive;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::lua::binding::argument::{Argument, Arguments, Form};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::runtime::host::Published;
use crate::lua::runtime::schedule::Topic;
use crate::lua::values;
use crate::sim::event::EventKind;
use crate::sim::world::SetKind;

impl Draft<'_> {
    fn hears(self, kind: EventKind, topic: fn(Handle) -> Topic) {
        self.runs(move |call, (ps, function): (Handle, Function)| {
            call.context().allow_change()?;
            call.context().subscribe(ps, kind)?;
            add_handler(call, topic(ps), function)
        });
    }
}

/// A handle or a table.
struct Publishable(Value);

impl Argument for Publishable {
    fn form() -> Form {
        Form::of("integer|table")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a handle or a table", |value| {
            (value.is_table() || values::integer(value).is_some()).then(|| Self(value.clone()))
        })
    }
}

/// Whether it is still there.
pub fn is_published(call: &Call, published: &Published) -> bool {
    !matches!(published, Published::Handle(handle) if !is_alive(call, *handle))
}

pub fn find_published(call: &Call, name: &str) -> Value {
    match call.host.names.borrow().get(name).filter(|published| is_published(call, published)) {
        Some(Published::Handle(handle)) => Value::Integer(handle.0 as i64),
        Some(Published::Table(token)) => {
            call.host.functions.borrow().get(token.id()).unwrap_or_default().0
        }
        None => Value::Nil,
    }
}

pub fn section() -> Section {
    let mut s = Section::new("Mods", "See [Modding](modding.md).");
    s.add("Name(h, name)", "Publishes a handle, or a table that mods may change, under a name, in place of any that had it.")
        .example("dps.Name(ps, \"sparks\")")
        .runs(|call, (Publishable(value), name): (Publishable, String)| {
            call.context().allow_change()?;
            let published = match values::integer(&value).map(|number| Handle(number as u64)) {
                Some(handle) if is_alive(call, handle) => Published::Handle(handle),
                Some(handle) => return Err(call.context().wrong_handle("h", "the handle of something that exists", handle).into()),
                None => Published::Table(call.host.functions.borrow_mut().keep(value, call.owner)?),
            };
            Ok(call.host.names.borrow_mut().insert(&name, published, call.owner)?)
        });
    s.add("Find(name) -> any handle",
        "The handle or table that was published under a name, or nil if there is none or it is gone.",
    )
    .example("dps.Name(fs, \"weather\")\nassert(dps.Find(\"weather\") == fs)")
    .runs(|call, name: String| Ok(find_published(call, &name)));
    s.add(
        "Sets(kind) -> integer[] sets",
        "Lists the script's `\"particles\"`, `\"forces\"` or `\"objects\"` sets, named or not.",
    )
    .example(
        "for _, system in ipairs(dps.Sets(\"particles\")) do dps.MaxParticles(system, 100) end",
    )
    .runs(|call, name: String| {
        let names = ["particles", "forces", "objects"];
        let index = names
            .iter()
            .position(|known| *known == name)
            .ok_or_else(|| Error::unknown("kind", &name, &names))?;
        let sets = call
            .context()
            .script_sets([SetKind::Particles, SetKind::Forces, SetKind::Objects][index]);
        Ok(call.lua.create_sequence_from(sets.iter().map(|set| set.0))?)
    });
    s.add(
        "OnDie(ps, fn) -> integer handler",
        "Hears the death of every particle of a system, after its own callback and as one.",
    )
    .example(
        "dps.OnDie(ps, function(particle) dps.Burst(source, ps, 3, dps.GetPosition(particle)) end)",
    )
    .hears(EventKind::Die, Topic::Deaths);
    s.add(
        "OnCollide(ps, fn) -> integer handler",
        "Hears every impact in a system, after the particle's own callback and as one.",
    )
    .example("dps.OnCollide(ps, function(particle) dps.Kill(particle) end)")
    .hears(EventKind::Collide, Topic::Impacts);
    s
}
