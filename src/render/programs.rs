//! The programs that draw quads and meshes, with and without a script's shader.

use std::rc::Rc;
use std::sync::Arc;

use dps_common::text::{escaped, escaped_name};
use glium::backend::Context;
use glium::index::{NoIndices, PrimitiveType};
use glium::program::ProgramCreationInput;
use glium::uniforms::Uniforms;
use glium::vertex::EmptyVertexAttributes;
use glium::{DrawError, DrawParameters, Program, Surface};
use rustc_hash::FxHashMap;

use super::cache::GpuCache;
use super::error::driver;
use super::levels::MOST_LEVELS;
use super::lights::TILES;
use super::material::ShaderFeatures;
use super::{RenderError, Result, table};
use crate::base::curve::{self, INTERVALS};
use crate::frame::Shader;

/// Where [`curve::GLSL`] finds the curves of sprites.
const CURVE_RECORDS: &str = "uniform sampler2D dps_records;
#define DPS_CURVE(start, index) dps_fetch(dps_records, start + index)
";

/// Lets a script's vertex function have [`curve::GLSL`] too, with its own curves.
const OWN_CURVES: &str = "#undef DPS_CURVE\n#define dps_curve_at dps_own_curve_at\n";

/// Colours are written as they are, so the target's own sRGB encoding stays off.
pub fn program(
    context: &Rc<Context>,
    vertex_shader: &str,
    fragment_shader: &str,
) -> std::result::Result<Program, glium::ProgramCreationError> {
    let version = match context.get_opengl_version().0 {
        glium::Api::Gl => "#version 330 core\n",
        glium::Api::GlEs => {
            "#version 300 es\nprecision highp float;\nprecision highp int;\nprecision highp sampler2D;\n"
        }
    };
    let input = ProgramCreationInput::SourceCode {
        vertex_shader: &[version, vertex_shader].concat(),
        fragment_shader: &[version, fragment_shader].concat(),
        tessellation_control_shader: None,
        tessellation_evaluation_shader: None,
        geometry_shader: None,
        transform_feedback_varyings: None,
        outputs_srgb: true,
        uses_point_size: true,
    };
    Program::new(context, input)
}

/// Runs a program that has `post.vert` for every pixel.
pub fn cover(
    target: &mut impl Surface,
    program: &Program,
    uniforms: &impl Uniforms,
    parameters: &DrawParameters,
) -> Result<()> {
    target
        .draw(
            EmptyVertexAttributes { len: 3 },
            NoIndices(PrimitiveType::TrianglesList),
            program,
            uniforms,
            parameters,
        )
        .map_err(driver)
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
    Liquid(LiquidStep),
}

