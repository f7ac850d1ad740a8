// The processor's time for a frame of 500 one-shots with 200 particles each, beside three.quarks: node bench/three.js
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { serve } from "../serve.js";

process.chdir(join(import.meta.dirname, ".."));
const folder = mkdtempSync(join(tmpdir(), "dps-bench-"));
await build({ absWorkingDir: process.cwd(), entryPoints: ["bench/shots.js"], bundle: true, format: "esm", outdir: folder, alias: { "dps-effect/three": "./dist/three.js" } });
cpSync("dist/dps_three.wasm", join(folder, "dps_three.wasm"));
cpSync("../../benches/shot.lua", join(folder, "shot.lua"));
writeFileSync(join(folder, "index.html"), "<!doctype html>");
const { url, close } = await serve(folder, 0);
const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
const page = await browser.newPage();
await page.goto(url);
const times = await page.evaluate(async () => (await import("./shots.js")).measure());
for (const [name, time] of Object.entries(times)) console.log(`${name.padEnd(16)} ${time.toFixed(2)} ms ${(times["three.quarks"] / time).toFixed(1)}x`);
await Promise.all([browser.close(), close()]);
rmSync(folder, { recursive: true });
