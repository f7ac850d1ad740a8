// A script within a link. It follows the #, so it is never sent to a server.

/** Unpacked, in bytes. */
const LARGEST = 1 << 20;

export async function encode(code: string): Promise<string> {
  const packed = await new Response(new Blob([code]).stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function decode(text: string): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      if (size > LARGEST) throw new RangeError();
      stream.enqueue(chunk);
    },
  });
  try {
    const packed = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    return await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
  } catch (cause) {
    throw new Error(size > LARGEST ? "The link's script is larger than the limit of 1 MiB." : "The link is damaged, or has been cut short.", { cause });
  }
}
