import { listen } from "./input.js";
import { Link } from "./link.js";
import type { Batch, Emitted, Files, Message, Param, Problem, Reply, Request, Status, Value } from "./protocol.js";

/** A script that is given as text or bytes. */
export interface Source {
  /** Lua, or the bytes of a pack. */
  code: string | Uint8Array;
  /** For messages. A pack's ends in `.zip`. */
  name?: string;
  /** Other files that it reads, by their paths. */
  files?: Record<string, string | Uint8Array>;
  /** The URL of a folder that has the rest. */
  base?: string;
}

export interface DpsEventMap {
  "dps-load": CustomEvent<Param[]>;
  "dps-error": CustomEvent<Problem>;
  "dps-message": CustomEvent<Message>;
  "dps-emit": CustomEvent<Emitted>;
}

interface Loaded {
  file: string;
  bundled: boolean;
  files: Files;
}

/** How long a new script waits for one that is still running, before that one's worker is ended. In milliseconds. */
const PATIENCE = 1500;

const STYLE = `
  :host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; background: #000; }
  :host([hidden]) { display: none; }
  :host([transparent]) { background: none; }
  :host([orbit]) { touch-action: none; cursor: grab; }
  canvas { position: absolute; width: 100%; height: 100%; }
  p { position: absolute; inset: auto 0 0; margin: 0; padding: 8px 12px; max-height: 50%; overflow: auto; font: 13px monospace;
      white-space: pre-wrap; overflow-wrap: anywhere; color: #ffd9d4; background: #4a1512e6; }
  p:empty { display: none; }`;

// So that a server which renders pages can import this.
const Base = globalThis.HTMLElement ?? Object;

/**
 * `<dps-effect src="fire.lua">`. `src` is a script or a pack; `effect` names one that comes with dps instead. `seed` and `params`
 * ("rate=2; gold=1,0.5,0") are read as it loads. `paused`, `transparent` and `orbit` are switches.
 */
export class DpsEffect extends Base {
  static readonly observedAttributes = ["src", "effect", "seed", "params", "paused", "transparent"];

