//! A texture as an argument: a handle, or the name of one that is built in.

use std::sync::Arc;

use super::argument::{Argument, Arguments, Choice, Form};
use crate::api::Context;
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::frame::Texture;
use crate::lua::values;

#[derive(Clone)]
pub struct BuiltIn(fn() -> Arc<Texture>);

impl Choice for BuiltIn {
    const FAMILY: &str = "dps.BuiltInTexture";
    const OPTIONS: &[(&str, Self)] = &[
        ("GLOW", Self(Texture::glow)),
        ("DISC", Self(Texture::disc)),
        ("SQUARE", Self(Texture::square)),
        ("STAR", Self(Texture::star)),
        ("SMOKE", Self(Texture::smoke)),
        ("NOISE", Self(Texture::noise)),
        ("RING", Self(Texture::ring)),
        ("RAY", Self(Texture::ray)),
        ("FLAME", Self(Texture::flame)),
        ("CLOUD", Self(Texture::cloud)),
    ];
}

pub enum TextureName {
    BuiltIn(BuiltIn),
    Handle(Handle),
}

impl Argument for TextureName {
    fn form() -> Form {
        Form::of("integer|dps.BuiltInTexture")
    }

    fn read(arguments: &mut Arguments, name: &str) -> Result<Self> {
        arguments.take(name, "a texture, or one that is built in, such as dps.GLOW", Self::of)
    }
}

impl TextureName {
    pub fn of(value: &mlua::Value) -> Option<Self> {
        let handle = values::integer(value).map(|number| Self::Handle(Handle(number as u64)));
        handle.or_else(|| Some(Self::BuiltIn(BuiltIn::named(value)?.1.clone())))
    }

    pub fn find(self, context: &Context) -> Result<Arc<Texture>> {
        match self {
            Self::BuiltIn(BuiltIn(texture)) => Ok(texture()),
            Self::Handle(handle) => context.find_texture(handle),
        }
    }
}

/// A square picture of a built-in texture such as `"GLOW"`, for an editor to show: `side` rows from
/// the top, in sRGB with straight alpha. Of a flipbook, it shows a cell from the middle.
#[cfg(feature = "edit")]
pub fn thumbnail(name: &str, side: u8) -> Option<Vec<[u8; 4]>> {
    let (_, BuiltIn(make)) = BuiltIn::OPTIONS.iter().find(|(own, _)| *own == name)?;
    let texture = make();
    let side = u32::from(side);
    let width = texture.width / texture.flipbook.columns;
    let height = texture.height / texture.flipbook.rows;
    let pixel = |index: u32| {
        let x = index % side * width / side;
        let y = texture.flipbook.rows / 2 * height + index / side * height / side;
        texture.pixels[(y * texture.width + x) as usize]
    };
    Some((0..side * side).map(pixel).collect())
}
