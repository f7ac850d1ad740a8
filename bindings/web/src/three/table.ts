import { DataTexture, FloatType, RedFormat, RGBAFormat, type WebGLRenderer } from "three";
import { bytesAt } from "./engine.js";
import type { Span } from "./protocol.js";

/** The texels in a row, as `dps::plan::ROW`. */
const ROW = 2048;

/** Numbers that are new in each frame, in a texture that programs read row by row. */
export class Table {
  readonly uniform: { value: DataTexture | null } = { value: null };
  /** For spans that must be joined. */
  #bytes = new Uint8Array();

  constructor(private readonly channels: 1 | 4) {}

  /** Uploads some spans of the engine's memory, end to end. */
  write(spans: Span[], renderer: WebGLRenderer): void {
    const rowBytes = 4 * ROW * this.channels;
    const rows = Math.ceil(spans.reduce((sum, [, own]) => sum + own, 0) / rowBytes);
    if (rows === 0) return;
    let texture = this.uniform.value;
    if (!texture || rows > texture.image.height || 2 * rows + 1 < texture.image.height) {
      this.dispose();
      texture = this.uniform.value = new DataTexture(null, ROW, Math.ceil(1.1 * rows), this.channels === 1 ? RedFormat : RGBAFormat, FloatType);
    }
    const bytes = this.#joined(spans.filter(([, length]) => length > 0), texture.image.height * rowBytes);
    texture.image.data = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    texture.needsUpdate = true;
    // At once, as the engine's memory may change.
    renderer.initTexture(texture);
  }

  /** What follows the spans is never read, so one span needs no copy. */
  #joined(spans: Span[], length: number): Uint8Array {
    const inPlace = spans.length === 1 && spans[0] && bytesAt([spans[0][0], length]);
    if (inPlace && inPlace.length === length) return inPlace;
    if (this.#bytes.length !== length) this.#bytes = new Uint8Array(length);
    let offset = 0;
    for (const span of spans) {
      this.#bytes.set(bytesAt(span), offset);
      offset += span[1];
    }
    return this.#bytes;
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
  }
}
