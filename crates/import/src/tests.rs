//! Damaged files, by the thousand.

use std::io::Write;
use std::sync::Arc;

use dps_common::budget::Budget;
use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::{Surroundings, convert};

const FILES: [(&str, &str); 7] = [
    ("a.pex", include_str!("../../../tests/import/jet.pex")),
    ("a.plist", include_str!("../../../tests/import/jet.plist")),
    ("a.p", include_str!("../../../tests/import/jet.p")),
    ("a.tscn", include_str!("../../../tests/import/three.tscn")),
    ("a.tscn", include_str!("../../../tests/import/four.tscn")),
    ("a.efkproj", include_str!("../../../tests/import/tree.efkproj")),
    ("a.json", include_str!("../../../tests/import/quarks.json")),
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

const GRAPH: &str = include_str!("../../../tests/import/half.json");

fn chunk(name: &str, data: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &(data.len() as u32).to_le_bytes(), data].concat()
}

fn material(graph: &[u8]) -> Vec<u8> {
    [b"EFKM", &[0; 12][..], &chunk("DATA", graph)].concat()
}

/// An .efkefc file with this as its unpacked tree.
fn packed(tree: &[u8]) -> Vec<u8> {
    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(tree).unwrap();
    [b"EFKE", &[0; 4][..], &chunk("EDIT", &packer.finish().unwrap())].concat()
}

/// Elements that each hold the next, of which the last has a text.
fn nested(names: &[&str], text: &str) -> Vec<u8> {
    let short = |number: usize| (number as u16).to_le_bytes().to_vec();
    let entry = |(key, text): (usize, &&str)| {
        [short(text.len()), text.as_bytes().into(), short(key)].concat()
    };
    let table = |texts: &[&str]| {
        [short(texts.len()), texts.iter().enumerate().flat_map(entry).collect()].concat()
    };
    let holder = |key| [short(1), short(key), vec![0, 0, 0, 0, 1, 0, 0, 0]].concat();
    let last = [short(1), short(names.len() - 1), vec![1, 0, 0, 0], short(0), vec![0; 4]].concat();
    [table(names), table(&[text]), (0..names.len() - 1).flat_map(holder).collect(), last].concat()
}

const NAMED_NODE: [&str; 5] = ["EffekseerProject", "Root", "Children", "Node", "Name"];

/// Gives numbers below a count, from a fixed seed.
fn dice() -> impl FnMut(usize) -> usize {
    let mut state = 1_u64;
    move |count| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count.max(1)
    }
}

fn import(name: &str, bytes: &[u8]) -> Result<String, super::ImportError> {
    let beside = if name.contains(".efk") { &material(GRAPH.as_bytes()) } else { bytes };
    convert(name, bytes, None, &Everywhere(beside), &Budget::unlimited())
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
    let mut imported = 0;
    let mut below = dice();
    for (name, text) in FILES.iter().cycle().take(5600) {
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
        (
            "a.efkproj",
            format!("<EffekseerProject><Root>{}", "<Children><Node>".repeat(1 << 20)),
            "limit",
        ),
        ("a.json", "[".repeat(1 << 20), "limit"),
        (
            "a.json",
            FILES[6].1.replace(r#""subParticleSystem": "bits""#, r#""subParticleSystem": "jet""#),
            "start each other",
        ),
    ] {
        assert!(import(name, text.as_bytes()).unwrap_err().to_string().contains(cause), "{name}");
    }
}

#[test]
fn a_packed_effect_is_read_whole_or_refused() {
    let file = packed(&nested(&NAMED_NODE, "炎\n]]"));
    assert!(import("a.efkefc", &file).unwrap().contains(r#"name = "炎\u{A}]]""#));
    assert!((0..file.len()).all(|length| import("a.efkefc", &file[..length]).is_err()));
    for (tree, cause) in [
        (vec![0; 33 << 20], "unpacks to more"),
        (nested(&["a"; 60_000], ""), "nest deeper"),
        (vec![255; 9], "cut short"),
    ] {
        assert!(import("a.efkefc", &packed(&tree)).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn no_damage_to_a_packed_effect_a_model_or_a_material_causes_a_panic() {
    let words = |all: &[u32]| all.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let model = [words(&[1, 0, 3]), vec![0; 3 * 60], words(&[1, 0, 1, 2])].concat();
    let with_model = "<EffekseerProject><Root><Children><Node><DrawingValues><Type>5</Type><Model><Model>a.fbx</Model></Model>\
        </DrawingValues></Node></Children></Root></EffekseerProject>";
    let beside = |effect: &str, file: &[u8]| {
        convert("a.efkproj", effect.as_bytes(), None, &Everywhere(file), &Budget::unlimited())
    };
    assert!(beside(with_model, &model).unwrap().script.contains("a.glb"));
    let endless = beside(with_model, &words(&[1, 0, u32::MAX])).err().unwrap();
    assert_eq!(endless.to_string(), "a.efkproj: 'a.efkmodel': it is cut short");
    let circle = GRAPH.replace(r#""OutputGUID": 3"#, r#""OutputGUID": 2"#);
    assert!(
        beside(FILES[5].1, &material(circle.as_bytes())).unwrap().script.contains("form a loop")
    );

    let mut below = dice();
    let mut damaged = |whole: &[u8]| {
        let mut bytes = whole.to_vec();
        let at = below(bytes.len());
        bytes[at] = [0, 1, b'1', b'4', 127, 255][below(6)];
        bytes
    };
    let mut imported = 0;
    for _ in 0..500 {
        imported +=
            usize::from(import("a.efkefc", &packed(&damaged(&nested(&NAMED_NODE, "a")))).is_ok());
        imported += usize::from(beside(with_model, &damaged(&model)).is_ok());
        imported += usize::from(beside(FILES[5].1, &material(&damaged(GRAPH.as_bytes()))).is_ok());
    }
    assert!((500..1500).contains(&imported), "{imported}");
}
