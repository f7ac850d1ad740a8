//! An effect as plain data, in seconds and degrees, with Y up and angles anticlockwise.

use glam::DVec3;

use super::values::{Interval, Keys, ValueTrack};

pub const MOST_EMITTERS: usize = 200;
pub const MOST_PARTICLES: f64 = 1e6;
pub const SHORTEST_LIFE: f64 = 0.001;

#[derive(Debug)]
pub struct ForeignEffect {
    /// What made the file.
    pub tool: &'static str,
    /// It is in the XY plane, in pixels, and is drawn in order.
    pub is_flat: bool,
    pub prewarm: f64,
    pub emitters: Vec<ForeignEmitter>,
}

#[derive(Debug, Default)]
pub struct ForeignEmitter {
    pub name: String,
    pub capacity: Option<f64>,
    pub timeline: ForeignTimeline,
    /// Over the timeline's cycle.
    pub lifetime: ValueTrack,
    /// One draw of it serves all the births of a cycle.
    pub shares_lifetime: bool,
    /// At birth, over the cycle. It has moved for so long already.
    pub age: ValueTrack,
    pub center: DVec3,
    pub place: BirthPlace,
    /// Added to the place, along X and Y.
    pub offset: [Interval; 2],
    pub motion: ForeignMotion,
    pub look: ForeignLook,
    /// Its particles move with it, which a game chooses when it spawns the effect.
    pub is_attached: bool,
}

#[derive(Debug, Default)]
pub struct ForeignTimeline {
    /// Births a second, over the cycle. It is drawn for each cycle.
    pub rate: ValueTrack,
    pub start: f64,
    pub stop: Option<f64>,
    pub period: Option<f64>,
    /// Times and counts, in each cycle.
    pub bursts: Vec<(f64, f64)>,
    /// So many are born at the start of the first cycle alone.
    pub opening: f64,
    /// The seconds from `start` that its curves take.
    pub cycle: f64,
}

/// Where particles are born, round the centre.
#[derive(Debug)]
pub enum BirthPlace {
    /// Up to three half axes. With none it is a point.
    Box(Vec<DVec3>),
    /// With no `is_surface`, the distance from the centre is even. `is_circle` keeps the direction
    /// in the XY plane.
    Ball {
        radius: f64,
        is_surface: bool,
        is_circle: bool,
    },
    Ring {
        axis: DVec3,
        height: f64,
        inner: f64,
        outer: f64,
    },
    /// The opaque pixels of a picture, from its bottom left corner along two sides.
    Pixels {
        picture: PictureFile,
        corner: DVec3,
        sides: [DVec3; 2],
    },
    /// A figure whose width and height change over the cycle.
    Figure(EmitterFigure, [ValueTrack; 2]),
}

impl Default for BirthPlace {
    fn default() -> Self {
        Self::Box(Vec::new())
    }
}

