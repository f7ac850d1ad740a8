//! A folder to run the program in, and what came of a run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::RgbaImage;

/// A view ten units square, so that in a picture of 100 pixels a unit is ten, and the origin is at
/// (50, 50). `put` adds a particle.
pub const SET: &str = "
    local ps, other = dps.GenParticleSystem(2)
    local fs, os = dps.GenForceSet(), dps.GenObjectSet()
    local function put(x, y, z, system)
      dps.Position3f(x, y, z) dps.NewParticleSystem(system or ps)
      local p = dps.NewParticle()
      dps.EndParticleSystem()
      return p
    end
    dps.Ortho(10) dps.Texture(dps.SQUARE) dps.Sizef(2)
    dps.On('update', function() dps.IterateParticles(ps, fs, os) end)
    dps.On('draw', function() dps.DrawParticleSystem(ps) dps.DrawParticleSystem(other) end)
";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Stage(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Stage {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With this as `effect.lua`.
    pub fn with(source: impl AsRef<[u8]>) -> Self {
        let stage = Self::new();
        stage.write("effect.lua", source);
        stage
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// With no display. `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dps-run"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_STATE_HOME", self.path(".state"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Renders `effect.lua` at 100 by 100.
    pub fn render(&self, options: &str) -> RgbaImage {
        self.run(&format!("export effect.lua -o still.png --size 100x100 {options}")).succeeds();
        self.picture("still.png")
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let run = Self {
            status: output.status.code(),
            out: text(&output.stdout),
            err: text(&output.stderr),
        };
        assert!(!run.err.contains("panicked"), "{}", run.err);
        run
    }

    #[track_caller]
    pub fn succeeds(&self) -> &Self {
        self.ends(0, "")
    }

    #[track_caller]
    pub fn ends(&self, status: i32, message: &str) -> &Self {
        assert!(
            self.status == Some(status) && self.err.contains(message),
            "want {status} and {message:?}, got {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn prints(&self, words: &str) -> &Self {
        assert_eq!(
            self.out.split_whitespace().collect::<Vec<_>>().join(" "),
            words,
            "{}",
            self.err
        );
        self
    }
}

/// Runs a script under `sim`.
pub fn sim(source: impl AsRef<[u8]>, options: &str) -> Run {
    Stage::with(source).run(&format!("sim effect.lua {options}"))
}

#[track_caller]
pub fn assert_near<const N: usize>(
    got: [impl Into<f64> + Copy + std::fmt::Debug; N],
    want: [u32; N],
    tolerance: u32,
) {
    let is_near =
        got.iter().zip(want).all(|(a, b)| ((*a).into() - f64::from(b)).abs() <= tolerance.into());
    assert!(is_near, "got {got:?}, want {want:?}");
}

/// The mean difference of a colour channel.
pub fn distance(a: &RgbaImage, b: &RgbaImage) -> f64 {
    let channels = a
        .pixels()
        .zip(b.pixels())
        .flat_map(|(a, b)| (0..3).map(move |c| f64::from(a[c].abs_diff(b[c]))));
    channels.sum::<f64>() / f64::from(3 * a.width() * a.height())
}

/// The bundled fluids are tested with far fewer cells or particles, as a debug build has no vector loops.
pub const COARSE: f64 = 0.35;

pub fn is_fluid(bundled: &str) -> bool {
    fs::read_to_string(project(&format!("scripts/{bundled}.lua"))).unwrap().contains("\"fineness\"")
}

/// A bundled effect's name for a command line, and the option that makes it coarse if it has one.
pub fn coarsely(bundled: &str) -> String {
    if is_fluid(bundled) { format!("{bundled} --set fineness={COARSE}") } else { bundled.into() }
}

/// The same as parameters for a scene.
pub fn coarse_params(bundled: &str) -> Vec<(&'static str, dps::Datum)> {
    is_fluid(bundled).then_some(("fineness", dps::Datum::Number(COARSE))).into_iter().collect()
}

/// That a file passes the project's linter and its formatter.
pub fn assert_clean_lua(file: &Path) {
    let mut linter = Command::new("luacheck");
    let mut formatter = Command::new("npx");
    formatter.args(["--yes", "@johnnymorganz/stylua-bin@2.5.2", "--check", "--config-path"]);
    formatter.arg(project("stylua.toml"));
    for tool in [&mut linter, &mut formatter] {
        let output =
            tool.arg(file).current_dir(project("")).output().expect("./dev test installs it");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
    }
}
