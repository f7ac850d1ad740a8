//! Sprites in the form in which they go to the GPU.
//!
//! They come in chunks of up to a block. A chunk has a number for each [`Channel`], and a column in
//! its place only where its sprites differ. Curves are left to the vertex shader. So a plain sprite
//! takes 12 bytes, and a new channel costs nothing where it does not vary.

use std::ops::Range;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::{Sprite, SpriteShape};
use crate::base::curve::{Curve, over_life};
use crate::base::lanes::{LANES, Mask, VECTOR, Vector, padded};

/// So many that [`sprite_number`] is still the bits of a finite float.
pub const MOST_CHUNKS: usize = 4_000_000;

/// One number of a sprite. `quad.vert` reads them in fours, in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    X,
    Y,
    Z,
    /// This and the colour are before their curves.
    Size,
    Red,
    Green,
    Blue,
    Alpha,
    /// An index into [`PackedSprites::materials`].
    Material,
    Life,
    /// In radians.
    Rotation,
    Age,
    /// Times the material's stretch, this is [`Sprite::axis`].
    AxisX,
    AxisY,
    AxisZ,
    /// With `blend_frames`, its fraction is the share of the next.
    Cell,
    /// Before their curve.
    ScaleX,
    ScaleY,
    /// In radians.
    TiltX,
    TiltY,
    /// What its shader reads of it.
    Input0,
    Input1,
    Input2,
    Input3,
    Input4,
    Input5,
    Input6,
    Input7,
}

impl Channel {
    pub const ALL: [Self; 28] = {
        use Channel::*;
        [
            X, Y, Z, Size, Red, Green, Blue, Alpha, Material, Life, Rotation, Age, AxisX, AxisY,
            AxisZ, Cell, ScaleX, ScaleY, TiltX, TiltY, Input0, Input1, Input2, Input3, Input4,
            Input5, Input6, Input7,
        ]
    };
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const COLOR: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
    pub const AXIS: [Self; 3] = [Self::AxisX, Self::AxisY, Self::AxisZ];

    pub const SHAPE: [Self; 4] = [Self::ScaleX, Self::ScaleY, Self::TiltX, Self::TiltY];

    pub const fn input(index: usize) -> Self {
        Self::ALL[Self::Input0 as usize + index]
    }

    pub const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A look, and how the channels of its sprites are read.
#[derive(Clone, Debug, Default)]
pub struct PackedLook {
    /// An index into the frame's looks.
    pub look: u32,
    pub stretch: f32,
    pub color_curve: Option<Curve>,
    pub size_curve: Option<Curve>,
    pub scale_curve: Option<Curve>,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    /// Of the channels that have no column.
    pub values: [f32; Channel::ALL.len()],
    /// A bit for each channel that has a column. The position always has.
    pub varying: u32,
    /// Where its columns start among the vectors. They follow in the order of their channels.
    pub start: usize,
    /// Lanes in use, shown or not.
    pub len: usize,
    /// Each lane is a point of a ribbon, and stands for the segment that leads to the next.
    #[cfg(feature = "plan")]
    pub is_ribbon: bool,
    pub shown: Mask,
}

impl Chunk {
    pub fn new(len: usize, shown: Mask) -> Self {
        let varying = Channel::X.bit() | Channel::Y.bit() | Channel::Z.bit();
        let mut values = [0.0; Channel::ALL.len()];
        values[Channel::ScaleX as usize..][..2].fill(1.0);
        Self {
            values,
            varying,
            start: 0,
            len,
            #[cfg(feature = "plan")]
            is_ribbon: false,
            shown,
        }
    }

    /// Gives a channel one value, or with `None` a column.
    #[inline(always)]
    pub fn set(&mut self, channel: Channel, value: Option<f32>) {
        match value {
            Some(value) => self.values[channel as usize] = value,
            None => self.varying |= channel.bit(),
        }
    }

    #[inline(always)]
    pub fn varies(&self, channel: Channel) -> bool {
        self.varying & channel.bit() != 0
    }

