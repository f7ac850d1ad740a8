//! Lua tells only the line of a running call. This finds the call on that line.

use std::collections::HashMap;

use super::Step;
use crate::document::Document;
use crate::syntax::{Kind, Syntax};
use crate::trace::Call;

struct Places<'a> {
    syntax: &'a Syntax,
    /// The calls that Lua might report on each line, in the order in which they run.
    by_line: HashMap<usize, Vec<usize>>,
}

pub fn locate(document: &Document, syntax: &Syntax, trace: Vec<Call>) -> Vec<Step> {
    let mut by_line: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, site) in syntax.sites.iter().enumerate() {
        let opening = site.parentheses.as_ref().map_or(site.callee.span.end, |own| own.start);
        for line in document.line_of(site.span.start)..=document.line_of(opening) {
            by_line.entry(line).or_default().push(index);
        }
    }
    let places = Places { syntax, by_line };
    let mut seen: HashMap<(String, Vec<usize>), usize> = HashMap::new();
    let mut firsts = HashMap::new();
    let mut steps: Vec<Step> = Vec::new();
    for call in trace {
        let place = (call.name.clone(), call.lines.clone());
        let earlier = seen.entry(place.clone()).or_default();
        let frames = places.frames(&call, *earlier);
        // Calls in another file cannot be told apart, so none counts as a repeat.
        let apart = frames.first().is_none_or(Option::is_none).then_some(*earlier);
        *earlier += 1;
        let first = *firsts.entry((place, frames.clone(), apart)).or_insert(steps.len());
        let times = 1 + call.left_out;
        steps.push(Step { call, frames, first, times: 0, state: Vec::new() });
        steps[first].times += times;
    }
    steps
}

impl Places<'_> {
    fn on(&self, line: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.by_line.get(&line).into_iter().flatten().copied()
    }

    /// `earlier` counts the calls of that function that have come from the same lines.
    fn frames(&self, call: &Call, earlier: usize) -> Vec<Option<usize>> {
        let mut frames: Vec<Option<usize>> = Vec::new();
        for line in &call.lines {
            frames.push(match frames.last() {
                None => self.own(*line, &call.name, earlier),
                Some(inner) => self.caller(*line, *inner),
            });
        }
        frames
    }

    fn own(&self, line: usize, name: &str, earlier: usize) -> Option<usize> {
        let is_named = |site: &usize| self.syntax.member_called(*site, "dps") == Some(name);
        let sites: Vec<usize> = self.on(line).filter(is_named).collect();
        sites.get(earlier.checked_rem(sites.len())?).copied()
    }

    fn caller(&self, line: usize, inner: Option<usize>) -> Option<usize> {
        let syntax = self.syntax;
        let function = inner.and_then(|inner| syntax.sites[inner].function);
        let calls_it = |site: &usize| {
            let callee = &syntax.unaliased(&syntax.sites[*site].callee).kind;
            matches!(callee, Kind::Function(own) if Some(*own) == function)
        };
        let mut others = self.on(line).filter(|site| syntax.member_called(*site, "dps").is_none());
        others.clone().find(calls_it).or_else(|| others.next_back())
    }
}
