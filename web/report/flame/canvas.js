// Lays a flame graph out, root at the top, and paints it.
import { cssValue, visible } from "../../shared/dom.js";
import { briefName } from "../names.js";
import { INK, colourOfChange, colourOfFrame } from "./colours.js";

/** @typedef {import("./box.js").Box} Box */
/** @typedef {{ box: Box, row: number, left: number, width: number, above: boolean }} Placed */

/**
 * @typedef {object} Scene
 * @property {Box} zoomed
 * @property {Box} selected
 * @property {number} side whose periods are the widths
 * @property {boolean[] | null} marked the frames that a search found
 */

export const ROW_HEIGHT = 20;
const LEAST_WIDTH = 1.5;
const PADDING = 4;

/** A canvas cannot be as tall as a stack can be deep. Zooming in reaches the rest. */
const MOST_ROWS = 200;
const MOST_ROWS_ABOVE = 40;

/**
 * @param {Scene} scene
 * @param {number} fullWidth
 * @returns {Placed[]}
 */
export function layOut({ zoomed, side }, fullWidth) {
  const path = [];

  for (let box = zoomed.parent; box; box = box.parent) path.unshift(box);
  path.splice(1, path.length - MOST_ROWS_ABOVE);

  const placed = [...path, zoomed]
    .map((box, row) => ({ box, row, left: 0, width: fullWidth, above: box !== zoomed }));
  const scale = fullWidth / zoomed.period[side];

  for (let i = path.length; i < placed.length && placed[i].row < MOST_ROWS; i++) {
    let left = placed[i].left;

    for (const box of placed[i].box.children()) {
      const width = box.period[side] * scale;

      if (!(width >= LEAST_WIDTH)) continue;
      placed.push({ box, row: placed[i].row + 1, left, width, above: false });
      left += width;
    }
  }
  return placed;
}

/**
 * @param {Placed[]} placed
 * @param {number} x
 * @param {number} y
 */
export function boxAt(placed, x, y) {
  const found = placed.find(({ row, left, width }) =>
    row === Math.floor(y / ROW_HEIGHT) && left <= x && x < left + width);

  return found && found.box;
}

/**
 * @param {string} name
 * @param {number} room in characters
 */
function fit(name, room) {
  const brief = briefName(name);

  return visible(brief.length > room ? `${brief.slice(0, room - 1)}…` : brief);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Placed[]} placed
 */
function prepare(canvas, placed) {
  const height = (placed[placed.length - 1].row + 1) * ROW_HEIGHT;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

  canvas.width = placed[0].width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11.5px ${cssValue("--mono")}`;
  pen.textBaseline = "middle";
  pen.strokeStyle = cssValue("--text");
  pen.lineWidth = 2;
  return pen;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Placed[]} placed
 * @param {Scene} scene
 */
export function paint(canvas, placed, { selected, marked }) {
  const pen = prepare(canvas, placed);
  const letter = pen.measureText("m").width;
  const faint = cssValue("--faint");

  for (const { box, row, left, width, above } of placed) {
    const top = row * ROW_HEIGHT;
    const room = Math.floor((width - 2 * PADDING) / letter);
    const dimmed = marked ? !marked[box.frameIndex] : above;

    pen.globalAlpha = dimmed ? 0.2 : 1;
    pen.fillStyle = box.stacks.isDiff ? colourOfChange(box.change()) : colourOfFrame(box.frame);
    pen.fillRect(left, top, width - (width > 4 ? 1 : 0.5), ROW_HEIGHT - 1);
    pen.globalAlpha = 1;
    pen.fillStyle = dimmed ? faint : INK;
    if (room >= 3) pen.fillText(fit(box.frame.name, room), left + PADDING, top + ROW_HEIGHT / 2);
    if (box === selected && box.parent) {
      pen.strokeRect(left + 1, top + 1, Math.max(width - 3, 1), ROW_HEIGHT - 3);
    }
  }
}
