//! Godot 4 multiplies a 3D particle's colours as linear light.

use glam::DVec3;

use crate::values::{Interval, Keys, ValueTrack};

/// To dps, a colour above white is its hue in sRGB times its brightest channel.
pub fn from_linear(light: DVec3) -> DVec3 {
    let peak = light.max_element().max(1.0);
    let encoded = |own: f64| {
        if own < 0.003_130_8 { own * 12.92 } else { 1.055 * libm::pow(own, 1.0 / 2.4) - 0.055 }
    };
    (light / peak).map(encoded) * peak
}

/// Changes each colour along a gradient, and leaves its alpha.
pub fn convert_keys(gradient: &mut [Keys; 4], change: fn(DVec3) -> DVec3) {
    let before = gradient.clone();
    let corners = Keys::new(before[..3].iter().flat_map(Keys::keys).copied());
    let color_at = |t| change(DVec3::from_array([0, 1, 2].map(|channel| before[channel].at(t))));
    for (channel, keys) in gradient[..3].iter_mut().enumerate() {
        *keys = Keys::fitted(corners.keys().iter().map(|key| key.0), |t| color_at(t)[channel]);
    }
}

/// The same for a colour over life, which in Godot has no randomness.
pub fn convert(color: &mut [ValueTrack; 4], change: fn(DVec3) -> DVec3) {
    let mut gradient = color.each_ref().map(ValueTrack::averaged);
    convert_keys(&mut gradient, change);
    for (track, keys) in color[..3].iter_mut().zip(gradient) {
        *track = ValueTrack::scaled(Interval::fixed(1.0), keys);
    }
}
