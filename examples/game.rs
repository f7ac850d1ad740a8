//! A small glium game. Torches circle a wall that the game draws itself, into the same depth
//! buffer. One is lit each second, or at any key, and is stopped when it says that it is tired.

#![expect(clippy::disallowed_methods, reason = "a game need not give the same bits everywhere")]

use std::error::Error;
use std::time::Instant;

use dps::frame::{Camera, Frame};
use dps::glam::{Affine3A, Vec3};
use dps::glium::backend::glutin::SimpleWindowBuilder;
use dps::glium::glutin::surface::WindowSurface;
use dps::glium::winit::application::ApplicationHandler;
use dps::glium::winit::event::WindowEvent;
use dps::glium::winit::event_loop::{ActiveEventLoop, EventLoop};
use dps::glium::winit::window::{Window, WindowId};
use dps::glium::{Display, Rect, Surface};
use dps::{Datum, Effect, Options, Renderer, Script};

const TORCH: &str = r#"
local flames, objects = dps.GenParticleSystem(), dps.GenObjectSet()
dps.NewObjectSet(objects)
  dps.Blend(dps.ADDITIVE) dps.Sizef(0.7, 0.2) dps.SizeOverLife({ 1, 0 }) dps.Lifetimef(0.8, 0.2)
  dps.Color3f(table.unpack(dps.Param("color", { 1, 0.4, 0.1 })))
  local source = dps.NewCone(0, 0.3, 0,  0, 0, 0,  0, 0.1,  dps.SOURCE, 120, 2, 0.5)
dps.EndObjectSet()
dps.On("game:flare", function(count) dps.Burst(source, flames, count) end)
dps.After(5, function() dps.Emit("torch:tired") end)
dps.On("update", function() dps.IterateParticles(flames, nil, objects) end)
dps.On("draw", function() dps.DrawParticleSystem(flames) end)
"#;

struct Game {
    renderer: Renderer,
    display: Display<WindowSurface>,
    window: Window,
    script: Script,
    /// Kept for its memory.
    frame: Frame,
    /// Each with the time when it was lit.
    torches: Vec<(Effect, f64)>,
    started: Instant,
    time: f64,
}

impl Game {
    fn light(&mut self) -> Result<(), Box<dyn Error>> {
        let mut options = Options::default();
        options.seed = self.time.to_bits();
        options.params.push(("color".into(), format!("1,0.4,{}", 0.5 + 0.5 * self.time.sin())));
        let mut torch = Effect::spawn(&self.script, options)?;
        torch.send("game:flare", &[Datum::Number(60.0)])?;
        self.torches.push((torch, self.time));
        Ok(())
    }

    fn play(&mut self) -> Result<(), Box<dyn Error>> {
        let before = std::mem::replace(&mut self.time, self.started.elapsed().as_secs_f64());
        if before.floor() != self.time.floor() {
            self.light()?;
        }
        self.frame.clear();
        for (torch, lit) in &mut self.torches {
            let angle = 1.2 * (self.time - *lit) as f32;
            torch.set_transform(Affine3A::from_translation(Vec3::new(
                3.0 * angle.cos(),
                -1.0,
                3.0 * angle.sin(),
            )));
            // One that fails is finished, and the rest go on.
            if let Err(error) =
                torch.advance(self.time - before).and_then(|()| torch.record(&mut self.frame))
            {
                eprintln!("{error}");
            }
            if torch.take_events().iter().any(|event| event.name == "torch:tired") {
                torch.stop();
            }
        }
        self.torches.retain(|(torch, _)| !torch.is_finished());

        let mut target = self.display.draw();
        let (width, height) = target.get_dimensions();
        let view = Camera::default().view(width as f32 / height as f32);
        target.clear_color_and_depth((0.02, 0.02, 0.04, 1.0), 1.0);
        // The wall is the least geometry that a game can have: a cleared rectangle with a depth.
        let depth = (view.projection * view.view).project_point3(Vec3::ZERO).z / 2.0 + 0.5;
        let wall =
            Rect { left: width * 9 / 20, bottom: 0, width: width / 10, height: height * 3 / 4 };
        target.clear(Some(&wall), Some((0.2, 0.2, 0.25, 1.0)), false, Some(depth), None);
        let drawn = self.renderer.draw(&mut target, &self.frame, &view);
        target.finish()?;
        Ok(drawn.map(drop)?)
    }
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = match event {
            WindowEvent::CloseRequested => return event_loop.exit(),
            WindowEvent::Resized(size) => return self.display.resize(size.into()),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => self.light(),
            WindowEvent::RedrawRequested => self.play(),
            _ => return,
        };
        if let Err(error) = result {
            eprintln!("{error}");
            event_loop.exit();
        }
        self.window.request_redraw();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let event_loop = EventLoop::new()?;
    let (window, display) = SimpleWindowBuilder::new().with_title("Torches").build(&event_loop);
    let (renderer, script) = (Renderer::new(&display)?, Script::from_source("torch.lua", TORCH));
    let mut game = Game {
        renderer,
        display,
        window,
        script,
        frame: Frame::default(),
        torches: Vec::new(),
        started: Instant::now(),
        time: 0.0,
    };
    Ok(event_loop.run_app(&mut game)?)
}
