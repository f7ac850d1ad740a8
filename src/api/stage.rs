//! The camera, the background and the glow.

use glam::Vec3;

use super::Context;
use super::scope::Phase;
use crate::assets::registry::Asset;
use crate::base::error::{Error, Result};
use crate::base::handle::Handle;
use crate::base::property::{Properties, Range, Value, check_color};
use crate::frame::{Camera, Fog, Light, Projection, Stage, Viewport};
use crate::geometry::unit;

impl Context {
    /// Places the camera. `up` defaults to Y.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3, up: Option<Vec3>) -> Result<()> {
        if eye == target {
            return Err(Error::invalid("target", "a point other than eye", Value::from(target)));
        }
        let forward = (target.as_dvec3() - eye.as_dvec3()).normalize().as_vec3();
        if let Some(up) =
            up.filter(|up| *up == Vec3::ZERO || unit(*up).cross(forward).length() <= 1e-6)
        {
            return Err(Error::invalid(
                "up",
                "a direction that is not along the line of sight",
                Value::from(up),
            ));
        }
        let camera = &mut self.canvas.stage.camera;
        camera.eye = eye;
        camera.target = target;
        camera.up = up.unwrap_or(Vec3::Y);
        Ok(())
    }

    /// Gives the camera a vertical field of view in degrees, and the distances that it sees between.
    pub fn perspective(&mut self, fov: f32, near: Option<f32>, far: Option<f32>) -> Result<()> {
        if !(fov > 0.0 && fov < 180.0) {
            return Err(Error::invalid("fov_y", "an angle above 0 and below 180", fov));
        }
        let usual = Camera::default();
        let near = Range::Positive.check("near", near.unwrap_or(usual.near))?;
        let far = far.unwrap_or(usual.far);
        if far <= near {
            return Err(Error::invalid("far", format!("more than near, which is {near}"), far));
        }
        let camera = &mut self.canvas.stage.camera;
        camera.projection = Projection::Perspective(fov);
        camera.near = near;
        camera.far = far;
        Ok(())
    }

    /// Has the camera show so many units from bottom to top, with no perspective.
    pub fn ortho(&mut self, height: f32) -> Result<()> {
        self.canvas.stage.camera.projection =
            Projection::Orthographic(Range::Positive.check("height", height)?);
        Ok(())
    }

    /// Has the camera show a rectangle of the XY plane, whose bottom left corner is the origin.
    pub fn pixels(&mut self, width: f32, height: f32) -> Result<()> {
        let width = Range::Between(1e-6, 1e9).check("width", width)?;
        let height = Range::Between(1e-6, 1e9).check("height", height)?;
        let target = Vec3::new(width, height, 0.0) / 2.0;
        let depth = width.max(height);
        let projection = Projection::Fit { width, height };
        self.canvas.stage.camera = Camera {
            eye: target.with_z(depth),
            target,
            up: Vec3::Y,
            projection,
            near: depth / 1000.0,
            far: 2.0 * depth,
        };
        Ok(())
    }

    /// The size in pixels of the picture that is being drawn.
    pub fn viewport_size(&self) -> Result<[u32; 2]> {
        self.allow_drawing().map(|()| self.canvas.viewport.size)
    }

    /// Sets the background.
    pub fn clear_color(&mut self, color: Vec3) -> Result<()> {
        self.canvas.stage.clear_color = check_color("color", color.extend(1.0))?.truncate();
        Ok(())
    }

    /// Has light that is brighter than white spread. `radius` defaults to 1.
    pub fn bloom(&mut self, strength: f32, radius: Option<f32>) -> Result<()> {
        let strength = Range::NotNegative.check("strength", strength)?;
        let radius = Range::NotNegative.check("radius", radius.unwrap_or(1.0))?;
        self.canvas.stage.bloom_strength = strength;
        self.canvas.stage.bloom_radius = radius;
        Ok(())
    }

    /// All that belongs to the whole picture: the camera, the background and the light.
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.canvas.stage
    }

    /// Sets the way that sunlight travels, and its colour.
    pub fn sun(&mut self, direction: Vec3, color: Vec3) -> Result<()> {
        if direction == Vec3::ZERO {
            return Err(Error::invalid(
                "direction",
                "a direction other than zero",
                Value::from(direction),
            ));
        }
        let color = check_color("color", color.extend(1.0))?.truncate();
        let lighting = self.stage().lighting.get_or_insert_default();
        lighting.direction = unit(direction);
        lighting.sun = color;
        Ok(())
    }

    /// Sets the light that comes from all sides.
    pub fn ambient(&mut self, color: Vec3) -> Result<()> {
        self.stage().lighting.get_or_insert_default().ambient =
            check_color("color", color.extend(1.0))?.truncate();
        Ok(())
    }

    /// Sets the fog. A density of 0 is none.
    pub fn fog(&mut self, color: Vec3, density: f32) -> Result<()> {
        let color = check_color("color", color.extend(1.0))?.truncate();
        let density = Range::NotNegative.check("density", density)?;
        self.stage().fog = (density > 0.0).then_some(Fog { color, density });
        Ok(())
    }

    /// The eye and the direction of view of the frame that is being drawn, in this effect's coordinates.
    pub fn camera(&self) -> Result<(Vec3, Vec3)> {
        if self.phase != Phase::MeshCallback {
            self.allow_drawing()?;
        }
        let camera = self.canvas.viewer();
        let to_script = self.canvas.builder.to_script();
        let [forward, ..] = camera.axes();
        Ok((
            to_script.transform_point3(camera.eye),
            to_script.transform_vector3(forward).normalize_or(forward),
        ))
    }

    /// Adds a point light, which [`Self::set`] and [`Self::move_to`] change.
    pub fn new_light(&mut self, mut light: Light) -> Result<Handle> {
        light.validate()?;
        let charge = self.budget().reserve(4 * size_of::<Light>() + 64)?;
        self.stage().lighting.get_or_insert_default();
        Ok(self.add_asset(Asset::Light(light, charge)))
    }

    /// Tells it the picture that it is drawn in.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        self.canvas.viewport = viewport;
    }

    /// The start and the direction of the camera's ray through a point of the picture.
    pub fn pick(&self, x: f32, y: f32) -> (Vec3, Vec3) {
        self.canvas.viewer().ray(x, y, self.canvas.viewport.aspect())
    }
}
