//! How a node's particles are drawn.

use glam::{DVec3, DVec4};

use super::particles::ParticleNode;
use super::resource::{GodotObject, Reference};
use super::{colors, curves, textures};
use crate::model::{ForeignLook, ForeignShape, ForeignTexture, Heading};
use crate::reader::{Parsed, quoted};
use crate::values::{Interval, Keys, ValueTrack, to_linear};

/// The width that a missing texture is taken to have.
const STAND_IN: f64 = 32.0;

impl ParticleNode<'_, '_> {
    pub fn look(&mut self) -> Parsed<ForeignLook> {
        let stretch = self.stretch()?;
        let name = if self.is_cpu { "scale_amount" } else { "scale" };
        let size = match stretch {
            Some(_) => self.parameter_with(name, None)?,
            None => self.parameter(name)?,
        };
        let mut look = ForeignLook { size, stretch, ..ForeignLook::default() };
        (look.rotation, look.spin) =
            (self.parameter("angle")?, self.parameter("angular_velocity")? * self.pace);
        (look.hue, look.palette) =
            (self.parameter("hue_variation")?, self.gradient("color_initial_ramp")?);
        if self.is_cpu && !self.node.is_old && self.process.value("hue_variation_curve").is_none() {
            look.hue = ValueTrack::default();
        }
        let mut color = DVec4::from(self.process.array("color", [1.0; 4])?);
        if self.is_linear() && !self.is_cpu {
            color = to_linear(color.truncate()).extend(color.w);
        }
        let ramp = self.gradient("color_ramp")?;

        let mut ramp = ramp.unwrap_or_else(|| [(); 4].map(|()| Keys::one()));
        let factors = [
            self.curve("emission_curve")?.map(|glow| glow.map(|glow| 1.0 + glow)),
            self.curve("alpha_curve")?,
        ];
        for (index, channel) in ramp.iter_mut().enumerate() {
            factors[index / 3].iter().for_each(|factor| *channel = channel.times(factor));
        }
        look.color = std::array::from_fn(|channel| {
            ValueTrack::scaled(Interval::fixed(color[channel]), ramp[channel].clone())
        });
        if self.flag("align_y") || self.node.object.number("transform_align", 0.0)? >= 2.0 {
            look.heading = Heading::Velocity;
            look.rotation = ValueTrack::default();
            look.spin = ValueTrack::default();
        }
        if self.node.object.flag("trail_enabled", false) {
            self.warn("its trails are left out; see dps.Trail");
        }
        let (width, tint) =
            if self.is_flat { self.sprite(&mut look)? } else { self.mesh(&mut look)? };
        look.size = look.size * (width * Self::scale_of(self.space()));
        look.color = std::array::from_fn(|channel| look.color[channel].clone() * tint[channel]);
        if self.is_linear() {
            colors::convert(&mut look.color, colors::from_linear);
            look.palette.iter_mut().for_each(|own| colors::convert_keys(own, colors::from_linear));
        }
        Ok(look)
    }

    fn is_linear(&self) -> bool {
        !self.is_flat && !self.node.is_old
    }

    /// A curve for each axis, if the scale has those in place of its one.
    fn stretch(&mut self) -> Parsed<Option<[Keys; 3]>> {
        let process = self.process.clone();
        let (owner, prefix) = match self.resource(&process, "scale_curve")? {
            Some(texture) if texture.class == "CurveXYZTexture" => (texture, "curve"),
            _ if process.flag("split_scale", false) => (process, "scale_curve"),
            _ => return Ok(None),
        };
        let mut along = |axis| match self.resource(&owner, &format!("{prefix}_{axis}"))? {
            Some(curve) => curves::curve(&curve),
            None => Ok(Keys::one()),
        };
        Ok(Some([along("x")?, along("y")?, along("z")?]))
    }

    /// One that is a shader is passed over.
    fn material(&mut self, owner: &GodotObject, key: &str) -> Parsed<Option<GodotObject>> {
        let material = self.resource(owner, key)?;
        if material.as_ref().is_some_and(|material| material.class == "ShaderMaterial") {
            self.warn("the ShaderMaterial that draws it is left out");
            return Ok(None);
        }
        Ok(material)
    }

