//! Binds the forces of an iteration to its step, and to what each of its rows has of its own.

use std::cell::RefCell;
use std::ops::Range;

use smallvec::SmallVec;

use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::force::variants::Versions;
use crate::sim::force::{BoundForce, Coordinates, ForceStep};
use crate::sim::storage::rows::{Row, RowSet, RowStep};
use crate::sim::storage::system::{Share, System};

pub type BoundForces<'a> = SmallVec<[BoundForce<'a>; 6]>;

thread_local! {
    static SPARE: RefCell<Option<Tables>> = RefCell::default();
}

/// The tables by row of all the forces of an iteration, end to end.
#[derive(Default)]
pub struct Tables {
    steps: Vec<RowStep>,
    coordinates: Vec<Coordinates>,
}

impl Tables {
    pub fn new() -> Self {
        SPARE.take().unwrap_or_default()
    }

    /// Keeps their room for the next iteration.
    pub fn recycle(mut self) {
        self.steps.clear();
        self.coordinates.clear();
        SPARE.set(Some(self));
    }
}

/// A force whose tables are still growing.
struct Listed<'a> {
    versions: Versions<'a>,
    step: ForceStep<'a>,
    steps: Range<usize>,
    coordinates: Range<usize>,
}

pub struct Binder<'a, 'w> {
    system: &'w System,
    rows: &'w [Row],
    due: RowSet,
    tables: &'a mut Tables,
    listed: SmallVec<[Listed<'a>; 6]>,
}

impl<'a, 'w> Binder<'a, 'w> {
    pub fn new(system: &'w System, rows: &'w [Row], due: RowSet, tables: &'a mut Tables) -> Self {
        Self { system, rows, due, tables, listed: SmallVec::new() }
    }

    /// Adds a force that has been prepared. For each row, `key_of` gives the force's key, `step_of`
    /// its times and origin, and `pose_of` leads from the force's coordinates to a row's.
    pub fn add(
        &mut self,
        versions: Versions<'a>,
        step: ForceStep<'a>,
        key_of: impl Fn(usize) -> RandomKey,
        mut step_of: impl FnMut(usize) -> RowStep,
        pose_of: Option<&dyn Fn(usize) -> Pose>,
    ) {
        let force = versions.usual;
        let Tables { steps, coordinates } = self.tables;
        let first_step = steps.len();
        let first_coordinates = coordinates.len();
        if force.reads_rows() {
            steps.resize(first_step + self.rows.len(), RowStep::default());
            let is_random = force.is_random();
            let keeps_time = force.keeps_time();
            for row in self.due.iter() {
                let own = &mut steps[first_step + row];
                *own = step_of(row);
                if is_random {
                    let share = &self.system.shares[row];
                    own.key = share.key.with(share.iterations).mixed(key_of(row)).with(0);
                    own.seeded = Share::seeded_key(share.key);
                }
                if keeps_time {
                    own.phase = versions.of_row(row).unwrap_or(force).phase(own.elapsed, &step);
                }
            }
        }
        if let Some(pose_of) = pose_of {
            let anchor = force.anchor();
            coordinates.resize(first_coordinates + self.rows.len(), Coordinates::SAME);
            self.due.iter().for_each(|row| {
                coordinates[first_coordinates + row] = Coordinates::of(&pose_of(row), anchor)
            });
            if !coordinates[first_coordinates..].iter().any(Coordinates::differ) {
                coordinates.truncate(first_coordinates);
            }
        }
        self.listed.push(Listed {
            versions,
            step,
            steps: first_step..steps.len(),
            coordinates: first_coordinates..coordinates.len(),
        });
    }

    pub fn finish(self) -> BoundForces<'a> {
        let tables = &*self.tables;
        let bind = |Listed { versions, step, steps, coordinates }| {
            BoundForce::new(
                versions,
                ForceStep { rows: &tables.steps[steps], ..step },
                &tables.coordinates[coordinates],
            )
        };
        self.listed.into_iter().map(bind).collect()
    }
}
