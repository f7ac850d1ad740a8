import { Attributes, parsePairs } from "./attributes.js";
import { download } from "./download.js";
import { listen } from "./input.js";
import { Link } from "./link.js";
import type { Batch, Emitted, Files, Message, Param, Problem, Reply, Request, Revision, Status, Value } from "./protocol.js";
import { STYLE } from "./style.js";

/** A number, a boolean, a list of numbers, or text as after `--set`. */
export type ParamValue = number | boolean | string | number[];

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
  /** Values for its parameters, in place of those that `setParam` has given. */
  params?: Record<string, ParamValue>;
  /** The moment to start at, in seconds. */
  time?: number;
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

const TICK_RATE = 60;

/**
 * `<dps-effect src="fire.lua">`. `src` is a script or a pack; `effect` names one that comes with dps instead. `seed` and `params`
 * ("rate=2; gold=1,0.5,0") are read as it loads. `paused`, `transparent` and `orbit` are switches.
 */
export class DpsEffect extends Attributes {
  static readonly observedAttributes = ["src", "effect", "seed", "params", "paused", "transparent"];

  readonly #notice = document.createElement("p");
  readonly #observers = [
    new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      this.#wake();
    }),
    new ResizeObserver(() => this.#redraw()),
  ];
  #link: Link | undefined;
  #loaded: Loaded | undefined;
  /** The script that the engine is loading now. */
  #coming: Loaded | undefined;
  #status: Status = { ticks: 0, particles: 0, takesMouse: false, hasFailed: false };
  #params: Param[] = [];
  /** What `setParam` has given. */
  #changed = new Map<string, string>();
  /** Counts the loads that were begun. One that a later one has overtaken gives up. */
  #turn = 0;
  #isLoading = false;
  /** The calls that wait for a script to load. */
  readonly #backlog: (() => Promise<unknown>)[] = [];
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
      orbits: () => this.orbit,
      takesMouse: () => this.#status.takesMouse,
      hear: (request) => {
        if (this.#input.length < 256) this.#input.push(request);
        this.#redraw();
      },
    });
  }

  /** What the script has declared. */
  get params(): Param[] {
    return this.#params;
  }

  /** Sets the attribute, as React and Vue expect of a property with its name. */
  set params(text: string | null) {
    this.reflect("params", text);
  }

  /** Effect time, in seconds. */
  get time(): number {
    return this.#status.ticks / TICK_RATE;
  }

  get particleCount(): number {
    return this.#status.particles;
  }

  /** Plays a script, with the values that `setParam` has given. If its top level fails, the one before goes on, and this gives false. */
  load({ code, name = "effect.lua", files = {}, base, params, time }: Source): Promise<boolean> {
    const bytes = (content: string | Uint8Array) => (typeof content === "string" ? new TextEncoder().encode(content) : content);
    const given = Object.fromEntries(Object.entries({ ...files, [name]: code }).map(([path, content]) => [path, bytes(content)]));
    const values = params && new Map(Object.entries(params).map(([name, value]) => [name, String(value)]));
    return this.#start({ file: name, bundled: false, files: { given, base: base && new URL(base, document.baseURI).href } }, values, time);
  }

  /** Goes on from the same moment with the new value. Gives false, and changes nothing, if it does not fit or the script fails on it. */
  setParam(name: string, value: ParamValue): Promise<boolean> {
    const text = String(value);
    return this.#whenLoaded(async () => {
      const changed = this.#changed;
      const isTaken = await this.#ask({ setParam: { name, value: text, paused: this.paused } });
      if (isTaken) changed.set(name, text);
      return isTaken;
    });
  }

  /** Forgets what `setParam` has given, from the next load on. */
  forgetParams(): void {
    this.#changed = new Map();
  }

  /** Runs the script's handlers for an event whose name has a colon. */
  send(name: string, ...values: Value[]): Promise<boolean> {
    return this.#whenLoaded(() => this.#ask({ send: { name, values } }));
  }

  restart(): Promise<boolean> {
    return this.#whenLoaded(() => this.#ask({ restart: {} }));
  }

  /** Runs so many ticks of 1/60 s, even while it is paused. */
  step(count = 1): Promise<boolean> {
    return this.#whenLoaded(() => this.#ask({ tick: { count } }));
  }

  resetCamera(): Promise<boolean> {
    return this.#whenLoaded(() => this.#ask({ resetCamera: {} }));
  }

  /** This moment as a PNG. */
  async snapshot(): Promise<Blob | undefined> {
    let picture: Blob | undefined;
    if (!this.#loaded && !this.#isLoading) return undefined;
    await this.#whenLoaded(async () => {
      picture = (await this.#exchange({ requests: [...this.#resizing(), this.#drawing()], wantsPicture: true })).at(-1)?.picture;
      return true;
    });
    return picture;
  }

  /** @internal For the playground's inspector: the engine's answer to a question. */
  async inquire(request: Request): Promise<unknown> {
    return this.#loaded && (await this.#exchange({ requests: [request] }))[0]?.answer;
  }

  /** @internal For the same: plays an edited text from the same moment, and gives its trace. */
  async revise(revision: Revision): Promise<unknown> {
    let trace: unknown;
    await this.#whenLoaded(async () => {
      const loaded = this.#loaded;
      revision.forget.forEach((name) => this.#changed.delete(name));
      trace = await this.inquire({ revise: { ...revision, paused: this.paused } });
      if (trace && loaded) loaded.files.given[loaded.file] = new TextEncoder().encode(revision.code);
      this.#redraw();
      return true;
    });
    return trace;
  }

  connectedCallback(): void {
    this.#observers.forEach((observer) => observer.observe(this));
    this.adoptProperties();
    if (this.#link || this.#isLoading) return;
    if (this.#loaded) void this.#start(this.#loaded);
    else if (this.#namesScript()) void this.#follow(this.#beginLoad());
  }

  disconnectedCallback(): void {
    this.#observers.forEach((observer) => observer.disconnect());
    this.#isOnScreen = false;
    // One that is only being moved keeps its worker.
    queueMicrotask(() => this.isConnected || this.#unlink());
  }

  attributeChangedCallback(name: string): void {
    if (name === "paused" || name === "transparent") return this.#redraw();
    if (!this.#namesScript() && !this.#loaded && !this.#isLoading) return;
    // Attributes that are set together cause one load.
    const turn = this.#beginLoad();
    queueMicrotask(() => turn === this.#turn && void this.#follow(turn));
  }

  #namesScript(): boolean {
    return this.hasAttribute("src") || this.hasAttribute("effect");
  }

  #beginLoad(): number {
    this.#isLoading = true;
    return ++this.#turn;
  }

  /** Makes the calls that have waited. If nothing plays, they give false. */
  #endLoad(turn: number): Promise<unknown> | undefined {
    if (turn !== this.#turn) return undefined;
    this.#isLoading = false;
    this.#coming = undefined;
    return Promise.all(this.#backlog.splice(0).map((call) => call()));
  }

  /** A call is meant for the script that was last asked for, so it waits for that one. */
  #whenLoaded(call: () => Promise<boolean>): Promise<boolean> {
    if (this.#isLoading) {
      return new Promise((resolve, reject) => this.#backlog.push(async () => (this.#loaded ? call().then(resolve, reject) : resolve(false))));
    }
    if (this.#loaded) return call();
    // No script has been asked for, and the page may be waiting for this answer before it does ask.
    this.#backlog.push(async () => this.#loaded && call());
    return Promise.resolve(true);
  }

  /** Loads what the attributes name. */
  async #follow(turn: number): Promise<unknown> {
    const src = this.getAttribute("src");
    const effect = this.getAttribute("effect");
    this.forgetParams();
    if (effect !== null) return this.#start({ file: effect, bundled: true, files: { given: {} } });
    const given = this.#coming ?? this.#loaded;
    if (src === null) return given ? this.#start(given) : this.#endLoad(turn);
    try {
      const { bytes, url } = await download(src);
      const base = url.protocol.startsWith("http") ? new URL(".", url).href : undefined;
      const name = base ? decodeURIComponent(url.pathname.split("/").pop() ?? "") : "";
      return turn === this.#turn && (await this.load({ code: bytes, name: name || undefined, base }));
    } catch (cause) {
      if (turn === this.#turn) this.#fail({ message: `${src}: ${(cause as Error).message}`, traceback: [] });
      return this.#endLoad(turn);
    }
  }

  async #start(loaded: Loaded, values?: Map<string, string>, time = 0): Promise<boolean> {
    const turn = this.#beginLoad();
    this.#coming = loaded;
    if (this.#link?.isBusy) {
      const link = this.#link;
      const isStuck = await Promise.race([link.send({ requests: [] }).then(() => false), new Promise((wake) => setTimeout(wake, PATIENCE, true))]);
      if (turn !== this.#turn) return false;
      if (isStuck) this.#unlink();
    }
    if (this.#link?.failure !== undefined) this.#unlink();
    const isLoaded = (this.#link !== undefined || this.#relink()) && (await this.#sendLoad(loaded, values ?? this.#changed, time));
    if (isLoaded) {
      this.#loaded = loaded;
      this.#changed = values ?? this.#changed;
      this.#lastTime = undefined;
    }
    await this.#endLoad(turn);
    if (isLoaded) this.#tell("dps-load", this.params);
    this.#redraw();
    return isLoaded;
  }

  async #sendLoad({ file, bundled, files }: Loaded, values: Map<string, string>, time: number): Promise<boolean> {
    const params = [...parsePairs(this.getAttribute("params") ?? ""), ...values];
    const load = { file, bundled, seed: this.seed, params, draws: true, ticks: Math.round(time * TICK_RATE), paused: this.paused };
    const reply = (await this.#exchange({ requests: [...this.#resizing(), { load }], files })).at(-1);
    return reply !== undefined && !reply.error;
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
    for (const [index, { status, params, messages, events, error }] of replies.entries()) {
      // A picture comes after the last request's reply.
      const request = batch.requests[index];
      if (!request) break;
      const hasJustFailed = status?.hasFailed === true && !this.#status.hasFailed;
      this.#status = status ?? this.#status;
      this.#params = params ?? this.#params;
      messages.forEach((message) => this.#tell("dps-message", message));
      events?.forEach((event) => this.#tell("dps-emit", event));
      if (!error) {
        if (params) this.#notice.textContent = "";
      } else if (hasJustFailed || "load" in request || "revise" in request || "restart" in request || "draw" in request) {
        this.#fail(error);
      } else {
        // A call that was refused is the page's own business, and not its visitors'.
        this.#tell("dps-error", "setParam" in request ? { ...error, param: request.setParam.name } : error);
      }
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
    return { draw: { transparent: this.transparent } };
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
