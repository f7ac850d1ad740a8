//! The window: its event loop, and drawing on its `screen`.
//!
//! `input` turns each event into an `action`, for the user's `orbit` camera or for the script.
//! `pace` times the frames. Over the picture go the `notices`, and beside it the `panel`. The
//! `workbench` holds the edited text, of which `recovery` keeps a copy. `filing` has it written by
//! `save`, to where the `file_chooser` says, and puts a `question` before it would be lost.

mod action;
mod file_chooser;
mod filing;
mod input;
mod notices;
mod pace;
mod panel;
mod question;
mod recovery;
mod save;
mod screen;
mod workbench;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use dps_common::text::escaped_name;
use dps_edit::Edit;
use glam::Vec2;
use glium::Surface;
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::NamedKey;
use winit::window::{Fullscreen, WindowId};

use self::action::StudioAction;
use self::file_chooser::FileChooser;
use self::input::InputState;
use self::notices::{LineKind, Notices};
use self::pace::FramePacer;
use self::panel::{Exporter, Panel};
use self::question::{Question, UserAnswer};
use self::screen::Screen;
use self::workbench::Workbench;
use crate::frame::orbit::Orbit;
use crate::output::picture::Format;
use crate::output::{Failure, Result, context};
use crate::package::script::Script;
use crate::package::script_error::ScriptError;
use crate::render::RenderError;
use crate::runner::{Command, Launch, News, Player};

/// How often a thread that owes an answer is checked for being stuck.
const CHECK: Duration = Duration::from_millis(200);

struct Studio {
    screen: Option<Screen>,
    size: Size,
    player: Player,
    panel: Panel,
    notices: Notices,
    controls: InputState,
    orbit: Orbit,
    pace: FramePacer,
    is_covered: bool,
    has_loaded: bool,
    bench: Workbench,
    question: Option<Question>,
    outcome: Option<Result<()>>,
}

/// Plays an effect until the window is closed. The `gallery` lists the bundled ones beside it.
pub fn run(
    mut launch: Launch,
    size: Option<(u32, u32)>,
    gallery: bool,
    exporter: Exporter,
) -> Result<()> {
    let event_loop = context::event_loop().map_err(|cause| {
        let name = launch.script.name();
        Failure::Other(format!("cannot open a window: {cause}. Without one, try: dps-run export {name} --at 3 -o picture.png"))
    })?;
    launch.setup.is_timed = true;
    launch.setup.is_edited = true;
    let notices = Notices::listening(&mut launch.options);
    let proxy = event_loop.create_proxy();
    let mut studio = Studio {
        screen: None,
        size: size.map_or(LogicalSize::new(1280, 720).into(), |size| {
            PhysicalSize::<u32>::from(size).into()
        }),
        player: Player::start(launch, move || _ = proxy.send_event(())),
        panel: Panel::new(gallery, exporter),
        notices,
        controls: InputState::default(),
        orbit: Orbit::default(),
        pace: FramePacer::new(Instant::now()),
        is_covered: false,
        has_loaded: false,
        bench: Workbench::new(),
        question: None,
        outcome: None,
    };
    event_loop
        .run_app(&mut studio)
        .map_err(|cause| Failure::Other(format!("the window failed: {cause}")))?;
    studio.outcome.unwrap_or(Ok(()))
}

