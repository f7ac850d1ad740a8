//! A spawner's instances, as data.

use std::io;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::controls::{Controls, Factors};
use super::packet::Packet;
use crate::api::{Context, Crowd};
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::base::limits::Charge;
use crate::base::random::Stream;
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::lua::runtime::host::Request;
use crate::lua::runtime::interpreter::Interpreter;
use crate::lua::runtime::schedule::{Schedule, Topic};
use crate::sim::event::Callback;

/// What `Instance()` gives the script and each mod.
pub type Tables = Vec<(ModId, Callback)>;

/// All that one instance has of its own. It is swapped into a host while the instance's code runs.
pub struct State {
    pub context: Box<Context>,
    pub schedule: Schedule,
    /// Behind `math.random`, for the script and each mod.
    pub streams: Vec<Stream>,
    pub tables: Tables,
    pub request: Option<Request>,
    pub duration: Option<f64>,
    pub roster: Option<Box<Roster>>,
}

/// An instance that is in no crowd.
pub struct Solo {
    pub state: State,
    /// Its own Lua state, unless its script is pooled.
    pub interpreter: Option<Interpreter>,
    /// After so many ticks it is stopped.
    pub last_tick: u64,
    /// Whether its ticks, and whether its frames, need no Lua.
    pub ticks_natively: bool,
    pub draws_natively: bool,
    /// It has had this tick in Lua, and needs none from now on.
    pub has_ticked: bool,
}

impl Solo {
    pub fn has_finished(&self) -> bool {
        let State { context, schedule, request, roster, .. } = &self.state;
        let goes_on = || {
            schedule.timer_count() > 0
                || schedule.has_handlers(&Topic::Update)
                || context.can_give_birth()
        };
        matches!(request, Some(Request::Quit(_)))
            || context.is_drained()
                && roster.as_ref().is_none_or(|roster| roster.is_empty())
                && (context.is_stopped() || !goes_on())
    }
}

pub enum Body {
    Member { crowd: usize, slot: usize, tables: Tables },
    Solo(Box<Solo>),
}

pub struct Instance {
    pub handle: Handle,
    pub effect: Callback,
    pub owner: ModId,
    /// The spawner's tick.
    pub spawned_in: u64,
    /// It is a member of a crowd, and a tick has nothing else to do for it.
    pub is_idle: bool,
    pub is_moving: bool,
    pub body: Body,
    pub controls: Box<Controls>,
    pub _census: Arc<()>,
    pub _charge: Charge,
}

pub struct Group {
    pub effect: Callback,
    /// It is away while one of its members' handlers runs.
    pub crowd: Option<Box<Crowd>>,
    /// Each slot's instance.
    pub members: Vec<usize>,
}

/// The crowds, by a number that lasts as long as each does.
#[derive(Default)]
pub struct Crowds(pub Vec<Option<Group>>);

impl Crowds {
    #[inline]
    pub fn get(&mut self, number: usize) -> &mut Crowd {
        self.0[number]
            .as_mut()
            .and_then(|group| group.crowd.as_mut())
            .expect("a member's crowd is there")
    }

    pub fn iter(&self) -> impl Iterator<Item = &Crowd> {
        self.0.iter().flatten().filter_map(|group| group.crowd.as_deref())
    }

    /// Puts the instance with this index in one of its effect's crowds, and returns that crowd's number and the slot.
    pub fn join(
        &mut self,
        effect: &Callback,
        template: &Context,
        index: usize,
        controls: &Controls,
    ) -> Result<(usize, usize)> {
        let has_room = |group: &Option<Group>| {
            group.as_ref().is_some_and(|group| {
                group.effect == *effect
                    && group.crowd.as_ref().is_some_and(|crowd| crowd.has_room())
            })
        };
        let number = match self.0.iter().position(has_room) {
            Some(number) => number,
            None => {
                let group = Group {
                    effect: effect.clone(),
                    crowd: Some(Crowd::new(template)?.into()),
                    members: Vec::new(),
                };
                let number = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
                self.0.resize_with(self.0.len().max(number + 1), || None);
                self.0[number] = Some(group);
                number
            }
        };
        let (crowd, Controls { track, factors, .. }) = (self.get(number), controls);
        let slot = crowd.join(controls.seed, &track.coordinates(&track.ends[1]));
        crowd.set_pose(slot, track.within(&track.ends[1]), false);
        let member = crowd.member(slot);
        (member.density, member.is_stopped) = (factors.density.into(), controls.is_stopped);
        if let Some(Group { members, .. }) = &mut self.0[number] {
            members.resize(members.len().max(slot + 1), 0);
            members[slot] = index;
        }
        Ok((number, slot))
    }

