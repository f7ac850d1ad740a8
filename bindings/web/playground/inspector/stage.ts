// What the inspector adds to the stage: the handles over the picture, and the selection's timeline below it.

import { make } from "../dom.js";
import type { Actions, Grip, Mark, Overlay, View } from "./model.js";
import { clamp, draggable, shape } from "./parts.js";

function help({ motion: { kind, of } }: Grip): string {
  if (kind === "Slide") return `Move along ${"XYZ".charAt(Number(of))}`;
  return kind === "Move" ? kind : `${kind}: ${of}`;
}

export function drawHandles(canvas: SVGElement, { markers, strokes, grips }: Overlay, thing: number, view: View, actions: Actions): void {
  const outline = strokes.map((stroke) => shape("polyline", { points: stroke.join(" ") }));
  const dots = markers.map(({ thing, name, role, place: [cx, cy] }) => {
    const dot = shape("circle", { cx, cy, r: 4.5, class: role }, name);
    dot.onpointerdown = () => actions.select(thing);
    return dot;
  });
  const handles = grips.flatMap((grip) => {
    const { motion, root: [x1, y1], place: [x, y] } = grip;
    const look = { class: `${motion.kind} of-${motion.of}` };
    const end = motion.kind === "Size" ? shape("rect", { x: x - 5, y: y - 5, width: 10, height: 10, ...look }, help(grip)) : shape("circle", { cx: x, cy: y, r: 6, ...look }, help(grip));
    draggable(end, canvas, (place) => actions.edit({ Drag: [thing, motion, place, view] }));
    return [shape("line", { x1, y1, x2: x, y2: y, ...look }), end];
  });
  canvas.replaceChildren(...outline, ...dots, ...handles);
}

export function drawTrack(track: HTMLElement, marks: Mark[], thing: number, actions: Actions): void {
  const seconds = Math.max(5, Math.ceil(1.25 * Math.max(...marks.map(({ time }) => time ?? 0))));
  const share = (time?: number | null) => `${(100 * (time ?? seconds)) / seconds}%`;
  const flow = make("span", { className: "flow" });
  Object.assign(flow.style, { left: share(marks[0]?.time), right: `calc(100% - ${share(marks[1]?.time)})` });
  const pins = marks.map(({ moment, time }) => {
    const pin = make("span", { className: moment.kind, role: "button", ariaLabel: `${moment.kind} mark`, title: `${moment.kind}: ${time === null ? "never" : `${time} s`}` });
    pin.style.left = share(time);
    draggable(pin, track, ([x], box) => actions.edit({ Retime: [thing, moment, seconds * clamp(x / box.width, 0, 1)] }));
    return pin;
  });
  track.replaceChildren(...(marks.length ? [flow, make("small", {}, `${seconds} s`), ...pins] : []));
}
