//! What `quad.vert` reads beside the columns: a record for each chunk, then one for each material,
//! and then the curves.

use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::batches::{IMAGES, Need};
use crate::base::curve::Curve;
use crate::base::lanes::VECTOR;
use crate::frame::packed::{BIAS, Channel, PackedSprites};
use crate::frame::{Blend, Look};

/// In texels.
const CHUNK: usize = 1 + Channel::ALL.len() / 4;
const MATERIAL: usize = 6;

/// The base-2 logarithm of the texels in a row of a plan's tables. WebGL 2 promises no longer row.
pub const ROW_BITS: u32 = 11;

/// The float that `integer` in the shader reads as `number`.
fn integer(number: usize) -> f32 {
    f32::from_bits(number as u32 + BIAS)
}

#[derive(Default)]
pub struct Records {
    pub texels: Vec<[f32; 4]>,
    /// Where each curve starts, by its id.
    curves: FxHashMap<u64, usize>,
}

impl Records {
    pub fn write(&mut self, lists: &[&PackedSprites], looks: &[Look], needs: &[Need]) {
        self.texels.clear();
        self.curves.clear();
        let first_material = CHUNK * lists.iter().map(|list| list.chunks.len()).sum::<usize>();
        let mut columns = 0;
        let mut materials = first_material;
        for list in lists {
            for chunk in &list.chunks {
                let flags = 2 * chunk.varying as usize + usize::from(chunk.is_ribbon);
                self.texels.push(
                    [columns + chunk.start * VECTOR, chunk.stride() * VECTOR, flags, materials]
                        .map(integer),
                );
                self.texels.extend(chunk.values.as_chunks::<4>().0);
            }
            columns += list.numbers().len();
            materials += MATERIAL * list.materials.len();
        }
        self.texels.resize(materials, [0.0; 4]);
        for (material, at) in
            lists.iter().flat_map(|list| &list.materials).zip((first_material..).step_by(MATERIAL))
        {
            let look = &looks[material.look as usize];
            let slot = needs[material.look as usize].image % IMAGES.len();
            let atlas = Atlas::of(&look.texture);
            let reach =
                if look.is_decal() { look.depth.unwrap_or(-1.0) } else { look.material.softness };
            let curves = [&material.color_curve, &material.size_curve, &material.scale_curve];
            let [of_color, of_size, of_scale] = curves
                .map(|curve| integer(curve.as_ref().map_or(0, |curve| self.add_curve(curve))));
            self.texels[at..at + MATERIAL].copy_from_slice(&[
                [look.kind as u8 as f32, slot as f32, reach, look.time],
                [atlas.cells[0], atlas.cells[1], atlas.size[0], atlas.size[1]]
                    .map(|count| count as f32),
                look.plane[0].extend(atlas.last_level() as f32).into(),
                look.plane[1].extend(material.stretch).into(),
                [of_color, of_size, of_scale, f32::from(look.runs_along)],
                [
                    look.pivot.x,
                    look.pivot.y,
                    f32::from(look.blend != Blend::Additive),
                    f32::from(look.blend == Blend::Premultiplied),
                ],
            ]);
        }
    }

    fn add_curve(&mut self, curve: &Curve) -> usize {
        *self.curves.entry(curve.id).or_insert_with(|| {
            let start = self.texels.len();
            self.texels.extend(curve.texels());
            start
        })
    }
}
