//! The bytes of a saved scene: each value after the one before, with no names.
//!
//! A type says which of its fields are stored with [`stored!`], beside its declaration. What can be
//! worked out from the rest is left out, and what is read is checked. So any change to such a list
//! is a change to the format, and needs a new version of it. `codec` has the writer and the reader,
//! and `plain` the types that are not ours.

#[cfg(feature = "lua")]
mod codec;
#[cfg(feature = "lua")]
mod plain;

#[cfg(feature = "lua")]
pub use self::codec::{Attachments, Decoder, Encoder, Likeness, Scope, Shared, Stored};

/// Implements `Stored` for a struct, by its fields in order, or for an enum, by its variants'
/// places in the list. Fields after `skipping` are read as their defaults. A test after `where`
/// refuses what is read.
macro_rules! stored {
    ($type:ident { $($field:ident),* } $(skipping { $($skipped:ident),+ })? $(where $check:expr)?) => {
        #[cfg(feature = "lua")]
        impl $crate::base::stored::Stored for $type {
            fn put(&self, encoder: &mut $crate::base::stored::Encoder) {
                let Self { $($field,)* $($($skipped: _,)+)? } = self;
                $(encoder.put($field);)*
            }

            fn take(decoder: &mut $crate::base::stored::Decoder) -> $crate::base::error::Result<Self> {
                let own = Self { $($field: decoder.take()?,)* $($($skipped: Default::default(),)+)? };
                $(
                    let check: fn(&Self) -> bool = $check;
                    decoder.check(check(&own), stringify!($type))?;
                )?
                Ok(own)
            }
        }
    };
    ($type:ident($($field:ident),+) $(where $check:expr)?) => {
        #[cfg(feature = "lua")]
        impl $crate::base::stored::Stored for $type {
            fn put(&self, encoder: &mut $crate::base::stored::Encoder) {
                let Self($($field),+) = self;
                $(encoder.put($field);)+
            }

            fn take(decoder: &mut $crate::base::stored::Decoder) -> $crate::base::error::Result<Self> {
                $(let $field = decoder.take()?;)+
                let own = Self($($field),+);
                $(
                    let check: fn(&Self) -> bool = $check;
                    decoder.check(check(&own), stringify!($type))?;
                )?
                Ok(own)
            }
        }
    };
    (enum $type:ident { $($variant:ident $(($($item:ident),+))? $({ $($field:ident),+ })?),+ $(,)? }) => {
        #[cfg(feature = "lua")]
        const _: () = {
            enum Place { $($variant),+ }

            impl $crate::base::stored::Stored for $type {
                fn put(&self, encoder: &mut $crate::base::stored::Encoder) {
                    match self {$(
                        Self::$variant $(($($item),+))? $({ $($field),+ })? => {
                            encoder.put(&(Place::$variant as u8));
                            $($(encoder.put($item);)+)?
                            $($(encoder.put($field);)+)?
                        }
                    )+}
                }

                fn take(decoder: &mut $crate::base::stored::Decoder) -> $crate::base::error::Result<Self> {
                    let place: u8 = decoder.take()?;
                    $(if place == Place::$variant as u8 {
                        $($(let $item = decoder.take()?;)+)?
                        $($(let $field = decoder.take()?;)+)?
                        return Ok(Self::$variant $(($($item),+))? $({ $($field),+ })?);
                    })+
                    Err(decoder.unsound(stringify!($type)))
                }
            }
        };
    };
}
pub(crate) use stored;
