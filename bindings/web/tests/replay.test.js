// WebAssembly gives the bits that tests/outside/replay.rs has pinned.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startEngine } from "./engine.js";

const read = (file) => readFileSync(join(import.meta.dirname, "../../../tests/hashes", file));
const call = await startEngine({ "forces.lua": read("forces.lua"), "shapes.lua": read("shapes.lua") });

/** FNV-1a of the state after some ticks. */
function hash(file, bundled, count) {
  const isFluid = bundled && read(`../../scripts/${file}.lua`).includes('"fineness"');
  call({ load: { file, bundled, seed: 0, params: isFluid ? [["fineness", "0.35"]] : [], draws: false } });
  call({ tick: { count } });
  const bytes = Buffer.from(call({ dump: {} }).dump);
  return bytes.reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n).toString(16).padStart(16, "0");
}

for (const [pinned, name] of read("effects.txt").toString().trim().split("\n").map((line) => line.split(" "))) {
  test(name, () => assert.equal(hash(name, true, name === "fireworks" ? 130 : 75), pinned));
}
for (const [name, ticks] of [["forces", 14], ["shapes", 40]]) {
  test(name, () => assert.equal(`${hash(`${name}.lua`, false, ticks)} all\n`, read(`${name}.txt`).toString()));
}
