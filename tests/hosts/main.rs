//! C programs, LÖVE and Godot against an installed dps. `./dev hosts` installs one, and names it in
//! `DPS_PREFIX`.

mod c;
mod godot;
mod love;
mod shell;
