//! The widget for each kind of control.

use std::ops::RangeInclusive;

use dps_common::text::escaped_name;
use dps_edit::{Control, Key, Row, Value};
use egui::{ComboBox, Popup, Response, TextEdit, Ui};

use super::textures::Thumbnails;
use crate::data::datum::Datum;
use crate::data::keyframes::{Keyframe, Keyframes};
use crate::studio::panel::{curves, values};

/// Opens a list of offers under a button, and returns the name of the one that is chosen.
pub fn menu(button: &Response, offers: &[[String; 3]]) -> Option<String> {
    let list = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let clicks =
            offers.iter().filter(|[_, label, help]| ui.button(label).on_hover_text(help).clicked());
        clicks.last().map(|[name, ..]| name.clone())
    };
    Popup::menu(button)
        .show(|ui| egui::ScrollArea::vertical().min_scrolled_height(460.0).show(ui, list).inner)?
        .inner
}

fn range(row: &Row) -> RangeInclusive<f64> {
    row.least.unwrap_or(*values::ANY.start())..=row.most.unwrap_or(*values::ANY.end())
}

fn spoken(choice: &Value) -> String {
    match choice {
        Value::Text(name) => escaped_name(name.to_lowercase().replace('_', " ")),
        Value::Bool(true) => "on".into(),
        _ => "off".into(),
    }
}

/// What stands beside the label.
pub fn inline(ui: &mut Ui, row: &Row, control: &mut Control) {
    if let Control::Vector(numbers) = control {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (index, number) in numbers.iter_mut().enumerate() {
            let is_locked = row.locks.get(index).unwrap_or(&row.locks[0]);
            ui.add_enabled_ui(!is_locked, |ui| values::number(ui, number, range(row), 3));
        }
        return;
    }
    ui.add_enabled_ui(!row.locks[0], |ui| match control {
        Control::Number(number) => values::number(ui, number, range(row), 4),
        Control::Whole(number) => values::number(ui, number, range(row), 0),
        Control::Color(channels) => values::color(ui, channels),
        Control::Switch(flag) => _ = ui.checkbox(flag, ""),
        Control::Text(text) => typed(ui, text),
        Control::Choice { chosen, options } => {
            ComboBox::from_id_salt("choice").height(320.0).selected_text(spoken(chosen)).show_ui(
                ui,
                |ui| {
                    options.iter().for_each(|option| {
                        _ = ui.selectable_value(chosen, option.clone(), spoken(option))
                    })
                },
            );
        }
        Control::Texture { chosen, .. } => {
            _ = ui.weak(chosen.as_ref().map_or("its own".into(), |name| name.to_lowercase()))
        }
        Control::Absent(offer) if ui.small_button("Add").clicked() => *control = (**offer).clone(),
        Control::Rows(rows) => {
            rows.extend(ui.small_button("Add").clicked().then(|| next_row(rows)).flatten())
        }
        Control::Palette(colors) => {
            colors.extend(ui.small_button("Add").clicked().then(|| colors[0].clone()))
        }
        _ => {}
    });
}

/// The last one again, half a second or half a unit on.
fn next_row(rows: &[Vec<f64>]) -> Option<Vec<f64>> {
    let mut next = rows.last()?.clone();
    next[0] = ((next[0] + 0.5) * 1e3).round() / 1e3;
    Some(next)
}

/// It changes when the typing is over.
fn typed(ui: &mut Ui, text: &mut String) {
    let id = ui.id().with("typed");
    let mut so_far: String =
        ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| text.clone());
    let response = ui.add(TextEdit::singleline(&mut so_far).desired_width(150.0));
    if response.lost_focus() {
        *text = so_far;
    } else if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, so_far));
    }
}

/// What needs the whole width.
pub fn below(ui: &mut Ui, row: &Row, control: &mut Control, thumbnails: &mut Thumbnails) {
    match control {
        Control::Curve(keys) => with_keyframes(keys, |own| curves::curve(ui, own, range(row))),
        Control::Gradient(keys) => with_keyframes(keys, |own| curves::gradient(ui, own)),
        Control::Texture { chosen, options } => thumbnails.choose(ui, chosen, options),
        Control::Palette(colors) => list(ui, colors, values::color),
        Control::Rows(rows) if row.address.key.as_deref() == Some("bursts") => {
            list(ui, rows, |ui, burst| {
                for (number, (decimals, unit)) in burst.iter_mut().zip([(3, "s"), (0, "births")]) {
                    values::number(ui, number, range(row), decimals);
                    ui.weak(unit);
                }
            })
        }
        Control::Rows(rows) => {
            list(ui, rows, |ui, numbers| values::vector(ui, numbers, range(row)))
        }
        _ => {}
    }
}

fn list(ui: &mut Ui, items: &mut Vec<Vec<f64>>, control: impl Fn(&mut Ui, &mut [f64])) {
    let has_several = items.len() > 1;
    items.retain_mut(|item| {
        let line = ui.horizontal(|ui| {
            ui.add_space(92.0);
            control(ui, item);
            has_several && ui.small_button("×").clicked()
        });
        !line.inner
    });
}

fn with_keyframes(keys: &mut Vec<Key>, editor: impl FnOnce(&mut Keyframes)) {
    let lent = keys.drain(..).map(|Key { t, value, easing }| Keyframe { t, value, easing });
    let mut keyframes = Keyframes { keys: lent.collect(), written: Datum::Nil };
    editor(&mut keyframes);
    keys.extend(keyframes.keys.into_iter().map(|Keyframe { t, value, easing }| Key {
        t,
        value,
        easing,
    }));
}
