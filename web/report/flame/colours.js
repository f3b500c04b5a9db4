// The colours of a flame graph. All are light enough for dark text, in either theme.

/** @type {Record<string, { label: string, hue: number, saturation: number }>} */
const KINDS = {
  program: { label: "Program", hue: 34, saturation: 92 },
  library: { label: "Library", hue: 172, saturation: 42 },
  kernel: { label: "Kernel", hue: 214, saturation: 80 },
  wait: { label: "Waiting on", hue: 305, saturation: 42 },
  command: { label: "", hue: 220, saturation: 12 },
};

export const INK = "#12161f";

/** @param {string} name */
function hash(name) {
  let sum = 0;

  for (let i = 0; i < name.length; i++) sum = (sum * 31 + name.charCodeAt(i)) % 1009;
  return sum;
}

/**
 * Neighbours differ a little.
 * @param {import("./stacks.js").Frame} frame
 */
export function colourOfFrame(frame) {
  if (!frame.colour) {
    const { hue, saturation } = KINDS[frame.kind];
    const chance = hash(frame.name);

    frame.colour = `hsl(${hue - 6 + chance % 13} ${saturation}% ${64 + chance % 11}%)`;
  }
  return frame.colour;
}

/** @param {number} change from -1 to 1 */
export function colourOfChange(change) {
  if (!change) return "hsl(220 10% 78%)";
  return `hsl(${change > 0 ? 24 : 214} 90% ${82 - 24 * Math.abs(change)}%)`;
}

/** @param {import("./stacks.js").Stacks} stacks */
export function legendOf({ isDiff, frames }) {
  if (isDiff) {
    return ["Less", "Within noise", "More"]
      .map((label, index) => ({ label, colour: colourOfChange(index - 1) }));
  }
  return Object.entries(KINDS)
    .filter(([kind, { label }]) => label && frames.some((frame) => frame.kind === kind))
    .map(([kind, { label }]) => ({ label, colour: colourOfFrame({ kind, name: "" }) }));
}
