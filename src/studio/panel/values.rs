//! Controls for numbers, vectors and colours.

use std::ops::RangeInclusive;

use egui::{DragValue, Popup, Ui};

pub const ANY: RangeInclusive<f64> = f32::MIN as f64..=f32::MAX as f64;

/// A widget rounds what it is lent, which must not count as a change.
pub fn number(ui: &mut Ui, number: &mut f64, range: RangeInclusive<f64>, decimals: usize) {
    let mut shown = *number;
    let speed = (number.abs() / 100.0).max(0.01);
    if ui
        .add(
            DragValue::new(&mut shown)
                .range(range)
                .speed(speed)
                .max_decimals(decimals)
                .update_while_editing(false)
                .clamp_existing_to_range(false),
        )
        .changed()
    {
        *number = shown;
    }
}

pub fn vector(ui: &mut Ui, numbers: &mut [f64], range: RangeInclusive<f64>) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 4.0;
        numbers.iter_mut().for_each(|own| number(ui, own, range.clone(), 3));
    });
}

/// A picker for a colour up to white, and an intensity that it is multiplied by.
pub fn color(ui: &mut Ui, channels: &mut [f64]) {
    let rounded = |x: f64| (x * 1e3).round() / 1e3;
    // It stays as it was while it is being changed. Taken from each new colour, it would be scaled
    // down again in every frame for which the pointer is held.
    let id = ui.next_auto_id().with("intensity");
    let is_held = Popup::is_any_open(ui.ctx()) || ui.input(|input| input.pointer.any_down());
    let kept = ui.data(|data| data.get_temp(id)).filter(|_| is_held);
    let before = kept.unwrap_or(channels[..3].iter().copied().fold(1.0, f64::max));
    let scale = |index: usize| 255.0 / if index < 3 { before } else { 1.0 };
    let mut intensity = before;
    let [r, g, b, a] = std::array::from_fn(|index| {
        channels.get(index).map_or(255, |x| (x * scale(index)).round() as u8)
    });
    ui.horizontal(|ui| {
        let mut rgb = [r, g, b];
        let mut rgba = [r, g, b, a];
        let (response, bytes) = match channels.len() {
            3 => (ui.color_edit_button_srgb(&mut rgb), &rgb[..]),
            _ => (ui.color_edit_button_srgba_unmultiplied(&mut rgba), &rgba[..]),
        };
        if response.changed() && *bytes != [r, g, b, a][..bytes.len()] {
            channels.iter_mut().zip(bytes).enumerate().for_each(|(index, (channel, byte))| {
                *channel = rounded(f64::from(*byte) / scale(index))
            });
        }
        let control = DragValue::new(&mut intensity)
            .range(1.0..=1000.0)
            .clamp_existing_to_range(false)
            .speed(before / 100.0)
            .max_decimals(2)
            .prefix("× ");
        if ui.add(control).on_hover_text("Intensity: above 1 it glows").changed() {
            channels[..3]
                .iter_mut()
                .for_each(|channel| *channel = rounded(*channel * intensity / before));
        }
    });
    ui.data_mut(|data| data.insert_temp(id, intensity));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bright_colour_stays_as_picked_while_the_pointer_is_held() {
        use egui::{CentralPanel, Event, Modifiers, PointerButton, RawInput, pos2};
        let egui = egui::Context::default();
        let mut channels = [8.0, 4.0, 0.0];
        let mut frame = |press: Option<(f32, f32, bool)>| {
            let events = press.into_iter().flat_map(|(x, y, pressed)| {
                let pos = pos2(x, y);
                let button = PointerButton::Primary;
                let modifiers = Modifiers::NONE;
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
}
