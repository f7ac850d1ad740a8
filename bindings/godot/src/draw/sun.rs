//! A gas works out its own shadow, for which it needs the direction of the world's sun.

use std::time::{Duration, Instant};

use dps::frame::Frame;
use godot::classes::{DirectionalLight3D, Engine};
use godot::prelude::*;

use crate::placement::ours;

/// The tree is searched only so often.
const SEARCHES: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Sun {
    light: Option<Gd<DirectionalLight3D>>,
    last_search: Option<Instant>,
}

fn strongest_in(scenario: Rid) -> Option<Gd<DirectionalLight3D>> {
    let root = Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?.get_root()?;
    let all = root.find_children_ex("*").type_("DirectionalLight3D").owned(false).done();
    let lights = all.iter_shared().filter_map(|node| node.try_cast::<DirectionalLight3D>().ok());
    let shines = |own: &Gd<DirectionalLight3D>| {
        own.is_visible_in_tree()
            && own.get_world_3d().is_some_and(|world| world.get_scenario() == scenario)
    };
    let energy =
        |own: &Gd<DirectionalLight3D>| own.get_param(godot::classes::light_3d::Param::ENERGY);
    lights.filter(shines).max_by(|a, b| energy(a).total_cmp(&energy(b)))
}

impl Sun {
    pub fn shine_on(&mut self, frame: &mut Frame, scenario: Rid) {
        if !frame.has_gases() {
            return;
        }
        if self.last_search.is_none_or(|last| last.elapsed() > SEARCHES) {
            self.last_search = Some(Instant::now());
            self.light = strongest_in(scenario);
        }
        let light =
            self.light.as_ref().filter(|own| own.is_instance_valid() && own.is_inside_tree());
        let direction = light.map_or(Vector3::DOWN, |own| -own.get_global_basis().col_c());
        frame.stage.lighting.get_or_insert_default().direction =
            ours(direction).normalize_or_zero();
    }
}
