import { Color, Object3D, type Object3DEventMap, type Scene, type Texture, type Vector3Like } from "three";
import type { Param, Value } from "../protocol.js";
import { givenDepths } from "./backdrop.js";
import { call, isStarted, newNumber } from "./engine.js";
import { Placement, sceneOf } from "./placement.js";
import { Program } from "./program.js";
import { named, plain, srgbOf, type Setting } from "./values.js";
import { effectMembers, enter, instances, maskOf, tidy, update, WHOLE_MASK, type Hit, type Member, type Moves } from "./world.js";

export interface EffectOptions {
  /** Values for the script's parameters. */
  params?: Record<string, Setting>;
  /** With none, each playing differs. */
  seed?: number;
  /** Its living particles move with it too. */
  local?: boolean;
  /** It starts again when it has ended. */
  loop?: boolean;
  /** It stays until it is stopped, even with nothing to show. */
  keep?: boolean;
  /** The file's name, where its address does not end in that. */
  name?: string;
}

export interface DpsEffectEventMap extends Object3DEventMap {
  /** The script has called `dps.Emit`. */
  emit: { name: string; values: Value[] };
  /** A particle has struck a `DpsCollider`. */
  hit: Hit;
  /** Its last particle has gone. */
  finished: object;
  /** An error has taken it out, and is on the console. */
  failed: object;
}

let budget: number | undefined;

/**
 * One effect in a scene. It starts at the first `update` after it has been added.
 *
 * ```js
 * scene.add(await DpsEffect.load("fire.lua"));
 * // In each frame:
 * DpsEffect.update(seconds);
 * ```
 */
export class DpsEffect extends Object3D<DpsEffectEventMap> {
  /** The factor on its time. */
  speed = 1;
  /** The factor on its births. */
  density = 1;
  /** It multiplies all that it draws, and so does `opacity`. */
  readonly tint = new Color(1, 1, 1);
  opacity = 1;

  #program: Program | undefined;
  readonly #options: EffectOptions;
  readonly #placement = new Placement();
  readonly #member: Member = { follow: (moves) => this.#follow(moves) };
  #inputs = new Map<string, Value>();
  #params = new Map<string, Value>();
  /** Its number in the engine, while it plays. */
  #instance: number | undefined;
  /** Whether it is to play when it is in a scene. */
  #isWanted = true;
  /** What the engine has been told of its speed, density, tint and mask. */
  #style: number[] = [];

