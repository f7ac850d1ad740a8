//! Starting an instance, and steering it.

use glam::{DQuat, Quat, Vec3};

use super::effects::{merged, text_of, unknown_effect};
use super::root::{self, EffectId, Scene};
use super::turn::Troupe;
use crate::api::TICK_RATE;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Range, Value};
use crate::data::datum::Datum;
use crate::geometry::pose::Pose;
use crate::lua::input::Announcement;
use crate::lua::runtime::outbox::InstanceId;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::{SCALES, Space, SpawnRequest, Steer};
use crate::package::script_error::ScriptError;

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
    /// Whether it stays until it is stopped, even with nothing to show.
    pub keep: bool,
}

impl Default for Start {
    fn default() -> Self {
        Self::at(Vec3::ZERO)
    }
}

impl Start {
    /// Unturned and unscaled, in world space.
    pub fn at(position: Vec3) -> Self {
        Self {
            position,
            rotation: Quat::IDENTITY,
            scale: 1.0,
            seed: None,
            space: Space::World,
            keep: false,
        }
    }
}

fn turn_of(rotation: Quat) -> Result<DQuat> {
    let wide = glam::Vec4::from(rotation).as_dvec4().try_normalize();
    wide.map(DQuat::from_vec4).ok_or_else(|| {
        Error::invalid("rotation", "a quaternion that is finite and not zero", rotation)
    })
}

impl Scene {
    /// Starts an instance, which goes when it has finished. If its top level or its `"start"`
    /// fails, that is the error.
    pub fn play(
        &mut self,
        effect: EffectId,
        Start { position, rotation, scale, seed, space, keep }: Start,
    ) -> Result<InstanceId, ScriptError> {
        let effect = *self.effects.get(&effect).ok_or_else(unknown_effect)?;
        let handle = Handle(root::unique());
        let position = Range::Any.check_vector("position", position)?.into();
        let scale = SCALES.check("scale", scale)?.into();
        let request = SpawnRequest {
            handle,
            effect,
            owner: 0,
            pose: Pose { position, turn: turn_of(rotation)?, scale },
            space,
            seed,
            keep,
        };
        self.has_newcomers = true;
        self.enter(|troupe| troupe.spawn(&self.level, request)?).map(|()| InstanceId(handle))
    }

    /// An instance, unless it has gone.
    pub fn instance(&mut self, id: InstanceId) -> Option<InstanceMut<'_>> {
        self.family.read(|roster| roster.index_of(id.0)).map(|_| InstanceMut { scene: self, id })
    }
}

/// One instance of a [`Scene`]. Should it fail in one of these calls, the later ones do nothing.
#[derive(Debug)]
pub struct InstanceMut<'a> {
    scene: &'a mut Scene,
    id: InstanceId,
}

