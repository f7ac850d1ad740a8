//! Lists for the arguments and results of calls, which are used again so that a call allocates
//! nothing.

use std::cell::RefCell;
use std::ffi::c_int;

use mlua::state::RawLua;
use mlua::{FromLuaMulti, IntoLuaMulti, Lua, MultiValue, ffi};

/// The most lists that a thread keeps, and the longest.
const MOST_KEPT: usize = 8;
const LONGEST: usize = 64;

thread_local! {
    static SPARE: RefCell<Vec<MultiValue>> = const { RefCell::new(Vec::new()) };
}

/// An empty list, which probably has room already.
#[inline]
pub fn take() -> MultiValue {
    SPARE.with_borrow_mut(Vec::pop).unwrap_or_default()
}

/// Keeps a list's room for a later [`take`].
#[inline]
pub fn give_back(mut values: MultiValue) {
    if (1..=LONGEST).contains(&values.capacity()) {
        values.clear();
        SPARE.with_borrow_mut(|spare| spare.extend((spare.len() < MOST_KEPT).then_some(values)));
    }
}

/// Values that come from Lua's stack into such a list, or that go to the stack from one.
pub(crate) struct Buffered(pub MultiValue);

impl FromLuaMulti for Buffered {
    fn from_lua_multi(values: MultiValue, _: &Lua) -> mlua::Result<Self> {
        Ok(Self(values))
    }

    #[inline]
    unsafe fn from_stack_multi(count: c_int, lua: &RawLua) -> mlua::Result<Self> {
        let mut values = take();
        for index in -count..0 {
            // SAFETY: the arguments are at the top of the stack, and a C function has room for one
            // more value.
            let value = unsafe {
                ffi::lua_pushvalue(lua.state(), index);
                lua.pop()?
            };
            values.push_back(value);
        }
        Ok(Self(values))
    }
}

impl IntoLuaMulti for Buffered {
    fn into_lua_multi(self, _: &Lua) -> mlua::Result<MultiValue> {
        Ok(self.0)
    }

    #[inline]
    unsafe fn push_into_stack_multi(self, lua: &RawLua) -> mlua::Result<c_int> {
        let count = c_int::try_from(self.0.len()).map_err(|_| mlua::Error::StackError)?;
        // SAFETY: the state is the running one, and room is made before anything is pushed.
        unsafe {
            if ffi::lua_checkstack(lua.state(), count.saturating_add(1)) == 0 {
                return Err(mlua::Error::StackError);
            }
            self.0.iter().try_for_each(|value| lua.push_value(value))?;
        }
        give_back(self.0);
        Ok(count)
    }
}
