//! Plain data, with no Lua state behind it.
//!
//! A `datum` is any such value, and has a `source` in Lua. A `param_value` is one that has been
//! checked for its kind, as `keyframes` are for a curve. `params` are those that a script has
//! declared.

pub mod datum;
pub mod keyframes;
pub mod param_value;
pub mod params;
pub mod source;
