//! The members of a force set or object set, in the order of adding.

use std::collections::{BTreeMap, btree_map};
use std::iter::Map;
use std::ops::{Index, Range};

use rustc_hash::FxHashMap;

#[cfg(feature = "lua")]
use crate::base::error::Result;
use crate::base::handle::{Handle, Serial};
#[cfg(feature = "lua")]
use crate::base::stored::{Decoder, Encoder, Stored};

type Named<T> = (Handle, Box<T>);

#[derive(Clone, Debug)]
pub struct Members<T> {
    in_order: BTreeMap<Serial, Named<T>>,
    serials: FxHashMap<Handle, Serial>,
}

impl<T> Default for Members<T> {
    fn default() -> Self {
        Self { in_order: BTreeMap::new(), serials: FxHashMap::default() }
    }
}

impl<T> Members<T> {
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    #[cfg(feature = "lua")]
    pub fn contains(&self, handle: Handle) -> bool {
        self.serials.contains_key(&handle)
    }

    pub fn insert(&mut self, serial: Serial, handle: Handle, member: T) {
        self.serials.insert(handle, serial);
        self.in_order.insert(serial, (handle, Box::new(member)));
    }

    pub fn remove(&mut self, handle: Handle) -> Option<(Serial, Box<T>)> {
        let serial = self.serials.remove(&handle)?;
        Some((serial, self.in_order.remove(&serial)?.1))
    }

    pub fn get_mut(&mut self, handle: Handle) -> Option<(Serial, &mut T)> {
        let serial = *self.serials.get(&handle)?;
        Some((serial, &mut self.in_order.get_mut(&serial)?.1))
    }

    pub fn by_serial(&self, serial: Serial) -> Option<(Handle, &T)> {
        self.in_order.get(&serial).map(|(handle, member)| (*handle, &**member))
    }

    /// The oldest among these serial numbers.
    pub fn first_in(&self, serials: Range<Serial>) -> Option<(Serial, Handle, &T)> {
        let (serial, (handle, member)) = self.in_order.range(serials).next()?;
        Some((*serial, *handle, member))
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.in_order.values().map(|(handle, _)| *handle)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.in_order.values().map(|(_, member)| &**member)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Serial, Handle, &mut T)> {
        self.in_order.iter_mut().map(|(serial, (handle, member))| (*serial, *handle, &mut **member))
    }
}

impl<T> Index<&Handle> for Members<T> {
    type Output = T;

    fn index(&self, handle: &Handle) -> &T {
        &self.in_order[&self.serials[handle]].1
    }
}

impl<'a, T> IntoIterator for &'a Members<T> {
    type Item = (&'a Handle, &'a T);
    type IntoIter = Map<btree_map::Values<'a, Serial, Named<T>>, fn(&'a Named<T>) -> Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.in_order.values().map(|(handle, member)| (handle, member))
    }
}

#[cfg(feature = "lua")]
impl<T: Stored> Stored for Members<T> {
    fn put(&self, encoder: &mut Encoder) {
        encoder.put(&self.in_order);
    }

    fn take(decoder: &mut Decoder) -> Result<Self> {
        let in_order: BTreeMap<Serial, Named<T>> = decoder.take()?;
        let serials: FxHashMap<_, _> =
            in_order.iter().map(|(serial, (handle, _))| (*handle, *serial)).collect();
        let is_sound =
            serials.len() == in_order.len() && in_order.keys().all(|serial| *serial < 1 << 50);
        decoder.check(is_sound, "set").map(|()| Self { in_order, serials })
    }
}
