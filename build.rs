//! Compiles Lua with `src/lua/sandbox/vm.h` as its user header.

fn main() {
    // The bundled effects are compiled in, so a new one must cause a rebuild.
    println!("cargo::rerun-if-changed=scripts");
    // `./dev web` compiles for size, and needs an attribute that is not stable to keep the vector loops fast.
    println!("cargo::rustc-check-cfg=cfg(fast_loops)\ncargo::rerun-if-env-changed=DPS_FAST_LOOPS");
    if std::env::var_os("DPS_FAST_LOOPS").is_some() {
        println!("cargo::rustc-cfg=fast_loops");
    }
    #[cfg(feature = "lua")]
    build_lua();
}

/// mlua's `vendored` feature stays on, since Cargo could not otherwise build a game that turns it
/// on. That copy is never linked: this one comes first, whole, and defines all of its symbols.
#[cfg(feature = "lua")]
fn build_lua() {
    println!("cargo::rerun-if-changed=src/lua/sandbox/vm.h");
    let flags =
        std::env::var("CFLAGS").unwrap_or_default() + " -Isrc/lua/sandbox -DLUA_USER_H=<vm.h>";
    // SAFETY: there is no other thread. lua-src takes flags in no other way.
    unsafe { std::env::set_var("CFLAGS", flags) };
    let lua = lua_src::Build::new().build(lua_src::Lua54);
    println!("cargo::rustc-link-search=native={}", lua.lib_dir().display());
    println!("cargo::rustc-link-lib=static:+whole-archive={}", lua.libs()[0]);
}
