// The cards: one for each panel that has been measured, and one for each reason why not.
import { el, fill } from "../shared/dom.js";
import { fixed, plain } from "../shared/figures.js";
import { badge, hint, legend, prose } from "../shared/widgets.js";
import { Chart, MOST_LINES, lineColour } from "./chart.js";

const NAMED = 3; // The highest rows of a heat map.
const WHOLES = new Map([["machine", "whole machine"], ["socket", "by socket"]]);

/** @param {Row} panel @param {number} value */
function figure(panel, value) {
  if (panel.unit === "%") return fixed(value, 1);
  if (panel.unit === "/s") return fixed(value, 0);
  return panel.unit === "GHz" || panel.key === "cpi" ? fixed(value, 2) : plain(value);
}

/** @param {Row} panel */
function qualityBadge(panel) {
  if (panel.quality === "estimated") return badge("estimated", "warning");
  return panel.quality === "scaled" && badge(`scaled from ${fixed(panel.running_percent, 0)}%`);
}

export class Card {
  /** @param {Row} panel */
  constructor(panel) {
    this.chart = new Chart(panel);
    this.title = el("h3");
    this.now = el("div", { class: "now" });
    this.key = el("div");
    this.remark = hint();
    this.element = el("article", { class: "card panel", id: panel.key },
      this.title, this.now, this.chart.canvas, this.key, this.remark);
  }

  /**
   * @param {Row} panel
   * @param {Series[]} series
   * @param {Period} period
   * @param {string} level that the reader chose
   */
  draw(panel, series, period, level) {
    const shown = series[0].level;
    const latest = series.map(({ label, rows }, index) => (
      { label, value: rows[rows.length - 1][panel.key], colour: lineColour(index) }));
    const named = (/** @type {Row} */ { label, value }) => (
      [label, ": ", el("b", {}, figure(panel, value))]);

    fill(this.title, panel.title, shown !== level && ` (${WHOLES.get(shown)})`);
    fill(this.now, el("strong", {}, figure(panel, panel.value === null ? NaN : panel.value)),
      el("small", { class: "faint" }, panel.unit, shown === "cgroup" && " on the machine"),
      qualityBadge(panel));
    fill(this.remark, panel.cause ? `Not measured now: ${panel.cause}.` : panel.about);
    this.chart.draw(series, period);
    if (series.length <= MOST_LINES) {
      fill(this.key, shown !== "machine"
        && legend(latest.map((each) => ({ label: named(each), colour: each.colour }))));
      return;
    }

    const highest = latest.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);

    fill(this.key,
      hint(`${series.length} ${shown}s, from 0`, el("i", { class: "ramp" }),
        `to ${figure(panel, this.chart.top)}. Highest now:`),
      el("ul", { class: "legend" },
        highest.slice(0, NAMED).map((each) => el("li", {}, named(each)))));
  }
}

/** @param {Row[]} panels that have never been measured */
export function absences(panels) {
  const causes = [...new Set(panels.map((panel) => panel.cause))];

  return causes.map((cause) => {
    const alike = panels.filter((panel) => panel.cause === cause);

    return el("article", { class: "card stack absent" },
      el("h3", {}, cause), alike[0].remedy && hint(prose(alike[0].remedy)),
      el("div", { class: "toolbar" }, alike.map(({ key, section, title }) => el(
        "span", { class: "badge", id: key }, section === "Uncore" ? `${title} (uncore)` : title))));
  });
}
