// A draft, and the text that it is stored as.

import { type Address, format, parse } from "./address.js";

/** What a parameter was set to. */
export interface Setting {
  text: string;
  /** The script's default at that time. Once the script has another, the script wins. */
  over?: string;
}

export type Settings = ReadonlyMap<string, Setting>;

/** What has been changed in a document. What is left out is as it came. */
export interface Draft {
  /** Where it came from. Only a copy's differs from its own address. */
  origin: Address;
  text?: string;
  settings?: Settings;
  /** When it was last changed, in milliseconds since 1970, and in which tab. */
  time?: number;
  tab?: string;
  /** It could not be read, and `text` is what was stored. */
  isDamaged?: boolean;
}

const VERSION = 2;

export function serialize({ origin, text, settings, time, tab }: Draft): string {
  const values = settings && [...settings].map(([name, { text, over }]) => ({ name, text, over }));
  return JSON.stringify({ version: VERSION, origin: format(origin), text, values, time, tab });
}

function string(value: unknown): string {
  if (typeof value !== "string") throw new TypeError();
  return value;
}

function optionalString(value: unknown): string | undefined {
  return value === undefined ? undefined : string(value);
}

export function deserialize(stored: string, address: Address): Draft {
  try {
    const { version, origin, text, values, time, tab } = JSON.parse(stored) as Record<string, unknown>;
    if (version !== VERSION) throw new TypeError();
    const settings = (values as Record<string, unknown>[] | undefined)?.map(
      ({ name, text, over }): [string, Setting] => [string(name), { text: string(text), over: optionalString(over) }],
    );
    return {
      origin: parse(string(origin)) ?? address,
      text: optionalString(text),
      settings: settings && new Map(settings),
      time: typeof time === "number" ? time : undefined,
      tab: optionalString(tab),
    };
  } catch {
    return { origin: address, text: stored, isDamaged: true };
  }
}
