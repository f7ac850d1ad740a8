//! A value that is shared until it is changed.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

#[cfg(feature = "lua")]
use crate::base::error::Result;
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

/// Unlike `Arc::make_mut`, changing it again takes no atomic operation.
#[derive(Clone, Debug)]
pub enum CopyOnWrite<T> {
    Shared(Arc<T>),
    Own(Box<T>),
}

impl<T: Clone> CopyOnWrite<T> {
    /// Has its clones share it from now on.
    #[cfg(feature = "lua")]
    pub fn share(&mut self) {
        if let Self::Own(own) = self {
            *self = Arc::new(T::clone(own)).into();
        }
    }
}

impl<T> From<Arc<T>> for CopyOnWrite<T> {
    fn from(shared: Arc<T>) -> Self {
        Self::Shared(shared)
    }
}

impl<T: Default> Default for CopyOnWrite<T> {
    fn default() -> Self {
        Self::Own(Box::default())
    }
}

impl<T> Deref for CopyOnWrite<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Shared(shared) => shared,
            Self::Own(own) => own,
        }
    }
}

impl<T: Clone> DerefMut for CopyOnWrite<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Self::Shared(shared) = self {
            *self = Self::Own(Box::new(T::clone(shared)));
        }
        match self {
            Self::Own(own) => own,
            Self::Shared(_) => unreachable!("it was just copied"),
        }
    }
}

#[cfg(feature = "lua")]
impl<T: Stored + Send + Sync + 'static> Stored for CopyOnWrite<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&matches!(self, Self::Shared(_)));
        match self {
            Self::Shared(shared) => encoder.put(shared),
            Self::Own(own) => encoder.put(own),
        }
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        if decoder.take()? {
            decoder.take().map(Self::Shared)
        } else {
            decoder.take().map(Self::Own)
        }
    }
}
