// The controls of one parameter.

import type { Param } from "../src/index.js";
import { make } from "./dom.js";

type Change = (text: string) => void;

function number({ name, text, defaultText, min, max }: Param, change: Change): HTMLElement[] {
  const bounds = { min: String(min ?? ""), max: String(max ?? "") };
  const field = make("input", { type: "number", ariaLabel: name, ...bounds, step: "any", value: text, onchange: () => change(field.value) });
  if (min === null || max === null) return [field];
  const isCount = [min, max, Number(defaultText)].every(Number.isInteger) && max - min >= 10;
  const slider = make("input", { type: "range", ariaLabel: name, ...bounds, step: isCount ? "1" : "any", value: text });
  slider.oninput = () => {
    const rounded = isCount ? slider.valueAsNumber : Number(slider.valueAsNumber.toPrecision(3));
    field.value = String(Math.min(Math.max(rounded, min), max));
    change(field.value);
  };
  field.oninput = () => (slider.value = field.value);
  return [slider, field];
}

/** A hue, and how far above white it is. Alpha stays as it is. */
function color({ name, value }: Param, change: Change): HTMLElement[] {
  const channels = value as number[];
  const peak = Math.max(1, ...channels.slice(0, 3));
  const hex = channels.slice(0, 3).map((channel) => Math.round((255 * channel) / peak).toString(16).padStart(2, "0"));
  const hue = make("input", { type: "color", ariaLabel: name, value: `#${hex.join("")}` });
  const intensity = make("input", { type: "number", ariaLabel: `${name}, intensity`, title: "Intensity", min: "0", step: "0.1", value: String(peak) });
  hue.oninput = intensity.onchange = () => {
    const rgb = [1, 3, 5].map((at) => ((parseInt(hue.value.slice(at, at + 2), 16) / 255) * intensity.valueAsNumber).toFixed(3));
    change([...rgb, ...channels.slice(3)].join());
  };
  return [hue, intensity];
}

function vector({ name, value }: Param, change: Change): HTMLElement[] {
  const onchange = () => change(fields.map(({ value }) => value).join());
  const fields: HTMLInputElement[] = (value as number[]).map((part, axis) =>
    make("input", { type: "number", ariaLabel: `${name}, ${"xyzw"[axis]}`, step: "0.1", value: String(part), onchange }),
  );
  return fields;
}

export function controls(param: Param, change: Change): HTMLElement[] {
  const ariaLabel = param.name;
  if (param.choices.length > 0) {
    const options = param.choices.map(String).map((choice) => new Option(choice, choice, false, choice === param.text));
    const select = make("select", { ariaLabel, onchange: () => change(select.value) }, ...options);
    return [select];
  }
  switch (param.kind) {
    case "number":
      return number(param, change);
    case "color":
      return color(param, change);
    case "vector":
      return vector(param, change);
    case "boolean": {
      const box = make("input", { type: "checkbox", ariaLabel, checked: param.value === true, onchange: () => change(String(box.checked)) });
      return [box];
    }
    default: {
      const field = make("input", { type: "text", ariaLabel, value: param.text, spellcheck: false, onchange: () => change(field.value) });
      return [field];
    }
  }
}
