//! Which sprites share a draw call, and in what order they are drawn.
//!
//! The order is the sorted sprites, and then the rest, batch by batch.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::picture::sprite_key;
use super::recipe::ProgramVariant;
use crate::base::lanes::{LANES, Mask};
use crate::frame::marker::Turn;
use crate::frame::order::{DepthOrder, Depths, find_sprite};
use crate::frame::packed::{Channel, ChunkView, PackedLook, PackedSprites, sprite_number};
use crate::frame::{Blend, DrawOrder, Frame, Look, SpriteKind, Texture, View};
use crate::geometry::Bounds;

/// Textures that one call can draw from, so that sorted sprites of mixed looks still go together.
pub const IMAGES: [&str; 8] = [
    "dps_image0",
    "dps_image1",
    "dps_image2",
    "dps_image3",
    "dps_image4",
    "dps_image5",
    "dps_image6",
    "dps_image7",
];

/// The most pixels across a sprite that is drawn as a point. Turned, it still fits in the 64 to
/// which some drivers limit points.
const LARGEST_POINT: f32 = 40.0;

/// So many points that a call of their own is worth its cost.
const MANY_POINTS: usize = 1024;

/// What a look needs of a draw call.
#[derive(Clone, Copy)]
pub struct Need {
    /// Looks with one number can share a call: it stands for the material, the kind of blend
    /// and a page of textures.
    group: usize,
    /// The texture's number in the frame.
    pub image: usize,
    is_glow: bool,
    blend: Blend,
}

/// A group's batches: the sorted one, and then the others. Light can be drawn in any
/// order, so the glow and small points are set apart to take their quicker ways.
const BATCHES: usize = 5;

/// Sprites that one program draws.
#[derive(Default)]
pub struct Batch {
    pub variant: ProgramVariant,
    /// The first and the last of its textures' numbers; `None` if it is empty.
    pub images: Option<(usize, usize)>,
    /// One of its looks, for the material.
    pub look: usize,
    pub blend: Blend,
    pub is_soft: bool,
    /// Its sprites are the balls of one liquid's surface.
    pub is_surface: bool,
    /// Its sprites, if they are not sorted.
    numbers: Vec<u32>,
    /// If they are: the rank of the farthest that is no small point.
    first_large: Option<u32>,
}

impl Batch {
    fn include(&mut self, index: usize, look: &Look, need: Need, is_ribbon: bool, is_shaped: bool) {
        let (first, last) = self.images.map_or((need.image, need.image), |(first, last)| {
            (first.min(need.image), last.max(need.image))
        });
        self.images = Some((first, last));
        self.look = index;
        let variant = &mut self.variant;
        variant.images = last - first + 1;
        variant.glow = first == last && need.is_glow;
        variant.flipbook |= Atlas::of(&look.texture).is_flipbook();
        variant.general |=
            is_ribbon || !matches!(look.kind, SpriteKind::Billboard | SpriteKind::Point);
        variant.shaped |= is_shaped;
        variant.decal = look.is_decal();
        variant.blends |=
            look.texture.sampling.blend_frames && Atlas::of(&look.texture).is_flipbook();
        variant.mixed |= look.blend != need.blend && look.material.distortion == 0.0;
        self.blend = need.blend;
        self.is_surface = look.kind == SpriteKind::Surface;
        self.is_soft |= look.material.is_soft() || look.is_decal() || self.is_surface;
    }
}

/// A stretch of the order, with its batch and whether it is drawn as points.
pub type Run<'a> = (Range<usize>, &'a Batch, bool);

/// It is kept from frame to frame, for its memory.
#[derive(Default)]
pub struct Batches {
    /// The frame's ribbons, and those of its sprites that were not packed.
    loose: PackedSprites,
    segments: Vec<Mask>,
    /// Unless the frame's own will do.
    order: DepthOrder,
    /// By look.
    pub needs: Vec<Need>,
    /// For each texture, the first look that has it.
    pub images: Vec<usize>,
    batches: Vec<Batch>,
}

