//! Plays particle effects that are written in Lua.

fn main() -> std::process::ExitCode {
    dps::run_cli()
}
