//! The program and the library, from the outside. Tests that need OpenGL, a display or ffmpeg are
//! marked as ignored, and `./dev test` runs them.

mod console;
mod context;
mod draw_lists;
mod embedding;
mod export;
mod files;
mod fluids;
mod games;
mod importing;
mod inputs;
mod instances;
mod layers;
mod lua;
mod manual;
mod materials;
mod mods;
mod outputs;
mod packing;
mod pictures;
mod project;
mod replay;
mod reporting;
mod ribbons;
mod safety;
mod saving;
mod scene;
mod script;
mod sharing;
mod solids;
mod stage;
mod surfaces;
mod timing;
mod tools;
mod trees;
mod window;
