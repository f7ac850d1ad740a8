// The lists of what can be opened: the gallery, and the drafts.

import { type Address, GALLERY, format } from "./address.js";
import { titleOf } from "./doc.js";
import { byId, make } from "./dom.js";
import * as shelf from "./shelf.js";

export function fillGallery(): void {
  const gallery = byId("gallery");
  for (const [index, id] of GALLERY.entries()) {
    const entry = make("a", { href: format({ kind: "effect", id }) }, id);
    entry.style.setProperty("--index", String(index));
    gallery.append(entry);
  }
  const scroll = (event: WheelEvent) => {
    if (event.ctrlKey || Math.abs(event.deltaY) <= Math.abs(event.deltaX)) return;
    event.preventDefault();
    gallery.scrollLeft += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
  };
  gallery.addEventListener("wheel", scroll, { passive: false });
}

export function markInGallery(address: Address): void {
  for (const entry of byId("gallery").querySelectorAll("a")) {
    entry.ariaCurrent = entry.hash === format(address) ? "page" : null;
    if (entry.ariaCurrent) entry.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** Newest first. */
export function listDrafts(onDiscard: (address: Address) => void): void {
  const drafts = shelf.addresses().map((address) => ({ address, origin: address, time: 0, ...shelf.read(address) }));
  drafts.sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
  const entries = drafts.map(({ address, origin, time }) => {
    const title = titleOf(address, origin);
    const when = time ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "";
    const onclick = () => confirm(`Delete your changes to ${title}?`) && onDiscard(address);
    const discard = make("button", { ariaLabel: `Delete ${title}`, onclick }, "Delete");
    return make("li", {}, make("a", { href: format(address) }, title), make("small", {}, when), discard);
  });
  byId("draft-list").replaceChildren(...entries);
  byId("draft-count").textContent = `Drafts (${entries.length})`;
  byId("drafts").hidden = entries.length === 0;
}
