//! The camera, the background and the glow.

use glam::Vec3;

use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::property::Range;
use crate::frame::{DrawOrder, Light, ToneMap};
use crate::lua::binding::argument::{
    Argument, Arguments, Channels, Choice, Constant, Form, Rgb, Several,
};
use crate::lua::binding::declare::{Section, entry, text};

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
            None => Some(Self::named(value)?.1),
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
    let mut section = Section::new(
        "The stage",
        text! {
            /// The stage is all that is round the particles: the camera, the background, the lights
            /// and the finish of the picture. You may set it anywhere, and it lasts until you
            /// change it.
            ///
            /// Space is right-handed, with Y up. The default camera looks from (0, 0, 10) at the
            /// origin.
        },
    );
    section
        .add(entry! {
            /// Places the camera.
            ///
            /// - `eye`: Where it is.
            /// - `target`: The point that it looks at.
            /// - `up`: The direction of the picture's top. It is +Y by default.
            ///
            /// ```lua
            /// dps.LookAt(0, 4, 12, 0, 2, 0)
            /// ```
            "LookAt(eye, target, up)"
        })
        .does(|dps, (eye, target, up): (Vec3, Vec3, Option<Vec3>)| dps.look_at(eye, target, up));
    section
        .add(entry! {
            /// Gives the camera a lens with perspective.
            ///
            /// - `fov_y`: The degrees that it sees from top to bottom. It is 45 at first.
            /// - `near`, `far`: The distances between which it sees. They are 0.1 and 1,000 by
            ///   default.
            ///
            /// ```lua
            /// dps.Perspective(60)
            /// ```
            "Perspective(fov_y, near, far)"
        })
        .does(|dps, (fov, near, far): (f32, Option<f32>, Option<f32>)| {
            dps.perspective(fov, near, far)
        });
    section
        .add(entry! {
            /// Gives the camera a lens with no perspective.
            ///
            /// - `height`: The units that it sees from top to bottom.
            ///
            /// ```lua
            /// dps.Ortho(10)
            /// ```
            "Ortho(height)"
        })
        .does(|dps, height: f32| dps.ortho(height));
    section
        .add(entry! {
            /// Sets up a 2D camera, with the origin at the picture's bottom left.
            ///
            /// - `width`, `height`: The units that must fit into the picture. A picture of
            ///   another shape shows more to the right, or above.
            ///
            /// ```lua
            /// dps.Pixels(1280, 720)
            /// ```
            "Pixels(width, height)"
        })
        .does(|dps, (width, height): (f32, f32)| dps.pixels(width, height));
    section
        .add(entry! {
            /// Returns the picture's size in pixels. Call it only in `"draw"`.
            ///
            /// ```lua
            /// dps.On("draw", function()
            ///   dps.Pixels(dps.GetViewport())
            /// end)
            /// ```
            "GetViewport() -> integer width, integer height"
        })
        .does(|dps, ()| Ok(Several(dps.viewport_size()?.map(|side| side as usize))));

    section
        .add(entry! {
            /// Returns the eye and the direction of view, in the script's own coordinates. In a window
            /// or a game, they are those of the user's camera. Call it only in `"draw"`.
            ///
            /// ```lua
            /// dps.On("draw", function()
            ///   local _, _, _, dx, _, dz = dps.GetCamera()
            ///   dps.Rotatef(math.deg(math.atan(-dx, -dz)), 0, 1, 0)
            ///   dps.DrawText("I face you")
            /// end)
            /// ```
            "GetCamera() -> number x, number y, number z, number dx, number dy, number dz"
        })
        .does(|dps, ()| {
            let (eye, direction) = dps.camera()?;
            Ok(Several(eye.to_array().into_iter().chain(direction.to_array())))
        });
    section
        .add(entry! {
            /// Sets the background, which is black at first.
            ///
            /// - `color`: Red, green and blue, or one string such as `"#050814"`.
            ///
            /// ```lua
            /// dps.ClearColor(0.02, 0.03, 0.08)
            /// ```
            "ClearColor(color)"
        })
        .does(|dps, Channels::<3>(color)| dps.clear_color(color.truncate()));
    section
        .add(entry! {
            /// Makes bright light glow.
            ///
            /// - `strength`: How much. It is 0 at first, which is none.
            /// - `radius`: A factor on how far the glow spreads. It is 1 by default.
            ///
            /// ```lua
            /// dps.Bloom(0.8)
            /// ```
            "Bloom(strength, radius)"
        })
        .does(|dps, (strength, radius): (f32, Option<f32>)| dps.bloom(strength, radius));
    section
        .add(entry! {
            /// Chooses what becomes of light that is brighter than white.
            ///
            /// - `mode`: With `false`, which it is at first, each channel is clipped. With
            ///   `true` the light eases toward white. With `dps.FILMIC` it also keeps its hue
            ///   on the way.
            ///
            /// ```lua
            /// dps.ToneMap(dps.FILMIC)
            /// ```
            "ToneMap(mode)"
        })
        .sets(|dps, mode: ToneMap| dps.stage().tone_map = mode);
    light(&mut section);
    section
        .add(entry! {
            /// Draws a set's colliders and avoided objects as lit solids, unless they are
            /// inverted. Each has the colour that was current when it was made. Call this only
            /// in `"draw"`.
            ///
            /// - `os`: The object set.
            ///
            /// ```lua
            /// dps.On("draw", function()
            ///   dps.DrawObjects(os)
            /// end)
            /// ```
            "DrawObjects(os)"
        })
        .does(|dps, os: Handle| dps.draw_objects(os));
    section
}

