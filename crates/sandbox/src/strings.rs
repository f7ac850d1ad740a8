//! The functions of `string` that could outlast the time limit in Lua's own C.
//!
//! All here runs as a C function of Lua's, with room for 20 more values on the stack. An error
//! jumps out, so nothing here may need dropping. A string lives while it is an argument.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::ops::Range;

use mlua::ffi::{self, lua_Integer, lua_State, lua_upvalueindex, luaL_Buffer};

use super::patterns::{self, Capture, Matcher, Stop};
use super::vm::{self, raise, type_error};

unsafe fn text<'a>(state: *mut lua_State, index: c_int) -> &'a [u8] {
    let mut length = 0;
    // SAFETY: see the module's comment.
    unsafe {
        let start = ffi::luaL_checklstring(state, index, &raw mut length);
        std::slice::from_raw_parts(start.cast(), length)
    }
}

/// The third argument, as an offset from 0 that may be past the end.
unsafe fn start(state: *mut lua_State, subject: &[u8]) -> usize {
    // SAFETY: see the module's comment.
    let given = unsafe { ffi::luaL_optinteger(state, 3, 1) };
    let distance = usize::try_from(given.unsigned_abs()).unwrap_or(usize::MAX);
    if given < 0 { subject.len().saturating_sub(distance) } else { distance.saturating_sub(1) }
}

#[inline]
unsafe fn or_raise<T>(state: *mut lua_State, result: Result<T, Stop>) -> T {
    // SAFETY: see the module's comment.
    unsafe {
        match result {
            Ok(value) => value,
            Err(Stop::Interrupted) => vm::dps_lua_raise(state),
            Err(Stop::Malformed(message)) => raise(state, format_args!("{message}")),
            Err(Stop::NoCapture(n)) => raise(state, format_args!("invalid capture index %{n}")),
        }
    }
}

unsafe fn push_capture(state: *mut lua_State, capture: Result<Capture, Stop>) {
    // SAFETY: see the module's comment.
    unsafe {
        match or_raise(state, capture) {
            Capture::Text(text) => {
                _ = ffi::lua_pushlstring(state, text.as_ptr().cast(), text.len())
            }
            Capture::Position(at) => ffi::lua_pushinteger(state, at as lua_Integer),
        }
    }
}

/// Pushes the captures, but no fewer than `least`, and gives their number.
unsafe fn push_captures(
    state: *mut lua_State,
    matcher: &Matcher,
    whole: &Range<usize>,
    least: usize,
) -> c_int {
    let count = matcher.capture_count().max(least);
    // SAFETY: see the module's comment.
    unsafe {
        ffi::luaL_checkstack(state, count as c_int, c"too many captures".as_ptr());
        (0..count).for_each(|index| push_capture(state, matcher.capture(index, whole)));
    }
    count as c_int
}

unsafe fn push_range(state: *mut lua_State, range: &Range<usize>) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        ffi::lua_pushinteger(state, range.start as lua_Integer + 1);
        ffi::lua_pushinteger(state, range.end as lua_Integer);
    }
    2
}

#[inline]
unsafe fn first_match(state: *mut lua_State, is_find: bool) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let subject = text(state, 1);
        let pattern = text(state, 2);
        let from = start(state, subject);
        if is_find && (ffi::lua_toboolean(state, 4) != 0 || patterns::is_plain(pattern)) {
            // This search is linear.
            if let Some(at) =
                subject.get(from..).and_then(|rest| memchr::memmem::find(rest, pattern))
            {
                return push_range(state, &(from + at..from + at + pattern.len()));
            }
        } else {
            let mut matcher = Matcher::new(subject, pattern, true, &*vm::dps_lua_flag(state));
            if let Some(whole) = or_raise(state, matcher.find(from, None)) {
                let range = if is_find { push_range(state, &whole) } else { 0 };
                return range + push_captures(state, &matcher, &whole, usize::from(!is_find));
            }
        }
        ffi::lua_pushnil(state);
        1
    }
}

pub unsafe extern "C-unwind" fn find(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe { first_match(state, true) }
}

pub unsafe extern "C-unwind" fn r#match(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe { first_match(state, false) }
}

/// Where a `gmatch` goes on from, and where its last match ended.
type MatchProgress = (usize, Option<usize>);

pub unsafe extern "C-unwind" fn gmatch(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let subject = text(state, 1);
        let _ = text(state, 2);
        let from = start(state, subject);
        ffi::lua_settop(state, 2);
        ffi::lua_newuserdatauv(state, size_of::<MatchProgress>(), 0)
            .cast::<MatchProgress>()
            .write((from, None));
        ffi::lua_pushcclosure(state, next_match, 3);
    }
    1
}

