//! The mods, each with a switch and its error.

use dps_common::text::{escaped, escaped_name};
use egui::{RichText, Ui};

use super::style::{TROUBLE, hint};
use crate::runner::Player;

pub fn show(ui: &mut Ui, player: &mut Player) {
    let Some(outline) = &player.shot.outline else { return };
    let mut without = player.script().without.clone();
    let mut names = player.installed_mods.clone();
    names.sort();
    if names.is_empty() {
        hint(ui, "There are no mods. They come from mods/ beside the script, and from --mods.");
    }
    for name in names {
        let running = outline.mods.iter().find(|found| found.name == name);
        let mut is_on = !without.contains(&name);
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
