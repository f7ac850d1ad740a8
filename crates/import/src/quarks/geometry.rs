//! three.js's geometries, as meshes.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use serde_json::Value;

use super::generators::{items, number, whole};
use crate::glb::{ForeignMesh, ForeignVertex};
use crate::reader::{Parsed, quoted};

/// Adds a sheet whose vertices have a place and a normal for each uv.
fn add_sheet(mesh: &mut ForeignMesh, [columns, rows]: [u32; 2], at: impl Fn(Vec2) -> [Vec3; 2]) {
    let first = mesh.vertices.len() as u32;
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
        let [position, normal] = at(uv);
        mesh.vertices.push(ForeignVertex { position, normal, uv, color: Vec4::ONE });
        if row < rows && column < columns {
            let corner = first + row * (columns + 1) + column;
            let below = corner + columns + 1;
            mesh.triangles.extend([[corner, below, corner + 1], [below, below + 1, corner + 1]]);
        }
    }
}

/// An attribute's vectors, from its own array or from one that it shares.
fn column(data: &Value, name: &str) -> Vec<Vec3> {
    let attribute = &data["attributes"][name];
    let shared = &data["interleavedBuffers"][attribute["data"].as_str().unwrap_or_default()];
    let bits = items(&data["arrayBuffers"][shared["buffer"].as_str().unwrap_or_default()]);
    let from_bits =
        |word: &Value| Some(f32::from_bits(whole(word)? as u32)).filter(|own| own.is_finite());
    let own = items(&attribute["array"]).iter().map(|own| number(own, 0.0) as f32);
    let numbers: Vec<_> =
        own.chain(bits.iter().map(|word| from_bits(word).unwrap_or(0.0))).collect();
    let stride = number(&shared["stride"], number(&attribute["itemSize"], 3.0)).max(1.0) as usize;
    let first = number(&attribute["offset"], 0.0) as usize;
    let vector =
        |row: &[f32]| [0, 1, 2].map(|part| row.get(first + part).copied().unwrap_or(0.0)).into();
    numbers.chunks_exact(stride).map(vector).collect()
}

fn buffers(data: &Value) -> Parsed<ForeignMesh> {
    let [positions, normals, uvs] = ["position", "normal", "uv"].map(|name| column(data, name));
    let count = positions.len();
    let vertex = |index: usize| {
        let [position, normal, uv] =
            [&positions, &normals, &uvs].map(|own| own.get(index).copied().unwrap_or_default());
        ForeignVertex { position, normal, uv: Vec2::new(uv.x, 1.0 - uv.y), color: Vec4::ONE }
    };
    let index = |value: &Value| {
        whole(value).filter(|index| *index < count as u64).map(|index| index as u32)
    };
    let indexes: Option<Vec<_>> = match data["index"]["array"].as_array() {
        Some(listed) => listed.iter().map(index).collect(),
        None => Some((0..count as u32).collect()),
    };
    let triangles = indexes.ok_or("a triangle has a vertex that it lacks")?.as_chunks().0.to_vec();
    if triangles.is_empty() {
        return Err("it has no triangles".into());
    }
    Ok(ForeignMesh { vertices: (0..count).map(vertex).collect(), triangles })
}

pub fn mesh(geometry: &Value) -> Parsed<ForeignMesh> {
    let size = |name: &str, default: f32| number(&geometry[name], default.into()) as f32;
    let segments = |name, default| size(name, default).clamp(1.0, 128.0) as u32;
    let round = |u: f32| Vec3::new(libm::sinf(u), 0.0, libm::cosf(u));
    let sides = Vec3::new(size("width", 1.0), size("height", 1.0), size("depth", 1.0));
    let mut mesh = ForeignMesh::default();
    let mut add_face = |normal: Vec3, up: Vec3, offset: f32| {
        let at = |uv: Vec2| {
            [
                (up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y) + normal * offset) * sides,
                normal,
            ]
        };
        add_sheet(&mut mesh, [1, 1], at);
    };
    match &*geometry["type"].as_str().unwrap_or_default().replace("BufferGeometry", "Geometry") {
        "Geometry" => return buffers(&geometry["data"]),
        "PlaneGeometry" => add_face(Vec3::Z, Vec3::Y, 0.0),
        "BoxGeometry" => {
            for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                add_face(normal, if normal.y == 0.0 { Vec3::Y } else { -Vec3::Z * normal.y }, 0.5);
            }
        }
        "SphereGeometry" => add_sheet(
            &mut mesh,
            [segments("widthSegments", 32.0), segments("heightSegments", 16.0)],
            |uv| {
                let (sin, cos) =
                    libm::sincosf(size("thetaStart", 0.0) + uv.y * size("thetaLength", PI));
                let normal =
                    round(size("phiStart", 0.0) + uv.x * size("phiLength", TAU) - PI / 2.0) * sin
                        + Vec3::Y * cos;
                [normal * size("radius", 1.0), normal]
            },
        ),
        kind @ ("CylinderGeometry" | "ConeGeometry") => {
            add_sheet(&mut mesh, [segments("radialSegments", 32.0), 1], |uv| {
                let top = if kind == "ConeGeometry" { 0.0 } else { size("radiusTop", 1.0) };
                let radius = top + (size("radiusBottom", size("radius", 1.0)) - top) * uv.y;
                let normal = round(size("thetaStart", 0.0) + uv.x * size("thetaLength", TAU));
                [normal * radius + Vec3::Y * (0.5 - uv.y) * sides.y, normal]
            })
        }
        other => return Err(format!("{} is not known", quoted(other))),
    }
    Ok(mesh)
}
