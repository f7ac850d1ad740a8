//! What a game steers, answers and reads.

use dps::frame::Frame;
use dps::glam::{Vec3, Vec4};
use dps::shapes::Plane;
use dps::{
    Action, EffectId, InstanceId, Options, ParticleSlices, PhysicsHit, PhysicsSegment, Scene,
    Script, Start,
};

use crate::scene::{frame_of, run};

const GUN: &str = "local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
    dps.Name(ps, 'shots') dps.Input('aim', { 0, 0, 0 }) dps.Input('rate', 0) dps.Lifetimef(99) dps.Color4f(1, 0.5, 1, 0.5)
    dps.BirthKernel(function(p) p.velocity = p.velocity + p.input.aim end)
    dps.NewObjectSet(os) local muzzle = dps.NewSphere(0, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.EndObjectSet()
    dps.Name(muzzle, 'muzzle') dps.Bind(muzzle, 'rate', 'rate')
    dps.On('game:fire', function() dps.Burst(muzzle, ps, 1) end) dps.Play(ps, fs, os)";

/// With the gun pooled, and then not.
fn scenes(extra: &str) -> [(Scene, EffectId); 2] {
    ["dps.Pooled()", ""].map(|pooled| {
        let mut scene = Scene::new(Options::default()).unwrap();
        let script = Script::from_source("gun.lua", &format!("{pooled} {GUN} {extra}"));
        let effect = scene.load(&script, &[]).unwrap();
        (scene, effect)
    })
}

fn shoot(scene: &mut Scene, gun: EffectId, start: Start, aim: Vec3) -> InstanceId {
    let id = scene.play_with_inputs(gun, start, &[("aim", aim.into())]).unwrap();
    scene.instance(id).unwrap().send("game:fire", &[]).unwrap();
    id
}

fn particles(scene: &mut Scene, id: InstanceId) -> ParticleSlices {
    let mut slices = ParticleSlices::default();
    scene.instance(id).unwrap().read_particles(Some("shots"), &mut slices).unwrap();
    slices
}

/// The plane at a height of 0, with a change to each hit.
fn floor(change: fn(&mut PhysicsHit)) -> impl FnMut(&[PhysicsSegment], &mut Vec<PhysicsHit>) {
    move |segments, hits| {
        for (segment, own) in
            segments.iter().enumerate().filter(|(_, own)| own.from.y >= 0.0 && own.to.y < 0.0)
        {
            let fraction = own.from.y / (own.from.y - own.to.y);
            let hit = PhysicsHit {
                segment,
                fraction,
                normal: Vec3::Y,
                friction: 0.25,
                resilience: 0.5,
                kills: false,
                collider: 9,
            };
            change(hits.push_mut(hit));
        }
    }
}

#[test]
fn the_game_s_physics_and_the_scene_s_own_floor_give_the_same_bounce_and_impact() {
    for is_the_game_s in [true, false] {
        for (mut scene, gun) in scenes("") {
            if is_the_game_s {
                scene.set_physics(floor(|_| ()));
            } else {
                let bounce = Action::Collide { friction: 0.25, resilience: 0.5, cutoff: 0.0 };
                let own =
                    scene.add_shape(Plane { point: Vec3::ZERO, normal: Vec3::Y }, bounce).unwrap();
                scene.set_collider_id(own, 9).unwrap();
            }
            let mut start = Start::at(Vec3::new(5.0, 2.1, 0.0));
            start.scale = 2.0;
            let id = shoot(&mut scene, gun, start, Vec3::new(2.0, -2.0, 0.0));
            run(&mut scene, 60);
            let [impact] = scene.take_impacts()[..] else { panic!("there is not one impact") };
            assert_eq!((impact.instance, impact.collider), (id, 9));
            assert!(
                impact.position.abs_diff_eq(Vec3::X * 7.1, 0.01)
                    && impact.normal.abs_diff_eq(Vec3::Y, 1e-6),
                "{impact:?}"
            );
            assert!((impact.speed - 4.0).abs() < 1e-3);
            let slices = particles(&mut scene, id);
            assert!(slices.velocities[0].abs_diff_eq(Vec3::new(3.0, 2.0, 0.0), 1e-3), "{slices:?}");
            assert!(
                slices.positions[0]
                    .abs_diff_eq(Vec3::new(7.1 + 3.0 * 0.475, 2.0 * 0.475, 0.0), 0.01),
                "{slices:?}"
            );
        }
    }
}

#[test]
fn a_particle_rests_on_the_game_s_floor_with_no_more_impacts() {
    for (mut scene, gun) in
        scenes("dps.NewForceSet(fs) dps.NewGravity(0, -10, 0) dps.EndForceSet()")
    {
        scene.set_physics(floor(|_| ()));
        let id = shoot(&mut scene, gun, Start::at(Vec3::Y), Vec3::X);
        run(&mut scene, 200);
        scene.take_impacts();
        run(&mut scene, 200);
        assert!(scene.take_impacts().is_empty());
        assert!((0.0..0.01).contains(&particles(&mut scene, id).positions[0].y));
    }
}

#[test]
fn an_answer_that_makes_no_sense_or_panics_is_an_error_and_the_particle_flies_on() {
    type Change = fn(&mut PhysicsHit);
    let faults: [(Change, &str); 6] = [
        (|hit| hit.segment = 99, "segment"),
        (|hit| hit.fraction = f32::NAN, "fraction"),
        (|hit| hit.normal = Vec3::ZERO, "normal"),
        (|hit| hit.friction = -1.0, "friction"),
        (|hit| hit.resilience = f32::INFINITY, "resilience"),
        (|_| panic!("the game's own"), "panicked"),
    ];
    for (fault, cause) in faults {
        let [(mut scene, gun), _] = scenes("");
        scene.set_physics(floor(fault));
        let id = shoot(&mut scene, gun, Start::at(Vec3::Y * 0.5), Vec3::NEG_Y * 60.0);
        let error = scene.tick().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        run(&mut scene, 1);
        assert!((particles(&mut scene, id).positions[0].y + 1.5).abs() < 1e-4);
    }
}

#[test]
fn births_lie_on_the_game_s_mesh_by_area_and_take_its_velocity() {
    let pose = |x: f32| {
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 5.0], [3.0, 5.0], [0.0, 6.0]]
            .map(|[z, y]| Vec3::new(x, y, z))
    };
    for (mut scene, gun) in scenes("dps.Set(muzzle, { inherit = 1 })") {
        let id = scene.play_with_inputs(gun, Start::default(), &[("rate", 6000.0.into())]).unwrap();
        scene
            .instance(id)
            .unwrap()
            .set_mesh("muzzle", &pose(0.0), &[[0, 1, 2], [3, 4, 5]])
            .unwrap();
        for tick in 1..=20_u8 {
            let mut instance = scene.instance(id).unwrap();
            instance.set_vertices("muzzle", &pose(f32::from(tick) / 10.0)).unwrap();
            assert!(
                instance
                    .set_vertices("muzzle", &pose(f32::NAN))
                    .unwrap_err()
                    .to_string()
                    .contains("finite")
            );
            assert!(
                instance
                    .set_vertices("muzzle", &pose(0.0)[1..])
                    .unwrap_err()
                    .to_string()
                    .contains('6')
            );
            assert!(instance.set_vertices("nozzle", &pose(0.0)).is_err());
            scene.tick().unwrap();
        }
        let ParticleSlices { positions, velocities, .. } = particles(&mut scene, id);
        assert!(velocities.iter().all(|velocity| velocity.abs_diff_eq(Vec3::X * 6.0, 1e-3)));
        assert!(positions.iter().all(|place| (place.x - 2.0).abs() < 1e-3));
        let on_larger = positions.iter().filter(|place| place.y >= 5.0).count();
        assert!(positions.len() == 2000 && (1440..1560).contains(&on_larger), "{on_larger}");
    }
}

