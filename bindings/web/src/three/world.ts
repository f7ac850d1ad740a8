// Keeps the engine in step with the effects and colliders of all the page's scenes.

import { Vector3, type Camera, type Object3D, type Scene } from "three";
import type { Value } from "../protocol.js";
import { assets } from "./assets.js";
import { call, isStarted } from "./engine.js";
import { isVisible } from "./placement.js";
import { Stage } from "./stage.js";

/** The instances that have moved, and their poses. */
export interface Moves {
  instances: number[];
  poses: number[];
  /** The objects whose world matrices are known to be fresh. */
  parents: Set<Object3D | null>;
}

/** An effect or a collider that has a parent. */
export interface Member {
  /** Tells the engine what has changed. */
  follow(moves: Moves): void;
}

export interface Hit {
  collider: Object3D;
  position: Vector3;
  normal: Vector3;
  /** Into the surface. */
  speed: number;
}

/** An instance that is playing. */
export interface Playing {
  readonly object: Object3D;
  scene: Scene;
  isShown: boolean;
  emit(name: string, values: Value[]): void;
  hit(hit: Hit): void;
  end(hasFailed: boolean): void;
}

export const colliderMembers = new Set<Member>();
export const effectMembers = new Set<Member>();
/** By their numbers in the engine. */
export const instances = new Map<number, Playing>();
export const colliders = new Map<number, { object: Object3D; scene: Scene; mask: number }>();

const stages = new Map<Scene, Stage>();

/** What an instance has at first. */
export const WHOLE_MASK = 2 ** 32 - 1;

/** The bit that a scene's colliders have, so that only its own effects meet them. Until there are any, no mask need change. */
export function maskOf(scene: Scene): number {
  return masks.size === 0 ? WHOLE_MASK : (masks.get(scene) ?? 0);
}

let masks = new Map<Scene, number>();

/** The same, for a scene that is to have a collider. */
export function claimMask(scene: Scene): number {
  masks = new Map([...colliders.values()].map((own) => [own.scene, own.mask]));
  const taken = new Set(masks.values());
  const mask = masks.get(scene) ?? Array.from({ length: 32 }, (_, bit) => 2 ** bit).find((bit) => !taken.has(bit));
  if (mask === undefined) throw new Error("At most 32 scenes can have colliders at once.");
  masks.set(scene, mask);
  return mask;
}

/** Gives the instances that a camera sees and the last did not, and the other way round. */
function choose(scene: Scene, camera: Camera): { shown: number[]; hidden: number[] } {
  const changes = { shown: [] as number[], hidden: [] as number[] };
  for (const [number, own] of instances) {
    const isShown = own.scene === scene && own.object.layers.test(camera.layers) && isVisible(own.object);
    if (isShown !== own.isShown) changes[isShown ? "shown" : "hidden"].push(number);
    own.isShown = isShown;
  }
  return changes;
}

export function enter(scene: Scene): void {
  if (!stages.has(scene)) stages.set(scene, new Stage(scene, (camera) => choose(scene, camera)));
}

/** Frees what has not been drawn for a while, and with `isFinal` all that no instance may need. */
export function tidy(isFinal: boolean): void {
  if (isFinal && instances.size > 0) return;
  const inUse = new Set<Scene>();
  for (const { scene } of instances.values()) inUse.add(scene);
  for (const [scene, stage] of stages) {
    if (!isFinal && stage.age(inUse.has(scene))) continue;
    stage.dispose();
    stages.delete(scene);
  }
  if (colliders.size === 0) masks.clear();
  assets.age(isFinal);
}

/** A fault in one must not stop the others. */
export function reporting(work: () => void): void {
  try {
    work();
  } catch (error) {
    console.error(error);
  }
}

export function update(seconds: number): void {
  if (!(seconds >= 0 && seconds < Infinity)) throw new RangeError(`update takes seconds, from 0 up, and not ${seconds}`);
  if (!isStarted()) return;
  const moves: Moves = { instances: [], poses: [], parents: new Set() };
  for (const members of [colliderMembers, effectMembers]) {
    for (const member of members) reporting(() => member.follow(moves));
  }
  const { events, impacts, ended } = call("advance", { seconds, moved: moves.instances }, moves.poses);
  for (const { instance, name, values } of events) reporting(() => instances.get(instance ?? 0)?.emit(name, values));
  for (const { instance, collider, position, normal, speed } of impacts) {
    const object = colliders.get(collider)?.object;
    const hit = object && { collider: object, position: new Vector3(...position), normal: new Vector3(...normal), speed };
    if (hit) reporting(() => instances.get(instance ?? 0)?.hit(hit));
  }
  for (const [number, hasFailed] of ended) {
    const own = instances.get(number);
    instances.delete(number);
    reporting(() => own?.end(hasFailed));
  }
  tidy(false);
}
