//! A set of objects, with what each system has seen of them and the indexes of its obstacles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::history::{History, SeenVersions, Version};
use super::members::Members;
use super::weld::Welder;
#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
use crate::base::stored::stored;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};
use crate::geometry::turn::Slerp;
use crate::sim::collision::obstacle::Obstacle;
use crate::sim::collision::obstacles::{ObstacleGroup, ObstacleGroups};
use crate::sim::collision::rays::RayIndex;
use crate::sim::event::Contact;
use crate::sim::object::{Action, Object, Placement};

/// Obstacles that have not changed for this many ticks go back into the fixed index.
const SETTLING_TICKS: u64 = 60;
/// A fixed index of more obstacles than this is not built again when one is added.
const LARGE_INDEX: usize = 64;
/// What a system's record takes, with its share of the table.
const SEEN_BYTES: usize = 96;

#[derive(Clone, Debug)]
pub struct ObjectMember {
    pub object: Object,

    history: History,
    /// The last round in which it moved, how far, and the turn that it had.
    last_travel: (u64, DVec3, DQuat),
}

impl ObjectMember {
    /// Where it was, `lag` of a tick before the end of a round.
    pub fn placement_in(&self, round: u64, lag: f64) -> Placement {
        let (last, travel, before) = self.last_travel;
        let placement = self.object.placement;
        if last != round {
            return placement;
        }
        Placement {
            offset: placement.offset - travel * lag,
            turn: Slerp::new(before, placement.turn).at(1.0 - lag),
            ..placement
        }
    }

    fn placement_at(&self, version: Version) -> &Placement {
        self.history.at(version).unwrap_or(&self.object.placement)
    }

    fn travel_since(&self, version: Version) -> DVec3 {
        self.object.placement.offset - self.placement_at(version).offset
    }
}

/// How many moves there have been.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moves {
    all: Version,
    /// Systems that have seen as many of these see obstacles travel alike.
    pub of_obstacles: u64,
}

/// The sources, each after the only system that it feeds, if there is one.
#[derive(Clone, Debug, Default)]
struct Sources(BTreeSet<(Option<Handle>, Serial)>);

impl Sources {
    /// Oldest first.
    fn feeding(&self, system: Handle) -> impl Iterator<Item = Serial> {
        let of = |only| self.0.range((only, 0)..(only, Serial::MAX)).map(|(_, serial)| *serial);
        let mut shared = of(None).peekable();
        let mut own = of(Some(system)).peekable();
        std::iter::from_fn(move || match (shared.peek(), own.peek()) {
            (Some(a), Some(b)) if b < a => own.next(),
            _ => shared.next().or_else(|| own.next()),
        })
    }
}

#[derive(Clone, Debug)]
pub struct ObjectSet {
    pub members: Members<ObjectMember>,
    sources: Sources,
    /// The moves that each system had seen at its last iteration.
    seen_by: FxHashMap<Handle, Moves>,
    moves: Moves,
    /// At the end of the last round in which it was iterated, which is where a new system starts.
    settled: Moves,
    seen: SeenVersions,
    /// The members that have moved since then.
    moved: BTreeSet<Handle>,
    welder: Welder,
    /// Obstacles that changed lately, and when. They are indexed apart, so that one that moves does
    /// not cost a new index of all the others.
    moving: BTreeMap<Handle, u64>,
    /// The last move of any obstacle that has since gone back into the fixed index.
    settled_version: Version,
    next_settling: u64,
    fixed: Option<Arc<ObstacleGroup>>,
    /// The last two results of [`Self::obstacles`], by the moves that their systems had seen.
    cached: [Option<(u64, ObstacleGroups)>; 2],
    /// From the first raycast on.
    rays: Option<Box<RayIndex>>,
    charge: Charge,
}

impl ObjectSet {
    pub fn new(budget: &Arc<Budget>) -> Self {
        let mut seen = SeenVersions::default();
        seen.add(0);
        Self {
            members: Members::default(),
            sources: Sources::default(),

            seen_by: FxHashMap::default(),
            moves: Moves::default(),
            settled: Moves::default(),
            seen,
            moved: BTreeSet::new(),
            welder: Welder::default(),
            moving: BTreeMap::new(),
            settled_version: 0,
            next_settling: 0,
            fixed: None,
            cached: [None, None],
            rays: None,
            charge: budget.charge(0),
        }
    }

    pub fn insert(&mut self, serial: Serial, handle: Handle, object: Object, round: u64) {
        if object.is_source() {
            self.sources.0.insert((object.system, serial));
        } else if self.fixed.as_ref().is_some_and(|fixed| fixed.len() > LARGE_INDEX) {
            self.moving.insert(handle, round);
            self.cached = [None, None];
        } else {
            self.drop_indexes();
        }
        let member = ObjectMember {
            object,

            history: History::default(),
            last_travel: (0, DVec3::ZERO, DQuat::IDENTITY),
        };
        self.members.insert(serial, handle, member);
        self.rays.iter_mut().for_each(|rays| rays.note_change(handle));
    }

