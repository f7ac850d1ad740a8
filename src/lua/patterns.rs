//! Lua matches patterns in C, where no hook can reach, and a short pattern can backtrack for
//! years. So a match that could be long is first rehearsed here, under the time limit. If the
//! rehearsal ends, the real one will too, in about the same time.

use crate::base::error::Result;
use crate::base::limits::Budget;

/// Lua gives up on a pattern that nests deeper.
const DEPTH: usize = 200;
/// About a tenth of a second.
const HARMLESS_STEPS: f64 = 3e7;

/// The longest subject that this pattern is sure to be quick on.
pub fn harmless_length(pattern: &[u8]) -> usize {
    let count = |wanted: &[u8]| pattern.iter().filter(|byte| wanted.contains(byte)).count() as f64;
    let scans =
        pattern.windows(2).filter(|pair| matches!(pair, [b'%', b'b' | b'1'..=b'9'])).count() as f64;
    let steps = HARMLESS_STEPS / (pattern.len() + 1) as f64 / count(b"?").exp2();
    (steps.powf((1.0 + count(b"*+-") + scans).recip()) - 1.0) as usize
}

/// Why a rehearsal ended early.
enum Stop {
    OutOfTime,
    /// The real match will raise its own error here.
    Malformed,
}

struct Rehearsal<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    /// Each one's start, and its end once it is closed.
    captures: Vec<(usize, Option<usize>)>,
    budget: &'a Budget,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Plain,
    First,
    /// As `gsub` does.
    All,
    /// As `gmatch` does, where `^` is an ordinary character.
    AllUnanchored,
}

pub fn rehearse(
    subject: &[u8],
    pattern: &[u8],
    mut at: usize,
    search: Search,
    budget: &Budget,
) -> Result<()> {
    let anchored = pattern.first() == Some(&b'^') && matches!(search, Search::First | Search::All);
    let mut rehearsal = Rehearsal { subject, pattern, captures: Vec::new(), budget };
    let mut last_end = None;
    while at <= subject.len() {
        rehearsal.captures.clear();
        let end = match search {
            Search::Plain if budget.is_expired() => Err(Stop::OutOfTime),
            Search::Plain => Ok(subject[at..].starts_with(pattern).then_some(at)),
            _ => rehearsal.matches(at, anchored.into(), 0),
        };
        match end {
            Err(Stop::OutOfTime) => return Err(budget.out_of_time()),
            Err(Stop::Malformed) => break,
            Ok(Some(_)) if matches!(search, Search::Plain | Search::First) => break,
            _ if anchored => break,
            Ok(Some(end)) if last_end != Some(end) => (at, last_end) = (end, Some(end)),
            Ok(_) => at += 1,
        }
    }
    Ok(())
}

fn in_class(byte: u8, class: u8) -> bool {
    let member = match class.to_ascii_lowercase() {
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
        _ => return byte == class,
    };
    member == class.is_ascii_lowercase()
}

