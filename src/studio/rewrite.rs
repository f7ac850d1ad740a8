//! Writing tuned values into a script's `Param` defaults, and changing no other byte.

use std::ops::Range;

use crate::data::datum::Datum;
use crate::data::params::Param;
use crate::package::tokens::{Token, tokens};

#[derive(Debug, PartialEq)]
pub struct Rewritten {
    pub source: Vec<u8>,
    /// The parameters that were written, and those whose default is no literal in this file.
    pub written: Vec<String>,
    pub left: Vec<String>,
}

/// Writes each value that differs from its default.
pub fn with_defaults(source: &[u8], params: &[Param]) -> Result<Rewritten, &'static str> {
    type Codec = (fn([u8; 2]) -> u16, fn(u16) -> [u8; 2]);
    let (from_bytes, to_bytes): Codec = match source {
        [0xff, 0xfe, ..] => (u16::from_le_bytes, u16::to_le_bytes),
        [0xfe, 0xff, ..] => (u16::from_be_bytes, u16::to_be_bytes),
        _ => return Ok(rewrite(source, params)),
    };
    let (units, odd) = source.as_chunks();
    let text = String::from_utf16(&units.iter().copied().map(from_bytes).collect::<Vec<_>>())
        .ok()
        .filter(|_| odd.is_empty());
    let rewritten = rewrite(text.ok_or("it is not valid UTF-16")?.as_bytes(), params);
    Ok(Rewritten {
        source: String::from_utf8_lossy(&rewritten.source)
            .encode_utf16()
            .flat_map(to_bytes)
            .collect(),
        ..rewritten
    })
}

fn rewrite(source: &[u8], params: &[Param]) -> Rewritten {
    let (tokens, places): (Vec<_>, Vec<_>) = tokens(source).unzip();
    let mut edits = Vec::<(Range<usize>, String)>::new();
    let mut written = Vec::new();
    let mut left = Vec::new();
    // What a legacy file's encoding is cannot be known, and Lua's escapes hold in all.
    let is_unicode = str::from_utf8(source).is_ok();
    let spelled = |character: char| {
        if is_unicode || character.is_ascii() {
            character.to_string()
        } else {
            character.escape_unicode().to_string()
        }
    };
    for param in params.iter().filter(|param| param.value != param.default) {
        let head = [
            Token::Word(if param.is_input { b"Input" } else { b"Param" }),
            Token::Symbol(b'('),
            Token::Text(param.name.clone().into()),
            Token::Symbol(b','),
        ];
        let before = edits.len();
        for start in (head.len()..tokens.len())
            .filter(|start| tokens[start - head.len()..].starts_with(&head))
        {
            if let Some((default, rest @ [Token::Symbol(b',' | b')'), ..])) =
                Datum::read(&tokens[start..])
                && default == param.default.datum()
            {
                edits.push((
                    places[start].start..places[tokens.len() - rest.len() - 1].end,
                    param.value.source().chars().map(spelled).collect(),
                ));
            }
        }
        if edits.len() > before { &mut written } else { &mut left }.push(param.name.clone());
    }
    edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
    let mut source = source.to_vec();
    edits.into_iter().for_each(|(place, text)| _ = source.splice(place, text.bytes()));
    Rewritten { source, written, left }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::param_value::ParamValue::{self, Number, Text};

    fn param(name: &str, default: ParamValue, value: ParamValue) -> Param {
        Param {
            name: name.into(),
            default,
            value,
            min: None,
            max: None,
            choices: Vec::new(),
            is_input: false,
        }
    }

    #[test]
    fn only_the_literal_defaults_change_in_any_encoding() {
        let script = |rate: &str, word: &str| {
            format!(
                "\u{feff}-- é Param('rate', -1.0)\r\nlocal s = [[Param('rate', -1.0)]]\r\ndps.Param( 'rate' ,\t{rate} --[[c]], {{ max = 9 }})\r\
             dps.Param(\"sum\", 1 + 0) dps.Param('word', {word}) dps.Param('same', 0x10)\n"
            )
        };
        let params = [
            param("rate", Number(-1.0, false), Number(3.0, false)),
            param("sum", Number(1.0, true), Number(2.0, true)),
            param("word", Text("a".into()), Text("\") é".into())),
            param("same", Number(16.0, true), Number(16.0, true)),
        ];
        let encodings: [fn(String) -> Vec<u8>; 3] = [
            String::into_bytes,
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for encode in encodings {
            let wanted = Rewritten {
                source: encode(script("3.0", r#""\") é""#)),
                written: vec!["rate".into(), "word".into()],
                left: vec!["sum".into()],
            };
            assert_eq!(with_defaults(&encode(script("-1.0", "'a'")), &params), Ok(wanted));
        }
        assert_eq!(
            with_defaults(b"Param('word','a') -- \xe9", &params).unwrap().source,
            b"Param('word',\"\\\") \\u{e9}\") -- \xe9"
        );
    }
}
