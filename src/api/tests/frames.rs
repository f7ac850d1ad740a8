//! What frames hold, with no renderer.

use dps_common::budget::{Budget, MIB};
use glam::{Affine3A, Vec3, Vec4};

use crate::api::Context;
use crate::assets::mesh_builder::FigureMode;
use crate::base::curve::Curve;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::draw::builder::FrameSettings;
use crate::frame::packed::chunk_and_lane;
use crate::frame::{Camera, Frame, SpriteKind};
use crate::geometry::{Plane, Sphere};
use crate::sim::event::Callback;
use crate::sim::object::Action;
use crate::sim::world::SetKind;

const LAGS: [f32; 4] = [0.0, 0.1, 0.5, 0.95];

/// One system and one set of objects, both open.
struct Fixture {
    dps: Context,
    ps: Handle,
    os: Handle,
}

impl Fixture {
    fn new() -> Self {
        let mut dps = Context::new(3);
        dps.keep_previous_positions();
        let [ps, os] = [SetKind::Particles, SetKind::Objects].map(|kind| {
            let set = dps.gen_set(kind).unwrap();
            dps.open(kind, set).unwrap();
            set
        });
        Self { dps, ps, os }
    }

    fn put(&mut self) -> Handle {
        self.dps.new_particle().unwrap().unwrap()
    }

    fn source(&mut self, rate: f32) -> Handle {
        let action = Action::Source { rate, speed: 1.0, speed_dev: 0.0 };
        self.dps.new_object(Sphere::default(), action).unwrap()
    }

    fn place(&mut self, particle: Handle, position: Vec3) {
        self.dps.set(particle, &[("position", position.into())]).unwrap();
    }

    /// A die callback leaves an heir that lives for ever.
    fn tick(&mut self) {
        let ps = self.ps;
        let os = self.os;
        let heir = |dps: &mut Context, _: &_| {
            dps.open(SetKind::Particles, ps)?;
            dps.new_particle()?;
            dps.end(SetKind::Particles)
        };
        self.dps.tick(|dps| dps.iterate_particles(ps, None, Some(os), heir)).unwrap();
    }

    fn frame(&mut self, lag: f32, matrix: Affine3A) -> Frame {
        let ps = self.ps;
        let mut frame = Frame::default();
        let settings = FrameSettings { lag, ..FrameSettings::default() };
        let draw = |dps: &mut Context| dps.transform(matrix).and(dps.draw_particle_system(ps));
        self.dps.record_with(&mut frame, settings, draw).unwrap();
        frame
    }

    /// The sprites in frames at each of [`LAGS`].
    fn counts(&mut self) -> [usize; 4] {
        LAGS.map(|lag| self.frame(lag, Affine3A::IDENTITY).sprite_count())
    }

    /// From and to where along X each ribbon runs.
    fn ribbons(&mut self) -> Vec<[f32; 2]> {
        let Frame { ribbons, ribbon_points, .. } = self.frame(0.0, Affine3A::IDENTITY);
        let x = |index: u32| (ribbon_points[index as usize].position.x * 100.0).round() / 100.0;
        ribbons.iter().map(|ribbon| [x(ribbon.start), x(ribbon.end - 1)]).collect()
    }
}

#[test]
fn every_frame_shows_a_particle_or_its_heir() {
    let mut scene = Fixture::new();
    scene.dps.lifetime(Some(0.04), 0.0).unwrap();
    scene.dps.die_func(Some(Callback::new(1)));
    scene.put();
    for _ in 0..6 {
        scene.tick();
        assert_eq!(scene.counts(), [1; 4]);
    }
}

#[test]
fn a_source_shows_its_rate_times_its_lifetime_in_every_frame() {
    for (rate, want) in [(7.03, 1), (503.3, 20)] {
        let mut scene = Fixture::new();
        scene.dps.lifetime(Some(want as f32 / rate), 0.0).unwrap();
        scene.source(rate);
        (0..10).for_each(|_| scene.tick());
        for tick in 10..45 {
            scene.tick();
            assert_eq!(scene.counts(), [want; 4], "tick {tick}");
        }
    }
}

