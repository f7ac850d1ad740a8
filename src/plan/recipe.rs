//! All that a program is compiled for.

use std::sync::Arc;

use super::lights::TILES;
use crate::base::curve::INTERVALS;
use crate::base::fingerprint::fingerprint;
use crate::frame::Shader;

/// The most squares that a map of the sun's shadow has.
pub const MOST_LEVELS: usize = 6;

/// The switches that a material needs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ShaderFeatures {
    pub linear: bool,
    pub rich: bool,
    pub scrolls: bool,
    pub erodes: bool,
    pub distorts: bool,
    pub distorts_by_color: bool,
    /// It writes depth, but not where it is clear.
    pub carves: bool,
    pub culls: bool,
    /// It takes light, from the scene's own lights, and some of those are points.
    pub lit: bool,
    pub scene_lights: bool,
    pub point_lights: bool,
    pub glossy: bool,
    /// It needs the depth of the frame's solids, and of the game's.
    pub depths: [bool; 2],
    pub fine_depth: bool,
    pub inputs: bool,
    pub fog: bool,
    pub holdout: bool,
    /// It takes the shadows of solids, and those of what is translucent.
    pub shadows: [bool; 2],
    /// It is drawn into the map of the second kind.
    pub casts: bool,
    /// 0 for colour, or the number of an export's pass in `common.glsl`.
    pub pass: usize,
}

impl ShaderFeatures {
    #[cfg(feature = "render")]
    pub fn without_smoke_shadows(self) -> Self {
        Self { shadows: [self.shadows[0], false], ..self }
    }

    pub fn switches(self) -> [(&'static str, bool); 21] {
        [
            ("LINEAR", self.linear),
            ("RICH", self.rich),
            ("SCROLLS", self.scrolls),
            ("ERODES", self.erodes),
            ("DISTORTS", self.distorts),
            ("LIT", self.lit),
            ("SCENE_LIGHTS", self.scene_lights),
            ("POINT_LIGHTS", self.point_lights),
            ("GLOSSY", self.glossy),
            ("OWN_DEPTH", self.depths[0]),
            ("GAME_DEPTH", self.depths[1]),
            ("FINE_DEPTH", self.fine_depth),
            ("INPUTS", self.inputs),
            ("FOG", self.fog),
            ("HOLDOUT", self.holdout),
            ("SOLID_SHADOWS", self.shadows[0]),
            ("SMOKE_SHADOWS", self.shadows[1]),
            ("CASTS", self.casts),
            ("BY_COLOR", self.distorts_by_color),
            ("CARVES", self.carves),
            ("CULLS", self.culls),
        ]
    }
}

/// What a program for quads is compiled for. Leaving out what a call does not need matters in
/// software.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ProgramVariant {
    pub images: usize,
    pub points: bool,
    /// There are streaks, flat sprites or ribbons, and not only billboards.
    pub general: bool,
    pub flipbook: bool,
    /// Cells fade into the next.
    pub blends: bool,
    /// There are sprites with a scale, a pivot or a tilt.
    pub shaped: bool,
    /// Some are additive or premultiplied, among those that are blended by alpha.
    pub mixed: bool,
    /// The only texture is the built-in glow, which is quicker to compute than to look up.
    pub glow: bool,
    /// Whether each four channels after the first four may have columns.
    pub columns: [bool; 4],
    pub curves: bool,
    /// All are decals.
    pub decal: bool,
    /// They are the balls of a liquid's surface, in one of the first two steps.
    pub balls: Option<LiquidStep>,
}

/// The steps in which a liquid's surface is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "a plan has a liquid as sprites"))]
pub enum LiquidStep {
    /// Its depth and colour, and then how much lies behind that.
    Front,
    Thickness,
    /// How far it shifts what is behind it.
    Shift,
    /// Its colour in the picture, and the depth of the part that hides all behind it.
    Shade,
    Solid,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Geometry {
    Quads(ProgramVariant),
    /// `only_solid` is set where some pixels of a mesh are solid and others are not, and says which
    /// to draw.
    Mesh {
        textured: bool,
        flipbook: bool,
        cutout: bool,
        has_faces: bool,
        only_solid: Option<bool>,
    },
    Volume {
        is_flat: bool,
        is_detailed: bool,
    },
    #[cfg_attr(
        not(feature = "render"),
        expect(dead_code, reason = "a plan has a liquid as sprites")
    )]
    Liquid(LiquidStep),
}

