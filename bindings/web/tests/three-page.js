// The page of three.test.js. Its camera, background and light are those of tests/engines/stage.lua.
import * as THREE from "three";
import { DpsCollider, DpsEffect } from "dps-effect/three";

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(480, 270);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(45, 480 / 270, 0.1, 1000);
camera.position.set(0, 2, 10);
camera.lookAt(0, 0, 0);
const scene = new THREE.Scene();
scene.background = new THREE.Color("#1a2633");
const grey = (level) => new THREE.Color().setRGB(level, level, level, THREE.SRGBColorSpace);
const sun = new THREE.DirectionalLight(grey(0.8), Math.PI);
sun.position.set(0.5, 1, 0.7);
scene.add(sun, new THREE.AmbientLight(grey(0.3), Math.PI));

function tick(count) {
  for (let index = 0; index < count; index++) DpsEffect.update(1 / 60);
}

/** The colour in the middle of a new picture. */
function middle(eye = camera) {
  const gl = renderer.getContext();
  const color = new Uint8Array(4);
  renderer.render(scene, eye);
  gl.readPixels(240, 135, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, color);
  return [...color.subarray(0, 3)];
}

async function probe(options) {
  const effect = await DpsEffect.load("probe.lua", options);
  scene.add(effect);
  return effect;
}

Object.assign(window, { THREE, DpsCollider, DpsEffect, renderer, camera, scene, tick, middle, probe });
