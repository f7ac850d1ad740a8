//! `DpsEffect3D` and `DpsEffect2D`. They can share no base class of ours, so what they have in common is a macro.

mod canvas;
mod spatial;

/// Declares a node. `$interface` and `$notification` are its base's. It must have the methods `placement`,
/// `placement_of`, `own_controls`, `own_launch`, `find_skin` and `leave`.
macro_rules! effect_node {
    (
        $(#[$about:meta])*
        struct $name:ident: $base:ident, $interface:ident, $notification:ident { $($fields:tt)* }
        const IS_CANVAS = $is_canvas:literal;
        type Vector = $vector:ident;
        type Transform = $transform:ident;
    ) => {
        $(#[$about])*
        #[derive(GodotClass)]
        #[class(tool, init, base = $base)]
        pub struct $name {
            /// A script, a pack, or another tool's file.
            #[export]
            #[var(set = set_effect)]
            effect: Option<Gd<Resource>>,
            /// Whether it gives birth. Its living particles go on when you turn this off.
            #[export]
            #[init(val = true)]
            emitting: bool,
            /// It plays once, turns `emitting` off and emits `finished`. Otherwise it starts again when it ends.
            #[export]
            one_shot: bool,
            /// It stays until you turn `emitting` off, even with nothing to show, as one that waits for `send` must.
            #[export]
            keep: bool,
            /// The factor on its time.
            #[export(range = (0.0, 64.0, 0.01))]
            #[init(val = 1.0)]
            speed_scale: f32,
            /// The factor on its births.
            #[export(range = (0.0, 1.0, 0.0001, or_greater))]
            #[init(val = 1.0)]
            amount_ratio: f32,
            /// It starts as if it had played for so many seconds.
            #[export(range = (0.0, 600.0, 0.01, suffix = "s"))]
            preprocess: f64,
            /// Its living particles move with it too. This is read when it starts.
            #[export]
            local_coords: bool,
            /// Each playing is the same.
            #[export]
            use_fixed_seed: bool,
            /// For `use_fixed_seed`.
            #[export]
            seed: u32,
            /// It multiplies all that it draws, and its lights.
            #[export]
            #[init(val = Color::WHITE)]
            tint: Color,
            /// The layers of the bodies that its particles meet.
            #[export_group(name = "Collision", prefix = "collision_")]
            #[export]
            collision_mask: u32,
            /// What becomes of a particle that meets one.
            #[export]
            collision_mode: CollisionMode,
            /// The share of its speed into the body that is given back.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = 0.5)]
            collision_bounce: f32,
            /// The share of its speed along the body that an impact takes.
            #[export(range = (0.0, 1.0, 0.01))]
            #[init(val = 0.1)]
            collision_friction: f32,
            $($fields)*
            player: Player,
            /// The path or the name of `effect`.
            source: Option<String>,
            /// Its key, while this is in the tree.
            realm: Option<InstanceId>,
            /// Those of its instance, for the editor to start that again if they change.
            settled: Option<(Launch, f32)>,
            base: Base<$base>,
        }

        #[godot_api]
        impl $name {
            /// Its last particle has gone. Only a `one_shot` emits this.
            #[signal]
            fn finished();

            /// The script has called `dps.Emit`.
            #[signal]
            fn emitted(event: GString, values: VarArray);

            /// A particle has struck a body, at this speed along the normal.
            #[signal]
            fn hit(body: Option<Gd<Object>>, position: $vector, normal: $vector, speed: f32);

            /// Plays an effect once, with no node. `effect` is a resource, a path, or the name of a bundled effect.
            #[func]
            fn play_once(effect: Variant, position: $vector) {
                let transform = $transform::IDENTITY.translated(position);
                server::play_once(&effect, Self::placement_of(transform), $is_canvas);
            }

            /// Plays its effect once more at a global transform, with its properties as they are now. That needs no node of its own.
            #[func]
            fn fire(&self, at: $transform) {
                let controls = Controls { speed: self.speed_scale, is_visible: true, ..self.controls() };
                // With no node to be drawn by, it needs a layer.
                let controls = Controls { layers: if $is_canvas { 1 } else { controls.layers }, ..controls };
                let launch = Launch { keep: false, ..self.launch() };
                self.with_world(|world| {
                    let started = self.player.start(world, self.base().instance_id(), Self::placement_of(at), launch);
                    started.map(|(instance, script)| world.release(instance, script, controls))
                });
            }

            #[func]
            fn set_effect(&mut self, effect: Option<Gd<Resource>>) {
                self.effect = effect;
                self.open();
            }

            /// Takes its particles away, and starts it again.
            #[func]
            fn restart(&mut self) {
                self.emitting = true;
                self.player.wants_restart = true;
            }

            /// Call this after you have moved it, to leave no trail between there and here.
            #[func]
            fn teleport(&mut self) {
                self.player.wants_teleport = true;
            }

            /// Runs the script's handlers for an event, whose name has a colon.
            #[func]
            fn send(&mut self, event: GString, values: AnyArray) {
                let data = values.iter_shared().map(|own| values::datum(&own)).collect();
                self.player.events.extend(self.realm.map(|_| (event.into(), data)));
            }

            /// Its living particles.
            #[func]
            fn get_particle_count(&self) -> i64 {
                let count = |world: &mut World, id| world.scene.instance(id).map_or(0, |own| own.particle_count());
                self.with_world(|world| self.player.instances().map(|id| count(world, id)).sum()).unwrap_or(0_usize) as i64
            }

            /// The living particles of all the effects in its world.
            #[func]
            fn get_world_particle_count(&self) -> i64 {
                self.with_world(|world| world.scene.particle_count()).unwrap_or(0) as i64
            }

            /// Keeps all the effects in its world to so many particles together. With 0 there is no limit.
            #[func]
            fn set_world_particle_budget(&self, particles: u32) {
                self.with_world(|world| world.scene.set_particle_budget((particles > 0).then_some(particles as usize)));
            }
        }

        impl $name {
            fn with_world<R>(&self, work: impl FnOnce(&mut World) -> R) -> Option<R> {
                server::with_realm(self.realm?, |realm| work(&mut realm.world))
            }

            /// At once, so that a script can read the defaults of its parameters.
            fn open(&mut self) {
                self.source = self.effect.as_ref().and_then(resource::source_of);
                let Self { player, source, .. } = self;
                let opened = self.realm.and_then(|key| server::with_realm(key, |realm| player.open(&mut realm.world, source.as_deref())));
                if opened == Some(true) && godot::init::is_editor_hint() {
                    self.base_mut().call_deferred("notify_property_list_changed", &[]);
                }
            }

            fn join(&mut self) {
                self.realm = self.base().get_viewport().and_then(|viewport| server::realm_of(&viewport, $is_canvas));
                let node = self.to_gd();
                let member = (node.instance_id(), node.into_dyn::<dyn Member>().upcast());
                self.realm.and_then(|key| server::with_realm(key, |realm| realm.members.insert(member.0, member.1)));
                self.open();
            }

            fn part(&mut self) {
                let id = self.base().instance_id();
                let left = self.realm.take().and_then(|key| {
                    server::with_realm(key, |realm| {
                        realm.members.remove(&id);
                        self.player.close(Some(&mut realm.world));
                    })
                });
                left.unwrap_or_else(|| self.player.close(None));
                self.leave();
            }

            fn launch(&self) -> Launch {
                Launch {
                    seed: self.use_fixed_seed.then_some(self.seed.into()),
                    is_local: self.local_coords,
                    keep: self.keep,
                    preprocess: self.preprocess,
                    ..self.own_launch()
                }
            }

            fn controls(&self) -> Controls {
                Controls {
                    speed: if self.base().can_process() { self.speed_scale } else { 0.0 },
                    density: self.amount_ratio,
                    tint: values::rgba(self.tint),
                    is_visible: self.base().is_visible_in_tree(),
                    collision_mask: self.collision_mask,
                    response: Response { mode: self.collision_mode, bounce: self.collision_bounce, friction: self.collision_friction },
                    ..self.own_controls()
                }
            }

            /// The editor shows at once what a game takes up only at the next start.
            fn follow_editor(&mut self, wishes: &Wishes) {
                self.source = self.effect.as_ref().and_then(resource::source_of);
                let settled = (wishes.launch, (wishes.placement.scale * 1000.0).round());
                self.player.wants_restart |= self.settled.replace(settled).is_some_and(|before| before != settled);
            }

            fn follow_wishes(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
                let node = self.base().instance_id();
                let wishes = Wishes { node, is_emitting: self.emitting, placement: self.placement(), controls: self.controls(), launch: self.launch() };
                if godot::init::is_editor_hint() {
                    self.follow_editor(&wishes);
                }
                if self.player.open(world, self.source.as_deref()) {
                    signals.push((node, "property_list_changed", Vec::new()));
                }
                let mut player = std::mem::take(&mut self.player);
                player.follow(world, &wishes, || self.find_skin());
                self.player = player;
            }

            fn notice_end(&mut self, world: &mut World, signals: &mut Vec<Signal>) {
                if self.player.has_just_ended(world) && self.one_shot {
                    self.emitting = false;
                    signals.push((self.base().instance_id(), "finished", Vec::new()));
                }
            }
        }

        #[godot_api]
        impl $interface for $name {
            fn on_notification(&mut self, what: $notification) {
                match what {
                    $notification::ENTER_TREE => self.join(),
                    $notification::EXIT_TREE => self.part(),
                    $notification::RESET_PHYSICS_INTERPOLATION => self.teleport(),
                    _ => {}
                }
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                self.player.get(property.to_string().strip_prefix(values::PREFIX)?)
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                property.to_string().strip_prefix(values::PREFIX).map(|name| self.player.set(name, value)).is_some()
            }

            fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
                let group = PropertyInfo::new_group("Parameters", values::PREFIX);
                [group].into_iter().chain(self.player.properties()).collect()
            }

            fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
                self.player.default_of(property.to_string().strip_prefix(values::PREFIX)?)
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                if property.property_name == "effect" {
                    property.hint_info.hint_string = "DpsScript,JSON".into();
                } else if property.property_name == "collision_mask" {
                    property.hint_info.hint = if $is_canvas { PropertyHint::LAYERS_2D_PHYSICS } else { PropertyHint::LAYERS_3D_PHYSICS };
                }
            }
        }
    };
}

use effect_node;

/// What that macro names.
mod prelude {
    pub use godot::prelude::*;
    pub use godot::register::info::{PropertyHint, PropertyInfo};

    pub(super) use super::effect_node;
    pub use crate::physics::{CollisionMode, Response};
    pub use crate::placement::Placement;
    pub use crate::player::{Player, Wishes};
    pub use crate::server::{Member, Signal};
    pub use crate::skin::Skin;
    pub use crate::world::{Controls, Launch, World};
    pub(crate) use crate::{resource, server, values};
}
