// The inspector, which edits the script's text for the mouse. It is fetched only when it is opened.

import type { DpsEffect } from "../../src/index.js";
import type { Revision } from "../../src/protocol.js";
import { byId, make } from "../dom.js";
import type { Thumbnails } from "./controls.js";
import { Layer, Refusal } from "./layer.js";
import type { Actions, Edit, Inspection, Overlay, Place, State, View } from "./model.js";
import { button, shape } from "./parts.js";
import { groups, layers } from "./sheet.js";
import { drawHandles, drawTrack } from "./stage.js";

/** What the playground does for the inspector. */
export interface Host {
  effect: DpsEffect;
  /** Shows and keeps a new text, in which these parameters have new defaults. */
  write(text: string, params: string[]): void;
  /** That text has run. */
  ran(): void;
  highlight(lines: number[], shown: number | null): void;
  notify(text?: string): void;
}

interface Camera {
  matrix: number[];
  eye: number[];
  target: number[];
}

/** How often the camera is asked for, in milliseconds. */
const LOOK_EVERY = 100;
/** The pixels that the pointer may move in a click. */
const CLICK_SLACK = 3;

function pictureOf(pixels: number[]): string {
  const side = Math.sqrt(pixels.length / 4);
  const canvas = make("canvas", { width: side, height: side });
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels), side), 0, 0);
  return canvas.toDataURL();
}

export class Inspector implements Actions {
  readonly #host: Host;
  readonly #layer: Layer;
  readonly #thumbnails: Thumbnails;
  readonly #root = byId("inspector");
  readonly #body = make("div");
  readonly #handles = shape("svg", { id: "handles" });
  readonly #track = make("div", { id: "track" });
  readonly #undo = button("Undo", () => this.#change("Undo"));
  readonly #redo = button("Redo", () => this.#change("Redo"));
  /** There is none until a document has been taken. */
  #text: string | undefined;
  #inspection: Inspection | undefined;
  #camera: Camera | undefined;
  /** The text that waits for the last one's run to end, so that a drag does not pile them up. */
  #next: Revision | undefined;
  #isRunning = false;
  #isHeld = false;
  /** A field or a colour picker has input that is not finished. */
  #isTyping = false;
  /** The last run has taken assets from the one before, so a whole one must follow. */
  #isSketch = false;
  /** What is shown is older than the text, since a control is in use. */
  #isBehind = false;