/// Whether a byte matches one item: a character, a class, or a set in brackets.
fn in_item(byte: u8, item: &[u8]) -> bool {
    let (mut set, wanted) = match item {
        [b'.'] => return true,
        [b'%', class] => return in_class(byte, *class),
        [b'[', b'^', set @ .., _] => (set, false),
        [b'[', set @ .., _] => (set, true),
        _ => return item == [byte],
    };
    loop {
        let (found, rest) = match set {
            [] => return !wanted,
            [b'%', class, rest @ ..] => (in_class(byte, *class), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [one, rest @ ..] => (*one == byte, rest),
        };
        if found {
            return wanted;
        }
        set = rest;
    }
}

impl<'a> Rehearsal<'a> {
    fn item(&self, place: usize) -> Result<&'a [u8], Stop> {
        let rest = &self.pattern[place..];
        let length = match rest {
            [b'%', ..] => 2,
            [b'[', ..] => {
                // The first character of a set is a member even if it is the closing bracket.
                let mut end = 1 + usize::from(rest.get(1) == Some(&b'^'));
                loop {
                    end += if *rest.get(end).ok_or(Stop::Malformed)? == b'%' { 2 } else { 1 };
                    if rest.get(end) == Some(&b']') {
                        break end + 1;
                    }
                }
            }
            _ => 1,
        };
        rest.get(..length).ok_or(Stop::Malformed)
    }

    /// Where the pattern from `place` on ends, if it matches the subject from `at`.
    fn matches(
        &mut self,
        mut at: usize,
        mut place: usize,
        depth: usize,
    ) -> Result<Option<usize>, Stop> {
        if depth > DEPTH {
            return Err(Stop::Malformed);
        }
        let (subject, budget) = (self.subject, self.budget);
        while !budget.is_expired() {
            let (advance, step) = match self.pattern[place..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == subject.len()).then_some(at)),
                [bracket @ (b'(' | b')'), ..] => return self.capture(bracket, at, place, depth),
                [b'%', b'b', open, close, ..] => (balanced(&subject[at..], open, close), 4),
                [b'%', b'f', b'[', ..] => {
                    let set = self.item(place + 2)?;
                    let has = |at: usize| in_item(subject.get(at).copied().unwrap_or(0), set);
                    ((!has(at.wrapping_sub(1)) && has(at)).then_some(0), 2 + set.len())
                }
                [b'%', b'b' | b'f', ..] => return Err(Stop::Malformed),
                [b'%', digit @ b'0'..=b'9', ..] => {
                    let Some(&(start, Some(end))) =
                        self.captures.get(usize::from(digit.wrapping_sub(b'1')))
                    else {
                        return Err(Stop::Malformed);
                    };
                    (
                        subject
                            .get(start..end)
                            .filter(|text| subject[at..].starts_with(text))
                            .map(<[u8]>::len),
                        2,
                    )
                }
                _ => {
                    let item = self.item(place)?;
                    let (after, fits) = (place + item.len() + 1, |byte: &u8| {
                        in_item(*byte, item) && !budget.is_expired()
                    });
                    match (self.pattern.get(after - 1), subject.get(at).is_some_and(fits)) {
                        (Some(b'*' | b'?' | b'-'), false) => (Some(0), item.len() + 1),
                        (Some(b'?'), true) => match self.matches(at + 1, after, depth + 1)? {
                            None => (Some(0), item.len() + 1),
                            found => return Ok(found),
                        },
                        (Some(b'-'), true) => {
                            let more = (at..subject.len())
                                .take_while(|at| fits(&subject[*at]))
                                .map(|at| at + 1);
                            return self.first_of(std::iter::once(at).chain(more), after, depth);
                        }
                        (Some(sign @ (b'*' | b'+')), true) => {
                            let longest =
                                at + subject[at..].iter().take_while(|byte| fits(byte)).count();
                            return self.first_of(
                                (at + usize::from(*sign == b'+')..=longest).rev(),
                                after,
                                depth,
                            );
                        }
                        (_, fits) => (fits.then_some(1), item.len()),
                    }
                }
            };
            let Some(advance) = advance else { return Ok(None) };
            (at, place) = (at + advance, place + step);
        }
        Err(Stop::OutOfTime)
    }

    fn first_of(
        &mut self,
        mut starts: impl Iterator<Item = usize>,
        place: usize,
        depth: usize,
    ) -> Result<Option<usize>, Stop> {
        starts.find_map(|at| self.matches(at, place, depth + 1).transpose()).transpose()
    }

    fn capture(
        &mut self,
        bracket: u8,
        at: usize,
        place: usize,
        depth: usize,
    ) -> Result<Option<usize>, Stop> {
        let (before, is_position) =
            (self.captures.clone(), bracket == b'(' && self.pattern.get(place + 1) == Some(&b')'));
        if bracket == b'(' {
            // A position is a capture that no back-reference matches.
            self.captures.push((at, is_position.then_some(usize::MAX)));
        } else {
            self.captures.iter_mut().rfind(|(_, end)| end.is_none()).ok_or(Stop::Malformed)?.1 =
                Some(at);
        }
        let found = self.matches(at, place + 1 + usize::from(is_position), depth + 1)?;
        if found.is_none() {
            self.captures = before;
        }
        Ok(found)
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

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::sim::random::Key;

    #[test]
    fn a_rehearsal_ends_where_lua_s_own_match_does() {
        let pieces = [
            "a", "b", ".", "%a", "%D", "[^a]", "[a-c]", "[]%]]", "*", "+", "-", "?", "(", ")",
            "()", "%1", "%b()", "%f[a]", "$",
        ];
        let (lua, mut stream, budget) =
            (mlua::Lua::new(), Key::new(5).stream(), Budget::unlimited());
        let find = lua
            .load("local ok, _, last = pcall(string.find, ...) return ok, ok and last or nil")
            .into_function()
            .unwrap();
        let mut matched = 0;
        for _ in 0..20_000 {
            let pattern: String = (0..stream.random_range(1..6))
                .map(|_| pieces[stream.random_range(0..pieces.len())])
                .collect();
            let subject: String = (0..stream.random_range(0..8))
                .map(|_| char::from(b"aab1()]"[stream.random_range(0..7)]))
                .collect();
            let (valid, want): (bool, Option<usize>) =
                find.call((&*subject, format!("^{pattern}"))).unwrap();
            let mut rehearsal = Rehearsal {
                subject: subject.as_bytes(),
                pattern: pattern.as_bytes(),
                captures: Vec::new(),
                budget: &budget,
            };
            let got = rehearsal.matches(0, 0, 0).ok();
            assert!(!valid || got == Some(want), "{subject:?} against {pattern:?}");
            matched += usize::from(want.is_some());
        }
        assert!(matched > 2000);
    }
}
