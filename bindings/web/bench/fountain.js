// The fountain's tick in WebAssembly and natively, on one thread: node bench/fountain.js DPS_RUN
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { startEngine } from "../tests/engine.js";

const [scenes, FILL, TICKS] = [`${import.meta.dirname}/../../../benches/scenes.lua`, 240, 1200];
const call = await startEngine({ "scenes.lua": readFileSync(scenes) });
call({ load: { file: "scenes.lua", bundled: false, seed: 0, params: [["scene", "fountain"]], draws: false } });
call({ tick: { count: FILL } });

function web() {
  const start = performance.now();
  call({ tick: { count: TICKS } });
  return (performance.now() - start) / TICKS;
}

function native() {
  const total = (ticks) => {
    const line = ["sim", scenes, "--set", "scene=fountain", "--threads", "1", "--stats", "--ticks", String(ticks)];
    return ticks * JSON.parse(spawnSync(process.argv[2], line).stderr).tick_ms.total;
  };
  return (total(FILL + TICKS) - total(FILL)) / TICKS;
}

const rounds = Array.from({ length: 5 }, () => [web(), native()]);
const [inWeb, inNative] = [0, 1].map((side) => rounds.map((round) => round[side]).sort((a, b) => a - b)[2]);
console.log(`fountain: WebAssembly ${inWeb.toFixed(3)} ms, native ${inNative.toFixed(3)} ms, ${(inWeb / inNative).toFixed(2)}x`);
