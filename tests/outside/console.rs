//! The program in a shell: terminals, pipes, full disks and Ctrl-C.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::stage::{Run, Stage};

const HOSTILE: &str = r"'\27[2J\r\u{9b}\u{202e}'";
const SHOWN: &str = r"\u{1b}[2J\u{d}\u{9b}\u{202e}";

fn full_disk() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

/// Runs a line of shell, in which `$DPS` is the program.
fn shell(stage: &Stage, line: &str) -> Run {
    let mut command = Command::new("sh");
    command.args(["-c", line]).current_dir(stage.path(""));
    Run::of(command.env("DPS", env!("CARGO_BIN_EXE_dps-run")).env("SHELL", "/bin/sh"))
}

#[test]
fn no_message_carries_a_control_character() {
    let stage = Stage::with(format!("dps.Param({HOSTILE}, 1)"));
    stage.write("a\x1b.lua", format!("error({HOSTILE} .. '\\nb.lua: ok')")).write("b\x1b.lua", "");
    stage.write("m/\x1b.lua", format!("dofile({HOSTILE})"));
    for (line, status, shown) in [
        ("check a\x1b.lua", 1, SHOWN),
        ("check a\x1b.lua", 1, "\n  b.lua: ok\n"),
        ("check b\x1b.lua", 0, r"b\u{1b}.lua: ok"),
        ("sim effect.lua --mods m", 1, r"mod '\u{1b}' was taken out"),
        ("sim effect.lua --set typo=1", 2, SHOWN),
        ("sim gone\x1b.lua", 1, r"gone\u{1b}.lua"),
        ("sim effect.lua surplus\u{9b}", 2, r"surplus\u{9b}"),
    ] {
        let run = stage.run(line);
        let is_raw = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
        assert!(!run.ends(status, shown).err.contains(is_raw), "{run:?}");
    }
}

#[test]
fn print_is_escaped_on_a_terminal_and_nowhere_else() {
    let stage = Stage::with(format!("print({HOSTILE}, 'é')"));
    assert_eq!(stage.run("sim effect.lua").out, "\x1b[2J\r\u{9b}\u{202e}\té\n");
    let on_terminal = shell(&stage, r#"script -qec '"$DPS" sim effect.lua' /dev/null"#);
    assert_eq!(on_terminal.succeeds().out, format!("{SHOWN}\té\r\n"));
}

#[test]
fn lost_output_is_a_failure_and_is_named_once() {
    let stage = Stage::with("dps.On('update', print)");
    let endless = "sim effect.lua --ticks 1000000000000";
    for line in [endless, "check effect.lua", "reference", "completions bash", "--help"] {
        let run = Run::of(stage.command(line).stdout(full_disk()));
        assert_eq!(run.ends(1, "").err.matches("standard output cannot be written").count(), 1);
    }
    Run::of(stage.command("sim effect.lua --stats").stderr(full_disk())).ends(1, "");
    Run::of(stage.command("sim --wrong").stderr(full_disk())).ends(2, "");
}

#[test]
fn a_reader_that_stops_early_is_no_failure_and_costs_no_file() {
    let stage = Stage::with(
        "local ps = dps.GenParticleSystem() dps.On('update', function()
          print() dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() end)",
    );
    for line in ["sim effect.lua --ticks 1000000000000", "reference", "sim effect.lua --dump a.csv"]
    {
        assert_eq!(Run::of(stage.command(line).stdout(closed_pipe())).succeeds().err, "");
    }
    assert_eq!(stage.read("a.csv").lines().count(), 601);
    Run::of(stage.command("sim effect.lua --stats").stderr(closed_pipe())).succeeds();
}

#[test]
fn ctrl_c_leaves_the_old_dump_and_nothing_else() {
    let many = "local ps = dps.GenParticleSystem() dps.MaxParticles(ps, 3e6)
        dps.NewParticleSystem(ps) dps.NewParticles(3e6) dps.EndParticleSystem()";
    // While the script runs, and while the file is being written.
    for (source, written) in [("while true do end", 0), (many, 1)] {
        let stage = Stage::with(source);
        stage.write("out/a.csv", "old");
        let mut command = stage.command("sim effect.lua --ticks 0 --time-limit 0 --dump out/a.csv");
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let size =
            |name: &str| stage.path(&format!("out/{name}")).metadata().map_or(0, |m| m.len());
        let started = Instant::now();
        while !stage.list("out").iter().any(|name| name != "a.csv" && size(name) >= written) {
            assert!(started.elapsed() < Duration::from_secs(60), "no dump was begun");
            std::thread::sleep(Duration::from_millis(2));
        }
        shell(&stage, &format!("kill -INT {}", child.id())).succeeds();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(stage.list("out"), ["a.csv"]);
        assert_eq!(stage.read("out/a.csv"), "old");
    }
}

#[test]
fn a_write_that_runs_out_of_room_leaves_nothing_behind() {
    let stage = Stage::new();
    stage.write("mine/notes.txt", "");
    // Room for the starter's script, but not for its definitions.
    let cramped = |line| shell(&stage, &format!("trap '' XFSZ; ulimit -f 8; exec \"$DPS\" {line}"));
    cramped("new fresh/sparks").ends(1, "so nothing was written");
    cramped("new mine").ends(1, "so nothing was written");
    cramped("sim fire --ticks 60 --dump mine/a.ply").ends(1, "a.ply");
    assert_eq!([stage.list(""), stage.list("mine")], [["mine"], ["notes.txt"]]);
    stage.run("new mine").succeeds();
}
