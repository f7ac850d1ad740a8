import type { Request } from "./protocol.js";

export interface Listener {
  orbits(): boolean;
  takesMouse(): boolean;
  hear(request: Request): void;
}

/** Keys and clicks go to the script. A drag turns the camera, or with Shift or two fingers pans it; the wheel and a pinch zoom. */
export function listen(element: HTMLElement, listener: Listener): void {
  const pointers = new Map<number, PointerEvent>();
  const place = ({ clientX, clientY }: PointerEvent) => {
    const box = element.getBoundingClientRect();
    return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
  };
  const apart = (a: PointerEvent, b: PointerEvent) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) + 1;

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    listener.hear({ mouse: { button: event.button, pressed: true, ...place(event) } });
  });
  element.addEventListener("lostpointercapture", (event) => {
    const last = pointers.get(event.pointerId);
    pointers.delete(event.pointerId);
    if (last) listener.hear({ mouse: { button: Math.max(event.button, 0), pressed: false, ...place(last) } });
  });
  element.addEventListener("pointermove", (event) => {
    listener.hear({ mouseMove: place(event) });
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    if (!listener.orbits() || (listener.takesMouse() && event.buttons === 1 && pointers.size === 1)) return;
    const size = element.clientHeight * pointers.size;
    const drag = { x: (event.clientX - last.clientX) / size, y: (event.clientY - last.clientY) / size };
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    if (other) listener.hear({ zoom: { notches: 8 * Math.log(apart(event, other) / apart(last, other)) } });
    listener.hear(other || event.shiftKey ? { pan: drag } : { turn: drag });
  });
  element.addEventListener("wheel", (event) => {
    if (!listener.orbits()) return;
    event.preventDefault();
    listener.hear({ zoom: { notches: -event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3) } });
  }, { passive: false });
  element.addEventListener("dblclick", () => listener.hear({ resetCamera: {} }));
  element.addEventListener("contextmenu", (event) => listener.orbits() && event.preventDefault());

  for (const type of ["keydown", "keyup"] as const) {
    element.addEventListener(type, ({ key, repeat }) => {
      const name = key === " " ? "space" : key.replace(/^Arrow/, "").toLowerCase();
      if (!repeat) listener.hear({ key: { name, pressed: type === "keydown" } });
    });
  }
}