    /// Lets go of those that have no member.
    pub fn drop_empty(&mut self) {
        self.0.iter_mut().for_each(|group| {
            _ = group.take_if(|group| group.crowd.as_ref().is_none_or(|crowd| crowd.is_empty()))
        });
    }
}

#[derive(Default)]
pub struct Roster {
    /// By an index that lasts as long as each does.
    pub slots: Vec<Option<Instance>>,
    free: Vec<usize>,
    /// Oldest first. The indexes of those that have gone stay until [`Self::tidy`].
    pub order: Vec<usize>,
    gone: Vec<usize>,
    indexes: FxHashMap<Handle, usize>,
    /// By effect.
    counts: FxHashMap<u64, usize>,
    pub crowds: Crowds,
    /// How many the script has spawned, and how many its mods have.
    pub spawned: [u64; 2],
    /// Events that the spawner has still to hear.
    pub mail: Vec<(Handle, Packet)>,
    /// Whether the environment of the last tick kept instances out of crowds.
    pub is_environment_local: bool,
}

impl Roster {
    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    pub fn len(&self) -> usize {
        self.indexes.len()
    }

    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        self.indexes.get(&handle).copied()
    }

    pub fn count_of(&self, effect: Handle) -> usize {
        self.counts.get(&effect.0).copied().unwrap_or(0)
    }

    /// The index that the next instance will have.
    pub fn next_index(&self) -> usize {
        self.free.last().copied().unwrap_or(self.slots.len())
    }

    pub fn insert(&mut self, instance: Instance) {
        let index = self.free.pop().unwrap_or(self.slots.len());
        self.slots.resize_with(self.slots.len().max(index + 1), || None);
        self.indexes.insert(instance.handle, index);
        *self.counts.entry(instance.effect.id()).or_default() += 1;
        self.order.push(index);
        self.slots[index] = Some(instance);
    }

    /// An instance that is known to be alive, and the crowds.
    #[inline]
    pub fn get(&mut self, index: usize) -> (&mut Instance, &mut Crowds) {
        (self.slots[index].as_mut().expect("the caller checked the handle"), &mut self.crowds)
    }

    pub fn remove(&mut self, index: usize) -> Option<Instance> {
        let instance = self.slots[index].take()?;
        if let Body::Member { crowd, slot, .. } = instance.body {
            self.crowds.get(crowd).leave(slot);
        }
        self.indexes.remove(&instance.handle);
        self.uncount(&instance.effect);
        self.gone.push(index);
        Some(instance)
    }

    /// Gives an instance another body, which may be of another effect.
    pub fn replace(&mut self, index: usize, effect: Callback, body: Body, controls: Controls) {
        *self.counts.entry(effect.id()).or_default() += 1;
        let (instance, crowds) = self.get(index);
        if let Body::Member { crowd, slot, .. } = std::mem::replace(&mut instance.body, body) {
            crowds.get(crowd).leave(slot);
        }
        (*instance.controls, instance.is_idle) = (controls, false);
        let before = std::mem::replace(&mut instance.effect, effect);
        self.uncount(&before);
    }

    fn uncount(&mut self, effect: &Callback) {
        if self
            .counts
            .get_mut(&effect.id())
            .is_some_and(|count| std::mem::replace(count, *count - 1) == 1)
        {
            self.counts.remove(&effect.id());
        }
    }

    /// Frees the indexes of those that have gone. Unless it is `thorough`, it waits until they are many.
    pub fn tidy(&mut self, thorough: bool) {
        if self.gone.len() > if thorough { 0 } else { self.len() + 64 } {
            self.order.retain(|index| self.slots[*index].is_some());
            self.free.append(&mut self.gone);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Instance> {
        self.order.iter().filter_map(|index| self.slots[*index].as_ref())
    }

    fn solos(&self) -> impl Iterator<Item = (&Instance, &State)> {
        self.iter().filter_map(|instance| {
            if let Body::Solo(solo) = &instance.body { Some((instance, &solo.state)) } else { None }
        })
    }

    /// With those of their own instances.
    pub fn particle_count(&self) -> usize {
        self.crowds
            .iter()
            .map(Crowd::total)
            .chain(self.solos().map(|(_, state)| state.particle_count()))
            .sum()
    }

    pub fn particles_of(&mut self, index: usize) -> usize {
        match self.get(index) {
            (&mut Instance { body: Body::Member { crowd, slot, .. }, .. }, crowds) => {
                crowds.get(crowd).count(slot)
            }
            (Instance { body: Body::Solo(solo), .. }, _) => solo.state.particle_count(),
        }
    }

    /// The births that their sources will give in the next tick, each at its own density.
    pub fn births_due(&self) -> f64 {
        let of_solo = |(instance, state): (&Instance, &State)| {
            let Factors { speed, density, .. } = instance.controls.factors;
            f64::from(speed.max(1.0) * density)
                * (state.context.births_due()
                    + state.roster.as_ref().map_or(0.0, |roster| roster.births_due()))
        };
        self.crowds.iter().map(Crowd::births_due).chain(self.solos().map(of_solo)).sum()
    }

    /// In the spawner's coordinates, with its own instances.
    pub fn bounds_of(&mut self, index: usize) -> Bounds {
        let (Instance { body, controls, .. }, crowds) = self.get(index);
        let own = match body {
            Body::Member { crowd, slot, .. } => crowds.get(*crowd).bounds(*slot),
            Body::Solo(solo) => {
                solo.state.roster.iter_mut().fold(solo.state.context.bounds(), |bounds, roster| {
                    bounds.union(roster.bounds())
                })
            }
        };
        let track = &controls.track;
        let poses = [&track.ends[0], &track.target]
            .map(|pose| own.transformed(&track.coordinates(pose).affine()));
        poses[0].union(poses[1])
    }

    fn bounds(&mut self) -> Bounds {
        let living: Vec<_> = self.indexes.values().copied().collect();
        living.into_iter().fold(Bounds::EMPTY, |bounds, index| bounds.union(self.bounds_of(index)))
    }

    /// Visits each instance's context, oldest first and at any depth, with the pose that leads from its coordinates to the spawner's and then through `outer`.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn for_each_context(
        &self,
        outer: &Pose,
        visit: &mut dyn FnMut(Handle, &Context, &Pose) -> io::Result<()>,
    ) -> io::Result<()> {
        for Instance { handle, body, controls, .. } in self.iter() {
            let pose = controls.track.coordinates(&controls.track.ends[1]).then(outer);
            match body {
                Body::Member { crowd, slot, .. } => {
                    let crowd =
                        self.crowds.0[*crowd].iter().filter_map(|group| group.crowd.as_ref());
                    crowd.map(|crowd| crowd.copy_member(*slot, false)).try_for_each(|copy| {
                        visit(*handle, &*copy.map_err(io::Error::other)?, &pose)
                    })?;
                }
                Body::Solo(solo) => {
                    visit(*handle, &solo.state.context, &pose)?;
                    solo.state
                        .roster
                        .iter()
                        .try_for_each(|roster| roster.for_each_context(&pose, visit))?;
                }
            }
        }
        Ok(())
    }

    /// A copy whose instances count in `census`; or the effect of one that has a Lua state, a table or a coroutine of its own.
    pub fn duplicate(&self, census: &Arc<()>) -> Result<Self, Callback> {
        let copy = |instance: &Instance| {
            let body = match &instance.body {
                Body::Member { crowd, slot, tables } if tables.is_empty() => {
                    Body::Member { crowd: *crowd, slot: *slot, tables: Vec::new() }
                }
                Body::Solo(solo)
                    if solo.interpreter.is_none()
                        && let Some(state) = solo.state.duplicate(census) =>
                {
                    Body::Solo(Solo { state, interpreter: None, ..**solo }.into())
                }
                _ => return Err(instance.effect.clone()),
            };
            Ok(Instance {
                effect: instance.effect.clone(),
                body,
                controls: instance.controls.clone(),
                _census: census.clone(),
                _charge: instance._charge.clone(),
                ..*instance
            })
        };
        let group = |Group { effect, crowd, members }: &Group| Group {
            effect: effect.clone(),
            crowd: crowd.clone(),
            members: members.clone(),
        };
        Ok(Self {
            slots: self
                .slots
                .iter()
                .map(|slot| slot.as_ref().map(copy).transpose())
                .collect::<Result<_, _>>()?,
            free: self.free.clone(),
            order: self.order.clone(),
            gone: self.gone.clone(),
            indexes: self.indexes.clone(),
            counts: self.counts.clone(),
            crowds: Crowds(self.crowds.0.iter().map(|own| own.as_ref().map(group)).collect()),
            mail: self.mail.clone(),
            ..*self
        })
    }
}

impl State {
    fn particle_count(&self) -> usize {
        self.context.particle_count()
            + self.roster.as_ref().map_or(0, |roster| roster.particle_count())
    }

    fn duplicate(&self, census: &Arc<()>) -> Option<Self> {
        if !self.tables.is_empty() || self.schedule.has_coroutines() {
            return None;
        }
        let roster = self
            .roster
            .as_ref()
            .map(|roster| roster.duplicate(census))
            .transpose()
            .ok()?
            .map(Box::new);
        Some(Self {
            context: self.context.duplicate(),
            schedule: self.schedule.clone(),
            streams: self.streams.clone(),
            tables: Vec::new(),
            roster,
            ..*self
        })
    }
}
