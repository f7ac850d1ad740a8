//! Other tools' effects, as Lua scripts.
//!
//! `designer` (with `pex` and `plist`), `libgdx` and `godot` each read a format into one `model`,
//! whose numbers are `values`. They get their `images` and other files through a `reader`. The
//! `writer` turns the model into Lua, with a camera from `framing`.

mod designer;
mod framing;
mod godot;
mod images;
mod libgdx;
mod model;
mod pex;
mod plist;
mod reader;
#[cfg(test)]
mod tests;
mod values;
mod writer;

use dps_common::budget::{Budget, MIB, Overrun};

use self::reader::Reader;
pub use self::reader::Surroundings;

/// Of an effect's file, and of each that it refers to.
const LARGEST_FILE: usize = 32 * MIB;

/// Why a file was not imported.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{file}: {cause}")]
    File { file: String, cause: String },
    #[error(transparent)]
    Overrun(#[from] Overrun),
}

pub struct Imported {
    pub script: String,
    /// PNG files and models, by name.
    pub textures: Vec<(String, Vec<u8>)>,
    /// What could not be carried over.
    pub warnings: Vec<String>,
}

/// `name` says what format it has. Of a scene, `node` takes only the particle node with that name
/// or path.
pub fn convert(
    name: &str,
    bytes: &[u8],
    node: Option<&str>,
    surroundings: &dyn Surroundings,
    budget: &Budget,
) -> Result<Imported, ImportError> {
    let mut reader = Reader::new(surroundings, budget);
    let effect = match &*name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase() {
        _ if bytes.len() > LARGEST_FILE => {
            Err(format!("it is larger than the limit of {} MiB", LARGEST_FILE / MIB))
        }
        "tscn" => godot::read(bytes, node, &mut reader),
        "pex" | "plist" | "p" if node.is_some() => Err("only a Godot scene has nodes".into()),
        "pex" => pex::read(bytes, &mut reader),
        "plist" => plist::read(bytes, &mut reader),
        "p" => libgdx::read(bytes, &mut reader),
        _ => Err("only .pex, .plist, .p and .tscn files can be imported".into()),
    };
    budget.check()?;
    let effect = effect.map_err(|cause| ImportError::File { file: name.into(), cause })?;
    let (textures, warnings) = reader.finish();
    Ok(Imported {
        script: writer::script(&effect, name.rsplit(['/', '\\']).next().unwrap_or(name), &warnings),
        textures,
        warnings,
    })
}
