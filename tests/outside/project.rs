//! The project's own rules: its manual and its assets.

use std::fs;

use crate::stage::{Stage, project};

/// Each page's Lua blocks add up to one script, which must work after every one.
#[test]
fn the_manual_s_code_runs() {
    for page in ["README.md", "docs/tutorial.md", "docs/coming-from.md", "docs/instances.md"] {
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
#[expect(clippy::disallowed_methods, reason = "the result is rounded to bytes")]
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

#[test]
fn each_technique_runs_after_the_page_s_first_block() {
    let text = fs::read_to_string(project("docs/look.md")).unwrap();
    let mut blocks = text.split("```lua").skip(1).map(|block| block.split("```").next().unwrap());
    let start = blocks.next().unwrap();
    for (block, number) in blocks.zip(1..) {
        let run = Stage::with(start.to_owned() + block).run("check effect.lua");
        assert_eq!(run.err, "effect.lua: ok\n");
        assert!(project(&format!("docs/images/look-{number}.jpg")).exists());
    }
}
