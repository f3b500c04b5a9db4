// One of several groups of rows at a time.
import { el, fill } from "../shared/dom.js";
import { choice } from "../shared/widgets.js";

/**
 * @param {string} name of the choice
 * @param {Map<string, Row[]>} groups by their labels
 * @param {(rows: Row[]) => Content} draw
 */
export function picker(name, groups, draw) {
  const all = [...groups.values()];

  if (!all.length) return null;

  const shown = el("div", { class: "stack" }, draw(all[0]));
  const control = choice(name, [...groups.keys()], (index) => fill(shown, draw(all[index])));

  return [el("div", { class: "toolbar" }, control), shown];
}
