//! glTF 2.0, as `.gltf` or `.glb`: the default scene's triangles, with their transforms and base colours.
//!
//! The crate parses the file. Its own checks and readers can panic on a damaged one, so `data` follows
//! the indexes.

mod data;

use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::mesh::{Mode as Topology, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Node};

use self::data::Document;
pub use self::data::ReadBeside;
use super::mesh_builder::{Figure, MeshBuilder, Mode, normal_matrix};
use crate::base::error::{Result, abridged};
use crate::base::limits::Budget;
use crate::frame::{Mesh, Vertex};

/// Extensions that a file may require, and that change nothing which is read here.
const HARMLESS: [&str; 3] = ["KHR_mesh_quantization", "KHR_materials_", "KHR_lights_"];

pub fn is_gltf(file: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
        || [".gltf", ".glb"].iter().any(|end| file.to_lowercase().ends_with(end))
}

pub fn load(file: &str, bytes: &[u8], read: ReadBeside, budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let (root, blob, _charge) = data::parse(file, bytes, budget)?;
    let mut document = Document::new(file, &root, blob.as_deref(), read, budget);
    if let Some(name) = root
        .extensions_required
        .iter()
        .find(|name| !HARMLESS.iter().any(|known| name.starts_with(known)))
    {
        return Err(document
            .refuse(format!("it needs the extension {}; export it without that", abridged(name))));
    }
    let scene = document.get(root.scene.unwrap_or(Index::new(0)), "scene")?;
    let mut pending: Vec<_> =
        scene.nodes.iter().rev().map(|node| (*node, Affine3A::IDENTITY)).collect();
    let (mut builder, mut is_visited) = (MeshBuilder::new(budget), vec![false; root.nodes.len()]);
    while let Some((index, parent)) = pending.pop() {
        let node = document.get(index, "node")?;
        if std::mem::replace(&mut is_visited[index.value()], true) {
            return Err(
                document.refuse(format!("node {index} is in the scene twice, or within itself"))
            );
        }
        let transform = parent * transform_of(node);
        let mesh = node.mesh.map(|mesh| document.get(mesh, "mesh")).transpose()?;
        for primitive in mesh.iter().flat_map(|mesh| &mesh.primitives) {
            budget.check()?;
            add(&mut document, primitive, transform, &mut builder)?;
        }
        pending.extend(node.children.iter().flatten().rev().map(|child| (*child, transform)));
    }
    if builder.is_empty() {
        return Err(document.refuse("its scene has no triangles"));
    }
    Ok(builder.finish())
}

fn transform_of(node: &Node) -> Affine3A {
    let rotation = node.rotation.map_or(Quat::IDENTITY, |rotation| {
        Quat::from_vec4(Vec4::from(rotation.0).normalize_or(Vec4::W))
    });
    let (scale, translation) =
        (node.scale.map_or(Vec3::ONE, Vec3::from), node.translation.map_or(Vec3::ZERO, Vec3::from));
    match node.matrix {
        Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(&matrix)),
        None => Affine3A::from_scale_rotation_translation(scale, rotation, translation),
    }
}

/// glTF's colours are linear, and ours are sRGB.
fn to_srgb(color: Vec4) -> [f32; 4] {
    let encode = |x: f32| {
        if x <= 0.003_130_8 { 12.92 * x.max(0.0) } else { 1.055 * libm::powf(x, 1.0 / 2.4) - 0.055 }
    };
    color.truncate().map(encode).extend(color.w.clamp(0.0, 1.0)).into()
}

