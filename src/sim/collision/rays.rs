//! The colliders that rays meet, in an index that takes changes one at a time.
//!
//! It is a stack of indexes, each under half the size of the one before. A collider that changes
//! goes into a new one on top, which takes in those that are not much larger. So each is indexed
//! anew only a few times.

use std::collections::BTreeSet;
use std::sync::Arc;

use dps_common::budget::Budget;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::index::{Hit, ObstacleIndex};
use super::obstacle::{Obstacle, Segment};
use crate::base::handle::Handle;
use crate::sim::event::Contact;

#[derive(Clone, Debug)]
pub struct RayIndex {
    levels: Vec<Arc<ObstacleIndex>>,
    /// The level that has each collider as it stands now. Those below may have it as it stood.
    level_of: FxHashMap<Handle, usize>,
    changed: BTreeSet<Handle>,
}

impl RayIndex {
    pub fn new(objects: impl Iterator<Item = Handle>) -> Self {
        Self { levels: Vec::new(), level_of: FxHashMap::default(), changed: objects.collect() }
    }

    /// For an object that is new, too.
    pub fn note_change(&mut self, object: Handle) {
        self.level_of.remove(&object);
        self.changed.insert(object);
    }

    pub fn remove(&mut self, object: Handle) {
        self.level_of.remove(&object);
        self.changed.remove(&object);
    }

    /// Takes in the changes. `collider` gives an object as it stands, if it is one.
    pub fn update(&mut self, collider: impl Fn(Handle) -> Option<Obstacle>, budget: &Arc<Budget>) {
        let indexed: usize = self.levels.iter().map(|level| level.obstacles.len()).sum();
        let is_mostly_stale = indexed > 2 * self.level_of.len();
        let mut fresh: Vec<_> =
            std::mem::take(&mut self.changed).into_iter().filter_map(collider).collect();
        while let Some(top) =
            self.levels.pop_if(|top| is_mostly_stale || top.obstacles.len() <= 2 * fresh.len())
        {
            let level = self.levels.len();
            fresh.extend(top.obstacles.iter().filter(|each| self.is_in(each, level)).cloned());
        }
        if !fresh.is_empty() {
            let level = self.levels.len();
            self.level_of.extend(fresh.iter().map(|obstacle| (obstacle.handle, level)));
            self.levels.push(Arc::new(ObstacleIndex::new(fresh, budget)));
        }
    }

    fn is_in(&self, obstacle: &Obstacle, level: usize) -> bool {
        self.level_of.get(&obstacle.handle) == Some(&level)
    }

    /// The first collider within a distance along a unit direction.
    pub fn raycast(&self, origin: DVec3, direction: DVec3, distance: f64) -> Option<Contact> {
        // In stretches that grow, as a test's rounding grows with the length of its path.
        let mut stretch = 0.0..distance.min(16.0);
        while !stretch.is_empty() {
            let [from, to] = [stretch.start, stretch.end].map(|along| origin + direction * along);
            let path = Segment::whole(from, to, 1.0);
            let mut first = None;
            for (level, index) in self.levels.iter().enumerate() {
                index.find_earlier_hit(&path, &mut first, |obstacle| self.is_in(obstacle, level));
            }
            if let Some(Hit { obstacle, crossing }) = first {
                return Some(Contact {
                    position: from.lerp(to, crossing.t.max(0.0)).as_vec3(),
                    normal: crossing.normal.as_vec3(),
                    speed: 0.0,
                    object: obstacle.handle,
                });
            }
            stretch = stretch.end..distance.min(16.0 * stretch.end);
        }
        None
    }
}
