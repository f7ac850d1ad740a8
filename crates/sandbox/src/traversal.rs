//! `next` and `pairs`, in the order of [`super::keys`].
//!
//! A table's sorted keys are cached in a Lua list, until the next collection. Once it has gained
//! keys, the list serves only to find the first, with the help of [`super::added`]. No result
//! depends on whether a list was cached.
//!
//! All here runs as a C function of Lua's, with the table first on the stack and room for 20 more
//! values. An error jumps out, so nothing here may need dropping.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use mlua::Lua;
use mlua::ffi::{self, lua_Integer, lua_State, lua_upvalueindex};

use super::keys::{self, Rank, Slots};
use super::native::{integer, set_integer, weak_table};
use super::{added, vm};

/// In a list: the place of the key that `next` last gave, the keys that were added or else false,
/// and the place of the first key that may be in use. `vm.h` knows the second.
const CURSOR: lua_Integer = 1;
const ADDED: lua_Integer = 2;
const FIRST: lua_Integer = 3;
/// A table this small is searched or sorted afresh each time.
const SMALL: usize = 8;
/// `next` searches a table this often before it is worth sorting: when it is asked for the first
/// key, and when it is in a traversal with no key added.
const SEARCHES: [lua_Integer; 2] = [4, 1];

/// The registry's key for the cache: from a table to its list, or else to the number of searches.
fn cache_key() -> *const c_void {
    (&raw const vm::dps_lua_cache_key).cast()
}

pub fn make_cache(lua: &Lua) -> mlua::Result<()> {
    let cache = weak_table(lua, "kv")?;
    // SAFETY: the cache is at the top of the stack.
    unsafe {
        lua.exec_raw(cache, |state| ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, cache_key()))
    }
}

/// Pushes the table's entry in the cache, and gives its type. More entries will do `for_first_key`.
unsafe fn push_cached(state: *mut lua_State, for_first_key: bool) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let has_unlisted_keys = vm::dps_lua_take_new_keys(ffi::lua_topointer(state, 1)) != 0;
        ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, cache_key());
        ffi::lua_pushvalue(state, 1);
        let kind = ffi::lua_rawget(state, -2);
        let is_stale = match kind {
            ffi::LUA_TTABLE => has_unlisted_keys || !for_first_key && has_added_keys(state),
            _ => has_unlisted_keys && !for_first_key,
        };
        if is_stale {
            ffi::lua_pushnil(state);
            store_cached(state);
            return ffi::LUA_TNIL;
        }
        kind
    }
}

/// Of the list at the top.
unsafe fn has_added_keys(state: *mut lua_State) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        let has_any = ffi::lua_rawgeti(state, -1, ADDED) == ffi::LUA_TTABLE
            && added::is_used(state, ffi::lua_gettop(state));
        ffi::lua_pop(state, 1);
        has_any
    }
}

/// Makes the value at the top the table's entry, and leaves it there.
unsafe fn store_cached(state: *mut lua_State) {
    // SAFETY: see the module's comment.
    unsafe {
        ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, cache_key());
        ffi::lua_pushvalue(state, 1);
        ffi::lua_pushvalue(state, -3);
        ffi::lua_rawset(state, -3);
        ffi::lua_pop(state, 1);
    }
}

unsafe fn count_keys(state: *mut lua_State) -> (usize, bool) {
    let mut is_sequence = 0;
    // SAFETY: see the module's comment.
    let count =
        unsafe { vm::dps_lua_count_keys(ffi::lua_topointer(state, 1), &raw mut is_sequence) };
    (count, is_sequence != 0)
}

/// Pushes a new list of the table's keys, which are about `count`.
unsafe fn push_list(state: *mut lua_State, count: usize) {
    type RankedSlot<'a> = (Rank<'a>, usize);
    let mut nearby = [MaybeUninit::<RankedSlot>::uninit(); 64];
    // SAFETY: see the module's comment. The slots are read after the last allocation, and no more
    // than `count` entries are written, to the scratch space or to the list.
    unsafe {
        ffi::lua_createtable(
            state,
            c_int::try_from(count + FIRST as usize).unwrap_or(c_int::MAX),
            0,
        );
        let list = ffi::lua_gettop(state);
        let scratch: *mut RankedSlot = if count <= nearby.len() {
            nearby.as_mut_ptr().cast()
        } else {
            ffi::lua_newuserdatauv(state, count.saturating_mul(size_of::<RankedSlot>()), 0).cast()
        };
        let slots = Slots::of_first(state);
        let mut found = 0;
        slots.each_key(|rank, slot| {
            if found < count {
                scratch.add(found).write((rank, slot));
            }
            found += 1;
        });
        if found > count {
            // Allocating ran a finalizer, which added keys.
            ffi::lua_settop(state, list - 1);
            vm::dps_lua_poll(state);
            return push_list(state, 2 * found);
        }
        let entries = std::slice::from_raw_parts_mut(scratch, found);
        keys::sort(entries, &|| vm::dps_lua_poll(state));
        set_integer(state, list, CURSOR, FIRST + 1);
        ffi::lua_pushboolean(state, 0);
        ffi::lua_rawseti(state, list, ADDED);
        set_integer(state, list, FIRST, FIRST + 1);
        for (place, (_, slot)) in (FIRST + 1..).zip(entries) {
            slots.push_key(state, *slot);
            ffi::lua_rawseti(state, list, place);
        }
        ffi::lua_settop(state, list);
    }
}

