import { DataTexture, FloatType, RedFormat, RGBAFormat } from "three";
import { bytesAt } from "./engine.js";
import type { Span } from "./protocol.js";

/** The texels in a row, as `dps::plan::ROW`. */
const ROW = 2048;

/** Numbers that are new in each frame, in a texture that programs read row by row. */
export class Table {
  readonly uniform: { value: DataTexture | null } = { value: null };
  #bytes = new Uint8Array();

  constructor(private readonly channels: 1 | 4) {}

  /** Takes some spans of the engine's memory, end to end. */
  write(spans: Span[]): void {
    const length = spans.reduce((sum, [, own]) => sum + own, 0);
    if (length === 0) return;
    if (!this.uniform.value || length > this.#bytes.length || 2 * length + 4 * ROW * this.channels < this.#bytes.length) {
      this.dispose();
      const rows = Math.ceil((1.2 * length) / (4 * ROW * this.channels));
      const numbers = new Float32Array(rows * ROW * this.channels);
      this.#bytes = new Uint8Array(numbers.buffer);
      this.uniform.value = new DataTexture(numbers, ROW, rows, this.channels === 1 ? RedFormat : RGBAFormat, FloatType);
    }
    let offset = 0;
    for (const span of spans) {
      this.#bytes.set(bytesAt(span), offset);
      offset += span[1];
    }
    this.uniform.value.needsUpdate = true;
  }

  dispose(): void {
    this.uniform.value?.dispose();
    this.uniform.value = null;
  }
}
