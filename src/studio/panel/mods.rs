//! The mods, each with a switch and its error.

use egui::{RichText, Ui};

use super::style::{TROUBLE, hint};
use crate::base::text::{escaped, escaped_name};
use crate::runner::Player;

pub fn show(ui: &mut Ui, player: &mut Player) {
    let Some(outline) = &player.shot.outline else { return };
    let (mut without, mut names) = (player.script().without.clone(), player.installed_mods.clone());
    names.sort();
    if names.is_empty() {
        hint(ui, "There are no mods. They come from mods/ beside the script, and from --mods.");
    }
    for name in names {
        let (running, mut is_on) =
            (outline.mods.iter().find(|found| found.name == name), !without.contains(&name));
        ui.horizontal(|ui| {
            if ui.checkbox(&mut is_on, escaped_name(&name)).changed() {
                if is_on {
                    without.retain(|other| *other != name)
                } else {
                    without.push(name.clone())
                }
            }
            ui.weak(escaped_name(
                running.and_then(|found| found.version.as_deref()).unwrap_or_default(),
            ));
        });
        ui.indent(&name, |ui| match running {
            Some(found) => {
                found.description.iter().for_each(|text| hint(ui, &escaped(text)));
                if let Some(error) = &found.error {
                    ui.label(
                        RichText::new(escaped(error.message.chars().take(600).collect::<String>()))
                            .monospace()
                            .size(11.0)
                            .color(TROUBLE),
                    );
                }
            }
            None if is_on => hint(ui, "It is for another effect, or needs a mod that is off."),
            None => {}
        });
    }
    player.leave_out_mods(without);
}
