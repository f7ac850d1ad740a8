//! What happens in the arena, and all that the game says to its effects.

use std::collections::HashSet;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use dps::frame::Mesh;
use dps::glam::{Quat, Vec3, Vec4};
use dps::glium::winit::keyboard::KeyCode;
use dps::{Action, Datum, EffectId, Handle, InstanceId, Options, Scene, Script, Start};

use crate::{Result, level, walker};

const RUNNING_SPEED: f32 = 6.0;
const MISSILE_SPEED: f32 = 14.0;
const SECONDS_BETWEEN_SHOTS: f32 = 0.15;
const BOUNCE: Action = Action::Collide { friction: 0.2, resilience: 0.5, cutoff: 0.0 };
const TEAM_COLOR: Vec4 = Vec4::new(0.25, 1.0, 0.5, 1.0);

/// This and [`State`] keep ids as numbers, so that they can be saved as they are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Missile {
    trail: u64,
    position: Vec3,
    heading: Vec3,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    torch: u64,
    beam: u64,
    flames: u64,
    body: u64,
    player: Vec3,
    heading: Vec3,
    time: f32,
    /// How far the walker is alight, from 0 to 1.
    heat: f32,
    until_next_shot: f32,
    missile_count: u32,
}

pub struct Arena {
    pub scene: Scene,
    /// The missile's and the impact's come first.
    effects: Vec<(EffectId, Script)>,
    state: State,
    missiles: Vec<Missile>,
}

impl Arena {
    pub fn new() -> Result<Self> {
        let mut scene = Scene::new(Options::default())?;
        let player = Vec3::new(0.0, 0.9, 0.0);
        scene.add_force(dps::forces::Gravity { acceleration: Vec3::NEG_Y * 9.8 })?;
        scene.add_mesh(&Mesh::from_triangles(&level::level())?, BOUNCE)?;
        let body = scene
            .add_shape(dps::shapes::Sphere { center: player, inner: 0.0, outer: 0.45 }, BOUNCE)?;
        scene.set_particle_budget(Some(20_000));

        let mut effects = Vec::new();
        for path in [
            "scripts/parts/missile.lua",
            "scripts/parts/impact.lua",
            "examples/arena/torch.lua",
            "examples/arena/beam.lua",
            "examples/arena/burning.lua",
        ] {
            let script = Script::load(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))?;
            effects.push((scene.load(&script, &[])?, script));
        }
        let torch = scene.play(effects[2].0, Start::at(player + Vec3::Y))?;
        let mut start = Start::at(player);
        start.tint = TEAM_COLOR;
        start.priority = 1.0;
        let beam = scene.play(effects[3].0, start)?;
        let flames = scene.play(effects[4].0, Start::at(walker::place(0.0)))?;
        // The flames are born on the walker's own triangles.
        let pose = walker::pose(0.0);
        let triangles: Vec<_> =
            (0..pose.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        scene.instance(flames).ok_or("the flames have gone")?.set_mesh(
            "body",
            pose.as_flattened(),
            &triangles,
        )?;

        let state = State {
            torch: torch.to_bits(),
            beam: beam.to_bits(),
            flames: flames.to_bits(),
            body: body.to_bits(),
            player,
            heading: Vec3::X,
            ..State::zeroed()
        };
        Ok(Self { scene, effects, state, missiles: Vec::new() })
    }

