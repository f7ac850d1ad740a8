//! The order of a table's keys: numbers, strings and booleans, each ascending; then the standard
//! library's functions; then tables, functions and coroutines in the order in which they were made.

use std::ffi::c_void;
use std::sync::OnceLock;

use mlua::ffi::{self, lua_State};
use mlua::{Function, Lua, Table};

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank<'a> {
    /// The type in the top byte, and then the value or a string's first 15 bytes. As two words,
    /// since Lua's blocks may not be aligned for one `u128`.
    head: (u64, u64),
    text: &'a [u8],
}

impl Rank<'_> {
    /// # Safety
    /// A string key must outlive the rank.
    #[inline]
    unsafe fn of(key: &RawKey) -> Self {
        let (class, value) = match key.kind {
            Kind::Integer => {
                let nearest = key.bits as i64 as f64;
                (0, number(nearest, i128::from(key.bits as i64) - nearest as i128))
            }
            Kind::Float => (0, number(f64::from_bits(key.bits), 0)),
            Kind::String => {
                // SAFETY: these are the string's bytes and length.
                let text = unsafe { std::slice::from_raw_parts(key.text, key.bits as usize) };
                let word = |bytes: &[u8]| {
                    (0..8)
                        .rev()
                        .zip(bytes)
                        .fold(0, |word, (at, b)| word | u64::from(*b) << (8 * at))
                };
                let (first, second) = text.split_at(text.len().min(7));
                return Self { head: (1 << 56 | word(first) >> 8, word(second)), text };
            }
            Kind::Boolean => (2, key.bits.into()),
            Kind::Address => {
                let known = LIBRARY.get().and_then(|all| all.iter().position(|f| *f == key.bits));
                (3, known.map_or(key.bits, |place| place as u64).into())
            }
            Kind::Object => (4, key.bits.into()),
        };
        Self { head: (class << 56 | (value >> 64) as u64, value as u64), text: &[] }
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

/// Rises with `nearest + excess`. The excess of an integer over its nearest float is at most 512.
#[inline]
fn number(nearest: f64, excess: i128) -> u128 {
    let bits = (nearest + 0.0).to_bits();
    let rising = if nearest < 0.0 { !bits } else { bits | 1 << 63 };
    u128::from(rising) << 56 | (excess + 1024) as u128
}

/// Rises with the moment at which the table was made.
pub fn serial(lua: &Lua, table: &Table) -> mlua::Result<u64> {
    let mut key = RawKey::default();
    // SAFETY: the table is at the top of the stack.
    unsafe { lua.exec_raw::<()>(table, |state| vm::dps_lua_top_key(state, &raw mut key)) }?;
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

    /// Each key's rank and slot.
    #[inline]
    pub fn keys(&self) -> impl Iterator<Item = (Rank<'_>, usize)> {
        let (mut slot, mut key) = (0, RawKey::default());
        // SAFETY: the table is alive and unchanged, and so keeps its strings.
        std::iter::from_fn(move || unsafe {
            slot = vm::dps_lua_next_key(self.table, self.array_size, slot, &raw mut key);
            (slot > 0).then(|| (Rank::of(&key), slot - 1))
        })
    }

    /// # Safety
    /// `slot` is from [`Self::keys`], and the stack has room.
    #[inline]
    pub unsafe fn push_key(&self, state: *mut lua_State, slot: usize) {
        // SAFETY: the caller's promise.
        unsafe { vm::dps_lua_push_key(state, self.table, self.array_size, slot) }
    }
}

/// Sorts in parts, and calls `poll` between them.
pub fn sort(keys: &mut [(Rank, usize)], poll: &impl Fn()) {
    const PART: usize = 8192;
    poll();
    if keys.len() <= PART {
        return keys.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    }
    let (low, _, high) = keys.select_nth_unstable_by(keys.len() / 2, |a, b| a.0.cmp(&b.0));
    sort(low, poll);
    sort(high, poll);
}
