std = "lua54"
read_globals = { "dps" }
max_line_length = 150
exclude_files = { "target" }

files["benches/peer.lua"] = { std = "luajit" }
files["benches/love"] = { std = "luajit+love" }
-- The sandbox shadows the standard library on purpose, and the definitions are only signatures.
files["src/lua/sandbox.lua"] = { ignore = { "421", "431" } }
files["docs/dps.d.lua"] = { globals = { "dps" }, unused_args = false, max_line_length = false }
