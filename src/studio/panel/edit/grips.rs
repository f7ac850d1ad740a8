//! What is drawn over the picture: a marker for each thing, and the selection's outline and handles.

use dps_common::text::escaped_name;
use dps_edit::{Edit, Grip, Motion, Role, View};
use egui::{Color32, Context, Id, LayerId, Painter, Pos2, Rect, Stroke, Vec2, vec2};

use crate::frame::Camera;
use crate::studio::action::StudioAction;
use crate::studio::panel::style::{ACCENT, hot_spot};
use crate::studio::workbench::Workbench;

const AXES: [Color32; 3] = [
    Color32::from_rgb(240, 90, 90),
    Color32::from_rgb(120, 220, 100),
    Color32::from_rgb(90, 150, 255),
];
const RIM: Stroke = Stroke { width: 1.0, color: Color32::from_black_alpha(200) };

pub fn show(
    egui: &Context,
    bench: &Workbench,
    picture: Rect,
    camera: Camera,
    actions: &mut Vec<StudioAction>,
) {
    let Ok((editor, Ok(inspector))) = bench.editor.as_ref().map(|own| (own, own.inspector()))
    else {
        return;
    };
    let seen = camera.view(picture.aspect_ratio());
    let matrix = (seen.projection.as_dmat4() * seen.view.as_dmat4()).to_cols_array();
    let view = View { matrix, size: [picture.width().into(), picture.height().into()] };
    let overlay = inspector.overlay(editor.selected(), &view);
    let at = |[x, y]: [f64; 2]| picture.min + vec2(x as f32, y as f32);
    let is_seen = |place| picture.shrink(6.0).contains(at(place));
    let painter = egui.layer_painter(LayerId::background()).with_clip_rect(picture);
    for stroke in overlay.strokes {
        painter.line(
            stroke.into_iter().map(at).collect(),
            Stroke::new(1.2, Color32::from_white_alpha(130)),
        );
    }
    let is_clear =
        |place| overlay.grips.iter().all(|grip| at(grip.place).distance(at(place)) > 14.0);
    for marker in overlay.markers.iter().filter(|own| is_seen(own.place) && is_clear(own.place)) {
        let response = hot_spot(egui, Id::new(("marker", marker.thing)), at(marker.place), 6.0);
        let color = match marker.role {
            _ if response.hovered() => Color32::WHITE,
            Role::Source => Color32::from_rgb(90, 200, 120),
            Role::Collider => Color32::from_rgb(90, 150, 255),
            _ => Color32::from_rgb(190, 120, 255),
        };
        painter.circle(at(marker.place), 3.5, color, RIM);
        actions.extend(
            response
                .on_hover_text(escaped_name(&marker.name))
                .clicked()
                .then_some(StudioAction::Select(marker.thing)),
        );
    }
    for grip in overlay.grips.iter().filter(|own| is_seen(own.place)) {
        let response = hot_spot(egui, Id::new(format!("{:?}", grip.motion)), at(grip.place), 8.0);
        let help = paint(
            &painter,
            grip,
            [grip.root, grip.place].map(at),
            response.hovered() || response.dragged(),
        );
        if let Some(pointer) =
            response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO)
        {
            let place = picture.shrink(7.0).clamp(pointer) - picture.min;
            let edit = Edit::Drag(
                editor.selected(),
                grip.motion.clone(),
                [place.x.into(), place.y.into()],
                view.into(),
            );
            actions.push(StudioAction::Edit(edit));
        }
        response.on_hover_text(help);
    }
}

/// Returns what it does.
fn paint(painter: &Painter, grip: &Grip, [root, end]: [Pos2; 2], is_hot: bool) -> String {
    let own = if let Motion::Slide(axis) = grip.motion { AXES[axis] } else { ACCENT };
    let color = if is_hot { Color32::WHITE } else { own };
    painter.line_segment([root, end], Stroke::new(1.5, color));
    match &grip.motion {
        Motion::Move => {
            painter.circle(end, 6.0, Color32::from_black_alpha(120), Stroke::new(2.0, color));
            "Move".into()
        }
        Motion::Slide(axis) => {
            let way = (end - root).normalized() * 6.0;
            painter.add(egui::Shape::convex_polygon(
                vec![end + way, end - way - 0.8 * way.rot90(), end - way + 0.8 * way.rot90()],
                color,
                RIM,
            ));
            format!("Move along {}", ["X", "Y", "Z"][*axis])
        }
        Motion::Turn(name) => {
            painter.circle(end, 5.0, color, RIM);
            format!("Turn its {name}")
        }
        Motion::Size(name) => {
            painter.rect(
                Rect::from_center_size(end, Vec2::splat(9.0)),
                1,
                color,
                RIM,
                egui::StrokeKind::Outside,
            );
            format!("Size: {name}")
        }
    }
}
