// The fields for a number and for a colour.

import { make } from "../dom.js";
import { clamp } from "./parts.js";

export interface Limits {
  least?: number | null;
  most?: number | null;
}

const short = (number: number): string => String(Number(number.toPrecision(6)));

/** It is typed into, or dragged sideways. */
export function numberField(label: string, value: number, { least, most }: Limits, change: (value: number) => void): HTMLInputElement {
  const field = make("input", { type: "number", ariaLabel: label, step: "any", value: short(value) });
  const give = (number: number) => {
    field.value = short(clamp(number, least ?? -Infinity, most ?? Infinity));
    change(field.valueAsNumber);
  };
  field.onchange = () => Number.isFinite(field.valueAsNumber) && give(field.valueAsNumber);
  field.onpointerdown = ({ clientX: start, pointerId }) => {
    const from = field.valueAsNumber;
    const speed = Math.max(Math.abs(from) / 100, 0.01);
    field.onpointermove = ({ clientX, buttons }) => {
      if (!buttons || field.disabled) field.onpointermove = null;
      else if (Math.abs(clientX - start) > 3 || field.hasPointerCapture(pointerId)) {
        field.setPointerCapture(pointerId);
        give(Number((from + speed * (clientX - start)).toFixed(3)));
      }
    };
  };
  return field;
}

const peakOf = (channels: number[]): number => Math.max(1, ...channels.slice(0, 3));

/** As it is shown: no brighter than white. */
export function hex(channels: number[]): string {
  const byte = (share: number) => Math.round(255 * clamp(share, 0, 1)).toString(16).padStart(2, "0");
  return `#${channels.map((channel, index) => byte(index < 3 ? channel / peakOf(channels) : channel)).join("")}`;
}

/** A hue, how far above white it is, and any alpha. */
export function colorFields(label: string, start: number[], change: (channels: number[]) => void): HTMLElement[] {
  const channels = [...start];
  let peak = peakOf(start);
  const give = (at: number, values: number[]) => {
    channels.splice(at, values.length, ...values);
    change([...channels]);
  };
  const hue = make("input", { type: "color", ariaLabel: label, value: hex(start.slice(0, 3)) });
  hue.oninput = () => give(0, [1, 3, 5].map((at) => (parseInt(hue.value.slice(at, at + 2), 16) / 255) * peak));
  const intensity = numberField(`${label}, intensity`, peak, { least: 1 }, (next) => {
    give(0, channels.slice(0, 3).map((channel) => (channel * next) / peak));
    peak = next;
  });
  const alphas = start.slice(3).map((alpha) => numberField(`${label}, alpha`, Number(alpha.toFixed(3)), { least: 0, most: 1 }, (next) => give(3, [next])));
  [intensity, ...alphas].forEach((field, index) => (field.title = index ? "Alpha" : "Intensity: above 1 it glows"));
  return [hue, intensity, ...alphas];
}
