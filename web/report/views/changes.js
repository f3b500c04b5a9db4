// What changed between two results, and whether that is more than noise.
import { el } from "../../shared/dom.js";
import { ABSENT, percent, plain, seconds, short, signed } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { badge } from "../../shared/widgets.js";
import { numberColumn, qualityColumn, textColumn } from "../columns.js";
import { briefName } from "../names.js";
import { groupBy, rowsOf, titleOf } from "../rows.js";

const TITLES = new Map([
  ["run", "Wall time"],
  ["events", "Totals, estimated from samples"],
  ["profile", "Code"],
  ["lines", "Source lines"],
  ["topdown", "Top-down"],
  ["time", "Where the time went"],
]);
const SECONDS_IN = new Map([["s", 1], ["msec", 1e-3], ["ns", 1e-9]]);

/** Only a cost is better for being less. */
const NOT_COSTS = ["metrics", "topdown"];

/**
 * @param {any} value
 * @param {string} unit
 */
function inUnit(value, unit) {
  const scale = SECONDS_IN.get(unit);

  if (typeof value !== "number") return value;
  if (scale) return seconds(value * scale);
  if (unit === "%") return percent(value);
  return Math.abs(value) >= 1e6 ? short(value) : plain(value);
}

/** @param {Row} row */
function drawVerdict({ verdict, failed, source }) {
  if (!verdict) return ABSENT;
  if (failed) return badge(`${verdict}, fails`, "bad");
  if (["same", "noise"].includes(verdict) || NOT_COSTS.includes(source)) return badge(verdict);
  return badge(verdict, ["less", "gone"].includes(verdict) ? "good" : "warning");
}

/**
 * @param {string} key
 * @returns {Column}
 */
function sideColumn(key) {
  return { ...numberColumn(titleOf(key), key), cell: (row) => inUnit(row[key], row.unit) };
}

/** @type {Column[]} */
const COLUMNS = [
  {
    ...textColumn("Name", "name", "name"),
    cell: ({ name }) => el("span", { title: name }, briefName(name || "")),
  },
  sideColumn("before"),
  sideColumn("after"),
  numberColumn("Change", "change_percent", (change) => signed(change, percent)),
  {
    ...numberColumn("Noise", "noise"),
    cell: (row) => (row.noise == null ? "?" : `±${inUnit(row.noise, row.unit)}`),
  },
  numberColumn("Of the total", "impact_percent", (change) => signed(change, percent)),
  { title: "Verdict", value: (row) => row.verdict, cell: drawVerdict },
  qualityColumn,
];

/** @param {Row} gate */
function drawGate({ failures, fail_above_percent: limit }) {
  const costs = failures === 1 ? "1 cost" : `${failures || "No"} cost${failures ? "s" : ""}`;

  return el("p", {}, failures ? badge("Failed", "bad") : badge("Passed", "good"),
    ` ${costs} grew by more than ${limit}%, and more than noise.`);
}

/** @param {Row} row */
function groupOf(row) {
  const title = TITLES.get(row.source) || titleOf(row.source);

  return "impact_percent" in row && row.event ? `${title}, in ${row.event}` : title;
}

/** @type {View} */
export const changesView = {
  id: "changes",
  title: "Changes",
  keys: ["changes"],
  draw(result) {
    const groups = groupBy(rowsOf(result, "changes"), groupOf);

    return groups.size > 0 && [
      result.gate && drawGate(result.gate),
      [...groups].map(([title, rows]) => [el("h3", {}, title), table(rows, COLUMNS, 10)]),
    ];
  },
};
