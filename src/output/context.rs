//! OpenGL contexts, with a window and without one.

use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;

use glium::Display;
use glium::backend::{Context, Facade};
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributes, ContextAttributesBuilder, GlProfile, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Window, WindowAttributes};

use super::{Failure, Result, strict};

const ADVICE: &str = "Update the graphics driver, or install Mesa (on Debian: libegl1 and libgl1-mesa-dri). \
    `dps-run sim` and `dps-run check` need no OpenGL";

fn core_3_3(window: Option<RawWindowHandle>) -> ContextAttributes {
    ContextAttributesBuilder::new()
        .with_profile(GlProfile::Core)
        .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
        .build(window)
}

/// winit and glutin panic where a library or a configuration is missing. This makes that an error.
fn guarded<T>(work: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<T, String> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    std::panic::set_hook(hook);
    match result {
        Ok(result) => result.map_err(|error| error.to_string()),
        Err(panic) => Err(panic
            .downcast_ref::<String>()
            .map_or("the driver offers no usable configuration".into(), Clone::clone)),
    }
}

pub fn event_loop() -> Result<EventLoop<()>, String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err("there is no display".into());
    }
    // winit's own text starts with the place in its source.
    guarded(|| Ok(EventLoop::new()?))
        .map_err(|cause| cause.rsplit(": ").next().unwrap_or_default().into())
}

/// Opaque and not multisampled, as the picture is finished before it gets there.
fn plainest(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    let fanciness =
        |config: &Config| (config.supports_transparency() == Some(true), config.num_samples());
    configs.min_by_key(fanciness).expect("there is a configuration")
}

pub fn window(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<(Window, Display<WindowSurface>)> {
    open(attributes, |builder| builder.build(event_loop, ConfigTemplateBuilder::new(), plainest))
}

fn open(
    attributes: WindowAttributes,
    build: impl FnOnce(DisplayBuilder) -> Result<(Option<Window>, Config), Box<dyn Error>>,
) -> Result<(Window, Display<WindowSurface>)> {
    let opened = guarded(|| {
        let (window, config) =
            build(DisplayBuilder::new().with_window_attributes(Some(attributes)))?;
        let window = window.ok_or("no window was made")?;
        let surface = window.build_surface_attributes(SurfaceAttributesBuilder::new())?;
        // SAFETY: the window is returned with them, and its owner drops it last.
        let (surface, context) = unsafe {
            let attributes = core_3_3(Some(window.window_handle()?.as_raw()));
            (
                config.display().create_window_surface(&config, &surface)?,
                config.display().create_context(&config, &attributes)?,
            )
        };
        let context = context.make_current(&surface)?;
        // On Wayland, a swap that waits does so for as long as the window is hidden.
        let interval = match window.window_handle()?.as_raw() {
            RawWindowHandle::Wayland(_) => SwapInterval::DontWait,
            _ => SwapInterval::Wait(NonZeroU32::MIN),
        };
        _ = surface.set_swap_interval(&context, interval);
        Ok((
            window,
            Display::with_debug(context, surface, glium::debug::DebugCallbackBehavior::Ignore)?,
        ))
    });
    opened.map_err(|cause| {
        Failure::Other(format!("cannot open a window with OpenGL 3.3: {cause}. {ADVICE}"))
    })
}

/// A context for drawing into textures, and what it must not outlive.
pub struct Offscreen {
    pub context: Rc<Context>,
    _window: Option<(Window, EventLoop<()>)>,
}

/// Through EGL where there is one, which needs no display; or else in a hidden window.
pub fn offscreen() -> Result<Offscreen> {
    let strict = strict::attributes()?;
    #[cfg(all(unix, not(target_os = "macos")))]
    let cause = match guarded(|| egl::context(strict.as_ref())) {
        Ok(context) => return Ok(Offscreen { context, _window: None }),
        Err(cause) => cause,
    };
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    let cause = "there is no desktop";
    if strict.is_some() {
        return Err(Failure::Other(format!(
            "cannot get the context that DPS_GL asks for: {cause}"
        )));
    }
    let event_loop = event_loop()
        .map_err(|_| Failure::Other(format!("cannot get OpenGL 3.3: {cause}. {ADVICE}")))?;
    let (window, display) = open(Window::default_attributes().with_visible(false), |builder| {
        builder.build(&event_loop, ConfigTemplateBuilder::new(), plainest)
    })?;
    Ok(Offscreen { context: display.get_context().clone(), _window: Some((window, event_loop)) })
}

#[cfg(all(unix, not(target_os = "macos")))]
mod egl {
    use std::ffi::{CString, c_void};

    use glium::SwapBuffersError;
    use glium::backend::Backend;
    use glutin::api::egl::context::PossiblyCurrentContext;
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::ConfigSurfaceTypes;

    use super::*;
    use crate::render::es_function;

    struct Surfaceless(PossiblyCurrentContext);

    // SAFETY: each method is answered by the one EGL context that this owns.
    unsafe impl Backend for Surfaceless {
        fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
            Ok(())
        }

        unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
            let load = |symbol: &str| {
                CString::new(symbol)
                    .map_or(std::ptr::null(), |symbol| self.0.display().get_proc_address(&symbol))
            };
            match self.0.context_api() {
                // SAFETY: ES is asked for only as version 3.
                ContextApi::Gles(_) => unsafe { es_function(symbol, load) },
                ContextApi::OpenGl(_) => load(symbol),
            }
        }

        fn get_framebuffer_dimensions(&self) -> (u32, u32) {
            (1, 1)
        }

        fn resize(&self, _: (u32, u32)) {}

        fn is_current(&self) -> bool {
            self.0.is_current()
        }

        unsafe fn make_current(&self) {
            _ = self.0.make_current_surfaceless();
        }
    }

    /// On the first device that works. EGL lists real GPUs before software.
    pub fn context(
        strict: Option<&ContextAttributesBuilder>,
    ) -> Result<Rc<Context>, Box<dyn Error>> {
        let mut result = Err("EGL has no device".into());
        for device in Device::query_devices()? {
            result = result.or_else(|_| on(&device, strict));
        }
        result
    }

    fn on(
        device: &Device,
        strict: Option<&ContextAttributesBuilder>,
    ) -> Result<Rc<Context>, Box<dyn Error>> {
        let template =
            ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build();
        let (attributes, listener) = match strict {
            Some(attributes) => (attributes.clone().build(None), strict::listener()),
            None => (core_3_3(None), glium::debug::DebugCallbackBehavior::Ignore),
        };
        // SAFETY: no raw display or window is involved, and the context is current when glium gets
        // it.
        unsafe {
            let display = Display::with_device(device, None)?;
            let config =
                display.find_configs(template)?.next().ok_or("EGL has no configuration")?;
            let context =
                display.create_context(&config, &attributes)?.make_current_surfaceless()?;
            Ok(Context::new(Surfaceless(context), true, listener)?)
        }
    }
}
