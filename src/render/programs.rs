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
use super::{RenderError, Result, table};
use crate::frame::Shader;
use crate::plan::glsl;
use crate::plan::recipe::{Geometry, Recipe, ShaderFeatures};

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
) -> std::result::Result<(), DrawError> {
    let triangle = NoIndices(PrimitiveType::TrianglesList);
    target.draw(EmptyVertexAttributes { len: 3 }, triangle, program, uniforms, parameters)
}

fn compile(
    context: &Rc<Context>,
    geometry: Geometry,
    features: ShaderFeatures,
    shader: Option<&Arc<Shader>>,
) -> Result<Program> {
    let recipe = Recipe { geometry, features, shader: shader.cloned() };
    let [vertex, fragment] = glsl::stages(&recipe, table::row_bits(context));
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
