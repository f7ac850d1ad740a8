//! The camera, the background and the glow.

use glam::Vec3;

use crate::base::handle::Handle;
use crate::lua::binding::argument::{Channels, Several};
use crate::lua::binding::declare::Section;

pub fn section() -> Section {
    let mut s = Section::new(
        "The stage",
        "Space is right-handed, with Y up. The default camera looks from (0, 0, 10) at the origin. These may be called \
         anywhere, and last until they are changed.",
    );
    s.add("LookAt(eye, target, up)", "Places the camera.")
        .example("dps.LookAt(0, 4, 12, 0, 2, 0)")
        .does(|dps, (eye, target, up): (Vec3, Vec3, Option<Vec3>)| dps.look_at(eye, target, up));
    s.add(
        "Perspective(fov_y, near, far)",
        "A lens of `fov_y` degrees from top to bottom. The default is 45, from 0.1 to 1,000.",
    )
    .example("dps.Perspective(60)")
    .does(|dps, (fov, near, far): (f32, Option<f32>, Option<f32>)| dps.perspective(fov, near, far));
    s.add("Ortho(height)", "A lens with no perspective, `height` units from top to bottom.")
        .example("dps.Ortho(10)")
        .does(|dps, height: f32| dps.ortho(height));
    s.add("Pixels(width, height)", "A 2D camera that fits that many units into the picture, with the origin at its bottom left. A picture of \
 another shape shows more to the right, or above.").example("dps.Pixels(1280, 720)").does(|dps, (width, height): (f32, f32)| dps.pixels(width, height));
    s.add(
        "GetViewport() -> integer width, integer height",
        "The picture's size in pixels. Only in `\"draw\"`.",
    )
    .example("dps.On(\"draw\", function() dps.Pixels(dps.GetViewport()) end)")
    .does(|dps, ()| Ok(Several(dps.viewport_size()?.map(|side| side as usize))));
    s.add("ClearColor(color)", "The background; black unless set.")
        .example("dps.ClearColor(0.02, 0.03, 0.08)")
        .does(|dps, Channels::<3>(color)| dps.clear_color(color.truncate()));
    s.add(
        "Bloom(strength, radius)",
        "Spreads bright light. `strength` 0, the default, is none; `radius` is 1 unless given.",
    )
    .example("dps.Bloom(0.8)")
    .does(|dps, (strength, radius): (f32, Option<f32>)| dps.bloom(strength, radius));
    s.add(
        "ToneMap(on)",
        "Eases bright light toward white, in place of clipping each channel. It is off unless set.",
    )
    .example("dps.ToneMap(true)")
    .sets(|dps, on: bool| dps.tone_map(on));
    s.add("DrawObjects(os)", "Draws the colliders and avoided objects that are not inverted, as lit solids, each in the colour that was current when it was made. Only in `\"draw\"`.")
        .example("dps.On(\"draw\", function() dps.DrawObjects(os) end)")
        .does(|dps, os: Handle| dps.draw_objects(os));
    s
}
