//! The functions that stand in for Lua's own. They are C functions, and not written in Lua, so
//! that an error names the function and the line that called it.
//!
//! Each has room for 20 more values on the stack. An error jumps out, so nothing in them may need
//! dropping.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;

use mlua::ffi::{self, lua_CFunction, lua_Integer, lua_State, lua_upvalueindex};
use mlua::{Function, IntoLuaMulti, Lua, Table};

use super::vm::{self, raise};
use super::{strings, traversal};

/// A C function with these upvalues.
fn closure(lua: &Lua, body: lua_CFunction, upvalues: impl IntoLuaMulti) -> mlua::Result<Function> {
    // SAFETY: the stack holds the upvalues and nothing else.
    unsafe {
        lua.exec_raw(upvalues, |state| ffi::lua_pushcclosure(state, body, ffi::lua_gettop(state)))
    }
}

/// Replaces what all mods share, in the tables where Lua looks for a function's name.
pub fn install(lua: &Lua) -> mlua::Result<()> {
    let globals = lua.globals();
    let string: Table = globals.raw_get("string")?;
    let table: Table = globals.raw_get("table")?;
    let replacements: [(_, _, lua_CFunction); 8] = [
        (&globals, "next", traversal::next),
        (&globals, "pairs", traversal::pairs),
        (&string, "find", strings::find),
        (&string, "gmatch", strings::gmatch),
        (&string, "gsub", strings::gsub),
        (&string, "match", strings::r#match),
        (&string, "rep", strings::rep),
        (&table, "sort", sort),
    ];
    for (library, name, body) in replacements {
        // SAFETY: each is sound as a C function of Lua's.
        library.raw_set(name, unsafe { lua.create_c_function(body) }?)?;
    }
    let collect: Function = globals.raw_get("collectgarbage")?;
    globals.raw_set("collectgarbage", closure(lua, collectgarbage, collect)?)?;
    traversal::make_cache(lua)
}

/// Adds what a mod has for itself. `write` takes a line that `print` has made, and `armed` is a
/// set for the objects that the mod gives a finalizer.
pub fn install_own(
    lua: &Lua,
    globals: &Table,
    write: Function,
    armed: Option<Table>,
) -> mlua::Result<()> {
    let own = |name: &str| lua.globals().raw_get::<Function>(name);
    if let Some(armed) = armed {
        globals
            .raw_set("setmetatable", closure(lua, setmetatable, (own("setmetatable")?, armed))?)?;
    }
    let metatable = lua.create_table_from([("__index", globals.raw_get::<Table>("string")?)])?;
    globals
        .raw_set("getmetatable", closure(lua, getmetatable, (own("getmetatable")?, metatable))?)?;
    globals.raw_set("load", closure(lua, load, (own("load")?, globals))?)?;
    globals.raw_set("print", closure(lua, print, write)?)
}

/// Runs Lua's own function, the first upvalue, as the rest of this call.
unsafe fn delegate(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment. None of those functions has upvalues of its own.
    unsafe { ffi::lua_tocfunction(state, lua_upvalueindex(1)).map_or(0, |own| own(state)) }
}

/// Refuses an argument of another type. Where `pcall` calls a mod's own closure, Lua could not
/// find its name.
unsafe fn check(
    state: *mut lua_State,
    name: &CStr,
    argument: c_int,
    types: &[c_int],
    as_text: &CStr,
) {
    // SAFETY: see the module's comment.
    unsafe {
        if !types.contains(&ffi::lua_type(state, argument)) {
            let message = c"bad argument #%d to '%s' (%s expected, got %s)".as_ptr();
            let given = ffi::luaL_typename(state, argument);
            ffi::luaL_error(state, message, argument, name.as_ptr(), as_text.as_ptr(), given);
        }
    }
}

/// All mods share one collector, so none may stop or tune it.
unsafe extern "C-unwind" fn collectgarbage(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        match CStr::from_ptr(ffi::luaL_optstring(state, 1, c"".as_ptr())).to_bytes() {
            b"stop" | b"restart" | b"setpause" | b"setstepmul" => ffi::lua_pushinteger(state, 0),
            b"incremental" | b"generational" => ffi::lua_pushliteral(state, c"incremental"),
            _ => return delegate(state),
        }
    }
    1
}

/// The second upvalue stands in for the metatable of strings, which all mods share.
unsafe extern "C-unwind" fn getmetatable(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        match ffi::lua_type(state, 1) {
            ffi::LUA_TSTRING => ffi::lua_pushvalue(state, lua_upvalueindex(2)),
            ffi::LUA_TNONE => {
                raise(state, format_args!("bad argument #1 to 'getmetatable' (value expected)"))
            }
            _ => return delegate(state),
        }
    }
    1
}

/// Notes an object that gets a finalizer in the second upvalue.
unsafe extern "C-unwind" fn setmetatable(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment. Lua's own leaves only the object on the stack.
    unsafe {
        check(state, c"setmetatable", 1, &[ffi::LUA_TTABLE], c"table");
        check(state, c"setmetatable", 2, &[ffi::LUA_TTABLE, ffi::LUA_TNIL], c"nil or table");
        delegate(state);
        if ffi::luaL_getmetafield(state, 1, c"__gc".as_ptr()) != ffi::LUA_TNIL {
            ffi::lua_pushvalue(state, 1);
            ffi::lua_pushboolean(state, 1);
            ffi::lua_rawset(state, lua_upvalueindex(2));
        }
        ffi::lua_settop(state, 1);
    }
    1
}

