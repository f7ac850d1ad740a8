import type { Answer, Batch, Reply } from "./protocol.js";

/** A worker with its canvas. It answers batches in order. */
export class Link {
  readonly canvas = document.createElement("canvas");
  /** Why it is of no more use. */
  failure: string | undefined;
  readonly #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  readonly #waiting: ((replies: Reply[]) => void)[] = [];
  #hasSentCanvas = false;

  constructor(onBlank: () => void, onFailure: (message: string) => void) {
    const fail = (message: string) => {
      this.close(message);
      onFailure(message);
    };
    this.#worker.onerror = () => fail("The engine could not be loaded.");
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      if ("replies" in data) this.#waiting.shift()?.(data.replies);
      else if ("fatal" in data) fail(data.fatal);
      else onBlank();
    };
  }

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  /** Gives no replies once it is closed. */
  send(batch: Batch): Promise<Reply[]> {
    if (this.failure !== undefined) return Promise.resolve([]);
    const canvas = this.#hasSentCanvas ? undefined : this.canvas.transferControlToOffscreen();
    this.#hasSentCanvas = true;
    this.#worker.postMessage({ ...batch, canvas }, canvas ? [canvas] : []);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  close(reason = "closed"): void {
    this.failure ??= reason;
    this.#worker.terminate();
    this.#waiting.splice(0).forEach((resolve) => resolve([]));
  }
}
