// A script that the engine has loaded. Effects that have the same script and parameters share one, and so are stepped together.

import type { Param, Value } from "../protocol.js";
import { call, newNumber, request, settle, startEngine } from "./engine.js";
import { fetchScript, forgetScript, withFiles } from "./files.js";

export interface Origin {
  /** An address, or the name of a bundled effect. */
  source: string;
  isBundled: boolean;
  name?: string;
  params: [string, Value][];
}

const programs = new Map<string, Promise<Program>>();

export class Program {
  #users = 0;

  private constructor(
    private readonly key: string,
    private readonly file: string,
    readonly number: number,
    readonly params: readonly Param[],
  ) {}

  static async #load(key: string, { source, isBundled, name, params }: Origin): Promise<Program> {
    const [file] = await Promise.all([isBundled ? source : fetchScript(source, name), startEngine()]);
    const effect = newNumber();
    try {
      const reply = await withFiles(() => request("load", { effect, file, isBundled, params }), () => call("unload", { effect }));
      return new Program(key, file, effect, settle(reply));
    } catch (error) {
      forgetScript(file);
      throw error;
    }
  }

  /** The caller is then one of its users. */
  static async acquire(origin: Origin): Promise<Program> {
    const key = JSON.stringify(origin);
    const loading = programs.get(key) ?? Program.#load(key, origin);
    programs.set(key, loading);
    const program = await loading.catch((error: unknown) => {
      programs.delete(key);
      throw error;
    });
    // Its last user may have let go of it meanwhile.
    return programs.get(key) === loading ? program.share() : Program.acquire(origin);
  }

  share(): this {
    this.#users++;
    return this;
  }

  /** Tells whether it was the last program's last user. */
  release(): boolean {
    if (--this.#users > 0) return false;
    programs.delete(this.key);
    call("unload", { effect: this.number });
    forgetScript(this.file);
    return programs.size === 0;
  }
}
