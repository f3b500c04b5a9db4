// The boxes of a flame graph. Only those that are looked at are ever made, whatever the size of
// the profile.

/** @typedef {import("./stacks.js").Stacks} Stacks */

export const AFTER = 0;
export const BEFORE = 1;

export class Box {
  /**
   * @param {Stacks} stacks
   * @param {boolean} inverted whether its children are its callers
   * @param {Box | null} parent
   * @param {number} frame
   */
  constructor(stacks, inverted, parent, frame) {
    this.stacks = stacks;
    this.inverted = inverted;
    this.parent = parent;
    this.frameIndex = frame;
    this.frame = stacks.frames[frame];
    /** By side. A profile that is not compared has only AFTER. */
    this.period = [0, 0];
    this.samples = [0, 0];
    /** @type {number[]} Pairs: a node that it stands for, and the node that gives the weight. */
    this.members = [];
    /** @type {Box[] | null} */
    this.made = null;
  }

  /**
   * @param {number} node
   * @param {number} weighed
   */
  add(node, weighed) {
    const { period, samples } = this.inverted ? this.stacks.self : this.stacks.total;
    const side = this.stacks.isBefore[weighed];

    this.period[side] += period[weighed];
    this.samples[side] += samples[weighed];
    this.members.push(node, weighed);
  }

  /** @param {(node: number, weighed: number) => void} visit */
  visitNext(visit) {
    const { length, parent, firstChild, nextSibling, self } = this.stacks;

    if (this.inverted && !this.parent) {
      for (let node = 1; node < length; node++) if (self.samples[node]) visit(node, node);
      return;
    }
    for (let i = 0; i < this.members.length; i += 2) {
      const node = this.members[i];

      if (!this.inverted) for (let at = firstChild[node]; at; at = nextSibling[at]) visit(at, at);
      else if (parent[node]) visit(parent[node], this.members[i + 1]);
    }
  }

  /**
   * The heaviest first.
   * @returns {Box[]}
   */
  children() {
    if (this.made) return this.made;

    const boxes = new Map();
    const weight = (/** @type {Box} */ box) => box.period[AFTER] + box.period[BEFORE];

    this.visitNext((node, weighed) => {
      const frame = this.stacks.frame[node];

      if (!boxes.has(frame)) boxes.set(frame, new Box(this.stacks, this.inverted, this, frame));
      boxes.get(frame).add(node, weighed);
    });
    this.made = [...boxes.values()].sort((a, b) => weight(b) - weight(a));
    return this.made;
  }

  /** From -1 for what is gone to 1 for what is new; 0 if chance gives as much 1 time in 1,000. */
  change() {
    const [after, before] = this.period;
    const samples = this.samples[AFTER] + this.samples[BEFORE];
    const noise = 3.29 * (after + before) / Math.sqrt(samples);

    return Math.abs(after - before) > noise ? (after - before) / Math.max(after, before) : 0;
  }
}

/**
 * @param {Stacks} stacks
 * @param {boolean} inverted
 */
export function rootBox(stacks, inverted) {
  const root = new Box(stacks, inverted, null, 0);

  root.members = [0, 0];
  for (const child of root.children()) {
    for (const side of [AFTER, BEFORE]) {
      root.period[side] += child.period[side];
      root.samples[side] += child.samples[side];
    }
  }
  return root;
}
