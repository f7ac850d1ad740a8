// The engine alone in Node, with no canvas.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const built = join(process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../../target"), "wasm32-unknown-emscripten/web");

/** Gives a function that carries out one request. */
export async function startEngine(files = {}) {
  const { default: start } = await import(`data:text/javascript;base64,${readFileSync(join(built, "dps-engine.js")).toString("base64")}`);
  const module = await WebAssembly.compile(readFileSync(join(built, "dps_engine.wasm")));
  const engine = await start({
    instantiateWasm: (imports, done) => done(new WebAssembly.Instance(module, imports), module),
    readFile: (path) => (path === "/font" ? readFileSync(join(import.meta.dirname, "../dist/font.ttf")) : files[path]),
  });
  return (request) => {
    const reply = JSON.parse(engine.UTF8ToString(engine._dps_call(engine.stringToNewUTF8(JSON.stringify(request)))));
    if (reply.error) throw new Error(reply.error.message);
    return reply;
  };
}
