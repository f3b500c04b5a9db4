// The server's history, and the copy of it that this page keeps.

/** @param {Row} part */
function labelOf(part) {
  if (part.level === "core") return `socket ${part.socket} core ${part.core}`;
  return part.level === "socket" ? `socket ${part.socket}` : part.cgroup || "all";
}

export class Feed {
  /** @param {string} level */
  constructor(level) {
    this.level = level;
    this.next = 0;
    /** @type {Map<string, Series>} */
    this.parts = new Map();
    /** @type {Row} */
    this.report = {};
  }

  /** Fetches the next stretch of history. False if there is more to fetch. */
  async advance() {
    const from = this.next;
    const response = await fetch(`history?by=${this.level}&from=${from}`);

    if (!response.ok) throw new Error(`the server answered ${response.status}`);

    const report = await response.json();
    const restarted = from > 0 && report.serve.started !== this.report.serve.started;

    if (from !== this.next) return false; // Another call has fetched it meanwhile.
    this.report = report;
    this.next = restarted ? 0 : report.serve.next;
    if (restarted) this.parts.clear();
    else this.take(report);
    return this.next === report.serve.ticks;
  }

  /**
   * A part that the server no longer lists is dropped.
   * @param {Row} report
   */
  take(report) {
    /** @type {Series[]} */
    const listed = report.parts.map((/** @type {Row} */ part) => {
      const label = labelOf(part);
      return this.parts.get(label) || { label, level: part.level, rows: [] };
    });

    for (const row of report.history) listed[row.part].rows.push(row);
    for (const { rows } of listed) rows.splice(0, rows.length - report.serve.history_ticks);
    listed.sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
    this.parts = new Map(listed.map((series) => [series.label, series]));
  }

  /**
   * The finest parts that have measured a panel.
   * @param {string} key
   */
  seriesOf(key) {
    const measured = [...this.parts.values()].filter(({ rows }) => rows.some((row) => key in row));
    const level = ["cgroup", "core", "socket", "machine"].find(
      (wanted) => measured.some((series) => series.level === wanted));

    return measured.filter((series) => series.level === level);
  }

  /**
   * The last so many seconds.
   * @param {number} seconds
   * @returns {Period}
   */
  period(seconds) {
    const { rows } = this.parts.get("all") || { rows: [] };
    const end = rows.length ? rows[rows.length - 1].time : Date.now() / 1000;

    return { start: end - seconds, end, step: this.report.serve.interval_seconds };
  }
}
