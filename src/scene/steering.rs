//! Starting an instance, and steering it.

use glam::{DQuat, Quat, Vec3};
use mlua::MultiValue;

use super::effects::{text_of, unknown_effect};
use super::root::{self, EffectId, Scene};
use crate::api::TICK_RATE;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Range, Value};
use crate::geometry::pose::Pose;
use crate::lua::instances::controls::Space;
use crate::lua::instances::library::LoadedEffect;
use crate::lua::instances::roster::Body;
use crate::lua::instances::spawn::{self, SpawnRequest, Steering};
use crate::lua::report::ScriptError;
use crate::lua::runtime::datum::Datum;
use crate::lua::runtime::outbox::InstanceId;
use crate::lua::runtime::schedule::Topic;

/// Where and how an instance starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Start {
    /// In the game's world.
    pub position: Vec3,
    /// Of its objects and forces, or with [`Space::Local`] of everything.
    pub rotation: Quat,
    /// One factor on its coordinates.
    pub scale: f32,
    /// With none, each instance has another.
    pub seed: Option<u64>,
    /// What moves with it.
    pub space: Space,
}

impl Default for Start {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Start {
    /// Unturned and unscaled, in world space.
    pub fn at(position: Vec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: 1.0, seed: None, space: Space::World }
    }
}

fn turn_of(rotation: Quat) -> Result<DQuat> {
    let wide = glam::Vec4::from(rotation).as_dvec4().try_normalize();
    wide.map(DQuat::from_vec4).ok_or_else(|| {
        Error::invalid("rotation", "a quaternion that is finite and not zero", rotation)
    })
}

impl Scene {
    /// Starts an instance, which goes when it has finished. If its top level or its `"start"` fails, that is the error.
    pub fn play(
        &mut self,
        effect: EffectId,
        Start { position, rotation, scale, seed, space }: Start,
    ) -> Result<InstanceId, ScriptError> {
        let (effect, handle) =
            (*self.effects.get(&effect).ok_or_else(unknown_effect)?, Handle(root::unique()));
        let (position, scale) = (
            Range::Any.check_vector("position", position)?.into(),
            spawn::SCALES.check("scale", scale)?.into(),
        );
        let request = SpawnRequest {
            handle,
            effect,
            owner: 0,
            pose: Pose { position, turn: turn_of(rotation)?, scale },
            space,
            seed,
        };
        self.enter(|_, host| spawn::spawn(host, request))?.map(|()| InstanceId(handle))
    }

    /// An instance, unless it has gone.
    pub fn instance(&mut self, id: InstanceId) -> Option<InstanceMut<'_>> {
        self.nested().read(|roster| roster.index_of(id.0)).map(|_| InstanceMut { scene: self, id })
    }
}

/// One instance of a [`Scene`]. Should it fail in one of these calls, the later ones do nothing.
#[derive(Debug)]
pub struct InstanceMut<'a> {
    scene: &'a mut Scene,
    id: InstanceId,
}

