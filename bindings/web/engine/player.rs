//! One effect on one canvas.

use std::sync::Arc;

use dps::bindings::dump::DumpWriter;
use dps::bindings::{Background, Gesture, Input, Orbit, Playback, Role, Setup, Viewport};
use dps::frame::Frame;
use dps::glam::Vec2;
use dps::{Message, Options, Script, ScriptError};
use serde_json::{Value, json};

use crate::files::PageFiles;
use crate::inbox::Inbox;
use crate::protocol::{self, Load, Request};
use crate::tuning::Replay;
use crate::webgl::Canvas;

/// A quarter of what WebAssembly can address here.
const MEMORY_LIMIT: usize = 512 << 20;

#[derive(Default)]
pub struct Player {
    playback: Option<Playback>,
    canvas: Option<Canvas>,
    frame: Frame,
    orbit: Orbit,
    viewport: Viewport,
    inbox: Inbox,
}

fn failure(message: impl ToString) -> ScriptError {
    let mut error = ScriptError::default();
    error.message = message.to_string();
    error
}

impl Player {
    pub fn answer(&mut self, request: Request) -> Value {
        let lists_params =
            matches!(request, Request::Load(_) | Request::SetParam { .. } | Request::Restart {});
        let mut reply = self
            .carry_out(request)
            .unwrap_or_else(|error| json!({ "error": protocol::problem(&error) }));
        reply["messages"] = self.inbox.take().into_iter().map(protocol::message).collect();
        if let Some(playback) = &self.playback {
            let events = self.inbox.events.drain(..).chain(playback.take_events());
            reply["events"] = events.map(|event| json!({ "name": event.name, "values": event.data.iter().map(protocol::value).collect::<Value>() })).collect();
            reply["status"] = json!({ "ticks": playback.ticks(), "particles": playback.stats().particles, "takesMouse": playback.takes_mouse(), "hasFailed": playback.failure.is_some() });
            if lists_params {
                reply["params"] = playback
                    .params()
                    .iter()
                    .map(|param| {
                        protocol::param(
                            param.into(),
                            param.value.to_string(),
                            param.default.to_string(),
                        )
                    })
                    .collect();
            }
        }
        reply
    }

    fn carry_out(&mut self, request: Request) -> Result<Value, ScriptError> {
        let camera = self.frame.stage.camera;
        match request {
            Request::Load(load) => self.load(load)?,
            Request::SetParam { name, value, paused } => {
                if let Some(playback) = &mut self.playback {
                    let replay =
                        Replay { goal: playback.ticks(), is_paused: paused, inbox: &self.inbox };
                    self.inbox.events = replay.set_param(playback, &name, &value)?;
                }
            }
            Request::NewContext {} => {
                // What a lost context held went with it, and its names may now be those of others.
                std::mem::forget(self.canvas.take());
                self.canvas = Some(Canvas::new().map_err(failure)?);
            }
            Request::Resize { width, height } => self.viewport.size = [width, height],
            Request::Turn { x, y } => self.orbit.apply(Gesture::Turn(Vec2::new(x, y)), camera),
            Request::Pan { x, y } => self.orbit.apply(Gesture::Pan(Vec2::new(x, y)), camera),
            Request::Zoom { notches } => self.orbit.apply(Gesture::Zoom(notches), camera),
            Request::ResetCamera {} => self.orbit = Orbit::default(),
            Request::Draw { transparent } => self.draw(transparent)?,
            other => {
                return self
                    .playback
                    .as_mut()
                    .map_or(Ok(json!({})), |playback| drive(playback, other));
            }
        }
        self.viewport.camera = self.orbit.over(self.frame.stage.camera);
        self.playback.iter_mut().for_each(|playback| playback.set_viewport(self.viewport));
        Ok(json!({}))
    }

    /// If it fails before its first frame, the effect before goes on.
    fn load(&mut self, load: Load) -> Result<(), ScriptError> {
        let file = &load.file;
        let script = match load.bundled {
            true => Script::bundled(file)
                .ok_or_else(|| failure(format!("no effect named {file:?} comes with dps")))?,
            false => Script::from_files(Arc::new(PageFiles), file)?,
        };
        let inbox = self.inbox.clone();
        let mut options = Options::default();
        options.seed = load.seed;
        options.params = load.params;
        options.memory_limit = MEMORY_LIMIT;
        options.on_message = Arc::new(move |message| inbox.push(message));
        let setup = Setup {
            draws: load.draws,
            listens: true,
            is_timed: false,
            viewport: self.viewport,
            role: Role::Alone,
        };
        let mut playback = Playback::unloaded(&script, options, setup);
        playback.load(Default::default())?;
        for problem in playback.param_problems() {
            self.inbox.push(Message::Warning(problem.to_string()));
        }
        let replay = Replay { goal: load.ticks, is_paused: load.paused, inbox: &self.inbox };
        self.inbox.events = replay.run(&mut playback)?;
        self.playback = Some(playback);
        Ok(())
    }

    /// After an error, the last frame stays.
    fn draw(&mut self, transparent: bool) -> Result<(), ScriptError> {
        let (Some(playback), Some(canvas)) = (&mut self.playback, &mut self.canvas) else {
            return Ok(());
        };
        let recorded =
            if playback.failure.is_some() { Ok(()) } else { playback.record_now(&mut self.frame) };
        let (camera, background) = (
            self.frame.stage.camera,
            if transparent { Background::Transparent } else { Background::Own },
        );
        let view = self.orbit.over(camera).unwrap_or(camera).view(self.viewport.aspect());
        recorded
            .and(canvas.draw(&self.frame, &view, self.viewport.size, background).map_err(failure))
    }
}

fn drive(playback: &mut Playback, request: Request) -> Result<Value, ScriptError> {
    match request {
        Request::Restart {} => playback.restart()?,
        Request::Dump {} => {
            let mut rows = Vec::new();
            DumpWriter { is_ply: false, is_interrupted: || false }
                .rows(playback, &mut rows)
                .map_err(failure)?;
            return Ok(json!({ "dump": String::from_utf8_lossy(&rows) }));
        }
        // It has been reported.
        _ if playback.failure.is_some() => {}
        Request::Advance { .. } if playback.is_over() => playback.restart()?,
        Request::Advance { seconds } => playback.advance(seconds)?,
        Request::Tick { count } => (0..count).try_for_each(|_| playback.tick())?,
        Request::Send { name, values } => {
            playback.send(&name, &values.iter().map(protocol::datum).collect::<Vec<_>>())?
        }
        Request::Key { name, pressed } => playback.send_input(&Input::Key { name, pressed })?,
        Request::Mouse { button, pressed, x, y } => playback.send_input(&Input::Mouse {
            button: ["left", "middle", "right"][usize::from(button.min(2))],
            pressed,
            x,
            y,
        })?,
        Request::MouseMove { x, y } => playback.send_input(&Input::MouseMove { x, y })?,
        _ => {}
    }
    Ok(json!({}))
}
