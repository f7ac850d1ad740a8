//! Finding and reading an effect's files. No Lua runs here.
//!
//! A `script` is the entry file and its folders of mods. Its `files` are read once, each from a
//! `location` that cannot lead out of its folder. `mods` finds the mods and reads their manifests,
//! `mod_order` sorts them, and `mod_index` keeps their names and dependents.

pub mod files;
pub mod location;
pub mod mod_index;
pub mod mod_order;
pub mod mods;
pub mod script;
