//! What the declarations do not say in a form that a program can use: which calls an inspector
//! offers, what holds until they are made, and what new things start with.

use crate::syntax::literals;
use crate::value::Value;

/// A call that a thing can be given.
pub struct Setting {
    pub group: &'static str,
    pub function: &'static str,
    pub label: &'static str,
    pub preset: Preset,
}

/// Arguments or a property, in Lua.
#[derive(Clone, Copy)]
pub enum Preset {
    /// What holds if the script says nothing.
    Default(&'static str),
    /// By default there is none, and this is a first one to try.
    Offer(&'static str),
}

use Preset::{Default as Is, Offer};

const fn setting(
    group: &'static str,
    function: &'static str,
    label: &'static str,
    preset: Preset,
) -> Setting {
    Setting { group, function, label, preset }
}

/// What few effects need is in this group until the script sets it.
pub const MORE: &str = "More";

#[rustfmt::skip]
pub const LAYER: &[Setting] = &[
    setting("State", "Lifetimef", "Lifetime", Offer("2")),
    setting("State", "Sizef", "Size", Is("0.1")),
    setting("State", "Color4f", "Colour", Is("1, 1, 1, 1")),
    setting("State", "Rotationf", "Rotation", Is("0")),
    setting("State", "Spinf", "Spin", Is("0")),
    setting("State", "Velocity3f", "Velocity", Is("0, 0, 0")),
    setting("Look", "Texture", "Texture", Is("dps.GLOW")),
    setting("Look", "Blend", "Blend", Is("dps.ALPHA")),
    setting("Look", "Sprite", "Sprite", Is("dps.BILLBOARD")),
    setting("Look", "ColorOverLife", "Colour over life", Offer(r##"{ "#ffffff", "#ffffff00" }"##)),
    setting("Look", "SizeOverLife", "Size over life", Offer("{ 1, 1 }")),
    setting("Look", "Trail", "Trail", Offer("0.3")),
    setting("Look", "Lit", "Lit", Is("0")),
    setting(MORE, "BrightnessDev", "Brightness ±", Is("0")),
    setting(MORE, "RGBADev", "Colour ±", Is("0, 0, 0, 0")),
    setting(MORE, "Palette", "Palette", Offer(r##"{ "#ffffff", "#ffc080" }"##)),
    setting(MORE, "Position3f", "Position", Is("0, 0, 0")),
    setting(MORE, "PositionDev", "Position ±", Is("0, 0, 0")),
    setting(MORE, "VelocityDev", "Velocity ±", Is("0, 0, 0")),
    setting(MORE, "Acceleration3f", "Acceleration", Is("0, 0, 0")),
    setting(MORE, "Massf", "Mass", Is("1")),
    setting(MORE, "Agef", "Age", Is("0")),
    setting(MORE, "Scale3f", "Scale", Is("1, 1, 1")),
    setting(MORE, "Rotation3f", "Rotation 3D", Offer("0, 0, 0")),
    setting(MORE, "Spin3f", "Spin 3D", Offer("0, 0, 0")),
    setting(MORE, "Framef", "First frame", Is("0")),
    setting(MORE, "ScaleOverLife", "Scale over life", Offer("{ { 1, 1, 1 }, { 1, 1, 1 } }")),
    setting(MORE, "Pivot", "Pivot", Is("0, 0")),
    setting(MORE, "Softness", "Softness", Is("0")),
    setting(MORE, "Layer", "Draw layer", Is("0")),
    setting(MORE, "Light", "Light", Offer("1, 2")),
    setting(MORE, "CastShadow", "Shadow", Is("0")),
    setting(MORE, "Gloss", "Gloss", Is("0")),
    setting(MORE, "Erode", "Erode", Offer("dps.NOISE")),
    setting(MORE, "Scroll", "Scroll", Is("0, 0")),
    setting(MORE, "Distort", "Distort", Is("0")),
    setting(MORE, "DepthTest", "Depth test", Is("true")),
];

#[rustfmt::skip]
pub const SCENE: &[Setting] = &[
    setting("Time", "Duration", "Duration", Offer("3")),
    setting("Time", "Loop", "Loop", Offer("4")),
    setting("Time", "Prewarm", "Prewarm", Is("0")),
    setting("Camera", "LookAt", "Camera", Is("0, 0, 10, 0, 0, 0")),
    setting("Camera", "Perspective", "Lens", Is("45")),
    setting("Camera", "Ortho", "Flat lens", Offer("10")),
    setting("Picture", "ClearColor", "Background", Is(r##""#000000""##)),
    setting("Picture", "Bloom", "Bloom", Is("0")),
    setting("Picture", "ToneMap", "Tone map", Is("false")),
    setting("Picture", "Linear", "Linear light", Is("false")),
    setting("Picture", "Exposure", "Exposure", Is("0")),
    setting("Picture", "DrawOrder", "Draw order", Is("dps.LIGHT_LAST")),
    setting("Picture", "Antialias", "Antialias", Is("1")),
    setting("Light", "Sun", "Sun", Offer("1, -0.7, -0.4, 1, 0.92, 0.8")),
    setting("Light", "Ambient", "Ambient", Offer("0.3, 0.34, 0.42")),
    setting("Light", "Shadows", "Shadows", Is("false")),
    setting("Light", "Fog", "Fog", Offer("0.1, 0.12, 0.16, 0.05")),
];

/// These name a property of `dps.Set` in place of a function.
#[rustfmt::skip]
pub const SOURCE: &[Setting] = &[
    setting("Births", "spread", "Spread", Is("0")),
    setting("Timeline", "start", "Start", Is("0")),
    setting("Timeline", "stop", "Stop", Offer("2")),
    setting("Timeline", "period", "Period", Offer("3")),
    setting("Timeline", "bursts", "Bursts", Offer("{ { 0.5, 50 } }")),
    setting("Timeline", "rate_curve", "Rate curve", Offer("{ 1, 1 }")),
    setting(MORE, "inherit", "Inherit", Is("0")),
    setting(MORE, "per_distance", "Per distance", Is("0")),
];

/// All but the first are only for one that particles bounce off.
#[rustfmt::skip]
pub const COLLIDER: &[Setting] = &[
    setting("", "inverted", "Inside out", Is("false")),
    setting("", "stick", "Stick", Is("false")),
    setting("", "align", "Align", Is("false")),
];

/// The options of an emitter.
#[rustfmt::skip]
pub const EMITTER: &[Setting] = &[
    setting("", "on", "When", Offer(r#""death""#)),
    setting("", "count", "Count", Offer("20")),
    setting("", "color", "Takes its colour", Is("false")),
    setting("", "die", "Dies with it", Is("false")),
];

pub const FORCES: &[(&str, &str)] = &[
    ("NewGravity", "0, -9.8, 0"),
    ("NewWind", "1.5, 0, 0, 1"),
    ("NewDamping", "1"),
    ("NewTurbulence", "2, 1.5"),
    ("NewVortex", "0, 1, 0, 0, 1, 0, 8, 1"),
    ("NewTornado", "0, 0, 0, 0, 5, 0, 2, 5, 2, 2"),
    ("NewOrbitPoint", "0, 2, 0, 12, 1"),
    ("NewOrbitLine", "0, 2, 0, 0, 1, 0, 12, 1"),
    ("NewRadial", "0, 1, 0, 0, 1, 0, 1, 3"),
    ("NewJet", "0, 1, 0, 20, 0, 0, 1"),
    ("NewExplosion", "0, 0, 0, 8, 20, 1"),
    ("NewSeek", "2, 3, 0, 4, 2"),
    ("NewRandomAccel", "1, 1, 1"),
    ("NewFriction", "2"),
    ("NewSpeedLimit", "0, 4"),
    ("NewTargetColor", "1, 0.2, 0, 0, 1"),
    ("NewTargetSize", "1, 1"),
    ("NewTargetVelocity", "0, 2, 0, 1"),
    ("NewMatchVelocity", "2, 0.5"),
    ("NewRestore", "2"),
    ("NewKillOld", "3"),
    ("NewKillSlow", "0.1"),
];

/// Each shape's own arguments, with its first point at the origin.
pub const SHAPES: &[(&str, &str)] = &[
    ("NewPlane", "0, 0, 0, 0, 1, 0"),
    ("NewSphere", "0, 0, 0, 0, 0.5"),
    ("NewDisc", "0, 0, 0, 0, 1, 0, 0, 1"),
    ("NewCone", "0, 0, 0, 0, -1, 0, 0, 0.4"),
    ("NewCylinder", "0, 0, 0, 0, 1, 0, 0, 0.5"),
    ("NewCube", "0, 0, 0, 1, 1, 1"),
    ("NewRectangle", "0, 0, 0, 0, 0, 2, 2, 0, 0"),
    ("NewTriangle", "0, 0, 0, 0, 0, 2, 2, 0, 0"),
    ("NewLine", "0, 0, 0, 2, 0, 0"),
];

/// What a shape that is no source can do. The first is for a new one.
pub const ACTIONS: [(&str, &str); 3] = [
    ("COLLIDE", "dps.COLLIDE, 0.1, 0.5, 0"),
    ("AVOID", "dps.AVOID, 5, 0.1, 1"),
    ("KILL", "dps.KILL"),
];

/// The starting points for a layer, each a block of Lua.
pub const STARTERS: &[(&str, &str)] = &[
    ("flame", include_str!("../layers/flame.lua")),
    ("smoke", include_str!("../layers/smoke.lua")),
    ("sparks", include_str!("../layers/sparks.lua")),
    ("embers", include_str!("../layers/embers.lua")),
    ("flash", include_str!("../layers/flash.lua")),
    ("ring", include_str!("../layers/ring.lua")),
    ("streaks", include_str!("../layers/streaks.lua")),
    ("rain", include_str!("../layers/rain.lua")),
    ("comet", include_str!("../layers/comet.lua")),
    ("eddies", include_str!("../layers/eddies.lua")),
    ("word", include_str!("../layers/word.lua")),
    ("debris", include_str!("../layers/debris.lua")),
    ("confetti", include_str!("../layers/confetti.lua")),
];

/// Those for what a layer's particles carry.
pub const CHILDREN: &[(&str, &str)] = &[
    ("glitter", include_str!("../layers/glitter.lua")),
    ("pop", include_str!("../layers/pop.lua")),
    ("splash", include_str!("../layers/splash.lua")),
];

/// An effect with no layer.
pub const BLANK: &str = include_str!("../layers/blank.lua");

impl Preset {
    pub fn values(self) -> Vec<Value> {
        let (Is(lua) | Offer(lua)) = self;
        literals(lua)
    }
}

/// The setting for a function or a property.
pub fn find(function: &str) -> Option<&'static Setting> {
    [LAYER, SCENE, SOURCE, COLLIDER].into_iter().flatten().find(|own| own.function == function)
}

/// What a call is made with, when it is added.
pub fn arguments(function: &str) -> Vec<Value> {
    find(function).map_or(Vec::new(), |setting| setting.preset.values())
}

/// What holds for an optional parameter that is left out.
pub fn optional(function: &str, parameter: &str) -> Preset {
    match (function, parameter) {
        ("Rotation3f" | "Spin3f", "dev") => Is("{ 0, 0, 0 }"),
        (_, "dev" | "var1" | "var2" | "var3") | ("NewSeek", "radius") => Is("0"),
        ("NewExplosion", "epsilon") | ("Bloom", "radius") => Is("1"),
        (_, "epsilon") => Is("0.001"),
        (_, "max_radius") => Offer("5"),
        ("NewTurbulence", "speed") => Is("0.5"),
        ("Erode", "softness") => Is("0.05"),
        ("Erode", "edge_color") => Offer("{ 2, 0.8, 0.2 }"),
        ("Sprite", "stretch") => Offer("0.05"),
        ("Trail", "width") => Offer("0.1"),
        ("LookAt", "up") => Is("{ 0, 1, 0 }"),
        ("Perspective", "near") => Is("0.1"),
        ("Perspective", "far") => Is("1000"),
        _ => Is("nil"),
    }
}

/// Where a control stops, since the engine would refuse more.
pub fn range(function: &str, name: &str) -> (Option<f64>, Option<f64>) {
    match (function, name) {
        (_, "friction" | "resilience" | "amount") | ("Gloss", _) => (Some(0.0), Some(1.0)),
        (_, "spread") => (Some(0.0), Some(180.0)),
        (_, "fov_y") => (Some(1.0), Some(179.0)),
        (_, "stops") => (Some(-64.0), Some(64.0)),
        (_, "samples" | "cells") => (Some(1.0), None),
        (_, "mass" | "scale" | "period" | "near" | "far" | "height" | "spacing") => {
            (Some(0.01), None)
        }
        ("Lifetimef" | "Duration" | "Loop", "s") => (Some(0.02), None),
        ("Bloom" | "Softness" | "Trail" | "Light" | "Prewarm" | "SizeOverLife", _) => {
            (Some(0.0), None)
        }
        ("PositionDev" | "VelocityDev" | "RGBADev", _) => (Some(0.0), None),
        (_, "dev" | "speed_dev" | "size" | "rate" | "inner" | "outer" | "radius" | "drag") => {
            (Some(0.0), None)
        }
        (_, "start" | "stop" | "bursts" | "count" | "cutoff" | "epsilon" | "max_radius") => {
            (Some(0.0), None)
        }
        (_, "stretch" | "density" | "per_distance" | "rate_curve" | "age") => (Some(0.0), None),
        _ => (None, None),
    }
}
