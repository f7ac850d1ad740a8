//! What a script asks of the scene, which keeps the effects that it has loaded and the instances
//! that it has spawned.

use glam::{DQuat, DVec3, Vec4};

use super::packet::Packet;
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::base::property::{Properties, Property, Range, Slot, Value};
use crate::base::stored::stored;
use crate::geometry::pose::Pose;
use crate::package::script::Script;

/// What moves with an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Its objects, its lights and the centres of its forces. Its living particles, gravity and
    /// wind stay.
    #[default]
    World,
    /// Everything.
    Local,
}

pub const SCALES: Range = Range::Between(1e-6, 1e6);

/// Who asks for an effect, by what name, and with what parameters.
pub type EffectRequest = (ModId, String, Vec<(String, String)>);

/// How an instance runs and looks.
#[derive(Clone, Copy, Debug)]
pub struct Factors {
    pub speed: f32,
    pub density: f32,
    pub is_visible: bool,
    pub tint: Vec4,
    pub priority: f32,
    pub mask: u32,
}

impl Default for Factors {
    fn default() -> Self {
        Self {
            speed: 1.0,
            density: 1.0,
            is_visible: true,
            tint: Vec4::ONE,
            priority: 0.0,
            mask: u32::MAX,
        }
    }
}

impl Properties for Factors {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::number("speed", &mut self.speed, Range::Between(0.0, 1000.0)),
            Property::number("density", &mut self.density, Range::Between(0.0, 1000.0)),
            Property::new("visible", Slot::Flag(&mut self.is_visible)),
            Property::new("tint", Slot::Color(self.tint.as_mut())),
            Property::number("priority", &mut self.priority, Range::Any),
            Property::new("mask", Slot::Bits(&mut self.mask)),
        ]
    }
}

/// What a spawner thins its instances' births by.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rationing {
    /// The most particles that they may have together.
    pub budget: Option<usize>,
    pub viewer: Option<DVec3>,
}

pub struct SpawnRequest {
    pub handle: Handle,
    pub effect: Handle,
    pub owner: ModId,
    pub pose: Pose,
    pub space: Space,
    pub seed: Option<u64>,
    /// It stays until it is stopped.
    pub keep: bool,
    /// What `Set` could give it later.
    pub factors: Factors,
    pub inputs: Vec<(String, Value)>,
}

impl SpawnRequest {
    /// For an instance that has no handle, at the origin.
    pub fn plain(effect: Handle, seed: u64) -> Self {
        Self {
            handle: Handle(0),
            effect,
            owner: 0,
            pose: Pose::IDENTITY,
            space: Space::World,
            seed: Some(seed),
            keep: false,
            factors: Factors::default(),
            inputs: Vec::new(),
        }
    }
}

/// What a spawner does to one of its instances.
pub enum Steer<'a> {
    /// Each travels there during the next tick, unless it is to jump.
    MoveTo(DVec3, bool),
    TurnTo(DQuat, bool),
    /// Its properties and its inputs: all of them, or none.
    Set(&'a [(&'a str, Value)], &'a [(String, Value)]),
    Send(&'a Packet),
    Stop,
    Remove,
}

/// Its instances are those of the instance that is running.
pub trait InstanceSpawner {
    /// The effect that the same request has given before, if it is still there.
    fn load_again(&self, request: &EffectRequest) -> Option<Handle>;

    fn load(&self, request: EffectRequest, script: Script) -> Result<Handle>;

    /// Undoes one load. Its instances go on.
    fn unload(&self, effect: Handle);

    /// `None` if the handle names no effect.
    fn instances_of(&self, effect: Handle) -> Option<usize>;

    /// An error is the spawner's own. An instance that fails is named, and goes.
    fn spawn(&self, spawner: &Context, rationing: Rationing, request: SpawnRequest) -> Result<()>;

    fn ration(&self, rationing: Rationing);

    fn has_instance(&self, instance: Handle) -> bool;

    /// `None` if the handle names no instance.
    fn particles_of(&self, instance: Handle) -> Option<usize>;

    fn properties_of(&self, instance: Handle) -> Option<Vec<(String, Value)>>;

    fn inputs_of(&self, instance: Handle) -> Vec<(String, Value)>;

    fn steer(&self, instance: Handle, command: Steer) -> Result<()>;

    /// What the instances have emitted, each with its sender.
    fn take_mail(&self) -> Vec<(Handle, Packet)>;
}

stored!(
    enum Space {
        World,
        Local,
    }
);
stored!(Factors { speed, density, is_visible, tint, priority, mask } where |factors| { *factors }.validate().is_ok());
stored!(Rationing { budget, viewer });