impl Batches {
    /// Without `has_points`, what would be a point is a quad.
    pub fn arrange(&mut self, frame: &Frame, view: &View, height: f32, has_points: bool) {
        self.pack_loose(frame);
        let order = frame.stage.order;
        self.find_needs(&frame.looks, order);
        let lists = [&self.loose, &frame.packed];
        let depths = view.depths(order);
        self.order.depths = None;
        if frame.order.depths != Some((depths, order)) || !self.loose.chunks.is_empty() {
            self.order.sort(&lists, &frame.looks, depths, order);
        }

        let sizes = PointSizes::new(view, height);
        let chunks = lists
            .iter()
            .flat_map(|list| (0..list.chunks.len()).map(|index| (*list, list.view(index))));
        for (index, (list, view)) in chunks.enumerate() {
            each_material(view, |material, lanes| {
                let material = &list.materials[material];
                let number = material.look as usize;
                let is_ribbon = view.chunk.is_ribbon;
                let look = &frame.looks[number];
                let need = self.needs[number];
                let is_shaped = !is_ribbon
                    && (view.chunk.is_shaped()
                        || material.scale_curve.is_some()
                        || look.pivot != Vec2::ZERO
                        || look.kind == SpriteKind::Upright
                        || look.kind.is_tilted());
                let is_point = look.kind == SpriteKind::Point
                    && has_points
                    && !is_ribbon
                    && !is_shaped
                    && !look.material.is_rich();
                let large = if is_point { sizes.large(view, material, lanes) } else { lanes };
                let batches = &mut self.batches[BATCHES * need.group..];
                if look.is_sorted(order) {
                    let batch = &mut batches[0];
                    batch.include(number, look, need, is_ribbon, is_shaped);
                    let ranks = large.iter().map(|lane| depths.rank(view.position(lane)));
                    let first =
                        if is_point && look.material.call == 0 { ranks.min() } else { Some(0) };
                    return batch.first_large = batch.first_large.into_iter().chain(first).min();
                }
                for (is_small, lanes) in [(false, large), (true, lanes & !large)]
                    .into_iter()
                    .filter(|(_, lanes)| lanes.any())
                {
                    let batch =
                        &mut batches[1 + 2 * usize::from(need.is_glow) + usize::from(is_small)];
                    batch.include(number, look, need, is_ribbon, is_shaped);
                    batch.variant.points = is_small;
                    lanes.runs().for_each(|run| {
                        batch
                            .numbers
                            .extend(sprite_number(index, run.start)..sprite_number(index, run.end))
                    });
                }
            });
        }
    }

    fn pack_loose(&mut self, frame: &Frame) {
        /// The last point of one chunk is also the first of the next.
        const SEGMENTS: usize = LANES - 1;
        let loose = &mut self.loose;
        let points = &frame.ribbon_points;
        loose.clear();
        self.segments.clear();
        self.segments.resize(points.len().div_ceil(SEGMENTS), Mask::NONE);
        for ribbon in &frame.ribbons {
            for index in
                ribbon.start as usize..points.len().min(ribbon.end as usize).saturating_sub(1)
            {
                self.segments[index / SEGMENTS].set(index % SEGMENTS, true);
            }
        }
        for (first, shown) in (0..).step_by(SEGMENTS).zip(&self.segments) {
            loose.pack(
                &points[first..points.len().min(first + LANES)],
                frame.ribbon_shapes.get(first..).unwrap_or_default(),
                *shown,
                true,
            );
        }
        let looks = if loose.chunks.is_empty() { 0 } else { frame.looks.len() as u32 };
        loose.materials.extend((0..looks).map(|look| PackedLook {
            look,
            stretch: 1.0,
            ..PackedLook::default()
        }));
    }

