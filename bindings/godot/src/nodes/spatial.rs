//! The node for three dimensions.

use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;

use super::prelude::*;

effect_node! {
    /// Plays a dps effect. The script's parameters and inputs are properties too, as in `parameters/size`.
    struct DpsEffect3D: Node3D, INode3D, Node3DNotification {
        /// A mesh to give birth on. It may have a skeleton. This is read when the effect starts.
        #[export_group(name = "Source", prefix = "source_")]
        #[export]
        source_mesh: Option<Gd<MeshInstance3D>>,
        /// The source that takes that mesh, by the name that the script has given it with `dps.Name`.
        #[export]
        #[init(val = "body".into())]
        source_name: GString,
        /// The cameras and the lights whose masks have one of these layers see it.
        #[export_group(name = "Visibility")]
        #[export(flags_3d_render)]
        #[init(val = 1)]
        layers: u32,
    }
    const IS_CANVAS = false;
    type Vector = Vector3;
    type Transform = Transform3D;
}

impl DpsEffect3D {
    fn placement_of(transform: Transform3D) -> Placement {
        Placement::in_space(transform)
    }

    fn placement(&self) -> Placement {
        Placement::in_space(self.base().clone().get_global_transform_interpolated())
    }

    fn own_controls(&self) -> Controls {
        Controls { layers: self.layers, ..Controls::default() }
    }

    fn own_launch(&self) -> Launch {
        Launch::default()
    }

    fn find_skin(&self) -> Option<Skin> {
        Skin::new(
            self.source_mesh.as_ref().filter(|own| own.is_instance_valid())?.clone(),
            self.source_name.to_string(),
        )
    }

    fn leave(&mut self) {}
}

#[godot_dyn]
impl Member for DpsEffect3D {
    fn follow(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
        self.follow_wishes(world, signals);
    }

    fn settle(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
        self.notice_end(world, signals);
    }
}
