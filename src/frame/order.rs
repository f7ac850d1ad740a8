//! The order in which a frame's quads must be drawn.

use glam::Vec3;

use super::packed::{Channel, ChunkView, PackedSprites, chunk_and_lane, sprite_number};
use super::sort::{SortSegment, sort};
use super::{Blend, DrawOrder, Frame, Look, View};
use crate::base::lanes::{LANES, Lanes, Mask, for_lanes};
use crate::base::parallel;

/// Measures how far in front of the camera points are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depths([f32; 4]);

impl View {
    /// Where the order of the calls is kept, all things are at one depth.
    pub(crate) fn depths(&self, order: DrawOrder) -> Depths {
        Depths(if order == DrawOrder::AsCalled {
            [0.0, 0.0, 0.0, 1.0]
        } else {
            (-self.view.row(2)).into()
        })
    }
}

impl Depths {
    /// An integer that is smaller for what is farther.
    #[inline(always)]
    pub fn rank(self, point: Vec3) -> u32 {
        let bits = (Vec3::from_slice(&self.0).dot(point) + self.0[3]).to_bits();
        if bits >> 31 == 1 { bits } else { !bits & u32::MAX >> 1 }
    }
}

/// The most chunks that are ranked together. They fit in the second-level cache.
const SEGMENT: usize = 64;

/// The lanes of a chunk that are shown, and whose material passes.
#[inline]
fn shown_where(view: ChunkView, passes: impl Fn(usize) -> bool) -> Mask {
    let mut shown = view.chunk.shown;
    match view.column(Channel::Material) {
        Some(materials) => {
            shown.iter().for_each(|lane| shown.set(lane, passes(materials[lane] as usize)))
        }
        // A chunk of meshes has no material.
        None if !shown.any() || !passes(view.get(Channel::Material, 0) as usize) => {
            shown = Mask::NONE
        }
        None => {}
    }
    shown
}

/// The chunk that has this index when several lists of them are counted through, and its list's
/// index.
#[inline]
pub fn find_chunk<'a>(lists: &[&'a PackedSprites], mut index: usize) -> (usize, ChunkView<'a>) {
    let mut list = 0;
    while index >= lists[list].chunks.len() {
        index -= lists[list].chunks.len();
        list += 1;
    }
    (list, lists[list].view(index))
}

/// The index of a sprite's look, and its position.
#[inline]
pub fn find_sprite(lists: &[&PackedSprites], number: u32) -> (usize, Vec3) {
    let (chunk, lane) = chunk_and_lane(number);
    let (list, view) = find_chunk(lists, chunk);
    (
        lists[list].materials[view.get(Channel::Material, lane) as usize].look as usize,
        view.position(lane),
    )
}

/// The sprites whose order matters: by layer and call, and then farthest first.
#[derive(Clone, Debug, Default)]
pub struct DepthOrder {
    pub numbers: Vec<u32>,
    /// The camera that it holds for.
    pub depths: Option<(Depths, DrawOrder)>,
    segments: Vec<SortSegment>,
}

impl DepthOrder {
    /// Chunks are counted through all the `lists`. Sprites at one depth keep their order.
    pub fn sort(
        &mut self,
        lists: &[&PackedSprites],
        looks: &[Look],
        depths: Depths,
        order: DrawOrder,
    ) {
        let is_sorted = |look: &Look| look.is_sorted(order);
        let has_alpha = looks.iter().any(is_sorted);
        let chunks = if has_alpha { lists.iter().map(|list| list.chunks.len()).sum() } else { 0 };
        self.segments.resize_with(chunks.div_ceil(SEGMENT), SortSegment::default);
        let rank_segment = |index: usize, segment: &mut SortSegment| {
            segment.ranks.clear();
            segment.numbers.clear();
            let mut ranks = Lanes::splat(0);
            for index in index * SEGMENT..chunks.min((index + 1) * SEGMENT) {
                let (list, view) = find_chunk(lists, index);
                let is_alpha = |material: usize| {
                    is_sorted(&looks[lists[list].materials[material].look as usize])
                };
                let lanes = shown_where(view, is_alpha);
                if !lanes.any() {
                    continue;
                }
                rank_chunk(view, depths, &mut ranks);

                for run in lanes.runs() {
                    segment
                        .numbers
                        .extend(sprite_number(index, run.start)..sprite_number(index, run.end));
                    segment.ranks.extend(&ranks[run]);
                }
            }
        };
        parallel::for_each(&mut self.segments, (SEGMENT * LANES) as f32, rank_segment);
        sort(&mut self.segments, &mut self.numbers);
        let turn = |look: &Look| (look.material.layer, look.material.call);
        if looks.iter().any(|look| turn(look) != turn(&looks[0])) {
            self.numbers.sort_by_cached_key(|number| turn(&looks[find_sprite(lists, *number).0]));
        }
        self.depths = Some((depths, order));
    }
}

fn rank_chunk(view: ChunkView, depths: Depths, ranks: &mut [u32; LANES]) {
    let [x, y, z] = view.positions();
    for_lanes!(in 0..x.len().min(y.len()).min(z.len()), |lane| ranks[lane] = depths.rank(Vec3::new(x[lane], y[lane], z[lane])));
}

impl Frame {
    /// Those of [`Self::sprites`] that are blended by [`Blend::Alpha`], as indexes, farthest first.
    /// Those at one depth keep their order, so they do not flicker.
    pub fn back_to_front(&self, view: &View) -> Vec<usize> {
        let depths = view.depths(DrawOrder::ByDepth);
        let mut segment = SortSegment::default();
        let mut sorted = Vec::new();
        for (number, sprite) in (0..).zip(self.sprites()) {
            if self.looks.get(sprite.look as usize).is_some_and(|look| look.blend == Blend::Alpha) {
                segment.ranks.push(depths.rank(sprite.position));
                segment.numbers.push(number);
            }
        }
        sort(&mut [segment], &mut sorted);
        sorted.into_iter().map(|number| number as usize).collect()
    }

    /// Sorts the sprites for a view now, on the rayon pool that it is called from. The renderer
    /// does that itself, unless it is done already for the same camera. A frame with ribbons
    /// is left to the renderer.
    pub fn sort(&mut self, view: &View) {
        if self.ribbons.is_empty() {
            self.order.sort(
                &[&self.packed],
                &self.looks,
                view.depths(self.stage.order),
                self.stage.order,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Camera, Look, Sprite, SpriteKind, Texture};

    #[test]
    fn the_farthest_come_first_and_ties_keep_their_order() {
        let texture = Texture::glow();
        let blend = Blend::Alpha;
        let kind = SpriteKind::Billboard;
        let sprites = [0.0, 12.0, -5.0, 0.0, 3.0, 0.0]
            .map(|z| Sprite { position: Vec3::Z * z, ..Sprite::default() });
        let time = 0.0;
        let plane = Look::GROUND;
        let looks = vec![Look {
            texture,
            blend,
            kind,

            time,
            plane,
            pivot: Default::default(),
            depth: None,
            refraction: 0.0,
            runs_along: false,
            is_tiled: false,
            material: Default::default(),
        }];
        let mut frame = Frame { looks, ..Frame::default() };
        frame.packed.materials.push(Default::default());
        frame.packed.pack(&sprites, &[], crate::base::lanes::Mask::first(sprites.len()), false);
        assert_eq!(frame.back_to_front(&Camera::default().view(1.0)), [2, 0, 3, 5, 4, 1]);
    }
}
