import type { Param } from "../src/index.js";

type Change = (text: string) => void;

function input(properties: Record<string, string | boolean | (() => void)>): HTMLInputElement {
  return Object.assign(document.createElement("input"), properties);
}

function number({ text, min, max }: Param, change: Change): HTMLElement[] {
  const bounds = { min: String(min ?? ""), max: String(max ?? "") };
  const field = input({ type: "number", ...bounds, step: "any", value: text, onchange: () => change(field.value) });
  if (min === null || max === null) return [field];
  const isCount = [min, max, Number(text)].every(Number.isInteger) && max - min >= 10;
  const slider = input({ type: "range", ...bounds, step: isCount ? "1" : "any", value: text });
  slider.oninput = () => change((field.value = String(Math.min(Math.max(isCount ? slider.valueAsNumber : Number(slider.valueAsNumber.toPrecision(3)), min), max))));
  field.oninput = () => (slider.value = field.value);
  return [slider, field];
}

/** A hue, and how far above white it is. Alpha stays as it is. */
function color({ value }: Param, change: Change): HTMLElement[] {
  const channels = value as number[];
  const peak = Math.max(1, ...channels.slice(0, 3));
  const hex = channels.slice(0, 3).map((channel) => Math.round((255 * channel) / peak).toString(16).padStart(2, "0"));
  const hue = input({ type: "color", value: `#${hex.join("")}` });
  const intensity = input({ type: "number", min: "0", step: "0.1", value: String(peak), title: "Intensity" });
  hue.oninput = intensity.onchange = () => {
    const rgb = [1, 3, 5].map((at) => ((parseInt(hue.value.slice(at, at + 2), 16) / 255) * intensity.valueAsNumber).toFixed(3));
    change([...rgb, ...channels.slice(3)].join());
  };
  return [hue, intensity];
}

function controls(param: Param, change: Change): HTMLElement[] {
  if (param.choices.length > 0) {
    const select = document.createElement("select");
    select.append(...param.choices.map(String).map((choice) => new Option(choice, choice, false, choice === param.text)));
    select.onchange = () => change(select.value);
    return [select];
  }
  switch (param.kind) {
    case "number":
      return number(param, change);
    case "color":
      return color(param, change);
    case "vector": {
      const onchange = () => change(fields.map(({ value }) => value).join());
      const fields: HTMLInputElement[] = (param.value as number[]).map((part) => input({ type: "number", step: "0.1", value: String(part), onchange }));
      return fields;
    }
    case "boolean": {
      const box = input({ type: "checkbox", checked: param.value === true, onchange: () => change(String(box.checked)) });
      return [box];
    }
    default: {
      const field = input({ type: "text", value: param.text, spellcheck: false, onchange: () => change(field.value) });
      return [field];
    }
  }
}

export function row(param: Param, change: Change): HTMLElement {
  const label = document.createElement("label");
  label.append(Object.assign(document.createElement("span"), { textContent: param.name }), ...controls(param, change));
  return label;
}
