//! Imports run one way.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::stage::project;

/// Each may use only those after it.
const LAYERS: [&str; 19] = [
    "cli", "studio", "export", "output", "render", "plan", "runner", "scene", "lua", "data",
    "package", "api", "draw", "assets", "frame", "sim", "kernel", "geometry", "base",
];

/// Layers that stand side by side, so that the first may not use the others either.
const APART: [(&str, &[&str]); 3] = [
    ("studio", &["export"]),
    ("render", &["runner", "scene", "lua", "api", "draw", "assets", "sim"]),
    ("plan", &["runner", "scene", "lua", "api", "draw", "assets", "sim"]),
];

/// Crates that only some layers may use.
const CRATES: [(&str, &[&str]); 9] = [
    ("dps_edit", &["lua", "scene", "runner", "studio"]),
    ("mlua", &["lua"]),
    ("dps_sandbox", &["lua", "scene", "runner"]),
    ("dps_import", &["package"]),
    ("glium", &["render", "output", "studio"]),
    ("winit", &["output", "studio"]),
    ("egui", &["studio"]),
    ("clap", &["cli"]),
    ("notify", &["runner"]),
];

fn files(path: &Path) -> Vec<PathBuf> {
    fs::read_dir(path).map_or(vec![path.into()], |entries| {
        entries.flat_map(|entry| files(&entry.unwrap().path())).collect()
    })
}

/// Every path in some source, with groups spread out: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(source: &str) -> Vec<Vec<String>> {
    let code: Vec<_> = source.lines().map(|line| line.split("//").next().unwrap()).collect();
    let code = code.join("\n").replace("::", "\0");
    let mut all = Vec::new();
    let mut groups = Vec::<Vec<String>>::new();
    let mut path = Vec::new();
    for piece in code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let (word, end) = piece.split_at(piece.floor_char_boundary(piece.len() - 1));
        path.extend((!word.is_empty()).then(|| word.to_owned()));
        match end {
            "\0" => {}
            "{" if word.is_empty() && !path.is_empty() => groups.push(path.clone()),
            _ if word.is_empty() && end.trim().is_empty() && !groups.is_empty() => {}
            _ => {
                all.extend((!word.is_empty() && path.len() > 1).then(|| path.clone()));
                groups.pop_if(|_| end == "}");
                path = groups.last().cloned().unwrap_or_default();
            }
        }
    }
    all
}

/// The paths that a file's code names, from the root of the crate or of another. Its tests are left
/// out.
fn imports(file: &Path) -> Vec<Vec<String>> {
    let module = module_of(file);
    let source = fs::read_to_string(file).unwrap();
    let resolve = |path: Vec<String>| match path.iter().take_while(|part| *part == "super").count()
    {
        0 if path[0] == "self" => [&module, &path[1..]].concat(),
        0 => path,
        ups => [&module[..module.len() - ups], &path[ups..]].concat(),
    };
    paths(source.split("#[cfg(test)]\nmod tests {").next().unwrap())
        .into_iter()
        .map(resolve)
        .collect()
}

fn module_of(file: &Path) -> Vec<String> {
    let relative = file.strip_prefix(project("src")).unwrap().with_extension("");
    let parts = relative.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod");
    ["crate"].into_iter().chain(parts).map(String::from).collect()
}

fn sources(layer: &str) -> impl Iterator<Item = PathBuf> {
    let all = files(&project("src").join(layer)).into_iter();
    all.filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
}

#[test]
fn grouped_and_relative_paths_are_seen() {
    let source =
        "use crate::{\n  cli::main,\n  sim::{self, a::B},\n}; // use x::y;\nfn f() { super::g() }";
    let found: Vec<_> = paths(source).iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["crate::cli::main", "crate::sim::self", "crate::sim::a::B", "super::g"]);
}

#[test]
fn a_layer_uses_only_those_below_it() {
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let sideways = APART.iter().find(|(own, _)| *own == layer).map_or(&[][..], |apart| apart.1);
        for file in sources(layer) {
            for path in imports(&file) {
                // What the root exports again could be from any layer, so that is refused too.
                let is_allowed = match (&*path[0], &*path[1]) {
                    ("crate", other) => {
                        LAYERS[index..].contains(&other) && !sideways.contains(&other)
                    }
                    (name, _) => {
                        CRATES.iter().all(|(known, users)| *known != name || users.contains(&layer))
                    }
                };
                assert!(is_allowed, "{} uses {}", file.display(), path.join("::"));
            }
        }
    }
}

#[test]
fn every_folder_is_a_layer() {
    let entries = fs::read_dir(project("src")).unwrap().map(|entry| entry.unwrap().path());
    for folder in entries.filter(|path| path.is_dir()) {
        assert!(LAYERS.iter().any(|layer| folder.ends_with(layer)), "{}", folder.display());
    }
}

#[test]
fn the_parts_of_a_folder_form_no_circle() {
    let all: Vec<_> = LAYERS
        .into_iter()
        .flat_map(sources)
        .map(|file| (module_of(&file), imports(&file)))
        .collect();
    let is_module = |path: &[String]| all.iter().any(|(module, _)| module == path);
    let mut uses = BTreeSet::new();
    for (module, path) in
        all.iter().flat_map(|(module, paths)| paths.iter().map(move |path| (module, path)))
    {
        // A name that a folder exports again stands for the part that defines it.
        let (name, folder) = path.split_last().unwrap();
        let of_folder =
            all.iter().filter(|(other, _)| other == folder).flat_map(|(_, paths)| paths);
        let mut inner = of_folder.filter(|inner| {
            inner.starts_with(folder) && inner.ends_with(std::slice::from_ref(name))
        });
        let path = inner.next().unwrap_or(path);
        let shared = module.iter().zip(path).take_while(|(a, b)| a == b).count();
        if shared < module.len().min(path.len()) && is_module(&path[..=shared]) {
            uses.insert((module[..=shared].join("::"), path[..=shared].join("::")));
        }
    }
    assert!(uses.len() > 200, "only {} imports were seen", uses.len());
    // What is left, when parts that use nothing or that nothing uses are taken away, is on a
    // circle.
    while let Some(edge) = uses
        .iter()
        .find(|(from, to)| {
            uses.iter().all(|other| other.0 != *to) || uses.iter().all(|other| other.1 != *from)
        })
        .cloned()
    {
        uses.remove(&edge);
    }
    assert_eq!(uses, BTreeSet::new());
}
