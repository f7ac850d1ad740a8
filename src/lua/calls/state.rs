//! The particle state.

use glam::{Vec3, Vec4};
use mlua::{Function, Table};

use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::lua::binding::argument::{Channels, Choice, Constant, OrNil};
use crate::lua::binding::declare::{Draft, Section, entry, text};
use crate::lua::binding::{emitters, trace};
use crate::lua::runtime::fault::CallResult;
use crate::lua::values;
use crate::sim::event::Callback;
use crate::sim::template::Distribution;

impl Choice for Distribution {
    const FAMILY: &str = "dps.Distribution";
    const OPTIONS: &[(&str, Self)] = &[("NORMAL", Self::Normal), ("UNIFORM", Self::Uniform)];
}

/// The bodies that several setters share.
impl Draft<'_> {
    pub fn sets_vector(self, set: fn(&mut Context, Vec3) -> Result<()>) {
        self.does(move |dps, xyz: (f32, f32, f32)| set(dps, xyz.into()));
    }

    fn sets_varying(self, set: fn(&mut Context, f32, f32) -> Result<()>) {
        self.does(move |dps, (mean, dev): (f32, Option<f32>)| set(dps, mean, dev.unwrap_or(0.0)));
    }

    fn sets_angles(self, set: fn(&mut Context, Vec3, Vec3) -> Result<()>) {
        self.does(move |dps, (x, y, z, dev): (f32, f32, f32, Option<Vec3>)| {
            set(dps, Vec3::new(x, y, z), dev.unwrap_or_default())
        });
    }

    pub fn sets_callback(self, set: fn(&mut Context, Option<Callback>)) {
        self.runs(move |call, OrNil(function): OrNil<Function>| {
            let callback = function.map(|function| call.keep(function)).transpose()?;
            set(&mut call.context(), callback);
            Ok(())
        });
    }
}

