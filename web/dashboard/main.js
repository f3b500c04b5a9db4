// The live dashboard.
import { el, fill } from "../shared/dom.js";
import { onThemeChange, themeButton } from "../shared/theme.js";
import { badge, choice, hint } from "../shared/widgets.js";
import { spanLabel } from "./chart.js";
import { Feed } from "./feed.js";
import { Card, absences } from "./panels.js";

const SPANS = [60, 300];
const RETRY_MS = 2000;

const title = el("div", { class: "title" });
const status = el("span", { role: "status" });
const controls = el("div", { class: "toolbar" });
const main = el("main", { class: "stack" });

/** @type {Map<string, Card>} */
const cards = new Map();
let feed = new Feed("machine");
let span = SPANS[0];
let paused = false;
let layout = "";
let polls = 0;

/** @param {string} name @param {Content} content */
function section(name, content) {
  return el("section", {}, el("h2", {}, name), el("div", { class: "panels" }, content));
}

/** @param {Row} panel */
function cardOf(panel) {
  const card = cards.get(panel.key) || new Card(panel);

  cards.set(panel.key, card);
  return card;
}

/**
 * Only when it changes, so that text can be selected.
 * @param {Row[]} shown
 * @param {Row[]} absent
 */
function layOut(shown, absent) {
  const { notes } = feed.report;
  const isSparse = shown.filter((panel) => panel.section !== "Software").length < 2;
  const sectionOf = (/** @type {Row} */ panel) => (isSparse ? "Software" : panel.section);
  const wanted = JSON.stringify([notes, absent]);

  if (wanted === layout) return;
  layout = wanted;
  fill(main,
    notes.map((/** @type {Row} */ note) => el("div", { class: "card note" },
      el("strong", {}, note.summary), hint(note.cause), hint(note.remedy))),
    [...new Set(shown.map(sectionOf))].map((name) => section(name,
      shown.filter((panel) => sectionOf(panel) === name).map((panel) => cardOf(panel).element))),
    absent.length > 0 && section("Not measured", absences(absent)));
}

function draw() {
  if (!feed.report.panels) return;

  /** @type {Row[]} */
  const panels = feed.report.panels;
  const series = new Map(panels.map((panel) => [panel, feed.seriesOf(panel.key)]));
  const has = (/** @type {Row} */ panel) => (series.get(panel) || []).length > 0;

  layOut(panels.filter(has), panels.filter((panel) => !has(panel)));
  for (const [panel, parts] of series) {
    if (parts.length) cardOf(panel).draw(panel, parts, feed.period(span), feed.level);
  }
}

/** @param {boolean} lost */
function showStatus(lost) {
  document.body.classList.toggle("lost", lost);
  if (lost) fill(status, badge("no answer from the server", "bad"));
  else fill(status, paused ? badge("paused", "warning") : badge("live", "good"));
}

/** @param {Row} report */
function setUp({ machine, run, serve }) {
  const whole = serve.history_ticks * serve.interval_seconds;
  const spans = SPANS.filter((each) => each < whole && each > 10 * serve.interval_seconds)
    .concat(whole);
  const levels = serve.levels.split(" ");
  const pause = el("button", { "aria-pressed": false }, "Pause");

  pause.addEventListener("click", () => {
    paused = !paused;
    pause.setAttribute("aria-pressed", String(paused));
    showStatus(false);
    poll();
  });
  [span] = spans;
  document.title = `${serve.host} – tacho`;
  fill(title, el("span", { class: "brand" }, "tacho"), el("h1", {}, serve.host),
    el("span", { class: "faint" },
      [run.target, machine.cpu_name, `${machine.cpus} CPUs`].filter(Boolean).join(" · ")), status);
  fill(controls,
    choice("Split by", levels.map((/** @type {string} */ level) => `By ${level}`), (index) => {
      feed = new Feed(levels[index]);
      poll();
    }),
    choice("Time shown", spans.map(spanLabel), (index) => {
      span = spans[index];
      draw();
    }),
    pause, themeButton());
}

/** A later call supersedes one that still waits. */
async function poll() {
  const own = ++polls;
  const fresh = !feed.report.panels;
  let wait = RETRY_MS;
  let lost = false;

  if (!fresh && (paused || document.hidden)) return;
  try {
    while (own === polls && !await feed.advance()) continue;
    wait = Math.min(Math.max(feed.report.serve.interval_seconds, 0.5), 5) * 1000;
  } catch (error) {
    lost = true;
  }
  if (own !== polls) return;
  if (!lost && !title.hasChildNodes()) setUp(feed.report);
  showStatus(lost);
  if (fresh || !paused) draw();
  setTimeout(() => own === polls && poll(), wait);
}

document.body.append(el("header", {}, title, controls), main);
document.addEventListener("visibilitychange", poll);
addEventListener("resize", draw);
onThemeChange(draw);
poll();
