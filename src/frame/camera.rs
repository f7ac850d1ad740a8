//! Cameras, and the matrices that they give.

#[cfg(feature = "lua")]
use glam::Vec4;
use glam::camera::rh::proj::opengl;
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3};

#[cfg(feature = "lua")]
use crate::geometry::Bounds;
use crate::geometry::unit;

/// How a camera maps space to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// With this angle from top to bottom, in degrees.
    Perspective(f32),
    /// With this many units from top to bottom.
    Orthographic(f32),
    /// Orthographic, and as large as shows all of a rectangle round the target. That rectangle lies
    /// in the picture's bottom left corner.
    Fit {
        /// In units.
        width: f32,
        /// In units.
        height: f32,
    },
}

/// What the viewer sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// In pixels.
    pub size: [u32; 2],
    /// The user's, in place of the script's.
    pub camera: Option<Camera>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { size: [1280, 720], camera: None }
    }
}

impl Viewport {
    /// Its width over its height.
    pub fn aspect(self) -> f32 {
        self.size[0].max(1) as f32 / self.size[1].max(1) as f32
    }
}

/// The bottom left corner of the picture that a [`Projection::Fit`] gives, and its size.
fn fitted(width: f32, height: f32, aspect: f32) -> (Vec2, Vec2) {
    (Vec2::new(width, height) / -2.0, Vec2::new(aspect, 1.0) * height.max(width / aspect))
}

/// A script's camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// What it looks at.
    pub target: Vec3,
    /// Roughly the top of the picture.
    pub up: Vec3,
    /// Its lens.
    pub projection: Projection,
    /// The nearest distance that is drawn.
    pub near: f32,
    /// The farthest.
    pub far: f32,
}

impl Default for Camera {
    fn default() -> Self {
        let projection = Projection::Perspective(45.0);
        Self {
            eye: Vec3::Z * 10.0,
            target: Vec3::ZERO,
            up: Vec3::Y,
            projection,
            near: 0.1,
            far: 1000.0,
        }
    }
}

/// Any camera, as matrices in OpenGL's conventions: it looks along -Z, and depth runs from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// From the world to the camera.
    pub view: Mat4,
    /// From the camera to clip space.
    pub projection: Mat4,
}

/// The tangent of half a field of view. A script can place particles by the rays that it gives, so
/// it must have the same bits on every platform.
fn half_slope(fov: f32) -> f32 {
    libm::tanf(fov.to_radians() / 2.0)
}

impl View {
    #[cfg(any(feature = "lua", feature = "render"))]
    pub(crate) fn has_perspective(&self) -> bool {
        self.projection.z_axis.w != 0.0
    }

    /// A camera that has this eye, direction and field of view.
    #[cfg(feature = "lua")]
    pub(crate) fn camera(&self) -> Option<Camera> {
        let to_world = self.view.inverse();
        let eye = to_world.w_axis.truncate();
        let half_height = self.projection.y_axis.y.abs().recip();
        let projection = match self.has_perspective() {
            true => Projection::Perspective(2.0 * libm::atanf(half_height).to_degrees()),
            false => Projection::Orthographic(2.0 * half_height),
        };
        let forward = -to_world.z_axis.truncate().try_normalize()?;
        // Far enough for rounding to keep the direction.
        let target = eye + forward * (1.0 + eye.length());
        let up = to_world.y_axis.truncate();
        (target.is_finite() && up.is_finite()).then_some(Camera {
            eye,
            target,
            up,
            projection,
            ..Camera::default()
        })
    }

    #[cfg(feature = "lua")]
    pub(crate) fn frustum(&self) -> Frustum {
        let Mat4 { x_axis: x, y_axis: y, w_axis: w, .. } =
            (self.projection * self.view).transpose();
        Frustum([w + x, w - x, w + y, w - y, w])
    }
}

