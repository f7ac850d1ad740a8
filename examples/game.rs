//! A small arena. Run with W, A, S and D, and fire with the space bar. E holds a beam on the walker,
//! which sets it alight. F5 saves the game, and F9 loads it. Saving an effect reloads it.
//!
//! This file has the window. `arena/rules.rs` has the calls to the scene.

#[path = "arena/level.rs"]
mod level;
#[path = "arena/rules.rs"]
mod rules;
#[path = "arena/walker.rs"]
mod walker;

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::time::Instant;

use dps::Renderer;
use dps::frame::{Camera, Frame};
use dps::glam::Vec3;
use dps::glium::backend::glutin::SimpleWindowBuilder;
use dps::glium::glutin::surface::WindowSurface;
use dps::glium::winit::application::ApplicationHandler;
use dps::glium::winit::event::{KeyEvent, WindowEvent};
use dps::glium::winit::event_loop::{ActiveEventLoop, EventLoop};
use dps::glium::winit::keyboard::{KeyCode, PhysicalKey};
use dps::glium::winit::window::{Window, WindowId};
use dps::glium::{Display, Surface};
use rules::Arena;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const SAVED_GAME: &str = "arena.save";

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
    fn press(&mut self, key: KeyCode) -> Result {
        match key {
            KeyCode::F5 => fs::write(SAVED_GAME, self.arena.save()?)?,
            KeyCode::F9 => self.arena.load(&fs::read(SAVED_GAME)?)?,
            _ => _ = self.keys.insert(key),
        }
        Ok(())
    }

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

        let triangles = self.arena.triangles();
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
                if !state.is_pressed() {
                    self.keys.remove(&key);
                } else if let Err(error) = self.press(key) {
                    eprintln!("{SAVED_GAME}: {error}");
                }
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
