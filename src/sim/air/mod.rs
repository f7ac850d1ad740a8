//! What the cells of a gas hold. Kernels and forces read it, and `fluid` moves it on.

pub mod lattice;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{DVec3, Vec3};

use self::lattice::{Coordinates, Field, Lattice};
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::limits::GAS_CELLS;
use crate::base::maths::clamp;
use crate::base::property::{Range as Accepted, Value};
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::Bounds;

/// Places in [`Air::amounts`]. The last has the fuel.
pub const SMOKE: usize = 0;
pub const HEAT: usize = 1;

/// No amount is greater, and no speed in cells a second. So no sum of squares can overflow.
pub const GREATEST: f32 = 1e6;
/// The widths that a cell may have.
const CELL_WIDTHS: Range<f32> = 1e-6..1e6;
/// With less of each amount than this in every cell, nothing is to be seen.
const FAINT: f32 = 2e-3;

/// By the handles of their gases. Copies of a world share one until it changes.
pub type Airs = BTreeMap<Handle, Arc<Air>>;

pub const NO_AIRS: &Airs = &Airs::new();

/// What a gas has at one place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GasSample {
    /// In units a second.
    pub velocity: Vec3,
    /// What dims the light.
    pub smoke: f32,
    /// What rises and glows.
    pub heat: f32,
    /// What burns.
    pub fuel: f32,
}

/// Where the cells of a gas are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellGrid {
    pub lattice: Lattice,
    /// The least corner of the first cell. If it is flat, the Z is that of its plane.
    pub corner: DVec3,
    /// The width of a cell.
    pub cell: f32,
}

impl CellGrid {
    /// For the box between two corners, with so many cells along its longest side.
    pub fn new(a: Vec3, b: Vec3, cells: usize) -> Result<Self> {
        Accepted::Any.check_vector("a", a).and(Accepted::Any.check_vector("b", b))?;
        if !(1..=GAS_CELLS).contains(&cells) {
            let expected = format!("a count from 1 to the limit of {GAS_CELLS}");
            return Err(Error::invalid("cells", expected, cells));
        }
        let sides = (b - a).abs();
        if sides.x == 0.0 || sides.y == 0.0 {
            return Err(Error::invalid("b", "a corner apart from a in X and in Y", Value::from(b)));
        }
        let cell = sides.max_element() / cells as f32;
        if !CELL_WIDTHS.contains(&cell) {
            let expected = "a corner that makes cells from 1e-6 to 1e6 wide";
            return Err(Error::invalid("b", expected, Value::from(b)));
        }
        let size = (sides / cell).round().max(Vec3::ONE).to_array().map(|cells| cells as usize);
        let lattice = Lattice::new(size, if sides.z == 0.0 { 2 } else { 3 });
        Ok(Self { lattice, corner: a.min(b).as_dvec3(), cell })
    }

    pub fn is_flat(&self) -> bool {
        self.lattice.axes == 2
    }

    /// A cell's sides. A flat one counts as 1 deep.
    pub fn sides(&self) -> Vec3 {
        Vec3::splat(self.cell).with_z(if self.is_flat() { 1.0 } else { self.cell })
    }

    pub fn counts(&self) -> Vec3 {
        Vec3::from(self.lattice.size.map(|cells| cells as f32))
    }

    pub fn bounds(&self) -> Bounds {
        let min = self.corner.as_vec3() - Vec3::Z * if self.is_flat() { 0.5 } else { 0.0 };
        Bounds { min, max: min + self.sides() * self.counts() }
    }

    #[inline]
    pub fn center(&self, cell: Coordinates) -> Vec3 {
        let mut offset = DVec3::from(cell.map(|at| f64::from(at as i32) + 0.5));
        offset.z = if self.is_flat() { 0.0 } else { offset.z };
        (self.corner + offset * f64::from(self.cell)).as_vec3()
    }

    /// A point as a count of cells from the least corner of [`Self::bounds`].
    #[inline]
    pub fn in_cells(&self, point: Vec3) -> Vec3 {
        let cells = (point.as_dvec3() - self.corner).as_vec3() / self.sides();
        cells + Vec3::Z * if self.is_flat() { 0.5 } else { 0.0 }
    }

    /// The cells that some bounds touch.
    pub fn touched_by(&self, bounds: Bounds) -> [Range<usize>; 3] {
        let low = self.in_cells(bounds.min);
        let high = self.in_cells(bounds.max) + 1.0;
        let within = |cells: Vec3, axis: usize| (cells[axis] as usize).min(self.lattice.size[axis]);
        [0, 1, 2].map(|axis| within(low, axis)..within(high, axis))
    }
}

