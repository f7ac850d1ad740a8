//! A frame's lights as Godot's own.

use dps::frame::{Light, Texture};
use godot::classes::rendering_server::LightParam;
use godot::prelude::*;

use super::owned::{Owned, server};
use super::sight::{Destination, Sight};
use super::textures;
use crate::placement::{theirs, to_canvas};

/// Those that matter most are kept. Compatibility draws no more in a frame.
const MOST: usize = 32;

/// With this times its radius as its energy, Godot's light is as bright as ours at a third of that radius.
const ENERGY: f32 = 0.116;

struct Lamp {
    /// In a scenario, what places the light. It goes first.
    instance: Option<Owned>,
    light: Owned,
}

#[derive(Default)]
pub struct Lights {
    lamps: Vec<Lamp>,
    /// How a light falls off on a canvas, and its width.
    glow: Option<(Owned, f32)>,
}

impl Lights {
    fn lamp(&mut self, destination: Destination) -> Lamp {
        let mut server = server();
        match destination {
            Destination::Spatial { scenario, .. } => {
                let light = Owned(server.omni_light_create());
                server.light_set_param(light.0, LightParam::ATTENUATION, 1.0);
                Lamp { instance: Some(Owned(server.instance_create2(light.0, scenario))), light }
            }
            Destination::Canvas { canvas, .. } => {
                let (glow, _) = self.glow.get_or_insert_with(|| {
                    let glow = Texture::glow();
                    (
                        textures::of_bytes(
                            [glow.width, glow.height],
                            &glow.rows_from_bottom(false),
                        ),
                        glow.width as f32,
                    )
                });
                let light = Owned(server.canvas_light_create());
                server.canvas_light_set_texture(light.0, glow.0);
                server.canvas_light_set_interpolated(light.0, false);
                server.canvas_light_attach_to_canvas(light.0, canvas);
                Lamp { instance: None, light }
            }
        }
    }

    pub fn show(&mut self, lights: &[Light], sight: &Sight, destination: Destination) {
        let weight = |own: &Light| {
            own.color.element_sum() * own.intensity
                / (1.0 + sight.eye.distance_squared(own.position) / (own.radius * own.radius))
        };
        let mut chosen: Vec<_> = lights
            .iter()
            .map(|own| (weight(own), own))
            .filter(|(weight, _)| *weight > 0.0)
            .collect();
        chosen.sort_by(|a, b| b.0.total_cmp(&a.0));
        chosen.truncate(MOST);
        self.lamps.truncate(chosen.len());
        while self.lamps.len() < chosen.len() {
            let lamp = self.lamp(destination);
            self.lamps.push(lamp);
        }
        for (Lamp { instance, light }, (_, own)) in self.lamps.iter().zip(chosen) {
            let mut server = server();
            let peak = own.color.max_element().max(1.0);
            let color = Color::from_rgb(own.color.x / peak, own.color.y / peak, own.color.z / peak);
            if let (Some(instance), Destination::Spatial { layers, .. }) = (instance, destination) {
                server.light_set_color(light.0, color);
                server.light_set_param(light.0, LightParam::RANGE, own.radius);
                server.light_set_param(
                    light.0,
                    LightParam::ENERGY,
                    ENERGY * own.radius * own.intensity * peak,
                );
                server.instance_set_layer_mask(instance.0, layers);
                server.instance_set_transform(
                    instance.0,
                    Transform3D::IDENTITY.translated(theirs(own.position)),
                );
            } else if let Some((_, width)) = self.glow {
                let scale = Vector2::splat(2.0 * own.radius / width);
                server.canvas_light_set_color(light.0, color);
                server.canvas_light_set_energy(light.0, own.intensity * peak);
                server.canvas_light_set_transform(
                    light.0,
                    Transform2D::IDENTITY.scaled(scale).translated(to_canvas(own.position)),
                );
            }
        }
    }
}
