//! The bar along the bottom: playing, pausing and seeking.

use egui::{Align2, Color32, FontId, Rect, Sense, Slider, Stroke, Ui, pos2, vec2};

use super::style::{ACCENT, action_button};
use crate::api::TICK_RATE;
use crate::runner::Player;
use crate::studio::action::StudioAction;

/// `furthest` is the last tick that was reached, which an endless effect's timeline grows with.
/// Returns where the ruler is, and the seconds that it spans.
pub fn show(
    ui: &mut Ui,
    player: &mut Player,
    furthest: u64,
    actions: &mut Vec<StudioAction>,
) -> (Rect, f64) {
    let ticks = player.shot.ticks;
    let seeking = player.shot.seeking;
    let label = match (seeking, player.is_paused()) {
        (Some(_), _) => "Stop",
        (None, true) => "Play",
        (None, false) => "Pause",
    };
    action_button(ui, label, "F6", StudioAction::TogglePause, actions);
    action_button(ui, "Step", "F7", StudioAction::Step, actions);
    action_button(ui, "Restart", "F5", StudioAction::Restart, actions);
    ui.spacing_mut().slider_width = 60.0;
    ui.add(Slider::new(&mut player.speed, 0.1..=4.0).logarithmic(true).max_decimals(2).suffix("x"))
        .on_hover_text("Speed");
    ui.separator();

    let end = player
        .shot
        .duration
        .map_or((furthest / 600 + 1) * 600, |seconds| (seconds * TICK_RATE - 1e-6).ceil() as u64)
        .max(1);
    let within = |tick: u64| if player.shot.is_looped && tick > end { tick % end } else { tick };
    let clock = format!("{:6.2} s", within(ticks) as f64 / TICK_RATE);
    ui.monospace(
        seeking.map_or(clock, |goal| format!("{:5} % ", 100 * ticks.min(goal) / goal.max(1))),
    );
    let room = ui.available_rect_before_wrap();
    if let Some(goal) = ruler(ui, within(seeking.unwrap_or(ticks)), end)
        .filter(|goal| *goal != seeking.unwrap_or(ticks) || !player.is_paused())
    {
        player.seek(goal);
    }
    (room, end as f64 / TICK_RATE)
}

/// Returns the tick under the pointer, while it is pressed. A click that falls within one frame
/// counts too.
fn ruler(ui: &mut Ui, tick: u64, end: u64) -> Option<u64> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(20.0), 22.0), Sense::click_and_drag());
    let painter = ui.painter();
    let x_of = |tick: f32| rect.left() + rect.width() * (tick / end as f32).min(1.0);
    painter.rect_filled(rect, 3, ui.visuals().extreme_bg_color);
    painter.rect_filled(rect.with_max_x(x_of(tick as f32)), 3, ACCENT.gamma_multiply(0.22));
    let seconds = end as f32 / TICK_RATE as f32;
    let steps =
        (-2..38).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * libm::exp10f(power as f32)));
    let step =
        steps.into_iter().find(|step| rect.width() * step / seconds >= 56.0).unwrap_or(seconds);
    for time in (1..)
        .map(|mark: u16| f32::from(mark) * step)
        .take_while(|time| x_of(time * TICK_RATE as f32) < rect.right() - 24.0)
    {
        let x = x_of(time * TICK_RATE as f32);
        painter.vline(x, rect.center().y..=rect.bottom(), Stroke::new(1.0, Color32::from_gray(70)));
        painter.text(
            pos2(x + 3.0, rect.bottom() - 1.0),
            Align2::LEFT_BOTTOM,
            (time * 100.0).round() / 100.0,
            FontId::proportional(10.0),
            Color32::from_gray(130),
        );
    }
    painter.rect_filled(
        Rect::from_center_size(
            pos2(x_of(tick as f32), rect.center().y),
            vec2(3.0, rect.height() + 2.0),
        ),
        1,
        ACCENT,
    );
    let pointer = response.interact_pointer_pos()?;
    Some((((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0) * end as f32).round() as u64)
}
