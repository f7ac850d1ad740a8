//! Scenes that are saved, for rollback or as bytes.

use std::fs;

use dps::frame::{Mesh, Sprite};
use dps::glam::Vec3;
use dps::{Action, Datum, EffectId, Message, Options, Scene, Script, ScriptErrorKind, Start};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use xxhash_rust::xxh3::xxh3_64;

use crate::embedding::listening;
use crate::scene::{frame_of, run};
use crate::stage::{coarse_params, project};

/// All that some more frames show, and how many instances are left.
fn future(scene: &mut Scene, frames: u32) -> (Vec<Sprite>, Vec<[f32; 12]>, usize) {
    (0..frames).for_each(|_| scene.advance(0.021).unwrap());
    let frame = frame_of(scene);
    // Equal looks may be one or several, so their numbers do not count.
    let without_look = |mut sprite: Sprite| {
        sprite.look = 0;
        sprite
    };
    let meshes = frame.meshes.iter().flat_map(|batch| &batch.instances);
    (
        frame.sprites().chain(frame.ribbon_points.iter().copied()).map(without_look).collect(),
        meshes.map(|mesh| mesh.transform.to_cols_array()).collect(),
        scene.instances().len(),
    )
}

/// Checks that a scene goes on alike after a rollback, and in another scene that loads its bytes.
fn assert_saves(name: &str, script: &Script, params: &[(&str, Datum)], ticks: u32) {
    let (mut options, messages) = listening();
    options.time_limit = None;
    let mut scene = Scene::new(options.clone()).unwrap();
    let effect = scene.load(script, params).unwrap();
    scene.play(effect, Start::default()).unwrap();
    run(&mut scene, ticks / 2);
    scene.play(effect, Start::at(Vec3::X)).unwrap();
    future(&mut scene, ticks / 2);
    let saved = scene.save().unwrap_or_else(|error| panic!("{name}: {error}"));
    let bytes = scene.save_bytes().unwrap_or_else(|error| panic!("{name}: {error}"));
    let go_on = |scene: &mut Scene, effect| {
        scene.play(effect, Start::at(Vec3::Z)).unwrap();
        future(scene, ticks / 2)
    };
    let want = go_on(&mut scene, effect);
    scene.restore(&saved).unwrap();
    assert!(go_on(&mut scene, effect) == want, "{name} differs after a rollback");

    options.seed = 99;
    let mut other = Scene::new(options).unwrap();
    let effect = other.load(script, params).unwrap();
    other.load_bytes(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
    let got = go_on(&mut other, effect);
    let first = want.0.iter().zip(&got.0).find(|(want, got)| want != got);
    assert!(got == want, "{name} differs after a load: {first:?}");
    let messages = messages.lock().unwrap();
    assert!(
        !messages.iter().any(|own| matches!(own, Message::InstanceFailed(..))),
        "{name}: {messages:?}"
    );
}

#[test]
fn every_bundled_effect_goes_on_with_the_same_bits() {
    for name in Script::bundled_names() {
        assert_saves(
            name,
            &Script::bundled(name).unwrap(),
            &coarse_params(name),
            if name == "fireworks" { 120 } else { 20 },
        );
    }
}

#[test]
fn an_effect_of_any_parts_goes_on_with_the_same_bits() {
    let script = Script::load(project("tests/lua/random_effect.lua")).unwrap();
    for variant in 1..=60 {
        assert_saves(
            &format!("variant {variant}"),
            &script,
            &[("variant", Datum::Number(variant.into()))],
            40,
        );
    }
}

/// With the script and the level's mesh that the stored scene needs.
fn ready(options: Options) -> (Scene, EffectId) {
    let mut scene = Scene::new(options).unwrap();
    let effect =
        scene.load(&Script::load(project("tests/saved/effect.lua")).unwrap(), &[]).unwrap();
    let roof = [Vec3::new(-9.0, 0.6, -9.0), Vec3::new(9.0, 0.6, -9.0), Vec3::new(0.0, 0.6, 9.0)];
    let bounce = Action::Collide { friction: 0.1, resilience: 0.5, cutoff: 0.0 };
    let roof = scene.add_mesh(&Mesh::from_triangles(&[roof]).unwrap(), bounce).unwrap();
    scene.set_collider_id(roof, 3).unwrap();
    (scene, effect)
}

fn played() -> Scene {
    let (mut scene, effect) = ready(Options::default());
    scene.add_force(dps::forces::Wind { velocity: Vec3::X, drag: 0.5 }).unwrap();
    scene.set_particle_budget(Some(200));
    let ids = [1.0, 3.0].map(|lift: f64| {
        scene.play_with_inputs(effect, Start::default(), &[("lift", lift.into())]).unwrap()
    });
    let mut skinned = scene.instance(ids[1]).unwrap();
    skinned.set_mesh("source", &[Vec3::ZERO, Vec3::X, Vec3::Z], &[[0, 2, 1]]).unwrap();
    skinned.set_speed(0.7).unwrap();
    future(&mut scene, 25);
    scene
}

#[test]
fn a_scene_of_format_1_opens_whole() {
    let path = project("tests/saved/format1.bin");
    if !path.exists() && std::env::var_os("DPS_WRITE_HASHES").is_some() {
        fs::write(&path, played().save_bytes().unwrap()).unwrap();
    }
    let (mut scene, _) = ready(Options::default());
    scene.load_bytes(&fs::read(path).unwrap()).unwrap();
    let [want, got] = [&mut played(), &mut scene].map(|scene| future(scene, 20).0);
    assert!(want.len() > 30 && want.len() == got.len());
    assert!(want.iter().zip(got).all(|(want, got)| want.position.abs_diff_eq(got.position, 1e-4)));
}

#[test]
fn bytes_that_do_not_fit_are_refused_with_the_cause_and_change_nothing() {
    let bytes = played().save_bytes().unwrap();
    let changed = |place: usize| {
        let mut own = bytes.clone();
        own[place] ^= 2;
        own
    };
    let mut scene = played();
    for (own, cause) in [
        (Vec::new(), "not one"),
        (changed(8), "format 3"),
        (changed(bytes.len() / 2), "damaged"),
        (bytes[..bytes.len() - 1].into(), "cut short"),
        (bytes[..10].into(), "cut short"),
    ] {
        let error = scene.load_bytes(&own).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(future(&mut scene, 9) == future(&mut played(), 9));

    let text = fs::read_to_string(project("tests/saved/effect.lua")).unwrap();
    let mut other = Scene::new(Options::default()).unwrap();
    assert!(other.load_bytes(&bytes).unwrap_err().to_string().contains("mesh"));
    for (text, fits) in [
        (text.replace("20", "21"), false),
        (format!("\u{feff}{}", text.replace('\n', "\r\n")), true),
    ] {
        let (mut other, effect) = ready(Options::default());
        other.reload(effect, &Script::from_source("renamed.lua", &text)).unwrap();
        let result = other.load_bytes(&bytes).map_err(|error| error.to_string());
        assert!(
            if fits {
                result.is_ok()
            } else {
                result.as_ref().is_err_and(|error| error.contains("effect.lua"))
            },
            "{result:?}"
        );
    }
}

#[test]
fn what_cannot_be_saved_is_named() {
    for (source, cause) in [
        ("", "dps.Pooled()"),
        (
            "dps.Pooled() dps.On('start', function() dps.Instance().job = coroutine.create(print) end)",
            "coroutine",
        ),
    ] {
        let mut scene = Scene::new(Options::default()).unwrap();
        let effect = scene.load(&Script::from_source("a.lua", source), &[]).unwrap();
        scene.play(effect, Start::default()).unwrap();
        for error in
            [scene.save().unwrap_err().to_string(), scene.save_bytes().unwrap_err().to_string()]
        {
            assert!(error.contains(cause), "{error}");
        }
    }
}

/// The checksum is made right again, so that the damage reaches the reader.
#[test]
fn no_damage_makes_the_reader_or_what_it_has_read_panic() {
    let bytes = played().save_bytes().unwrap();
    let cases = std::env::var("DPS_FUZZ_CASES").map_or(1500, |count| count.parse().unwrap());
    let mut loaded = 0;
    let mut faults = Vec::new();
    for seed in 0..cases {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut own = bytes[..bytes.len() - 8].to_vec();
        // The instances come last.
        let place = random.random_range(12..own.len()).max(random.random_range(12..own.len()));
        match random.random_range(0..8) {
            0 => _ = own.remove(place),
            1 => {
                _ = own.splice(place..=place, [0xff, 0xff, 0xff, 0xff, random.random_range(0..16)])
            }
            2 => own[place] = random.random_range(0..3),
            3 => own[place] = own[place].wrapping_add(1),
            4 => own[place] ^= 1 << random.random_range(0..8),
            _ => own[place] = random.random(),
        }
        own.extend(xxh3_64(&own[12..]).to_le_bytes());
        let (mut options, messages) = listening();
        options.memory_limit = 32 << 20;
        options.time_limit = Some(std::time::Duration::from_secs(1));
        let (mut scene, effect) = ready(options);
        let result = scene.load_bytes(&own).and_then(|()| {
            loaded += 1;
            scene.play(effect, Start::default())?;
            (0..4).try_for_each(|_| scene.advance(0.05))?;
            scene.record(&mut Default::default(), None)
        });
        let mut errors = Vec::from_iter(result.err());
        for message in messages.lock().unwrap().drain(..) {
            errors.extend(if let Message::InstanceFailed(_, error) = message {
                Some(error)
            } else {
                None
            });
        }
        let internal = errors.into_iter().find(|error| error.kind == ScriptErrorKind::Internal);
        faults.extend(internal.map(|error| format!("seed {seed}, byte {place}: {error}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert!((cases / 10..cases * 9 / 10).contains(&loaded), "{loaded}");
}
