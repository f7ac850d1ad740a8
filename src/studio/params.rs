//! A control for each parameter.

use egui::{ComboBox, DragValue, Popup, Slider, Ui};

use crate::base::text::escaped_name;
use crate::lua::{Param, ParamValue};
use crate::runner::Player;

pub fn show(ui: &mut Ui, player: &mut Player) {
    let mut params = std::mem::take(&mut player.shot.params);
    let before = params.clone();
    if params.is_empty() {
        ui.weak("This effect has no dps.Param.");
    } else {
        egui::Grid::new("params").num_columns(2).min_col_width(76.0).show(ui, |ui| {
            for param in &mut params {
                ui.label(escaped_name(&param.name));
                control(ui, param);
                ui.end_row();
            }
        });
        ui.horizontal(|ui| {
            let is_changed = params.iter().any(|param| param.value != param.default);
            if ui.add_enabled(is_changed, egui::Button::new("Reset")).clicked() {
                params.iter_mut().for_each(|param| param.value = param.default.clone());
            }
            if ui.add_enabled(is_changed, egui::Button::new("Copy as --set")).clicked() {
                ui.ctx().copy_text(as_options(&params));
            }
        });
    }
    for (param, _) in
        params.iter().zip(before).filter(|(param, before)| param.value != before.value)
    {
        let text = param.value.to_string();
        if param.read(&param.name, &text).is_ok() {
            player.set_param(&param.name, text, param.value == param.default);
        }
    }
    player.shot.params = params;
}

fn control(ui: &mut Ui, param: &mut Param) {
    match &mut param.value {
        value if !param.choices.is_empty() => {
            ComboBox::from_id_salt(&param.name)
                .selected_text(escaped_name(value.to_string()))
                .show_ui(ui, |ui| {
                    param.choices.iter().for_each(|choice| {
                        _ = ui.selectable_value(
                            value,
                            choice.clone(),
                            escaped_name(choice.to_string()),
                        )
                    });
                });
        }
        ParamValue::Number(number, is_whole) => {
            let decimals = if *is_whole && number.fract() == 0.0 { 0 } else { 6 };
            // A widget rounds what it is lent, which must not count as a change.
            let mut shown = *number;
            let response = match (param.min, param.max) {
                (Some(min), Some(max)) => ui.add(
                    Slider::new(&mut shown, min..=max)
                        .logarithmic(min > 0.0 && max >= 100.0 * min)
                        .max_decimals(decimals),
                ),
                (min, max) => {
                    let range = min.unwrap_or(f32::MIN.into())..=max.unwrap_or(f32::MAX.into());
                    ui.add(
                        DragValue::new(&mut shown)
                            .range(range)
                            .speed((number.abs() / 100.0).max(0.01))
                            .max_decimals(decimals),
                    )
                }
            };
            if response.changed() {
                *number = shown;
            }
        }
        ParamValue::Bool(flag) => _ = ui.checkbox(flag, ""),
        ParamValue::Text(text) => _ = ui.text_edit_singleline(text),
        ParamValue::Color(channels) => color(ui, channels),
    }
}

/// The picker holds only colours up to white, so a brighter one keeps its brightness.
fn color(ui: &mut Ui, channels: &mut [f64]) {
    // It stays as it was while a picker is open. Taken from each new colour, it would be scaled
    // down again in every frame for which the pointer is held.
    let (id, is_picking) = (ui.auto_id_with("brightness"), Popup::is_any_open(ui.ctx()));
    let kept = ui.data(|data| data.get_temp(id)).filter(|_| is_picking);
    let brightness = kept.unwrap_or(channels[..3].iter().copied().fold(1.0, f64::max));
    ui.data_mut(|data| data.insert_temp(id, brightness));
    let scale = |index: usize| 255.0 / if index < 3 { brightness } else { 1.0 };
    let [r, g, b, a] = std::array::from_fn(|index| {
        channels.get(index).map_or(255, |x| (x * scale(index)).round() as u8)
    });
    let (mut rgb, mut rgba) = ([r, g, b], [r, g, b, a]);
    let (response, bytes) = match channels.len() {
        3 => (ui.color_edit_button_srgb(&mut rgb), &rgb[..]),
        _ => (ui.color_edit_button_srgba_unmultiplied(&mut rgba), &rgba[..]),
    };
    if response.changed() && *bytes != [r, g, b, a][..bytes.len()] {
        for (index, (channel, byte)) in channels.iter_mut().zip(bytes).enumerate() {
            *channel = (f64::from(*byte) / scale(index) * 1000.0).round() / 1000.0;
        }
    }
}

/// The values that differ from their defaults, quoted for a shell.
fn as_options(params: &[Param]) -> String {
    let option = |param: &Param| {
        let text = format!("{}={}", param.name, param.value);
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "=.,-_".contains(c));
        if is_plain {
            format!("--set {text}")
        } else {
            format!("--set '{}'", text.replace('\'', r"'\''"))
        }
    };
    params
        .iter()
        .filter(|param| param.value != param.default)
        .map(option)
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bright_colour_stays_as_picked_while_the_pointer_is_held() {
        use egui::{CentralPanel, Event, Modifiers, PointerButton, RawInput, pos2};
        let (egui, mut channels) = (egui::Context::default(), [8.0, 4.0, 0.0]);
        let mut frame = |press: Option<(f32, f32, bool)>| {
            let events = press.into_iter().flat_map(|(x, y, pressed)| {
                let (pos, button, modifiers) =
                    (pos2(x, y), PointerButton::Primary, Modifiers::NONE);
                [Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers }]
            });
            let input = RawInput { events: events.collect(), ..RawInput::default() };
            _ = egui.run(input, |egui| {
                _ = CentralPanel::default().show(egui, |ui| color(ui, &mut channels))
            });
            channels
        };
        // A click opens the picker below its button.
        for press in [None, Some((20.0, 16.0, true)), Some((20.0, 16.0, false)), None, None] {
            assert_eq!(frame(press), [8.0, 4.0, 0.0]);
        }
        frame(Some((200.0, 200.0, true)));
        let picked = frame(None);
        assert!((2.0..7.5).contains(&picked[0]), "{picked:?}");
        (0..30).for_each(|_| assert_eq!(frame(None), picked));
    }

    #[test]
    fn only_changed_values_are_copied_and_a_shell_reads_them_whole() {
        let param = |name: &str, value| Param {
            name: name.into(),
            default: ParamValue::Number(1.0, true),
            value,
            min: None,
            max: None,
            choices: Vec::new(),
        };
        let values = [
            ParamValue::Number(1.0, true),
            ParamValue::Number(2.5, true),
            ParamValue::Text("it's on".into()),
        ];
        let params: Vec<_> = ["a", "b", "c"]
            .into_iter()
            .zip(values)
            .map(|(name, value)| param(name, value))
            .collect();
        assert_eq!(as_options(&params), r"--set b=2.5 --set 'c=it'\''s on'");
    }
}
