/** The style sheet of the element's shadow tree. */
export const STYLE = `
  :host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; background: #000; }
  :host([hidden]) { display: none; }
  :host([transparent]) { background: none; }
  :host([orbit]) { touch-action: none; cursor: grab; }
  canvas { position: absolute; width: 100%; height: 100%; }
  p { position: absolute; inset: auto 0 0; margin: 0; padding: 8px 12px; max-height: 50%; overflow: auto; font: 13px monospace;
      white-space: pre-wrap; overflow-wrap: anywhere; color: #ffd9d4; background: #4a1512e6; }
  p:empty { display: none; }`;
