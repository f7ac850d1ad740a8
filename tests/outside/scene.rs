//! A scene, as a game uses it.

use std::sync::Arc;
use std::time::Duration;

use dps::frame::{Camera, Frame, Mesh};
use dps::glam::{Quat, Vec3};
use dps::{Action, Datum, EffectId, MemoryFiles, Message, Options, Scene, Script, Start};

use crate::embedding::listening;
use crate::stage::project;

const FOUNTAIN: &str = "local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
    dps.Name(ps, 'drops') dps.Lifetimef(1) dps.Sizef(dps.Param('size', 0.5, { min = 0, max = 9 }))
    dps.NewObjectSet(os) local source = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 60, dps.Param('speed', 0), 0) dps.EndObjectSet()
    dps.Play(ps, fs, os)";

fn script(extra: &str) -> Script {
    Script::from_source("fountain.lua", &format!("{extra} {FOUNTAIN}"))
}

fn scene_with(extra: &str, params: &[(&str, Datum)]) -> (Scene, EffectId) {
    let mut scene = Scene::new(Options::default()).unwrap();
    let effect = scene.load(&script(extra), params).unwrap();
    (scene, effect)
}

fn run(scene: &mut Scene, ticks: u32) {
    (0..ticks).for_each(|_| scene.tick().unwrap());
}

fn frame_of(scene: &mut Scene) -> Frame {
    let mut frame = Frame::default();
    scene.draw(&mut frame, None).unwrap();
    frame
}

fn sorted_x(scene: &mut Scene) -> Vec<f32> {
    let mut places: Vec<_> =
        frame_of(scene).sprites.iter().map(|sprite| sprite.position.x).collect();
    places.sort_by(f32::total_cmp);
    places
}

#[test]
fn a_trail_is_even_at_any_frame_rate_and_a_teleport_leaves_none() {
    for (pooled, rate) in [("dps.Pooled()", 17.0), ("dps.Pooled()", 144.0), ("", 50.0)] {
        let (mut scene, effect) = scene_with(pooled, &[]);
        let id = scene.play(effect, Start::default()).unwrap();
        for frame in 1..=(rate as u16 * 2) {
            scene.instance(id).unwrap().move_to(Vec3::X * 6.0 * f32::from(frame) / rate).unwrap();
            scene.advance(f64::from(rate).recip()).unwrap();
        }
        let places = sorted_x(&mut scene);
        assert!(
            places.len() >= 59
                && places.windows(2).all(|pair| (pair[1] - pair[0] - 0.1).abs() < 1e-3),
            "{places:?}"
        );
        scene.instance(id).unwrap().teleport(Vec3::X * 100.0, Quat::IDENTITY).unwrap();
        run(&mut scene, 5);
        assert!(sorted_x(&mut scene).iter().all(|x| *x < 12.1 || *x == 100.0));
    }
}

#[test]
fn a_stale_id_reaches_nothing_and_a_transform_that_is_not_finite_is_refused() {
    let ((mut scene, effect), (mut other, _)) =
        (scene_with("dps.Pooled()", &[]), scene_with("", &[]));
    let id = scene.play(effect, Start::default()).unwrap();
    assert!(
        scene.instance(id).unwrap().move_to(Vec3::NAN).is_err()
            && scene.instance(id).unwrap().turn_to(Quat::NAN).is_err()
    );
    assert!(
        scene.play(effect, Start::at(Vec3::INFINITY)).is_err()
            && other.play(effect, Start::default()).is_err()
    );
    assert!(other.instance(id).is_none());
    scene.instance(id).unwrap().remove();
    let next = scene.play(effect, Start::default()).unwrap();
    assert!(scene.instance(id).is_none() && scene.instances() == [next]);
}

#[test]
fn parameters_are_typed_listed_and_each_instance_s_own() {
    for extra in ["", "dps.Pooled()"] {
        let (mut scene, effect) = scene_with(extra, &[("size", Datum::Number(2.0))]);
        let size = &scene.params(effect)[0];
        assert_eq!(
            (&*size.name, &size.value, &size.default, size.max),
            ("size", &Datum::Number(2.0), &Datum::Number(0.5), Some(9.0))
        );
        let [_, changed] = [0, 1].map(|_| scene.play(effect, Start::default()).unwrap());
        let mut set = |name, value| scene.instance(changed).unwrap().set_param(name, &value);
        assert!(
            set("size", Datum::Number(10.0)).is_err()
                && set("size", Datum::Bool(true)).is_err()
                && set("sise", Datum::Number(1.0)).is_err()
        );
        set("size", Datum::Number(3.0)).unwrap();
        run(&mut scene, 1);
        assert_eq!(frame_of(&mut scene).sprites.iter().map(|sprite| sprite.size).sum::<f32>(), 5.0);
    }
}