/// The place in the list of the first key above the second argument, which is likely at `guess`.
#[inline]
unsafe fn place_after(state: *mut lua_State, list: c_int, guess: lua_Integer) -> lua_Integer {
    // SAFETY: see the module's comment. The argument and the list keep the ranks' strings alive.
    unsafe {
        ffi::lua_rawgeti(state, list, guess);
        if ffi::lua_rawequal(state, -1, 2) != 0 {
            return guess + 1;
        }
        ffi::lua_pushvalue(state, 2);
        let key = Rank::of_top(state);
        let mut low = FIRST + 1;
        let mut high = ffi::lua_rawlen(state, list) as lua_Integer + 1;
        while low < high {
            let middle = low.midpoint(high);
            ffi::lua_rawgeti(state, list, middle);
            (low, high) =
                if key.precedes(&Rank::of_top(state)) { (low, middle) } else { (middle + 1, high) };
            ffi::lua_pop(state, 1);
        }
        low
    }
}

/// Pushes the first key from `place` on that still has a value, and the value; or else nil.
/// Gives the place at which it stopped, and how many results it pushed.
#[inline]
unsafe fn push_entry(
    state: *mut lua_State,
    list: c_int,
    mut place: lua_Integer,
) -> (lua_Integer, c_int) {
    // SAFETY: see the module's comment.
    unsafe {
        while ffi::lua_rawgeti(state, list, place) != ffi::LUA_TNIL {
            ffi::lua_pushvalue(state, -1);
            if ffi::lua_rawget(state, 1) != ffi::LUA_TNIL {
                return (place, 2);
            }
            ffi::lua_pop(state, 2);
            place += 1;
        }
        (place, 1)
    }
}

/// [`push_entry`] from the start of a cached list, which remembers what has gone from its front.
unsafe fn push_first_entry(state: *mut lua_State, list: c_int) -> (lua_Integer, c_int) {
    // SAFETY: see the module's comment.
    unsafe {
        let (first, results) = push_entry(state, list, integer(state, list, FIRST));
        set_integer(state, list, FIRST, first);
        (first, results)
    }
}

/// `next` with no list.
unsafe fn search(state: *mut lua_State, slots: &Slots) -> c_int {
    // SAFETY: see the module's comment. Nothing here allocates.
    unsafe {
        ffi::lua_settop(state, 2);
        let after = (ffi::lua_isnil(state, 2) == 0).then(|| Rank::of_top(state));
        let mut least: Option<(Rank, usize)> = None;
        slots.each_key(|rank, slot| {
            if after.is_none_or(|after| after.precedes(&rank))
                && least.is_none_or(|(least, _)| rank.precedes(&least))
            {
                least = Some((rank, slot));
            }
        });
        let Some((_, slot)) = least else {
            ffi::lua_pushnil(state);
            return 1;
        };
        slots.push_key(state, slot);
        ffi::lua_pushvalue(state, -1);
        ffi::lua_rawget(state, 1);
        2
    }
}

/// Gives the least key above the one that it is given.
pub unsafe extern "C-unwind" fn next(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        ffi::lua_settop(state, 2);
        let slots = Slots::of_first(state);
        let is_start = ffi::lua_isnil(state, 2) != 0;
        let is_in_array = || {
            ffi::lua_isinteger(state, 2) != 0
                && (1..=slots.array_size as lua_Integer).contains(&ffi::lua_tointeger(state, 2))
        };
        if slots.node_count == 0 && (is_start || is_in_array()) {
            if ffi::lua_next(state, 1) != 0 {
                return 2;
            }
            ffi::lua_pushnil(state);
            return 1;
        }
        if slots.array_size + slots.node_count <= SMALL {
            return search(state, &slots);
        }
        if push_cached(state, is_start) != ffi::LUA_TTABLE {
            let searches = ffi::lua_tointeger(state, -1);
            if searches < SEARCHES[usize::from(!is_start)] {
                ffi::lua_pushinteger(state, searches + 1);
                store_cached(state);
                return search(state, &Slots::of_first(state));
            }
            push_list(state, count_keys(state).0);
            store_cached(state);
        }
        let list = ffi::lua_gettop(state);
        if is_start {
            return first(state, list);
        }
        let (place, results) =
            push_entry(state, list, place_after(state, list, integer(state, list, CURSOR)));
        set_integer(state, list, CURSOR, place);
        results
    }
}

