//! What a file's emitters refer to by uuid, and the files that are made of those.

use std::collections::BTreeMap;

use glam::Vec3Swizzles;
use serde_json::Value;

use super::generators::items;
use super::geometry;
use crate::glb::ForeignMesh;
use crate::images;
use crate::reader::{Reader, file_name};

pub struct Library<'a, 'r> {
    pub reader: &'a mut Reader<'r>,
    known: BTreeMap<&'a str, &'a Value>,
    meshes: BTreeMap<&'a str, Option<String>>,
    /// The name of the emitter that is being read.
    pub emitter: String,
}

/// In the frame of its emitter's part.
fn upended(mut mesh: ForeignMesh) -> ForeignMesh {
    for vertex in &mut mesh.vertices {
        vertex.position = vertex.position.yzx();
        vertex.normal = vertex.normal.yzx();
    }
    mesh
}

impl<'a, 'r> Library<'a, 'r> {
    pub fn new(document: &'a Value, reader: &'a mut Reader<'r>) -> Self {
        let mut waiting: Vec<_> = ["geometries", "materials", "textures", "images"]
            .iter()
            .flat_map(|list| items(&document[list]))
            .collect();
        waiting.push(&document["object"]);
        let mut known = BTreeMap::new();
        while let Some(value) = waiting.pop() {
            known.extend(value["uuid"].as_str().map(|uuid| (uuid, value)));
            waiting.extend(items(&value["children"]));
        }
        Self { reader, known, meshes: BTreeMap::new(), emitter: String::new() }
    }

    pub fn warn(&mut self, what: &str) {
        self.reader.warn(&self.emitter, what);
    }

    /// Null if there is none.
    pub fn find(&self, uuid: &Value) -> &'a Value {
        uuid.as_str().and_then(|uuid| self.known.get(uuid).copied()).unwrap_or(&Value::Null)
    }

    pub fn picture(&mut self, texture: &Value) -> Option<String> {
        let image = self.find(&texture["image"]);
        let url = image["url"].as_str()?;
        let key = image["uuid"].as_str()?;
        let made = match url.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            Some((_, data)) => {
                let name = texture["name"].as_str().unwrap_or_default();
                self.reader.picture(key, name, |_| images::embedded(&images::from_base64(data)?))
            }
            None => self.reader.picture(key, file_name(url), |reader| {
                images::load(url, |path| reader.read_beside(path))
            }),
        };
        made.map(|picture| picture.file)
    }

    pub fn mesh(&mut self, geometry: &'a Value) -> Option<String> {
        let uuid = geometry["uuid"].as_str()?;
        if !self.meshes.contains_key(uuid) {
            let made = geometry::mesh(geometry).inspect_err(|cause| {
                self.warn(&format!("a square takes the place of its mesh: {cause}"))
            });
            let file = made
                .ok()
                .map(upended)
                .map(|mesh| self.reader.keep_file("mesh", "glb", mesh.to_glb()));
            self.meshes.insert(uuid, file);
        }
        self.meshes[uuid].clone()
    }
}
