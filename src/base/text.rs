//! Text files as editors really save them.

/// Gives the text with no byte-order mark, and with `\n` for every line end. UTF-16 becomes
/// UTF-8; other bytes pass as they are, so legacy 8-bit text in strings and comments survives.
pub fn normalize(bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("the text is UTF-32; save it as UTF-8");
        }
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes)?,
        // With no mark, UTF-16 shows in the zero bytes of its first characters.
        [1..=255, 0, 1..=255, 0, ..] => from_utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, 0, 1..=255, ..] => from_utf16(bytes, u16::from_be_bytes)?,
        _ => bytes.to_vec(),
    };
    // DOS editors end a file with Ctrl-Z.
    let mut rest = text.strip_suffix(b"\x1a").unwrap_or(&text);
    let mut lines = Vec::with_capacity(rest.len());
    loop {
        let (byte, tail) = match rest {
            [] => return Ok(lines),
            [b'\r', b'\r', b'\n', tail @ ..] | [b'\r', b'\n', tail @ ..] => (b'\n', tail),
            [b'\r', tail @ ..] => (b'\n', tail),
            [byte, tail @ ..] => (*byte, tail),
        };
        lines.push(byte);
        rest = tail;
    }
}

/// As [`normalize`], for formats that must be Unicode. Legacy text is read as Latin-1.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    let text = String::from_utf8(normalize(bytes)?);
    Ok(text.unwrap_or_else(|legacy| legacy.as_bytes().iter().map(|&b| char::from(b)).collect()))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Vec<u8>, &'static str> {
    let (pairs, []) = bytes.as_chunks::<2>() else {
        return Err("the UTF-16 text is cut short");
    };
    let units: Vec<_> = pairs.iter().copied().map(unit).collect();
    Ok(String::from_utf16_lossy(&units).into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_and_line_end_gives_the_same_text() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(bytes).collect()
        };
        let saved = [
            "\u{feff}-- é\r\nb".into(),
            "-- é\rb\x1a".into(),
            b"-- \xe9\nb".to_vec(),
            utf16("\u{feff}-- é\r\nb", u16::to_le_bytes),
            utf16("\u{feff}-- é\nb", u16::to_be_bytes),
            utf16("-- é\nb", u16::to_le_bytes),
        ];
        for bytes in saved {
            assert_eq!(decode(&bytes).unwrap(), "-- é\nb");
        }
        assert!(decode(b"\xff\xfea").unwrap_err().contains("UTF-16"));
    }
}
