//! What a script asks of the scene, which keeps the effects that it has loaded and the instances
//! that it has spawned.

use glam::{DQuat, DVec3};

use super::packet::Packet;
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::{Handle, ModId};
use crate::base::property::{Range, Value};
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

pub struct SpawnRequest {
    pub handle: Handle,
    pub effect: Handle,
    pub owner: ModId,
    pub pose: Pose,
    pub space: Space,
    pub seed: Option<u64>,
    /// It stays until it is stopped.
    pub keep: bool,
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
        }
    }
}

/// What a spawner does to one of its instances.
pub enum Steer<'a> {
    /// Each travels there during the next tick, unless it is to jump.
    MoveTo(DVec3, bool),
    TurnTo(DQuat, bool),
    Set(&'a [(&'a str, Value)]),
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
    fn spawn(&self, spawner: &Context, request: SpawnRequest) -> Result<()>;

    fn has_instance(&self, instance: Handle) -> bool;

    /// `None` if the handle names no instance.
    fn particles_of(&self, instance: Handle) -> Option<usize>;

    fn properties_of(&self, instance: Handle) -> Option<Vec<(String, Value)>>;

    fn steer(&self, instance: Handle, command: Steer) -> Result<()>;

    /// What the instances have emitted, each with its sender.
    fn take_mail(&self) -> Vec<(Handle, Packet)>;
}
