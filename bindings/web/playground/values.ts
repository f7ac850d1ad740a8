// Which of a document's values apply to its script as that is now.

import type { Param } from "../src/index.js";
import type { Settings } from "./draft.js";

function defaultsOf(params: Param[]): Map<string, string> {
  return new Map(params.map(({ name, defaultText }) => [name, defaultText]));
}

/** With the default that each was set over, where a link has not said. */
export function stamped(settings: Settings, params: Param[]): Settings {
  const defaults = defaultsOf(params);
  return new Map([...settings].map(([name, { text, over }]) => [name, { text, over: over ?? defaults.get(name) }]));
}

/** Without those whose default the script has changed since. */
export function current(settings: Settings, params: Param[]): Settings {
  const defaults = defaultsOf(params);
  return new Map([...settings].filter(([name, { over }]) => over === undefined || over === (defaults.get(name) ?? over)));
}

/** The names that the script does not declare. Their values are kept, as a line may be gone only for a moment. */
export function dormant(settings: Settings, params: Param[]): Set<string> {
  const defaults = defaultsOf(params);
  return new Set([...settings.keys()].filter((name) => !defaults.has(name)));
}

export function texts(settings: Settings, leftOut: Set<string>): [string, string][] {
  return [...settings].filter(([name]) => !leftOut.has(name)).map(([name, { text }]) => [name, text]);
}
