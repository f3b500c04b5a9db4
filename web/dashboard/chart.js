// A panel over time: a line for each of a few series, or a heat map of many.
import { cssValue, el } from "../shared/dom.js";
import { plain, short } from "../shared/figures.js";
import { withTooltip } from "../shared/tooltip.js";
import { swatch } from "../shared/widgets.js";

export const MOST_LINES = 8;
const MARGIN = { left: 44, top: 7, bottom: 18 };

/** @param {number} index */
export function lineColour(index) {
  return cssValue(`--series-${index + 1}`);
}

/**
 * The least of 1, 2, 4, 6, 8 and 10 times a power of ten that holds it.
 * @param {number} most
 */
function roundUp(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  const step = [1, 2, 4, 6, 8].find((each) => each * power * 1.001 >= most) || 10;

  return most > 0 ? step * power : 1;
}

/** @param {number} number */
function tickLabel(number) {
  if (number >= 10000) return short(number).replace(/\.0+ /, " ");
  return number > 0 && number < 1e-4 ? number.toExponential(0) : `${+number.toPrecision(2)}`;
}

/** @param {number} time */
function clockLabel(time) {
  return new Date(time * 1000).toLocaleTimeString("en-GB");
}

/** @param {number} seconds */
export function spanLabel(seconds) {
  if (seconds >= 7200) return `${+(seconds / 3600).toFixed(1)} h`;
  return seconds >= 60 ? `${+(seconds / 60).toFixed(1)} min` : `${+seconds.toFixed(1)} s`;
}

export class Chart {
  /** @param {Row} panel */
  constructor(panel) {
    this.key = panel.key;
    this.unit = panel.unit;
    /** @type {Series[]} */
    this.series = [];
    this.period = { start: 0, end: 1, step: 1 };
    this.top = 1;
    this.canvas = el("canvas", { role: "img", "aria-label": `${panel.title} over time` });
    withTooltip(this.canvas, (pointer) => this.describe(pointer));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  get width() { return this.canvas.clientWidth - MARGIN.left; }

  get height() { return this.canvas.clientHeight - MARGIN.top - MARGIN.bottom; }

  /** @param {number} time */
  x(time) {
    return this.width * (time - this.period.start) / (this.period.end - this.period.start);
  }

  /** @param {Series[]} series @param {Period} period */
  draw(series, period) {
    let most = 0;

    this.period = period;
    this.series = series.map((each) => (
      { ...each, rows: each.rows.filter((row) => row.time >= period.start) }));
    for (const { rows } of this.series) {
      for (const row of rows) most = Math.max(most, row[this.key] || 0);
    }
    this.top = roundUp(most);
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.translate(MARGIN.left, MARGIN.top);
    this.drawAxes();
    if (series.length > MOST_LINES) this.drawHeat();
    else this.series.forEach(({ rows }, index) => this.drawLine(rows, lineColour(index)));
  }

  drawAxes() {
    const { pen, width, height, period, series } = this;
    const last = series.length - 1;
    const brief = (/** @type {Series} */ { label, level }) => (
      level === "core" ? label.replace(/socket (\S+) core /, "$1/") : "");
    const labels = series.length > MOST_LINES ? [brief(series[0]), "", brief(series[last])]
      : [this.top, this.top / 2, 0].map(tickLabel);
    const [line, faint] = [cssValue("--line"), cssValue("--faint")];

    pen.font = "11px system-ui, sans-serif";
    pen.textAlign = "right";
    labels.forEach((label, index) => {
      const y = Math.round(index * height / 2);

      pen.fillStyle = line;
      if (series.length <= MOST_LINES) pen.fillRect(0, y, width, 1);
      pen.fillStyle = faint;
      pen.fillText(label, -5, y + 4);
    });
    pen.fillText(clockLabel(period.end), width, height + 15);
    pen.textAlign = "left";
    pen.fillText(`−${spanLabel(period.end - period.start)}`, 0, height + 15);
  }

  /**
   * What was not measured is a gap.
   * @param {Row[]} rows
   * @param {string} colour
   */
  drawLine(rows, colour) {
    const { pen, height, key } = this;
    const xs = rows.map((row) => this.x(row.time));

    pen.strokeStyle = colour;
    Object.assign(pen, { lineWidth: 1.6, lineJoin: "round", lineCap: "round" });
    pen.beginPath();
    rows.forEach((row, index) => {
      const y = height * (1 - row[key] / this.top);

      if (!(key in row)) return;
      if (!index || !(key in rows[index - 1])) pen.moveTo(xs[index] - 0.1, y);
      pen.lineTo(xs[index], y);
    });
    pen.stroke();
  }

  /** A pixel for each tick and series, stretched. What was not measured stays blank. */
  drawHeat() {
    const { start, end, step } = this.period;
    const columns = Math.round((end - start) / step) + 1;
    const image = new ImageData(columns, this.series.length);
    const colour = cssValue("--heat").split(" ").map(Number);
    const source = el("canvas", { width: image.width, height: image.height });

    this.series.forEach(({ rows }, y) => rows.forEach((row, index) => {
      const last = Math.round((row.time - start) / step);
      const first = index ? Math.round((rows[index - 1].time - start) / step) + 1 : last;

      for (let x = first; this.key in row && x <= last; x++) {
        image.data.set(colour, 4 * (y * columns + x));
        image.data[4 * (y * columns + x) + 3] = 20 + 235 * row[this.key] / this.top;
      }
    }));
    /** @type {CanvasRenderingContext2D} */ (source.getContext("2d")).putImageData(image, 0, 0);
    this.pen.imageSmoothingEnabled = image.height > this.height;
    this.pen.drawImage(source, 0, 0, this.width, this.height);
  }

  /** @param {MouseEvent} pointer */
  describe(pointer) {
    const { start, end, step } = this.period;
    const time = start + (end - start) * (pointer.offsetX - MARGIN.left) / this.width;
    const at = Math.floor(this.series.length * (pointer.offsetY - MARGIN.top) / this.height);
    const isHeat = this.series.length > MOST_LINES;
    const lines = this.series.map(({ label, rows }, index) => {
      const row = rows.find((each) => each.time >= time - step / 2);

      if ((isHeat && index !== at) || !row || row.time > time + 2 * step) return null;
      return el("div", {}, !isHeat && swatch(lineColour(index)), `${label}: `,
        this.key in row ? `${plain(row[this.key])} ${this.unit}` : "not measured");
    }).filter(Boolean);

    if (!lines.length) return null;
    return [el("div", { class: "faint" }, clockLabel(time)), lines];
  }
}
