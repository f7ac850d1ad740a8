//! The look on meshes and geometry, and glTF's materials.

use base64::Engine;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::pictures::{draw, rgb};
use crate::stage::{SET, Stage, assert_near};

const HALVES: &str = "local function halves(u) return u < 0.5 and 1 or 0, u < 0.5 and 0 or 1, 0 end dps.Ambient(1, 1, 1) ";

#[test]
#[ignore = "needs OpenGL"]
fn a_mesh_particle_plays_a_flipbook() {
    let source = format!(
        "{HALVES} dps.Texture(nil) dps.Mesh(dps.NewMesh(function() dps.SolidCube(2) end))
        dps.Texture(dps.NewTexture(16, 8, halves, {{ columns = 2, rows = 1 }})) dps.Lifetimef(1) put(0, 0, 0)"
    );
    for (time, want) in [(0.1, [255, 0, 0]), (0.9, [0, 255, 0])] {
        let picture = draw(&source, time);
        assert_near(rgb(&picture, 40, 50), want, 2);
        assert_near(rgb(&picture, 60, 50), want, 2);
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_solid_that_subtracts_is_not_lit() {
    let source = "dps.ClearColor(1, 1, 1) dps.Sun(1, 0, 0, 0.1, 0.1, 0.1) dps.Blend(dps.SUBTRACT) dps.Color3f(0.5, 0.25, 0)
        dps.On('draw', function() dps.Begin(dps.TRIANGLES) dps.Normal3f(0, 0, 1)
          dps.Vertex3f(-2, -2, 0) dps.Vertex3f(2, -2, 0) dps.Vertex3f(0, 2, 0) dps.End() end)";
    assert_near(rgb(&draw(source, 0.0), 50, 50), [128, 191, 255], 1);
}

#[test]
fn a_mirrored_mesh_faces_outward() {
    let source = "local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
        local mirrored = dps.NewMesh(function() dps.Scalef(-1, 1, 1) dps.SolidCube(2) end)
        dps.NewObjectSet(os) local source = dps.NewMeshShape(mirrored, 0, 0, 0, dps.SOURCE, 0, 1, 0) dps.EndObjectSet()
        local outward = 0
        dps.Burst(source, ps, 50)
        for p in dps.Each(ps) do
          local x, y, z = dps.GetPosition(p)
          local vx, vy, vz = dps.GetVelocity(p)
          if x * vx + y * vy + z * vz > 0 then outward = outward + 1 end
        end
        print(outward)";
    crate::stage::sim(source, "--ticks 0").prints("50");
}

/// The left and right of a square that fills the view, on blue. Its texture is red, then green and
/// mostly clear.
fn gltf_square(mut material: Value, texture: Value, sampler: Value) -> [[u8; 3]; 2] {
    let corners = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|at| at.map(|n| n as f32));
    let places = corners.iter().flat_map(|[u, v]| [10.0 * u - 5.0, 10.0 * v - 5.0, 0.0]);
    let numbers = places.chain(corners.into_iter().flatten());
    let bytes: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    material["pbrMetallicRoughness"] = json!({ "baseColorTexture": texture });
    let file = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": 120, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": 120 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-5, -5, 0], "max": [5, 5, 0] },
            { "bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 6, "type": "VEC2" },
        ],
        "images": [{ "uri": "halves.png" }],
        "samplers": [sampler],
        "textures": [{ "source": 0, "sampler": 0 }],
        "materials": [material],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    });
    let stage = Stage::with(format!(
        "{SET} dps.Texture(nil) dps.Ambient(1, 1, 1) dps.ClearColor(0, 0, 1) local mesh = dps.LoadMesh('a.gltf')
        dps.On('draw', function() dps.DrawMesh(mesh) end)"
    ));
    stage.write("a.gltf", file.to_string());
    let texel = |x, _| Rgba(if x < 8 { [255, 0, 0, 255] } else { [0, 255, 0, 51] });
    RgbaImage::from_fn(16, 2, texel).save(stage.path("halves.png")).unwrap();
    let picture = stage.render("--at 0");
    [rgb(&picture, 25, 50), rgb(&picture, 75, 50)]
}

#[test]
#[ignore = "needs OpenGL"]
fn gltf_alpha_modes_transforms_and_samplers_are_drawn_as_specified() {
    let red = [255, 0, 0];
    let green = [0, 255, 0];
    let blue = [0, 0, 255];
    for (material, right) in [
        (json!({}), green),
        (json!({ "alphaMode": "BLEND" }), [0, 51, 204]),
        (json!({ "alphaMode": "MASK" }), blue),
        (json!({ "alphaMode": "MASK", "alphaCutoff": 0.1 }), green),
    ] {
        let sides = gltf_square(material, json!({ "index": 0 }), json!({}));
        assert_near(sides[0], red, 1);
        assert_near(sides[1], right, 1);
    }

    // The sides are now at u = 1.25 and 1.75.
    let shifted =
        json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [1, 0] } } });
    let repeat = 10497;
    let clamp = 33071;
    let mirror = 33648;
    for (wrap, want) in [(repeat, [red, green]), (clamp, [green, green]), (mirror, [green, red])] {
        let sides = gltf_square(json!({}), shifted.clone(), json!({ "wrapS": wrap }));
        assert_near(sides[0], want[0], 1);
        assert_near(sides[1], want[1], 1);
    }
}
