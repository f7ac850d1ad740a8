//! Drawing into the caller's OpenGL context.
//!
//! glium remembers the state that it has set. So the caller's is swapped for that on the way in, and back on the way out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::rc::Rc;

use engine::glium::backend::{Backend, Context};
use engine::glium::debug::DebugCallbackBehavior;
use engine::glium::{self, CapabilitiesSource, Rect, SwapBuffersError};
use engine::{Background, Presenter, RenderError, RenderOptions};

use crate::arguments::{DpsView, output, required};
use crate::gl_state::{GlState, integer};
use crate::gl_target::{TARGET, stand_in};
use crate::scene::{DpsScene, new_handle, with_scene};
use crate::status::{DpsStatus, Failure, Result, c_string, guard};

/// It belongs to one context, and to the thread that made it.
pub type DpsRenderer = u64;

/// Finds an OpenGL function by its name, as SDL_GL_GetProcAddress does.
pub type DpsGlLoader = Option<unsafe extern "C" fn(name: *const c_char) -> *mut c_void>;

/// The target holds linear light.
pub const DPS_GL_LINEAR: u32 = 1;
/// The projection gives what is nearer the greater depth. What glClipControl has set is followed, with or without this.
pub const DPS_GL_REVERSED_DEPTH: u32 = 2;
/// Replaces the viewport with a finished picture, as dps-run draws it. See dps_use_stage.
pub const DPS_GL_FINISHED: u32 = 4;

struct Borrowed(unsafe extern "C" fn(*const c_char) -> *mut c_void);

thread_local! {
    /// Those that are left when the thread ends are not dropped, as their contexts may be gone.
    static RENDERERS: ManuallyDrop<RefCell<BTreeMap<DpsRenderer, Renderer>>> = ManuallyDrop::default();
}

// SAFETY: the header has the caller keep the context current during each call.
unsafe impl Backend for Borrowed {
    fn swap_buffers(&self) -> std::result::Result<(), SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, name: &str) -> *const c_void {
        // SAFETY: a loader takes any name.
        stand_in(name).unwrap_or_else(|| unsafe { self.0(c_string(name).as_ptr()) })
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (1, 1)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        true
    }

    unsafe fn make_current(&self) {}
}

struct Renderer {
    context: Rc<Context>,
    presenter: Presenter,
    /// As glium left it, where 0 stands for the target.
    state: Option<GlState>,
}

/// Refuses a thread with no context, or with one that lacks what [`GlState`] asks for.
fn check_context() -> Result {
    // SAFETY: with no context it gives null, and otherwise a string.
    let version = gl::GetString::is_loaded()
        .then(|| unsafe { gl::GetString(gl::VERSION) })
        .filter(|text| !text.is_null());
    // SAFETY: as above.
    let version = version.map(|text| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy());
    match version
        .ok_or_else(|| Failure(DpsStatus::DpsOpenglError, "no OpenGL context is current".into()))?
    {
        version if ("3.3"..":").contains(&&*version) => Ok(()),
        other => Err(RenderError::Version(other.into()).into()),
    }
}

/// Runs `work` in the renderer's own state, with the caller's viewport. The caller's state is put back even after a panic.
fn in_own_state<R>(
    own: &mut Option<GlState>,
    work: impl FnOnce([i32; 4]) -> Result<R>,
) -> Result<R> {
    struct Restore<'a>(GlState, &'a mut Option<GlState>);
    impl Drop for Restore<'_> {
        fn drop(&mut self) {
            // SAFETY: the context has been checked.
            unsafe {
                let own = self.1.insert(GlState::capture());
                self.0.apply(own);
                own.framebuffers =
                    own.framebuffers.map(|bound| if bound == TARGET.get() { 0 } else { bound });
            }
        }
    }
    check_context()?;
    // SAFETY: as above.
    let theirs = unsafe { GlState::capture() };
    TARGET.set(theirs.framebuffers[0]);
    let state = own.get_or_insert_with(|| theirs.initial());
    state.framebuffers =
        state.framebuffers.map(|bound| if bound == 0 { TARGET.get() } else { bound });
    // SAFETY: as above.
    unsafe { state.apply(&theirs) };
    let restore = Restore(theirs, own);
    work(restore.0.viewport)
}

