fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "emscripten") {
        println!("cargo::rerun-if-changed=engine/library.js");
        let library = concat!("--js-library=", env!("CARGO_MANIFEST_DIR"), "/engine/library.js");
        let settings = "MODULARIZE EXPORT_ES6 ENVIRONMENT=web,worker ALLOW_MEMORY_GROWTH STACK_SIZE=8MB INITIAL_MEMORY=16MB FILESYSTEM=0 \
            MIN_WEBGL_VERSION=2 MAX_WEBGL_VERSION=2 GL_ENABLE_GET_PROC_ADDRESS DYNAMIC_EXECUTION=0 EXPORTED_FUNCTIONS=_main,_dps_call,_malloc,_free \
            EXPORTED_RUNTIME_METHODS=GL,UTF8ToString,stringToNewUTF8";
        for argument in settings
            .split_whitespace()
            .map(|setting| format!("-s{setting}"))
            .chain([library.into(), "-Oz".into()])
        {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
}
