// Figures over time, as stacked areas. Each interval is a step, and one without figures a gap.
import { el, svg } from "../shared/dom.js";
import { seconds } from "../shared/figures.js";
import { withTooltip } from "../shared/tooltip.js";
import { legend } from "../shared/widgets.js";
import { timeAt, timeAxis } from "./axis.js";

/**
 * @typedef {object} Areas
 * @property {string} name
 * @property {number[]} times at which the intervals end
 * @property {{ label: string, colour: string, values: number[] }[]} series from the bottom up
 * @property {(value: number) => string} format
 * @property {number} [top] by default, the highest stack
 * @property {(index: number) => void} [choose] an interval was clicked
 */

/**
 * @param {Areas} areas
 * @param {number} top
 */
function drawPaths({ times, series }, top) {
  const edges = [0, ...times].map((time) => 100 * time / times[times.length - 1]);
  const bottoms = times.map(() => 100);

  return series.map(({ colour, values }) => {
    const steps = values.map((value, i) => {
      const height = 100 * value / top;

      if (!(height > 0)) return "";
      bottoms[i] -= height;
      return `M${edges[i]} ${bottoms[i]}H${edges[i + 1]}v${height}H${edges[i]}z`;
    });

    return svg("path", { d: steps.join(""), style: { fill: colour } });
  });
}

/** @param {Areas} areas */
export function areaChart(areas) {
  const { name, times, series, format, choose } = areas;
  const end = times[times.length - 1];
  const top = areas.top || times.reduce((most, _, i) =>
    Math.max(most, series.reduce((height, { values }) => height + (values[i] || 0), 0)), 0);
  const plot = svg("svg", {
    viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": name,
    onclick: (/** @type {MouseEvent} */ pointer) => choose && choose(intervalAt(pointer)),
  }, drawPaths(areas, top));

  /** @param {MouseEvent} pointer */
  function intervalAt(pointer) {
    const time = Math.min(timeAt(pointer, plot, end), end);

    return times.findIndex((last) => last >= time);
  }

  withTooltip(plot, (pointer) => {
    const i = intervalAt(pointer);

    return [
      el("strong", {}, `${seconds(times[i - 1] || 0)} to ${seconds(times[i])}`),
      legend(series.map(({ label, colour, values }) =>
        ({ colour, label: `${label} ${format(values[i])}` }))),
    ];
  });
  return el("div", { class: "areas" },
    el("div", { class: "scale" }, el("span", {}, format(top)), el("span", {}, "0")),
    plot, el("span"), timeAxis(end));
}
