//! Where moved objects have been.
//!
//! Each system that uses an object set sees its objects travel from where they were at that
//! system's last iteration. The set numbers its moves, a system remembers the last number that it
//! saw, and an object remembers only the placements that some system last saw it in.

use std::collections::BTreeMap;

use crate::base::stored::stored;
use crate::sim::object::Placement;

/// How many moves a set has had.
pub type Version = u64;

/// The versions that some system saw last, and how many did.
#[derive(Clone, Debug, Default)]
pub struct SeenVersions(BTreeMap<Version, usize>);

impl SeenVersions {
    pub fn add(&mut self, version: Version) {
        *self.0.entry(version).or_default() += 1;
    }

    pub fn remove(&mut self, version: Version) {
        if self.0.get_mut(&version).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
            self.0.remove(&version);
        }
    }

    fn any_in(&self, versions: std::ops::Range<Version>) -> bool {
        self.0.range(versions).next().is_some()
    }
}

/// The placements that one object has left, each with the version at which it left.
#[derive(Clone, Debug, Default)]
pub struct History(Vec<(Version, Placement)>);

impl History {
    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Version, Placement)>()
    }

    /// Where it was at a version that is still seen; `None` if it has not travelled since.
    #[inline]
    pub fn at(&self, version: Version) -> Option<&Placement> {
        self.0.get(self.0.partition_point(|(left, _)| *left <= version)).map(|(_, place)| place)
    }

    /// The version of its last travel that some system may have missed.
    pub fn last_move(&self) -> Version {
        self.0.last().map_or(0, |(left, _)| *left)
    }

    pub fn push(&mut self, version: Version, left: Placement, seen: &SeenVersions) {
        if !seen.any_in(self.last_move()..version) {
            return;
        }
        if self.0.len() == self.0.capacity() {
            let mut arrived = 0;
            self.0.retain(|(left, _)| seen.any_in(std::mem::replace(&mut arrived, *left)..*left));
            // Room for as many again keeps the pruning rare.
            self.0.reserve_exact(self.0.len() + 1);
        }
        self.0.push((version, left));
    }

    #[cfg(feature = "lua")]
    pub fn shift(&mut self, by: glam::DVec3) {
        self.0.iter_mut().for_each(|(_, placement)| placement.offset += by);
    }

    /// After a jump, no system sees it travel from anywhere.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

stored!(History(placements));

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rand::RngExt;

    use super::*;
    use crate::base::random::RandomKey;
    use crate::geometry::Cube;

    #[test]
    fn each_system_finds_the_placement_that_it_saw_and_little_else_is_kept() {
        let at = |x: Version| Placement {
            offset: DVec3::X * x as f64,
            ..Placement::of(Cube::default().into())
        };
        let mut stream = RandomKey::new(8).stream();
        let mut history = History::default();
        let mut seen = SeenVersions::default();
        let mut systems = [0; 6];
        systems.iter().for_each(|version| seen.add(*version));
        for version in 1..3000 {
            history.push(version, at(version - 1), &seen);
            // The first system is never iterated again.
            let system = &mut systems[stream.random_range(1..6)];
            if stream.random_bool(0.5) {
                seen.remove(std::mem::replace(system, version));
                seen.add(version);
            }
            for saw in systems {
                assert_eq!(*history.at(saw).unwrap_or(&at(version)), at(saw));
            }
            assert!(history.0.capacity() <= 2 * systems.len() + 1);
        }
    }
}
