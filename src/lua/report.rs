//! Where in a script an error happened, and what it says.

use mlua::{Lua, Value};

use super::values::describe;

const MOST_FRAMES: usize = 16;
const LONGEST_MESSAGE: usize = 4000;

/// A frame of a script's own code, as its place and what is running there.
fn frame(lua: &Lua, level: usize) -> Option<Option<(String, String)>> {
    lua.inspect_stack(level, |frame| {
        // C functions have no line, nor has the sandbox's own code, which is stripped.
        let line = frame.current_line().filter(|line| *line > 0)?;
        let source = frame.source();
        let file = source
            .source
            .as_deref()
            .and_then(|name| name.strip_prefix('@'))
            .or(source.short_src.as_deref())?;
        let function = match (frame.names().name, source.line_defined) {
            _ if source.what == "main" => "the top level".into(),
            (Some(name), _) => format!("function '{name}'"),
            (None, line) => format!("the function at line {}", line.unwrap_or_default()),
        };
        Some((format!("{file}:{line}"), function))
    })
}

fn frames(lua: &Lua) -> impl Iterator<Item = (String, String)> {
    (1..).map_while(|level| frame(lua, level)).flatten()
}

/// The file and line of the script's code that is running.
pub fn site(lua: &Lua) -> Option<String> {
    frames(lua).next().map(|(place, _)| place)
}

pub fn traceback(lua: &Lua) -> Vec<String> {
    let lines = frames(lua).map(|(place, function)| format!("{place}: in {function}"));
    let mut lines: Vec<_> = lines.take(MOST_FRAMES + 1).collect();
    if let Some(last) = lines.get_mut(MOST_FRAMES) {
        *last = "...".into();
    }
    lines
}

/// The file and line that a message starts with.
pub fn leading_site(message: &str) -> Option<(&str, usize)> {
    let (place, _) = message.lines().next()?.split_once(": ")?;
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}

/// The text of whatever was raised.
pub fn message_of(error: &Value) -> String {
    let text = match error {
        Value::String(text) => Some(text.to_string_lossy()),
        Value::Error(error) => Some(error.to_string()),
        Value::Table(table) => {
            let shows = table
                .metatable()
                .is_some_and(|meta| meta.raw_get("__tostring").is_ok_and(|f: Value| !f.is_nil()));
            shows
                .then(|| error.to_string().ok())
                .flatten()
                .or_else(|| table.raw_get("message").ok())
        }
        _ => None,
    };
    let text = text.unwrap_or_else(|| {
        format!("error was called with {}, not with a message", describe(error))
    });
    text.chars().take(LONGEST_MESSAGE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traceback_names_each_frame_and_cuts_a_deep_one_short() {
        let lua = Lua::new();
        lua.globals()
            .set("trace", lua.create_function(|lua, ()| Ok(traceback(lua))).unwrap())
            .unwrap();
        let run = |depth: usize| -> Vec<String> {
            let source = "local function dig(n)\nreturn n == 0 and trace() or (dig(n - 1))\nend\nreturn (dig(...))";
            lua.load(source).set_name("@lib/a.lua").call(depth).unwrap()
        };
        assert_eq!(run(0), ["lib/a.lua:2: in function 'dig'", "lib/a.lua:4: in the top level"]);
        assert_eq!((run(500).len(), run(500).pop().unwrap()), (17, "...".into()));
        assert_eq!(leading_site("C:/a b.lua:12: x: y"), Some(("C:/a b.lua", 12)));
    }
}
