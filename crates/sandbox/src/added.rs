//! The keys that a table has gained since its sorted list was made, so that `next(t)` stays cheap
//! as it grows.
//!
//! They are in a Lua list of a fixed size. `vm.h` appends to it, and gives up the sorted list when
//! it is full. Here they are made into a heap, with the least key first.
//!
//! All here runs within `next`, on the terms of [`super::traversal`]. `added` is the list's place
//! on the stack.

use std::ffi::c_int;

use mlua::ffi::{self, lua_Integer, lua_State};

use super::keys::Rank;
use super::native::{integer, set_integer};
use super::vm;

/// In the list: how many keys it has, and how many of those are in the heap. The keys follow.
const COUNT: lua_Integer = 1;
const HEAPED: lua_Integer = 2;

/// Pushes an empty list with room for so many keys.
pub unsafe fn push_new(state: *mut lua_State, room: usize) {
    // SAFETY: see the module's comment.
    unsafe {
        ffi::lua_createtable(state, c_int::try_from(room + 2).unwrap_or(c_int::MAX), 0);
        let added = ffi::lua_gettop(state);
        set_integer(state, added, COUNT, 0);
        set_integer(state, added, HEAPED, 0);
    }
}

pub unsafe fn is_used(state: *mut lua_State, added: c_int) -> bool {
    // SAFETY: see the module's comment. Nothing but a key is ever stored after the counts.
    unsafe {
        let is_used = ffi::lua_rawgeti(state, added, HEAPED + 1) != ffi::LUA_TNIL;
        ffi::lua_pop(state, 1);
        is_used
    }
}

/// Swaps two keys, numbered from 1, if the `later` precedes the `earlier`. Tells whether it did.
unsafe fn order(
    state: *mut lua_State,
    added: c_int,
    earlier: lua_Integer,
    later: lua_Integer,
) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        let swaps = precedes(state, added, later, earlier);
        if swaps {
            ffi::lua_rawgeti(state, added, HEAPED + earlier);
            ffi::lua_rawgeti(state, added, HEAPED + later);
            ffi::lua_rawseti(state, added, HEAPED + earlier);
            ffi::lua_rawseti(state, added, HEAPED + later);
        }
        swaps
    }
}

unsafe fn precedes(state: *mut lua_State, added: c_int, a: lua_Integer, b: lua_Integer) -> bool {
    // SAFETY: see the module's comment. The list keeps the ranks' strings alive.
    unsafe {
        let [a, b] = [a, b].map(|number| {
            ffi::lua_rawgeti(state, added, HEAPED + number);
            Rank::of_top(state)
        });
        ffi::lua_pop(state, 2);
        a.precedes(&b)
    }
}

/// Puts the last of `count` keys in the place of the least.
unsafe fn drop_least(state: *mut lua_State, added: c_int, count: lua_Integer) {
    // SAFETY: see the module's comment.
    unsafe {
        ffi::lua_rawgeti(state, added, HEAPED + count);
        ffi::lua_rawseti(state, added, HEAPED + 1);
        set_integer(state, added, COUNT, count - 1);
        set_integer(state, added, HEAPED, count - 1);
        let mut parent = 1;
        while 2 * parent < count {
            let left = 2 * parent;
            let child = left
                + lua_Integer::from(left + 1 < count && precedes(state, added, left + 1, left));
            if !order(state, added, parent, child) {
                break;
            }
            parent = child;
        }
    }
}

/// Pushes the least of the keys that still have a value, and that value, if there is one.
pub unsafe fn push_least(state: *mut lua_State, added: c_int) -> bool {
    // SAFETY: see the module's comment. The heap is whole at each poll.
    unsafe {
        let count = integer(state, added, COUNT);
        for newest in integer(state, added, HEAPED) + 1..=count {
            let mut child = newest;
            while child > 1 && order(state, added, child / 2, child) {
                child /= 2;
            }
            set_integer(state, added, HEAPED, newest);
            vm::dps_lua_poll(state);
        }
        for count in (1..=count).rev() {
            ffi::lua_rawgeti(state, added, HEAPED + 1);
            ffi::lua_pushvalue(state, -1);
            if ffi::lua_rawget(state, 1) != ffi::LUA_TNIL {
                return true;
            }
            ffi::lua_pop(state, 2);
            drop_least(state, added, count);
            vm::dps_lua_poll(state);
        }
        false
    }
}
