//! What to draw, as plain data. The window, the exporter and a game all read the same [`Frame`].
//!
//! Colours are sRGB with straight alpha, and are blended as they are unless [`Stage::linear`] is
//! set.
//!
//! A frame holds its sprites packed, as this crate's renderer takes them. [`Frame::sprites`] spells
//! each out for any other, and a [`DrawList`] turns the whole frame into commands.

mod built_in;
pub(crate) mod camera;
mod draw_command;
mod draw_list;
mod draw_sprite;
pub(crate) mod light;
pub(crate) mod marker;
pub(crate) mod material;
pub(crate) mod mesh;
pub(crate) mod orbit;
pub(crate) mod order;
pub(crate) mod packed;
pub(crate) mod pieces;
mod quads;
mod sequence;
pub(crate) mod shader;
mod sort;
mod sprite_atlas;
pub(crate) mod texture;
mod triangles;
pub(crate) mod vertex;
pub(crate) mod volume;
mod volume_picture;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3};

pub use self::camera::{Camera, Projection, View, Viewport};
pub use self::draw_command::{DrawCommand, ShaderValue};
pub use self::draw_list::DrawList;
pub use self::draw_sprite::{DrawSprite, SpriteSlopes};
pub use self::light::{Fog, Light, Lighting};
pub use self::material::{Blend, Erosion, Faces, Facing, Material, Switches};
pub use self::mesh::{Instance, Mesh, MeshBatch, Part, Primitive, Vertex};
pub use self::orbit::{Gesture, Orbit};
use self::order::DepthOrder;
use self::packed::PackedSprites;
pub use self::shader::Shader;
pub use self::texture::{Filter, Flipbook, Sampling, Texture, Wrap};
pub use self::vertex::{DrawVertex, MaterialVertex};
use crate::base::stored::stored;

/// Everything that one picture of an effect shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// The effect's own camera, background and glow. A game may ignore them.
    pub stage: Stage,
    /// Effect time; the latest, where it holds several effects. Shaders get [`Look::time`].
    pub time: f32,
    /// What [`Sprite::look`] counts in.
    pub looks: Vec<Look>,
    /// Each is a range of `ribbon_points`, from tail to head.
    pub ribbons: Vec<Range<u32>>,
    /// In these, `size` is the ribbon's width `axis` its direction, and `rotation` the `u` of a
    /// texture that runs along it.
    pub ribbon_points: Vec<Sprite>,
    /// The shapes of those points, as far as the last that has one.
    pub(crate) ribbon_shapes: Vec<SpriteShape>,
    /// The point lights, of the script and of its particles.
    pub lights: Vec<Light>,
    /// Solid geometry and lines.
    pub meshes: Vec<MeshBatch>,
    pub(crate) markers: Vec<marker::Marker>,
    pub(crate) volumes: Vec<volume::Volume>,
    /// Whether all that is recorded in it is to have its velocity. Emptying it leaves this as it is.
    pub(crate) has_motion: bool,
    /// Its sprites.
    pub(crate) packed: PackedSprites,
    /// Of the packed sprites.
    pub(crate) order: DepthOrder,
    /// The draw calls so far, where their order is kept.
    pub(crate) calls: u32,
    /// Emptied lists of instances, for the batches to come.
    pub(crate) spare_lists: Vec<(Vec<Instance>, Vec<Material>)>,
}

/// What surrounds the particles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// The script's camera.
    pub camera: Camera,
    /// The background.
    pub clear_color: Vec3,
    /// How much of the bright light spreads; 0 for none.
    pub bloom_strength: f32,
    /// How far it spreads; 1 is usual.
    pub bloom_radius: f32,
    /// What becomes of light above white.
    pub tone_map: ToneMap,
    /// Each stop doubles the light.
    pub exposure: f32,
    /// Whether light is added, blended and filtered in linear space.
    pub linear: bool,
    /// For each pixel; 0 is as 1.
    pub samples: u32,
    /// Within a layer.
    pub order: DrawOrder,
    /// With none, a fixed light shines over the viewer's shoulder.
    pub lighting: Option<Lighting>,
    /// Whether solids, and what has a [`Material::shadow`], cast the sun's shadow.
    pub shadows: bool,
    /// It leaves the background alone.
    pub fog: Option<Fog>,
}

/// What becomes of light above white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMap {
    /// It is clipped.
    #[default]
    Off,
    /// It is compressed, and what is below white stays nearly as it is.
    Eased,
    /// All light goes through a filmic curve.
    Filmic,
}

/// The order of translucent things within a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawOrder {
    /// Farthest first, and then all that is additive.
    #[default]
    LightLast,
    /// Farthest first, whatever the blend.
    ByDepth,
    /// As the draw calls came, and oldest first.
    AsCalled,
}

impl Stage {
    /// The way that the sun's light travels, if it casts shadows.
    #[cfg(any(feature = "lua", feature = "render"))]
    pub(crate) fn shadow_direction(&self) -> Option<Vec3> {
        let lighting =
            self.lighting.filter(|lighting| self.shadows && lighting.sun != Vec3::ZERO)?;
        lighting.direction.try_normalize()
    }
}