impl Studio {
    fn handle_news(&mut self, news: News) {
        match news {
            News::Loaded(loaded) => {
                // Only the first time are they the command line's fault.
                if !std::mem::replace(&mut self.has_loaded, true) {
                    self.outcome = Failure::check_params(&loaded.problems).err().map(Err);
                }
                self.bench
                    .take(*loaded, &mut self.player)
                    .into_iter()
                    .for_each(|rival| self.meet(rival));
            }
            News::Picked(handle) => {
                for (editor, handle) in self.bench.editor.iter_mut().zip(handle) {
                    editor.select_handle(handle.to_bits() as f64);
                }
            }
            News::Answer(Ok(text)) if text.is_empty() => {}
            News::Answer(Ok(text)) => self.notices.log().add(text.as_bytes(), LineKind::Output),
            News::Answer(Err(text)) => {
                self.notices.log().add(text.as_bytes(), LineKind::Error);
                if !self.panel.has_console {
                    self.notices.flash(text);
                }
            }
            News::Reloading => self.notices.clear_failures(),
            News::Failed(error) => _ = Failure::Script(error).report(),
            News::Quit(status) => self.outcome = Some(Err(Failure::Status(status))),
        }
    }

    fn redraw(&self) {
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }

    fn act(&mut self, action: StudioAction) {
        let leaves =
            matches!(action, StudioAction::Quit | StudioAction::Open(_) | StudioAction::New);
        match (&self.question, action) {
            (Some(question), StudioAction::Escape) if question.can_be_cancelled() => {
                self.hear(UserAnswer::Cancel)
            }
            // What is unsaved then is offered again, by the next window that opens the script.
            (Some(question), StudioAction::Quit) if !question.can_be_cancelled() => {
                self.outcome = Some(Ok(()))
            }
            (_, action @ StudioAction::Script(_)) => self.carry_out(action),
            (Some(_), _) => {}
            (None, action) if leaves && self.has_unsaved_changes() => {
                self.question = Some(Question::Unsaved(action));
                self.redraw();
            }
            (None, action) => self.carry_out(action),
        }
    }

    fn edit(&mut self, edit: Edit) {
        let edited = self.bench.apply(edit, &mut self.player);
        edited.unwrap_or_else(|refusal| self.notices.flash(refusal.to_string()));
    }

    /// Undo or redo.
    fn travel(&mut self, step: fn(&mut dps_edit::Editor)) {
        _ = self.bench.change(&mut self.player, |editor, _| {
            step(editor);
            Ok(false)
        });
    }

    fn carry_out(&mut self, action: StudioAction) {
        let (Some(screen), player) = (&mut self.screen, &mut self.player) else { return };
        let camera = player.shot.frame.stage.camera;
        match action {
            StudioAction::Quit => {
                self.bench.clear();
                self.outcome = Some(Ok(()));
            }
            StudioAction::Escape if self.panel.is_open && self.panel.has_console => {
                self.panel.has_console = false
            }
            StudioAction::Escape => return self.act(StudioAction::Quit),
            StudioAction::TogglePanel => self.panel.is_open ^= true,
            StudioAction::TogglePause => {
                player.set_paused(!player.is_paused() || player.shot.seeking.is_some())
            }
            StudioAction::Step => player.step(),
            StudioAction::Restart => player.send(Command::Restart),
            StudioAction::Open(script) => {
                self.orbit = Orbit::default();
                self.notices.clear_failures();
                self.bench.clear();
                player.open(*script);
            }
            StudioAction::New => {
                self.panel.show_editor();
                let blank = Script::from_source("untitled.lua", dps_edit::BLANK);
                self.carry_out(StudioAction::Open(blank.into()));
            }
            StudioAction::Drop(file) => self.take_dropped(&file),
            StudioAction::Save => self.save(None),
            StudioAction::SaveAs => {
                self.question = Some(Question::SaveAs(FileChooser::new(player.script()), None))
            }
            StudioAction::Edit(edit) => self.edit(edit),
            StudioAction::Select(thing) => {
                self.bench.editor.iter_mut().for_each(|own| own.select(thing))
            }
            StudioAction::Pick(place) if self.panel.is_editing() => {
                let seen = self.orbit.over(camera).unwrap_or(camera);
                let (origin, direction) = seen.ray(place.x, place.y, screen.format().aspect());
                player.send(Command::Pick(origin, direction));
            }
            StudioAction::Pick(_) => {}
            StudioAction::Undo => self.travel(dps_edit::Editor::undo),
            StudioAction::Redo => self.travel(dps_edit::Editor::redo),
            StudioAction::KeepCamera => {
                let seen = self.orbit.over(camera).unwrap_or(camera);
                self.edit(Edit::Camera(seen.eye.as_dvec3().into(), seen.target.as_dvec3().into()));
            }
            StudioAction::ReleaseCamera => self.orbit = Orbit::default(),
            StudioAction::Camera(gesture) => self.orbit.apply(gesture, camera),
            StudioAction::FullScreen => screen.window.set_fullscreen(
                screen.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
            ),
            StudioAction::Screenshot => {
                let stem = player.script().name().trim_end_matches(".lua");
                let free = (1..)
                    .map(|n| PathBuf::from(format!("{stem}-{n:03}.png")))
                    .find(|path| path.symlink_metadata().is_err());
                let path = free.unwrap_or_default();
                let format = screen.format();
                let picture = format.capture(
                    &mut screen.presenter,
                    &player.shot.frame,
                    self.orbit.over(camera).unwrap_or(camera),
                );
                match picture.and_then(|picture| format.save_png(&picture, &path)) {
                    Ok(()) => self.notices.flash(format!("Saved {}", path.display())),
                    Err(failure) => self
                        .notices
                        .flash(format!("The screenshot failed (status {})", failure.report())),
                }
            }
            StudioAction::Script(input) => return player.send(Command::Input(input)),
        }
        let viewport =
            self.screen.as_ref().map(|screen| screen.format().viewport(self.orbit.over(camera)));
        viewport.into_iter().for_each(|viewport| self.player.set_viewport(viewport));
        self.redraw();
    }

