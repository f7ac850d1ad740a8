// What the editing layer gives and takes. editor/main.rs and the dps-edit crate have the same.

export interface Key {
  t: number;
  value: number[];
  easing: string | null;
}

export type Choice = string | boolean;

export type Control =
  | { kind: "Number" | "Whole"; value: number }
  | { kind: "Vector" | "Color"; value: number[] }
  | { kind: "Switch"; value: boolean }
  | { kind: "Text"; value: string }
  | { kind: "Choice"; value: { chosen: Choice; options: Choice[] } }
  | { kind: "Texture"; value: { chosen: string | null; options: string[] } }
  | { kind: "Curve" | "Gradient"; value: Key[] }
  | { kind: "Palette" | "Rows"; value: number[][] }
  | { kind: "Absent"; value: Control }
  | { kind: "Fixed" };

export interface Row {
  address: object;
  label: string;
  unit: string;
  help: string;
  control: Control;
  least: number | null;
  most: number | null;
  call: number | null;
  locks: boolean[];
  line: number | null;
  note: string | null;
  can_reset: boolean;
  is_detail: boolean;
}

export interface Entry {
  thing: number;
  name: string;
  role: "Scene" | "Source" | "Batch" | "Collider" | "Force" | "Fixture" | "Other";
  depth: number;
  count: number;
  is_muted: boolean;
}

export interface Group {
  title: string;
  help: string;
  thing: number | null;
  shape: string | null;
  is_open: boolean;
  rows: Row[];
}

export interface Mark {
  moment: { kind: "Start" | "Stop" | "Burst"; index?: number };
  time: number | null;
}

export type Offer = [name: string, label: string, help: string];

export interface Inspection {
  outline: Entry[];
  sheet: { entry: Entry; groups: Group[]; lines: number[]; line: number | null };
  marks: Mark[];
  offers: Record<"layers" | "children" | "forces" | "shapes", Offer[]>;
}

export type Place = [x: number, y: number];

export interface Grip {
  motion: { kind: "Move" | "Slide" | "Turn" | "Size"; of?: number | string };
  place: Place;
  root: Place;
}

export interface Overlay {
  markers: (Pick<Entry, "thing" | "name" | "role"> & { place: Place })[];
  strokes: Place[][];
  grips: Grip[];
}

export interface View {
  matrix: number[];
  size: Place;
}

/** The name of one of the crate's edits, and its arguments. */
export type Edit = Record<string, unknown>;

/** The text after a request. */
export interface State {
  text: string;
  canUndo: boolean;
  canRedo: boolean;
  outcome: { params: string[]; spares_assets: boolean };
}

/** What the parts of the inspector ask for. */
export interface Actions {
  edit(edit: Edit): void;
  select(thing: number): void;
}