fn add(
    document: &mut Document,
    primitive: &Primitive,
    transform: Affine3A,
    builder: &mut MeshBuilder,
) -> Result<()> {
    let corners_of: fn(usize) -> [usize; 3] = match primitive.mode {
        Checked::Valid(Topology::Triangles) => |n| [3 * n, 3 * n + 1, 3 * n + 2],
        Checked::Valid(Topology::TriangleStrip) => |n| [n + n % 2, n + 1 - n % 2, n + 2],
        Checked::Valid(Topology::TriangleFan) => |n| [0, n + 1, n + 2],
        _ => return Ok(()),
    };
    let material =
        primitive.material.map(|material| document.get(material, "material")).transpose()?;
    let base = material.map(|material| &material.pbr_metallic_roughness);
    let picture = base.and_then(|base| base.base_color_texture.as_ref());
    let mut read = |semantic| {
        primitive
            .attributes
            .get(&Checked::Valid(semantic))
            .map(|index| document.accessor(*index))
            .transpose()
    };
    let Some(positions) = read(Semantic::Positions)? else { return Ok(()) };
    let (normals, colors) = (read(Semantic::Normals)?, read(Semantic::Colors(0))?);
    let uvs = read(Semantic::TexCoords(picture.map_or(0, |picture| picture.tex_coord)))?;
    let indexes = primitive.indices.map(|index| document.accessor(index)).transpose()?;
    let count = indexes.as_ref().unwrap_or(&positions).count;
    let count = if primitive.mode == Checked::Valid(Topology::Triangles) {
        count / 3
    } else {
        count.saturating_sub(2)
    };

    let _charge = builder.reserve(3 * count)?;
    let (tint, turn) =
        (base.map_or(Vec4::ONE, |base| base.base_color_factor.0.into()), normal_matrix(&transform));
    let (is_mirrored, is_blended) = (
        transform.matrix3.determinant() < 0.0,
        material.is_some_and(|own| {
            own.alpha_mode != Checked::Valid(gltf::json::material::AlphaMode::Opaque)
        }),
    );
    let vertex = |corner: usize| {
        let index = indexes
            .as_ref()
            .map_or(Some(corner), |indexes| Some(indexes.component(corner, 0)? as usize))?;
        let optional = |accessor: &Option<data::Accessor>, default| {
            accessor.as_ref().map_or(Some(default), |accessor| accessor.get(index))
        };
        let (normal, uv, color) = (
            optional(&normals, Vec4::ZERO)?,
            optional(&uvs, Vec4::Y)?,
            optional(&colors, Vec4::ONE)? * tint,
        );
        let position = transform.transform_point3(positions.get(index)?.truncate());
        let normal =
            (turn * normal.truncate()).normalize_or_zero() * if is_mirrored { -1.0 } else { 1.0 };
        let color = to_srgb(if is_blended { color } else { color.with_w(1.0) });
        (position.is_finite() && uv.is_finite() && Vec4::from(color).is_finite()).then(|| Vertex {
            position: position.into(),
            normal: normal.into(),
            uv: [uv.x, 1.0 - uv.y],
            color,
        })
    };
    let mut figure = Figure { textured: uvs.is_some(), ..Figure::new(Mode::Triangles) };
    for number in 0..count {
        document.budget.check()?;
        let [Some(a), Some(b), Some(c)] = corners_of(number).map(vertex) else {
            return Err(document.refuse("a triangle has a corner that is missing or not finite"));
        };
        let mut triangle = if is_mirrored { [a, c, b] } else { [a, b, c] };
        if normals.is_none() {
            let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
            triangle
                .iter_mut()
                .for_each(|vertex| vertex.normal = (b - a).cross(c - a).normalize_or_zero().into());
        }
        figure.vertices.extend(triangle);
    }
    if let Some(picture) = picture.filter(|_| figure.textured) {
        figure.texture = Some(document.texture(document.get(picture.index, "texture")?.source)?);
    }
    builder.add(&figure)
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::base::error::Error;
    use crate::base::random::RandomKey;

    fn buffer() -> Vec<u8> {
        let positions =
            [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0].map(f32::to_le_bytes);
        [positions.as_flattened(), [0_u16, 1, 2, 2, 1, 3].map(u16::to_le_bytes).as_flattened()]
            .concat()
    }

    /// A square, twice as large and moved by its parent.
    fn text(uri: &str) -> String {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"scene":1,"scenes":[{{"nodes":[]}},{{"nodes":[0]}}],
            "nodes":[{{"translation":[5,0,0],"children":[1]}},{{"scale":[2,2,2],"mesh":0}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1,"material":0}}]}}],
            "materials":[{{"pbrMetallicRoughness":{{"baseColorFactor":[1,0.214,0,1]}}}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"}},
            {{"bufferView":0,"byteOffset":48,"componentType":5123,"count":6,"type":"SCALAR"}}],
            "bufferViews":[{{"buffer":0,"byteLength":60}}],"buffers":[{{{uri}"byteLength":60}}]}}"#
        )
    }

    fn binary() -> Vec<u8> {
        let mut json = text("").into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [all, own] = [json.len() as u32 + 88, json.len() as u32].map(u32::to_le_bytes);
        [b"glTF\x02\0\0\0", &all[..], &own, b"JSON", &json, b"\x3c\0\0\0BIN\0", &buffer()].concat()
    }

    fn loaded(bytes: &[u8]) -> Result<Arc<Mesh>> {
        let read = |name: &str| {
            if name == "my data.bin" {
                Ok(buffer().into())
            } else {
                Err(Error::file(name, "it is missing"))
            }
        };
        load("a.gltf", bytes, &read, &Budget::new(1 << 24, None))
    }

    #[test]
    fn every_way_of_saving_gives_the_same_triangles() {
        let embedded = text(&format!(
            r#""uri":"data:application/octet-stream;base64,{}","#,
            BASE64_STANDARD.encode(buffer())
        ));
        let beside = text(r#""uri":"./my%20data.bin","#);
        for bytes in [binary(), embedded.into(), format!("\u{feff}{beside}").into()] {
            let mesh = loaded(&bytes).unwrap();
            let Vertex { position, normal, color, .. } = mesh.vertices[5];
            assert_eq!(
                (mesh.vertices.len(), position, normal),
                (6, [7.0, 2.0, 0.0], [0.0, 0.0, 1.0])
            );
            assert!(Vec4::from(color).abs_diff_eq(Vec4::new(1.0, 0.5, 0.0, 1.0), 1e-3));
        }
    }

    #[test]
    fn what_is_wrong_is_named() {
        let good = text(r#""uri":"my data.bin","#);
        for (from, to, cause) in [
            ("my data.bin", "../my data.bin", "outside"),
            ("my data.bin", "%2e%2e\\\\x.bin", "outside"),
            ("my data.bin", "/etc/x", "outside"),
            ("my data.bin", "https://example.com/x.bin", "outside"),
            ("my data", "gone", "missing"),
            (r#""POSITION":0"#, r#""POSITION":9"#, "accessor 9"),
            (r#""children":[1]"#, r#""children":[0]"#, "within itself"),
            (r#""count":4"#, r#""count":4000000000"#, "past the end"),
            (r#""count":4"#, r#""count":3"#, "corner"),
            (r#""scene":1"#, r#""scene":0"#, "no triangles"),
            ("{", "<", "not glTF"),
            (r#""scene":1"#, r#""extensionsRequired":["KHR_draco_mesh_compression"]"#, "draco"),
        ] {
            let message = loaded(good.replacen(from, to, 1).as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{to}: {message}");
        }
    }

    #[test]
    fn no_damage_makes_it_panic() {
        let (mut stream, mut refused) = (RandomKey::new(1).stream(), 0);
        for round in 0..5000 {
            let mut bytes = binary();
            let at = stream.random_range(0..bytes.len());
            match round % 3 {
                0 => bytes.truncate(at),
                1 => bytes[at] = stream.random(),
                _ => bytes.iter_mut().filter(|byte| byte.is_ascii_digit()).for_each(|digit| {
                    if stream.random_bool(0.03) {
                        *digit = stream.random_range(b'0'..=b'9')
                    }
                }),
            }
            refused += usize::from(loaded(&bytes).is_err());
        }
        assert!((3000..5000).contains(&refused), "{refused}");
    }
}
