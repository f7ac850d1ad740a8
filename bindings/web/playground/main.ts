// The playground. A document is a script with its values. The page's address says which is open, and every change is kept.

import "../src/index.js";
import type { DpsEffect, Message, Param } from "../src/index.js";
import { type Address, FIRST, format, nameOf, parse } from "./address.js";
import { Doc } from "./doc.js";
import { byId, make } from "./dom.js";
import { Editor } from "./editor.js";
import type { Host, Inspector } from "./inspector/index.js";
import { fillGallery, listDrafts, markInGallery } from "./lists.js";
import { Panel } from "./panel.js";
import { encode } from "./share.js";
import * as shelf from "./shelf.js";
import * as values from "./values.js";

/** From the last key to the reload, in milliseconds. */
const PAUSE = 300;
const LOG_LINES = 200;

const effect = document.querySelector("dps-effect") as DpsEffect;
const link = byId<HTMLInputElement>("link");
const editor = new Editor(byId("editor"), edited);
const panel = new Panel(byId("params"), effect, tuned);

/** There is none while one is being opened, or if that has failed. */
let doc: Doc | undefined;
/** It is fetched when it is first opened. */
let inspector: Inspector | undefined;
let dormant = new Set<string>();
let timer: number | undefined;
/** They count the opens and the runs that were begun. One that a later one has overtaken gives up. */
let opens = 0;
let runs = 0;

function log({ kind, text }: Message): void {
  byId("log").append(make("div", { className: kind }, text));
  if (byId("log").childElementCount > LOG_LINES) byId("log").firstElementChild?.remove();
}

/** With no text, takes the notice away. */
function notify(text = "", action?: { label: string; run: () => void }): void {
  const buttons = action ? [make("button", { onclick: action.run }, action.label)] : [];
  byId("notice").replaceChildren(...(text ? [make("span", {}, text), ...buttons] : []));
}

function showAddress(address: Address, title: string): void {
  history.replaceState(null, "", format(address));
  byId("title").textContent = title;
  document.title = `${title} · dps playground`;
  markInGallery(address);
}

function showState(): void {
  link.hidden = true;
  byId<HTMLButtonElement>("revert").disabled = !doc?.canRevert;
  byId<HTMLButtonElement>("share").disabled = !doc;
  byId("reset").hidden = !doc?.settings.size;
  listDrafts(discard);
  if (shelf.hasUnsaved()) notify("This browser will not keep your changes. Use Share to keep them.");
}

function discard(address: Address): void {
  shelf.discard(address);
  if (!doc || format(address) !== format(doc.address)) return showState();
  if (address.kind === "draft") history.replaceState(null, "", format(FIRST));
  void open();
}

/** A paused effect comes back at the same moment. */
async function run(time = effect.paused ? effect.time : 0): Promise<void> {
  clearTimeout(timer);
  const running = doc;
  const turn = ++runs;
  if (!running) return;
  byId("log").replaceChildren();
  const sent = values.texts(running.settings, dormant);
  const isLoaded = await effect.load({ code: running.text, base: "scripts/", params: Object.fromEntries(sent), time });
  if (!isLoaded || turn !== runs || running !== doc) return;

  const current = values.current(running.settings, effect.params);
  if (current.size !== running.settings.size) running.settings = current;
  const wasDormant = dormant;
  dormant = values.dormant(current, effect.params);
  const hasWoken = [...wasDormant].some((name) => current.has(name) && !dormant.has(name));
  if (hasWoken || sent.some(([name]) => dormant.has(name) || !current.has(name))) return run(time);
  editor.mark();
  panel.show(effect.params);
  inspector?.take(running.text);
}

function edited(): void {
  if (!doc || doc.text === editor.text) return;
  notify();
  inspector?.wait();
  doc.text = editor.text;
  doc.settings = values.stamped(doc.settings, effect.params);
  clearTimeout(timer);
  timer = setTimeout(() => void run(), PAUSE);
}

function tuned({ name, text, defaultText }: Param): void {
  dormant.delete(name);
  doc?.set(name, text === defaultText ? undefined : { text, over: defaultText });
}