/// Its upvalues are the subject, the pattern and the [`MatchProgress`].
unsafe extern "C-unwind" fn next_match(state: *mut lua_State) -> c_int {
    // SAFETY: see the module's comment.
    unsafe {
        let subject = text(state, lua_upvalueindex(1));
        let pattern = text(state, lua_upvalueindex(2));
        let progress = ffi::lua_touserdata(state, lua_upvalueindex(3)).cast::<MatchProgress>();
        let mut matcher = Matcher::new(subject, pattern, false, &*vm::dps_lua_flag(state));
        let (from, last_end) = *progress;
        let Some(whole) = or_raise(state, matcher.find(from, last_end)) else { return 0 };
        *progress = (whole.end, Some(whole.end));
        push_captures(state, &matcher, &whole, 1)
    }
}

unsafe fn append(buffer: *mut luaL_Buffer, text: &[u8]) {
    // SAFETY: the buffer is in use, and is the last thing that the caller pushed.
    unsafe { ffi::luaL_addlstring(buffer, text.as_ptr().cast(), text.len()) }
}

/// Appends `gsub`'s replacement string, with its `%1` and the like filled in.
unsafe fn append_template(
    state: *mut lua_State,
    buffer: *mut luaL_Buffer,
    matcher: &Matcher,
    (subject, whole): (&[u8], &Range<usize>),
) {
    // SAFETY: see the module's comment.
    unsafe {
        let mut template = text(state, 3);
        while let Some(at) = template.iter().position(|byte| *byte == b'%') {
            vm::dps_lua_poll(state);
            append(buffer, &template[..at]);
            match template.get(at + 1) {
                Some(b'%') => append(buffer, b"%"),
                Some(b'0') => append(buffer, &subject[whole.clone()]),
                Some(digit @ b'1'..=b'9') => match matcher.capture((digit - b'1').into(), whole) {
                    Ok(Capture::Text(text)) => append(buffer, text),
                    other => {
                        push_capture(state, other);
                        ffi::luaL_addvalue(buffer);
                    }
                },
                _ => raise(state, format_args!("invalid use of '%' in replacement string")),
            }
            template = &template[at + 2..];
        }
        append(buffer, template);
    }
}

/// Appends the value at the top, which a table or function gave for `matched`.
unsafe fn append_value(state: *mut lua_State, buffer: *mut luaL_Buffer, matched: &[u8]) {
    // SAFETY: see the module's comment.
    unsafe {
        if ffi::lua_toboolean(state, -1) == 0 {
            ffi::lua_pop(state, 1);
            append(buffer, matched);
        } else if ffi::lua_isstring(state, -1) != 0 {
            ffi::luaL_addvalue(buffer);
        } else {
            let message = c"invalid replacement value (a %s)";
            ffi::luaL_error(state, message.as_ptr(), ffi::luaL_typename(state, -1));
        }
    }
}

pub unsafe extern "C-unwind" fn gsub(state: *mut lua_State) -> c_int {
    let mut buffer = MaybeUninit::<luaL_Buffer>::uninit();
    // SAFETY: see the module's comment. The buffer does not move once it is begun.
    unsafe {
        let subject = text(state, 1);
        let pattern = text(state, 2);
        let buffer = buffer.as_mut_ptr();
        let kind = ffi::lua_type(state, 3);
        let most = ffi::luaL_optinteger(state, 4, i64::MAX);
        if !matches!(kind, ffi::LUA_TFUNCTION | ffi::LUA_TTABLE) && ffi::lua_isstring(state, 3) == 0
        {
            type_error(state, 3, c"string/function/table");
        }
        let mut matcher = Matcher::new(subject, pattern, true, &*vm::dps_lua_flag(state));
        let most = if matcher.is_anchored() { most.min(1) } else { most };
        let mut count = 0;
        let mut last_end = None;
        ffi::luaL_buffinit(state, buffer);
        while count < most
            && let from = last_end.unwrap_or(0)
            && let Some(whole) = or_raise(state, matcher.find(from, last_end))
        {
            count += 1;
            last_end = Some(whole.end);
            append(buffer, &subject[from..whole.start]);
            if kind == ffi::LUA_TFUNCTION {
                ffi::lua_pushvalue(state, 3);
                ffi::lua_call(state, push_captures(state, &matcher, &whole, 1), 1);
                append_value(state, buffer, &subject[whole]);
            } else if kind == ffi::LUA_TTABLE {
                push_capture(state, matcher.capture(0, &whole));
                ffi::lua_gettable(state, 3);
                append_value(state, buffer, &subject[whole]);
            } else {
                append_template(state, buffer, &matcher, (subject, &whole));
            }
        }
        if let Some(end) = last_end {
            append(buffer, &subject[end..]);
            ffi::luaL_pushresult(buffer);
        } else {
            ffi::lua_pushvalue(state, 1);
        }
        ffi::lua_pushinteger(state, count);
    }
    2
}

