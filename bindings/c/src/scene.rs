//! Scenes, and what their handles stand for.

use std::collections::{BTreeMap, VecDeque};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError, Weak};
use std::time::Duration;

use engine::frame::{DrawList, Frame, Stage, Texture};
use engine::{EffectId, Emitted, Handle, Message, Options, Scene, Script};

use crate::arguments::output;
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

/// The oldest go when more are unread.
const MOST_MESSAGES: usize = 4096;

pub struct State {
    pub scene: Scene,
    pub files: Arc<Files>,
    pub effects: BTreeMap<DpsEffect, (EffectId, Script)>,
    pub objects: BTreeMap<DpsObject, Handle>,
    pub messages: Arc<Mutex<VecDeque<Message>>>,
    pub events: VecDeque<Emitted>,
    pub stage: Stage,
    pub frame: Frame,
    pub list: DrawList,
    /// Each texture's rows for C, straight and premultiplied, by its id.
    pub pixels: BTreeMap<u64, (Weak<Texture>, [Vec<u8>; 2])>,
    /// For the last event, parameter and draw list.
    pub loans: [Loans; 3],
}

impl State {
    pub fn effect(&self, effect: DpsEffect) -> Result<EffectId> {
        self.effects.get(&effect).map(|(id, _)| *id).ok_or_else(|| Failure::stale("effect", effect))
    }

    pub fn begin_frame(&mut self, width: u32, height: u32) {
        self.scene.set_viewport(width, height);
        self.frame.clear();
        self.frame.stage = self.stage;
    }
}

/// A handle that nothing has had. They start far above those of instances.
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
            objects: Default::default(),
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

/// Births thin evenly as the scene nears so many particles. With 0 there is no budget.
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
