//! A script's text, tied to what it did when it ran.
//!
//! Each call of the trace becomes a step, which knows its `places` in the text and the particle
//! `state` in force. The steps make `things`. An argument leads back to its `origin`, and the
//! arguments of a call fall into `fields`.

pub mod fields;
pub mod origin;
mod places;
pub mod state;
pub mod things;

use std::sync::Arc;

use self::things::{Thing, Wiring};
use crate::catalog::Catalog;
use crate::document::{Document, Span};
use crate::refusal::{Refusal, Result};
use crate::syntax::{Site, Syntax, holds};
use crate::trace::{Call, MOST_CALLS};
use crate::value::{Notation, Value};

/// A call that has run.
pub struct Step {
    pub call: Call,
    /// The site that each running function had reached, from the innermost to the top level.
    /// `None` for one that is not in this text.
    pub frames: Vec<Option<usize>>,
    /// The first step with the same frames, which is itself outside a loop.
    pub first: usize,
    /// How often it has run. A repeat has 0.
    pub times: usize,
    /// The steps whose state was in force before it, oldest first.
    pub state: Vec<usize>,
}

pub struct Study {
    pub catalog: Arc<Catalog>,
    pub document: Document,
    pub syntax: Syntax,
    pub steps: Vec<Step>,
    /// The scene comes first.
    pub things: Vec<Thing>,
    pub wirings: Vec<Wiring>,
}

impl Step {
    pub fn is(&self, name: &str) -> bool {
        self.call.name == name
    }

    pub fn result(&self) -> Option<f64> {
        self.call.results.first()?.number()
    }

    /// The handle that it was given first.
    pub fn subject(&self) -> Option<f64> {
        self.call.argument(0).number()
    }
}

impl Study {
    pub fn new(catalog: Arc<Catalog>, document: Document, trace: Vec<Call>) -> Result<Self> {
        if trace.len() >= MOST_CALLS {
            return Err(Refusal::Unreadable("its top level makes 4,000 different calls".into()));
        }
        let syntax = Syntax::parse(&document.text)?;
        let steps = places::locate(&document, &syntax, trace);
        let mut study =
            Self { catalog, document, syntax, steps, things: Vec::new(), wirings: Vec::new() };
        study.follow_state();
        study.find_things();
        Ok(study)
    }

    pub fn thing(&self, index: usize) -> Result<&Thing> {
        self.things.get(index).ok_or(Refusal::Gone)
    }

    pub fn notation(&self) -> Notation {
        Notation { is_ascii: !self.document.is_unicode(), ..Notation::default() }
    }

    pub fn lua(&self, value: &Value) -> String {
        value.lua(self.notation())
    }

    pub fn line(&self, span: &Span) -> usize {
        self.document.line_of(span.start)
    }

    /// The innermost line of this text that led to a step.
    pub fn line_of_step(&self, step: usize) -> usize {
        self.steps[step].call.lines.iter().copied().find(|line| *line > 0).unwrap_or(1)
    }

    /// The text of a step's own call.
    pub fn site(&self, step: usize) -> Result<&Site> {
        let site = self.steps[step].frames.first().copied().flatten();
        site.map(|site| &self.syntax.sites[site]).ok_or(Refusal::Elsewhere(self.line_of_step(step)))
    }

    /// The call in the top level that led to a step.
    pub fn top_site(&self, step: usize) -> Result<&Site> {
        let site = self.steps[step].frames.last().copied().flatten();
        site.map(|site| &self.syntax.sites[site]).ok_or(Refusal::Elsewhere(self.line_of_step(step)))
    }

    /// The steps that have run from within a piece of the text.
    pub fn steps_in(&self, span: &Span) -> impl Iterator<Item = usize> {
        let is_within = |site: &usize| holds(span, &self.syntax.sites[*site].span);
        let frames = |step: usize| self.steps[step].frames.iter().flatten();
        (0..self.steps.len()).filter(move |step| frames(*step).any(is_within))
    }

    /// The steps of one function that were given a handle first.
    pub fn steps_on(
        &self,
        name: &str,
        handle: Option<f64>,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let is_wanted = move |step: &Step| step.is(name) && step.subject() == handle;
        (0..self.steps.len()).filter(move |step| handle.is_some() && is_wanted(&self.steps[*step]))
    }
}
