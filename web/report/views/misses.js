// Which code and data miss, what served them, and how long loads took.
import { el } from "../../shared/dom.js";
import { count, percent } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { withTooltip } from "../../shared/tooltip.js";
import { hint, tile } from "../../shared/widgets.js";
import {
  functionColumn, lineColumn, numberColumn, samplesColumn, shareColumn, textColumn,
} from "../columns.js";
import { picker } from "../picker.js";
import { groupBy, largest, rowsOf, sum } from "../rows.js";

const KINDS = new Map([
  ["l1", "L1 misses"],
  ["llc", "LLC misses"],
  ["tlb", "TLB misses"],
  ["remote", "Remote accesses"],
  ["long-latency", "Long loads"],
  ["time", "Time in accesses"],
]);

/** @param {Row} row */
function kindOf(row) {
  return KINDS.get(row.kind) || row.kind;
}

/** @param {Row} total */
function drawTotal(total) {
  return tile(kindOf(total), percent(total.percent), total.samples == null ? "not measured" : [
    `${count(total.samples)} samples`,
    total.mean_latency != null && [el("br"), `${count(total.mean_latency)} cycles each`],
  ]);
}

/** @param {Row[]} rows of one kind and key */
function drawRanking(rows) {
  return table(rows, [
    shareColumn("Share"),
    samplesColumn,
    numberColumn("Cycles each", "mean_latency", count),
    textColumn("Data", "object", "name"),
    textColumn("Field", "field", "name"),
    functionColumn,
    lineColumn,
    textColumn("Binary", "dso"),
    textColumn("Instruction", "ip"),
  ], 10);
}

/** @param {string} level */
function nameOfLevel(level) {
  return level.replace(/\b(l\d|dram)\b/, (word) => word.toUpperCase());
}

/** @type {View} */
export const missesView = {
  id: "misses",
  title: "Misses",
  keys: ["misses", "miss_groups", "miss_totals"],
  draw(result) {
    const rows = [...rowsOf(result, "miss_groups"), ...rowsOf(result, "misses")];

    return rows.length > 0 && [
      el("div", { class: "tiles" }, rowsOf(result, "miss_totals").map(drawTotal)),
      picker("Kind", groupBy(rows, kindOf), (own) =>
        picker("By", groupBy(own, (row) => `by ${row.by || "instruction"}`), drawRanking)),
      rows.some((row) => row.kind === "time") &&
        hint("These are shares of time, from a timer's samples. They are not counts of misses."),
    ];
  },
};

/** @param {Row[]} bins */
function drawHistogram(bins) {
  const all = sum(bins, "samples");
  const most = largest(bins, (bin) => bin.samples);

  return el("div", { class: "scroller" }, el("ol", { class: "histogram" }, bins.map((bin) => {
    const range = `${count(bin.from_cycles)}–${count(bin.to_cycles)}`;

    return withTooltip(el("li", {},
      el("span", {}, percent(100 * bin.samples / all)),
      el("i", { style: { height: `${9 * bin.samples / most}rem` } }),
      el("span", { class: "faint" },
        count(bin.from_cycles), el("span", {}, `–${count(bin.to_cycles)}`))),
    () => `${count(bin.samples)} loads took ${range} cycles`);
  })));
}

/** @type {View} */
export const latencyView = {
  id: "latency",
  title: "Latency",
  keys: ["latencies", "levels"],
  draw(result) {
    const [bins, levels] = [rowsOf(result, "latencies"), rowsOf(result, "levels")];

    return bins.length + levels.length > 0 && [
      bins.length > 0 && [drawHistogram(bins), hint("Sampled loads, by their latency in cycles.")],
      levels.length > 0 && table(levels, [
        textColumn("Access", "op"),
        { title: "Served by", value: (row) => nameOfLevel(row.level || "(not reported)") },
        samplesColumn,
        numberColumn("Cycles each", "mean_latency", count),
      ]),
    ];
  },
};
