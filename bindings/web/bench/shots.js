// The page of three.js beside this. All is simulated, uploaded and drawn, but the rasteriser's own process is not timed.
import * as THREE from "three";
import * as quarks from "three.quarks";
import { DpsEffect } from "dps-effect/three";

const SHOTS = 500;
const FRAMES = 120;

const renderer = new THREE.WebGLRenderer();
renderer.setSize(64, 64);
const camera = new THREE.PerspectiveCamera(60);
camera.position.set(12, 10, 30);

async function ours(scene, blend) {
  const first = await DpsEffect.load("shot.lua", { params: { blend } });
  const effects = Array.from({ length: SHOTS }, (_, index) => (index ? first.clone() : first));
  scene.add(...effects);
  return { shots: effects, objects: effects, update: DpsEffect.update };
}

function theirs(scene) {
  const batches = new quarks.BatchedRenderer();
  const material = new THREE.MeshBasicMaterial({ blending: THREE.AdditiveBlending, transparent: true });
  const shots = Array.from({ length: SHOTS }, () => new quarks.ParticleSystem({
    duration: 1,
    looping: false,
    worldSpace: true,
    startLife: new quarks.ConstantValue(1),
    startSpeed: new quarks.IntervalValue(2, 4),
    startSize: new quarks.ConstantValue(0.1),
    emissionOverTime: new quarks.ConstantValue(0),
    emissionBursts: [{ time: 0, count: new quarks.ConstantValue(200), cycle: 1, interval: 0.01, probability: 1 }],
    shape: new quarks.PointEmitter(),
    material,
    behaviors: [
      new quarks.ApplyForce(new quarks.Vector3(0, -1, 0), new quarks.ConstantValue(9.8)),
      new quarks.ColorOverLife(new quarks.Gradient([[new quarks.Vector3(1, 0.75, 0.25), 0], [new quarks.Vector3(1, 0.13, 0), 1]], [[1, 0], [0, 1]])),
    ],
  }));
  const objects = shots.map((shot) => shot.emitter);
  scene.add(batches, ...objects);
  shots.forEach((shot) => batches.addSystem(shot));
  return { shots, objects, update: (seconds) => batches.update(seconds) };
}

/** Each shot starts again when it has ended, and they take turns. */
async function milliseconds(make) {
  const scene = new THREE.Scene();
  const { shots, objects, update } = await make(scene);
  const gl = renderer.getContext();
  const times = [];
  objects.forEach((object, index) => object.position.set(index % 25, 0, -index / 25));
  for (let frame = 0; frame < 60 + FRAMES; frame++) {
    const start = performance.now();
    for (let index = frame % 60; index < SHOTS; index += 60) shots[index].restart();
    update(1 / 60);
    // Until the measured frames, it is enough to draw some.
    if (frame >= 50) renderer.render(scene, camera);
    times.push(performance.now() - start);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
  const { triangles } = renderer.info.render;
  if (triangles < 0.95 * 2 * 200 * SHOTS) throw new Error(`Only ${triangles} triangles were drawn.`);
  shots.forEach((shot) => shot.dispose());
  return times.slice(60).sort((a, b) => a - b)[FRAMES / 2];
}

export async function measure() {
  return {
    "three.quarks": await milliseconds(theirs),
    "dps, additive": await milliseconds((scene) => ours(scene, "ADDITIVE")),
    "dps, sorted": await milliseconds((scene) => ours(scene, "ALPHA")),
  };
}
