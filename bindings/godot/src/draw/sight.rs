//! Where a frame is seen from, and where it is drawn.

use dps::frame::{Camera, View};
use dps::glam::{Mat4, Vec3};
use godot::classes::{EditorInterface, Viewport};
use godot::prelude::*;

use super::fog::Fog;
use crate::placement::{affine, matrix};

/// As `common.gdshaderinc` has it.
const CANVAS_DISTANCE: f32 = 8192.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Spatial {
        scenario: Rid,
        layers: u32,
    },
    /// `parent` is a canvas item, or the canvas itself.
    Canvas {
        parent: Rid,
        canvas: Rid,
    },
}

pub struct Sight {
    pub view: View,
    pub eye: Vec3,
    /// In pixels.
    pub size: [u32; 2],
    pub is_linear: bool,
    /// Where our shaders must apply it.
    pub fog: Option<Fog>,
}

fn size_of(viewport: Option<&Gd<Viewport>>) -> [u32; 2] {
    viewport.map_or([1280, 720], |own| {
        own.get_visible_rect().size.to_array().map(|side| side.max(1.0) as u32)
    })
}

impl Sight {
    pub fn of_camera(viewport: Option<Gd<Viewport>>) -> Self {
        let viewport = match godot::init::is_editor_hint() {
            true => EditorInterface::singleton().get_editor_viewport_3d().map(Gd::upcast),
            false => viewport,
        };
        let size = size_of(viewport.as_ref());
        let camera = viewport.and_then(|own| own.get_camera_3d());
        let view = match &camera {
            Some(camera) => View {
                view: affine(camera.get_camera_transform()).inverse().into(),
                projection: matrix(camera.get_camera_projection()),
            },
            None => Camera::default().view(size[0] as f32 / size[1] as f32),
        };
        let method = super::owned::server().get_current_rendering_method();
        let is_linear = method != "gl_compatibility";
        let fog = (method != "forward_plus")
            .then(|| camera.as_ref().and_then(Fog::seen_by).unwrap_or_default());
        Self { view, eye: view.view.inverse().w_axis.truncate(), size, is_linear, fog }
    }

    pub fn of_canvas(viewport: Option<Gd<Viewport>>) -> Self {
        let size = size_of(viewport.as_ref());
        let eye = Vec3::Z * CANVAS_DISTANCE;
        let projection = Mat4::from_scale(Vec3::new(
            2.0 / size[0] as f32,
            2.0 / size[1] as f32,
            -0.5 / CANVAS_DISTANCE,
        ));
        let is_linear = viewport.is_some_and(|own| own.is_using_hdr_2d());
        Self {
            view: View { view: Mat4::from_translation(-eye), projection },
            eye,
            size,
            is_linear,
            fog: None,
        }
    }

    /// As Godot measures what it sorts.
    pub fn distance_to(&self, point: Vec3) -> f32 {
        let seen = self.view.view.transform_point3(point);
        if self.view.projection.z_axis.w == 0.0 { -seen.z } else { seen.length() }
    }
}
