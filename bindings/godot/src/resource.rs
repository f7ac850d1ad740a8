//! Scripts, packs and other tools' effects as Godot's resources.

use std::cell::RefCell;

use godot::classes::{IResource, IResourceFormatLoader, ResourceLoader, ResourceUid, ZipReader};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};

/// Godot has a type of its own for the `.json` of three.quarks.
const EXTENSIONS: [&str; 7] = ["lua", "zip", "pex", "plist", "p", "efkefc", "efkproj"];

/// An effect's file, or one of the effects that come with dps.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct DpsScript {
    /// The name of a bundled effect, for one that has no file.
    #[export]
    bundled: GString,
}

#[godot_api]
impl IResource for DpsScript {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "bundled" {
            let names: Vec<_> = dps::Script::bundled_names().collect();
            let hint_string = GString::from(&names.join(","));
            property.hint_info =
                PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string };
        }
    }
}

/// The path of a resource's file, or the name of its bundled effect.
pub fn source_of(resource: &Gd<Resource>) -> Option<String> {
    let bundled =
        resource.clone().try_cast::<DpsScript>().ok().map(|own| own.bind().bundled.to_string());
    let path = || {
        Some(resource.get_path().to_string())
            .filter(|path| !path.is_empty() && !path.contains("::"))
    };
    bundled.filter(|name| !name.is_empty()).or_else(path)
}

/// The same, from a resource or a text.
pub fn source_in(effect: &Variant) -> Option<String> {
    match effect.try_to_relaxed::<GString>() {
        Ok(text) if effect.get_type() != VariantType::OBJECT => {
            Some(ResourceUid::ensure_path(&text).into())
        }
        _ => source_of(&effect.try_to().ok()?),
    }
}

/// Of all zips, only those that hold a script are effects.
fn is_effect(path: &GString) -> bool {
    let extension = path.get_extension().to_lower().to_string();
    if extension != "zip" {
        return EXTENSIONS.contains(&&*extension);
    }
    let mut reader = ZipReader::new_gd();
    reader.open(path) == godot::global::Error::OK
        && reader.get_files().as_slice().iter().any(|name| name.to_lower().ends_with(".lua"))
}

/// It reads nothing, as a world reads each script when it plays that.
#[derive(GodotClass)]
#[class(tool, init, internal, base = ResourceFormatLoader)]
struct DpsScriptLoader;

#[godot_api]
impl IResourceFormatLoader for DpsScriptLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        EXTENSIONS.into_iter().map(GString::from).collect()
    }

    fn handles_type(&self, kind: StringName) -> bool {
        kind == "DpsScript" || kind == "Resource"
    }

    fn get_resource_type(&self, path: GString) -> GString {
        if is_effect(&path) { "DpsScript" } else { "" }.into()
    }

    fn load(&self, _path: GString, _original: GString, _threads: bool, _cache: i32) -> Variant {
        DpsScript::new_gd().to_variant()
    }
}

thread_local! {
    static LOADER: RefCell<Option<Gd<DpsScriptLoader>>> = RefCell::default();
}

pub fn add_loader() {
    let loader = DpsScriptLoader::new_gd();
    ResourceLoader::singleton().add_resource_format_loader(&loader);
    LOADER.set(Some(loader));
}

pub fn remove_loader() {
    LOADER
        .take()
        .inspect(|loader| ResourceLoader::singleton().remove_resource_format_loader(loader));
}