#[test]
fn files_come_from_the_game_and_a_reload_reaches_every_instance() {
    let (files, (options, messages)) = (Arc::new(MemoryFiles::default()), listening());
    files.insert(
        "fx/a.lua",
        format!(
            "{FOUNTAIN} dps.On('start', function() dps.Emit('a:start', (require('lib.word'))) end)"
        ),
    );
    files.insert("fx/Lib/word.lua", "return 'old'");
    files.insert(
        "fx/mods/echo/init.lua",
        "dps.On('a:start', function() dps.Emit('echo:heard') end)",
    );
    files
        .insert("fx/mods/bad.lua", "print('bad') dps.On('update', function() error('broken') end)");
    let (mut scene, mut script) =
        (Scene::new(options).unwrap(), Script::from_files(files.clone(), "fx/a.lua").unwrap());
    let effect = scene.load(&script, &[]).unwrap();
    let ids = [0, 1].map(|_| scene.play(effect, Start::default()).unwrap());
    let events = scene.take_events();
    let senders: Vec<_> =
        events.iter().map(|event| (event.instance.unwrap(), event.mod_name.as_deref())).collect();
    assert_eq!(
        senders,
        [(ids[0], None), (ids[0], Some("echo")), (ids[1], None), (ids[1], Some("echo"))]
    );

    run(&mut scene, 2);
    scene.play(effect, Start::default()).unwrap();
    let count = |test: fn(&Message) -> bool| {
        messages.lock().unwrap().iter().filter(|message| test(message)).count()
    };
    assert_eq!(
        [
            count(|message| matches!(message, Message::ModFailed(..))),
            count(|message| matches!(message, Message::Print(_)))
        ],
        [1, 2]
    );

    assert!(
        !script.refresh()
            && scene.reload(effect, &Script::from_source("a.lua", "error()")).is_err()
            && scene.particle_count() == 4
    );
    files.insert("fx/Lib/word.lua", "return 'new'");
    assert!(script.refresh());
    scene.take_events();
    scene.reload(effect, &script).unwrap();
    assert_eq!(
        scene
            .take_events()
            .iter()
            .filter(|event| event.data == [Datum::Text("new".into())])
            .count(),
        3
    );
    assert_eq!(scene.instances()[..2], ids);
}

#[test]
fn the_level_and_the_wind_are_given_once() {
    let (mut scene, effect) = scene_with("dps.Pooled()", &[("speed", Datum::Number(5.0))]);
    let corners =
        [Vec3::new(-900.0, 0.0, -900.0), Vec3::new(900.0, 0.0, -900.0), Vec3::new(0.0, 0.0, 900.0)];
    scene
        .add_mesh(
            &Mesh::from_triangles(&[corners]).unwrap(),
            Action::Collide { friction: 0.0, resilience: 0.3, cutoff: 0.0 },
        )
        .unwrap();
    let gravity =
        scene.add_force(dps::forces::Gravity { acceleration: Vec3::NEG_Y * 30.0 }).unwrap();
    (0..50_u8).for_each(|index| {
        _ = scene
            .play(effect, Start::at(Vec3::new(index.into(), 0.5 + f32::from(index) / 9.0, 0.0)))
            .unwrap()
    });
    run(&mut scene, 90);
    let heights: Vec<_> =
        frame_of(&mut scene).sprites.iter().map(|sprite| sprite.position.y).collect();
    assert!(
        heights.iter().all(|y| *y > -1e-5) && heights.iter().filter(|y| **y < 0.2).count() > 300
    );
    assert!(scene.remove(gravity).is_ok() && scene.remove(gravity).is_err());
}

#[test]
fn a_view_records_only_the_instances_whose_bounds_it_sees() {
    for extra in ["", "dps.Pooled()"] {
        let (mut scene, effect) = scene_with(extra, &[("speed", Datum::Number(1.0))]);
        let [near, far] = [0.0, 500.0].map(|x| scene.play(effect, Start::at(Vec3::X * x)).unwrap());
        scene.instance(far).unwrap().skip(2.0).unwrap();
        run(&mut scene, 30);
        let [low, high] = scene.instance(far).unwrap().bounds().unwrap();
        assert!(
            (498.0..499.5).contains(&low.x) && (500.5..502.0).contains(&high.x),
            "{low} {high}"
        );
        let mut other = Camera::default();
        (other.eye.x, other.target.x) = (500.0, 500.0);
        let count = |scene: &mut Scene, camera: Camera| {
            let mut frame = Frame::default();
            scene
                .record(&mut frame, Some(&camera.view(1.0)))
                .map(|()| frame.sprite_count())
                .unwrap()
        };
        assert_eq!([Camera::default(), other].map(|camera| count(&mut scene, camera)), [30, 60]);
        scene.instance(near).unwrap().set_visible(false);
        assert_eq!(count(&mut scene, Camera::default()), 0);
    }
}

