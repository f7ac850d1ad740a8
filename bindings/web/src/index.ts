import { DpsEffect, type DpsEventMap } from "./element.js";

export { DpsEffect, type DpsEventMap, type ParamValue, type Source } from "./element.js";
export type { Emitted, Message, Param, Problem, Value } from "./protocol.js";

declare global {
  interface HTMLElementTagNameMap {
    "dps-effect": DpsEffect;
  }
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- only an interface merges with the global one
  interface HTMLElementEventMap extends DpsEventMap {}
}

if ("customElements" in globalThis && !customElements.get("dps-effect")) customElements.define("dps-effect", DpsEffect);
