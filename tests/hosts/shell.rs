//! Runs commands in a scratch folder, and compares the pictures that they leave.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// With the effects and their pictures from `dps-run`.
pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    shell(
        &folder,
        r#"cp "$ROOT"/bindings/c/tests/*.lua . && for name in shapes materials; do dps-run export $name.lua --at 1 --size 480x270 -o $name-native.png; done"#,
    );
    folder
}

pub fn shell(folder: &TempDir, script: &str) {
    let prefix = std::env::var("DPS_PREFIX").expect("run this through ./dev hosts");
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env("ROOT", project(""));
    command
        .env("PKG_CONFIG_PATH", format!("{prefix}/lib/pkgconfig"))
        .env("LD_LIBRARY_PATH", format!("{prefix}/lib"));
    command
        .env("PATH", format!("{prefix}/bin:{}", std::env::var("PATH").unwrap()))
        .env("CC", "cc -std=c99 -g -Wall -Wextra -Werror");
    // The thread for the time limit still runs at the end, so what it holds counts as possibly
    // lost.
    command.env("VALGRIND", "valgrind --quiet --fair-sched=yes --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite,indirect --show-leak-kinds=definite,indirect");
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{script}\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// By the peak signal to noise ratio.
pub fn assert_alike(folder: &TempDir, file: &str, effect: &str, least_decibels: f64) {
    let [a, b] = [file, &format!("{effect}-native.png")]
        .map(|name| image::open(folder.path().join(name)).unwrap().into_rgb8());
    assert!(
        a.dimensions() == b.dimensions()
            && b.pixels().filter(|pixel| *pixel != b.get_pixel(0, 0)).count() > 2000
    );
    let squares: f64 =
        a.iter().zip(b.iter()).map(|(a, b)| f64::from(u32::from(a.abs_diff(*b)).pow(2))).sum();
    let decibels = 10.0 * libm::log10(255.0 * 255.0 * a.len() as f64 / squares);
    println!("{file} of {effect}: {decibels:.1} dB");
    assert!(decibels >= least_decibels, "{file} of {effect}: {decibels:.1} dB");
}

pub fn first_block(page: &str, language: &str) -> String {
    fs::read_to_string(project(page))
        .unwrap()
        .split(&format!("```{language}\n"))
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .into()
}
