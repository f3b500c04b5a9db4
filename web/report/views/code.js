// A hot function's source beside its assembly.
import { el, fill } from "../../shared/dom.js";
import { percent } from "../../shared/figures.js";
import { hint } from "../../shared/widgets.js";
import { offer } from "../links.js";
import { Listing, costOf } from "../listing.js";
import { briefName } from "../names.js";
import { largest, rowsOf, sourceLine } from "../rows.js";

/**
 * @param {Row} a
 * @param {Row} b
 */
function sameLine(a, b) {
  return a.file != null && a.file === b.file && a.line === b.line;
}

/**
 * @param {Row} row
 * @param {Row | undefined} before
 */
function sourceCells(row, before) {
  const startsFile = before && before.file !== row.file;

  return [
    el("td", { class: "label", title: row.file }, startsFile ? sourceLine(row) : row.line),
    el("td", {}, row.text == null ? el("span", { class: "faint" }, sourceLine(row)) : row.text),
  ];
}

/**
 * @param {Row} row
 * @param {Row | undefined} before
 */
function instructionCells(row, before) {
  const remarks = [
    row.target_symbol && briefName(row.target_symbol),
    row.inlined && !(before && before.inlined === row.inlined) && `in ${briefName(row.inlined)}`,
  ];

  return [
    el("td", { class: row.loop ? "label loop" : "label" }, row.address.replace("0x", "")),
    el("td", {}, row.text, el("span", { class: "faint" }, remarks.map((r) => r && `  ${r}`))),
  ];
}

/**
 * @param {Row} routine
 * @param {Row} place the line to start at, if the function has it
 */
function drawFunction(routine, place) {
  const lines = rowsOf(routine, "source");
  const instructions = rowsOf(routine, "instructions");
  const title = lines.length ? lines[0].file.split("/").pop() : "";
  const source = new Listing(title, lines, sourceCells, choose);
  const assembly = new Listing("Assembly", instructions, instructionCells, choose);

  /** @param {Row} chosen a line or an instruction */
  function choose(chosen) {
    source.mark(lines.filter((line) => sameLine(line, chosen)));
    assembly.mark(chosen.address ? [chosen] : instructions.filter((row) => sameLine(row, chosen)));
  }

  const rows = lines.length ? lines : instructions;
  const most = largest(rows, costOf);

  choose(lines.find((line) => sameLine(line, place)) || rows.find((row) => costOf(row) === most) ||
    {});
  return [
    el("div", { class: "panes" }, lines.length > 0 && source.element, assembly.element),
    !lines.length ? hint("There are no lines, as the binary has no debug information for them.") :
      lines[0].text == null && hint(`There is no text, as ${lines[0].file} could not be read.`),
  ];
}

/**
 * @param {Row[]} functions
 * @param {Row} row
 * @returns {number}
 */
function indexFor(functions, row) {
  const named = functions.findIndex(({ symbol, dso }) =>
    symbol === row.symbol && (!row.dso || row.dso === dso));

  return named >= 0 ? named : functions.findIndex((routine) =>
    rowsOf(routine, "source").some((line) => line.samples > 0 && sameLine(line, row)));
}

/** @type {View} */
export const codeView = {
  id: "code",
  title: "Code",
  keys: ["code"],
  draw(result) {
    const functions = rowsOf(result, result.code ? "code" : "functions")
      .filter((row) => row.instructions);

    if (!functions.length) return null;

    const panes = el("div", { class: "stack" }, drawFunction(functions[0], {}));
    const menu = el("select", { "aria-label": "Function", class: "name" }, functions.map((row) =>
      el("option", {}, `${percent(row.percent)} ${briefName(row.symbol)} (${row.dso})`)));
    const show = (place = {}) => fill(panes, drawFunction(functions[menu.selectedIndex], place));

    menu.addEventListener("change", () => show());
    offer("code", {
      has: (row) => indexFor(functions, row) >= 0,
      show(row) {
        menu.selectedIndex = indexFor(functions, row);
        show(row);
      },
    });
    return [
      el("div", { class: "toolbar" }, menu),
      panes,
      hint(`Shares are of the function's samples of ${functions[0].event}. `,
        "A click on a line marks its instructions, and a rule marks a loop. ",
        result.command === "diagnose" ?
          "Unless hardware placed it, a sample counts for the instruction before the one it hit." :
          "Unless hardware placed it, a sample lands just after the instruction that stalls."),
    ];
  },
};
