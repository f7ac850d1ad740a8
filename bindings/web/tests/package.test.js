// The package, as someone has it who has installed it into an empty folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { host, installed, isFirefox, launch, likeness, native, project, turns, visit } from "./browser.js";

const folder = installed();
const write = (name, text) => writeFileSync(join(folder, name), text);
const [browser, url] = [await launch(), await host(folder)];

async function show(markup) {
  write("page.html", `<!doctype html><script type="module" src="node_modules/dps-effect/dist/index.js"></script>${markup}`);
  return visit(browser, `${url}page.html`);
}

test("the manual's first example plays, and its types check", async () => {
  cpSync(join(project, "scripts"), folder, { recursive: true });
  write("manual.html", readFileSync(join(project, "docs/web.md"), "utf8").split("```html")[1].split("```")[0]);
  const page = await visit(browser, `${url}manual.html`);
  await page.waitForFunction(() => document.querySelector("dps-effect").particleCount > 20);
  assert.deepEqual(page.faults, []);
  await page.close();
  write("use.ts", `import "dps-effect"; document.querySelector("dps-effect")!.addEventListener("dps-emit", ({ detail }) => detail.name.length);`);
  execFileSync(join(import.meta.dirname, "../node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", "use.ts"], { cwd: folder });
});

test("every bundled effect matches its native picture", async (context) => {
  const page = await show('<dps-effect paused style="width: 480px"></dps-effect>');
  const early = { explosion: 36, slash: 3, lightning: 2, burst: 27 };
  const [names, poor] = [readdirSync(join(project, "scripts")).filter((file) => file.endsWith(".lua")).map((file) => file.slice(0, -4)), []];
  for (const name of names) {
    const ticks = early[name] ?? 150;
    const isFluid = readFileSync(join(project, "scripts", `${name}.lua`), "utf8").includes('"fineness"');
    const settings = isFluid ? ["--set", "fineness=0.35"] : [];
    native("export", name, ...settings, "--at", String(ticks / 60), "--size", "480x270", "-o", join(folder, "native.png"));
    const bytes = await page.evaluate(async ([name, ticks, isFluid]) => {
      const effect = document.querySelector("dps-effect");
      await new Promise((resolve, reject) => {
        effect.addEventListener("dps-load", resolve, { once: true });
        effect.addEventListener("dps-error", ({ detail }) => reject(new Error(detail.message)), { once: true });
        effect.setAttribute("params", isFluid ? "fineness = 0.35" : "");
        effect.setAttribute("effect", name);
      });
      await effect.step(ticks);
      return [...new Uint8Array(await (await effect.snapshot()).arrayBuffer())];
    }, [name, ticks, isFluid]);
    const decibels = likeness(Buffer.from(bytes), join(folder, "native.png"));
    context.diagnostic(`${name} ${decibels.toFixed(1)} dB`);
    if (decibels < 35) poor.push(name);
  }
  assert.deepEqual([poor, page.faults, await page.getByRole("alert").count()], [[], [], 0]);
  await page.close();
});

test("a pack plays with its files, hears the page and answers it", async () => {
  mkdirSync(join(folder, "sky"));
  write("sky/blue.lua", "return 1");
  write("sky/effect.lua", `dps.ClearColor(dps.Param("red", 0.0), 0, (require("blue")))
    dps.On("page:ask", function(list, table) dps.Emit("sky:answer", list[2] + table.n) end)`);
  native("pack", join(folder, "sky"), "-o", join(folder, "sky.zip"));
  for (const src of ["sky.zip", "sky/effect.lua"]) {
    const page = await show(`<dps-effect src="${src}" params="red = 1"></dps-effect>`);
    await turns(page, [255, 0, 255]);
    const answer = await page.evaluate(() => new Promise((resolve) => {
      const effect = document.querySelector("dps-effect");
      effect.addEventListener("dps-emit", ({ detail }) => resolve(detail));
      effect.setParam("red", 0);
      effect.send("page:ask", [1, 2], { n: 40 });
    }));
    assert.deepEqual(answer, { name: "sky:answer", values: [42] });
    await turns(page, [0, 0, 255]);
    await page.close();
  }
});

