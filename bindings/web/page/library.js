// What files.rs calls. The page gives the module its `readFile`.
addToLibrary({
  dps_read_file__deps: ["malloc", "$UTF8ToString"],
  dps_read_file: (path, length) => {
    const bytes = Module["readFile"](UTF8ToString(path));
    const copy = bytes ? _malloc(bytes.length + 1) : 0;
    if (copy) {
      HEAPU8.set(bytes, copy);
      HEAPU32[length >>> 2] = bytes.length;
    }
    return copy;
  },
});
