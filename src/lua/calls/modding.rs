//! What lets a mod find and hear an effect's sets.

use mlua::{Function, Value};

use super::script::add_handler;
use super::sets::is_alive;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::data::param_value::ParamValue;
use crate::lua::binding::argument::{Argument, Arguments, Form};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Draft, Section, entry, text};
use crate::lua::runtime::host::Published;
use crate::lua::runtime::mod_table::Standing;
use crate::lua::runtime::schedule::Topic;
use crate::lua::values;
use crate::sim::event::EventKind;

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
    let mut section = Section::new(
        "Mods",
        text! {
            /// These calls let a mod find an effect's parts, and hear what happens to them.
            /// [Modding](modding.md) explains how to use them.
        },
    );
    section
        .add(entry! {
            /// Publishes something under a name, for mods and the console to find. It takes the
            /// place of anything that had that name.
            ///
            /// - `h`: A handle, or a table that mods may change.
            /// - `name`: The name.
            ///
            /// ```lua
            /// dps.Name(ps, "sparks")
            /// ```
            "Name(h, name)"
        })
        .runs(|call, (Publishable(value), name): (Publishable, String)| {
            call.context().allow_change()?;
            let published = match values::integer(&value).map(|number| Handle(number as u64)) {
                Some(handle) if is_alive(call, handle) => Published::Handle(handle),
                Some(handle) => {
                    return Err(call
                        .context()
                        .wrong_handle("h", "the handle of something that exists", handle)
                        .into());
                }
                None => Published::Table(call.host.functions.borrow_mut().keep(value, call.owner)?),
            };
            Ok(call.host.names.borrow_mut().insert(&name, published, call.owner)?)
        });
    section
        .add(entry! {
            /// Returns the handle or the table that was published under a name. It returns nil
            /// if there is none, or if that is gone.
            ///
            /// - `name`: The name.
            ///
            /// ```lua
            /// dps.Name(fs, "weather")
            /// assert(dps.Find("weather") == fs)
            /// ```
            "Find(name) -> any handle"
        })
        .runs(|call, name: String| Ok(find_published(call, &name)));
    section
        .add(entry! {
            /// Lists what the script has of one kind, whether or not those have names.
            ///
            /// - `kind`: `"particles"`, `"forces"` or `"objects"` for its sets, or `"lights"`,
            ///   `"shaders"` or `"gases"`.
            ///
            /// ```lua
            /// for _, system in ipairs(dps.Sets("particles")) do
            ///   dps.MaxParticles(system, 100)
            /// end
            /// ```
            "Sets(kind) -> integer[] sets"
        })
        .runs(|call, kind: String| {
            let handles = call.context().script_handles(&kind)?;
            Ok(call.lua.create_sequence_from(handles.iter().map(|handle| handle.0))?)
        });
    section
        .add(entry! {
            /// Replaces the default of one of the effect's parameters or inputs. Call this at a
            /// mod's top level, which runs before the script. The user's `--set` still wins.
            ///
            /// - `name`: The parameter's name.
            /// - `value`: Its new default. If it does not fit, you get a warning.
            ///
            /// ```lua
            /// local function in_a_mod()
            ///   dps.SetParam("sparks", 40)
            /// end
            /// ```
            "SetParam(name, value)"
        })
        .runs(|call, (name, value): (String, Value)| {
            if call.host.mods.envs.borrow()[call.owner].standing != Standing::Loading
                || call.owner == 0
            {
                return Err(Error::misplaced("only at a mod's top level").into());
            }
            let text = ParamValue::text_of("value", &value)?;
            Ok(call.host.params.borrow_mut().replace_default(&name, text)?)
        });
    section
        .add(entry! {
            /// Adds a handler for the death of every particle in a system. It runs after the
            /// particle's own callback, and under the same rules.
            ///
            /// - `ps`: The particle system.
            /// - `fn`: It is called as `fn(particle, ps, fs, os)`.
            ///
            /// ```lua
            /// dps.OnDie(ps, function(particle)
            ///   dps.Burst(source, ps, 3, dps.GetPosition(particle))
            /// end)
            /// ```
            "OnDie(ps, fn) -> integer handler"
        })
        .hears(EventKind::Die, Topic::Deaths);
    section
        .add(entry! {
            /// Adds a handler for every impact in a system. It runs after the particle's own
            /// callback, and under the same rules.
            ///
            /// - `ps`: The particle system.
            /// - `fn`: It is called as `fn(particle, ps, fs, os)`.
            ///
            /// ```lua
            /// dps.OnCollide(ps, function(particle)
            ///   dps.Kill(particle)
            /// end)
            /// ```
            "OnCollide(ps, fn) -> integer handler"
        })
        .hears(EventKind::Collide, Topic::Impacts);
    section
}
