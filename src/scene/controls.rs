//! Where an instance is, and how it runs.

use glam::{DQuat, DVec3};

use super::pace::Pace;
use crate::api::Context;
use crate::base::handle::Handle;
use crate::base::stored::stored;
use crate::geometry::pose::Pose;
use crate::lua::runtime::spawner::{Factors, Space, SpawnRequest};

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
    /// How far a game moved it for each tick of its last frame, and as much of that as it is
    /// trusted to keep up.
    stride: Option<DVec3>,
    steady: DVec3,
}

/// Where a tick ends, on the way from where instances were to where they have been told to be.
#[derive(Clone, Copy, Debug)]
pub struct TickEnd {
    pub share: f64,
    /// The ticks by which it ends after they get there.
    pub beyond: f64,
    /// The share of the way that a whole tick takes.
    pub length: f64,
}

impl TickEnd {
    pub const WHOLE: Self = Self { share: 1.0, beyond: 0.0, length: 1.0 };
}

impl Track {
    pub fn new(space: Space, pose: Pose) -> Self {
        Self {
            space,
            origin: pose.position,
            ends: [pose; 2],
            target: pose,
            departure: pose,
            stride: None,
            steady: DVec3::ZERO,
        }
    }

    /// Ends a tick at some point on the way to the target. Returns whether it is in motion, or has
    /// further to go.
    pub fn step(&mut self, TickEnd { share, beyond, .. }: TickEnd) -> bool {
        let mut end = self.departure.toward(&self.target, share);
        end.position += self.steady * beyond;
        self.ends = [self.ends[1], end];
        self.ends != [self.target; 2]
    }

    /// Says that its way to the target takes so many ticks. A tick may end later than that, so it
    /// is taken to go on, but no faster than in either of the last two frames, or one sudden move
    /// would carry it far past its place.
    pub fn pace(&mut self, ticks: f64) {
        let stride = (self.target.position - self.departure.position) / ticks;
        let before = self.stride.replace(stride).unwrap_or(stride);
        let share =
            (before.dot(stride) / stride.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.steady = stride * share;
    }

    /// Moves it with the whole world, so that it goes on as it would have.
    pub fn shift(&mut self, by: DVec3) {
        self.origin += by;
        for pose in self.ends.iter_mut().chain([&mut self.target, &mut self.departure]) {
            pose.position += by;
        }
    }

    pub fn jump(&mut self) {
        self.ends = [self.target; 2];
        self.departure = self.target;
        self.stride = Some(DVec3::ZERO);
        self.steady = DVec3::ZERO;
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

#[derive(Clone, Debug)]
pub struct Controls {
    pub factors: Factors,
    pub pace: Pace,
    /// Ticks to run at once, before its next.
    pub skipped: u64,
    /// Whether its track has steps to take, and how many more of its own ticks need their pose.
    pub is_moving: bool,
    pub poses_due: u8,
    /// It stays until it is stopped.
    pub keep: bool,
    pub is_stopped: bool,
    /// Whether it was given its seed.
    pub is_seeded: bool,
    /// Whether its spawner has run any of its handlers.
    pub is_touched: bool,
    pub seed: u64,
    pub track: Box<Track>,
    /// The parameters that its handlers have been given since it started.
    pub params: Vec<(String, String)>,
    /// The factor that a budget and its `Detail` put on its births.
    pub thinning: f64,
    /// As its rows have it.
    pub lineage: u64,
    /// The bit that it is recorded by.
    pub group: u8,
    /// The sources that a game has given meshes, each by the name that it used.
    pub skinned: Vec<(String, Handle)>,
}

/// An instance's own ticks that fall in one of its spawner's.
#[derive(Clone, Copy)]
pub struct Ticks {
    pub count: u64,
    /// The share of the spawner's tick at which the first takes its pose, and the share between
    /// two.
    first: f64,
    interval: f64,
}

impl Controls {
    pub fn new(request: &SpawnRequest, seed: u64) -> Self {
        Self {
            factors: request.factors,
            pace: Pace::default(),
            skipped: 0,
            is_moving: false,
            poses_due: 0,
            keep: request.keep,
            is_stopped: false,
            is_seeded: request.seed.is_some(),
            is_touched: false,
            seed,
            track: Track::new(request.space, request.pose).into(),
            params: Vec::new(),
            thinning: 1.0,
            lineage: 0,
            group: 0,
            skinned: Vec::new(),
        }
    }

    /// The factor on its births, where its spawner has that on its own.
    #[inline]
    pub fn density(&self, outer: f64) -> f64 {
        f64::from(self.factors.density) * self.thinning * outer
    }

    /// Sets up a row that has just been made.
    pub fn start(&self, context: &mut Context, row: usize, outer_density: f64) {
        context.set_pose(row, self.track.within(&self.track.ends[1]), false);
        context.set_placement(row, self.track.inward());
        let row = context.row(row);
        row.density = self.density(outer_density);
        row.lineage = self.lineage;
        row.is_stopped |= self.is_stopped;
    }

    #[inline]
    pub fn ticks_due(&mut self) -> Ticks {
        let speed = f64::from(self.factors.speed);
        let lead = self.pace.lead;
        if speed == 1.0 && self.skipped == 0 {
            return Ticks { count: 1, first: 1.0, interval: 0.0 };
        }
        let skipped = std::mem::take(&mut self.skipped);
        let count = self.pace.advance(speed, f64::INFINITY) + skipped;
        if skipped > 0 || speed.fract() == 0.0 {
            let interval = (count as f64).recip();
            return Ticks { count, first: interval, interval };
        }
        // A tick runs as the clock passes its start, and its end may not have come yet. So it takes
        // the pose of its start.
        Ticks { count, first: lead / speed, interval: speed.recip() }
    }

    /// Gives its row the pose that one of those ticks travels to.
    pub fn pose(&self, context: &mut Context, row: usize, ticks: Ticks, number: u64) {
        let [from, to] = &self.track.ends;
        let share = if number + 1 == ticks.count && ticks.first == ticks.interval {
            1.0
        } else {
            ticks.first + number as f64 * ticks.interval
        };
        context.set_pose(row, self.track.within(&from.toward(to, share)), true);
    }

    /// Tells its row's skins which part of their way one of those ticks takes.
    pub fn move_skins(
        &self,
        context: &mut Context,
        row: usize,
        (ticks, number): (Ticks, u64),
        end: TickEnd,
    ) {
        let length = if ticks.interval == 0.0 { 1.0 } else { ticks.interval };
        let within = ticks.first + number as f64 * ticks.interval;
        let last = end.share - end.length * (1.0 - within);
        let window = [last - end.length * length, last].map(|share| share as f32);
        context.skins_mut(row).for_each(|skin| skin.set_window(window));
    }

    /// How far a frame is behind its last tick, when that is `lag` behind the spawner's.
    pub fn lag(&self, lag: f32) -> f32 {
        (self.pace.lead as f32 + lag * self.factors.speed).min(1.0)
    }
}

stored!(Track { space, origin, ends, target, departure, stride, steady });
stored!(Controls { factors, pace, skipped, is_moving, poses_due, keep, is_stopped, is_seeded, is_touched, seed, track, params, thinning, lineage, group, skinned } where |own| own.group < 32 && own.skipped < 1 << 40 && (0.0..=1.0).contains(&own.thinning));
