//! The `dps` module, and the Lua state that it lives in. The scene calls it when an instance has a
//! handler to run, and tells it which instance that is. Each part uses only those listed before it.
//!
//! - `values`, `report`, `options`: plain Lua values, where an error was, and what a caller
//!   chooses.
//! - `runtime`: the state of a running script, and the ways into its code.
//! - `binding`, `calls`: how a function of `dps` is declared, and all those declarations.
//! - `env`, `reference`: the globals, and the manual's page, which are both made from them.
//! - `launch`: making a Lua state, and running its top level.
//! - `saving`: a program's variables at one moment.
//! - `input`: what a script hears from outside.
//! - `outline`, `console`: what the tools show of an effect, and run in it.

mod binding;
mod calls;
#[cfg(feature = "cli")]
pub mod console;
mod env;
pub mod input;
pub mod launch;
pub mod options;
#[cfg(feature = "cli")]
pub mod outline;
pub mod reference;
mod report;
pub mod runtime;
pub mod saving;
mod values;

#[cfg(feature = "edit")]
pub use self::binding::textures::thumbnail;
