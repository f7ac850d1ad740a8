//! The manual of the `dps` module, for a game that lets its players write effects.

#[cfg(feature = "edit")]
mod catalog;
mod page;

#[cfg(feature = "edit")]
pub use self::catalog::catalog;

pub use self::page::markdown;
use super::binding::argument::Form;
use super::binding::declare::{Declaration, Text};
use super::calls::{CONSTANTS, SECTIONS};

impl Text {
    /// Without the space that follows each `///`.
    fn markdown(&self) -> String {
        let lines = self.0.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

/// Each Lua parameter with its form; a vector is three.
fn spread(declaration: &Declaration) -> impl Iterator<Item = (String, &Form)> {
    declaration.parameters.iter().flat_map(|(name, form)| match form.parts {
        [] => vec![(name.clone(), form)],
        parts if form.is_color => parts.iter().map(|part| (part.to_string(), form)).collect(),
        parts => parts.iter().map(|part| (format!("{name}_{part}"), form)).collect(),
    })
}

/// Each function and constant by its whole name, with its parameters, for completion.
#[cfg(feature = "cli")]
pub(crate) fn completions() -> Vec<(String, String)> {
    let functions = SECTIONS.iter().flat_map(|section| {
        section.functions.iter().map(|declaration| {
            let names: Vec<_> = spread(declaration).map(|(name, _)| name).collect();
            (format!("{}.{}", section.table, declaration.name), format!("({})", names.join(", ")))
        })
    });
    functions
        .chain(
            CONSTANTS
                .iter()
                .flat_map(|(_, names)| names)
                .map(|name| (format!("dps.{name}"), String::new())),
        )
        .collect()
}

/// Definitions for the Lua language server, which give an editor its completions.
pub fn definitions() -> String {
    let mut file = String::from(
        "---@meta dps\n-- The dps module, for editors. Written by dps-run from its own declarations.\n\n",
    );
    file += "---@class dps\ndps = {}\n\ndps.TRUE = true\ndps.FALSE = false\ndps.EPSILON = 0.001\ndps.kernel = {}\n";
    for (family, names) in CONSTANTS.iter() {
        file += &format!("\n---@alias {family} \"{}\"\n", names.join("\"|\""));
        file.extend(
            names.iter().map(|name| format!("---@type {family}\ndps.{name} = \"{name}\"\n")),
        );
    }
    for (section, declaration) in
        SECTIONS.iter().flat_map(|section| section.functions.iter().map(move |f| (section, f)))
    {
        let text = declaration.text.markdown();
        file += "\n";
        file.extend(text.lines().map(|line| format!("--- {line}").trim_end().to_owned() + "\n"));
        for (name, form) in spread(declaration) {
            file += &format!(
                "---@param {name}{} {}\n",
                if form.optional { "?" } else { "" },
                form.lua_type
            );
        }
        file.extend(declaration.results.iter().map(|result| format!("---@return {result}\n")));
        if declaration.parameters.iter().any(|(_, form)| form.is_color) {
            file += "---@overload fun(color: string)\n";
        }
        let names: Vec<_> = spread(declaration).map(|(name, _)| name).collect();
        file +=
            &format!("function {}.{}({}) end\n", section.table, declaration.name, names.join(", "));
    }
    file + "\nreturn dps\n"
}
