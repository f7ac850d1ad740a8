//! Many instances of one effect in one context. Their particles share blocks, so a small instance costs little more
//! than its particles. Each has just the particles that it would have in a context of its own, to which it can move at
//! any time.

use rustc_hash::FxHashSet;

use super::{Context, TICK_RATE};
use crate::base::error::Result;
use crate::base::handle::PAGE;
use crate::base::limits::Charge;
use crate::base::random::Stream;
use crate::draw::builder::FrameSettings;
use crate::draw::extent;
use crate::draw::members::MemberPlaces;
use crate::draw::style::Style;
use crate::frame::Frame;
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;
use crate::sim::force::Anchor;
use crate::sim::object::Object;
use crate::sim::storage::particles::clock_step;
use crate::sim::storage::shares::{SLOTS, Share, slot_at};
use crate::sim::storage::system::System;
use crate::sim::world::Play;
use crate::sim::world::environment::Surrounding;
use crate::sim::world::object_set::Moves;
use crate::sim::world::progress::SourceProgress;
use crate::sim::{CrowdMembers, Iteration, Member, Membership};

/// A crowd's clocks are put back by so many seconds, before they are too large to add with no rounding.
const LONGEST_CLOCK: f64 = 4096.0;

/// Which instances of an effect can be in a crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    Never,
    /// It has colliders, or forces with a centre, which would have to follow each instance.
    WhileUnmoved,
    Always,
}

/// When a member ends by itself.
#[derive(Clone, Copy, Debug)]
pub struct Lifespan {
    /// After so many ticks it is stopped.
    pub ticks: u64,
    /// Whether it lasts until then, even with nothing to show.
    pub has_update: bool,
}

fn suits_crowd(source: &Object) -> bool {
    let (traits, style) = (&source.template.traits, Style::of(&source.template.traits));
    let is_plain = style.is_sprite()
        && style.trail.is_none()
        && style.light.is_none()
        && style.material.shader.is_none();
    is_plain
        && source.template.kernel().is_none()
        && traits.as_ref().is_none_or(|traits| traits.emitter.is_none())
}

impl Context {
    /// For copies of it as it is now.
    pub(crate) fn sharing(&self) -> Sharing {
        let (world, mut played) = (&self.world, FxHashSet::default());
        let forces = || {
            world
                .plays
                .values()
                .filter_map(|play| world.force_sets.get(&play.forces?))
                .flat_map(|set| set.members.values())
        };
        let sets = || world.plays.values().filter_map(|play| world.object_sets.get(&play.objects?));
        let is_untouched = |system: &System| {
            system.iterations == 0
                && system.particles.blocks.is_empty()
                && system.capacity as u64 <= PAGE / 4
        };
        let can_share = !self.calls_script()
            && world.period.is_none()
            && self.assets.lights().next().is_none()
            && self.environment == [None; 2]
            && world.systems.values().all(is_untouched)
            && world.plays.values().all(|play| {
                world.systems.contains_key(&play.system)
                    && played.insert(play.system)
                    && self.dt_of(*play) == TICK_RATE.recip()
            })
            && forces().all(|member| member.force.suits_crowd())
            && sets().all(|set| set.moves() == Moves::default())
            && self.played_sources().all(|(_, _, source, _)| suits_crowd(source));
        let follows = forces().any(|member| member.force.anchor() == Anchor::Center)
            || sets().flat_map(|set| set.members.values()).any(|member| !member.object.is_source());
        match (can_share, follows) {
            (false, _) => Sharing::Never,
            (true, true) => Sharing::WhileUnmoved,
            (true, false) => Sharing::Always,
        }
    }
}

#[derive(Debug)]
pub struct Crowd {
    /// As each member starts.
    template: Box<Context>,
    context: Box<Context>,
    members: CrowdMembers,
    pub places: MemberPlaces,
    vacant: Vec<usize>,
    /// Each member's, in its own coordinates, if they have been asked for since the last tick.
    bounds: Vec<Bounds>,
    charge: Charge,
}

impl Clone for Crowd {
    fn clone(&self) -> Self {
        Self {
            template: self.template.duplicate(),
            context: self.context.duplicate(),
            members: self.members.clone(),
            places: self.places.clone(),
            vacant: self.vacant.clone(),
            bounds: Vec::new(),
            charge: self.charge.clone(),
        }
    }
}

