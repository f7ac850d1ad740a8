//! A scene, as a game uses it.

use std::sync::Arc;
use std::time::Duration;

use dps::frame::{Camera, Frame, Mesh};
use dps::glam::{Quat, Vec3};
use dps::{Action, Datum, EffectId, MemoryFiles, Message, Options, Scene, Script, Start};

use crate::embedding::listening;
use crate::stage::{coarse_params, project};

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

pub fn run(scene: &mut Scene, ticks: u32) {
    (0..ticks).for_each(|_| scene.tick().unwrap());
}

pub fn frame_of(scene: &mut Scene) -> Frame {
    let mut frame = Frame::default();
    scene.record(&mut frame, None).unwrap();
    frame
}

fn sorted_x(scene: &mut Scene) -> Vec<f32> {
    let mut places: Vec<_> = frame_of(scene).sprites().map(|sprite| sprite.position.x).collect();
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
    let (mut scene, effect) = scene_with("dps.Pooled()", &[]);
    let (mut other, _) = scene_with("", &[]);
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
        assert_eq!(frame_of(&mut scene).sprites().map(|sprite| sprite.size).sum::<f32>(), 5.0);
    }
}

#[test]
fn files_come_from_the_game_and_a_reload_reaches_every_instance() {
    let files = Arc::new(MemoryFiles::default());
    let (options, messages) = listening();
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
    let mut scene = Scene::new(options).unwrap();
    let mut script = Script::from_files(files.clone(), "fx/a.lua").unwrap();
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
    let heights: Vec<_> = frame_of(&mut scene).sprites().map(|sprite| sprite.position.y).collect();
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
        other.eye.x = 500.0;
        other.target.x = 500.0;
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
            assert!(scene.particle_count() <= 2000);
        }
        let counts: Vec<_> =
            ids.iter().map(|id| scene.instance(*id).unwrap().particle_count()).collect();
        // Each birth is kept by chance, so it is the oldest and the newest quarters that must be alike.
        let quarters: Vec<usize> = counts.chunks(25).map(|quarter| quarter.iter().sum()).collect();
        assert!(quarters.iter().all(|count| (350..=560).contains(count)), "{quarters:?}");
        assert!(counts.iter().all(|count| (5..=40).contains(count)), "{counts:?}");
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
    for effect in &effects {
        scene.play(*effect, Start::default()).unwrap();
        run(&mut scene, 5);
    }
    let saved = scene.save().unwrap();
    let go_on = |scene: &mut Scene| {
        let ids: Vec<_> = effects
            .iter()
            .map(|effect| scene.play(*effect, Start::at(Vec3::ONE)).unwrap())
            .collect();
        (0..40).for_each(|_| scene.advance(0.021).unwrap());
        (ids, frame_of(scene).sprites().collect::<Vec<_>>())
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
    let early = after(600);
    let late = after(6000);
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
        let effect = scene.load(&Script::bundled(name).unwrap(), &coarse_params(name)).unwrap();
        let id = scene.play(effect, Start::default()).unwrap();
        run(&mut scene, 40);
        scene.instance(id).unwrap().stop();
        // Smoke that fades by a tenth each second is gone only after a minute.
        let ticks = if text.contains("NewGas") { 5400 } else { 1200 };
        endless.extend(
            (0..ticks)
                .all(|_| scene.tick().is_ok() && scene.instance(id).is_some())
                .then_some(name),
        );
    }
    assert_eq!(endless, [""; 0]);
}

