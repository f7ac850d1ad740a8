//! A program as GLSL 3.30, which is also GLSL ES 3.00.

use super::recipe::{Geometry, Recipe};
use super::records::ROW_BITS;
use crate::base::curve;

/// Converts between sRGB and linear light.
pub const COLOR: &str = include_str!("shaders/color.glsl");
/// The vertex stage of a triangle that covers the picture.
pub const COVER: &str = include_str!("shaders/post.vert");

/// Where [`curve::GLSL`] finds the curves of sprites.
const CURVE_RECORDS: &str = "uniform sampler2D dps_records;
#define DPS_CURVE(start, index) dps_fetch(dps_records, start + index)
";

/// Lets a script's vertex function have [`curve::GLSL`] too, with its own curves.
const OWN_CURVES: &str = "#undef DPS_CURVE\n#define dps_curve_at dps_own_curve_at\n";

/// What its two stages share, and then each of those.
fn parts(geometry: Geometry) -> [&'static str; 3] {
    const SCREEN: &str = include_str!("shaders/screen.glsl");
    match geometry {
        Geometry::Quads(variant) => [
            include_str!("shaders/quad.glsl"),
            include_str!("shaders/quad.vert"),
            match variant.balls {
                Some(_) => include_str!("shaders/ball.frag"),
                None => include_str!("shaders/quad.frag"),
            },
        ],
        Geometry::Mesh { .. } => [
            include_str!("shaders/mesh.glsl"),
            include_str!("shaders/mesh.vert"),
            include_str!("shaders/mesh.frag"),
        ],
        Geometry::Volume { .. } => [SCREEN, COVER, include_str!("shaders/volume.frag")],
        Geometry::Liquid(_) => [SCREEN, COVER, include_str!("shaders/liquid.frag")],
    }
}

/// The vertex stage and the fragment stage, with no line for the version.
pub fn stages(recipe: &Recipe, row_bits: u32) -> [String; 2] {
    let [shared, vertex, fragment] = parts(recipe.geometry);
    let defines = recipe.defines(row_bits);
    let libraries =
        concat!(include_str!("shaders/common.glsl"), include_str!("shaders/light.glsl"));
    let header =
        |way: &str| format!("#define DPS_VARYING {way}\n{defines}{COLOR}{libraries}{shared}");
    let mut vertex =
        header("out") + CURVE_RECORDS + curve::GLSL + include_str!("shaders/move.glsl") + vertex;
    let mut fragment = header("in")
        + include_str!("shaders/shadow.glsl")
        + include_str!("shaders/surface.glsl")
        + include_str!("shaders/material.glsl")
        + fragment;
    if let Some(shader) = &recipe.shader {
        fragment += &format!("#line 1\n{}\n", shader.source.replace("#version", "// version"));
        if let Some(source) = &shader.vertex_source {
            vertex = vertex + OWN_CURVES + source;
        }
    }
    [vertex, fragment]
}

impl Recipe {
    /// Its vertex stage and its fragment stage, which lack only a version and the precisions.
    ///
    /// Beside a call's uniforms and the tables, set `dps_view`, `dps_projection`, `dps_near`, and in
    /// pixels `dps_viewport` and `dps_origin`. If it reads depth, give that as `dps_game_depth`, with
    /// the factor and the term from there to clip space as `dps_depth_to_clip`, and the value for no
    /// solid as `dps_no_depth`. What distorts writes its shift, in shares of the picture's height.
    pub fn glsl(&self) -> [String; 2] {
        stages(self, ROW_BITS).map(|stage| format!("#define DPS_COPY_TABLE\n{stage}"))
    }
}
