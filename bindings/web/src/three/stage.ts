// A scene that has effects. Just before each render of it, they are recorded for that camera.

import type { Camera, Scene, WebGLRenderer } from "three";
import { KEPT_UPDATES } from "./assets.js";
import { View } from "./view.js";

type Hook = Scene["onBeforeRender"];

export class Stage {
  readonly #views = new Map<Camera, View>();
  #idleUpdates = 0;
  #isPreparing = false;
  #isDisposed = false;
  /** The scene's `onBeforeRender` as the page had it, and ours, which calls that. */
  #hooks: [Hook, Hook];

  constructor(
    private readonly scene: Scene,
    private readonly choose: (camera: Camera) => { shown: number[]; hidden: number[] },
  ) {
    this.#hooks = this.#hook();
  }

  #hook(): [Hook, Hook] {
    // eslint-disable-next-line @typescript-eslint/unbound-method -- it is applied to the scene
    const theirs = this.scene.onBeforeRender;
    const ours: Hook = (...given) => {
      // A backdrop renders the scene again.
      if (this.#isPreparing) return;
      theirs.apply(this.scene, given);
      if (ours === this.#hooks[1] && !this.#isDisposed) this.#prepare(given[0], given[2]);
    };
    this.scene.onBeforeRender = ours;
    return [theirs, ours];
  }

  #prepare(renderer: WebGLRenderer, camera: Camera): void {
    const view = this.#views.get(camera) ?? new View();
    this.#views.set(camera, view);
    for (const own of this.#views.values()) own.group.visible = own === view;
    if (view.group.parent !== this.scene) this.scene.add(view.group);
    this.#isPreparing = true;
    try {
      view.prepare(renderer, this.scene, camera, this.choose(camera));
    } finally {
      this.#isPreparing = false;
    }
  }

  /** Counts an update, and tells whether it is still worth keeping. */
  age(hasEffects: boolean): boolean {
    if (this.scene.onBeforeRender !== this.#hooks[1]) this.#hooks = this.#hook();
    for (const [camera, view] of this.#views) {
      if (view.age()) continue;
      view.dispose();
      this.#views.delete(camera);
    }
    this.#idleUpdates = hasEffects ? 0 : this.#idleUpdates + 1;
    return this.#idleUpdates < KEPT_UPDATES;
  }

  dispose(): void {
    this.#isDisposed = true;
    if (this.scene.onBeforeRender === this.#hooks[1]) this.scene.onBeforeRender = this.#hooks[0];
    this.#views.forEach((view) => view.dispose());
  }
}
