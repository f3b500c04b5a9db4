// A table that can be sorted and filtered. However many rows it has, it draws a page at a time.
import { el, fill } from "./dom.js";
import { ABSENT, count } from "./figures.js";
import { searchBox } from "./widgets.js";

const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * What is absent comes last either way.
 * @param {any} a
 * @param {any} b
 * @param {number} sign
 */
function compare(a, b, sign) {
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

/**
 * @param {Column} column
 * @param {Row} row
 */
function drawCell(column, row) {
  const content = column.cell ? column.cell(row) : column.value(row);

  return el("td", { class: column.kind }, content == null ? ABSENT : content);
}

class Table {
  /**
   * @param {Row[]} rows
   * @param {Column[]} columns
   * @param {number} limit
   */
  constructor(rows, columns, limit) {
    this.rows = [...rows];
    this.columns = columns;
    this.limit = limit;
    this.filter = "";
    this.body = el("tbody");
    this.foot = el("div", { class: "table-foot" });
    this.more = el("button", { onclick: () => this.extend() }, "Show more");
    this.tally = el("span", { role: "status" });
    this.heads = columns.map((column, index) => el("th", { class: column.kind, scope: "col" },
      el("button", { onclick: () => this.sort(index) }, column.title)));
    fill(this.foot, this.tally, this.more);
    this.draw();
  }

  /** @param {number} index */
  sort(index) {
    const { value, kind } = this.columns[index];
    const before = this.heads[index].getAttribute("aria-sort");
    const descending = before ? before === "ascending" : kind === "number";

    this.heads.forEach((head) => head.removeAttribute("aria-sort"));
    this.heads[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    this.rows.sort((a, b) => compare(value(a), value(b), descending ? -1 : 1));
    this.draw();
  }

  extend() {
    this.limit += MORE_ROWS;
    this.draw();
  }

  /** @param {string} text */
  search(text) {
    this.filter = text.toLowerCase();
    this.draw();
  }

  /** @param {Row} row */
  passes(row) {
    return this.columns.some(({ value, kind }) => kind !== "number" && value(row) != null &&
      String(value(row)).toLowerCase().includes(this.filter));
  }

  draw() {
    const rows = this.filter ? this.rows.filter((row) => this.passes(row)) : this.rows;
    const shown = rows.slice(0, this.limit);

    fill(this.body,
      shown.map((row) => el("tr", {}, this.columns.map((column) => drawCell(column, row)))));
    fill(this.tally, `${count(shown.length)} of ${count(rows.length)} rows`);
    this.more.hidden = shown.length === rows.length;
    this.foot.hidden = this.more.hidden && !this.filter;
  }
}

/**
 * Columns in which no row has a value are left out.
 * @param {Row[]} rows
 * @param {Column[]} columns
 * @param {number} limit the rows shown at first
 */
export function table(rows, columns, limit = 15) {
  const used = columns.filter(({ value }) => rows.some((row) => value(row) != null));
  const state = new Table(rows, used, limit);

  return el("div", { class: "table" },
    rows.length > limit &&
      el("div", { class: "toolbar" }, searchBox("Filter rows", (text) => state.search(text))),
    el("div", { class: "scroller" },
      el("table", {}, el("thead", {}, el("tr", {}, state.heads)), state.body)),
    state.foot);
}