    /// Also empties the batches.
    fn find_needs(&mut self, looks: &[Look], order: DrawOrder) {
        let mut numbers = FxHashMap::default();
        let mut groups = FxHashMap::default();
        let glow = Texture::glow().id;
        self.images.clear();
        self.needs.clear();
        for (index, look) in looks.iter().enumerate() {
            let key = sprite_key(&look.texture);
            let image =
                *numbers.entry((key, look.material.shader.is_some())).or_insert_with(|| {
                    self.images.push(index);
                    self.images.len() - 1
                });
            let material = &look.material;
            let shader = look.material.shader.as_ref().map(|shader| shader.id);
            let refraction =
                (look.kind == SpriteKind::Surface).then_some(look.refraction.to_bits());
            let is_rich = material.is_rich() || shader.is_some() || refraction.is_some();
            let blend = match look.blend {
                _ if material.distortion != 0.0 => Blend::Additive,
                // Their colours are made to suit the one way of blending, so that sorted sprites of
                // all three share a call.
                Blend::Additive | Blend::Premultiplied if !is_rich && look.is_sorted(order) => {
                    Blend::Alpha
                }
                own => own,
            };
            // A rich material needs the other texture units for itself.
            let page = if is_rich || look.repeats() {
                (true, image)
            } else {
                (false, image / IMAGES.len())
            };
            let group = (
                shader,
                is_rich.then(|| material.key()),
                material.layer,
                blend,
                look.repeats(),
                look.is_decal(),
                refraction,
                page,
            );
            let next = groups.len();
            self.needs.push(Need {
                group: *groups.entry(group).or_insert(next),
                image,
                // Decals keep their order, whatever their textures.
                is_glow: key == glow && !look.repeats() && !look.is_decal(),
                blend,
            });
        }
        self.batches.resize_with(BATCHES * groups.len(), Batch::default);
        for batch in &mut self.batches {
            batch.numbers.clear();
            *batch = Batch { numbers: std::mem::take(&mut batch.numbers), ..Batch::default() };
        }
    }

    pub fn lists<'a>(&'a self, frame: &'a Frame) -> [&'a PackedSprites; 2] {
        [&self.loose, &frame.packed]
    }

    /// Round the sprites and ribbons of the looks that pass a test.
    pub fn bounds(&self, frame: &Frame, passes: impl Fn(&Look) -> bool) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for (list, view) in self
            .lists(frame)
            .into_iter()
            .flat_map(|list| list.views().map(move |view| (list, view)))
        {
            each_material(view, |material, mut lanes| {
                let material = &list.materials[material];
                let look = &frame.looks[material.look as usize];
                if !passes(look) {
                    return;
                }
                if view.chunk.is_ribbon {
                    lanes |= lanes.shifted_up(1);
                }
                let growth = [&material.size_curve, &material.scale_curve]
                    .map(|own| own.as_ref().map_or(1.0, |curve| curve.peak()));
                for lane in lanes.iter() {
                    let scale = view
                        .get(Channel::ScaleX, lane)
                        .abs()
                        .max(view.get(Channel::ScaleY, lane).abs());
                    let size = view.get(Channel::Size, lane)
                        * growth[0]
                        * growth[1]
                        * if view.chunk.is_ribbon { 1.0 } else { scale };
                    let own = Bounds::around(
                        view.position(lane),
                        Vec3::splat(size + look.depth.unwrap_or(0.0)),
                    );
                    if own.size().is_finite() {
                        bounds = bounds.union(own);
                    }
                }
            });
        }
        bounds
    }

    /// The sprites whose order matters, in that order.
    pub fn sorted<'a>(&'a self, frame: &'a Frame) -> &'a [u32] {
        if self.order.depths.is_some() { &self.order.numbers } else { &frame.order.numbers }
    }

    /// The whole order, in pieces.
    pub fn order<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = &'a [u32]> + Clone {
        [self.sorted(frame)].into_iter().chain(self.batches.iter().map(|batch| &batch.numbers[..]))
    }

    /// How many of the sorted sprites come before a turn.
    pub fn count_before(&self, frame: &Frame, depths: Depths, turn: Turn) -> usize {
        self.sorted(frame).partition_point(|number| {
            let (look, position) = find_sprite(&self.lists(frame), *number);
            (
                frame.looks[look].material.layer,
                frame.looks[look].material.call,
                depths.rank(position),
            ) < turn
        })
    }

    /// The runs that draw a range of the sorted sprites.
    pub fn sorted_runs<'a>(
        &'a self,
        frame: &'a Frame,
        depths: Depths,
        range: Range<usize>,
    ) -> impl Iterator<Item = Run<'a>> {
        let sorted = self.sorted(frame);
        let lists = self.lists(frame);
        let group = move |place: usize| self.needs[find_sprite(&lists, sorted[place]).0].group;
        let is_mixed =
            self.batches.iter().step_by(BATCHES).filter(|batch| batch.images.is_some()).count() > 1;
        let mut rest = range;
        std::iter::from_fn(move || {
            let own = group(rest.clone().next()?);
            let mut end = is_mixed
                .then(|| rest.clone().find(|place| group(*place) != own))
                .flatten()
                .unwrap_or(rest.end);
            // Among sorted points the large ones are mostly the nearest, and need not slow the
            // rest.
            let batch = &self.batches[BATCHES * own];
            let small = match batch.first_large {
                Some(0) => 0,
                Some(rank) => self.count_before(
                    frame,
                    depths,
                    (frame.looks[batch.look].material.layer, 0, rank),
                ),
                None => end,
            };
            let is_small = small >= end.min(rest.start + MANY_POINTS);
            end = if is_small { end.min(small) } else { end };
            Some((std::mem::replace(&mut rest.start, end)..end, batch, is_small))
        })
    }

    pub fn other_runs(&self, frame: &Frame) -> impl Iterator<Item = Run<'_>> {
        let mut end = self.sorted(frame).len();
        self.batches
            .iter()
            .map(move |batch| {
                end += batch.numbers.len();
                (end - batch.numbers.len()..end, batch, batch.variant.points)
            })
            .filter(|(run, ..)| !run.is_empty())
    }
}

