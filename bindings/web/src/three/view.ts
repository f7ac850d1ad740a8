// What one camera sees of the effects, as meshes that the page's renderer draws.

import * as THREE from "three";
import { fogOf, lightOf } from "./ambience.js";
import { assets, cellsOf, KEPT_UPDATES } from "./assets.js";
import { Backdrop, givenDepths } from "./backdrop.js";
import { call } from "./engine.js";
import { materialKey, materialOf, setUniform } from "./materials.js";
import type { Call, Drawing } from "./protocol.js";
import { Table } from "./table.js";

type Drawn = THREE.Mesh<THREE.BufferGeometry, THREE.RawShaderMaterial>;

/** Has quads whose vertices are known only by their numbers. A gas takes the first triangle. */
function quadsOf(count: number): THREE.BufferGeometry {
  const corners = [0, 1, 2, 2, 1, 3];
  const indexes = new Uint32Array(6 * count).map((_, index) => 4 * Math.floor(index / 6) + (corners[index % 6] ?? 0));
  const geometry = new THREE.BufferGeometry().setIndex(new THREE.BufferAttribute(indexes, 1));
  geometry.boundingSphere = new THREE.Sphere();
  return geometry;
}

function objectOf({ kind }: Call, geometry: THREE.BufferGeometry, material: THREE.RawShaderMaterial): Drawn {
  const object = kind === "Lines" ? new THREE.LineSegments(geometry, material) : kind === "Points" ? new THREE.Points(geometry, material) : new THREE.Mesh(geometry, material);
  object.frustumCulled = object.matrixAutoUpdate = object.matrixWorldAutoUpdate = false;
  object.layers.enableAll();
  object.raycast = () => {};
  return object as Drawn;
}

