//! Textures and meshes from memory, for programs in Rust. They count against no budget.

use std::sync::Arc;

use dps_common::budget::Budget;
use glam::Vec3;

use super::mesh_builder::{Figure, FigureMode, MeshBuilder};
use super::{load_mesh, picture, text};
use crate::base::error::{Error, Result};
use crate::base::property::Range;
use crate::frame::shader::Uniforms;
use crate::frame::{Flipbook, Mesh, Sampling, Shader, Texture, Vertex};

impl Texture {
    /// Of sRGB pixels with straight alpha, row by row from the top.
    pub fn from_pixels(
        width: u32,
        pixels: Vec<[u8; 4]>,
        flipbook: Flipbook,
        sampling: Sampling,
    ) -> Result<Arc<Self>> {
        let height = pixels.len().checked_div(width as usize).unwrap_or(0);
        let charge = picture::reserve(width.into(), height as u64, &Budget::unlimited())?;
        if pixels.len() != height * width as usize {
            return Err(Error::invalid("pixels", format!("whole rows of {width}"), pixels.len()));
        }
        picture::finish(width, pixels, flipbook, sampling, charge)
    }

    /// Of the bytes of a PNG, BMP, JPEG or TGA file. Errors call it `name`.
    pub fn decode(
        name: &str,
        bytes: &[u8],
        flipbook: Flipbook,
        sampling: Sampling,
    ) -> Result<Arc<Self>> {
        picture::load(name, bytes, flipbook, sampling, &Budget::unlimited())
    }

    /// White text on nothing, `height` pixels high, in the built-in font or that of a TTF or OTF
    /// file.
    pub fn text(text: &str, font: Option<&[u8]>, height: u32) -> Result<Arc<Self>> {
        text::render(
            text,
            font.map(|bytes| ("the font", bytes)),
            height.into(),
            &Budget::unlimited(),
        )
    }
}

impl Shader {
    /// Takes GLSL that defines `vec4 shade(Sprite sprite)`. Errors call it `name`.
    pub fn from_glsl(name: &str, source: &str) -> Result<Arc<Self>> {
        super::shader::load(name, source.as_bytes(), Uniforms::default(), &Budget::unlimited())
    }
}

impl Mesh {
    /// Of white, lit triangles. Each faces the side from which its corners run anticlockwise.
    pub fn from_triangles(triangles: &[[Vec3; 3]]) -> Result<Arc<Self>> {
        let mut builder = MeshBuilder::new(&Budget::unlimited());
        let mut figure = Figure::new(FigureMode::Triangles);
        for &[a, b, c] in triangles {
            let normal = (b - a).cross(c - a).normalize_or_zero().into();
            for corner in [a, b, c] {
                let position = Range::Any.check_vector("corner", corner)?.into();
                figure.vertices.push(Vertex { position, normal, uv: [0.0; 2], color: [1.0; 4] });
            }
        }
        builder.add(&figure).map(|()| builder.finish())
    }

    /// Of the bytes of an OBJ, `.glb` or `.gltf` file that needs no other. Errors call it `name`.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Self>> {
        load_mesh(
            name,
            bytes,
            &|other| Err(Error::file(other, "a mesh from memory can read no other file")),
            &Budget::unlimited(),
        )
    }
}
