// The playground. The address says which script is open, and each script has a draft of its own in the browser's storage.

import "../src/index.js";
import type { DpsEffect, Message } from "../src/index.js";
import { Editor } from "./editor.js";
import { row } from "./params.js";
import { decode, encode } from "./share.js";

/** From build.js. */
declare const EFFECTS: string[];

/** From the last key to the reload, in milliseconds. */
const PAUSE = 300;
const LOG_LINES = 200;

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const effect = document.querySelector("dps-effect") as DpsEffect;
const [link, revert] = [byId("link") as HTMLInputElement, byId("revert") as HTMLButtonElement];
const editor = new Editor(byId("editor"), edited);
let opened = { key: "", original: "" };
let timer: number | undefined;

function log({ kind, text }: Message): void {
  byId("log").append(Object.assign(document.createElement("div"), { className: kind, textContent: text }));
  if (byId("log").childElementCount > LOG_LINES) byId("log").firstElementChild?.remove();
}

/** Storage may be full, or turned off. */
function withStorage<T>(work: (storage: Storage) => T): T | undefined {
  try {
    return work(localStorage);
  } catch {
    log({ kind: "warning", text: "This browser will not keep what you type. Use Share to keep it." });
  }
}

function run(): Promise<boolean> {
  clearTimeout(timer);
  byId("log").replaceChildren();
  return effect.load({ code: editor.text, base: "scripts/" });
}

function edited(): void {
  [revert.disabled, link.hidden] = [editor.text === opened.original, true];
  withStorage((storage) => (revert.disabled ? storage.removeItem(opened.key) : storage.setItem(opened.key, editor.text)));
  clearTimeout(timer);
  timer = setTimeout(() => void run(), PAUSE);
}

async function open(): Promise<void> {
  const hash = location.hash || (withStorage((storage) => storage.getItem("dps last")) ?? "");
  const [asked, address] = [new URLSearchParams(hash.slice(1)), location.hash];
  const [code, name] = [asked.get("code"), EFFECTS.find((name) => name === asked.get("effect")) ?? "fireworks"];
  let original = "", problem;
  try {
    original = code === null ? await (await fetch(`scripts/${name}.lua`)).text() : await decode(code);
  } catch (error) {
    problem = (error as Error).message;
  }
  if (address !== location.hash) return;
  opened = { key: `dps draft ${code ?? name}`, original };
  if (!problem) withStorage((storage) => storage.setItem("dps last", hash));
  editor.open(withStorage((storage) => storage.getItem(opened.key)) ?? original);
  [revert.disabled, link.hidden, byId("title").textContent] = [editor.text === original, true, code === null ? name : "a shared script"];
  for (const entry of byId("gallery").children) entry.ariaCurrent = code === null && entry.textContent === name ? "page" : null;
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  effect.forgetParams();
  void effect.resetCamera();
  const isLoaded = await run();
  if (problem) log({ kind: "error", text: problem });
  if (!isLoaded || !asked.has("set")) return;
  for (const [name, value] of new URLSearchParams(asked.get("set") ?? "")) await effect.setParam(name, value);
  showParams();
}

/** The values that differ from the script's, for a link. */
const changed = new Map<string, string>();
/** Those that are still to be sent. A slider moves faster than an effect restarts. */
const pending = new Map<string, string>();

async function change(name: string, text: string): Promise<void> {
  const isSending = pending.size > 0;
  pending.set(name, text);
  if (isSending) return;
  while (pending.size > 0) {
    for (const [name, text] of pending) {
      if (await effect.setParam(name, text)) changed.set(name, text);
      if (pending.get(name) === text) pending.delete(name);
    }
  }
}

function showParams(): void {
  byId("params").replaceChildren(...effect.params.slice(0, 100).map((param) => row(param, (text) => void change(param.name, text))));
}

async function share(): Promise<void> {
  const asked = new URLSearchParams({ code: await encode(editor.text) });
  if (changed.size > 0) asked.set("set", new URLSearchParams([...changed]).toString());
  [link.value, link.hidden] = [new URL(`#${asked}`, location.href).href, false];
  link.select();
  const isCopied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
  log({ kind: "print", text: isCopied ? "The link has been copied." : "Copy the link from the top of the page." });
}

effect.addEventListener("dps-load", () => {
  editor.mark();
  showParams();
});
effect.addEventListener("dps-message", ({ detail }) => log(detail));
effect.addEventListener("dps-error", ({ detail: { message, traceback } }) => {
  const [, line] = /^effect\.lua:(\d+)/m.exec([message, ...traceback].join("\n")) ?? [];
  if (line) editor.mark(Number(line), message);
});

byId("gallery").append(...EFFECTS.map((name, index) => {
  const entry = Object.assign(document.createElement("a"), { href: `#effect=${name}`, textContent: name });
  entry.style.setProperty("--index", String(index));
  return entry;
}));
byId("pause").onclick = () => {
  effect.paused = !effect.paused;
  byId("pause").textContent = effect.paused ? "Play" : "Pause";
};
byId("restart").onclick = () => void effect.restart();
byId("camera").onclick = () => void effect.resetCamera();
byId("share").onclick = () => void share();
revert.onclick = () => (editor.text = opened.original);
setInterval(() => (byId("status").textContent = `${effect.time.toFixed(1)} s · ${effect.particleCount.toLocaleString("en")} particles`), 250);
addEventListener("hashchange", () => {
  changed.clear();
  void open();
});
void open();
