//! Changing a value where it is written. Only the parts that differ are touched, so the comments
//! and the layout within a table stay.

use super::layout::indent_at;
use crate::document::{Document, Patch, Span};
use crate::refusal::{Refusal, Result};
use crate::study::Study;
use crate::study::origin::Origin;
use crate::syntax::{Entry, Kind};
use crate::value::{Notation, Value};

/// The patches of an edit, and what they reach.
#[derive(Default)]
pub struct Change {
    pub patches: Vec<Patch>,
    /// The parameters whose defaults have changed.
    pub params: Vec<String>,
    /// The locals through which a changed literal is used.
    pub locals: Vec<usize>,
}

impl From<Vec<Patch>> for Change {
    fn from(patches: Vec<Patch>) -> Self {
        Self { patches, ..Self::default() }
    }
}

fn is_same_shape(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::List(a), Value::List(b)) => {
            let pairs = a.iter().zip(b);
            a.len().abs_diff(b.len()) < 2
                && pairs.take(2).all(|(a, b)| a.number().is_some() == b.number().is_some())
        }
        _ => a.number().is_some() == b.number().is_some(),
    }
}

impl Study {
    /// Makes an expression that has given `old` give `new`.
    pub fn assign(
        &self,
        written: Origin,
        [old, new]: [&Value; 2],
        notation: Notation,
        change: &mut Change,
    ) -> Result<()> {
        let origin = self.follow(written, old);
        let span = &origin.expression.span;
        let default = origin.param.and_then(|_| origin.expression.literal());
        if old == new && default.as_ref().is_none_or(|default| default == new) {
            return Ok(());
        }
        if !origin.gives(old) {
            return Err(Refusal::Computed(self.line(span)));
        }
        change.locals.extend(&origin.locals);
        let name = origin.param.and_then(|name| name.literal());
        change.params.extend(name.as_ref().and_then(Value::text).map(String::from));
        match (&origin.expression.kind, default.as_ref().unwrap_or(old), new) {
            (Kind::Table(entries), Value::List(old), Value::List(new))
                if entries.len() == old.len() && !old.is_empty() && !new.is_empty() =>
            {
                self.assign_items(&origin, entries, [old, new], notation, change)
            }
            _ => {
                let is_float = origin.param.is_some() && self.document.slice(span).contains('.');
                let notation =
                    Notation { is_float: is_float && new.number().is_some(), ..notation };
                change.patches.push(Patch::replace(span, new.lua(notation)));
                Ok(())
            }
        }
    }

    fn assign_items(
        &self,
        table: &Origin,
        entries: &[Entry],
        [old, new]: [&[Value]; 2],
        notation: Notation,
        change: &mut Change,
    ) -> Result<()> {
        let shorter = old.len().min(new.len());
        // A key that is added or removed in the middle leaves those after it alone.
        let ends = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let starts = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let paired = (shorter - ends).max(starts);
        let is_plain = |origin: &Origin| origin.expression.literal().is_some();
        for ((entry, old), new) in entries.iter().zip(old).zip(new).take(paired) {
            // Within a list, a whole number needs no point.
            let item = Origin {
                param: table.param.filter(|_| !is_plain(table)),
                ..table.at(&entry.value)
            };
            if is_same_shape(old, new) {
                self.assign(item, [old, new], notation, change)?;
            } else if is_plain(&item) || self.follow(item, old).gives(old) {
                change.patches.push(Patch::replace(&entry.span, new.lua(notation)));
            } else {
                return Err(Refusal::Computed(self.line(&entry.span)));
            }
        }
        let spans: Vec<Span> = entries.iter().map(|entry| entry.span.clone()).collect();
        let added = new[paired..paired + new.len() - shorter].iter().map(|own| own.lua(notation));
        change.patches.extend(added.map(|code| insert_item(&self.document, &spans, paired, &code)));
        if old.len() > shorter {
            change.patches.push(remove_items(
                &self.document,
                &spans,
                paired..paired + old.len() - shorter,
            ));
        }
        Ok(())
    }
}

/// The line of an item that has one to itself, with its comma and its comment.
fn own_line(document: &Document, item: &Span) -> Option<Span> {
    let (first, last) = (document.line_around(item.start), document.line_around(item.end));
    let rest = document.text[item.end..last.end].strip_prefix([',', ';'])?.trim_start();
    let is_alone = document.text[first.start..item.start].trim().is_empty()
        && (rest.is_empty() || rest.starts_with("--") && !rest.starts_with("--["));
    is_alone.then_some(first.start..last.end + 1)
}

/// Into a list that is not empty, so that it comes to stand at `index`.
pub fn insert_item(document: &Document, items: &[Span], index: usize, code: &str) -> Patch {
    let neighbour = &items[index.min(items.len() - 1)];
    let indent = indent_at(document, neighbour.start);
    match (own_line(document, neighbour), index < items.len()) {
        (Some(line), true) => Patch::insert(line.start, format!("{indent}{code},\n")),
        (Some(line), false) => Patch::insert(line.end, format!("{indent}{code},\n")),
        (None, true) => Patch::insert(neighbour.start, format!("{code}, ")),
        (None, false)
            if document.text[document.line_around(neighbour.start).start..neighbour.start]
                == *indent =>
        {
            Patch::insert(neighbour.end, format!(",\n{indent}{code}"))
        }
        (None, false) => Patch::insert(neighbour.end, format!(", {code}")),
    }
}

/// From a list of which some are left.
pub fn remove_items(document: &Document, items: &[Span], which: Span) -> Patch {
    let (first, last) = (&items[which.start], &items[which.end - 1]);
    Patch::remove(match (own_line(document, &(first.start..last.end)), items.get(which.end)) {
        (Some(lines), _) => lines,
        (None, Some(next)) => first.start..next.start,
        (None, None) => items[which.start - 1].end..last.end,
    })
}
