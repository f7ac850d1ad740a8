//! An effect as plain data, in seconds and degrees, with Y up and angles anticlockwise.

use glam::DVec3;

use super::values::{Keys, Span, Track};

pub const MOST_EMITTERS: usize = 200;
pub const MOST_PARTICLES: f64 = 1e6;
pub const SHORTEST_LIFE: f64 = 0.001;

#[derive(Debug)]
pub struct Effect {
    /// What made the file.
    pub tool: &'static str,
    /// It is in the XY plane, in pixels, and is drawn in order.
    pub is_flat: bool,
    pub prewarm: f64,
    pub emitters: Vec<Emitter>,
}

#[derive(Debug, Default)]
pub struct Emitter {
    pub name: String,
    pub capacity: Option<f64>,
    pub timeline: Timeline,
    /// Over the timeline's cycle.
    pub lifetime: Track,
    /// One draw of it serves all the births of a cycle.
    pub shares_lifetime: bool,
    /// At birth, over the cycle. It has moved for so long already.
    pub age: Track,
    pub center: DVec3,
    pub place: Place,
    /// Added to the place, along X and Y.
    pub offset: [Span; 2],
    pub motion: Motion,
    pub look: Look,
    /// Its particles move with it, which a game chooses when it spawns the effect.
    pub is_attached: bool,
}

#[derive(Debug, Default)]
pub struct Timeline {
    /// Births a second, over the cycle. It is drawn for each cycle.
    pub rate: Track,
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
pub enum Place {
    /// Up to three half axes. With none it is a point.
    Box(Vec<DVec3>),
    /// With no `is_surface`, the distance from the centre is even. `is_circle` keeps the direction in the XY plane.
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
        picture: Picture,
        corner: DVec3,
        sides: [DVec3; 2],
    },
    /// A figure whose width and height change over the cycle.
    Figure(Figure, [Track; 2]),
}

impl Default for Place {
    fn default() -> Self {
        Self::Box(Vec::new())
    }
}

impl Place {
    pub fn box_of(axes: impl IntoIterator<Item = DVec3>) -> Self {
        Self::Box(axes.into_iter().filter(|axis| axis.length() > 1e-4).collect())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Rectangle,
    /// From the centre to the width and height.
    Line,
    Ellipse,
    /// Of an ellipse, between these angles. With `true`, particles head outward.
    Rim(Span, bool),
}

#[derive(Debug)]
pub enum Motion {
    Forces(Launch, Box<Forces>),
    /// The place is the centre minus the radius at the phase, which turns by so many degrees a second.
    Orbit {
        radius: Track,
        phase: Span,
        turn: Span,
    },
    /// With no inertia: the velocity is the speed at the angle, plus the drift.
    Steered {
        speed: Track,
        angle: Track,
        drift: [Track; 2],
    },
}

impl Default for Motion {
    fn default() -> Self {
        Self::Forces(Launch::Fan { speed: Span::ZERO, angle: Span::ZERO }, Box::default())
    }
}

#[derive(Debug)]
pub enum Launch {
    /// In the XY plane.
    Fan { speed: Span, angle: Span },
    /// Along the first axis, turned by up to so many degrees toward each of the others.
    Patch { speed: Span, axes: [DVec3; 3], spread: [f64; 2] },
}

/// Accelerations, none of which weakens with distance.
#[derive(Debug, Default)]
pub struct Forces {
    pub gravity: DVec3,
    /// Along the velocity.
    pub linear: Track,
    pub radial: Track,
    /// Round `axis`, by the right-hand rule.
    pub tangential: Track,
    pub axis: DVec3,
    /// Taken off the speed.
    pub friction: Track,
    /// That is multiplied by the square of the speed.
    pub is_drag: bool,
    /// Degrees a second round the centre, which the velocity knows nothing of.
    pub orbit: Track,
    /// The magnitude, and the size of the eddies.
    pub turbulence: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct Picture {
    pub file: String,
    pub size: [u32; 2],
}

#[derive(Debug, Default)]
pub enum Texture {
    /// It stands in for one that is missing.
    #[default]
    Glow,
    Square,
    File(Picture),
}

#[derive(Debug, Default)]
pub enum Shape {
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
pub struct Look {
    pub texture: Texture,
    pub is_sharp: bool,
    /// Columns and rows.
    pub cells: [u32; 2],
    /// Counted in cells. With `None` they play once over the life.
    pub frame: Option<Track>,
    pub repeats_frames: bool,
    pub shape: Shape,
    /// The name of one of dps's.
    pub blend: &'static str,
    pub softness: f64,
    /// The width.
    pub size: Track,
    /// Unless it is the width times `aspect.y`.
    pub height: Option<Track>,
    pub aspect: DVec3,
    /// Multiplies each side over the life.
    pub stretch: Option<[Keys; 3]>,
    /// The point of a sprite that is at the particle, in widths and heights from its centre.
    pub pivot: [f64; 2],
    pub rotation: Track,
    /// Times the age, this is added to the rotation.
    pub spin: Track,
    pub heading: Heading,
    pub color: [Track; 4],
    /// Each draw of a size or a colour is kept in range, and not only what lies between them.
    pub clamps_draws: bool,
    /// A colour from anywhere along this multiplies it.
    pub palette: Option<[Keys; 4]>,
    /// In turns.
    pub hue: Track,
}

impl Default for Look {
    fn default() -> Self {
        let (
            texture,
            is_sharp,
            frame,
            repeats_frames,
            shape,
            height,
            rotation,
            spin,
            heading,
            clamps_draws,
            palette,
            hue,
        ) = Default::default();
        let (size, color) = (Track::fixed(1.0), [1.0; 4].map(Track::fixed));
        Self {
            texture,
            is_sharp,
            cells: [1, 1],
            frame,
            repeats_frames,
            shape,
            blend: "ALPHA",
            softness: 0.0,
            size,
            height,
            pivot: [0.0; 2],
            aspect: DVec3::ONE,
            stretch: None,
            rotation,
            spin,
            heading,
            color,
            clamps_draws,
            palette,
            hue,
        }
    }
}

/// A name from a file as small letters, digits and underscores, which is safe as a file's name and within a Lua string.
pub fn slug(name: &str, fallback: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        fallback.into()
    } else {
        words.join("_").to_ascii_lowercase().chars().take(40).collect()
    }
}
