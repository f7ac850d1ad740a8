//! Binds the forces of an iteration to its step, and to what each of its rows has of its own.

use std::cell::RefCell;
use std::ops::Range;

use glam::DVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::handle::{Handle, ModId};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::force::variants::Versions;
use crate::sim::force::{Anchor, BoundForce, Coordinates, ForceStep};
use crate::sim::kernel::KernelTime;
use crate::sim::storage::frames::Frames;
use crate::sim::storage::rows::{Row, RowSet, RowStep};
use crate::sim::storage::system::Share;
use crate::sim::world::Entity;
use crate::sim::world::environment::{ALL_INSTANCES, OuterForce, Surrounding};
use crate::sim::world::force_set::{Clocks, ForceSet};
use crate::sim::world::keys::KeyTree;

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

/// What a world keeps for the forces of all its sets.
pub struct ForceLedger<'a> {
    pub clocks: &'a mut Clocks,
    pub entities: &'a FxHashMap<Handle, (Entity, ModId)>,
    pub keys: &'a KeyTree,
}

pub struct Binder<'a, 'w> {
    /// The system or the gas that they act on. A gas has no shares, and meets no force that is random.
    target: Handle,
    shares: &'w [Share],
    rows: &'w [Row],
    due: RowSet,
    tables: &'a mut Tables,
    listed: SmallVec<[Listed<'a>; 6]>,
}

impl<'a, 'w> Binder<'a, 'w> {
    pub fn new(
        (target, shares): (Handle, &'w [Share]),
        rows: &'w [Row],
        due: RowSet,
        tables: &'a mut Tables,
    ) -> Self {
        Self { target, shares, rows, due, tables, listed: SmallVec::new() }
    }

    /// Prepares and adds a set's forces, which follow the rows' `poses`.
    pub fn add_set(
        &mut self,
        set: &'a mut ForceSet,
        step: ForceStep<'a>,
        ForceLedger { clocks, entities, keys }: ForceLedger,
        poses: &Frames,
    ) {
        let Self { target, rows, .. } = *self;
        for (serial, handle, member) in set.acting_on(target) {
            member.force.prepare(&step);
            member.variants.prepare(&step);
            let member = &*member;
            let is_wanted = |(force, system)| {
                entities.contains_key(&force)
                    && (system == ALL_INSTANCES || entities.contains_key(&system))
            };
            let mut clocks = member
                .force
                .keeps_time()
                .then(|| clocks.of((handle, target), rows.len(), is_wanted));
            let step_of = |row: usize| RowStep {
                elapsed: clocks.as_mut().map_or(0.0, |clocks| {
                    let elapsed = clocks[row];
                    if member.versions().of_row(row).is_some() {
                        clocks[row] += step.seconds;
                    }
                    elapsed
                }),
                time: rows[row].time() as f32,
                origin: poses.pose(row).position.as_vec3(),
                ..RowStep::default()
            };
            let follows = member.force.anchor() == Anchor::Center && poses.displaced.any();
            let pose_of: &dyn Fn(usize) -> Pose = &|row| *poses.pose(row);
            self.add(
                member.versions(),
                ForceStep { serial, ..step },
                |row| keys.key(rows[row].seed, member.branch),
                step_of,
                follows.then_some(pose_of),
            );
        }
    }

    /// Adds the forces of some environments, or the copies that [`prepare_anew`] has made of them. Returns
    /// whether there are any.
    pub fn add_surroundings(
        &mut self,
        surroundings: &'a [Surrounding],
        prepared: &'a [Vec<OuterForce>],
        step: ForceStep<'a>,
        placements: &Frames,
    ) -> bool {
        let before = self.listed.len();
        for (index, Surrounding { environment, poses, mask }) in surroundings.iter().enumerate() {
            let all = prepared.get(index).unwrap_or(&environment.forces);
            for &OuterForce { ref force, key, serial, elapsed, .. } in
                all.iter().filter(|outer| outer.mask & mask != 0)
            {
                // Kept apart from the serial numbers of the instance's own forces.
                let step = ForceStep {
                    serial: !serial,
                    period: environment.period,
                    inputs: &environment.inputs,
                    airs: &environment.airs,
                    ..step
                };
                let shift = if force.anchor() == Anchor::Space {
                    environment.field_origin
                } else {
                    DVec3::ZERO
                };
                let outer = Pose { position: poses[1].point(shift), ..poses[1] };
                let pose_of = |row| outer.then(placements.pose(row));
                self.add(
                    Versions::only(&**force),
                    step,
                    |_| key,
                    |_| RowStep { elapsed, ..RowStep::default() },
                    Some(&pose_of),
                );
            }
        }
        self.listed.len() > before
    }

    /// Adds a force that has been prepared. For each row, `key_of` gives the force's key, `step_of`
    /// its times and origin, and `pose_of` leads from the force's coordinates to a row's.
    fn add(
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
                if is_random && let Some(share) = self.shares.get(row) {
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

/// Copies of the environments' forces, if they were prepared for a step of another length.
pub fn prepare_anew(surroundings: &[Surrounding], step: &ForceStep) -> Vec<Vec<OuterForce>> {
    if surroundings.iter().all(|outer| outer.environment.time.dt == step.seconds) {
        return Vec::new();
    }
    let copy = |Surrounding { environment, .. }: &Surrounding| {
        let KernelTime { time, origin, .. } = environment.time;
        let mut forces = environment.forces.clone();
        forces.iter_mut().for_each(|outer| {
            outer.force.prepare(&ForceStep { time, origin, is_by_row: false, ..*step })
        });
        forces
    };
    surroundings.iter().map(copy).collect()
}
