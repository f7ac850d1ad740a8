//! Editors for curves and gradients. A key is dragged, a double click adds one, and the chosen one
//! has controls below.

use std::ops::RangeInclusive;

use egui::{
    Align2, Color32, ComboBox, FontId, Id, Mesh, Pos2, Rect, Response, Sense, Shape, Stroke, Ui,
    pos2, remap, vec2,
};

use super::style::ACCENT;
use super::values;
use crate::base::curve::Curve;
use crate::base::easing::Easing;
use crate::base::property::as_written;
use crate::data::keyframes::{Keyframe, Keyframes};

const MOST_KEYS: usize = 32;
const SEGMENTS: u8 = 120;
/// Room for a key at the very edge.
const MARGIN: f32 = 7.0;

struct Editor {
    id: Id,
    /// From t = 0 to 1.
    rect: Rect,
    keys: Vec<Keyframe>,
    chosen: usize,
    curve: Curve,
    background: Response,
}

fn moments() -> impl Iterator<Item = f32> {
    (0..=SEGMENTS).map(|step| f32::from(step) / f32::from(SEGMENTS))
}

impl Editor {
    fn begin(ui: &mut Ui, keyframes: &Keyframes, height: f32) -> Option<Self> {
        let curve = keyframes.curve().ok()?;
        let keys = keyframes.keys.clone();
        let (outer, background) =
            ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
        ui.painter().rect_filled(outer, 4, ui.visuals().extreme_bg_color);
        let chosen =
            ui.data(|data| data.get_temp(background.id)).unwrap_or(0_usize).min(keys.len() - 1);
        Some(Self {
            id: background.id,
            rect: outer.shrink(MARGIN),
            keys,
            chosen,
            curve,
            background,
        })
    }

    fn x_of(&self, t: f32) -> f32 {
        self.rect.left() + t * self.rect.width()
    }

    fn t_of(&self, pointer: Pos2) -> f64 {
        ((pointer.x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0).into()
    }

    /// The times that a key may have.
    fn room(&self, index: usize) -> RangeInclusive<f64> {
        index.checked_sub(1).map_or(0.0, |before| self.keys[before].t)
            ..=self.keys.get(index + 1).map_or(1.0, |after| after.t)
    }

    /// Draws a key, and moves it along if it is dragged. Then it returns the pointer.
    fn key(&mut self, ui: &Ui, index: usize, y: f32, fill: Color32) -> Option<Pos2> {
        let center = pos2(self.x_of(self.keys[index].t as f32), y);
        let response = ui.interact(
            Rect::from_center_size(center, vec2(16.0, 16.0)),
            self.id.with(index),
            Sense::click_and_drag(),
        );
        if response.is_pointer_button_down_on() || response.clicked() {
            self.chosen = index;
        }
        let rim = if index == self.chosen || response.hovered() {
            Color32::WHITE
        } else {
            Color32::from_gray(110)
        };
        ui.painter().circle(center, 5.0, fill, Stroke::new(1.5, rim));
        let pointer = response
            .interact_pointer_pos()
            .filter(|_| response.dragged() || response.drag_stopped())?;
        let room = self.room(index);
        self.keys[index].t = self.t_of(pointer).clamp(*room.start(), *room.end());
        Some(pointer)
    }

    fn end(
        mut self,
        ui: &mut Ui,
        keyframes: &mut Keyframes,
        control: impl FnOnce(&mut Ui, &mut Vec<f64>),
    ) {
        if let Some(pointer) = self
            .background
            .interact_pointer_pos()
            .filter(|_| self.background.double_clicked() && self.keys.len() < MOST_KEYS)
        {
            let t = self.t_of(pointer);
            let channels = self.keys.iter().map(|key| key.value.len()).max().unwrap_or(1);
            self.chosen = self.keys.partition_point(|key| key.t <= t);
            self.keys.insert(
                self.chosen,
                Keyframe {
                    t,
                    value: self.curve.at(t as f32).to_array().map(as_written)[..channels].into(),
                    easing: None,
                },
            );
        }
        ui.push_id(self.id, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                ui.spacing_mut().button_padding.x = 4.0;
                let room = self.room(self.chosen);
                let key = &mut self.keys[self.chosen];
                ui.weak("t");
                values::number(ui, &mut key.t, room, 3);
                control(ui, &mut key.value);
                ComboBox::from_id_salt("easing")
                    .width(0.0)
                    .selected_text(key.easing.as_deref().unwrap_or("linear"))
                    .show_ui(ui, |ui| {
                        for (name, easing) in Easing::all() {
                            ui.selectable_value(
                                &mut key.easing,
                                (easing != Easing::Linear).then(|| name.clone()),
                                name,
                            );
                        }
                    })
                    .response
                    .on_hover_text("The way from the key before");
                if ui
                    .add_enabled(self.keys.len() > 1, egui::Button::new("×"))
                    .on_hover_text("Remove this key. A double click above adds one.")
                    .clicked()
                {
                    self.keys.remove(self.chosen);
                }
            })
        });
        ui.data_mut(|data| data.insert_temp(self.id, self.chosen));
        if self.keys != keyframes.keys {
            *keyframes = Keyframes::new(self.keys);
        }
    }
}

