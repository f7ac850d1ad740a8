std = "lua54"
read_globals = { "dps" }
-- StyLua sets the length of lines.
max_line_length = false
exclude_files = { "target", "bindings/web" }

files["benches/peer.lua"] = { std = "luajit" }
files["bindings/love"] = { std = "luajit+love" }
files["bindings/love/example/effects"] = { std = "lua54" }
files["benches/love"] = { std = "luajit+love" }
files["benches/love_host"] = { std = "luajit+love" }
-- The definitions are only signatures.
files["docs/dps.d.lua"] = { globals = { "dps" }, unused_args = false }
