std = "lua54"
read_globals = { "dps" }
max_line_length = 150
exclude_files = { "target" }

files["benches/peer.lua"] = { std = "luajit" }
files["benches/love"] = { std = "luajit+love" }
-- The definitions are only signatures.
files["docs/dps.d.lua"] = { globals = { "dps" }, unused_args = false, max_line_length = false }
