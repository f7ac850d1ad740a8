//! What `pack` takes, and zips as people make them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Cursor, Write};

use crate::stage::Stage;

pub fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn names_in(stage: &Stage, pack: &str) -> String {
    let zip = zip::ZipArchive::new(File::open(stage.path(pack)).unwrap()).unwrap();
    let mut names: Vec<_> =
        zip.file_names().map(Result::unwrap).filter(|name| name != "pack.toml").collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_folder_gives_all_that_dps_reads_and_its_licence_but_nothing_hidden_or_excluded() {
    let stage = Stage::new();
    for name in "effect.lua art/a.PNG art/a.psd old/b.png LICENSE.txt .env .git/x.lua".split(' ') {
        stage.write(&format!("show/{name}"), "");
    }
    let run = stage.run("pack show -o a.zip --exclude old");
    run.ends(0, "art/a.PNG").ends(0, "psd");
    assert_eq!(names_in(&stage, "a.zip"), "LICENSE.txt art/a.PNG effect.lua");

    // A pack that lies in the folder does not swallow its last copy.
    for _ in 0..2 {
        stage.run("pack show -o show/own.zip --exclude *.png").succeeds();
        assert_eq!(names_in(&stage, "show/own.zip"), "LICENSE.txt effect.lua");
    }
}

#[test]
fn a_loose_script_gives_what_it_reads_under_every_choice_and_none_of_its_neighbours() {
    let stage = Stage::new();
    stage.write(
        "fire.lua",
        "local kind = dps.Param('kind', 'a', { choices = { 'a', 'b' } })
        local suffix = dps.Param('loud', false) and '_loud' or ''
        print((require('parts.' .. kind .. suffix)))
        dps.LoadEffect('inner/' .. 'spark.lua')",
    );
    for name in ["a", "b", "a_loud", "B_loud", "unused"] {
        stage.write(&format!("parts/{name}.lua"), format!("return '{name}'"));
    }
    stage.write("inner/spark.lua", "dofile('own' .. '.lua')").write("inner/own.lua", "");
    stage.write("diary.lua", "");
    stage.run("pack fire.lua -o out/a.zip").ends(0, "folder");
    assert_eq!(
        names_in(&stage, "out/a.zip").to_lowercase().split(' ').collect::<BTreeSet<_>>(),
        "fire.lua inner/own.lua inner/spark.lua parts/a.lua parts/a_loud.lua parts/b.lua parts/b_loud.lua"
            .split(' ')
            .collect()
    );
    stage.run("sim out/a.zip --set kind=b --set loud=true").prints("B_loud");
}

#[test]
fn a_pack_never_replaces_one_that_the_effect_reads() {
    let stage = Stage::with("dps.LoadEffect('inner.zip')");
    let inner = zip_of(&[("effect.lua", b"")]);
    stage.write("inner.zip", &inner);
    assert_ne!(stage.run("pack effect.lua -o inner.zip").status, Some(0));
    assert_eq!(fs::read(stage.path("inner.zip")).unwrap(), inner);
}

#[test]
fn what_an_archiver_adds_makes_no_difference() {
    let script = ("Show/effect.lua", "print(dofile('caf\u{e9}.lua'))".as_bytes());
    let part = ("Show/caf\u{e9}.lua", "return 'hi'".as_bytes());
    for litter in
        [".DS_Store", "Show/.DS_Store", "__MACOSX/Show/._effect.lua", "._Show", "Read me.txt"]
    {
        let stage = Stage::new();
        stage.write("a.zip", zip_of(&[(litter, b"\0\x05"), script, part]));
        stage.run("sim a.zip --ticks 0").prints("hi");
    }

    // Windows writes names in its OEM code page, where 0x82 is an e with an acute accent.
    let mut zip = zip_of(&[script, ("Show/caf~.lua", part.1)]);
    for start in 0..zip.len() - 4 {
        if zip[start..].starts_with(b"caf~") {
            zip[start + 3] = 0x82;
        }
    }
    Stage::new().write("a.zip", zip).run("sim a.zip --ticks 0").prints("hi");
}
