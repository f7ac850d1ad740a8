// The editing layer, which runs on the page itself, as it answers within a frame.

import start, { type Module } from "dps-editor";

/** Why a request was not carried out, as a sentence for the user. */
export class Refusal extends Error {}

export class Layer {
  readonly #module: Module;

  private constructor(module: Module) {
    this.#module = module;
  }

  static async start(): Promise<Layer> {
    return new Layer(await start());
  }

  ask<T>(request: object | string): T {
    const module = this.#module;
    const text = module.stringToNewUTF8(JSON.stringify(request, (_, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value)));
    const { answer, refusal } = JSON.parse(module.UTF8ToString(module._editor_call(text))) as { answer: T; refusal?: string };
    module._free(text);
    if (refusal !== undefined) throw new Refusal(refusal);
    return answer;
  }
}