/// All that a frame shows, in an order that does not depend on how it was batched.
fn contents(frame: &Frame) -> Vec<Vec<f32>> {
    let of_sprite = |sprite: &dps::frame::Sprite| {
        let look = &frame.looks[sprite.look as usize];
        let time = if look.material.shader.is_some() { look.time } else { 0.0 };
        let lengths = [sprite.size, look.material.softness, time];
        [&sprite.position.to_array()[..], &lengths, &sprite.color, &look.plane[0].to_array()]
            .concat()
    };
    let sprites =
        frame.sprites().chain(frame.ribbon_points.iter().copied()).map(|sprite| of_sprite(&sprite));
    let meshes = frame.meshes.iter().flat_map(|batch| &batch.instances).map(|mesh| {
        let columns = mesh.transform.to_cols_array();
        [&columns[9..], &columns[..9]].concat()
    });
    let lights =
        frame.lights.iter().map(|light| light.position.extend(light.radius).to_array().to_vec());
    let mut all: Vec<_> = sprites.chain(meshes).chain(lights).collect();
    all.sort_by(|a, b| a[0].total_cmp(&b[0]));
    all
}

#[test]
fn rows_that_are_drawn_together_look_as_they_do_apart() {
    let script = Script::load(crate::stage::project("tests/lua/random_effect.lua")).unwrap();
    for variant in 1..=30 {
        let [together, apart] = [true, false].map(|pooled| {
            let mut scene = Scene::new(Options::default()).unwrap();
            let params =
                [("variant", Datum::Number(variant.into())), ("pooled", Datum::Bool(pooled))];
            let effect = scene.load(&script, &params).unwrap();
            for number in 0..6_u8 {
                let mut start = Start::at(Vec3::X * f32::from(number));
                start.rotation = Quat::from_rotation_y(f32::from(number % 3));
                start.scale = 1.0 + f32::from(number % 2 * (variant % 2));
                start.space =
                    if number == variant % 9 { dps::Space::Local } else { dps::Space::World };
                let id = scene.play(effect, start).unwrap();
                scene
                    .instance(id)
                    .unwrap()
                    .set_speed(1.0 - 0.1 * f32::from(number * (variant % 3) / 2))
                    .unwrap();
                scene.instance(id).unwrap().set_visible(number != 4);
                (0..7).for_each(|_| scene.advance(0.013).unwrap());
            }
            contents(&frame_of(&mut scene))
        });
        assert_eq!(together.len(), apart.len(), "variant {variant}");
        for own in &together {
            let near = &apart[apart.partition_point(|other| other[0] < own[0] - 1e-3)..];
            let is_same = |other: &Vec<f32>| {
                other.len() == own.len() && other.iter().zip(own).all(|(a, b)| (a - b).abs() < 1e-3)
            };
            assert!(
                near.iter().take_while(|other| other[0] < own[0] + 1e-3).any(is_same),
                "variant {variant}: {own:?}"
            );
        }
    }
}

#[test]
fn an_attached_instance_keeps_up_with_its_bone_and_a_sudden_move_does_not_overshoot() {
    let (mut scene, effect) = scene_with("dps.Pooled() dps.NewLight(0, 0, 0, 1, 1, 1, 5)", &[]);
    let id = scene.play(effect, Start::default()).unwrap();
    for frame in 1..=50 {
        let place = Vec3::X * 0.1 * frame as f32;
        scene.instance(id).unwrap().move_to(place).unwrap();
        scene.advance(0.007).unwrap();
        assert!(frame_of(&mut scene).lights[0].position.abs_diff_eq(place, 1e-4), "frame {frame}");
    }
    (0..9).for_each(|_| scene.advance(0.007).unwrap());
    scene.instance(id).unwrap().move_to(Vec3::X * 20.0).unwrap();
    (0..9).for_each(|_| scene.advance(0.007).unwrap());
    assert!(sorted_x(&mut scene).iter().all(|x| *x <= 20.0));
}

#[test]
fn a_new_instance_is_seen_at_once_in_slow_motion() {
    let source = "dps.Pooled() local ps, os = dps.GenParticleSystem(), dps.GenObjectSet() dps.NewObjectSet(os)
        dps.Set(dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0), { bursts = { { 0, 5 } } }) dps.EndObjectSet() dps.Play(ps, nil, os)";
    let mut scene = Scene::new(Options::default()).unwrap();
    let effect = scene.load(&Script::from_source("flash.lua", source), &[]).unwrap();
    for played in 1..=30 {
        scene.play(effect, Start::default()).unwrap();
        scene.advance(0.05 / 60.0).unwrap();
        assert_eq!(frame_of(&mut scene).sprite_count(), 5 * played);
    }
}

