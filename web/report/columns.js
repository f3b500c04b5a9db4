// The kinds of column that the report's tables are made of.
import { el } from "../shared/dom.js";
import { count, plain } from "../shared/figures.js";
import { badge, meter } from "../shared/widgets.js";
import { linkTo } from "./links.js";
import { briefName } from "./names.js";
import { sourceLine } from "./rows.js";

/**
 * @param {string} title
 * @param {string} key
 * @param {Column["kind"]} [kind]
 * @returns {Column}
 */
export function textColumn(title, key, kind) {
  return { title, kind, value: (row) => row[key] };
}

/**
 * @param {string} title
 * @param {string} key
 * @param {(number: number) => Content} format
 * @returns {Column}
 */
export function numberColumn(title, key, format = plain) {
  return { title, kind: "number", value: (row) => row[key], cell: (row) => format(row[key]) };
}

/** @param {string} title */
export function shareColumn(title, key = "percent") {
  return numberColumn(title, key, meter);
}

export const samplesColumn = numberColumn("Samples", "samples", count);

/** @type {Column} */
export const functionColumn = {
  title: "Function",
  kind: "name",
  value: (row) => row.symbol,
  cell: (row) => row.symbol && el("span", { title: row.symbol },
    linkTo("code", row, briefName(row.symbol)) || briefName(row.symbol)),
};

/** @type {Column} */
export const lineColumn = {
  title: "Line",
  value: sourceLine,
  cell: (row) => row.file &&
    el("code", { title: row.file }, linkTo("code", row, sourceLine(row)) || sourceLine(row)),
};

/**
 * Marks a figure that was not counted for the whole time.
 * @param {Row} row
 */
export function qualityBadge({ quality }) {
  if (!quality || quality === "measured") return null;
  return badge(quality, quality === "scaled" ? "warning" : "");
}

/** @type {Column} */
export const qualityColumn = {
  title: "Quality",
  value: (row) => (row.quality === "measured" ? null : row.quality),
  cell: (row) => qualityBadge(row) || "",
};
