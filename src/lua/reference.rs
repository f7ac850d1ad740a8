//! The reference page and the editor's definitions, written from the declarations.

use super::binding::argument::Form;
use super::binding::declare::{Declaration, EXAMPLE_PREAMBLE, Section};
use super::calls::{CONSTANTS, SECTIONS};

/// Each Lua parameter with its form; a vector is three.
fn spread(declaration: &Declaration) -> impl Iterator<Item = (String, &Form)> {
    declaration.parameters.iter().flat_map(|(name, form)| match form.parts {
        [] => vec![(name.clone(), form)],
        parts if form.is_color => parts.iter().map(|part| (part.to_string(), form)).collect(),
        parts => parts.iter().map(|part| (format!("{name}_{part}"), form)).collect(),
    })
}

fn heading(section: &Section, declaration: &Declaration) -> String {
    let parameter = |(name, form): &(String, Form)| {
        let lua_type =
            if form.parts.is_empty() { form.lua_type.clone() } else { form.parts.join(",") };
        format!("{name}{}: {lua_type}", if form.optional { "?" } else { "" })
    };
    let parameters: Vec<_> = declaration.parameters.iter().map(parameter).collect();
    let results = if declaration.results.is_empty() {
        String::new()
    } else {
        format!(" → `{}`", declaration.results.join(", "))
    };
    format!(
        "### {}\n\n`{}.{0}({})`{results}\n\n",
        declaration.name,
        section.table,
        parameters.join(", ")
    )
}

/// Each function and constant by its whole name, with its parameters, for completion.
pub fn completions() -> Vec<(String, String)> {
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

/// `docs/reference.md`.
pub fn markdown() -> String {
    let mut page = String::from(
        "# Reference\n\n<!-- Written by `./dev docs` from the declarations in src/lua/calls. -->\n\n",
    );
    page += "The language is Lua 5.4. `dps` is a global, and `require(\"dps\")` gives the same table. Time is in seconds, angles \
        are in degrees and rates are per second. A parameter shown as `x,y,z` is three numbers. A bad call raises a string \
        that names its line and its cause, and changes nothing. `dps.TRUE` and `dps.FALSE` are Lua's booleans, and \
        `dps.EPSILON` is 0.001. Wherever a colour is a table it may be `\"#rrggbb\"` or `\"#rrggbbaa\"`, and so may the \
        only argument of `Color3f`, `Color4f` and `ClearColor`.\n\n";
    page += &format!("The examples go on from here:\n\n```lua\n{EXAMPLE_PREAMBLE}```\n\n");
    for section in SECTIONS.iter() {
        page += &format!(
            "- [{}](#{})\n",
            section.title,
            section.title.to_lowercase().replace(' ', "-")
        );
    }
    for section in SECTIONS.iter() {
        page += &format!("\n## {}\n\n{}\n", section.title, section.introduction);
        if let [before, after] = section.setting
            && !before.is_empty()
        {
            page += &format!(
                "\nThese examples stand within:\n\n```lua\n{before}\n  -- here\n{after}\n```\n"
            );
        }
        for (index, declaration) in section.functions.iter().enumerate() {
            page += &format!("\n{}{}\n", heading(section, declaration), declaration.summary);
            if !declaration.later.is_empty() {
                page += &format!("\n`Set` also takes `{}`.\n", declaration.later.join("`, `"));
            }
            // Calls that go together share an example, which is shown after the last of them.
            if section
                .functions
                .get(index + 1)
                .is_none_or(|next| next.example != declaration.example)
            {
                page += &format!("\n```lua\n{}\n```\n", declaration.example);
            }
        }
    }
    page
}

/// Definitions for the Lua language server.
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
        let text = format!("{}\n```lua\n{}\n```", declaration.summary, declaration.example);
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::frame::Frame;
    use crate::lua::{Effect, Options, Script};

    #[test]
    fn generated_files_are_fresh() {
        for (file, text) in [("docs/reference.md", markdown()), ("docs/dps.d.lua", definitions())] {
            let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
            if std::env::var_os("DPS_WRITE_DOCS").is_some() {
                std::fs::write(&path, &text).unwrap();
            }
            let on_disk = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
            assert!(on_disk == text, "{file} is stale; run ./dev docs");
        }
    }

    #[test]
    fn every_example_shows_its_function_and_runs() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        image::RgbaImage::new(8, 4).save(path("puff.png")).unwrap();
        std::fs::write(path("leaf.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
        std::fs::write(path("ring.glsl"), "vec4 shade(Sprite sprite) { return sprite.color; }")
            .unwrap();
        // Whatever state the example leaves is then put to use.
        let exercise = "if dps.IsAlive(source) then dps.Lifetimef(0.2) dps.Recapture(source) end
            dps.NewObjectSet(os) dps.NewPlane(0, -1, 0, 0, 1, 0, dps.COLLIDE, 0, 1, 0) dps.EndObjectSet()
            dps.On('update', function() dps.IterateParticles(ps, fs, os) end)
            dps.On('draw', function() dps.DrawParticleSystem(ps) end)";
        for section in SECTIONS.iter() {
            for Declaration { name, example, .. } in &section.functions {
                assert!(
                    example.contains(&format!(".{name}")),
                    "the example of {name} does not use it"
                );
                let [before, after] = section.setting;
                std::fs::write(
                    path("example.lua"),
                    format!("{EXAMPLE_PREAMBLE}{before}\n{example}\n{after}\n{exercise}"),
                )
                .unwrap();
                let run = || {
                    let mut effect =
                        Effect::spawn(&Script::load(path("example.lua"))?, Options::default())?;
                    (0..20).try_for_each(|_| {
                        effect.tick().and_then(|()| effect.draw(&mut Frame::default()))
                    })
                };
                run().unwrap_or_else(|error| panic!("the example of {name} failed: {error}"));
            }
        }
    }
}
