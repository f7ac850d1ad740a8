import assert from "node:assert/strict";
import { test } from "node:test";
import { host, launch, turns, visit } from "./browser.js";

const [browser, url] = [await launch(), await host()];

async function write(page, code) {
  await page.locator(".cm-content").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(code);
}

async function playground(hash = "#effect=burst", options) {
  const page = await visit(browser, url + hash, options);
  await page.locator("#title:not(:empty)").waitFor();
  return page;
}

test("what is typed shows, a mistake has its line, and a refresh loses nothing", async () => {
  const page = await playground();
  await write(page, "dps.ClearColor(1, 0, 0)\n");
  await turns(page, [255, 0, 0]);
  await page.keyboard.type("dps.NewTurb");
  assert.match(await page.locator(".cm-tooltip-autocomplete li").first().textContent(), /^NewTurbulence\(/);
  assert.match(await page.getByRole("alert").textContent(), /^effect\.lua:2:/);
  await write(page, "dps.ClearColor(0, 1, 0)\n\nprint('<i>a</i>') error('<img src=x>')");
  await page.getByRole("alert").filter({ hasText: "effect.lua:3: <img src=x>" }).waitFor();
  assert.match(await page.locator(".cm-lintRange-error").first().textContent(), /^print/);
  assert.deepEqual([await page.locator("#log").textContent(), await page.locator("#log i, img[src]").count()], ["<i>a</i>", 0]);
  await turns(page, [255, 0, 0]);

  await write(page, "dps.ClearColor(0, 0, 1)");
  await page.goto("about:blank");
  await page.goto(url);
  await turns(page, [0, 0, 255]);
  await page.getByRole("link", { name: "rain" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await page.goBack();
  await turns(page, [0, 0, 255]);
  assert.deepEqual(page.faults, []);
  await page.close();
});

test("an endless script leaves the page responsive, and the next edit recovers", async () => {
  const page = await playground();
  await write(page, "while true do end");
  await page.waitForTimeout(1500);
  assert.equal(await page.getByRole("alert").count(), 0, "it should still be running");
  await write(page, "dps.ClearColor(1, 1, 0)");
  await turns(page, [255, 255, 0]);
  await page.close();
});

test("a link holds the script and its parameters, and a damaged one says so", async () => {
  const page = await playground();
  await write(page, "-- größer\ndps.ClearColor(dps.Param('<b>red', 0.0, { min = 0, max = 1 }), 1, 1)");
  await turns(page, [0, 255, 255]);
  await page.locator("label", { hasText: "<b>red" }).getByRole("slider").fill("1");
  await turns(page, [255, 255, 255]);
  await page.getByRole("button", { name: "Share" }).click();
  const { hash } = new URL(await page.locator("#link:visible").inputValue());
  await page.close();

  const other = await playground(hash);
  await turns(other, [255, 255, 255]);
  assert.match(await other.locator(".cm-content").textContent(), /größer/);
  await other.goto(url + hash.slice(0, 30));
  await other.locator("#log", { hasText: "cut short" }).waitFor();
  await other.close();
});

test("a drag orbits, and a phone's width needs no sideways scrolling", async () => {
  const page = await playground(undefined, { viewport: { width: 360, height: 740 } });
  await write(page, `local ps = dps.GenParticleSystem() dps.Texture(dps.SQUARE) dps.Sizef(1) dps.Lifetimef(1e6) dps.Position3f(0, 0, 5)
    dps.ClearColor(0, 0, 1) dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() dps.Play(ps)`);
  await page.evaluate(() => scrollTo(0, 0));
  await turns(page, [255, 255, 255]);
  await page.locator("dps-effect").hover();
  await page.mouse.down();
  await page.mouse.move(280, 220, { steps: 3 });
  await page.mouse.up();
  await turns(page, [0, 0, 255]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.close();
});
