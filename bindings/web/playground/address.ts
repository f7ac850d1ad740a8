// What follows the # in the page's address. It says which document is open.

import { download } from "../src/download.js";
import { decode } from "./share.js";

/** From build.js. */
declare const EFFECTS: string[];

export const GALLERY = EFFECTS;

export interface Address {
  /** One of the gallery; a script that a link holds; or a copy, which is only in this browser. */
  kind: "effect" | "code" | "draft";
  id: string;
  /** Values for its parameters, as a query. */
  set?: string;
}

export const FIRST: Address = { kind: "effect", id: "fireworks" };

export function parse(hash: string): Address | undefined {
  const fields = new URLSearchParams(hash.replace(/^#/, ""));
  const kind = (["code", "effect", "draft"] as const).find((kind) => fields.has(kind));
  return kind && { kind, id: fields.get(kind) ?? "", set: fields.get("set") || undefined };
}

export function format({ kind, id, set }: Address): string {
  return `#${new URLSearchParams({ [kind]: id, ...(set && { set }) })}`;
}

export function nameOf({ kind, id }: Address): string {
  return { effect: id, code: "a shared script", draft: "a draft" }[kind];
}

/** The script as it came. The error is a sentence for the user. */
export async function originalText({ kind, id }: Address): Promise<string> {
  if (kind === "code") return decode(id);
  if (kind === "draft") throw new Error("This browser has no such draft. A draft stays where it was written, and Share makes a link for others.");
  if (!GALLERY.includes(id)) throw new Error(`The gallery has no effect named "${id}".`);
  try {
    return new TextDecoder().decode((await download(`scripts/${id}.lua`)).bytes);
  } catch (cause) {
    throw new Error(`The script of ${id} could not be downloaded: ${(cause as Error).message.replace(/\.$/, "")}.`, { cause });
  }
}
