// A scene's own light and fog, for what is lit.

import { Color, Vector3, type AmbientLight, type Camera, type DirectionalLight, type HemisphereLight, type Scene } from "three";
import type { Light } from "./protocol.js";
import { srgbOf } from "./values.js";

type AnyLight = Partial<Pick<AmbientLight, "isLight" | "isAmbientLight" | "color" | "intensity"> & Pick<HemisphereLight, "isHemisphereLight" | "groundColor"> & Pick<DirectionalLight, "isDirectionalLight" | "target">>;

/** Its strongest directional light, and all that is ambient. With neither, dps has a fixed light. */
export function lightOf(scene: Scene, camera: Camera): Light | undefined {
  const ambient = new Color(0, 0, 0);
  const sun = new Color(0, 0, 0);
  const direction = new Vector3(0, -1, 0);
  let hasAny = false;
  scene.traverseVisible((object) => {
    const { isLight, isAmbientLight, isHemisphereLight, isDirectionalLight, color, groundColor, intensity = 0, target } = object as AnyLight;
    if (!isLight || !color || !(isAmbientLight || isHemisphereLight || isDirectionalLight) || !object.layers.test(camera.layers)) return;
    hasAny = true;
    // In three.js, an intensity of pi shows white as white.
    const own = color.clone().lerp(groundColor ?? color, 0.5).multiplyScalar(intensity / Math.PI);
    if (!target) ambient.add(own);
    else if (own.r + own.g + own.b > sun.r + sun.g + sun.b) {
      sun.copy(own);
      target.getWorldPosition(direction).sub(object.getWorldPosition(new Vector3()));
    }
  });
  return hasAny ? { direction: direction.toArray(), sun: srgbOf(sun), ambient: srgbOf(ambient) } : undefined;
}

/** Its colour and a density. Ours is exponential, and hides half at the same distance. */
export function fogOf({ fog }: Scene): number[] | undefined {
  if (!fog) return undefined;
  const half = "density" in fog ? Math.sqrt(Math.LN2) / fog.density : (fog.near + fog.far) / 2;
  return half > 0 ? [...srgbOf(fog.color), Math.LN2 / half] : undefined;
}
