//! The project's own rules: its layers, its manual and its assets.

use std::fs;
use std::path::{Path, PathBuf};

use crate::stage::{Stage, project};

/// Each may use only those after it.
const LAYERS: [&str; 10] =
    ["cli", "host", "render", "runner", "lua", "api", "frame", "sim", "geometry", "base"];

fn files(path: &Path) -> Vec<PathBuf> {
    fs::read_dir(path).map_or(vec![path.into()], |entries| {
        entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
    })
}

#[test]
fn imports_run_one_way() {
    let crates = [
        ("mlua::", "lua"),
        ("winit::", "host"),
        ("egui::", "host"),
        ("clap::", "cli"),
        ("notify::", "runner"),
    ];
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let sideways = if layer == "render" { &["runner", "lua", "api"][..] } else { &[] };
        let above = LAYERS[..index].iter().chain(sideways).map(|other| format!("crate::{other}::"));
        let forbidden: Vec<_> = above
            .chain(crates.iter().filter(|(_, user)| *user != layer).map(|(name, _)| (*name).into()))
            .collect();
        for file in files(&project("src").join(layer)) {
            let source = fs::read_to_string(&file).unwrap();
            assert_eq!(
                forbidden.iter().find(|path| source.contains(*path)),
                None,
                "{}",
                file.display()
            );
        }
    }
}

/// Each page's Lua blocks add up to one script, which must work after every one.
#[test]
fn the_manual_s_code_runs() {
    for page in ["README.md", "docs/tutorial.md"] {
        let (text, mut script) = (fs::read_to_string(project(page)).unwrap(), String::new());
        for block in text.split("```lua").skip(1) {
            script += block.split("```").next().unwrap();
            assert_eq!(
                Stage::with(&script).run("check effect.lua").succeeds().err,
                "effect.lua: ok\n",
                "{page}"
            );
        }
        assert!(!script.is_empty());
    }
}

#[test]
fn the_spark_texture_is_this_formula() {
    let light = |x: u32, y: u32| {
        let squared = ((f64::from(x) - 31.5).powi(2) + (f64::from(y) - 31.5).powi(2)) / 1024.0;
        image::Luma([
            (255.0 * (1.0 - squared).max(0.0).powi(2) / (1.0 + 9.0 * squared)).round() as u8
        ])
    };
    assert!(
        image::open(project("scripts/assets/spark.bmp")).unwrap().into_luma8()
            == image::GrayImage::from_fn(64, 64, light)
    );
}
