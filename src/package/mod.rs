//! Finding and reading an effect's files. No Lua runs here.
//!
//! A `script` is the entry file and its folders of mods. Its `files` are read once, each from a
//! `location` that cannot lead out of its folder. `mods` finds the mods and reads their manifests,
//! `mod_order` sorts them, and `mod_index` keeps their names and dependents. A game may be the
//! `source` of the files, and the `cache` keeps what is made of them.

pub mod cache;
pub mod files;
#[cfg(feature = "import")]
mod foreign;
pub mod location;
pub mod mod_index;
pub mod mod_order;
pub mod mods;
pub mod script;
pub mod script_error;
pub mod source;
pub mod tokens;

#[cfg(feature = "cli")]
pub mod gather;
mod manifest;
pub mod pack;
