//! The order in which mods load: a topological sort, with ties going by name.

use std::collections::{BTreeSet, HashMap};

use super::mods::Mod;

/// The most members of a circle that its message names.
const MOST_NAMED: usize = 8;

/// Dependencies first. Those that cannot be loaded are in it too, each with its problem.
pub fn order(mut mods: Vec<Mod>) -> Vec<Mod> {
    mods.sort_by(|a, b| a.name.cmp(&b.name));
    refuse_twins(&mut mods);
    let mut graph = DependencyGraph::new(&mut mods);
    let mut ordered = Vec::new();
    while ordered.len() < mods.len() {
        // An optional dependency gives way where it would close a circle.
        match graph.ready.first().or(graph.nearly_ready.first()) {
            Some(&next) => graph.place(*ordered.push_mut(next)),
            None => {
                let circle = graph.take_circle();
                let cause = describe_circle(&circle, &mods);
                circle.iter().for_each(|member| mods[*member].refuse(cause.clone()));
            }
        }
    }
    let mut mods: Vec<_> = mods.into_iter().map(Some).collect();
    ordered.into_iter().filter_map(|index| mods[index].take()).collect()
}

fn refuse_twins(sorted: &mut [Mod]) {
    for twins in sorted.chunk_by_mut(|a, b| a.name == b.name).filter(|twins| twins.len() > 1) {
        for index in 0..twins.len() {
            let other = &twins[usize::from(index == 0)];
            let cause = format!("{} is also a mod named '{}'", other.entry_name(), other.name);
            twins[index].refuse(cause);
        }
    }
}

fn describe_circle(circle: &[usize], mods: &[Mod]) -> String {
    let name = |member: &usize| mods[*member].name.clone();
    let rest = (circle.len() > MOST_NAMED).then(|| format!("{} more", circle.len() - MOST_NAMED));
    let names: Vec<_> =
        circle.iter().take(MOST_NAMED).map(name).chain(rest).chain([name(&circle[0])]).collect();
    format!("its dependencies are circular: {}", names.join(" -> "))
}

#[derive(Clone, Default)]
struct ModNode {
    /// What it depends on, with the first listed last. Some may have been placed since.
    depends: Vec<usize>,
    /// How many of its dependencies, and of its optional ones, are still to be placed.
    awaited: usize,
    awaited_optional: usize,
    /// The mods that list it, each with whether as optional.
    dependents: Vec<(usize, bool)>,
    is_refused: bool,
    is_placed: bool,
    /// Its index in [`DependencyGraph::path`].
    on_path: Option<usize>,
}

/// Mods by their index in order of name.
#[derive(Default)]
struct DependencyGraph {
    nodes: Vec<ModNode>,
    ready: BTreeSet<usize>,
    /// Those that wait for nothing but optional dependencies, if for any.
    nearly_ready: BTreeSet<usize>,
    /// A chain of dependencies that leads to a circle. It is kept, so that it is walked once.
    path: Vec<usize>,
    first_unplaced: usize,
}

impl DependencyGraph {
    /// Also refuses those that depend on a mod that is not there.
    fn new(mods: &mut [Mod]) -> Self {
        // Twins are placed in order, so to wait for the last is to wait for all.
        let indexes: HashMap<_, _> = mods.iter().map(|found| found.name.clone()).zip(0..).collect();
        let mut graph = Self { nodes: vec![ModNode::default(); mods.len()], ..Self::default() };
        for (index, found) in mods.iter_mut().enumerate() {
            if let Some(missing) = found.depends.iter().find(|name| !indexes.contains_key(*name)) {
                found.refuse(format!("it depends on '{missing}', which is not installed"));
            }
            let index_of = |name: &String| indexes.get(name).copied();
            let depends: Vec<_> = found.depends.iter().rev().filter_map(index_of).collect();
            let optional: Vec<_> = found.optional.iter().filter_map(index_of).collect();
            depends.iter().for_each(|other| graph.nodes[*other].dependents.push((index, false)));
            optional.iter().for_each(|other| graph.nodes[*other].dependents.push((index, true)));
            let node = &mut graph.nodes[index];
            node.awaited = depends.len();
            node.awaited_optional = optional.len();
            node.depends = depends;
            node.is_refused = found.problem.is_some();
            graph.queue_if_ready(index);
        }
        graph
    }