impl Crowd {
    pub fn new(template: &Context) -> Result<Self> {
        let (charge, mut context) =
            (template.budget().reserve(size_of::<Self>())?, template.duplicate());
        context.world.systems.values_mut().for_each(|system| system.shares = Some(Box::default()));
        let progress = context
            .played_sources()
            .map(|(play, serial, ..)| ((play.system, serial), Vec::new()))
            .collect();
        let members = CrowdMembers { all: Vec::new(), progress };
        Ok(Self {
            template: template.duplicate(),
            context,
            members,
            places: MemberPlaces::new(),
            vacant: Vec::new(),
            bounds: Vec::new(),
            charge,
        })
    }

    pub fn has_room(&self) -> bool {
        self.members.all.len() - self.vacant.len() < SLOTS
    }

    pub fn is_empty(&self) -> bool {
        self.members.all.len() == self.vacant.len()
    }

    /// Adds a member whose coordinates are shifted and scaled by `coordinates`, and returns its slot.
    pub fn join(&mut self, seed: u64, coordinates: &Pose) -> usize {
        let (world, all) = (&mut self.context.world, &mut self.members.all);
        let slot = self.vacant.pop().unwrap_or_else(|| {
            let systems = world.systems.len() * (size_of::<Share>() + size_of::<Stream>());
            self.charge.grow(
                size_of::<Member>()
                    + systems
                    + self.members.progress.len() * size_of::<SourceProgress>(),
            );
            all.push(Member::default());
            all.len() - 1
        });
        all[slot] =
            Member { membership: Membership::Joining, seed, density: 1.0, ..Member::default() };
        for progress in self.members.progress.values_mut() {
            progress.resize(all.len(), SourceProgress::default());
            progress[slot] = SourceProgress::default();
        }
        world.reset_shares(slot, seed);
        self.places.set(slot, coordinates.position.as_vec3(), coordinates.scale as f32);
        self.bounds.clear();
        slot
    }

    pub fn leave(&mut self, slot: usize) {
        self.context.world.systems.values_mut().for_each(|system| system.clear_share(slot));
        (self.members.all[slot], self.places.is_shown[slot]) = (Member::default(), true);
        self.vacant.push(slot);
    }

    pub fn member(&mut self, slot: usize) -> &mut Member {
        &mut self.members.all[slot]
    }

    /// As [`Context::set_pose`].
    pub fn set_pose(&mut self, slot: usize, pose: Pose, travel: bool) {
        let poses = &mut self.members.all[slot].poses;
        if poses.is_some() || pose != Pose::IDENTITY {
            let poses = poses.get_or_insert_with(|| Box::new([Pose::IDENTITY; 2]));
            **poses = [if travel { poses[1] } else { pose }, pose];
        }
    }

    fn shares(&self, slot: usize) -> impl Iterator<Item = &Share> {
        self.context
            .world
            .systems
            .values()
            .filter_map(move |system| Some(&system.shares.as_ref()?.all[slot]))
    }

    pub fn count(&self, slot: usize) -> usize {
        self.shares(slot).map(|share| share.count).sum()
    }

    pub fn total(&self) -> usize {
        self.context.particle_count()
    }

    /// A copy of a member, as a context of its own. `is_in_tick` says that its pose has still to be travelled to.
    pub fn copy_member(&self, slot: usize, is_in_tick: bool) -> Result<Box<Context>> {
        let (template, member, mut own) =
            (&self.template, &self.members.all[slot], self.template.duplicate());
        let poses = member.poses.as_deref().copied().unwrap_or([Pose::IDENTITY; 2]);
        own.reseed(member.seed);
        own.set_pose(poses[usize::from(!is_in_tick)], false);
        (own.stopped, own.world.tick, own.world.density) =
            (member.is_stopped, member.ticks, member.density * self.context.density());
        let step = clock_step(TICK_RATE.recip());
        for play in template.world.plays.values().filter(|_| member.ticks > 0) {
            let Some(system) = own.world.systems.get_mut(&play.system) else { continue };
            system.take_share(
                &self.context.world.systems[&play.system],
                slot,
                member.ticks as f64 * step,
            );
            (system.iterations, system.last_tick) =
                (member.ticks, Some((member.ticks, system.particles.clock - step)));
            play.forces
                .and_then(|set| own.world.force_sets.get_mut(&set))
                .into_iter()
                .for_each(|set| set.skip(play.system, member.elapsed));
        }
        for (play, serial, ..) in template.played_sources() {
            let progress = self
                .members
                .progress
                .get(&(play.system, serial))
                .map(|all| all[slot])
                .unwrap_or_default();
            play.objects
                .and_then(|set| own.world.object_sets.get_mut(&set))
                .map_or(Ok(()), |set| set.set_progress(play.system, serial, progress))?;
        }
        if is_in_tick {
            own.set_pose(poses[1], true);
            own.begin_tick();
        }
        Ok(own)
    }

