// The programs, pictures and meshes that calls name. The engine sends each once, until it is told that the page has let go of it.

import * as THREE from "three";
import { call, copyOf, isStarted } from "./engine.js";
import type { Asset, Cells, Picture, Program } from "./protocol.js";

/** The most updates for which something is kept while it is not drawn. */
export const KEPT_UPDATES = 600;

const WRAPS = { Repeat: THREE.RepeatWrapping, Clamp: THREE.ClampToEdgeWrapping, Mirror: THREE.MirroredRepeatWrapping };

/** The attributes of a corner, with their widths. */
const CORNER = { position: 3, normal: 3, uv: 2, color: 4 };

function pictureOf({ levels, isSrgb, wraps, isSmooth, hasMipmaps }: Picture): THREE.Texture {
  const images = levels.map(({ size: [width, height], bytes }) => ({ data: new Uint8Array(copyOf(bytes)), width, height }));
  const texture = new THREE.DataTexture(images[0]?.data, images[0]?.width, images[0]?.height);
  if (images.length > 1) texture.mipmaps = images;
  else texture.generateMipmaps = hasMipmaps;
  texture.magFilter = isSmooth ? THREE.LinearFilter : THREE.NearestFilter;
  const shrinking = isSmooth ? THREE.LinearMipmapNearestFilter : THREE.NearestMipmapNearestFilter;
  texture.minFilter = hasMipmaps ? shrinking : texture.magFilter;
  texture.wrapS = WRAPS[wraps[0]];
  texture.wrapT = WRAPS[wraps[1]];
  texture.colorSpace = isSrgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  texture.needsUpdate = true;
  return texture;
}

export function cellsOf({ size, bytes }: Cells, wrap: THREE.Wrapping): THREE.Data3DTexture {
  const texture = new THREE.Data3DTexture(new Float32Array(copyOf(bytes)), ...size);
  texture.type = THREE.FloatType;
  // WebGL always filters these, and whole floats only with an extension.
  texture.internalFormat = "RGBA16F";
  texture.minFilter = texture.magFilter = THREE.LinearFilter;
  texture.wrapS = texture.wrapT = texture.wrapR = wrap;
  texture.needsUpdate = true;
  return texture;
}

function build(asset: Asset): Program | THREE.Texture | THREE.BufferGeometry {
  switch (asset.kind) {
    case "program":
      return asset;
    case "picture":
      return pictureOf(asset);
    case "grain":
      return cellsOf(asset, THREE.RepeatWrapping);
    case "curves": {
      const numbers = new Float32Array(copyOf(asset.bytes));
      const texture = new THREE.DataTexture(numbers, asset.width, numbers.length / 4 / asset.width, THREE.RGBAFormat, THREE.FloatType);
      texture.needsUpdate = true;
      return texture;
    }
    case "mesh": {
      const geometry = new THREE.InstancedBufferGeometry();
      const corners = new THREE.InterleavedBuffer(new Float32Array(copyOf(asset.corners)), 12);
      let offset = 0;
      for (const [name, width] of Object.entries(CORNER)) {
        geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(corners, width, offset));
        offset += width;
      }
      geometry.setIndex(new THREE.BufferAttribute(new Uint32Array(copyOf(asset.indexes)), 1));
      geometry.boundingSphere = new THREE.Sphere();
      return geometry;
    }
  }
}

class Assets {
  /** What a script makes anew for each frame is drawn once, and so is soon let go. */
  readonly #all = new Map<string, { built: ReturnType<typeof build>; updatesLeft: number }>();

  add(assets: Record<string, Asset>): void {
    for (const [key, asset] of Object.entries(assets)) this.#all.set(key, { built: build(asset), updatesLeft: 0 });
  }

  #use(key: string): ReturnType<typeof build> {
    const own = this.#all.get(key);
    if (!own) throw new Error("dps has lost one of its own assets.");
    own.updatesLeft = Math.min(own.updatesLeft + 10, KEPT_UPDATES);
    return own.built;
  }

  program(key: string): Program {
    return this.#use(key) as Program;
  }

  texture(key: string): THREE.Texture {
    return this.#use(key) as THREE.Texture;
  }

  mesh(key: string): THREE.InstancedBufferGeometry {
    return this.#use(key) as THREE.InstancedBufferGeometry;
  }

  /** Counts an update, or lets go of all. */
  age(isFinal: boolean): void {
    const keys: string[] = [];
    for (const [key, own] of this.#all) {
      if (!isFinal && own.updatesLeft-- > 0) continue;
      if ("dispose" in own.built) own.built.dispose();
      this.#all.delete(key);
      keys.push(key);
    }
    if (keys.length > 0 && isStarted()) call("forget", { keys });
  }
}

export const assets = new Assets();