    fn draw(&mut self) {
        self.pace.frame_drawn();
        let Some(screen) = self.screen.as_mut().filter(|screen| screen.has_area()) else {
            return;
        };
        let mut actions = Vec::new();
        let before = screen.picture;
        let mut answer = None;
        screen.egui.run(&screen.window, |egui| {
            self.panel.show(
                egui,
                &mut self.player,
                &self.bench,
                &self.notices,
                &self.orbit,
                &mut actions,
            );
            self.notices.show(egui, &self.player, self.panel.is_open);
            answer = self.question.as_mut().and_then(|question| question.ask(egui));
            let free = egui.available_rect() * egui.pixels_per_point();
            let [corner, end] =
                [free.min, free.max].map(|point| Vec2::new(point.x, point.y).round());
            screen.picture = [corner, (end - corner).max(Vec2::ONE)];
        });
        if screen.picture != before {
            self.player.set_viewport(
                screen.format().viewport(self.orbit.over(self.player.shot.frame.stage.camera)),
            );
        }
        let started = Instant::now();
        let frame = &self.player.shot.frame;
        let camera = self.orbit.over(frame.stage.camera).unwrap_or(frame.stage.camera);
        let mut target = screen.display.draw();
        let format @ Format { width, height, .. } = screen.format();
        let corner = screen.picture[0];
        let area = glium::Rect {
            left: corner.x as u32,
            bottom: target.get_dimensions().1.saturating_sub(corner.y as u32 + height),
            width,
            height,
        };
        let drawn = screen.presenter.present(
            &mut target,
            area,
            frame,
            &camera.view(format.aspect()),
            self.panel.background,
        );
        if let Err(RenderError::Driver(_)) = drawn {
            target.clear_color(0.0, 0.0, 0.0, 1.0);
        }
        screen.egui.paint(&screen.display, &mut target);
        self.panel.draw_time = started.elapsed();
        // On Wayland, the next redraw then waits until the compositor wants it.
        screen.window.pre_present_notify();
        _ = target.finish();

        let problem = drawn
            .err()
            .map(|error| ScriptError { message: error.to_string(), ..ScriptError::default() });
        let is_new = self.notices.render_error != problem;
        if let Some(error) = problem.clone().filter(|_| is_new) {
            Failure::Script(error).report();
        }
        self.notices.render_error = problem;
        if is_new || screen.egui.egui_ctx().requested_repaint_last_pass() {
            screen.window.request_redraw();
        }
        let is_held = screen.egui.egui_ctx().input(|input| input.pointer.any_down());
        actions.into_iter().for_each(|action| self.act(action));
        answer.into_iter().for_each(|answer| self.hear(answer));
        if !is_held {
            self.bench.settle(&mut self.player, self.panel.is_editing());
        }
    }
}

