const SHARED: &str = "MODULARIZE EXPORT_ES6 ENVIRONMENT=web,worker ALLOW_MEMORY_GROWTH STACK_SIZE=8MB INITIAL_MEMORY=16MB \
    FILESYSTEM=0 DYNAMIC_EXECUTION=0";
const ENGINE: &str = "MIN_WEBGL_VERSION=2 MAX_WEBGL_VERSION=2 GL_ENABLE_GET_PROC_ADDRESS \
    EXPORTED_FUNCTIONS=_main,_dps_call,_malloc,_free EXPORTED_RUNTIME_METHODS=GL,UTF8ToString,stringToNewUTF8";
const THREE: &str = "EXPORTED_FUNCTIONS=_main,_dps_call,_dps_numbers,_malloc,_free \
    EXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString,stringToNewUTF8";

fn main() {
    if !std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "emscripten") {
        return;
    }
    println!("cargo::rerun-if-changed=page/library.js");
    let library = concat!("--js-library=", env!("CARGO_MANIFEST_DIR"), "/page/library.js");
    for (program, own) in [("dps-engine", ENGINE), ("dps-three", THREE)] {
        let settings = SHARED.split_whitespace().chain(own.split_whitespace());
        for argument in
            settings.map(|setting| format!("-s{setting}")).chain([library.into(), "-Oz".into()])
        {
            println!("cargo::rustc-link-arg-bin={program}={argument}");
        }
    }
}