/// Visits each run of one material that has sprites to show.
fn each_material(view: ChunkView, mut visit: impl FnMut(usize, Mask)) {
    let mut visit = |material: f32, lanes: Mask| {
        if lanes.any() {
            visit(material as usize, lanes)
        }
    };
    let Some(materials) = view.column(Channel::Material) else {
        return visit(view.get(Channel::Material, 0), view.chunk.shown);
    };
    let mut start = 0;
    for run in materials[..view.chunk.len].chunk_by(|a, b| a == b) {
        let mut lanes = Mask::NONE;
        lanes.add(start..start + run.len());
        visit(run[0], lanes & view.chunk.shown);
        start += run.len();
    }
}

/// Tells which sprites are too large to be OpenGL points.
struct PointSizes {
    /// From a position to its w in clip space.
    to_w: Vec4,
    /// The largest size where that is 1.
    largest: f32,
}

impl PointSizes {
    fn new(View { view, projection }: &View, height: f32) -> Self {
        let largest = 2.0 * LARGEST_POINT / (projection.y_axis.y.abs() * height);
        Self { to_w: (*projection * *view).row(3), largest }
    }

    /// A size curve counts at its peak.
    fn large(&self, view: ChunkView, material: &PackedLook, mut lanes: Mask) -> Mask {
        let largest = self.largest / material.size_curve.as_ref().map_or(1.0, |curve| curve.peak());
        let [x, y, z] = view.positions();
        let sizes = view.column(Channel::Size);
        let to_w = self.to_w.truncate();
        let shift = self.to_w.w;
        let size = view.get(Channel::Size, 0);
        let is_large = |lane: usize| {
            let w = to_w.dot(Vec3::new(x[lane], y[lane], z[lane])) + shift;
            // What is behind the camera is clipped either way.
            (w > 0.0) & (sizes.map_or(size, |sizes| sizes[lane]) > largest * w)
        };
        for run in lanes.runs() {
            if run.clone().fold(false, |any, lane| any | is_large(lane)) {
                run.for_each(|lane| lanes.set(lane, is_large(lane)));
            } else {
                lanes = lanes & (Mask::first(run.start) | !Mask::first(run.end));
            }
        }
        lanes
    }
}
