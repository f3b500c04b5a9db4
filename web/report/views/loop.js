// What leads from one diagnosis to the next: what a change did, and what to run now.
import { el } from "../../shared/dom.js";
import { percent, seconds } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { badge, hint, prose } from "../../shared/widgets.js";
import { numberColumn, textColumn } from "../columns.js";
import { rowsOf } from "../rows.js";

/** @param {string} word */
function judged(word) {
  if (["faster", "gone", "smaller"].includes(word)) return badge(word, "good");
  return badge(word, ["slower", "new", "larger"].includes(word) ? "bad" : "");
}

/** @param {Row} baseline */
function drawFates(baseline) {
  const fates = rowsOf(baseline, "findings");
  const [unit, format] = baseline.outcome ? ["seconds", seconds] : ["percent", percent];

  return fates.length > 0 && [
    table(fates, [
      { title: "Status", value: (row) => row.status, cell: (row) => judged(row.status) },
      textColumn("Finding", "kind"),
      textColumn("In", "subject", "name"),
      numberColumn("Before", `before_${unit}`, format),
      numberColumn("Now", `after_${unit}`, format),
    ], 12),
    hint("The costs of findings are estimates."),
  ];
}

/** @type {View} */
export const baselineView = {
  id: "baseline",
  title: "Against the baseline",
  keys: ["baseline"],
  draw({ baseline }) {
    return baseline && [
      el("p", {}, baseline.outcome && [judged(baseline.outcome), " "],
        el("code", {}, baseline.path), ": ", prose(baseline.summary)),
      drawFates(baseline),
      el("p", {}, prose(baseline.bottleneck)),
    ];
  },
};

/** @type {View} */
export const deeperView = {
  id: "deeper",
  title: "Another run would tell",
  keys: ["deeper"],
  draw(result) {
    const runs = rowsOf(result, "deeper");

    return runs.length > 0 && runs.map(({ question, command }) =>
      el("div", {}, el("p", {}, prose(question)), el("code", { class: "command" }, command)));
  },
};
