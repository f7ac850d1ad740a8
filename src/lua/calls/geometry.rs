//! The immediate-mode geometry calls.

use glam::{Affine3A, Vec2, Vec3};
use mlua::{Table, Value};

use crate::api::Context;
use crate::assets::glyphs::Align;
use crate::assets::mesh_builder::FigureMode;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::lua::binding::argument;
use crate::lua::binding::argument::{Choice, Constant};
use crate::lua::binding::call::Call;
use crate::lua::binding::declare::{Section, entry, text};
use crate::lua::runtime::fault::CallResult;
use crate::lua::values;

impl Choice for FigureMode {
    const FAMILY: &str = "dps.Primitive";
    const OPTIONS: &[(&str, Self)] = &[
        ("POINTS", Self::Points),
        ("LINES", Self::Lines),
        ("LINE_STRIP", Self::LineStrip),
        ("TRIANGLES", Self::Triangles),
        ("TRIANGLE_STRIP", Self::TriangleStrip),
        ("TRIANGLE_FAN", Self::TriangleFan),
        ("QUADS", Self::Quads),
    ];
}

pub fn section() -> Section {
    let mut section = Section::within(
        "Geometry",
        ["dps.On(\"draw\", function()", "end)"],
        text! {
            /// These calls draw shapes, as in old OpenGL. They work in `"draw"`, in a `MeshFunc`
            /// and in `NewMesh`. Geometry with normals is lit, and the rest is not. Both faces are
            /// drawn, and opaque geometry hides what is behind it, whatever the order of the calls.
            ///
            /// The colour and [the look](#the-look) apply to whatever is drawn next, sprite or
            /// solid. So call `Texture(nil)` or `LoadDefaults()` before you draw a plain solid
            /// after textured sprites. The solids have texture coordinates. Solids that add or
            /// subtract are not lit. What is recorded under a negative scale still faces outward.
        },
    );
    section
        .add(entry! {
            /// Starts a figure, whose vertices follow.
            ///
            /// - `mode`: How they are joined: `dps.POINTS`, `dps.LINES`, `dps.LINE_STRIP`,
            ///   `dps.TRIANGLES`, `dps.TRIANGLE_STRIP`, `dps.TRIANGLE_FAN` or `dps.QUADS`.
            ///
            /// ```lua
            /// dps.Begin(dps.TRIANGLES)
            /// dps.Normal3f(0, 0, 1)
            /// dps.Vertex3f(0, 0, 0)
            /// dps.Vertex3f(1, 0, 0)
            /// dps.Vertex3f(0, 1, 0)
            /// dps.End()
            /// ```
            "Begin(mode)"
        })
        .runs(|call, Constant(mode)| Ok(call.context_here().begin(mode)?));
    section
        .add(entry! {
            /// Adds a vertex to the figure.
            ///
            /// - `x`, `y`, `z`: Its place, in units.
            ///
            /// ```lua
            /// dps.Begin(dps.LINES)
            /// dps.Vertex3f(0, 0, 0)
            /// dps.Vertex3f(1, 2, 0)
            /// dps.End()
            /// ```
            "Vertex3f(x, y, z)"
        })
        .sets_vector(Context::vertex);
    section
        .add(entry! {
            /// Sets the normal of the vertices that follow, until `End`.
            ///
            /// - `x`, `y`, `z`: The direction that the surface faces.
            ///
            /// ```lua
            /// dps.Begin(dps.TRIANGLES)
            /// dps.Normal3f(0, 0, 1)
            /// dps.Vertex3f(0, 0, 0)
            /// dps.Vertex3f(1, 0, 0)
            /// dps.Vertex3f(0, 1, 0)
            /// dps.End()
            /// ```
            "Normal3f(x, y, z)"
        })
        .sets_vector(Context::normal);
    section
        .add(entry! {
            /// Ends the figure that `Begin` started.
            ///
            /// ```lua
            /// dps.Begin(dps.POINTS)
            /// dps.Vertex3f(0, 1, 0)
            /// dps.End()
            /// ```
            "End()"
        })
        .does(|dps, ()| dps.end_figure());
    section
        .add(entry! {
            /// Says where the vertices that follow lie in the texture. Set the texture before
            /// `Begin`.
            ///
            /// - `u`, `v`: From (0, 0) at its bottom left to (1, 1).
            ///
            /// ```lua
            /// dps.Texture(dps.STAR)
            /// dps.Begin(dps.QUADS)
            /// for _, corner in ipairs({ { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } }) do
            ///   dps.TexCoord2f(corner[1], corner[2])
            ///   dps.Vertex3f(corner[1], corner[2], 0)
            /// end
            /// dps.End()
            /// ```
            "TexCoord2f(u, v)"
        })
        .does(|dps, uv: (f32, f32)| dps.tex_coord(Vec2::from(uv)));
    section
        .add(entry! {
            /// Saves the current matrix, which places all that is drawn.
            ///
            /// ```lua
            /// dps.PushMatrix()
            /// dps.Translatef(0, 2, 0)
            /// dps.Rotatef(45, 0, 1, 0)
            /// dps.Scalef(2, 1, 1)
            /// dps.SolidCube(1)
            /// dps.PopMatrix()
            /// ```
            "PushMatrix()"
        })
        .does(|dps, ()| dps.push_matrix());
    section
        .add(entry! {
            /// Restores the matrix that was last saved.
            ///
            /// ```lua
            /// dps.PushMatrix()
            /// dps.Translatef(0, 2, 0)
            /// dps.Rotatef(45, 0, 1, 0)
            /// dps.Scalef(2, 1, 1)
            /// dps.SolidCube(1)
            /// dps.PopMatrix()
            /// ```
            "PopMatrix()"
        })
        .does(|dps, ()| dps.pop_matrix());
    section
        .add(entry! {
            /// Moves what is drawn next.
            ///
            /// - `x`, `y`, `z`: In units.
            ///
            /// ```lua
            /// dps.Translatef(0, 2, 0)
            /// dps.SolidCube(1)
            /// ```
            "Translatef(x, y, z)"
        })
        .sets_vector(|dps, by| dps.transform(Affine3A::from_translation(by)));
    section
        .add(entry! {
            /// Turns what is drawn next, by the right-hand rule.
            ///
            /// - `deg`: The angle, in degrees.
            /// - `x`, `y`, `z`: The axis.
            ///
            /// ```lua
            /// dps.Rotatef(45, 0, 1, 0)
            /// dps.SolidCube(1)
            /// ```
            "Rotatef(deg, x, y, z)"
        })
        .does(|dps, (degrees, x, y, z): (f32, f32, f32, f32)| {
            dps.rotate(degrees, Vec3::new(x, y, z))
        });
    section
        .add(entry! {
            /// Scales what is drawn next.
            ///
            /// - `x`, `y`, `z`: The factor on each axis.
            ///
            /// ```lua
            /// dps.Scalef(2, 1, 1)
            /// dps.SolidCube(1)
            /// ```
            "Scalef(x, y, z)"
        })
        .sets_vector(|dps, by| dps.transform(Affine3A::from_scale(by)));
    section
        .add(entry! {
            /// Draws a lit cube round the origin.
            ///
            /// - `size`: The length of a side, in units.
            ///
            /// ```lua
            /// dps.SolidCube(1)
            /// ```
            "SolidCube(size)"
        })
        .does(|dps, size: f32| dps.solid_cube(size));
    section
        .add(entry! {
            /// Draws a lit ball round the origin.
            ///
            /// - `radius`: In units.
            ///
            /// ```lua
            /// dps.SolidSphere(0.5)
            /// ```
            "SolidSphere(radius)"
        })
        .does(|dps, radius: f32| dps.solid_sphere(radius));
    section
        .add(entry! {
            /// Draws a lit cone that has its base at the origin, and points along +Z.
            ///
            /// - `radius`, `height`: In units.
            ///
            /// ```lua
            /// dps.SolidCone(0.3, 1)
            /// ```
            "SolidCone(radius, height)"
        })
        .does(|dps, (radius, height): (f32, f32)| dps.solid_cone(radius, height));
    section
        .add(entry! {
            /// Draws a lit ring in the XY plane. Its texture goes round it in u, and outward in
            /// v.
            ///
            /// - `inner`, `outer`: Its radii, in units.
            /// - `degrees`: How much of it is drawn, anticlockwise from +X. It is 360 by
            ///   default.
            ///
            /// ```lua
            /// dps.SolidRing(1, 1.5, 120)
            /// ```
            "SolidRing(inner, outer, degrees)"
        })
        .does(|dps, (inner, outer, degrees): (f32, f32, Option<f32>)| {
            dps.solid_ring(inner, outer, degrees.unwrap_or(360.0))
        });
    section
        .add(entry! {
            /// Draws a lit tube along +Z, which is open at both ends. Its texture goes round it
            /// in u, and along it in v.
            ///
            /// - `base_radius`, `top_radius`, `height`: In units.
            ///
            /// ```lua
            /// dps.SolidCylinder(1, 1.4, 3)
            /// ```
            "SolidCylinder(base_radius, top_radius, height)"
        })
        .does(|dps, (base, top, height): (f32, f32, f32)| dps.solid_cylinder(base, top, height));
    section
        .add(entry! {
            /// Draws a strip that faces the camera, such as a beam or a bolt. A `Texture` runs
            /// along it in u. It cannot be part of a `NewMesh`.
            ///
            /// - `points`: A list of `{x, y, z}` that it runs through.
            /// - `width`: In units.
            ///
            /// ```lua
            /// dps.DrawRibbon({ { 0, 0, 0 }, { 1, 2, 0 }, { 3, 2, 0 } }, 0.3)
            /// ```
            "DrawRibbon(points, width)"
        })
        .runs(|call, (list, width): (Table, f32)| {
            let points = values::points("points", &list)?;
            Ok(call.context().draw_ribbon(&points, width)?)
        });
    section
        .add(entry! {
            /// Draws a mesh, tinted by the current colour.
            ///
            /// - `m`: From `NewMesh` or `LoadMesh`.
            ///
            /// ```lua
            /// local kept = dps.NewMesh(function()
            ///   dps.SolidCube(1)
            /// end)
            /// dps.DrawMesh(kept)
            /// dps.Remove(kept)
            /// ```
            "DrawMesh(m)"
        })
        .does(|dps, mesh: Handle| dps.draw_mesh(mesh));

    section
        .add(entry! {
            /// Draws text in the XY plane, in the current colour and with no light on it. Its middle
            /// is at the height of the origin. It is made of triangles, so it is sharp at any size and
            /// may change in every frame. `Antialias` smooths its edges.
            ///
            /// - `text`: A string in UTF-8, or a number.
            /// - `options`: A table that may have a `size`, which is the height of a line and is 1 by
            ///   default; an `align` of `"left"`, `"center"` or `"right"`, of which the second is the
            ///   default; and a TTF or OTF file as its `font`.
            ///
            /// ```lua
            /// dps.DrawText("128", { size = 0.5, align = "left" })
            /// ```
            "DrawText(text, options)"
        })
        .runs(draw_text);
    section
}

fn draw_text(call: &Call, (text, options): (Value, Option<Table>)) -> CallResult {
    let not_text = || Error::invalid("text", "a string or a number", values::describe(&text));
    let text = call.lua.coerce_string(text.clone())?.ok_or_else(not_text)?.to_string_lossy();
    let mut options = argument::options(options, &["size", "align", "font"])?;
    let size: Option<f32> = options.read("size")?;
    let align = match options.read::<Option<String>>("align")?.as_deref() {
        Some("left") => Align::Left,
        Some("center") | None => Align::Center,
        Some("right") => Align::Right,
        Some(other) => {
            return Err(Error::unknown("align", other, &["left", "center", "right"]).into());
        }
    };
    let font = options.read::<Option<String>>("font")?.map(|file| call.read(&file)).transpose()?;
    let font = font.as_ref().map(|(name, bytes)| (&**name, bytes));
    Ok(call.context().draw_text(&text, size.unwrap_or(1.0), align, font)?)
}
