// The editor for a curve or a gradient. A key is dragged, a double click adds one, and the chosen one has fields below.

import { make } from "../dom.js";
import { type Limits, colorFields, hex, numberField } from "./fields.js";
import type { Key } from "./model.js";
import { button, clamp, draggable, shape } from "./parts.js";

const EASES: Record<string, (t: number) => number> = {
  quad: (t) => t ** 2,
  cubic: (t) => t ** 3,
  expo: (t) => (t ? 2 ** (10 * t - 10) : 0),
  sine: (t) => 1 - Math.cos((t * Math.PI) / 2),
  back: (t) => t * t * (2.70158 * t - 1.70158),
};
const EASINGS = ["linear", "step", ...Object.keys(EASES).flatMap((ease) => ["in", "out", "in_out"].map((way) => `${way}_${ease}`))];
const MOMENTS = Array.from({ length: 101 }, (_, step) => step / 100);
const MOST_KEYS = 32;

/** The chosen key and axis of each editor, which outlast its elements. */
const chosen = new Map<string, { index: number; axis: number }>();

function eased(easing: string | null, t: number): number {
  const ease = EASES[easing?.split("_").at(-1) ?? ""];
  if (!ease) return easing === "step" ? Math.floor(t) : t;
  if (easing?.startsWith("in_out")) return t < 0.5 ? ease(2 * t) / 2 : 1 - ease(2 - 2 * t) / 2;
  return easing?.startsWith("in") ? ease(t) : 1 - ease(1 - t);
}

function valueAt(keys: Key[], t: number): number[] {
  const before = keys.findLast((key) => key.t <= t);
  const after = keys.find((key) => key.t > t);
  if (!before || !after) return (before ?? after)?.value ?? [];
  const share = eased(after.easing, (t - before.t) / (after.t - before.t));
  return before.value.map((from, channel) => from + share * ((after.value[channel] ?? from) - from));
}

export function curveEditor(label: string, start: Key[], isGradient: boolean, limits: Limits, change: (keys: Key[]) => void): HTMLElement {
  const keys = start.map((key) => ({ ...key, value: isGradient ? [...key.value, 1].slice(0, 4) : [...key.value] }));
  const choice = chosen.get(label) ?? { index: 0, axis: 0 };
  chosen.set(label, choice);
  const all = keys.flatMap((key) => key.value);
  const low = 1.25 * Math.min(0, ...all);
  const high = 1.25 * Math.max(1, ...all);
  const plot = make("div", { className: isGradient ? "plot gradient" : "plot", ariaLabel: label, role: "group" });
  const fields = make("div", { className: "fields" });
  const height = (value: number[]) => (isGradient ? 100 : 100 - (100 * ((value[choice.axis] ?? 0) - low)) / (high - low));
  const room = (index: number): [number, number] => [keys[index - 1]?.t ?? 0, keys[index + 1]?.t ?? 1];

  function changed(): void {
    draw();
    change(keys);
  }

  function dot(key: Key, index: number): HTMLElement {
    const element = make("span", { className: index === choice.index ? "key chosen" : "key", ariaLabel: `${label}, key ${index + 1}`, role: "button" });
    Object.assign(element.style, { left: `${100 * key.t}%`, top: `${height(key.value)}%`, background: isGradient ? hex(key.value.slice(0, 3)) : "" });
    element.onpointerdown = () => {
      choice.index = index;
      showFields();
    };
    draggable(element, plot, ([x, y], box) => {
      key.t = clamp(x / box.width, ...room(index));
      if (!isGradient) key.value[choice.axis] = clamp(high - (y / box.height) * (high - low), limits.least ?? low, limits.most ?? Infinity);
      changed();
    });
    return element;
  }

  function draw(): void {
    const samples = MOMENTS.map((t) => valueAt(keys, t));
    const line = shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" });
    if (isGradient) line.style.background = `linear-gradient(to right, ${samples.map(hex).join()})`;
    else line.append(shape("polyline", { points: samples.map((value, x) => `${x},${height(value)}`).join(" ") }));
    plot.replaceChildren(line, ...keys.map(dot));
  }

  function showFields(): void {
    choice.index = Math.min(choice.index, keys.length - 1);
    const key = keys[choice.index];
    if (!key) return;
    const give = (part: Partial<Key>) => {
      Object.assign(key, part);
      changed();
    };
    const [least, most] = room(choice.index);
    const time = numberField(`${label}, t`, key.t, { least, most }, (t) => give({ t }));
    const values = isGradient
      ? colorFields(`${label}, colour`, key.value, (value) => give({ value }))
      : key.value.map((own, axis) => {
          const field = numberField(`${label}, value`, own, limits, (next) => give({ value: key.value.with(axis, next) }));
          field.onfocus = () => {
            choice.axis = axis;
            draw();
          };
          return field;
        });
    const easing = make("select", { ariaLabel: `${label}, easing` }, ...EASINGS.map((name) => new Option(name, name, false, name === key.easing)));
    easing.onchange = () => give({ easing: easing.value === "linear" ? null : easing.value });
    const remove = button("×", () => change(keys.toSpliced(choice.index, 1)), { ariaLabel: `${label}, remove the key`, disabled: keys.length < 2 });
    fields.replaceChildren(time, ...values, easing, remove);
  }

  // The plot may be made anew between two clicks, so they are counted and no dblclick is awaited.
  plot.onmousedown = ({ clientX, detail }) => {
    if (detail !== 2 || keys.length >= MOST_KEYS) return;
    const box = plot.getBoundingClientRect();
    const t = clamp((clientX - box.left) / box.width, 0, 1);
    choice.index = keys.filter((key) => key.t <= t).length;
    change(keys.toSpliced(choice.index, 0, { t, value: valueAt(keys, t), easing: null }));
  };
  choice.axis = Math.min(choice.axis, (keys[0]?.value.length ?? 1) - 1);
  showFields();
  draw();
  return make("div", { className: "wide" }, plot, fields);
}
