//! Files as people really save them, and the bounds of the sandbox.

use crate::stage::{Run, Stage};

fn variants(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    vec![
        format!("\u{feff}{text}").into(),
        text.replace('\n', " \t\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}

#[test]
fn every_kind_of_text_file_may_be_saved_any_way() {
    let files = [
        (
            "my été/effect.lua",
            "#!/usr/bin/env dps-run\n-- é\nrequire('lib.util') dps.LoadMesh('Art\\\\leaf.obj') dps.LoadShader('s.glsl')\nerror('end')",
        ),
        ("my été/lib/util.LUA", "-- é\nprint('util')\n"),
        ("my été/art/Leaf.OBJ", "v 0 0 0 # é\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("my été/s.glsl", "// é\nvec4 shade(Sprite s) { return s.color; }\n"),
        ("my été/mods/m/mod.toml", "description = 'é'\nname = 'm'\n"),
        ("my été/mods/m/init.lua", "-- é\nprint('mod')\n"),
    ];
    for index in 0..variants("").len() {
        let stage = Stage::new();
        files.iter().for_each(|(name, text)| _ = stage.write(name, &variants(text)[index]));
        Run::of(stage.command("sim").arg(files[0].0))
            .ends(1, "effect.lua:4: end")
            .prints("mod util");
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_folder() {
    let stage = Stage::new();
    stage.write("secret.lua", "print('reached')").write("in/real.lua", "print('fine')");
    stage.write(
        "in/effect.lua",
        "require('near') print((pcall(require, 'far')), (pcall(dofile, 'up/secret.lua')))",
    );
    for (target, link) in
        [("real.lua", "in/near.lua"), ("../secret.lua", "in/far.lua"), ("..", "in/up")]
    {
        std::os::unix::fs::symlink(target, stage.path(link)).unwrap();
    }
    stage.run("sim in/effect.lua").succeeds().prints("fine false false");
}

#[cfg(unix)]
fn link(stage: &Stage, target: impl AsRef<std::path::Path>, name: &str) {
    std::fs::create_dir_all(stage.path(name).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(target, stage.path(name)).unwrap();
}

#[cfg(unix)]
#[test]
fn any_link_that_ends_inside_the_folder_is_followed() {
    let stage = Stage::new();
    stage.write("in/lib/Real.lua", "print('fine')");
    link(&stage, stage.path("in/lib"), "in/absolute");
    link(&stage, "../in/lib/Real.lua", "in/round.lua");
    link(&stage, "..", "in/lib/back");
    link(&stage, "in", "alias");
    let names = "'absolute/real.lua', 'ROUND.lua', 'lib/back/round.lua', 'none/../lib/./Real.lua'";
    stage
        .write("in/effect.lua", format!("for _, name in ipairs {{ {names} }} do dofile(name) end"));
    stage.run("sim alias/effect.lua").succeeds().prints("fine fine fine fine");
}

#[cfg(unix)]
#[test]
fn a_way_out_is_refused_alike_whether_or_not_the_file_is_there() {
    let stage = Stage::new();
    stage.write("private/secret.lua", "print('reached')");
    link(&stage, stage.path("private"), "in/out");
    // Each name is short, but the real path grows longer than the system can resolve.
    let long = "n".repeat(200);
    let mut deep = "in".to_owned();
    for _ in 0..24 {
        std::fs::create_dir(stage.path(&format!("{deep}/{long}"))).unwrap();
        deep += "/d";
        link(&stage, &long, &deep);
    }
    link(&stage, stage.path("private"), &format!("{deep}/out"));
    let deep = format!("{}/out/secret.lua", &deep[3..]);
    for name in ["out/secret.lua", "out/SECRET.lua", "out/absent.lua", &deep] {
        stage.write("in/effect.lua", format!("dofile('{name}')"));
        stage.run("sim in/effect.lua").ends(1, "only files below").prints("");
    }
}

#[cfg(unix)]
#[test]
fn only_mods_that_the_user_names_may_be_linked_from_outside() {
    for (target, name) in
        [("far/a.lua", "in/mods/a.lua"), ("far/b", "in/mods/b"), ("far", "in/mods")]
    {
        let stage = Stage::new();
        stage.write("far/a.lua", "print('far')").write("far/b/init.lua", "print('far')");
        link(&stage, stage.path(target), name);
        stage.write("in/effect.lua", "print('effect')");
        stage.run("sim in/effect.lua").ends(1, "only files below").prints("effect");
        assert!(stage.run("sim in/effect.lua --mods in/mods").succeeds().out.starts_with("far"));
    }
    let stage = Stage::with("");
    stage.write("shelf/a.lua", "print('near')");
    link(&stage, "../shelf/a.lua", "mods/a.lua");
    stage.run("sim effect.lua").succeeds().prints("near");
}

#[test]
fn a_name_is_found_in_either_normal_form() {
    let stage = Stage::with("dofile('Fum\u{e9}e/\u{304c}.lua') dofile('cafe\u{301}.lua')");
    stage.write("fume\u{301}e/\u{304b}\u{3099}.lua", "print(1)").write("CAF\u{c9}.lua", "print(2)");
    stage.run("sim effect.lua").succeeds().prints("1 2");
}

#[test]
fn a_file_of_another_spelling_is_read_once_and_watched() {
    let stage = Stage::with("dps.Emit('a:b', dofile('value.lua'), (pcall(dofile, 'later.lua')))");
    stage.write("Value.lua", "return 1");
    let mut script = dps::Script::load(stage.path("effect.lua")).unwrap();
    let heard = |script: &dps::Script| {
        let mut effect = dps::Effect::spawn(script, dps::Options::default()).unwrap();
        format!("{:?}", effect.take_events()[0].data)
    };
    assert_eq!((&*heard(&script), script.is_stale()), ("[Number(1.0), Bool(false)]", false));
    stage.write("Value.lua", "return 22");
    assert_eq!((&*heard(&script), script.refresh()), ("[Number(1.0), Bool(false)]", true));
    assert_eq!(heard(&script), "[Number(22.0), Bool(false)]");
    stage.write("LATER.lua", "");
    assert!(script.refresh());
    assert_eq!(heard(&script), "[Number(22.0), Bool(true)]");
}

#[test]
fn utf_16_with_no_mark_is_refused_with_the_cause() {
    let wide: Vec<_> = "v 0 0 0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, source) in [
        ("a.lua", "require('a')"),
        ("a.obj", "dps.LoadMesh('a.obj')"),
        ("a.glsl", "dps.LoadShader('a.glsl')"),
        ("mods/a/mod.toml", ""),
    ] {
        let run = Stage::with(source).write(file, &wide).run("sim effect.lua");
        run.ends(1, file).ends(1, "UTF-16 with no byte-order mark");
    }
}

#[test]
fn a_damaged_image_is_named_with_the_line_that_loads_it() {
    let stage = Stage::new();
    let noise = image::RgbImage::from_fn(40, 40, |x, y| [(x * y * 97) as u8; 3].into());
    for extension in ["png", "bmp", "jpg", "tga"] {
        let name = format!("a.{extension}");
        noise.save(stage.path(&name)).unwrap();
        stage
            .write("effect.lua", format!("\ndps.LoadTexture('{name}')"))
            .run("sim effect.lua")
            .succeeds();
        let whole = std::fs::read(stage.path(&name)).unwrap();
        stage
            .write(&name, &whole[..whole.len() * 2 / 3])
            .run("sim effect.lua")
            .ends(1, &format!("effect.lua:2: LoadTexture: {name}"));
    }
    image::GrayImage::new(16385, 1).save(stage.path("wide.png")).unwrap();
    stage.write("effect.lua", "dps.LoadTexture('wide.png')").run("sim effect.lua").ends(1, "16384");
    stage
        .write("effect.lua", "dps.LoadTexture('none.png')")
        .run("sim effect.lua")
        .ends(1, "none.png: there is no such file");
}
