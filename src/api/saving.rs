//! A context in a saved scene, between two calls of its script.

use std::any::Any;
use std::sync::Arc;

use super::{Context, RowState};
use crate::base::error::Result;
use crate::base::stored::{Attachments, Decoder, Encoder, Shared, Stored, stored};
use crate::draw::style::Style;
use crate::frame::{Mesh, Texture};
use crate::sim::emitter::Emitters;
use crate::sim::object::Detail;

/// For what the simulation holds of higher layers.
pub const ATTACHMENTS: Attachments = Attachments { put: put_attachment, take: take_attachment };

enum Attached {
    Style(Arc<Style>),
    Emitters(Arc<Emitters>),
    Mesh(Arc<Mesh>),
    Image(Arc<Texture>),
}

stored!(
    enum Attached {
        Style(style),
        Emitters(emitters),
        Mesh(mesh),
        Image(texture),
    }
);
stored!(RowState { states, assets, poses, spare_birth });

fn put_attachment(value: &Shared, encoder: &mut Encoder) {
    let attached = match value.downcast_ref() {
        Some(Detail::Mesh(_, mesh)) => mesh.clone().downcast().map(Attached::Mesh),
        Some(Detail::Image(_, picture)) => {
            let picture: Arc<dyn Any + Send + Sync> = picture.clone();
            picture.downcast().map(Attached::Image)
        }
        None => {
            let style = value.clone().downcast().map(Attached::Style);
            style.or_else(|other| other.downcast().map(Attached::Emitters))
        }
    };
    encoder.put(&attached.unwrap_or_else(|_| unreachable!("nothing else is attached")));
}

fn take_attachment(decoder: &mut Decoder) -> Result<Shared> {
    Ok(match decoder.take()? {
        Attached::Style(style) => style,
        Attached::Emitters(emitters) => emitters,
        Attached::Mesh(mesh) => Arc::new(Detail::Mesh(mesh.surface(&decoder.budget)?, mesh)),
        Attached::Image(image) => Arc::new(Detail::Image(image.density(&decoder.budget)?, image)),
    })
}

impl Stored for Context {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.canvas);
        encoder.put(&self.world);
        encoder.put(&self.own);
        encoder.put(&self.environment);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let mut context = Self::of(decoder.take()?, decoder.take()?, decoder.take()?);
        context.environment = decoder.take()?;
        let rows = context.world.rows.len();
        let is_sound = context.own.len() == rows
            && context.canvas.has_rows(rows)
            && context.world.occupied.iter().all(|row| !context.own[row].states.is_empty());
        decoder.check(is_sound, "row")?;
        context.restore_poses().map(|()| context)
    }
}

impl Context {
    /// Its textures, meshes, shaders and kernels.
    pub(crate) fn census(&self) -> Vec<Shared> {
        Encoder::census(ATTACHMENTS, self)
    }

    /// Whether rows can move between the two.
    pub(crate) fn has_sets_of(&self, other: &Self) -> bool {
        self.world.has_sets_of(&other.world)
    }
}
