//! Runs all the worlds, from one hidden node that is processed after every other.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use dps::InstanceId;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{DisplayServer, Engine, Os, ProjectSettings, Viewport};
use godot::obj::InstanceId as NodeId;
use godot::prelude::*;

use crate::draw::{Assets, Destination, Painter, Sight, Sun};
use crate::physics::Bodies;
use crate::placement::{Placement, theirs, to_canvas};
use crate::world::{Controls, Launch, World};
use crate::{console, resource, values};

/// How often saves are looked for, and unused scripts let go.
const UPKEEP: Duration = Duration::from_millis(300);

/// What a node says in one frame. It is emitted once nothing is borrowed, as a listener may do anything.
pub type Signal = (NodeId, &'static str, Vec<Variant>);

/// A node that plays an effect.
pub trait Member {
    /// Before time passes.
    fn follow(&mut self, world: &mut World, signals: &mut Vec<Signal>);
    /// After that, if one of its instances has ended.
    fn settle(&mut self, world: &mut World, signals: &mut Vec<Signal>);
    /// After each step of the physics.
    fn note_step(&mut self) {}
    /// For one that draws itself.
    fn draw(&mut self, _world: &mut World, _assets: &mut Assets, _sight: &Sight) {}
}

/// One of Godot's worlds, and all that we have in it.
pub struct Realm {
    pub world: World,
    pub members: BTreeMap<NodeId, DynGd<Node, dyn Member>>,
    /// The one whose camera things are sorted for.
    viewport: NodeId,
    /// Its scenario or its canvas.
    root: Rid,
    /// One for each group.
    painters: Vec<Painter>,
    sun: Sun,
}

#[derive(Default)]
struct Realms {
    /// By the `World3D` or the `World2D`.
    all: BTreeMap<NodeId, Realm>,
    assets: Assets,
}

thread_local! {
    /// It is there while the server is.
    static REALMS: RefCell<Option<Realms>> = RefCell::default();
}

fn main_viewport() -> Option<Gd<Viewport>> {
    Some(Engine::singleton().get_main_loop()?.try_cast::<SceneTree>().ok()?.get_root()?.upcast())
}

/// `None` if there is no such realm, or on another thread.
pub fn with_realm<R>(key: NodeId, work: impl FnOnce(&mut Realm) -> R) -> Option<R> {
    REALMS.with(|realms| Some(work(realms.try_borrow_mut().ok()?.as_mut()?.all.get_mut(&key)?)))
}

/// Makes a viewport's realm if it has none, and gives its key.
pub fn realm_of(viewport: &Gd<Viewport>, is_canvas: bool) -> Option<NodeId> {
    let (key, root, bodies) = if is_canvas {
        let world = viewport.find_world_2d()?;
        (world.instance_id(), world.get_canvas(), Bodies::Canvas(world.get_space()))
    } else {
        let world = viewport.find_world_3d()?;
        (world.instance_id(), world.get_scenario(), Bodies::Spatial(world.get_space()))
    };
    REALMS.with(|realms| {
        let mut realms = realms.try_borrow_mut().ok()?;
        if realms.is_none() {
            let arguments = [
                DpsServer::new_alloc().to_variant(),
                false.to_variant(),
                InternalMode::BACK.to_variant(),
            ];
            main_viewport()?.call_deferred("add_child", &arguments);
        }
        if let std::collections::btree_map::Entry::Vacant(entry) =
            realms.get_or_insert_default().all.entry(key)
        {
            let world =
                World::new(bodies).inspect_err(|error| console::report("dps", error)).ok()?;
            let viewport = viewport.instance_id();
            entry.insert(Realm {
                world,
                members: BTreeMap::new(),
                viewport,
                root,
                painters: Vec::new(),
                sun: Sun::default(),
            });
        }
        Some(key)
    })
}

/// In the main viewport's world.
pub fn play_once(effect: &Variant, placement: Placement, is_canvas: bool) {
    let Some(source) = resource::source_in(effect) else {
        return godot_error!(
            "play_once takes an effect's resource, its path, or the name of a bundled effect"
        );
    };
    let Some(key) = main_viewport().and_then(|viewport| realm_of(&viewport, is_canvas)) else {
        return;
    };
    with_realm(key, |Realm { world, .. }| {
        let script = world.library.load(&mut world.scene, &source, Vec::new());
        if let Some(instance) = world.play(&script, placement, Launch::default(), &[]) {
            world.release(instance, script, Controls::default());
        }
    });
}

impl Realm {
    fn advance(&mut self, seconds: f64, is_paused: bool, signals: &mut Vec<Signal>) {
        let Self { world, members, .. } = self;
        members.values_mut().for_each(|member| member.dyn_bind_mut().follow(world, signals));
        world.advance(seconds, is_paused);
        let listener =
            |world: &World, instance: InstanceId| world.listeners.get(&instance).copied();
        for event in world.scene.take_events() {
            let Some(node) = event.instance.and_then(|own| listener(world, own)) else { continue };
            let data: VarArray = event.data.iter().map(values::variant).collect();
            signals.push((node, "emitted", vec![event.name.to_variant(), data.to_variant()]));
        }
        for impact in world.scene.take_impacts() {
            let Some(node) = listener(world, impact.instance) else { continue };
            let body = NodeId::try_from_i64(impact.collider as i64)
                .and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
            let vector = |own| {
                if world.is_canvas { to_canvas(own).to_variant() } else { theirs(own).to_variant() }
            };
            signals.push((
                node,
                "hit",
                vec![
                    body.to_variant(),
                    vector(impact.position),
                    vector(impact.normal),
                    impact.speed.to_variant(),
                ],
            ));
        }
        for node in world.forget_ended() {
            members
                .get_mut(&node)
                .into_iter()
                .for_each(|own| own.dyn_bind_mut().settle(world, signals));
        }
    }

    fn viewport(&mut self) -> Option<Gd<Viewport>> {
        let known = Gd::<Viewport>::try_from_instance_id(self.viewport).ok();
        let viewport = known.or_else(|| self.members.values().next()?.get_viewport())?;
        self.viewport = viewport.instance_id();
        Some(viewport)
    }

    fn draw(&mut self, assets: &mut Assets) {
        let viewport = self.viewport();
        let Self { world, members, painters, sun, root, .. } = self;
        let sight =
            if world.is_canvas { Sight::of_canvas(viewport) } else { Sight::of_camera(viewport) };
        world.scene.set_viewport(sight.size[0], sight.size[1]);
        _ = world.scene.set_viewer((!world.is_canvas).then_some(sight.eye));
        painters.resize_with(world.groups.len(), Painter::default);
        for (group, (painter, layers)) in painters.iter_mut().zip(&world.groups).enumerate() {
            // On a canvas, a group with no layers is that of the nodes.
            if world.is_canvas && *layers == 0 {
                continue;
            }
            painter.frame.clear();
            painter.record(&mut world.scene, &sight, 1 << group);
            let destination = match world.is_canvas {
                true => Destination::Canvas { parent: *root, canvas: *root },
                false => {
                    sun.shine_on(&mut painter.frame, *root);
                    Destination::Spatial { scenario: *root, layers: *layers }
                }
            };
            painter.paint(assets, &sight, destination);
        }
        if world.is_canvas {
            members
                .values_mut()
                .for_each(|member| member.dyn_bind_mut().draw(world, assets, &sight));
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Node)]
struct DpsServer {
    last_upkeep: Option<Instant>,
    is_headless: bool,
    /// Whether physics has a thread of its own, for 3D and for 2D. It can then be asked only in its own steps.
    has_physics_thread: [bool; 2],
    base: Base<Node>,
}

impl DpsServer {
    /// Lets time pass in the realms that take it at such a moment.
    fn advance(&self, seconds: f64, is_physics_step: bool) {
        let is_paused = self.base().get_tree().is_paused();
        let mut signals = Vec::new();
        REALMS.with_borrow_mut(|realms| {
            for realm in realms.iter_mut().flat_map(|realms| realms.all.values_mut()) {
                if is_physics_step && realm.world.is_canvas {
                    realm.members.values_mut().for_each(|member| member.dyn_bind_mut().note_step());
                }
                if self.has_physics_thread[usize::from(realm.world.is_canvas)] == is_physics_step {
                    realm.advance(seconds, is_paused, &mut signals);
                }
            }
        });
        for (node, name, arguments) in signals {
            if let Ok(mut node) = Gd::<Object>::try_from_instance_id(node) {
                node.emit_signal(name, &arguments);
            }
        }
    }

    fn keep_up(&mut self, realms: &mut Realms) {
        realms.all.retain(|key, _| key.lookup_validity());
        if self.last_upkeep.is_some_and(|last| last.elapsed() < UPKEEP) {
            return;
        }
        self.last_upkeep = Some(Instant::now());
        realms.all.retain(|_, Realm { world, members, .. }| {
            if Os::singleton().has_feature("editor") {
                world.library.take_up_saves(&mut world.scene);
            }
            world.library.forget_unused(&mut world.scene);
            !members.is_empty() || !world.library.is_empty()
        });
    }
}

#[godot_api]
impl INode for DpsServer {
    fn ready(&mut self) {
        let has_thread = |kind: &str| {
            let setting = format!("physics/{kind}/run_on_separate_thread");
            ProjectSettings::singleton().get_setting(&setting).booleanize()
                && !Engine::singleton().is_editor_hint()
        };
        self.has_physics_thread = ["3d", "2d"].map(has_thread);
        self.is_headless = DisplayServer::singleton().get_name() == "headless";
        let mut node = self.base_mut();
        node.set_process_mode(ProcessMode::ALWAYS);
        node.set_process_priority(i32::MAX);
        node.set_physics_process_priority(i32::MAX);
    }

    fn physics_process(&mut self, seconds: f64) {
        self.advance(seconds, true);
    }

    fn process(&mut self, seconds: f64) {
        self.advance(seconds, false);
        REALMS.with_borrow_mut(|realms| {
            let Some(realms) = realms else { return };
            self.keep_up(realms);
            for realm in realms.all.values_mut() {
                if !self.is_headless {
                    realm.draw(&mut realms.assets);
                }
                realm.world.flush_messages();
            }
            realms.assets.age();
        });
    }

    fn exit_tree(&mut self) {
        REALMS.take();
    }
}