  /** What the script has declared. */
  params: Param[] = [];
  readonly #notice = document.createElement("p");
  readonly #changed = new Map<string, string>();
  readonly #observers = [
    new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      this.#wake();
    }),
    new ResizeObserver(() => this.#redraw()),
  ];
  #link: Link | undefined;
  #loaded: Loaded | undefined;
  #status: Status = { ticks: 0, particles: 0, takesMouse: false };
  #loads = 0;
  #input: Request[] = [];
  #size = "";
  #isOnScreen = false;
  #isDrawn = true;
  #isAwake = false;
  #lastTime: number | undefined;

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    Object.assign(this.#notice, { role: "alert", part: "error" });
    root.append(this.#notice);
    listen(this, {
      orbits: () => this.hasAttribute("orbit"),
      takesMouse: () => this.#status.takesMouse,
      hear: (request) => {
        if (this.#input.length < 256) this.#input.push(request);
        this.#redraw();
      },
    });
  }

  get paused(): boolean {
    return this.hasAttribute("paused");
  }

  set paused(isPaused: boolean) {
    this.toggleAttribute("paused", isPaused);
  }

  /** Effect time, in seconds. */
  get time(): number {
    return this.#status.ticks / 60;
  }

  get particleCount(): number {
    return this.#status.particles;
  }

  /** Plays a script, with the values that `setParam` has given. If its top level fails, the one before goes on, and this gives false. */
  load({ code, name = "effect.lua", files = {}, base }: Source): Promise<boolean> {
    const bytes = (content: string | Uint8Array) => (typeof content === "string" ? new TextEncoder().encode(content) : content);
    const given = Object.fromEntries(Object.entries({ ...files, [name]: code }).map(([path, content]) => [path, bytes(content)]));
    return this.#start({ file: name, bundled: false, files: { given, base: base && new URL(base, document.baseURI).href } });
  }

  /** The value is a number, a boolean, a list of numbers, or text as after `--set`. Gives whether it was taken. */
  async setParam(name: string, value: number | boolean | string | number[]): Promise<boolean> {
    const isTaken = await this.#ask({ setParam: { name, value: String(value) } });
    if (isTaken) this.#changed.set(name, String(value));
    return isTaken;
  }

  /** Forgets what `setParam` has given, from the next load on. */
  forgetParams(): void {
    this.#changed.clear();
  }

  /** Runs the script's handlers for an event whose name has a colon. */
  send(name: string, ...values: Value[]): Promise<boolean> {
    return this.#ask({ send: { name, values } });
  }

  restart(): Promise<boolean> {
    return this.#ask({ restart: {} });
  }

  /** Runs so many ticks of 1/60 s, even while it is paused. */
  step(count = 1): Promise<boolean> {
    return this.#ask({ tick: { count } });
  }

  resetCamera(): Promise<boolean> {
    return this.#ask({ resetCamera: {} });
  }

  /** This moment as a PNG. */
  async snapshot(): Promise<Blob | undefined> {
    return (await this.#exchange({ requests: [...this.#resizing(), this.#drawing()], wantsPicture: true })).at(-1)?.picture;
  }

  connectedCallback(): void {
    this.#observers.forEach((observer) => observer.observe(this));
    if (this.#loaded && !this.#link) void this.#start(this.#loaded);
  }

  disconnectedCallback(): void {
    this.#observers.forEach((observer) => observer.disconnect());
    this.#isOnScreen = false;
    // One that is only being moved keeps its worker.
    queueMicrotask(() => this.isConnected || this.#unlink());
  }

  attributeChangedCallback(name: string): void {
    if (name === "paused" || name === "transparent") return this.#redraw();
    // Attributes that are set together cause one load.
    const turn = ++this.#loads;
    queueMicrotask(() => turn === this.#loads && void this.#follow(turn));
  }

  async #follow(turn: number): Promise<unknown> {
    const [src, effect] = [this.getAttribute("src"), this.getAttribute("effect")];
    this.forgetParams();
    if (effect !== null) return this.#start({ file: effect, bundled: true, files: { given: {} } });
    if (src === null) return this.#loaded && this.#start(this.#loaded);
    try {
      const response = await fetch(src);
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      const [code, url] = [new Uint8Array(await response.arrayBuffer()), new URL(response.url)];
      const base = url.protocol.startsWith("http") ? new URL(".", url).href : undefined;
      const name = base ? decodeURIComponent(url.pathname.split("/").pop() ?? "") : "";
      return turn === this.#loads && (await this.load({ code, name: name || undefined, base }));
    } catch (cause) {
      if (turn === this.#loads) this.#fail({ message: `${src}: ${(cause as Error).message}`, traceback: [] });
    }
  }

  async #start(loaded: Loaded): Promise<boolean> {
    const turn = ++this.#loads;
    if (this.#link?.isBusy) {
      const link = this.#link;
      const isStuck = await Promise.race([link.send({ requests: [] }).then(() => false), new Promise((wake) => setTimeout(wake, PATIENCE, true))]);
      if (turn !== this.#loads) return false;
      if (isStuck) this.#unlink();
    }
    if (this.#link?.failure !== undefined) this.#unlink();
    if (!this.#link && !this.#relink()) return false;
    const attribute = (this.getAttribute("params") ?? "").split(";").flatMap((pair) => [...pair.matchAll(/^\s*([^=]+?)\s*=\s*(.*?)\s*$/gs)]);
    const params = [...attribute.map(([, name = "", value = ""]): [string, string] => [name, value]), ...this.#changed];
    const load = { file: loaded.file, bundled: loaded.bundled, seed: Number(this.getAttribute("seed")), params, draws: true };
    const reply = (await this.#exchange({ requests: [...this.#resizing(), { load }], files: loaded.files })).at(-1);
    if (!reply || reply.error) return false;
    [this.#loaded, this.#notice.textContent, this.#lastTime] = [loaded, "", undefined];
    this.#tell("dps-load", this.params);
    this.#redraw();
    return true;
  }

  #relink(): boolean {
    if (!("transferControlToOffscreen" in HTMLCanvasElement.prototype)) {
      this.#fail({ message: "This browser has no WebGL 2 for workers, so effects cannot be drawn.", traceback: [] });
      return false;
    }
    const onFailure = (message: string) => {
      // A context that is lost in the middle of a frame can take the engine with it.
      if (message === "lost" && this.#loaded) void this.#start(this.#loaded);
      else this.#fail({ message, traceback: [] });
    };
    [this.#link, this.#size] = [new Link(() => this.#redraw(), onFailure), ""];
    this.#notice.before(this.#link.canvas);
    return true;
  }

  #unlink(): void {
    this.#link?.close();
    this.#link?.canvas.remove();
    this.#link = undefined;
  }

  async #ask(request: Request): Promise<boolean> {
    const [reply] = await this.#exchange({ requests: [request] });
    this.#redraw();
    return reply !== undefined && !reply.error;
  }

  async #exchange(batch: Batch): Promise<Reply[]> {
    const replies = (await this.#link?.send(batch)) ?? [];
    for (const { status, params, messages, events, error } of replies) {
      [this.#status, this.params] = [status ?? this.#status, params ?? this.params];
      messages.forEach((message) => this.#tell("dps-message", message));
      events?.forEach((event) => this.#tell("dps-emit", event));
      if (error) this.#fail(error);
      else if (params) this.#notice.textContent = "";
    }
    return replies;
  }

  #tell<K extends keyof DpsEventMap>(type: K, detail: DpsEventMap[K]["detail"]): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  #fail(problem: Problem): void {
    this.#notice.textContent = problem.message;
    this.#tell("dps-error", problem);
  }

  #resizing(): Request[] {
    // More than two pixels to a point cost much and show little.
    const pixels = (points: number) => Math.min(Math.max(Math.round(points * Math.min(devicePixelRatio, 2)), 1), 4096);
    const [resize, before] = [{ width: pixels(this.clientWidth), height: pixels(this.clientHeight) }, this.#size];
    this.#size = JSON.stringify(resize);
    return this.#size === before ? [] : [{ resize }];
  }

  #drawing(): Request {
    return { draw: { transparent: this.hasAttribute("transparent") } };
  }

  #redraw(): void {
    this.#isDrawn = false;
    this.#wake();
  }

  /** Asks for one frame at a time, for as long as there is something to show. */
  #wake(): void {
    if (this.#isAwake) return;
    if (!this.#isOnScreen || !this.#loaded || !this.#link || this.#link.failure !== undefined || (this.paused && this.#isDrawn)) {
      this.#lastTime = undefined;
      return;
    }
    this.#isAwake = true;
    requestAnimationFrame((time) => {
      const passing = this.paused ? [] : [{ advance: { seconds: (time - (this.#lastTime ?? time)) / 1000 } }];
      [this.#lastTime, this.#isDrawn] = [time, true];
      void this.#exchange({ requests: [...this.#resizing(), ...this.#input.splice(0), ...passing, this.#drawing()] }).then(() => {
        this.#isAwake = false;
        this.#wake();
      });
    });
  }
}
