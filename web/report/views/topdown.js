// The top-down tree, and its phases over time.
import { el, fill } from "../../shared/dom.js";
import { percent, seconds } from "../../shared/figures.js";
import { withTooltip } from "../../shared/tooltip.js";
import { badge, choice, hint, legend, meter } from "../../shared/widgets.js";
import { areaChart } from "../areas.js";
import { qualityBadge } from "../columns.js";
import { offer } from "../links.js";
import { picker } from "../picker.js";
import { groupBy, rowsOf, scopeOf } from "../rows.js";

const COLOURS = [5, 2, 4, 1, 3, 6, 7, 8].map((series) => `var(--series-${series})`);

/**
 * @param {Row[]} rows of one tree
 * @param {string | null} parent
 */
function childrenOf(rows, parent) {
  return rows.filter((row) => (row.level === 1 ? null : row.parent) === parent)
    .map((row, index) => ({ row, colour: COLOURS[index % COLOURS.length] }));
}

/** @param {Row} row */
function labelOf(row) {
  return row.node.replace(/_/g, " ");
}

/**
 * @param {Row[]} rows
 * @param {Row} row
 * @param {string} colour
 * @returns {HTMLElement}
 */
function drawNode(rows, row, colour) {
  const children = childrenOf(rows, row.node).filter((child) => child.row.level > row.level);
  const open = row.bottleneck || children.length && row.over_threshold ? "" : null;
  const remark = row.bottleneck ? badge("bottleneck", "bad") :
    row.over_threshold && badge("high", "warning");

  return el("details", { class: children.length ? null : "leaf", open, "data-node": row.node },
    el("summary", {},
      el("span", { class: row.over_threshold ? "over" : null },
        labelOf(row), " ", remark, " ", qualityBadge(row)),
      meter(row.percent, colour)),
    row.description && hint(row.description),
    children.map((child) => drawNode(rows, child.row, colour)));
}

/** @param {Row[]} rows */
function drawTree(rows) {
  const roots = childrenOf(rows, null);

  return [
    el("div", { class: "split" }, roots.map(({ row, colour }) => row.percent > 0 &&
      withTooltip(el("i", { style: { flex: `0 1 ${row.percent}%`, background: colour } }),
        () => `${labelOf(row)}: ${percent(row.percent)}`))),
    el("div", { class: "tree" }, roots.map(({ row, colour }) => drawNode(rows, row, colour))),
  ];
}

/**
 * @param {Row[][]} trees one for each interval
 * @param {string | null} parent
 * @param {(index: number) => void} choose
 */
function drawPhases(trees, parent, choose) {
  const series = childrenOf(trees[0], parent).map(({ row, colour }) => ({
    label: labelOf(row),
    colour,
    values: trees.map((rows) => (rows.find(({ node }) => node === row.node) || {}).percent),
  }));
  const times = trees.map((rows) => rows[0].time);

  return [
    areaChart({ name: "Phases", times, series, format: percent, top: parent ? 0 : 100, choose }),
    legend(series),
  ];
}

/** @param {Row[][]} trees */
function drawOverTime(trees) {
  const parents = trees[0].filter((row) => childrenOf(trees[0], row.node).length);
  const phases = el("div", { class: "stack phases" }, drawPhases(trees, null, showInterval));
  const tree = el("div", { class: "stack" });
  const when = el("strong", { role: "status" });
  const slider = el("input", {
    type: "range", min: 0, max: trees.length - 1, "aria-label": "Interval",
    oninput: () => showInterval(slider.valueAsNumber),
  });

  /** @param {number} index */
  function showInterval(index) {
    slider.value = String(index);
    fill(when, `${seconds(index && trees[index - 1][0].time)} to ${seconds(trees[index][0].time)}`);
    fill(tree, drawTree(trees[index]));
  }

  showInterval(0);
  return [
    el("div", { class: "toolbar" }, choice("Phases of", ["Level 1", ...parents.map(labelOf)], (i) =>
      fill(phases, drawPhases(trees, i ? parents[i - 1].node : null, showInterval)))),
    phases,
    el("div", { class: "toolbar" }, "The tree of", slider, when),
    tree,
  ];
}

/**
 * Opens the tree down to a finding's node.
 * @param {Row} finding
 */
function reveal({ node }) {
  const found = [...document.querySelectorAll("#topdown details")]
    .find((details) => details.getAttribute("data-node") === node);

  for (let at = found || null; at; at = at.parentElement) {
    if (at instanceof HTMLDetailsElement) at.open = true;
  }
  return found;
}

/** @type {View} */
export const topdownView = {
  id: "topdown",
  title: "Top-down",
  keys: ["topdown"],
  draw(result) {
    offer("topdown", { show: reveal, has: () => rowsOf(result, "topdown").length > 0 });
    return picker("Place", groupBy(rowsOf(result, "topdown"), scopeOf), (rows) => {
      const trees = [...groupBy(rows, (row) => row.time).values()];

      return trees.length > 1 ? drawOverTime(trees) : drawTree(rows);
    });
  },
};
