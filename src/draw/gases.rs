//! Gases in a frame, and the light that their flames give to what is round them.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4};

use super::builder::FrameBuilder;
use crate::base::error::Result;
use crate::frame::volume::Volume;
use crate::frame::{Light, mean_scale};
use crate::sim::air::lattice::cells_in;
use crate::sim::air::{Air, HEAT};
use crate::sim::fluid::gas::Gas;

/// A gas has a light for each of so many layers, from its bottom to its top.
const LAYERS: usize = 4;
/// About so many cells along its longest side are looked at for that.
const SAMPLES: usize = 48;

/// The intensity of all those lights, for flames that would fill the view of the whole box.
const BRIGHTNESS: f32 = 14.0;

/// In the coordinates of the gas's script.
fn flame_lights(volume: &Volume) -> impl Iterator<Item = Light> + use<> {
    let Air { grid, amounts, .. } = &*volume.air;
    let size = grid.lattice.size;
    let every = size.into_iter().max().unwrap_or(1).div_ceil(SAMPLES);
    let sides = (grid.sides() * every as f32).min(grid.bounds().size());
    // For each layer: its light, and the sum of the places that give that, each times its part.
    let mut layers = [(Vec3::ZERO, Vec3::ZERO); LAYERS];
    for cell in
        cells_in(size.map(|cells| 0..cells.div_ceil(every))).map(|cell| cell.map(|at| at * every))
    {
        let heat = amounts[HEAT][grid.lattice.index(cell)];
        if heat > 0.01 {
            let flame = volume.settings.flame_at(heat);
            let light = flame.truncate() * flame.w * sides.element_product();
            let (sum, places) = &mut layers[cell[1] * LAYERS / size[1]];
            *sum += light;
            *places += grid.center(cell) * light.max_element();
        }
    }
    let total: f32 = layers.iter().map(|(sum, _)| sum.max_element()).sum();
    let radius = 2.0 * grid.bounds().size().max_element();
    // It grows with the flames' area, and as a share of the box, so that any scale looks alike.
    let intensity =
        BRIGHTNESS * volume.settings.light * (total / (radius * radius)).sqrt().min(1.0);
    let layers = layers.into_iter().filter(|(sum, _)| sum.max_element() > 1e-6);
    layers.map(move |(sum, places)| {
        let own = sum.max_element();
        Light {
            position: places / own,
            color: sum / own,
            intensity: intensity * own / total,
            radius,
        }
    })
}

/// Adds a gas, which `matrix` places within its instance. It `lights` its surroundings if the frame has
/// any light of its own.
pub fn record(
    (gas, air): (&Gas, &Arc<Air>),
    (matrix, tint, layer): (Affine3A, Vec4, i32),
    lights: bool,
    builder: &mut FrameBuilder,
) -> Result<()> {
    if gas.is_muted {
        return Ok(());
    }
    // What the renderer will make of it.
    builder
        .charge
        .try_grow(size_of::<Volume>() + air.grid.lattice.cell_count() * size_of::<Vec4>())?;
    let volume = Volume {
        air: air.clone(),
        settings: gas.settings.clone(),
        transform: builder.settings.transform * matrix,
        tint: builder.settings.tint * tint,
        layer,
        call: builder.call(),
    };
    if lights && gas.settings.light > 0.0 {
        let placed = flame_lights(&volume)
            .map(|light| light.transformed(&matrix, mean_scale(&matrix)).tinted(tint));
        builder.frame.lights.extend(placed);
    }
    builder.frame.volumes.push(volume);
    Ok(())
}