pub fn section() -> Section {
    let mut section = Section::new(
        "Particle state",
        text! {
            /// These calls set the current state, as in OpenGL, and the state lasts until you
            /// change it. `NewParticle` makes a particle from the state. A source keeps a copy of
            /// the state from the moment when you made the source.
            ///
            /// A deviation, `dev`, makes particles differ at random. It is a standard deviation,
            /// unless you call `Distribution`. Colours are sRGB from 0 to 1, and a channel above 1
            /// is brighter than white.
        },
    );
    attributes(&mut section);
    shape_and_variety(&mut section);
    section
        .add(entry! {
            /// Chooses how the deviations that you set from now on are read.
            ///
            /// - `d`: With `dps.NORMAL`, the default, each is a standard deviation. With
            ///   `dps.UNIFORM`, each is half the width of an even range.
            ///
            /// ```lua
            /// dps.Distribution(dps.UNIFORM)
            /// dps.PositionDev(5, 0, 5)
            /// ```
            "Distribution(d)"
        })
        .sets(|dps, Constant(distribution)| dps.distribution(distribution));
    section
        .add(entry! {
            /// Sets the callback that runs once when a particle dies. A callback starts with no
            /// set open, and with the default state at the place of its particle. It may do
            /// anything but iterate.
            ///
            /// - `fn`: It is called as `fn(particle, ps, fs, os)`, and can still read the
            ///   particle. nil is none.
            ///
            /// ```lua
            /// dps.DieFunc(function(_, system)
            ///   dps.NewParticleSystem(system)
            ///   dps.NewParticles(20)
            ///   dps.EndParticleSystem()
            /// end)
            /// ```
            "DieFunc(fn)"
        })
        .sets_callback(Context::die_func);
    section
        .add(entry! {
            /// Sets the callback that runs each time a particle hits a collider. Resting and
            /// sliding are not hits.
            ///
            /// - `fn`: It is called as `fn(particle, ps, fs, os)`. nil is none.
            ///
            /// ```lua
            /// dps.CollideFunc(function(particle)
            ///   dps.Set(particle, { color = { 1, 0, 0 } })
            /// end)
            /// ```
            "CollideFunc(fn)"
        })
        .sets_callback(Context::collide_func);
    section
        .add(entry! {
            /// Makes each particle carry a source along its path, as a rocket sheds sparks.
            /// Such a particle is called a carrier. No Lua runs for its births.
            ///
            /// - `source`: The source, which is copied. It takes the place of all other emitters, and
            ///   nil is none. Its timeline runs on its carrier's age.
            /// - `ps`: The system that gets the new particles. By default it is the carrier's
            ///   own. They are born during the carrier's iteration, and collide with the same
            ///   objects as the carrier.
            /// - `options`: A table that may have those below.
            ///
            /// The new particles are the carrier's children, and may be carriers in turn. The options:
            ///
            /// - `on`, `count`: With `"death"` or `"impact"`, it gives `count` births then, and
            ///   none otherwise. `count` is 1 by default. At an impact they are aimed along the
            ///   normal, as `Burst` aims them.
            /// - `turn`: If true, births are turned by the carrier's orientation and scaled by its
            ///   `scale`.
            /// - `attach`: The children go on following the carrier's `"position"`, or `"all"` of
            ///   it, or a list of `"position"`, `"orientation"` and `"scale"`. See
            ///   [Physics](physics.md#children).
            /// - `die`: If true, the children die with the carrier.
            /// - `color`: If true, a child's colour is multiplied by the carrier's drawn colour at
            ///   its birth.
            ///
            /// ```lua
            /// dps.Emitter(source, ps, { attach = "all", die = true })
            /// ```
            "Emitter(source, ps, options)"
        })
        .does(
            |dps, (OrNil(source), ps, options): (OrNil<Handle>, Option<Handle>, Option<Table>)| {
                dps.set_emitter(source, ps, emitters::options(options)?)
            },
        );

    section
        .add(entry! {
            /// Makes each particle carry one more source, of up to 16.
            ///
            /// - `source`, `ps`, `options`: As for `Emitter`.
            ///
            /// ```lua
            /// dps.AddEmitter(source, ps, { on = "impact", count = 12 })
            /// ```
            "AddEmitter(source, ps, options)"
        })
        .does(|dps, (source, ps, options): (Handle, Option<Handle>, Option<Table>)| {
            dps.add_emitter(source, ps, emitters::options(options)?)
        });
    section
        .add(entry! {
            /// Resets the particle state and the look.
            ///
            /// ```lua
            /// dps.LoadDefaults()
            /// ```
            "LoadDefaults()"
        })
        .sets(|dps, ()| dps.load_defaults());
    section
        .add(entry! {
            /// Saves the particle state and the look, for `PopState`.
            ///
            /// ```lua
            /// dps.PushState()
            /// dps.Sizef(2)
            /// dps.PopState()
            /// ```
            "PushState()"
        })
        .does(|dps, ()| dps.push_state());
    section
        .add(entry! {
            /// Restores the state that was last saved.
            ///
            /// ```lua
            /// dps.PushState()
            /// dps.Sizef(2)
            /// dps.PopState()
            /// ```
            "PopState()"
        })
        .does(|dps, ()| dps.pop_state());
    section
        .add(entry! {
            /// Sets the state to a particle's present attributes and look. The age becomes 0,
            /// and there are no deviations, callbacks or emitter.
            ///
            /// - `p`: The particle.
            ///
            /// ```lua
            /// dps.LoadParticle(p)
            /// ```
            "LoadParticle(p)"
        })
        .does(|dps, p: Handle| dps.load_particle(p));
    section
        .add(entry! {
            /// Adds a particle to the open system, and returns its handle. It returns nil if
            /// the system is full.
            ///
            /// ```lua
            /// dps.NewParticleSystem(ps)
            /// dps.Kill(dps.NewParticle())
            /// dps.EndParticleSystem()
            /// ```
            "NewParticle() -> integer particle"
        })
        .does(|dps, ()| dps.new_particle());
    section
        .add(entry! {
            /// Adds many particles to the open system, and returns how many fitted. This is
            /// much faster than a loop.
            ///
            /// - `n`: How many to add.
            ///
            /// ```lua
            /// dps.NewParticleSystem(ps)
            /// assert(dps.NewParticles(1000) == 1000)
            /// dps.EndParticleSystem()
            /// ```
            "NewParticles(n) -> integer added"
        })
        .does(|dps, count: u64| dps.new_particles(count));
    section
}