impl InstanceMut<'_> {
    fn with<R>(&self, work: impl FnOnce(&mut Troupe, usize) -> R) -> Option<R> {
        self.scene.family.with_troupe(|mut troupe| {
            troupe.roster.index_of(self.id.0).map(|index| work(&mut troupe, index))
        })
    }

    fn steer(&mut self, command: Steer) -> Result<()> {
        self.with(|troupe, index| troupe.steer(index, command)).unwrap_or(Ok(()))
    }

    /// It travels there as time next passes, so its sources leave an even trail.
    pub fn move_to(&mut self, position: Vec3) -> Result<()> {
        let position = Range::Any.check_vector("position", position)?.into();
        self.steer(Steer::MoveTo(position, false))
    }

    /// It turns the shorter way there, likewise.
    pub fn turn_to(&mut self, rotation: Quat) -> Result<()> {
        let turn = turn_of(rotation)?;
        self.steer(Steer::TurnTo(turn, false))
    }

    /// Puts it there at once, with no trail between.
    pub fn teleport(&mut self, position: Vec3, rotation: Quat) -> Result<()> {
        let position = Range::Any.check_vector("position", position)?.into();
        let turn = turn_of(rotation)?;
        self.with(|troupe, index| {
            troupe.move_by(index, true, |pose| *pose = Pose { position, turn, ..*pose })
        });
        Ok(())
    }

    /// Sets the factor on its time, from 0 to 1,000.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        self.steer(Steer::Set(&[("speed", Value::Number(speed.into()))]))
    }

    /// Sets the factor on its births, from 0 to 1,000.
    pub fn set_density(&mut self, density: f32) -> Result<()> {
        self.steer(Steer::Set(&[("density", Value::Number(density.into()))]))
    }

    /// A hidden instance is simulated, and not drawn.
    pub fn set_visible(&mut self, is_visible: bool) {
        self.with(|troupe, index| {
            troupe.roster.get(index).0.controls.factors.is_visible = is_visible
        });
    }

    /// Has it run so much further, up to an hour, at the start of the scene's next tick.
    pub fn skip(&mut self, seconds: f64) -> Result<()> {
        let ticks = (Range::Between(0.0, 3600.0).check_wide("seconds", seconds)? * TICK_RATE)
            .round() as u64;
        self.with(|troupe, index| troupe.roster.get(index).0.controls.skipped += ticks);
        Ok(())
    }

    /// Turns off its sources and timers, so that it finishes.
    pub fn stop(&mut self) {
        self.with(|troupe, index| troupe.stop(index));
    }

    /// Takes it out at once.
    pub fn remove(self) {
        self.with(|troupe, index| troupe.roster.remove(index));
    }

    /// Its living particles.
    pub fn particle_count(&self) -> usize {
        self.with(|troupe, index| troupe.roster.particles_of(index)).unwrap_or(0)
    }

    /// The least and the greatest corner of a box round its particles, its trails and what its
    /// lights reach; `None` if it has none. What a `"draw"` handler adds is not in it, and a mesh
    /// callback makes it infinite.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        self.with(|troupe, index| troupe.roster.bounds_of(index))
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| [bounds.min, bounds.max])
    }

    /// Runs its handlers for an event whose name has a colon, such as `"game:hit"`.
    pub fn send(&mut self, name: &str, data: &[Datum]) -> Result<(), ScriptError> {
        let topic = Topic::own(name)?;
        data.iter().try_for_each(|datum| datum.check(0))?;
        self.announce(Announcement::Data(&topic, data))
    }

    fn announce(&self, announcement: Announcement) -> Result<(), ScriptError> {
        self.scene.guarded(|| {
            self.with(|troupe, index| troupe.announce(index, announcement)).unwrap_or(Ok(()))
        })
    }

    /// Changes one of its parameters. If its script has no `"param"` handler, it starts again, and
    /// that runs the top level anew.
    pub fn set_param(&mut self, name: &str, value: &Datum) -> Result<(), ScriptError> {
        let change = [(name.to_owned(), text_of(name, value)?)];
        let found = self.with(|Troupe { library, roster }, index| {
            let (instance, _) = roster.get(index);
            let effect = library.of(&instance.effect);
            let params = merged(effect.options.params.clone(), &instance.controls.params);
            (
                effect.handle(),
                effect.script.clone(),
                params,
                instance.state.has_handlers(&Topic::Param),
            )
        });
        let Some((handle, script, params, listens)) = found else { return Ok(()) };
        let variant = &self.scene.variants[&handle];
        let names: Vec<_> = variant.declared.iter().map(|param| &*param.name).collect();
        let param = variant
            .declared
            .iter()
            .find(|param| param.name == name)
            .ok_or_else(|| Error::unknown("parameter", name, &names))?;
        let value = param.read(name, &change[0].1)?;
        let effect = variant.effect;
        if listens {
            self.with(|troupe, index| {
                let params = &mut troupe.roster.get(index).0.controls.params;
                *params = merged(std::mem::take(params), &change);
            });
            return self.announce(Announcement::Param(name, &value));
        }
        let variant = self.scene.variant(effect, script, merged(params, &change))?;
        self.scene.restart(self.id, &variant)
    }
}
