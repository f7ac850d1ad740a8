//! The game's own physics, and the impacts that it hears of.

use std::ffi::c_void;
use std::mem::{MaybeUninit, offset_of};

use engine::{Impact, PhysicsHit, PhysicsSegment};

use crate::arguments::{DpsVector, output_array};
use crate::level::DpsSurface;
use crate::scene::{DpsInstance, DpsScene, with_scene};
use crate::status::DpsStatus;

/// The straight way of one particle, in the world.
#[repr(C)]
pub struct DpsSegment {
    pub from: DpsVector,
    pub to: DpsVector,
    /// Its instance's, for you to choose colliders by.
    pub mask: u32,
    pub instance: DpsInstance,
}

const _: () = assert!(
    size_of::<DpsSegment>() == size_of::<PhysicsSegment>()
        && offset_of!(DpsSegment, mask) == offset_of!(PhysicsSegment, mask)
        && offset_of!(DpsSegment, instance) == offset_of!(PhysicsSegment, instance)
);

/// The first thing that a segment meets.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct DpsHit {
    pub is_hit: bool,
    /// How far along the segment, from 0 to 1.
    pub fraction: f32,
    /// It may have any length above 0, and face either way.
    pub normal: DpsVector,
    pub surface: DpsSurface,
    /// Your own id of the collider. Unless it is 0, an impact on it comes from dps_take_impacts.
    pub collider: u64,
}

/// Fills in `hits[i]` for each `segments[i]` that meets something. The hits start as zeros.
pub type DpsPhysics = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        segments: *const DpsSegment,
        count: usize,
        hits: *mut DpsHit,
    ),
>;

/// Lets your own physics answer collisions, from within dps_advance and dps_tick. Null takes it away. If
/// a hit makes no sense its particle flies on, and that call fails once it has finished its work.
#[unsafe(no_mangle)]
pub extern "C" fn dps_set_physics(
    scene: DpsScene,
    physics: DpsPhysics,
    user: *mut c_void,
) -> DpsStatus {
    with_scene(scene, |state| {
        let Some(physics) = physics else {
            state.scene.clear_physics();
            return Ok(());
        };
        let user = user as usize;
        let mut answers = Vec::new();
        state.scene.set_physics(move |segments, hits| {
            answers.clear();
            answers.resize(segments.len(), DpsHit::default());
            // SAFETY: both arrays have that length, and the two types of segment are alike.
            unsafe {
                physics(
                    user as *mut c_void,
                    segments.as_ptr().cast(),
                    segments.len(),
                    answers.as_mut_ptr(),
                )
            };
            for (segment, answer) in answers.iter().enumerate().filter(|(_, own)| own.is_hit) {
                let DpsHit { fraction, normal, surface, collider, .. } = *answer;
                let DpsSurface { friction, resilience, kills } = surface;
                hits.push(PhysicsHit {
                    segment,
                    fraction,
                    normal: normal.into(),
                    friction,
                    resilience,
                    kills,
                    collider,
                });
            }
        });
        Ok(())
    })
}

/// A particle has struck a collider that has an id. Resting and sliding do not count.
#[repr(C)]
pub struct DpsImpact {
    pub instance: DpsInstance,
    pub collider: u64,
    /// In the world.
    pub position: DpsVector,
    /// It faces the particle.
    pub normal: DpsVector,
    /// Of the approach along the normal.
    pub speed: f32,
}

/// Takes the impacts since the last call, oldest first. They are valid until the next call of this for the scene.
#[unsafe(no_mangle)]
pub extern "C" fn dps_take_impacts(
    scene: DpsScene,
    impacts: Option<&mut MaybeUninit<*const DpsImpact>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> DpsStatus {
    let lend = |Impact { instance, collider, position, normal, speed, .. }| DpsImpact {
        instance: instance.to_bits(),
        collider,
        position: position.into(),
        normal: normal.into(),
        speed,
    };
    with_scene(scene, |state| {
        output_array("impacts", impacts, count, || {
            state.loans.impacts.clear();
            Ok(state
                .loans
                .impacts
                .array(state.scene.take_impacts().into_iter().map(lend).collect()))
        })
    })
}
