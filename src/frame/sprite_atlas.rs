//! One texture that holds many, so that sorted sprites of all of them share a command.

use std::cmp::Reverse;
use std::sync::{Arc, Weak};

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::{Filter, Flipbook, Sampling, Texture};

/// Each texture starts at a multiple of this, and its edge is repeated so far round it. So six
/// mipmap levels after the first have nothing of its neighbours.
const GUTTER: u32 = 64;
const LONGEST_SIDE: u32 = 4096;

/// A texture that has not been drawn in so many lists is left out of the next packing.
const KEPT_LISTS: u64 = 600;

/// Packing is slow, and a script may make a texture in every frame. So there are only so many packings
/// in a row, and then one in every so many lists. A texture that waits is drawn on its own.
const PACKINGS: u64 = 8;
const LISTS_BETWEEN: u64 = 60;

/// The centre and the size of all of a texture.
pub const WHOLE: Vec4 = Vec4::new(0.5, 0.5, 1.0, 1.0);

#[derive(Clone, Debug)]
struct Tenant {
    texture: Weak<Texture>,
    last_list: u64,
    is_waiting: bool,
    /// As [`WHOLE`]; `None` while it waits, or if there is no room.
    place: Option<Vec4>,
}

#[derive(Clone, Debug, Default)]
pub struct SpriteAtlas {
    texture: Option<Arc<Texture>>,
    /// By their ids.
    tenants: FxHashMap<u64, Tenant>,
    lists: u64,
    /// The list by which all packings so far are made up for.
    rested_at: u64,
}

fn cell_of(texture: &Texture) -> [u32; 2] {
    [texture.width, texture.height].map(|side| side.next_multiple_of(GUTTER) + 2 * GUTTER)
}

/// The top left corner of each cell that fits, on shelves, and the size of all. The tallest are first.
fn shelve(cells: &[[u32; 2]]) -> (Vec<Option<[u32; 2]>>, [u32; 2]) {
    let area: u64 = cells.iter().map(|[width, height]| u64::from(width * height)).sum();
    let widest = cells.iter().map(|cell| cell[0]).max().unwrap_or(0);
    let room = (2 * area).isqrt().clamp(widest.into(), LONGEST_SIDE.into()) as u32;
    let mut size = [0; 2];
    let mut next = [0; 2];
    let place = |&[width, height]: &[u32; 2]| {
        let [x, y] = if next[0] + width <= room { next } else { [0, size[1]] };
        (y + height <= LONGEST_SIDE).then(|| {
            next = [x + width, y];
            size = [size[0].max(x + width), size[1].max(y + height)];
            [x, y]
        })
    };
    (cells.iter().map(place).collect(), size)
}

/// Fills a texture's cell, in a picture whose rows are `stride` long.
fn paint(texture: &Texture, pixels: &mut [[u8; 4]], stride: usize) {
    let [width, height] = cell_of(texture);
    for (y, row) in (0..height).zip(pixels.chunks_mut(stride)) {
        let y = y.saturating_sub(GUTTER).min(texture.height - 1);
        let source = &texture.pixels[(y * texture.width) as usize..][..texture.width as usize];
        let (left, rest) = row[..width as usize].split_at_mut(GUTTER as usize);
        let (middle, right) = rest.split_at_mut(source.len());
        left.fill(source[0]);
        middle.copy_from_slice(source);
        right.fill(source[source.len() - 1]);
    }
}

