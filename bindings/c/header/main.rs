//! Writes `dps.h` and its copy in the LÖVE file. With `--check`, it fails if they are stale.

use std::error::Error;
use std::fs;

/// The header as LuaJIT takes it: a declaration a line, with no preprocessor.
fn for_luajit(header: &str) -> String {
    let lines = header.lines().skip_while(|line| !line.starts_with('#')).filter_map(|line| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#define", name, value] => Some(format!("static const int {name} = {value};\n")),
            [] | ["//", ..] | ["extern", ..] | ["}", "//", ..] => None,
            _ if line.starts_with('#') => None,
            _ => Some(
                line.trim().to_owned()
                    + if line.ends_with(");") || line.ends_with(';') && !line.starts_with(' ') {
                        "\n"
                    } else {
                        " "
                    },
            ),
        }
    });
    lines.collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    let builder =
        cbindgen::Builder::new().with_config(cbindgen::Config::from_file("cbindgen.toml")?);
    let mut header = Vec::new();
    builder.with_src("src/lib.rs").generate()?.write(&mut header);
    let header = String::from_utf8(header)?;
    let love = fs::read_to_string("../love/dps.lua")?;
    let (before, rest) = love.split_once("ffi.cdef([[\n").ok_or("dps.lua has no cdef")?;
    let (_, after) = rest.split_once("]])\n").ok_or("its cdef has no end")?;
    let love = format!("{before}ffi.cdef([[\n{}]])\n{after}", for_luajit(&header));
    for (path, text) in [("include/dps.h", header), ("../love/dps.lua", love)] {
        if !std::env::args().any(|argument| argument == "--check") {
            fs::write(path, text)?;
        } else if fs::read_to_string(path)? != text {
            return Err(format!("{path} is stale; run ./dev docs").into());
        }
    }
    Ok(())
}
