//! What a spawner does to its instances: starts them, moves them, changes them and talks to them.

use std::time::Instant;

use mlua::{Lua, MultiValue};

use super::body;
use super::controls::{Controls, Factors, Space, Track};
use super::library::Library;
use super::nested::Nested;
use super::roster::{Body, Instance, Roster};
use crate::api::ScopeKind;
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, ModId};
use crate::base::limits::{INSTANCES, NESTING};
use crate::base::property::{self, Properties, Range, Value};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::lua::report::{ScriptError, ScriptErrorKind};
use crate::lua::runtime::dispatch;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::persist::Kept;
use crate::lua::runtime::schedule::Topic;

pub const SCALES: Range = Range::Between(1e-6, 1e6);

pub struct SpawnRequest {
    pub handle: Handle,
    pub effect: Handle,
    pub owner: ModId,
    pub pose: Pose,
    pub space: Space,
    pub seed: Option<u64>,
}

/// Starts an instance of an effect that exists. The inner error is the instance's, which has then gone.
pub fn spawn(
    host: &Host,
    SpawnRequest { handle, effect, owner, pose, space, seed }: SpawnRequest,
) -> CallResult<Result<(), ScriptError>> {
    let nested = Nested::of(host);
    let (library, roster) = (&mut *nested.library.borrow_mut(), &mut *nested.roster());
    Error::check_limit(library.family.depth + 1, NESTING, "effects within effects")?;
    Error::check_limit(library.family.census.count() + 1, INSTANCES, "instances")?;
    roster.tidy(false);

    let (context, spawned) = (host.context.borrow(), &mut roster.spawned[usize::from(owner != 0)]);
    *spawned += 1;
    let seed = seed.unwrap_or_else(|| {
        RandomKey::new(context.seed())
            .with(u64::MAX - 1 - u64::from(owner != 0))
            .with(*spawned)
            .seed()
    });
    let (mut controls, spawned_in) = (Box::new(Controls::new(space, pose, seed)), context.ticks());
    controls.is_stopped = context.is_stopped() && !context.is_in_callback();
    drop(context);

    let Some(loaded) = library.find(effect) else {
        return Err(Error::misplaced("the effect has been removed").into());
    };
    let (token, index, started) = (loaded.token.clone(), roster.next_index(), Instant::now());
    let (index, result) = match body::build(host, loaded, roster, index, &mut controls, Kept::new())
    {
        Err(error) => (None, Err(error)),
        Ok(body) => {
            let (_census, _charge) = (
                library.family.census.0.clone(),
                host.budget().charge(size_of::<Instance>() + size_of::<Controls>() + 64),
            );
            roster.insert(Instance {
                handle,
                effect: token,
                owner,
                spawned_in,
                is_idle: false,
                is_moving: false,
                body,
                controls,
                _census,
                _charge,
            });
            (Some(index), roster.turn(index, host, library).0.start())
        }
    };
    if let Err(error) = &result {
        body::discard(host, library, roster, index, error, started.elapsed())?;
        // With that instance gone, the memory is still short through the others.
        if error.kind == ScriptErrorKind::MemoryLimit
            && !host.budget().has_room(host.options.memory_limit / 8)
        {
            return Err(host.budget().out_of_memory().into());
        }
    }
    Ok(result)
}

/// One living instance, for its spawner to change.
pub struct Steering<'a> {
    pub host: &'a Host,
    pub library: &'a mut Library,
    pub roster: &'a mut Roster,
    pub index: usize,
}

/// `None` if the handle names no instance.
pub fn steer<R>(host: &Host, handle: Handle, work: impl FnOnce(&mut Steering) -> R) -> Option<R> {
    let nested = Nested::of(host);
    let mut roster = nested.roster.borrow_mut();
    let roster = roster.as_deref_mut()?;
    let index = roster.index_of(handle)?;
    Some(work(&mut Steering { host, library: &mut nested.library.borrow_mut(), roster, index }))
}

