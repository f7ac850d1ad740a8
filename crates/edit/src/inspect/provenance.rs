//! Where the value of a row comes from, and what else has it.

use dps_common::text::abridged;

use super::Inspector;
use super::rows::Row;
use crate::control::Control;
use crate::study::fields::{Address, Spot};
use crate::study::origin::Origin;
use crate::study::things::spoken;
use crate::syntax::{Definition, Local};
use crate::value::Value;

impl Inspector<'_> {
    /// Fills in where a value comes from.
    pub(super) fn trace_back(&self, row: &mut Row, spot: &Spot, pieces: &[(Origin, Value)]) {
        let study = self.study;
        let Some(step) = spot.step.filter(|_| row.call.is_some()) else { return };
        let Some((first, value)) = pieces.first() else {
            row.locks = vec![true];
            row.line = Some(study.line_of_step(step));
            row.note =
                Some(format!("Set in another file, which line {} calls", study.line_of_step(step)));
            return;
        };
        let computed = |(piece, value): &(Origin, Value)| {
            let mut computed = Vec::new();
            study.computed_in(piece.clone(), value, &mut computed);
            computed.first().map(|origin| origin.expression.span.clone())
        };
        let computed: Vec<_> = pieces.iter().map(computed).collect();
        let origin = study.follow(first.clone(), value);
        row.line = Some(study.line(&origin.expression.span));
        self.keep_to_range(row, &origin);
        row.locks = match &row.control {
            Control::Vector(numbers) if numbers.len() == computed.len() => {
                computed.iter().map(Option::is_some).collect()
            }
            Control::Texture { .. } => vec![false],
            // Its other keys can still be changed.
            Control::Rows(_) | Control::Curve(_) | Control::Gradient(_) => {
                vec![!origin.gives(value)]
            }
            _ => vec![computed.iter().any(Option::is_some)],
        };
        let origins = pieces.iter().map(|(piece, value)| study.follow(piece.clone(), value));
        let reaches: Vec<usize> = origins.map(|origin| self.reach(step, &origin)).collect();
        let reach = reaches.iter().copied().max().unwrap_or(1);
        row.note = match computed.iter().flatten().next() {
            Some(span) => {
                let words: Vec<_> = study.document.slice(span).split_whitespace().collect();
                row.line = Some(study.line(span));
                Some(format!("Line {}: {}", study.line(span), abridged(&words.join(" "))))
            }
            None if reaches.contains(&1) && reach > 1 => Some(format!("In part shared by {reach}")),
            None if reach > 1 => Some(format!("Shared by {reach}")),
            None => self.alias(&origin).map(|name| format!("From {name}")),
        };
    }

    /// The default of a parameter must lie between its `min` and its `max`.
    fn keep_to_range(&self, row: &mut Row, origin: &Origin) {
        let Some(name) = origin.param else { return };
        let mut sites = self.study.syntax.calls_of("Param");
        let site = sites.find(|site| site.span.contains(&name.span.start));
        let Some(options) = site.and_then(|site| site.arguments.get(2)?.literal()) else { return };
        let [min, max] = ["min", "max"].map(|key| options.get(key)?.number());
        row.least = row.least.into_iter().chain(min).reduce(f64::max);
        row.most = row
            .most
            .into_iter()
            .chain(max)
            .reduce(f64::min)
            .filter(|most| row.least <= Some(*most));
    }

    /// The parameter or the local that a literal is the value of.
    fn alias(&self, origin: &Origin) -> Option<String> {
        let param = origin.param.and_then(|name| Some(abridged(name.literal()?.text()?)));
        let local = origin.locals.last().map(|local| &self.study.syntax.locals[*local]);
        let is_variable = |local: &&Local| matches!(local.definition, Definition::Expression(_));
        param.or(local.filter(is_variable).map(|local| local.name.clone()))
    }

    /// How many things get a literal through the call of one step.
    fn reach(&self, step: usize, origin: &Origin) -> usize {
        let study = self.study;
        let frames = &study.steps[step].frames;
        let inner = &frames[..=frames.len() - origin.frames.len().max(1)];
        let alike =
            (0..study.steps.len()).filter(|own| study.steps[*own].frames.starts_with(inner));
        let count = |own: usize| match study.sets_state(&study.steps[own].call.name) {
            true => study.consumers(own).map(|heir| study.steps[heir].times).sum(),
            false => study.steps[own].times,
        };
        alike.map(count).sum()
    }

    pub(super) fn term_row(&self, whole: &Row, index: usize, term: &Origin) -> Row {
        let number = term.expression.literal().and_then(|own| own.number()).unwrap_or_default();
        let line = self.study.line(&term.expression.span);
        let local = term.locals.first().map(|local| self.study.syntax.locals[*local].name.clone());
        let mut row = Row {
            address: Address { term: Some(index), ..whole.address.clone() },
            label: self.alias(term).or(local).unwrap_or_else(|| "Number".into()),
            unit: "",
            help: format!(
                "A number on line {line}, which the {} is computed from.",
                spoken(&whole.label)
            ),
            control: Control::Number(number),
            least: None,
            most: None,
            call: whole.call,
            locks: vec![false],
            line: Some(line),
            note: None,
            can_reset: false,
            is_detail: true,
        };
        self.keep_to_range(&mut row, term);
        row
    }
}
