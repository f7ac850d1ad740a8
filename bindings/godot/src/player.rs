//! Keeps a node's instances as its properties say.

use std::collections::{BTreeMap, BTreeSet};

use dps::{Datum, InstanceId, InstanceMut, ParamInfo, ScriptError};
use godot::obj::InstanceId as NodeId;
use godot::prelude::{Variant, godot_warn};
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use crate::library::Shared;
use crate::placement::Placement;
use crate::skin::Skin;
use crate::world::{Controls, Launch, World};
use crate::{console, values};

/// What a node wants in this frame.
pub struct Wishes {
    pub node: NodeId,
    pub is_emitting: bool,
    pub placement: Placement,
    pub controls: Controls,
    pub launch: Launch,
}

/// A script with its defaults, and what it declares.
struct Opened {
    script: Shared,
    /// The one that `declared` is from.
    version: Option<u64>,
}

#[derive(Default)]
pub struct Player {
    /// The parameters and inputs that have been set. They outlast a script that does not load.
    values: BTreeMap<String, Variant>,
    changed: BTreeSet<String>,
    declared: Vec<ParamInfo>,
    opened: Option<Opened>,
    /// That script with this node's parameters.
    tuned: Option<Shared>,
    /// The one that emits, and those that have been stopped.
    current: Option<InstanceId>,
    fading: Vec<InstanceId>,
    /// What they have been told.
    controls: Option<Controls>,
    placement: Option<Placement>,
    /// It stays out until its script, its values or a call gives it another try.
    has_failed: bool,
    pub skin: Option<Skin>,
    pub wants_restart: bool,
    pub wants_teleport: bool,
    pub events: Vec<(String, Vec<Datum>)>,
}

impl Player {
    pub fn get(&self, name: &str) -> Option<Variant> {
        self.values.get(name).cloned().or_else(|| self.default_of(name))
    }

    pub fn default_of(&self, name: &str) -> Option<Variant> {
        self.declared.iter().find(|own| own.name == name).map(values::default_of)
    }

    pub fn set(&mut self, name: &str, value: Variant) {
        if self.get(name).as_ref() == Some(&value) {
            return;
        }
        self.changed.insert(name.into());
        match value.is_nil() || self.default_of(name).as_ref() == Some(&value) {
            true => self.values.remove(name),
            false => self.values.insert(name.into(), value),
        };
    }

    /// Only what differs from the script's default is stored, so that a scene follows a new default.
    pub fn properties(&self) -> Vec<PropertyInfo> {
        let shown = self.declared.iter().map(|param| {
            let is_set = self.values.contains_key(&param.name);
            let usage =
                if is_set { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR };
            PropertyInfo { usage, ..values::property_of(param) }
        });
        let undeclared = self.values.iter().filter(|(name, _)| self.default_of(name).is_none());
        let stored = undeclared.map(|(name, value)| PropertyInfo {
            usage: PropertyUsageFlags::STORAGE,
            ..values::property(name, value)
        });
        shown.chain(stored).collect()
    }

    pub fn instances(&self) -> impl Iterator<Item = InstanceId> {
        self.fading.iter().copied().chain(self.current)
    }

    pub fn script(&self) -> Option<&Shared> {
        self.opened.as_ref().map(|own| &own.script)
    }

    /// Takes its particles away.
    pub fn clear(&mut self, world: &mut World) {
        self.instances()
            .for_each(|id| world.scene.instance(id).into_iter().for_each(InstanceMut::remove));
        self.current = None;
        self.fading.clear();
        self.has_failed = false;
    }

    pub fn close(&mut self, world: Option<&mut World>) {
        world.into_iter().for_each(|world| self.clear(world));
        let Self { values, declared, .. } = std::mem::take(self);
        *self = Self { values, declared, ..Self::default() };
    }

    /// Takes up another script, or a new version of its own, and tells whether it has.
    pub fn open(&mut self, world: &mut World, source: Option<&str>) -> bool {
        if self.script().map(|own| own.borrow()).as_ref().map(|own| &*own.source) != source {
            self.clear(world);
            self.declared.clear();
            let script =
                source.map(|source| world.library.load(&mut world.scene, source, Vec::new()));
            self.opened = script.map(|script| Opened { script, version: None });
            if self.opened.is_none() {
                self.tuned = None;
                return true;
            }
        }
        let Some(Opened { script, version }) = &mut self.opened else { return false };
        let loaded = script.borrow();
        if version.replace(loaded.version) == Some(loaded.version) {
            return false;
        }
        self.declared = loaded.effect.map(|effect| world.scene.params(effect)).unwrap_or_default();
        self.has_failed = false;
        true
    }

    /// The values that have been set for what the script declares.
    fn given(&self, are_inputs: bool) -> impl Iterator<Item = (&str, &Variant)> {
        let declared = self.declared.iter().filter(move |own| own.is_input == are_inputs);
        declared.filter_map(|own| Some((&*own.name, self.values.get(&own.name)?)))
    }

