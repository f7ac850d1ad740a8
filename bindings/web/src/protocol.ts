// What the page, the worker and the engine say to each other. engine/protocol.rs has the same.

/** A value that goes to or from Lua. */
export type Value = null | boolean | number | string | Value[] | { [key: string]: Value };

/** A parameter that the script has declared with `dps.Param`. */
export interface Param {
  name: string;
  kind: "number" | "boolean" | "string" | "color" | "vector" | "curve" | "gradient";
  value: Value;
  /** The value as it is written after `--set`. */
  text: string;
  /** The default that the script gives, written in the same way. */
  defaultText: string;
  min: number | null;
  max: number | null;
  /** All that it may be; empty for any. */
  choices: Value[];
  /** Whether it is from `dps.Input`, so that it can change with no restart. */
  isInput: boolean;
}

/** A script's error, or why nothing can be played. */
export interface Problem {
  /** It starts with the file and the line, where they are known. */
  message: string;
  traceback: string[];
  /** The parameter whose new value was refused, if that is the problem. */
  param?: string;
}

/** What a script has printed or been warned of, or the failure of one of its instances or mods. */
export interface Message {
  kind: "print" | "warning" | "error";
  text: string;
}

/** What a script has sent with `dps.Emit`. */
export interface Emitted {
  name: string;
  values: Value[];
}

export interface Status {
  ticks: number;
  particles: number;
  takesMouse: boolean;
  /** Whether an error has stopped the effect. */
  hasFailed: boolean;
}

type Point = { x: number; y: number };
type Nothing = Record<string, never>;

export type Request =
  | { load: { file: string; bundled: boolean; seed: number; params: [string, string][]; draws: boolean; ticks: number; paused: boolean } }
  | { restart: Nothing }
  | { advance: { seconds: number } }
  | { tick: { count: number } }
  | { setParam: { name: string; value: string; paused: boolean } }
  | { send: { name: string; values: Value[] } }
  | { key: { name: string; pressed: boolean } }
  | { mouse: Point & { button: number; pressed: boolean } }
  | { mouseMove: Point }
  | { turn: Point }
  | { pan: Point }
  | { zoom: { notches: number } }
  | { resetCamera: Nothing }
  | { resize: { width: number; height: number } }
  | { newContext: Nothing }
  | { draw: { transparent: boolean } }
  | { dump: Nothing }
  | { revise: Revision & { paused: boolean } }
  | { catalog: Nothing }
  | { view: Nothing }
  | { pick: Point };

/** An edited text. `forget` names the parameters that go back to their defaults. */
export interface Revision {
  code: string;
  sparesAssets: boolean;
  forget: string[];
}

export interface Reply {
  error?: Problem;
  messages: Message[];
  events?: Emitted[];
  status?: Status;
  params?: Param[];
  dump?: string;
  /** To one of the requests of an editor. */
  answer?: unknown;
  picture?: Blob;
}

/** Where a script's files come from: those given, and then what lies below a URL. */
export interface Files {
  given: Record<string, Uint8Array>;
  base?: string;
}

export interface Batch {
  requests: Request[];
  /** With the first batch. */
  canvas?: OffscreenCanvas;
  files?: Files;
  wantsPicture?: boolean;
}

/** A reply to each request of a batch; or that the canvas is to be drawn again; or that the worker is of no more use. */
export type Answer = { replies: Reply[] } | { isBlank: true } | { fatal: string };
