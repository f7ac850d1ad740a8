//! The particle state.

use glam::{Vec3, Vec4};
use mlua::{Function, Table};

use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::lua::binding::argument::{Channels, Choice, Constant, OrNil};
use crate::lua::binding::declare::{Draft, Section};
use crate::lua::binding::trace;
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
    let mut s = Section::new(
        "Particle state",
        "As in OpenGL, these set current state, which lasts until it is changed. `NewParticle` uses it, and a source \
         keeps a copy from the moment that it was made. `dev` is a random deviation, 0 unless given. Colours are sRGB \
         from 0 to 1, and a channel above 1 is brighter than white. A colour may be `\"#rrggbb\"` or `\"#rrggbbaa\"` \
         wherever it is a table, and as the only argument of `Color3f`, `Color4f` and `ClearColor`.",
    );
    attributes(&mut s);
    shape_and_variety(&mut s);
    s.add("Distribution(d)", "For deviations set from now on: `dps.NORMAL` (the default) reads one as a standard deviation, and `dps.UNIFORM` as half the width.")
        .example("dps.Distribution(dps.UNIFORM)\ndps.PositionDev(5, 0, 5)")
        .sets(|dps, Constant(distribution)| dps.distribution(distribution));
    s.add(
        "DieFunc(fn)",
        "`fn(particle, ps, fs, os)` runs once when the particle dies, and can still read it. A callback starts with no \
         set open and the default state, positioned at its particle. It may do anything but iterate.",
    )
    .example("dps.DieFunc(function(_, system)\n  dps.NewParticleSystem(system)\n  dps.NewParticles(20)\n  dps.EndParticleSystem()\nend)")
    .sets_callback(Context::die_func);
    s.add("CollideFunc(fn)", "`fn(particle, ps, fs, os)` runs once for each impact on a collider. Resting and sliding are not impacts.")
        .example("dps.CollideFunc(function(particle) dps.Set(particle, { color = { 1, 0, 0 } }) end)")
        .sets_callback(Context::collide_func);
    s.add(
        "Emitter(source, ps)",
        "Each such particle carries a copy of that source along its path, natively. Births go to `ps`, or to its own \
         system, during the carrier's iteration and among its objects.",
    )
    .example("dps.Emitter(source, ps)")
    .does(|dps, (OrNil(source), ps): (OrNil<Handle>, Option<Handle>)| dps.emitter(source, ps));
    s.add("LoadDefaults()", "Resets the particle state and the look.")
        .example("dps.LoadDefaults()")
        .sets(|dps, ()| dps.load_defaults());
    let saving = "dps.PushState()\ndps.Sizef(2)\ndps.PopState()";
    s.add("PushState()", "Saves the particle state and the look.")
        .example(saving)
        .does(|dps, ()| dps.push_state());
    s.add("PopState()", "Restores what was last saved.")
        .example(saving)
        .does(|dps, ()| dps.pop_state());
    s.add("LoadParticle(p)", "Sets the state to a particle's present attributes and look, with age 0 and no deviations, callbacks or emitter.")
        .example("dps.LoadParticle(p)")
        .does(|dps, p: Handle| dps.load_particle(p));
    s.add(
        "NewParticle() -> integer particle",
        "Adds a particle to the open system. Returns its handle, or nil when the system is full.",
    )
    .example("dps.NewParticleSystem(ps)\ndps.Kill(dps.NewParticle())\ndps.EndParticleSystem()")
    .does(|dps, ()| dps.new_particle());
    s.add("NewParticles(n) -> integer added", "Adds `n` particles to the open system at native speed, and returns how many fitted.")
        .example("dps.NewParticleSystem(ps)\nassert(dps.NewParticles(1000) == 1000)\ndps.EndParticleSystem()")
        .does(|dps, count: u64| dps.new_particles(count));
    s
}