    /// Whether some of its sprites may be scaled or tilted, or have inputs.
    #[inline]
    pub fn is_shaped(&self) -> bool {
        self.varying >> Channel::ScaleX as u32 != 0
            || self.values[Channel::ScaleX as usize..][..4] != [1.0, 1.0, 0.0, 0.0]
    }

    /// Those that have a column.
    #[inline(always)]
    pub fn channels(&self) -> impl Iterator<Item = Channel> + use<> {
        let mut left = self.varying;
        std::iter::from_fn(move || {
            let channel = Channel::ALL.get(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(*channel)
        })
    }

    /// The vectors in one column.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        padded(self.len) / VECTOR
    }

    /// The vectors in all its columns.
    pub fn vectors(&self) -> usize {
        self.stride() * self.varying.count_ones() as usize
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.vectors() * size_of::<Vector>()
    }

    /// Where a channel's column is, counted from the chunk's start.
    #[inline(always)]
    pub fn column(&self, channel: Channel) -> Option<Range<usize>> {
        let first = self.stride() * (self.varying & (channel.bit() - 1)).count_ones() as usize;
        self.varies(channel).then(|| first..first + self.stride())
    }
}

/// A chunk with its columns.
#[derive(Clone, Copy)]
pub struct ChunkView<'a> {
    pub chunk: &'a Chunk,
    vectors: &'a [Vector],
}