/// For the current context, which has OpenGL 3.3. It tests depth if the framebuffer that is bound now has a depth buffer.
/// In each dps_gl_* call that context must be current, and its state is put back as it was.
#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_new(
    loader: DpsGlLoader,
    renderer: Option<&mut MaybeUninit<DpsRenderer>>,
) -> DpsStatus {
    guard(|| {
        output("renderer", renderer, || {
            let loader = required("loader", loader)?;
            let mut state = None;
            // SAFETY: a loader takes any name.
            gl::load_with(|name| unsafe { loader(c_string(name).as_ptr()) });
            let (context, presenter) = in_own_state(&mut state, |_| {
                // SAFETY: the context is current, and in the state that a new one has.
                let context =
                    unsafe { Context::new(Borrowed(loader), false, DebugCallbackBehavior::Ignore) };
                let context = context.map_err(|cause| RenderError::Version(cause.to_string()))?;
                Ok((context.clone(), Presenter::new(&context)?))
            })?;
            let handle = new_handle();
            RENDERERS.with(|all| {
                all.borrow_mut().insert(handle, Renderer { context, presenter, state })
            });
            Ok(handle)
        })
    })
}

/// Draws what a view sees into the bound framebuffer and the viewport, over its colour and behind its depth. `flags` are any of DPS_GL_*.
#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_draw(
    renderer: DpsRenderer,
    scene: DpsScene,
    view: Option<&DpsView>,
    flags: u32,
) -> DpsStatus {
    with_scene(scene, |state| {
        let given = required("view", view)?;
        let view = given.read()?;
        state.begin_frame(given.width, given.height);
        state.scene.record(&mut state.frame, Some(&view))?;
        RENDERERS.with(|all| {
            let mut all = all.borrow_mut();
            let Renderer { context, presenter, state: own } =
                all.get_mut(&renderer).ok_or_else(|| {
                    Failure::stale("renderer on this thread with the handle", renderer)
                })?;
            in_own_state(own, |viewport| {
                let [left, bottom, width, height] = viewport.map(|number| number.max(0) as u32);
                let area = Rect { left, bottom, width, height };
                let mut options = RenderOptions::default();
                options.viewport = Some(area);
                options.linear = flags & DPS_GL_LINEAR != 0;
                options.reversed_depth = flags & DPS_GL_REVERSED_DEPTH != 0;
                options.zero_to_one_depth = context.get_extensions().gl_arb_clip_control
                    && integer(gl::CLIP_DEPTH_MODE) == gl::ZERO_TO_ONE;
                presenter.reversed_depth = options.reversed_depth;
                presenter.zero_to_one_depth = options.zero_to_one_depth;
                // Its drop would panic, so it is finished by hand.
                let mut target = ManuallyDrop::new(glium::Frame::new(
                    context.clone(),
                    (left + width, bottom + height),
                ));
                let drawn = match flags & DPS_GL_FINISHED {
                    0 => presenter
                        .renderer()
                        .draw_with(&mut *target, &state.frame, &view, &options)
                        .map(drop),
                    _ => {
                        presenter.present(&mut *target, area, &state.frame, &view, Background::Own)
                    }
                };
                _ = ManuallyDrop::into_inner(target).finish();
                Ok(drawn?)
            })
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_free(renderer: DpsRenderer) -> DpsStatus {
    guard(|| {
        check_context()?;
        let found = RENDERERS.with(|all| all.borrow_mut().remove(&renderer));
        let Renderer { context, presenter, mut state } = found
            .ok_or_else(|| Failure::stale("renderer on this thread with the handle", renderer))?;
        in_own_state(&mut state, |_| {
            drop((presenter, context));
            Ok(())
        })
    })
}
