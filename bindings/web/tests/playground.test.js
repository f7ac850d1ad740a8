import assert from "node:assert/strict";
import { test } from "node:test";
import { turns } from "./browser.js";
import { enter, playground, url, write } from "./playground.js";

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
  await page.getByRole("slider", { name: "<b>red" }).fill("1");
  await turns(page, [255, 255, 255]);
  await page.getByRole("button", { name: "Share" }).click();
  const { hash } = new URL(await page.locator("#link:visible").inputValue());
  await page.close();

  const other = await playground(hash);
  await turns(other, [255, 255, 255]);
  assert.match(await other.locator(".cm-content").textContent(), /größer/);
  await other.goto(url + hash.slice(0, 30));
  await other.locator("#notice", { hasText: "cut short" }).waitFor();
  await other.close();
});

test("a drag orbits, and a phone's width needs no sideways scrolling", async () => {
  const page = await playground(undefined, { viewport: { width: 360, height: 740 } });
  await write(page, `local ps = dps.GenParticleSystem() dps.Texture(dps.SQUARE) dps.Sizef(1) dps.Lifetimef(1e6) dps.Position3f(0, 0, 5)
    dps.ClearColor(0, 0, 1) dps.NewParticleSystem(ps) dps.NewParticle() dps.EndParticleSystem() dps.Play(ps)`);
  await turns(page, [255, 255, 255]);
  await page.locator("dps-effect").hover();
  await page.mouse.down();
  await page.mouse.move(280, 200, { steps: 3 });
  await page.mouse.up();
  await turns(page, [0, 0, 255]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.close();
});

test("Enter makes a new line, Tab completes, and a comment gets no offers", async () => {
  const page = await playground();
  const lines = () => page.locator(".cm-line").allTextContents();
  await write(page, "-- first\n");
  await page.keyboard.type("local k = dps.kernel");
  await page.locator(".cm-tooltip-autocomplete").waitFor();
  await page.keyboard.press("Enter");
  await page.keyboard.type("-- see dps.");
  await page.waitForTimeout(500);
  assert.equal(await page.locator(".cm-tooltip-autocomplete").count(), 0);
  await page.keyboard.press("Enter");
  await page.keyboard.type("dps.NewTurb");
  await page.locator(".cm-tooltip-autocomplete").waitFor();
  await page.keyboard.press("Tab");
  assert.deepEqual(await lines(), ["-- first", "local k = dps.kernel", "-- see dps.", "dps.NewTurbulence"]);
  await page.close();
});

test("a change while it is paused or playing keeps the moment", async () => {
  const page = await playground("#effect=explosion");
  const state = () => page.locator("dps-effect").evaluate(({ time, particleCount }) => ({ time, particleCount }));
  const sparks = page.getByRole("spinbutton", { name: "sparks" });
  await sparks.waitFor();
  await page.getByRole("button", { name: "Pause" }).click();
  await page.locator("dps-effect").evaluate((effect) => effect.restart().then(() => effect.step(30)));
  const before = await state();
  await enter(sparks, String(Number(await sparks.inputValue()) + 200));
  await page.waitForFunction((count) => document.querySelector("dps-effect").particleCount > count + 100, before.particleCount);
  assert.equal((await state()).time, 0.5);

  await write(page, "dps.ClearColor(dps.Param('red', 0.0, { min = 0, max = 1 }), 0, 1)");
  await turns(page, [0, 0, 255]);
  assert.equal((await state()).time, 0.5);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByRole("slider", { name: "red" }).fill("1");
  await turns(page, [255, 0, 255]);
  assert.ok((await state()).time >= 0.5);
  await page.close();
});

test("a value that is refused marks its control, and the effect goes on", async () => {
  const page = await playground("#effect=logo");
  const refuses = async (control, bad, good) => {
    await enter(control, bad);
    await control.and(page.locator("[aria-invalid]")).waitFor();
    const time = await page.locator("dps-effect").evaluate((effect) => effect.time);
    await page.waitForFunction((time) => document.querySelector("dps-effect").time !== time, time);
    assert.equal(await page.getByRole("alert").count(), 0);
    await enter(control, good);
    await page.locator("[aria-invalid]").first().waitFor({ state: "detached" });
  };
  await refuses(page.locator("#params [type=text]"), "", "hi");
  await write(page, "for _ = 1, #('x'):rep(dps.Param('count', 10, { max = 2000 })) do end");
  await page.locator("#params [type=text]").waitFor({ state: "detached" });
  await refuses(page.getByRole("spinbutton", { name: "count" }), "1500.5", "1500");
  await refuses(page.getByRole("spinbutton", { name: "count" }), "3000", "3");
  await page.close();
});

test("small screens have usable controls, and the caret is never behind the picture", async () => {
  for (const [width, height] of [[844, 390], [320, 568], [390, 844]]) {
    const page = await playground("#effect=explosion", { viewport: { width, height } });
    await page.getByRole("slider").first().waitFor();
    assert.ok((await page.locator("#work").boundingBox()).height >= 150, `${width} wide`);
    assert.ok((await page.getByRole("slider").first().boundingBox()).width >= 70);
    const isCrushed = (button) => button.scrollWidth > button.clientWidth || button.getBoundingClientRect().right > innerWidth;
    for (const button of await page.getByRole("button").all()) assert.equal(await button.evaluate(isCrushed), false);
    await page.locator(".cm-content").focus();
    await page.keyboard.press("Control+End");
    for (let line = 0; line < 12; line++) await page.keyboard.press("ArrowUp");
    await page.waitForFunction(() => {
      const { x, y, height } = document.querySelector(".cm-cursor").getBoundingClientRect();
      return document.elementFromPoint(x + 2, y + height / 2)?.closest("#editor");
    });
    await page.close();
  }
});

test("the tab has a title, each control a name, and the wheel scrolls the gallery", async () => {
  const page = await playground("#effect=aura");
  await page.locator(".param").first().waitFor();
  assert.equal(await page.title(), "aura · dps playground");
  assert.equal(await page.locator(".param :is(input, select):not([aria-label])").count(), 0);
  assert.match(await page.locator("#hint").textContent(), /Drag.*keys/);
  await page.locator("#gallery").hover();
  await page.mouse.wheel(0, 300);
  await page.waitForFunction(() => document.querySelector("#gallery").scrollLeft > 100);
  await page.close();
});
