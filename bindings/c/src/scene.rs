//! Scenes, and what their handles stand for.

use std::collections::{BTreeMap, VecDeque};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::time::Duration;

use engine::frame::{DrawList, Frame, Stage, Texture, View};
use engine::glam::Vec3;
use engine::{
    EffectId, Emitted, Handle, Message, Options, ParticleSlices, SavedScene, Scene, Script,
};

use crate::arguments::{DpsVector, DpsView, output, required};
use crate::files::Files;
use crate::status::{DpsStatus, Failure, Result, guard};
use crate::values::Loans;

/// Any number of instances of any effects.
pub type DpsScene = u64;
/// A script that a scene has loaded.
pub type DpsEffect = u64;
/// One playing of an effect.
pub type DpsInstance = u64;
/// A collider or a force.
pub type DpsObject = u64;
/// A scene at one moment, in memory.
pub type DpsSaved = u64;

/// An object's handle is the engine's plus this, so that it holds for a loaded scene too.
const FIRST_OBJECT: u64 = 1 << 47;

pub fn object_of(handle: Handle) -> DpsObject {
    FIRST_OBJECT + handle.to_bits()
}

/// The oldest go when more are unread.
const MOST_MESSAGES: usize = 4096;

/// What C has last been given of each kind.
#[derive(Default)]
pub struct Lent {
    pub event: Loans,
    pub params: Loans,
    pub list: Loans,
    pub impacts: Loans,
    pub lights: Loans,
}

pub struct State {
    pub scene: Scene,
    pub files: Arc<Files>,
    pub effects: BTreeMap<DpsEffect, (EffectId, Script)>,
    pub saved: BTreeMap<DpsSaved, SavedScene>,
    /// The last that were given out.
    pub bytes: Vec<u8>,
    pub slices: ParticleSlices,
    pub messages: Arc<Mutex<VecDeque<Message>>>,
    pub events: VecDeque<Emitted>,
    pub stage: Stage,
    pub groups: u32,
    /// The place and the layer of each.
    pub markers: Vec<(Vec3, i32)>,
    pub frame: Frame,
    pub list: DrawList,
    /// Each texture's rows for C, straight and premultiplied, by its id.
    pub pixels: BTreeMap<u64, (Weak<Texture>, [Vec<u8>; 2])>,
    pub loans: Lent,
}

impl State {
    pub fn effect(&self, effect: DpsEffect) -> Result<EffectId> {
        self.effects.get(&effect).map(|(id, _)| *id).ok_or_else(|| Failure::stale("effect", effect))
    }

    pub fn object(&self, object: DpsObject) -> Result<Handle> {
        let handle = object.checked_sub(FIRST_OBJECT).map(Handle::from_bits);
        handle
            .filter(|handle| self.scene.contains(*handle))
            .ok_or_else(|| Failure::stale("object", object))
    }

    /// Has its frame hold what a view sees.
    pub fn record(&mut self, view: Option<&DpsView>) -> Result<(View, u32)> {
        let given = required("view", view)?;
        let view = given.read()?;
        self.scene.set_viewport(given.width, given.height);
        self.frame.clear();
        self.frame.stage = self.stage;
        self.scene.record_groups(&mut self.frame, Some(&view), self.groups)?;
        for &(position, layer) in &self.markers {
            self.frame.add_marker(position, layer);
        }
        Ok((view, given.height))
    }
}

/// A handle that nothing has had. They start above those of instances and objects.
pub fn new_handle() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1 << 48);
    NEXT.fetch_add(1, Relaxed)
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

static SCENES: Mutex<BTreeMap<DpsScene, Arc<Mutex<State>>>> = Mutex::new(BTreeMap::new());

pub fn with_scene(scene: DpsScene, work: impl FnOnce(&mut State) -> Result) -> DpsStatus {
    guard(|| {
        let state =
            lock(&SCENES).get(&scene).cloned().ok_or_else(|| Failure::stale("scene", scene))?;
        match &mut state.try_lock() {
            Ok(state) => work(state),
            Err(TryLockError::WouldBlock) => {
                Err(Failure(DpsStatus::DpsBusy, "the scene is in another call".into()))
            }
            Err(TryLockError::Poisoned(_)) => Err(Failure(
                DpsStatus::DpsInternalError,
                "the scene has had an internal error".into(),
            )),
        }
    })
}

