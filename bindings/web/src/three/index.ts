// dps effects in a three.js scene.
//
// An `effect` and a `collider` are objects of the page's scenes. The `world` keeps them in step with the `engine`, which reads
// its scripts from `files`. Each scene is a `stage`, on which for each camera a `view` turns the engine's draw calls into
// meshes, whose `materials` read `assets` and `tables`. A `backdrop` holds what lies behind them, and `ambience` finds the scene's light and fog.

export { DpsCollider, type ColliderOptions } from "./collider.js";
export { DpsEffect, type DpsEffectEventMap, type EffectOptions } from "./effect.js";
export type { Setting } from "./values.js";
export type { Param, Value } from "../protocol.js";