impl InstanceMut<'_> {
    fn steer<R>(&self, work: impl FnOnce(&mut Steering) -> R) -> Option<R> {
        spawn::steer(&self.scene.root.host, self.id.0, work)
    }

    fn change(&mut self, work: impl FnOnce(&mut Steering) -> Result<()>) -> Result<()> {
        self.steer(work).unwrap_or(Ok(()))
    }

    /// It travels there as time next passes, so its sources leave an even trail.
    pub fn move_to(&mut self, position: Vec3) -> Result<()> {
        let position = Range::Any.check_vector("position", position)?.into();
        self.change(|instance| instance.move_by(false, |pose| pose.position = position))
    }

    /// It turns the shorter way there, likewise.
    pub fn turn_to(&mut self, rotation: Quat) -> Result<()> {
        let turn = turn_of(rotation)?;
        self.change(|instance| instance.move_by(false, |pose| pose.turn = turn))
    }

    /// Puts it there at once, with no trail between.
    pub fn teleport(&mut self, position: Vec3, rotation: Quat) -> Result<()> {
        let (position, turn) =
            (Range::Any.check_vector("position", position)?.into(), turn_of(rotation)?);
        self.change(|instance| {
            instance.move_by(true, |pose| *pose = Pose { position, turn, ..*pose })
        })
    }

    /// Sets the factor on its time, from 0 to 1,000.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        self.change(|instance| instance.set(&[("speed", Value::Number(speed.into()))]))
    }

    /// Sets the factor on its births, from 0 to 1,000.
    pub fn set_density(&mut self, density: f32) -> Result<()> {
        self.change(|instance| instance.set(&[("density", Value::Number(density.into()))]))
    }

    /// A hidden instance is simulated, and not drawn.
    pub fn set_visible(&mut self, is_visible: bool) {
        self.steer(|instance| instance.controls().factors.is_visible = is_visible);
    }

    /// Has it run so much further, up to an hour, at the start of the scene's next tick.
    pub fn skip(&mut self, seconds: f64) -> Result<()> {
        let ticks = (Range::Between(0.0, 3600.0).check_wide("seconds", seconds)? * TICK_RATE)
            .round() as u64;
        self.change(|instance| instance.skip(ticks))
    }

    /// Turns off its sources and timers, so that it finishes.
    pub fn stop(&mut self) {
        self.steer(|instance| instance.stop());
    }

    /// Takes it out at once.
    pub fn remove(self) {
        self.steer(|instance| instance.roster.remove(instance.index));
    }

    /// Its living particles.
    pub fn particle_count(&self) -> usize {
        self.steer(|instance| instance.roster.particles_of(instance.index)).unwrap_or(0)
    }

    /// The least and the greatest corner of a box round its particles, its trails and what its lights reach; `None` if it has
    /// none. What a `"draw"` handler adds is not in it, and a mesh callback makes it infinite.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        self.steer(|instance| instance.roster.bounds_of(instance.index))
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| [bounds.min, bounds.max])
    }

    /// Runs its handlers for an event whose name has a colon, such as `"game:hit"`.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        let topic = Topic::own(name)?;
        data.iter().try_for_each(|datum| datum.check(0))?;
        self.announce(&topic, |lua| data.iter().map(|datum| datum.to_lua(lua)).collect())
    }

    fn announce(
        &self,
        topic: &Topic,
        arguments: impl FnOnce(&mlua::Lua) -> mlua::Result<MultiValue>,
    ) -> Result<(), ScriptError> {
        self.scene.enter(|_, _| {
            self.steer(|instance| instance.announce(topic, |lua, _| Ok(arguments(lua)?)))
                .unwrap_or(Ok(()))
        })
    }

    /// Changes one of its parameters. If its script has no `"param"` handler, it starts again, and that runs the top level anew.
    pub fn set_param(&mut self, name: &str, value: &Datum) -> Result<(), ScriptError> {
        let found = self.steer(|Steering { library, roster, index, .. }| {
            let (instance, _) = roster.get(*index);
            let effect = library.of(&instance.effect);
            let listens = match &instance.body {
                Body::Solo(solo) => solo.state.schedule.has_handlers(&Topic::Param),
                Body::Member { .. } => effect.pool.iter().any(|pool| {
                    pool.interpreter.host.schedule.borrow().has_handlers(&Topic::Param)
                }),
            };
            (effect.handle(), effect.script.clone(), effect.options.params.clone(), listens)
        });
        let (Some((handle, script, mut params, listens)), text) = (found, text_of(name, value)?)
        else {
            return Ok(());
        };
        let variant = &self.scene.variants[&handle];
        let names: Vec<_> = variant.declared.iter().map(|param| &*param.name).collect();
        let param = variant
            .declared
            .iter()
            .find(|param| param.name == name)
            .ok_or_else(|| Error::unknown("parameter", name, &names))?;
        let (value, effect) = (param.read(name, &text)?, variant.effect);
        if listens {
            return self.announce(&Topic::Param, |lua| lua.pack_multi((name, value.to_lua(lua)?)));
        }
        params.retain(|(known, _)| known != name);
        params.push((name.into(), text));
        params.sort();
        let library = self.scene.nested().library.borrow();
        let is_alike = |known: &&LoadedEffect| {
            known.options.params == params
                && known.script.is_same(&script)
                && self.scene.variants.get(&known.handle()).is_some_and(|own| own.effect == effect)
        };
        let known = library.effects.values().find(is_alike).map(|known| known.token.clone());
        drop(library);
        let variant = known.map_or_else(|| self.scene.add_variant(effect, script, params), Ok)?;
        self.scene.restart(self.id, &variant)
    }
}
