// The time axis under a chart.
import { el } from "../shared/dom.js";
import { seconds } from "../shared/figures.js";

const MOST_TICKS = 6;

/**
 * Round times from 0 on.
 * @param {number} end in seconds
 */
export function timeAxis(end) {
  const power = 10 ** Math.floor(Math.log10(end / MOST_TICKS));
  const step = power * ([1, 2, 5].find((factor) => end / (power * factor) <= MOST_TICKS) || 10);
  const ticks = Array.from({ length: Math.ceil(0.92 * end / step) || 0 }, (_, i) => i * step);

  return el("div", { class: "axis" }, ticks.map((time) =>
    el("span", { style: { left: `${100 * time / end}%` } }, seconds(time).replace(/\.0+ /, " "))));
}

/**
 * The time under the pointer.
 * @param {MouseEvent} pointer
 * @param {Element} chart
 * @param {number} end
 */
export function timeAt(pointer, chart, end) {
  const { left, width } = chart.getBoundingClientRect();

  return end * (pointer.clientX - left) / width;
}
