//! glTF 2.0, as `.gltf` or `.glb`: the default scene's triangles, each in its `pose` and with its
//! `material`, and the `animations` that move them.
//!
//! The crate parses the file. Its own checks and readers can panic on a damaged one, so `data`
//! follows the indexes.

mod animations;
mod data;
mod material;
mod pose;

use std::sync::Arc;

use dps_common::budget::Budget;
use dps_common::text::abridged;
use glam::{Vec3, Vec4, Vec4Swizzles};
use gltf::json::mesh::{Mode as Topology, Primitive, Semantic};
use gltf::json::validation::Checked;

use self::animations::RigReader;
pub use self::data::ReadBeside;
use self::data::{Accessor, AlphaMode, GltfDocument};
use self::material::GltfMaterial;
use self::pose::{GltfScene, NodePose};
use super::mesh_builder::{Figure, FigureMode, MeshBuilder};
use crate::base::error::Result;
use crate::frame::{Mesh, Vertex};

/// Extensions that are followed, or that change nothing which is drawn.
const KNOWN: [&str; 6] = [
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_animation_pointer",
    "KHR_xmp_json_ld",
];
/// How the names begin of extensions that a file can be drawn without, even if it requires them.
const DISPENSABLE: [&str; 2] = ["KHR_materials_", "KHR_lights_"];

pub fn is_gltf(file: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
        || [".gltf", ".glb"].iter().any(|end| file.to_lowercase().ends_with(end))
}

pub fn load(file: &str, bytes: &[u8], read: ReadBeside, budget: &Arc<Budget>) -> Result<Arc<Mesh>> {
    let parsed = data::parse(file, bytes, budget)?;
    let mut document = GltfDocument::new(file, &parsed, read, budget);
    check_extensions(&mut document)?;
    let scene = GltfScene::read(&document)?;
    let mut builder = MeshBuilder::new(budget);
    let mut rig = RigReader::new(&mut document, &scene)?;
    for &(index, node) in &scene.nodes {
        let Some(mesh) = node.mesh else { continue };
        let mesh = document.get(mesh, "mesh")?;
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        let joints = scene.joints(&mut document, node)?;
        rig.as_mut().map_or(Ok(()), |rig| {
            rig.begin_node(&mut document, (index, node), !joints.is_empty())
        })?;
        for primitive in &mesh.primitives {
            budget.check()?;
            let pose = NodePose::read(&mut document, &scene, index, &joints, weights, primitive)?;
            add(&mut document, primitive, &pose, &mut builder, rig.as_mut())?;
        }
    }
    if builder.is_empty() {
        return Err(document.refuse("its scene has no triangles"));
    }
    let mesh = builder.finish_with(document.warning().into_iter().collect());
    if let Some(rig) = rig {
        mesh.rig.get_or_init(|| Arc::new(rig.finish()));
    }
    Ok(mesh)
}

fn check_extensions(document: &mut GltfDocument) -> Result<()> {
    let root = document.root;
    let is_unknown = |name: &&String| !KNOWN.contains(&name.as_str());
    let is_needed = |name: &&String| !DISPENSABLE.iter().any(|start| name.starts_with(start));
    if let Some(name) = root.extensions_required.iter().filter(is_unknown).find(is_needed) {
        let cause = format!("it needs the extension {}; export it without that", abridged(name));
        return Err(document.refuse(cause));
    }
    let named = root.extensions_used.iter().chain(&root.extensions_required);
    named.filter(is_unknown).for_each(|name| document.leave_out(name));
    Ok(())
}

/// glTF's colours are linear, and ours are sRGB.
fn to_srgb(color: Vec4) -> [f32; 4] {
    let encode = |x: f32| {
        if x <= 0.003_130_8 { 12.92 * x.max(0.0) } else { 1.055 * libm::powf(x, 1.0 / 2.4) - 0.055 }
    };
    color.truncate().map(encode).extend(color.w.clamp(0.0, 1.0)).into()
}

