// Draws the page: a section for each view that the result has something for.
import { el } from "../shared/dom.js";
import { hint } from "../shared/widgets.js";
import { contents } from "./contents.js";
import { heading } from "./heading.js";
import { listenToKeys } from "./keyboard.js";
import { offer } from "./links.js";
import { storedJson } from "./stored.js";
import { cachesView } from "./views/caches.js";
import { changesView } from "./views/changes.js";
import { checksView } from "./views/checks.js";
import { codeView } from "./views/code.js";
import { countersView } from "./views/counters.js";
import { findingsView, notesView } from "./views/findings.js";
import { flameView } from "./views/flame.js";
import { baselineView, deeperView } from "./views/loop.js";
import { latencyView, missesView } from "./views/misses.js";
import { numaView } from "./views/numa.js";
import { detailsView, plainViews } from "./views/plain.js";
import { areasView, functionsView, linesView } from "./views/profile.js";
import { sharingView } from "./views/sharing.js";
import { threadsView } from "./views/threads.js";
import { timeView, waitsView } from "./views/time.js";
import { topdownView } from "./views/topdown.js";

/** A view links only to those after it. */
const VIEWS = [
  baselineView, findingsView, checksView, changesView, timeView, threadsView, waitsView,
  topdownView, sharingView, flameView, areasView, functionsView, linesView, cachesView, missesView,
  latencyView, numaView, codeView, countersView, deeperView,
];

/**
 * A stored result may hold anything, and one odd table must not cost the others.
 * @param {View} view
 * @param {Row} result
 */
function attempt(view, result) {
  try {
    return { content: view.draw(result), keys: view.keys };
  } catch (error) {
    console.error(error);
    return { content: hint("This part of the result is not as tacho writes it."), keys: [] };
  }
}

/**
 * From the last to the first, so that each finds its evidence on offer.
 * @param {View[]} views
 * @param {Row} result
 */
function drawViews(views, result) {
  return [...views].reverse().flatMap((view) => {
    const { id, title } = view;
    const { content, keys } = attempt(view, result);

    if (!content) return [];
    offer(id, {});

    const section = el("section", { id, class: "card stack", tabindex: -1, "aria-label": title },
      el("h2", {}, title), content);

    return [{ title, keys, section }];
  }).reverse();
}

/** @param {Row} result */
function drawPage(result) {
  const closing = drawViews([notesView, detailsView], result);
  const known = drawViews(VIEWS, result);
  const shown = new Set([...known, ...closing].flatMap(({ keys }) => keys));
  const sections = [...known, ...drawViews(plainViews(result, shown), result), ...closing];

  document.body.append(contents(sections),
    el("main", { class: "stack" }, heading(result), sections.map(({ section }) => section)));
  listenToKeys();

  const asked = document.getElementById(location.hash.slice(1));

  if (asked) asked.scrollIntoView();
}

storedJson().then(JSON.parse).then(drawPage, () =>
  document.body.append(el("p", { class: "card" }, "This report is damaged, or cut short.")));
