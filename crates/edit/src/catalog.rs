//! The engine's functions, as their declarations describe them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// All that the editor knows of the engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub functions: BTreeMap<String, Function>,
    /// The names of the constants of each type, such as `dps.Blend`.
    pub constants: BTreeMap<String, Vec<String>>,
    /// The introduction of each chapter of the reference, in Markdown.
    pub chapters: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub chapter: String,
    /// Its entry in the reference, in Markdown.
    pub text: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// In LuaLS's notation.
    pub lua_type: String,
    /// How many numbers it is, if it is several.
    pub parts: usize,
    pub is_optional: bool,
}

/// The phrases of the reference that give a unit. A longer one comes before its own start.
const UNITS: [(&str, &str); 9] = [
    ("units a second, per second", "u/s²"),
    ("units a second", "u/s"),
    ("degrees a second", "°/s"),
    ("a second", "/s"),
    ("per second", "/s"),
    ("in units", "u"),
    ("the units", "u"),
    ("degrees", "°"),
    ("seconds", "s"),
];

impl Catalog {
    pub(crate) fn chapter_of(&self, function: &str) -> &str {
        self.functions.get(function).map_or("", |function| &function.chapter)
    }

    /// The first paragraph of a function's entry.
    pub(crate) fn summary(&self, function: &str) -> String {
        let text = self.functions.get(function).map_or("", |function| &function.text);
        plain(text.lines().take_while(|line| !line.trim().is_empty()))
    }

    /// What the function's entry, or else its chapter, says of a parameter or an option.
    pub(crate) fn help(&self, function: &str, name: &str) -> Option<String> {
        let function = self.functions.get(function)?;
        bullet(&function.text, name).or_else(|| self.help_in(&function.chapter, name))
    }

    /// An item of its lists, or else a sentence that has the name.
    fn help_in(&self, chapter: &str, name: &str) -> Option<String> {
        let text = self.chapters.get(chapter)?;
        let mut sentences = text.split_inclusive('.');
        let sentence = sentences.find(|own| own.contains(&format!("`{name}`")));
        bullet(text, name).or(sentence.map(|own| plain(own.trim().lines())))
    }
}

/// The item of a Markdown list that begins with some names, of which `name` is one.
fn bullet(text: &str, name: &str) -> Option<String> {
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let lines: Vec<_> = text.lines().collect();
    let mut items = lines.chunk_by(|_, next| !is_item(next) && !next.trim().is_empty());
    let item = items.find(|item| {
        let quoted = item[0].split(':').next().unwrap_or_default().split('`').skip(1).step_by(2);
        let mut names = quoted.take(5).flat_map(|quoted| quoted.split(", "));
        is_item(item[0]) && names.any(|own| own == name)
    })?;
    let text = plain(item.iter().copied());
    let after_names = item[0].contains("`: ").then(|| text.split_once(": ")).flatten();
    Some(after_names.map_or(&text[2..], |(_, help)| help).into())
}

/// One line, with no marks of code or of links.
fn plain<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = lines.map(str::trim).collect::<Vec<_>>().join(" ").replace('`', "");
    while let Some(middle) = text.find("](")
        && let Some(start) = text[..middle].rfind('[')
        && let Some(length) = text[middle..].find(')')
    {
        text.replace_range(middle..=middle + length, "");
        text.remove(start);
    }
    text
}

/// The symbol of the unit that the first sentence of some help names.
pub(crate) fn unit_in(help: &str) -> &'static str {
    let sentence = help.split(". ").next().unwrap_or_default().to_lowercase();
    UNITS.iter().find(|(phrase, _)| sentence.contains(phrase)).map_or("", |(_, unit)| unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_and_units_come_from_the_item_that_names_the_parameter() {
        let text = " Sets it.\n\n - `x`, `y`: In units a second. See\n   [Forces](#forces).\n \
                    - `dev`: As `x`.\n\n ```lua\n";
        let help = bullet(text, "y").unwrap();
        assert_eq!((&*help, unit_in(&help)), ("In units a second. See Forces.", "u/s"));
        assert_eq!((bullet(text, "dev").unwrap(), bullet(text, "z")), ("As x.".into(), None));
    }
}
