// What lies behind the effects. WebGL cannot read the target that it draws into, so a scene's solids are drawn once more for that.

import * as THREE from "three";

/** The depths that the page has drawn itself. */
export const givenDepths = new WeakMap<THREE.Scene, THREE.Texture | undefined>();

export function sizeOfTarget(renderer: THREE.WebGLRenderer): [number, number] {
  const target = renderer.getRenderTarget();
  return target ? [target.width, target.height] : renderer.getDrawingBufferSize(new THREE.Vector2()).toArray();
}

function translucentMaterials(scene: THREE.Scene): THREE.Material[] {
  const found: THREE.Material[] = [];
  scene.traverseVisible((object) => {
    const { material } = object as Partial<THREE.Mesh>;
    if (material) found.push(...[material].flat().filter((own) => own.transparent && own.visible));
  });
  return found;
}

export class Backdrop {
  #solids?: THREE.WebGLRenderTarget;
  #copy?: THREE.FramebufferTexture;
  #hasDrawn = false;

  /** Gives the solids' depth, and their colour in linear light. */
  drawSolids(renderer: THREE.WebGLRenderer, scene: THREE.Scene, camera: THREE.Camera): THREE.WebGLRenderTarget {
    const [width, height] = sizeOfTarget(renderer);
    const solids = (this.#solids ??= new THREE.WebGLRenderTarget(width, height, {
      type: THREE.HalfFloatType,
      depthTexture: new THREE.DepthTexture(width, height, THREE.FloatType),
    }));
    solids.setSize(width, height);
    renderer.getCurrentViewport(solids.viewport);
    const before = [renderer.getRenderTarget(), renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()] as const;
    const { shadowMap, xr } = renderer;
    const { autoUpdate, needsUpdate } = shadowMap;
    const isXr = xr.enabled;
    const hidden = translucentMaterials(scene);
    try {
      hidden.forEach((material) => (material.visible = false));
      // The last frame's shadows will do, once there has been one.
      shadowMap.autoUpdate &&= !this.#hasDrawn;
      xr.enabled = false;
      renderer.setRenderTarget(solids);
      renderer.state.buffers.depth.setMask(true);
      if (!renderer.autoClear) renderer.clear();
      renderer.render(scene, camera);
      this.#hasDrawn = true;
    } finally {
      hidden.forEach((material) => (material.visible = true));
      Object.assign(shadowMap, { autoUpdate, needsUpdate });
      xr.enabled = isXr;
      renderer.setRenderTarget(...before);
    }
    return solids;
  }

  /** Gives the canvas as it is now. */
  copyCanvas(renderer: THREE.WebGLRenderer): THREE.Texture {
    const [width, height] = sizeOfTarget(renderer);
    if (this.#copy?.image.width !== width || this.#copy.image.height !== height) {
      this.#copy?.dispose();
      this.#copy = new THREE.FramebufferTexture(width, height);
      this.#copy.magFilter = this.#copy.minFilter = THREE.LinearFilter;
    }
    renderer.copyFramebufferToTexture(this.#copy);
    return this.#copy;
  }

  dispose(): void {
    this.#solids?.dispose();
    this.#solids?.depthTexture?.dispose();
    this.#copy?.dispose();
  }
}
