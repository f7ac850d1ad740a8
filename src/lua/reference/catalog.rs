//! The declarations, as an editor takes them.

use dps_edit::{Catalog, Function, Parameter};

use crate::lua::binding::argument::Form;
use crate::lua::calls::{CONSTANTS, SECTIONS};

/// The functions and the constants of `dps`, for [`Editor::open`](dps_edit::Editor::open).
pub fn catalog() -> Catalog {
    let parameter = |(name, form): &(String, Form)| Parameter {
        name: name.clone(),
        lua_type: form.lua_type.clone(),
        parts: form.parts.len(),
        is_optional: form.optional,
    };
    let mut catalog = Catalog::default();
    for section in SECTIONS.iter().filter(|section| section.table == "dps") {
        let chapter = section.chapter.title;
        catalog.chapters.insert(chapter.into(), section.chapter.introduction.0.to_string());
        for declaration in &section.functions {
            let text = declaration.text.0.to_string();
            let parameters = declaration.parameters.iter().map(parameter).collect();
            let function = Function { chapter: chapter.into(), text, parameters };
            catalog.functions.insert(declaration.name.into(), function);
        }
    }
    for (family, names) in CONSTANTS.iter() {
        catalog
            .constants
            .insert(family.to_string(), names.iter().map(ToString::to_string).collect());
    }
    catalog
}
