// The files that scripts read. A script cannot wait for one, so a load that misses some is tried again once they have come.

import { download } from "../download.js";

const FONT = "/font";

/** By their paths in the engine, whose first part stands for a script's folder. Null is a file that does not exist. */
const contents = new Map<string, Uint8Array | null>();
const folders = new Map<string, URL>();
let missed: Set<string> | undefined;
let lastFolder = 0;

function addressOf(path: string): URL | undefined {
  if (path === FONT) return new URL("./font.ttf", import.meta.url);
  const [first = "", ...rest] = path.split("/");
  const folder = folders.get(first);
  return folder && new URL(rest.map(encodeURIComponent).join("/"), folder);
}

/** For a file that a handler is the first to read. Only as text can a page wait for one. */
function downloadNow(address: URL): Uint8Array | null {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", address, false);
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
  } catch {
    return null;
  }
  const isFile = request.status === 200 && !request.getResponseHeader("content-type")?.startsWith("text/html");
  return isFile ? Uint8Array.from(request.responseText, (letter) => letter.charCodeAt(0)) : null;
}

export function readFile(path: string): Uint8Array | undefined {
  const address = addressOf(path);
  if (address && !contents.has(path)) {
    if (missed) missed.add(path);
    else contents.set(path, downloadNow(address));
  }
  return contents.get(path) ?? undefined;
}

/** Fetches a script, and gives its path in the engine. */
export async function fetchScript(address: string, name?: string): Promise<string> {
  const { bytes, url } = await download(address).catch((cause: Error) => {
    throw new Error(`${address.slice(0, 200)}: ${cause.message}`, { cause });
  });
  const folder = String(++lastFolder);
  // A bundler turns a small file into a data: address, which has no folder.
  const hasFolder = url.pathname.startsWith("/");
  if (hasFolder) folders.set(folder, url);
  const isZip = bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3;
  const own = hasFolder ? decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1)) : "";
  const path = `${folder}/${name ?? (own || (isZip ? "effect.zip" : "effect.lua"))}`;
  contents.set(path, bytes);
  return path;
}

export function forgetScript(path: string): void {
  const folder = path.slice(0, path.indexOf("/"));
  folders.delete(folder);
  for (const own of contents.keys()) if (folder && own.startsWith(`${folder}/`)) contents.delete(own);
}

/** Runs `work` until it misses no file. `undo` takes back a run that did. */
export async function withFiles<Result>(work: () => Result, undo: () => void): Promise<Result> {
  for (;;) {
    const paths = (missed = new Set());
    let result: Result;
    try {
      result = work();
    } finally {
      missed = undefined;
    }
    if (paths.size === 0) return result;
    undo();
    const fetchOne = async (path: string): Promise<void> => {
      const file = await download(String(addressOf(path))).catch(() => undefined);
      contents.set(path, file?.bytes ?? null);
    };
    await Promise.all([...paths].map(fetchOne));
  }
}
