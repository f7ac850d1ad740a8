//! Memory and work follow the job, and what is held is counted.

use std::sync::Arc;

use dps_common::budget::{Budget, MIB};
use glam::Vec3;

use crate::api::Context;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::Value;
use crate::geometry::Sphere;
use crate::sim::event::Callback;
use crate::sim::force::builtin::Restore;
use crate::sim::object::Action;
use crate::sim::world::SetKind;

const BALL: Sphere = Sphere { center: Vec3::ZERO, inner: 0.0, outer: 1.0 };
const TRICKLE: Action = Action::Source { rate: 0.1, speed: 0.0, speed_dev: 0.0 };

/// `count` systems, and an object set of `count` balls.
fn systems_and_balls(
    dps: &mut Context,
    count: usize,
    action: Action,
) -> Result<(Vec<Handle>, Handle)> {
    let os = dps.gen_set(SetKind::Objects)?;
    dps.open(SetKind::Objects, os)?;
    (0..count).try_for_each(|_| dps.new_object(BALL, action).map(drop))?;
    dps.end(SetKind::Objects)?;
    Ok((dps.gen_sets(SetKind::Particles, count)?, os))
}

fn iterate(dps: &mut Context, ps: Handle, fs: Option<Handle>, os: Option<Handle>) -> Result<()> {
    dps.iterate_particles(ps, fs, os, |_, _| Ok(()))
}

#[test]
fn a_system_keeps_progress_only_for_its_own_sources_and_that_is_counted() -> Result<()> {
    let [own, shared] = [true, false].map(|is_own| {
        let mut dps = Context::with_budget(0, Budget::new(4 * MIB, None));
        let (systems, os) = systems_and_balls(&mut dps, 1000, TRICKLE)?;
        let sources: Vec<_> = dps.each(os)?.collect();
        for (source, ps) in sources.iter().zip(&systems).filter(|_| is_own) {
            dps.set(*source, &[("system", Value::Handle(*ps))])?;
        }
        systems.iter().try_for_each(|ps| iterate(&mut dps, *ps, None, Some(os)))
    });
    assert_eq!((own, shared), (Ok(()), Err(Error::MemoryLimit(4))));
    Ok(())
}

#[test]
fn systems_share_one_index_of_the_colliders_that_move() -> Result<()> {
    let mut dps = Context::new(0);
    let (systems, os) = systems_and_balls(&mut dps, 300, Action::ALL[0].1)?;
    let balls: Vec<_> = dps.each(os)?.collect();
    for tick in 1..4 {
        dps.tick(|dps| {
            for (ball, x) in balls.iter().zip(0..) {
                dps.move_to(*ball, Vec3::new(3.0 * x as f32, tick as f32, 0.0), false)?;
            }
            let set = dps.world.object_sets.get_mut(&os).unwrap();
            let indexes = systems.iter().map(|ps| {
                let seen = set.catch_up(*ps);
                set.obstacles(seen).moving.unwrap()
            });
            assert!(indexes.collect::<Vec<_>>().is_sorted_by(Arc::ptr_eq));
            iterate(dps, systems[0], None, Some(os))
        })?;
    }
    assert!(dps.budget().used() < 2 * MIB, "nothing is kept for each pair");
    Ok(())
}

#[test]
fn a_system_that_is_left_out_for_long_still_sees_all_the_travel() -> Result<()> {
    let mut dps = Context::new(0);
    let collide = Action::Collide { friction: 0.0, resilience: 0.0, cutoff: 0.0 };
    let (busy, os) = systems_and_balls(&mut dps, 1, collide)?;
    let rare = dps.gen_set(SetKind::Particles)?;
    dps.position(Vec3::X * 2.0)?;
    dps.open(SetKind::Particles, rare)?;
    let p = dps.new_particle()?.unwrap();
    let ball = dps.each(os)?.next().unwrap();
    dps.end(SetKind::Particles)?;
    dps.tick(|dps| iterate(dps, rare, None, Some(os)))?;
    dps.move_to(ball, Vec3::X * 5.0, false)?;
    (0..400).try_for_each(|_| dps.tick(|dps| iterate(dps, busy[0], None, Some(os))))?;
    dps.tick(|dps| iterate(dps, rare, None, Some(os)))?;
    assert!(dps.particle(p)?.position.abs_diff_eq(Vec3::X * 6.0, 1e-4));
    Ok(())
}

#[test]
fn removing_a_system_gives_back_what_its_sets_kept_of_it() -> Result<()> {
    let mut dps = Context::new(0);
    let (_, os) = systems_and_balls(&mut dps, 9, TRICKLE)?;
    let fs = dps.gen_set(SetKind::Forces)?;
    dps.open(SetKind::Forces, fs)?;
    dps.new_force(Restore { time: 1.0 })?;
    dps.end(SetKind::Forces)?;
    let mut used = Vec::new();
    for _ in 0..1000 {
        let ps = dps.gen_set(SetKind::Particles)?;
        dps.tick(|dps| iterate(dps, ps, Some(fs), Some(os)))?;
        dps.remove(ps)?;
        used.push(dps.budget().used());
    }
    // Some tables are tidied only when they are full.
    assert!(used[200..].iter().max() <= used[..200].iter().max(), "{used:?}");
    Ok(())
}

#[test]
fn restoring_forces_share_one_record_of_birthplaces() -> Result<()> {
    let bytes_each = |forces: usize, scatter: f32| {
        let mut dps = Context::new(0);
        let ps = dps.gen_set(SetKind::Particles)?;
        let fs = dps.gen_set(SetKind::Forces)?;
        dps.open(SetKind::Forces, fs)?;
        (0..forces).try_for_each(|_| dps.new_force(Restore { time: 1.0 }).map(drop))?;
        dps.position_dev(Vec3::splat(scatter))?;
        dps.open(SetKind::Particles, ps)?;
        let before = dps.budget().used();
        dps.new_particles(51_200)?;
        Ok::<_, Error>((dps.budget().used() - before) as f32 / 51_200.0)
    };
    let none = bytes_each(0, 1.0)?;
    assert!(bytes_each(100, 0.0)? < none + 1.0, "one place is kept once");
    assert!(bytes_each(100, 1.0)? < none + 13.0, "three floats serve all the forces");
    Ok(())
}

#[test]
fn the_events_of_an_iteration_count_while_they_are_gathered() -> Result<()> {
    let mut dps = Context::with_budget(0, Budget::new(8 * MIB, None));
    let ps = dps.gen_set(SetKind::Particles)?;
    dps.die_func(Some(Callback::new(1)));
    dps.lifetime(Some(0.001), 0.0)?;
    dps.open(SetKind::Particles, ps)?;
    dps.new_particles(150_000)?;
    dps.end(SetKind::Particles)?;
    assert_eq!(iterate(&mut dps, ps, None, None), Err(Error::MemoryLimit(8)));
    assert!(dps.count(ps)? > 100_000, "it stopped early");
    Ok(())
}
