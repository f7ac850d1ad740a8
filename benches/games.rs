//! What a game does in each frame, beside the tick or the recording of that frame.

#[expect(dead_code, reason = "it needs only a part")]
mod timing;

use std::hint::black_box;

use dps::frame::{Camera, DrawList, DrawOrder, Frame};
use dps::glam::Vec3;
use dps::{Action, InstanceId, Scene, Script, Start};
use timing::{best, options, seconds};

const JET: &str = r##"
dps.Pooled() dps.Input("aim", { 0, 3, 0 }) dps.Input("heat", 1)
local ps, fs, os = dps.GenParticleSystem(), dps.GenForceSet(), dps.GenObjectSet()
dps.NewForceSet(fs) dps.NewGravity(0, -9.8, 0) dps.NewDamping(0.5) dps.EndForceSet()
dps.NewObjectSet(os)
  dps.Blend(dps.ADDITIVE) dps.Lifetimef(1) dps.ColorOverLife({ "#ffff99", "#ff4d0000" })
  dps.BirthKernel(function(p) p.velocity = p.velocity + p.input.aim * p.input.heat end)
  dps.Name(dps.NewSphere(0, 0, 0,  0, 0.1,  dps.SOURCE, 50, 3, 1), "source")
dps.EndObjectSet()
dps.Play(ps, fs, os)
"##;

/// Each has 50 particles.
fn jets(count: u16) -> Scene {
    let mut scene = Scene::new(options("")).unwrap();
    let effect = scene.load(&Script::from_source("jet.lua", JET), &[]).unwrap();
    for index in 0..count {
        scene.play(effect, Start::at(Vec3::X * f32::from(index))).unwrap();
    }
    (0..120).for_each(|_| scene.tick().unwrap());
    scene
}

/// Missiles and their impacts over a floor: about 25,000 particles of several looks, with lights.
fn arena() -> Scene {
    let mut scene = Scene::new(options("")).unwrap();
    let floor = dps::shapes::Plane { point: Vec3::ZERO, normal: Vec3::Y };
    scene
        .add_shape(floor, Action::Collide { friction: 0.2, resilience: 0.4, cutoff: 0.0 })
        .unwrap();
    scene.add_force(dps::forces::Gravity { acceleration: Vec3::NEG_Y * 9.8 }).unwrap();
    let [missile, impact] = ["missile", "impact"].map(|name| {
        let path = format!("{}/scripts/parts/{name}.lua", env!("CARGO_MANIFEST_DIR"));
        scene.load(&Script::load(path).unwrap(), &[]).unwrap()
    });
    let place =
        |number: u16| Vec3::new(f32::from(number % 23) - 11.0, 1.0, -f32::from(number % 19));
    let missiles: Vec<_> =
        (0..60).map(|number| scene.play(missile, Start::at(place(number))).unwrap()).collect();
    for tick in 0..120 {
        (0..7).for_each(|number| {
            _ = scene.play(impact, Start::at(place(7 * tick + number))).unwrap()
        });
        for (number, id) in (0..).zip(&missiles) {
            scene
                .instance(*id)
                .unwrap()
                .move_to(place(number) + Vec3::X * f32::from(tick) / 10.0)
                .unwrap();
        }
        scene.tick().unwrap();
    }
    scene
}

fn row(measure: &str, result: f64, goal: &str) {
    println!("| {measure} | {result:.2} | {goal} |");
}

fn draw_lists(name: &str, scene: &mut Scene, order: DrawOrder) {
    let view = Camera::default().view(16.0 / 9.0);
    let mut frame = Frame::default();
    let mut lists = [DrawList::default(), DrawList::default()];
    lists[1].is_instanced = true;
    scene.advance(0.01).unwrap();
    let [recording, triangles, instanced] = best(|| {
        let recording = seconds(|| {
            frame.clear();
            frame.stage.order = order;
            scene.record(&mut frame, None).unwrap();
        });
        let [triangles, instanced] =
            lists.each_mut().map(|list| seconds(|| list.build(&frame, &view, 720)));
        [recording, triangles, instanced]
    });
    let name = format!("{name}, {order:?}, {} sprites", frame.sprite_count());
    row(&format!("{name}: the instanced list, ms"), instanced * 1e3, "");
    row("That, over recording", instanced / recording, "at most 1");
    row("That, over the list of triangles", instanced / triangles, "");
    for (list, kind) in lists.iter().zip(["triangles", "instanced sprites"]) {
        row(&format!("Commands, with {kind}"), list.commands.len() as f64, "");
    }
}

fn saving(name: &str, scene: &mut Scene) {
    let saved = scene.save().unwrap();
    let [tick, save, restore, to_bytes] = best(|| {
        let mut times = [0.0; 4];
        // As in a rollback, each comes after a tick.
        for _ in 0..8 {
            times[0] += timing::once(|| scene.tick().unwrap());
            times[1] += timing::once(|| drop(scene.save().unwrap()));
            times[3] += timing::once(|| drop(scene.save_bytes().unwrap()));
            times[2] += timing::once(|| scene.restore(&saved).unwrap());
        }
        times
    });
    row(&format!("{name}: saving for a rollback, over the tick"), save / tick, "at most 1");
    row("Restoring, over the tick", restore / tick, "at most 1");
    row("Saving as bytes, over the tick", to_bytes / tick, "");
    row(
        "Those bytes, for each particle",
        scene.save_bytes().unwrap().len() as f64 / scene.particle_count() as f64,
        "",
    );
}

fn inputs(scene: &mut Scene) {
    let ids = scene.instances();
    let mut heat = 1.0;
    let mut steer = |scene: &mut Scene, ids: &[InstanceId]| {
        heat = 2.1 - heat;
        for id in ids {
            let mut instance = scene.instance(*id).unwrap();
            instance.set_input("aim", Vec3::Y * heat as f32).unwrap();
            instance.set_input("heat", heat).unwrap();
        }
    };
    let [setting, tick] =
        best(|| [seconds(|| steer(scene, &ids)), seconds(|| scene.tick().unwrap())]);
    row(
        "Setting two inputs on each of 2,000 instances, over their tick",
        setting / tick,
        "at most 0.2",
    );
}

fn vertices() {
    let mut scene = jets(1);
    let id = scene.instances()[0];
    let vertices: Vec<_> =
        (0..5002_u16).map(|n| Vec3::new(f32::from(n / 2), f32::from(n % 2), 0.0)).collect();
    let triangles: Vec<_> =
        (0..10_000).map(|n| [n / 2, n / 2 + 1 + n % 2, n / 2 + 2 - n % 2]).collect();
    let mut instance = scene.instance(id).unwrap();
    instance.set_mesh("source", &vertices, &triangles).unwrap();
    let mut copy = vertices.clone();
    let [setting, copying] = best(|| {
        [
            seconds(|| instance.set_vertices("source", black_box(&vertices)).unwrap()),
            seconds(|| black_box(&mut copy).copy_from_slice(black_box(&vertices))),
        ]
    });
    row("New vertices for 10,000 triangles, over copying them", setting / copying, "at most 10");
}

fn main() {
    println!("| Measure | Result | Goal |\n| --- | --- | --- |");
    inputs(&mut jets(2000));
    vertices();
    saving("The arena", &mut arena());
    saving("2,000 instances of 50", &mut jets(2000));
    for order in [DrawOrder::LightLast, DrawOrder::ByDepth] {
        draw_lists("The arena", &mut arena(), order);
    }
}
