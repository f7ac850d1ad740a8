//! Particles meet Godot's bodies by rays.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dps::glam::Vec3;
use dps::{InstanceId, PhysicsHit, PhysicsSegment, Scene};
use godot::classes::{
    PhysicsRayQueryParameters2D, PhysicsRayQueryParameters3D, PhysicsServer2D, PhysicsServer3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use crate::placement::{from_canvas, ours, theirs, to_canvas};

#[derive(Clone, Copy, Default, PartialEq, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum CollisionMode {
    #[default]
    Bounce,
    Die,
}

/// What becomes of an instance's particles when they meet a body.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Response {
    pub mode: CollisionMode,
    pub bounce: f32,
    pub friction: f32,
}

/// One of Godot's spaces.
#[derive(Clone, Copy)]
pub enum Bodies {
    Spatial(Rid),
    Canvas(Rid),
}

/// Where a ray has met a body, the normal there, and that body's id.
type Meeting = (Vec3, Vec3, i64);

type Caster = Box<dyn FnMut(&PhysicsSegment) -> Option<Meeting>>;

impl Bodies {
    fn caster(self) -> Option<Caster> {
        let id_in = |found: &VarDictionary| found.get("collider_id")?.try_to().ok();
        Some(match self {
            Self::Spatial(space) => {
                let mut state = PhysicsServer3D::singleton().space_get_direct_state(space)?;
                let mut ray = PhysicsRayQueryParameters3D::new_gd();
                Box::new(move |way| {
                    ray.set_from(theirs(way.from));
                    ray.set_to(theirs(way.to));
                    ray.set_collision_mask(way.mask);
                    let found = Some(state.intersect_ray(&ray)).filter(|own| !own.is_empty())?;
                    Some((
                        ours(found.get("position")?.to()),
                        ours(found.get("normal")?.to()),
                        id_in(&found)?,
                    ))
                })
            }
            Self::Canvas(space) => {
                let mut state = PhysicsServer2D::singleton().space_get_direct_state(space)?;
                let mut ray = PhysicsRayQueryParameters2D::new_gd();
                Box::new(move |way| {
                    ray.set_from(to_canvas(way.from));
                    ray.set_to(to_canvas(way.to));
                    ray.set_collision_mask(way.mask);
                    let found = Some(state.intersect_ray(&ray)).filter(|own| !own.is_empty())?;
                    Some((
                        from_canvas(found.get("position")?.to()),
                        from_canvas(found.get("normal")?.to()),
                        id_in(&found)?,
                    ))
                })
            }
        })
    }

    /// The part of a way that its rays see.
    fn seen(self, way: Vec3) -> Vec3 {
        if matches!(self, Self::Canvas(_)) { way.with_z(0.0) } else { way }
    }
}

type Responses = FxHashMap<InstanceId, Response>;

pub struct Physics {
    bodies: Bodies,
    /// Of the instances that collide.
    responses: Arc<Mutex<Responses>>,
    is_asked: bool,
}

fn lock(responses: &Mutex<Responses>) -> MutexGuard<'_, Responses> {
    responses.lock().unwrap_or_else(PoisonError::into_inner)
}

fn answer(
    bodies: Bodies,
    responses: &Responses,
    segments: &[PhysicsSegment],
    hits: &mut Vec<PhysicsHit>,
) {
    let is_sought =
        |way: &PhysicsSegment| way.mask != 0 && bodies.seen(way.to - way.from) != Vec3::ZERO;
    let Some(mut cast) = segments.iter().any(is_sought).then(|| bodies.caster()).flatten() else {
        return;
    };
    for (segment, way) in segments.iter().enumerate().filter(|(_, way)| is_sought(way)) {
        let Some((point, normal, id)) = cast(way).filter(|(_, normal, _)| *normal != Vec3::ZERO)
        else {
            continue;
        };
        let response = responses.get(&way.instance).copied().unwrap_or_default();
        hits.push(PhysicsHit {
            segment,
            fraction: (bodies.seen(point - way.from).length()
                / bodies.seen(way.to - way.from).length())
            .min(1.0),
            normal,
            friction: response.friction.clamp(0.0, 1.0),
            resilience: response.bounce.clamp(0.0, 1000.0),
            kills: response.mode == CollisionMode::Die,
            collider: id as u64,
        });
    }
}

impl Physics {
    pub fn new(bodies: Bodies) -> Self {
        Self { bodies, responses: Arc::default(), is_asked: false }
    }

    /// With `None` it meets nothing.
    pub fn set(&self, instance: InstanceId, response: Option<Response>) {
        match response {
            Some(response) => lock(&self.responses).insert(instance, response),
            None => lock(&self.responses).remove(&instance),
        };
    }

    /// Godot is asked only while some instance collides, as asking slows them all.
    pub fn prepare(&mut self, scene: &mut Scene) {
        let mut responses = lock(&self.responses);
        responses.retain(|instance, _| scene.instance(*instance).is_some());
        let is_wanted = !responses.is_empty();
        match (std::mem::replace(&mut self.is_asked, is_wanted), is_wanted) {
            (false, true) => {
                let bodies = self.bodies;
                let responses = self.responses.clone();
                scene.set_physics(move |segments, hits| {
                    answer(bodies, &lock(&responses), segments, hits)
                });
            }
            (true, false) => scene.clear_physics(),
            _ => {}
        }
    }
}
