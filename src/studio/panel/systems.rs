//! The systems, with solo and mute, and the forces and objects, as they are while it runs.

use std::collections::HashMap;
use std::time::Duration;

use dps_common::text::escaped_name;
use egui::{CollapsingHeader, Color32, Layout, RichText, Ui};

use super::style::{heading, hint, name_label};
use crate::api::outline::{MemberOutline, SetOutline};
use crate::base::handle::Handle;
use crate::lua::outline::EffectOutline;
use crate::runner::{Player, Shot};
use crate::scene::mix::Mix;
use crate::sim::world::SetKind;

/// The ticks that a time is the mean of.
const SPAN: u64 = 30;

#[derive(Default)]
pub struct Systems {
    /// The tick of the last reading, and for each system its total then and its milliseconds a tick
    /// before that.
    read_at: u64,
    times: HashMap<Handle, (Duration, Option<f64>)>,
}

fn label(outline: &EffectOutline, handle: Handle, kind: &str) -> String {
    outline.name_of(handle).map_or_else(|| format!("{kind} {}", handle.0 % 10_000), escaped_name)
}

impl Systems {
    pub fn measure(&mut self, shot: &Shot) {
        let Some(outline) = shot.outline.as_ref().filter(|_| {
            !(self.read_at..self.read_at + SPAN).contains(&shot.ticks) || self.times.is_empty()
        }) else {
            return;
        };
        let ticks = shot
            .ticks
            .checked_sub(std::mem::replace(&mut self.read_at, shot.ticks))
            .filter(|ticks| *ticks > 0);
        let mean = |set: &SetOutline| {
            let (before, mean) = self.times.get(&set.handle)?;
            set.time
                .checked_sub(*before)
                .zip(ticks)
                .map(|(time, ticks)| time.as_secs_f64() * 1e3 / ticks as f64)
                .or(*mean)
        };
        self.times = outline.sets.iter().map(|set| (set.handle, (set.time, mean(set)))).collect();
    }

    pub fn show(&self, ui: &mut Ui, player: &mut Player) {
        let Some(outline) = player.shot.outline.take() else { return };
        let mut mix = player.mix().clone();
        heading(ui, "Systems");
        outline
            .sets
            .iter()
            .filter(|set| set.kind == SetKind::Particles)
            .for_each(|set| self.system(ui, &outline, set, &mut mix));
        player.set_mix(mix);
        for (kind, title) in [(SetKind::Forces, "Forces"), (SetKind::Objects, "Objects")] {
            heading(ui, title);
            for set in outline.sets.iter().filter(|set| set.kind == kind) {
                CollapsingHeader::new(label(&outline, set.handle, "set"))
                    .id_salt(set.handle)
                    .default_open(set.count <= 8)
                    .show(ui, |ui| {
                        set.members.iter().for_each(|own| member(ui, &outline, own));
                        if set.count > set.members.len() {
                            ui.weak(format!("and {} more", set.count - set.members.len()));
                        }
                    });
            }
        }
        for (_, gases) in
            outline.others.iter().filter(|(kind, all)| *kind == "gases" && !all.is_empty())
        {
            heading(ui, "Gases");
            gases.iter().for_each(|gas| member(ui, &outline, gas));
        }
        ui.add_space(4.0);
        hint(ui, "These are the values at this moment. Change them under Edit.");
        player.shot.outline = Some(outline);
    }

    fn system(&self, ui: &mut Ui, outline: &EffectOutline, set: &SetOutline, mix: &mut Mix) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (list, letter, meaning) in [
                (&mut mix.solo, "S", "Solo: draw only this"),
                (&mut mix.muted, "M", "Mute: do not draw this"),
            ] {
                let is_on = list.contains(&set.handle);
                if ui
                    .add(egui::Button::new(letter).selected(is_on))
                    .on_hover_text(meaning)
                    .clicked()
                {
                    if is_on {
                        list.retain(|other| *other != set.handle)
                    } else {
                        list.push(set.handle)
                    }
                }
            }
            let color = Color32::from_gray(if mix.hides(set.handle) { 100 } else { 220 });
            let uses: Vec<_> = set.uses.iter().map(|other| label(outline, *other, "set")).collect();
            ui.label(RichText::new(label(outline, set.handle, "system")).color(color))
                .on_hover_text(format!("Iterated with: {}", uses.join(", ")));
            let time = self
                .times
                .get(&set.handle)
                .and_then(|(_, mean)| *mean)
                .map_or("   -".into(), |mean| format!("{mean:.2}"));
            ui.with_layout(Layout::right_to_left(egui::Align::Center), |ui| {
                ui.monospace(format!("{} {time:>5} ms", set.count))
            });
        });
    }
}

fn member(ui: &mut Ui, outline: &EffectOutline, member: &MemberOutline) {
    let title = outline
        .name_of(member.handle)
        .map_or(member.kind.clone(), |name| format!("{}: {}", escaped_name(name), member.kind));
    CollapsingHeader::new(title).id_salt(member.handle).show(ui, |ui| {
        for (name, value) in &member.properties {
            ui.horizontal(|ui| {
                name_label(ui, name, false);
                ui.add(egui::Label::new(escaped_name(value.to_string())).truncate());
            });
        }
    });
}