impl Geometry {
    fn switches(self) -> Vec<(&'static str, bool)> {
        match self {
            Self::Quads(own) => vec![
                ("POINTS", own.points),
                ("GENERAL", own.general),
                ("FLIPBOOK", own.flipbook),
                ("BLENDS", own.blends),
                ("SHAPED", own.shaped),
                ("MIXED", own.mixed),
                ("GLOW", own.glow),
                ("COLUMNS_1", own.columns[0]),
                ("COLUMNS_2", own.columns[1]),
                ("COLUMNS_3", own.columns[2]),
                ("COLUMNS_4", own.columns[3]),
                ("CURVES", own.curves),
                ("DECAL", own.decal),
                ("BALLS", own.balls.is_some()),
                ("FRONT", own.balls == Some(LiquidStep::Front)),
            ],
            Self::Mesh { textured, flipbook, cutout, has_faces, only_solid } => vec![
                ("TEXTURED", textured),
                ("DECAL", false),
                ("FLIPBOOK", flipbook),
                ("CUTOUT", cutout),
                ("FACES", has_faces),
                ("ONLY_SOLID", only_solid == Some(true)),
                ("ONLY_CLEAR", only_solid == Some(false)),
            ],
            Self::Volume { is_flat, is_detailed } => {
                vec![("DECAL", false), ("FLAT", is_flat), ("DETAILED", is_detailed)]
            }
            Self::Liquid(step) => vec![
                ("DECAL", false),
                ("FRONT", step == LiquidStep::Front),
                ("THICKNESS", step == LiquidStep::Thickness),
                ("SHIFT", step == LiquidStep::Shift),
                ("SOLID", step == LiquidStep::Solid),
            ],
        }
    }
}

/// What a call's program is made from.
#[derive(Clone)]
pub struct Recipe {
    pub(crate) geometry: Geometry,
    pub(crate) features: ShaderFeatures,
    /// The script's own. If that does not compile, take it out and try again.
    pub shader: Option<Arc<Shader>>,
}

impl Recipe {
    /// Equal for those that give the same program.
    pub fn key(&self) -> u64 {
        fingerprint((self.geometry, self.features, self.shader.as_ref().map(|own| own.id)))
    }

    /// Whether its program reads the depth of the solids.
    pub fn reads_depth(&self) -> bool {
        self.features.depths != [false; 2]
    }

    /// Its macros, for tables whose rows have `1 << row_bits` texels.
    pub(super) fn defines(&self, row_bits: u32) -> String {
        let shader = self.shader.as_deref();
        let shapes = shader.is_some_and(|own| own.moves_in_mesh);
        let of_shader = [
            ("SHADED", shader.is_some()),
            ("SURFACE", shader.is_some_and(|own| own.reads.place)),
            ("MOVES", shader.is_some_and(|own| own.vertex_source.is_some()) && !shapes),
            ("SHAPES", shapes),
        ];
        let switches = self.geometry.switches().into_iter().chain(self.features.switches());
        let switches = switches.chain(of_shader).map(|(name, on)| (name, usize::from(on)));
        let images = match self.geometry {
            Geometry::Quads(variant) => variant.images,
            Geometry::Mesh { .. } => 1,
            _ => 0,
        };
        let numbers = [
            ("IMAGES", images),
            ("PASS", self.features.pass),
            ("INTERVALS", INTERVALS),
            ("ROW_BITS", row_bits as usize),
            ("TILES_X", TILES[0]),
            ("TILES_Y", TILES[1]),
            ("LEVELS", MOST_LEVELS),
        ];
        switches
            .chain(numbers)
            .map(|(name, number)| format!("#define DPS_{name} {number}\n"))
            .collect()
    }
}