impl SpriteAtlas {
    /// Begins a list that draws these textures, which all have this filter.
    pub fn admit<'a>(&mut self, textures: impl Iterator<Item = &'a Arc<Texture>>, filter: Filter) {
        self.lists += 1;
        let mut is_wanted = false;
        for texture in textures.filter(|own| own.width.max(own.height) <= LONGEST_SIDE / 2) {
            let fresh =
                Tenant { texture: Weak::new(), last_list: 0, is_waiting: true, place: None };
            let tenant = self.tenants.entry(texture.id).or_insert(fresh);
            if tenant.last_list != self.lists {
                tenant.texture = Arc::downgrade(texture);
                tenant.last_list = self.lists;
            }
            is_wanted |= tenant.is_waiting;
        }
        if is_wanted && self.rested_at < self.lists + PACKINGS * LISTS_BETWEEN {
            self.rested_at = self.rested_at.max(self.lists) + LISTS_BETWEEN;
            self.pack(filter);
        }
    }

    /// The atlas, and where a texture lies in it.
    pub fn find(&self, texture: &Texture) -> Option<(&Arc<Texture>, Vec4)> {
        self.texture.as_ref().zip(self.tenants.get(&texture.id)?.place)
    }

    fn pack(&mut self, filter: Filter) {
        self.tenants.retain(|_, tenant| {
            tenant.is_waiting = false;
            tenant.place = None;
            tenant.last_list + KEPT_LISTS > self.lists && tenant.texture.strong_count() > 0
        });
        let mut textures: Vec<_> =
            self.tenants.values().filter_map(|own| own.texture.upgrade()).collect();
        self.texture = None;
        if textures.len() < 2 {
            return;
        }
        textures.sort_by_key(|texture| (Reverse(texture.height), texture.id));
        let (corners, [width, height]) =
            shelve(&Vec::from_iter(textures.iter().map(|own| cell_of(own))));
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        for (texture, [x, y]) in
            textures.iter().zip(corners).filter_map(|(own, at)| Some((own, at?)))
        {
            paint(texture, &mut pixels[(y * width + x) as usize..], width as usize);
            let center_x = (x + GUTTER) as f32 + texture.width as f32 / 2.0;
            let center_y = (height - y - GUTTER) as f32 - texture.height as f32 / 2.0;
            let place = Vec4::new(center_x, center_y, texture.width as f32, texture.height as f32);
            let size = Vec4::from([width, height, width, height].map(|side| side as f32));
            self.tenants.entry(texture.id).and_modify(|tenant| tenant.place = Some(place / size));
        }
        let sampling = Sampling { filter, ..Sampling::default() };
        self.texture = Some(Texture::new(width, pixels, Flipbook::default(), sampling, None));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texture(width: u32, height: u32, shade: u8) -> Arc<Texture> {
        let pixels =
            (0..width * height).map(|index| [index as u8, (index / width) as u8, shade, 255]);
        Texture::new(width, pixels.collect(), Flipbook::default(), Sampling::default(), None)
    }

    #[test]
    fn each_pixel_is_where_its_place_says_and_edges_are_repeated() {
        let textures =
            [texture(1, 1, 1), texture(70, 9, 2), texture(33, 130, 3), texture(64, 64, 4)];
        let mut atlas = SpriteAtlas::default();
        atlas.admit(textures.iter(), Filter::Linear);
        for own in &textures {
            let (all, place) = atlas.find(own).unwrap();
            let left = ((place.x - place.z / 2.0) * all.width as f32).round() as i32;
            let top = ((1.0 - place.y - place.w / 2.0) * all.height as f32).round() as i32;
            let [width, height] = [own.width as i32, own.height as i32];
            for (x, y) in (-64..width + 64).flat_map(|x| (-64..height + 64).map(move |y| (x, y))) {
                let want =
                    own.pixels[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize];
                assert_eq!(all.pixels[((top + y) * all.width as i32 + left + x) as usize], want);
            }
        }
    }

    #[test]
    fn a_new_texture_in_every_list_is_seldom_packed() {
        let lasting = texture(4, 4, 0);
        let mut atlas = SpriteAtlas::default();
        let is_packed = |shade: &u8| {
            let fresh = texture(4, 4, *shade);
            atlas.admit([&lasting, &fresh].into_iter(), Filter::Linear);
            assert!(atlas.find(&lasting).is_some());
            atlas.find(&fresh).is_some()
        };
        assert_eq!((1..=200).filter(is_packed).count(), 12);
    }

    #[test]
    fn what_has_no_room_is_left_out() {
        let (corners, size) = shelve(&[[2176, 2176], [2176, 2176], [192, 192]]);
        assert_eq!(corners, [Some([0, 0]), None, Some([2176, 0])]);
        assert_eq!(size, [2368, 2176]);
    }
}
