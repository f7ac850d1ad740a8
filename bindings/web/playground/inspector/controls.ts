// The elements for each kind of control.

import { make } from "../dom.js";
import { curveEditor } from "./curves.js";
import { colorFields, numberField } from "./fields.js";
import type { Choice, Control, Row } from "./model.js";
import { button } from "./parts.js";

/** A picture of each built-in texture, as a URL. */
export type Thumbnails = Record<string, string>;

const spoken = (choice: Choice): string => (typeof choice === "string" ? choice.toLowerCase().replaceAll("_", " ") : choice ? "on" : "off");

function vector(label: string, start: number[], row: Row, change: (numbers: number[]) => void): HTMLInputElement[] {
  const numbers = [...start];
  return start.map((own, index) =>
    numberField(`${label}, ${index + 1}`, own, row, (next) => {
      numbers[index] = next;
      change([...numbers]);
    }),
  );
}

function list(row: Row, start: number[][], isColor: boolean, change: (items: number[][]) => void): HTMLElement[] {
  const items = [...start];
  const lines = start.map((item, index) => {
    const label = `${row.label} ${index + 1}`;
    const give = (next: number[]) => {
      items[index] = next;
      change(items);
    };
    const remove = button("×", () => change(items.toSpliced(index, 1)), { ariaLabel: `Remove ${label}`, disabled: items.length < 2 });
    return make("div", { className: "wide fields" }, ...(isColor ? colorFields(label, item, give) : vector(label, item, row, give)), remove);
  });
  const [first = 0, ...rest] = items.at(-1) ?? [];
  const next = [isColor ? first : Number((first + 0.5).toFixed(3)), ...rest];
  return [button("Add", () => change([...items, next]), { ariaLabel: `Add to ${row.label}` }), ...lines];
}

export function elements(row: Row, thumbnails: Thumbnails, change: (control: Control) => void): HTMLElement[] {
  const { control, label } = row;
  switch (control.kind) {
    case "Number":
    case "Whole":
      return [numberField(label, control.value, row, (value) => change({ ...control, value }))];
    case "Vector":
      return vector(label, control.value, row, (value) => change({ ...control, value })).map((field, index) => Object.assign(field, { disabled: row.locks[index] }));
    case "Color":
      return colorFields(label, control.value, (value) => change({ ...control, value }));
    case "Switch":
      return [make("input", { type: "checkbox", ariaLabel: label, checked: control.value, onchange: () => change({ ...control, value: !control.value }) })];
    case "Text": {
      const field = make("input", { type: "text", ariaLabel: label, value: control.value, onchange: () => change({ ...control, value: field.value }) });
      return [field];
    }
    case "Choice": {
      const { chosen, options } = control.value;
      const select = make("select", { ariaLabel: label }, ...options.map((own) => new Option(spoken(own), spoken(own), false, own === chosen)));
      select.onchange = () => change({ ...control, value: { options, chosen: options[select.selectedIndex] ?? chosen } });
      return [select];
    }
    case "Texture": {
      const { chosen, options } = control.value;
      const picture = (name: string) => {
        const choose = () => change({ ...control, value: { options, chosen: name } });
        const element = button("", choose, { title: spoken(name), ariaLabel: `${label}, ${spoken(name)}`, ariaPressed: String(name === chosen) });
        element.append(make("img", { src: thumbnails[name] ?? "", alt: "" }));
        return element;
      };
      return [make("div", { className: "wide thumbnails" }, ...options.map(picture))];
    }
    case "Curve":
    case "Gradient":
      return [curveEditor(label, control.value, control.kind === "Gradient", row, (value) => change({ ...control, value }))];
    case "Palette":
    case "Rows":
      return list(row, control.value, control.kind === "Palette", (value) => change({ ...control, value }));
    case "Absent":
      return [button("Add", () => change(control.value), { ariaLabel: `Add ${label}` })];
    case "Fixed":
      return [];
  }
}
