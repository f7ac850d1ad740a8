//! The environment's fog. Only Forward+ can fog a premultiplied colour, so elsewhere our shaders do that.

use godot::classes::Camera3D;
use godot::classes::environment::FogMode;
use godot::prelude::*;

/// As `material.gdshaderinc` has it.
#[derive(Clone, Copy, Default)]
pub struct Fog {
    pub color_and_density: Vector4,
    pub depths: Vector3,
    pub layer: Vector2,
}

impl Fog {
    pub fn seen_by(camera: &Gd<Camera3D>) -> Option<Self> {
        let world = camera.get_world_3d()?;
        let environment = camera.get_environment().or_else(|| world.get_environment());
        let own = environment.or_else(|| world.get_fallback_environment())?;
        let Color { r, g, b, .. } = (own.get_fog_light_color().srgb_to_linear()
            * own.get_fog_light_energy())
        .linear_to_srgb();
        let curve = if own.get_fog_mode() == FogMode::DEPTH {
            own.get_fog_depth_curve().max(1e-3)
        } else {
            0.0
        };
        own.is_fog_enabled().then(|| Self {
            color_and_density: Vector4::new(r, g, b, own.get_fog_density()),
            depths: Vector3::new(own.get_fog_depth_begin(), own.get_fog_depth_end(), curve),
            layer: Vector2::new(own.get_fog_height(), own.get_fog_height_density()),
        })
    }
}