impl ApplicationHandler for Studio {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.screen.take().map_or_else(|| Screen::open(event_loop, self.size), Ok) {
            Ok(screen) => {
                self.player.set_viewport(screen.format().viewport(None));
                self.screen = Some(screen);
            }
            Err(failure) => self.outcome = Some(Err(failure)),
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => return self.act(StudioAction::Quit),
            WindowEvent::Destroyed => self.outcome = Some(Ok(())),
            WindowEvent::Occluded(is_covered) => self.is_covered = is_covered,
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                screen.display.resize(size.into());
            }
            _ => {}
        }
        // egui would take Tab to move its focus.
        let response =
            if input::is_key(&event, NamedKey::Tab) && !panel::is_typing(screen.egui.egui_ctx()) {
                Default::default()
            } else {
                screen.egui.on_event(&screen.window, &event)
            };
        if response.repaint
            && (self.panel.is_open || !matches!(event, WindowEvent::CursorMoved { .. }))
        {
            screen.window.request_redraw();
        }
        let picture = screen.picture;
        let takes_mouse = self.player.shot.takes_mouse;
        let egui = screen.egui.egui_ctx();
        let is_taken = if self.question.is_some() {
            !input::is_key(&event, NamedKey::Escape)
        } else {
            response.consumed
                || egui::Popup::is_any_open(egui)
                || input::is_pointer(&event) && egui.is_pointer_over_area()
        };
        self.controls
            .read(&event, picture, is_taken, takes_mouse)
            .into_iter()
            .for_each(|action| self.act(action));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let (news, is_fresh) = self.player.poll();
        let has_news = !news.is_empty();
        news.into_iter().for_each(|news| self.handle_news(news));
        if self
            .bench
            .recovery
            .due()
            .is_some_and(|due| due <= Instant::now() || self.outcome.is_some())
            && let Err(cause) = self.bench.recovery.write()
        {
            self.notices.flash(format!("No copy of the unsaved changes can be kept: {cause}"));
        }
        let Some(screen) = self.screen.as_ref().filter(|_| self.outcome.is_none()) else {
            return event_loop.exit();
        };
        if has_news {
            let name = escaped_name(self.player.script().name());
            screen.window.set_title(&format!("{name} - dps"));
        }
        let now = Instant::now();
        if is_fresh {
            self.pace.frame_arrived(now);
            self.panel.measure(&self.player.shot, self.player.is_paused());
        }
        if is_fresh || has_news || self.panel.is_due(now) || self.notices.take_expired() {
            screen.window.request_redraw();
        }

        // The next frame is simulated while this one is drawn.
        let is_hidden = self.is_covered
            || !screen.has_area()
            || screen.window.is_minimized() == Some(true)
            || self.pace.is_unwatched(now);
        if is_hidden {
            self.player.rest();
        } else if self.player.wants_frame() && self.pace.take_due(now, || screen.millihertz()) {
            self.player.request_frame();
        }
        let alarms = [
            (self.player.wants_frame() && !is_hidden).then_some(self.pace.next_frame),
            (self.player.is_busy() || is_hidden).then_some(now + CHECK),
            self.notices.expiry(),
            self.bench.recovery.due(),
            self.panel.next_look,
        ];
        event_loop.set_control_flow(
            alarms.into_iter().flatten().min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // While the connection to the display is still there.
        self.screen = None;
    }
}