#[test]
fn what_is_added_or_made_young_between_ticks_shows_at_once() {
    let mut scene = Fixture::new();
    scene.dps.velocity(Vec3::X).unwrap();
    scene.dps.age(0.001, 0.0).unwrap();
    let source = scene.source(0.0);
    let old = scene.put();
    scene.tick();
    scene.dps.burst(source, scene.ps, 30, None).unwrap();
    scene.dps.set(old, &[("age", 0.0.into())]).unwrap();
    assert_eq!(scene.counts(), [31; 4]);
}

#[test]
fn no_frame_shows_a_particle_on_its_way_through_a_jump() {
    let mut scene = Fixture::new();
    scene.dps.velocity(Vec3::X * 60.0).unwrap();
    let jumper = scene.put();
    let stayer = scene.put();
    scene.tick();
    scene.place(jumper, Vec3::X * 40.0);
    scene.dps.set(stayer, &[("size", 2.0.into())]).unwrap();
    let sprites = scene.frame(0.25, Affine3A::IDENTITY).sprites().collect::<Vec<_>>();
    assert_eq!(sprites[0].position.x, 40.0);
    assert!((sprites[1].position.x - 0.75).abs() < 1e-5);
}

#[test]
fn a_trail_breaks_at_a_jump_and_not_where_it_is_steered_or_stopped() {
    let trailing = |speed: f32| {
        let mut scene = Fixture::new();
        scene.dps.trail(crate::draw::style::Trail { seconds: 5.0, ..Default::default() }).unwrap();
        scene.dps.velocity(Vec3::X * speed).unwrap();
        (scene.put(), scene)
    };
    let (particle, mut scene) = trailing(6.0);
    for start in [0.0, 20.0, -9.0] {
        scene.place(particle, Vec3::X * start);
        (0..10).for_each(|_| scene.tick());
    }
    assert_eq!(scene.ribbons(), [[0.0, 1.0], [20.0, 21.0], [-9.0, -8.0]]);

    let (particle, mut scene) = trailing(0.0);
    for x in [1.0, 2.0, 3.5, 4.0, 6.0, 50.0, 51.0, 52.0] {
        scene.place(particle, Vec3::X * x);
        scene.tick();
    }
    assert_eq!(scene.ribbons().split_off(1), [[2.0, 6.0], [50.0, 52.0]]);

    let (_, mut scene) = trailing(120.0);
    let wall = Plane { point: Vec3::X * 7.5, normal: Vec3::NEG_X };
    let dead_stop = Action::Collide { friction: 1.0, resilience: 0.0, cutoff: 0.0 };
    scene.dps.new_object(wall, dead_stop).unwrap();
    (0..10).for_each(|_| scene.tick());
    assert_eq!(scene.ribbons(), [[0.0, 7.5]]);
}

#[test]
fn appended_frames_keep_their_own_times_and_planes() {
    let mut all = Frame::default();
    for ticks in [30, 6] {
        let mut scene = Fixture::new();
        scene.dps.sprite(SpriteKind::Flat, None).unwrap();
        scene.put();
        (0..ticks).for_each(|_| scene.tick());
        let frame = scene.frame(0.0, Affine3A::from_scale(Vec3::new(4.0, 1.0, 1.0)));
        all.append(frame, Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2));
    }
    assert_eq!(all.sprite_count(), 2);
    for (sprite, time) in all.sprites().zip([0.5, 0.1]) {
        let look = &all.looks[sprite.look as usize];
        let [width, height] = look.plane.map(|side| side * sprite.size);
        assert_eq!(look.time, time);
        assert!(width.abs_diff_eq(Vec3::X * 0.4, 1e-6) && height.abs_diff_eq(Vec3::Y * 0.1, 1e-6));
    }
}

#[test]
fn the_vertices_of_an_open_figure_count_against_the_memory_limit() {
    let mut dps = Context::with_budget(0, Budget::new(MIB, None));
    let result = dps.record(&mut Frame::default(), |dps| {
        dps.begin(FigureMode::Points)?;
        (0..10_000).try_for_each(|_| dps.vertex(Vec3::ZERO))?;
        assert!(dps.budget().used() > 480_000);
        (0..20_000).try_for_each(|_| dps.vertex(Vec3::ZERO))
    });
    assert_eq!(result.unwrap_err(), Error::MemoryLimit(1));
    assert!(dps.budget().used() < 10_000);
}

