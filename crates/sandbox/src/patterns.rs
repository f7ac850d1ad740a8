//! Lua's patterns. A short one can backtrack for years, so this matcher polls the time limit,
//! which Lua's own cannot. `strings.rs` makes the library's functions of it.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use dps_common::alarms;

// Lua's own limits.
const DEPTH: usize = 200;
const CAPTURES: usize = 32;

/// Why a match has no answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Interrupted,
    /// With Lua's own message.
    Malformed(&'static str),
    /// There is no capture with this number, from 1.
    NoCapture(u8),
}

#[derive(Clone, Copy)]
enum CaptureEnd {
    Open,
    Position,
    To(usize),
}

/// What a pair of parentheses holds.
pub enum Capture<'a> {
    Text(&'a [u8]),
    /// From 1.
    Position(usize),
}

pub struct Matcher<'a> {
    subject: &'a [u8],
    is_anchored: bool,
    pattern: &'a [u8],
    interrupted: &'a AtomicBool,
    captures: [(usize, CaptureEnd); CAPTURES],
    count: usize,
    /// Kept here, so that the recursion returns in registers.
    stop: Option<Stop>,
}

/// Whether a pattern matches only itself.
pub fn is_plain(pattern: &[u8]) -> bool {
    !pattern.iter().any(|byte| {
        matches!(byte, b'^' | b'$' | b'*' | b'+' | b'?' | b'.' | b'(' | b'[' | b'%' | b'-')
    })
}

/// For each byte, a bit for each class that it is in, at the place of the class's letter.
static CLASSES: [u32; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 128 {
        let byte = index as u8;
        let mut letter = b'a';
        while letter <= b'z' {
            if let Some(true) = class_has(letter, byte) {
                table[index] |= 1 << (letter - b'a');
            }
            letter += 1;
        }
        index += 1;
    }
    table
};

/// `None` if the letter names no class.
const fn class_has(letter: u8, byte: u8) -> Option<bool> {
    Some(match letter {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return None,
    })
}

/// What matches one byte.
#[derive(Clone, Copy)]
enum CharClass<'a> {
    Any,
    Byte(u8),
    /// A bit of [`CLASSES`], and whether its members or the others are wanted.
    Class(u32, bool),
    /// What is between the brackets, less any `^`; and likewise.
    Set(&'a [u8], bool),
}

impl<'a> CharClass<'a> {
    /// The item that `pattern` starts with, and the rest.
    #[inline(always)]
    fn split(pattern: &'a [u8]) -> Result<(Self, &'a [u8]), Stop> {
        Ok(match pattern {
            [b'.', rest @ ..] => (Self::Any, rest),
            [b'%', letter, rest @ ..] => (Self::escaped(*letter), rest),
            [] | [b'%'] => return Err(Stop::Malformed("malformed pattern (ends with '%')")),
            [b'[', b'^', set @ ..] => Self::split_set(set, false)?,
            [b'[', set @ ..] => Self::split_set(set, true)?,
            [byte, rest @ ..] => (Self::Byte(*byte), rest),
        })
    }

    /// The first member may be a closing bracket.
    fn split_set(set: &'a [u8], wanted: bool) -> Result<(Self, &'a [u8]), Stop> {
        let mut end = 0;
        while let Some(byte) = set.get(end) {
            if *byte == b']' && end > 0 {
                return Ok((Self::Set(&set[..end], wanted), &set[end + 1..]));
            }
            end += if *byte == b'%' { 2 } else { 1 };
        }
        Err(Stop::Malformed("malformed pattern (missing ']')"))
    }

    #[inline(always)]
    fn escaped(letter: u8) -> Self {
        match letter | 32 {
            lower if class_has(lower, 0).is_some() => {
                Self::Class(1 << (lower - b'a'), lower == letter)
            }
            _ => Self::Byte(letter),
        }
    }

    #[inline(always)]
    fn has(self, byte: u8) -> bool {
        match self {
            Self::Any => true,
            Self::Byte(own) => own == byte,
            Self::Class(bit, wanted) => (CLASSES[usize::from(byte)] & bit != 0) == wanted,
            Self::Set(set, wanted) => set_has(set, byte) == wanted,
        }
    }
}

