fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "emscripten") {
        let settings = "MODULARIZE EXPORT_ES6 ENVIRONMENT=web ALLOW_MEMORY_GROWTH STACK_SIZE=4MB FILESYSTEM=0 \
            DYNAMIC_EXECUTION=0 EXPORTED_FUNCTIONS=_main,_editor_call,_malloc,_free \
            EXPORTED_RUNTIME_METHODS=UTF8ToString,stringToNewUTF8";
        settings.split_whitespace().for_each(|own| println!("cargo::rustc-link-arg=-s{own}"));
        println!("cargo::rustc-link-arg=-Oz");
    }
}
