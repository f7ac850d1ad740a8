//! A piece of a mesh as lit triangles.

use glam::{Mat3A, Vec2, Vec3, Vec4};

use super::material::Faces;
use super::pieces::Piece;
use super::vertex::{Corner, Eye, MaterialVertex};
use super::{Primitive, Vertex};

/// Lines and points become quads of about a pixel.
pub fn of(piece: &Piece, eye: &Eye, triangles: &mut Vec<[Corner; 3]>) {
    let Piece { instance, part, material, .. } = piece;
    let to_view = eye.to_view * piece.transform;
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = to_view.matrix3;
    // The inverse transpose but for scale, which exists even for a flattened mesh.
    let for_normals = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let is_lit = piece.is_lit();
    let flipbook = piece.texture().zip(piece.cell());
    let place = |vertex: &Vertex| to_view.transform_point3(vertex.position.into());
    let corner = |vertex: &Vertex, shift: Vec2| {
        let at = place(vertex);
        let mut color = Vec4::from(vertex.color) * Vec4::from(instance.color);
        if let Some(cutout) = &part.cutout {
            let is_kept = vertex.color[3] >= cutout.cutoff;
            color.w = if is_kept { cutout.alpha * instance.color[3] } else { 0.0 };
        }
        if let Some(normal) =
            (for_normals * Vec3::from(vertex.normal)).try_normalize().filter(|_| is_lit)
        {
            // Both faces are lit as if they were the front.
            let normal = normal * normal.dot(eye.toward_viewer(at)).signum();
            let sky = if eye.is_lit { 0.0 } else { 0.07 * normal.y };
            color *= (eye.light(at, |way| way.dot(normal).max(0.0)) + sky).extend(1.0);
        }
        color = eye.fogged(color, at, piece.blend.unwrap_or_default());
        let own = MaterialVertex {
            uv: vertex.uv,
            age: instance.age,
            life: instance.life,
            inputs: instance.inputs,
        };
        let uv = match flipbook {
            Some((texture, cell)) => texture.in_cell(cell as u32, vertex.uv.into()),
            None => Vec2::from(vertex.uv) - material.scroll * instance.age,
        };
        (eye.vertex(at + (shift * eye.pixel(at)).extend(0.0), uv, color), own)
    };
    let vertices =
        &piece.batch.mesh.vertices[part.vertices.start as usize..part.vertices.end as usize];
    let is_shown = |corners: &&[Vertex; 3]| {
        let faces = material.switches.faces;
        if faces == Faces::Both {
            return true;
        }
        let [a, b, c] = corners.each_ref().map(|vertex| Vec3::from(vertex.position));
        let normals: Vec3 = corners.iter().map(|vertex| Vec3::from(vertex.normal)).sum();
        let face = (b - a).cross(c - a);
        let outward = for_normals
            * face
            * (face.dot(normals).signum() * to_view.matrix3.determinant().signum());
        (outward.dot(eye.toward_viewer(place(&corners[0]))) > 0.0) == (faces == Faces::Outside)
    };
    let split = |[a, b, c, d]: [Corner; 4]| [[a, b, c], [c, b, d]];
    match part.primitive {
        Primitive::Triangles => triangles.extend(
            vertices
                .as_chunks::<3>()
                .0
                .iter()
                .filter(is_shown)
                .map(|own| own.each_ref().map(|vertex| corner(vertex, Vec2::ZERO))),
        ),
        Primitive::Lines => {
            triangles.extend(vertices.as_chunks::<2>().0.iter().flat_map(|[a, b]| {
                let side = 0.5
                    * eye
                        .seen(eye.to_world.transform_vector3(place(b) - place(a)), place(a))
                        .normalize_or_zero()
                        .perp();
                split([corner(a, side), corner(a, -side), corner(b, side), corner(b, -side)])
            }))
        }
        Primitive::Points => triangles.extend(vertices.iter().flat_map(|point| {
            split(
                [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0; 2]]
                    .map(|shift| corner(point, shift.into())),
            )
        })),
    }
}
