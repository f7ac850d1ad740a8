//! Writes values as bytes, and reads them back.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;
use dps_common::budget::Budget;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::base::error::{Error, Result};
use crate::base::limits::DEPTH;

// Arrays of numbers are written as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

/// Each emitter within an emitter is a few shared values deep.
const DEEPEST: usize = 4 * DEPTH;

pub type Shared = Arc<dyn Any + Send + Sync>;

/// What can be part of a saved scene.
pub trait Stored: Sized {
    /// Whether a script's top level makes such things alike in every process, so that those which
    /// it has made need only be named.
    const IS_ASSET: bool = false;

    fn put(&self, encoder: &mut Encoder);

    fn take(decoder: &mut Decoder) -> Result<Self>;
}

/// The way to store what a low layer holds without knowing its type.
#[derive(Clone, Copy)]
pub struct Attachments {
    pub put: fn(&Shared, &mut Encoder),
    pub take: fn(&mut Decoder) -> Result<Shared>,
}

/// The shared values of one program that have been met so far, numbered in that order.
#[derive(Default)]
pub struct Scope {
    pub shared: Vec<Shared>,
    numbers: FxHashMap<usize, usize>,
    /// The tokens of the program's Lua functions, by their ids.
    pub tokens: FxHashMap<u64, Arc<u64>>,
    /// How many mods it has.
    pub mods: usize,
}

impl Scope {
    /// One that starts with these assets.
    pub fn of(assets: Vec<Shared>) -> Self {
        let mut scope = Self::default();
        assets.into_iter().for_each(|asset| scope.add(asset));
        scope
    }

    pub fn number_of<T>(&self, value: &Arc<T>) -> Option<usize> {
        self.numbers.get(&Arc::as_ptr(value).addr()).copied()
    }

    fn add(&mut self, value: Shared) {
        self.numbers.entry(Arc::as_ptr(&value).addr()).or_insert(self.shared.len());
        self.shared.push(value);
    }
}

/// Equal for values that would be stored alike. It holds only while their assets are alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Likeness(u128);

pub struct Encoder {
    bytes: Vec<u8>,
    pub scope: Scope,
    attachments: Attachments,
    /// While this is there, assets are listed in it, and not written.
    census: Option<Vec<Shared>>,
    /// The first thing that could not be written.
    refusal: Option<String>,
}

impl Encoder {
    pub fn new(attachments: Attachments) -> Self {
        Self {
            bytes: Vec::new(),
            scope: Scope::default(),
            attachments,
            census: None,
            refusal: None,
        }
    }

    /// The assets that a value holds, in an order that depends on nothing else.
    pub fn census(attachments: Attachments, value: &impl Stored) -> Vec<Shared> {
        Self::survey(attachments, |encoder| encoder.put(value)).census.unwrap_or_default()
    }

    fn survey(attachments: Attachments, put: impl FnOnce(&mut Self)) -> Self {
        let mut encoder = Self { census: Some(Vec::new()), ..Self::new(attachments) };
        put(&mut encoder);
        encoder
    }

    /// A hash of what `put` writes, in which an asset is like itself alone.
    pub fn likeness(attachments: Attachments, put: impl FnOnce(&mut Self)) -> Likeness {
        let mut encoder = Self::survey(attachments, put);
        for asset in encoder.census.take().into_iter().flatten() {
            encoder.put(&Arc::as_ptr(&asset).addr());
        }
        Likeness(xxh3_128(&encoder.bytes))
    }

    /// The tokens of the Lua functions in what `put` writes.
    pub fn tokens(attachments: Attachments, put: impl FnOnce(&mut Self)) -> Vec<Arc<u64>> {
        Self::survey(attachments, put).scope.tokens.into_values().collect()
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        match self.refusal {
            Some(what) => {
                Err(Error::misplaced(format!("the scene cannot be saved, as it has {what}")))
            }
            None => Ok(self.bytes),
        }
    }

    pub fn refuse(&mut self, what: &str) {
        self.refusal.get_or_insert_with(|| what.into());
    }

    #[inline]
    pub fn put<T: Stored>(&mut self, value: &T) {
        value.put(self);
    }