impl<'a> ChunkView<'a> {
    #[inline(always)]
    pub fn column(self, channel: Channel) -> Option<&'a [f32]> {
        Some(bytemuck::cast_slice(&self.vectors[self.chunk.column(channel)?]))
    }

    #[inline(always)]
    pub fn get(self, channel: Channel, lane: usize) -> f32 {
        self.column(channel).map_or(self.chunk.values[channel as usize], |column| column[lane])
    }

    #[inline(always)]
    pub fn positions(self) -> [&'a [f32]; 3] {
        Channel::POSITION.map(|axis| self.column(axis).unwrap_or_default())
    }

    #[inline(always)]
    pub fn position(self, lane: usize) -> Vec3 {
        self.positions().map(|axis| axis[lane]).into()
    }

    pub fn shape(self, materials: &[PackedLook], lane: usize) -> SpriteShape {
        let [x, y, tilt_x, tilt_y] = Channel::SHAPE.map(|channel| self.get(channel, lane));
        let material = &materials[self.get(Channel::Material, lane) as usize];
        let curve = material
            .scale_curve
            .as_ref()
            .map_or(Vec4::ONE, |curve| curve.at(self.get(Channel::Life, lane)));
        SpriteShape {
            scale: Vec2::new(x * curve.x, y * curve.y),
            tilt: Vec2::new(tilt_x, tilt_y),
            next_cell: self.get(Channel::Cell, lane).fract(),
            inputs: std::array::from_fn(|index| self.get(Channel::input(index), lane)),
        }
    }

    fn has_shapes(self, materials: &[PackedLook]) -> bool {
        let has_curve = |material: &f32| materials[*material as usize].scale_curve.is_some();
        let own = &self.chunk.values[Channel::Material as usize..][..1];
        self.chunk.shown.any()
            && (self.chunk.is_shaped()
                || self
                    .column(Channel::Material)
                    .map_or(own, |column| &column[..self.chunk.len])
                    .iter()
                    .any(has_curve)
                || self.column(Channel::Cell).is_some_and(|cells| {
                    cells[..self.chunk.len].iter().any(|cell| cell.fract() != 0.0)
                }))
    }

    pub fn unpack(self, materials: &[PackedLook], sprites: &mut Vec<Sprite>) {
        use Channel::{
            Age, Alpha, AxisX, AxisY, AxisZ, Blue, Cell, Green, Life, Red, Rotation, Size, X, Y, Z,
        };
        // The lanes of one word of the mask are gathered first, so that all channels are read
        // alike.
        const GROUP: usize = 4 * VECTOR;
        let mut group: [_; Channel::ScaleX as usize] =
            std::array::from_fn(|channel| [self.chunk.values[channel]; GROUP]);
        for (index, shown) in
            self.chunk.shown.0.into_iter().enumerate().filter(|(_, shown)| *shown != 0)
        {
            for (lanes, column) in group
                .iter_mut()
                .zip(Channel::ALL)
                .filter_map(|(lanes, channel)| Some((lanes, self.column(channel)?)))
            {
                let column = column.chunks(GROUP).nth(index).unwrap_or_default();
                lanes[..column.len()].copy_from_slice(column);
            }
            let mut left = shown;
            sprites.extend((0..shown.count_ones()).map(|_| {
                let lane = left.trailing_zeros() as usize % GROUP;
                left &= left - 1;
                let get = |channel: Channel| group[channel as usize][lane];
                let material = &materials[get(Channel::Material) as u32 as usize];
                let curves = [material.color_curve.as_ref(), material.size_curve.as_ref()];
                let color = Vec4::new(get(Red), get(Green), get(Blue), get(Alpha));
                let (color, size) = over_life(color, get(Size), get(Life), curves);
                let axis = Vec3::new(get(AxisX), get(AxisY), get(AxisZ));
                Sprite {
                    position: Vec3::new(get(X), get(Y), get(Z)),
                    color: color.into(),
                    axis: if material.stretch == 0.0 {
                        Vec3::ZERO
                    } else {
                        axis * material.stretch
                    },
                    rotation: get(Rotation),
                    age: get(Age),
                    cell: get(Cell) as u32,
                    look: material.look,
                    life: get(Life),
                    size,
                }
            }));
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct PackedSprites {
    pub materials: Vec<PackedLook>,
    pub chunks: Vec<Chunk>,
    /// It outlasts the chunks, so that the next frame neither allocates nor zeroes it.
    buffer: Vec<Vector>,
    used: usize,
}

impl PackedSprites {
    pub fn clear(&mut self) {
        // What a large frame left is given back once frames are far smaller.
        if self.buffer.len() > 8 * self.used + (1 << 14) {
            self.buffer = Vec::new();
        }
        self.materials.clear();
        self.truncate(0);
    }

    /// Keeps the first chunks.
    pub fn truncate(&mut self, count: usize) {
        self.used = self.chunks.get(count).map_or(self.used, |chunk| chunk.start);
        self.chunks.truncate(count);
    }

    /// Adds a chunk whose columns are still to be written, through [`Self::unwritten`].
    #[inline]
    pub fn push(&mut self, chunk: Chunk) {
        let start = self.used;
        self.used += chunk.vectors();
        self.chunks.push(Chunk { start, ..chunk });
    }

    /// The chunks from `first` on, and the room for their columns.
    #[inline]
    pub fn unwritten(&mut self, first: usize) -> (&mut [Chunk], &mut [Vector]) {
        if self.buffer.len() < self.used {
            self.buffer.resize(self.used + self.used / 16, Vector::default());
        }
        let start = self.chunks.get(first).map_or(self.used, |chunk| chunk.start);
        (&mut self.chunks[first..], &mut self.buffer[start..self.used])
    }

    /// All the columns.
    #[cfg(any(feature = "plan", test))]
    pub fn numbers(&self) -> &[f32] {
        bytemuck::cast_slice(&self.buffer[..self.used])
    }

    #[inline(always)]
    pub fn view(&self, index: usize) -> ChunkView<'_> {
        let chunk = &self.chunks[index];
        ChunkView { chunk, vectors: &self.buffer[chunk.start..] }
    }

    pub fn views(&self) -> impl Iterator<Item = ChunkView<'_>> {
        (0..self.chunks.len()).map(|index| self.view(index))
    }

    /// Spells out all the sprites, and their shapes as far as the last that has one.
    pub fn unpack(&self, sprites: &mut Vec<Sprite>, shapes: &mut Vec<SpriteShape>) {
        for view in self.views() {
            if view.has_shapes(&self.materials) {
                shapes.resize(sprites.len(), SpriteShape::default());
                shapes
                    .extend(view.chunk.shown.iter().map(|lane| view.shape(&self.materials, lane)));
            }
            view.unpack(&self.materials, sprites);
        }
    }

    #[cfg(any(feature = "plan", test))]
    #[cfg_attr(not(feature = "plan"), expect(unused_variables))]
    pub fn pack(
        &mut self,
        sprites: &[Sprite],
        shapes: &[SpriteShape],
        shown: Mask,
        is_ribbon: bool,
    ) {
        let channels = |sprite: &Sprite, shape: SpriteShape| -> [f32; Channel::ALL.len()] {
            let rest = [sprite.look as f32, sprite.life, sprite.rotation, sprite.age];
            let place = sprite.position.extend(sprite.size);
            let axis = sprite.axis.extend(sprite.cell as f32 + shape.next_cell);
            bytemuck::cast([
                place.to_array(),
                sprite.color,
                rest,
                axis.to_array(),
                bytemuck::cast([shape.scale, shape.tilt]),
                bytemuck::cast::<_, [[f32; 4]; 2]>(shape.inputs)[0],
                bytemuck::cast::<_, [[f32; 4]; 2]>(shape.inputs)[1],
            ])
        };
        let count = if shapes.is_empty() { Channel::ScaleX as usize } else { Channel::ALL.len() };
        self.push(Chunk {
            varying: (1 << count) - 1,
            #[cfg(feature = "plan")]
            is_ribbon,
            ..Chunk::new(sprites.len(), shown)
        });
        let numbers: &mut [f32] = bytemuck::cast_slice_mut(self.unwritten(self.chunks.len() - 1).1);
        for (lane, sprite) in sprites.iter().enumerate() {
            let places = numbers[lane..].iter_mut().step_by(padded(sprites.len()));
            places
                .zip(channels(sprite, shapes.get(lane).copied().unwrap_or_default()))
                .for_each(|(place, value)| *place = value);
        }
    }

    /// Adds another frame's sprites, moved by `transform`, which changes sizes by `scale`. Its
    /// looks now start at `first_look`.
    pub fn append(&mut self, other: &Self, transform: &Affine3A, scale: f32, first_look: u32) {
        let first_material = self.materials.len() as f32;
        self.materials.extend(
            other
                .materials
                .iter()
                .map(|own| PackedLook { look: own.look + first_look, ..own.clone() }),
        );
        for view in (0..other.chunks.len()).map(|index| other.view(index)) {
            let moved = |channel: Channel, lane: usize| {
                let value = view.get(channel, lane);
                let axis = channel as usize % 4;
                let direction = || Vec3::from(Channel::AXIS.map(|axis| view.get(axis, lane)));
                match channel {
                    Channel::X | Channel::Y | Channel::Z => {
                        transform.transform_point3(view.position(lane))[axis]
                    }
                    Channel::AxisX | Channel::AxisY | Channel::AxisZ => {
                        transform.transform_vector3(direction())[axis]
                    }
                    Channel::Size => value * scale,
                    Channel::Material => value + first_material,
                    _ => value,
                }
            };
            self.push(Chunk {
                values: Channel::ALL.map(|channel| moved(channel, 0)),
                ..view.chunk.clone()
            });
            let vectors = self.unwritten(self.chunks.len() - 1).1;
            for (channel, column) in
                Channel::ALL.into_iter().filter_map(|c| Some((c, view.chunk.column(c)?)))
            {
                let numbers: &mut [f32] = bytemuck::cast_slice_mut(&mut vectors[column]);
                (0..).zip(numbers).for_each(|(lane, number)| *number = moved(channel, lane));
            }
        }
    }
}

/// Added to an integer, it gives the bits of a float that is not denormal, which a GPU may flush to
/// zero.
pub const BIAS: u32 = 1 << 23;

/// What names a sprite in a list of the order.
#[inline(always)]
pub fn sprite_number(chunk: usize, lane: usize) -> u32 {
    BIAS + (chunk * LANES + lane) as u32
}

/// The chunk and the lane of a [`sprite_number`].
#[inline(always)]
pub fn chunk_and_lane(number: u32) -> (usize, usize) {
    ((number - BIAS) as usize / LANES, number as usize % LANES)
}
