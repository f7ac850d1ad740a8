//! The tests that are written in Lua, in `tests/lua`.

use crate::stage::{Run, Stage, project};

fn passes(file: &str, line: &str) {
    let run = Run::of(
        Stage::new().command(line).arg(project("tests/lua").join(file)).arg("--time-limit=0"),
    );
    let failures: Vec<_> =
        run.succeeds().out.lines().filter(|line| line.starts_with("FAIL")).collect();
    assert!(failures.is_empty() && run.out.contains("ok "), "{}", failures.join("\n"));
}

macro_rules! files {
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            passes(concat!(stringify!($name), ".lua"), "sim --ticks 0");
        }
    )+};
}

files!(state forces objects moving far fluids kernels parents particles shapes language sandbox limits);

#[test]
fn arbitrary_calls_never_panic_and_refused_ones_change_nothing() {
    (0..3).for_each(|seed| passes("fuzz.lua", &format!("check --memory-limit 256 --seed {seed}")));
}
