//! Breaks a line that an edit has made too long, as a formatter would.

use std::collections::HashSet;

use super::layout::indent_at;
use crate::document::{Document, Patch, Span};
use crate::syntax::{Definition, Expression, Kind, Syntax, holds};

const WIDTH: usize = 120;

pub fn fitted(before: &Document, mut after: Document) -> Document {
    let is_long = |line: &&str| line.chars().count() > WIDTH;
    let known: HashSet<&str> = before.text.lines().filter(is_long).collect();
    // Someone who writes long lines keeps them.
    while known.is_empty()
        && after.text.lines().any(|line| is_long(&line))
        && let Some(broken) = break_one(&after)
    {
        after = broken;
    }
    after
}

/// The outermost list on a long line gets a line for each item.
fn break_one(document: &Document) -> Option<Document> {
    let syntax = Syntax::parse(&document.text).ok()?;
    let mut lists: Vec<(Span, Vec<Span>, &str)> = Vec::new();
    let defined = syntax.locals.iter().filter_map(|local| match &local.definition {
        Definition::Expression(value) => Some(value),
        _ => None,
    });
    let mut waiting: Vec<&Expression> =
        syntax.sites.iter().flat_map(|own| &own.arguments).chain(defined).collect();
    while let Some(expression) = waiting.pop() {
        if let Kind::Table(entries) = &expression.kind {
            lists.push((
                expression.span.clone(),
                entries.iter().map(|own| own.span.clone()).collect(),
                ",",
            ));
            waiting.extend(entries.iter().map(|entry| &entry.value));
        }
    }
    for site in &syntax.sites {
        let has_table = site.arguments.iter().any(|own| matches!(own.kind, Kind::Table(_)));
        let arguments = site.arguments.iter().map(|own| own.span.clone()).collect();
        lists.extend(
            site.parentheses.clone().filter(|_| !has_table).map(|own| (own, arguments, "")),
        );
    }
    let is_breakable = |(span, items, _): &(Span, Vec<Span>, &str)| {
        let line = document.line_around(span.start);
        let code = document.slice(&(line.start..span.end));
        let is_long = document.slice(&line).chars().count() > WIDTH;
        is_long && holds(&line, span) && !items.is_empty() && !code.contains("--")
    };
    let (span, items, last_comma) =
        lists.into_iter().filter(is_breakable).max_by_key(|(span, ..)| span.len())?;
    let indent = indent_at(document, span.start);
    let lines: Vec<String> =
        items.iter().map(|item| format!("\n{indent}  {}", document.slice(item))).collect();
    let inside = format!("{}{last_comma}\n{indent}", lines.join(","));
    document.patched(&[Patch::replace(&(span.start + 1..span.end - 1), inside)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_no_longer_fits_gets_a_line_for_each_key() {
        let keys = ["{ 0.125, { 1.125, 0.125, 0.125 } }"; 4];
        let long = Document::of(&format!("do\n  f(a, {{ {} }})\nend\n", keys.join(", ")));
        let expected = format!("do\n  f(a, {{\n    {},\n  }})\nend\n", keys.join(",\n    "));
        assert_eq!(fitted(&Document::of(""), long.clone()).text, expected);
        assert_eq!(fitted(&long, long.clone()).text, long.text);
    }
}