    /// Its texture, flipbook and blend. Gives the size of a cell, in pixels.
    fn surface(
        &mut self,
        look: &mut ForeignLook,
        owner: &GodotObject,
        key: &str,
        material: &GodotObject,
        has_cells: bool,
    ) -> Parsed<[f64; 2]> {
        let blend = material.number(
            if material.class == "SpatialMaterial" { "params_blend_mode" } else { "blend_mode" },
            0.0,
        )?;
        look.blend = ["ALPHA", "ADDITIVE", "SUBTRACT", "MULTIPLY", "PREMULTIPLIED"]
            .get(blend as usize)
            .unwrap_or(&"ALPHA");
        let picture = match textures::picture(owner, key, self.project, self.reader)? {
            Some(Some(picture)) => picture,
            Some(None) => return Ok([STAND_IN; 2]),
            None => {
                look.texture = ForeignTexture::Square;
                return Ok([1.0; 2]);
            }
        };
        for (axis, name) in ["h", "v"].into_iter().enumerate().filter(|_| has_cells) {
            look.cells[axis] = (material.number(&format!("particles_anim_{name}_frames"), 1.0)?
                as u32)
                .clamp(1, picture.size[axis].min(256));
        }
        let count = f64::from(look.cells[0] * look.cells[1]);
        let offset = self.parameter("anim_offset")?;
        let speed = self.parameter("anim_speed")?;
        if offset.changes() || speed.changes() {
            self.warn("the curves of its flipbook are left out");
        }
        look.repeats_frames = material.flag("particles_anim_loop", false);
        look.frame = (!offset.is_zero() || speed.constant() != Some(1.0))
            .then(|| ValueTrack::sum(offset.range(), speed.range(), Keys::line(0.0, 1.0)) * count);
        let cell = [0, 1].map(|axis| f64::from(picture.size[axis]) / f64::from(look.cells[axis]));
        look.texture = ForeignTexture::File(picture);
        Ok(cell)
    }

    /// Gives the width at a scale of 1, and a factor on the colour.
    fn sprite(&mut self, look: &mut ForeignLook) -> Parsed<(f64, DVec4)> {
        let node = &self.node.object;
        let mut space = self.space();
        // With Z left on, a sprite keeps the turn of its node, and takes no angle of its own.
        if !self.is_planar() && !self.node.is_old {
            space = self.basis();
            look.rotation = ValueTrack::default();
            look.spin = ValueTrack::default();
        }
        let material = self.material(node, "material")?.unwrap_or_else(GodotObject::empty);
        let [width, height] = self.surface(
            look,
            node,
            "texture",
            &material,
            material.flag("particles_animation", false),
        )?;
        (look.aspect.y, look.is_sharp) =
            (height / width, [1.0, 3.0, 5.0].contains(&node.number("texture_filter", 0.0)?));
        if let Some(rotation) = look.rotation.steady().filter(|_| look.heading == Heading::None) {
            look.rotation =
                (rotation + libm::atan2(space.x_axis.y, space.x_axis.x).to_degrees()).into();
        }
        let tint = self.placement.modulate;
        if tint.w <= 0.0 {
            self.warn("it is shown, though it was saved with a modulate of no alpha");
        }
        Ok((width, if tint.w > 0.0 { tint } else { tint.with_w(1.0) }))
    }

    /// The name beside the script of the OBJ file that a property names, if it does.
    fn model(&mut self, key: &str) -> Parsed<Option<String>> {
        let Some(Reference::File(path)) = self.node.object.reference(key)? else { return Ok(None) };
        let is_obj = path.to_lowercase().ends_with(".obj");
        let bytes = is_obj.then(|| self.project.read(&path, self.reader).ok()).flatten();
        Ok(bytes.map(|bytes| self.reader.keep_file(&path, "obj", bytes.to_vec())))
    }

