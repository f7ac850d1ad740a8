//! The forces. The built-in ones are declared in `sim/force/builtin`.

use mlua::{Function, Table};

use super::properties;
use crate::base::property::Presence;
use crate::lua::binding::argument::Answer;
use crate::lua::binding::declare::{Entry, Section, Text, entry, text};
use crate::lua::binding::trace;
use crate::lua::values;
use crate::sim::force::ForceFunc;
use crate::sim::force::builtin::{FAMILIES, Path};
use crate::sim::force::declare::BuiltInForce;
use crate::sim::world::SetKind;

fn declare(section: &mut Section, force: &'static BuiltInForce) {
    let parameters = properties::parameters(&mut *(force.make)());
    section.add(Entry { signature: force.signature, text: describe(force) }).reads(
        parameters,
        |call, mut arguments| {
            let mut force = (force.make)();
            properties::read_into(&mut *force, &mut arguments)?;
            let mut results = arguments.finish()?;
            call.context().add_force(force)?.push(&mut results);
            Ok(results)
        },
    );
}

/// Its doc comment, with those of its fields as the list of arguments.
fn describe(force: &BuiltInForce) -> Text {
    let (text, fields) = force.text;
    let (summary, example) = text.split_at(text.find(" ```").unwrap_or(text.len()));
    let mut arguments = String::new();
    let mut example_force = (force.make)();
    let options =
        example_force.properties().into_iter().filter(|own| own.presence == Presence::InOptions);
    let options: Vec<_> = options.map(|own| own.name).collect();
    for (name, meaning) in fields {
        let name = if *name == "falloff" { "epsilon`, `max_radius" } else { name };
        if options.first() == Some(&name) {
            arguments += " - `options`: A table with any of those below.\n";
        }
        arguments += &format!(" - `{name}`:{meaning}\n");
    }
    Text(format!("{summary}{arguments}\n{example}").into())
}

pub fn section() -> Section {
    let mut section = Section::within(
        "Forces",
        ["dps.NewForceSet(fs)", "dps.EndForceSet()"],
        text! {
            /// Each of these adds a force to the open force set, and returns its handle. `Get` and
            /// `Set` know a force's arguments by their names.
            ///
            /// Several forces fade with the square of the distance r. Here that is written
            /// `pull(M)`, which is `M / (r + epsilon)²`. `epsilon` keeps the pull finite, and is
            /// 0.001 by default. There is no pull where r is 0, or beyond `max_radius`, which by
            /// default has no limit. Both are in units.
            ///
            /// To relax at the rate k is to multiply the difference from a target by `exp(-k·dt)`
            /// in each step.
        },
    );
    for force in FAMILIES.into_iter().flatten() {
        declare(&mut section, force);
    }
    section
        .add(entry! {
            /// Carries particles along a smooth curve, and draws them toward it. Each joins it where
            /// it is nearest, and flies on past its end. `Set` can move it by an `offset`.
            ///
            /// - `points`: A list of 2 to 4,096 `{x, y, z}` that it goes through.
            /// - `speed`: Along the curve, in units a second.
            /// - `rate`: How fast a particle's velocity relaxes to that, per second. A higher one
            ///   keeps it closer to the curve.
            ///
            /// ```lua
            /// dps.NewPath({ { 0, 0, 0 }, { 2, 3, 0 }, { 5, 1, 2 } }, 4, 10)
            /// ```
            "NewPath(points, speed, rate) -> integer force"
        })
        .does(|dps, (points, speed, rate): (Table, f32, f32)| {
            dps.new_force(Path::new(&values::points("points", &points)?, speed, rate)?)
        });

    section
        .add(entry! {
            /// Adds a force that calls plain Lua for each particle in each step. A kernel is
            /// some hundred times faster.
            ///
            /// - `fn`: It is called as `fn(x, y, z, vx, vy, vz, age, user)`, and returns an
            ///   acceleration. Of `dps`, it may call only `dps.kernel`.
            ///
            /// ```lua
            /// dps.NewForceFunc(function(x, y, z)
            ///   return -x, -y, -z
            /// end)
            /// ```
            "NewForceFunc(fn) -> integer force"
        })
        .runs(|call, function: Function| {
            let force = ForceFunc(call.keep(function)?);
            Ok(call.context().new_force(force)?)
        });
    section
        .add(entry! {
            /// Adds a force that you write in Lua, and that runs at native speed. See
            /// [Kernels](#kernels).
            ///
            /// - `fn`: It is called once, as `fn(p, dt, u)`, to record its arithmetic.
            /// - `uniforms`: Numbers, booleans, vectors, lists of up to 64 vectors, or colours, by name. The function reads
            ///   them from `u`, and `Set` changes them later.
            ///
            /// ```lua
            /// local wave = dps.NewKernel(function(particle, dt, u)
            ///   particle.vx = particle.vx + dps.kernel.sin(particle.y * u.frequency) * dt
            /// end, { frequency = 3 })
            /// dps.Set(wave, { frequency = 4 })
            /// ```
            "NewKernel(fn, uniforms) -> integer force"
        })
        .runs(|call, (function, uniforms): (Function, Option<Table>)| {
            call.context().expect_open(SetKind::Forces)?;
            let kernel = trace::record(call, "NewKernel", function, uniforms)?;
            Ok(call.context().new_force(kernel)?)
        });
    section
}
