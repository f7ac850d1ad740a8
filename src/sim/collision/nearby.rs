//! The obstacles of an instance's environment. They are indexed once, in the spawner's coordinates. Each
//! instance keeps copies, in its own coordinates, of just those that are near its particles.

use std::sync::Arc;

use super::index::FEW;
use super::obstacle::Obstacle;
use super::obstacles::{ObstacleGroup, ObstacleGroups};
use crate::base::handle::{FIRST_OF_ENVIRONMENTS, Handle};
use crate::base::limits::Budget;
use crate::geometry::Bounds;
use crate::geometry::pose::Pose;

/// One environment's obstacles.
#[derive(Clone, Debug)]
pub struct OuterObstacles {
    pub groups: ObstacleGroups,
    /// From its coordinates to the instance's, at the start and the end of the tick.
    pub poses: [Pose; 2],
}

impl OuterObstacles {
    /// Adds copies of those of a group that may matter in a region. `depth` tells environments apart.
    fn copy(
        &self,
        group: &Option<Arc<ObstacleGroup>>,
        region: Bounds,
        depth: u64,
        copies: &mut Vec<Obstacle>,
    ) {
        let Some(group) = group else { return };
        let [early, late] = self.poses.map(|pose| region.transformed(&pose.inverse().affine()));
        group.overlapping(early.union(late), |obstacle| {
            let handle = Handle(obstacle.handle.0 + FIRST_OF_ENVIRONMENTS + (depth << 32));
            copies.push(obstacle.transformed(handle, &self.poses));
        });
    }
}

#[derive(Clone, Debug, Default)]
pub struct Nearby {
    /// The spawner's comes last.
    outer: Vec<OuterObstacles>,
    /// Within what the copies are complete; `None` if they are out of date.
    region: Option<Bounds>,
    copies: Option<Arc<ObstacleGroup>>,
    /// Whether some of them are of a group that moves.
    has_moving: bool,
    /// Whether this tick's travel has been seen.
    pub is_settled: bool,
}

fn is_same(a: &Option<Arc<ObstacleGroup>>, b: &Option<Arc<ObstacleGroup>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

impl Nearby {
    /// Takes the environments of a new tick. The copies stay if nothing has changed near them.
    pub fn replace(&mut self, outer: impl Iterator<Item = OuterObstacles>) {
        let (mut count, mut entered) = (0, Vec::new());
        for new in outer.filter(|new| {
            new.groups.fixed.iter().chain(&new.groups.moving).any(|group| group.len() > 0)
        }) {
            let old = self.outer.get(count).filter(|old| {
                old.poses == new.poses && is_same(&old.groups.fixed, &new.groups.fixed)
            });
            match (old, self.region) {
                (Some(old), _) if is_same(&old.groups.moving, &new.groups.moving) => {}
                (Some(_), Some(region)) if !self.has_moving => {
                    new.copy(&new.groups.moving, region, 0, &mut entered)
                }
                _ => self.region = None,
            }
            match self.outer.get_mut(count) {
                Some(old) => *old = new,
                None => self.outer.push(new),
            }
            count += 1;
        }
        if count < self.outer.len() || !entered.is_empty() {
            self.outer.truncate(count);
            (self.region, self.copies) = (None, None);
        }
        self.is_settled = false;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.outer.is_empty()
    }

    /// Whether what it has depends on where the particles are.
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.outer.iter().any(|outer| {
            outer.groups.moving.is_some()
                || outer.groups.fixed.as_ref().is_some_and(|group| group.len() > FEW)
        })
    }

    /// Gives `groups` all that particles can meet, where `reach` tells how far they get in so many seconds. The
    /// region that was covered before is let go, unless it is to `grow`.
    pub fn gather(
        &mut self,
        groups: &mut ObstacleGroups,
        seconds: f32,
        reach: impl FnOnce(f32) -> Bounds,
        grow: bool,
        budget: &Arc<Budget>,
    ) {
        let all = self
            .outer
            .iter()
            .flat_map(|outer| outer.groups.fixed.iter().chain(&outer.groups.moving));
        // Twice a step, as a bounce may add speed.
        let ahead = 2.0 * seconds + all.map(|group| group.lookahead()).fold(0.0, f32::max);
        let needed = if self.is_partial() { reach(ahead) } else { Bounds::ALL };
        if !needed.is_empty() && self.region.is_none_or(|region| !region.contains(needed)) {
            let region = needed.widened(needed.size().max_element() / 4.0);
            let (region, mut copies) =
                (self.region.filter(|_| grow).map_or(region, |old| old.union(region)), Vec::new());
            (0..).zip(&self.outer).for_each(|(depth, outer)| {
                outer.copy(&outer.groups.fixed, region, depth, &mut copies)
            });
            let fixed = copies.len();
            (0..).zip(&self.outer).for_each(|(depth, outer)| {
                outer.copy(&outer.groups.moving, region, depth, &mut copies)
            });
            (self.region, self.has_moving) = (Some(region), copies.len() > fixed);
            self.copies =
                (!copies.is_empty()).then(|| ObstacleGroup::new(copies.into_iter(), budget).into());
        }
        let is_settled = self.is_settled;
        groups.nearby = self
            .copies
            .clone()
            .filter(|_| self.region.is_some())
            .map(|copies| (copies, is_settled));
    }
}
