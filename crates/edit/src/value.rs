//! Plain data, and how it is written in Lua.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// What a script gives to a call, or a control gives to a script.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// Nil, or what is not plain data, such as a function.
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Table(BTreeMap<String, Value>),
}

/// How the strings of a value are written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    /// `"ALPHA"` stands for `dps.ALPHA`.
    pub has_constants: bool,
    /// The file is not Unicode, so other characters need escapes.
    pub is_ascii: bool,
    /// A whole number gets `.0`, since `dps.Param` tells the two kinds apart.
    pub is_float: bool,
}

impl Value {
    pub fn numbers(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Those of a list. Anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Table(entries) = self { entries.get(key) } else { None }
    }

    /// A list that has only numbers.
    pub fn as_numbers(&self) -> Option<Vec<f64>> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::number).collect()
    }

    pub(crate) fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::List(items) => items.iter().all(Self::is_finite),
            Self::Table(entries) => entries.values().all(Self::is_finite),
            _ => true,
        }
    }

    pub(crate) fn lua(&self, notation: Notation) -> String {
        let braced = |items: Vec<String>| match items.is_empty() {
            true => "{}".into(),
            false => format!("{{ {} }}", items.join(", ")),
        };
        match self {
            Self::Nil => "nil".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Number(number) => numeral(*number, notation.is_float),
            Self::Text(name) if notation.has_constants && is_constant(name) => {
                format!("dps.{name}")
            }
            Self::Text(text) => quoted(text, notation.is_ascii),
            Self::List(items) => braced(items.iter().map(|item| item.lua(notation)).collect()),
            Self::Table(entries) => {
                braced(entries.iter().map(|(key, value)| entry(key, value, notation)).collect())
            }
        }
    }
}

/// `key = value`, as it stands in a table.
pub(crate) fn entry(key: &str, value: &Value, notation: Notation) -> String {
    match is_name(key) {
        true => format!("{key} = {}", value.lua(notation)),
        false => format!("[{}] = {}", quoted(key, notation.is_ascii), value.lua(notation)),
    }
}

pub(crate) fn is_constant(name: &str) -> bool {
    is_name(name) && !name.contains(char::is_lowercase)
}

/// Whether Lua takes it as the name of a variable.
pub(crate) fn is_name(text: &str) -> bool {
    const KEYWORDS: &str = "and break do else elseif end false for function goto if in local nil \
                            not or repeat return then true until while";
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|own| own.is_ascii_alphanumeric() || own == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

/// To a thousandth, which is as fine as a hand can set it.
pub(crate) fn rounded(number: f64) -> f64 {
    (number * 1e3).round() / 1e3 + 0.0
}

fn numeral(number: f64, is_float: bool) -> String {
    let number = number + 0.0;
    let is_plain = number == 0.0 || (1e-6..1e15).contains(&number.abs());
    match (is_plain, is_float && number.fract() == 0.0) {
        (false, _) => format!("{number:e}"),
        (true, true) => format!("{number}.0"),
        (true, false) => number.to_string(),
    }
}

pub(crate) fn quoted(text: &str, is_ascii: bool) -> String {
    // The mark that needs fewer escapes, as formatters choose it.
    let mark = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
    let mut quoted = String::from(mark);
    for character in text.chars() {
        match character {
            '\n' => quoted.push_str("\\n"),
            _ if character == mark || character == '\\' => _ = write!(quoted, "\\{character}"),
            _ if character.is_control() || is_ascii && !character.is_ascii() => {
                quoted.extend(character.escape_unicode())
            }
            _ => quoted.push(character),
        }
    }
    quoted.push(mark);
    quoted
}

/// Undoes the escapes that [`quoted`] writes. Any other stays as it is.
pub(crate) fn unescaped(written: &str) -> String {
    let mut text = String::new();
    let mut rest = written;
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        let coded = || {
            let (digits, after) = escape.strip_prefix("u{")?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after))
        };
        let (character, after) = match escape.chars().next() {
            Some('n') => ('\n', &escape[1..]),
            Some(own @ ('"' | '\'' | '\\')) => (own, &escape[1..]),
            _ => coded().unwrap_or(('\\', escape)),
        };
        text.push(character);
        rest = after;
    }
    text + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_was_written_is_read_back() {
        let text = "é \"x\" 'y' \\n \n \t";
        let written = quoted(text, true);
        assert_eq!(unescaped(&written[1..written.len() - 1]), text);
        assert_eq!(unescaped(r"\z \u{"), r"\z \u{");
    }

    #[test]
    fn values_are_written_as_people_type_them() {
        let list =
            Value::List(vec![Value::numbers([-0.0, 0.25, 1e20]), Value::Text("DISC".into())]);
        assert_eq!(list.lua(Notation::default()), r#"{ { 0, 0.25, 1e20 }, "DISC" }"#);
        let notation = Notation { has_constants: true, is_float: true, is_ascii: false };
        assert_eq!(list.lua(notation), "{ { 0.0, 0.25, 1e20 }, dps.DISC }");
    }

    #[test]
    fn a_text_cannot_end_its_string() {
        assert_eq!(quoted("\") os.exit() --\n\\", false), r#"'") os.exit() --\n\\'"#);
        assert_eq!(quoted("'é\"\0", true), r#""'\u{e9}\"\u{0}""#);
    }
}
