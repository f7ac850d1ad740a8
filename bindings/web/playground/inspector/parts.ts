// The small elements that the inspector's parts share.

import { make } from "../dom.js";
import type { Offer, Place } from "./model.js";

export function button(label: string, onclick: () => void, properties: Partial<HTMLButtonElement> = {}): HTMLButtonElement {
  return make("button", { onclick, ...properties }, label);
}

/** A list of things to add, which shows its title again after each choice. */
export function menu(title: string, offers: Offer[], choose: (name: string) => void): HTMLSelectElement {
  const options = offers.map(([value, label, help]) => make("option", { value, title: help }, label));
  const select = make("select", { ariaLabel: title }, make("option", { value: "", hidden: true }, title), ...options);
  select.onchange = () => {
    choose(select.value);
    select.value = "";
  };
  return select;
}

export function shape(tag: string, attributes: Record<string, string | number>, title?: string): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  if (title === undefined) return element;
  element.ariaLabel = title;
  element.appendChild(shape("title", {})).textContent = title;
  return element;
}

/** Follows a drag to its end, even if the element is replaced meanwhile. Places count from the top left of `frame`. */
export function draggable(element: Element, frame: Element, move: (place: Place, box: DOMRect) => void): void {
  element.addEventListener("pointerdown", (down) => {
    down.preventDefault();
    const box = frame.getBoundingClientRect();
    const ended = new AbortController();
    const { signal } = ended;
    addEventListener("pointermove", ({ clientX, clientY }) => move([clientX - box.left, clientY - box.top], box), { signal });
    ["pointerup", "pointercancel"].forEach((type) => addEventListener(type, () => ended.abort(), { signal }));
  });
}

export const clamp = (number: number, least: number, most: number): number => Math.min(Math.max(number, least), most);
