//! Lua as text, with no Lua state: its tokens, and the values that are written out in full.

use std::fmt::{self, Write};
use std::ops::Range;

use mlua::{IntoLua, Lua, Value};

use super::values::{list_length, whole_if_possible};

/// A gradient's colours are as deep as a parameter goes.
const DEEPEST: usize = 3;
const LONGEST_LIST: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a [u8]),
    Text(Vec<u8>),
    Symbol(u8),
}

/// The tokens of some source, without its comments, each with its place. What is not Lua gives symbols.
pub fn tokens(source: &[u8]) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &source[at..]);
            let (token, length) = match *rest {
                [] => return None,
                [space, ..] if space.is_ascii_whitespace() => (None, 1),
                [b'-', b'-', ..] => (
                    None,
                    2 + long_string(&rest[2..]).map_or_else(
                        || rest[2..].iter().take_while(|byte| !b"\r\n".contains(byte)).count(),
                        |(_, length)| length,
                    ),
                ),
                [b'"' | b'\'', ..] => {
                    let (text, length) = quoted_string(rest);
                    (Some(Token::Text(text)), length)
                }
                [b'[', ..] if let Some((text, length)) = long_string(rest) => {
                    (Some(Token::Text(text.into())), length)
                }
                [b'.', b'.', ..] => (Some(Token::Symbol(b'.')), 2),
                [symbol, ..] => match word_length(rest) {
                    0 => (Some(Token::Symbol(symbol)), 1),
                    length => (Some(Token::Word(&rest[..length])), length),
                },
            };
            at += length;
            if let Some(token) = token {
                return Some((token, start..at));
            }
        }
    })
}

fn word_length(source: &[u8]) -> usize {
    let is_number = matches!(source, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    let belongs = |&(at, byte): &(usize, &u8)| match byte {
        b'.' => is_number,
        b'+' | b'-' => is_number && source[at - 1].eq_ignore_ascii_case(&b'e'),
        _ => byte.is_ascii_alphanumeric() || *byte == b'_',
    };
    source.iter().enumerate().take_while(belongs).count()
}

/// What is between `[==[` and `]==]`, and the length with them.
fn long_string(source: &[u8]) -> Option<(&[u8], usize)> {
    let level = source.strip_prefix(b"[")?.iter().take_while(|byte| **byte == b'=').count();
    let (inside, close) =
        (source[1 + level..].strip_prefix(b"[")?, format!("]{}]", "=".repeat(level)));
    let end = memchr::memmem::find(inside, close.as_bytes()).unwrap_or(inside.len());
    Some((&inside[..end], source.len().min(end + 2 * close.len())))
}

/// Its bytes, and its length in the source.
fn quoted_string(source: &[u8]) -> (Vec<u8>, usize) {
    let (mut text, mut at) = (Vec::new(), 1);
    while let Some(&byte) = source.get(at).filter(|byte| **byte != source[0]) {
        let rest = &source[at + 1..];
        let number = |skip: usize, most: usize, radix: u32| {
            let digits = rest[skip..]
                .iter()
                .take(most)
                .map_while(|digit| char::from(*digit).to_digit(radix));
            digits.fold((0, skip), |(sum, length), digit| (sum * radix + digit, length + 1))
        };
        let (byte, length) = match (byte, rest) {
            (b'\\', [b'u', b'{', ..]) => {
                let (code, length) = number(2, 6, 16);
                text.extend(String::from_iter(char::from_u32(code)).bytes());
                at += length + 2;
                continue;
            }
            (b'\\', [b'0'..=b'9', ..]) => number(0, 3, 10),
            (b'\\', [b'x', ..]) => number(1, 2, 16),
            (b'\\', [letter, ..]) => (
                b"abtnvfr"
                    .iter()
                    .position(|known| known == letter)
                    .map_or((*letter).into(), |index| 7 + index as u32),
                1,
            ),
            _ => (byte.into(), 0),
        };
        text.push(byte as u8);
        at += 1 + length;
    }
    (text, source.len().min(at + 1))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Literal>),
}

