// From three.js's own types to Lua's.

import { SRGBColorSpace, type Color, type Vector2, type Vector3, type Vector4 } from "three";
import type { Value } from "../protocol.js";
import type { Triple } from "./protocol.js";

/** What a parameter, an input or an event can be given. */
export type Setting = Value | Color | Vector2 | Vector3 | Vector4;

export function srgbOf(color: Color): Triple {
  const peak = Math.max(color.r, color.g, color.b, 1);
  // To dps, a colour above white is its hue times its brightest channel.
  const { r, g, b } = color.clone().multiplyScalar(1 / peak).getRGB({ r: 0, g: 0, b: 0 }, SRGBColorSpace);
  return [r * peak, g * peak, b * peak];
}

export function plain(setting: Setting): Value {
  if (typeof setting === "string") return setting.toWellFormed();
  if (typeof setting !== "object" || setting === null) return setting;
  if (Array.isArray(setting)) return setting.map(plain);
  if ("isColor" in setting) return srgbOf(setting as Color);
  if ("toArray" in setting && typeof setting.toArray === "function") return (setting as Vector3).toArray();
  return Object.fromEntries(Object.entries(setting).map(([key, item]) => [key, plain(item as Setting)]));
}

export const named = (settings: Record<string, Setting> = {}): [string, Value][] => Object.entries(settings).map(([name, own]) => [name, plain(own)]);
