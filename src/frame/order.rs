//! The order in which a frame's quads must be drawn.

use glam::{Vec3, Vec4};

use super::{Blend, Frame, Sprite, View};

/// Measures how far in front of the camera points are.
#[derive(Clone, Copy)]
pub struct Depths(Vec4);

impl View {
    pub(crate) fn depths(&self) -> Depths {
        Depths(-self.view.row(2))
    }
}

impl Depths {
    /// An integer that is smaller for what is farther.
    #[inline]
    pub fn rank(self, point: Vec3) -> u32 {
        let bits = (self.0.truncate().dot(point) + self.0.w).to_bits();
        if bits >> 31 == 1 { bits } else { !bits & u32::MAX >> 1 }
    }
}

impl Frame {
    /// The sprites that are blended by [`Blend::Alpha`], as indexes, farthest first. Those at one
    /// depth keep their order, so they do not flicker.
    pub fn back_to_front(&self, view: &View) -> Vec<usize> {
        let quads = self.ranked_quads(view).into_iter().map(|(_, index)| index as usize);
        quads.filter(|index| *index < self.sprites.len()).collect()
    }

    /// Visits each ribbon's segments and then each sprite, with its number for [`Self::quad`].
    #[inline]
    pub(crate) fn each_quad(&self, blend: Blend, mut visit: impl FnMut(u32, &Sprite)) {
        let wanted: Vec<_> = self.looks.iter().map(|look| look.blend == blend).collect();
        if !wanted.contains(&true) {
            return;
        }
        let segments =
            self.ribbons.iter().flat_map(|ribbon| ribbon.start..ribbon.end.saturating_sub(1));
        for index in segments {
            let point = &self.ribbon_points[index as usize];
            if wanted[point.look as usize] {
                visit(self.sprites.len() as u32 + index, point);
            }
        }
        for (index, sprite) in (0..).zip(&self.sprites) {
            if wanted[sprite.look as usize] {
                visit(index, sprite);
            }
        }
    }

    /// The alpha-blended quads, farthest first, each after its rank.
    pub(crate) fn ranked_quads(&self, view: &View) -> Vec<(u32, u32)> {
        let (depths, mut quads) = (view.depths(), Vec::new());
        self.each_quad(Blend::Alpha, |index, quad| quads.push((depths.rank(quad.position), index)));
        radsort::sort_by_key(&mut quads, |(rank, _)| *rank);
        quads
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Camera, Look, SpriteKind, Texture};

    #[test]
    fn the_farthest_come_first_and_ties_keep_their_order() {
        let (texture, blend, kind) = (Texture::glow(), Blend::Alpha, SpriteKind::Billboard);
        let sprites = [0.0, 12.0, -5.0, 0.0, 3.0, 0.0]
            .map(|z| Sprite { position: Vec3::Z * z, ..Sprite::default() });
        let (time, plane) = (0.0, Look::GROUND);
        let looks = vec![Look { texture, blend, kind, softness: 0.0, shader: None, time, plane }];
        let frame = Frame { looks, sprites: sprites.into(), ..Frame::default() };
        assert_eq!(frame.back_to_front(&Camera::default().view(1.0)), [2, 0, 3, 5, 4, 1]);
    }
}
