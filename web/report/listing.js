// Lines of source or instructions, shaded by their cost, with long cold stretches folded.
import { el, fill } from "../shared/dom.js";
import { count, percent } from "../shared/figures.js";
import { largest } from "./rows.js";

/** Rows that stay in view around a sampled one. */
const CONTEXT = 6;

/**
 * Of a row itself and of what it calls.
 * @param {Row} row
 */
export function costOf(row) {
  return (row.percent || 0) + (row.call_percent || 0);
}

export class Listing {
  /**
   * @param {string} title
   * @param {Row[]} rows
   * @param {(row: Row, before: Row | undefined) => Content} cells the label and the text
   * @param {(row: Row) => void} choose
   */
  constructor(title, rows, cells, choose) {
    this.rows = rows;
    this.cells = cells;
    this.choose = choose;
    this.most = largest(rows, (row) => row.percent);
    this.hasCalls = rows.some((row) => row.call_percent > 0);
    this.open = rows.map(() => false);
    /** @type {Map<Row, HTMLElement>} */
    this.drawn = new Map();
    this.body = el("tbody");
    this.element = el("div", { class: "listing", role: "region", "aria-label": title },
      el("table", {},
        el("thead", {}, el("tr", {}, el("th", {}, "Self"), this.hasCalls && el("th", {}, "Calls"),
          el("th", { colspan: 2 }, title))),
        this.body));
    rows.forEach((row, index) => costOf(row) > 0 && this.unfoldAround(index));
    this.draw();
  }

  /** @param {number} index */
  unfoldAround(index) {
    this.open.fill(true, Math.max(0, index - CONTEXT), index + CONTEXT + 1);
  }

  /**
   * @param {Row} row
   * @param {number} index
   */
  drawRow(row, index) {
    const heat = row.percent > 0 ? 0.08 + 0.47 * row.percent / this.most : 0;
    const line = el("tr", {
      tabindex: costOf(row) > 0 ? 0 : null,
      title: row.samples ? `${count(row.samples)} samples` : null,
      style: { background: `rgb(var(--heat) / ${heat})` },
      onclick: () => this.choose(row),
      onkeydown: (/** @type {KeyboardEvent} */ { key }) => key === "Enter" && this.choose(row),
    },
    el("td", { class: "share" }, row.percent > 0 && percent(row.percent)),
    this.hasCalls &&
      el("td", { class: "share faint" }, row.call_percent > 0 && percent(row.call_percent)),
    this.cells(row, this.rows[index - 1]));

    this.drawn.set(row, line);
    return line;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  drawFold(first, end) {
    const onclick = () => {
      this.open.fill(true, first, end);
      this.draw();
    };

    return el("tr", { class: "fold" }, el("td", { colspan: 4 },
      el("button", { onclick }, `⋯ ${count(end - first)} without samples`)));
  }

  draw() {
    const lines = [];

    for (let at = 0; at < this.rows.length;) {
      const next = this.open.indexOf(true, at);
      const end = next < 0 ? this.rows.length : next;

      if (end - at > CONTEXT) {
        lines.push(this.drawFold(at, end));
        at = end;
      } else {
        lines.push(this.drawn.get(this.rows[at]) || this.drawRow(this.rows[at], at));
        at++;
      }
    }
    fill(this.body, lines);
  }

  /**
   * Marks rows, and brings the costliest of them into view.
   * @param {Row[]} chosen
   */
  mark(chosen) {
    const main = chosen.reduce((best, row) => (costOf(row) > costOf(best) ? row : best), chosen[0]);

    if (main && !this.drawn.has(main)) {
      this.unfoldAround(this.rows.indexOf(main));
      this.draw();
    }
    this.drawn.forEach((line, row) => line.classList.toggle("marked", chosen.includes(row)));
    requestAnimationFrame(() => this.scrollTo(this.drawn.get(main)));
  }

  /**
   * The page itself stays where it is.
   * @param {HTMLElement | undefined} line
   */
  scrollTo(line) {
    const { scrollTop, clientHeight } = this.element;

    if (line && Math.abs(line.offsetTop - scrollTop - clientHeight / 2) > clientHeight * 0.4) {
      this.element.scrollTop = line.offsetTop - clientHeight / 2;
    }
  }
}
