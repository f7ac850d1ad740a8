//! A control for each parameter, and a handle in the picture for each place.

use dps_common::text::escaped_name;
use egui::{Align2, Color32, ComboBox, Context, FontId, Id, Rect, Slider, Stroke, Ui, pos2, vec2};
use glam::Vec3;

use super::style::{ACCENT, hot_spot, name_label};
use super::{curves, values};
use crate::data::param_value::ParamValue;
use crate::data::params::Param;
use crate::frame::Camera;
use crate::runner::Player;

/// Lends the parameters to some controls, and passes on what those change.
fn edit(player: &mut Player, controls: impl FnOnce(&mut [Param])) {
    let mut params = player.shot.params.clone();
    controls(&mut params);
    for (index, param) in params
        .into_iter()
        .enumerate()
        .filter(|(index, param)| param.value != player.shot.params[*index].value)
        .collect::<Vec<_>>()
    {
        if let Ok(value) = param.read(&param.name, &param.value.to_string()) {
            player.set_param(index, value);
        }
    }
}

pub fn show(ui: &mut Ui, player: &mut Player) {
    if player.shot.params.is_empty() {
        ui.weak("This effect has no dps.Param.");
        return;
    }
    edit(player, |params| {
        params.iter_mut().for_each(|param| _ = ui.push_id(param.name.clone(), |ui| row(ui, param)));
        ui.add_space(4.0);
        ui.add_enabled_ui(params.iter().any(|param| param.value != param.default), |ui| {
            ui.horizontal(|ui| {
                if ui.button("Reset").clicked() {
                    params.iter_mut().for_each(|param| param.value = param.default.clone());
                }
                if ui.button("Copy as --set").clicked() {
                    ui.ctx().copy_text(as_options(params));
                }
            })
        });
    });
}

fn allowed(param: &Param) -> std::ops::RangeInclusive<f64> {
    param.min.unwrap_or(*values::ANY.start())..=param.max.unwrap_or(*values::ANY.end())
}

fn row(ui: &mut Ui, param: &mut Param) {
    ui.horizontal(|ui| {
        let is_changed = param.value != param.default;
        if name_label(ui, &param.name, is_changed)
            .on_hover_text("A double click puts the default back")
            .double_clicked()
        {
            param.value = param.default.clone();
        }
        control(ui, param);
    });
    match (allowed(param), &mut param.value) {
        _ if !param.choices.is_empty() => {}
        (allowed, ParamValue::Curve(keyframes)) => curves::curve(ui, keyframes, allowed),
        (_, ParamValue::Gradient(keyframes)) => curves::gradient(ui, keyframes),
        _ => {}
    }
}

fn control(ui: &mut Ui, param: &mut Param) {
    let allowed = allowed(param);
    match &mut param.value {
        value if !param.choices.is_empty() => {
            ComboBox::from_id_salt("choices")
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
            let mut shown = *number;
            let Some((min, max)) = param.min.zip(param.max) else {
                return values::number(ui, number, allowed, decimals);
            };
            ui.spacing_mut().slider_width = 130.0;
            if ui
                .add(
                    Slider::new(&mut shown, allowed)
                        .logarithmic(min > 0.0 && max >= 100.0 * min)
                        .max_decimals(decimals),
                )
                .changed()
            {
                *number = shown;
            }
        }
        ParamValue::Bool(flag) => _ = ui.checkbox(flag, ""),
        ParamValue::Text(text) => _ = ui.text_edit_singleline(text),
        ParamValue::Color(channels) => values::color(ui, channels),
        ParamValue::Vector(numbers) => {
            values::vector(ui, numbers, allowed);
            let mut is_place = has_handle(ui.ctx(), &param.name);
            if numbers.len() < 4
                && ui
                    .checkbox(&mut is_place, "")
                    .on_hover_text("It is a place, with a handle in the picture")
                    .changed()
            {
                ui.data_mut(|data| data.insert_temp(Id::new(("is place", &param.name)), is_place));
            }
        }
        ParamValue::Curve(_) | ParamValue::Gradient(_) => {}
    }
}

fn has_handle(egui: &Context, name: &str) -> bool {
    egui.data(|data| data.get_temp(Id::new(("is place", name)))).unwrap_or(true)
}

/// Each is dragged across the view, at its own depth.
pub fn handles(egui: &Context, player: &mut Player, picture: Rect, camera: Camera) {
    let aspect = picture.aspect_ratio();
    let forward = camera.axes()[0];
    let view = camera.view(aspect);
    edit(player, |params| {
        for param in params.iter_mut().filter(|param| has_handle(egui, &param.name)) {
            let (allowed, ParamValue::Vector(numbers)) = (allowed(param), &mut param.value) else {
                continue;
            };
            let place = Vec3::from_array(std::array::from_fn(|axis| {
                numbers.get(axis).map_or(0.0, |x| *x as f32)
            }));
            let clip = view.projection * view.view * place.extend(1.0);
            let center =
                picture.lerp_inside(vec2(0.5 + clip.x / clip.w / 2.0, 0.5 - clip.y / clip.w / 2.0));
            if numbers.len() > 3 || clip.w <= 0.0 || !picture.contains(center) {
                continue;
            }
            let response = hot_spot(egui, Id::new(("handle", &param.name)), center, 10.0);
            let color =
                if response.hovered() || response.dragged() { Color32::WHITE } else { ACCENT };
            let painter = egui.layer_painter(egui::LayerId::background()).with_clip_rect(picture);
            painter.circle(center, 7.0, Color32::from_black_alpha(120), Stroke::new(2.0, color));
            let beside = pos2(center.x + 12.0, center.y);
            painter.text(
                beside,
                Align2::LEFT_CENTER,
                escaped_name(&param.name),
                FontId::proportional(12.0),
                color,
            );
            if let Some(pointer) = response
                .interact_pointer_pos()
                .filter(|_| response.drag_delta() != egui::Vec2::ZERO)
            {
                let share = (picture.shrink(2.0).clamp(pointer) - picture.min) / picture.size();
                let (origin, way) = camera.ray(share.x, share.y, aspect);
                let moved = origin + way * (place - origin).dot(forward) / way.dot(forward);
                for (number, x) in numbers.iter_mut().zip(moved.to_array()) {
                    *number = ((f64::from(x) * 100.0).round() / 100.0 + 0.0)
                        .clamp(*allowed.start(), *allowed.end());
                }
            }
        }
    });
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
    fn only_changed_values_are_copied_and_a_shell_reads_them_whole() {
        let param = |name: &str, value| Param {
            is_input: false,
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
