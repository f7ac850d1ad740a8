//! All the page's effects, which are one scene.

use std::sync::Arc;
use std::time::Duration;

use dps::frame::{Fog, Frame, Lighting, Mesh, View};
use dps::glam::{EulerRot, Mat4, Quat, Vec3};
use dps::{
    Action, Datum, EffectId, Handle, InstanceId, InstanceMut, Options, Scene, Script, ScriptError,
    Space, Start,
};
use dps_web::files::PageFiles;
use dps_web::inbox::Inbox;
use dps_web::json;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::drawing::Drawing;
use crate::protocol::{Draw, Play, Pose, Request};

/// A script runs on the page's own thread, so one that loops must soon be stopped.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const MEMORY_LIMIT: usize = 512 << 20;

pub struct World {
    scene: Scene,
    /// By the page's numbers.
    effects: FxHashMap<u32, EffectId>,
    instances: FxHashMap<u32, InstanceId>,
    colliders: FxHashMap<u32, Handle>,
    frame: Frame,
    drawing: Drawing,
}

fn split(pose: &Pose) -> (Vec3, Quat) {
    (Vec3::from_slice(pose), Quat::from_slice(&pose[3..]))
}

/// The angles that [`Scene::turn_object`] takes.
fn degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    Vec3::new(x, y, z).map(f32::to_degrees)
}

impl World {
    pub fn new(inbox: Inbox) -> Result<Self, ScriptError> {
        let mut options = Options::default();
        options.time_limit = Some(TIME_LIMIT);
        options.memory_limit = MEMORY_LIMIT;
        options.on_message = Arc::new(move |message| inbox.push(message));
        Ok(Self {
            scene: Scene::new(options)?,
            effects: FxHashMap::default(),
            instances: FxHashMap::default(),
            colliders: FxHashMap::default(),
            frame: Frame::default(),
            drawing: Drawing::default(),
        })
    }