fn set_has(mut set: &[u8], byte: u8) -> bool {
    loop {
        let (found, rest) = match set {
            [] => return false,
            [b'%', letter, rest @ ..] => (CharClass::escaped(*letter).has(byte), rest),
            // Left over from a range that ends in `%`, it escapes the closing bracket.
            [b'%'] => return byte == b']',
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [one, rest @ ..] => (*one == byte, rest),
        };
        if found {
            return true;
        }
        set = rest;
    }
}

impl<'a> Matcher<'a> {
    /// In `gmatch`, a `^` cannot anchor and is an ordinary character.
    #[inline]
    pub fn new(
        subject: &'a [u8],
        pattern: &'a [u8],
        can_anchor: bool,
        interrupted: &'a AtomicBool,
    ) -> Self {
        let rest = pattern.strip_prefix(b"^").filter(|_| can_anchor);
        Self {
            subject,
            is_anchored: rest.is_some(),
            pattern: rest.unwrap_or(pattern),
            interrupted,
            captures: [(0, CaptureEnd::Open); CAPTURES],
            count: 0,
            stop: None,
        }
    }

    pub fn is_anchored(&self) -> bool {
        self.is_anchored
    }

    /// The first match from `from` on that does not end where the last one did.
    pub fn find(
        &mut self,
        from: usize,
        last_end: Option<usize>,
    ) -> Result<Option<Range<usize>>, Stop> {
        for start in from..self.subject.len() + 1 {
            self.count = 0;
            match (self.matches(start, self.pattern, DEPTH), self.stop) {
                (_, Some(stop)) => return Err(stop),
                (Some(end), _) if Some(end) != last_end => return Ok(Some(start..end)),
                _ if self.is_anchored => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// How many captures the last match has.
    pub fn capture_count(&self) -> usize {
        self.count
    }

    /// One of them, from 0. Where there are none, the first is the `whole` match.
    pub fn capture(&self, index: usize, whole: &Range<usize>) -> Result<Capture<'a>, Stop> {
        match self.captures[..self.count].get(index) {
            None if index == 0 => Ok(Capture::Text(&self.subject[whole.clone()])),
            None => Err(Stop::NoCapture(index as u8 + 1)),
            Some((_, CaptureEnd::Open)) => Err(Stop::Malformed("unfinished capture")),
            Some((start, CaptureEnd::Position)) => Ok(Capture::Position(start + 1)),
            Some((start, CaptureEnd::To(end))) => Ok(Capture::Text(&self.subject[*start..*end])),
        }
    }

    /// Ends the search, by passing for a match.
    #[cold]
    fn halt(&mut self, stop: Stop) -> Option<usize> {
        self.stop = Some(stop);
        Some(0)
    }

    /// Where `pattern` ends, if it matches from `at`. `depth` more calls may nest.
    fn matches(&mut self, mut at: usize, mut pattern: &'a [u8], depth: usize) -> Option<usize> {
        let Some(depth) = depth.checked_sub(1) else {
            return self.halt(Stop::Malformed("pattern too complex"));
        };
        let subject = self.subject;
        while !alarms::is_set(self.interrupted) {
            (at, pattern) = match pattern {
                [] => return Some(at),
                [b'$'] => return (at == subject.len()).then_some(at),
                [b'(', b')', rest @ ..] => return self.open(CaptureEnd::Position, at, rest, depth),
                [b'(', rest @ ..] => return self.open(CaptureEnd::Open, at, rest, depth),
                [b')', rest @ ..] => return self.close(at, rest, depth),
                [b'%', letter @ (b'b' | b'f' | b'0'..=b'9'), rest @ ..] => {
                    match self.special(*letter, at, rest) {
                        Ok(step) => step?,
                        Err(stop) => return self.halt(stop),
                    }
                }
                _ => {
                    let (item, rest) = match CharClass::split(pattern) {
                        Ok(parts) => parts,
                        Err(stop) => return self.halt(stop),
                    };
                    match (subject.get(at).is_some_and(|byte| item.has(*byte)), rest) {
                        (false, [b'*' | b'?' | b'-', rest @ ..]) => (at, rest),
                        (false, _) => return None,
                        (_, [b'?', rest @ ..]) => match self.matches(at + 1, rest, depth) {
                            None => (at, rest),
                            found => return found,
                        },
                        (_, [b'+', rest @ ..]) => return self.longest(item, at + 1, rest, depth),
                        (_, [b'*', rest @ ..]) => return self.longest(item, at, rest, depth),
                        (_, [b'-', rest @ ..]) => return self.shortest(item, at, rest, depth),
                        _ => (at + 1, rest),
                    }
                }
            };
        }
        self.halt(Stop::Interrupted)
    }

    fn longest(
        &mut self,
        item: CharClass,
        at: usize,
        rest: &'a [u8],
        depth: usize,
    ) -> Option<usize> {
        let text = &self.subject[at..];
        let run = match item {
            CharClass::Any => None,
            CharClass::Set(..) => {
                text.iter().position(|b| !item.has(*b) || alarms::is_set(self.interrupted))
            }
            _ => text.iter().position(|byte| !item.has(*byte)),
        };
        (at..at + run.unwrap_or(text.len()) + 1).rev().find_map(|at| self.matches(at, rest, depth))
    }

    fn shortest(
        &mut self,
        item: CharClass,
        mut at: usize,
        rest: &'a [u8],
        depth: usize,
    ) -> Option<usize> {
        loop {
            let found = self.matches(at, rest, depth);
            if found.is_some() || !item.has(*self.subject.get(at)?) {
                return found;
            }
            at += 1;
        }
    }

    fn open(
        &mut self,
        extent: CaptureEnd,
        at: usize,
        rest: &'a [u8],
        depth: usize,
    ) -> Option<usize> {
        let Some(capture) = self.captures.get_mut(self.count) else {
            return self.halt(Stop::Malformed("too many captures"));
        };
        *capture = (at, extent);
        self.count += 1;
        let found = self.matches(at, rest, depth);
        self.count -= usize::from(found.is_none());
        found
    }

    fn close(&mut self, at: usize, rest: &'a [u8], depth: usize) -> Option<usize> {
        let is_open = |capture: &(usize, CaptureEnd)| matches!(capture.1, CaptureEnd::Open);
        let Some(index) = self.captures[..self.count].iter().rposition(is_open) else {
            return self.halt(Stop::Malformed("invalid pattern capture"));
        };
        self.captures[index].1 = CaptureEnd::To(at);
        let found = self.matches(at, rest, depth);
        if found.is_none() {
            self.captures[index].1 = CaptureEnd::Open;
        }
        found
    }

    /// `%b`, `%f` and back-references: where the subject and the pattern go on, if it matches.
    fn special(
        &self,
        letter: u8,
        at: usize,
        rest: &'a [u8],
    ) -> Result<Option<(usize, &'a [u8])>, Stop> {
        let text = &self.subject[at..];
        let (length, rest) = match (letter, rest) {
            (b'b', [open, close, rest @ ..]) => (balanced(text, *open, *close), rest),
            (b'b', _) => {
                return Err(Stop::Malformed("malformed pattern (missing arguments to '%b')"));
            }
            (b'f', [b'[', ..]) => {
                let (set, rest) = CharClass::split(rest)?;
                let has = |at: usize| set.has(self.subject.get(at).copied().unwrap_or(0));
                ((!has(at.wrapping_sub(1)) && has(at)).then_some(0), rest)
            }
            (b'f', _) => return Err(Stop::Malformed("missing '[' after '%f' in pattern")),
            _ => match self.captures[..self.count].get(usize::from(letter.wrapping_sub(b'1'))) {
                None | Some((_, CaptureEnd::Open)) => return Err(Stop::NoCapture(letter - b'0')),
                Some((_, CaptureEnd::Position)) => (None, rest),
                Some((start, CaptureEnd::To(end))) => {
                    (text.starts_with(&self.subject[*start..*end]).then_some(end - start), rest)
                }
            },
        };
        Ok(length.map(|length| (at + length, rest)))
    }
}

/// The length of the balanced run that `text` starts with.
fn balanced(text: &[u8], open: u8, close: u8) -> Option<usize> {
    let mut depth = 1;
    let closes = |byte: &u8| {
        depth += if *byte == close { -1 } else { i64::from(*byte == open) };
        depth == 0
    };
    Some(text.strip_prefix(&[open])?.iter().position(closes)? + 2)
}
