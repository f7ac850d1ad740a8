// The list of layers, and all that makes the selection.

import { make } from "../dom.js";
import { type Thumbnails, elements } from "./controls.js";
import type { Actions, Entry, Group, Inspection, Row } from "./model.js";
import { button, menu } from "./parts.js";

/** The groups that the user has opened or closed, by their titles. */
const toggled = new Map<string, boolean>();

function line(entry: Entry, isSelected: boolean, actions: Actions): HTMLElement {
  const { thing, name, role, count, is_muted: isMuted } = entry;
  const onchange = () => actions.edit({ Mute: [thing, !isMuted] });
  const box = make("input", { type: "checkbox", ariaLabel: `${name} is on`, checked: !isMuted, hidden: !["Source", "Force", "Collider"].includes(role), onchange });
  const item = make("li", {}, box, button(count > 1 ? `${name} ×${count}` : name, () => actions.select(thing), { ariaCurrent: String(isSelected) }));
  item.style.marginLeft = `${Math.min(entry.depth, 4)}em`;
  return item;
}

export function layers({ outline, sheet: { entry }, offers }: Inspection, actions: Actions): HTMLElement[] {
  const { thing, role } = entry;
  const isLayer = role === "Source" || role === "Batch";
  const edit = (label: string, name: string, isFit: boolean) => button(label, () => actions.edit({ [name]: thing }), { disabled: !isFit });
  const name = make("input", { type: "text", ariaLabel: "Name", value: entry.name, maxLength: 60, disabled: role === "Scene" || role === "Batch" });
  name.onchange = () => actions.edit({ Rename: [thing, name.value.trim()] });
  const add = (title: string, edit: string, offered = offers.shapes) => menu(title, offered, (offer) => actions.edit({ [edit]: [thing, offer] }));
  const solids = offers.shapes.filter(([own]) => own !== "NewLine");
  const parts = [add("Add force", "AddForce", offers.forces), add("Add collider", "AddCollider", solids), add("Add child", "AddChild", offers.children)];
  return [
    make("ul", { ariaLabel: "Layers" }, ...outline.map((own) => line(own, own.thing === thing, actions))),
    make("div", { className: "fields" }, menu("Add layer", offers.layers, (starter) => actions.edit({ AddLayer: starter })), name),
    make("div", { className: "fields" }, edit("Up", "Earlier", isLayer), edit("Down", "Later", isLayer), edit("Duplicate", "Duplicate", role !== "Scene"), edit("Delete", "Delete", role !== "Scene")),
    make("div", { className: "fields", hidden: !isLayer }, ...parts),
  ];
}

function rowOf(row: Row, thumbnails: Thumbnails, actions: Actions): HTMLElement {
  const { address, label, note, locks } = row;
  const title = `${row.help} ${row.line === null ? "The script does not set it." : `Line ${row.line}.`}`;
  const controls = elements(row, thumbnails, (control) => actions.edit({ Set: [address, control] }));
  const isWide = (element: HTMLElement) => element.classList.contains("wide");
  const reset = button("×", () => actions.edit({ Reset: address }), { ariaLabel: `Reset ${label}`, title: "Takes it out of the script", className: "reset", hidden: !row.can_reset });
  const unit = make("small", {}, ["Absent", "Curve", "Rows"].includes(row.control.kind) ? "" : row.unit);
  const name = make("span", { title, className: `label${row.call === null ? " unset" : ""}${row.is_detail ? " detail" : ""}` }, label);
  const notes = note === null ? [] : [make("small", { className: "wide" }, `${locks.includes(true) ? "Computed. " : ""}${note}`)];
  return make("fieldset", { disabled: !locks.includes(false) }, name, ...controls.filter((own) => !isWide(own)), unit, reset, ...controls.filter(isWide), ...notes);
}

export function groups({ sheet, offers }: Inspection, thumbnails: Thumbnails, actions: Actions): HTMLElement[] {
  return sheet.groups.map(({ title, help, thing, shape, is_open: isOpen, rows }: Group) => {
    const buttons: HTMLElement[] = [];
    if (shape !== null) buttons.push(menu("Other shape", offers.shapes, (other) => actions.edit({ Reshape: [thing ?? sheet.entry.thing, other] })));
    if (thing !== null) buttons.push(button("Select", () => actions.select(thing)), button("Remove", () => actions.edit({ Delete: thing })));
    const summary = make("summary", { title: help }, title);
    const open = toggled.get(title) ?? isOpen;
    const details = make("details", { open, ariaLabel: title }, summary, make("div", { className: "fields" }, ...buttons), ...rows.map((row) => rowOf(row, thumbnails, actions)));
    summary.onclick = () => toggled.set(title, !details.open);
    return details;
  });
}
