//! Gases. The forces of fluids are declared in `sim/force/builtin`.

use glam::Vec3;
use mlua::{Function, MultiValue, Table, Value};

use super::properties;
use crate::base::curve::Curve;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::base::property;
use crate::lua::binding::argument::{self, Arguments, Several};
use crate::lua::binding::call::Call;
use crate::lua::binding::curves::{CurveSource, Quantity};
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::runtime::callbacks::Sets;
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;
use crate::lua::values::describe;
use crate::sim::air::GasSample;
use crate::sim::fluid::gas::settings::{GasSettings, Walls};

/// The changes in a table for a gas, and its flame.
struct GasChanges(Vec<(String, property::Value)>, Option<Curve>);

impl GasChanges {
    fn read(call: &Call, table: Option<Table>) -> CallResult<Self> {
        let mut fields =
            table.map_or(Ok(Vec::new()), |table| argument::fields("properties", &table))?;
        let mut take =
            |name| fields.extract_if(.., |(own, _)| own == name).next().map(|(_, value)| value);
        let flame = take("flame").map(|flame| {
            let wrong =
                || Error::invalid("flame", "a table, or a function of heat", describe(&flame));
            Quantity::Color.curve(call, "flame", CurveSource::of(&flame).ok_or_else(wrong)?)
        });
        let walls = take("walls").map(|walls| {
            let named = Walls::ALL
                .into_iter()
                .find(|(name, _)| walls.as_string().is_some_and(|own| own == name));
            named.ok_or_else(|| Error::invalid("walls", Walls::EXPECTED, describe(&walls)))
        });
        let mut changes = properties::changes(fields)?;
        changes.extend(
            walls.transpose()?.map(|(name, _)| ("walls".into(), property::Value::Constant(name))),
        );
        Ok(Self(changes, flame.transpose()?))
    }
}

/// `Set`, for a gas.
pub fn set_gas(call: &Call, gas: Handle, table: Table) -> CallResult {
    let GasChanges(changes, flame) = GasChanges::read(call, Some(table))?;
    let mut context = call.context();
    context.set(gas, &properties::borrowed(&changes))?;
    Ok(flame.map_or(Ok(()), |flame| context.set_flame(gas, flame))?)
}

fn fill(call: &Call, (gas, function): (Handle, Function)) -> CallResult {
    call.context().allow_change()?;
    let grid = call.context().air(gas)?.grid;
    let count = grid.lattice.cell_count();
    let _held = call.host.budget().reserve(count * size_of::<GasSample>()).map_err(Error::from)?;
    let function = Value::Function(function);
    let mut cells = Vec::with_capacity(count);
    for Vec3 { x, y, z } in grid.lattice.cells().map(|cell| grid.center(cell)) {
        let ask = || dispatch::protected(call.host, call.lua, &function, (x, y, z));
        let results: MultiValue = call.host.stack.unable_to_wait(ask)?;
        let mut results = Arguments::new(results);
        let [vx, vy, vz, smoke, heat, fuel] = ["vx", "vy", "vz", "smoke", "heat", "fuel"]
            .map(|name| results.read::<Option<f32>>(name).map(Option::unwrap_or_default));
        cells.push(GasSample {
            velocity: Vec3::new(vx?, vy?, vz?),
            smoke: smoke?,
            heat: heat?,
            fuel: fuel?,
        });
    }
    Ok(call.context().set_cells(gas, &cells)?)
}