impl BirthPlace {
    pub fn box_of(axes: impl IntoIterator<Item = DVec3>) -> Self {
        Self::Box(axes.into_iter().filter(|axis| axis.length() > 1e-4).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EmitterFigure {
    Rectangle,
    /// From the centre to the width and height.
    Line,
    Ellipse,
    /// Of an ellipse, between these angles. With `true`, particles head outward.
    Rim(Interval, bool),
}

#[derive(Debug)]
pub enum ForeignMotion {
    Forces(LaunchRule, Box<Forces>),
    /// The place is the centre minus the radius at the phase, which turns by so many degrees a
    /// second.
    Orbit {
        radius: ValueTrack,
        phase: Interval,
        turn: Interval,
    },
    /// With no inertia: the velocity is the speed at the angle, plus the drift.
    Steered {
        speed: ValueTrack,
        angle: ValueTrack,
        drift: [ValueTrack; 2],
    },
}

impl Default for ForeignMotion {
    fn default() -> Self {
        Self::Forces(
            LaunchRule::Fan { speed: Interval::ZERO, angle: Interval::ZERO },
            Box::default(),
        )
    }
}

#[derive(Debug)]
pub enum LaunchRule {
    /// In the XY plane.
    Fan { speed: Interval, angle: Interval },
    /// Along the first axis, turned by up to so many degrees toward each of the others.
    Patch { speed: Interval, axes: [DVec3; 3], spread: [f64; 2] },
}

/// It turns a velocity toward the direction of a noise.
#[derive(Debug)]
pub struct Steering {
    /// The noise's cells in a unit.
    pub frequency: f64,
    /// The cells by which it moves in a second.
    pub drift: DVec3,
    /// Of the way there, in each step.
    pub share: f64,
    /// The factor on the speed along each axis, once it is there.
    pub gain: DVec3,
}

/// Accelerations, none of which weakens with distance.
#[derive(Debug, Default)]
pub struct Forces {
    pub gravity: DVec3,
    /// Along the velocity.
    pub linear: ValueTrack,
    pub radial: ValueTrack,
    /// Round `axis`, by the right-hand rule.
    pub tangential: ValueTrack,
    pub axis: DVec3,
    /// Taken off the speed.
    pub friction: ValueTrack,
    /// That is multiplied by the square of the speed.
    pub is_drag: bool,
    /// Degrees a second round the centre, which the velocity knows nothing of.
    pub orbit: ValueTrack,
    pub turbulence: Option<Steering>,
}

#[derive(Clone, Debug)]
pub struct PictureFile {
    pub file: String,
    pub size: [u32; 2],
}

#[derive(Debug, Default)]
pub enum ForeignTexture {
    /// It stands in for one that is missing.
    #[default]
    Glow,
    Square,
    File(PictureFile),
}

#[derive(Debug, Default)]
pub enum ForeignShape {
    #[default]
    Billboard,
    /// In the XY plane.
    Upright,
    /// In the XZ plane.
    Lying,
    /// Of width 1.
    Sphere,
    Cube,
    Cylinder,
    /// In a file of this name.
    Model(String),
}

#[derive(Debug, Default, PartialEq)]
pub enum Heading {
    #[default]
    None,
    /// The angle that it is launched or steered at is added to its rotation.
    Launch,
    /// Its Y axis is along its velocity, or if it is flat, against that.
    Velocity,
}

#[derive(Debug)]
pub struct ForeignLook {
    pub texture: ForeignTexture,
    pub is_sharp: bool,
    /// Of a mesh. Sprites never take light.
    pub is_unlit: bool,
    /// Columns and rows.
    pub cells: [u32; 2],
    /// Counted in cells. With `None` they play once over the life.
    pub frame: Option<ValueTrack>,
    pub repeats_frames: bool,
    pub shape: ForeignShape,
    /// The name of one of dps's.
    pub blend: &'static str,
    pub softness: f64,
    /// The width.
    pub size: ValueTrack,
    /// Unless it is the width times `aspect.y`.
    pub height: Option<ValueTrack>,
    pub aspect: DVec3,
    /// Multiplies each side over the life.
    pub stretch: Option<[Keys; 3]>,
    /// The point of a sprite that is at the particle, in widths and heights from its centre.
    pub pivot: [f64; 2],
    pub rotation: ValueTrack,
    /// Times the age, this is added to the rotation.
    pub spin: ValueTrack,
    pub heading: Heading,
    pub color: [ValueTrack; 4],
    /// Each draw of a size or a colour is kept in range, and not only what lies between them.
    pub clamps_draws: bool,
    /// A colour from anywhere along this multiplies it.
    pub palette: Option<[Keys; 4]>,
    /// In turns.
    pub hue: ValueTrack,
}

impl Default for ForeignLook {
    fn default() -> Self {
        let size = ValueTrack::fixed(1.0);
        let color = [1.0; 4].map(ValueTrack::fixed);
        Self {
            texture: Default::default(),
            is_sharp: Default::default(),
            is_unlit: Default::default(),
            cells: [1, 1],
            frame: Default::default(),
            repeats_frames: Default::default(),
            shape: Default::default(),
            blend: "ALPHA",
            softness: 0.0,
            size,
            height: Default::default(),
            pivot: [0.0; 2],
            aspect: DVec3::ONE,
            stretch: None,
            rotation: Default::default(),
            spin: Default::default(),
            heading: Default::default(),
            color,
            clamps_draws: Default::default(),
            palette: Default::default(),
            hue: Default::default(),
        }
    }
}

/// A name from a file as small letters, digits and underscores, which is safe as a file's name and
/// within a Lua string.
pub fn slug(name: &str, fallback: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        fallback.into()
    } else {
        words.join("_").to_ascii_lowercase().chars().take(40).collect()
    }
}

/// A name, and then the same with each number from 2, to find one that is free.
pub fn numbered(stem: &str) -> impl Iterator<Item = String> {
    std::iter::once(stem.to_owned()).chain((2..).map(move |copy| format!("{stem}_{copy}")))
}
