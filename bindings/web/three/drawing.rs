//! A frame's plan as JSON. Its numbers stay in this module's memory, where the page reads them.

use std::hash::BuildHasher;

use bytemuck::Pod;
use dps::frame::{Blend, Filter, Frame, View};
use dps::plan::{Call, Cells, Encoding, MeshParts, Picture, Planner, Subject, Target, Uniform};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value, json};

/// Its address, and its length in bytes.
fn span<T: Pod>(items: &[T]) -> Value {
    json!([items.as_ptr().expose_provenance(), size_of_val(items)])
}

/// What the page keeps from frame to frame: programs, pictures and meshes. Each is sent once.
#[derive(Default)]
struct Assets {
    sent: FxHashSet<String>,
    /// Of this frame, by their keys.
    new: Map<String, Value>,
    /// What this frame's spans point to.
    kept: Vec<Box<dyn std::any::Any>>,
}

impl Assets {
    fn keep<T: Pod>(&mut self, items: Vec<T>) -> Value {
        let span = span(&items);
        self.kept.push(Box::new(items));
        span
    }

    fn key(&mut self, hash: u64, describe: impl FnOnce(&mut Self) -> Value) -> String {
        let key = format!("{hash:x}");
        if self.sent.insert(key.clone()) {
            let description = describe(self);
            self.new.insert(key.clone(), description);
        }
        key
    }

    fn picture(&mut self, picture: Picture) -> String {
        let sampling = picture.texture.sampling;
        self.key(hash_of((picture.key(), sampling, picture.wraps())), |assets| {
            let levels = picture.levels().into_iter();
            let levels: Value = levels.map(|own| json!({ "size": own.size, "bytes": assets.keep(own.bytes) })).collect();
            json!({ "kind": "picture", "levels": levels, "isSrgb": picture.encoding == Encoding::Linear,
                "wraps": picture.wraps().map(|wrap| format!("{wrap:?}")), "isSmooth": sampling.filter == Filter::Linear,
                "hasMipmaps": !sampling.skips_mipmaps })
        })
    }

    fn mesh(&mut self, parts: &MeshParts) -> String {
        self.key(parts.key(), |assets| {
            let (corners, indexes) = parts.indexed();
            json!({ "kind": "mesh", "corners": assets.keep(corners), "indexes": assets.keep(indexes) })
        })
    }

    fn cells(&mut self, cells: Cells) -> Value {
        json!({ "size": cells.size, "bytes": self.keep(cells.texels) })
    }

    fn uniform(&mut self, uniform: Uniform) -> Value {
        match uniform {
            Uniform::Bool(flag) => flag.into(),
            Uniform::Int(number) => number.into(),
            Uniform::Float(number) => number.into(),
            Uniform::Vec2(vector) => vector.to_array().into(),
            Uniform::Vec3(vector) => vector.to_array().into(),
            Uniform::Vec4(vector) => vector.to_array().into(),
            Uniform::Mat4(matrix) => matrix.to_cols_array().into(),
            Uniform::Picture(picture) => self.picture(picture).into(),
            Uniform::Curves(shader) => {
                Value::from(self.key(hash_of((shader.id, "curves")), |assets| {
                    let (width, texels) = shader.curve_table().unwrap_or_default();
                    json!({ "kind": "curves", "width": width, "bytes": assets.keep(texels) })
                }))
            }
        }
    }

    fn call(&mut self, call: &Call) -> Value {
        let mut plain = call.recipe.clone();
        let file = plain.shader.take().map(|shader| shader.file.clone());
        let program = self.key(call.recipe.key(), |_| {
            json!({ "kind": "program", "stages": call.recipe.glsl(), "plain": file.as_ref().map(|_| plain.glsl()), "file": file })
        });
        let uniforms = call.uniforms.iter().map(|(name, own)| ((*name).into(), self.uniform(*own)));
        let uniforms: Map<_, _> = uniforms.collect();
        let mut described = match &call.subject {
            Subject::Quads(count) => json!({ "kind": "quads", "count": count }),
            Subject::Decals(count) => json!({ "kind": "quads", "count": 3 * count }),
            Subject::Mesh(parts, count) => {
                json!({ "kind": format!("{:?}", parts.primitive), "mesh": self.mesh(parts), "count": count })
            }
            Subject::Gas(index) => {
                let grain = self.key(hash_of("grain"), |_| {
                    json!({ "kind": "grain", "size": Cells::grain().size, "bytes": span(&Cells::grain().texels) })
                });
                json!({ "kind": "gas", "gas": index, "grain": grain })
            }
        };
        let blend = if call.is_holdout() { Some(Blend::Holdout) } else { call.blend };
        described["program"] = program.into();
        described["uniforms"] = uniforms.into();
        described["blend"] = blend.map(|own| format!("{own:?}")).into();
        described["writesDepth"] = call.writes_depth().into();
        described["testsDepth"] = (!call.material.switches.ignores_depth).into();
        described["readsDepth"] = call.recipe.reads_depth().into();
        described["distorts"] = (call.material.distortion != 0.0).into();
        described["position"] = call.position.to_array().into();
        described
    }
}

fn hash_of(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(value)
}

#[derive(Default)]
pub struct Drawing {
    planner: Planner,
    assets: Assets,
}

impl Drawing {
    pub fn forget(&mut self, keys: &[String]) {
        keys.iter().for_each(|key| _ = self.assets.sent.remove(key));
    }

    /// What it points to lasts until this or the frame is next used.
    pub fn describe(&mut self, frame: &Frame, view: &View, is_linear: bool) -> Value {
        let assets = &mut self.assets;
        assets.kept.clear();
        let plan =
            self.planner.plan(frame, view, Target { is_linear, has_depth: true, is_godot: false });
        let calls: Value = plan.calls.iter().map(|call| assets.call(call)).collect();
        let gases = plan.gases.into_iter().map(|gas| {
            Value::from_iter(gas.textures.map(|(name, cells)| (name, assets.cells(cells))))
        });
        let gases: Value = gases.collect();
        let order: Value =
            plan.order.iter().filter(|own| !own.is_empty()).map(|own| span(own)).collect();
        let mut described = json!({
            "tables": {
                "dps_columns": plan.columns.map(span),
                "dps_order": order,
                "dps_records": [span(plan.records)],
                "dps_lights": [span(plan.lights)],
                "dps_copies": [assets.keep(plan.copies)],
            },
            "gases": gases,
        });
        described["calls"] = calls;
        described["assets"] = std::mem::take(&mut assets.new).into();
        described
    }
}
