//! What translating one effect keeps on the way, and the files that the effect names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::setting::Setting;
use crate::images;
use crate::model::PictureFile;
use crate::parts::PartsEffect;
use crate::reader::{Parsed, Reader, file_name, quoted};

/// A project is the folder above the effect's own, as effects often lie beside their `Texture`.
const PROJECT_ABOVE: usize = 1;

pub struct Translator<'a, 'r> {
    pub reader: &'a mut Reader<'r>,
    pub root: Setting<'a>,
    pub effect: PartsEffect,
    /// The name of the node that is being read.
    pub node: String,
    pub node_count: usize,
    /// The file of each mesh, by where it came from.
    pub meshes: BTreeMap<String, Option<String>>,
    /// The name of each function, by its text.
    pub functions: BTreeMap<String, String>,
    /// The patterns of turbulence.
    pub grids: BTreeSet<String>,
}

/// A path's steps up and what is left of it, unless it is absolute.
fn resolve(path: &str) -> Option<(usize, String)> {
    let mut up = 0;
    let mut rest = Vec::new();
    for step in path.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")) {
        if step != ".." {
            rest.push(step);
        } else if rest.pop().is_none() {
            up += 1;
        }
    }
    (!path.starts_with(['/', '\\']) && !path.contains(':')).then(|| (up, rest.join("/")))
}

impl<'a, 'r> Translator<'a, 'r> {
    pub fn new(reader: &'a mut Reader<'r>, root: Setting<'a>) -> Self {
        Self {
            reader,
            root,
            effect: PartsEffect::default(),
            node: String::new(),
            node_count: 0,
            meshes: BTreeMap::new(),
            functions: BTreeMap::new(),
            grids: BTreeSet::new(),
        }
    }

    pub fn warn(&mut self, what: &str) {
        self.reader.warn(&self.node, what);
    }

    /// The outer error is for a path that leads out of the project, and the inner for a file that
    /// cannot be read.
    pub fn read(&self, path: &str) -> Parsed<Parsed<Arc<[u8]>>> {
        let beside = || self.reader.read_beside(file_name(path));
        let Some((up, rest)) = resolve(path).filter(|(up, _)| *up <= PROJECT_ABOVE) else {
            let advice = "leads outside the effect's project; put that file beside the effect";
            return beside().map(Ok).map_err(|_| format!("{} {advice}", quoted(path)));
        };
        let is_reachable = up < self.reader.surroundings.folders();
        let found = if is_reachable { self.reader.read(up, &rest) } else { Ok(None) };
        Ok(found.and_then(|found| found.map_or_else(beside, Ok)))
    }

    pub fn picture(&mut self, path: &str) -> Parsed<Option<PictureFile>> {
        if path.is_empty() {
            return Ok(None);
        }
        let bytes = self.read(path)?;
        Ok(self.reader.picture(path, path, |_| images::load(path, |_| bytes.clone())))
    }
}