/// The planes round what a view sees. There is no far one, as depth may be reversed.
#[cfg(feature = "lua")]
pub struct Frustum([Vec4; 5]);

#[cfg(feature = "lua")]
impl Frustum {
    /// False only if nothing within the bounds can be seen. With a `shadow`, they go on for ever in
    /// that direction.
    pub fn may_see(&self, bounds: Bounds, shadow: Option<Vec3>) -> bool {
        let center = bounds.center().extend(1.0);
        let reach = bounds.size() / 2.0;
        let is_beyond = |plane: &Vec4| {
            plane.dot(center) + plane.truncate().abs().dot(reach) < 0.0
                && shadow.is_none_or(|way| plane.truncate().dot(way) <= 0.0)
        };
        !bounds.is_empty() && !self.0.iter().any(is_beyond)
    }
}

impl Camera {
    /// Forward, right and up, each of unit length.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let forward = (self.target.as_dvec3() - self.eye.as_dvec3()).normalize().as_vec3();
        let across = forward.cross(unit(self.up));
        // Looking straight down, the top of the picture is what lay ahead.
        let right = if across.length() > 1e-6 { across.normalize() } else { Vec3::X };
        [forward, right, right.cross(forward)]
    }

    /// The units from the top of the picture to the bottom, at a distance.
    pub(crate) fn height_at(&self, distance: f32) -> f32 {
        match self.projection {
            Projection::Perspective(fov) => 2.0 * distance * half_slope(fov),
            Projection::Orthographic(height) | Projection::Fit { height, .. } => height,
        }
    }

    /// The matrices for a picture whose width is `aspect` times its height.
    pub fn view(&self, aspect: f32) -> View {
        let [forward, _, up] = self.axes();
        let near = self.near;
        let far = self.far;
        let projection = match self.projection {
            Projection::Perspective(fov) => {
                opengl::perspective(fov.to_radians(), aspect, near, far)
            }
            Projection::Orthographic(height) => {
                let x = height * aspect / 2.0;
                let y = height / 2.0;
                opengl::orthographic(-x, x, -y, y, near, far)
            }
            Projection::Fit { width, height } => {
                let (corner, size) = fitted(width, height, aspect);
                opengl::orthographic(
                    corner.x,
                    corner.x + size.x,
                    corner.y,
                    corner.y + size.y,
                    near,
                    far,
                )
            }
        };
        View { view: look_to_mat4(self.eye, forward, up), projection }
    }

    /// The origin and unit direction of the ray through a point, from (0, 0) at the top left of
    /// the picture to (1, 1).
    pub fn ray(&self, x: f32, y: f32, aspect: f32) -> (Vec3, Vec3) {
        let [forward, right, up] = self.axes();
        let across = right * ((2.0 * x - 1.0) * aspect) + up * (1.0 - 2.0 * y);
        match self.projection {
            Projection::Perspective(fov) => (self.eye, unit(forward + across * half_slope(fov))),
            Projection::Orthographic(height) => (self.eye + across * (height / 2.0), forward),
            Projection::Fit { width, height } => {
                let (corner, size) = fitted(width, height, aspect);
                let place = corner + size * Vec2::new(x, 1.0 - y);
                (self.eye + right * place.x + up * place.y, forward)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_leads_back_to_its_point_of_the_picture() {
        for projection in [
            Projection::Perspective(60.0),
            Projection::Orthographic(8.0),
            Projection::Fit { width: 9.0, height: 2.0 },
        ] {
            for eye in [Vec3::new(3.0, 4.0, 5.0), Vec3::Y * 9.0] {
                let camera = Camera { eye, projection, ..Camera::default() };
                let (origin, direction) = camera.ray(0.75, 0.1, 2.0);
                let view = camera.view(2.0);
                let seen = (view.projection * view.view).project_point3(origin + direction * 5.0);
                assert!(seen.truncate().distance([0.5, 0.8].into()) < 1e-5, "{seen}");
            }
        }
    }
}