    /// As [`Self::sprite`].
    fn mesh(&mut self, look: &mut ForeignLook) -> Parsed<(f64, DVec4)> {
        let node = &self.node.object;
        let key = if self.is_cpu { "mesh" } else { "draw_pass_1" };
        let model = self.model(key)?;
        let mesh = if model.is_some() { None } else { self.resource(node, key)? };
        let mesh = mesh.unwrap_or_else(GodotObject::empty);
        if node.value("draw_pass_2").is_some() {
            self.warn("only its first draw pass is drawn");
        }
        let material = match self.material(node, "material_override")? {
            None => self.material(&mesh, "material")?,
            own => own,
        };
        let is_old = self.node.is_old;
        let given = material.clone().unwrap_or_else(GodotObject::empty);
        let billboard =
            given.number(if is_old { "params_billboard_mode" } else { "billboard_mode" }, 0.0)?;
        self.surface(look, &given, "albedo_texture", &given, billboard == 3.0)?;
        let side = if is_old && mesh.class != "QuadMesh" { 2.0 } else { 1.0 };
        let size;
        (look.shape, size) = match &*mesh.class {
            _ if let Some(file) = model => (ForeignShape::Model(file), DVec3::ONE),
            "QuadMesh" | "PlaneMesh" => {
                let is_upright = mesh
                    .number("orientation", if mesh.class == "QuadMesh" { 2.0 } else { 1.0 })?
                    != 1.0;
                let faces_camera =
                    billboard != 0.0 || node.number("transform_align", 0.0)? % 2.0 == 1.0;
                let [width, height] =
                    mesh.array("size", [if mesh.class == "QuadMesh" { 1.0 } else { 2.0 }; 2])?;
                let offset = mesh.vector("center_offset", DVec3::ZERO)?;
                let upward = if is_upright { offset.y } else { -offset.z };
                if let (Some(stretch), false) = (&mut look.stretch, is_upright) {
                    stretch.swap(1, 2);
                }
                look.pivot = [-offset.x / width.max(1e-6), -upward / height.max(1e-6)];
                (
                    if faces_camera {
                        ForeignShape::Billboard
                    } else if is_upright {
                        ForeignShape::Upright
                    } else {
                        ForeignShape::Lying
                    },
                    DVec3::new(width, height, width),
                )
            }
            "SphereMesh" => (
                ForeignShape::Sphere,
                DVec3::splat(2.0 * mesh.number("radius", side / 2.0)?)
                    .with_y(mesh.number("height", side)?),
            ),
            "BoxMesh" | "CubeMesh" => {
                (ForeignShape::Cube, mesh.vector("size", DVec3::splat(side))?)
            }
            "CylinderMesh" => (
                ForeignShape::Cylinder,
                DVec3::splat(
                    mesh.number("top_radius", side / 2.0)?
                        + mesh.number("bottom_radius", side / 2.0)?,
                )
                .with_y(mesh.number("height", 2.0)?),
            ),
            other => {
                self.warn(&if other.is_empty() {
                    "it has no mesh, so a sprite stands in".into()
                } else {
                    format!("a sprite stands in for its {}", quoted(other))
                });
                (ForeignShape::Billboard, DVec3::splat(0.2))
            }
        };
        let keeps_scale = given.flag("billboard_keep_scale", false)
            || given.flag("params_billboard_keep_scale", false)
            || is_old && billboard == 3.0;
        if billboard != 0.0 && !keeps_scale {
            look.size = ValueTrack::fixed(Self::scale_of(self.space()).max(1e-6).recip());
            look.stretch = None;
        }
        let width = size.x.abs().max(1e-6);
        look.aspect = size / width;
        if given.flag("proximity_fade_enabled", false) || given.flag("proximity_fade_enable", false)
        {
            look.softness = given.number("proximity_fade_distance", 1.0)?.abs();
        }
        if material.is_some() && !given.flag("vertex_color_use_as_albedo", false) {
            look.color = [1.0; 4].map(ValueTrack::fixed);
            look.palette = None;
            look.hue = ValueTrack::default();
        }
        let decode = if is_old { std::convert::identity } else { to_linear };
        if !is_old && given.flag("vertex_color_is_srgb", false) {
            colors::convert(&mut look.color, decode);
            look.palette.iter_mut().for_each(|own| colors::convert_keys(own, decode));
        }
        look.is_unlit =
            given.number("shading_mode", 1.0)? == 0.0 || given.flag("flags_unshaded", false);
        look.is_sharp = [0.0, 2.0, 4.0].contains(&given.number("texture_filter", 3.0)?);
        let albedo = DVec4::from(given.array("albedo_color", [1.0; 4])?);
        let mut tint = decode(albedo.truncate()).extend(albedo.w);
        if given.flag("emission_enabled", false) && !look.is_unlit {
            let energy = given.number(
                if is_old { "emission_energy" } else { "emission_energy_multiplier" },
                1.0,
            )?;
            tint += (decode(given.vector("emission", DVec3::ZERO)?) * energy).extend(0.0);
        }
        let is_translucent = given.number("transparency", 0.0)? != 0.0
            || given.flag("flags_transparent", false)
            || look.blend != "ALPHA"
            || look.softness > 0.0;
        if material.is_some() && !is_translucent {
            look.color[3] = ValueTrack::fixed(1.0);
            tint.w = 1.0;
        }
        Ok((width, tint))
    }
}
