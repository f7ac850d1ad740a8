//! Starting an instance, and steering it.

use glam::{DQuat, Quat, Vec3, Vec4};

use super::controls::Controls;
use super::effects::{merged, text_of, unknown_effect};
use super::root::{self, EffectId, Scene};
use super::roster::Roster;
use super::turn::Troupe;
use crate::api::{Context, ParticleSlices, TICK_RATE};
use crate::base::error::{Error, Result};
use crate::base::handle::{Handle, InstanceId};
use crate::base::property::{Properties, Range, Value, check_color};
use crate::data::datum::Datum;
use crate::geometry::pose::Pose;
use crate::lua::input::Announcement;
use crate::lua::runtime::schedule::Topic;
use crate::lua::runtime::spawner::{Factors, SCALES, Space, SpawnRequest, Steer};
use crate::package::script_error::ScriptError;
use crate::sim::skin::Skin;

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
    /// See [`InstanceMut::set_tint`].
    pub tint: Vec4,
    /// See [`InstanceMut::set_priority`].
    pub priority: f32,
    /// See [`InstanceMut::set_mask`].
    pub mask: u32,
    /// See [`InstanceMut::set_group`].
    pub group: u8,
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
            tint: Vec4::ONE,
            priority: 0.0,
            mask: u32::MAX,
            group: 0,
        }
    }
}

fn check_group(group: u8) -> Result<()> {
    if u32::from(group) >= u32::BITS {
        return Err(Error::invalid("group", "a number from 0 to 31", group));
    }
    Ok(())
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
    pub fn play(&mut self, effect: EffectId, start: Start) -> Result<InstanceId, ScriptError> {
        self.play_with_inputs(effect, start, &[])
    }

    /// As [`Self::play`], with values for some of its inputs, which it has from its very start.
    pub fn play_with_inputs(
        &mut self,
        effect: EffectId,
        start: Start,
        inputs: &[(&str, Value)],
    ) -> Result<InstanceId, ScriptError> {
        let Start { position, rotation, scale, seed, space, keep, tint, priority, mask, group } =
            start;
        check_group(group)?;
        let mut factors = Factors { tint, priority, mask, ..Factors::default() };
        factors.validate()?;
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
            factors,
            inputs: inputs.iter().map(|(name, value)| ((*name).into(), *value)).collect(),
        };
        self.has_newcomers = true;
        self.enter(|troupe| troupe.spawn(&self.level, request)?)?;
        let id = InstanceId(handle);
        self.instance(id).map_or(Ok(()), |mut instance| instance.set_group(group))?;
        Ok(id)
    }

    /// An instance, unless it has gone.
    #[inline]
    pub fn instance(&mut self, id: InstanceId) -> Option<InstanceMut<'_>> {
        let index = self.family.roster.get_mut().as_ref()?.index_of(id.0)?;
        Some(InstanceMut { scene: self, id, index })
    }
}

