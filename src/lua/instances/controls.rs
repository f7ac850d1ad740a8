//! Where an instance is, and how it runs.

use glam::{DQuat, DVec3};

use crate::api::Context;
use crate::base::property::{Properties, Property, Range, Slot};
use crate::geometry::pose::Pose;
use crate::lua::pace::Pace;
use crate::sim::world::environment::Surrounding;

/// What moves with an instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Its objects, its lights and the centres of its forces. Its living particles, gravity and wind stay.
    #[default]
    World,
    /// Everything.
    Local,
}

/// An instance's poses, in its spawner's coordinates.
#[derive(Clone, Debug)]
pub struct Track {
    pub space: Space,
    /// Where it was spawned.
    origin: DVec3,
    /// At the start and the end of the spawner's last tick.
    pub ends: [Pose; 2],
    /// Where it was last told to be, and where that was when its way there began.
    pub target: Pose,
    pub departure: Pose,
}

impl Track {
    pub fn new(space: Space, pose: Pose) -> Self {
        Self { space, origin: pose.position, ends: [pose; 2], target: pose, departure: pose }
    }

    /// Ends a tick that share of the way to the target. Returns whether it is in motion, or has further to go.
    pub fn step(&mut self, share: f64) -> bool {
        self.ends = [self.ends[1], self.departure.toward(&self.target, share)];
        self.ends != [self.target; 2]
    }

    pub fn jump(&mut self) {
        (self.ends, self.departure) = ([self.target; 2], self.target);
    }

    /// From the script's coordinates to the spawner's, when it has this pose.
    pub fn coordinates(&self, pose: &Pose) -> Pose {
        match self.space {
            Space::World => {
                Pose { position: self.origin, turn: DQuat::IDENTITY, scale: pose.scale }
            }
            Space::Local => *pose,
        }
    }

    /// That pose, in the script's coordinates.
    pub fn within(&self, pose: &Pose) -> Pose {
        match self.space {
            Space::World => Pose {
                position: (pose.position - self.origin) / pose.scale,
                turn: pose.turn,
                scale: 1.0,
            },
            Space::Local => Pose::IDENTITY,
        }
    }

    /// From the spawner's coordinates to the script's, at the start and the end of the tick.
    pub fn inward(&self) -> [Pose; 2] {
        self.ends.map(|pose| self.coordinates(&pose).inverse())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Factors {
    pub speed: f32,
    pub density: f32,
    pub is_visible: bool,
}

impl Properties for Factors {
    fn properties(&mut self) -> Vec<Property<'_>> {
        vec![
            Property::number("speed", &mut self.speed, Range::Between(0.0, 1000.0)),
            Property::number("density", &mut self.density, Range::Between(0.0, 1000.0)),
            Property::new("visible", Slot::Flag(&mut self.is_visible)),
        ]
    }
}

/// What a spawner gives all its instances in one tick.
pub struct Outer {
    pub surroundings: Vec<Surrounding>,
    pub density: f64,
}

#[derive(Clone, Debug)]
pub struct Controls {
    pub track: Track,
    pub seed: u64,
    pub factors: Factors,
    pub is_stopped: bool,
    pub pace: Pace,
    /// Ticks to run at once, before its next.
    pub skipped: u64,
}

impl Controls {
    pub fn new(space: Space, pose: Pose, seed: u64) -> Self {
        let factors = Factors { speed: 1.0, density: 1.0, is_visible: true };
        Self {
            track: Track::new(space, pose),
            seed,
            factors,
            is_stopped: false,
            pace: Pace::default(),
            skipped: 0,
        }
    }

    /// Sets up a context that has just been made.
    pub fn start(&self, context: &mut Context, outer_density: f64) {
        context.set_pose(self.track.within(&self.track.ends[1]), false);
        context.set_density(f64::from(self.factors.density) * outer_density);
        if self.is_stopped {
            context.stop();
        }
    }

    /// How many of its own ticks fall in one of its spawner's.
    pub fn ticks_due(&mut self) -> u64 {
        self.pace.advance(self.factors.speed.into(), f64::INFINITY)
            + std::mem::take(&mut self.skipped)
    }

    /// Readies its context for the tick with this index among so many.
    pub fn prepare(&self, context: &mut Context, outer: &Outer, index: u64, count: u64) {
        let [from, to] = &self.track.ends;
        context
            .set_pose(self.track.within(&from.toward(to, (index + 1) as f64 / count as f64)), true);
        if index == 0 {
            context.set_density(f64::from(self.factors.density) * outer.density);
            context.surround(&outer.surroundings, || self.track.inward());
        }
    }

    /// How far a frame is behind its last tick, when that is `lag` behind the spawner's.
    pub fn lag(&self, lag: f32) -> f32 {
        (self.pace.lead as f32 + lag * self.factors.speed).min(1.0)
    }
}
