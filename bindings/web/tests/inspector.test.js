import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { native, scratch, turns } from "./browser.js";
import { enter, playground, write } from "./playground.js";

/** A playground whose window is tall enough for the editor to show all of a script. */
async function inspecting(code) {
  const page = await playground("#effect=burst", { viewport: { width: 1400, height: 2600 } });
  await write(page, `dps.ClearColor(0, 0, 1)\n${code}`);
  await turns(page, [0, 0, 255]);
  const fetched = () => page.evaluate(() => performance.getEntriesByType("resource").filter(({ name }) => /inspector|dps_editor/.test(name)).length);
  assert.equal(await fetched(), 0);
  await page.getByRole("button", { name: "Inspector" }).click();
  await page.getByRole("button", { name: "Scene" }).waitFor();
  assert.equal(await fetched(), 2);

  const text = async () => (await page.locator(".cm-line").allTextContents()).join("\n");
  /** Does something, and waits until the script is as `expected` and has run. */
  async function gives(action, expected) {
    await action;
    const holds = expected instanceof RegExp ? (own) => expected.test(own) : expected;
    for (let tries = 0; tries < 200 && !holds(await text()); tries++) await page.waitForTimeout(50);
    assert.ok(holds(await text()), `${expected}\n${await page.locator("#notice").textContent()}\n${await text()}`);
    await page.waitForTimeout(100);
    await page.locator("#inspector[aria-busy=false]").waitFor();
  }
  async function drag(locator, dx, dy) {
    const { x, y, width, height } = await locator.boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + dx, y + height / 2 + dy, { steps: 4 });
    await page.mouse.up();
  }
  const field = (label) => page.locator("#inspector").getByLabel(label, { exact: true });
  const press = (name) => page.locator("#inspector").getByRole("button", { name, exact: true }).click();
  return { page, text, gives, drag, field, press };
}

test("one edit of each kind makes a script that runs, and undo takes them all back", async () => {
  const { page, text, gives, drag, field, press } = await inspecting("");
  const start = await text();
  await gives(press("New"), /^dps.LookAt/);
  await gives(field("Add layer").selectOption("flame"), /dps.Name\(flame/);
  await gives(field("Add layer").selectOption("sparks"), /dps.Name\(sparks/);
  assert.ok((await page.locator(".cm-line.selected").allTextContents()).includes("  dps.Sizef(0.05, 0.015)"));
  await gives(press("Up"), /sparks[^]*flame/);
  await gives(press("Duplicate"), /"sparks 2"/);
  await gives(enter(field("Name"), "<b>spray</b>"), /"<b>spray<\/b>"/);
  await gives(field("<b>spray</b> is on").click(), /enabled = false/);
  await gives(press("Delete"), (own) => !own.includes("spray"));
  await press("sparks");
  await gives(field("Add force").selectOption("NewVortex"), /NewVortex/);
  await gives(field("Vortex").getByRole("button", { name: "Remove" }).click(), (own) => !own.includes("NewVortex"));
  await gives(field("Add collider").selectOption("NewPlane"), /NewPlane\(0, 0, 0, 0, 1, 0, dps.COLLIDE/);
  await gives(enter(field("Rate"), "250"), /dps.SOURCE, 250,/);
  await gives(drag(field("Spin"), 50, 0), /dps.Spinf\(0.5\)/);
  await gives(press("Reset Spin"), (own) => !own.includes("Spinf"));
  await gives(enter(field("Colour, intensity"), "2"), /dps.Color3f\(2, 2, 2\)/);
  await gives(field("Blend").selectOption("alpha"), /dps.ALPHA/);
  await gives(press("Texture, star"), /dps.Texture\(dps.STAR\)/);
  await gives(press("Add Size over life"), /SizeOverLife\({ 1, 1 }\)/);
  await gives(drag(field("Size over life, key 2"), 8, 200), /SizeOverLife\({ 1, 0 }\)/);
  await gives(drag(field("Colour over life, key 2"), -60, 0), /ColorOverLife\({ { 0, { 4, 3.4, 1.6 } }, { 0.3/);
  await gives(drag(page.getByLabel("Move along X"), 60, 25), /sparks = dps.NewDisc\([01]\.\d+, 0.3, 0, 0, 1, 0,/);
  await gives(drag(page.getByLabel("Size: outer"), -40, 0), (own) => !own.includes("0.1, dps.SOURCE, 250"));
  await gives(drag(page.getByLabel("Turn: normal"), 50, 0), /sparks = dps.NewDisc\([\d.]+, 0.3, 0, 0\.\d+, /);
  await gives(press("Add Bursts"), /bursts = { { 0.5, 50 } }/);
  await gives(drag(page.getByLabel("Burst mark"), 120, 0), /bursts = { { 1\.\d+, 50 } }/);
  await gives(drag(page.getByLabel("Stop mark"), -120, 0), /stop = [34]/);
  await gives(field("Add child").selectOption("glitter"), /dps.AddEmitter\(glitter/);
  await drag(page.locator("dps-effect"), 80, -120);
  await page.waitForTimeout(1000);
  await gives(press("Set camera"), /^dps.LookAt\(-\d/);

  const [made, file] = [await text(), join(scratch(), "made.lua")];
  writeFileSync(file, made);
  native("sim", file, "--ticks", "60");
  while (await page.getByRole("button", { name: "Undo" }).isEnabled()) await press("Undo");
  assert.equal(await text(), start);
  await gives(page.keyboard.press("Control+Shift+z"), /^dps.LookAt\(0, 3.5/);
  assert.deepEqual(page.faults, []);
  await page.close();
});

test("a click selects a particle's layer, a change keeps the moment, and a failing one is shown and undone", async () => {
  const { page, gives, field, press } = await inspecting(`local ps, os = dps.GenParticleSystem(), dps.GenObjectSet()
dps.Texture(dps.SQUARE) dps.Sizef(dps.Param("size", 3)) dps.NewObjectSet(os)
local far = dps.NewSphere(-4, 0, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.Set(far, { bursts = { { 0, 1 } } })
dps.Color3f(1, 0, 0) dps.Rotationf(0)
local near = dps.NewSphere(4, 1, 0, 0, 0, dps.SOURCE, 0, 0, 0) dps.Set(near, { bursts = { { 0, 1 } } })
dps.EndObjectSet() dps.Play(ps, nil, os)`);
  await page.getByRole("button", { name: "Pause" }).click();
  await page.evaluate(() => document.querySelector("dps-effect").step(10));
  const time = () => page.evaluate(() => document.querySelector("dps-effect").time);
  const [moment, { width, height }] = [await time(), await page.locator("dps-effect").boundingBox()];
  await page.locator("dps-effect").click({ position: { x: width / 2 + 0.4 * height, y: height / 2 } });
  await page.locator("#inspector [aria-current=true]", { hasText: "near" }).waitFor();
  await gives(enter(field("Center, 1"), "0"), /NewSphere\(0, 1, 0/);
  await turns(page, [255, 0, 0]);
  await gives(enter(field("Size"), "4"), /"size", 4\)/);
  assert.equal(await time(), moment);

  await gives(enter(field("Inner"), "5"), /0, 5, 0, dps.SOURCE/);
  await page.getByRole("alert").filter({ hasText: "effect.lua:6:" }).waitFor();
  await gives(press("Undo"), /NewSphere\(0, 1, 0, 0, 0,/);
  assert.equal(await page.getByRole("alert").count(), 0);
  await page.reload();
  await turns(page, [255, 0, 0]);
  assert.deepEqual(page.faults, []);
  await page.close();
});
