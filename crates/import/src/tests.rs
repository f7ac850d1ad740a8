//! Damaged files, by the thousand.

use std::sync::Arc;

use dps_common::budget::Budget;

use super::{Surroundings, convert};

const FILES: [(&str, &str); 5] = [
    ("a.pex", include_str!("../../../tests/import/jet.pex")),
    ("a.plist", include_str!("../../../tests/import/jet.plist")),
    ("a.p", include_str!("../../../tests/import/jet.p")),
    ("a.tscn", include_str!("../../../tests/import/three.tscn")),
    ("a.tscn", include_str!("../../../tests/import/four.tscn")),
];

/// Whatever is asked for, it has this.
struct Everywhere<'a>(&'a [u8]);

impl Surroundings for Everywhere<'_> {
    fn folders(&self) -> usize {
        1
    }

    fn read(&self, _: usize, _: &str) -> Result<Option<Arc<[u8]>>, String> {
        Ok(Some(self.0.into()))
    }
}

fn import(name: &str, bytes: &[u8]) -> Result<String, super::ImportError> {
    convert(name, bytes, None, &Everywhere(bytes), &Budget::unlimited())
        .map(|imported| imported.script)
}

#[test]
fn no_damage_causes_a_panic_or_a_script_with_a_number_that_is_none() {
    const WORDS: [&str; 16] = [
        "0",
        "-1",
        "1e7",
        "-9999999",
        "1e-30",
        "nan",
        "inf",
        "3",
        "true",
        "\"",
        "(",
        "[",
        "<",
        "\n",
        "é",
        "SubResource( 3 )",
    ];
    let mut state = 1_u64;
    let mut imported = 0;
    let mut below = |count: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count.max(1)
    };
    for (name, text) in FILES.iter().cycle().take(4000) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=below(3) {
            let start = below(bytes.len());
            let digits = start + bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let length =
                bytes[digits..].iter().take_while(|byte| b".0123456789".contains(byte)).count();
            match below(8) {
                0 => _ = bytes.drain(start..bytes.len().min(start + below(200))),
                1 => bytes.insert(start, below(256) as u8),
                2 => _ = bytes.splice(start..start, bytes[below(start)..start].to_vec()),
                _ => _ = bytes.splice(digits..digits + length, WORDS[below(WORDS.len())].bytes()),
            }
        }
        match import(name, &bytes) {
            Ok(script) => {
                assert!(
                    script.lines().all(|line| line.len() <= 120
                        && (line.starts_with("--")
                            || !line.contains("NaN") && !line.contains(" inf"))),
                    "{script}"
                );
                imported += 1;
            }
            Err(error) => assert!(error.to_string().starts_with(name), "{error}"),
        }
    }
    assert!(imported > 800, "only {imported} got as far as the writer");
}

#[test]
fn what_is_cut_short_or_of_another_format_is_refused() {
    for (name, text) in &FILES[..3] {
        assert!(
            (0..text.len() - 45).all(|length| import(name, &text.as_bytes()[..length]).is_err()),
            "{name}"
        );
    }
    for ((name, _), (other, text)) in
        FILES.iter().flat_map(|own| FILES.iter().map(move |other| (own, other)))
    {
        assert_eq!(import(name, text.as_bytes()).is_ok(), name == other, "{other} as {name}");
    }
}

#[test]
fn endless_nesting_meets_a_limit() {
    let itself = "[gd_scene format=3]\n[ext_resource path=\"a.tscn\" id=1]\n[node name=\"a\"]\n[node name=\"b\" parent=\".\" instance=ExtResource(1)]";
    for (name, text, cause) in [
        ("a.tscn", format!("[gd_scene format=3]\na = {}", "[".repeat(1 << 20)), "nest"),
        ("a.tscn", itself.into(), "scenes within scenes"),
        ("a.plist", format!("<plist><dict><key>a</key>{}", "<array>".repeat(1 << 20)), "limit"),
        ("a.pex", format!("<particleEmitterConfig>{}", "<a>".repeat(1 << 20)), "cut short"),
    ] {
        assert!(import(name, text.as_bytes()).unwrap_err().to_string().contains(cause), "{name}");
    }
}
