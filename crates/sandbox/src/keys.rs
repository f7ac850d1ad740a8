//! The order of a table's keys: numbers, strings and booleans, each ascending; then the standard
//! library's functions; then tables, functions and coroutines in the order in which they were made.

use std::cmp::Ordering;
use std::ffi::c_void;
use std::sync::OnceLock;

use mlua::ffi::{self, lua_State};
use mlua::{Function, IntoLua, Lua};

use super::vm::{self, Kind, RawKey};

/// The addresses of the library's functions, in a fixed order. All states share them.
static LIBRARY: OnceLock<Vec<u64>> = OnceLock::new();

/// `list` gives the library's functions. It is called for the first state only.
pub fn rank_library(list: &Function) -> mlua::Result<()> {
    if LIBRARY.get().is_none() {
        let functions: Vec<Function> = list.call(())?;
        _ = LIBRARY.set(functions.iter().map(|function| function.to_pointer() as u64).collect());
    }
    Ok(())
}

/// Orders as the key does. It borrows a string key's bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(8))] // Lua's blocks may not be aligned for a `u128`.
pub struct Rank<'a> {
    /// The type in the top byte, and then the value or a string's first 15 bytes.
    head: u128,
    text: &'a [u8],
}

impl Rank<'_> {
    #[inline(always)]
    pub fn precedes(&self, other: &Self) -> bool {
        let head = self.head;
        let other_head = other.head;
        if head == other_head { ({ self.text }) < other.text } else { head < other_head }
    }

    /// # Safety
    /// A string key must outlive the rank.
    #[inline(always)]
    unsafe fn of(key: &RawKey) -> Self {
        let mut text: &[u8] = &[];
        let (class, value): (u128, _) = match key.kind {
            Kind::Integer => {
                // The largest integers round up to 2^63, which the cast back falls one short of.
                let whole = key.bits as i64;
                let nearest = key.bits as i64 as f64;
                (
                    0,
                    number(
                        nearest,
                        whole - nearest as i64 - i64::from(nearest == -(i64::MIN as f64)),
                    ),
                )
            }
            Kind::Float => (0, number(f64::from_bits(key.bits), 0)),
            Kind::String => {
                // SAFETY: these are the string's bytes and length.
                text = unsafe { std::slice::from_raw_parts(key.text, key.bits as usize) };
                let second = text.get(8..).map_or(0, first_word);
                (1, (u128::from(first_word(text)) << 64 | u128::from(second)) >> 8)
            }
            Kind::Boolean => (2, key.bits.into()),
            Kind::Address => (3, place_in_library(key.bits).into()),
            Kind::Object => (4, key.bits.into()),
        };
        Self { head: class << 120 | value, text }
    }

    /// # Safety
    /// The value at the top of the stack must outlive the rank.
    pub unsafe fn of_top(state: *mut lua_State) -> Self {
        let mut key = RawKey::default();
        // SAFETY: the caller's promise.
        unsafe {
            vm::dps_lua_top_key(state, &raw mut key);
            Self::of(&key)
        }
    }
}

/// Rises with `nearest + excess`. An integer is at most 512 from its nearest float.
#[inline(always)]
fn number(nearest: f64, excess: i64) -> u128 {
    let bits = (nearest + 0.0).to_bits();
    let rising = if nearest < 0.0 { !bits } else { bits | 1 << 63 };
    u128::from(rising) << 56 | (excess + 1024) as u128
}

/// The first eight bytes, padded with zeros, as a number that orders as they do.
#[inline(always)]
fn first_word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(word) => u64::from_be_bytes(*word),
        None => bytes.iter().rev().fold(0, |word, byte| word >> 8 | u64::from(*byte) << 56),
    }
}

/// Any other address orders after those.
#[cold]
fn place_in_library(address: u64) -> u64 {
    let place = LIBRARY.get().and_then(|all| all.iter().position(|known| *known == address));
    place.map_or(address, |place| place as u64)
}

/// Rises with the moment at which a table or a closure was made.
pub fn serial(lua: &Lua, object: impl IntoLua) -> mlua::Result<u64> {
    let mut key = RawKey::default();
    // SAFETY: the object is at the top of the stack.
    unsafe { lua.exec_raw::<()>(object, |state| vm::dps_lua_top_key(state, &raw mut key)) }?;
    Ok(key.bits)
}

/// The slots of a table. They hold until Lua next allocates or runs any code.
pub struct Slots {
    table: *const c_void,
    pub array_size: usize,
    pub node_count: usize,
}

impl Slots {
    /// # Safety
    /// The first value on the stack is a table, and nothing changes it while this is in use.
    #[inline]
    pub unsafe fn of_first(state: *mut lua_State) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let table = ffi::lua_topointer(state, 1);
            let array_size = vm::dps_lua_array_size(table);
            Self { table, array_size, node_count: vm::dps_lua_node_count(table) }
        }
    }

    /// Calls `visit` with each key's rank and slot.
    #[inline(always)]
    pub fn each_key<'a>(&'a self, mut visit: impl FnMut(Rank<'a>, usize)) {
        let mut after = 0;
        let mut key = RawKey::default();
        loop {
            // SAFETY: the table is alive and unchanged, and so keeps its strings.
            unsafe {
                after = vm::dps_lua_next_key(self.table, self.array_size, after, &raw mut key);
                let Some(slot) = after.checked_sub(1) else { return };
                visit(Rank::of(&key), slot);
            }
        }
    }

    /// # Safety
    /// `slot` is from [`Self::each_key`], and the stack has room.
    #[inline]
    pub unsafe fn push_key(&self, state: *mut lua_State, slot: usize) {
        // SAFETY: the caller's promise.
        unsafe { vm::dps_lua_push_key(state, self.table, self.array_size, slot) }
    }
}

/// Sorts in parts, and calls `poll` between them.
pub fn sort(keys: &mut [(Rank, usize)], poll: &impl Fn()) {
    const PART: usize = 1 << 15;
    // No two keys of a table are equal.
    let order = |a: &(Rank, usize), b: &(Rank, usize)| {
        if a.0.precedes(&b.0) { Ordering::Less } else { Ordering::Greater }
    };
    poll();
    if keys.len() <= PART {
        return keys.sort_unstable_by(order);
    }
    let (low, _, high) = keys.select_nth_unstable_by(keys.len() / 2, order);
    sort(low, poll);
    sort(high, poll);
}
