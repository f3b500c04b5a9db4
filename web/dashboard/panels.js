// The cards: one for each panel that has been measured, and one for each reason why not.
import { el, fill } from "../shared/dom.js";
import { fixed, plain } from "../shared/figures.js";
import { badge, hint, legend } from "../shared/widgets.js";
import { Chart, MOST_LINES, lineColour } from "./chart.js";

const WHOLES = new Map([["machine", "whole machine"], ["socket", "by socket"]]);

/** @param {Row} panel @param {number} value */
function figure(panel, value) {
  if (panel.unit === "%") return fixed(value, 1);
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
    this.now = el("div", { class: "now" });
    this.key = el("div");
    this.remark = hint();
    this.element = el("article", { class: "card panel", id: panel.key },
      el("h3", {}, panel.title), this.now, this.chart.canvas, this.key, this.remark);
  }

  /**
   * @param {Row} panel
   * @param {Series[]} series
   * @param {Period} period
   * @param {string} level that the reader chose
   */
  draw(panel, series, period, level) {
    const shown = series[0].level;

    fill(this.now, el("strong", {}, figure(panel, panel.value === null ? NaN : panel.value)),
      el("small", { class: "faint" }, panel.unit), qualityBadge(panel),
      shown !== level && badge(WHOLES.get(shown)));
    fill(this.remark, panel.cause ? `Not measured now: ${panel.cause}.` : panel.about);
    this.chart.draw(series, period);
    if (series.length > MOST_LINES) {
      fill(this.key, hint("0", el("i", { class: "ramp" }),
        `${plain(this.chart.top)} ${panel.unit}, in ${series.length} ${shown}s`));
    } else {
      fill(this.key, shown !== "machine" && legend(series.map(({ label, rows }, index) => ({
        label: [label, " ", el("b", {}, figure(panel, rows[rows.length - 1][panel.key]))],
        colour: lineColour(index),
      }))));
    }
  }
}

/** @param {Row[]} panels that have never been measured */
export function absences(panels) {
  const causes = [...new Set(panels.map((panel) => panel.cause))];

  return causes.map((cause) => {
    const alike = panels.filter((panel) => panel.cause === cause);

    return el("article", { class: "card stack absent" },
      el("div", { class: "toolbar" }, alike.map(({ key, section, title }) => el(
        "span", { class: "badge", id: key }, section === "Uncore" ? `Uncore: ${title}` : title))),
      el("p", {}, cause), alike[0].remedy && hint(alike[0].remedy));
  });
}
