// Counters and the metrics made of them: in total, by place, or over time.
import { el } from "../../shared/dom.js";
import { ABSENT, percent, plain, seconds, short } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { badge, hint, tile } from "../../shared/widgets.js";
import { areaChart } from "../areas.js";
import { numberColumn, qualityBadge, qualityColumn, textColumn } from "../columns.js";
import { picker } from "../picker.js";
import { groupBy, rowsOf, scopeOf } from "../rows.js";

const MOST_TILES = 12;
const MOST_CHARTS = 48;

/**
 * @param {number} value
 * @param {string | null} unit
 */
function inUnit(value, unit) {
  if (unit === "%") return percent(value);
  if (value == null) return ABSENT;
  return `${Math.abs(value) >= 1e6 ? short(value) : plain(value)} ${unit || ""}`.trim();
}

/** @param {Row} row a counter or a metric */
function nameOf(row) {
  return row.name || row.event;
}

/** @param {Row} row */
function caveats(row) {
  return [
    row.high && badge("high", "warning"), " ",
    row.user_only && badge("user space only"), " ",
    row.machine_wide && badge("whole machine"),
  ];
}

/**
 * @param {Row[]} rows
 * @param {Column[]} more
 */
function drawTable(rows, more) {
  return table(rows, [
    { title: "Of", value: (row) => scopeOf(row) || null },
    numberColumn("At", "time", seconds),
    {
      title: rows[0].name ? "Metric" : "Event",
      kind: "name",
      value: nameOf,
      cell: (row) => [nameOf(row), " ", caveats(row)],
    },
    numberColumn("Value", "value"),
    { title: "Unit", value: (row) => row.unit || null, cell: (row) => row.unit || "" },
    // Beside the value, where a narrow screen still shows it.
    qualityColumn,
    ...more,
  ], 20);
}

/** @param {Row[]} counters */
function drawCounters(counters) {
  return drawTable(counters, [
    numberColumn("Calls", "calls"),
    numberColumn("Spread", "spread_percent", (share) => share != null && `±${percent(share)}`),
    numberColumn("Per CPU second", "per_cpu_second", short),
    numberColumn("Counted for", "running_percent", percent),
  ]);
}

/** @param {Row[]} metrics */
function drawMetrics(metrics) {
  if (metrics.length > MOST_TILES || metrics.some((row) => scopeOf(row) || "time" in row)) {
    return drawTable(metrics, [textColumn("Means", "label", "prose")]);
  }
  return el("div", { class: "tiles" }, metrics.map((row) => tile(row.label || row.name,
    inUnit(row.value, row.unit), [qualityBadge(row), " ", caveats(row), " ", row.reading])));
}

/**
 * Intervals differ in length, so a count is drawn for each second. A metric is a ratio already.
 * @param {string} name
 * @param {Row[]} rows
 */
function drawChart(name, rows) {
  const isCount = !rows[0].name;
  const values = rows.map(({ value, time }, i) =>
    (isCount && value != null ? value / (time - (i ? rows[i - 1].time : 0)) : value));

  return el("div", {},
    el("p", {}, name, isCount && " per second", " ",
      qualityBadge(rows.find((row) => row.value != null && row.quality !== "measured") || {})),
    areaChart({
      name,
      times: rows.map((row) => row.time),
      series: [{ label: name, colour: "var(--series-1)", values }],
      format: (value) => inUnit(value, rows[0].unit),
    }));
}

/** @param {Row[]} rows of one place */
function drawCharts(rows) {
  const all = [...groupBy(rows, nameOf)].filter(([, own]) => own.some((row) => row.value != null));

  return [
    el("div", { class: "charts" },
      all.slice(0, MOST_CHARTS).map(([name, own]) => drawChart(name, own))),
    all.length > MOST_CHARTS && hint(`The tables have the other ${all.length - MOST_CHARTS}.`),
  ];
}

/** @type {View} */
export const countersView = {
  id: "counters",
  title: "Counters",
  keys: ["counters", "metrics"],
  draw(result) {
    const [counters, metrics] = [rowsOf(result, "counters"), rowsOf(result, "metrics")];
    const all = [...metrics, ...counters];

    // What `list` calls metrics have no values.
    return all.some((row) => "value" in row) && [
      picker("Place", groupBy(all.filter((row) => row.time > 0), scopeOf), drawCharts),
      metrics.length > 0 && drawMetrics(metrics),
      counters.length > 0 && drawCounters(counters),
    ];
  },
};
