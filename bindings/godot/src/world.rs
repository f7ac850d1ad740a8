//! One scene, for all the effects in one of Godot's worlds.

use std::sync::Arc;

use dps::frame::Projection;
use dps::glam::Vec4;
use dps::{InstanceId, Options, Scene, ScriptError, Space, Start, Value};
use godot::obj::InstanceId as NodeId;
use rustc_hash::FxHashMap;

use crate::console::{self, Console};
use crate::library::{Library, Shared};
use crate::physics::{Bodies, Physics, Response};
use crate::placement::Placement;

/// The pixels in a unit of an effect that was not made for a canvas.
const PIXELS_PER_UNIT: f32 = 64.0;

/// In seconds. The engine refuses more.
const LONGEST_SKIP: f64 = 3600.0;

/// What can change while an instance plays.
#[derive(Clone, Copy, PartialEq)]
pub struct Controls {
    pub speed: f32,
    pub density: f32,
    pub tint: Vec4,
    pub is_visible: bool,
    /// Godot's, for cameras and lights. On a canvas each node is drawn apart, and has none.
    pub layers: u32,
    pub collision_mask: u32,
    pub response: Response,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            speed: 1.0,
            density: 1.0,
            tint: Vec4::ONE,
            is_visible: true,
            layers: 1,
            collision_mask: 0,
            response: Response::default(),
        }
    }
}

/// What is settled when an instance starts.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Launch {
    pub seed: Option<u64>,
    pub is_local: bool,
    pub keep: bool,
    pub preprocess: f64,
    /// With 0, the script decides.
    pub pixels_per_unit: f32,
}

/// An instance that no node steers.
struct Shot {
    instance: InstanceId,
    speed: f32,
    /// So that its script reloads while it plays.
    _script: Shared,
}

pub struct World {
    pub scene: Scene,
    pub library: Library,
    pub is_canvas: bool,
    /// The layers of each of the scene's groups.
    pub groups: Vec<u32>,
    /// The node that hears each instance.
    pub listeners: FxHashMap<InstanceId, NodeId>,
    console: Console,
    physics: Physics,
    shots: Vec<Shot>,
    is_paused: bool,
}

impl World {
    pub fn new(bodies: Bodies) -> Result<Self, ScriptError> {
        let console = Console::default();
        let listener = console.clone();
        let mut options = Options::default();
        options.on_message = Arc::new(move |message| listener.hear(message));
        let mut scene = Scene::new(options)?;
        // Any number of cameras may draw one frame.
        scene.set_culling(false);
        // A node loads a script with its defaults too, which it may never play.
        scene.set_early_prewarm(false);
        Ok(Self {
            scene,
            library: Library::default(),
            is_canvas: matches!(bodies, Bodies::Canvas(_)),
            groups: Vec::new(),
            listeners: FxHashMap::default(),
            console,
            physics: Physics::new(bodies),
            shots: Vec::new(),
            is_paused: false,
        })
    }

    /// Past 32 different sets of layers, the last group has all that come.
    pub fn group_of(&mut self, layers: u32) -> u8 {
        let found = self.groups.iter().position(|own| *own == layers);
        let group = found.unwrap_or(self.groups.len().min(31));
        self.groups.resize(self.groups.len().max(group + 1), 0);
        self.groups[group] |= layers;
        group as u8
    }

    /// `None` if the script has not loaded, or has failed now.
    pub fn play(
        &mut self,
        script: &Shared,
        placement: Placement,
        launch: Launch,
        inputs: &[(&str, Value)],
    ) -> Option<InstanceId> {
        let script = script.borrow();
        let effect = script.effect?;
        let is_in_pixels =
            matches!(self.scene.stage(effect)?.camera.projection, Projection::Fit { .. });
        let mut start = Start::at(placement.position);
        start.rotation = placement.rotation;
        start.scale = placement.scale
            * match launch.pixels_per_unit {
                given if given > 0.0 => given,
                _ if self.is_canvas && !is_in_pixels => PIXELS_PER_UNIT,
                _ => 1.0,
            };
        start.seed = launch.seed;
        start.space = if launch.is_local { Space::Local } else { Space::World };
        start.keep = launch.keep;
        let played = self.scene.play_with_inputs(effect, start, inputs).and_then(|id| {
            let skipping = self.scene.instance(id).filter(|_| launch.preprocess > 0.0);
            skipping.map_or(Ok(()), |mut own| own.skip(launch.preprocess.min(LONGEST_SKIP)))?;
            Ok(id)
        });
        played.inspect_err(|error| console::report(&script.source, error)).ok()
    }

    pub fn control(&mut self, id: InstanceId, controls: Controls) -> dps::Result<()> {
        let group = self.group_of(controls.layers);
        let Some(mut instance) = self.scene.instance(id) else { return Ok(()) };
        self.physics.set(id, (controls.collision_mask != 0).then_some(controls.response));
        instance.set_visible(controls.is_visible);
        instance.set_mask(controls.collision_mask);
        instance.set_group(group)?;
        instance.set_speed(controls.speed)?;
        instance.set_density(controls.density)?;
        instance.set_tint(controls.tint)
    }

    /// Lets an instance play on alone. It pauses with the tree.
    pub fn release(&mut self, instance: InstanceId, script: Shared, controls: Controls) {
        let speed = if self.is_paused { 0.0 } else { controls.speed };
        if let Err(error) = self.control(instance, Controls { speed, ..controls }) {
            console::report(&script.borrow().source, &error.into());
        }
        self.shots.push(Shot { instance, speed: controls.speed, _script: script });
    }

    pub fn advance(&mut self, seconds: f64, is_paused: bool) {
        if std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            for shot in &self.shots {
                let speed = if is_paused { 0.0 } else { shot.speed };
                self.scene.instance(shot.instance).map(|mut own| own.set_speed(speed));
            }
        }
        self.physics.prepare(&mut self.scene);
        if let Err(error) = self.scene.advance(seconds) {
            console::report("dps", &error);
        }
    }

    /// Call this once their last events have been taken. Gives the nodes that were listening to them.
    pub fn forget_ended(&mut self) -> Vec<NodeId> {
        self.shots.retain(|shot| self.scene.instance(shot.instance).is_some());
        let ended =
            self.listeners.extract_if(|instance, _| self.scene.instance(*instance).is_none());
        ended.map(|(_, node)| node).collect()
    }

    pub fn flush_messages(&self) {
        self.console.flush(|name| self.library.path_of(name));
    }
}