fn attributes(s: &mut Section) {
    s.add(
        "Color4f(color)",
        "The colour; white unless set. It also colours the geometry that follows.",
    )
    .example("dps.Color4f(1, 0.5, 0.1, 0.8)")
    .does(|dps, Channels::<4>(color)| dps.color(color));
    s.add("Color3f(color)", "The colour, with alpha 1.")
        .example("dps.Color3f(0.4, 0.6, 1)")
        .does(|dps, Channels::<3>(color)| dps.color(color));
    s.add(
        "RGBADev(r, g, b, a)",
        "The deviation of each channel. No result is below 0, and no alpha above 1.",
    )
    .example("dps.RGBADev(0.1, 0.1, 0, 0)")
    .does(|dps, rgba: (f32, f32, f32, f32)| dps.color_dev(Vec4::from(rgba)));
    s.add(
        "BrightnessDev(dev)",
        "The deviation of one factor, about 1, on red, green and blue together.",
    )
    .example("dps.BrightnessDev(0.2)")
    .does(|dps, dev: f32| dps.brightness_dev(dev));
    s.add("Position3f(x, y, z)", "The position. Sources do not use it.")
        .example("dps.Position3f(0, 2, 0)")
        .sets_vector(Context::position);
    s.add("Velocity3f(x, y, z)", "The velocity. A source adds its own to it.")
        .example("dps.Velocity3f(0, 5, 0)")
        .sets_vector(Context::velocity);
    s.add("Velocity(x, y, z)", "A second name of `Velocity3f`.")
        .example("dps.Velocity(1, 0, 0)")
        .sets_vector(Context::velocity);
    s.add("PositionDev(x, y, z)", "The position's deviation on each axis.")
        .example("dps.PositionDev(1, 0, 1)")
        .sets_vector(Context::position_dev);
    s.add("VelocityDev(x, y, z)", "The velocity's deviation on each axis.")
        .example("dps.VelocityDev(2, 2, 2)")
        .sets_vector(Context::velocity_dev);
    s.add("Acceleration3f(x, y, z)", "The particle's own constant acceleration.")
        .example("dps.Acceleration3f(0, -1, 0)")
        .sets_vector(Context::acceleration);
    s.add("Agef(age, dev)", "The age at birth; 0 unless set.")
        .example("dps.Agef(1, 0.5)")
        .does(|dps, (age, dev): (f64, Option<f32>)| dps.age(age, dev.unwrap_or(0.0)));
    s.add("Massf(mass, dev)", "The mass; 1 unless set. It is above 0, also after deviation.")
        .example("dps.Massf(2, 0.5)")
        .sets_varying(Context::mass);
    s.add(
        "Lifetimef(s, dev)",
        "The lifetime; nil, the default, is for ever. A drawn lifetime is above 0.",
    )
    .example("dps.Lifetimef(3, 0.5)")
    .does(|dps, (OrNil(seconds), dev): (OrNil<f32>, Option<f32>)| {
        dps.lifetime(seconds, dev.unwrap_or(0.0))
    });
    s.add("Sizef(size, dev)", "The full width in world units; 0.1 unless set. It scales a `Mesh`, but not what a `MeshFunc` draws.")
        .example("dps.Sizef(0.3, 0.1)")
        .sets_varying(Context::size);
    s.add("Rotationf(deg, dev)", "The rotation, anticlockwise. A mesh turns about its Z axis.")
        .example("dps.Rotationf(0, 180)")
        .sets_varying(Context::rotation);
    s.add("Spinf(deg_per_s, dev)", "How fast the rotation changes.")
        .example("dps.Spinf(0, 90)")
        .sets_varying(Context::spin);
    s.add("Userf(n)", "The script's own number, wide enough for a handle.")
        .example("dps.Userf(source)")
        .does(|dps, n: f64| dps.user(n));
}

fn shape_and_variety(s: &mut Section) {
    s.add(
        "Scale3f(x, y, z)",
        "Multiplies the size along the particle's own axes. A negative factor mirrors it.",
    )
    .example("dps.Scale3f(3, 0.5, 1)")
    .sets_vector(Context::scale);
    s.add("Rotation3f(x, y, z, dev)", "Turns about Z, then X, then Y, in degrees. Z is what `Rotationf` sets. Meshes and `dps.FREE` sprites take all three.")
  .example("dps.Rotation3f(90, 0, 0,  0, 180, 0)").sets_angles(Context::orientation);
    s.add("Spin3f(x, y, z, dev)", "How fast those three change. Z is what `Spinf` sets.")
        .example("dps.Spin3f(0, 0, 0,  200, 200, 60)")
        .sets_angles(Context::tumble);
    s.add("Framef(n, dev)", "Is added to the flipbook's cell, and wrapped. It is rounded down unless the texture has `blend_frames`.").example("dps.Framef(0, 8)").sets_varying(Context::frame);
    s.add("Palette(colors)", "Each particle's colour is multiplied by one of these, picked evenly at its birth. nil is none.")
  .example("dps.Palette({ \"#ffd166\", { 0.9, 0.3, 0.4 } })")
  .runs(|call, OrNil(list): OrNil<Table>| {
   let colors = list.map_or(Ok(Vec::new()), |list| colors(&list))?;
   Ok(call.context().palette(&colors)?)
  });
    s.add("Attribute(name, value, dev)", "A number of the script's own, which is 0 for particles that were not given it. From this call on, `Get`, `Set`, \
 kernels and dumps know it by that name. The script may have 32 names, and its mods 32 more.")
  .example("dps.Attribute(\"heat\", 1, 0.2)").does(|dps, (name, value, dev): (String, f32, Option<f32>)| dps.attribute(&name, value, dev.unwrap_or(0.0)));
    s.add("BirthKernel(fn, uniforms) -> integer kernel", "A [kernel](#kernels) that runs once for each newborn, after the state and its source have set it and before \
 it first moves. `Set` changes its uniforms for every source that has it. nil is none.")
  .example("dps.BirthKernel(function(particle, _, u)\n  particle.x = particle.x + particle.index * u.gap\nend, { gap = 0.5 })")
  .runs(|call, (OrNil(function), uniforms): (OrNil<Function>, Option<Table>)| {
   let kernel = function.map(|function| trace::record(call, "BirthKernel", function, uniforms)).transpose()?;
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
