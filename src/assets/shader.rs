//! A script's GLSL.

use std::collections::BTreeMap;
use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text::abridged;
use rustc_hash::FxHashSet;

use super::{OVERHEAD, decode};
use crate::base::error::{Error, Result};
use crate::base::property::list_item;
use crate::frame::Shader;
use crate::frame::shader::{MOST_TEXTURES, Traced, Uniforms};
use crate::sim::kernel::Uniform;

/// Only a renderer can compile it, so its other errors come with the first frame that uses it.
pub fn load(
    file: &str,
    bytes: &[u8],
    uniforms: Uniforms,
    budget: &Arc<Budget>,
) -> Result<Arc<Shader>> {
    let (text, _charge) = decode(file, bytes, budget)?;
    // GLSL is ASCII, and some drivers refuse anything else even in a comment.
    let source = text.replace(|c: char| !c.is_ascii() || c == '\0', "?");
    if !source.split("shade").skip(1).any(|rest| rest.trim_start().starts_with('(')) {
        return Err(Error::file(file, "it does not define vec4 shade(Sprite sprite)"));
    }
    Error::check_limit(uniforms.textures.len(), MOST_TEXTURES, "textures in a shader")?;

    let source = declarations(&uniforms, &source)? + &source;
    let charge = budget.reserve(source.len() + OVERHEAD)?;
    Ok(Shader::new(file.into(), source, Traced::default(), uniforms, charge))
}

/// Declares the uniforms that `source` does not.
pub fn declarations(uniforms: &Uniforms, source: &str) -> Result<String> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let declared: FxHashSet<_> = source
        .split("uniform ")
        .skip(1)
        .flat_map(|rest| rest.split(';').next().unwrap_or_default().split(|c| !is_in_word(c)))
        .collect();
    let numbers = uniforms.numbers.iter().map(|([_, name], uniform)| {
        (
            name,
            match uniform {
                Uniform::Number(_) => "float",
                Uniform::Flag(_) => "bool",
                Uniform::Vector(_) => "vec3",
                Uniform::Color(_) => "vec4",
            },
        )
    });
    let all = numbers.chain(uniforms.textures.iter().map(|(name, _)| (name, "sampler2D")));
    // The items of a list are one array.
    let mut arrays = BTreeMap::new();
    let mut text = String::new();
    for (whole, kind) in all {
        let (name, index) =
            list_item(whole).map_or((&whole[..], None), |(name, index)| (name, Some(index)));
        if !name.chars().all(is_in_word) {
            return Err(Error::invalid(
                "uniforms",
                "names of letters, digits and _",
                format!("{:?}", abridged(name)),
            ));
        }
        match index {
            _ if declared.contains(name) => {}
            Some(index) => _ = arrays.insert(name, (kind, index + 1)),
            None => text += &format!("uniform {kind} {name}; "),
        }
    }
    arrays
        .iter()
        .for_each(|(name, (kind, count))| text += &format!("uniform {kind} {name}[{count}]; "));
    Ok(if text.is_empty() { text } else { text + "\n#line 1\n" })
}