    /// Gives a new instance, and the script that it is of.
    pub fn start(
        &self,
        world: &mut World,
        node: NodeId,
        placement: Placement,
        launch: Launch,
    ) -> Option<(InstanceId, Shared)> {
        let source = self.script()?.borrow().source.clone();
        let params = self.given(false).map(|(name, value)| (name.into(), values::datum(value)));
        let script = world.library.load(&mut world.scene, &source, params.collect());
        let inputs: Vec<_> =
            self.given(true).map(|(name, value)| (name, values::datum(value).to_input())).collect();
        let id = world.play(&script, placement, launch, &inputs)?;
        world.listeners.insert(id, node);
        Some((id, script))
    }

    fn report(&self, result: Result<(), impl Into<ScriptError>>) {
        if let (Err(error), Some(script)) = (result, self.script()) {
            console::report(&script.borrow().source, &error.into());
        }
    }

    /// `find_skin` is called for each instance that starts.
    pub fn follow(
        &mut self,
        world: &mut World,
        wishes: &Wishes,
        find_skin: impl FnOnce() -> Option<Skin>,
    ) {
        if std::mem::take(&mut self.wants_restart) {
            self.clear(world);
        }
        if let Some(id) = self.current.take_if(|_| !wishes.is_emitting) {
            world.scene.instance(id).into_iter().for_each(|mut own| own.stop());
            self.fading.push(id);
        }
        self.has_failed &= wishes.is_emitting && self.changed.is_empty();
        self.pass_on_values(world);
        self.steer(world, wishes);
        let is_due = wishes.is_emitting && self.current.is_none() && !self.has_failed;
        if is_due && self.opened.is_some() && wishes.placement.is_sound() {
            (self.current, self.tuned) =
                self.start(world, wishes.node, wishes.placement, wishes.launch).unzip();
            self.has_failed = self.current.is_none();
            if let Some(id) = self.current {
                self.report(world.control(id, wishes.controls));
                self.skin = find_skin();
                self.with_skin(world, Skin::attach);
            }
        } else {
            self.with_skin(world, Skin::pose);
        }
        for (name, data) in std::mem::take(&mut self.events) {
            let instance = self.current.and_then(|id| world.scene.instance(id));
            self.report(instance.map_or(Ok(()), |mut own| own.send(&name, &data)));
        }
    }

    fn with_skin(
        &mut self,
        world: &mut World,
        work: fn(&mut Skin, &mut InstanceMut) -> dps::Result<()>,
    ) {
        let Some(skin) = &mut self.skin else { return };
        let Some(mut instance) = self.current.and_then(|id| world.scene.instance(id)) else {
            return;
        };
        if let Err(error) = work(skin, &mut instance) {
            self.skin = None;
            self.report(Err(error));
        }
    }

    fn pass_on_values(&mut self, world: &mut World) {
        for name in std::mem::take(&mut self.changed) {
            let Some((param, value)) =
                self.declared.iter().find(|own| own.name == name).zip(self.get(&name))
            else {
                if let Some(script) =
                    self.script().map(|own| own.borrow()).filter(|own| own.effect.is_some())
                {
                    godot_warn!("{} has no parameter or input named {name:?}", script.source);
                }
                continue;
            };
            let Some(mut instance) = self.current.and_then(|id| world.scene.instance(id)) else {
                continue;
            };
            match param.is_input {
                true => self.report(instance.set_input(&name, values::datum(&value).to_input())),
                false => self.report(instance.set_param(&name, &values::datum(&value))),
            }
        }
    }

    fn steer(&mut self, world: &mut World, Wishes { controls, placement, .. }: &Wishes) {
        if self.controls.replace(*controls) != Some(*controls) {
            self.instances().for_each(|id| self.report(world.control(id, *controls)));
        }
        let jumps = std::mem::take(&mut self.wants_teleport);
        if !placement.is_sound() || self.placement.replace(*placement) == Some(*placement) {
            return;
        }
        for id in self.instances() {
            let Some(mut instance) = world.scene.instance(id) else { continue };
            self.report(match jumps {
                true => instance.teleport(placement.position, placement.rotation),
                false => instance
                    .move_to(placement.position)
                    .and_then(|()| instance.turn_to(placement.rotation)),
            });
        }
    }

    /// Tells whether its last instance has just ended.
    pub fn has_just_ended(&mut self, world: &mut World) -> bool {
        let was_playing = self.instances().next().is_some();
        self.fading.retain(|id| world.scene.instance(*id).is_some());
        if let Some(id) = self.current.take_if(|id| world.scene.instance(*id).is_none()) {
            self.has_failed = world.scene.has_failed(id);
            return true;
        }
        was_playing && self.instances().next().is_none()
    }
}