/// The time limit is in seconds, for one script's load, tick or frame; the memory limit is in bytes, for the whole scene.
/// With 0 they are 5 s and 2 GiB. The first scene starts one thread, which keeps the time limit. All else runs in your calls.
#[unsafe(no_mangle)]
pub extern "C" fn dps_scene_new(
    seed: u64,
    time_limit: f64,
    memory_limit: usize,
    scene: Option<&mut MaybeUninit<DpsScene>>,
) -> DpsStatus {
    let create = || {
        let mut options = Options::default();
        let messages = Arc::<Mutex<VecDeque<_>>>::default();
        let limit = Duration::try_from_secs_f64(time_limit).map_err(|_| {
            Failure::invalid(format!("time_limit: {time_limit} is no length of time"))
        })?;
        options.seed = seed;
        options.time_limit = if limit.is_zero() { options.time_limit } else { Some(limit) };
        options.memory_limit = if memory_limit == 0 { options.memory_limit } else { memory_limit };
        let queue = messages.clone();
        options.on_message = Arc::new(move |mut message| {
            // The queue is outside the memory limit.
            if let Message::Print(line) = &mut message {
                line.truncate(1 << 14);
                line.shrink_to_fit();
            }
            let mut queue = lock(&queue);
            queue.push_back(message);
            if queue.len() > MOST_MESSAGES {
                queue.pop_front();
            }
        });
        let state = State {
            scene: Scene::new(options)?,
            messages,
            files: Default::default(),
            effects: Default::default(),
            saved: Default::default(),
            bytes: Default::default(),
            slices: Default::default(),
            groups: u32::MAX,
            markers: Default::default(),
            events: Default::default(),
            stage: Default::default(),
            frame: Default::default(),
            list: Default::default(),
            pixels: Default::default(),
            loans: Default::default(),
        };
        let handle = new_handle();
        lock(&SCENES).insert(handle, Arc::new(state.into()));
        Ok(handle)
    };
    guard(|| output("scene", scene, create))
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_scene_free(scene: DpsScene) -> DpsStatus {
    with_scene(scene, |_| {
        lock(&SCENES).remove(&scene);
        Ok(())
    })
}

/// Lets time pass, by running the ticks of 1/60 s that fall due, but no more than four.
#[unsafe(no_mangle)]
pub extern "C" fn dps_advance(scene: DpsScene, seconds: f64) -> DpsStatus {
    with_scene(scene, |state| Ok(state.scene.advance(seconds)?))
}

/// Runs exactly one tick.
#[unsafe(no_mangle)]
pub extern "C" fn dps_tick(scene: DpsScene) -> DpsStatus {
    with_scene(scene, |state| Ok(state.scene.tick()?))
}

/// The scene never has more particles than this. Births thin as it nears that, first in instances of
/// lower priority. With 0 there is no budget.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_particle_budget(scene: DpsScene, particles: usize) -> DpsStatus {
    with_scene(scene, |state| {
        state.scene.set_particle_budget((particles > 0).then_some(particles));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_particle_count(
    scene: DpsScene,
    count: Option<&mut MaybeUninit<usize>>,
) -> DpsStatus {
    with_scene(scene, |state| output("count", count, || Ok(state.scene.particle_count())))
}

/// Instances whose scripts call dps.Detail thin with their distance from here. With null, none does.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_viewer(scene: DpsScene, position: Option<&DpsVector>) -> DpsStatus {
    with_scene(scene, |state| Ok(state.scene.set_viewer(position.map(|own| (*own).into()))?))
}

/// Makes a point of the world its new origin, with no jump in any particle, trail or frame.
#[unsafe(no_mangle)]
pub extern "C" fn dps_shift_origin(scene: DpsScene, origin: DpsVector) -> DpsStatus {
    with_scene(scene, |state| Ok(state.scene.shift_origin(origin.into())?))
}