    /// As a `Vec` of them is read.
    pub fn put_all<'a, T: Stored + 'a>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) {
        self.put(&items.len());
        items.for_each(|item| self.put(item));
    }

    /// Their very bits, with no count.
    #[inline]
    pub fn put_raw<T: Pod>(&mut self, items: &[T]) {
        self.bytes.extend_from_slice(bytemuck::cast_slice(items));
    }

    /// Seven bits to a byte, lowest first. The top bit says that more follow.
    pub fn put_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Its number if it has been met before; and otherwise 0, and then the value.
    pub fn put_shared<T: Stored + Any + Send + Sync>(&mut self, value: &Arc<T>) {
        if let Some(number) = self.scope.number_of(value) {
            return self.put(&(number + 1));
        }
        self.put_number(0);
        match &mut self.census {
            Some(assets) if T::IS_ASSET => assets.push(value.clone()),
            _ => self.put::<T>(value),
        }
        self.scope.add(value.clone());
    }

    pub fn put_attachment(&mut self, value: &Shared) {
        (self.attachments.put)(value, self);
    }
}

pub struct Decoder<'a> {
    rest: &'a [u8],
    pub budget: Arc<Budget>,
    pub scope: Scope,
    attachments: Attachments,
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], attachments: Attachments, budget: Arc<Budget>) -> Self {
        Self { rest: bytes, budget, scope: Scope::default(), attachments, depth: 0 }
    }

    #[cold]
    pub fn unsound(&self, what: &str) -> Error {
        Error::file("the saved scene", format!("it is damaged: a {what} in it makes no sense"))
    }

    #[inline]
    pub fn check(&self, is_sound: bool, what: &str) -> Result<()> {
        if is_sound { Ok(()) } else { Err(self.unsound(what)) }
    }

    pub fn check_owners(&self, mut owners: impl Iterator<Item = usize>) -> Result<()> {
        self.check(owners.all(|owner| owner <= self.scope.mods), "mod's number")
    }

    pub fn finish(self) -> Result<()> {
        self.check(self.rest.is_empty(), "length")
    }

    #[inline]
    pub fn take<T: Stored>(&mut self) -> Result<T> {
        T::take(self)
    }

    /// How many `T`s follow. It is no more than the bytes that are left, and they fit in memory.
    pub fn take_count<T>(&mut self) -> Result<usize> {
        let count: usize = self.take()?;
        self.check(count <= self.rest.len(), "length")?;
        self.budget.afford(count.saturating_mul(size_of::<T>()))?;
        Ok(count)
    }

    #[inline]
    pub fn has_bytes(&self, count: usize) -> bool {
        self.rest.len() >= count
    }

    pub fn take_raw<T: Pod>(&mut self, items: &mut [T]) -> Result<()> {
        let bytes =
            self.rest.split_off(..size_of_val(items)).ok_or_else(|| self.unsound("length"))?;
        bytemuck::cast_slice_mut(items).copy_from_slice(bytes);
        Ok(())
    }

    pub fn take_bits<T: Pod>(&mut self) -> Result<T> {
        let mut value = [T::zeroed()];
        self.take_raw(&mut value).map(|()| value[0])
    }

    pub fn take_number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte: u8 = self.take_bits()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.unsound("number"))
    }

    /// For what may hold another of its kind.
    pub fn nested<T>(&mut self, take: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check(self.depth < DEEPEST, "depth")?;
        self.depth += 1;
        let taken = take(self);
        self.depth -= 1;
        taken
    }

    pub fn take_shared<T: Stored + Any + Send + Sync>(&mut self) -> Result<Arc<T>> {
        let Some(number) = self.take::<usize>()?.checked_sub(1) else {
            let value = Arc::new(self.nested(T::take)?);
            self.scope.shared.push(value.clone());
            return Ok(value);
        };
        let known = self.scope.shared.get(number).and_then(|known| known.clone().downcast().ok());
        known.ok_or_else(|| self.unsound("reference"))
    }

    pub fn take_attachment(&mut self) -> Result<Shared> {
        (self.attachments.take)(self)
    }
}
