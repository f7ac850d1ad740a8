//! The Rust side of `vm.h`: what this build of Lua offers beyond its API, and what it calls in
//! place of the platform's maths.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::sync::atomic::AtomicBool;

use mlua::ffi::{self, lua_State};

/// What a [`RawKey`]'s bits are.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub enum Kind {
    #[default]
    Integer,
    Float,
    /// The length.
    String,
    Boolean,
    /// Of a function of the standard library, which is no object, or of a userdata.
    Address,
    /// A number that rises with each table, function and coroutine that is made.
    Object,
}

/// A table's key, as much of it as decides its order.
#[derive(Default)]
#[repr(C)]
pub struct RawKey {
    pub kind: Kind,
    pub bits: u64,
    pub text: *const u8,
}

// A `table` is what `lua_topointer` gives. Its slots are its array, and then its hash nodes.
unsafe extern "C-unwind" {
    /// Makes the state raise an error at each poll while `flag` is set.
    pub fn dps_lua_watch(state: *mut lua_State, flag: *const AtomicBool);
    /// That flag. It is valid while the state is.
    pub fn dps_lua_flag(state: *mut lua_State) -> *const AtomicBool;
    /// Raises that error if the flag is set.
    pub fn dps_lua_poll(state: *mut lua_State);
    /// Raises it in any case.
    pub fn dps_lua_raise(state: *mut lua_State) -> !;
    /// A full collection that runs no finalizer and moves no stack, as when an allocation fails.
    pub fn dps_lua_collect(state: *mut lua_State);
    pub fn dps_lua_is_finalizing(state: *mut lua_State) -> c_int;
    /// Describes the value at the top of the stack.
    pub fn dps_lua_top_key(state: *mut lua_State, key: *mut RawKey);
    pub fn dps_lua_array_size(table: *const c_void) -> usize;
    pub fn dps_lua_node_count(table: *const c_void) -> usize;
    /// Describes the first key from `slot` on, and returns the slot after it; 0 if there is none.
    pub fn dps_lua_next_key(
        table: *const c_void,
        array_size: usize,
        slot: usize,
        key: *mut RawKey,
    ) -> usize;
    /// The slot must be in use, and the stack must have room.
    pub fn dps_lua_push_key(
        state: *mut lua_State,
        table: *const c_void,
        array_size: usize,
        slot: usize,
    );
    /// `is_sequence` is whether the keys are exactly 1 to the count.
    pub fn dps_lua_count_keys(table: *const c_void, is_sequence: *mut c_int) -> usize;
    /// Whether this is the first call for the table, or a key has been added since the last.
    pub fn dps_lua_take_new_keys(table: *const c_void) -> c_int;

    /// Only its address matters.
    pub static dps_lua_cache_key: u8;
}

macro_rules! from_libm {
    ($($name:ident($($argument:ident),+))+) => {$(
        // SAFETY: the prefix keeps the name apart from every other symbol.
        #[unsafe(export_name = concat!("dps_lua_", stringify!($name)))]
        extern "C" fn $name($($argument: f64),+) -> f64 {
            libm::$name($($argument),+)
        }
    )+};
}

from_libm! {
    acos(x) asin(x) atan2(y, x) cos(x) cosh(x) exp(x) log(x) log10(x) log2(x) pow(x, y)
    sin(x) sinh(x) tan(x) tanh(x)
}

// SAFETY: as above.
#[cfg(target_os = "emscripten")]
#[unsafe(no_mangle)]
extern "C" fn dps_lua_is_set(flag: &AtomicBool) -> c_int {
    dps_common::alarms::is_set(flag).into()
}

/// `strtod` with no locale. Lua takes a numeral only if nothing but spaces surrounds it.
// SAFETY: as above.
#[unsafe(no_mangle)]
unsafe extern "C" fn dps_lua_parse_decimal(text: *const c_char, end: *mut *const c_char) -> f64 {
    // SAFETY: Lua passes a C string.
    let bytes = unsafe { CStr::from_ptr(text) }.to_bytes();
    let numeral = str::from_utf8(bytes).unwrap_or_default();
    let number = numeral.trim_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']).parse();
    // SAFETY: `end` is there to be written, and the offset is within the string.
    unsafe { *end = text.add(if number.is_ok() { bytes.len() } else { 0 }) };
    number.unwrap_or_default()
}

unsafe extern "C-unwind" {
    #[link_name = "luaL_typeerror"]
    fn type_error_raw(state: *mut lua_State, argument: c_int, expected: *const c_char) -> c_int;
}

/// Raises Lua's "bad argument" for a value of the wrong type.
///
/// # Safety
///
/// Lua must have called the caller, which may hold nothing that needs dropping.
pub unsafe fn type_error(state: *mut lua_State, argument: c_int, expected: &CStr) -> ! {
    // SAFETY: nothing here needs dropping when Lua jumps out.
    unsafe { type_error_raw(state, argument, expected.as_ptr()) };
    unreachable!("it has raised an error")
}

/// Raises a short message, after the caller's file and line.
///
/// # Safety
///
/// Lua must have called the caller, which may hold nothing that needs dropping.
pub unsafe fn raise(state: *mut lua_State, message: std::fmt::Arguments) -> ! {
    let mut text = [0_u8; 128];
    _ = (&mut text[..127]).write_fmt(message);
    // SAFETY: a C function has room on its stack, and nothing here needs dropping. The text ends in
    // a zero.
    unsafe {
        ffi::luaL_where(state, 1);
        ffi::lua_pushstring(state, text.as_ptr().cast());
        ffi::lua_concat(state, 2);
        ffi::lua_error(state)
    }
}

#[cfg(test)]
mod tests {
    use mlua::Lua;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn maths_has_libm_s_bits_at_run_time_and_when_folded() {
        type Formula = fn(f64, f64) -> f64;
        let formulas: [(&str, Formula); 16] = [
            ("X ^ Y", libm::pow),
            ("math.pow(X, Y)", libm::pow),
            ("math.atan(X, Y)", libm::atan2),
            ("math.log(X, Y)", |x, y| libm::log(x) / libm::log(y)),
            ("math.log(X)", |x, _| libm::log(x)),
            ("math.log(X, 2)", |x, _| libm::log2(x)),
            ("math.log(X, 10)", |x, _| libm::log10(x)),
            ("math.acos(X)", |x, _| libm::acos(x)),
            ("math.asin(X)", |x, _| libm::asin(x)),
            ("math.cos(Y)", |_, y| libm::cos(y)),
            ("math.sin(Y)", |_, y| libm::sin(y)),
            ("math.tan(Y)", |_, y| libm::tan(y)),
            ("math.exp(Y)", |_, y| libm::exp(y)),
            ("math.cosh(Y)", |_, y| libm::cosh(y)),
            ("math.sinh(Y)", |_, y| libm::sinh(y)),
            ("math.tanh(X)", |x, _| libm::tanh(x)),
        ];
        let lua = Lua::new();
        let mut stream = Xoshiro256PlusPlus::seed_from_u64(3);
        for (text, formula) in formulas {
            // Another library would be a bit off in a few of so many.
            for _ in 0..500 {
                let x: f64 = stream.random();
                let y: f64 = stream.random_range(1.5..30.0);
                let literal = text.replace('X', &format!("{x:e}")).replace('Y', &y.to_string());
                let chunk = lua.load(format!("local X, Y = ... return {text}, {literal}"));
                let got: (f64, f64) = chunk.call((x, y)).unwrap();
                assert_eq!(got, (formula(x, y), formula(x, y)), "{literal}");
            }
        }
    }
}
