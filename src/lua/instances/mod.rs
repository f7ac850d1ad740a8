//! Effects within effects. A game's `Scene` is a spawner with no script.
//!
//! A spawner's `library` has the effects that it has loaded, and its `roster` their instances. An instance's
//! `controls` say where it is and how it runs. Its particles are in a crowd, or in a `State` of its own, which takes its
//! turn in a Lua state. `nested` keeps all of this in the spawner's host. `body` builds an instance and runs its code,
//! `spawn` has what a spawner does to one, and `tick` and `record` step and draw an effect with all its instances.
//! Events go between them as a `packet`.

pub mod body;
pub mod controls;
pub mod library;
pub mod nested;
pub mod packet;
pub mod record;
pub mod roster;
pub mod spawn;
pub mod tick;