pub fn section() -> Section {
    let mut section = Section::within(
        "Gases",
        ["local gas = dps.NewGas(-1, 0, -1, 1, 4, 1, 16)", ""],
        text! {
            /// A gas is air in a box of cells. Each cell has a velocity, and amounts of smoke, heat
            /// and fuel. [Fluids](fluids.md) shows how to use one, and lists its properties.
            ///
            /// `Play`, `Get`, `Set`, `Clear`, `MoveTo` and `Remove` work on a gas.
        },
    );
    section
        .add(entry! {
            /// Makes a gas, which is clear and still.
            ///
            /// - `a`, `b`: Two opposite corners of its box. With the same Z, it is flat.
            /// - `cells`: How many lie along its longest side, up to 512.
            /// - `properties`: Those that `Set` takes.
            ///
            /// ```lua
            /// dps.Play(dps.NewGas(-2, 0, -2, 2, 8, 2, 32, { walls = "floor" }))
            /// ```
            "NewGas(a, b, cells, properties) -> integer gas"
        })
        .runs(|call, (a, b, cells, table): (Vec3, Vec3, u64, Option<Table>)| {
            let GasChanges(changes, flame) = GasChanges::read(call, table)?;
            let mut settings = GasSettings::new(a, b).changed(&properties::borrowed(&changes))?;
            settings.flame = flame.unwrap_or(settings.flame);
            Ok(call.context().add_gas(settings, cells.try_into().unwrap_or(usize::MAX))?)
        });
    section
        .add(entry! {
            /// Adds to a gas whenever that is iterated. `Get`, `Set` and `Remove` work on the feed.
            ///
            /// - `gas`: The gas.
            /// - `from`: A source, which feeds all its shape from its `start` to its `stop`, whatever
            ///   its rate. Or a system, whose particles each feed a ball of their size.
            /// - `amounts`: `smoke`, `heat` and `fuel` are added to each cell there, every second. The
            ///   air there relaxes at the rate `push` to the velocity of a birth, or of the particle.
            ///
            /// ```lua
            /// dps.Feed(gas, source, { fuel = 6, push = 4 })
            /// ```
            "Feed(gas, from, amounts) -> integer feed"
        })
        .does(|dps, (gas, from, amounts): (Handle, Handle, Table)| {
            let changes = properties::changes(argument::fields("amounts", &amounts)?)?;
            dps.feed(gas, from, &properties::borrowed(&changes))
        });
    section
        .add(entry! {
            /// Sets every cell of a gas now.
            ///
            /// - `gas`: The gas.
            /// - `fn`: It is called as `fn(x, y, z)` for each cell's centre, and returns `vx, vy, vz,
            ///   smoke, heat, fuel`. What it leaves out is 0.
            ///
            /// ```lua
            /// dps.Fill(gas, function(_, y)
            ///   return 0, 0, 0, y < 1 and 1 or 0
            /// end)
            /// ```
            "Fill(gas, fn)"
        })
        .runs(fill);
    section
        .add(entry! {
            /// Returns what a gas has at a point, between its cells. Outside its box, all are 0.
            ///
            /// - `gas`: The gas.
            /// - `position`: The point.
            ///
            /// ```lua
            /// local _, rising = dps.Sample(gas, 0, 1, 0)
            /// assert(rising == 0)
            /// ```
            "Sample(gas, position) -> number vx, number vy, number vz, number smoke, number heat, number fuel"
        })
        .does(|dps, (gas, point): (Handle, Vec3)| {
            let GasSample { velocity, smoke, heat, fuel } = dps.sample(gas, point)?;
            Ok(Several([velocity.x, velocity.y, velocity.z, smoke, heat, fuel]))
        });
    section
        .add(entry! {
            /// Moves a gas on by one step. Most scripts use `Play` instead.
            ///
            /// - `gas`: The gas.
            /// - `fs`, `os`: The forces that act on its air, and the colliders that are solid to it.
            ///   Either may be nil.
            ///
            /// ```lua
            /// dps.IterateGas(gas, fs, os)
            /// ```
            "IterateGas(gas, fs, os)"
        })
        .does(|dps, (gas, fs, os): Sets| dps.iterate_gas(gas, fs, os));
    section
        .add(entry! {
            /// Draws a gas, moved by the current matrix and in the current layer. Call it only in
            /// `"draw"`.
            ///
            /// - `gas`: The gas.
            ///
            /// ```lua
            /// dps.On("draw", function()
            ///   dps.DrawGas(gas)
            /// end)
            /// ```
            "DrawGas(gas)"
        })
        .does(|dps, gas: Handle| dps.draw_gas(gas));
    section
}
