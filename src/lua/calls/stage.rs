//! The camera, the background and the glow.

use glam::Vec3;

use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Range;
use crate::frame::{DrawOrder, Light};
use crate::lua::binding::argument::{
    Argument, Arguments, Channels, Choice, Constant, Form, Rgb, Several,
};
use crate::lua::binding::declare::Section;

#[derive(Clone, PartialEq)]
pub enum ToneMap {
    Off,
    Eased,
    Filmic,
}

impl Choice for ToneMap {
    const FAMILY: &str = "dps.ToneMap";
    const OPTIONS: &[(&str, Self)] = &[("FILMIC", Self::Filmic)];
}

impl Argument for ToneMap {
    fn form() -> Form {
        Form::of("boolean|dps.ToneMap")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "true or false, or dps.FILMIC", |value| match value.as_boolean() {
            Some(on) => Some(if on { Self::Eased } else { Self::Off }),
            None => Some(Self::named(value)?.1.clone()),
        })
    }
}

impl Choice for DrawOrder {
    const FAMILY: &str = "dps.DrawOrder";
    const OPTIONS: &[(&str, Self)] = &[
        ("LIGHT_LAST", Self::LightLast),
        ("BY_DEPTH", Self::ByDepth),
        ("AS_CALLED", Self::AsCalled),
    ];
}

pub fn section() -> Section {
    let mut s = Section::new(
        "The stage",
        "Space is right-handed, with Y up. The default camera looks from (0, 0, 10) at the origin. These may be called \
         anywhere, and last until they are changed.",
    );
    s.add("LookAt(eye, target, up)", "Places the camera.")
        .example("dps.LookAt(0, 4, 12, 0, 2, 0)")
        .does(|dps, (eye, target, up): (Vec3, Vec3, Option<Vec3>)| dps.look_at(eye, target, up));
    s.add(
        "Perspective(fov_y, near, far)",
        "A lens of `fov_y` degrees from top to bottom. The default is 45, from 0.1 to 1,000.",
    )
    .example("dps.Perspective(60)")
    .does(|dps, (fov, near, far): (f32, Option<f32>, Option<f32>)| dps.perspective(fov, near, far));
    s.add("Ortho(height)", "A lens with no perspective, `height` units from top to bottom.")
        .example("dps.Ortho(10)")
        .does(|dps, height: f32| dps.ortho(height));
    s.add("Pixels(width, height)", "A 2D camera that fits that many units into the picture, with the origin at its bottom left. A picture of \
 another shape shows more to the right, or above.").example("dps.Pixels(1280, 720)").does(|dps, (width, height): (f32, f32)| dps.pixels(width, height));
    s.add(
        "GetViewport() -> integer width, integer height",
        "The picture's size in pixels. Only in `\"draw\"`.",
    )
    .example("dps.On(\"draw\", function() dps.Pixels(dps.GetViewport()) end)")
    .does(|dps, ()| Ok(Several(dps.viewport_size()?.map(|side| side as usize))));
    s.add("ClearColor(color)", "The background; black unless set.")
        .example("dps.ClearColor(0.02, 0.03, 0.08)")
        .does(|dps, Channels::<3>(color)| dps.clear_color(color.truncate()));
    s.add(
        "Bloom(strength, radius)",
        "Spreads bright light. `strength` 0, the default, is none; `radius` is 1 unless given.",
    )
    .example("dps.Bloom(0.8)")
    .does(|dps, (strength, radius): (f32, Option<f32>)| dps.bloom(strength, radius));
    s.add("ToneMap(mode)", "`true` eases bright light toward white, in place of clipping each channel. With `dps.FILMIC` it keeps its hue on the way. \
 It is off unless set.").example("dps.ToneMap(dps.FILMIC)")
 .sets(|dps, mode: ToneMap| (dps.stage().tone_map, dps.stage().filmic) = (mode != ToneMap::Off, mode == ToneMap::Filmic));
    light(&mut s);
    s.add("DrawObjects(os)", "Draws the colliders and avoided objects that are not inverted, as lit solids, each in the colour that was current when it was made. Only in `\"draw\"`.")
        .example("dps.On(\"draw\", function() dps.DrawObjects(os) end)")
        .does(|dps, os: Handle| dps.draw_objects(os));
    s
}

fn light(s: &mut Section) {
    s.add("Linear(on)", "Light is added, blended, filtered and bloomed in linear space. Colours are still given as sRGB; one above white is its \
 hue times its brightest channel. The background is then part of the scene, for `Exposure` and `ToneMap`.").example("dps.Linear(true)").sets(|dps, on: bool| dps.stage().linear = on);
    s.add("Exposure(stops)", "Each stop doubles the light.").example("dps.Exposure(-0.5)").does(
        |dps, stops: f32| {
            Range::Between(-64.0, 64.0)
                .check("stops", stops)
                .map(|stops| dps.stage().exposure = stops)
        },
    );
    s.add(
        "Antialias(samples)",
        "Multisampling, as far as the driver allows. 1, the default, is none.",
    )
    .example("dps.Antialias(4)")
    .does(|dps, samples: u64| {
        Range::Positive
            .check("samples", samples as f32)
            .map(|samples| dps.stage().samples = samples as u32)
    });
    s.add("DrawOrder(mode)", "The order within a layer. `dps.LIGHT_LAST`, the default, draws what is additive last. `dps.BY_DEPTH` sorts all blends \
 together, so that smoke hides fire. `dps.AS_CALLED` keeps the order of the draw calls, and oldest first, as 2D engines do. Opaque \
 solids always come first.").example("dps.DrawOrder(dps.BY_DEPTH)").sets(|dps, Constant(order)| dps.stage().order = order);
    s.add("Sun(direction, color)", "Light that travels that way. A surface that faces a white sun shows its own colour. The first `Sun`, `Ambient` or light \
 replaces the fixed light over the viewer's shoulder; what is not set is then black.")
  .example("dps.Sun(1, -2, -1,  1, 0.9, 0.7)").does(|dps, (direction, Rgb(color)): (Vec3, Rgb)| dps.sun(direction, color));
    s.add("Ambient(color)", "Light from all sides.")
        .example("dps.Ambient(0.1, 0.12, 0.2)")
        .does(|dps, Rgb(color)| dps.ambient(color));
    s.add("NewLight(position, color, radius) -> integer light", "A point light, which fades to nothing at `radius`. `Get`, `Set`, `MoveTo` and `Remove` work on it, in `\"draw\"` too. \
 `Set` also takes an `intensity`.").example("local lamp = dps.NewLight(0, 3, 0,  2, 1.5, 1,  8)\ndps.MoveTo(lamp, 1, 3, 0)")
  .does(|dps, (position, Rgb(color), radius): (Vec3, Rgb, f32)| dps.new_light(Light::new(position, color, radius)));
}
