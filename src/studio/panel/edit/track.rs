//! The selection's start, stop and bursts, under the timeline.

use dps_common::text::escaped_name;
use dps_edit::{Edit, Entry, Mark, Moment};
use egui::{Align2, Color32, FontId, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::studio::action::StudioAction;
use crate::studio::panel::style::ACCENT;

pub fn show(
    ui: &mut Ui,
    selection: Option<(&Entry, &[Mark])>,
    (ruler, seconds): (Rect, f64),
    actions: &mut Vec<StudioAction>,
) {
    // It is always there, so that the picture keeps its size.
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let Some((entry, marks)) = selection.filter(|(_, marks)| !marks.is_empty()) else { return };
    let y = row.center().y;
    let x_of = |time: Option<f64>| {
        ruler.left() + ruler.width() * time.map_or(1.0, |time| (time / seconds).min(1.0)) as f32
    };
    let painter = ui.painter();
    let name = escaped_name(&entry.name);
    painter.text(
        pos2(ruler.left() - 12.0, y),
        Align2::RIGHT_CENTER,
        name,
        FontId::proportional(11.0),
        Color32::from_gray(150),
    );
    painter.hline(
        x_of(marks[0].time)..=x_of(marks[1].time),
        y,
        Stroke::new(5.0, ACCENT.gamma_multiply(0.45)),
    );
    for (index, mark) in marks.iter().enumerate() {
        let center = pos2(x_of(mark.time), y);
        let response = ui.interact(
            Rect::from_center_size(center, vec2(12.0, 16.0)),
            ui.id().with(("mark", index)),
            Sense::drag(),
        );
        let color = if response.hovered() || response.dragged() { Color32::WHITE } else { ACCENT };
        let (name, corners) = match mark.moment {
            Moment::Start => ("Start", [(0.0, -7.0), (6.0, 0.0), (0.0, 7.0), (0.0, 0.0)]),
            Moment::Stop => ("Stop", [(0.0, 7.0), (-6.0, 0.0), (0.0, -7.0), (0.0, 0.0)]),
            Moment::Burst(_) => ("Burst", [(0.0, -7.0), (6.0, 0.0), (0.0, 7.0), (-6.0, 0.0)]),
        };
        painter.add(Shape::convex_polygon(
            corners.map(|(x, y)| center + vec2(x, y)).into(),
            color,
            Stroke::new(1.0, Color32::BLACK),
        ));
        if let Some(pointer) =
            response.interact_pointer_pos().filter(|_| response.drag_delta().x != 0.0)
        {
            let share = ((pointer.x - ruler.left()) / ruler.width()).clamp(0.0, 1.0);
            actions.push(StudioAction::Edit(Edit::Retime(
                entry.thing,
                mark.moment,
                f64::from(share) * seconds,
            )));
        }
        response.on_hover_text(
            mark.time.map_or(format!("{name}: never"), |time| format!("{name} at {time} s")),
        );
    }
}