#[test]
fn sprites_are_the_same_whether_moved_as_they_are_recorded_or_appended() {
    let mut fixture = Fixture::new();
    let dps = &mut fixture.dps;
    dps.lifetime(Some(0.2), 0.1).unwrap();
    dps.size(1.0, 0.2).unwrap();
    dps.spin(90.0, 9.0).unwrap();
    dps.sprite(SpriteKind::Streak, None).unwrap();
    fixture.source(9000.0);
    fixture.dps.size_over_life(Curve::from_keys(&[(0.0, Vec4::ONE), (1.0, Vec4::ZERO)]).ok());
    fixture.source(5000.0);
    (0..20).for_each(|_| fixture.tick());
    let ps = fixture.ps;
    let moved = Affine3A::from_scale(Vec3::splat(2.0)) * Affine3A::from_rotation_y(1.0);
    let want = fixture.frame(0.3, moved).sprites().collect::<Vec<_>>();
    assert!(want.len() > 2000);
    for (when_recorded, when_appended) in [(moved, Affine3A::IDENTITY), (Affine3A::IDENTITY, moved)]
    {
        let mut own = Frame::default();
        let mut all = Frame::default();
        let settings = FrameSettings { lag: 0.3, transform: when_recorded, ..Default::default() };
        fixture.dps.record_with(&mut own, settings, |dps| dps.draw_particle_system(ps)).unwrap();
        all.append(own, when_appended);
        assert_eq!(all.sprite_count(), want.len());

        let view = Camera::default().view(1.0);
        all.sort(&view);
        let depths = all.order.numbers.iter().map(|number| {
            let (chunk, lane) = chunk_and_lane(*number);
            view.depths(Default::default()).rank(all.packed.view(chunk).position(lane))
        });
        assert!(depths.len() == want.len() && depths.is_sorted());

        for (got, want) in all.sprites().zip(&want) {
            assert!(
                got.position.abs_diff_eq(want.position, 1e-5)
                    && got.axis.abs_diff_eq(want.axis, 1e-5)
            );
            assert!((got.size - want.size).abs() < 1e-5 && got.rotation == want.rotation);
        }
    }
}

#[test]
fn a_drawing_that_fails_adds_nothing_to_the_frame() {
    let mut fixture = Fixture::new();
    let mut frame = Frame::default();
    let ps = fixture.ps;
    let _ = fixture.put();
    fixture.dps.record(&mut frame, |dps| dps.draw_particle_system(ps)).unwrap();
    let failing = |dps: &mut Context| {
        dps.draw_particle_system(ps).and(dps.solid_cube(1.0)).and(dps.pop_matrix())
    };
    assert!(fixture.dps.record(&mut frame, failing).is_err());
    assert_eq!((frame.sprite_count(), frame.looks.len(), frame.meshes.len()), (1, 1, 0));
}

#[test]
fn a_mesh_function_draws_at_each_particle() {
    let mut fixture = Fixture::new();
    fixture.dps.mesh_func(Some(Callback::new(7)));
    fixture.dps.position(Vec3::X).unwrap();
    let particle = fixture.put();
    let Fixture { mut dps, ps, .. } = fixture;
    dps.end(SetKind::Particles).unwrap();
    dps.end(SetKind::Objects).unwrap();
    let cube = dps.new_mesh(|dps| dps.solid_cube(1.0)).unwrap();

    let mut frame = Frame::default();
    let draw_one = |dps: &mut Context, callback: Callback, count, own| {
        assert_eq!((callback.id(), count, own), (7, 0, particle));
        dps.draw_mesh(cube)
    };
    dps.record(&mut frame, |dps| dps.draw_particles(ps, draw_one)).unwrap();
    assert_eq!(frame.sprite_count(), 0);
    assert_eq!(frame.meshes[0].instances[0].transform.translation, Vec3::X.into());
}

#[test]
fn a_shader_reads_pixels_and_a_kernel_does_not() {
    let dps = Context::new(0);
    let shader = dps.new_shader(&[], |s| s.texel().map(|channel| channel * s.get("u"))).unwrap();
    assert!(shader.source.contains("sprite.texel.a") && shader.source.contains("sprite.uv.x"));
    let unknown = dps.new_shader(&[], |s| [s.get("mass"); 4]).unwrap_err();
    assert!(unknown.to_string().contains("mass"));
    let misplaced = dps.kernel(&[], |p| p.set("r", p.texel()[0])).unwrap_err();
    assert!(misplaced.to_string().contains("only a shader"));
}
