// Stored call trees, read into arrays. docs/report.md describes their text.

/** @typedef {{ name: string, dso?: string, kind: string, colour?: string }} Frame */

const LIBRARY = /\.so($|\.)|^\[vdso/;
const KERNEL = /^\[(?!vdso|unknown|JIT)|\.ko($|\.)|^vmlinux/;

/**
 * @param {Row} row
 * @returns {Frame}
 */
function frameOf({ comm, wait, symbol, dso }) {
  if (comm != null) return { name: comm, kind: "command" };
  if (wait != null) return { name: wait, kind: "wait" };

  const kind = KERNEL.test(dso) ? "kernel" : LIBRARY.test(dso) ? "library" : "program";

  return { name: symbol || dso || "[unknown]", dso, kind };
}

/** The calls of several trees under one root, node 0. A node comes after its parent. */
export class Stacks {
  /** @param {Row[]} trees those whose side is "before" are weighed apart */
  constructor(trees) {
    const room = trees.reduce((total, tree) => total + (tree.stacks.length >> 1), 1);

    /** @type {Frame[]} */
    this.frames = [{ name: "all", kind: "command" }];
    this.isDiff = trees.some((tree) => tree.side);
    this.length = 1;
    this.frame = new Int32Array(room);
    this.parent = new Int32Array(room);
    this.firstChild = new Int32Array(room);
    this.nextSibling = new Int32Array(room);
    this.isBefore = new Uint8Array(room);
    this.self = { period: new Float64Array(room), samples: new Float64Array(room) };

    const known = new Map();

    for (const tree of trees) {
      this.read(tree, tree.frames.map((/** @type {Row} */ row) => this.intern(row, known)));
    }
    this.total = { period: this.sumUp(this.self.period), samples: this.sumUp(this.self.samples) };
  }

  /**
   * Programs are renamed and rebuilt, so a diff matches by function alone.
   * @param {Row} row
   * @param {Map<string, number>} known
   */
  intern(row, known) {
    const frame = frameOf(row);
    const key = `${frame.kind}\0${frame.name}\0${this.isDiff ? "" : frame.dso}`;

    if (this.isDiff && frame.kind === "command") return 0;
    if (!known.has(key)) known.set(key, this.frames.push(frame) - 1);
    return known.get(key);
  }

  /**
   * @param {number} parent
   * @param {number} frame
   * @param {boolean} isBefore
   */
  addNode(parent, frame, isBefore) {
    const node = this.length++;

    this.frame[node] = frame;
    this.parent[node] = parent;
    this.nextSibling[node] = this.firstChild[parent];
    this.firstChild[parent] = node;
    this.isBefore[node] = Number(isBefore);
    return node;
  }

  /**
   * @param {Row} tree
   * @param {number[]} frames its own indexes as ours; 0 is left out
   */
  read(tree, frames) {
    const path = [0];

    for (const stack of tree.stacks.split(",")) {
      const numbers = stack.split(" ");
      const end = numbers.length - 2;
      let depth = Number(numbers[0]);

      for (let i = 1; i < end; i++, depth++) {
        const frame = frames[numbers[i]];

        path[depth + 1] = frame ? this.addNode(path[depth], frame, tree.side === "before") : 0;
      }
      if (!path[depth]) continue;
      this.self.samples[path[depth]] += Number(numbers[end]);
      this.self.period[path[depth]] += Number(numbers[end + 1]);
    }
  }

  /** @param {Float64Array} self */
  sumUp(self) {
    const total = self.slice(0, this.length);

    for (let node = this.length - 1; node > 0; node--) total[this.parent[node]] += total[node];
    return total;
  }

  /**
   * The period of the stacks that hold any of the marked frames, each stack once.
   * @param {boolean[]} marked
   * @param {number} isBefore which side
   */
  periodUnder(marked, isBefore) {
    const under = new Uint8Array(this.length);
    let period = 0;

    for (let node = 1; node < this.length; node++) {
      under[node] = under[this.parent[node]] || Number(marked[this.frame[node]]);
      if (under[node] && this.isBefore[node] === isBefore) period += this.self.period[node];
    }
    return period;
  }
}
