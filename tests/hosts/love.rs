//! LÖVE.

use std::fs;

use crate::shell::{assert_alike, first_block, folder, shell};

#[test]
fn love_draws_what_export_does_and_reloads() {
    let folder = folder();
    let run = r#"
        cd "$ROOT/bindings/love" && cp -r dps.lua tests/* example/effects example/walker.lua "$OLDPWD" && cp example/main.lua "$OLDPWD/example.lua" && cd -
        export XDG_DATA_HOME=$PWD/data
        cp "$LD_LIBRARY_PATH/libdps.so" . && LD_LIBRARY_PATH= xvfb-run -a love .
        GAMMA_CORRECT=1 xvfb-run -a love ."#;
    shell(&folder, run);
    ["shapes", "materials"]
        .iter()
        .for_each(|effect| assert_alike(&folder, &format!("{effect}.png"), effect, 35.0));
    let ending = "love.mousepressed(9, 9) love.update(0.05) love.draw() assert(dps.getParticleCount() > 0) love.event.quit()";
    fs::write(folder.path().join("main.lua"), first_block("docs/love.md", "lua") + ending).unwrap();
    shell(&folder, r#"cp -r "$ROOT"/scripts/* . && xvfb-run -a love ."#);
}
