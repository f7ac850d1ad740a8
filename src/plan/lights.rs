//! The point lights that count, and which of them can reach each tile of the picture.
//!
//! `light.glsl` reads one table: where each tile's list is, then all the lights, and then those
//! lists.

use glam::{Vec3, Vec4};

use super::uniform::{Assign, Uniform};
use crate::frame::light::to_linear;
use crate::frame::{Frame, Light, View};

/// So many count in full.
const FULL: usize = 64;
/// Up to this many count, the last of them hardly at all, so that none pops in or out.
const MOST: usize = 96;
pub const TILES: [usize; 2] = [48, 27];

/// Keeps the lights that matter most, in time linear in their number. Each comes with how much it
/// matters, and goes with the share of it that counts.
fn choose(lights: &mut Vec<(f32, Light)>) {
    let mut rank = |count: usize| {
        (lights.len() > count)
            .then(|| lights.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0)).1.0)
    };
    // The first that is left out, and the last that is whole.
    let none = rank(MOST);
    let full = rank(FULL - 1);
    rank(MOST);
    lights.truncate(MOST);
    for (weight, _) in lights {
        *weight = match (none.unwrap_or(0.0), full) {
            (none, Some(full)) if *weight < full => (*weight - none) / (full - none),
            _ => 1.0,
        };
    }
}

#[derive(Default)]
pub struct LightList {
    chosen: Vec<(f32, Light)>,
    /// Empty if there is no point light.
    pub texels: Vec<[f32; 4]>,
    /// In view space and the target's colour space: the way to the sun, its colour, and the ambient
    /// light. `None` is the fixed light.
    everywhere: Option<[Vec3; 3]>,
}

impl LightList {
    pub fn arrange(&mut self, frame: &Frame, view: &View, is_linear: bool) {
        let convert = |color| if is_linear { to_linear(color) } else { color };
        let lighting = frame.stage.lighting.or((!frame.lights.is_empty()).then(Default::default));
        self.everywhere = lighting.map(|all| {
            [
                view.view.transform_vector3(-all.direction).normalize_or_zero(),
                convert(all.sun),
                convert(all.ambient),
            ]
        });
        self.chosen.clear();
        self.chosen.extend(
            frame
                .lights
                .iter()
                .map(|light| {
                    let light =
                        Light { position: view.view.transform_point3(light.position), ..*light };
                    (light.weight(), light)
                })
                .filter(|(weight, _)| *weight > 0.0 && weight.is_finite()),
        );
        choose(&mut self.chosen);
        self.texels.clear();
        if self.chosen.is_empty() {
            return;
        }

        let tiles = TILES[0] * TILES[1];
        self.texels.resize(tiles, [0.0; 4]);
        self.texels.extend(self.chosen.iter().flat_map(|(share, light)| {
            [
                light.position.extend((light.radius * light.radius).recip()),
                (convert(light.color) * light.intensity * *share).extend(0.0),
            ]
            .map(<[f32; 4]>::from)
        }));
        // For each column and each row of tiles, a bit for each light that reaches between its two
        // sides.
        let [columns, rows] = [0, 1].map(|axis| {
            let side = |edge: usize| {
                let plane = view.projection.row(axis)
                    - view.projection.row(3) * (2.0 * edge as f32 / TILES[axis] as f32 - 1.0);
                plane / plane.truncate().length()
            };
            let reaching = |[low, high]: [Vec4; 2]| {
                let reaches = |light: &Light| {
                    low.dot(light.position.extend(1.0)) >= -light.radius
                        && high.dot(light.position.extend(1.0)) <= light.radius
                };
                (0..).zip(&self.chosen).fold(0_u128, |bits, (index, (_, light))| {
                    bits | u128::from(reaches(light)) << index
                })
            };
            (0..TILES[axis]).map(|tile| reaching([side(tile), side(tile + 1)])).collect::<Vec<_>>()
        });
        for (tile, mut bits) in
            rows.iter().flat_map(|row| columns.iter().map(move |column| row & column)).enumerate()
        {
            self.texels[tile] = [self.texels.len() as f32, bits.count_ones() as f32, 0.0, 0.0];
            while bits != 0 {
                let first = tiles + 2 * bits.trailing_zeros() as usize;
                self.texels.extend_from_within(first..first + 2);
                bits &= bits - 1;
            }
        }
    }

    /// Whether they replace the fixed light.
    pub fn are_set(&self) -> bool {
        self.everywhere.is_some()
    }

    pub fn have_points(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// All but the table.
    pub fn assign<'a>(&self, mut assign: impl Assign<'a>) {
        let names = ["dps_to_sun", "dps_sun", "dps_ambient"];
        for (name, vector) in names.into_iter().zip(self.everywhere.into_iter().flatten()) {
            assign(name, Uniform::Vec3(vector));
        }
        assign("dps_light_count", Uniform::Int(self.chosen.len() as i32));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_important_count_in_full_and_one_that_gains_fades_in() {
        let shares = |rising: f32| {
            let numbered = |weight: f32, radius| (weight, Light { radius, ..Light::default() });
            let mut lights: Vec<_> = (1..=500)
                .map(|n| numbered((n * 7 % 501) as f32, 0.0))
                .chain([numbered(rising, 1.0)])
                .collect();
            choose(&mut lights);
            assert!(
                lights.len() == MOST
                    && lights.iter().filter(|(share, _)| *share == 1.0).count() >= FULL
            );
            lights.iter().find(|(_, light)| light.radius == 1.0).map_or(0.0, |(share, _)| *share)
        };
        let all: Vec<_> = (3900..4500).map(|tenths| shares(tenths as f32 / 10.0)).collect();
        assert!(
            all[0] == 0.0
                && all[599] == 1.0
                && all.array_windows().all(|[a, b]| (0.0..0.01).contains(&(b - a)))
        );
    }
}