fn compile(
    context: &Rc<Context>,
    geometry: Geometry,
    features: ShaderFeatures,
    shader: Option<&Arc<Shader>>,
) -> Result<Program> {
    let (own, images, [shared, vertex, fragment]) = match geometry {
        Geometry::Quads(ProgramVariant {
            images,
            points,
            general,
            flipbook,
            blends,
            shaped,
            mixed,
            glow,
            columns,
            curves,
            decal,
            balls,
        }) => (
            vec![
                ("POINTS", points),
                ("GENERAL", general),
                ("FLIPBOOK", flipbook),
                ("BLENDS", blends),
                ("SHAPED", shaped),
                ("MIXED", mixed),
                ("GLOW", glow),
                ("COLUMNS_1", columns[0]),
                ("COLUMNS_2", columns[1]),
                ("COLUMNS_3", columns[2]),
                ("COLUMNS_4", columns[3]),
                ("CURVES", curves),
                ("DECAL", decal),
                ("BALLS", balls.is_some()),
                ("FRONT", balls == Some(LiquidStep::Front)),
            ],
            images,
            [
                include_str!("shaders/quad.glsl"),
                include_str!("shaders/quad.vert"),
                if balls.is_some() {
                    include_str!("shaders/ball.frag")
                } else {
                    include_str!("shaders/quad.frag")
                },
            ],
        ),
        Geometry::Mesh { textured, flipbook, cutout, has_faces, only_solid } => (
            vec![
                ("TEXTURED", textured),
                ("DECAL", false),
                ("FLIPBOOK", flipbook),
                ("CUTOUT", cutout),
                ("FACES", has_faces),
                ("ONLY_SOLID", only_solid == Some(true)),
                ("ONLY_CLEAR", only_solid == Some(false)),
            ],
            1,
            [
                include_str!("shaders/mesh.glsl"),
                include_str!("shaders/mesh.vert"),
                include_str!("shaders/mesh.frag"),
            ],
        ),
        Geometry::Volume { is_flat, is_detailed } => (
            vec![("DECAL", false), ("FLAT", is_flat), ("DETAILED", is_detailed)],
            0,
            [
                include_str!("shaders/screen.glsl"),
                include_str!("shaders/post.vert"),
                include_str!("shaders/volume.frag"),
            ],
        ),
        Geometry::Liquid(step) => (
            vec![
                ("DECAL", false),
                ("FRONT", step == LiquidStep::Front),
                ("THICKNESS", step == LiquidStep::Thickness),
                ("SHIFT", step == LiquidStep::Shift),
                ("SOLID", step == LiquidStep::Solid),
            ],
            0,
            [
                include_str!("shaders/screen.glsl"),
                include_str!("shaders/post.vert"),
                include_str!("shaders/liquid.frag"),
            ],
        ),
    };
    let moves = shader.and_then(|shader| shader.vertex_source.as_ref());
    let shapes = shader.is_some_and(|shader| shader.moves_in_mesh);
    let switches = own
        .into_iter()
        .chain(features.switches())
        .chain([
            ("SHADED", shader.is_some()),
            ("SURFACE", shader.is_some_and(|own| own.reads.place)),
            ("MOVES", moves.is_some() && !shapes),
            ("SHAPES", shapes),
        ])
        .map(|(name, on)| (name, usize::from(on)));
    let numbers = [
        ("IMAGES", images),
        ("PASS", features.pass),
        ("INTERVALS", INTERVALS),
        ("ROW_BITS", table::row_bits(context) as usize),
        ("TILES_X", TILES[0]),
        ("TILES_Y", TILES[1]),
        ("LEVELS", MOST_LEVELS),
    ];
    let defines: String = switches
        .chain(numbers)
        .map(|(name, number)| format!("#define DPS_{name} {number}\n"))
        .collect();
    let libraries = concat!(
        include_str!("shaders/color.glsl"),
        include_str!("shaders/common.glsl"),
        include_str!("shaders/light.glsl")
    );
    let header = |way: &str| format!("#define DPS_VARYING {way}\n{defines}{libraries}{shared}");
    let custom = shader.map_or(String::new(), |shader| {
        format!("#line 1\n{}\n", shader.source.replace("#version", "// version"))
    });
    let mut vertex =
        header("out") + CURVE_RECORDS + curve::GLSL + include_str!("shaders/move.glsl") + vertex;
    if let Some(source) = moves {
        vertex = vertex + OWN_CURVES + source;
    }
    let fragment = header("in")
        + concat!(
            include_str!("shaders/shadow.glsl"),
            include_str!("shaders/surface.glsl"),
            include_str!("shaders/material.glsl")
        )
        + fragment
        + &custom;
    program(context, &vertex, &fragment).map_err(|error| match shader {
        Some(shader) => RenderError::Shader(shader_message(
            &escaped_name(&shader.file),
            &escaped(error.to_string()),
        )),
        None => driver(error),
    })
}

type Compiled = FxHashMap<(Geometry, ShaderFeatures), Result<Program>>;

/// Each is compiled when it is first needed.
#[derive(Default)]
pub struct GlPrograms {
    plain: Compiled,
    shaded: GpuCache<Shader, Compiled>,
    broken: Option<RenderError>,
}

impl GlPrograms {
    /// Draws with a program. If the script's shader does not compile, it does without.
    pub fn draw(
        &mut self,
        context: &Rc<Context>,
        geometry: Geometry,
        features: ShaderFeatures,
        shader: Option<&Arc<Shader>>,
        draw: impl FnOnce(&Program) -> std::result::Result<(), DrawError>,
    ) -> Result<()> {
        let key = (geometry, features);
        let shaded = shader
            .map(|shader| self.shaded.ensure(shader.id, shader, || Ok(Compiled::default())))
            .transpose()?;
        let shaded = shaded.map(|programs| {
            &*programs.entry(key).or_insert_with(|| compile(context, geometry, features, shader))
        });
        self.broken = self.broken.take().or_else(|| shaded?.as_ref().err().cloned());
        let program = shaded.filter(|program| program.is_ok());
        let program = program.unwrap_or_else(|| {
            self.plain.entry(key).or_insert_with(|| compile(context, geometry, features, None))
        });
        match (draw(program.as_ref().map_err(Clone::clone)?), shader) {
            (Err(DrawError::UniformTypeMismatch { name, .. }), Some(shader)) => {
                let file = escaped_name(&shader.file);
                self.broken.get_or_insert(RenderError::Shader(format!(
                    "{file}: the uniform {name} is declared with another type than its value has"
                )));
                Ok(())
            }
            (drawn, _) => drawn.map_err(driver),
        }
    }

    /// Ends the frame, and reports a shader that it had to do without.
    pub fn finish(&mut self) -> Result<()> {
        self.shaded.sweep();
        self.broken.take().map_or(Ok(()), Err)
    }
}

/// Puts the file's name where drivers put the number of the source: `0:12(3)` or `0(12)`.
fn shader_message(file: &str, log: &str) -> String {
    let starts = ["0:", "0("].into_iter().filter_map(|mark| log.find(mark)).min();
    let line =
        starts.map(|at| log[at + 2..].chars().take_while(char::is_ascii_digit).collect::<String>());
    let place =
        line.filter(|line| !line.is_empty()).map_or(file.into(), |line| format!("{file}:{line}"));
    format!(
        "{place}: the shader does not compile: {}",
        log.split_once("shader: ").map_or(log, |(_, log)| log).trim()
    )
}
