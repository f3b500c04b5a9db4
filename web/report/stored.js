// The result that the page holds: JSON, or for a large one the base64 of its gzip.
import { el } from "../shared/dom.js";

/** @returns {Promise<string>} */
export async function storedJson() {
  const text = /** @type {HTMLScriptElement} */ (document.getElementById("result")).text;

  if (text.startsWith("{")) return text;

  const binary = atob(text);
  const packed = new Uint8Array(binary.length);

  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);

  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));

  return new Response(stream).text();
}

/** The text is saved as it came, since JavaScript rounds large counts. */
export async function saveJson() {
  const href = URL.createObjectURL(new Blob([await storedJson()], { type: "application/json" }));

  el("a", { href, download: "tacho-result.json" }).click();
  URL.revokeObjectURL(href);
}