#[test]
fn under_a_budget_the_births_of_all_thin_alike() {
    for timeline in ["", "dps.Set(source, { rate = 0, bursts = { { 0, 500 } }, period = 1.5 })"] {
        let mut scene = Scene::new(Options::default()).unwrap();
        let scripts = ["", "dps.Pooled()"]
            .map(|pooled| Script::from_source("a.lua", &format!("{pooled} {FOUNTAIN} {timeline}")));
        let effects = scripts.map(|script| scene.load(&script, &[]).unwrap());
        let ids: Vec<_> = (0..100)
            .map(|index| scene.play(effects[index % 2], Start::default()).unwrap())
            .collect();
        scene.set_particle_budget(Some(2000));
        for _ in 0..200 {
            run(&mut scene, 1);
            assert!(scene.particle_count() <= 2100);
        }
        let counts: Vec<_> =
            ids.iter().map(|id| scene.instance(*id).unwrap().particle_count()).collect();
        assert!(counts.iter().all(|count| (13..=23).contains(count)), "{counts:?}");
    }
}

#[test]
fn a_restored_scene_goes_on_with_the_same_bits_on_another_thread() {
    let mut scene = Scene::new(Options::default()).unwrap();
    let random = Script::load(project("tests/lua/random_effect.lua")).unwrap();
    let mut effects: Vec<_> = (1..9)
        .map(|variant| scene.load(&random, &[("variant", Datum::Number(variant.into()))]).unwrap())
        .collect();
    effects.push(scene.load(&Script::bundled("explosion").unwrap(), &[]).unwrap());
    // Those that keep a table of their own are refused by name.
    effects.retain(|effect| {
        let id = scene.play(*effect, Start::default()).unwrap();
        run(&mut scene, 5);
        scene
            .save()
            .inspect_err(|error| assert!(error.to_string().contains("random_effect.lua")))
            .is_ok()
            || {
                scene.instance(id).unwrap().remove();
                false
            }
    });
    assert!((3..9).contains(&effects.len()));
    let saved = scene.save().unwrap();
    let go_on = |scene: &mut Scene| {
        let ids: Vec<_> = effects
            .iter()
            .map(|effect| scene.play(*effect, Start::at(Vec3::ONE)).unwrap())
            .collect();
        (0..40).for_each(|_| scene.advance(0.021).unwrap());
        (ids, frame_of(scene).sprites)
    };
    let (ids, first) = go_on(&mut scene);
    scene.restore(&saved).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(first.len() > 500 && pool.install(|| go_on(&mut scene)).1 == first);
    assert!(ids.iter().all(|id| scene.instance(*id).is_none()));
    assert!(Scene::new(Options::default()).unwrap().restore(&saved).is_err());
}

#[test]
fn instances_that_loop_leave_the_others_running() {
    let (mut options, messages) = listening();
    options.time_limit = Some(Duration::from_millis(100));
    let mut scene = Scene::new(options).unwrap();
    let [good, bad] =
        ["dps.Pooled()", "dps.Pooled() dps.On('update', function() while true do end end)"]
            .map(|extra| scene.load(&script(extra), &[]).unwrap());
    let ids = [bad, good, bad, good].map(|effect| scene.play(effect, Start::default()).unwrap());
    run(&mut scene, 10);
    assert_eq!(
        (scene.instances(), scene.particle_count(), messages.lock().unwrap().len()),
        (vec![ids[1], ids[3]], 20, 2)
    );
}

#[test]
fn spawning_for_minutes_leaves_the_memory_level() {
    let mut scene = Scene::new(Options::default()).unwrap();
    let extras = [
        "dps.Pooled() dps.Duration(0.2)",
        "dps.Pooled() dps.Duration(0.2) dps.On('start', function() dps.GetTime() end)",
    ];
    let effects = extras.map(|extra| scene.load(&script(extra), &[]).unwrap());
    let mut after = |ticks: usize| {
        for tick in 0..ticks {
            scene.play(effects[tick % 2], Start::default()).unwrap();
            run(&mut scene, 1);
        }
        scene.memory_used()
    };
    let (early, late) = (after(600), after(6000));
    assert!(late < early + early / 10, "{early} {late}");
}

#[test]
fn every_bundled_effect_finishes_after_a_stop_or_says_that_it_is_scenery() {
    let mut endless = Vec::new();
    for name in Script::bundled_names() {
        let text = std::fs::read_to_string(project(&format!("scripts/{name}.lua"))).unwrap();
        if text.split("\n\n").next().unwrap().contains("scenery") {
            continue;
        }
        let mut scene = Scene::new(Options::default()).unwrap();
        let effect = scene.load(&Script::bundled(name).unwrap(), &[]).unwrap();
        let id = scene.play(effect, Start::default()).unwrap();
        run(&mut scene, 40);
        scene.instance(id).unwrap().stop();
        endless.extend(
            (0..1200).all(|_| scene.tick().is_ok() && scene.instance(id).is_some()).then_some(name),
        );
    }
    assert_eq!(endless, [""; 0]);
}