    fn run(&mut self, keys: &HashSet<KeyCode>, dt: f32) -> Result {
        let state = &mut self.state;
        let axis = |less, more| f32::from(keys.contains(&more)) - f32::from(keys.contains(&less));
        let way =
            Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS))
                .normalize_or_zero();
        let next = state.player + way * RUNNING_SPEED * dt;
        state.heading = way.normalize_or(state.heading);
        if !level::is_solid(next, 0.4) {
            state.player = next;
        }
        self.scene.move_object(Handle::from_bits(state.body), state.player, false)?;
        if let Some(mut torch) = self.scene.instance(InstanceId::from_bits(state.torch)) {
            torch.move_to(state.player + Vec3::Y)?;
        }
        Ok(())
    }

    /// The beam joins two actors that both move, and sets one of them alight.
    fn burn(&mut self, is_beaming: bool, dt: f32) -> Result {
        let state = &mut self.state;
        state.heat = (state.heat + if is_beaming { dt } else { -dt / 5.0 }).clamp(0.0, 1.0);
        let feet = walker::place(state.time);
        if let Some(mut beam) = self.scene.instance(InstanceId::from_bits(state.beam)) {
            beam.move_to(state.player)?;
            beam.set_input("target", feet + 1.5 * Vec3::Y - state.player)?;
            beam.set_input("rate", 2500.0 * f64::from(is_beaming))?;
            beam.set_input("glow", f64::from(is_beaming))?;
        }
        if let Some(mut flames) = self.scene.instance(InstanceId::from_bits(state.flames)) {
            flames.move_to(feet)?;
            flames.set_vertices("body", walker::pose(state.time).as_flattened())?;
            flames.set_input("rate", 600.0 * f64::from(state.heat))?;
        }
        Ok(())
    }

    fn fire(&mut self) -> Result {
        let State { player, heading, torch, .. } = self.state;
        let mut start = Start::at(player + heading * 0.6);
        start.rotation = Quat::from_rotation_arc(Vec3::Y, heading);
        let trail = self.scene.play(self.effects[0].0, start)?.to_bits();
        self.missiles.push(Missile { trail, position: start.position, heading });
        self.state.until_next_shot = SECONDS_BETWEEN_SHOTS;
        if let Some(mut torch) = self.scene.instance(InstanceId::from_bits(torch)) {
            torch.send("game:flare", &[Datum::Number(5.0)])?;
        }
        Ok(())
    }

    fn fly(&mut self, dt: f32) -> Result {
        for mut missile in std::mem::take(&mut self.missiles) {
            let Some(mut trail) = self.scene.instance(InstanceId::from_bits(missile.trail)) else {
                continue;
            };
            let next = missile.position + missile.heading * MISSILE_SPEED * dt;
            if level::is_solid(next, 0.1) {
                trail.stop();
                let mut start = Start::at(missile.position);
                start.rotation = Quat::from_rotation_arc(Vec3::Y, -missile.heading);
                self.scene.play(self.effects[1].0, start)?;
            } else {
                trail.move_to(next)?;
                missile.position = next;
                self.missiles.push(missile);
            }
        }
        Ok(())
    }

    fn reload(&mut self) {
        for (effect, script) in &mut self.effects {
            if script.refresh()
                && let Err(error) = self.scene.reload(*effect, script)
            {
                eprintln!("{error}");
            }
        }
    }

    pub fn update(&mut self, keys: &HashSet<KeyCode>, dt: f32) -> Result {
        self.reload();
        self.state.time += dt;
        self.run(keys, dt)?;
        self.burn(keys.contains(&KeyCode::KeyE), dt)?;
        self.state.until_next_shot -= dt;
        if keys.contains(&KeyCode::Space) && self.state.until_next_shot <= 0.0 {
            self.fire()?;
        }
        self.fly(dt)?;
        Ok(self.scene.advance(dt.into())?)
    }

    /// Of the level, the player and the walker.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let State { player, time, .. } = self.state;
        let reach = Vec3::new(0.3, 0.7, 0.3);
        let mut triangles = level::level();
        triangles.extend(level::triangles([player - reach, player + reach]));
        let placed = |corners: [Vec3; 3]| corners.map(|corner| corner + walker::place(time));
        triangles.extend(walker::pose(time).into_iter().map(placed));
        triangles
    }

    /// The game's own state, its missiles, and then the effects.
    pub fn save(&self) -> Result<Vec<u8>> {
        let state = State { missile_count: self.missiles.len() as u32, ..self.state };
        let effects = self.scene.save_bytes()?;
        Ok([bytemuck::bytes_of(&state), bytemuck::cast_slice(&self.missiles), &effects].concat())
    }

    /// If it fails, the game goes on as it was.
    pub fn load(&mut self, mut bytes: &[u8]) -> Result {
        let mut take = |count| bytes.split_off(..count).ok_or("the saved game is cut short");
        let state: State = bytemuck::pod_read_unaligned(take(size_of::<State>())?);
        let missiles = take(state.missile_count as usize * size_of::<Missile>())?;
        self.scene.load_bytes(bytes)?;
        self.state = state;
        self.missiles =
            missiles.chunks(size_of::<Missile>()).map(bytemuck::pod_read_unaligned).collect();
        Ok(())
    }
}
