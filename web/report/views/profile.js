// The hottest functions and lines.
import { el } from "../../shared/dom.js";
import { count, percent } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { hint } from "../../shared/widgets.js";
import {
  functionColumn, lineColumn, numberColumn, samplesColumn, shareColumn, textColumn,
} from "../columns.js";
import { picker } from "../picker.js";
import { groupBy, rowsOf, sum, titleOf } from "../rows.js";

const KNOWN_KEYS = [
  "event", "percent", "total_percent", "samples", "period", "symbol", "wait", "file", "line", "dso",
  "total_samples", "total_period", "comm", "pid", "tid", "cpu",
  "address", "size", "source", "instructions",
];

/**
 * Those of a group's other events, and their ratios.
 * @param {Row[]} rows
 */
function otherColumns(rows) {
  return Object.keys(rows[0])
    .filter((key) => !KNOWN_KEYS.includes(key) && rows.some((row) => typeof row[key] === "number"))
    .map((key) => numberColumn(titleOf(key), key, key.endsWith("percent") ? percent : undefined));
}

/** @param {Row[]} rows of one event */
function drawFunctions(rows) {
  return [
    table(rows, [
      shareColumn("Self"),
      functionColumn,
      textColumn("Waits on", "wait", "name"),
      numberColumn("Total", "total_percent", percent),
      samplesColumn,
      ...otherColumns(rows),
      lineColumn,
      textColumn("Binary", "dso"),
      textColumn("Command", "comm"),
      textColumn("PID", "pid"),
      textColumn("TID", "tid"),
      textColumn("CPU", "cpu"),
    ], 12),
    hint(`These rows hold ${count(sum(rows, "samples"))} samples of ${rows[0].event}.`),
  ];
}

/** @type {View} */
export const areasView = {
  id: "areas",
  title: "Activities and binaries",
  keys: ["areas"],
  draw(result) {
    const rows = rowsOf(result, "areas");

    return rows.length > 0 &&
      table(rows, [shareColumn("Share"), textColumn("Name", "name", "name"), samplesColumn], 6);
  },
};

/** @type {View} */
export const functionsView = {
  id: "functions",
  title: "Hot functions",
  keys: ["profile", "functions"],
  draw(result) {
    const rows = rowsOf(result, result.profile ? "profile" : "functions");

    return picker("Event", groupBy(rows, (row) => row.event), drawFunctions);
  },
};

/** @type {View} */
export const linesView = {
  id: "lines",
  title: "Hot lines",
  keys: ["lines"],
  draw(result) {
    return picker("Event", groupBy(rowsOf(result, "lines"), (row) => row.event), (rows) =>
      table(rows, [
        shareColumn("Share"),
        lineColumn,
        textColumn("Source", "text", "name"),
        {
          title: "In",
          value: (row) => row.function || row.symbol,
          cell: (row) => el("span", { class: "faint" }, row.function || row.symbol),
          kind: "name",
        },
      ], 8));
  },
};