/// Copies what it has written so far, in parts with a poll between them.
pub unsafe extern "C-unwind" fn rep(state: *mut lua_State) -> c_int {
    const PART: usize = 1 << 18;
    let mut buffer = MaybeUninit::<luaL_Buffer>::uninit();
    // SAFETY: see the module's comment. The buffer has room for `count` periods; each copy is from
    // the same place in an earlier period, of bytes that are already written.
    unsafe {
        let unit = text(state, 1);
        let count = ffi::luaL_checkinteger(state, 2).max(0);
        let separator = if ffi::lua_isnoneornil(state, 3) != 0 { &[] } else { text(state, 3) };
        let period = unit.len() + separator.len();
        let Some(Ok(room)) = count.checked_mul(period as i64).map(isize::try_from) else {
            raise(state, format_args!("resulting string too large"))
        };
        let room = room as usize;
        let buffer = buffer.as_mut_ptr();
        let target = ffi::luaL_buffinitsize(state, buffer, room).cast::<u8>();
        if room > 0 {
            target.copy_from_nonoverlapping(unit.as_ptr(), unit.len());
            target.add(unit.len()).copy_from_nonoverlapping(separator.as_ptr(), separator.len());
        }
        let mut written = period;
        while written < room {
            vm::dps_lua_poll(state);
            let source = written % period;
            let length = (written - source).min(room - written).min(PART);
            target.add(written).copy_from_nonoverlapping(target.add(source), length);
            written += length;
        }
        ffi::luaL_pushresultsize(buffer, room.saturating_sub(separator.len()));
    }
    1
}

#[cfg(test)]
mod tests {
    use mlua::{Function, Lua};
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use crate::library;

    /// Gives all that the functions return or raise for one input, as text.
    const OUTCOMES: &str = r##"
        local subject, pattern, number, template = ...
        local lines = {}
        local function note(...)
          for i = 1, select("#", ...) do lines[#lines + 1] = ("%q"):format((select(i, ...))) end
          lines[#lines + 1] = "|"
        end
        local function all()
          for a, b, c in subject:gmatch(pattern, number) do note(a, b, c) end
        end
        note(pcall(string.find, subject, pattern, number))
        note(pcall(string.find, subject, pattern, number, true))
        note(pcall(string.match, subject, pattern, number))
        note(pcall(all))
        note(pcall(string.rep, subject, number or 3, template))
        for _, with in ipairs { template, { a = 1, b = false, ["1"] = {} }, function(_, b) return b end } do
          note(pcall(string.gsub, subject, pattern, with, number))
        end
        return table.concat(lines, " ")"##;

    /// With Lua's own library, and with ours.
    fn states() -> [(Function, Lua); 2] {
        let states = [Lua::new(), Lua::new()];
        library::install(&states[1]).unwrap();
        states.map(|lua| (lua.load(OUTCOMES).set_name("=test").into_function().unwrap(), lua))
    }

    #[track_caller]
    fn agreed(states: &[(Function, Lua); 2], input: (&str, &str, Option<i64>, &str)) -> String {
        let [own, ours] = states.each_ref().map(|(outcomes, _)| {
            outcomes.call::<mlua::LuaString>(input).unwrap().as_bytes().escape_ascii().to_string()
        });
        assert_eq!(ours, own, "{input:?}");
        ours
    }

    #[test]
    fn random_patterns_give_what_lua_s_own_functions_do() {
        let pieces: Vec<_> =
            "a a b 1 é \0 . %a %D %s %p %W %z %. %é [^a] [a-c] []%]] [%d-] [!-%%] \
            [ ] ^ % * * + + - - ? ? ( ( ) ) (a*) (.) () %0 %1 %2 %b() %baa %b %f[a] %f[%z] %f $"
                .split(' ')
                .collect();
        let letters: Vec<_> = "aaabb1()] -%^$\0é".chars().collect();
        let templates = ["", "x", "%0%0", "<%1>", "%2%%", "%", "%x"];
        let states = states();
        let mut stream = Xoshiro256PlusPlus::seed_from_u64(5);
        let mut matched = 0;
        for _ in 0..30_000 {
            let pattern: String = (0..stream.random_range(0..6))
                .map(|_| pieces[stream.random_range(0..pieces.len())])
                .collect();
            let subject: String = (0..stream.random_range(0..10))
                .map(|_| letters[stream.random_range(0..letters.len())])
                .collect();
            let number = stream.random_bool(0.3).then(|| stream.random_range(-12..12));
            let template = templates[stream.random_range(0..templates.len())];
            let outcomes = agreed(&states, (&subject, &pattern, number, template));
            matched +=
                usize::from(outcomes.starts_with("true") && !outcomes.starts_with("true nil"));
        }
        assert!(matched > 5000, "{matched}");
    }

    #[test]
    fn classes_and_limits_are_lua_s() {
        let states = states();
        let ascii = String::from_iter((0..=255_u8).map(char::from));
        for letter in ascii.chars().filter(char::is_ascii) {
            agreed(&states, (&ascii, &format!("%{letter}"), None, ""));
        }
        for (piece, count) in [("a?", 199), ("(a)", 32), ("()", 32)] {
            let outcomes =
                |count| agreed(&states, (&"a".repeat(300), &piece.repeat(count), None, ""));
            assert!(
                outcomes(count).starts_with("true") && outcomes(count + 1).starts_with("false")
            );
        }
        agreed(&states, ("seven", "x", Some(100_001), "and"));
    }
}
