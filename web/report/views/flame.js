// The flame graph of a profile or of a diff, with its controls.
import { el, fill } from "../../shared/dom.js";
import { count, percent, seconds, short, signed } from "../../shared/figures.js";
import { choice, hint, legend, searchBox } from "../../shared/widgets.js";
import { AFTER, BEFORE } from "../flame/box.js";
import { legendOf } from "../flame/colours.js";
import { FlameGraph } from "../flame/graph.js";
import { Stacks } from "../flame/stacks.js";
import { linkTo, offer } from "../links.js";
import { groupBy, rowsOf } from "../rows.js";

/** @typedef {import("../flame/box.js").Box} Box */
/** @typedef {{ label: string, trees: Row[], inTime: boolean }} Source */

const OFF_CPU = "offcpu-time";
const NS_PER_S = 1e9;

/**
 * Each event; and running with waiting, where both are in nanoseconds.
 * @param {Row} result
 */
function sourcesOf(result) {
  const totals = [...rowsOf(result, "events"), ...rowsOf(result, "changes")];
  const trees = rowsOf(result, "call_trees").filter((tree) => tree.stacks);
  const sources = [...groupBy(trees, (tree) => tree.event)].map(([event, own]) => ({
    label: event === OFF_CPU ? "Off CPU" : event,
    trees: own,
    inTime: totals.some((row) => row.event === event && row.unit === "ns"),
  }));
  const off = sources.find((source) => source.trees[0].event === OFF_CPU);
  const on = sources.find((source) => source.inTime && source !== off);

  if (on && off) sources.push({ label: "Both", trees: [...on.trees, ...off.trees], inTime: true });
  return sources;
}

/**
 * @param {Box} box
 * @param {(period: number) => string} format
 */
function describeChange(box, format) {
  const [after, before] = box.period;
  const change = before ? signed(100 * (after - before) / before, percent) : "new";

  return [el("strong", {}, change), `, from ~${format(before)} to ~${format(after)}`,
    !box.change() && ", within noise"];
}

/**
 * @param {Source} source
 * @param {Box} box
 * @param {Box} root
 * @param {number} side
 */
function describe(source, box, root, side) {
  const { name, dso } = box.frame;
  const format = (/** @type {number} */ period) =>
    (source.inTime ? seconds(period / NS_PER_S) : short(period));
  const cost = box.stacks.isDiff ? describeChange(box, format) : [
    el("strong", {}, percent(100 * box.period[side] / root.period[side])),
    `, ~${format(box.period[side])}${source.inTime ? "" : ` ${source.label}`}`,
    `, ${count(box.samples[side])} samples`,
  ];

  return [
    el("div", { class: "name" }, linkTo("code", { symbol: name, dso }, name) || name),
    el("div", {}, cost, dso && el("span", { class: "faint" }, ` in ${dso}`)),
  ];
}

/** @param {Source[]} sources */
function drawFlame(sources) {
  let source = sources[0];
  const first = new Stacks(source.trees);
  const graph = new FlameGraph(first, (box, root, side) => describe(source, box, root, side));
  const colours = el("div", {}, legend(legendOf(first)));
  const search = searchBox("Search functions", (text) => graph.search(text));

  /** @param {number} index */
  function chooseSource(index) {
    source = sources[index];
    graph.show({ stacks: new Stacks(source.trees) });
    fill(colours, legend(legendOf(graph.root.stacks)));
  }

  offer("flame", {
    has: ({ symbol }) => first.frames.some(({ name }) => name === symbol),
    show: ({ symbol }) => graph.search(search.value = symbol),
  });
  return [
    el("div", { class: "toolbar" },
      choice("Event", sources.map(({ label }) => label), chooseSource),
      choice("Direction", ["Calls", "Inverted"], (index) => graph.show({ inverted: index > 0 })),
      first.isDiff &&
        choice("Widths", ["After", "Before"], (i) => graph.show({ side: [AFTER, BEFORE][i] })),
      graph.reset, search, graph.found),
    graph.element, graph.status, colours,
  ];
}

/** @type {View} */
export const flameView = {
  id: "flame",
  title: "Flame graph",
  keys: ["call_trees"],
  draw(result) {
    const sources = sourcesOf(result);
    const events = rowsOf(result, "events");
    const flat = result.command === "report" &&
      !events.some((row) => "whole_stacks_percent" in row);

    return sources.length > 0 && [
      drawFlame(sources),
      hint("Width is cost, and a click zooms in. Search takes a text or a /pattern/.",
        flat && [" For callers, record with ", el("code", {}, "-g"), "."]),
    ];
  },
};
