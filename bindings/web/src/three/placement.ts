// Where an object is among the page's scenes.

import { Matrix4, Quaternion, Vector3, type Object3D, type Scene } from "three";
import type { Pose } from "./protocol.js";

const position = new Vector3();
const rotation = new Quaternion();

/** The scene that it is in, if any. */
export function sceneOf(object: Object3D): Scene | undefined {
  while (object.parent) object = object.parent;
  return (object as Partial<Scene>).isScene ? (object as Scene) : undefined;
}

export function isVisible(object: Object3D | null): boolean {
  return object === null || (object.visible && isVisible(object.parent));
}

export class Placement {
  readonly scale = new Vector3(1, 1, 1);
  pose: Pose = [0, 0, 0, 0, 0, 0, 1];
  readonly #matrix = new Matrix4();

  /** Tells whether the object has moved since the last time. Its parent's matrix is worked out unless that is among the `fresh`. */
  follow(object: Object3D, fresh?: Set<Object3D | null>): boolean {
    object.updateWorldMatrix(!fresh?.has(object.parent), false);
    fresh?.add(object.parent);
    if (this.#matrix.equals(object.matrixWorld)) return false;
    this.#matrix.copy(object.matrixWorld).decompose(position, rotation, this.scale);
    const pose = [...position, ...rotation];
    if (pose.every(Number.isFinite)) this.pose = pose;
    return true;
  }
}
