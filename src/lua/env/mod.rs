//! What a script or mod sees: its own `globals`, with the `dps_table`, `require` and `random` in
//! them.

mod dps_table;
pub mod globals;
mod random;
pub mod require;
