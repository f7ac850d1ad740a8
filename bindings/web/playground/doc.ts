import { type Address, nameOf, originalText } from "./address.js";
import type { Draft, Setting, Settings } from "./draft.js";
import * as shelf from "./shelf.js";

function settingsOf({ set }: Address): Settings {
  return new Map([...new URLSearchParams(set)].map(([name, text]) => [name, { text }]));
}

export function titleOf(address: Address, origin: Address): string {
  return address.kind === "draft" && origin.kind !== "draft" ? `a copy of ${nameOf(origin)}` : nameOf(origin);
}

/** A document: a script with its values. Each change to it is on the shelf at once. */
export class Doc {
  address: Address;
  /** It has changed, or moved to another address. */
  onChange = (): void => {};
  /** Another tab has changed it too, so this one has become a copy. */
  onCopy = (): void => {};
  /** What is amiss, though there is a script to show. */
  problem: string | undefined;
  #draft: Draft;
  /** The script as it came, unless that could not be had. */
  #original: string | undefined;
  /** What the shelf held when this tab last read or wrote it. */
  #revision: string | undefined;

  private constructor(address: Address) {
    this.address = address;
    this.#revision = shelf.revisionOf(address);
    this.#draft = shelf.read(address) ?? { origin: address };
  }

  /** Fails, with a sentence for the user, if there is neither a script nor a draft of it. */
  static async open(address: Address): Promise<Doc> {
    const doc = new Doc(address);
    try {
      // The editor has one kind of line end.
      doc.#original = (await originalText(doc.#draft.origin)).replace(/\r\n?/g, "\n");
    } catch (error) {
      if (doc.#draft.text === undefined) throw error;
      doc.problem = `${(error as Error).message} Your draft is shown.`;
    }
    if (doc.#draft.isDamaged) doc.problem = "The stored draft is damaged. The editor shows what is left of it.";
    return doc;
  }

  get title(): string {
    return titleOf(this.address, this.#draft.origin);
  }

  get text(): string {
    return this.#draft.text ?? this.#original ?? "";
  }

  set text(text: string) {
    if (text !== this.text) this.#change({ text: text === this.#original ? undefined : text });
  }

  get settings(): Settings {
    return this.#draft.settings ?? settingsOf(this.#draft.origin);
  }

  set settings(settings: Settings) {
    const original = settingsOf(this.#draft.origin);
    const isOriginal = settings.size === original.size && [...settings].every(([name, { text }]) => original.get(name)?.text === text);
    // With a script of its own, a draft must know which defaults its values were set over.
    const isNeeded = !isOriginal || (settings.size > 0 && this.#draft.text !== undefined);
    if (isNeeded || this.#draft.settings) this.#change({ settings: isNeeded ? settings : undefined });
  }

  /** With no setting, the parameter goes back to the script's default. */
  set(name: string, setting: Setting | undefined): void {
    const settings = new Map(this.settings);
    if (setting) settings.set(name, setting);
    else settings.delete(name);
    this.settings = settings;
  }

  get isEdited(): boolean {
    return this.#draft.text !== undefined || this.#draft.settings !== undefined;
  }

  get canRevert(): boolean {
    return this.isEdited && this.#original !== undefined;
  }

  /** Goes back to the script and the values as they came. Gives a function that undoes this. */
  revert(): () => void {
    const { text, settings } = this.#draft;
    this.#change({ text: undefined, settings: undefined });
    return () => this.#change({ text, settings });
  }

  /** For when another tab has written to the shelf. If that has replaced this tab's own work, the work is kept as a copy. */
  guard(): void {
    if (this.#draft.tab === shelf.TAB && this.isEdited && shelf.revisionOf(this.address) !== this.#revision) this.#change({});
  }

  #change(change: Partial<Draft>): void {
    this.#draft = { ...this.#draft, ...change, time: Date.now(), tab: shelf.TAB };
    const found = shelf.revisionOf(this.address);
    const isTaken = found !== undefined && found !== this.#revision;
    if (isTaken) this.address = { kind: "draft", id: shelf.randomId() };
    if (this.isEdited || this.address.kind === "draft") shelf.write(this.address, this.#draft);
    else shelf.discard(this.address);
    this.#revision = shelf.revisionOf(this.address);
    this.onChange();
    if (isTaken) this.onCopy();
  }
}
