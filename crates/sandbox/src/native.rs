//! What mlua's safe interface does not offer: errors that are plain Lua values, and a call that is
//! cheap enough to make for each particle.

use std::ffi::c_int;

use mlua::{Function, Lua, MultiValue, RegistryKey, Table, Thread, Value, ffi};

use crate::buffers::Buffered;

/// How a function written in Rust ends.
pub enum Exit {
    Return(MultiValue),
    /// mlua would raise a userdata, and scripts expect a string.
    Raise(Value),
    Yield(MultiValue),
}

const RETURN: ffi::lua_Integer = 0;
const RAISE: ffi::lua_Integer = 1;
const YIELD: ffi::lua_Integer = 2;

/// A C function, so that it adds no Lua frame and a tail call to it keeps the caller's line.
pub fn function(
    lua: &Lua,
    body: impl Fn(&Lua, MultiValue) -> Exit + 'static,
) -> mlua::Result<Function> {
    let inner = lua.create_function(move |lua, Buffered(arguments)| {
        Ok(match body(lua, arguments) {
            Exit::Return(values) => (RETURN, Buffered(values)),
            Exit::Raise(error) => (RAISE, Buffered(MultiValue::from_iter([error]))),
            Exit::Yield(values) => (YIELD, Buffered(values)),
        })
    })?;
    // SAFETY: the one value on the stack becomes the upvalue that `relay` expects.
    unsafe { lua.exec_raw(inner, |state| ffi::lua_pushcclosure(state, relay, 1)) }
}

unsafe extern "C-unwind" fn relay(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: a C function has stack space for one more value, the upvalue always returns its way
    // of ending first, and no value here needs dropping when Lua jumps out.
    unsafe {
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        let results = ffi::lua_gettop(state) - 1;
        match ffi::lua_tointeger(state, 1) {
            RETURN => results,
            RAISE => ffi::lua_error(state),
            _ => ffi::lua_yield(state, results),
        }
    }
}

/// An argument that takes no memory in Lua.
#[derive(Clone, Copy)]
pub enum Plain {
    Nil,
    Integer(i64),
    Number(f64),
}

/// Calls the functions of a list, protected, with a few numbers.
pub struct Caller {
    list_key: RegistryKey,
    handler_key: RegistryKey,
    /// A table whose one element is where an error is left.
    error_key: RegistryKey,
}

impl Caller {
    /// `handler` sees each error where it is raised, as `xpcall`'s does.
    pub fn new(lua: &Lua, list: &Table, handler: &Function) -> mlua::Result<Self> {
        Ok(Self {
            list_key: lua.create_registry_value(list)?,
            handler_key: lua.create_registry_value(handler)?,
            error_key: lua.create_registry_value(lua.create_sequence_from([false])?)?,
        })
    }

    /// Calls the function at `place` on the running thread, and returns its error if it raises one.
    #[inline]
    pub fn call<const N: usize>(
        &self,
        lua: &Lua,
        running: &Thread,
        place: i64,
        arguments: [Plain; N],
    ) -> mlua::Result<Option<Value>> {
        let state = running.state();
        // SAFETY: `running` keeps the state alive, there is room for all that is pushed, and all of
        // it is popped. Only the protected call can raise: the one store is to an array that has
        // the room.
        let has_failed = unsafe {
            if ffi::lua_checkstack(state, N as c_int + 4) == 0 {
                return Err(mlua::Error::StackError);
            }
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.handler_key.id().into());
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.list_key.id().into());
            ffi::lua_rawgeti(state, -1, place);
            for argument in arguments {
                match argument {
                    Plain::Integer(number) => ffi::lua_pushinteger(state, number),
                    Plain::Number(number) => ffi::lua_pushnumber(state, number),
                    Plain::Nil => ffi::lua_pushnil(state),
                }
            }
            let has_failed = ffi::lua_pcall(state, N as c_int, 0, -3 - N as c_int) != ffi::LUA_OK;
            if has_failed {
                ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.error_key.id().into());
                ffi::lua_insert(state, -2);
                ffi::lua_rawseti(state, -2, 1);
                ffi::lua_pop(state, 1);
            }
            ffi::lua_pop(state, 2);
            has_failed
        };
        if !has_failed {
            return Ok(None);
        }
        let holder: Table = lua.registry_value(&self.error_key)?;
        let error = holder.raw_get(1)?;
        holder.raw_set(1, false)?;
        Ok(Some(error))
    }
}

/// An empty table with this `__mode`.
pub fn weak_table(lua: &Lua, mode: &str) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?))?;
    Ok(table)
}

/// Reads a number from a list on the stack.
///
/// # Safety
///
/// There must be a table at `list`, and room on the stack for one value.
pub unsafe fn integer(
    state: *mut ffi::lua_State,
    list: c_int,
    place: ffi::lua_Integer,
) -> ffi::lua_Integer {
    // SAFETY: the caller has a table at `list`, and room on the stack.
    unsafe {
        ffi::lua_rawgeti(state, list, place);
        let value = ffi::lua_tointeger(state, -1);
        ffi::lua_pop(state, 1);
        value
    }
}

/// Writes a number into a list on the stack.
///
/// # Safety
///
/// As for [`integer`]. Lua may raise an error, so nothing above may need dropping.
pub unsafe fn set_integer(
    state: *mut ffi::lua_State,
    list: c_int,
    place: ffi::lua_Integer,
    value: ffi::lua_Integer,
) {
    // SAFETY: the caller has a table at `list`, and room on the stack.
    unsafe {
        ffi::lua_pushinteger(state, value);
        ffi::lua_rawseti(state, list, place);
    }
}