    pub fn remove(&mut self, handle: Handle) {
        let Some((serial, member)) = self.members.remove(handle) else { return };
        self.charge.shrink(member.history.bytes());
        self.moved.remove(&handle);
        self.rays.iter_mut().for_each(|rays| rays.remove(handle));
        if member.object.is_source() {
            self.sources.0.remove(&(member.object.system, serial));
        } else if self.moving.remove(&handle).is_some() {
            self.cached = [None, None];
        } else {
            self.drop_indexes();
        }
    }

    fn drop_indexes(&mut self) {
        self.fixed = None;
        self.cached = [None, None];
    }

    /// The placement to give an obstacle that is asked to be at `placement`.
    pub fn weld(&mut self, placement: Placement) -> Placement {
        // A set that is never iterated must not grow for ever.
        if self.welder.len() > 6 * self.members.len() {
            self.welder.clear();
        }
        self.welder.weld(placement)
    }

    /// Swaps in a changed object. It `travels` to its new place during the next iteration.
    pub fn replace(&mut self, handle: Handle, object: Object, travels: bool, round: u64) {
        let Some((serial, member)) = self.members.get_mut(handle) else { return };
        let is_source = object.is_source();
        if is_source != member.object.is_source() {
            self.remove(handle);
            return self.insert(serial, handle, object, round);
        }
        let old = std::mem::replace(&mut member.object, object);
        let sets_out = travels && old.placement != member.object.placement;
        if sets_out {
            self.moves.all += 1;
            self.moves.of_obstacles += u64::from(!is_source);
            self.charge.shrink(member.history.bytes());
            member.history.push(self.moves.all, old.placement, &self.seen);
            self.charge.grow(member.history.bytes());
            self.moved.insert(handle);
        } else if !travels {
            member.history.clear();
        }
        if is_source {
            let jumps = !travels && old.placement != member.object.placement;
            member.object.strand.0 = old.strand.0 + u64::from(jumps);
            if old.system != member.object.system {
                self.sources.0.remove(&(old.system, serial));
                self.sources.0.insert((member.object.system, serial));
            }
            return;
        }
        self.cached = [None, None];
        self.rays.iter_mut().for_each(|rays| rays.note_change(handle));
        // What is changed before the first iteration is only being set up.
        let unsettled = sets_out || self.fixed.is_some() || self.moving.contains_key(&handle);
        if unsettled && self.moving.insert(handle, round).is_none() {
            self.fixed = None;
        }
    }

    /// Moves all its objects, and where they have been.
    #[cfg(feature = "lua")]
    pub fn shift(&mut self, by: DVec3) {
        for (.., member) in self.members.iter_mut() {
            member.object.placement.offset += by;
            member.history.shift(by);
        }
        self.welder.clear();
        self.rays = None;
        self.drop_indexes();
    }

    pub fn moves(&self) -> Moves {
        self.moves
    }

    /// Begins an iteration of `system`, and returns the moves that it had seen before.
    pub fn catch_up(&mut self, system: Handle) -> Moves {
        let seen = self.seen_by.entry(system).or_insert_with(|| {
            self.charge.grow(SEEN_BYTES);
            self.seen.add(self.settled.all);
            self.settled
        });
        let before = std::mem::replace(seen, self.moves);
        if before != self.moves {
            self.seen.remove(before.all);
            self.seen.add(self.moves.all);
            self.welder.clear();
        }
        before
    }

    /// The obstacles that a system meets if it had `seen` so many moves.
    pub fn obstacles(&mut self, seen: Moves) -> ObstacleGroups {
        let mut cached = self.cached.iter().flatten();
        if let Some((_, groups)) = cached.find(|(moves, _)| *moves == seen.of_obstacles) {
            return groups.clone();
        }
        let members = &self.members;
        let budget = self.charge.budget();
        let travelling = |(handle, member): (&Handle, &ObjectMember)| {
            Obstacle::moving(
                *handle,
                &member.object,
                member.travel_since(seen.all),
                member.placement_at(seen.all).turn,
            )
        };
        let groups = if seen.all < self.settled_version {
            // This system was last iterated so long ago that fixed obstacles have moved since.
            let all = ObstacleGroup::new(members.into_iter().filter_map(travelling), budget);
            ObstacleGroups { fixed: None, moving: Some(Arc::new(all)) }
        } else {
            let fixed = self.fixed.get_or_insert_with(|| {
                let unchanged = members.into_iter().filter(|(h, _)| !self.moving.contains_key(h));
                let unchanged = unchanged.filter_map(|(h, m)| {
                    Obstacle::moving(*h, &m.object, DVec3::ZERO, m.object.placement.turn)
                });
                Arc::new(ObstacleGroup::new(unchanged, budget))
            });
            let moving = self.moving.keys().filter_map(|h| travelling((h, &members[h])));
            let moving =
                (!self.moving.is_empty()).then(|| ObstacleGroup::new(moving, budget).into());
            ObstacleGroups { fixed: Some(fixed.clone()), moving }
        };
        self.cached = [Some((seen.of_obstacles, groups.clone())), self.cached[0].take()];
        groups
    }

