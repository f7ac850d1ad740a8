//! A gas as a frame has it, and the part of it that there is to see, with its own shadows worked out.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::camera::View;
use super::marker::Turn;
use super::{DrawOrder, Frame};
use crate::base::maths::{exp, max};
use crate::sim::air::lattice::{Coordinates, cells_in, peak};
use crate::sim::air::{Air, HEAT, SMOKE};
use crate::sim::fluid::gas::settings::GasSettings;

/// A cell whose smoke takes less of the light than this is clear.
const CLEAR: f32 = 2e-4;
/// With a `detail` of 1, smoke thins out over this share of the box toward an open side.
const FADED: f32 = 0.14;

/// A gas as it was when the frame was recorded.
#[derive(Clone, Debug)]
pub struct Volume {
    pub air: Arc<Air>,
    pub settings: GasSettings,
    /// From the coordinates of the gas's script to the frame's.
    pub transform: Affine3A,
    pub tint: Vec4,
    pub layer: i32,
    pub call: u32,
}

/// The box of a gas's cells in which there is something to see.
pub struct Visible {
    #[cfg(feature = "plan")]
    pub cells: [Range<usize>; 3],
    pub size: Coordinates,
    /// For each cell: the smoke, the heat, and the shares of the sun and of the sky that reach it.
    pub values: Vec<[f32; 4]>,
    /// From a count of its cells to the frame.
    pub to_frame: Affine3A,
}

impl Volume {
    /// From a count of all its cells to the frame.
    pub fn cells_to_frame(&self) -> Affine3A {
        let grid = &self.air.grid;
        self.transform
            * Affine3A::from_translation(grid.bounds().min)
            * Affine3A::from_scale(grid.sides())
    }

    /// The sRGB light that a unit of length gives at some heat. Cold air gives none, whatever the
    /// flame, or the whole box would glow.
    pub fn glow(&self, heat: f32) -> (Vec3, f32) {
        let flame = self.settings.flame_at(heat);
        (flame.truncate() * self.tint.truncate(), flame.w * self.tint.w * (heat * 50.0).min(1.0))
    }

    /// The turn of the part of it that is at a depth.
    pub fn turn_at(&self, depth: f32, view: &View, order: DrawOrder) -> Turn {
        let point = view.view.inverse().transform_point3(Vec3::NEG_Z * depth);
        (self.layer, self.call, view.depths(order).rank(point))
    }

    /// The velocity in every other visible cell, within what 16 bits hold, and the counts of those cells.
    #[cfg(feature = "plan")]
    pub fn coarse_velocities(&self, visible: &Visible) -> (Vec<[f32; 4]>, Coordinates) {
        let halved = visible.size.map(|cells| cells.div_ceil(2));
        let velocity = |cell: Coordinates| {
            let cell = [0, 1, 2].map(|axis| visible.cells[axis].start + 2 * cell[axis]);
            let velocity = self.air.velocity_in(self.air.grid.lattice.index(cell));
            velocity.clamp_length_max(6e4).extend(0.0).to_array()
        };
        (cells_in(halved.map(|cells| 0..cells)).map(velocity).collect(), halved)
    }

    /// The cells that have something to see, and two more on each side.
    fn seen_cells(&self) -> Option<[Range<usize>; 3]> {
        let Air { grid, amounts, .. } = &*self.air;
        let lattice = &grid.lattice;
        let least_smoke = CLEAR / (self.settings.opacity * grid.sides().z);
        let heats = (0..=255).map(|step| step as f32 / 255.0);
        let is_dark = |heat: &f32| {
            let (color, strength) = self.glow(*heat);
            color.max_element() * strength < 1e-3
        };
        let least_heat =
            heats.take_while(is_dark).last().filter(|heat| *heat < 1.0).unwrap_or(f32::MAX);
        let mut low = lattice.size;
        let mut high = [0; 3];
        for [_, y, z] in cells_in([0..1, 0..lattice.size[1], 0..lattice.size[2]]) {
            for (amount, least) in [(SMOKE, least_smoke), (HEAT, least_heat.max(1e-3))] {
                let row = &amounts[amount][lattice.index([0, y, z])..][..lattice.size[0]];
                if peak(row) > least {
                    let first = row.iter().position(|own| *own > least).unwrap_or(0);
                    let last = row.iter().rposition(|own| *own > least).unwrap_or(0);
                    low = [low[0].min(first), low[1].min(y), low[2].min(z)];
                    high = [high[0].max(last + 1), high[1].max(y + 1), high[2].max(z + 1)];
                }
            }
        }
        let widened =
            |axis: usize| low[axis].saturating_sub(2)..lattice.size[axis].min(high[axis] + 2);
        (high[0] > 0).then(|| [0, 1, 2].map(widened))
    }

    /// What is left of the cells along an axis, so that an open side does not show as an edge.
    fn fades(&self, axis: usize) -> Vec<f32> {
        let count = self.air.grid.lattice.size[axis];
        let width = FADED * self.settings.detail.min(1.0) * count as f32;
        let toward = |is_high: bool, distance: f32| {
            let is_faded =
                self.settings.walls.are_open(axis, is_high) && axis < self.air.grid.lattice.axes;
            let share = if is_faded && distance < width { distance / width } else { 1.0 };
            share * share * (3.0 - 2.0 * share)
        };
        (0..count)
            .map(|at| toward(false, at as f32) * toward(true, (count - 1 - at) as f32))
            .collect()
    }

