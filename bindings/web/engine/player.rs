//! One effect on one canvas.

use std::sync::Arc;

use dps::frame::{Frame, Gesture, Orbit, Viewport};
use dps::glam::Vec2;
use dps::{Background, Effect, Input, Message, Options, Script, ScriptError, Setup};
use serde_json::{Value, json};

use crate::protocol::{self, Load, Request};
use crate::webgl::Canvas;
use dps_web::files::PageFiles;
use dps_web::inbox::Inbox;
use dps_web::json;

/// A quarter of what WebAssembly can address here.
const MEMORY_LIMIT: usize = 512 << 20;

#[derive(Default)]
pub struct Player {
    effect: Option<Effect>,
    script: Option<Script>,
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
        let lists_params = matches!(
            request,
            Request::Load(_)
                | Request::SetParam { .. }
                | Request::Restart {}
                | Request::Revise { .. }
        );
        let mut reply = self
            .carry_out(request)
            .unwrap_or_else(|error| json!({ "error": json::problem(&error) }));
        reply["messages"] = self.inbox.take().into_iter().map(json::message).collect();
        if let Some(effect) = &mut self.effect {
            let events = effect.take_events().into_iter();
            reply["events"] = events.map(|event| json!({ "name": event.name, "values": event.data.iter().map(json::value).collect::<Value>() })).collect();
            reply["status"] = json!({ "ticks": effect.ticks(), "particles": effect.particle_count(), "takesMouse": effect.takes_mouse(), "hasFailed": effect.failure().is_some() });
            if lists_params {
                reply["params"] = effect.params().iter().map(json::param).collect();
            }
        }
        reply
    }

    fn carry_out(&mut self, request: Request) -> Result<Value, ScriptError> {
        let camera = self.frame.stage.camera;
        match request {
            Request::Load(load) => self.load(load)?,
            Request::SetParam { name, value, paused } => {
                if let Some(effect) = &mut self.effect {
                    effect.tune(&name, &value, paused)?;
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
            Request::Revise { code, spares_assets, forget, paused } => {
                let Some((effect, script)) = self.effect.as_mut().zip(self.script.as_ref()) else {
                    return Err(failure("no script is playing"));
                };
                forget.iter().for_each(|name| effect.forget_param(name));
                effect.revise(&script.with_text(code.as_bytes()), spares_assets, paused)?;
                return Ok(json!({ "answer": serde_json::to_string(&effect.take_trace()).ok() }));
            }
            Request::Catalog {} => return Ok(json!({ "answer": protocol::catalog() })),
            Request::View {} => {
                let seen = self.orbit.over(camera).unwrap_or(camera);
                return Ok(json!({ "answer": protocol::view(seen, self.viewport.aspect()) }));
            }
            Request::Pick { x, y } => {
                let seen = self.orbit.over(camera).unwrap_or(camera);
                let (origin, direction) = seen.ray(x, y, self.viewport.aspect());
                let handle = self.effect.as_ref().and_then(|own| own.pick(origin, direction));
                return Ok(json!({ "answer": handle.map(|own| own.to_bits()) }));
            }
            other => {
                return self.effect.as_mut().map_or(Ok(json!({})), |effect| drive(effect, other));
            }
        }
        self.viewport.camera = self.orbit.over(self.frame.stage.camera);
        self.effect.iter_mut().for_each(|effect| effect.look_through(self.viewport));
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
        let mut setup = Setup::default();
        setup.draws = load.draws;
        setup.viewport = self.viewport;
        setup.ends = false;
        let mut effect = Effect::spawn_with(&script, options, setup)?;
        for problem in effect.param_problems() {
            self.inbox.push(Message::Warning(problem.to_string()));
        }
        effect.replay(load.ticks, load.paused)?;
        self.effect = Some(effect);
        self.script = Some(script);
        Ok(())
    }

    /// After an error, the last frame stays.
    fn draw(&mut self, transparent: bool) -> Result<(), ScriptError> {
        let (Some(effect), Some(canvas)) = (&mut self.effect, &mut self.canvas) else {
            return Ok(());
        };
        let recorded = if effect.failure().is_some() {
            Ok(())
        } else {
            self.frame.clear();
            effect.record(&mut self.frame)
        };
        let camera = self.frame.stage.camera;
        let background = if transparent { Background::Transparent } else { Background::Own };
        let view = self.orbit.over(camera).unwrap_or(camera).view(self.viewport.aspect());
        recorded
            .and(canvas.draw(&self.frame, &view, self.viewport.size, background).map_err(failure))
    }
}

fn drive(effect: &mut Effect, request: Request) -> Result<Value, ScriptError> {
    match request {
        Request::Restart {} => effect.restart()?,
        Request::Dump {} => {
            let mut rows = Vec::new();
            effect.write_csv(&mut rows).map_err(failure)?;
            return Ok(json!({ "dump": String::from_utf8_lossy(&rows) }));
        }
        // It has been reported.
        _ if effect.failure().is_some() => {}
        Request::Advance { .. } if effect.is_over() => effect.restart()?,
        Request::Advance { seconds } => effect.advance(seconds)?,
        Request::Tick { count } => (0..count).try_for_each(|_| effect.tick())?,
        Request::Send { name, values } => {
            effect.send(&name, &values.iter().map(json::datum).collect::<Vec<_>>())?
        }
        Request::Key { name, pressed } => effect.send_input(&Input::Key { name, pressed })?,
        Request::Mouse { button, pressed, x, y } => effect.send_input(&Input::Mouse {
            button: ["left", "middle", "right"][usize::from(button.min(2))],
            pressed,
            x,
            y,
        })?,
        Request::MouseMove { x, y } => effect.send_input(&Input::MouseMove { x, y })?,
        _ => {}
    }
    Ok(json!({}))
}
