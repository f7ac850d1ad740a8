//! Other tools' effects, as Lua scripts.
//!
//! `designer` (with `pex` and `plist`), `libgdx` and `godot` each read a format into one `model`,
//! whose numbers are `values`. They get their `images` and other files through a `reader`. The
//! `writer` turns the model into Lua, with a camera from `framing`.
//!
//! `effekseer` and `quarks` have trees, so they become `parts`, with their meshes as `glb`.

mod designer;
mod effekseer;
mod framing;
mod glb;
mod godot;
mod images;
mod libgdx;
mod model;
mod parts;
mod pex;
mod plist;
mod quarks;
mod reader;
#[cfg(test)]
mod tests;
mod values;
mod writer;

use dps_common::budget::{Budget, MIB, Overrun};

use self::model::ForeignEffect;
use self::parts::PartsEffect;
pub use self::reader::Surroundings;
use self::reader::{Reader, file_name, quoted};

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

enum Translation {
    Emitters(ForeignEffect),
    /// With the tool that it is of.
    Parts(&'static str, PartsEffect),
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
        "tscn" => godot::read(bytes, node, &mut reader).map(Translation::Emitters),
        _ if node.is_some() => Err("only a Godot scene has nodes that can be taken alone".into()),
        "pex" => pex::read(bytes, &mut reader).map(Translation::Emitters),
        "plist" => plist::read(bytes, &mut reader).map(Translation::Emitters),
        "p" => libgdx::read(bytes, &mut reader).map(Translation::Emitters),
        "efkefc" | "efkproj" => {
            effekseer::read(bytes, &mut reader).map(|tree| Translation::Parts("Effekseer", tree))
        }
        "json" => {
            quarks::read(bytes, &mut reader).map(|tree| Translation::Parts("three.quarks", tree))
        }
        _ => Err("only .pex, .plist, .p, .tscn, .efkefc, .efkproj and .json files can be imported"
            .into()),
    };
    budget.check()?;
    let effect = effect.map_err(|cause| ImportError::File { file: name.into(), cause })?;
    let (textures, warnings) = reader.finish();
    let opening = |tool| format!("Imported from {}, an effect of {tool}.", quoted(file_name(name)));
    let script = match effect {
        Translation::Emitters(effect) => writer::script(&effect, &opening(effect.tool), &warnings),
        Translation::Parts(tool, tree) => tree.script(&opening(tool), &warnings),
    };
    Ok(Imported { script, textures, warnings })
}
