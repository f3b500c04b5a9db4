// The verdict and the ranked findings, each with links to its evidence; and the notes.
import { el } from "../../shared/dom.js";
import { percent } from "../../shared/figures.js";
import { bar, hint, prose } from "../../shared/widgets.js";
import { linkTo } from "../links.js";
import { briefName } from "../names.js";
import { groupBy, rowsOf, sourceLine, titleOf } from "../rows.js";

const TIME = ["time", "Time split"];
const THREADS = ["threads", "Threads"];
const WAITS = ["waits", "Waits"];
const FUNCTIONS = ["functions", "Hot functions"];
const COUNTERS = ["counters", "Counters"];
const CACHES = ["caches", "Caches"];
const MISSES = ["misses", "Misses"];
const SHARING = ["sharing", "Cache line"];
const NUMA = ["numa", "NUMA matrix"];

/** For each kind of finding, the sections that hold its evidence. */
const EVIDENCE = new Map([
  ["cpu-bound", [TIME, FUNCTIONS]],
  ["io-bound", [TIME, WAITS]],
  ["lock-bound", [TIME, THREADS, WAITS]],
  ["sleeping", [TIME, WAITS]],
  ["cpu-starved", [TIME, THREADS]],
  ["hot-code", [FUNCTIONS]],
  ["page-faults", [FUNCTIONS, COUNTERS]],
  ["high-cpi", [COUNTERS]],
  ["topdown", [["topdown", "Top-down tree"]]],
  ["cache-misses", [CACHES, MISSES]],
  ["tlb-misses", [CACHES, MISSES]],
  ["false-sharing", [SHARING]],
  ["true-sharing", [SHARING]],
  ["numa-remote", [NUMA, CACHES]],
  ["numa-imbalance", [NUMA, CACHES]],
]);

/**
 * Those that have a text.
 * @param {[string, string | null][]} pairs
 */
export function labelled(pairs) {
  return el("dl", { class: "pairs" }, pairs.filter(([, text]) => text)
    .map(([label, text]) => [el("dt", {}, label), el("dd", {}, prose(text))]));
}

/** @param {Row} finding */
function evidence(finding) {
  const place = sourceLine(finding) || finding.symbol;
  const sections = new Map([finding, ...rowsOf(finding, "related")]
    .flatMap(({ kind }) => EVIDENCE.get(kind) || []).map(([id, label]) => [id, label]));
  const links = [
    ...[...sections].map(([id, label]) => linkTo(id, finding, label)),
    linkTo("flame", finding, "Flame graph"),
    linkTo("code", finding, el("code", {}, place)),
  ];

  return el("div", { class: "evidence toolbar" }, links);
}

/**
 * Lines or functions, each with its share.
 * @param {string} label
 * @param {Row[]} places
 */
function drawPlaces(label, places) {
  return places.length > 0 && [el("dt", {}, label), el("dd", {}, places.map((place) =>
    el("div", { class: "place" },
      el("strong", {}, percent(place.percent)),
      el("span", {},
        place.file && [el("code", {}, sourceLine(place)), " "],
        briefName(place.symbol || place.dso || ""),
        place.calls && el("span", { class: "faint" }, ` calls ${briefName(place.calls)}`)))))];
}

/** @param {Row} finding */
function drawDetails(finding) {
  const path = rowsOf(finding, "path").map(({ symbol }) => briefName(symbol || ""));

  return el("dl", { class: "pairs" },
    drawPlaces("At", rowsOf(finding, "lines")),
    drawPlaces("From", rowsOf(finding, "callers")),
    path.length > 1 && [el("dt", {}, "Path"), el("dd", {}, path.join(" › "))],
    rowsOf(finding, "related").map((other) => [
      el("dt", {}, "Also"), el("dd", {}, prose(other.summary)),
      drawPlaces("At", rowsOf(other, "lines")),
    ]),
    finding.advice && [el("dt", {}, "Next"), el("dd", {}, prose(finding.advice))]);
}

/**
 * @param {Row} finding
 * @param {boolean} isVerdict
 */
function drawFinding(finding, isVerdict) {
  return el("li", { class: isVerdict ? "finding verdict" : "finding" },
    el("div", { class: "cost" },
      el("strong", {}, finding.quality === "estimated" && "~", percent(finding.percent)),
      bar(finding.percent, isVerdict ? undefined : "var(--series-4)"),
      finding.quality !== "measured" && el("small", { class: "faint" }, finding.quality)),
    el("div", { class: "stack" },
      el("h3", {}, isVerdict && "Verdict: ", titleOf(finding.kind)),
      el("p", {}, prose(finding.summary)),
      drawDetails(finding),
      evidence(finding)));
}

/** @type {View} */
export const findingsView = {
  id: "findings",
  title: "Findings",
  keys: ["findings"],
  draw(result) {
    const findings = rowsOf(result, "findings");
    const notes = linkTo("notes", {}, "what could not be measured");

    return findings.length > 0 && [
      el("ol", {}, findings.map((finding, index) =>
        drawFinding(finding, index === 0 && result.command === "diagnose"))),
      notes && hint("See also ", notes, "."),
    ];
  },
};

/** @type {View} */
export const notesView = {
  id: "notes",
  title: "Not measured",
  keys: ["notes"],
  draw(result) {
    const alike = groupBy(rowsOf(result, "notes"), (note) => `${note.cause}\n${note.remedy}`);

    return alike.size > 0 && [...alike.values()].map((notes) => el("div", { class: "note" },
      notes.map((note) => el("p", {}, prose(note.summary))),
      labelled([["Why", notes[0].cause], ["Fix", notes[0].remedy]])));
  },
};