  private constructor(host: Host, layer: Layer, thumbnails: Thumbnails) {
    this.#host = host;
    this.#layer = layer;
    this.#thumbnails = thumbnails;
    const blank = button("New", () => this.#change({ Replace: layer.ask<string>("Blank") }), { title: "Starts from an empty effect. Undo brings this one back." });
    const camera = button("Set camera", () => this.#camera && this.edit({ Camera: [this.#camera.eye, this.#camera.target] }), { title: "Gives the script this view" });
    this.#root.append(make("div", { className: "fields" }, blank, this.#undo, this.#redo, camera), this.#body);
    host.effect.after(this.#handles, this.#track);
    this.#listen();
    setInterval(() => this.isOpen && void this.#look(), LOOK_EVERY);
  }

  static async start(host: Host): Promise<Inspector> {
    const layer = await Layer.start();
    const known = (await host.effect.inquire({ catalog: {} })) as { catalog: string; thumbnails: Record<string, number[]> } | undefined;
    if (!known) throw new Error("no effect is playing");
    layer.ask({ Catalog: known.catalog });
    return new Inspector(host, layer, Object.fromEntries(Object.entries(known.thumbnails).map(([name, pixels]) => [name, pictureOf(pixels)])));
  }

  get isOpen(): boolean {
    return !this.#root.hidden;
  }

  set isOpen(isOpen: boolean) {
    this.#root.hidden = !isOpen;
    document.body.classList.toggle("inspecting", isOpen);
    if (!isOpen) this.#host.highlight([], null);
  }

  /** Lets go of a document, and of its history. */
  close(): void {
    this.#text = this.#next = this.#inspection = undefined;
    [this.#body, this.#handles, this.#track].forEach((part) => part.replaceChildren());
    this.wait();
  }

  /** The text is being typed, so no edit may be made until that has been taken. */
  wait(): void {
    [this.#root, this.#handles, this.#track].forEach((part) => part.setAttribute("inert", ""));
  }

  /** A text that the playground has run. */
  take(text: string): void {
    if (!this.isOpen) return;
    this.#attempt(() => {
      if (this.#text === undefined) this.#layer.ask({ Open: text });
      this.#show(this.#layer.ask<State>({ Replace: text }));
      this.#run({ code: text, sparesAssets: false, forget: [] });
    });
    [this.#root, this.#handles, this.#track].forEach((part) => part.removeAttribute("inert"));
  }

  edit(edit: Edit): void {
    this.#change({ Apply: edit });
  }

  select(thing: number): void {
    this.#layer.ask({ Select: thing });
    this.#refresh(true);
  }

  #listen(): void {
    const { effect } = this.#host;
    const release = () => {
      this.#isHeld = false;
      // After the click that this may be a part of.
      setTimeout(() => this.#settle());
    };
    addEventListener("pointerdown", () => (this.#isHeld = true), true);
    ["pointerup", "pointercancel"].forEach((type) => addEventListener(type, release));
    this.#root.addEventListener("input", () => (this.#isTyping = true));
    const finish = ({ target, type }: Event) => {
      this.#isTyping = false;
      // A list that has opened keeps the release of the button to itself.
      if (type === "change" && target instanceof HTMLSelectElement) this.#isHeld = false;
      setTimeout(() => this.#settle());
    };
    ["change", "focusout"].forEach((type) => this.#root.addEventListener(type, finish));
    let down: Place = [0, 0];
    effect.addEventListener("pointerdown", ({ clientX, clientY }) => (down = [clientX, clientY]));
    effect.addEventListener("click", ({ clientX, clientY }) => {
      const box = effect.getBoundingClientRect();
      const isClick = Math.hypot(clientX - down[0], clientY - down[1]) <= CLICK_SLACK;
      if (isClick && this.#inspection && this.isOpen) void this.#pick((clientX - box.left) / box.width, (clientY - box.top) / box.height);
    });
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.matches("input[type=text], input[type=number], .cm-content");
      if (!this.isOpen || isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      this.#change(event.shiftKey ? "Redo" : "Undo");
    });
  }

  async #pick(x: number, y: number): Promise<void> {
    const handle = await this.#host.effect.inquire({ pick: { x, y } });
    if (typeof handle !== "number") return;
    this.#layer.ask({ SelectHandle: handle });
    this.#refresh(true);
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#host.notify(error.message);
      this.#isBehind = true;
    }
  }

  #show({ text, canUndo, canRedo }: State): void {
    this.#text = text;
    this.#undo.disabled = !canUndo;
    this.#redo.disabled = !canRedo;
  }

  #change(request: object | string): void {
    this.#attempt(() => {
      const state = this.#layer.ask<State>(request);
      if (state.text === this.#text) return;
      this.#show(state);
      const { params, spares_assets: sparesAssets } = state.outcome;
      this.#host.write(state.text, params);
      this.#run({ code: state.text, sparesAssets, forget: params });
      if (this.#isHeld) this.#refresh(false);
    });
  }

  /** A gesture is over. */
  #settle(): void {
    if (this.#isHeld || this.#text === undefined) return;
    this.#layer.ask("EndGesture");
    if (this.#isSketch && !this.#isRunning) this.#run({ code: this.#text, sparesAssets: false, forget: [] });
    if (this.#isBehind) this.#refresh(false);
  }

  #run({ code, sparesAssets, forget }: Revision): void {
    const waiting = this.#next ?? { sparesAssets, forget: [] };
    this.#next = { code, sparesAssets: sparesAssets && waiting.sparesAssets, forget: [...waiting.forget, ...forget] };
    if (!this.#isRunning) void this.#runAll();
  }

  async #runAll(): Promise<void> {
    this.#isRunning = true;
    this.#root.ariaBusy = "true";
    while (this.#next) {
      const revision = this.#next;
      this.#next = undefined;
      const trace = await this.#host.effect.revise(revision);
      this.#isSketch = revision.sparesAssets;
      if (!trace || this.#text === undefined) continue;
      this.#layer.ask({ Ran: { text: revision.code, trace } });
      this.#host.ran();
      this.#refresh(false);
    }
    this.#isRunning = false;
    this.#root.ariaBusy = "false";
    if (this.#isSketch) this.#settle();
  }

  /** `isNewSelection` also scrolls the script to its lines. */
  #refresh(isNewSelection: boolean): void {
    if (!this.isOpen) return;
    try {
      this.#inspection = this.#layer.ask<Inspection>("Inspect");
    } catch (error) {
      return this.#body.replaceChildren(make("p", {}, (error as Error).message));
    }
    const inspection = this.#inspection;
    this.#host.highlight(inspection.sheet.lines, isNewSelection ? inspection.sheet.line : null);
    drawTrack(this.#track, inspection.marks, inspection.sheet.entry.thing, this);
    this.#drawHandles();
    this.#isBehind = !isNewSelection && (this.#isHeld || this.#isTyping);
    if (this.#isBehind) return;
    const controls = () => [...this.#body.querySelectorAll<HTMLElement>("input, select, button")];
    const place = controls().indexOf(document.activeElement as HTMLElement);
    this.#body.replaceChildren(...layers(inspection, this), ...groups(inspection, this.#thumbnails, this));
    controls()[place]?.focus({ preventScroll: true });
  }

  async #look(): Promise<void> {
    if (this.#isRunning) return;
    const camera = (await this.#host.effect.inquire({ view: {} })) as Camera | undefined;
    if (JSON.stringify(camera) === JSON.stringify(this.#camera)) return;
    this.#camera = camera;
    this.#drawHandles();
  }

  #drawHandles(): void {
    if (!this.#camera || !this.#inspection) return;
    const { clientWidth, clientHeight, offsetLeft, offsetTop } = this.#host.effect;
    Object.assign(this.#handles.style, { left: `${offsetLeft}px`, top: `${offsetTop}px`, width: `${clientWidth}px`, height: `${clientHeight}px` });
    const view: View = { matrix: this.#camera.matrix, size: [clientWidth, clientHeight] };
    const { thing } = this.#inspection.sheet.entry;
    this.#attempt(() => drawHandles(this.#handles, this.#layer.ask<Overlay>({ Overlay: view }), thing, view, this));
  }
}
