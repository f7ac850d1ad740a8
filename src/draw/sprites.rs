//! Particles as packed sprites. One thread lays out a chunk for each block, and then all threads
//! write the columns in vector loops.

use std::ops::Range;

use glam::{Affine3A, Mat3, Vec3, Vec4};

use super::builder::FrameBuilder;
use super::carried;
use super::gathered::{Arrays, GATHERED};
use super::moment::{Moment, Showing, between, radians};
use super::style::{Style, age_and_life};
use crate::base::error::{Error, Result};
use crate::base::lanes::{
    LANES, Lanes, Mask, StreamWriter, VECTOR, Vector, fill_lanes, prefetch_far,
};
use crate::base::parallel;
use crate::frame::packed::{Channel, Chunk, MOST_CHUNKS};
use crate::frame::{Sprite, mean_scale, transformed_plane};
use crate::sim::storage::attribute::Attribute;
use crate::sim::storage::block::Block;
use crate::sim::storage::column::Column;
use crate::sim::storage::motion::Motion;
use crate::sim::storage::rows::{ROWS, row_at};
use crate::sim::storage::sparse::Sparse;

/// Roughly the nanoseconds that a vector of a column takes.
const COST: f32 = 4.0;
/// A system whose sprites take more bytes would only push itself out of the cache.
const CACHED: usize = 8 << 20;

/// Where a system's sprites go in the frame.
#[derive(Clone, Copy)]
pub struct Placing {
    /// `None` leaves them where they are.
    pub matrix: Option<Affine3A>,
    /// The factor on their sizes.
    pub scale: f32,
    /// The matrix's, less that factor.
    axes: [Vec3; 3],
}

impl Placing {
    #[inline]
    pub fn move_points(&self, points: &mut [Sprite]) {
        if let Some(matrix) = &self.matrix {
            points.iter_mut().for_each(|point| *point = point.transformed(matrix, self.scale));
        }
    }

    /// By the current matrix, and then by the transform of the whole effect.
    #[inline]
    pub fn new(matrix: &Affine3A, transform: &Affine3A) -> Self {
        if *matrix == Affine3A::IDENTITY && *transform == Affine3A::IDENTITY {
            return Self { matrix: None, scale: 1.0, axes: Vec3::AXES };
        }
        let scale = mean_scale(matrix) * mean_scale(transform);
        let matrix = *transform * *matrix;
        Self { matrix: Some(matrix), scale, axes: transformed_plane(Vec3::AXES, &matrix, scale) }
    }
}

/// One `DrawParticleSystem`.
pub struct SpriteWriter<'a> {
    pub showing: Showing<'a>,
    pub placing: Placing,
    /// On all its rows, beside their own.
    pub tint: Vec4,
}

#[derive(Clone, Copy)]
enum KindMaterial {
    Hidden,
    Same(f32),
    /// With the number of its table.
    ByRow(u32),
}