    fn queue_if_ready(&mut self, index: usize) {
        let node = &self.nodes[index];
        if !node.is_placed && (node.awaited == 0 || node.is_refused) {
            self.nearly_ready.insert(index);
            self.ready.extend((node.awaited_optional == 0).then_some(index));
        }
    }

    fn place(&mut self, index: usize) {
        self.ready.remove(&index);
        self.nearly_ready.remove(&index);
        self.nodes[index].is_placed = true;
        for (dependent, is_optional) in std::mem::take(&mut self.nodes[index].dependents) {
            let node = &mut self.nodes[dependent];
            *(if is_optional { &mut node.awaited_optional } else { &mut node.awaited }) -= 1;
            self.queue_if_ready(dependent);
        }
    }

    /// When none is ready, each is waiting for another, so following them must come round.
    fn take_circle(&mut self) -> Vec<usize> {
        while self.path.pop_if(|last| self.nodes[*last].is_placed).is_some() {}
        while self.nodes[self.first_unplaced].is_placed {
            self.first_unplaced += 1;
        }
        let circle = loop {
            let next = match self.path.last() {
                Some(&last) => self.first_awaited(last),
                None => self.first_unplaced,
            };
            if let Some(start) = self.nodes[next].on_path {
                break self.path.split_off(start);
            }
            self.nodes[next].on_path = Some(self.path.len());
            self.path.push(next);
        };
        for &member in &circle {
            self.nodes[member].is_refused = true;
            self.queue_if_ready(member);
        }
        circle
    }

    fn first_awaited(&mut self, index: usize) -> usize {
        let mut depends = std::mem::take(&mut self.nodes[index].depends);
        while depends.pop_if(|other| self.nodes[*other].is_placed).is_some() {}
        let first = *depends.last().expect("a mod that is not ready waits for some other");
        self.nodes[index].depends = depends;
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::files::{Folder, Root};
    use crate::package::location::Location;

    fn ordered(mods: &[(&str, &str, &str)]) -> Vec<String> {
        let mods = mods.iter().map(|(name, depends, optional)| Mod {
            depends: depends.split_whitespace().map(String::from).collect(),
            optional: optional.split_whitespace().map(String::from).collect(),
            ..Mod::new(
                (*name).into(),
                Location::Named(name.into()),
                Folder { root: Root::Nowhere, label: format!("{name}/") },
            )
        });
        order(mods.collect())
            .into_iter()
            .map(|found| found.problem.map_or(found.name, |p| p.to_string()))
            .collect()
    }

    #[test]
    fn dependencies_come_first_and_the_rest_go_by_name() {
        assert_eq!(
            ordered(&[("b", "", "z gone"), ("z", "", ""), ("a", "c", ""), ("c", "", "")]),
            ["c", "a", "z", "b"]
        );
        assert_eq!(ordered(&[("a", "b", ""), ("b", "", "a")]), ["b", "a"]);
    }

    #[test]
    fn a_circle_is_named_by_its_members_alone() {
        let circle = "init.lua: its dependencies are circular: hen -> egg -> hen";
        let want = [format!("egg/{circle}"), format!("hen/{circle}"), "a".into()];
        assert_eq!(ordered(&[("a", "hen", ""), ("hen", "egg", ""), ("egg", "hen", "")]), want);
    }

    #[test]
    fn a_long_circle_is_named_in_part_and_a_mod_may_depend_on_itself() {
        let names: Vec<_> = (0..50_000).map(|n| format!("m{n:05}")).collect();
        let next = names.iter().cycle().skip(1);
        let ring: Vec<_> = names.iter().zip(next).map(|(a, b)| (&**a, &**b, "")).collect();
        let errors = ordered(&ring);
        assert_eq!(errors.len(), 50_000);
        assert!(errors[49_999].ends_with("m00006 -> m00007 -> 49992 more -> m00000"));
        assert!(ordered(&[("a", "a", "")])[0].ends_with("circular: a -> a"));
    }
}
