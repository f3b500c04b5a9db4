// Whatever no other view shows: a table for each table, and a list for each object.
import { el } from "../../shared/dom.js";
import { ABSENT, bytes, percent, plain, seconds } from "../../shared/figures.js";
import { table } from "../../shared/table.js";
import { titleOf } from "../rows.js";

/** Numbers that name something, and so have no separators. */
const IDENTIFIER = /^(pid|tid|line|cpu|node|type|schema)$/;
const LONG_TEXT = 40;

/**
 * @param {string} key
 * @param {number} number
 */
function figure(key, number) {
  if (IDENTIFIER.test(key)) return String(number);
  if (key.endsWith("percent")) return percent(number);
  if (key.endsWith("seconds")) return seconds(number);
  return key.endsWith("bytes") ? bytes(number) : plain(number);
}

/**
 * Without the unit that its figure has.
 * @param {string} key
 */
function labelOf(key) {
  return titleOf(key.replace(/_seconds$/, "_time").replace(/_(percent|bytes)$/, ""));
}

/**
 * A table inside a row, which is drawn once it is opened.
 * @param {Row[]} rows
 */
function folded(rows) {
  const summary = el("summary", {}, `${rows.length} row${rows.length === 1 ? "" : "s"}`);
  const details = el("details", {}, summary);

  details.addEventListener("toggle", () => details.append(plainTable(rows)), { once: true });
  return details;
}

/**
 * @param {string} key
 * @param {any} value
 * @returns {Content}
 */
function drawValue(key, value) {
  if (value == null) return ABSENT;
  if (Array.isArray(value)) return folded(value);
  if (typeof value === "object") return plainList(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? figure(key, value) : value;
}

/** @param {Row} row */
function plainList(row) {
  return el("dl", { class: "pairs" }, Object.entries(row).map(([key, value]) =>
    [el("dt", {}, labelOf(key)), el("dd", {}, drawValue(key, value))]));
}

/**
 * @param {Row[]} rows
 * @param {string} key
 * @returns {Column["kind"]}
 */
function kindOf(rows, key) {
  if (rows.some((row) => typeof row[key] === "number")) return "number";
  return rows.some((row) => typeof row[key] === "string" && row[key].length > LONG_TEXT) ?
    "prose" : undefined;
}

/**
 * @param {Row[]} rows
 * @returns {HTMLElement}
 */
function plainTable(rows) {
  const keys = new Set(rows.flatMap(Object.keys));

  return table(rows, [...keys].map((key) => ({
    title: labelOf(key),
    kind: kindOf(rows, key),
    value: (row) => row[key],
    cell: (row) => drawValue(key, row[key]),
  })), 25);
}

/**
 * @param {Row} result
 * @param {Set<string>} shown the keys of other views
 * @returns {View[]}
 */
export function plainViews(result, shown) {
  return Object.keys(result)
    .filter((key) => !shown.has(key) && Array.isArray(result[key]) && result[key].length)
    .map((key, index) => ({
      id: `table-${index + 1}`, title: titleOf(key), keys: [key],
      draw: () => plainTable(result[key]),
    }));
}

/** @type {View} */
export const detailsView = {
  id: "details",
  title: "Details",
  keys: [],
  draw(result) {
    const parts = Object.entries(result).filter(([, value]) => !Array.isArray(value));
    const isObject = (/** @type {[string, any]} */ [, value]) => Object(value) === value;
    const groups = parts.filter(isObject).filter(([, row]) => Object.keys(row).length);

    groups.push(["result", Object.fromEntries(parts.filter((part) => !isObject(part)))]);
    return el("div", { class: "details" },
      groups.map(([key, row]) => el("div", {}, el("h3", {}, titleOf(key)), plainList(row))));
  },
};
