//! A script's file as text that can be patched, with its encoding and its line ends kept.

use std::ops::Range;

use crate::refusal::{Refusal, Result};

/// Bytes of [`Document::text`].
pub type Span = Range<usize>;

/// The largest file that is edited.
pub const LARGEST: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub span: Span,
    pub text: String,
}

impl Patch {
    pub fn replace(span: &Span, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into() }
    }

    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(&(at..at), text)
    }

    pub fn remove(span: Span) -> Self {
        Self::replace(&span, "")
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Any 8-bit code page, of which each byte is held as one character.
    Legacy,
}

#[derive(Clone, Debug)]
pub struct Document {
    encoding: Encoding,
    /// With its byte-order mark and its own line ends.
    stored: String,
    /// As Lua gets it: with no mark, and with `\n` for every line end.
    pub text: String,
    /// Where each line starts in `text`, and in `stored`.
    lines: Vec<(usize, usize)>,
}

impl Document {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > LARGEST {
            return Err(Refusal::Unreadable("it is larger than 1 MiB".into()));
        }
        let wide = |unit: fn([u8; 2]) -> u16| {
            let (pairs, rest) = bytes.as_chunks();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            let text = String::from_utf16(&units).ok().filter(|_| rest.is_empty());
            text.ok_or(Refusal::Unreadable("its UTF-16 is damaged".into()))
        };
        Ok(match (bytes, str::from_utf8(bytes)) {
            ([0xff, 0xfe, ..], _) => Self::new(Encoding::Utf16Le, wide(u16::from_le_bytes)?),
            ([0xfe, 0xff, ..], _) => Self::new(Encoding::Utf16Be, wide(u16::from_be_bytes)?),
            (_, Ok(text)) => Self::new(Encoding::Utf8, text.into()),
            _ => Self::new(Encoding::Legacy, bytes.iter().copied().map(char::from).collect()),
        })
    }

    /// A piece of Lua of our own.
    pub fn of(text: &str) -> Self {
        Self::new(Encoding::Utf8, text.into())
    }

    fn new(encoding: Encoding, stored: String) -> Self {
        let mark = if encoding == Encoding::Legacy { "\u{ef}\u{bb}\u{bf}" } else { "\u{feff}" };
        // DOS editors end a file with Ctrl-Z.
        let body = stored.strip_suffix('\x1a').unwrap_or(&stored);
        let mut rest = body.strip_prefix(mark).unwrap_or(body);
        let mut text = String::with_capacity(rest.len());
        let mut lines = vec![(0, body.len() - rest.len())];
        while let Some(end) = rest.find(['\r', '\n']) {
            text.push_str(&rest[..end]);
            text.push('\n');
            rest = &rest[end + line_end(&rest[end..]).len()..];
            lines.push((text.len(), body.len() - rest.len()));
        }
        text.push_str(rest);
        Self { encoding, stored, text, lines }
    }

    pub fn encode(&self) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => self.stored.clone().into(),
            Encoding::Utf16Le => self.stored.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => self.stored.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Legacy => self.stored.chars().map(|own| own as u8).collect(),
        }
    }

    pub fn is_unicode(&self) -> bool {
        self.encoding != Encoding::Legacy
    }

    /// New lines end as the first one does. `None` if two patches overlap.
    pub fn patched(&self, patches: &[Patch]) -> Option<Self> {
        let mut patches: Vec<_> = patches.iter().collect();
        patches.sort_by_key(|patch| (patch.span.start, patch.span.end));
        patches.dedup_by(|a, b| a == b && !a.span.is_empty());
        let first_end = self.stored.find(['\r', '\n']);
        let line_end = first_end.map_or("\n", |end| line_end(&self.stored[end..]));
        let mut stored = String::new();
        let mut copied = 0;
        for Patch { span, text } in patches {
            stored.push_str(self.stored.get(copied..self.stored_at(span.start))?);
            stored.push_str(&text.replace('\n', line_end));
            copied = self.stored_at(span.end);
        }
        stored.push_str(&self.stored[copied..]);
        Some(Self::new(self.encoding, stored))
    }

    fn stored_at(&self, at: usize) -> usize {
        let (start, stored_start) = self.lines[self.line_of(at) - 1];
        stored_start + at - start
    }

    /// Counted from 1.
    pub fn line_of(&self, at: usize) -> usize {
        self.lines.partition_point(|(start, _)| *start <= at)
    }

    /// The line that has `at`, without its end.
    pub fn line_around(&self, at: usize) -> Span {
        let line = self.line_of(at);
        let end = self.lines.get(line).map_or(self.text.len(), |(next, _)| next - 1);
        self.lines[line - 1].0..end
    }

    pub fn slice(&self, span: &Span) -> &str {
        &self.text[span.clone()]
    }
}

fn line_end(text: &str) -> &'static str {
    ["\r\r\n", "\r\n", "\r"].into_iter().find(|end| text.starts_with(end)).unwrap_or("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_keeps_the_encoding_the_mark_and_each_line_end() {
        type Saver = fn(&str) -> Vec<u8>;
        let savers: [Saver; 6] = [
            |text| text.into(),
            |text| format!("\u{feff}{}\x1a", text.replace('\n', "\r\n")).into(),
            |text| text.replace('\n', "\r").into(),
            |text| text.chars().map(|own| own as u8).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for save in savers {
            let document = Document::decode(&save("-- é\nf(1)\n")).unwrap();
            assert_eq!(document.text, "-- é\nf(1)\n");
            let patches = [Patch::insert(11, "g()\n"), Patch::replace(&(8..9), "25")];
            assert_eq!(document.patched(&patches).unwrap().encode(), save("-- é\nf(25)\ng()\n"));
        }
        let mixed = Document::of("a\r\nb\nc\r").patched(&[Patch::replace(&(4..5), "d")]);
        assert_eq!(mixed.unwrap().encode(), b"a\r\nb\nd\r");
    }

    #[test]
    fn what_could_not_be_written_back_is_refused() {
        assert!(Document::decode(b"\xff\xfe\x00\xd8").is_err());
        assert!(Document::of("abc").patched(&[Patch::remove(0..2), Patch::remove(1..3)]).is_none());
    }
}
