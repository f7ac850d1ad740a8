//! A small arena. Run with W, A, S and D, and fire with the space bar. The player carries a torch,
//! missiles leave their smoke behind, and their sparks bounce off the level and the player. Saving
//! an effect reloads it.

#[path = "arena/level.rs"]
mod level;

use std::collections::HashSet;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use dps::frame::{Camera, Frame, Mesh};
use dps::glam::{Quat, Vec3};
use dps::glium::backend::glutin::SimpleWindowBuilder;
use dps::glium::glutin::surface::WindowSurface;
use dps::glium::winit::application::ApplicationHandler;
use dps::glium::winit::event::{KeyEvent, WindowEvent};
use dps::glium::winit::event_loop::{ActiveEventLoop, EventLoop};
use dps::glium::winit::keyboard::{KeyCode, PhysicalKey};
use dps::glium::winit::window::{Window, WindowId};
use dps::glium::{Display, Surface};
use dps::{Action, Datum, EffectId, Handle, InstanceId, Options, Renderer, Scene, Script, Start};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const RUNNING_SPEED: f32 = 6.0;
const MISSILE_SPEED: f32 = 14.0;
const SECONDS_BETWEEN_SHOTS: f32 = 0.15;
const BOUNCE: Action = Action::Collide { friction: 0.2, resilience: 0.5, cutoff: 0.0 };

struct Missile {
    trail: InstanceId,
    position: Vec3,
    heading: Vec3,
}

struct Arena {
    scene: Scene,
    /// The missile's, the impact's and the torch's.
    effects: [(EffectId, Script); 3],
    torch: InstanceId,
    body: Handle,
    player: Vec3,
    heading: Vec3,
    until_next_shot: f32,
    missiles: Vec<Missile>,
}

impl Arena {
    fn new() -> Result<Self> {
        let mut scene = Scene::new(Options::default())?;
        let player = Vec3::new(0.0, 0.9, 0.0);
        scene.add_force(dps::forces::Gravity { acceleration: Vec3::NEG_Y * 9.8 })?;
        scene.add_mesh(&Mesh::from_triangles(&level::level())?, BOUNCE)?;
        let body = scene
            .add_shape(dps::shapes::Sphere { center: player, inner: 0.0, outer: 0.45 }, BOUNCE)?;
        scene.set_particle_budget(Some(20_000));

        let mut load = |path| -> Result<_> {
            let script = Script::load(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))?;
            Ok((scene.load(&script, &[])?, script))
        };
        let effects = [
            load("scripts/parts/missile.lua")?,
            load("scripts/parts/impact.lua")?,
            load("examples/arena/torch.lua")?,
        ];
        let torch = scene.play(effects[2].0, Start::at(player + Vec3::Y))?;
        Ok(Self {
            scene,
            effects,
            torch,
            body,
            player,
            heading: Vec3::X,
            until_next_shot: 0.0,
            missiles: Vec::new(),
        })
    }

    fn run(&mut self, keys: &HashSet<KeyCode>, dt: f32) -> Result {
        let axis = |less, more| f32::from(keys.contains(&more)) - f32::from(keys.contains(&less));
        let way =
            Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS))
                .normalize_or_zero();
        let next = self.player + way * RUNNING_SPEED * dt;
        self.heading = way.normalize_or(self.heading);
        if !level::is_solid(next, 0.4) {
            self.player = next;
        }
        self.scene.move_object(self.body, self.player, false)?;
        if let Some(mut torch) = self.scene.instance(self.torch) {
            torch.move_to(self.player + Vec3::Y)?;
        }
        Ok(())
    }

    fn fire(&mut self) -> Result {
        let mut start = Start::at(self.player + self.heading * 0.6);
        start.rotation = Quat::from_rotation_arc(Vec3::Y, self.heading);
        let trail = self.scene.play(self.effects[0].0, start)?;
        self.missiles.push(Missile { trail, position: start.position, heading: self.heading });
        self.until_next_shot = SECONDS_BETWEEN_SHOTS;
        Ok(self
            .scene
            .instance(self.torch)
            .map_or(Ok(()), |mut torch| torch.send("game:flare", &[Datum::Number(5.0)]))?)
    }

    fn fly(&mut self, dt: f32) -> Result {
        for mut missile in std::mem::take(&mut self.missiles) {
            let Some(mut trail) = self.scene.instance(missile.trail) else { continue };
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

    fn update(&mut self, keys: &HashSet<KeyCode>, dt: f32) -> Result {
        for (effect, script) in &mut self.effects {
            if script.refresh()
                && let Err(error) = self.scene.reload(*effect, script)
            {
                eprintln!("{error}");
            }
        }
        self.run(keys, dt)?;
        self.until_next_shot -= dt;
        if keys.contains(&KeyCode::Space) && self.until_next_shot <= 0.0 {
            self.fire()?;
        }
        self.fly(dt)?;
        Ok(self.scene.advance(dt.into())?)
    }
}

struct Game {
    renderer: Renderer,
    painter: level::Painter,
    display: Display<WindowSurface>,
    window: Window,
    arena: Arena,
    keys: HashSet<KeyCode>,
    /// Kept for its memory.
    frame: Frame,
    last_frame: Instant,
}

impl Game {
    fn play(&mut self) -> Result {
        // A missile must not pass through a wall in one long frame.
        let dt = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f32()
            .min(0.04);
        self.arena.update(&self.keys, dt)?;

        let size = self.window.inner_size();
        let mut camera = Camera::default();
        camera.eye = Vec3::new(0.0, 15.0, 13.0);
        let view = camera.view(size.width as f32 / size.height.max(1) as f32);
        self.frame.clear();
        self.arena.scene.record(&mut self.frame, Some(&view))?;

        let player = self.arena.player;
        let reach = Vec3::new(0.3, 0.7, 0.3);
        let triangles: Vec<_> = level::level()
            .into_iter()
            .chain(level::triangles([player - reach, player + reach]))
            .collect();
        let mut target = self.display.draw();
        target.clear_color_and_depth((0.02, 0.02, 0.04, 1.0), 1.0);
        let painted = self.painter.draw(&self.display, &mut target, &triangles, &self.frame, &view);
        let drawn = self.renderer.draw(&mut target, &self.frame, &view);
        target.finish()?;
        painted.and(Ok(drawn.map(drop)?))
    }
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => self.display.resize(size.into()),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => {
                _ = if state.is_pressed() { self.keys.insert(key) } else { self.keys.remove(&key) };
            }
            WindowEvent::RedrawRequested => {
                if let Err(error) = self.play() {
                    eprintln!("{error}");
                    event_loop.exit();
                }
                self.window.request_redraw();
            }
            _ => {}
        }
    }
}

fn main() -> Result {
    let event_loop = EventLoop::new()?;
    let (window, display) =
        SimpleWindowBuilder::new().with_title("Arena").with_inner_size(960, 600).build(&event_loop);
    let renderer = Renderer::new(&display)?;
    let painter = level::Painter::new(&display)?;
    let arena = Arena::new()?;
    let mut game = Game {
        renderer,
        painter,
        display,
        window,
        arena,
        keys: HashSet::new(),
        frame: Frame::default(),
        last_frame: Instant::now(),
    };
    Ok(event_loop.run_app(&mut game)?)
}
