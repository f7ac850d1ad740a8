//! A script's GLSL.

use std::sync::Arc;

use super::{OVERHEAD, decode};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::frame::Shader;

/// Only a renderer can compile it, so its other errors come with the first frame that uses it.
pub fn load(file: &str, bytes: &[u8], budget: &Arc<Budget>) -> Result<Arc<Shader>> {
    let (text, _charge) = decode(file, bytes, budget)?;
    // GLSL is ASCII, and some drivers refuse anything else even in a comment.
    let source = text.replace(|c: char| !c.is_ascii() || c == '\0', "?");
    if !source.split("shade").skip(1).any(|rest| rest.trim_start().starts_with('(')) {
        return Err(Error::file(file, "it does not define vec4 shade(Sprite sprite)"));
    }
    let charge = budget.reserve(source.len() + OVERHEAD)?;
    Ok(Shader::new(file.into(), source, charge))
}
