/** Fetches a script or a pack. The error says why it could not. */
export async function download(address: string): Promise<{ bytes: Uint8Array; url: URL }> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  // Many servers answer for a missing file with their front page. No Lua and no zip starts with a tag.
  if (/^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 256)))) throw new Error("the server answered with a web page");
  return { bytes, url: new URL(response.url) };
}
