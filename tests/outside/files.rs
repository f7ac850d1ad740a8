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
