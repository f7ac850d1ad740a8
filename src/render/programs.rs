//! The programs that draw quads, with and without a script's shader.

use std::rc::Rc;
use std::sync::Arc;

use glium::Program;
use glium::backend::Context;

use super::{RenderError, Result, driver, program, table};
use crate::base::curve::INTERVALS;
use crate::base::text::{escaped, escaped_name};
use crate::frame::Shader;

/// What a program is compiled for. Leaving out what a call does not need matters in software.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub images: usize,
    pub points: bool,
    /// There are streaks, flat sprites or ribbons, and not only billboards.
    pub general: bool,
    pub soft: bool,
    pub flipbook: bool,
    /// Cells fade into the next.
    pub blends: bool,
    /// There are sprites with a scale, a pivot or a tilt.
    pub shaped: bool,
    /// The only texture is the built-in glow, which is quicker to compute than to look up.
    pub glow: bool,
    /// Whether each four channels after the first four may have columns.
    pub columns: [bool; 4],
    pub curves: bool,
}

pub fn compile(
    context: &Rc<Context>,
    variant: Variant,
    shader: Option<&Arc<Shader>>,
) -> Result<Program> {
    let Variant { images, points, general, soft, flipbook, blends, shaped, glow, columns, curves } =
        variant;
    let switches = [
        ("POINTS", points),
        ("GENERAL", general),
        ("SOFT", soft),
        ("FLIPBOOK", flipbook),
        ("GLOW", glow),
        ("COLUMNS_1", columns[0]),
        ("COLUMNS_2", columns[1]),
        ("COLUMNS_3", columns[2]),
        ("COLUMNS_4", columns[3]),
        ("BLENDS", blends),
        ("SHAPED", shaped),
        ("CURVES", curves),
        ("SHADED", shader.is_some()),
    ];
    let defines: String = switches
        .iter()
        .map(|(name, on)| format!("#define DPS_{name} {}\n", u8::from(*on)))
        .collect();
    let row_bits = table::row_bits(context);
    let header = |way: &str| {
        format!(
            "#version 330 core\n#define DPS_IMAGES {images}\n#define DPS_VARYING {way}\n\
             #define DPS_INTERVALS {INTERVALS}\n#define DPS_ROW_BITS {row_bits}\n{defines}{}",
            include_str!("shaders/quad.glsl")
        )
    };
    let custom = shader.map_or(String::new(), |shader| {
        format!("#line 1\n{}\n", shader.source.replace("#version", "// version"))
    });
    let (vertex, fragment) = (
        header("out") + include_str!("shaders/quad.vert"),
        header("in") + include_str!("shaders/quad.frag") + &custom,
    );
    program(context, &vertex, &fragment).map_err(|error| match shader {
        Some(shader) => RenderError::Shader(shader_message(
            &escaped_name(&shader.file),
            &escaped(error.to_string()),
        )),
        None => driver(error),
    })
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
