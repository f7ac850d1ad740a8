//! Plain data as Lua text: reading a value that is written out in full, and writing one.

use std::fmt::Write;

use super::datum::Datum;
use crate::base::property::Value;
use crate::package::tokens::{Token, tokens};

/// A gradient's colours are as deep as a parameter goes.
pub const DEEPEST: usize = 3;

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => _ = write!(quoted, "\\{character}"),
            _ if character.is_control() => quoted.extend(character.escape_unicode()),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

impl Datum {
    /// From a boolean, a number, a string or a list of such.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let tokens: Vec<_> = tokens(text.as_bytes()).map(|(token, _)| token).collect();
        let (datum, rest) = Self::read_within(&tokens, 0)?;
        rest.is_empty().then_some(datum)
    }

    /// The one that some tokens start with, and the tokens that follow it.
    fn read_within<'a>(tokens: &'a [Token<'a>], depth: usize) -> Option<(Self, &'a [Token<'a>])> {
        let number = |word| str::from_utf8(word).ok()?.parse().ok().filter(|n: &f64| n.is_finite());
        Some(match tokens {
            [Token::Word(word @ (b"true" | b"false")), rest @ ..] => {
                (Self::Bool(word == b"true"), rest)
            }
            [Token::Word(word), rest @ ..] => (Self::Number(number(word)?), rest),
            [Token::Symbol(b'-'), Token::Word(word), rest @ ..] => {
                (Self::Number(-number(word)?), rest)
            }
            [Token::Text(text), rest @ ..] => {
                (Self::Text(String::from_utf8_lossy(text).into()), rest)
            }
            [Token::Symbol(b'{'), rest @ ..] if depth < DEEPEST => {
                let mut items = Vec::new();
                let mut rest = rest;
                while *rest.first()? != Token::Symbol(b'}') {
                    let (item, after) = Self::read_within(rest, depth + 1)?;
                    items.push(item);
                    rest = match after.first()? {
                        Token::Symbol(b',' | b';') => &after[1..],
                        Token::Symbol(b'}') => after,
                        _ => return None,
                    };
                }
                (Self::list(items), &rest[1..])
            }
            _ => return None,
        })
    }

    /// As Lua source. `None` if it has a nil, or a table that is no list.
    pub(crate) fn source(&self) -> Option<String> {
        match self {
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Number(number) => Some(Value::Number(*number).to_string()),
            Self::Text(text) => Some(quoted(text)),
            _ => {
                let items: Option<Vec<_>> =
                    self.items()?.iter().map(|item| item.source()).collect();
                Some(format!("{{ {} }}", items?.join(", ")))
            }
        }
    }

    /// As Lua, for people to read, with long tables and strings cut short.
    #[cfg(feature = "cli")]
    pub(crate) fn summary(&self) -> String {
        const MOST: usize = 32;
        let entry = |((key, value), index): (&(Self, Self), u32)| {
            // No table holds a nil.
            let value = if *value == Self::Nil { "function".into() } else { value.summary() };
            match key {
                Self::Text(name) => format!("{} = {value}", dps_common::text::abridged(name)),
                _ if *key == Self::Number(index.into()) => value,
                _ => format!("[{}] = {value}", key.summary()),
            }
        };
        let (mut items, count): (Vec<_>, _) = match self {
            Self::Nil => return "nil".into(),
            Self::Bool(flag) => return flag.to_string(),
            Self::Number(n) => return Value::Number(*n).to_string(),
            Self::Text(text) => return quoted(&text.chars().take(400).collect::<String>()),
            Self::Numbers(numbers) => (
                numbers.iter().take(MOST).map(|n| Self::Number(*n).summary()).collect(),
                numbers.len(),
            ),
            Self::Table(entries) => {
                (entries.iter().zip(1..).take(MOST).map(entry).collect(), entries.len())
            }
        };
        items.extend((count > MOST).then(|| "...".into()));
        if items.is_empty() { "{}".into() } else { format!("{{ {} }}", items.join(", ")) }
    }
}
