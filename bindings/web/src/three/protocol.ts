// What the page asks of the engine, and what it is told. three/protocol.rs and three/drawing.rs have the same.

import type { Message, Param, Problem, Value } from "../protocol.js";

/** A position, and then a quaternion. */
export type Pose = number[];
/** An address in the engine's memory, and a length in bytes. */
export type Span = [number, number];
export type Triple = [number, number, number];

export interface Light {
  direction: Triple;
  sun: Triple;
  ambient: Triple;
}

export interface Cells {
  size: Triple;
  bytes: Span;
}

export interface Program {
  kind: "program";
  stages: [string, string];
  /** Without the script's shader, which is from that file. */
  plain: [string, string] | null;
  file: string | null;
}

export interface Picture {
  kind: "picture";
  levels: { size: [number, number]; bytes: Span }[];
  isSrgb: boolean;
  wraps: ["Repeat" | "Clamp" | "Mirror", "Repeat" | "Clamp" | "Mirror"];
  isSmooth: boolean;
  hasMipmaps: boolean;
}

export type Asset =
  | Program
  | Picture
  | { kind: "curves"; width: number; bytes: Span }
  | { kind: "mesh"; corners: Span; indexes: Span }
  | ({ kind: "grain" } & Cells);

export type Blend = "Alpha" | "Additive" | "Premultiplied" | "Multiply" | "Subtract" | "Holdout";

export type Call = (
  | { kind: "quads"; count: number }
  | { kind: "Triangles" | "Lines" | "Points"; mesh: string; count: number }
  | { kind: "gas"; gas: number; grain: string }
) & {
  program: string;
  /** A string is the key of an asset. */
  uniforms: Record<string, boolean | number | number[] | string>;
  /** With none it is opaque. */
  blend: Blend | null;
  writesDepth: boolean;
  testsDepth: boolean;
  readsDepth: boolean;
  distorts: boolean;
  position: Triple;
};

export interface Drawing {
  tables: Record<string, Span[]>;
  gases: Record<string, Cells>[];
  calls: Call[];
  /** Those that have not been sent before. */
  assets: Record<string, Asset>;
}

export interface News {
  events: { instance: number | null; name: string; values: Value[] }[];
  impacts: { instance: number | null; collider: number; position: Triple; normal: Triple; speed: number }[];
  /** Each instance that has gone, and whether it failed. */
  ended: [number, boolean][];
}

type Named = [string, Value][];

/** What goes with each request, and what comes of it. */
export interface Requests {
  load: [{ effect: number; file: string; isBundled: boolean; params: Named }, Param[]];
  unload: [{ effect: number }, null];
  play: [{ effect: number; instance: number; pose: Pose; scale: number; seed?: number; isLocal: boolean; keep: boolean; inputs: Named }, null];
  teleport: [{ instance: number; pose: Pose }, null];
  style: [{ instance: number; speed: number; density: number; tint: number[]; mask: number }, null];
  setInput: [{ instance: number; name: string; value: Value }, null];
  setParam: [{ instance: number; name: string; value: Value }, null];
  send: [{ instance: number; name: string; values: Value[] }, null];
  stop: [{ instance: number }, null];
  remove: [{ instance: number }, null];
  count: [{ instance?: number }, number];
  addCollider: [{ collider: number; pose: Pose; friction: number; bounce: number; kills: boolean; mask: number }, null];
  moveCollider: [{ collider: number; pose: Pose }, null];
  removeCollider: [{ collider: number }, null];
  budget: [{ particles?: number }, null];
  advance: [{ seconds: number; moved: number[] }, News];
  draw: [{ view: number[]; projection: number[]; size: number[]; isLinear: boolean; shown: number[]; hidden: number[]; light?: Light; fog?: number[] }, Drawing];
  forget: [{ keys: string[] }, null];
  memory: [object, number];
}

export interface Reply<Result> {
  result?: Result;
  error: Problem | null;
  messages: Message[];
}