#[derive(Clone, Debug)]
pub struct Air {
    pub grid: CellGrid,
    /// Through each cell's low faces, in cells a second. There is one field for each axis.
    pub velocity: Vec<Field>,
    pub amounts: [Field; 3],
    /// What the last step took from the velocity is its slope. The next starts from it.
    pub pressure: Field,
    /// The velocity of the air outside, in units a second.
    pub breeze: Vec3,
    /// The time for which it has been iterated.
    pub age: f64,
    _charge: Charge,
}

impl Air {
    pub fn bytes(lattice: &Lattice) -> usize {
        lattice.len().saturating_mul((lattice.axes + 4) * size_of::<f32>())
    }

    /// Clear and still.
    pub fn new(grid: CellGrid, budget: &Arc<Budget>) -> Result<Self> {
        let lattice = grid.lattice;
        let _charge = budget.reserve(Self::bytes(&lattice))?;
        Ok(Self {
            grid,
            velocity: (0..lattice.axes).map(|_| lattice.field()).collect(),
            amounts: [(); 3].map(|()| lattice.field()),
            pressure: lattice.field(),
            breeze: Vec3::ZERO,
            age: 0.0,
            _charge,
        })
    }

    fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.velocity.iter_mut().chain(&mut self.amounts).chain([&mut self.pressure])
    }

    pub fn clear(&mut self) {
        self.fields_mut().for_each(|field| field.fill(0.0));
        self.breeze = Vec3::ZERO;
    }

    /// Sets all cells, in the order of [`Lattice::cells`]. The air outside gets the mean velocity
    /// of those at the edge.
    pub fn fill(&mut self, samples: &[GasSample]) {
        self.clear();
        let CellGrid { lattice, cell: width, .. } = self.grid;
        let mut at_edge = (DVec3::ZERO, 0.0);
        for (cell, sample) in lattice.cells().zip(samples) {
            let index = lattice.index(cell);
            let amounts = [sample.smoke, sample.heat, sample.fuel];
            for (field, amount) in self.amounts.iter_mut().zip(amounts) {
                field[index] = clamp(amount, 0.0, GREATEST);
            }
            let speeds = (sample.velocity / width).map(|speed| clamp(speed, -GREATEST, GREATEST));
            let mut is_at_edge = false;
            for (axis, field) in self.velocity.iter_mut().enumerate() {
                let ends = [cell[axis] == 0, cell[axis] + 1 == lattice.size[axis]];
                for (face, is_end) in [index, index + lattice.strides[axis]].into_iter().zip(ends) {
                    field[face] += speeds[axis] * if is_end { 1.0 } else { 0.5 };
                    is_at_edge |= is_end;
                }
            }
            if is_at_edge {
                at_edge = (at_edge.0 + (speeds * width).as_dvec3(), at_edge.1 + 1.0);
            }
        }
        self.breeze = (at_edge.0 / at_edge.1).as_vec3();
    }

    /// Moves the box by whole cells, to as near a corner as that allows. What it holds stays.
    pub fn move_to(&mut self, corner: DVec3) {
        let CellGrid { lattice, cell, .. } = self.grid;
        if self.grid.is_flat() {
            self.grid.corner.z = corner.z;
        }
        let by = ((corner - self.grid.corner) / f64::from(cell)).round();
        if by == DVec3::ZERO {
            return;
        }
        if !by.abs().cmplt(self.grid.counts().as_dvec3()).all() {
            self.grid.corner = corner;
            return self.fields_mut().for_each(|field| field.fill(0.0));
        }
        self.grid.corner += by * f64::from(cell);
        let by = by.to_array().map(|cells| cells as isize);
        let breeze = self.breeze / cell;
        for (axis, field) in self.velocity.iter_mut().enumerate() {
            let mut faces = lattice.size;
            faces[axis] += 1;
            *field = shifted(&lattice, field, faces, by, breeze[axis]);
        }
        for field in self.amounts.iter_mut().chain([&mut self.pressure]) {
            *field = shifted(&lattice, field, lattice.size, by, 0.0);
        }
    }

    /// One of the three speeds or the three amounts at a point, or 0 outside.
    #[inline]
    pub fn channel(&self, channel: usize, point: Vec3) -> f32 {
        let lattice = &self.grid.lattice;
        let place = self.grid.in_cells(point);
        let is_inside = (place.cmpge(Vec3::ZERO) & place.cmple(self.grid.counts())).all();
        let (field, scale) = match channel {
            _ if !is_inside => return 0.0,
            3.. => (&self.amounts[channel - 3], 1.0),
            axis if axis < lattice.axes => (&self.velocity[axis], self.grid.cell),
            _ => return 0.0,
        };
        let mut first = [0; 3];
        let mut shares = [0.0; 3];
        for axis in 0..lattice.axes {
            let inset = if axis == channel { 0.0 } else { 0.5 };
            let at = clamp(place[axis] - inset, 0.0, lattice.size[axis] as f32 - 2.0 * inset);
            first[axis] = at as usize;
            shares[axis] = at - first[axis] as f32;
        }
        let mix = |a: f32, b: f32, axis: usize| a + (b - a) * shares[axis];
        let in_row = |index: usize| mix(field[index], field[index + 1], 0);
        let in_plane = |index: usize| mix(in_row(index), in_row(index + lattice.strides[1]), 1);
        let index = lattice.index(first);
        let beyond = if lattice.axes == 3 { in_plane(index + lattice.strides[2]) } else { 0.0 };
        mix(in_plane(index), beyond, 2) * scale
    }

    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        Vec3::new(self.channel(0, point), self.channel(1, point), self.channel(2, point))
    }

    pub fn sample(&self, point: Vec3) -> GasSample {
        let [smoke, heat, fuel] = [3, 4, 5].map(|channel| self.channel(channel, point));
        GasSample { velocity: self.velocity_at(point), smoke, heat, fuel }
    }

    /// At the centre of the cell with an index, in cells a second.
    #[inline]
    pub fn velocity_in(&self, index: usize) -> Vec3 {
        let mut velocity = Vec3::ZERO;
        for (axis, field) in self.velocity.iter().enumerate() {
            velocity[axis] = (field[index] + field[index + self.grid.lattice.strides[axis]]) / 2.0;
        }
        velocity
    }

    pub fn total_smoke(&self) -> f64 {
        let sum: f64 = self.amounts[SMOKE].iter().copied().map(f64::from).sum();
        sum * self.grid.sides().as_dvec3().element_product()
    }

    /// Whether it has anything that is seen, or that will be.
    pub fn is_lively(&self) -> bool {
        let mut parts = self.amounts.iter().flat_map(|field| field.chunks(4096));
        parts.any(|part| lattice::peak(part) > FAINT)
    }
}