impl SpriteWriter<'_> {
    /// The factor on all sizes.
    fn scale(&self) -> f32 {
        let alike = self.showing.views.filter(|views| !views.scales_differ);
        self.placing.scale * alike.map_or(1.0, |views| views.rows[views.first].scale())
    }

    /// The factor on all colours of a block, if there is just one.
    #[inline]
    fn tint_of(&self, block: &Block) -> Option<Vec4> {
        let differ = self.showing.views.is_some_and(|views| views.tints_differ);
        let tint = self.tint * self.showing.tint(self.showing.row);
        let is_last = |kind| Style::of(kind).material.is_tinted_last();
        match () {
            _ if !differ && tint == Vec4::ONE || block.palette.iter().all(is_last) => {
                Some(Vec4::ONE)
            }
            _ if differ || block.palette.iter().any(is_last) => None,
            _ => Some(tint),
        }
    }

    fn write_color(&self, block: &Block, channel: usize, out: &mut [Vector]) {
        let spare = &mut None;
        let colors = block.column(Attribute::COLOR[channel]).lanes(spare);
        if let Some(tint) = self.tint_of(block) {
            let factor = tint[channel];
            return fill_lanes!(out, |lane| colors[lane] * factor);
        }
        copy(colors, out);
        let out: &mut [f32] = bytemuck::cast_slice_mut(out);
        let last_row = self.showing.system.shares.len() - 1;
        for (lanes, _) in
            block.runs_of_kind().filter(|(_, kind)| !Style::of(kind).material.is_tinted_last())
        {
            for lane in lanes {
                let own = self.showing.tint(row_at(&block.ids, lane).min(last_row));
                out[lane] *= self.tint[channel] * own[channel];
            }
        }
    }

    fn differs_by_row(&self, block: &Block) -> bool {
        self.showing
            .views
            .is_some_and(|views| block.palette.iter().any(|kind| views.differ_for(Style::of(kind))))
    }

    /// The material of a style's sprites in one row.
    fn material(&self, style: &Style, row: usize, builder: &mut FrameBuilder) -> f32 {
        let mut axes = self.placing.axes;
        if let Some(views) = self.showing.views {
            let view = &views.rows[row];
            builder.set_row(views, row);
            axes = Vec3::AXES
                .map(|axis| Mat3::from_cols(axes[0], axes[1], axes[2]) * (view.turn * axis));
        }
        builder.material(style, axes) as f32
    }

    /// Adds the sprites of these blocks, and tells whether some particles are more than sprites, or
    /// something else.
    pub fn record(&self, blocks: &[Box<Block>], builder: &mut FrameBuilder) -> Result<bool> {
        let first = builder.frame.packed.chunks.len();
        let mut has_others = false;
        let mut bytes = 0;
        Error::check_limit(first + blocks.len(), MOST_CHUNKS, "blocks of sprites in a frame")?;
        for (index, block) in blocks.iter().enumerate() {
            blocks.get(index + 2).inspect(|block| block.prefetch_header());
            let chunk = self.lay_out(block, builder, &mut has_others);
            bytes += chunk.bytes();
            builder.frame.packed.push(chunk);
        }
        if let Err(error) = builder.charge.try_grow(bytes) {
            builder.frame.packed.truncate(first);
            return Err(error.into());
        }

        let (chunks, vectors) = builder.frame.packed.unwritten(first);
        let chunks = &*chunks;
        let moment = self.showing.earliest();
        let write = |range: Range<usize>, mut rest: &mut [Vector]| {
            GATHERED.with_borrow_mut(|gathered| {
                let mut stream = (bytes > CACHED)
                    .then(|| (StreamWriter::default(), [Vector::default(); LANES / VECTOR]));
                for index in range.filter(|index| chunks[*index].len > 0) {
                    blocks.get(index + 2).inspect(|block| block.prefetch_header());
                    blocks.get(index + 1).inspect(|block| self.prefetch(block));
                    let block = &*blocks[index];
                    let chunk = &chunks[index];
                    let Motion { position: latest, velocity } = &block.motion;
                    let arrays = match self.showing.views {
                        Some(views) => gathered.fill(block, chunk, &self.showing, views),
                        None => Arrays {
                            latest,
                            previous: moment.previous(block),
                            velocity,
                            births: &block.births,
                            scales: None,
                        },
                    };
                    for channel in chunk.channels() {
                        let out = rest.split_off_mut(..chunk.stride()).unwrap_or_default();
                        match &mut stream {
                            Some((stream, staged)) => {
                                self.write(
                                    block,
                                    &arrays,
                                    moment,
                                    channel,
                                    &mut staged[..out.len()],
                                );
                                stream.copy(&staged[..out.len()], out);
                            }
                            None => self.write(block, &arrays, moment, channel, out),
                        }
                    }
                }
            })
        };
        parallel::in_parts(0..blocks.len(), vectors, COST, &|index| chunks[index].start, &write);
        let mut by_row = Vec::new();
        for (index, block) in (first..).zip(blocks) {
            self.write_materials(block, index, builder, &mut by_row);
            if block.features.ties {
                let (chunks, vectors) = builder.frame.packed.unwritten(index);
                carried::write(block, &self.showing, &chunks[0], vectors);
            }
        }
        Ok(has_others)
    }

    /// Decides which channels a block needs, and which of them vary.
    #[inline]
    fn lay_out(&self, block: &Block, builder: &mut FrameBuilder, has_others: &mut bool) -> Chunk {
        let mut chunk = Chunk::new(block.len, self.showing.alive(block));
        let mut has_sprites = false;
        for style in block.palette.iter().map(Style::of) {
            *has_others |= !style.is_sprite() || style.light.is_some();
            if !style.is_sprite() {
                continue;
            }
            has_sprites = true;
            let is_read = style.material.is_rich();
            chunk.varying |= ((1 << style.inputs().len()) - 1) << Channel::Input0 as u32;
            for (channel, is_needed) in [
                (Channel::Age, is_read),
                (Channel::Life, is_read || style.has_curves()),
                (Channel::Cell, style.flipbook().is_some()),
            ]
            .into_iter()
            .chain(Channel::AXIS.map(|axis| {
                (axis, style.stretch != 0.0 || builder.needs_velocity(&style.material))
            })) {
                chunk.varying |= if is_needed { channel.bit() } else { 0 };
            }
        }
        if !has_sprites || !chunk.shown.any() {
            return Chunk::new(0, Mask::NONE);
        }
        let same = |attribute| block.column(attribute).same();
        let scales_differ = self.showing.views.is_some_and(|views| views.scales_differ);
        chunk.set(
            Channel::Size,
            same(Attribute::Size).filter(|_| !scales_differ).map(|size| size * self.scale()),
        );
        let tint = self.tint_of(block);
        for (index, (channel, attribute)) in
            Channel::COLOR.into_iter().zip(Attribute::COLOR).enumerate()
        {
            chunk.set(channel, same(attribute).zip(tint).map(|(value, tint)| value * tint[index]));
        }
        let fixed = same(Attribute::Rotation).filter(|_| same(Attribute::Spin) == Some(0.0));
        chunk.set(Channel::Rotation, fixed.map(|degrees| radians(degrees, 0.0, 0.0)));
        if !block.sparse.is_empty() {
            for (axis, [scale, tilt]) in
                [[Channel::ScaleX, Channel::TiltX], [Channel::ScaleY, Channel::TiltY]]
                    .into_iter()
                    .enumerate()
            {
                let fixed = block
                    .sparse
                    .same(Sparse::TILT[axis])
                    .filter(|_| block.sparse.same(Sparse::TUMBLE[axis]) == Some(0.0));
                chunk.set(scale, block.sparse.same(Sparse::SCALE[axis]));
                chunk.set(tilt, fixed.map(|degrees| radians(degrees, 0.0, 0.0)));
            }
        }
        if block.features.ties {
            carried::lay_out(block, &self.showing, &mut chunk);
        }
        let material = match &block.palette[..] {
            [only] if !self.differs_by_row(block) => {
                Some(self.material(Style::of(only), self.showing.row, builder))
            }
            _ => None,
        };
        chunk.set(Channel::Material, material);
        chunk
    }

    /// Starts each array's stream a block early.
    #[inline]
    fn prefetch(&self, block: &Block) {
        let start =
            |lanes: *const Vector| (0..3).for_each(|line| prefetch_far(lanes.wrapping_add(line)));
        let vectors = [Some(&block.motion.position), self.showing.earliest().previous(block)];
        vectors
            .into_iter()
            .flatten()
            .flat_map(|vectors| &vectors.0)
            .for_each(|lanes| start(lanes.as_ptr().cast()));
        for attribute in [Attribute::Size, Attribute::Lifetime] {
            if let Column::Each(lanes) = block.column(attribute) {
                start(lanes.as_ptr().cast());
            }
        }
        start(block.births.as_ptr().cast());
    }

    fn write_position(&self, arrays: &Arrays, lag: f32, axis: usize, out: &mut [Vector]) {
        let latest = arrays.latest;
        match (self.placing.matrix, arrays.previous) {
            (None, None) => copy(&latest.0[axis], out),
            (None, Some(previous)) => {
                let latest = &latest.0[axis];
                let previous = &previous.0[axis];
                fill_lanes!(out, |lane| between(latest[lane], previous[lane], lag));
            }
            (Some(matrix), previous) => {
                let row = Vec3::from(matrix.matrix3.row(axis));
                let shift = matrix.translation[axis];
                let (previous, lag) = previous.map_or((latest, 0.0), |previous| (previous, lag));
                fill_lanes!(out, |lane| {
                    let along =
                        |axis: usize| between(latest.0[axis][lane], previous.0[axis][lane], lag);
                    row.dot(Vec3::new(along(0), along(1), along(2))) + shift
                });
            }
        }
    }

    fn write(
        &self,
        block: &Block,
        arrays: &Arrays,
        moment: Moment,
        channel: Channel,
        out: &mut [Vector],
    ) {
        let births = arrays.births;
        let now = moment.now;
        let spare = &mut None;
        let other_spare = &mut None;
        match channel {
            Channel::X | Channel::Y | Channel::Z => {
                self.write_position(arrays, moment.lag, channel as usize, out)
            }
            Channel::Size => {
                let sizes = block.column(Attribute::Size).lanes(spare);
                let scale = self.scale();
                match arrays.scales {
                    Some(scales) => fill_lanes!(out, |lane| sizes[lane] * scale * scales[lane]),
                    None => fill_lanes!(out, |lane| sizes[lane] * scale),
                }
            }
            Channel::Red | Channel::Green | Channel::Blue | Channel::Alpha => {
                self.write_color(block, channel as usize % 4, out);
            }
            Channel::Age => fill_lanes!(out, |lane| age_and_life(now - births[lane], 1.0).0),
            Channel::Life => match *block.column(Attribute::Lifetime) {
                Column::Same(lifetime) => {
                    fill_lanes!(out, |lane| age_and_life(now - births[lane], lifetime).1)
                }
                ref lifetimes => {
                    let lifetimes = lifetimes.lanes(spare);
                    fill_lanes!(out, |lane| age_and_life(now - births[lane], lifetimes[lane]).1);
                }
            },
            Channel::ScaleX | Channel::ScaleY => {
                copy(block.sparse.lanes(Sparse::SCALE[channel as usize % 2], spare), out)
            }
            Channel::Rotation | Channel::TiltX | Channel::TiltY => {
                let (angles, spins) = match channel {
                    Channel::Rotation => (
                        block.column(Attribute::Rotation).lanes(spare),
                        block.column(Attribute::Spin).lanes(other_spare),
                    ),
                    _ => (
                        block.sparse.lanes(Sparse::TILT[channel as usize % 2], spare),
                        block.sparse.lanes(Sparse::TUMBLE[channel as usize % 2], other_spare),
                    ),
                };
                fill_lanes!(out, |lane| radians(
                    angles[lane],
                    spins[lane],
                    age_and_life(now - births[lane], 1.0).0
                ));
            }
            Channel::AxisX | Channel::AxisY | Channel::AxisZ => {
                let axis = channel as usize % 4;
                let velocity = arrays.velocity;
                match self.placing.matrix.map(|matrix| Vec3::from(matrix.matrix3.row(axis))) {
                    Some(row) => fill_lanes!(out, |lane| row.dot(velocity.get(lane))),
                    None => copy(&velocity.0[axis], out),
                }
            }
            Channel::Cell => {
                let cells: &mut [f32] = bytemuck::cast_slice_mut(out);
                let lifetimes = block.column(Attribute::Lifetime).lanes(spare);
                let frames = block.sparse.lanes(Sparse::FRAME, other_spare);
                for (lanes, kind) in block.runs_of_kind() {
                    let flipbook = Style::of(kind).flipbook().unwrap_or_default();
                    let blends = Style::of(kind)
                        .texture
                        .as_ref()
                        .is_some_and(|texture| texture.sampling.blend_frames);
                    for lane in lanes {
                        let (age, life) = age_and_life(now - births[lane], lifetimes[lane]);
                        cells[lane] = flipbook.cell(age, life, frames[lane], blends);
                    }
                }
            }
            Channel::Material => {}
            input => {
                let values: &mut [f32] = bytemuck::cast_slice_mut(out);
                for (lanes, kind) in block.runs_of_kind() {
                    let input =
                        Style::of(kind).inputs().get(input as usize - Channel::Input0 as usize);
                    lanes.for_each(|lane| {
                        values[lane] = input.map_or(0.0, |input| {
                            self.showing.at(block, lane).input(*input, block, lane)
                        })
                    });
                }
            }
        }
    }

    /// For a block of several kinds, or of rows that look different. Those that are meshes are
    /// hidden. `by_row` keeps the materials of such rows, for each style.
    fn write_materials(
        &self,
        block: &Block,
        index: usize,
        builder: &mut FrameBuilder,
        by_row: &mut Vec<(usize, [f32; ROWS])>,
    ) {
        let Some(column) = builder.frame.packed.chunks[index].column(Channel::Material) else {
            return;
        };
        // Each kind is looked up once. A mesh's lanes name the first material, which exists.
        let mut of_kind = [KindMaterial::Hidden; LANES];
        for (found, style) in of_kind
            .iter_mut()
            .zip(block.palette.iter().map(Style::of))
            .filter(|(_, style)| style.is_sprite())
        {
            let Some(views) = self.showing.views.filter(|views| views.differ_for(style)) else {
                *found = KindMaterial::Same(self.material(style, self.showing.row, builder));
                continue;
            };
            let address = std::ptr::from_ref(style).addr();
            let known = by_row.iter().rev().take(8).position(|(known, _)| *known == address);
            if known.is_none() {
                by_row.push((address, [f32::NAN; ROWS]));
            }
            let table = by_row.len() - 1 - known.unwrap_or(0);
            for row in (block.rows & views.shown).iter() {
                if by_row[table].1[row].is_nan() {
                    by_row[table].1[row] = self.material(style, row, builder);
                }
            }
            *found = KindMaterial::ByRow(table as u32);
        }
        let (chunks, vectors) = builder.frame.packed.unwritten(index);
        let materials: &mut [f32] = bytemuck::cast_slice_mut(&mut vectors[column]);
        for (lane, kind) in block.kinds.lanes(&mut None)[..block.len].iter().enumerate() {
            materials[lane] = match of_kind[usize::from(*kind)] {
                KindMaterial::Same(material) => material,
                KindMaterial::ByRow(table) if chunks[0].shown.has(lane) => {
                    by_row[table as usize].1[row_at(&block.ids, lane)]
                }
                _ => {
                    chunks[0].shown.set(lane, false);
                    0.0
                }
            };
        }
    }
}

#[inline]
fn copy(lanes: &Lanes, out: &mut [Vector]) {
    fill_lanes!(out, |lane| lanes[lane]);
}
