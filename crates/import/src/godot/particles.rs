//! One particle node, and how its properties are read in either version, on the CPU or the GPU.

use glam::{DMat3, DVec3};

use super::curves;
use super::resource::{GodotObject, Project};
use super::scene::{NodePlacement, SceneNode};
use crate::reader::{Parsed, Reader};
use crate::values::{Interval, Keys, ValueTrack};

pub struct ParticleNode<'a, 'r> {
    pub node: &'a SceneNode,
    /// The node itself, or its `process_material`.
    pub process: GodotObject,
    pub placement: NodePlacement,
    pub is_flat: bool,
    pub is_cpu: bool,
    /// The factor on its time.
    pub pace: f64,
    pub project: &'a Project,
    pub reader: &'a mut Reader<'r>,
}

impl ParticleNode<'_, '_> {
    pub fn warn(&mut self, what: &str) {
        self.reader.warn(&self.node.name, what);
    }

    pub fn resource(&mut self, owner: &GodotObject, key: &str) -> Parsed<Option<GodotObject>> {
        owner.resource(key, self.project, self.reader)
    }

    /// What a GPU node wraps in a texture.
    fn unwrapped(&mut self, key: &str, inner: &str) -> Parsed<Option<GodotObject>> {
        match self.resource(&self.process.clone(), key)? {
            Some(texture) if texture.class == "CurveXYZTexture" => {
                self.warn(&format!("of {key}, the curve of X serves all axes"));
                self.resource(&texture, "curve_x")
            }
            Some(texture) if texture.class.contains("Texture") => self.resource(&texture, inner),
            own => Ok(own),
        }
    }

    pub fn curve(&mut self, key: &str) -> Parsed<Option<Keys>> {
        self.unwrapped(key, "curve")?.map(|own| curves::curve(&own)).transpose()
    }

    pub fn gradient(&mut self, key: &str) -> Parsed<Option<[Keys; 4]>> {
        self.unwrapped(key, "gradient")?.map(|own| curves::gradient(&own)).transpose()
    }

    /// One of the parameters that have a range and a curve.
    pub fn parameter(&mut self, name: &str) -> Parsed<ValueTrack> {
        let curve = self.curve(&format!("{name}_curve"))?;
        self.parameter_with(name, curve)
    }

    pub fn parameter_with(&self, name: &str, curve: Option<Keys>) -> Parsed<ValueTrack> {
        let is_scale = name.starts_with("scale");
        let get =
            |end: &str, default: bool| self.process.number(&format!("{name}{end}"), default.into());
        if !self.node.is_old {
            return Ok(ValueTrack::scaled(
                Interval::between(get("_min", is_scale)?, get("_max", is_scale)?),
                curve.unwrap_or_else(Keys::one),
            ));
        }
        let value = get("", is_scale)?;
        let random = get("_random", false)?;
        let factor = Interval::between(
            1.0 - random
                * if matches!(name, "angular_velocity" | "hue_variation") { 2.0 } else { 1.0 },
            1.0,
        );
        Ok(match curve {
            _ if is_scale => ValueTrack::scaled(
                Interval::between(value, value + (1.0 - value) * random),
                curve.unwrap_or_else(Keys::one),
            ),
            Some(curve) => ValueTrack::scaled(factor, curve.map(|added| value + added)),
            None => (factor * value).into(),
        })
    }

    pub fn flag(&self, name: &str) -> bool {
        self.process
            .flag(&format!("{}flag_{name}", if self.node.is_old { "" } else { "particle_" }), false)
    }

    /// Whether it is launched within its XY plane.
    pub fn is_planar(&self) -> bool {
        self.is_flat && self.is_cpu || self.flag("disable_z")
    }

    pub fn is_local(&self) -> bool {
        self.node.object.flag("local_coords", self.node.is_old)
    }

    /// From Godot's world to ours. In 2D, Y is turned up and Z is lost.
    pub fn to_ours(&self) -> DMat3 {
        DMat3::from_diagonal(if self.is_flat { DVec3::new(1.0, -1.0, 0.0) } else { DVec3::ONE })
    }

    /// From the node's space, in which particles are born.
    pub fn basis(&self) -> DMat3 {
        self.to_ours() * self.placement.transform.matrix3
    }

    /// From the space in which they live.
    pub fn space(&self) -> DMat3 {
        if self.is_local() { self.basis() } else { self.to_ours() }
    }

    /// The one factor by which a matrix changes lengths.
    pub fn scale_of(matrix: DMat3) -> f64 {
        (matrix.x_axis.length() + matrix.y_axis.length()) / 2.0
    }
}
