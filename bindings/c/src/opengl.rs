//! Drawing into the caller's OpenGL context.
//!
//! glium remembers the state that it has set. So the caller's is swapped for that on the way in, and back on the way out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::rc::Rc;

use engine::frame::{Frame, View};
use engine::glium::backend::{Backend, Context};
use engine::glium::debug::DebugCallbackBehavior;
use engine::glium::{self, CapabilitiesSource, Rect, SwapBuffersError};
use engine::{Background, Presenter, RenderError, RenderOptions};

use crate::arguments::{DpsView, output, required};
use crate::gl_state::{GlState, integer};
use crate::gl_target::{TARGET, stand_in};
use crate::gl_textures;
use crate::scene::{DpsScene, new_handle, with_scene};
use crate::status::{DpsStatus, Failure, Result, c_string, guard};

/// It belongs to one context, and to the thread that made it.
pub type DpsRenderer = u64;

/// Finds an OpenGL function by its name, as SDL_GL_GetProcAddress does.
pub type DpsGlLoader = Option<unsafe extern "C" fn(name: *const c_char) -> *mut c_void>;

/// Draws the thing that has this index in dps_use_markers. The context is as you gave it to dps_gl_draw.
pub type DpsMarkerDrawer = Option<unsafe extern "C" fn(user: *mut c_void, marker: usize)>;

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
    /// The names of the caller's depth and colour textures.
    textures: [u32; 2],
    drawer: (DpsMarkerDrawer, *mut c_void),
}

fn with_renderers(work: impl FnOnce(&mut BTreeMap<DpsRenderer, Renderer>) -> Result) -> Result {
    let is_busy = |_| Failure(DpsStatus::DpsBusy, "a renderer is in another call".into());
    RENDERERS.with(|all| work(&mut *all.try_borrow_mut().map_err(is_busy)?))
}

fn unknown(renderer: DpsRenderer) -> Failure {
    Failure::stale("renderer on this thread with the handle", renderer)
}

fn with_renderer(renderer: DpsRenderer, work: impl FnOnce(&mut Renderer) -> Result) -> Result {
    with_renderers(|all| work(all.get_mut(&renderer).ok_or_else(|| unknown(renderer))?))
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

/// Runs `work` in the renderer's own state, and shows it the caller's. The caller's state is put back even after a panic.
fn in_own_state<R>(
    own: &mut Option<GlState>,
    work: impl FnOnce(&GlState) -> Result<R>,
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
    work(&restore.0)
}

/// For the current context, which has OpenGL 3.3. It tests depth if the framebuffer that is bound now has a depth buffer.
/// In each dps_gl_* call that context must be current, and its state is put back as it was.
#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_new(
    loader: DpsGlLoader,
    renderer: Option<&mut MaybeUninit<DpsRenderer>>,
) -> DpsStatus {
    guard(|| {
        with_renderers(|all| {
            output("renderer", renderer, || {
                let loader = required("loader", loader)?;
                let mut state = None;
                // SAFETY: a loader takes any name.
                gl::load_with(|name| unsafe { loader(c_string(name).as_ptr()) });
                let (context, presenter) = in_own_state(&mut state, |_| {
                    // SAFETY: the context is current, and in the state that a new one has.
                    let context = unsafe {
                        Context::new(Borrowed(loader), false, DebugCallbackBehavior::Ignore)
                    };
                    let context =
                        context.map_err(|cause| RenderError::Version(cause.to_string()))?;
                    Ok((context.clone(), Presenter::new(&context)?))
                })?;
                let handle = new_handle();
                let drawer = (None, std::ptr::null_mut());
                all.insert(
                    handle,
                    Renderer { context, presenter, state, textures: [0; 2], drawer },
                );
                Ok(handle)
            })
        })
    })
}

/// From now on, Softness and Distort see your scene's depth, and Distort shifts this picture of it in place of
/// a copy of the target. Each is the name of a GL_TEXTURE_2D that lies over the framebuffer pixel for pixel
/// and is not attached to it, or 0 for none.
#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_use_textures(renderer: DpsRenderer, depth: u32, color: u32) -> DpsStatus {
    guard(|| {
        with_renderer(renderer, |own| {
            own.textures = [depth, color];
            Ok(())
        })
    })
}

/// From now on, dps_gl_draw calls this when it is time to draw a marker, except with DPS_GL_FINISHED. Null takes it away.
#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_use_drawer(
    renderer: DpsRenderer,
    drawer: DpsMarkerDrawer,
    user: *mut c_void,
) -> DpsStatus {
    guard(|| {
        with_renderer(renderer, |own| {
            own.drawer = (drawer, user);
            Ok(())
        })
    })
}

/// Calls the caller's drawer in the caller's state.
fn draw_marked((drawer, user): (DpsMarkerDrawer, *mut c_void), theirs: &GlState, marker: usize) {
    let Some(drawer) = drawer else { return };
    // SAFETY: the context has been checked, and a drawer takes any marker of its scene.
    unsafe {
        let own = GlState::capture();
        theirs.apply(&own);
        drawer(user, marker);
        own.apply(&GlState::capture());
    }
}

impl Renderer {
    fn draw(&mut self, frame: &Frame, view: &View, flags: u32) -> Result {
        let Self { context, presenter, state, textures, drawer } = self;
        let drawn = in_own_state(state, |theirs| {
            let [left, bottom, width, height] = theirs.viewport.map(|number| number.max(0) as u32);
            let area = Rect { left, bottom, width, height };
            let size = (left + width, bottom + height);
            let (depth, color) = gl_textures::borrow(context, *textures, size)?;
            let mut options = RenderOptions::default();
            options.viewport = Some(area);
            options.linear = flags & DPS_GL_LINEAR != 0;
            options.reversed_depth = flags & DPS_GL_REVERSED_DEPTH != 0;
            options.zero_to_one_depth = context.get_extensions().gl_arb_clip_control
                && integer(gl::CLIP_DEPTH_MODE) == gl::ZERO_TO_ONE;
            options.depth = depth.as_ref();
            options.color = color.as_ref();
            presenter.reversed_depth = options.reversed_depth;
            presenter.zero_to_one_depth = options.zero_to_one_depth;
            // Its drop would panic, so it is finished by hand.
            let mut target = ManuallyDrop::new(glium::Frame::new(context.clone(), size));
            let drawn = if flags & DPS_GL_FINISHED == 0 {
                let marked = |_: &mut _, marker| draw_marked(*drawer, theirs, marker);
                presenter
                    .renderer()
                    .draw_among(&mut *target, frame, view, &options, marked)
                    .map(drop)
            } else {
                presenter.present(&mut *target, area, frame, view, Background::Own)
            };
            _ = ManuallyDrop::into_inner(target).finish();
            Ok(drawn?)
        });
        state.iter_mut().for_each(|own| own.unbind(*textures));
        drawn
    }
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
        let (view, _) = state.record(view)?;
        with_renderer(renderer, |own| own.draw(&state.frame, &view, flags))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn dps_gl_free(renderer: DpsRenderer) -> DpsStatus {
    guard(|| {
        with_renderers(|all| {
            check_context()?;
            let Renderer { context, presenter, mut state, .. } =
                all.remove(&renderer).ok_or_else(|| unknown(renderer))?;
            in_own_state(&mut state, |_| {
                drop((presenter, context));
                Ok(())
            })
        })
    })
}
