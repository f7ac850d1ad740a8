//! The forces and objects that act on all of a spawner's instances.

use std::sync::Arc;

use glam::DVec3;

use crate::base::handle::{Handle, Serial};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::air::Airs;
use crate::sim::collision::game::GameLink;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::force::Dynamics;
use crate::sim::kernel::KernelTime;
use crate::sim::storage::inputs::Inputs;

/// Stands for all the instances, where a set keeps something for each system.
pub const ALL_INSTANCES: Handle = Handle(0);

/// A copy of a force, as it is in one tick.
#[derive(Clone, Debug)]
pub struct OuterForce {
    pub force: Box<dyn Dynamics>,
    pub key: RandomKey,
    pub serial: Serial,
    pub elapsed: f64,
    pub mask: u32,
}

/// As it is in one tick, for instances on any thread to read.
#[derive(Debug)]
pub struct Environment {
    /// What its forces were prepared for.
    pub time: KernelTime,
    /// The seconds of its own effect's `Loop`; 0 if that has none.
    pub period: f64,
    pub forces: Vec<OuterForce>,
    /// Its own effect's, in row 0.
    pub inputs: Inputs,
    /// Those of its gases that its forces read.
    pub airs: Airs,
    pub obstacles: ObstacleGroups,
    /// Where its forces that fill space have their origin.
    pub field_origin: DVec3,
    pub game: Option<GameLink>,
}

impl Environment {
    #[cfg(feature = "lua")]
    pub fn has_physics(&self) -> bool {
        self.game.as_ref().is_some_and(|game| game.physics.is_some())
    }

    #[cfg(feature = "lua")]
    pub fn is_empty(&self) -> bool {
        !self.has_physics()
            && self.forces.is_empty()
            && self.obstacles.solid().is_empty()
            && self.obstacles.avoided().is_empty()
    }
}

/// An environment, as the instances of one spawner see it.
#[derive(Clone, Debug)]
pub struct Surrounding {
    pub environment: Arc<Environment>,
    /// From its coordinates to the spawner's, at the start and the end of the tick.
    pub poses: [Pose; 2],
    /// Only its members that share a bit with this act on them.
    pub mask: u32,
}

impl From<Environment> for Surrounding {
    fn from(environment: Environment) -> Self {
        Self { environment: environment.into(), poses: [Pose::IDENTITY; 2], mask: u32::MAX }
    }
}
