//! The tokens of Lua source, found with no Lua state.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a [u8]),
    Text(Vec<u8>),
    Symbol(u8),
}

/// The tokens of some source, without its comments, each with its place. What is not Lua gives
/// symbols.
pub fn tokens(source: &[u8]) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let rest = &source[at..];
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
    let inside = source[1 + level..].strip_prefix(b"[")?;
    let close = format!("]{}]", "=".repeat(level));
    let end = memchr::memmem::find(inside, close.as_bytes()).unwrap_or(inside.len());
    Some((&inside[..end], source.len().min(end + 2 * close.len())))
}

/// Its bytes, and its length in the source.
fn quoted_string(source: &[u8]) -> (Vec<u8>, usize) {
    let mut text = Vec::new();
    let mut at = 1;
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
