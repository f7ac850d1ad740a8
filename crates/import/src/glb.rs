//! Meshes, and the binary glTF in which they go beside a script.

use glam::{Vec2, Vec3, Vec4};
use serde_json::json;

use crate::values::to_linear;

#[derive(Clone, Copy, Debug, Default)]
pub struct ForeignVertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// From the top left.
    pub uv: Vec2,
    /// In sRGB.
    pub color: Vec4,
}

#[derive(Debug, Default)]
pub struct ForeignMesh {
    pub vertices: Vec<ForeignVertex>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl ForeignMesh {
    pub fn to_glb(&self) -> Vec<u8> {
        const FLOAT: u32 = 5126;
        const INDEX: u32 = 5125;
        const STRIDE: usize = 48;
        let mut data = Vec::new();
        for ForeignVertex { position, normal, uv, color } in &self.vertices {
            let color = to_linear(color.truncate().as_dvec3()).as_vec3().extend(color.w);
            let numbers = [
                &position.to_array()[..],
                &normal.normalize_or(Vec3::Y).to_array(),
                &uv.to_array(),
                &color.to_array(),
            ];
            data.extend(numbers.concat().into_iter().flat_map(f32::to_le_bytes));
        }
        let split = data.len();
        data.extend(self.triangles.iter().flatten().copied().flat_map(u32::to_le_bytes));
        let bound = |pick| {
            self.vertices
                .iter()
                .map(|vertex| vertex.position)
                .reduce(pick)
                .unwrap_or_default()
                .to_array()
        };
        let count = self.vertices.len();
        let column = |offset: usize, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "count": count, "type": kind });
        let mut places = column(0, "VEC3");
        places["min"] = json!(bound(Vec3::min as fn(Vec3, Vec3) -> Vec3));
        places["max"] = json!(bound(Vec3::max));
        let indexes = json!({ "bufferView": 1, "componentType": INDEX, "count": 3 * self.triangles.len(), "type": "SCALAR" });
        let attributes = json!({ "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "COLOR_0": 3 });
        let mut document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 4, "material": 0 }] }],
            "materials": [{ "alphaMode": "BLEND", "doubleSided": true }],
            "accessors": [places, column(12, "VEC3"), column(24, "VEC2"), column(32, "VEC4"), indexes],
            "bufferViews": [
                { "buffer": 0, "byteLength": split, "byteStride": STRIDE },
                { "buffer": 0, "byteOffset": split, "byteLength": data.len() - split },
            ],
            "buffers": [{ "byteLength": data.len() }],
        });
        // The order of keys must not depend on the crate's features.
        document.sort_all_objects();
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header =
            [*b"glTF", word(2), word(28 + text.len() + data.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(data.len()), b"BIN\0", &data].concat()
    }
}
