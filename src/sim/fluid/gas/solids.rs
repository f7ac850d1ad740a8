//! Colliders as a gas sees them. A face is shut if a collider lies between the centres on its two
//! sides, so no collider is too thin.

use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::links::{self, Links};
use super::settings::Walls;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::lanes::{LANES, Mask};
use crate::geometry::Bounds;
use crate::sim::air::CellGrid;
use crate::sim::air::lattice::{Coordinates, cells_in};
use crate::sim::collision::layers::Layers;
use crate::sim::collision::obstacle::{Obstacle, Segment};
use crate::sim::object::Action;
use crate::sim::storage::motion::{HalfStep, Motion};

/// What one collider takes of a grid.
#[derive(Debug)]
struct Imprint {
    /// As it stood.
    obstacle: Obstacle,
    /// For each axis, the cells whose low faces it shuts.
    faces: [Vec<[u16; 3]>; 3],
    /// The indexes of the cells that it fills.
    cells: Vec<Range<u32>>,
    _charge: Charge,
}

/// A face that a collider carries along.
#[derive(Clone, Copy, Debug)]
pub struct MovingFace {
    pub axis: usize,
    pub index: usize,
    /// In cells a second.
    pub speed: f32,
}

#[derive(Debug, Default)]
pub struct Solids {
    /// What the links were last worked out for.
    setting: Option<(CellGrid, Walls)>,
    imprints: FxHashMap<Handle, Imprint>,
    pub moving: Vec<MovingFace>,
}

/// The ends of the way across a cell's low face.
fn crossing(grid: &CellGrid, cell: Coordinates, axis: usize) -> [Vec3; 2] {
    let mut before = cell;
    // Before the first cell this is -1, once it is cast.
    before[axis] = before[axis].wrapping_sub(1);
    [grid.center(before), grid.center(cell)]
}

impl Imprint {
    fn new(obstacle: Obstacle, grid: &CellGrid, budget: &Arc<Budget>) -> Result<Self> {
        let reach = obstacle.bounds().unwrap_or(Bounds::ALL).widened(grid.cell);
        let cells = grid.touched_by(reach);
        let mut faces = [const { Vec::new() }; 3];
        for (axis, faces) in faces.iter_mut().enumerate().take(grid.lattice.axes) {
            let mut tested = cells.clone();
            tested[axis].end += usize::from(!tested[axis].is_empty());
            *faces = shut_faces(&obstacle, grid, cells_in(tested), axis, budget)?;
        }
        let mut filled: Vec<Range<u32>> = Vec::new();
        for cell in cells_in(cells).take_while(|_| obstacle.has_inside() && !budget.is_expired()) {
            let index = grid.lattice.index(cell) as u32;
            match filled.last_mut() {
                _ if !obstacle.holds(grid.center(cell).as_dvec3()) => {}
                Some(run) if run.end == index => run.end += 1,
                _ => filled.push(index..index + 1),
            }
        }
        budget.check()?;
        let of_faces: usize = faces.iter().map(|own| size_of_val(&**own)).sum();
        let _charge = budget.reserve(size_of::<Self>() + of_faces + size_of_val(&*filled))?;
        Ok(Self { obstacle, faces, cells: filled, _charge })
    }

    fn each_face(&self) -> impl Iterator<Item = (usize, Coordinates)> {
        let of_axis =
            |axis: usize| self.faces[axis].iter().map(move |cell| (axis, cell.map(usize::from)));
        (0..3).flat_map(of_axis)
    }
}

/// Those of some cells whose low faces along an axis an obstacle shuts.
fn shut_faces(
    obstacle: &Obstacle,
    grid: &CellGrid,
    mut cells: impl Iterator<Item = Coordinates>,
    axis: usize,
    budget: &Budget,
) -> Result<Vec<[u16; 3]>> {
    let mut shut = Vec::new();
    let mut paths = Box::new(Motion::REST);
    let mut batch = Vec::new();
    loop {
        budget.check()?;
        batch.clear();
        batch.extend(cells.by_ref().take(LANES));
        if batch.is_empty() {
            return Ok(shut);
        }
        for (lane, cell) in batch.iter().enumerate() {
            let [from, to] = crossing(grid, *cell, axis);
            paths.position.set(lane, from);
            paths.velocity.set(lane, to - from);
        }
        let near = obstacle.near(&paths, batch.len(), HalfStep::of(1.0)) & Mask::first(batch.len());
        for cell in near.iter().map(|lane| batch[lane]) {
            let [from, to] = crossing(grid, cell, axis).map(|end| end.as_dvec3());
            let is_hit = |from, to| obstacle.hit(&Segment::whole(from, to, 1.0)).is_some();
            if is_hit(from, to) || is_hit(to, from) {
                shut.push(cell.map(|at| at as u16));
            }
        }
    }
}

/// Copies of the colliders that may be within some bounds, oldest first.
fn colliders_in(bounds: Bounds, solid: &Layers) -> Vec<Obstacle> {
    let mut found = Vec::new();
    solid.around(0, bounds.center(), bounds.size().length() / 2.0, |obstacles| {
        for index in obstacles.indexes() {
            index.overlapping(bounds, |obstacle| found.push(obstacle.clone()));
        }
        found.extend_from_slice(obstacles.copies);
    });
    found.retain(|obstacle| matches!(obstacle.action, Action::Collide { .. }));
    found.sort_by_key(|obstacle| obstacle.handle);
    found
}

impl Solids {
    /// Takes the colliders as they stand at the start of a step of `dt`. Returns whether the links
    /// have changed.
    pub fn update(
        &mut self,
        (grid, walls): (CellGrid, Walls),
        (solid, dt): (&Layers, f32),
        links: &mut Links,
        budget: &Arc<Budget>,
    ) -> Result<bool> {
        let mut earlier = std::mem::take(&mut self.imprints);
        let mut has_changed = self.setting.take() != Some((grid, walls));
        if has_changed {
            earlier.clear();
        }
        self.moving.clear();
        for obstacle in colliders_in(grid.bounds().widened(grid.cell), solid) {
            let standing = obstacle.at_start(false);
            let known = earlier.remove(&obstacle.handle);
            let known = known.filter(|known| known.obstacle.stands_like(&standing));
            has_changed |= known.is_none();
            let imprint = known.map_or_else(|| Imprint::new(standing, &grid, budget), Ok)?;
            if obstacle.longest_travel() > 0.0 {
                self.moving.extend(imprint.each_face().map(|(axis, cell)| {
                    let [from, to] = crossing(&grid, cell, axis);
                    let middle = from.midpoint(to).as_dvec3();
                    let travel = obstacle.travel_for(&Segment::whole(middle, middle, dt));
                    let speed = travel[axis] as f32 / grid.cell / dt;
                    MovingFace { axis, index: grid.lattice.index(cell), speed }
                }));
            }
            self.imprints.insert(obstacle.handle, imprint);
        }
        self.setting = Some((grid, walls));
        has_changed |= !earlier.is_empty();
        if has_changed {
            self.mark(&grid, walls, links);
        }
        Ok(has_changed)
    }

    fn mark(&self, CellGrid { lattice, .. }: &CellGrid, walls: Walls, links: &mut Links) {
        let mut plain = links::of_box(lattice, walls);
        for imprint in self.imprints.values() {
            for (axis, cell) in imprint.each_face() {
                plain[lattice.index(cell)] &= !links::open(axis);
            }
            for index in imprint.cells.iter().cloned().flatten() {
                links::fill_cell(lattice, &mut plain, index as usize);
            }
        }
        links::complete(lattice, &plain, links);
    }
}