/// `next(t)`, from its list and the keys that were added since.
unsafe fn first(state: *mut lua_State, list: c_int) -> c_int {
    // SAFETY: see the module's comment. The stack keeps the ranks' strings alive.
    unsafe {
        if ffi::lua_rawgeti(state, list, ADDED) != ffi::LUA_TTABLE {
            added::push_new(state, ffi::lua_rawlen(state, list));
            ffi::lua_rawseti(state, list, ADDED);
            // Allocating may have run a finalizer that added keys.
            return next(state);
        }
        let added = ffi::lua_gettop(state);
        let (place, results) = push_first_entry(state, list);
        set_integer(state, list, CURSOR, place);
        if !added::push_least(state, added) {
            return results;
        }
        let rank = |place| {
            ffi::lua_pushvalue(state, place);
            let rank = Rank::of_top(state);
            ffi::lua_pop(state, 1);
            rank
        };
        if results == 2 && rank(added + 1).precedes(&rank(added + 3)) {
            ffi::lua_pop(state, 2);
        }
        2
    }
}

/// Its iterator visits the keys that the table has now, less those that go meanwhile.
pub unsafe extern "C-unwind" fn pairs(state: *mut lua_State) -> c_int {
    extern "C-unwind" fn resumed(_: *mut lua_State, _: c_int, _: ffi::lua_KContext) -> c_int {
        3
    }
    // SAFETY: see the module's comment.
    unsafe {
        ffi::luaL_checkany(state, 1);
        ffi::lua_settop(state, 1);
        if ffi::luaL_getmetafield(state, 1, c"__pairs".as_ptr()) != ffi::LUA_TNIL {
            ffi::lua_pushvalue(state, 1);
            ffi::lua_callk(state, 1, 3, 0, Some(resumed));
            return 3;
        }
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        match count_keys(state) {
            (count, true) => {
                ffi::lua_pushvalue(state, 1);
                ffi::lua_pushinteger(state, count as lua_Integer);
                ffi::lua_pushcclosure(state, next_in_sequence, 2);
            }
            (count, false) => {
                let first = push_exact_list(state, count);
                ffi::lua_pushvalue(state, 1);
                ffi::lua_pushinteger(state, first);
                ffi::lua_pushinteger(state, first);
                ffi::lua_pushcclosure(state, next_in_list, 4);
            }
        }
        ffi::lua_pushvalue(state, 1);
        ffi::lua_pushnil(state);
        3
    }
}

/// Pushes a list, and gives the place from which on it holds the table's `count` keys and no other.
unsafe fn push_exact_list(state: *mut lua_State, count: usize) -> lua_Integer {
    // SAFETY: see the module's comment.
    unsafe {
        if count > SMALL && push_cached(state, false) == ffi::LUA_TTABLE {
            let list = ffi::lua_gettop(state);
            let (first, _) = push_first_entry(state, list);
            ffi::lua_settop(state, list);
            if ffi::lua_rawlen(state, list) + 1 == first as usize + count {
                return first;
            }
        }
        push_list(state, count);
        if count > SMALL {
            store_cached(state);
        }
        FIRST + 1
    }
}

/// Its upvalues are the table and its length.
unsafe extern "C-unwind" fn next_in_sequence(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let is_own = ffi::lua_rawequal(state, 1, lua_upvalueindex(1)) != 0
            && (ffi::lua_isinteger(state, 2) != 0 || ffi::lua_isnoneornil(state, 2) != 0);
        if !is_own {
            return next(state);
        }
        let length = ffi::lua_tointeger(state, lua_upvalueindex(2));
        for before in ffi::lua_tointeger(state, 2).max(0)..length {
            ffi::lua_pushinteger(state, before + 1);
            if ffi::lua_rawgeti(state, 1, before + 1) != ffi::LUA_TNIL {
                return 2;
            }
            ffi::lua_pop(state, 2);
        }
        ffi::lua_pushnil(state);
        1
    }
}

/// Its upvalues are the list, the table, the first place, and the place of the last key given.
unsafe extern "C-unwind" fn next_in_list(state: *mut lua_State) -> c_int {
    let [list, table, first, cursor] = [1, 2, 3, 4].map(lua_upvalueindex);
    // SAFETY: see the module's comment.
    unsafe {
        if ffi::lua_rawequal(state, 1, table) == 0 {
            return next(state);
        }
        let from = if ffi::lua_isnoneornil(state, 2) != 0 {
            ffi::lua_tointeger(state, first)
        } else {
            place_after(state, list, ffi::lua_tointeger(state, cursor))
        };
        let (place, results) = push_entry(state, list, from);
        ffi::lua_pushinteger(state, place);
        ffi::lua_replace(state, cursor);
        results
    }
}
