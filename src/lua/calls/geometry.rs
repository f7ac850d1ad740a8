//! The immediate-mode geometry calls.

use glam::{Affine3A, Vec2, Vec3};
use mlua::Table;

use crate::api::Context;
use crate::assets::mesh_builder::Mode;
use crate::base::error::Error;
use crate::base::handle::Handle;
use crate::lua::binding::argument::{Choice, Constant};
use crate::lua::binding::declare::Section;
use crate::lua::runtime::fault::CallResult;
use crate::lua::values;

impl Choice for Mode {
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
    let mut s = Section::new(
        "Geometry",
        "These work in `\"draw\"`, in a mesh callback and in `NewMesh`. The colour and [the look](#the-look) apply to what \
         follows, and the solids have texture coordinates. Geometry with normals is lit and the rest is not. Both faces are drawn, and opaque geometry hides what is \
         behind it, whatever the order of the calls.\n\n\
         The look applies to whatever is drawn next, sprite or solid. Until `Texture` is set, solids have none, so call \
         `Texture(nil)` or `LoadDefaults()` before you draw a plain one after textured sprites. Solids that add or subtract are not lit. \
         What is recorded under a negative scale still faces outward.",
    );
    s.setting = ["dps.On(\"draw\", function()", "end)"];
    let triangle = "dps.Begin(dps.TRIANGLES)\ndps.Normal3f(0, 0, 1)\ndps.Vertex3f(0, 0, 0)\ndps.Vertex3f(1, 0, 0)\ndps.Vertex3f(0, 1, 0)\ndps.End()";
    s.add("Begin(mode)", "Starts `dps.POINTS`, `dps.LINES`, `dps.LINE_STRIP`, `dps.TRIANGLES`, `dps.TRIANGLE_STRIP`, `dps.TRIANGLE_FAN` or `dps.QUADS`.")
        .example(triangle)
        .runs(|call, Constant(mode)| Ok(call.context_here().begin(mode)?));
    s.add("Vertex3f(x, y, z)", "Adds a vertex.").example(triangle).sets_vector(Context::vertex);
    s.add("Normal3f(x, y, z)", "The normal of the vertices that follow, until `End`.")
        .example(triangle)
        .sets_vector(Context::normal);
    s.add("End()", "Ends what `Begin` started.").example(triangle).does(|dps, ()| dps.end_figure());
    s.add("TexCoord2f(u, v)", "Where the vertices that follow lie in the texture that was set before `Begin`, from (0, 0) at its bottom left.")
        .example(
            "dps.Texture(dps.STAR)\ndps.Begin(dps.QUADS)\nfor _, corner in ipairs { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } } do\n  \
             dps.TexCoord2f(corner[1], corner[2])\n  dps.Vertex3f(corner[1], corner[2], 0)\nend\ndps.End()",
        )
        .does(|dps, uv: (f32, f32)| dps.tex_coord(Vec2::from(uv)));
    let placed = "dps.PushMatrix()\ndps.Translatef(0, 2, 0)\ndps.Rotatef(45, 0, 1, 0)\ndps.Scalef(2, 1, 1)\ndps.SolidCube(1)\ndps.PopMatrix()";
    s.add("PushMatrix()", "Saves the current matrix.")
        .example(placed)
        .does(|dps, ()| dps.push_matrix());
    s.add("PopMatrix()", "Restores the matrix that was last saved.")
        .example(placed)
        .does(|dps, ()| dps.pop_matrix());
    s.add("Translatef(x, y, z)", "Moves what follows.")
        .example(placed)
        .sets_vector(|dps, by| dps.transform(Affine3A::from_translation(by)));
    s.add("Rotatef(deg, x, y, z)", "Turns what follows about an axis, by the right-hand rule.")
        .example(placed)
        .does(|dps, (degrees, x, y, z): (f32, f32, f32, f32)| {
            dps.rotate(degrees, Vec3::new(x, y, z))
        });
    s.add("Scalef(x, y, z)", "Scales what follows.")
        .example(placed)
        .sets_vector(|dps, by| dps.transform(Affine3A::from_scale(by)));
    s.add("SolidCube(size)", "A lit cube round the origin.")
        .example(placed)
        .does(|dps, size: f32| dps.solid_cube(size));
    s.add("SolidSphere(radius)", "A lit ball round the origin.")
        .example("dps.SolidSphere(0.5)")
        .does(|dps, radius: f32| dps.solid_sphere(radius));
    s.add(
        "SolidCone(radius, height)",
        "A lit cone that has its base at the origin and points along +Z.",
    )
    .example("dps.SolidCone(0.3, 1)")
    .does(|dps, (radius, height): (f32, f32)| dps.solid_cone(radius, height));
    s.add("SolidRing(inner, outer, degrees)", "A lit ring in the XY plane, or so many degrees of one, anticlockwise from +X. u goes round it, and v outward.")
 .example("dps.SolidRing(1, 1.5, 120)").does(|dps, (inner, outer, degrees): (f32, f32, Option<f32>)| dps.solid_ring(inner, outer, degrees.unwrap_or(360.0)));
    s.add(
        "SolidCylinder(base_radius, top_radius, height)",
        "A lit tube along +Z, open at both ends. u goes round it, and v along it.",
    )
    .example("dps.SolidCylinder(1, 1.4, 3)")
    .does(|dps, (base, top, height): (f32, f32, f32)| dps.solid_cylinder(base, top, height));
    s.add("DrawRibbon(points, width)", "A strip through a list of `{x, y, z}`, facing the camera. A `Texture` runs along it in u. It cannot be part of a `NewMesh`.")
 .example("dps.DrawRibbon({ { 0, 0, 0 }, { 1, 2, 0 }, { 3, 2, 0 } }, 0.3)")
 .runs(|call, (list, width): (Table, f32)| {
  let point = |index: usize| -> CallResult<Vec3> {
   let item = list.raw_get(index)?;
   match values::numbers(&item).as_deref() {
    Some(&[x, y, z]) if Vec3::new(x, y, z).is_finite() => Ok(Vec3::new(x, y, z)),
    _ => Err(Error::invalid(&format!("points[{index}]"), "a finite {x, y, z}", values::describe(&item)).into()),
   }
  };
  let points = (1..=values::list_length("points", &list)?).map(point).collect::<CallResult<Vec<_>>>()?;
  Ok(call.context().draw_ribbon(&points, width)?)
 });
    s.add("DrawMesh(m)", "Draws a mesh, tinted by the current colour.")
        .example("local kept = dps.NewMesh(function() dps.SolidCube(1) end)\ndps.DrawMesh(kept)\ndps.Remove(kept)")
        .does(|dps, mesh: Handle| dps.draw_mesh(mesh));
    s
}
