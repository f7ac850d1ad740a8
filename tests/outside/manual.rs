//! The manual's Lua examples work, and its links lead somewhere.

use std::fs;

use crate::stage::{Stage, project};

fn page(name: &str) -> String {
    fs::read_to_string(project(name)).unwrap()
}

fn lua_blocks(name: &str) -> Vec<String> {
    let text = page(name);
    let blocks = text.split("\n```lua\n").skip(1);
    let blocks: Vec<_> = blocks.map(|block| block.split("```").next().unwrap().into()).collect();
    assert!(!blocks.is_empty(), "{name}");
    blocks
}

fn check(script: &str) {
    let stage = Stage::with(script);
    stage.write("figure.gltf", fs::read(project("scripts/assets/figure.gltf")).unwrap());
    for sheet in ["blast", "blast_normal", "blast_motion", "blast_emission"] {
        image::RgbaImage::new(8, 8).save(stage.path(&format!("{sheet}.png"))).unwrap();
    }
    let run = stage.run("check effect.lua");
    assert_eq!(run.err, "effect.lua: ok\n", "{script}");
}

#[test]
fn each_example_runs_alone() {
    lua_blocks("README.md").iter().for_each(|script| check(script));
    for name in ["coming-from", "cookbook", "fluids", "instances", "parts", "studio"] {
        lua_blocks(&format!("docs/{name}.md")).iter().for_each(|script| check(script));
    }
}

#[test]
fn the_tutorial_runs_after_each_step() {
    let mut script = String::new();
    for block in lua_blocks("docs/tutorial.md") {
        script += &block;
        check(&script);
    }
}

#[test]
fn each_technique_runs_in_the_first_script() {
    let blocks = lua_blocks("docs/look.md");
    let (start, _) = blocks[0].split_once("-- Each technique").unwrap();
    check(&blocks[0]);
    blocks[1..].iter().for_each(|technique| check(&format!("{start}{technique}")));
}

#[test]
fn the_mods_load_into_the_fireworks() {
    let stage = Stage::new();
    for (index, block) in lua_blocks("docs/modding.md").iter().enumerate() {
        stage.write(&format!("mods/example{index}.lua"), block);
    }
    let run = stage.run("inspect fireworks --mods mods");
    assert!(run.succeeds().out.contains("breeze") && run.out.contains("green:shell"));
}

#[test]
fn the_ball_lands_when_the_page_says() {
    let stage = Stage::with(&lua_blocks("docs/physics.md")[0]);
    let run = stage.run("sim effect.lua --ticks 130");
    assert_eq!(run.succeeds().out, "It lands after 1.0 s\nIt lands after 2.0 s\n");
}

#[test]
fn the_sandbox_refuses_what_the_page_says() {
    let stage = Stage::with(&lua_blocks("docs/safety.md")[0]);
    let run = stage.run("check effect.lua");
    assert_eq!(run.succeeds().out.matches("\tfalse\n").count(), 3);
}

#[test]
fn each_recipe_draws_something() {
    for recipe in
        lua_blocks("docs/cookbook.md").into_iter().filter(|recipe| !recipe.contains("blast.png"))
    {
        let script = dps::Script::from_source("recipe.lua", &recipe);
        let mut effect = dps::Effect::spawn(&script, dps::Options::default()).unwrap();
        (0..20).for_each(|_| effect.tick().unwrap());
        let mut frame = dps::frame::Frame::default();
        effect.record(&mut frame).unwrap();
        assert!(
            frame.sprite_count() > 0 || frame.meshes.len() > 2 || frame.has_gases(),
            "{recipe}"
        );
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn the_explosion_is_baked_and_played_as_the_cookbook_says() {
    let [.., bake, play] = &lua_blocks("docs/cookbook.md")[..] else { unreachable!() };
    let text = page("docs/cookbook.md");
    let command =
        text.lines().find_map(|line| line.strip_prefix("dps-run export bake.lua")).unwrap();
    let stage = Stage::with(play);
    stage.write("bake.lua", bake);
    let small = command.replace("cells=96", "cells=12").replace("192x192", "16x16");
    stage.run(&format!("export bake.lua{small}")).succeeds();
    let picture = stage.render("--at 0.5");
    assert!(
        picture.pixels().any(|pixel| pixel[0] > 200 && pixel[2] < pixel[0]),
        "there is no fire"
    );
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[test]
fn links_lead_somewhere() {
    let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    for path in pages.chain([project("README.md")]) {
        let text = fs::read_to_string(&path).unwrap();
        for link in text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{path:?}: {link}");
            if !place.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|heading| anchor(heading) == place), "{path:?}: {link}");
            }
        }
    }
}
