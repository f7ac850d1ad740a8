//! The values that a call gives its program.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::picture::Picture;
use crate::frame::Shader;

/// The value of one uniform.
#[derive(Clone, Copy)]
pub enum Uniform<'a> {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i32),
    /// A `float`.
    Float(f32),
    /// A `vec2`.
    Vec2(Vec2),
    /// A `vec3`.
    Vec3(Vec3),
    /// A `vec4`.
    Vec4(Vec4),
    /// A `mat4`.
    Mat4(Mat4),
    /// A `sampler2D`.
    Picture(Picture<'a>),
    /// A `sampler2D` of that shader's [`curve_table`](Shader::curve_table), which is not filtered.
    Curves(&'a Shader),
}

/// Takes uniforms, with their names.
pub trait Assign<'a>: FnMut(&'a str, Uniform<'a>) {}

impl<'a, F: FnMut(&'a str, Uniform<'a>)> Assign<'a> for F {}
