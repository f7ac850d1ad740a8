//! Puts what effects read into an exported game. Of a picture or a model, Godot itself would take only
//! the copy that it has imported.

use std::collections::BTreeSet;
use std::sync::Arc;

use dps::{Options, Scene, Script};
use godot::classes::{
    EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin, Node,
    Resource,
};
use godot::prelude::*;

use crate::files::{ProjectFiles, names_in};

/// Godot exports these in a form of its own, so only those that an effect is seen to read are added.
const GODOTS_OWN: [&str; 3] = [".tscn", ".tres", ".godot"];

/// All that a script may ask for in a folder and below it.
fn readable_in(folder: &str, paths: &mut Vec<String>) {
    for name in names_in(folder).into_iter().filter(|name| !name.starts_with('.')) {
        if name.ends_with('/') {
            readable_in(&format!("{folder}{name}"), paths);
        } else if Script::may_read(&name) && !GODOTS_OWN.iter().any(|own| name.ends_with(own)) {
            paths.push(format!("{folder}{name}"));
        }
    }
}

/// What an effect reads as it loads. A script may read anything below its folder later, so it has all that too.
fn needs_of(path: &str) -> Vec<String> {
    let (files, script) = ProjectFiles::open(path);
    let mut options = Options::default();
    options.on_message = Arc::new(drop);
    // One that fails still has its files, and says why when it is played.
    _ = script.and_then(|script| {
        let mut scene = Scene::new(options)?;
        scene.set_early_prewarm(false);
        scene.load(&script, &[])
    });
    let mut paths = files.paths();
    if let Some(slash) = path.rfind('/').filter(|_| path.to_lowercase().ends_with(".lua")) {
        readable_in(&path[..=slash], &mut paths);
    }
    paths
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct DpsExporter {
    added: BTreeSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for DpsExporter {
    fn get_name(&self) -> GString {
        "dps".into()
    }

    fn export_begin(
        &mut self,
        _features: PackedStringArray,
        _is_debug: bool,
        _path: GString,
        _flags: u32,
    ) {
        self.added.clear();
    }

    fn export_file(&mut self, path: GString, kind: GString, _features: PackedStringArray) {
        let is_quarks =
            || kind == "JSON" && FileAccess::get_file_as_string(&path).contains("ParticleEmitter");
        if kind != "DpsScript" && !is_quarks() || path.ends_with(".tres") || path.ends_with(".res")
        {
            return;
        }
        self.base_mut().skip();
        for needed in needs_of(&path.to_string()) {
            if FileAccess::file_exists(&needed) && self.added.insert(needed.clone()) {
                self.base_mut().add_file(&needed, &FileAccess::get_file_as_bytes(&needed), false);
            }
        }
    }

    fn customize_resource(
        &mut self,
        _resource: Gd<Resource>,
        _path: GString,
    ) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct DpsEditorPlugin {
    exporter: Option<Gd<DpsExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for DpsEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(DpsExporter::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}
