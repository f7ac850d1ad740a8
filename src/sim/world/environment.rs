//! The forces and objects that act on all of a spawner's instances.

use std::sync::Arc;

use crate::base::handle::{Handle, Serial};
use crate::base::random::RandomKey;
use crate::geometry::pose::Pose;
use crate::sim::collision::obstacles::ObstacleGroups;
use crate::sim::force::BoundForce;
use crate::sim::force::{Anchor, Dynamics, ForceStep};
use crate::sim::kernel::KernelTime;

/// Stands for all the instances, where a set keeps something for each system.
pub const ALL_INSTANCES: Handle = Handle(0);

/// A copy of a force, as it is in one tick.
#[derive(Clone, Debug)]
pub struct OuterForce {
    pub force: Box<dyn Dynamics>,
    pub key: RandomKey,
    pub serial: Serial,
    pub elapsed: f64,
}

/// As it is in one tick, for instances on any thread to read.
#[derive(Debug)]
pub struct Environment {
    /// What its forces were prepared for.
    pub time: KernelTime,
    pub forces: Vec<OuterForce>,
    pub obstacles: ObstacleGroups,
}

impl Environment {
    /// Whether it acts alike wherever an instance is.
    #[cfg_attr(not(feature = "lua"), allow(dead_code))]
    pub fn is_uniform(&self) -> bool {
        let groups = self.obstacles.fixed.iter().chain(&self.obstacles.moving);
        groups.map(|group| group.len()).sum::<usize>() == 0
            && self
                .forces
                .iter()
                .all(|outer| outer.force.anchor() == Anchor::Nowhere && outer.force.suits_crowd())
    }
}

/// An environment, as one instance sees it.
#[derive(Clone, Debug)]
pub struct Surrounding {
    pub environment: Arc<Environment>,
    /// From its coordinates to the instance's, at the start and the end of the tick.
    pub poses: [Pose; 2],
}

impl Surrounding {
    /// As it is seen in coordinates that `poses` lead to.
    pub fn seen_from(&self, poses: &[Pose; 2]) -> Self {
        Self {
            environment: self.environment.clone(),
            poses: [0, 1].map(|end| self.poses[end].then(&poses[end])),
        }
    }

    /// Its forces, each as an iteration has it. `own` are copies that were prepared for another step.
    pub fn forces<'a>(
        &'a self,
        own: Option<&'a [OuterForce]>,
        step: ForceStep<'a>,
    ) -> impl Iterator<Item = (RandomKey, BoundForce<'a>)> {
        own.unwrap_or(&self.environment.forces).iter().map(
            move |&OuterForce { ref force, key, serial, elapsed }| {
                // Kept apart from the serial numbers of the instance's own forces.
                let mut step = step;
                (step.serial, step.elapsed, step.key) = (!serial, elapsed, step.key.mixed(key));
                (key, BoundForce::new(&**force, step, Some(&self.poses[1])))
            },
        )
    }
}