export class View {
  readonly group = new THREE.Group();
  #idleUpdates = 0;
  #quads = quadsOf(1);
  #gases: Record<string, THREE.Texture>[] = [];
  readonly #backdrop = new Backdrop();
  /** By their materials' keys. */
  readonly #pools = new Map<string, { objects: Drawn[]; used: number; idleUpdates: number }>();
  readonly #tables = { dps_columns: new Table(1), dps_order: new Table(1), dps_records: new Table(4), dps_lights: new Table(4), dps_copies: new Table(4) };
  readonly #shared = {
    ...Object.fromEntries(Object.entries(this.#tables).map(([name, table]) => [name, table.uniform])),
    dps_view: { value: new THREE.Matrix4() },
    dps_projection: { value: new THREE.Matrix4() },
    dps_viewport: { value: new THREE.Vector2() },
    dps_origin: { value: new THREE.Vector2() },
    dps_near: { value: 0 },
    dps_depth_to_clip: { value: new THREE.Vector2() },
    dps_no_depth: { value: 1 },
    dps_game_depth: { value: null as THREE.Texture | null },
    dps_behind: { value: null as THREE.Texture | null },
  };

  /** Makes its meshes those of this moment. */
  prepare(renderer: THREE.WebGLRenderer, scene: THREE.Scene, camera: THREE.Camera, changes: { shown: number[]; hidden: number[] }): void {
    this.#idleUpdates = 0;
    const viewport = renderer.getCurrentViewport(new THREE.Vector4());
    const target = renderer.getRenderTarget();
    const isDisplayed = target === null || "isXRRenderTarget" in target;
    const drawing = call("draw", {
      view: camera.matrixWorldInverse.elements,
      projection: camera.projectionMatrix.elements,
      size: [viewport.z, viewport.w],
      isLinear: !isDisplayed || renderer.outputColorSpace === THREE.LinearSRGBColorSpace,
      light: lightOf(scene, camera),
      fog: fogOf(scene),
      ...changes,
    });
    this.#upload(drawing, renderer);
    this.#arrange(drawing.calls, renderer, camera, isDisplayed);

    const { dps_game_depth, dps_behind, dps_viewport, dps_origin } = this.#shared;
    dps_viewport.value.set(viewport.z, viewport.w);
    dps_origin.value.set(viewport.x, viewport.y);
    const given = givenDepths.get(scene);
    const needsSolids = drawing.calls.some((own) => (own.readsDepth && !given) || (own.distorts && !isDisplayed));
    const solids = needsSolids ? this.#backdrop.drawSolids(renderer, scene, camera) : undefined;
    dps_game_depth.value = given ?? solids?.depthTexture ?? null;
    dps_behind.value = solids?.texture ?? null;
  }

  #upload({ assets: sent, tables, gases, calls }: Drawing, renderer: THREE.WebGLRenderer): void {
    assets.add(sent);
    for (const [name, table] of Object.entries(this.#tables)) table.write(tables[name] ?? [], renderer);
    this.#disposeGases();
    this.#gases = gases.map((gas) => Object.fromEntries(Object.entries(gas).map(([name, cells]) => [name, cellsOf(cells, THREE.ClampToEdgeWrapping)])));
    const most = calls.reduce((most, own) => Math.max(most, own.kind === "quads" ? own.count : 0), 0);
    if (6 * most <= (this.#quads.index?.count ?? 0)) return;
    this.#quads.dispose();
    this.#quads = quadsOf(2 ** Math.ceil(Math.log2(most + 1000)));
  }

  #take(own: Call, renderer: THREE.WebGLRenderer): Drawn {
    const key = materialKey(own);
    const pool = this.#pools.get(key) ?? { objects: [], used: 0, idleUpdates: 0 };
    this.#pools.set(key, pool);
    pool.idleUpdates = 0;
    assets.program(own.program);
    const object = (pool.objects[pool.used++] ??= objectOf(own, this.#quads, materialOf(own, this.#shared, renderer)));
    object.geometry = "mesh" in own ? assets.mesh(own.mesh) : this.#quads;
    object.renderOrder = own.blend === "Holdout" ? -1 : 0;
    const ofGas = own.kind === "gas" ? { ...this.#gases[own.gas], dps_grain: own.grain } : {};
    for (const [name, value] of Object.entries({ ...own.uniforms, ...ofGas })) {
      setUniform(object.material, name, typeof value === "string" ? assets.texture(value) : value);
    }
    return object;
  }

  #arrange(calls: Call[], renderer: THREE.WebGLRenderer, camera: THREE.Camera, isDisplayed: boolean): void {
    for (const pool of this.#pools.values()) pool.used = 0;
    // Away from the canvas only the solids can be shifted, so that comes before what is translucent.
    const ordered = isDisplayed ? calls : [...calls.filter((own) => own.distorts), ...calls.filter((own) => !own.distorts)];
    const point = new THREE.Vector3();
    let depth = Infinity;
    let hasCopied = false;
    this.group.children = ordered.map((own) => {
      const object = this.#take(own, renderer);
      object.parent = this.group;
      // The renderer sorts by this place, and no program reads it. Each is nearer than the last, so they keep their order.
      const distance = own.distorts && !isDisplayed ? 1e6 : -point.fromArray(own.position).applyMatrix4(camera.matrixWorldInverse).z;
      if (object.material.transparent) depth = Math.min(depth - 1e-6, distance);
      object.matrixWorld.setPosition(point.set(0, 0, -Math.min(depth, distance)).applyMatrix4(camera.matrixWorld));
      object.onBeforeRender = (_renderer, _scene, eye, geometry) => {
        this.#lookThrough(eye, renderer);
        if (geometry instanceof THREE.InstancedBufferGeometry && "count" in own) geometry.instanceCount = own.count;
        else geometry.setDrawRange(0, "count" in own ? 6 * own.count : 3);
        if (!own.distorts || !isDisplayed || hasCopied) return;
        this.#shared.dps_behind.value = this.#backdrop.copyCanvas(renderer);
        hasCopied = true;
      };
      return object;
    });
  }

  #lookThrough(camera: THREE.Camera, renderer: THREE.WebGLRenderer): void {
    const { dps_view, dps_projection, dps_near, dps_depth_to_clip, dps_no_depth } = this.#shared;
    const isReversed = renderer.capabilities.reversedDepthBuffer;
    dps_view.value = camera.matrixWorldInverse;
    dps_projection.value = camera.projectionMatrix;
    dps_near.value = (camera as Partial<THREE.PerspectiveCamera>).near ?? 0;
    dps_depth_to_clip.value.fromArray(isReversed ? [1, 0] : [2, -1]);
    dps_no_depth.value = isReversed ? 0 : 1;
  }

  /** Counts an update, and tells whether it is still worth keeping. */
  age(): boolean {
    for (const [key, pool] of this.#pools) {
      if (pool.idleUpdates++ < KEPT_UPDATES) continue;
      pool.objects.forEach((object) => object.material.dispose());
      this.#pools.delete(key);
    }
    return this.#idleUpdates++ < KEPT_UPDATES;
  }

  #disposeGases(): void {
    this.#gases.flatMap((gas) => Object.values(gas)).forEach((texture) => texture.dispose());
  }

  dispose(): void {
    this.group.removeFromParent();
    for (const { objects } of this.#pools.values()) objects.forEach((object) => object.material.dispose());
    Object.values(this.#tables).forEach((table) => table.dispose());
    this.#disposeGases();
    this.#quads.dispose();
    this.#backdrop.dispose();
  }
}
