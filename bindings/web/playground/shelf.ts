// The drafts in the browser's storage, each under its document's address.
//
// Version 1 kept a script's bare text under its effect's name, or under its link's code. Such a draft is read where it
// lies, and moves when it is next changed.

import { type Address, GALLERY, format, parse } from "./address.js";
import { type Draft, deserialize, serialize } from "./draft.js";

const PREFIX = "dps document ";
const VERSION_1_PREFIX = "dps draft ";
const LAST = "dps last";

/** What storage would not take, as it is full or turned off. It lasts until the page closes. */
const unsaved = new Map<string, string>();

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function get(key: string): string | undefined {
  return unsaved.get(key) ?? attempt(() => localStorage.getItem(key)) ?? undefined;
}

function remove(key: string): void {
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(key));
}

function keyOf(address: Address): string {
  return PREFIX + format(address);
}

/** Where a document's draft is, if it has one. */
function find(address: Address): { key: string; stored: string } | undefined {
  for (const key of [keyOf(address), VERSION_1_PREFIX + address.id]) {
    const stored = get(key);
    if (stored !== undefined) return { key, stored };
  }
}

/** It differs whenever the draft does. */
export function revisionOf(address: Address): string | undefined {
  return find(address)?.stored;
}

export function read(address: Address): Draft | undefined {
  const found = find(address);
  if (!found) return undefined;
  return found.key.startsWith(PREFIX) ? deserialize(found.stored, address) : { origin: address, text: found.stored };
}

export function write(address: Address, draft: Draft): void {
  const key = keyOf(address);
  const before = find(address);
  const stored = serialize(draft);
  try {
    localStorage.setItem(key, stored);
    unsaved.delete(key);
    if (before && before.key !== key) remove(before.key);
  } catch {
    unsaved.set(key, stored);
  }
}

export function discard(address: Address): void {
  const found = find(address);
  if (found) remove(found.key);
}

export function hasUnsaved(): boolean {
  return unsaved.size > 0;
}

function addressOf(key: string): Address | undefined {
  if (key.startsWith(PREFIX)) return parse(key.slice(PREFIX.length));
  if (!key.startsWith(VERSION_1_PREFIX)) return undefined;
  const id = key.slice(VERSION_1_PREFIX.length);
  return { kind: GALLERY.includes(id) ? "effect" : "code", id };
}

/** The addresses that have a draft. */
export function addresses(): Address[] {
  const keys = [...unsaved.keys(), ...(attempt(() => Object.keys(localStorage)) ?? [])];
  const found = keys.flatMap((key) => addressOf(key) ?? []);
  return [...new Map(found.map((address) => [format(address), address])).values()];
}

/** The document that was last open, in any tab. */
export function last(): Address | undefined {
  const address = parse(get(LAST) ?? "");
  return address?.kind === "draft" && !find(address) ? undefined : address;
}

export function setLast(address: Address): void {
  attempt(() => localStorage.setItem(LAST, format(address)));
}

export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");
}

/** This tab's name, which lasts through a refresh. */
export const TAB = attempt(() => sessionStorage.getItem("dps tab")) ?? randomId();
attempt(() => sessionStorage.setItem("dps tab", TAB));