/// A copy in which each of so many cells or faces has what the one `by` farther on had.
fn shifted(
    lattice: &Lattice,
    field: &Field,
    counts: Coordinates,
    by: [isize; 3],
    outside: f32,
) -> Field {
    let mut moved = lattice.field();
    let source =
        |at: usize, axis: usize| at.checked_add_signed(by[axis]).filter(|at| *at < counts[axis]);
    let kept = counts[0] - by[0].unsigned_abs();
    let [from, to] = [by[0], -by[0]].map(|skipped| skipped.max(0) as usize);
    for [_, y, z] in lattice::cells_in([0..1, 0..counts[1], 0..counts[2]]) {
        let row = &mut moved[lattice.index([0, y, z])..][..counts[0]];
        row.fill(outside);
        if let Some((y, z)) = source(y, 1).zip(source(z, 2)) {
            row[to..][..kept].copy_from_slice(&field[lattice.index([from, y, z])..][..kept]);
        }
    }
    moved
}

#[cfg(feature = "lua")]
impl Stored for Air {
    fn put(&self, encoder: &mut Encoder) {
        let CellGrid { lattice, corner, cell } = self.grid;
        encoder.put(&(lattice.size, lattice.axes));
        encoder.put(&(corner, cell));
        encoder.put(&(self.breeze, self.age));
        for field in self.velocity.iter().chain(&self.amounts).chain([&self.pressure]) {
            encoder.put_raw(&field[lattice.body()]);
        }
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let (size, axes): (Coordinates, usize) = decoder.take()?;
        let (corner, cell): (DVec3, f32) = decoder.take()?;
        let is_sound = size.iter().all(|cells| (1..=GAS_CELLS).contains(cells))
            && (axes == 3 || axes == 2 && size[2] == 1)
            && corner.is_finite()
            && CELL_WIDTHS.contains(&cell);
        decoder.check(is_sound, "gas")?;
        let lattice = Lattice::new(size, axes);
        let (breeze, age) = decoder.take()?;
        decoder.check(decoder.has_bytes(lattice.body().len() * size_of::<f32>()), "length")?;
        let mut air =
            Self { breeze, age, ..Self::new(CellGrid { lattice, corner, cell }, &decoder.budget)? };
        for field in air.fields_mut() {
            decoder.take_raw(&mut field[lattice.body()])?;
            decoder.check(lattice::peak(field).is_finite(), "gas")?;
        }
        Ok(air)
    }
}
