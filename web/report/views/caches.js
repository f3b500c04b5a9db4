// The cache hierarchy, from the core to memory, with hit rates and bandwidths.
import { el } from "../../shared/dom.js";
import { bandwidth, fixed, percent, seconds, short } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { badge, bar } from "../../shared/widgets.js";
import { numberColumn, qualityBadge, qualityColumn, textColumn } from "../columns.js";
import { picker } from "../picker.js";
import { groupBy, rowsOf, scopeOf } from "../rows.js";

/** Each tier's caches: the prefix of their metrics, and their name. */
const TIERS = [
  [["l1d", "L1 data"], ["l1i", "L1 instructions"]],
  [["l2", "L2"]],
  [["l3", "Last level"]],
];
const TLBS = [["dtlb", "Data TLBs"], ["itlb", "Instruction TLBs"]];
const OWN_METRIC = /^(l1[di]|l2|l3|[di]tlb)_(accesses|misses|hit_rate|mpki)$|^dram_\w*bandwidth$/;
const BYTES_PER_MB = 1e6;

/**
 * @param {string} title
 * @param {Row[]} rows its metrics
 * @param {Content} headline
 * @param {[string, string][]} figures
 */
function drawLevel(title, rows, headline, figures) {
  const known = rows.filter((row) => row.value != null);

  return el("div", { class: "level", role: "group", "aria-label": title },
    el("h3", {}, title),
    !known.length ? el("p", { class: "faint" }, "not measured") : [
      headline,
      el("dl", { class: "pairs" },
        figures.map(([label, text]) => [el("dt", {}, label), el("dd", {}, text)])),
      el("div", { class: "toolbar" },
        qualityBadge(known.find((row) => row.quality !== "measured") || {}),
        known.some((row) => row.machine_wide) && badge("whole machine"),
        known.some((row) => row.user_only) && badge("user space only")),
    ]);
}

/**
 * @param {Row[]} metrics
 * @param {string} prefix
 * @param {string[]} names
 */
function metricsOf(metrics, prefix, names) {
  return names.map((name) => metrics.find((row) => row.name === `${prefix}_${name}`) || {});
}

/**
 * @param {Row[]} metrics
 * @param {string[]} cache
 */
function drawCache(metrics, [prefix, title]) {
  const rows = metricsOf(metrics, prefix, ["hit_rate", "accesses", "misses", "mpki"]);
  const [hits, accesses, misses, mpki] = rows.map((row) => row.value);

  return drawLevel(title, rows,
    hits != null && [el("p", {}, el("strong", {}, percent(hits)), " hits"), bar(hits)], [
      ["Accesses", short(accesses)],
      ["Misses", short(misses)],
      ["per 1k instr.", fixed(mpki, 2)],
    ]);
}

/** @param {Row[]} metrics */
function drawMemory(metrics) {
  const rows = metricsOf(metrics, "dram", ["bandwidth", "read_bandwidth", "write_bandwidth"]);
  const [both, read, write] =
    rows.map(({ value }) => bandwidth(value == null ? NaN : value * BYTES_PER_MB));

  return drawLevel("Memory", rows, el("p", {}, el("strong", {}, both)),
    [["Read", read], ["Write", write]]);
}

/** @param {Row[]} metrics */
function drawHierarchy(metrics) {
  const tiers = [
    ...TIERS.map((tier) => tier.map((cache) => drawCache(metrics, cache))), drawMemory(metrics),
  ];

  return [
    el("div", { class: "hierarchy" }, tiers.map((tier) => el("div", { class: "tier" }, tier))),
    el("div", { class: "hierarchy" }, TLBS.map((tlb) => drawCache(metrics, tlb))),
  ];
}

/** @param {Row} result */
function drawBandwidths(result) {
  const rows = ["memory_sockets", "memory_nodes", "memory_channels"]
    .flatMap((key) => rowsOf(result, key));

  return rows.length > 0 && table(rows, [
    numberColumn("At", "time", seconds),
    { title: "Memory of", value: scopeOf },
    textColumn("Channel", "channel"),
    numberColumn("Read", "read_bytes_per_second", bandwidth),
    numberColumn("Write", "write_bytes_per_second", bandwidth),
    numberColumn("Total", "bytes_per_second", bandwidth),
    qualityColumn,
  ], 10);
}

/** @param {Row} row */
function periodOf(row) {
  return [row.time != null && `until ${fixed(row.time, 3)} s`, scopeOf(row)].filter(Boolean)
    .join(", ") || "all";
}

/** @type {View} */
export const cachesView = {
  id: "caches",
  title: "Caches and memory",
  keys: ["memory_sockets", "memory_nodes", "memory_channels"],
  draw(result) {
    const metrics = rowsOf(result, "metrics").filter((row) => OWN_METRIC.test(row.name));

    return metrics.some((row) => row.value != null) &&
      [picker("Period", groupBy(metrics, periodOf), drawHierarchy), drawBandwidths(result)];
  },
};