impl DrawOrder {
    /// Whether the order matters for such things.
    pub(crate) fn sorts(self, blend: Blend, material: &Material) -> bool {
        material.distortion == 0.0 && (blend != Blend::Additive || self != Self::LightLast)
    }
}

/// One textured quad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Sprite {
    /// Its centre.
    pub position: Vec3,
    /// Its full width.
    pub size: f32,
    /// With its curve applied.
    pub color: [f32; 4],
    /// For a streak, what is added to its length, as a vector along the velocity.
    pub axis: Vec3,
    /// Anticlockwise, in radians.
    pub rotation: f32,
    /// The particle's age in seconds. It is 0 for a sprite whose material does not read it.
    pub age: f32,
    /// Age over lifetime. It is 0 for a particle that lives for ever, and for a sprite that has no
    /// use for it.
    pub life: f32,
    /// The cell of a flipbook, counted row by row from the top left.
    pub cell: u32,
    /// An index into [`Frame::looks`].
    pub look: u32,
}

/// What few sprites have beyond a [`Sprite`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteShape {
    /// Multiplies its width and its height, with its curve applied.
    pub scale: Vec2,
    /// For a [`SpriteKind::Free`]: its turns about X and then Y, after its rotation, in radians.
    pub tilt: Vec2,
    /// The share of the flipbook's next cell.
    pub next_cell: f32,
    pub(crate) inputs: [f32; shader::MOST_INPUTS],
}

impl SpriteShape {
    const PLAIN: Self = Self {
        scale: Vec2::ONE,
        tilt: Vec2::ZERO,
        next_cell: 0.0,
        inputs: [0.0; shader::MOST_INPUTS],
    };
}

impl Default for SpriteShape {
    fn default() -> Self {
        Self::PLAIN
    }
}

/// How a sprite is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpriteKind {
    /// To face the camera.
    #[default]
    Billboard,
    /// As a billboard, but drawn as an OpenGL point while it is small.
    Point,
    /// Stretched along its velocity.
    Streak,
    /// Lying in its look's [`plane`](Look::plane).
    Flat,
    /// Standing along the second side of its look's [`plane`](Look::plane), and turned about that
    /// to face the camera.
    Upright,
    /// Lying in its look's [`plane`](Look::plane), and then tilted by its [`SpriteShape`].
    Free,
    /// Not a sprite, but a point of one ribbon through its source's particles.
    Ribbon,
    /// Turned as [`Self::Free`] is, and then about its own height to face the camera.
    Axial,
    /// Lying across the second side of its look's [`plane`](Look::plane), turned as [`Self::Free`] is, and
    /// projected on the solids within its look's [`depth`](Look::depth).
    Decal,
    /// As a ball, drawn out along its velocity, which melts into one smooth surface with the others of its look. A [`DrawList`] has it as a
    /// streak.
    Surface,
}

impl SpriteKind {
    /// Whether it is turned in three dimensions.
    pub(crate) fn is_tilted(self) -> bool {
        matches!(self, Self::Free | Self::Axial | Self::Decal)
    }
}

/// What many sprites share.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Look {
    /// Multiplies the colour. A ribbon shows its middle row across its width.
    pub texture: Arc<Texture>,
    /// How it meets the background.
    pub blend: Blend,
    /// Of no meaning for a ribbon.
    pub kind: SpriteKind,
    /// The time of the effect that drew it, for its shader.
    pub time: f32,
    /// The width and the height of a flat sprite of size 1 and rotation 0, as vectors. They are +X
    /// and -Z until a matrix moves them; for an upright or a tilted sprite, +X and +Y.
    pub plane: [Vec3; 2],
    /// The point of a sprite that lies at its position, in widths and heights from its centre.
    pub pivot: Vec2,
    /// How far to each side a decal reaches, if not half its size.
    pub depth: Option<f32>,
    /// How far a surface shifts what is behind it, as a share of the picture's height.
    pub refraction: f32,
    /// Whether a ribbon's texture runs along it.
    pub runs_along: bool,
    /// Whether it then repeats.
    pub is_tiled: bool,
    /// All else that decides its colour.
    pub material: Material,
}

impl Look {
    pub(crate) const GROUND: [Vec3; 2] = [Vec3::X, Vec3::NEG_Z];

    /// Decals lie on solids, so they come before all else that is translucent.
    pub(crate) fn is_decal(&self) -> bool {
        self.kind == SpriteKind::Decal
    }

    /// Whether the order matters for its sprites.
    pub(crate) fn is_sorted(&self, order: DrawOrder) -> bool {
        order.sorts(self.blend, &self.material)
            && !self.is_decal()
            && self.kind != SpriteKind::Surface
    }

    /// Whether its texture repeats, unless that says otherwise.
    pub(crate) fn repeats(&self) -> bool {
        self.is_tiled || self.material.scroll != Vec2::ZERO
    }
}