    /// Takes all its members through a tick, and returns the slots of those that have nothing left to show, or that have outgrown it.
    pub fn tick(
        &mut self,
        outer: &[Surrounding],
        density: f64,
        lifespan: Lifespan,
    ) -> Result<Vec<usize>> {
        self.bounds.clear();
        self.context.surround(outer, || [Pose::IDENTITY; 2]);
        self.context.set_density(density);
        self.context.begin_tick();
        let (time, members) = (self.context.time(), &mut self.members);
        let result = self.context.for_each_play(|context, Play { system, forces, objects, .. }| {
            context
                .world
                .systems
                .entry(system)
                .and_modify(|system| system.put_back_clock(LONGEST_CLOCK));
            let job =
                Iteration { system, forces, objects, dt: TICK_RATE.recip(), time, sources: true };
            job.run(&mut context.world, Some(members), &mut |_, _| None, &mut Vec::new())
        });
        self.context.end_tick();
        for system in self.context.world.systems.values_mut().filter(|_| result.is_err()) {
            system.shares.iter_mut().for_each(|shares| shares.recount(&system.particles.blocks));
        }
        let (mut counts, mut most_born) = ([0; SLOTS], [0; SLOTS]);
        for shares in
            self.context.world.systems.values().filter_map(|system| system.shares.as_ref())
        {
            for (slot, share) in shares.all.iter().enumerate().take(SLOTS) {
                (counts[slot], most_born[slot]) =
                    (counts[slot] + share.count, share.born.max(most_born[slot]));
            }
        }
        let mut ended = Vec::new();
        for slot in 0..self.members.all.len() {
            let member = &mut self.members.all[slot];
            if member.membership == Membership::Running {
                (member.ticks, member.elapsed) =
                    (member.ticks + 1, member.elapsed + TICK_RATE.recip());
                member.is_stopped |= member.ticks >= lifespan.ticks;
                if most_born[slot] > PAGE / 2
                    || counts[slot] == 0 && self.has_finished(slot, lifespan)
                {
                    ended.push(slot);
                }
            }
        }
        result.map(|()| ended)
    }

    /// Each source, with how far a member has got with it.
    fn sources(&self, slot: usize) -> impl Iterator<Item = (&Object, SourceProgress)> {
        self.context.played_sources().filter_map(move |(play, serial, source, _)| {
            Some((source, self.members.progress.get(&(play.system, serial))?[slot]))
        })
    }

    pub fn has_finished(&self, slot: usize, lifespan: Lifespan) -> bool {
        let has_more = || {
            self.sources(slot).any(|(source, progress)| {
                source.timeline.has_more(source.birth_rate(), progress.clock)
            })
        };
        self.count(slot) == 0
            && (self.members.all[slot].is_stopped || !lifespan.has_update && !has_more())
    }

    /// As [`Context::births_due`], with each member's own density.
    pub fn births_due(&self) -> f64 {
        let members =
            self.members.all.iter().enumerate().filter(|(_, member)| {
                member.membership != Membership::Vacant && !member.is_stopped
            });
        members
            .map(|(slot, member)| {
                member.density
                    * self
                        .sources(slot)
                        .map(|(source, progress)| progress.due(source, TICK_RATE.recip()))
                        .sum::<f64>()
            })
            .sum()
    }

    /// In its own coordinates.
    pub fn bounds(&mut self, slot: usize) -> Bounds {
        if self.bounds.is_empty() {
            self.bounds.resize(SLOTS, Bounds::EMPTY);
            for system in self.context.world.systems.values() {
                extent::for_each_box(system, self.context.world.tick, |block, lane, own| {
                    let bounds = &mut self.bounds[slot_at(&block.ids, lane)];
                    *bounds = bounds.union(own);
                });
            }
        }
        self.bounds[slot]
    }

    pub fn record(&mut self, frame: &mut Frame, settings: FrameSettings) -> Result<()> {
        self.context.record_plays(frame, settings, Some(&self.places))
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        let has_idle_curve =
            self.context.played_sources().any(|(_, _, source, _)| source.template.has_idle_curve());
        self.context.warn_of_idle_curve(has_idle_curve);
        self.context
            .warn_of_lost(self.context.world.systems.values().any(|system| system.lost > 0));
        self.context.take_warnings()
    }
}
