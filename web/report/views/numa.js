// Which node's CPUs use which node's memory.
import { el } from "../../shared/dom.js";
import { bytes, count, percent } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { hint } from "../../shared/widgets.js";
import {
  functionColumn, lineColumn, numberColumn, samplesColumn, shareColumn, textColumn,
} from "../columns.js";
import { groupBy, largest, rowsOf, sum } from "../rows.js";

/** @param {Row[]} cells */
function drawMatrix(cells) {
  const all = sum(cells, "samples");
  const most = largest(cells, (cell) => cell.samples);
  const nodes = [...new Set(cells.map((cell) => cell.memory_node))];

  /** @param {Row | undefined} cell */
  function drawCell(cell) {
    if (!cell) return el("td");
    return el("td", {
      class: cell.cpu_node === cell.memory_node ? "local" : null,
      style: { background: `rgb(var(--heat) / ${0.04 + 0.66 * cell.samples / (most || 1)})` },
    }, el("strong", {}, percent(100 * cell.samples / all)), el("small", {}, count(cell.samples)));
  }

  return el("div", { class: "scroller" }, el("table", { class: "matrix" },
    el("tr", {}, el("th"), nodes.map((node) => el("th", { scope: "col" }, `Memory ${node}`))),
    [...groupBy(cells, (cell) => cell.cpu_node)].map(([from, row]) => el("tr", {},
      el("th", { scope: "row" }, `CPUs of node ${from}`),
      nodes.map((node) => drawCell(row.find((cell) => cell.memory_node === node)))))));
}

const TRAFFIC = [
  samplesColumn,
  shareColumn("Remote", "remote_percent"),
  textColumn("Runs on", "cpu_node"),
  textColumn("Memory on", "memory_node"),
];

/** @param {Row[]} processes */
function drawUsers(processes) {
  const regions = processes.flatMap((process) =>
    rowsOf(process, "regions").map((region) => ({ ...region, pid: process.pid })));

  return [
    table(processes, [textColumn("Process", "comm"), textColumn("PID", "pid"), ...TRAFFIC], 8),
    regions.length > 0 && table(regions, [
      textColumn("Region", "name", "name"), textColumn("PID", "pid"),
      numberColumn("Size", "bytes", bytes), ...TRAFFIC, functionColumn, lineColumn,
    ], 8),
  ];
}

/** @type {View} */
export const numaView = {
  id: "numa",
  title: "NUMA",
  keys: ["numa_matrix", "numa_nodes", "numa_processes"],
  draw(result) {
    const [cells, nodes, processes] = numaView.keys.map((key) => rowsOf(result, key));

    return cells.length > 0 && [
      drawMatrix(cells),
      hint("Shares and numbers of samples. Outlined cells are local, and the others remote."),
      nodes.length > 0 && table(nodes, [
        textColumn("Node", "node"),
        textColumn("CPUs", "cpus"),
        numberColumn("Issued", "issued_samples", count),
        numberColumn("Served", "served_samples", count),
        shareColumn("Share served", "served_percent"),
      ]),
      processes.length > 0 && drawUsers(processes),
    ];
  },
};