fn attributes(section: &mut Section) {
    section
        .add(entry! {
            /// Sets the colour, which also colours the geometry that follows. It is white at
            /// first.
            ///
            /// - `color`: Red, green, blue and alpha, or one string such as `"#ff801acc"`.
            ///
            /// ```lua
            /// dps.Color4f(1, 0.5, 0.1, 0.8)
            /// ```
            "Color4f(color)"
        })
        .does(|dps, Channels::<4>(color)| dps.color(color));
    section
        .add(entry! {
            /// Sets the colour, with an alpha of 1.
            ///
            /// - `color`: Red, green and blue, or one string such as `"#6699ff"`.
            ///
            /// ```lua
            /// dps.Color3f(0.4, 0.6, 1)
            /// ```
            "Color3f(color)"
        })
        .does(|dps, Channels::<3>(color)| dps.color(color));
    section
        .add(entry! {
            /// Sets the deviation of each channel of the colour. No result is below 0, and no
            /// alpha is above 1.
            ///
            /// - `r`, `g`, `b`, `a`: The deviations. They are 0 at first.
            ///
            /// ```lua
            /// dps.RGBADev(0.1, 0.1, 0, 0)
            /// ```
            "RGBADev(r, g, b, a)"
        })
        .does(|dps, rgba: (f32, f32, f32, f32)| dps.color_dev(Vec4::from(rgba)));
    section
        .add(entry! {
            /// Makes particles differ in brightness, and not in hue.
            ///
            /// - `dev`: The deviation of one factor, about 1, on red, green and blue together.
            ///   It is 0 at first.
            ///
            /// ```lua
            /// dps.BrightnessDev(0.2)
            /// ```
            "BrightnessDev(dev)"
        })
        .does(|dps, dev: f32| dps.brightness_dev(dev));
    section
        .add(entry! {
            /// Sets the position. A source does not use it, as its shape gives the position.
            ///
            /// - `x`, `y`, `z`: In units. They are 0 at first.
            ///
            /// ```lua
            /// dps.Position3f(0, 2, 0)
            /// ```
            "Position3f(x, y, z)"
        })
        .sets_vector(Context::position);
    section
        .add(entry! {
            /// Sets the velocity. A source adds its own speed to it.
            ///
            /// - `x`, `y`, `z`: In units a second. They are 0 at first.
            ///
            /// ```lua
            /// dps.Velocity3f(0, 5, 0)
            /// ```
            "Velocity3f(x, y, z)"
        })
        .sets_vector(Context::velocity);
    section
        .add(entry! {
            /// Does the same as `Velocity3f`.
            ///
            /// - `x`, `y`, `z`: In units a second.
            ///
            /// ```lua
            /// dps.Velocity(1, 0, 0)
            /// ```
            "Velocity(x, y, z)"
        })
        .sets_vector(Context::velocity);
    section
        .add(entry! {
            /// Sets the deviation of the position.
            ///
            /// - `x`, `y`, `z`: In units, on each axis. They are 0 at first.
            ///
            /// ```lua
            /// dps.PositionDev(1, 0, 1)
            /// ```
            "PositionDev(x, y, z)"
        })
        .sets_vector(Context::position_dev);
    section
        .add(entry! {
            /// Sets the deviation of the velocity.
            ///
            /// - `x`, `y`, `z`: In units a second, on each axis. They are 0 at first.
            ///
            /// ```lua
            /// dps.VelocityDev(2, 2, 2)
            /// ```
            "VelocityDev(x, y, z)"
        })
        .sets_vector(Context::velocity_dev);
    section
        .add(entry! {
            /// Gives each particle a constant acceleration of its own.
            ///
            /// - `x`, `y`, `z`: In units a second, per second. They are 0 at first.
            ///
            /// ```lua
            /// dps.Acceleration3f(0, -1, 0)
            /// ```
            "Acceleration3f(x, y, z)"
        })
        .sets_vector(Context::acceleration);
    section
        .add(entry! {
            /// Sets the age that a particle has at its birth.
            ///
            /// - `age`: In seconds. It is 0 at first.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Agef(1, 0.5)
            /// ```
            "Agef(age, dev)"
        })
        .does(|dps, (age, dev): (f64, Option<f32>)| dps.age(age, dev.unwrap_or(0.0)));
    section
        .add(entry! {
            /// Sets the mass. Wind, jets and explosions move a heavy particle less.
            ///
            /// - `mass`: Above 0, and 1 at first.
            /// - `dev`: Its deviation, 0 by default. The result is always above 0.
            ///
            /// ```lua
            /// dps.Massf(2, 0.5)
            /// ```
            "Massf(mass, dev)"
        })
        .sets_varying(Context::mass);
    section
        .add(entry! {
            /// Sets the age at which a particle dies.
            ///
            /// - `s`: In seconds. With nil, which it is at first, the particle lives for ever.
            /// - `dev`: Its deviation, 0 by default. The result is always above 0.
            ///
            /// ```lua
            /// dps.Lifetimef(3, 0.5)
            /// ```
            "Lifetimef(s, dev)"
        })
        .does(|dps, (OrNil(seconds), dev): (OrNil<f32>, Option<f32>)| {
            dps.lifetime(seconds, dev.unwrap_or(0.0))
        });
    section
        .add(entry! {
            /// Sets the size. It scales a `Mesh`, but not what a `MeshFunc` draws.
            ///
            /// - `size`: The full width, in units. It is 0.1 at first.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Sizef(0.3, 0.1)
            /// ```
            "Sizef(size, dev)"
        })
        .sets_varying(Context::size);
    section
        .add(entry! {
            /// Sets the rotation. A mesh turns about its Z axis.
            ///
            /// - `deg`: In degrees, anticlockwise. It is 0 at first.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Rotationf(0, 180)
            /// ```
            "Rotationf(deg, dev)"
        })
        .sets_varying(Context::rotation);
    section
        .add(entry! {
            /// Sets how fast the rotation changes.
            ///
            /// - `deg_per_s`: In degrees a second. It is 0 at first.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Spinf(0, 90)
            /// ```
            "Spinf(deg_per_s, dev)"
        })
        .sets_varying(Context::spin);
    section
        .add(entry! {
            /// Gives each particle a number for your own use, which `Get` and kernels know as
            /// `user`.
            ///
            /// - `n`: Any number, or a handle. It is 0 at first.
            ///
            /// ```lua
            /// dps.Userf(source)
            /// ```
            "Userf(n)"
        })
        .does(|dps, n: f64| dps.user(n));
}

