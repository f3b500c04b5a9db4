// A timeline for each thread, and their totals.
import { el, svg } from "../../shared/dom.js";
import { count, seconds } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { withTooltip } from "../../shared/tooltip.js";
import { hint, legend } from "../../shared/widgets.js";
import { timeAt, timeAxis } from "../axis.js";
import { numberColumn } from "../columns.js";
import { groupBy, largest, rowsOf } from "../rows.js";
import { STATES } from "./time.js";

const MEASURED = ["user", "kernel", "cpu-wait"];

/** @param {Row} thread */
function nameOf(thread) {
  return thread.tid == null ? "(short-lived)" : `${thread.comm} ${thread.tid}`;
}

/** @param {Row} slice */
function statesOf(slice) {
  return STATES.map((state) => ({ ...state, share: slice[`${state.key}_percent`] }))
    .filter(({ share }) => share > 0);
}

/**
 * One path for each state, stacked from the bottom.
 * @param {Row[]} slices
 * @param {number} end
 */
function drawPaths(slices, end) {
  const paths = new Map();

  for (const slice of slices) {
    const [left, right] = [slice.time, slice.time + slice.seconds].map((time) => 100 * time / end);
    let bottom = 100;

    for (const { colour, share } of statesOf(slice)) {
      paths.set(colour, `${paths.get(colour) || ""}M${left} ${bottom}H${right}v${-share}H${left}z`);
      bottom -= share;
    }
  }
  return [...paths].map(([colour, d]) => svg("path", { d, style: { fill: colour } }));
}

/**
 * @param {string} name
 * @param {Row[]} slices
 * @param {number} end
 */
function drawLane(name, slices, end) {
  const lane = svg("svg", {
    viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": name,
  }, drawPaths(slices, end));

  return withTooltip(lane, (pointer) => {
    const time = timeAt(pointer, lane, end);
    const slice = slices.find((row) => row.time <= time && time < row.time + row.seconds);

    return slice && [
      el("strong", {}, `${name}, at ${seconds(slice.time)}`),
      legend(statesOf(slice).map(({ label, colour, share }) =>
        ({ colour, label: `${label} ${share}%` }))),
    ];
  });
}

/**
 * @param {Row[]} threads
 * @param {Row[]} slices
 */
function drawTimeline(threads, slices) {
  const end = largest(slices, (slice) => slice.time + slice.seconds);
  const byThread = groupBy(slices, (slice) => slice.tid);
  const lanes = threads.flatMap((thread) => {
    const own = byThread.get(thread.tid);
    const name = nameOf(thread);

    return own ? [[el("span", { title: name }, name), drawLane(name, own, end)]] : [];
  });

  return [
    el("div", { class: "timeline" }, lanes, el("span"), timeAxis(end)),
    legend(STATES.filter(({ key }) => slices.some((slice) => slice[`${key}_percent`] > 0))),
    hint("Estimated from looks at each thread. A slice without a look is blank.",
      lanes.length < threads.length && ` These are the ${lanes.length} busiest.`),
  ];
}

/** @type {View} */
export const threadsView = {
  id: "threads",
  title: "Threads",
  keys: ["threads", "timeline"],
  draw(result) {
    const threads = rowsOf(result, "threads");
    const slices = rowsOf(result, "timeline");
    const states = STATES.filter(({ key }) => threads.some((row) => row[`${key}_seconds`] > 0));

    return threads.some((thread) => "working_seconds" in thread) && [
      slices.length > 0 && drawTimeline(threads, slices),
      table(threads, [
        { title: "Thread", value: nameOf },
        numberColumn("Working", "working_seconds", seconds),
        ...states.map(({ state, key, label }) =>
          numberColumn(MEASURED.includes(state) ? label : `~${label}`, `${key}_seconds`, seconds)),
        numberColumn("Switches", "context_switches", count),
        numberColumn("Migrations", "migrations", count),
        numberColumn("Faults", "page_faults", count),
      ], 8),
    ];
  },
};
