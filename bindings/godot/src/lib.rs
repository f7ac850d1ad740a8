//! dps as an extension of Godot 4.
//!
//! Each of the `nodes` has a `player`, which keeps its instances as its properties say. The `server` runs
//! one `world` for each of Godot's, with its `library` of scripts and its `physics`, and has it `draw`. A
//! script is a `resource`, which is read from the project's `files`, and which `export` puts in a game.
//! `values` and `placement` convert between the two engines, a `skin` makes a source of a mesh, and
//! messages go to the `console`.

mod console;
mod draw;
mod export;
mod files;
mod library;
mod nodes;
mod physics;
mod placement;
mod player;
mod resource;
mod server;
mod skin;
mod values;
mod world;

use godot::classes::Os;
use godot::init::{ExtensionLibrary, InitStage, gdextension};
use godot::obj::Singleton;

struct Extension;

// SAFETY: godot-rust asks only that Godot keeps the rules of its own interface.
#[gdextension]
unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Servers {
            keep_help_quietly();
        } else if stage == InitStage::Scene {
            #[cfg(windows)]
            stay_loaded();
            resource::add_loader();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            resource::remove_loader();
        }
    }
}

/// One library serves the editor and the game, so it has the editor's help. godot-rust would warn each player of that.
fn keep_help_quietly() {
    const NAME: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let others = Os::singleton().get_environment(NAME);
    Os::singleton().set_environment(NAME, &format!("RegisterDocsInExport,{others}"));
}

/// As `build.rs` has it on Linux.
#[cfg(windows)]
fn stay_loaded() {
    const PIN_BY_ADDRESS: u32 = 1 | 4;
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const (), module: &mut usize) -> i32;
    }
    // SAFETY: the address is within this library, and the handle is as wide as a pointer.
    unsafe { GetModuleHandleExW(PIN_BY_ADDRESS, stay_loaded as *const (), &mut 0) };
}