    /// The first collider within a distance along a unit direction, as they all stand now.
    pub fn raycast(&mut self, origin: DVec3, direction: DVec3, distance: f64) -> Option<Contact> {
        let members = &self.members;
        let collider = |handle: Handle| {
            let object = &members[&handle].object;
            Obstacle::moving(handle, object, DVec3::ZERO, object.placement.turn)
                .filter(|obstacle| matches!(obstacle.action, Action::Collide { .. }))
        };
        let all = || RayIndex::new(members.into_iter().map(|(handle, _)| *handle)).into();
        let rays = self.rays.get_or_insert_with(all);
        rays.update(collider, self.charge.budget());
        rays.raycast(origin, direction, distance)
    }

    /// The enabled sources that feed a system, oldest first, each with where it was when that had
    /// `seen` so many moves.
    pub fn sources_of(
        &self,
        system: Handle,
        seen: Moves,
    ) -> impl Iterator<Item = (Handle, &Object, &Placement)> {
        let members =
            self.sources.feeding(system).filter_map(|serial| self.members.by_serial(serial));
        let enabled = members.filter(|(_, member)| member.object.enabled);
        enabled.map(move |(handle, member)| (handle, &member.object, member.placement_at(seen.all)))
    }

    pub fn has_sources(&self) -> bool {
        !self.sources.0.is_empty()
    }

    /// Ends a round in which it was iterated.
    pub fn end_round(&mut self, round: u64) {
        for handle in std::mem::take(&mut self.moved) {
            if let Some((_, member)) = self.members.get_mut(handle) {
                member.last_travel = (
                    round,
                    member.travel_since(self.settled.all),
                    member.placement_at(self.settled.all).turn,
                );
            }
        }
        // A system that comes later must not see these moves again.
        self.seen.remove(self.settled.all);
        self.seen.add(self.moves.all);
        self.settled = self.moves;
        // All at once, as each time costs a new index.
        if round >= self.next_settling {
            self.next_settling = round + SETTLING_TICKS;
            for (handle, _) in self.moving.extract_if(.., |_, last| *last + SETTLING_TICKS <= round)
            {
                self.settled_version =
                    self.settled_version.max(self.members[&handle].history.last_move());
                self.fixed = None;
                self.cached = [None, None];
            }
        }
    }

    pub fn forget(&mut self, system: Handle) {
        if let Some(seen) = self.seen_by.remove(&system) {
            self.seen.remove(seen.all);
            self.charge.shrink(SEEN_BYTES);
        }
    }
}

stored!(ObjectMember { object, history, last_travel });
stored!(Moves { all, of_obstacles } where |moves| moves.all.max(moves.of_obstacles) < 1 << 50);

#[cfg(feature = "lua")]
impl Stored for ObjectSet {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.members);
        encoder.put(&self.seen_by);
        encoder.put(&(self.moves, self.settled));
        encoder.put(&self.moved);
        encoder.put(&self.welder);
        encoder.put(&self.moving);
        encoder.put(&(self.settled_version, self.next_settling));
        encoder.put(&self.charge);
        encoder.put(&self.fixed.is_some());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut set = Self::new(&decoder.budget);
        set.members = decoder.take()?;
        set.seen_by = decoder.take()?;
        (set.moves, set.settled) = decoder.take()?;
        set.moved = decoder.take()?;
        set.welder = decoder.take()?;
        set.moving = decoder.take()?;
        (set.settled_version, set.next_settling) = decoder.take()?;
        set.charge = decoder.take()?;
        set.seen = SeenVersions::default();
        for moves in set.seen_by.values().chain([&set.settled]) {
            set.seen.add(moves.all);
        }
        let sources = set.members.iter_mut().filter(|(.., member)| member.object.is_source());
        set.sources.0 = sources.map(|(serial, _, member)| (member.object.system, serial)).collect();
        let is_sound = set.settled_version <= set.moves.all
            && set
                .moving
                .iter()
                .all(|(handle, round)| set.members.contains(*handle) && *round < 1 << 50);
        decoder.check(is_sound, "set")?;
        // Whether there is a fixed index decides where a changed obstacle goes.
        if decoder.take()? {
            set.obstacles(set.moves);
        }
        Ok(set)
    }
}
