// A call's program and its blend, as a material.

import * as THREE from "three";
import { assets } from "./assets.js";
import type { Blend, Call, Program } from "./protocol.js";

const PRECISIONS = "precision highp float;\nprecision highp int;\nprecision highp sampler2D;\n";

/** A program that distorts gives how far. This shows what is there. */
const distorting = (fragment: string): string => `#define main dps_find_shift
${fragment}
#undef main
uniform sampler2D dps_behind;
void main() {
    dps_find_shift();
    vec2 shift = dps_result.xy * dps_viewport.y;
    if (!(dot(shift, shift) > 1e-4)) discard;
    vec2 from = clamp(gl_FragCoord.xy + shift, dps_origin + 0.5, dps_origin + dps_viewport - 0.5);
    dps_result = textureLod(dps_behind, from / vec2(textureSize(dps_behind, 0)), 0.0);
}`;

const COVERING = { blendSrc: THREE.OneFactor, blendDst: THREE.OneMinusSrcAlphaFactor };
const SAME_ALPHA = { blendSrcAlpha: THREE.ZeroFactor, blendDstAlpha: THREE.OneFactor };

/** For premultiplied colour. */
const BLENDS: Record<Blend, THREE.ShaderMaterialParameters> = {
  Alpha: COVERING,
  Premultiplied: COVERING,
  Additive: { blendSrc: THREE.OneFactor, blendDst: THREE.OneFactor, ...SAME_ALPHA },
  Multiply: { blendSrc: THREE.DstColorFactor, blendDst: THREE.OneMinusSrcAlphaFactor, ...SAME_ALPHA },
  Subtract: { blendEquation: THREE.ReverseSubtractEquation, blendEquationAlpha: THREE.AddEquation, blendSrc: THREE.OneFactor, blendDst: THREE.OneFactor, ...SAME_ALPHA },
  Holdout: { colorWrite: false },
};

/** If a file of GLSL does not compile, this says where, and does without it. */
function soundStages(program: Program, renderer: THREE.WebGLRenderer): [string, string] {
  const gl = renderer.getContext();
  const shader = program.plain && gl.createShader(gl.FRAGMENT_SHADER);
  if (!program.plain || !shader) return program.stages;
  gl.shaderSource(shader, `#version 300 es\n${PRECISIONS}${program.stages[1]}`);
  gl.compileShader(shader);
  if (gl.getShaderParameter(shader, gl.COMPILE_STATUS) === false) {
    const log = gl.getShaderInfoLog(shader) ?? "";
    console.error("%s", `${program.file}${/\b0(:\d+)/.exec(log)?.[1] ?? ""}: the shader does not compile: ${log}`);
    program.stages = program.plain;
  }
  gl.deleteShader(shader);
  program.plain = null;
  return program.stages;
}

/** Equal for calls that one material can serve. */
export const materialKey = (call: Call): string => [call.program, call.kind, call.blend, call.writesDepth, call.testsDepth].join();

/** `shared` has the uniforms that all the calls of a view have. */
export function materialOf(call: Call, shared: Record<string, THREE.IUniform>, renderer: THREE.WebGLRenderer): THREE.RawShaderMaterial {
  const [vertex, fragment] = soundStages(assets.program(call.program), renderer);
  const isBlended = call.blend !== null && !call.distorts;
  return new THREE.RawShaderMaterial({
    name: "dps",
    glslVersion: THREE.GLSL3,
    vertexShader: PRECISIONS + vertex,
    fragmentShader: PRECISIONS + (call.distorts ? distorting(fragment) : fragment),
    uniforms: { ...shared },
    side: THREE.DoubleSide,
    forceSinglePass: true,
    transparent: call.blend !== null && call.blend !== "Holdout",
    blending: isBlended ? THREE.CustomBlending : THREE.NoBlending,
    depthWrite: call.writesDepth,
    depthFunc: call.testsDepth ? THREE.LessEqualDepth : THREE.AlwaysDepth,
    ...(call.blend && isBlended ? BLENDS[call.blend] : {}),
  });
}

export function setUniform(material: THREE.RawShaderMaterial, name: string, value: unknown): void {
  const item = name.endsWith("]") && /^(\w+)\[(\d+)\]$/.exec(name);
  if (!item) {
    (material.uniforms[name] ??= { value }).value = value;
    return;
  }
  // three.js takes all of an array as one list of numbers.
  const numbers = [value].flat().map(Number);
  const list = (material.uniforms[item[1] ?? ""] ??= { value: [] }).value as number[];
  numbers.forEach((number, index) => (list[Number(item[2]) * numbers.length + index] = number));
}