/// A curve of vectors is shown one axis at a time.
pub fn curve(ui: &mut Ui, keyframes: &mut Keyframes, allowed: RangeInclusive<f64>) {
    let axis_id = ui.next_auto_id().with("axis");
    let mut axis = 0;
    if keyframes.keys.iter().all(|key| key.value.len() == 3) {
        axis = ui.data(|data| data.get_temp(axis_id)).unwrap_or(0);
        ui.horizontal(|ui| {
            (0..)
                .zip(["X", "Y", "Z"])
                .for_each(|(own, name)| _ = ui.selectable_value(&mut axis, own, name))
        });
        ui.data_mut(|data| data.insert_temp(axis_id, axis));
    }
    let Some(mut editor) = Editor::begin(ui, keyframes, 96.0) else { return };
    let rect = editor.rect;
    let id = editor.id.with("range");
    let (least, most) = editor.keys.iter().fold((0.0_f64, 1.0_f64), |(least, most), key| {
        (least.min(key.value[axis]), most.max(key.value[axis]))
    });
    let fitting =
        ((1.25 * least).max(*allowed.start()) as f32, (1.25 * most).min(*allowed.end()) as f32);
    // The scale holds still under a key that is being dragged.
    let (low, high) = ui
        .data(|data| data.get_temp(id))
        .filter(|_| ui.input(|input| input.pointer.any_down() || input.pointer.any_released()))
        .unwrap_or(fitting);
    ui.data_mut(|data| data.insert_temp(id, (low, high)));
    let high = high.max(low + 1e-3 * (1.0 + low.abs()));
    let y_of = |value: f32| {
        remap(value, low..=high, rect.bottom()..=rect.top()).clamp(rect.top(), rect.bottom())
    };
    for level in [0.0, 1.0, most as f32].into_iter().filter(|level| (low..=high).contains(level)) {
        ui.painter().hline(rect.x_range(), y_of(level), Stroke::new(1.0, Color32::from_gray(42)));
    }
    ui.painter().text(
        rect.right_top(),
        Align2::RIGHT_TOP,
        format!("{high:.2}"),
        FontId::proportional(10.0),
        Color32::from_gray(110),
    );
    ui.painter().line(
        moments().map(|t| pos2(editor.x_of(t), y_of(editor.curve.at(t)[axis]))).collect(),
        Stroke::new(2.0, ACCENT),
    );
    for index in 0..editor.keys.len() {
        if let Some(pointer) =
            editor.key(ui, index, y_of(editor.keys[index].value[axis] as f32), ACCENT)
        {
            // Above the top it goes on, and the scale follows afterwards.
            editor.keys[index].value[axis] =
                f64::from(remap(pointer.y, rect.bottom()..=rect.top(), low..=high).max(low))
                    .clamp(*allowed.start(), *allowed.end());
        }
    }
    editor.end(ui, keyframes, |ui, value| values::number(ui, &mut value[axis], allowed, 3));
}

fn shown(channels: [f32; 4]) -> Color32 {
    let peak = channels[..3].iter().copied().fold(1.0, f32::max);
    let [r, g, b] = [0, 1, 2].map(|index| (255.0 * channels[index] / peak) as u8);
    Color32::from_rgba_unmultiplied(r, g, b, (255.0 * channels[3]) as u8)
}

pub fn gradient(ui: &mut Ui, keyframes: &mut Keyframes) {
    let Some(mut editor) = Editor::begin(ui, keyframes, 46.0) else { return };
    let bar = editor.rect.with_max_y(editor.rect.top() + 20.0);
    let mut mesh = Mesh::default();
    for column in 0..(bar.width() / 10.0) as u16 {
        let corner = bar.min + 10.0 * vec2(column.into(), (column % 2).into());
        mesh.add_colored_rect(
            Rect::from_min_size(corner, vec2(10.0, 10.0)),
            Color32::from_gray(70),
        );
    }
    for t in moments() {
        let first = mesh.vertices.len() as u32;
        let color = shown(editor.curve.at(t).to_array());
        [bar.top(), bar.bottom()]
            .into_iter()
            .for_each(|y| mesh.colored_vertex(pos2(editor.x_of(t), y), color));
        if t > 0.0 {
            mesh.indices.extend([first - 2, first - 1, first, first - 1, first, first + 1]);
        }
    }
    ui.painter().add(Shape::mesh(mesh));
    for index in 0..editor.keys.len() {
        let value = &editor.keys[index].value;
        editor.key(
            ui,
            index,
            bar.bottom() + 9.0,
            shown([value[0] as f32, value[1] as f32, value[2] as f32, 1.0]),
        );
    }
    editor.end(ui, keyframes, |ui, value| {
        let before = [value[0], value[1], value[2], value.get(3).copied().unwrap_or(1.0)];
        let mut channels = before;
        values::color(ui, &mut channels);
        if channels != before {
            *value = channels.into();
        }
    });
}
