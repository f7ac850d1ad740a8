//! Starting an instance from a copy of its effect's `Prewarm`, where any seed will do.

use std::rc::Rc;

use super::controls::Controls;
use super::library::{Warm, WarmStart};
use super::rehearsal::Rehearsal;
use super::roster::{LiveInstance, Store, StoreKind, Stores};
use super::spawn::kind_of;
use super::turn::Troupe;
use crate::api::Context;
use crate::geometry::pose::Pose;
use crate::lua::runtime::schedule::Topic;

/// Gives an instance a copy of a warm context's row, with its own seed from there on. The row that
/// it had is still there.
fn take_row(
    stores: &mut Stores,
    instance: &mut LiveInstance,
    (warm, kind): (&Context, StoreKind),
    density: f64,
) {
    let (store, row) = match warm.is_private() {
        true => (stores.add(Store::new(warm.duplicate(), kind)), 0),
        false => stores.join(warm, kind),
    };
    let index = stores[instance.store].instances[instance.row];
    stores[store].seat(row, index);
    instance.store = store;
    instance.row = row;

    let context = &mut stores[store].context;
    context.select(row);
    context.reseed(instance.controls.seed);
    instance.controls.start(context, row, density);
    instance.controls.skipped -= instance.prewarm;
}

impl Troupe<'_> {
    /// Whether an instance that is about to run its `Prewarm` would come out of it like any other,
    /// but for its seed.
    pub fn can_start_warm(&mut self, index: usize) -> bool {
        let density = self.roster.density;
        let has_surroundings =
            self.roster.surroundings.iter().any(|outer| !outer.environment.is_empty());
        let (instance, context) = self.roster.get(index);
        let Controls { is_seeded, is_stopped, is_touched, track, skipped, skinned, .. } =
            &instance.controls;
        let is_pristine =
            context.ticks() == 0 && !is_touched && !instance.state.has_handlers(&Topic::Start);
        let is_plain = !(*is_seeded || *is_stopped || has_surroundings)
            && instance.controls.density(density) == 1.0
            && skinned.is_empty()
            && context.changed_inputs(instance.row).is_empty();
        is_pristine
            && is_plain
            && *skipped >= instance.prewarm
            && track.ends.iter().all(|pose| track.within(pose) == Pose::IDENTITY)
    }

    /// Puts a pooled instance where its effect's [`Warm`] copy is, if there is one.
    pub fn start_warm(&mut self, index: usize) {
        let instance = self.roster.slots[index].as_mut().expect("the caller checked the handle");
        let effect = self.library.of(&instance.effect);
        let (Warm::Ready(ready), Some(program)) = (&effect.warm, &effect.program) else {
            return;
        };
        let WarmStart { context: warm, state } = &**ready;
        let stores = &mut self.roster.stores;
        let (old_store, old_row) = (instance.store, instance.row);
        let kind = kind_of(effect, &instance.controls);
        take_row(stores, instance, (warm, kind), self.roster.density);
        stores.vacate(old_store, old_row);

        let mods = &program.interpreter.host.mods;
        instance.state = Rc::new(state.reseeded(mods, instance.controls.seed));
        instance.review(&stores[instance.store].context, true);
        self.roster.admit(index);
    }

    /// Puts an unpooled instance where its effect's [`Rehearsal`] ended, if that began as it does.
    pub fn start_rehearsed(&mut self, index: usize, understudy: Box<Context>) {
        let instance = self.roster.slots[index].as_mut().expect("the caller checked the handle");
        let ticks = instance.prewarm;
        if instance.wakes_at <= ticks {
            return;
        }
        let effect = self.library.of(&instance.effect);
        let rehearse = || Rehearsal::run(understudy.duplicate(), ticks);
        let rehearsal = effect.rehearsal.get_or_insert_with(rehearse);
        let Some(warm) = rehearsal.outcome_for(&understudy, ticks) else { return };

        let stores = &mut self.roster.stores;
        let (old_store, old_row) = (instance.store, instance.row);
        let kind = stores[old_store].kind;
        take_row(stores, instance, (warm, kind), self.roster.density);
        stores[instance.store].context.take_belongings(&understudy);
        stores.vacate(old_store, old_row);
        self.roster.admit(index);
    }
}