impl Literal {
    pub fn parse(text: &str) -> Option<Self> {
        let tokens: Vec<_> = tokens(text.as_bytes()).map(|(token, _)| token).collect();
        Self::read(&tokens).filter(|(_, rest)| rest.is_empty()).map(|(literal, _)| literal)
    }

    /// The one that some tokens start with, and those that follow it.
    pub fn read<'a>(tokens: &'a [Token<'a>]) -> Option<(Self, &'a [Token<'a>])> {
        Self::read_within(tokens, 0)
    }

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
                let (mut items, mut rest) = (Vec::new(), rest);
                while *rest.first()? != Token::Symbol(b'}') {
                    let (item, after) = Self::read_within(rest, depth + 1)?;
                    items.push(item);
                    rest = match after.first()? {
                        Token::Symbol(b',' | b';') => &after[1..],
                        Token::Symbol(b'}') => after,
                        _ => return None,
                    };
                }
                (Self::List(items), &rest[1..])
            }
            _ => return None,
        })
    }

    pub fn of(value: &Value) -> Option<Self> {
        Self::of_within(value, 0, &mut 0)
    }

    fn of_within(value: &Value, depth: usize, count: &mut usize) -> Option<Self> {
        *count += 1;
        Some(match value {
            Value::Boolean(flag) => Self::Bool(*flag),
            Value::Integer(n) => Self::Number(*n as f64),
            Value::Number(n) if n.is_finite() => Self::Number(*n),
            Value::String(text) if text.as_bytes().len() <= 64 => {
                Self::Text(text.to_string_lossy())
            }
            Value::Table(table)
                if depth < DEEPEST && *count + list_length("", table).ok()? <= LONGEST_LIST =>
            {
                Self::List(
                    table
                        .sequence_values()
                        .map(|item| Self::of_within(&item.ok()?, depth + 1, count))
                        .collect::<Option<_>>()?,
                )
            }
            _ => return None,
        })
    }

    pub fn list_of(numbers: &[f64]) -> Self {
        Self::List(numbers.iter().copied().map(Self::Number).collect())
    }

    /// Those of a list that has nothing else.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        let Self::List(items) = self else { return None };
        items.iter().map(|item| if let Self::Number(n) = item { Some(*n) } else { None }).collect()
    }

    pub fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        match self {
            Self::Bool(flag) => flag.into_lua(lua),
            Self::Number(n) => Ok(whole_if_possible(*n)),
            Self::Text(text) => text.as_str().into_lua(lua),
            Self::List(items) => items
                .iter()
                .map(|item| item.to_lua(lua))
                .collect::<mlua::Result<Vec<_>>>()?
                .into_lua(lua),
        }
    }
}

/// As Lua source.
impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Number(n) => crate::base::property::Value::Number(*n).fmt(f),
            Self::Text(text) => {
                f.write_char('"')?;
                text.chars().try_for_each(|character| match character {
                    '"' | '\\' => write!(f, "\\{character}"),
                    _ if character.is_control() => write!(f, "{}", character.escape_unicode()),
                    _ => f.write_char(character),
                })?;
                f.write_char('"')
            }
            Self::List(items) => write!(
                f,
                "{{ {} }}",
                items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_lua_reads_and_lua_reads_what_it_writes() {
        let lua = Lua::new();
        let texts = [
            r#"{ 1, -2.5e-3; {.5, "a\"\\\65\x42\u{e9}\n", [==[]]x]==]}, --[[ } ]] true, }"#,
            "'--' -- {",
            "{{0,{1,1e20}}}",
        ];
        for text in texts {
            let literal = Literal::parse(text).unwrap();
            for source in [text.into(), literal.to_string()] {
                assert_eq!(
                    Literal::of(&lua.load(format!("return {source}")).eval().unwrap()),
                    Some(literal.clone())
                );
            }
            // No part of it may panic.
            (0..text.len()).for_each(|end| _ = Literal::parse(&text[..end]));
        }
        for text in ["1 + 1", "{ x = 1 }", "nan", "{ 1 2 }", "{", "", "{{{{1}}}}"] {
            assert_eq!(Literal::parse(text), None, "{text}");
        }
    }
}
