//! What an iteration reports. Events are gathered while it runs and read when it is over.

use std::sync::Arc;

use glam::Vec3;

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::Handle;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// Stands for a function that lives in a higher layer. Clones share one count, so that layer can
/// tell when no particle needs the function any more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callback(pub(crate) Arc<u64>);

impl Callback {
    /// A token with a number of the caller's choosing.
    pub fn new(id: u64) -> Self {
        Self(Arc::new(id))
    }

    /// The number that it was made with.
    pub fn id(&self) -> u64 {
        *self.0
    }

    #[cfg(feature = "lua")]
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

/// Where a particle met an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// On the surface, on the particle's side. A surface that moves has carried it to the step's
    /// end.
    pub position: Vec3,
    /// Faces the particle.
    pub normal: Vec3,
    /// The approach along the normal.
    pub speed: f32,
    /// The object.
    pub object: Handle,
}

/// What happened to a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// It hit a collider.
    Collide,
    /// It died.
    Die,
}

/// An impact or a death of a particle that has a callback for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// To which particle.
    pub particle: Handle,
    /// The system that holds it.
    pub system: Handle,
    /// The [`Callback::id`] of the particle's own callback.
    pub callback: Option<u64>,
    /// Set when an object caused it.
    pub contact: Option<Contact>,
    /// Its system reports all events of this kind.
    pub(crate) is_subscribed: bool,
    /// The row that the particle had in its iteration.
    pub(crate) row: u8,
}

#[cfg(feature = "lua")]
impl Stored for Callback {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.id());
        encoder.scope.tokens.entry(self.id()).or_insert_with(|| self.0.clone());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let id = decoder.take()?;
        decoder.scope.tokens.get(&id).cloned().map(Self).ok_or_else(|| decoder.unsound("callback"))
    }
}
