//! How numbers, text and the usual containers are stored.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use dps_common::budget::Charge;
use glam::{DQuat, DVec3, Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{Array, SmallVec};

use super::codec::{Decoder, Encoder, Shared, Stored};
use crate::base::error::Result;

macro_rules! whole_numbers {
    ($($type:ty),+) => {$(
        impl Stored for $type {
            fn put(&self, encoder: &mut Encoder) {
                encoder.put_number(*self as u64);
            }

            fn take(decoder: &mut Decoder) -> Result<Self> {
                decoder.take_number()?.try_into().map_err(|_| decoder.unsound("number"))
            }
        }
    )+};
}

whole_numbers!(u16, u32, u64, usize);

macro_rules! fixed_sizes {
    ($($type:ty: $is_sound:expr;)+) => {$(
        impl Stored for $type {
            fn put(&self, encoder: &mut Encoder) {
                let is_sound: fn(Self) -> bool = $is_sound;
                if !is_sound(*self) {
                    encoder.refuse("a number that has stopped being one");
                }
                encoder.put_raw(&[*self]);
            }

            fn take(decoder: &mut Decoder) -> Result<Self> {
                let is_sound: fn(Self) -> bool = $is_sound;
                let value = decoder.take_bits()?;
                decoder.check(is_sound(value), "number").map(|()| value)
            }
        }
    )+};
}

fixed_sizes! {
    u8: |_| true;
    i32: |_| true;
    i64: |_| true;
    f32: |number| !number.is_nan();
    f64: |number| !number.is_nan();
    Vec2: |vector| !vector.is_nan();
    Vec3: |vector| !vector.is_nan();
    Vec4: |vector| !vector.is_nan();
    DVec3: |vector| !vector.is_nan();
    DQuat: |turn| (turn.length_squared() - 1.0).abs() < 1e-3;
}

impl Stored for bool {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&u8::from(*self));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take::<u8>()?.try_into().map_err(|_| decoder.unsound("switch"))
    }
}

impl Stored for String {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_all(self.as_bytes().iter());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        Self::from_utf8(decoder.take()?).map_err(|_| decoder.unsound("text"))
    }
}

impl Stored for Arc<str> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_all(self.as_bytes().iter());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take::<String>().map(Into::into)
    }
}

impl Stored for Charge {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.bytes());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let bytes = decoder.take()?;
        Ok(decoder.budget.reserve(bytes)?)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.is_some());
        self.iter().for_each(|value| encoder.put(value));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take::<bool>()?.then(|| decoder.take()).transpose()
    }
}

impl<T: Stored> Stored for Box<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put::<T>(self);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take().map(Box::new)
    }
}

impl<T: Stored + Copy> Stored for Cell<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.get());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take().map(Cell::new)
    }
}

impl<T: Stored> Stored for RefCell<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put::<T>(&self.borrow());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take().map(RefCell::new)
    }
}

impl<T: Stored + Any + Send + Sync> Stored for Arc<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_shared(self);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take_shared()
    }
}

impl Stored for Shared {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_attachment(self);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        decoder.take_attachment()
    }
}

impl<T: Stored + Ord> Stored for Range<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.start);
        encoder.put(&self.end);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let (start, end): (T, T) = decoder.take()?;
        decoder.check(start <= end, "range").map(|()| start..end)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn put(&self, encoder: &mut Encoder) {
        self.iter().for_each(|item| encoder.put(item));
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let items = (0..N).map(|_| decoder.take()).collect::<Result<Vec<T>>>()?;
        items.try_into().map_err(|_| decoder.unsound("length"))
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),+))+) => {$(
        impl<$($type: Stored),+> Stored for ($($type,)+) {
            fn put(&self, encoder: &mut Encoder) {
                $(encoder.put(&self.$index);)+
            }

            fn take(decoder: &mut Decoder) -> Result<Self> {
                Ok(($(decoder.take::<$type>()?,)+))
            }
        }
    )+};
}

tuples!((A 0, B 1) (A 0, B 1, C 2));

fn take_items<T: Stored, List: FromIterator<T>>(decoder: &mut Decoder) -> Result<List> {
    (0..decoder.take_count::<T>()?).map(|_| decoder.take()).collect()
}

macro_rules! lists {
    ($(impl[$($bounds:tt)+] $type:ty;)+) => {$(
        impl<$($bounds)+> Stored for $type {
            fn put(&self, encoder: &mut Encoder) {
                encoder.put_all(self.iter());
            }

            fn take(decoder: &mut Decoder) -> Result<Self> {
                take_items::<T, _>(decoder)
            }
        }
    )+};
}

lists! {
    impl[T: Stored] Vec<T>;
    impl[T: Stored] VecDeque<T>;
    impl[T: Stored + Ord] BTreeSet<T>;
    impl[T: Stored, A: Array<Item = T>] SmallVec<A>;
}

impl<T: Stored + Ord + Hash> Stored for FxHashSet<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put_all(BTreeSet::from_iter(self).into_iter());
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        take_items::<T, _>(decoder)
    }
}

/// In the order of their keys, so that the bytes do not depend on a hash.
macro_rules! maps {
    ($($type:ident $(: $bound:ident)?),+) => {$(
        impl<K: Stored + Ord $(+ $bound)?, V: Stored> Stored for $type<K, V> {
            fn put(&self, encoder: &mut Encoder) {
                encoder.put(&self.len());
                for (key, value) in BTreeMap::from_iter(self) {
                    encoder.put(key);
                    encoder.put(value);
                }
            }

            fn take(decoder: &mut Decoder) -> Result<Self> {
                take_items::<(K, V), _>(decoder)
            }
        }
    )+};
}

maps!(BTreeMap, FxHashMap: Hash);
