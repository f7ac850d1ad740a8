//! A set of objects, with what each system has seen of them and an index of those that keep still.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::object::{Object, Placement};
use super::obstacle::Obstacle;
use super::obstacles::Layer;
use crate::base::handle::Handle;
use crate::base::limits::Budget;

/// An obstacle that has not changed for this many ticks goes back into the still index.
const CALM_TICKS: u64 = 120;

/// What one system has had of an object.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Where the object was at the end of that system's last iteration.
    pub from: Placement,
    /// The part of a birth that is carried over.
    pub fraction: f64,
}

#[derive(Debug)]
pub struct Member {
    pub object: Object,
    /// Where it travels from for a system that has not met it yet.
    origin: Placement,
    progress: FxHashMap<Handle, Progress>,
    /// The last tick in which it moved, and how far.
    last_travel: (u64, DVec3),
}

impl Member {
    /// The object and the system's progress with it.
    pub fn meet(&mut self, system: Handle) -> (&Object, &mut Progress) {
        let fresh = Progress { from: self.origin, fraction: 0.0 };
        (&self.object, self.progress.entry(system).or_insert(fresh))
    }

    /// How far it went in a tick, for frames between ticks.
    pub fn travel_in(&self, tick: u64) -> DVec3 {
        if self.last_travel.0 == tick { self.last_travel.1 } else { DVec3::ZERO }
    }

    fn skip_travel(&mut self) {
        self.origin = self.object.placement;
        self.progress.values_mut().for_each(|progress| progress.from = self.origin);
    }
}

#[derive(Debug, Default)]
pub struct ObjectSet {
    pub members: BTreeMap<Handle, Member>,
    pub sources: BTreeSet<Handle>,
    /// Obstacles that changed lately, and when. They are indexed anew in each iteration, so that
    /// one that moves does not cost a new index of all the others.
    restless: BTreeMap<Handle, u64>,
    still: Option<Arc<Layer>>,
    /// Members that moved, until the end of a tick in which the set is iterated.
    moved: BTreeSet<Handle>,
    iterated: bool,
}

impl ObjectSet {
    pub fn insert(&mut self, handle: Handle, object: Object) {
        if object.is_source() {
            self.sources.insert(handle);
        } else {
            self.still = None;
        }
        let member = Member {
            origin: object.placement,
            progress: FxHashMap::default(),
            last_travel: Default::default(),
            object,
        };
        self.members.insert(handle, member);
    }

    pub fn remove(&mut self, handle: Handle) {
        self.members.remove(&handle);
        self.moved.remove(&handle);
        if !self.sources.remove(&handle) && self.restless.remove(&handle).is_none() {
            self.still = None;
        }
    }

    /// Swaps in a changed object, which `travels` to its new place during the next iteration.
    pub fn replace(&mut self, handle: Handle, object: Object, travels: bool, tick: u64) {
        let Some(member) = self.members.get_mut(&handle) else { return };
        if object.is_source() != member.object.is_source() {
            self.remove(handle);
            return self.insert(handle, object);
        }
        let moved = object.placement != member.object.placement;
        member.object = object;
        if !travels {
            member.skip_travel();
        } else if moved {
            self.moved.insert(handle);
        }
        // What is changed before the first iteration is only being set up.
        let unsettled =
            moved && travels || self.still.is_some() || self.restless.contains_key(&handle);
        if unsettled && !member.object.is_source() && self.restless.insert(handle, tick).is_none() {
            self.still = None;
        }
    }

    /// The obstacles that `system` meets in this iteration: those that keep still, and the rest.
    pub fn obstacles(
        &mut self,
        system: Handle,
        budget: &Arc<Budget>,
    ) -> (Arc<Layer>, Option<Layer>) {
        self.iterated = true;
        let still = self.still.get_or_insert_with(|| {
            let calm =
                self.members.iter().filter(|(handle, _)| !self.restless.contains_key(handle));
            let obstacles =
                calm.filter_map(|(h, member)| Obstacle::new(*h, &member.object, DVec3::ZERO));
            Arc::new(Layer::new(obstacles, budget))
        });
        let restless = self.restless.keys().filter_map(|handle| {
            let (object, progress) = self.members.get_mut(handle)?.meet(system);
            let from = std::mem::replace(&mut progress.from, object.placement);
            Obstacle::new(*handle, object, object.placement.offset - from.offset)
        });
        (still.clone(), (!self.restless.is_empty()).then(|| Layer::new(restless, budget)))
    }

    pub fn end_tick(&mut self, tick: u64) {
        if !std::mem::take(&mut self.iterated) {
            return;
        }
        // A system that is made later must not see these journeys again.
        for handle in std::mem::take(&mut self.moved) {
            if let Some(member) = self.members.get_mut(&handle) {
                let from = std::mem::replace(&mut member.origin, member.object.placement);
                member.last_travel = (tick, member.origin.offset - from.offset);
            }
        }
        for (handle, _) in self.restless.extract_if(.., |_, changed| *changed + CALM_TICKS < tick) {
            self.members.entry(handle).and_modify(Member::skip_travel);
            self.still = None;
        }
    }

    pub fn forget(&mut self, system: Handle) {
        for handle in self.sources.iter().chain(self.restless.keys()) {
            self.members.entry(*handle).and_modify(|member| _ = member.progress.remove(&system));
        }
    }
}
