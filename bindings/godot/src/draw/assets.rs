//! The shaders, pictures and meshes that all worlds share.

use std::rc::Rc;

use dps::frame::{Primitive, Shader, Vertex};
use dps::glam::Vec3;
use dps::plan::{Call, Cells, GodotUse, MeshParts, Picture, ROW};
use godot::classes::mesh::ArrayType;
use godot::classes::rendering_server::PrimitiveType;
use godot::classes::{Os, Shader as GodotShader, WorkerThreadPool};
use godot::obj::IndexEnum;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::owned::{Owned, server};
use super::textures;

/// The quads in one instance of a `MultiMesh`. A GPU is slow at instances of only four vertices.
pub const QUADS_EACH: usize = 256;

/// The most frames for which something is kept while it is not drawn.
const KEPT_FRAMES: u32 = 3600;

/// What a script makes anew for each frame is drawn once, and so is soon let go.
struct Cache<T>(FxHashMap<u64, (T, u32)>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Clone> Cache<T> {
    /// It is kept for so many frames longer.
    fn get(&mut self, key: u64, frames: u32, make: impl FnOnce() -> T) -> T {
        let (item, frames_left) = self.0.entry(key).or_insert_with(|| (make(), 0));
        *frames_left = KEPT_FRAMES.min(*frames_left + frames);
        item.clone()
    }

    fn age(&mut self) {
        self.0.retain(|_, (_, frames_left)| {
            frames_left.checked_sub(1).inspect(|less| *frames_left = *less).is_some()
        });
    }
}

#[derive(Clone)]
pub struct Solid {
    pub mesh: Rc<Owned>,
    pub corners: Rc<Owned>,
    /// Whether its faces add up to no area, as those round a volume do.
    pub is_closed: bool,
}

/// A mesh that has only the numbers of its vertices, by which a shader finds them.
fn numbered_mesh(
    primitive: PrimitiveType,
    vertices: usize,
    indexes: impl Iterator<Item = u32>,
) -> Rc<Owned> {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    arrays.set(
        ArrayType::VERTEX.to_index(),
        &PackedVector2Array::from(vec![Vector2::ZERO; vertices]).to_variant(),
    );
    arrays.set(
        ArrayType::INDEX.to_index(),
        &indexes.map(|own| own as i32).collect::<PackedInt32Array>().to_variant(),
    );
    let mesh = Owned(server().mesh_create());
    server().mesh_add_surface_from_arrays(mesh.0, primitive, &arrays);
    mesh.into()
}

fn is_closed(corners: &[Vertex], indexes: &[u32]) -> bool {
    let faces = indexes.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| Vec3::from(corners[index as usize].position));
        (b - a).cross(c - a)
    });
    faces.clone().sum::<Vec3>().length() < 0.01 * faces.map(Vec3::length).sum::<f32>()
}

/// Godot's Mobile renderer waits for a new shader while it holds a lock that its workers also take. If
/// they all stop there first, it hangs. So this waits until one has begun on the shader.
fn await_compiler(shader: &Gd<GodotShader>) {
    if server().get_current_rendering_method() != "mobile" {
        return;
    }
    // This queues the shader. Tasks begin in their order, and any harmless one can follow it.
    shader.get_rid();
    let marker = Os::singleton().callable("get_process_id");
    let mut workers = WorkerThreadPool::singleton();
    let task = workers.add_task_ex(&marker).high_priority(true).done();
    workers.wait_for_task_completion(task);
}

#[derive(Default)]
pub struct Assets {
    shaders: Cache<Gd<GodotShader>>,
    textures: Cache<Rc<Owned>>,
    solids: Cache<Solid>,
    quads: Option<Rc<Owned>>,
    grain: Option<Rc<Owned>>,
}

impl Assets {
    /// If a file of GLSL is not valid in Godot's language, this says so, and does without it.
    pub fn shader(&mut self, call: &mut Call, purpose: GodotUse) -> Gd<GodotShader> {
        self.shaders.get(call.gdshader_key(purpose), KEPT_FRAMES, || {
            // The server itself has no preprocessor.
            let mut shader = GodotShader::new_gd();
            shader.set_code(&call.gdshader(purpose));
            if call.recipe.shader.is_some()
                && server().get_shader_parameter_list(shader.get_rid()).is_empty()
            {
                let own = call.recipe.shader.take();
                godot_error!(
                    "{}: the shader does not compile in Godot, so it is left out",
                    own.as_ref().map_or("", |own| &own.file).escape_debug()
                );
                shader.set_code(&call.gdshader(purpose));
                call.recipe.shader = own;
            }
            await_compiler(&shader);
            shader
        })
    }

    pub fn picture(&mut self, picture: Picture) -> Rc<Owned> {
        self.textures.get(picture.key(), 10, || textures::of_picture(picture).into())
    }

    pub fn curves(&mut self, shader: &Shader) -> Rc<Owned> {
        self.textures.get(shader.id, 10, || {
            let (width, texels) = shader.curve_table().unwrap_or_default();
            textures::of_numbers(width, &texels).into()
        })
    }

    pub fn grain(&mut self) -> Rc<Owned> {
        self.grain.get_or_insert_with(|| textures::of_cells(Cells::grain()).into()).clone()
    }

    pub fn quads(&mut self) -> Rc<Owned> {
        let indexes = (0..QUADS_EACH as u32)
            .flat_map(|quad| [0, 2, 1, 1, 2, 3].map(|corner| 4 * quad + corner));
        self.quads
            .get_or_insert_with(|| numbered_mesh(PrimitiveType::TRIANGLES, 4 * QUADS_EACH, indexes))
            .clone()
    }

    pub fn solid(&mut self, parts: &MeshParts) -> Solid {
        self.solids.get(parts.key(), 10, || {
            let (corners, indexes) = parts.indexed();
            let mut texels: Vec<[f32; 4]> = bytemuck::cast_slice(&corners).into();
            let width = texels.len().min(ROW);
            texels.resize(texels.len().next_multiple_of(width.max(1)), [0.0; 4]);
            let primitive = match parts.primitive {
                Primitive::Points => PrimitiveType::POINTS,
                Primitive::Lines => PrimitiveType::LINES,
                _ => PrimitiveType::TRIANGLES,
            };
            Solid {
                is_closed: primitive == PrimitiveType::TRIANGLES && is_closed(&corners, &indexes),
                mesh: numbered_mesh(primitive, corners.len(), indexes.into_iter()),
                corners: textures::of_numbers(width as u32, &texels).into(),
            }
        })
    }

    /// Counts a frame.
    pub fn age(&mut self) {
        self.shaders.age();
        self.textures.age();
        self.solids.age();
    }
}
