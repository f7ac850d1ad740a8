std = "lua54"
read_globals = { "dps" }
max_line_length = 150
exclude_files = { "target", "bindings/web" }

files["benches/peer.lua"] = { std = "luajit" }
files["bindings/love"] = { std = "luajit+love" }
files["bindings/love/dps.lua"] = { max_string_line_length = false }
files["bindings/love/example/effects"] = { std = "lua54" }
files["benches/love"] = { std = "luajit+love" }
-- The definitions are only signatures.
files["docs/dps.d.lua"] = { globals = { "dps" }, unused_args = false, max_line_length = false }
