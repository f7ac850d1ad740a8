//! The node for two dimensions. It draws itself, so that it has its own place among its siblings.

use godot::classes::Engine;
use godot::classes::notify::CanvasItemNotification;

use super::prelude::*;
use crate::draw::{Assets, Destination, Painter, Sight};

/// Its instances are in this group while it is recorded.
const OWN_GROUP: u8 = 31;

effect_node! {
    /// Plays a dps effect. The script's parameters and inputs are properties too, as in `parameters/size`.
    struct DpsEffect2D: Node2D, INode2D, CanvasItemNotification {
        /// With 0, that is 1 for an effect that was made in pixels, and 64 for any other. This is read when it starts.
        #[export_group(name = "Size")]
        #[export(range = (0.0, 1000.0, 0.01, or_greater))]
        pixels_per_unit: f32,
        painter: Painter,
        /// Where it was after the last two steps of the physics. Godot does not tell a canvas item where it is between those.
        steps: Option<[Transform2D; 2]>,
    }
    const IS_CANVAS = true;
    type Vector = Vector2;
    type Transform = Transform2D;
}

impl DpsEffect2D {
    fn placement_of(transform: Transform2D) -> Placement {
        Placement::on_canvas(transform)
    }

    fn placement(&self) -> Placement {
        let now = self.base().get_global_transform();
        Placement::on_canvas(match self.steps.filter(|_| !self.player.wants_teleport) {
            Some([before, after]) if after == now && before != now => before.interpolate_with(
                &now,
                Engine::singleton().get_physics_interpolation_fraction() as f32,
            ),
            _ => now,
        })
    }

    fn own_controls(&self) -> Controls {
        Controls { layers: 0, ..Controls::default() }
    }

    fn own_launch(&self) -> Launch {
        Launch { pixels_per_unit: self.pixels_per_unit, ..Launch::default() }
    }

    fn find_skin(&self) -> Option<Skin> {
        None
    }

    fn leave(&mut self) {
        self.painter = Painter::default();
        self.steps = None;
    }

    fn regroup(&self, world: &mut World, group: u8) {
        self.player
            .instances()
            .for_each(|id| _ = world.scene.instance(id).map(|mut own| own.set_group(group)));
    }
}

#[godot_dyn]
impl Member for DpsEffect2D {
    fn follow(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
        self.steps.take_if(|_| self.player.wants_teleport);
        self.follow_wishes(world, signals);
    }

    fn settle(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
        self.notice_end(world, signals);
    }

    fn note_step(&mut self) {
        let now = self.base().get_global_transform();
        let before = self.steps.map_or(now, |[_, after]| after);
        self.steps = self.base().is_physics_interpolated_and_enabled().then_some([before, now]);
    }

    fn draw(&mut self, world: &mut World, assets: &mut Assets, sight: &Sight) {
        self.painter.frame.clear();
        let stage =
            self.player.script().and_then(|script| world.scene.stage(script.borrow().effect?));
        if let Some(stage) = stage.filter(|_| self.player.instances().next().is_some()) {
            self.painter.frame.stage.order = stage.order;
            self.regroup(world, OWN_GROUP);
            self.painter.record(&mut world.scene, sight, 1 << OWN_GROUP);
            let group = world.group_of(0);
            self.regroup(world, group);
        }
        let destination = Destination::Canvas {
            parent: self.base().get_canvas_item(),
            canvas: self.base().get_canvas(),
        };
        self.painter.paint(assets, sight, destination);
    }
}
