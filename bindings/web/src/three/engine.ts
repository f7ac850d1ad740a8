// The WebAssembly module, which runs on the page's own thread.

import start, { type Module } from "dps-three";
import { readFile } from "./files.js";
import type { Reply, Requests, Span } from "./protocol.js";

let starting: Promise<Module> | undefined;
let module: Module | undefined;
let lastNumber = 0;

export async function startEngine(): Promise<void> {
  try {
    module = await (starting ??= start({ readFile }));
  } catch (error) {
    starting = undefined;
    throw error;
  }
}

export const isStarted = (): boolean => module !== undefined;

/** For an effect, an instance or a collider. */
export const newNumber = (): number => ++lastNumber;

function started(): Module {
  if (!module) throw new Error("No effect has been loaded yet.");
  return module;
}

/** Says nothing on the console. */
export function request<Name extends keyof Requests>(name: Name, fields: Requests[Name][0], numbers?: ArrayLike<number>): Reply<Requests[Name][1]> {
  const engine = started();
  if (numbers) {
    const address = engine._dps_numbers(numbers.length) >>> 0;
    new Float32Array(engine.HEAPU8.buffer, address, numbers.length).set(numbers);
  }
  const text = engine.stringToNewUTF8(JSON.stringify({ [name]: fields }));
  const reply = JSON.parse(engine.UTF8ToString(engine._dps_call(text))) as Reply<Requests[Name][1]>;
  engine._free(text);
  return reply;
}

/** Puts a reply's messages on the console, and throws its error. */
export function settle<Result>({ result, error, messages }: Reply<Result>): Result {
  const methods = { print: "log", warning: "warn", error: "error" } as const;
  for (const { kind, text } of messages) console[methods[kind]]("%s", text);
  if (error) throw new Error([error.message, ...error.traceback].join("\n  "));
  return result as Result;
}

export function call<Name extends keyof Requests>(name: Name, fields: Requests[Name][0], numbers?: ArrayLike<number>): Requests[Name][1] {
  return settle(request(name, fields, numbers));
}

/** They last until the next call. */
export const bytesAt = ([address, length]: Span): Uint8Array => started().HEAPU8.subarray(address, address + length);

export const copyOf = (span: Span): ArrayBuffer => bytesAt(span).slice().buffer;