/// One instance of a [`Scene`]. Should it fail in one of these calls, the later ones do nothing.
#[derive(Debug)]
pub struct InstanceMut<'a> {
    scene: &'a mut Scene,
    id: InstanceId,
    /// In its roster, for as long as it is alive.
    index: usize,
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

    fn set(&mut self, name: &str, value: Value) -> Result<()> {
        self.steer(Steer::Set(&[(name, value)], &[]))
    }

    /// Its controls, its context and its row, by the shortest way.
    #[inline]
    fn parts(&mut self) -> Option<(&mut Controls, &mut Context, usize)> {
        let Roster { slots, stores, .. } = self.scene.family.roster.get_mut().as_deref_mut()?;
        let instance = slots[self.index].as_mut().filter(|own| own.handle == self.id.0)?;
        Some((&mut instance.controls, &mut stores[instance.store].context, instance.row))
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
        self.set("speed", Value::Number(speed.into()))
    }

    /// Sets the factor on its births, from 0 to 1,000.
    pub fn set_density(&mut self, density: f32) -> Result<()> {
        self.set("density", Value::Number(density.into()))
    }

    /// Changes one of the inputs that its script has declared with `dps.Input`: to an `f64`, a `Vec3`,
    /// or a colour as a `Vec4`. It is cheap enough for every instance in every frame.
    #[inline]
    pub fn set_input(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        self.parts().map_or(Ok(()), |(_, context, row)| context.set_input(row, name, value.into()))
    }

    /// Sets the colour that multiplies all that it draws, and its lights.
    pub fn set_tint(&mut self, tint: Vec4) -> Result<()> {
        let tint = check_color("tint", tint)?;
        self.parts().into_iter().for_each(|(controls, ..)| controls.factors.tint = tint);
        Ok(())
    }

    /// Under a [budget](Scene::set_particle_budget), the births of lower priorities thin first. It
    /// starts as 0.
    pub fn set_priority(&mut self, priority: f32) -> Result<()> {
        self.set("priority", Value::Number(priority.into()))
    }

    /// It meets a force or a collider of the scene only if that one's `"mask"` shares a bit with this.
    /// All bits start set.
    pub fn set_mask(&mut self, mask: u32) {
        _ = self.set("mask", Value::Number(mask.into()));
    }

    /// Puts it in a group from 0 to 31, for [`Scene::record_groups`]. It starts in group 0.
    pub fn set_group(&mut self, group: u8) -> Result<()> {
        check_group(group)?;
        self.parts().into_iter().for_each(|(controls, ..)| controls.group = group);
        Ok(())
    }

    /// Has a source give birth on the game's own mesh, in place of its shape. The script names that
    /// source with `dps.Name`. The vertices move and turn with the instance, and each triangle faces
    /// the side from which its corners run anticlockwise. Births are shared among the triangles by the
    /// areas that they have now.
    pub fn set_mesh(
        &mut self,
        source: &str,
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<()> {
        let skin = Skin::new(vertices, triangles, self.scene.level.budget())?;
        self.with(|troupe, index| troupe.set_skin(index, source, skin)).unwrap_or(Ok(()))
    }

    /// Gives that mesh as many new vertices. They travel there as time next passes, and with the
    /// source's `inherit`, births take the velocity of the surface.
    pub fn set_vertices(&mut self, source: &str, vertices: &[Vec3]) -> Result<()> {
        let Some((controls, context, row)) = self.parts() else { return Ok(()) };
        let Some((_, handle)) = controls.skinned.iter().find(|(name, _)| name == source) else {
            let known: Vec<_> = controls.skinned.iter().map(|(name, _)| &**name).collect();
            return Err(Error::unknown("source with a mesh", source, &known));
        };
        context.skin_mut(row, *handle)?.move_to(vertices)
    }

    /// Fills `slices` with the particles of the system that its script has given a name with
    /// `dps.Name`. With no name, they are all its particles, and those of the instances that it has
    /// spawned.
    pub fn read_particles(&self, system: Option<&str>, slices: &mut ParticleSlices) -> Result<()> {
        slices.clear();
        let read = |troupe: &mut Troupe, index| {
            let only = system.map(|name| troupe.find_named(index, name)).transpose()?;
            let (instance, context) = troupe.roster.get(index);
            let track = &instance.controls.track;
            let pose = track.coordinates(&track.ends[1]);
            context.read_particles(instance.row, only, &pose, slices)?;
            let Some(children) = instance.children.as_ref().filter(|_| only.is_none()) else {
                return Ok(());
            };
            children.walk(&pose, &mut |child, context, pose| {
                context.read_particles(child.row, None, pose, slices)
            })
        };
        self.with(read).unwrap_or(Ok(()))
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

    /// Its position, rotation and scale, as it was last told to have them.
    pub fn placement(&self) -> (Vec3, Quat, f32) {
        let pose = self.with(|troupe, index| troupe.roster.get(index).0.controls.track.target);
        let Pose { position, turn, scale } = pose.unwrap_or(Pose::IDENTITY);
        (position.as_vec3(), turn.as_quat(), scale as f32)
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
        if let Some(input) = value.plain().filter(|_| param.is_input) {
            return Ok(self.set_input(name, input)?);
        }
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