async function open(): Promise<void> {
  const address = parse(location.hash) ?? shelf.last() ?? FIRST;
  const turn = ++opens;
  doc = undefined;
  dormant = new Set();
  showAddress(address, nameOf(address));
  notify();
  showState();
  editor.close();
  inspector?.close();
  panel.show([]);
  byId("log").replaceChildren();
  byId<HTMLDetailsElement>("drafts").open = false;
  // Or else the last document's picture would stay, if this one fails.
  const cleared = effect.load({ code: "", params: {} });
  void effect.resetCamera();
  const retry = { label: "Try again", run: () => void open() };
  const opened = await Doc.open(address).catch((error: Error) => error);
  if (turn !== opens) return;
  if (opened instanceof Error) return notify(opened.message, retry);

  doc = opened;
  opened.onChange = showState;
  opened.onCopy = () => {
    showAddress(opened.address, opened.title);
    notify("This was also changed in another tab, so yours is now a copy. Both are under Drafts.");
  };
  shelf.setLast(address);
  showAddress(address, opened.title);
  notify(opened.problem, retry);
  showState();
  editor.open(opened.text);
  await cleared;
  if (turn === opens) await run(0);
}

/** Shows a document whose text and values have both been replaced. */
function replaced(): void {
  editor.text = doc?.text ?? "";
  void run();
}

function revert(): void {
  const undo = doc?.revert();
  replaced();
  const restore = () => {
    notify();
    undo?.();
    replaced();
  };
  notify("The script and its values are as they came.", { label: "Undo", run: restore });
}

const host: Host = {
  effect,
  write(text, params) {
    if (!doc) return;
    clearTimeout(timer);
    notify();
    params.forEach((name) => doc?.set(name, undefined));
    doc.text = text;
    editor.text = text;
  },
  ran() {
    editor.mark();
    panel.show(effect.params);
  },
  highlight: (lines, shown) => editor.highlight(lines, shown),
  notify,
};

async function toggleInspector(): Promise<void> {
  const button = byId<HTMLButtonElement>("inspect");
  button.disabled = true;
  try {
    const code = (await import(new URL("inspector.js", import.meta.url).href)) as typeof import("./inspector/index.js");
    inspector ??= await code.Inspector.start(host);
    inspector.isOpen = !inspector.isOpen;
    button.ariaPressed = String(inspector.isOpen);
    if (doc) inspector.take(doc.text);
  } catch (error) {
    notify(`The inspector cannot be loaded: ${(error as Error).message}`);
  }
  button.disabled = false;
}

async function share(): Promise<void> {
  if (!doc) return;
  const set = new URLSearchParams(values.texts(doc.settings, dormant)).toString();
  link.value = new URL(format({ kind: "code", id: await encode(doc.text), set }), location.href).href;
  link.hidden = false;
  link.select();
  const isCopied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
  log({ kind: "print", text: isCopied ? "The link has been copied." : "Copy the link from the top of the page." });
}

effect.addEventListener("dps-message", ({ detail }) => log(detail));
effect.addEventListener("dps-error", ({ detail: { message, traceback, param } }) => {
  const [, line] = /^effect\.lua:(\d+)/m.exec([message, ...traceback].join("\n")) ?? [];
  if (line && param === undefined) editor.mark(Number(line), message);
});

byId("pause").onclick = () => {
  effect.paused = !effect.paused;
  byId("pause").textContent = effect.paused ? "Play" : "Pause";
};
byId("restart").onclick = () => void run(0);
byId("camera").onclick = () => void effect.resetCamera();
byId("share").onclick = () => void share();
byId("inspect").onclick = () => void toggleInspector();
byId("revert").onclick = revert;
byId("reset").onclick = () => {
  if (doc) doc.settings = new Map();
  void run(effect.time);
};
setInterval(() => (byId("status").textContent = `${effect.time.toFixed(1)} s · ${effect.particleCount.toLocaleString("en")} particles`), 250);
addEventListener("hashchange", () => void open());
addEventListener("storage", () => {
  doc?.guard();
  listDrafts(discard);
});
addEventListener("beforeunload", (event) => shelf.hasUnsaved() && event.preventDefault());
fillGallery();
void open();
