//! The command line.

use std::path::PathBuf;

use clap::builder::PossibleValue;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::base::limits::TEXTURE_SIDE;
use crate::output::request::ExportPass;

impl ValueEnum for ExportPass {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Normal, Self::Motion, Self::Depth, Self::Emission]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

const EXAMPLES: &str = "\
Examples:
  dps-run                                    Browse the bundled effects
  dps-run fireworks --set rate=4             Play one of them
  dps-run new sparks                         Start an effect of your own
  dps-run sparks/effect.lua                  Play it, and reload it on every save
  dps-run export fire -o fire.gif --loop     Render it with no display
  dps-run export fire -o fire.png --sheet --transparent --size 128x128 --to 1

Exit status: 0; 1 if the script, a mod or a file failed; 2 for a wrong command line.";

/// Plays particle effects that are written in Lua.
#[derive(Debug, Parser)]
#[command(name = "dps-run", version, after_help = EXAMPLES)]
pub struct Cli {
    /// A Lua file, or the name of a bundled effect; with none, the gallery opens
    pub script: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Debug, Subcommand)]
pub enum CliCommand {
    /// Run a script with no window and no OpenGL
    Sim(Sim),
    /// Render a script to a picture, an animation or a video, with no display
    Export(Export),
    /// Run scripts for a few seconds, drawing included but with no OpenGL, and report errors
    Check {
        /// Lua files, or names of bundled effects
        #[arg(required = true, value_name = "SCRIPT")]
        scripts: Vec<PathBuf>,
    },
    /// List what an effect offers to mods: its parameters, names, sets, events, files and mods
    Inspect {
        /// A Lua file, a pack, or the name of a bundled effect
        script: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Put a script or a mod, with all that it uses, into one .zip that works wherever it does
    Pack {
        /// A Lua file, the folder of an effect or a mod, or the name of a bundled effect
        #[arg(value_name = "SCRIPT_OR_MOD")]
        path: PathBuf,
        /// The .zip to write
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
        /// Leave out files and folders with this name or path, in which * stands for anything; may
        /// be repeated
        #[arg(long, value_name = "PATTERN", value_parser = |text: &str| glob::Pattern::new(text.trim_end_matches('/')))]
        exclude: Vec<glob::Pattern>,
    },
    /// Turn an effect of Particle Designer, cocos2d, libGDX, Godot, Effekseer or three.quarks into a script and its textures
    Import {
        /// A .pex, .plist, .p, .tscn, .efkefc, .efkproj or .json file
        file: PathBuf,
        /// The folder to write effect.lua in
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Of a Godot scene, only the particle node with this name or path
        #[arg(long, value_name = "NAME")]
        node: Option<String>,
    },
    /// Write a starter effect, with completion for editors set up
    New {
        /// The folder to write it in
        dir: PathBuf,
        /// Start from a copy of this bundled effect
        #[arg(long, value_name = "EFFECT")]
        from: Option<String>,
    },
    /// Print the reference of the dps module, as Markdown
    Reference,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// The same seed gives the same particles
    #[arg(long, global = true, value_name = "N", default_value = "0", value_parser = seed, allow_negative_numbers = true)]
    pub seed: u64,
    /// Override a dps.Param; may be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Also load the mods in this folder; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub mods: Vec<PathBuf>,
    /// Leave out this mod, and those that depend on it; may be repeated
    #[arg(long, global = true, value_name = "MOD")]
    pub without: Vec<String>,
    /// All the threads that simulate [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub threads: Option<u16>,
    /// Of the window or the picture, in pixels [default: 1280x720]
    #[arg(long, global = true, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Seconds for the top level, one tick or one frame; 0 for no limit
    #[arg(long, global = true, value_name = "S", default_value = "5", value_parser = seconds, allow_negative_numbers = true)]
    pub time_limit: f64,
    /// For Lua and the engine together
    #[arg(long, global = true, value_name = "MIB", default_value = "2048", value_parser = clap::value_parser!(u32).range(1..))]
    pub memory_limit: u32,
}

#[derive(Debug, Args)]
pub struct Sim {
    /// A Lua file, or the name of a bundled effect
    pub script: PathBuf,
    /// How many ticks of 1/60 s to run
    #[arg(long, value_name = "N", default_value = "600")]
    pub ticks: u64,
    /// Write the last state as .csv or .ply
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,
    /// Print counts and timings as JSON on standard error
    #[arg(long)]
    pub stats: bool,
}

#[derive(Debug, Args)]
#[command(allow_negative_numbers = true)]
pub struct Export {
    /// A Lua file, or the name of a bundled effect
    pub script: PathBuf,
    /// A .png, .exr, .vdb, .gif, .apng, .mp4 or .webm file; frame_%04d.png is a sequence
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// One frame, after this many seconds
    #[arg(long, value_name = "S", value_parser = seconds, conflicts_with_all = ["from", "to", "sheet", "looped"])]
    pub at: Option<f64>,
    /// The first moment [default: 0]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub from: Option<f64>,
    /// The end, which is not included [default: the effect's Duration, or 5]
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub to: Option<f64>,
    /// Frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub fps: Option<f64>,
    /// Straight alpha in place of the background
    #[arg(long)]
    pub transparent: bool,
    /// As --transparent, for a compositor that blends in linear light
    #[arg(long)]
    pub linear_alpha: bool,
    /// Render so many times larger, up to 8, and average in linear light
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=8))]
    pub supersample: u32,
    /// Also write these, each with its name after the stem
    #[arg(long = "pass", value_name = "PASSES", value_delimiter = ',')]
    pub passes: Vec<ExportPass>,
    /// All frames in one PNG, with a .json index beside it
    #[arg(long)]
    pub sheet: bool,
    /// The frames in each row of a sheet [default: a near-square grid]
    #[arg(long, value_name = "N", requires = "sheet", value_parser = clap::value_parser!(u32).range(1..=i64::from(TEXTURE_SIDE)))]
    pub columns: Option<u32>,
    /// The empty pixels between the frames of a sheet [default: 0]
    #[arg(long, value_name = "N", requires = "sheet", value_parser = clap::value_parser!(u32).range(0..=i64::from(TEXTURE_SIDE)))]
    pub padding: Option<u32>,
    /// Make the last frame lead into the first
    #[arg(long = "loop")]
    pub looped: bool,
    #[command(flatten)]
    pub window: FromWindow,
}

#[derive(clap::Args, Debug)]
pub struct FromWindow {
    /// The window has started it
    #[arg(long, hide = true)]
    pub for_window: bool,
    /// The text that runs in place of the script's own
    #[arg(long, hide = true, requires = "for_window")]
    pub unsaved: Option<PathBuf>,
    /// The only systems that are drawn
    #[arg(long, hide = true, requires = "for_window")]
    pub solo: Vec<u64>,
    /// The systems that are not drawn
    #[arg(long, hide = true, requires = "for_window")]
    pub mute: Vec<u64>,
}

fn seed(text: &str) -> Result<u64, &'static str> {
    text.parse()
        .or_else(|_| text.parse().map(i64::cast_unsigned))
        .map_err(|_| "expected a whole number")
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

fn size(text: &str) -> Result<(u32, u32), String> {
    let side =
        |text: &str| text.trim().parse().ok().filter(|side| (1..=TEXTURE_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or(format!("expected two sides from 1 to {TEXTURE_SIDE}, such as 1280x720"))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e6).contains(seconds))
        .ok_or("expected seconds from 0 to 1000000")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.1..=1000.0).contains(rate))
        .ok_or("expected a rate from 0.1 to 1000")
}
