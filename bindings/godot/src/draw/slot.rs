//! What draws one call: a `MultiMesh` with a material, in a scenario or on a canvas.

use std::rc::Rc;

use dps::frame::{Filter, Wrap};
use dps::plan::{GodotUse, Picture, Uniform};
use godot::classes::Shader;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::assets::Assets;
use super::owned::{Owned, server};
use super::sight::Destination;
use crate::placement::theirs;

/// Half the side of the box round what may be anywhere.
const FAR: f32 = 1e6;

fn box_round(bounds: Option<[dps::glam::Vec3; 2]>) -> Aabb {
    let [least, most] =
        bounds.map_or([Vector3::splat(-FAR), Vector3::splat(FAR)], |own| own.map(theirs));
    Aabb::new(least, most - least).grow(1e-3)
}

/// As `Call::gdshader` describes it.
fn rule_of(picture: Picture) -> Vector4 {
    let texture = picture.texture;
    let [across, up] = picture.wraps().map(|wrap| match wrap {
        Wrap::Clamp => 1.0,
        Wrap::Mirror => 2.0,
        _ => 0.0,
    });
    let last_level =
        if texture.sampling.skips_mipmaps { 0 } else { texture.width.max(texture.height).ilog2() };
    Vector4::new(
        across,
        up,
        f32::from(texture.sampling.filter == Filter::Nearest),
        last_level as f32,
    )
}

/// Each of its things is freed before those that it uses.
pub struct Slot {
    /// An instance, or a canvas item.
    item: Owned,
    multimesh: Owned,
    material: Owned,
    _shader: Gd<Shader>,
    mesh: Option<Rc<Owned>>,
    /// What the material has, with the texture that a value names.
    values: FxHashMap<String, (Variant, Option<Rc<Owned>>)>,
    /// The items of each of its arrays.
    lists: FxHashMap<String, VarArray>,
    is_canvas: bool,
    is_shown: bool,
    room: usize,
    count: usize,
}

impl Slot {
    pub fn new(
        shader: Gd<Shader>,
        purpose: GodotUse,
        is_opaque: bool,
        destination: Destination,
    ) -> Self {
        let mut server = server();
        let material = Owned(server.material_create());
        let multimesh = Owned(server.multimesh_create());
        server.material_set_shader(material.0, shader.get_rid());
        server.multimesh_set_custom_aabb(multimesh.0, box_round(None));
        let item = match destination {
            Destination::Spatial { scenario, .. } => {
                let instance = Owned(server.instance_create2(multimesh.0, scenario));
                let shadow = match purpose {
                    GodotUse::Shadow => ShadowCastingSetting::SHADOWS_ONLY,
                    _ if is_opaque => ShadowCastingSetting::ON,
                    _ => ShadowCastingSetting::OFF,
                };
                server.instance_geometry_set_material_override(instance.0, material.0);
                server.instance_geometry_set_cast_shadows_setting(instance.0, shadow);
                instance
            }
            Destination::Canvas { parent, .. } => {
                let item = Owned(server.canvas_item_create());
                let everywhere = Rect2::new(Vector2::splat(-FAR), Vector2::splat(2.0 * FAR));
                server.canvas_item_set_parent(item.0, parent);
                server.canvas_item_set_material(item.0, material.0);
                server.canvas_item_set_custom_rect_ex(item.0, true).rect(everywhere).done();
                server.canvas_item_add_multimesh(item.0, multimesh.0);
                item
            }
        };
        Self {
            item,
            multimesh,
            material,
            _shader: shader,
            mesh: None,
            values: FxHashMap::default(),
            lists: FxHashMap::default(),
            is_canvas: purpose == GodotUse::Canvas,
            is_shown: true,
            room: 0,
            count: 0,
        }
    }

    fn assign(&mut self, name: &str, value: Variant, texture: Option<Rc<Owned>>) {
        if self.values.get(name).is_none_or(|(known, _)| *known != value) {
            server().material_set_param(self.material.0, name, &value);
            self.values.insert(name.into(), (value, texture));
        }
    }

    pub fn set(&mut self, name: &str, value: impl ToGodot) {
        // Godot takes all of an array at once.
        let item = name.strip_suffix(']').and_then(|own| own.split_once('['));
        let Some((list, Ok(index))) = item.map(|(list, index)| (list, index.parse::<usize>()))
        else {
            return self.assign(name, value.to_variant(), None);
        };
        let items = self.lists.entry(list.into()).or_default();
        items.resize(items.len().max(index + 1), &value.to_variant());
        items.set(index, &value.to_variant());
        let items = items.duplicate_shallow();
        self.assign(list, items.to_variant(), None);
    }

    pub fn set_texture(&mut self, name: &str, texture: Rc<Owned>) {
        self.assign(name, texture.0.to_variant(), Some(texture));
    }

    pub fn set_uniform(&mut self, name: &str, uniform: Uniform, assets: &mut Assets) {
        match uniform {
            Uniform::Bool(flag) => self.set(name, flag),
            Uniform::Int(number) => self.set(name, number),
            Uniform::Float(number) => self.set(name, number),
            Uniform::Vec2(vector) => self.set(name, Vector2::from_array(vector.into())),
            Uniform::Vec3(vector) => self.set(name, theirs(vector)),
            Uniform::Vec4(vector) => self.set(name, Vector4::from_array(vector.into())),
            Uniform::Mat4(matrix) => {
                self.set(name, Projection::new(matrix.to_cols_array_2d().map(Vector4::from_array)))
            }
            Uniform::Picture(picture) => {
                self.set_texture(name, assets.picture(picture));
                self.set(&format!("{name}_rule"), rule_of(picture));
            }
            Uniform::Curves(shader) => self.set_texture(name, assets.curves(shader)),
        }
    }

    /// Has it draw so many instances of a mesh.
    pub fn fill(&mut self, mesh: Rc<Owned>, count: usize) {
        let mut server = server();
        if count > self.room {
            self.room = count.next_power_of_two();
            self.count = 0;
            server.multimesh_allocate_data(
                self.multimesh.0,
                self.room as i32,
                MultimeshTransformFormat::TRANSFORM_2D,
            );
        }
        if self.mesh.as_ref().is_none_or(|own| own.0 != mesh.0) {
            server.multimesh_set_mesh(self.multimesh.0, mesh.0);
            self.mesh = Some(mesh);
        }
        if std::mem::replace(&mut self.count, count) != count {
            server.multimesh_set_visible_instances(self.multimesh.0, count as i32);
        }
    }

    /// Godot sorts it as if it were `nearer` than the world's origin.
    pub fn place_in_space(&self, layers: u32, bounds: Option<[dps::glam::Vec3; 2]>, nearer: f32) {
        let mut server = server();
        server.instance_set_layer_mask(self.item.0, layers);
        server.instance_set_custom_aabb(self.item.0, box_round(bounds));
        server.instance_set_pivot_data(self.item.0, nearer, false);
    }

    /// One that `distorts` needs all that has been drawn before it.
    pub fn place_on_canvas(&self, turn: i32, distorts: bool) {
        server().canvas_item_set_draw_index(self.item.0, turn);
        server().canvas_item_set_copy_to_backbuffer(self.item.0, distorts, Rect2::default());
    }

    pub fn show(&mut self, is_shown: bool) {
        match std::mem::replace(&mut self.is_shown, is_shown) == is_shown {
            true => {}
            false if self.is_canvas => server().canvas_item_set_visible(self.item.0, is_shown),
            false => server().instance_set_visible(self.item.0, is_shown),
        }
    }
}