impl Steering<'_> {
    pub fn controls(&mut self) -> &mut Controls {
        &mut self.roster.get(self.index).0.controls
    }

    /// Takes it out of its crowd, if its controls no longer let it be in one.
    fn reconsider(&mut self) -> Result<()> {
        let (instance, crowds) = self.roster.get(self.index);
        let effect = self.library.of(&instance.effect);
        instance.is_idle = false;
        match &effect.pool {
            Some(pool) if !body::can_share(pool, &instance.controls) => {
                body::separate(instance, effect, crowds)
            }
            _ => Ok(()),
        }
    }

    /// Changes where it is to be. It travels there during the next tick, unless it is to `jump`.
    pub fn move_by(&mut self, jump: bool, change: impl FnOnce(&mut Pose)) -> Result<()> {
        change(&mut self.controls().track.target);
        self.reconsider()?;
        let (Instance { body, controls, is_moving, .. }, crowds) = self.roster.get(self.index);
        let track: &mut Track = &mut controls.track;
        *is_moving = true;
        if jump {
            track.jump();
            match body {
                Body::Member { crowd, slot, .. } => {
                    crowds.get(*crowd).set_pose(*slot, track.within(&track.target), false)
                }
                Body::Solo(solo) => solo.state.context.set_pose(track.within(&track.target), false),
            }
        }
        Ok(())
    }

    pub fn get(&mut self) -> Vec<(String, Value)> {
        let Controls { mut factors, track, .. } = self.controls().clone();
        let mut values = property::read(&factors.properties());
        values.push(("position".into(), track.target.position.as_vec3().into()));
        values
    }

    pub fn set(&mut self, changes: &[(&str, Value)]) -> Result<()> {
        let mut factors = self.controls().factors;
        property::write(factors.properties(), changes)?;
        self.controls().factors = factors;
        self.reconsider()?;
        let (Factors { density, speed, .. }, outer) =
            (factors, self.host.context.borrow().density() * Nested::of(self.host).thinning.get());
        match self.roster.get(self.index) {
            (&mut Instance { body: Body::Member { crowd, slot, .. }, .. }, crowds) => {
                crowds.get(crowd).member(slot).density = density.into()
            }
            (Instance { body: Body::Solo(solo), .. }, _) => {
                solo.state.context.set_density(f64::from(density) * outer);
                // Its ticks and its spawner's are out of step, so even a frame at a tick lies between two of its own.
                if speed != 1.0 && self.library.family.draws {
                    solo.state.context.keep_previous_positions();
                }
            }
        }
        Ok(())
    }

    /// Has it run so many more ticks before its next.
    pub fn skip(&mut self, ticks: u64) -> Result<()> {
        let skipped = &mut self.controls().skipped;
        *skipped = skipped.saturating_add(ticks);
        self.reconsider()
    }

    pub fn stop(&mut self) {
        let (Instance { body, controls, .. }, crowds) = self.roster.get(self.index);
        controls.is_stopped = true;
        match body {
            Body::Member { crowd, slot, .. } => crowds.get(*crowd).member(*slot).is_stopped = true,
            Body::Solo(solo) => solo.state.context.stop(),
        }
    }

    /// Runs its handlers for a topic. If they fail, it is named and goes.
    pub fn announce(
        &mut self,
        topic: &Topic,
        arguments: impl FnOnce(&Lua, &Host) -> CallResult<MultiValue>,
    ) -> CallResult {
        let (mut turn, started) =
            (self.roster.turn(self.index, self.host, self.library).0, Instant::now());
        let result = turn.run(false, |lua, host| {
            dispatch::announce(host, lua, topic, ScopeKind::Handler, arguments(lua, host)?)
        });
        self.roster.get(self.index).0.is_idle = false;
        result.or_else(|error| {
            body::fail(self.host, self.library, self.roster, self.index, error, started.elapsed())
        })
    }
}

/// Runs the spawner's handlers for what its instances have emitted.
pub fn deliver(host: &Host, lua: &Lua) -> CallResult {
    let mail = Nested::of(host)
        .roster
        .borrow_mut()
        .as_mut()
        .map(|roster| std::mem::take(&mut roster.mail));
    for (sender, packet) in mail
        .into_iter()
        .flatten()
        .filter(|(_, packet)| host.schedule.borrow().has_handlers(&packet.topic))
    {
        let mut arguments = packet.unpack(lua)?;
        arguments.push_front(mlua::Value::Integer(sender.0 as i64));
        dispatch::emit(host, lua, &packet.topic, arguments)?;
    }
    Ok(())
}
