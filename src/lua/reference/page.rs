//! The reference page, written from the declarations.

use crate::lua::binding::argument::Form;
use crate::lua::binding::declare::{Chapter, Declaration, Section};
use crate::lua::calls::SECTIONS;

/// What every example may take for granted.
const EXAMPLE_PREAMBLE: &str = "\
local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
dps.NewParticleSystem(ps)
local p = dps.NewParticle()
dps.EndParticleSystem()
dps.NewObjectSet(os)
local source = dps.NewSphere(0, 0, 0, 0, 1, dps.SOURCE, 100, 2, 0.5)
dps.EndObjectSet()
";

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

/// The reference page, which is `docs/reference.md`.
pub fn markdown() -> String {
    let mut page = include_str!("opening.md").replace("{preamble}", EXAMPLE_PREAMBLE);
    for Section { chapter, .. } in SECTIONS.iter() {
        let anchor = chapter.title.to_lowercase().replace(' ', "-");
        page += &format!("- [{}](#{anchor})\n", chapter.title);
    }
    for section in SECTIONS.iter() {
        let Chapter { title, introduction, setting: [before, after] } = &section.chapter;
        page += &format!("\n## {title}\n\n{}", introduction.markdown());
        if !before.is_empty() {
            page += "\nThe examples of this chapter go here:\n\n";
            page += &format!("```lua\n{before}\n  -- the example\n{after}\n```\n");
        }
        for declaration in &section.functions {
            page += &format!("\n{}{}", heading(section, declaration), declaration.text.markdown());
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::frame::Frame;
    use crate::lua::reference::definitions;
    use crate::{Effect, Options, Script};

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
    fn every_argument_is_described() {
        for declaration in SECTIONS.iter().flat_map(|section| &section.functions) {
            let text = declaration.text.markdown();
            let items = text.lines().filter(|line| line.starts_with("- `"));
            let listed: String = items
                .filter_map(|item| item.split("`:").next())
                .map(|names| names.to_owned() + "`")
                .collect();
            for (name, _) in &declaration.parameters {
                assert!(listed.contains(&format!("`{name}`")), "{name} of {}", declaration.name);
            }
        }
    }

    #[test]
    fn every_example_shows_its_function_and_runs() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        image::RgbaImage::new(8, 4).save(path("puff.png")).unwrap();
        std::fs::write(path("figure.gltf"), include_bytes!("../../../scripts/assets/figure.gltf"))
            .unwrap();
        std::fs::write(path("leaf.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
        std::fs::write(path("ring.glsl"), "vec4 shade(Sprite sprite) { return sprite.color; }")
            .unwrap();
        // Whatever state the example leaves is then put to use.
        let exercise = "if dps.IsAlive(source) then dps.Lifetimef(0.2) dps.Recapture(source) end
        dps.NewObjectSet(os) dps.NewPlane(0, -1, 0, 0, 1, 0, dps.COLLIDE, 0, 1, 0) dps.EndObjectSet()
        dps.On('update', function() dps.IterateParticles(ps, fs, os) end)
        dps.On('draw', function() dps.DrawParticleSystem(ps) end)";
        for section in SECTIONS.iter() {
            for Declaration { name, text, .. } in &section.functions {
                let text = text.markdown();
                let example = text.split("```lua").nth(1).unwrap().trim_end_matches("```\n");
                assert!(
                    example.contains(&format!(".{name}")),
                    "the example of {name} does not use it"
                );
                let [before, after] = section.chapter.setting;
                std::fs::write(
                    path("example.lua"),
                    format!("{EXAMPLE_PREAMBLE}{before}\n{example}\n{after}\n{exercise}"),
                )
                .unwrap();
                let run = || {
                    let mut effect =
                        Effect::spawn(&Script::load(path("example.lua"))?, Options::default())?;
                    (0..20).try_for_each(|_| {
                        effect.tick().and_then(|()| effect.record(&mut Frame::default()))
                    })
                };
                run().unwrap_or_else(|error| panic!("the example of {name} failed: {error}"));
            }
        }
    }
}