fn add(
    document: &mut GltfDocument,
    primitive: &Primitive,
    pose: &NodePose,
    builder: &mut MeshBuilder,
    rig: Option<&mut RigReader>,
) -> Result<()> {
    let corners_of: fn(usize) -> [usize; 3] = match primitive.mode {
        Checked::Valid(Topology::Triangles) => |n| [3 * n, 3 * n + 1, 3 * n + 2],
        Checked::Valid(Topology::TriangleStrip) => |n| [n + n % 2, n + 1 - n % 2, n + 2],
        Checked::Valid(Topology::TriangleFan) => |n| [0, n + 1, n + 2],
        _ => {
            document.leave_out("points and lines");
            return Ok(());
        }
    };
    let Some(positions) = document.attribute(primitive, Semantic::Positions)? else {
        return Ok(());
    };
    let material = GltfMaterial::read(document, primitive.material)?;
    let normals = document.attribute(primitive, Semantic::Normals)?;
    let colors = document.attribute(primitive, Semantic::Colors(0))?;
    let uvs = document.attribute(primitive, Semantic::TexCoords(material.uv_set))?;
    if material.texture.is_some() && uvs.is_none() {
        document.leave_out("a texture that has no coordinates");
    }
    let indexes = primitive.indices.map(|index| document.accessor(index)).transpose()?;
    let count = indexes.as_ref().unwrap_or(&positions).count;
    let count = if primitive.mode == Checked::Valid(Topology::Triangles) {
        count / 3
    } else {
        count.saturating_sub(2)
    };

    let _charge = builder.reserve(count.saturating_mul(3))?;
    let index_of = |corner: usize| {
        indexes
            .as_ref()
            .map_or(Some(corner), |indexes| Some(indexes.component(corner, 0)? as usize))
    };
    let vertex = |corner: usize| {
        let index = index_of(corner)?;
        let optional = |accessor: &Option<Accessor>, default| {
            accessor.as_ref().map_or(Some(default), |accessor| accessor.get(index))
        };
        let normal = optional(&normals, Vec4::ZERO)?.truncate();
        let [position, normal] = pose.apply(index, [positions.get(index)?.truncate(), normal])?;
        let uv = material.uv_transform.transform_point2(optional(&uvs, Vec4::Y)?.xy());
        let color = optional(&colors, Vec4::ONE)? * material.color;
        let is_opaque = material.alpha_mode == AlphaMode::Opaque;
        let color = to_srgb(if is_opaque { color.with_w(1.0) } else { color });
        (position.is_finite() && uv.is_finite() && Vec4::from(color).is_finite()).then(|| Vertex {
            position: position.into(),
            normal: if material.is_lit { normal.into() } else { [0.0; 3] },
            uv: [uv.x, 1.0 - uv.y],
            color,
        })
    };
    let is_mirrored = pose.is_mirror();
    let mut figure = Figure {
        textured: uvs.is_some(),
        texture: material.texture.clone(),
        cutout: material.cutout.clone(),
        ..Figure::new(FigureMode::Triangles)
    };
    let mut corners = Vec::new();
    for number in 0..count {
        document.budget.check()?;
        let [Some(a), Some(b), Some(c)] = corners_of(number).map(vertex) else {
            return Err(document.refuse("a triangle has a corner that is missing or not finite"));
        };
        let mut triangle = if is_mirrored { [a, c, b] } else { [a, b, c] };
        if normals.is_none() && material.is_lit {
            let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
            triangle
                .iter_mut()
                .for_each(|vertex| vertex.normal = (b - a).cross(c - a).normalize_or_zero().into());
        }
        figure.vertices.extend(triangle);
        if rig.is_some() {
            let [a, b, c] =
                corners_of(number).map(|corner| index_of(corner).unwrap_or_default() as u32);
            corners.extend(if is_mirrored { [a, c, b] } else { [a, b, c] });
        }
    }
    builder.add(&figure)?;
    rig.map_or(Ok(()), |rig| rig.add(document, primitive, material.is_lit, &corners))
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

    fn changed(changes: &[(&str, &str)]) -> Arc<Mesh> {
        let text = changes.iter().fold(text(r#""uri":"my data.bin","#), |text, (from, to)| {
            assert!(text.contains(from), "{from}");
            text.replacen(from, to, 1)
        });
        loaded(text.as_bytes()).unwrap()
    }

    #[test]
    fn what_is_not_drawn_is_named_and_refuses_nothing() {
        assert!(changed(&[]).warnings.is_empty());
        let pointer = r#""scene":1,"extensionsUsed":["KHR_animation_pointer","EXT_mesh_gpu_instancing"],
            "animations":[{"channels":[{"sampler":0,"target":{"path":"pointer"}}],"samplers":[]}]"#;
        let mesh =
            changed(&[(r#""scene":1"#, pointer), ("\"pbr", r#""emissiveFactor":[1,0,0],"pbr"#)]);
        let expected = "a.gltf: it is drawn without: EXT_mesh_gpu_instancing, emission, the animation of materials, cameras and lights";
        assert_eq!(mesh.warnings, [expected]);
    }

    #[test]
    fn a_specular_material_has_its_diffuse_colour_and_an_unlit_one_no_normals() {
        let extensions = r#""extensions":{"KHR_materials_unlit":{},
            "KHR_materials_pbrSpecularGlossiness":{"diffuseFactor":[0,0,1,0.5]}},"pbr"#;
        let Vertex { color, normal, .. } = changed(&[("\"pbr", extensions)]).vertices[0];
        assert!(Vec4::from(color).abs_diff_eq(Vec4::new(0.0, 0.0, 1.0, 1.0), 1e-6));
        assert_eq!(normal, [0.0; 3]);
    }

    #[test]
    fn a_sparse_morph_moves_a_vertex_by_its_weight() {
        // It replaces item 3, which the last index names, with the square's second corner.
        let sparse = r#""type":"SCALAR"},{"componentType":5126,"count":4,"type":"VEC3","sparse":{"count":1,
            "indices":{"bufferView":0,"byteOffset":58,"componentType":5123},"values":{"bufferView":0,"byteOffset":12}}}"#;
        let target = r#""material":0,"targets":[{"POSITION":2}]}],"weights":[0.25]"#;
        let mesh = changed(&[(r#""type":"SCALAR"}"#, sparse), (r#""material":0}]"#, target)]);
        assert_eq!([4, 5].map(|at| mesh.vertices[at].position), [[7.0, 0.0, 0.0], [7.5, 2.0, 0.0]]);
    }

    #[test]
    fn a_skinned_mesh_is_where_its_joints_are() {
        // Zeros name the one joint, and each weight has a part that is 1.
        let more = r#""type":"SCALAR"},{"componentType":5123,"count":4,"type":"VEC4"}"#;
        let mesh = changed(&[
            (r#""type":"SCALAR"}"#, more),
            (r#""POSITION":0"#, r#""POSITION":0,"JOINTS_0":2,"WEIGHTS_0":0"#),
            (r#""mesh":0}]"#, r#""mesh":0,"skin":0}],"skins":[{"joints":[0]}]"#),
        ]);
        assert_eq!(mesh.vertices[5].position, [6.0, 1.0, 0.0]);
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
        let mut stream = RandomKey::new(1).stream();
        let mut refused = 0;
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