fn shape_and_variety(section: &mut Section) {
    section
        .add(entry! {
            /// Stretches a particle along its own axes.
            ///
            /// - `x`, `y`, `z`: Factors on its size, which are 1 at first. A negative one
            ///   mirrors it.
            ///
            /// ```lua
            /// dps.Scale3f(3, 0.5, 1)
            /// ```
            "Scale3f(x, y, z)"
        })
        .sets_vector(Context::scale);
    section
        .add(entry! {
            /// Turns a particle about Z, then X, then Y. Meshes and `dps.FREE` sprites take all
            /// three turns, and other sprites only that about Z.
            ///
            /// - `x`, `y`, `z`: In degrees, and 0 at first. `z` is what `Rotationf` sets.
            /// - `dev`: Their three deviations, 0 by default.
            ///
            /// ```lua
            /// dps.Rotation3f(90, 0, 0, 0, 180, 0)
            /// ```
            "Rotation3f(x, y, z, dev)"
        })
        .sets_angles(Context::orientation);
    section
        .add(entry! {
            /// Sets how fast the three turns of `Rotation3f` change.
            ///
            /// - `x`, `y`, `z`: In degrees a second, and 0 at first. `z` is what `Spinf` sets.
            /// - `dev`: Their three deviations, 0 by default.
            ///
            /// ```lua
            /// dps.Spin3f(0, 0, 0, 200, 200, 60)
            /// ```
            "Spin3f(x, y, z, dev)"
        })
        .sets_angles(Context::tumble);
    section
        .add(entry! {
            /// Chooses the cell of a flipbook at which a particle starts.
            ///
            /// - `n`: The number of cells to skip, 0 at first. It wraps round, and is rounded
            ///   down unless the texture has `blend_frames`.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Framef(0, 8)
            /// ```
            "Framef(n, dev)"
        })
        .sets_varying(Context::frame);
    section
        .add(entry! {
            /// Multiplies each particle's colour by one colour from a list, which is picked
            /// evenly at its birth.
            ///
            /// - `colors`: The list. nil is none.
            ///
            /// ```lua
            /// dps.Palette({ "#ffd166", { 0.9, 0.3, 0.4 } })
            /// ```
            "Palette(colors)"
        })
        .runs(|call, OrNil(list): OrNil<Table>| {
            let colors = list.map_or(Ok(Vec::new()), |list| colors(&list))?;
            Ok(call.context().palette(&colors)?)
        });
    section
        .add(entry! {
            /// Gives particles a named number of your own. From this call on, `Get`, `Set`,
            /// kernels and dumps know that name. Particles that were not given the number have
            /// 0.
            ///
            /// - `name`: The script may have 32 names, and its mods 32 more.
            /// - `value`: The number.
            /// - `dev`: Its deviation, 0 by default.
            ///
            /// ```lua
            /// dps.Attribute("heat", 1, 0.2)
            /// ```
            "Attribute(name, value, dev)"
        })
        .does(|dps, (name, value, dev): (String, f32, Option<f32>)| {
            dps.attribute(&name, value, dev.unwrap_or(0.0))
        });
    section
        .add(entry! {
            /// Sets a [kernel](#kernels) that runs once for each new particle. It runs after
            /// the state and the source have set the particle, and before the particle first
            /// moves.
            ///
            /// - `fn`: It is recorded as `fn(p, dt, u)`. nil is none.
            /// - `uniforms`: Values that it reads from `u`. `Set` on the kernel changes them
            ///   for every source that has it.
            ///
            /// ```lua
            /// dps.BirthKernel(function(particle, _, u)
            ///   particle.x = particle.x + particle.index * u.gap
            /// end, { gap = 0.5 })
            /// ```
            "BirthKernel(fn, uniforms) -> integer kernel"
        })
        .runs(|call, (OrNil(function), uniforms): (OrNil<Function>, Option<Table>)| {
            let kernel = function
                .map(|function| trace::record(call, "BirthKernel", function, uniforms))
                .transpose()?;
            Ok(call.context().birth_kernel(kernel)?)
        });
}

fn colors(list: &Table) -> CallResult<Vec<Vec4>> {
    let count = values::list_length("colors", list)?;
    if count == 0 {
        return Err(Error::invalid("colors", "at least one colour", "an empty table").into());
    }
    let color = |index: usize| {
        let item = list.raw_get(index)?;
        let expected = "a colour {r, g, b [, a]} or \"#rrggbb\"";
        Ok(values::color(&item).ok_or_else(|| {
            Error::invalid(&format!("colors[{index}]"), expected, values::describe(&item))
        })?)
    };
    (1..=count).map(color).collect()
}
