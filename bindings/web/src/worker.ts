// The engine runs here, so that no script can hold up the page.

import start, { type Engine } from "dps-engine";
import { avoidFeedback } from "./feedback.js";
import type { Answer, Batch, Files, Reply, Request } from "./protocol.js";

interface ProvokingVertex {
  readonly FIRST_VERTEX_CONVENTION_WEBGL: number;
  provokingVertexWEBGL(convention: number): void;
}

const NO_WEBGL = "This browser has no WebGL 2, or it is turned off, so effects cannot be drawn.";

let files: Files = { given: {} };
let gl: WebGL2RenderingContext | undefined;
let lastFrame: WebGLSync | null = null;

/** A script reads its files as it runs, so this waits, as a worker may. */
function download(url: URL): Uint8Array | undefined {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  // Many servers answer for a missing file with their front page.
  const isFile = request.status === 200 && !request.getResponseHeader("content-type")?.startsWith("text/html");
  return isFile ? new Uint8Array(request.response as ArrayBuffer) : undefined;
}

function readFile(path: string): Uint8Array | undefined {
  if (path === "/font") return download(new URL("./font.ttf", import.meta.url));
  if (Object.hasOwn(files.given, path)) return files.given[path];
  return files.base === undefined ? undefined : download(new URL(path.split("/").map(encodeURIComponent).join("/"), files.base));
}

function call(engine: Engine, request: Request): Reply {
  const text = engine.stringToNewUTF8(JSON.stringify(request, (_, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value)));
  const reply = JSON.parse(engine.UTF8ToString(engine._dps_call(text))) as Reply;
  engine._free(text);
  return reply;
}

function useContext(engine: Engine, canvas: OffscreenCanvas): void {
  gl = canvas.getContext("webgl2", { antialias: false, depth: false, premultipliedAlpha: false }) ?? undefined;
  if (!gl) throw new Error(NO_WEBGL);
  if (!gl.getExtension("EXT_color_buffer_float") && !gl.getExtension("EXT_color_buffer_half_float")) {
    throw new Error("This browser's WebGL 2 cannot draw in floating point, so effects cannot be drawn.");
  }
  // Metal and Direct3D take a flat varying from a triangle's first vertex, and are slow at WebGL's rule, which takes the last.
  // Each of ours is the same at all three, so either will do.
  const provoking = gl.getExtension("WEBGL_provoking_vertex") as ProvokingVertex | null;
  provoking?.provokingVertexWEBGL(provoking.FIRST_VERTEX_CONVENTION_WEBGL);
  avoidFeedback(gl);
  lastFrame = null;
  engine.GL.makeContextCurrent(engine.GL.registerContext(gl, { majorVersion: 2, minorVersion: 0, enableExtensionsByDefault: true }));
  const { error } = call(engine, { newContext: {} });
  if (error) throw new Error(error.message);
}

function adopt(engine: Engine, canvas: OffscreenCanvas): void {
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    inTurn(() => {
      useContext(engine, canvas);
      return { isBlank: true };
    });
  });
  useContext(engine, canvas);
}

/** Without this, frames would queue up in front of a slow GPU. */
async function waitForLastFrame(gl: WebGL2RenderingContext): Promise<void> {
  while (lastFrame && gl.clientWaitSync(lastFrame, 0, 0) === gl.TIMEOUT_EXPIRED) await new Promise((wake) => setTimeout(wake, 1));
  gl.deleteSync(lastFrame);
  lastFrame = null;
}

function carryOut(engine: Engine, request: Request): Reply {
  if (gl && "resize" in request) Object.assign(gl.canvas, request.resize);
  if (!gl || !("draw" in request)) return call(engine, request);
  if (gl.isContextLost()) return { messages: [] };
  try {
    const reply = call(engine, request);
    lastFrame = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    return gl.isContextLost() ? { ...reply, error: undefined } : reply;
  } catch (error) {
    if (gl.isContextLost()) throw new Error("lost", { cause: error });
    throw error;
  }
}

async function answer(batch: Batch): Promise<Answer> {
  const engine = await started;
  if (batch.canvas) adopt(engine, batch.canvas);
  if (gl) await waitForLastFrame(gl);
  const before = files;
  files = batch.files ?? files;
  const replies = batch.requests.map((request) => carryOut(engine, request));
  // The effect before goes on, and may still read its own.
  if (batch.requests.some((request, index) => "load" in request && replies[index]?.error)) files = before;
  if (batch.wantsPicture && gl) replies.push({ messages: [], picture: await (gl.canvas as OffscreenCanvas).convertToBlob() });
  return { replies };
}

const started = start({ readFile });
let queue = Promise.resolve();

function inTurn(work: () => Answer | Promise<Answer>): void {
  const fatal = (error: unknown): Answer => ({ fatal: error instanceof Error ? error.message : "The engine has failed." });
  queue = queue.then(work).catch(fatal).then((answer) => postMessage(answer));
}

onmessage = ({ data }: MessageEvent<Batch>) => inTurn(() => answer(data));