#[test]
fn a_tint_multiplies_sprites_and_lights_and_groups_are_drawn_apart() {
    for (mut scene, gun) in scenes("dps.NewLight(0, 0, 0, 1, 1, 1, 5)") {
        let [red, _] = [0, 1].map(|_| shoot(&mut scene, gun, Start::default(), Vec3::ZERO));
        run(&mut scene, 1);
        let mut instance = scene.instance(red).unwrap();
        instance.set_tint(Vec4::new(2.0, 0.5, 0.0, 0.5)).unwrap();
        instance.set_group(31).unwrap();
        assert!(instance.set_group(32).is_err() && instance.set_tint(Vec4::NAN).is_err());
        for (groups, color, light) in [
            (1 << 31, [2.0, 0.25, 0.0, 0.25], Vec3::new(1.0, 0.25, 0.0)),
            (1, [1.0, 0.5, 1.0, 0.5], Vec3::ONE),
        ] {
            let mut frame = Frame::default();
            scene.record_groups(&mut frame, None, groups).unwrap();
            assert_eq!(Vec::from_iter(frame.sprites().map(|sprite| sprite.color)), [color]);
            assert_eq!(
                Vec::from_iter(frame.lights.iter().map(|own| own.color * own.intensity)),
                [light]
            );
        }
    }
}

#[test]
fn a_shifted_origin_moves_all_alike_with_no_jump() {
    const ORIGIN: Vec3 = Vec3::new(64.0, -16.0, 32.0);
    let extra = "dps.Trail(0.3) dps.VelocityDev(2, 2, 2) dps.Recapture(muzzle) dps.Set(muzzle, { inherit = 0.5 })";
    for ((mut plain, first), (mut shifted, second)) in scenes(extra).into_iter().zip(scenes(extra))
    {
        let ids = [(&mut plain, first), (&mut shifted, second)].map(|(scene, gun)| {
            let bounce = Action::Collide { friction: 0.0, resilience: 0.5, cutoff: 0.0 };
            scene.add_shape(Plane { point: Vec3::NEG_Y, normal: Vec3::Y }, bounce).unwrap();
            scene
                .add_force(dps::forces::Radial { axis: Vec3::Y, radial: 3.0, ..Default::default() })
                .unwrap();
            let mut start = Start::default();
            start.seed = Some(1);
            scene.play_with_inputs(gun, start, &[("rate", 60.0.into())]).unwrap()
        });
        let mut origin = Vec3::ZERO;
        for frame in 0..60_u8 {
            let place = Vec3::X * f32::from(frame) / 20.0;
            plain.instance(ids[0]).unwrap().move_to(place).unwrap();
            shifted.instance(ids[1]).unwrap().move_to(place - origin).unwrap();
            if frame == 30 {
                origin = ORIGIN;
                shifted.shift_origin(origin).unwrap();
            }
            let [want, got] = [&mut plain, &mut shifted].map(|scene| {
                scene.advance(0.02).unwrap();
                let frame = frame_of(scene);
                Vec::from_iter(
                    frame.sprites().chain(frame.ribbon_points.clone()).map(|own| own.position),
                )
            });
            assert!(
                want.len() == got.len()
                    && want.iter().zip(got).all(|(want, got)| want.abs_diff_eq(got + origin, 2e-3)),
                "{frame}"
            );
        }
    }
}