test("calls wait for the script, a refused one shows no banner, and src is a property", async () => {
  write("sky.lua", `local green = 0
    dps.ClearColor(dps.Param("red", 0.0, { max = 1 }), 0, 1)
    dps.On("page:ask", function() dps.Emit("sky:answer", green) end)`);
  const page = await show("<dps-effect></dps-effect>");
  const heard = await page.evaluate(async () => {
    const effect = document.querySelector("dps-effect");
    const heard = [];
    effect.addEventListener("dps-emit", ({ detail }) => heard.push(detail.name));
    effect.addEventListener("dps-error", ({ detail }) => heard.push(detail.param));
    effect.src = "sky.lua";
    return [await Promise.all([effect.setParam("red", 1), effect.send("page:ask"), effect.setParam("red", 7)]), heard];
  });
  assert.deepEqual(heard, [[true, true, false], ["sky:answer", "red"]]);
  await turns(page, [255, 0, 255]);
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.close();
});

test("a script has the sandbox and the limits that it has anywhere", async () => {
  const page = await show("<dps-effect></dps-effect>");
  for (const [code, want] of [
    ["dofile('../package.json')", /below the script's own folder/],
    ["while true do pcall(string.len, '') end", /time limit/],
    ["('a'):rep(99):find(('a*'):rep(30) .. 'b')", /syntax|unexpected|time limit/],
    ["local t = {} while true do t[#t + 1] = ('x'):rep(1 << 24) .. #t end", /memory limit/],
    ["local function f() return string.gsub('a', 'a', f) end f()", /stack overflow/],
  ]) {
    assert.equal(await page.evaluate((code) => document.querySelector("dps-effect").load({ code, base: "sky/" }), code), false);
    assert.match(await page.getByRole("alert").textContent(), want);
  }
  await page.close();
});

test("it rests while it is off screen, and goes on after a lost context", async () => {
  write("green.lua", `local ps = dps.GenParticleSystem() dps.Texture(dps.SQUARE) dps.Color3f(0, 1, 0) dps.Sizef(99) dps.Lifetimef(1e6)
    dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() dps.Play(ps)
    dps.On("page:blue", function() dps.Set(dps.Each(ps)(), { color = { 0, 0, 1, 1 } }) end)`);
  const page = await show('<dps-effect src="green.lua" style="width: 200px; margin-bottom: 3000px"></dps-effect>');
  const time = () => page.evaluate(() => document.querySelector("dps-effect").time);
  await turns(page, [0, 255, 0]);
  await page.evaluate(() => scrollTo(0, 2000));
  await page.waitForTimeout(1500);
  const rested = await time();
  await page.waitForTimeout(700);
  assert.equal(await time(), rested);
  await page.evaluate(() => scrollTo(0, 0));
  await page.waitForFunction((rested) => document.querySelector("dps-effect").time > rested, rested);

  // Only Chromium can be made to lose one.
  if (isFirefox) return page.close();
  await (await browser.newBrowserCDPSession()).send("Browser.crashGpuProcess");
  await page.waitForTimeout(3000);
  await page.evaluate(() => document.querySelector("dps-effect").send("page:blue"));
  await turns(page, [0, 0, 255]);
  await page.close();
});

test("a missing file is named, and so is a missing WebGL 2", async () => {
  assert.match(await (await show('<dps-effect src="none.lua"></dps-effect>')).getByRole("alert").textContent(), /none\.lua: .*404/);
  write("page.html", '<script type="module" src="node_modules/dps-effect/dist/index.js"></script><dps-effect effect="fire"></dps-effect>');
  const page = await visit(await launch({ hasWebGl: false }), `${url}page.html`);
  assert.match(await page.getByRole("alert").textContent(), /no WebGL 2/);
});
