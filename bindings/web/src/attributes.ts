// The element's attributes, as properties.

// So that a server which renders pages can import this.
const Base = globalThis.HTMLElement ?? Object;

/** Reads `rate=2; gold=1,0.5,0`. */
export function parsePairs(text: string): [string, string][] {
  const matches = text.split(";").flatMap((pair) => [...pair.matchAll(/^\s*([^=]+?)\s*=\s*(.*?)\s*$/gs)]);
  return matches.map(([, name = "", value = ""]) => [name, value]);
}

export class Attributes extends Base {
  /** A script or a pack. Setting it takes `effect` away, which would win over it. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(address: string | null) {
    if (address) this.removeAttribute("effect");
    this.reflect("src", address);
  }

  /** A bundled effect's name. */
  get effect(): string {
    return this.getAttribute("effect") ?? "";
  }

  set effect(name: string | null) {
    this.reflect("effect", name);
  }

  get seed(): number {
    return Number(this.getAttribute("seed"));
  }

  set seed(seed: number | string | null) {
    this.reflect("seed", seed);
  }

  get paused(): boolean {
    return this.hasAttribute("paused");
  }

  set paused(isOn: boolean) {
    this.#toggle("paused", isOn);
  }

  get transparent(): boolean {
    return this.hasAttribute("transparent");
  }

  set transparent(isOn: boolean) {
    this.#toggle("transparent", isOn);
  }

  get orbit(): boolean {
    return this.hasAttribute("orbit");
  }

  set orbit(isOn: boolean) {
    this.#toggle("orbit", isOn);
  }

  protected reflect(name: string, value: string | number | null | undefined): void {
    const text = String(value ?? "");
    if (text === "") this.removeAttribute(name);
    else this.setAttribute(name, text);
  }

  /** A property that a page set before the element was defined hides its setter. */
  protected adoptProperties(): void {
    for (const name of ["src", "effect", "seed", "params", "paused", "transparent", "orbit"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  /** A framework may pass on the empty text of `<dps-effect orbit="">`. */
  #toggle(name: string, isOn: boolean | ""): void {
    this.toggleAttribute(name, isOn === "" || Boolean(isOn));
  }
}