/// A flat sprite's plane under a transform, less the `scale` that goes into the sprite's size.
pub(crate) fn transformed_plane<const N: usize>(
    plane: [Vec3; N],
    transform: &Affine3A,
    scale: f32,
) -> [Vec3; N] {
    plane.map(|side| transform.transform_vector3(side) / scale.max(f32::MIN_POSITIVE))
}

impl Sprite {
    #[inline]
    pub(crate) fn transformed(self, transform: &Affine3A, scale: f32) -> Self {
        let position = transform.transform_point3(self.position);
        let axis = transform.transform_vector3(self.axis);
        Self { position, axis, size: self.size * scale, ..self }
    }
}

/// The one factor by which a transform changes sizes.
pub(crate) fn mean_scale(transform: &Affine3A) -> f32 {
    let axes = [transform.x_axis, transform.y_axis, transform.z_axis];
    axes.iter().map(|axis| axis.length()).sum::<f32>() / 3.0
}

impl Frame {
    /// Empties it and keeps its memory, so that the next frame need not allocate.
    pub fn clear(&mut self) {
        (self.stage, self.time, self.order.depths, self.calls) = Default::default();
        self.looks.clear();

        self.ribbons.clear();
        self.ribbon_points.clear();
        self.ribbon_shapes.clear();
        self.lights.clear();
        self.markers.clear();
        self.volumes.clear();
        self.packed.clear();
        self.spare_lists.clear();
        // Reversed, so that each batch gets its own lists back.
        for MeshBatch { mut instances, mut materials, .. } in self.meshes.drain(..).rev() {
            instances.clear();
            materials.clear();
            self.spare_lists.push((instances, materials));
        }
    }

    /// Whether it has a blend or a distortion that changes the background, and that alpha cannot
    /// carry.
    pub fn changes_background(&self) -> bool {
        let changes = |blend, material: Option<&Material>| {
            matches!(blend, Blend::Multiply | Blend::Subtract)
                || material.is_some_and(|material| material.distortion != 0.0)
        };
        self.looks
            .iter()
            .any(|look| changes(look.blend, Some(&look.material)) || look.refraction != 0.0)
            || self.meshes.iter().any(|batch| {
                batch.mesh.parts.iter().enumerate().any(|(index, part)| {
                    changes(part.blend.max(batch.blend), batch.materials.get(index))
                })
            })
    }

    /// How many sprites it has, packed or not.
    pub fn sprite_count(&self) -> usize {
        self.packed.chunks.iter().map(|chunk| chunk.shown.count()).sum::<usize>()
    }

    /// Each sprite, in the order of drawing, with its curves applied.
    pub fn sprites(&self) -> impl Iterator<Item = Sprite> {
        self.packed.views().flat_map(|view| {
            let mut sprites = Vec::with_capacity(view.chunk.shown.count());
            view.unpack(&self.packed.materials, &mut sprites);
            sprites
        })
    }

    /// The scale and tilt of each of those.
    pub fn sprite_shapes(&self) -> impl Iterator<Item = SpriteShape> {
        self.packed.views().flat_map(move |view| {
            view.chunk.shown.iter().map(move |lane| view.shape(&self.packed.materials, lane))
        })
    }

    /// Adds what another frame shows, moved by `transform`, so that both sort and draw as one.
    pub fn append(&mut self, other: Self, transform: Affine3A) {
        let looks = self.looks.len() as u32;
        let points = self.ribbon_points.len() as u32;
        let scale = mean_scale(&transform);
        let place = |sprite: &Sprite| Sprite {
            look: sprite.look + looks,
            ..sprite.transformed(&transform, scale)
        };
        self.time = self.time.max(other.time);
        self.packed.append(&other.packed, &transform, scale, looks);
        self.order.depths = None;
        for mut look in other.looks {
            look.plane = transformed_plane(look.plane, &transform, scale);
            look.depth = look.depth.map(|depth| depth * scale);
            look.material.follow(&transform);
            self.looks.push(look);
        }

        if !other.ribbon_shapes.is_empty() {
            self.ribbon_shapes.resize(self.ribbon_points.len(), SpriteShape::default());
            self.ribbon_shapes.extend(other.ribbon_shapes);
        }
        self.lights.extend(other.lights.iter().map(|light| light.transformed(&transform, scale)));
        for mut volume in other.volumes {
            volume.transform = transform * volume.transform;
            self.volumes.push(volume);
        }
        for mut marker in other.markers {
            marker.position = transform.transform_point3(marker.position);
            self.markers.push(marker);
        }
        self.ribbon_points.extend(other.ribbon_points.iter().map(place));
        self.ribbons
            .extend(other.ribbons.iter().map(|range| range.start + points..range.end + points));
        for mut batch in other.meshes {
            batch
                .instances
                .iter_mut()
                .for_each(|instance| instance.transform = transform * instance.transform);
            batch.materials.iter_mut().for_each(|material| material.follow(&transform));
            self.meshes.push(batch);
        }
    }
}

stored!(
    enum SpriteKind {
        Billboard,
        Point,
        Streak,
        Flat,
        Upright,
        Free,
        Ribbon,
        Axial,
        Decal,
        Surface,
    }
);
