//! Numbers, tables and lines, as a person would write them in Lua.

use glam::DVec3;

use crate::values::{Interval, Keys};

/// What the usual linter allows.
const WIDTH: usize = 120;

/// To five digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{:.4e}", value.clamp(-1e12, 1e12)).parse().unwrap_or_default();
    if rounded.abs() >= 1e-6 { rounded.to_string() } else { "0".into() }
}

pub fn numbers(values: impl IntoIterator<Item = f64>) -> String {
    values.into_iter().map(number).collect::<Vec<_>>().join(", ")
}

pub fn vector(vector: DVec3) -> String {
    numbers(vector.to_array())
}

/// A mean and any deviation, each with a `factor` such as `" * size"`.
pub fn deviated(span: Interval, factor: &str) -> String {
    let mean = number(span.mean()) + factor;
    if span.is_fixed() { mean } else { format!("{mean}, {}{factor}", number(span.half())) }
}

/// One curve of numbers, or of colours from four.
pub fn curve(channels: &[Keys]) -> String {
    let short = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    let mut times: Vec<_> = channels
        .iter()
        .filter(|own| own.constant().is_none())
        .flat_map(Keys::keys)
        .map(|key| key.0)
        .collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let is_even = times.len() > 1
        && (0..)
            .zip(&times)
            .all(|(index, t)| (f64::from(index) / (times.len() - 1) as f64 - t).abs() < 1e-4);
    let key = |t: f64| {
        let values = numbers(channels.iter().map(|channel| short(channel.at(t))));
        let value = if channels.len() > 1 { format!("{{ {values} }}") } else { values };
        if is_even { value } else { format!("{{ {}, {value} }}", number(short(t))) }
    };
    format!(
        "{{ {} }}",
        times
            .iter()
            .chain(times.is_empty().then_some(&0.0))
            .map(|t| key(*t))
            .collect::<Vec<_>>()
            .join(", ")
    )
}

/// The sum of those that are not 0.
pub fn sum(terms: impl IntoIterator<Item = String>) -> String {
    let terms: Vec<_> = terms.into_iter().filter(|term| term != "0").collect();
    if terms.is_empty() { "0".into() } else { terms.join(" + ").replace("+ -", "- ") }
}

/// In brackets, if it is a sum.
pub fn factor(expression: &str) -> String {
    let mut depth = 0;
    let is_sum = expression.as_bytes().windows(3).any(|three| {
        depth += i32::from(b"({".contains(&three[0])) - i32::from(b")}".contains(&three[0]));
        depth == 0 && (three == b" + " || three == b" - ")
    });
    if is_sum { format!("({expression})") } else { expression.into() }
}

pub fn product(a: &str, b: &str) -> String {
    match (a, b) {
        ("0", _) | (_, "0") => "0".into(),
        ("1", other) | (other, "1") => other.into(),
        _ => format!("{} * {}", factor(a), factor(b)),
    }
}

#[derive(Default)]
pub struct Lines {
    pub text: String,
    depth: usize,
}

impl Lines {
    /// No string in it has a space, so it may be broken at any.
    pub fn line(&mut self, code: impl AsRef<str>) {
        let indent = "  ".repeat(self.depth);
        let mut rest = code.as_ref();
        let mut start = if rest.is_empty() { String::new() } else { indent.clone() };
        while start.len() + rest.len() > WIDTH {
            let fitting = &rest[..WIDTH - start.len()];
            let after =
                |mark: &str| fitting.rfind(mark).map(|at| at + mark.len()).filter(|at| *at > 40);
            let Some(at) = ["}, ", "), ", ", ", " "].into_iter().find_map(after) else { break };
            self.text += &format!("{start}{}\n", rest[..at].trim_end());
            start = format!("{indent}    ");
            rest = &rest[at..];
        }
        self.text += &format!("{start}{rest}\n");
    }

    /// Any text. It has no line ends, and a space follows each `--`, so it stays a comment.
    pub fn comment(&mut self, text: &str) {
        let start = format!("{}--", "  ".repeat(self.depth));
        let mut line = String::new();
        let pieces = text.split_whitespace().flat_map(|word| {
            word.chars()
                .collect::<Vec<_>>()
                .chunks(25)
                .map(String::from_iter)
                .enumerate()
                .collect::<Vec<_>>()
        });
        for (index, piece) in pieces {
            if start.len() + line.len() + piece.len() >= WIDTH {
                self.text += &format!("{start}{}\n", std::mem::take(&mut line));
            }
            line += if index == 0 || line.is_empty() { " " } else { "" };
            line += &piece;
        }
        // The linter takes orders from comments.
        self.text += &format!("{start}{line}\n").replace("-- luacheck:", "-- 'luacheck':");
    }

    /// Nothing, if it has no lines.
    pub fn block(&mut self, open: &str, lines: &[String], close: &str) {
        if !lines.is_empty() {
            self.within(open, |inner| lines.iter().for_each(|line| inner.line(line)), close);
        }
    }

    pub fn within(&mut self, open: &str, inner: impl FnOnce(&mut Self), close: &str) {
        self.line(open);
        self.depth += 1;
        inner(self);
        self.depth -= 1;
        self.line(close);
    }
}