    fn instance(&mut self, number: u32) -> Option<InstanceMut<'_>> {
        self.scene.instance(*self.instances.get(&number)?)
    }

    /// Does nothing to one that has gone.
    fn steer<E: Into<ScriptError>>(
        &mut self,
        number: u32,
        steer: impl FnOnce(InstanceMut) -> Result<(), E>,
    ) -> Result<(), ScriptError> {
        self.instance(number).map_or(Ok(()), steer).map_err(Into::into)
    }

    pub fn answer(&mut self, request: Request, numbers: &[f32]) -> Result<Value, ScriptError> {
        match request {
            Request::Load { effect, file, is_bundled, params } => {
                return self.load(effect, &file, is_bundled, &params);
            }
            Request::Unload { effect } => {
                self.effects.remove(&effect).into_iter().for_each(|id| self.scene.unload(id))
            }
            Request::Play(play) => self.play(play)?,
            Request::Teleport { instance, pose } => {
                let (position, rotation) = split(&pose);
                self.steer(instance, |mut own| own.teleport(position, rotation))?
            }
            Request::Style { instance, speed, density, tint, mask } => {
                self.steer(instance, |mut own| {
                    own.set_mask(mask);
                    own.set_speed(speed)?;
                    own.set_density(density)?;
                    own.set_tint(tint.into())
                })?
            }
            Request::SetInput { instance, name, value } => self
                .steer(instance, |mut own| own.set_input(&name, json::datum(&value).to_input()))?,
            Request::SetParam { instance, name, value } => {
                self.steer(instance, |mut own| own.set_param(&name, &json::datum(&value)))?
            }
            Request::Send { instance, name, values } => {
                let data: Vec<_> = values.iter().map(json::datum).collect();
                self.steer(instance, |mut own| own.send(&name, &data))?
            }
            Request::Stop { instance } => {
                self.instance(instance).into_iter().for_each(|mut own| own.stop())
            }
            Request::Remove { instance } => {
                self.instance(instance).into_iter().for_each(InstanceMut::remove);
                self.instances.remove(&instance);
            }
            Request::Count { instance: None } => return Ok(self.scene.particle_count().into()),
            Request::Count { instance: Some(number) } => {
                return Ok(self.instance(number).map_or(0, |own| own.particle_count()).into());
            }
            Request::AddCollider { collider, pose, friction, bounce, kills, mask } => {
                let action = if kills {
                    Action::Kill
                } else {
                    Action::Collide { friction, resilience: bounce, cutoff: 0.0 }
                };
                let triangles: Vec<_> =
                    numbers.as_chunks::<9>().0.iter().map(|own| bytemuck::cast(*own)).collect();
                let handle = self.scene.add_mesh(&Mesh::from_triangles(&triangles)?, action)?;
                self.colliders.insert(collider, handle);
                self.scene.set_collider_id(handle, collider.into())?;
                self.scene.set(handle, &[("mask", f64::from(mask).into())])?;
                self.move_collider(collider, &pose, true)?
            }
            Request::MoveCollider { collider, pose } => {
                self.move_collider(collider, &pose, false)?
            }
            Request::RemoveCollider { collider } => {
                self.colliders.remove(&collider).map_or(Ok(()), |own| self.scene.remove(own))?
            }
            Request::Budget { particles } => self.scene.set_particle_budget(particles),
            Request::Advance { seconds, moved } => return self.advance(seconds, &moved, numbers),
            Request::Draw(draw) => return self.draw(draw),
            Request::Forget { keys } => self.drawing.forget(&keys),
            Request::Memory {} => return Ok(self.scene.memory_used().into()),
        }
        Ok(Value::Null)
    }

    fn load(
        &mut self,
        effect: u32,
        file: &str,
        is_bundled: bool,
        params: &[(String, Value)],
    ) -> Result<Value, ScriptError> {
        let bundled = Script::bundled(file).filter(|_| is_bundled);
        let script = bundled.map_or_else(|| Script::from_files(Arc::new(PageFiles), file), Ok)?;
        let params: Vec<(_, Datum)> =
            params.iter().map(|(name, value)| (&**name, json::datum(value))).collect();
        let id = self.scene.load(&script, &params)?;
        self.effects.insert(effect, id);
        Ok(self.scene.params(id).iter().map(json::param).collect())
    }

    fn play(&mut self, play: Play) -> Result<(), ScriptError> {
        let Some(effect) = self.effects.get(&play.effect) else { return Ok(()) };
        let mut start = Start::default();
        (start.position, start.rotation) = split(&play.pose);
        start.scale = play.scale;
        start.seed = play.seed;
        start.keep = play.keep;
        start.space = if play.is_local { Space::Local } else { Space::World };
        let inputs: Vec<_> = play
            .inputs
            .iter()
            .map(|(name, value)| (&**name, json::datum(value).to_input()))
            .collect();
        self.instances.insert(play.instance, self.scene.play_with_inputs(*effect, start, &inputs)?);
        Ok(())
    }

    fn move_collider(
        &mut self,
        collider: u32,
        pose: &Pose,
        jumps: bool,
    ) -> Result<(), ScriptError> {
        let Some(&handle) = self.colliders.get(&collider) else { return Ok(()) };
        let (position, rotation) = split(pose);
        self.scene.turn_object(handle, degrees(rotation), jumps)?;
        Ok(self.scene.move_object(handle, position, jumps)?)
    }

    fn advance(
        &mut self,
        seconds: f64,
        moved: &[u32],
        poses: &[f32],
    ) -> Result<Value, ScriptError> {
        for (number, pose) in moved.iter().zip(poses.as_chunks().0) {
            let (position, rotation) = split(pose);
            // One whose matrix is not a number stays where it was.
            _ = self.steer(*number, |mut own| {
                own.move_to(position).and_then(|()| own.turn_to(rotation))
            });
        }
        self.scene.advance(seconds)?;
        let events = self.scene.take_events();
        let impacts = self.scene.take_impacts();
        let has_news = !events.is_empty() || !impacts.is_empty();
        let numbers: FxHashMap<_, _> =
            self.instances.iter().filter(|_| has_news).map(|(number, id)| (*id, *number)).collect();
        let events = events.iter().map(|event| {
            let values: Value = event.data.iter().map(json::value).collect();
            json!({ "instance": event.instance.and_then(|id| numbers.get(&id)), "name": event.name, "values": values })
        });
        let impacts = impacts.iter().map(|own| {
            json!({ "instance": numbers.get(&own.instance), "collider": own.collider, "position": own.position.to_array(),
                "normal": own.normal.to_array(), "speed": own.speed })
        });
        let mut ended: Vec<_> =
            self.instances.extract_if(|_, id| self.scene.instance(*id).is_none()).collect();
        ended.sort_unstable();
        let ended = ended.iter().map(|(number, id)| json!([number, self.scene.has_failed(*id)]));
        Ok(
            json!({ "events": Value::from_iter(events), "impacts": Value::from_iter(impacts), "ended": Value::from_iter(ended) }),
        )
    }

    fn draw(&mut self, draw: Draw) -> Result<Value, ScriptError> {
        let view = View {
            view: Mat4::from_cols_array(&draw.view),
            projection: Mat4::from_cols_array(&draw.projection),
        };
        for (numbers, is_visible) in [(draw.shown, true), (draw.hidden, false)] {
            for number in numbers {
                self.instance(number).into_iter().for_each(|mut own| own.set_visible(is_visible));
            }
        }
        self.frame.clear();
        self.frame.stage.lighting = draw.light.map(|light| {
            let mut lighting = Lighting::default();
            lighting.direction = Vec3::from(light.direction).normalize_or_zero();
            lighting.sun = light.sun.into();
            lighting.ambient = light.ambient.into();
            lighting
        });
        self.frame.stage.fog =
            draw.fog.map(|[r, g, b, density]| Fog { color: Vec3::new(r, g, b), density });
        self.scene.set_viewport(draw.size[0], draw.size[1]);
        let eye = view.view.inverse().w_axis.truncate();
        self.scene.set_viewer(eye.is_finite().then_some(eye))?;
        self.scene.record(&mut self.frame, Some(&view))?;
        Ok(self.drawing.describe(&self.frame, &view, draw.is_linear))
    }
}
