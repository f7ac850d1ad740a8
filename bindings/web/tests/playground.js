// The playground, in a browser.
import { host, launch, visit } from "./browser.js";

export const [browser, url] = [await launch(), await host()];

export async function write(page, code) {
  await page.locator(".cm-content[contenteditable=true]").focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText(code);
}

/** With real keys, as Firefox sends no change for text that is only filled in. */
export async function enter(field, text) {
  await field.press("Control+a");
  await field.press("Backspace");
  await field.pressSequentially(text);
  await field.press("Enter");
}

/** With storage of its own, unless it is opened in a `context`. */
export async function playground(hash = "#effect=burst", { context = browser, ...options } = {}) {
  const page = await visit(context, url + hash, options);
  await page.locator("#title:not(:empty)").waitFor();
  return page;
}
