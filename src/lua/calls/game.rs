//! What a game, or another spawner, steers and rations an effect by.

use glam::Vec3;
use mlua::Value as LuaValue;

use super::properties;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::base::property::{Range, Value, as_written};
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::lua::binding::argument::OrNil;
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::spawner::Rationing;
use crate::lua::values;

pub fn section() -> Section {
    let mut section = Section::new(
        "Inputs and budgets",
        text! {
            /// A game, or a script that spawns instances, steers each of them by its inputs, and
            /// keeps them all within a budget. [Instances](instances.md#inputs) has whole examples.
        },
    );
    inputs(&mut section);
    budgets(&mut section);
    section
}

fn inputs(section: &mut Section) {
    section
        .add(entry! {
            /// Declares a value that each instance has for itself, and that changes with no
            /// restart. Call this at the top level. `Spawn` and `Set` change it with
            /// `inputs = {name = value}`. Where the effect runs alone, `--set` and the panel do.
            ///
            /// - `name`: Its name. A kernel reads it as `p.input.name`, and a shader as
            ///   `s.input.name`.
            /// - `default`: A number, a vector `{x, y, z}`, or a colour as `{r, g, b, a}` or
            ///   `"#rrggbb"`.
            ///
            /// ```lua
            /// dps.Input("target", { 0, 5, 0 })
            /// dps.BirthKernel(function(p)
            ///   p.velocity = p.input.target - p.position
            /// end)
            /// ```
            "Input(name, default)"
        })
        .runs(declare_input);
    section
        .add(entry! {
            /// Returns the running instance's value of an input: a number, or a list for a vector
            /// or a colour.
            ///
            /// - `name`: The input's name.
            ///
            /// ```lua
            /// dps.Input("count", 20)
            /// dps.Every(0.5, function()
            ///   dps.Burst(source, ps, math.floor(dps.GetInput("count")))
            /// end)
            /// ```
            "GetInput(name) -> number|number[] value"
        })
        .runs(|call, name: String| {
            let value = call.context().input(&name)?;
            Ok(properties::to_lua(call.lua, as_set(value), true)?)
        });
    section
        .add(entry! {
            /// Makes a property follow an input from now on, with no Lua. The input then refuses
            /// what the property would. A switch such as `enabled` is on unless its input is 0.
            ///
            /// - `h`: A force, an object or a light.
            /// - `property`: One of the names that `Set` takes for it.
            /// - `name`: The input's name.
            ///
            /// ```lua
            /// dps.Input("throttle", 100)
            /// dps.Bind(source, "rate", "throttle")
            /// ```
            "Bind(h, property, name)"
        })
        .does(|dps, (target, property, name): (Handle, String, String)| {
            dps.bind(target, &property, &name)
        });
}

fn budgets(section: &mut Section) {
    section
        .add(entry! {
            /// Limits the particles of all this script's instances together, however they are born.
            /// As they near the limit their births thin, first in the instances of lower
            /// `priority`, and last from a source that is `essential`.
            ///
            /// - `n`: The most particles, or nil for no limit.
            ///
            /// ```lua
            /// dps.Budget(20000)
            /// ```
            "Budget(n)"
        })
        .runs(|call, OrNil(count): OrNil<u64>| {
            let budget = count.map(|count| usize::try_from(count).unwrap_or(usize::MAX));
            ration(call, |rationing| Rationing { budget, ..rationing })
        });
    section
        .add(entry! {
            /// Makes this effect's births thin with its distance from the viewer, when it is an
            /// instance. Nothing thins until its spawner has called `Viewer`.
            ///
            /// - `near`: Up to this distance it has all its births, in its spawner's units.
            /// - `far`: From this distance on it has none, but for those of `essential` sources.
            ///
            /// ```lua
            /// dps.Detail(20, 80)
            /// ```
            "Detail(near, far)"
        })
        .runs(|call, (near, far): (f32, f32)| {
            call.context().allow_change()?;
            if far < Range::NotNegative.check("near", near)? {
                return Err(
                    Error::invalid("far", format!("at least near, which is {near}"), far).into()
                );
            }
            call.host.instance().detail.set(Some([near, far]));
            Ok(())
        });
    section
        .add(entry! {
            /// Says where this script's instances are seen from, for their `Detail`. The camera
            /// never does that, so that it cannot change the simulation.
            ///
            /// - `position`: In this script's coordinates.
            ///
            /// ```lua
            /// dps.Viewer(0, 2, 10)
            /// ```
            "Viewer(position)"
        })
        .runs(|call, position: Vec3| {
            ration(call, |rationing| Rationing { viewer: Some(position.into()), ..rationing })
        });
}

/// With the digits that it was given.
pub fn as_set(value: Value) -> Value {
    if let Value::Number(x) = value { Value::Number(as_written(x as f32)) } else { value }
}

fn ration(call: &Call, change: impl FnOnce(Rationing) -> Rationing) -> CallResult {
    call.context().allow_change()?;
    let rationing = &call.host.instance().rationing;
    rationing.update(change);
    call.host.spawner.ration(rationing.get());
    Ok(())
}

fn declare_input(call: &Call, (name, default): (String, LuaValue)) -> CallResult {
    let host = call.host;
    if host.lifecycle.is_loaded.get() || call.context().allow_change().is_err() {
        return Err(Error::misplaced("only at the top level").into());
    }
    Param::check_name(&name)?;
    let widened = |numbers: &[f32]| numbers.iter().map(|x| as_written(*x)).collect();
    let default = match values::property(&default) {
        Some(Value::Number(x)) => ParamValue::Number(Range::Any.check_wide("default", x)?, false),
        Some(Value::Vector(vector)) => ParamValue::Vector(widened(&vector.to_array())),
        Some(Value::Color(color)) => ParamValue::Color(widened(&color.to_array())),
        _ => {
            let given = values::describe(&default);
            return Err(Error::invalid("default", "a number, a vector or a colour", given).into());
        }
    };
    let param = Param {
        name: name.clone(),
        value: default.clone(),
        default,
        min: None,
        max: None,
        choices: Vec::new(),
        is_input: true,
    };
    let value = host.params.borrow_mut().declare(param, call.owner)?.plain();
    let mut context = call.context();
    context.declare_input(&name, value.unwrap_or(Value::None))?;
    let given = host.lifecycle.given_inputs.borrow();
    // One that does not fit is refused when the top level has run.
    if let Some(own) = given.iter().find(|(known, _)| *known == name)
        && !host.lifecycle.is_pooled.get()
    {
        _ = context.set_inputs(0, std::slice::from_ref(own));
    }
    Ok(())
}
