// The engine leaves textures bound, as desktop OpenGL allows. Some browsers refuse a draw into a texture that is bound,
// even where no shader reads it. So those are unbound for the length of each draw.

const DRAWS = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"] as const;

export function avoidFeedback(gl: WebGL2RenderingContext): void {
  const own = WebGL2RenderingContext.prototype;
  const bound = new Map<GLenum, WebGLTexture | null>();
  const attached = new WeakMap<WebGLFramebuffer, Set<WebGLTexture | null>>();
  let unit: GLenum = gl.TEXTURE0;
  let drawn: WebGLFramebuffer | null = null;
  let read: WebGLFramebuffer | null = null;

  gl.activeTexture = (next) => own.activeTexture.call(gl, (unit = next));
  gl.bindTexture = (target, texture) => {
    if (target === gl.TEXTURE_2D) bound.set(unit, texture);
    own.bindTexture.call(gl, target, texture);
  };
  gl.bindFramebuffer = (target, framebuffer) => {
    if (target !== gl.READ_FRAMEBUFFER) drawn = framebuffer;
    if (target !== gl.DRAW_FRAMEBUFFER) read = framebuffer;
    own.bindFramebuffer.call(gl, target, framebuffer);
  };
  gl.framebufferTexture2D = (target, attachment, kind, texture, level) => {
    const framebuffer = target === gl.READ_FRAMEBUFFER ? read : drawn;
    if (framebuffer && texture) attached.set(framebuffer, (attached.get(framebuffer) ?? new Set()).add(texture));
    own.framebufferTexture2D.call(gl, target, attachment, kind, texture, level);
  };

  const bindAt = (place: GLenum, texture: WebGLTexture | null) => {
    own.activeTexture.call(gl, place);
    own.bindTexture.call(gl, gl.TEXTURE_2D, texture);
    own.activeTexture.call(gl, unit);
  };
  for (const name of DRAWS) {
    const draw: (...values: number[]) => void = own[name].bind(gl);
    gl[name] = (...values: number[]) => {
      const clashing = [...bound].filter(([, texture]) => drawn && attached.get(drawn)?.has(texture));
      clashing.forEach(([place]) => bindAt(place, null));
      draw(...values);
      clashing.forEach(([place, texture]) => bindAt(place, texture));
    };
  }
}
