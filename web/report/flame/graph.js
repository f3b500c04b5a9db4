// A flame graph that answers the pointer and the keyboard.
import { el, fill } from "../../shared/dom.js";
import { percent } from "../../shared/figures.js";
import { onThemeChange } from "../../shared/theme.js";
import { withTooltip } from "../../shared/tooltip.js";
import { AFTER, rootBox } from "./box.js";
import { ROW_HEIGHT, boxAt, layOut, paint } from "./canvas.js";

/** @typedef {import("./box.js").Box} Box */
/** @typedef {import("./stacks.js").Stacks} Stacks */

/**
 * A name holds the text, in any case; or it matches a /pattern/.
 * @param {string} text
 */
function matcher(text) {
  if (/^\/.+\/$/.test(text)) {
    const pattern = new RegExp(text.slice(1, -1));

    return (/** @type {string} */ name) => pattern.test(name);
  }
  return (/** @type {string} */ name) => name.toLowerCase().includes(text.toLowerCase());
}

export class FlameGraph {
  /**
   * @param {Stacks} stacks
   * @param {(box: Box, root: Box, side: number) => Content} describe
   */
  constructor(stacks, describe) {
    this.describe = (/** @type {Box} */ box) => describe(box, this.root, this.side);
    this.root = this.zoomed = this.selected = rootBox(stacks, false);
    this.side = AFTER;
    this.query = "";
    /** @type {boolean[] | null} */
    this.marked = null;
    /** @type {import("./canvas.js").Placed[]} */
    this.placed = [];

    this.found = el("span", { class: "faint", role: "status", "aria-label": "Found" });
    this.status = el("div", { class: "flame-status", role: "status", "aria-label": "Selected" });
    this.reset = el("button", { onclick: () => this.zoom(this.root) }, "Reset zoom");
    this.canvas = el("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "Flame graph. Arrows move, Enter zooms in, Escape zooms out.",
      onclick: (/** @type {MouseEvent} */ pointer) => this.zoom(this.under(pointer)),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.press(event),
    });
    this.element = el("div", { class: "flame" }, this.canvas);
    withTooltip(this.canvas, (pointer) => {
      const box = this.under(pointer);

      return box && this.describe(box);
    });
    this.watchWidth();
    onThemeChange(() => this.draw());
  }

  watchWidth() {
    new ResizeObserver(() => {
      if (this.placed.length && this.placed[0].width === this.canvas.clientWidth) return;
      // Drawing changes the height, which an observer may not do.
      requestAnimationFrame(() => this.draw());
    }).observe(this.element);
  }

  /** @param {MouseEvent} pointer */
  under({ offsetX, offsetY }) {
    return boxAt(this.placed, offsetX, offsetY);
  }

  draw() {
    this.placed = layOut(this, this.canvas.clientWidth);
    paint(this.canvas, this.placed, this);
    fill(this.status, this.describe(this.selected));
    this.reset.disabled = this.zoomed === this.root;
  }

  /** @param {{ stacks?: Stacks, inverted?: boolean, side?: number }} changes */
  show({ stacks = this.root.stacks, inverted = this.root.inverted, side = this.side }) {
    this.root = this.zoomed = this.selected = rootBox(stacks, inverted);
    this.side = side;
    this.search(this.query);
  }

  /** @param {string} query */
  search(query) {
    const { stacks, period } = this.root;

    this.query = query;
    try {
      const matches = matcher(query);

      this.marked = query ? stacks.frames.map(({ name }, i) => i > 0 && matches(name)) : null;
      fill(this.found, this.marked &&
        `${percent(100 * stacks.periodUnder(this.marked, this.side) / period[this.side])} matched`);
    } catch (error) {
      this.marked = null;
      fill(this.found, "not a valid pattern");
    }
    this.draw();
  }

  /** @param {Box | null | undefined} box */
  zoom(box) {
    if (!box) return;
    this.zoomed = this.selected = box;
    this.draw();
  }

  /** @param {Box | null | undefined} box */
  select(box) {
    const place = this.placed.find((placed) => placed.box === box);

    if (!place) return;
    this.selected = place.box;
    this.draw();
    this.element.scrollTop = place.row * ROW_HEIGHT - this.element.clientHeight / 2;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const boxes = this.placed.map(({ box }) => box);
    const at = boxes.indexOf(this.selected);
    const beside = (/** @type {number} */ step) => this.placed[at + step] &&
      this.placed[at + step].row === this.placed[at].row ? boxes[at + step] : null;
    const action = new Map([
      ["ArrowUp", () => this.select(this.selected.parent)],
      ["ArrowDown", () => this.select(boxes.find((box) => box.parent === this.selected))],
      ["ArrowLeft", () => this.select(beside(-1))],
      ["ArrowRight", () => this.select(beside(1))],
      ["Enter", () => this.zoom(this.selected)],
      ["Escape", () => this.zoom(this.root)],
    ]).get(event.key);

    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }
}
