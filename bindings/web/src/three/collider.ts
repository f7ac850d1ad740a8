import { Object3D, Vector3, type BufferGeometry, type Scene } from "three";
import { call, newNumber } from "./engine.js";
import { Placement, sceneOf } from "./placement.js";
import { claimMask, colliderMembers, colliders, type Member } from "./world.js";

export interface ColliderOptions {
  /** The share of the speed into it that is given back. It is 0.5 unless you give it. */
  bounce?: number;
  /** The share of the speed along it that an impact takes, from 0 to 1. It is 0.1 unless you give it. */
  friction?: number;
  /** Particles die on it instead. */
  kills?: boolean;
}

function trianglesOf(geometry: BufferGeometry, scale: Vector3): Float32Array {
  const positions = geometry.getAttribute("position");
  const count = geometry.index?.count ?? positions.count;
  const numbers = new Float32Array(3 * (count - (count % 3)));
  const corner = new Vector3();
  for (let index = 0; 3 * index < numbers.length; index++) {
    corner.fromBufferAttribute(positions, geometry.index?.getX(index) ?? index).multiply(scale).toArray(numbers, 3 * index);
  }
  return numbers;
}

/**
 * Triangles that the particles of all the effects in its scene bounce off. It is not drawn. Add it to a mesh, and it moves with that.
 *
 * ```js
 * floor.add(new DpsCollider(floor.geometry, { bounce: 0.3 }));
 * ```
 */
export class DpsCollider extends Object3D {
  readonly #geometry: BufferGeometry;
  readonly #options: ColliderOptions;
  readonly #placement = new Placement();
  readonly #member: Member = { follow: () => this.#follow() };
  #built?: { number: number; scene: Scene; scale: Vector3 };

  constructor(geometry: BufferGeometry, options: ColliderOptions = {}) {
    super();
    if (!geometry?.hasAttribute?.("position")) throw new TypeError("A DpsCollider needs a BufferGeometry that has positions.");
    this.#geometry = geometry;
    this.#options = { ...options };
    this.addEventListener("added", () => colliderMembers.add(this.#member));
    this.addEventListener("removed", () => this.#leave());
  }

  #follow(): void {
    const scene = sceneOf(this);
    const hasMoved = this.#placement.follow(this);
    const { pose, scale } = this.#placement;
    if (this.#built && (this.#built.scene !== scene || this.#built.scale.distanceTo(scale) > 1e-4 * scale.length())) this.#unbuild();
    if (this.#built && hasMoved) call("moveCollider", { collider: this.#built.number, pose });
    if (this.#built || !scene) return;
    const { bounce = 0.5, friction = 0.1, kills = false } = this.#options;
    const number = newNumber();
    // If it is refused, it is not tried again.
    this.#built = { number, scene, scale: scale.clone() };
    const mask = claimMask(scene);
    call("addCollider", { collider: number, pose, bounce, friction, kills, mask }, trianglesOf(this.#geometry, scale));
    colliders.set(number, { object: this, scene, mask });
  }

  #unbuild(): void {
    if (this.#built && colliders.delete(this.#built.number)) call("removeCollider", { collider: this.#built.number });
    this.#built = undefined;
  }

  #leave(): void {
    colliderMembers.delete(this.#member);
    this.#unbuild();
  }

  override clone(recursive?: boolean): this {
    return new DpsCollider(this.#geometry, this.#options).copy(this, recursive) as this;
  }

  /** Takes it out of its scene, and frees its triangles. */
  dispose(): void {
    this.removeFromParent();
  }
}
