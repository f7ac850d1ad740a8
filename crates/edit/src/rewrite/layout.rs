//! Putting statements in and taking them out, as someone at a keyboard would.

use crate::document::{Document, Patch, Span};
use crate::study::Study;

/// The blanks that start the line which has `at`.
pub fn indent_at(document: &Document, at: usize) -> &str {
    let line = document.slice(&document.line_around(at));
    &line[..line.len() - line.trim_start().len()]
}

/// Each line ends with a line end.
pub fn indented(code: &str, indent: &str) -> String {
    let line = |line: &str| if line.is_empty() { "\n".into() } else { format!("{indent}{line}\n") };
    code.lines().map(line).collect()
}

/// Whether it is blank or a comment, and ends where it seems to.
fn is_remark(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '\t', ';']);
    text.is_empty() || text.starts_with("--") && !text.starts_with("--[") && !text.contains("]]")
}

impl Study {
    pub(super) fn span_of(&self, statement: usize) -> &Span {
        &self.syntax.statements[statement].span
    }

    fn starts_line(&self, at: usize) -> bool {
        self.document.text[self.document.line_around(at).start..at].trim().is_empty()
    }

    /// Where the next line starts, if only a comment follows `at`.
    fn line_after(&self, at: usize) -> Option<usize> {
        let end = self.document.line_around(at).end;
        is_remark(&self.document.text[at..end]).then_some(self.document.text.len().min(end + 1))
    }

    /// The start of the comments that stand right above a line, unless they head the file.
    fn heading(&self, line_start: usize) -> usize {
        let mut start = line_start;
        while let Some(above) = start.checked_sub(1).map(|end| self.document.line_around(end)) {
            let text = self.document.slice(&above);
            if text.trim().is_empty() || !is_remark(text) {
                return start;
            }
            start = above.start;
        }
        line_start
    }

    /// Whole lines, with the comments above them, if the statements share no line with others.
    pub(super) fn lines_of(&self, span: &Span) -> Option<Span> {
        let start = self.heading(self.document.line_around(span.start).start);
        Some(start..self.line_after(span.end)?).filter(|_| self.starts_line(span.start))
    }

    pub(super) fn insert_before(&self, statement: usize, code: &str) -> Patch {
        let start = self.span_of(statement).start;
        let indent = indent_at(&self.document, start);
        let lines = indented(code, indent);
        match self.starts_line(start) {
            true => Patch::insert(self.heading(start - indent.len()), lines),
            false => Patch::insert(start, format!("{}{indent}", lines.trim_start())),
        }
    }

    pub(super) fn insert_after(&self, statement: usize, code: &str) -> Patch {
        let span = self.span_of(statement);
        let lines = indented(code, indent_at(&self.document, span.start));
        match self.line_after(span.end) {
            Some(next) if self.document.text[..next].ends_with('\n') => Patch::insert(next, lines),
            Some(end) => Patch::insert(end, format!("\n{lines}")),
            None => Patch::insert(span.end, format!("\n{lines}")),
        }
    }

    /// As a paragraph of its own at the end of the script.
    pub(super) fn append(&self, code: &str) -> Patch {
        let last = self.syntax.statements.iter().rposition(|own| own.parent.is_none());
        let is_return =
            |own: &usize| self.syntax.statements[*own].form == crate::syntax::Form::Return;
        if let Some(last) = last.filter(is_return) {
            return self.insert_before(last, &format!("{}\n\n", code.trim_end()));
        }
        let text = &self.document.text;
        let ends = text.len() - text.trim_end_matches('\n').len();
        let gap = if text.is_empty() { 0 } else { 2_usize.saturating_sub(ends) };
        Patch::insert(text.len(), "\n".repeat(gap) + &indented(code, ""))
    }

    /// Takes out statements with their comments, and leaves no double or dangling blank line.
    pub(super) fn remove(&self, spans: &[Span]) -> Vec<Patch> {
        let mut spans: Vec<Span> =
            spans.iter().map(|own| self.lines_of(own).unwrap_or(own.clone())).collect();
        spans.sort_by_key(|span| span.start);
        let text = &self.document.text;
        let mut joined: Vec<Span> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if span.start <= last.end || text[last.end..span.start] == *"\n" => {
                    last.end = last.end.max(span.end)
                }
                _ => joined.push(span),
            }
        }
        let tidy = |span: Span| {
            let (before, after) = (&text[..span.start], &text[span.end..]);
            let ends_block =
                after.is_empty() || after.trim_start_matches([' ', '\t']).starts_with("end\n");
            let has_gap_before = before.ends_with("\n\n");
            match after.starts_with('\n') && text[span.clone()].ends_with('\n') {
                true if has_gap_before || before.is_empty() || before.ends_with("do\n") => {
                    span.start..span.end + 1
                }
                false if has_gap_before && ends_block => span.start - 1..span.end,
                _ => span,
            }
        };
        joined.into_iter().map(tidy).map(Patch::remove).collect()
    }
}
