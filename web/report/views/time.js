// Where the wall time went, and the waits.
import { el } from "../../shared/dom.js";
import { count, percent, seconds } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { withTooltip } from "../../shared/tooltip.js";
import { hint, swatch, tile } from "../../shared/widgets.js";
import { functionColumn, lineColumn, numberColumn, shareColumn, textColumn } from "../columns.js";
import { rowsOf } from "../rows.js";

export const STATES = [
  ["user", "User code", "--series-1"],
  ["kernel", "Kernel", "--series-6"],
  ["cpu-wait", "Waiting for a CPU", "--series-2"],
  ["disk", "Disk", "--series-4"],
  ["network", "Network", "--series-3"],
  ["pipe", "Pipe or device", "--series-7"],
  ["lock", "Lock", "--series-5"],
  ["sleep", "Asleep", "--series-8"],
  ["other", "Unknown wait", "--faint"],
  ["idle", "Idle", "--line"],
].map(([state, label, colour]) =>
  ({ state, key: state.replace("-", "_"), label, colour: `var(${colour})` }));

const LEAST_PERCENT = 0.05;

const PARTS = [
  ["io_seconds", "in IO calls"],
  ["running_seconds", "running"],
  ["cpu_wait_seconds", "waiting for a CPU"],
  ["stolen_seconds", "for the hypervisor"],
  ["throttled_seconds", "with its cgroup throttled"],
];

/** @param {Row} row */
function duration(row) {
  const parts = PARTS.filter(([key]) => row[key] >= row.seconds / 20)
    .map(([key, label]) => `, ~${seconds(row[key])} ${label}`);

  return [row.quality === "estimated" && "~", seconds(row.seconds), parts];
}

/** @type {View} */
export const timeView = {
  id: "time",
  title: "Time split",
  keys: ["time"],
  draw(result) {
    const rows = rowsOf(result, "time");
    const idle = rows.find((row) => row.state === "idle" && row.seconds >= 0.001);
    const used = STATES.flatMap((look) => rows
      .filter((row) => row.state === look.state && row.percent >= LEAST_PERCENT)
      .map((row) => ({ ...look, row })));

    return used.length > 0 && [
      el("div", { class: "split" }, used.map(({ row, label, colour }) => withTooltip(
        el("i", { style: { "flex-grow": row.percent, background: colour } }),
        () => `${label}: ${percent(row.percent)}`))),
      el("div", { class: "tiles" }, used.map(({ row, label, colour }) =>
        tile([swatch(colour), label], percent(row.percent), duration(row)))),
      hint("Summed over the working threads; ~ is estimated from samples.",
        idle && ` Another ~${seconds(idle.seconds)} was idle, and is not counted.`),
    ];
  },
};

/** @type {View} */
export const waitsView = {
  id: "waits",
  title: "Waits",
  keys: ["waits"],
  draw(result) {
    const waits = rowsOf(result, "waits");

    return waits.length > 0 && table(waits, [
      shareColumn("Share"),
      numberColumn("Time", "seconds", (time) => `~${seconds(time)}`),
      textColumn("Kind", "state"),
      textColumn("Call", "call"),
      textColumn("On", "object", "name"),
      functionColumn,
      lineColumn,
      numberColumn("Threads", "threads", count),
    ], 8);
  },
};
