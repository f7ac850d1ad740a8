//! The library as a game uses it.

use std::time::Duration;

use dps::frame::Frame;
use dps::glam::{Affine3A, Vec3};
use dps::{Datum, Effect, Options, Script};

use crate::stage::Stage;

const PUFF: &str = "local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
    dps.Lifetimef(0.5) dps.Sizef(dps.Param('size', 1))
    dps.NewObjectSet(os) local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 60, 1, 0) dps.EndObjectSet()
    dps.Every(0.1, function() dps.Burst(source, ps, 1) end)
    dps.On('game:ping', function(n, point) dps.Emit('puff:pong', n + 1, point, 'back') end)
    dps.On('game:spin', function() while true do end end)
    dps.On('update', function() dps.IterateParticles(ps, nil, os) end)
    dps.On('draw', function() dps.DrawParticleSystem(ps) end)";

fn spawn(script: &Script, seed: u64) -> Effect {
    let mut options = Options::default();
    (options.seed, options.time_limit) = (seed, Some(Duration::from_millis(500)));
    Effect::spawn(script, options).unwrap()
}

fn frame_of(effect: &mut Effect) -> Frame {
    let mut frame = Frame::default();
    effect.draw(&mut frame).unwrap();
    frame
}

#[test]
fn instances_have_their_own_seed_parameters_and_place() {
    let script = Script::from_source("puff.lua", PUFF);
    let [mut a, mut twin, mut other] = [1, 1, 2].map(|seed| spawn(&script, seed));
    twin.set_param("size", 3).unwrap();
    twin.set_transform(Affine3A::from_translation(Vec3::X * 8.0));
    let [a, twin, other] = [&mut a, &mut twin, &mut other].map(|effect| {
        effect.advance(0.05).unwrap();
        frame_of(effect).sprites[0]
    });
    assert_eq!((twin.position, twin.size, a.size), (a.position + Vec3::X * 8.0, 3.0, 1.0));
    assert_ne!(a.position, other.position);
}

#[test]
fn events_go_both_ways_and_a_stopped_instance_drains() {
    let mut effect = spawn(&Script::from_source("puff.lua", PUFF), 0);
    let point = Datum::Numbers(vec![1.0, 2.0, 3.0]);
    effect.send("game:ping", &[Datum::Number(1.0), point.clone()]).unwrap();
    assert_eq!(
        effect.take_events()[0].data,
        [Datum::Number(2.0), point, Datum::Text("back".into())]
    );
    (0..40).for_each(|_| effect.tick().unwrap());
    effect.stop();
    let ticks = (0..99).take_while(|_| !effect.is_finished() && effect.tick().is_ok()).count();
    assert_eq!((ticks, effect.particle_count()), (30, 0));
}

#[test]
fn a_looping_instance_fails_alone_and_a_reload_mends_it() {
    let stage = Stage::with(PUFF);
    let script = Script::load(stage.path("effect.lua")).unwrap();
    let (mut stuck, mut sound) = (spawn(&script, 0), spawn(&script, 0));
    assert!(
        stuck.send("game:spin", &[]).unwrap_err().message.contains("effect.lua:6: the time limit")
    );
    assert!(stuck.tick().is_err() && stuck.is_finished() && sound.tick().is_ok());

    stage.write("effect.lua", "broken(");
    assert!(script.is_stale() && sound.reload(&script.refreshed()).is_err());
    assert_eq!((sound.tick(), sound.particle_count()), (Ok(()), 2));
    assert_eq!(stuck.reload(&script).and_then(|()| stuck.tick()), Ok(()));
}