fn light(section: &mut Section) {
    section
        .add(entry! {
            /// Adds, blends, filters and blooms light in linear space, as real light behaves.
            /// You still give colours as sRGB, and one above white is its hue times its
            /// brightest channel. `Exposure` and `ToneMap` then act on the background too.
            ///
            /// - `on`: It is false at first.
            ///
            /// ```lua
            /// dps.Linear(true)
            /// ```
            "Linear(on)"
        })
        .sets(|dps, on: bool| dps.stage().linear = on);
    section
        .add(entry! {
            /// Brightens or darkens the whole picture.
            ///
            /// - `stops`: Each stop doubles the light. It is 0 at first, and may be from -64 to
            ///   64.
            ///
            /// ```lua
            /// dps.Exposure(-0.5)
            /// ```
            "Exposure(stops)"
        })
        .does(|dps, stops: f32| {
            Range::Between(-64.0, 64.0)
                .check("stops", stops)
                .map(|stops| dps.stage().exposure = stops)
        });
    section
        .add(entry! {
            /// Smooths the edges of solids, as far as the driver allows.
            ///
            /// - `samples`: For each pixel. It is 1 at first, which is no smoothing.
            ///
            /// ```lua
            /// dps.Antialias(4)
            /// ```
            "Antialias(samples)"
        })
        .does(|dps, samples: u64| {
            Range::Positive
                .check("samples", samples as f32)
                .map(|samples| dps.stage().samples = samples as u32)
        });
    section
        .add(entry! {
            /// Chooses the order in which translucent things are drawn within a layer. Opaque
            /// solids always come first.
            ///
            /// - `mode`: `dps.LIGHT_LAST`, the default, draws what is additive last.
            ///   `dps.BY_DEPTH` sorts all blends together, so that smoke hides fire.
            ///   `dps.AS_CALLED` keeps the order of the draw calls, with the oldest particle
            ///   first, as 2D engines do.
            ///
            /// ```lua
            /// dps.DrawOrder(dps.BY_DEPTH)
            /// ```
            "DrawOrder(mode)"
        })
        .sets(|dps, Constant(order)| dps.stage().order = order);
    section
        .add(entry! {
            /// Lights the scene from far away. Until you call `Sun` or `Ambient`, or add a
            /// light, there is a fixed light over the viewer's shoulder. After that, only the
            /// light that you have set is there.
            ///
            /// - `direction`: The way that the light travels.
            /// - `color`: Three numbers, a table or a string. A surface that faces a white sun
            ///   shows its own colour.
            ///
            /// ```lua
            /// dps.Sun(1, -2, -1, 1, 0.9, 0.7)
            /// ```
            "Sun(direction, color)"
        })
        .does(|dps, (direction, Rgb(color)): (Vec3, Rgb)| dps.sun(direction, color));
    section
        .add(entry! {
            /// Lights the scene from all sides.
            ///
            /// - `color`: Three numbers, a table or a string.
            ///
            /// ```lua
            /// dps.Ambient(0.1, 0.12, 0.2)
            /// ```
            "Ambient(color)"
        })
        .does(|dps, Rgb(color)| dps.ambient(color));

    section
        .add(entry! {
            /// Has opaque solids cast the `Sun`'s shadow, with a soft edge, on all that is lit. That
            /// includes `Lit` sprites. Translucent things cast one too if they have `CastShadow`.
            ///
            /// - `on`: It is false at first.
            ///
            /// ```lua
            /// dps.Shadows(true)
            /// ```
            "Shadows(on)"
        })
        .sets(|dps, on: bool| dps.stage().shadows = on);

    section
        .add(entry! {
            /// Fills the air with fog. Additive light only fades in it. The background is left alone,
            /// so give `ClearColor` the same colour.
            ///
            /// - `color`: Three numbers, a table or a string.
            /// - `density`: What is at the distance d along the view keeps `exp(-density·d)` of its
            ///   colour, and the rest is the fog's. It is 0 at first, which is no fog.
            ///
            /// ```lua
            /// dps.Fog("#8090a0", 0.02)
            /// ```
            "Fog(color, density)"
        })
        .does(|dps, (Rgb(color), density): (Rgb, f32)| dps.fog(color, density));
    section
        .add(entry! {
            /// Adds a lamp. `Get`, `Set`, `MoveTo` and `Remove` work on it, also in `"draw"`,
            /// and `Set` takes an `intensity` too.
            ///
            /// - `position`: Where it is.
            /// - `color`: Three numbers, a table or a string.
            /// - `radius`: The distance, in units, at which its light has faded to nothing.
            ///
            /// ```lua
            /// local lamp = dps.NewLight(0, 3, 0, 2, 1.5, 1, 8)
            /// dps.MoveTo(lamp, 1, 3, 0)
            /// ```
            "NewLight(position, color, radius) -> integer light"
        })
        .does(|dps, (position, Rgb(color), radius): (Vec3, Rgb, f32)| {
            dps.new_light(Light { position, color, radius, ..Light::default() })
        });
}
