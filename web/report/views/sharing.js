// Contended cache lines, byte by byte: their fields, and the threads that read and write them.
import { el } from "../../shared/dom.js";
import { count, percent } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { withTooltip } from "../../shared/tooltip.js";
import { badge, hint, legend } from "../../shared/widgets.js";
import { functionColumn, lineColumn, samplesColumn, textColumn } from "../columns.js";
import { offer } from "../links.js";
import { groupBy, rowsOf, sum } from "../rows.js";

const USUAL_LINE_SIZE = 64;
const MOST_LINE_SIZE = 256;
const RULER_STEP = 8;
const MOST_THREADS = 16;
const OPEN_LINES = 3;

/** @param {Row} access */
function sizeOf(access) {
  return access.size || 1;
}

/** @param {Row} access */
function bytesOf(access) {
  return sizeOf(access) > 1 ? `${access.offset}–${access.offset + access.size - 1}` : access.offset;
}

/** @param {Row} access */
function threadOf(access) {
  return `${access.comm || "thread"} ${access.tid}`;
}

/** @param {Row[]} accesses */
function describe(accesses) {
  return accesses.slice(0, MOST_THREADS).map((access) => el("div", {},
    el("strong", {}, access.field || `byte ${bytesOf(access)}`),
    `: ${access.op} in ${access.symbol || access.ip}, ${count(access.samples)} samples`));
}

/**
 * @param {Row[]} accesses of one thread
 * @param {number} size
 */
function drawBytes(accesses, size) {
  return Array.from({ length: size }, (_, byte) => {
    const here = accesses.filter((row) => row.offset <= byte && byte < row.offset + sizeOf(row));
    const written = here.some((row) => row.op !== "load");

    if (!here.length) return el("i");
    return withTooltip(el("i", { class: written ? "written" : "read" }, written ? "W" : "r"),
      () => describe(here));
  });
}

/**
 * A row for each field, so that no name is cut.
 * @param {Row[]} accesses
 * @param {number} size
 */
function drawFields(accesses, size) {
  const named = accesses.filter((access) => access.field);

  return [...groupBy(named, (access) => access.field)].slice(0, MOST_THREADS).map(([name, own]) => {
    const first = Math.min(...own.map((row) => row.offset));
    const end = Math.min(size, Math.max(...own.map((row) => row.offset + sizeOf(row))));

    return [
      el("span", { class: "who name", title: name }, name),
      el("b", { style: { "grid-column": `${first + 2} / ${end + 2}` } }),
    ];
  });
}

/**
 * @param {Row[]} accesses
 * @param {number} size
 */
function drawPicture(accesses, size) {
  const threads = [...groupBy(accesses, threadOf)]
    .sort(([, a], [, b]) => sum(b, "samples") - sum(a, "samples"));
  const ruler = Array.from({ length: size / RULER_STEP },
    (_, i) => el("small", {}, i * RULER_STEP));

  return [
    el("div", { class: "scroller" }, el("div", { class: "bytes", style: { "--bytes": size } },
      el("span", { class: "who faint" }, "Byte"), ruler,
      drawFields(accesses, size),
      threads.slice(0, MOST_THREADS).map(([name, own]) =>
        [el("span", { class: "who", title: name }, name), drawBytes(own, size)]))),
    threads.length > MOST_THREADS &&
      hint(`The table has the other ${threads.length - MOST_THREADS} threads.`),
  ];
}

/** @param {Row[]} accesses */
function drawAccesses(accesses) {
  return table(accesses, [
    { title: "Bytes", value: (row) => row.offset, cell: bytesOf },
    textColumn("Field", "field", "name"),
    textColumn("Access", "op"),
    samplesColumn,
    { title: "Thread", value: threadOf },
    textColumn("Node", "node"),
    functionColumn,
    lineColumn,
  ], 8);
}

/**
 * Its picture is drawn once it is opened.
 * @param {Row} line
 * @param {number} size
 */
function drawLine(line, size) {
  const accesses = rowsOf(line, "accesses");
  const details = el("details", { class: "cache-line" }, el("summary", {},
    el("strong", {}, percent(line.percent)), " ", badge(`${line.kind} sharing`, "bad"), " ",
    el("code", {}, line.object || line.region), " ",
    el("span", { class: "faint" }, `at ${line.address}, ${count(line.samples)} samples`)));

  details.addEventListener("toggle", () => details.append(
    el("div", { class: "stack" }, drawPicture(accesses, size), drawAccesses(accesses))),
  { once: true });
  return details;
}

/** @type {View} */
export const sharingView = {
  id: "sharing",
  title: "Contended lines",
  keys: ["sharing"],
  draw(result) {
    const lines = rowsOf(result, "sharing");
    const size = Math.min((result.memory || {}).line_size || USUAL_LINE_SIZE, MOST_LINE_SIZE);
    const drawn = lines.map((line) => drawLine(line, size));

    drawn.slice(0, OPEN_LINES).forEach((details) => details.toggleAttribute("open"));
    offer("sharing", {
      has: () => lines.length > 0,
      show({ address }) {
        const details = drawn[lines.findIndex((line) => line.address === address)];

        if (details) details.open = true;
        return details;
      },
    });
    return lines.length > 0 && [drawn, legend([
      { label: "Written (W)", colour: "var(--series-4)" },
      { label: "Only read (r)", colour: "var(--series-1)" },
      { label: "A field's sampled bytes", colour: "var(--series-8)" },
    ])];
  },
};
