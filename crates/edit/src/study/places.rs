//! Lua tells only the line of a running call. This finds the call on that line.

use std::collections::HashMap;

use super::Step;
use crate::document::Document;
use crate::syntax::{Kind, Syntax};
use crate::trace::Call;
use crate::value::Value;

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
    let place_of = |call: &Call| (call.name.clone(), call.lines.clone(), places.own(call));
    let placed: Vec<_> = trace.iter().map(place_of).collect();
    let mut totals = HashMap::new();
    placed.iter().for_each(|place| *totals.entry(place).or_insert(0) += 1);
    let mut seen = HashMap::new();
    let mut firsts = HashMap::new();
    let mut steps: Vec<Step> = Vec::new();
    for (call, place @ (.., own)) in trace.into_iter().zip(&placed) {
        let earlier = seen.entry(place).or_insert(0);
        let frames = places.frames(&call, own, *earlier, totals[place]);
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

/// Keeps those that fit, unless none does.
fn narrow(sites: &mut Vec<usize>, fits: impl Fn(&usize) -> bool) {
    if sites.iter().any(&fits) {
        sites.retain(fits);
    }
}

/// Whether what is written could have given a value.
fn could_give(written: &Kind, given: &Value) -> bool {
    match (written, given) {
        (Kind::Literal(Value::Number(own)), Value::Number(given)) => own == given,
        (Kind::Table(entries), Value::Table(given)) => {
            let mut keys = entries.iter().filter_map(|entry| entry.key.as_ref()?.text());
            entries.len() == given.len() && keys.all(|key| given.contains_key(key))
        }
        _ => true,
    }
}

impl Places<'_> {
    /// The calls on the line that a running function has reached. The innermost has a `depth` of 0.
    fn at(&self, call: &Call, depth: usize, is_wanted: impl Fn(&usize) -> bool) -> Vec<usize> {
        let all = call.lines.get(depth).and_then(|line| self.by_line.get(line));
        let mut sites: Vec<_> = all.into_iter().flatten().copied().filter(is_wanted).collect();
        let is_top_level = depth + 1 == call.lines.len();
        narrow(&mut sites, |site| self.syntax.sites[*site].function.is_none() == is_top_level);
        sites
    }

    /// Those that may be the call itself.
    fn own(&self, call: &Call) -> Vec<usize> {
        let is_named = |site: &usize| self.syntax.member_called(*site, "dps") == Some(&call.name);
        let mut sites = self.at(call, 0, is_named);
        narrow(&mut sites, |site| {
            let written = &self.syntax.sites[*site].arguments;
            written.iter().zip(&call.arguments).all(|(own, given)| could_give(&own.kind, given))
        });
        sites
    }

    /// Those that may have called the function which `inner` lies in.
    fn callers(&self, call: &Call, depth: usize, inner: Option<usize>) -> Vec<usize> {
        let syntax = self.syntax;
        let function = inner.and_then(|inner| syntax.sites[inner].function);
        let calls_it = |site: &usize| {
            let callee = &syntax.unaliased(&syntax.sites[*site].callee).kind;
            matches!(callee, Kind::Function(own) if Some(*own) == function)
        };
        let others = self.at(call, depth, |site| syntax.member_called(*site, "dps").is_none());
        let named: Vec<_> = others.iter().copied().filter(calls_it).collect();
        if named.is_empty() { others.last().copied().into_iter().collect() } else { named }
    }

    /// Of the `total` calls that look alike, `earlier` have come before. Their sites take turns.
    fn frames(
        &self,
        call: &Call,
        own: &[usize],
        earlier: usize,
        total: usize,
    ) -> Vec<Option<usize>> {
        let mut frames: Vec<Option<usize>> = Vec::new();
        let mut turn = earlier;
        let mut turns = total;
        for depth in 0..call.lines.len() {
            let sites = match frames.last() {
                None => own.to_vec(),
                Some(inner) => self.callers(call, depth, *inner),
            };
            let count = sites.len().max(1);
            // With a loop as well, there is no telling which caller it was.
            let is_certain = depth == 0 || count == 1 || count == turns;
            frames.push(sites.get(turn % count).copied().filter(|_| is_certain));
            turn /= count;
            turns /= count;
        }
        frames
    }
}
