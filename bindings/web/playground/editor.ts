import { acceptCompletion, autocompletion, moveCompletionSelection, selectedCompletionIndex } from "@codemirror/autocomplete";
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage, syntaxTree } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { oneDark } from "@codemirror/theme-one-dark";
import { Decoration, keymap } from "@codemirror/view";
import { EditorView, basicSetup } from "codemirror";

/** From build.js. */
declare const DECLARATIONS: { name: string; parameters?: string; summary?: string }[];

function complete(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/\b(dps\.kernel|dps|k)\.\w*/);
  const isProse = /comment|string/i.test(syntaxTree(context.state).resolveInner(context.pos, -1).name);
  if (!word || isProse) return null;
  const start = word.text.lastIndexOf(".") + 1;
  // By custom, `k` is `dps.kernel`.
  const table = word.text.slice(0, start).replace(/^k\./, "dps.kernel.");
  const options = DECLARATIONS.filter(({ name }) => name.slice(0, name.lastIndexOf(".") + 1) === table).map(
    ({ name, parameters, summary }): Completion => ({ label: name.slice(table.length), detail: parameters, info: summary, type: parameters ? "function" : "constant" }),
  );
  if (table === "dps." && !options.some(({ label }) => label === "kernel")) options.push({ label: "kernel", type: "namespace" });
  return { from: word.from + start, options, validFor: /^\w*$/ };
}

/** Takes the completion that is chosen, or else the first. With none on offer, Tab leaves the editor. */
function accept(view: EditorView): boolean {
  if (selectedCompletionIndex(view.state) === null) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

/** Nothing is chosen at first, so Enter makes a new line. */
const COMPLETION = [autocompletion({ selectOnOpen: false, interactionDelay: 0 }), keymap.of([{ key: "Tab", run: accept }])];

const SELECTION = new Compartment();
const SELECTED = Decoration.line({ class: "selected" });

/** The marks are of the text as it was. */
const UNMARK = EditorState.transactionExtender.of(({ docChanged }) => (docChanged ? { effects: SELECTION.reconfigure([]) } : null));

export class Editor {
  readonly #view: EditorView;
  readonly #onChange: () => void;

  constructor(parent: HTMLElement, onChange: () => void) {
    [this.#view, this.#onChange] = [new EditorView({ parent }), onChange];
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** As an edit, which can be undone. It spans only what differs, so the view stays where it is. */
  set text(text: string) {
    const old = this.text;
    const shorter = Math.min(old.length, text.length);
    let from = 0;
    while (from < shorter && old[from] === text[from]) from++;
    let kept = 0;
    while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    this.#view.dispatch({ changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) } });
  }

  /** Marks the lines that make what the inspector has selected, which are in order, and scrolls to `shown`. */
  highlight(lines: number[], shown: number | null): void {
    const { doc } = this.#view.state;
    const starts = lines.filter((line) => line <= doc.lines).map((line) => doc.line(line).from);
    const marks = EditorView.decorations.of(Decoration.set(starts.map((start) => SELECTED.range(start))));
    const scrolls = shown && shown <= doc.lines ? [EditorView.scrollIntoView(doc.line(shown).from, { y: "center" })] : [];
    this.#view.dispatch({ effects: [SELECTION.reconfigure(marks), ...scrolls] });
  }

  /** Another script, with a history of its own. */
  open(doc: string): void {
    const language = StreamLanguage.define(lua);
    const changes = EditorView.updateListener.of(({ docChanged }) => docChanged && this.#onChange());
    const label = EditorView.contentAttributes.of({ "aria-label": "The script" });
    const extensions = [basicSetup, COMPLETION, language, language.data.of({ autocomplete: complete }), oneDark, lintGutter(), EditorView.lineWrapping, changes, label, SELECTION.of([]), UNMARK];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }

  /** No script, and so nothing to type into. */
  close(): void {
    this.#view.setState(EditorState.create({ extensions: EditorView.editable.of(false) }));
  }

  /** With no line, takes the mark away. */
  mark(number?: number, message = ""): void {
    const { state } = this.#view;
    const line = number === undefined ? undefined : state.doc.line(Math.min(Math.max(number, 1), state.doc.lines));
    this.#view.dispatch(setDiagnostics(state, line ? [{ from: line.from, to: line.to, severity: "error", message }] : []));
  }
}