/// Takes only text. The second upvalue is the mod's globals.
unsafe extern "C-unwind" fn load(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let [text, number] = [ffi::LUA_TSTRING, ffi::LUA_TNUMBER];
        check(state, c"load", 2, &[text, number, ffi::LUA_TNIL, ffi::LUA_TNONE], c"string");
        check(state, c"load", 1, &[text, number, ffi::LUA_TFUNCTION], c"function");
        if ffi::lua_gettop(state) < 4 {
            ffi::lua_settop(state, 3);
            ffi::lua_pushvalue(state, lua_upvalueindex(2));
        }
        ffi::lua_pushliteral(state, c"t");
        ffi::lua_replace(state, 3);
        delegate(state)
    }
}

unsafe extern "C-unwind" fn print(state: *mut lua_State) -> c_int {
    let mut buffer = MaybeUninit::<ffi::luaL_Buffer>::uninit();
    // SAFETY: see the module's comment. The buffer does not move once it is begun.
    unsafe {
        let count = ffi::lua_gettop(state);
        let buffer = buffer.as_mut_ptr();
        ffi::lua_pushvalue(state, lua_upvalueindex(1));
        ffi::luaL_buffinit(state, buffer);
        for argument in 1..=count {
            vm::dps_lua_poll(state);
            ffi::luaL_addlstring(buffer, c"\t".as_ptr(), usize::from(argument > 1));
            ffi::luaL_tolstring(state, argument, std::ptr::null_mut());
            ffi::luaL_addvalue(buffer);
        }
        ffi::luaL_pushresult(buffer);
        ffi::lua_call(state, 1, 0);
    }
    0
}

/// A merge sort: stable, and free of the pivots that Lua's own takes from the clock.
unsafe extern "C-unwind" fn sort(state: *mut lua_State) -> c_int {
    const VALUES: c_int = 3;
    // SAFETY: see the module's comment. The userdata has room for both lists of places, and is
    // zeroed before it is borrowed.
    unsafe {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTABLE);
        let count = ffi::luaL_len(state, 1);
        if count < 2 {
            return 0;
        }
        ffi::luaL_argcheck(state, (count < c_int::MAX.into()).into(), 1, c"array too big".as_ptr());
        let has_order = ffi::lua_isnoneornil(state, 2) == 0;
        if has_order {
            ffi::luaL_checktype(state, 2, ffi::LUA_TFUNCTION);
        }
        ffi::lua_settop(state, 2);
        // The length may be a metamethod's word, so the room for it is not taken on trust.
        ffi::lua_createtable(state, ffi::lua_rawlen(state, 1).min(count as usize) as c_int, 0);
        for place in 1..=count {
            vm::dps_lua_poll(state);
            ffi::lua_geti(state, 1, place);
            ffi::lua_rawseti(state, VALUES, place);
        }
        let count = count as usize;
        let places = ffi::lua_newuserdatauv(state, count.saturating_mul(8), 0).cast::<u32>();
        places.write_bytes(0, 2 * count);
        let (places, spare) = std::slice::from_raw_parts_mut(places, 2 * count).split_at_mut(count);
        (1..).zip(&mut *places).for_each(|(place, slot)| *slot = place);
        let sorted = merge_sort(places, spare, |a, b| {
            vm::dps_lua_poll(state);
            ffi::lua_pushvalue(state, 2);
            ffi::lua_rawgeti(state, VALUES, a.into());
            ffi::lua_rawgeti(state, VALUES, b.into());
            let is_less = if has_order {
                ffi::lua_call(state, 2, 1);
                ffi::lua_toboolean(state, -1)
            } else {
                ffi::lua_compare(state, -2, -1, ffi::LUA_OPLT)
            };
            ffi::lua_settop(state, VALUES + 1);
            is_less != 0
        });
        for (place, from) in (1..).zip(sorted) {
            vm::dps_lua_poll(state);
            ffi::lua_rawgeti(state, VALUES, lua_Integer::from(*from));
            ffi::lua_seti(state, 1, place);
        }
    }
    0
}

/// The standard library's sort may panic on an inconsistent order, and cannot be jumped out of.
fn merge_sort<'a>(
    mut list: &'a mut [u32],
    mut spare: &'a mut [u32],
    is_less: impl Fn(u32, u32) -> bool,
) -> &'a [u32] {
    let mut width = 1;
    while width < list.len() {
        for (pair, merged) in list.chunks(2 * width).zip(spare.chunks_mut(2 * width)) {
            let mut left = 0;
            let mut right = width;
            for slot in merged {
                let is_right =
                    right < pair.len() && (left == width || is_less(pair[right], pair[left]));
                let side = if is_right { &mut right } else { &mut left };
                *slot = pair[*side];
                *side += 1;
            }
        }
        (list, spare, width) = (spare, list, 2 * width);
    }
    list
}
