// The playground loses nothing: a document is a script with its values, at an address of its own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { turns } from "./browser.js";
import { browser, playground, url, write } from "./playground.js";

const [RED, BLUE, PURPLE, BLACK] = [[255, 0, 0], [0, 0, 255], [255, 0, 255], [0, 0, 0]];
const tunable = (name, value) => `dps.ClearColor(dps.Param('${name}', ${value}, { min = 0, max = 1 }), 0, 1)`;

async function share(page) {
  await page.getByRole("button", { name: "Share" }).click();
  return new URL(await page.locator("#link:visible").inputValue()).hash;
}

/** A page whose one parameter has been changed. */
async function tuned() {
  const page = await playground();
  await write(page, tunable("red", "0.0"));
  await page.getByRole("slider", { name: "red" }).fill("1");
  await turns(page, PURPLE);
  return page;
}

async function openDraft(page, name) {
  await page.locator("#draft-count").click();
  await page.locator("#draft-list").getByRole("link", { name, exact: true }).click();
}

test("a link's values are in the link that it is shared as, and give way to an edited default", async () => {
  const first = await tuned();
  const hash = await share(first);
  await first.close();
  const page = await playground(hash);
  await turns(page, PURPLE);
  assert.equal(await share(page), hash);
  await write(page, tunable("red", "0.2"));
  assert.equal(await page.locator("#link").isVisible(), false);
  await turns(page, [51, 0, 255]);

  await page.getByRole("link", { name: "rain" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await openDraft(page, "a shared script");
  await turns(page, [51, 0, 255]);
  await page.close();
});

test("what is typed at the plain address comes back, whatever is opened meanwhile", async () => {
  const context = await browser.newContext();
  const page = await playground("", { context });
  await write(page, "dps.ClearColor(1, 0, 0)");
  await page.getByRole("link", { name: "rain" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await page.goBack();
  await turns(page, RED);
  const other = await playground("#effect=snow", { context });
  await other.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await other.close();
  await page.reload();
  await turns(page, RED);
  await context.close();
});

test("two tabs that edit one effect keep both texts", async () => {
  const context = await browser.newContext();
  const first = await playground(undefined, { context });
  await write(first, "dps.ClearColor(1, 0, 0)");
  const second = await playground(undefined, { context });
  await write(second, "dps.ClearColor(0, 0, 1)");
  await first.locator("#notice", { hasText: "another tab" }).waitFor();
  await first.close();
  await second.reload();
  await turns(second, BLUE);
  await openDraft(second, "a copy of burst");
  await turns(second, RED);
  await context.close();
});

test("values outlast a refresh and a visit elsewhere, until they are reset", async () => {
  const page = await tuned();
  await page.reload();
  await turns(page, PURPLE);
  await page.getByRole("link", { name: "rain" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await page.goBack();
  await turns(page, PURPLE);
  await page.getByRole("button", { name: "Reset values" }).click();
  await turns(page, BLUE);
  await page.getByRole("button", { name: "Revert" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await page.getByRole("button", { name: "Undo" }).click();
  await turns(page, BLUE);
  await page.close();
});

test("a renamed parameter leaves no trace, and a new default wins over a control", async () => {
  const page = await tuned();
  await write(page, tunable("rouge", "0.0"));
  await page.getByRole("slider", { name: "rouge" }).waitFor();
  assert.equal(await page.locator("#log").textContent(), "");
  assert.doesNotMatch(await share(page), /set=/);
  await write(page, tunable("red", "0.0"));
  await turns(page, PURPLE);
  await write(page, tunable("red", "0.4"));
  await turns(page, [102, 0, 255]);
  await page.close();
});

test("a failed download can be tried again, and nothing of the last effect stays", async () => {
  const page = await tuned();
  for (const status of [503, 200]) {
    await page.route("**/rain.lua", (route) => route.fulfill({ status, contentType: "text/html", body: "<h1>Sorry</h1>" }));
    await page.getByRole(status === 503 ? "link" : "button", { name: status === 503 ? "rain" : "Try again" }).click();
    await page.locator("#notice", { hasText: status === 503 ? "503" : "web page" }).waitFor();
    await page.unroute("**/rain.lua");
  }
  await turns(page, BLACK);
  assert.deepEqual([await page.locator(".cm-content").textContent(), await page.locator(".param").count()], ["", 0]);
  await page.getByRole("button", { name: "Try again" }).click();
  await page.locator(".cm-content").filter({ hasText: "GenParticleSystem" }).waitFor();
  await page.close();
});

test("drafts of version 1 open, and a broken one shows its error and nothing else", async () => {
  const page = await tuned();
  const code = new URLSearchParams((await share(page)).slice(1)).get("code");
  await page.evaluate((code) => {
    localStorage.setItem("dps draft snow", "dps.ClearColor(");
    localStorage.setItem(`dps draft ${code}`, "dps.ClearColor(1, 0, 0)");
  }, code);
  await page.getByRole("link", { name: "snow" }).click();
  await page.getByRole("alert").filter({ hasText: "effect.lua:1" }).waitFor();
  await turns(page, BLACK);
  assert.equal(await page.locator(".param").count(), 0);
  await page.goto(`${url}#code=${code}&set=red%3D1`);
  await turns(page, RED);
  await page.close();
});
