//! A program in Godot's shading language. Each file in `shaders/godot/` does the work of its namesakes
//! in GLSL, where Godot's own lights, shadows and fog take the place of ours.

use super::call::Call;
use super::recipe::Geometry;
use super::records::ROW_BITS;
use crate::base::curve;
use crate::base::fingerprint::fingerprint;
use crate::frame::Blend;

/// What Godot draws with a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GodotUse {
    /// A picture in three dimensions.
    Spatial,
    /// The shadow of something translucent there, as a pattern of holes.
    Shadow,
    /// A picture in two, whose units are pixels with Y down.
    Canvas,
}

impl Call<'_> {
    fn render_modes(&self, purpose: GodotUse) -> Vec<&'static str> {
        let features = &self.recipe.features;
        let blend = match self.blend {
            _ if features.distorts => "blend_mix",
            Some(Blend::Multiply) => "blend_mul",
            Some(Blend::Subtract) => "blend_sub",
            _ => "blend_premul_alpha",
        };
        let mut modes = vec!["skip_vertex_transform"];
        match purpose {
            GodotUse::Canvas => {
                modes.extend([blend].into_iter().chain((!features.lit).then_some("unshaded")))
            }
            GodotUse::Shadow => modes.extend(["cull_disabled", "unshaded"]),
            GodotUse::Spatial => {
                let is_boxed = match self.recipe.geometry {
                    Geometry::Quads(variant) => variant.decal,
                    geometry => matches!(geometry, Geometry::Volume { .. }),
                };
                let optional = [
                    (blend, self.is_blended()),
                    ("depth_draw_always", self.is_blended() && self.writes_depth()),
                    ("depth_test_disabled", is_boxed || self.material.switches.ignores_depth),
                    ("unshaded", !features.lit || features.distorts),
                    ("fog_disabled", features.distorts || blend != "blend_premul_alpha"),
                    ("specular_disabled", features.lit && !features.glossy),
                    ("diffuse_lambert", features.lit),
                    ("cull_disabled", true),
                ];
                modes
                    .extend(optional.into_iter().filter(|(_, is_on)| *is_on).map(|(mode, _)| mode));
            }
        }
        modes
    }

    fn is_blended(&self) -> bool {
        self.blend.is_some() || self.is_holdout()
    }

    /// Equal for calls that have the same [`Self::gdshader`].
    pub fn gdshader_key(&self, purpose: GodotUse) -> u64 {
        fingerprint((self.recipe.key(), self.blend, self.material.switches, purpose))
    }

    /// Its program, for a `MultiMesh` whose own transforms and positions are not read.
    ///
    /// Beside the call's uniforms and the tables, give each picture a `vec4` whose name ends in `_rule`. That
    /// has its wraps (0 to repeat, 1 to clamp, 2 to mirror), 1 if it is not filtered, and its last mipmap.
    /// An instance of the `MultiMesh` has `dps_each` quads, of which there are `dps_count` in all. A mesh's
    /// corners are the table `dps_corners`, and on a canvas `dps_is_closed` hides its far side.
    /// Compatibility and Mobile also want the environment's fog, as `material.gdshaderinc` says.
    pub fn gdshader(&self, purpose: GodotUse) -> String {
        let kind = if purpose == GodotUse::Canvas { "canvas_item" } else { "spatial" };
        let modes = self.render_modes(purpose).join(", ");
        let switches = [
            ("CANVAS", purpose == GodotUse::Canvas),
            ("SHADOW", purpose == GodotUse::Shadow),
            ("BLENDED", self.is_blended()),
            ("ADDS", self.blend == Some(Blend::Additive)),
            ("MULTIPLIES", self.blend == Some(Blend::Multiply)),
            ("SUBTRACTS", self.blend == Some(Blend::Subtract)),
        ];
        let own = switches.map(|(name, is_on)| format!("#define DPS_{name} {}\n", u8::from(is_on)));
        let geometry = match self.recipe.geometry {
            Geometry::Quads(_) => include_str!("shaders/godot/quad.gdshaderinc"),
            Geometry::Mesh { .. } => include_str!("shaders/godot/mesh.gdshaderinc"),
            _ => include_str!("shaders/godot/volume.gdshaderinc"),
        };
        [
            &format!("shader_type {kind};\nrender_mode {modes};\n"),
            &own.concat(),
            &self.recipe.defines(ROW_BITS),
            include_str!("shaders/godot/common.gdshaderinc"),
            &curve::GLSL.replace("dps_curve_at", "dps_record_curve_at"),
            "#undef DPS_CURVE\n",
            &self
                .recipe
                .shader
                .as_ref()
                .map_or("", |shader| shader.gdshader())
                .replace("#line", "//")
                .replace("#version", "//"),
            "\n",
            include_str!("shaders/godot/material.gdshaderinc"),
            &geometry.replace("DPS_FINISH", include_str!("shaders/godot/finish.gdshaderinc")),
        ]
        .concat()
    }
}
