//! The order of all that is translucent in a draw list: layer by layer, first what is sorted and then
//! what adds light.

use std::collections::BTreeMap;
use std::slice;

use super::marker::Turn;
use super::pieces::Piece;
use super::sort::{SortSegment, sort};
use super::{Blend, DrawOrder, Frame, Material, Sprite, View};

/// One thing to draw, by its index. Those at one depth are drawn in this order.
#[derive(Clone, Copy)]
pub enum Item {
    /// The one that starts at this point of a ribbon.
    Segment(usize),
    Sprite(usize),
    Piece(usize),
    Marker(usize),
    Volume(usize),
}

impl Item {
    const INDEX_BITS: u32 = 29;

    #[inline]
    fn number(self) -> u32 {
        let (kind, index) = match self {
            Self::Segment(index) => (0, index),
            Self::Sprite(index) => (1, index),
            Self::Piece(index) => (2, index),
            Self::Marker(index) => (3, index),
            Self::Volume(index) => (4, index),
        };
        kind << Self::INDEX_BITS | index as u32
    }

    #[inline]
    fn of(number: u32) -> Self {
        let index = number as usize % (1 << Self::INDEX_BITS);
        match number >> Self::INDEX_BITS {
            0 => Self::Segment(index),
            1 => Self::Sprite(index),
            2 => Self::Piece(index),
            3 => Self::Marker(index),
            _ => Self::Volume(index),
        }
    }
}

/// A part of a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stretch {
    /// These are in a layer of their own, below all others.
    Decals {
        layer: i32,
        command: usize,
    },
    Sorted {
        call: u32,
    },
    /// Light can be drawn in any order, so what one command can draw goes together.
    Light {
        command: usize,
    },
}

/// It is kept from list to list, for its memory.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    /// The index of each stretch's segment, after its layer.
    stretches: BTreeMap<(i32, Stretch), usize>,
    segments: Vec<SortSegment>,
    sorted: Vec<u32>,
}

impl Sequence {
    /// `commands` has a number for each look, which is equal for those that one command can draw.
    pub fn arrange(
        &mut self,
        frame: &Frame,
        view: &View,
        sprites: &[Sprite],
        pieces: &[Piece],
        commands: impl Iterator<Item = usize>,
    ) {
        let order = frame.stage.order;
        self.stretches.clear();
        let looks = frame.looks.iter().zip(commands);
        let of_looks: Vec<_> = looks
            .map(|(look, command)| match look.is_decal() && look.material.distortion == 0.0 {
                true => Some((
                    self.segment(i32::MIN, Stretch::Decals { layer: look.material.layer, command }),
                    false,
                )),
                false => self.place(order, look.blend, &look.material, command),
            })
            .collect();
        let depths = view.depths(order);
        let mut add = |item: Item, sprite: &Sprite| {
            if let Some(&Some((segment, is_sorted))) = of_looks.get(sprite.look as usize) {
                let segment = &mut self.segments[segment];
                segment.numbers.push(item.number());
                if is_sorted {
                    segment.ranks.push(depths.rank(sprite.position));
                }
            }
        };
        let points = &frame.ribbon_points;
        for ribbon in &frame.ribbons {
            for start in
                ribbon.start as usize..points.len().min(ribbon.end as usize).saturating_sub(1)
            {
                if (points[start + 1].look as usize) < of_looks.len() {
                    add(Item::Segment(start), &points[start]);
                }
            }
        }
        sprites.iter().enumerate().for_each(|(index, sprite)| add(Item::Sprite(index), sprite));
        for (index, piece) in pieces.iter().enumerate() {
            match self.place(order, piece.blend.unwrap_or_default(), piece.material, usize::MAX) {
                Some((_, true)) => self.add_sorted(Item::Piece(index), piece.turn),
                Some((segment, false)) => {
                    self.segments[segment].numbers.push(Item::Piece(index).number())
                }
                None => {}
            }
        }
        for (index, turn) in frame.marker_turns(view).enumerate() {
            self.add_sorted(Item::Marker(index), turn);
        }
        for (index, volume) in frame.volumes.iter().enumerate() {
            let center = volume.transform.transform_point3(volume.air.grid.bounds().center());
            self.add_sorted(
                Item::Volume(index),
                volume.turn_at(-view.view.transform_point3(center).z, view, order),
            );
        }
        for segment in &mut self.segments[..self.stretches.len()] {
            if !segment.ranks.is_sorted() {
                sort(slice::from_mut(segment), &mut self.sorted);
                std::mem::swap(&mut segment.numbers, &mut self.sorted);
            }
        }
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        let numbers = self.stretches.values().flat_map(|segment| &self.segments[*segment].numbers);
        numbers.map(|number| Item::of(*number))
    }

    /// The segment for such things, and whether it is sorted; `None` if they are left out.
    fn place(
        &mut self,
        order: DrawOrder,
        blend: Blend,
        material: &Material,
        command: usize,
    ) -> Option<(usize, bool)> {
        let is_sorted = order.sorts(blend, material);
        let stretch = if is_sorted {
            Stretch::Sorted { call: material.call }
        } else {
            Stretch::Light { command }
        };
        (material.distortion == 0.0).then(|| (self.segment(material.layer, stretch), is_sorted))
    }

    fn add_sorted(&mut self, item: Item, (layer, call, rank): Turn) {
        let segment = self.segment(layer, Stretch::Sorted { call });
        self.segments[segment].numbers.push(item.number());
        self.segments[segment].ranks.push(rank);
    }

    fn segment(&mut self, layer: i32, stretch: Stretch) -> usize {
        let next = self.stretches.len();
        *self.stretches.entry((layer, stretch)).or_insert_with(|| {
            match self.segments.get_mut(next) {
                Some(SortSegment { ranks, numbers, .. }) => {
                    [ranks, numbers].into_iter().for_each(Vec::clear)
                }
                None => self.segments.push(SortSegment::default()),
            }
            next
        })
    }
}