  private constructor(program: Program, options: EffectOptions) {
    super();
    this.#program = program;
    this.#options = options;
    this.addEventListener("added", () => effectMembers.add(this.#member));
    this.addEventListener("removed", () => effectMembers.add(this.#member));
  }

  /** Loads a script or a pack. If that fails, the error has the file and the line. */
  static async load(address: string | URL, options: EffectOptions = {}): Promise<DpsEffect> {
    const origin = { source: new URL(address, globalThis.location.href).href, isBundled: false, name: options.name, params: named(options.params) };
    return new DpsEffect(await Program.acquire(origin), { ...options });
  }

  /** Loads one of the effects that come with dps, such as `"explosion"`. */
  static async bundled(name: string, options: EffectOptions = {}): Promise<DpsEffect> {
    return new DpsEffect(await Program.acquire({ source: name, isBundled: true, params: named(options.params) }), { ...options });
  }

  /** Lets so many seconds pass for all effects. Call it once in each frame, before you render. */
  static update(seconds: number): void {
    update(seconds);
  }

  /** Gives the depth of a scene's solids, if you draw that anyway. It must not be that of the target which the effects are drawn into. */
  static useDepth(scene: Scene, depth: Texture | undefined): void {
    givenDepths.set(scene, depth);
  }

  /** All effects together never have more particles than this. Set it once some effect has loaded. */
  static get particleBudget(): number | undefined {
    return budget;
  }

  static set particleBudget(particles: number | undefined) {
    call("budget", { particles });
    budget = particles;
  }

  /** The particles of all effects, and the bytes that they and their scripts take. */
  static get info(): { particles: number; bytes: number } {
    return isStarted() ? { particles: call("count", {}), bytes: call("memory", {}) } : { particles: 0, bytes: 0 };
  }

  /** The parameters and inputs that its script declares, as it was loaded. */
  get params(): readonly Param[] {
    return this.#program?.params ?? [];
  }

  get particleCount(): number {
    return this.#instance === undefined ? 0 : call("count", { instance: this.#instance });
  }

  /** Whether it is in a scene, and has not ended. */
  get isPlaying(): boolean {
    return this.#instance !== undefined || (this.#isWanted && sceneOf(this) !== undefined);
  }

  /** Changes an input, which is cheap enough for each frame, or a parameter, which may start the effect again. */
  set(name: string, setting: Setting): this {
    const declared = this.params.find((own) => own.name === name);
    if (!declared) throw new Error(`There is no parameter or input named '${name}', but only: ${this.params.map((own) => own.name).join(", ")}`);
    const value = plain(setting);
    const instance = this.#instance;
    if (instance !== undefined) call(declared.isInput ? "setInput" : "setParam", { instance, name, value });
    (declared.isInput ? this.#inputs : this.#params).set(name, value);
    return this;
  }

  /** Runs the script's handlers for an event, whose name has a colon. */
  send(name: string, ...values: Setting[]): void {
    this.#startIfDue();
    if (this.#instance !== undefined) call("send", { instance: this.#instance, name, values: values.map(plain) });
  }

  /** Takes its particles away, and starts it again. */
  restart(): void {
    this.#remove();
    this.#isWanted = this.#program !== undefined;
  }

  /** Turns off its sources. It has finished when its last particle has gone. */
  stop(): void {
    this.#isWanted = false;
    if (this.#instance !== undefined) call("stop", { instance: this.#instance });
  }

  /** Call this after you have moved it, to leave no trail between there and here. */
  teleport(): void {
    this.#placement.follow(this);
    if (this.#instance !== undefined) call("teleport", { instance: this.#instance, pose: this.#placement.pose });
  }

  /** Plays a copy of it, which frees itself when it has finished. */
  playOnce(parent: Object3D, position?: Vector3Like): DpsEffect {
    const copy = this.#copied({ ...this.#options, loop: false, keep: false }, false);
    if (position) copy.position.copy(position);
    copy.addEventListener("finished", () => copy.dispose());
    copy.addEventListener("failed", () => copy.dispose());
    parent.add(copy);
    return copy;
  }

  /** Another effect with the same script and settings, which loads nothing. Dispose of it too. */
  override clone(recursive = true): this {
    return this.#copied(this.#options, recursive) as this;
  }

  /** Takes it out of its scene for good, and frees what only it has used. */
  dispose(): void {
    this.removeFromParent();
    this.#remove();
    effectMembers.delete(this.#member);
    this.#isWanted = false;
    const program = this.#program;
    this.#program = undefined;
    if (program?.release()) tidy(true);
  }

  #copied(options: EffectOptions, recursive: boolean): DpsEffect {
    if (!this.#program) throw new Error("This effect has been disposed of.");
    const copy = new DpsEffect(this.#program.share(), options).copy(this, recursive);
    copy.speed = this.speed;
    copy.density = this.density;
    copy.opacity = this.opacity;
    copy.tint.copy(this.tint);
    copy.#inputs = new Map(this.#inputs);
    copy.#params = new Map(this.#params);
    return copy;
  }

  #remove(): void {
    if (this.#instance === undefined) return;
    call("remove", { instance: this.#instance });
    instances.delete(this.#instance);
    this.#instance = undefined;
  }

  #end(hasFailed: boolean): void {
    this.#instance = undefined;
    this.#isWanted &&= !hasFailed && this.#options.loop === true;
    if (!this.#isWanted) this.dispatchEvent({ type: hasFailed ? "failed" : "finished" });
  }

  #startIfDue(): void {
    const scene = this.#instance === undefined && this.#isWanted && sceneOf(this);
    if (!scene || !this.#program) return;
    this.#placement.follow(this);
    const { pose, scale } = this.#placement;
    const size = (Math.abs(scale.x) + Math.abs(scale.y) + Math.abs(scale.z)) / 3;
    // It waits while it has no size.
    if (size < 1e-6) return;
    const { seed, local = false, keep = false } = this.#options;
    const instance = newNumber();
    try {
      call("play", { effect: this.#program.number, instance, pose, scale: size, seed, isLocal: local, keep, inputs: [...this.#inputs] });
      this.#instance = instance;
      for (const [name, value] of this.#params) call("setParam", { instance, name, value });
    } catch (error) {
      console.error(error);
      this.#remove();
      return this.#end(true);
    }
    this.#style = [1, 1, 1, 1, 1, 1, WHOLE_MASK];
    instances.set(instance, {
      object: this,
      scene,
      isShown: true,
      emit: (name, values) => this.dispatchEvent({ type: "emit", name, values }),
      hit: (hit) => this.dispatchEvent({ type: "hit", ...hit }),
      end: (hasFailed) => this.#end(hasFailed),
    });
    enter(scene);
  }

  #follow(moves: Moves): void {
    const scene = sceneOf(this);
    if (!scene) {
      this.#remove();
      if (!this.parent) effectMembers.delete(this.#member);
      return;
    }
    this.#startIfDue();
    const instance = this.#instance;
    const playing = instances.get(instance ?? 0);
    if (instance === undefined || !playing) return;
    if (playing.scene !== scene) enter((playing.scene = scene));
    if (this.#placement.follow(this, moves.parents)) {
      moves.instances.push(instance);
      moves.poses.push(...this.#placement.pose);
    }
    const { speed, density, tint, opacity } = this;
    const mask = maskOf(scene);
    const style = [speed, density, tint.r, tint.g, tint.b, opacity, mask];
    if (style.every((own, index) => Object.is(own, this.#style[index]))) return;
    this.#style = style;
    call("style", { instance, speed, density, tint: [...srgbOf(tint), opacity], mask });
  }
}
