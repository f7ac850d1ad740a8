//! Meshes in .efkmodel files.

use glam::Vec4;

use super::bytes::Bytes;
use crate::glb::{ForeignMesh, ForeignVertex};
use crate::reader::Parsed;

const NEWEST: u32 = 6;

fn vertex(bytes: &mut Bytes, version: u32) -> Parsed<ForeignVertex> {
    let position = bytes.floats()?.into();
    let normal = bytes.floats()?.into();
    let _binormal_and_tangent = bytes.floats::<6>()?;
    let uv = bytes.floats()?.into();
    let _second_uv = bytes.take(if version >= 6 { 8 } else { 0 })?;
    let color =
        if version >= 1 { Vec4::from(bytes.array()?.map(f32::from)) / 255.0 } else { Vec4::ONE };
    let vertex = ForeignVertex { position, normal, uv, color };
    if !vertex.position.is_finite() || !vertex.uv.is_finite() {
        return Err("a vertex is not finite".into());
    }
    Ok(vertex)
}

/// Its first frame, and how many it has.
pub fn read(bytes: &[u8]) -> Parsed<(ForeignMesh, u32)> {
    let mut bytes = Bytes(bytes);
    let version = bytes.word()?;
    if version > NEWEST {
        return Err(format!("its version is {version}, and the newest that is known is {NEWEST}"));
    }
    let _scale_and_count = bytes.take(if version == 2 || version >= 5 { 8 } else { 4 })?;
    let frames = if version >= 5 { bytes.word()? } else { 1 };
    let count = bytes.word()?;
    let vertices = (0..count).map(|_| vertex(&mut bytes, version)).collect::<Parsed<_>>()?;
    let triangle_count = bytes.word()?;
    let triangle = |_| match [bytes.word()?, bytes.word()?, bytes.word()?] {
        [a, b, c] if a.max(b).max(c) < count => Ok([a, c, b]),
        _ => Err("a triangle has a vertex that the model lacks".into()),
    };
    Ok((
        ForeignMesh {
            vertices,
            triangles: (0..triangle_count).map(triangle).collect::<Parsed<_>>()?,
        },
        frames,
    ))
}
