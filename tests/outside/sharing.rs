//! What is loaded twice is there once, and all that is read counts as memory.

use image::RgbaImage;

use crate::stage::Stage;

#[test]
fn loading_again_shares_what_is_there_until_each_load_is_removed() {
    let stage = Stage::with(
        "local function load()
          return { dps.LoadTexture('big.png'), dps.NewText('Score', { height = 200 }), dps.LoadEffect('part.lua') }
        end
        local first = load()
        dps.On('update', function()
          for index, again in ipairs(load()) do assert(again == first[index]) end
        end)
        assert(dps.LoadTexture('big.png', { columns = 2 }) ~= first[1])
        local text = dps.NewText('a')
        dps.Remove(dps.NewText('a'))
        print(dps.IsAlive(text))
        dps.Remove(text)
        print(dps.IsAlive(text))",
    );
    stage.write(
        "part.lua",
        "local ballast = ('x'):rep(200000) dps.On('update', function() return ballast end)",
    );
    RgbaImage::new(512, 512).save(stage.path("big.png")).unwrap();
    stage.run("sim effect.lua --ticks 600 --memory-limit 32").succeeds().prints("true false");
}

#[test]
fn files_that_are_kept_count_against_the_memory_limit() {
    let stage = Stage::with("for index = 1, 24 do dofile(index .. '.lua') end");
    for index in 1..=24 {
        stage.write(&format!("{index}.lua"), format!("--{index}{}", " ".repeat(1 << 20)));
    }
    stage.run("sim effect.lua --ticks 0 --memory-limit 16").ends(1, "memory");
    stage.run("sim effect.lua --ticks 0 --memory-limit 128").succeeds();
}
