//! Puts the sprites of a crowd where its members are.

use glam::{Affine3A, Vec3};

use crate::base::lanes::{LANES, for_lanes, lanes_where};
use crate::frame::packed::{Channel, PackedSprites};
use crate::sim::storage::block::Block;
use crate::sim::storage::shares::{SLOTS, slot_at};

/// By slot.
#[derive(Clone, Debug)]
pub struct MemberPlaces {
    /// Where each one's coordinates have their origin, and then the factor on them.
    places: [[f32; 4]; SLOTS],
    pub is_shown: [bool; SLOTS],
    pub has_scales: bool,
}

impl MemberPlaces {
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn new() -> Self {
        Self { places: [[0.0, 0.0, 0.0, 1.0]; SLOTS], is_shown: [true; SLOTS], has_scales: false }
    }

    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn set(&mut self, slot: usize, origin: Vec3, scale: f32) {
        self.places[slot] = origin.extend(scale).into();
        self.has_scales |= scale != 1.0;
    }

    /// Moves the chunks from `first` on, which were written for these blocks under `matrix`.
    pub fn apply(
        &self,
        blocks: &[Box<Block>],
        matrix: Option<Affine3A>,
        sprites: &mut PackedSprites,
        first: usize,
    ) {
        let moved = matrix.map(|matrix| {
            self.places.map(|[x, y, z, scale]| {
                (matrix.transform_point3(Vec3::new(x, y, z))
                    - Vec3::from(matrix.translation) * scale)
                    .extend(scale)
                    .to_array()
            })
        });
        let (places, is_shown, hides) = (
            moved.as_ref().unwrap_or(&self.places),
            &self.is_shown,
            self.is_shown.contains(&false),
        );
        let (chunks, vectors) = sprites.unwritten(first);
        let (start, mut own) = (chunks.first().map_or(0, |chunk| chunk.start), [[0.0; 4]; LANES]);
        for (block, chunk) in blocks.iter().zip(chunks) {
            let (ids, vectors) = (&block.ids, &mut vectors[chunk.start - start..]);
            (0..chunk.len.min(LANES)).for_each(|lane| own[lane] = places[slot_at(ids, lane)]);
            let scaled =
                [Channel::Size].into_iter().chain(Channel::AXIS).filter(|_| self.has_scales);
            for (channel, column) in Channel::POSITION
                .into_iter()
                .chain(scaled)
                .filter_map(|channel| Some((channel, chunk.column(channel)?)))
            {
                let (numbers, own): (&mut [f32], _) =
                    (bytemuck::cast_slice_mut(&mut vectors[column]), &own);
                match channel {
                    Channel::X => {
                        for_lanes!(in 0..numbers.len(), |lane| numbers[lane] = numbers[lane] * own[lane][3] + own[lane][0])
                    }
                    Channel::Y => {
                        for_lanes!(in 0..numbers.len(), |lane| numbers[lane] = numbers[lane] * own[lane][3] + own[lane][1])
                    }
                    Channel::Z => {
                        for_lanes!(in 0..numbers.len(), |lane| numbers[lane] = numbers[lane] * own[lane][3] + own[lane][2])
                    }
                    _ => for_lanes!(in 0..numbers.len(), |lane| numbers[lane] *= own[lane][3]),
                }
            }
            if hides {
                chunk.shown =
                    chunk.shown & lanes_where!(chunk.len, |lane| is_shown[slot_at(ids, lane)]);
            }
        }
    }
}
