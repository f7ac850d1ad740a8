//! Text on its way in from a file, and on its way out to a terminal.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Gives the text with no byte-order mark, and with `\n` for every line end. UTF-16 that has a mark
/// becomes UTF-8; other bytes pass as they are, so legacy 8-bit strings and comments survive.
pub fn normalize(bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut reader =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    reader.read_to_end(&mut text).map_err(|_| "the text cannot be decoded")?;
    // No format that we read can start so, and its parser's own complaint would name no cause.
    if text.iter().take(2).any(|byte| *byte == 0) {
        return Err("it has zero bytes, as UTF-32 has, or UTF-16 with no byte-order mark; \
                    save it as UTF-8");
    }
    unify_line_ends(&mut text);
    Ok(text)
}

/// In place, since a mesh's text can be as large as the memory limit.
fn unify_line_ends(text: &mut Vec<u8>) {
    // DOS editors end a file with Ctrl-Z.
    text.pop_if(|last| *last == 0x1a);
    let mut read = 0;
    let mut written = 0;
    while read < text.len() {
        let (byte, length) = match text[read..] {
            [b'\r', b'\r', b'\n', ..] => (b'\n', 3),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\r', ..] => (b'\n', 1),
            _ => (text[read], 1),
        };
        text[written] = byte;
        read += length;
        written += 1;
    }
    text.truncate(written);
}

/// As [`normalize`], for parsers that take only Unicode. Legacy text is read as Latin-1.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let text = String::from_utf8(normalize(bytes)?);
    Ok(text.unwrap_or_else(|legacy| legacy.as_bytes().iter().map(|&b| char::from(b)).collect()))
}

/// Text that cannot drive a terminal. Control characters other than `\n` and `\t`, and those that
/// reorder or break a line, are written as `\u{1b}`; bytes that are not UTF-8 as `\x9b`.
pub fn escaped(text: impl AsRef<[u8]>) -> String {
    let mut shown = String::new();
    for chunk in text.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if is_layout || character.is_control() && !matches!(character, '\n' | '\t') {
                shown.extend(character.escape_unicode());
            } else {
                shown.push(character);
            }
        }
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    shown
}

/// As [`escaped`], for a name, which must not start a line of its own.
pub fn escaped_name(name: impl AsRef<[u8]>) -> String {
    escaped(name).replace('\n', "\\n")
}

/// Cuts text that came from a script down to what a message can show.
pub fn abridged(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let saved = [
            "\u{feff}-- é\r\nb".into(),
            "-- é\rb\x1a".into(),
            "-- é\r\r\nb".into(),
            b"-- \xe9\nb".to_vec(),
            utf16("\u{feff}-- é\r\nb", u16::to_le_bytes),
            utf16("\u{feff}-- é\nb", u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).unwrap(), "-- é\nb");
        }
    }

    #[test]
    fn other_bytes_pass_and_a_mark_alone_is_no_text() {
        assert_eq!(normalize(b"\xef\xbb\xbfs = '\xe9\0'").unwrap(), b"s = '\xe9\0'");
        for mark in [&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"] {
            assert_eq!(normalize(mark).unwrap(), b"");
        }
    }

    #[test]
    fn wide_text_that_is_not_read_is_refused_with_the_cause() {
        let utf32 = |bytes: fn(u32) -> [u8; 4]| -> Vec<u8> {
            "\u{feff}x = 1".chars().map(u32::from).flat_map(bytes).collect()
        };
        let unmarked = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| utf16("x = 1", bytes));
        for bytes in unmarked.into_iter().chain([u32::to_le_bytes, u32::to_be_bytes].map(utf32)) {
            assert!(normalize(&bytes).unwrap_err().ends_with("save it as UTF-8"));
        }
    }

    #[test]
    fn what_could_drive_a_terminal_is_escaped_and_the_rest_stays() {
        assert_eq!(
            escaped("\x1b[2J\r\x7f\u{9b}\u{202e}\u{2066}"),
            r"\u{1b}[2J\u{d}\u{7f}\u{9b}\u{202e}\u{2066}"
        );
        assert_eq!(escaped(b"a\x9bb"), r"a\x9bb");
        let plain = "été\t火花 \\ 👩\u{200d}🚀\nשלום";
        assert_eq!((escaped(plain), escaped_name("a\nb")), (plain.into(), r"a\nb".into()));
    }
}
