//! Compiles Lua with `src/vm.h` as its user header.

/// mlua's `vendored` feature stays on, since Cargo could not otherwise build a game that turns it
/// on. That copy is never linked: this one comes first, whole, and defines all of its symbols.
fn main() {
    println!("cargo::rerun-if-changed=src/vm.h");
    let flags = std::env::var("CFLAGS").unwrap_or_default() + " -Isrc -DLUA_USER_H=<vm.h>";
    // SAFETY: there is no other thread. lua-src takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", flags) };
    let lua = lua_src::Build::new().build(lua_src::Lua54);
    println!("cargo::rustc-link-search=native={}", lua.lib_dir().display());
    println!("cargo::rustc-link-lib=static:+whole-archive={}", lua.libs()[0]);
}
