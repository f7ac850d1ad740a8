// Makes the package in dist/ and the playground in site/, from an engine that `./dev web` has compiled.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

process.chdir(import.meta.dirname);
const metadata = ["metadata", "--format-version", "1", "--filter-platform", "wasm32-unknown-emscripten"];
const cargo = JSON.parse(execFileSync("cargo", metadata, { maxBuffer: 1 << 28 }));
const engine = join(cargo.target_directory, "wasm32-unknown-emscripten/web");
const fonts = dirname(cargo.packages.find(({ name }) => name === "dejavu").manifest_path);
const inFonts = (pattern) => join(fonts, readdirSync(fonts, { recursive: true }).find((path) => pattern.test(path)));

/** Each function, constant and table of the definitions for editors. */
function declarations() {
  const text = readFileSync("../../docs/dps.d.lua", "utf8");
  const functions = [...text.matchAll(/^((?:--- .*\n)+)(?:---.*\n)*function (\S+?)(\(.*\)) end$/gm)];
  const constants = [...text.matchAll(/^(dps\.\w+) = /gm)];
  const joined = (lines) => lines.replaceAll(/^--- /gm, "").trim().replaceAll("\n", " ");
  return [...functions.map(([, lines, name, parameters]) => ({ name, parameters, summary: joined(lines) })), ...constants.map(([, name]) => ({ name }))];
}

["dist", "site"].forEach((folder) => rmSync(folder, { recursive: true, force: true }));
const options = { bundle: true, minify: true, format: "esm", target: "es2022" };
const alias = { "dps-engine": join(engine, "dps-engine.js") };
await build({ ...options, entryPoints: ["src/index.ts", "src/worker.ts"], outdir: "dist", alias });
cpSync(join(engine, "dps_engine.wasm"), "dist/dps_engine.wasm");
cpSync(inFonts(/DejaVuSans-Bold\.ttf$/), "dist/font.ttf");
cpSync(inFonts(/dejavu.*\/LICENSE$/), "dist/LICENSE-FONT");
["LICENSE-MIT", "LICENSE-APACHE"].forEach((file) => cpSync(`../../${file}`, `dist/${file}`));

const effects = readdirSync("../../scripts").filter((file) => file.endsWith(".lua")).map((file) => file.slice(0, -4)).sort();
const define = { DECLARATIONS: JSON.stringify(declarations()), EFFECTS: JSON.stringify(effects) };
await build({ ...options, entryPoints: ["playground/main.ts", "playground/style.css"], outdir: "site", define, external: ["*.jpg"] });
const editor = { "dps-editor": join(engine, "dps-editor.js") };
await build({ ...options, entryPoints: { inspector: "playground/inspector/index.ts" }, outdir: "site", alias: editor });
cpSync(join(engine, "dps_editor.wasm"), "site/dps_editor.wasm");
cpSync("dist", "site", { recursive: true });
const three = { "dps-three": join(engine, "dps-three.js") };
await build({ ...options, entryPoints: { three: "src/three/index.ts" }, outdir: "dist", alias: three, external: ["three"] });
cpSync(join(engine, "dps_three.wasm"), "dist/dps_three.wasm");
cpSync("playground/index.html", "site/index.html");
cpSync("../../scripts", "site/scripts", { recursive: true });
cpSync("../../src/studio/panel/thumbnails.jpg", "site/thumbnails.jpg");

const gzipped = (...files) => (files.reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0) / 1e6).toFixed(2);
console.log(`Gzipped: the package ${gzipped("dist/index.js", "dist/worker.js", "dist/dps_engine.wasm")} MB,`,
  `its part for three.js ${gzipped("dist/three.js", "dist/dps_three.wasm")} MB,`,
  `its font ${gzipped("dist/font.ttf")} MB, the playground's own code ${gzipped("site/main.js")} MB,`,
  `its inspector ${gzipped("site/inspector.js", "site/dps_editor.wasm")} MB`);
