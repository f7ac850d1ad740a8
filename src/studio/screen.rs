//! The window, with what draws into it.

use egui_glium::EguiGlium;
use glam::Vec2;
use glium::Display;
use glutin::surface::WindowSurface;
use winit::dpi::{PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::panel;
use crate::output::picture::Format;
use crate::output::{Result, context};
use crate::render::Presenter;

/// In the order in which they must be dropped.
pub struct Screen {
    pub presenter: Presenter,
    pub egui: EguiGlium,
    pub display: Display<WindowSurface>,
    pub window: Window,
    /// What the panel left in the last frame, as a corner and a size in physical pixels.
    pub picture: [Vec2; 2],
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, size: Size) -> Result<Self> {
        let (window, display) = context::window(
            event_loop,
            Window::default_attributes().with_title("dps").with_inner_size(size),
        )?;
        let presenter = Presenter::new(&display)?;
        let egui = EguiGlium::new(egui::ViewportId::ROOT, &display, &window, event_loop);
        panel::style::apply(egui.egui_ctx());
        let PhysicalSize { width, height } = window.inner_size();
        Ok(Self {
            presenter,
            egui,
            display,
            window,
            picture: [Vec2::ZERO, Vec2::new(width as f32, height as f32)],
        })
    }

    pub fn format(&self) -> Format {
        let [width, height] = self.picture[1].to_array().map(|side| (side as u32).max(1));
        Format { width, height, transparent: false, linear_alpha: false, scale: None }
    }

    pub fn has_area(&self) -> bool {
        let PhysicalSize { width, height } = self.window.inner_size();
        width > 0 && height > 0
    }

    pub fn millihertz(&self) -> Option<u32> {
        self.window.current_monitor()?.refresh_rate_millihertz()
    }
}
