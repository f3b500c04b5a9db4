// Links from a finding or a row to its evidence in another section.
import { el } from "../shared/dom.js";

/**
 * @typedef {object} Evidence
 * @property {(row: Row) => boolean} has whether the section has anything on this row
 * @property {(row: Row) => Element | void} show brings that up, and may give where to scroll to
 */

/** @type {Map<string, Evidence>} */
const offers = new Map();

/**
 * @param {string} id of a view
 * @param {Partial<Evidence>} evidence
 */
export function offer(id, evidence) {
  offers.set(id, { has: () => true, show: () => {}, ...offers.get(id), ...evidence });
}

/**
 * Null if that section has nothing on the row.
 * @param {string} id
 * @param {Row} row
 * @param {Content} label
 */
export function linkTo(id, row, label) {
  const evidence = offers.get(id);

  if (!evidence || !evidence.has(row)) return null;
  return el("a", {
    href: `#${id}`,
    onclick() {
      const part = evidence.show(row);

      // After the browser has gone to the section, which Back can undo.
      if (part) requestAnimationFrame(() => part.scrollIntoView({ block: "nearest" }));
    },
  }, label);
}
