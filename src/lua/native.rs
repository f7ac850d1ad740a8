//! What mlua's safe interface does not offer: errors that are plain Lua values, a call that is cheap
//! enough to make for each particle, and an allocator that shares a budget with the engine.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, MultiValue, RegistryKey, Table, Thread, Value, ffi};

use super::watchdog::Watch;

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
    let inner = lua.create_function(move |lua, arguments| {
        Ok(match body(lua, arguments) {
            Exit::Return(values) => (RETURN, values),
            Exit::Raise(error) => (RAISE, MultiValue::from_iter([error])),
            Exit::Yield(values) => (YIELD, values),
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

/// Calls the functions of a list, protected, with a few integers.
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
    pub fn call(
        &self,
        lua: &Lua,
        running: &Thread,
        place: i64,
        arguments: [Option<i64>; 4],
    ) -> mlua::Result<Option<Value>> {
        let state = running.state();
        // SAFETY: `running` keeps the state alive, there is room for all that is pushed, and all of
        // it is popped. Only the protected call can raise: the one store is to an array that has the room.
        let has_failed = unsafe {
            if ffi::lua_checkstack(state, 7) == 0 {
                return Err(mlua::Error::StackError);
            }
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.handler_key.id().into());
            ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, self.list_key.id().into());
            ffi::lua_rawgeti(state, -1, place);
            for argument in arguments {
                match argument {
                    Some(number) => ffi::lua_pushinteger(state, number),
                    None => ffi::lua_pushnil(state),
                }
            }
            let has_failed = ffi::lua_pcall(state, 4, 0, -7) != ffi::LUA_OK;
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

/// Counts Lua's memory against the effect's budget.
pub struct Heap {
    watch: Arc<Watch>,
    inner: (ffi::lua_Alloc, *mut c_void),
    charged: Cell<usize>,
    /// Lets a little through, so that running out can itself be reported.
    lenient: Cell<bool>,
}

impl Heap {
    pub fn leniently<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.lenient.replace(true);
        let result = work();
        self.lenient.set(before);
        result
    }
}

/// A Lua state whose memory goes through a [`Heap`].
pub struct MeteredLua {
    pub lua: Lua,
    pub heap: Rc<Heap>,
    pub main: mlua::Thread,
}

impl MeteredLua {
    pub fn new(lua: Lua, watch: Arc<Watch>) -> mlua::Result<Self> {
        // Without a limit of its own, mlua takes it that no allocation can fail.
        lua.set_memory_limit(usize::MAX)?;
        let (main, used, mut data) =
            (lua.current_thread(), lua.used_memory(), std::ptr::null_mut());
        watch.budget.add(used);
        // SAFETY: the state is alive, and `drop` takes the heap out of it before the heap goes.
        unsafe {
            let inner = (ffi::lua_getallocf(main.state(), &raw mut data), data);
            let heap = Rc::new(Heap { watch, inner, charged: used.into(), lenient: false.into() });
            ffi::lua_setallocf(main.state(), allocate, Rc::as_ptr(&heap).cast_mut().cast());
            Ok(Self { lua, heap, main })
        }
    }
}

impl Drop for MeteredLua {
    fn drop(&mut self) {
        // SAFETY: the state is alive, and all its blocks came from the allocator that goes back in.
        unsafe { ffi::lua_setallocf(self.main.state(), self.heap.inner.0, self.heap.inner.1) }
        self.heap.watch.budget.release(self.heap.charged.get());
    }
}

unsafe extern "C" fn allocate(
    data: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `data` is the heap that `MeteredLua` keeps alive.
    let heap = unsafe { &*data.cast::<Heap>() };
    // For a new block, Lua passes its type in place of the old size.
    let (budget, held) = (&heap.watch.budget, if block.is_null() { 0 } else { old });
    if new > held {
        if !(budget.has_room(new - held) || heap.lenient.get() && new - held < 1 << 16) {
            return std::ptr::null_mut();
        }
        budget.add(new - held);
    } else {
        heap.watch.wait_for_hooks();
        budget.release(held - new);
    }
    heap.charged.set(heap.charged.get() + new - held);
    // SAFETY: the arguments are Lua's own, passed on to the allocator that it had before.
    unsafe { (heap.inner.0)(heap.inner.1, block, old, new) }
}
