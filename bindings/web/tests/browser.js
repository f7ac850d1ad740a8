// The browsers, the native program, and pictures to compare.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";
import { PNG } from "pngjs";
import { serve } from "../serve.js";

export const project = join(import.meta.dirname, "../../..");

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "dps-web-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** An empty project into which the packed package has been installed. */
export function installed() {
  const folder = scratch();
  const npm = (...line) => execFileSync("npm", [...line, "--silent", "--offline"], { cwd: folder }).toString().trim();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  npm("install", npm("pack", join(project, "bindings/web")));
  return folder;
}

export function native(...line) {
  return execFileSync(process.env.DPS_RUN ?? join(project, "target/debug/dps-run"), line, { stdio: "pipe" });
}

/**
 * `DPS_BROWSER=firefox` drives the installed Firefox in place of Chromium. It has WebGL only on a display.
 * Playwright is held at 1.64, as later ones send a command that Debian's Firefox lacks.
 */
export const isFirefox = process.env.DPS_BROWSER === "firefox";

export async function launch({ hasWebGl = true } = {}) {
  const flags = hasWebGl ? [] : ["--disable-webgl", "--disable-webgl2", "--disable-gpu", "--disable-software-rasterizer"];
  const find = (name) => execFileSync("sh", ["-c", `command -v ${name}`]).toString().trim();
  const browser = isFirefox
    ? await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? find("firefox-esr"), headless: false, firefoxUserPrefs: { "webgl.force-enabled": hasWebGl, "webgl.disabled": !hasWebGl } })
    : await chromium.launch({ executablePath: process.env.CHROMIUM ?? find("chromium"), args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...flags] });
  after(() => browser.close());
  return browser;
}

export async function host(folder = join(import.meta.dirname, "../site")) {
  const { url, close } = await serve(folder, 0);
  after(close);
  return url;
}

/** `page.faults` gathers exceptions, WebGL's complaints, and requests to any other place. */
export async function visit(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 }, ...options });
  page.setDefaultTimeout(90_000);
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.message));
  page.on("console", (message) => /GL_INVALID|INVALID_[A-Z]+|WebGL warning.*(invalid|feedback|illegal)|panicked|Content Security/.test(message.text()) && page.faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || page.faults.push(request.url()));
  await page.goto(url);
  return page;
}

/** Waits until the middle of an element, as it is on the screen, has this colour. */
export async function turns(page, color, selector = "dps-effect") {
  let seen;
  for (const end = Date.now() + 60_000; Date.now() < end; await page.waitForTimeout(100)) {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    seen = [...PNG.sync.read(await page.screenshot({ clip: { x: x + width / 2, y: y + height / 2, width: 1, height: 1 } })).data.subarray(0, 3)];
    if (seen.every((channel, index) => Math.abs(channel - color[index]) <= 2)) return;
  }
  assert.deepEqual(seen, color);
}

/** The peak signal to noise ratio of a PNG against a file, in decibels. */
export function likeness(bytes, file) {
  const [a, b] = [bytes, readFileSync(file)].map((png) => PNG.sync.read(png).data);
  assert.equal(a.length, b.length);
  const squares = a.reduce((sum, value, index) => sum + (index % 4 === 3 ? 0 : (value - b[index]) ** 2), 0);
  return 10 * Math.log10((255 ** 2 * 0.75 * a.length) / squares);
}
