//! The state machine from Rust, with no Lua: a ball is dropped, and its bounces are printed.

use dps::glam::Vec3;
use dps::{Action, Callback, Context, SetKind, forces, shapes};

fn main() -> dps::Result<()> {
    let mut dps = Context::new(0);
    let balls = dps.gen_set(SetKind::Particles)?;
    let air = dps.gen_set(SetKind::Forces)?;
    let room = dps.gen_set(SetKind::Objects)?;

    dps.open(SetKind::Forces, air)?;
    dps.new_force(forces::Gravity { acceleration: Vec3::new(0.0, -9.8, 0.0) })?;
    dps.end(SetKind::Forces)?;

    dps.open(SetKind::Objects, room)?;
    let floor = shapes::Plane { point: Vec3::ZERO, normal: Vec3::Y };
    dps.new_object(floor, Action::Collide { friction: 0.0, resilience: 0.6, cutoff: 0.0 })?;
    dps.end(SetKind::Objects)?;

    dps.open(SetKind::Particles, balls)?;
    dps.position(Vec3::Y * 5.0)?;
    dps.collide_func(Some(Callback::new(0)));
    dps.new_particle()?;
    dps.end(SetKind::Particles)?;

    for _ in 0..300 {
        dps.tick(|dps| {
            dps.iterate_particles(balls, Some(air), Some(room), |dps, event| {
                let speed = event.contact.map_or(0.0, |contact| contact.speed);
                println!("at {:.2} s it lands at {speed:.2} units a second", dps.time());
                Ok(())
            })
        })?;
    }
    Ok(())
}
