//! An export replaces only what the user named, or its own earlier output.

use image::RgbaImage;

use crate::stage::{Run, Stage};

fn export(stage: &Stage, options: &str) -> Run {
    stage.run(&format!("export effect.lua --size 8x8 --fps 10 {options}"))
}

#[test]
#[ignore = "needs OpenGL"]
fn no_file_that_the_effect_reads_is_replaced_however_late_it_reads_it() {
    let stage = Stage::with(
        "dps.LoadTexture('fire.png') dps.LoadTexture('f2.png')
        dps.After(0.3, function() dps.LoadTexture('late.png') end)",
    );
    let names = ["fire.png", "f2.png", "late.png"];
    for name in names {
        RgbaImage::new(3, 3).save(stage.path(name)).unwrap();
    }
    for options in [
        "-o fire.png --at 0",
        "-o ./fire.png --to 0.5 --sheet",
        "-o f%d.png --to 0.5",
        "-o late.png --at 0.5",
    ] {
        let run = export(&stage, options);
        assert!(run.status != Some(0) && run.err.contains("reads this file"), "{run:?}");
    }
    assert_eq!(names.map(|name| stage.picture(name).width()), [3; 3]);
    assert_eq!(stage.list("").len(), 4);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_sheet_replaces_its_own_list_of_frames_and_no_other_file() {
    let stage = Stage::with("");
    for _ in 0..2 {
        export(&stage, "-o fire.png --to 0.4 --sheet").succeeds();
    }
    stage.write("fire.json", r#"{"mine": true}"#);
    let run = export(&stage, "-o fire.png --to 0.4 --sheet");
    assert!(run.status != Some(0) && run.err.contains("fire.json"), "{run:?}");
    assert_eq!(stage.read("fire.json"), r#"{"mine": true}"#);
}

#[test]
#[ignore = "needs OpenGL"]
fn frames_that_a_longer_export_left_are_named() {
    let stage = Stage::with("");
    assert!(!export(&stage, "-o f%02d.png --to 0.6").succeeds().err.contains("earlier"));
    export(&stage, "-o f%02d.png --to 0.3").ends(0, "earlier export").ends(0, "3 in all");
}