    /// `to_sun` is in the frame's coordinates. `None` if nothing is to be seen.
    pub fn visible(&self, to_sun: Vec3) -> Option<Visible> {
        let Air { grid, amounts, .. } = &*self.air;
        let cells = self.seen_cells()?;
        let size = cells.clone().map(|range| range.len());
        let first = Vec3::from(cells.clone().map(|range| range.start as f32));
        let to_frame = self.cells_to_frame() * Affine3A::from_translation(first);
        let to_cells = Some(to_frame.inverse()).filter(Affine3A::is_finite)?;

        let [across, up, along] = [0, 1, 2].map(|axis| self.fades(axis));
        let mut values = Vec::with_capacity(size.iter().product());
        for [x, y, z] in
            cells_in([cells[0].start..cells[0].start + 1, cells[1].clone(), cells[2].clone()])
        {
            let row = |amount: usize| &amounts[amount][grid.lattice.index([x, y, z])..][..size[0]];
            let kept = across[x..].iter().map(|share| share * up[y] * along[z]);
            let own = row(SMOKE).iter().zip(row(HEAT)).zip(kept);
            values.extend(own.map(|((smoke, heat), kept)| {
                [(smoke * kept).min(6e4), (heat * kept).min(6e4), 1.0, 1.0]
            }));
        }
        let mut visible = Visible {
            #[cfg(feature = "plan")]
            cells,
            size,
            values,
            to_frame,
        };
        if !grid.is_flat() {
            let dimming = self.settings.opacity * self.tint.w * grid.cell;
            visible.shade(2, to_cells.transform_vector3(to_sun), dimming, 0.06);
            visible.shade(3, to_cells.transform_vector3(Vec3::Y), 0.5 * dimming, 0.5);
        }
        Some(visible)
    }
}

impl Visible {
    pub fn counts(&self) -> Vec3 {
        Vec3::from(self.size.map(|cells| cells as f32))
    }

    /// Carries light through the cells, a slice at a time, and leaves the share that reaches each in a
    /// channel. Between two slices, each ray gives the share `spread` to its neighbours.
    fn shade(&mut self, channel: usize, to_light: Vec3, dimming: f32, spread: f32) {
        let Some(to_light) = to_light.try_normalize() else { return };
        let axis = to_light.abs().max_position();
        let [u, v] = [[1, 2], [0, 2], [0, 1]][axis];
        let strides = [1, self.size[0], self.size[0] * self.size[1]];
        let step = to_light / to_light[axis].abs();
        let half = -0.5 * dimming * step.length();
        // The weights of the three cells in a line that a ray may have come from.
        let weights = |shift: f32| {
            let own = [max(-shift, 0.0), 1.0 - shift.abs(), max(shift, 0.0)];
            [0.25, 0.5, 0.25]
                .into_iter()
                .zip(own)
                .map(|(even, own)| own + (even - own) * spread)
                .collect::<Vec<_>>()
        };
        let [of_u, of_v] = [step[u], step[v]].map(weights);
        // Each has a border in full light.
        let pitch = self.size[u] + 2;
        let mut leaving = vec![1.0; pitch * (self.size[v] + 2)];
        let mut mixed = leaving.clone();
        let mut kept = vec![0.0; self.size[u]];
        for slice in 0..self.size[axis] {
            let slice = if step[axis] > 0.0 { self.size[axis] - 1 - slice } else { slice };
            for (to, from) in mixed[1..].iter_mut().zip(leaving.array_windows::<3>()) {
                *to = from[0] * of_u[0] + from[1] * of_u[1] + from[2] * of_u[2];
            }
            for row in 0..self.size[v] {
                let line = &mut self.values[slice * strides[axis] + row * strides[v]..];
                kept.iter_mut()
                    .zip(line.iter().step_by(strides[u]))
                    .for_each(|(kept, cell)| *kept = cell[0]);
                kept.iter_mut().for_each(|kept| *kept = exp(*kept * half));
                for (column, (cell, kept)) in
                    line.iter_mut().step_by(strides[u]).zip(&kept).enumerate()
                {
                    let at = (row + 1) * pitch + column + 1;
                    let entering = mixed[at - pitch] * of_v[0]
                        + mixed[at] * of_v[1]
                        + mixed[at + pitch] * of_v[2];
                    cell[channel] = entering * kept;
                    leaving[at] = max(entering * kept * kept, 1e-9);
                }
            }
        }
    }

    /// The values at a count of cells, between their centres.
    pub fn at(&self, place: Vec3) -> Vec4 {
        let place = (place - 0.5).clamp(Vec3::ZERO, self.counts() - 1.0);
        let low = place.to_array().map(|at| at as usize);
        let high = [0, 1, 2].map(|axis| (low[axis] + 1).min(self.size[axis] - 1));
        let share = place - place.floor();
        let cell = |x: usize, y: usize, z: usize| {
            Vec4::from(self.values[x + self.size[0] * (y + self.size[1] * z)])
        };
        let in_row = |y, z| cell(low[0], y, z).lerp(cell(high[0], y, z), share.x);
        let in_plane = |z| in_row(low[1], z).lerp(in_row(high[1], z), share.y);
        in_plane(low[2]).lerp(in_plane(high[2]), share.z)
    }
}

impl Frame {
    /// Whether it has a gas, which only a renderer or a [`DrawList`](super::DrawList) can show.
    pub fn has_gases(&self) -> bool {
        !self.volumes.is_empty()
    }
}
