// A row of controls for each parameter. It sends their values to the effect, and marks one that is refused.

import type { DpsEffect, Param } from "../src/index.js";
import { controls } from "./controls.js";
import { make } from "./dom.js";

const MOST_ROWS = 100;

export class Panel {
  readonly #parent: HTMLElement;
  readonly #effect: DpsEffect;
  readonly #onTaken: (param: Param) => void;
  #rows = new Map<string, HTMLElement>();
  /** The values that are still to be sent. A slider moves faster than an effect is replayed. */
  readonly #pending = new Map<string, string>();
  #isSending = false;

  constructor(parent: HTMLElement, effect: DpsEffect, onTaken: (param: Param) => void) {
    this.#parent = parent;
    this.#effect = effect;
    this.#onTaken = onTaken;
    effect.addEventListener("dps-error", ({ detail }) => detail.param !== undefined && this.#mark(detail.param, detail.message));
  }

  show(params: Param[]): void {
    this.#pending.clear();
    this.#rows = new Map(params.slice(0, MOST_ROWS).map((param) => [param.name, this.#row(param)]));
    this.#parent.replaceChildren(...this.#rows.values());
  }

  #row(param: Param): HTMLElement {
    const name = make("span", { title: param.name }, param.name);
    const change = (text: string) => void this.#change(param.name, text);
    return make("div", { className: "param" }, name, ...controls(param, change), make("p", { role: "status" }));
  }

  /** With no message, takes the mark away. */
  #mark(name: string, message = ""): void {
    const row = this.#rows.get(name);
    row?.querySelector("p")?.replaceChildren(message);
    row?.querySelectorAll("input, select").forEach((control) => (control.ariaInvalid = message ? "true" : null));
  }

  async #change(name: string, text: string): Promise<void> {
    this.#pending.set(name, text);
    if (this.#isSending) return;
    this.#isSending = true;
    // A map's iterator also visits what is added meanwhile.
    for (const [name, text] of this.#pending) {
      this.#pending.delete(name);
      await this.#send(name, text);
    }
    this.#isSending = false;
    // One parameter's value may decide which others there are.
    const params = this.#effect.params.slice(0, MOST_ROWS);
    if (this.#rows.size > 0 && (params.length !== this.#rows.size || params.some(({ name }) => !this.#rows.has(name)))) this.show(params);
  }

  async #send(name: string, text: string): Promise<void> {
    if (!(await this.#effect.setParam(name, text))) return;
    this.#mark(name);
    const param = this.#effect.params.find((param) => param.name === name);
    if (param && this.#rows.has(name)) this.#onTaken(param);
  }
}