#[test]
fn a_parameter_that_a_handler_took_lasts_through_a_reload() {
    let extra =
        "local power = dps.Param('power', 1) dps.On('param', function(_, value) power = value end)
        dps.On('game:ask', function() dps.Emit('game:power', power) end)";
    let (mut scene, effect) = scene_with(extra, &[]);
    let ids = [(); 2].map(|()| scene.play(effect, Start::default()).unwrap());
    scene.instance(ids[1]).unwrap().set_param("power", &Datum::Number(7.0)).unwrap();
    scene.reload(effect, &script(extra)).unwrap();
    ids.iter().for_each(|id| scene.instance(*id).unwrap().send("game:ask", &[]).unwrap());
    let answers: Vec<_> = scene
        .take_events()
        .into_iter()
        .filter(|event| event.name == "game:power")
        .flat_map(|event| event.data)
        .collect();
    assert_eq!(answers, [Datum::Number(1.0), Datum::Number(7.0)]);
}

#[test]
fn an_instance_that_is_too_large_to_draw_goes_alone() {
    let mut options = Options::default();
    options.memory_limit = 16 << 20;
    options.on_message = std::sync::Arc::new(|_| ());
    let mut scene = Scene::new(options).unwrap();
    let source = "dps.Pooled() local ps = dps.GenParticleSystem() dps.Play(ps) dps.Mesh(dps.NewMesh(function() dps.SolidCube(1) end))
        dps.On('game:fill', function(count) dps.NewParticleSystem(ps) dps.NewParticles(count) dps.EndParticleSystem() end)";
    let effect = scene.load(&Script::from_source("cubes.lua", source), &[]).unwrap();
    let ids = [3.0, 2e5, 4.0].map(|count| {
        let id = scene.play(effect, Start::default()).unwrap();
        scene.instance(id).unwrap().send("game:fill", &[Datum::Number(count)]).unwrap();
        id
    });
    let frame = frame_of(&mut scene);
    assert_eq!(frame.meshes.iter().map(|batch| batch.instances.len()).sum::<usize>(), 7);
    assert_eq!(scene.instances(), [ids[0], ids[2]]);
}

#[test]
fn instances_with_no_seed_start_from_one_prewarm_and_then_part() {
    let extra = "dps.Pooled() dps.Prewarm(2)
        dps.On('update', function() dps.Instance().ticks = (dps.Instance().ticks or 0) + 1 all = (all or 0) + 1 end)
        dps.On('game:ask', function() dps.Emit('game:ticks', dps.Instance().ticks, all, math.random(1 << 30)) end)";
    let (mut scene, effect) = scene_with(extra, &[]);
    let ids = [(); 2].map(|()| scene.play(effect, Start::default()).unwrap());
    run(&mut scene, 1);
    ids.iter().for_each(|id| scene.instance(*id).unwrap().send("game:ask", &[]).unwrap());
    let events: Vec<_> =
        scene.take_events().into_iter().filter(|event| event.name == "game:ticks").collect();
    assert!(
        events.iter().all(|event| event.data[..2] == [Datum::Number(121.0), Datum::Number(122.0)]),
        "{events:?}"
    );
    assert_ne!(events[0].data[2], events[1].data[2]);
    assert!(ids.iter().all(|id| scene.instance(*id).unwrap().particle_count() >= 59));
}

#[test]
fn a_prewarm_that_is_put_off_runs_for_the_first_instance() {
    let mut scene = Scene::new(Options::default()).unwrap();
    scene.set_early_prewarm(false);
    let effect = scene.load(&script("dps.Pooled() dps.Prewarm(2)"), &[]).unwrap();
    let unwarmed = scene.memory_used();
    assert!(unwarmed < scene_with("dps.Pooled() dps.Prewarm(2)", &[]).0.memory_used());
    let id = scene.play(effect, Start::default()).unwrap();
    run(&mut scene, 1);
    assert!(scene.instance(id).unwrap().particle_count() >= 59);
}

#[test]
fn unpooled_instances_start_from_one_prewarm_unless_that_runs_lua_or_they_have_seeds() {
    let oldest = |extra: &str, seeds: [Option<u64>; 2]| {
        let extra = format!("dps.Prewarm(2) dps.VelocityDev(1, 1, 1) {extra}");
        let (mut scene, effect) = scene_with(&extra, &[]);
        let ids = seeds.map(|seed| {
            let mut start = Start::default();
            start.seed = seed;
            scene.play(effect, start).unwrap()
        });
        run(&mut scene, 1);
        let [a, b] = ids.map(|id| {
            let mut slices = dps::ParticleSlices::default();
            scene.instance(id).unwrap().read_particles(None, &mut slices).unwrap();
            assert!(slices.positions.len() >= 59);
            slices.positions
        });
        assert_ne!(a.last(), b.last());
        a[0] == b[0]
    };
    assert!(oldest("", [None; 2]));
    assert!(oldest("dps.Trail(0.1) dps.After(3, print)", [None; 2]));
    assert!(!oldest("", [Some(1), Some(2)]));
    assert!(!oldest("dps.After(1, function() end)", [None; 2]));
    assert!(!oldest("dps.DieFunc(function() end)", [None; 2]));
    assert!(!oldest("dps.Massf(1 + math.random())", [None; 2]));
}

#[test]
fn unpooled_instances_share_their_particles_blocks_even_if_their_numbers_differ() {
    let growth = |extra: &str| {
        let (mut scene, effect) = scene_with(extra, &[]);
        (0..100).for_each(|_| _ = scene.play(effect, Start::default()).unwrap());
        let before = scene.memory_used();
        run(&mut scene, 5);
        scene.memory_used().saturating_sub(before)
    };
    let apart = growth("dps.On('start', function() dps.GenForceSet() end)");
    for extra in ["", "dps.Color3f(math.random(), 1, 1) dps.DieFunc(function() end)"] {
        assert!(10 * growth(extra) < apart, "{extra}");
    }
}

#[test]
fn an_effect_that_is_prepared_on_another_thread_keeps_to_its_scene_s_limits() {
    let mut options = Options::default();
    options.time_limit = Some(std::time::Duration::from_millis(300));
    options.on_message = std::sync::Arc::new(|_| ());
    let mut scene = Scene::new(options).unwrap();
    let loader = scene.loader();
    let empty = scene.memory_used();
    let extra = "dps.Pooled() kept = ('x'):rep(1 << 20) dps.On('game:spin', function() while true do end end)";
    let prepared =
        std::thread::spawn(move || loader.prepare(&script(extra), &[])).join().unwrap().unwrap();
    let effect = scene.add(prepared).unwrap();
    assert!(scene.memory_used() > empty + (1 << 20));
    let ids = [(); 2].map(|()| scene.play(effect, Start::default()).unwrap());
    scene.instance(ids[0]).unwrap().send("game:spin", &[]).unwrap();
    run(&mut scene, 30);
    assert!(scene.instances() == [ids[1]] && scene.particle_count() >= 29);
    scene.instance(ids[1]).unwrap().remove();
    scene.unload(effect);
    run(&mut scene, 1);
    assert_eq!(scene.memory_used(), empty);
}

#[test]
fn an_effect_is_stopped_at_its_duration_and_then_finishes() {
    let mut effect = dps::Effect::spawn(&script("dps.Duration(0.5)"), Options::default()).unwrap();
    let ticks = (1..200).find(|_| effect.tick().is_ok() && effect.is_finished());
    assert!(ticks.is_some_and(|ticks| (89..=91).contains(&ticks)), "{ticks:?}");
}
