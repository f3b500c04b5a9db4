// Small parts that many views use.
import { el } from "./dom.js";
import { percent } from "./figures.js";

/** @param {string} colour */
export function swatch(colour) {
  return el("i", { class: "swatch", style: { background: colour } });
}

/** @param {{ label: Content, colour: string }[]} entries */
export function legend(entries) {
  return el("ul", { class: "legend" },
    entries.map(({ label, colour }) => el("li", {}, swatch(colour), label)));
}

/** @param {number} share from 0 to 100 */
export function bar(share, colour = "var(--series-1)") {
  const width = `${Math.max(0, Math.min(100, share || 0))}%`;

  return el("span", { class: "bar" }, el("i", { style: { width, background: colour } }));
}

/**
 * A percentage with its bar.
 * @param {number} share
 * @param {string} [colour]
 */
export function meter(share, colour) {
  return el("span", { class: "meter" }, el("span", {}, percent(share)), bar(share, colour));
}

/**
 * @param {Content} text
 * @param {"" | "good" | "warning" | "bad"} tone
 */
export function badge(text, tone = "") {
  return el("span", { class: `badge ${tone}` }, text);
}

/**
 * A line that says how to read a view.
 * @param {Content[]} content
 */
export function hint(...content) {
  return el("p", { class: "hint" }, content);
}

/**
 * A large figure.
 * @param {Content} label
 * @param {Content} figure
 * @param {Content} [remark]
 */
export function tile(label, figure, remark) {
  return el("div", { class: "tile" },
    el("span", {}, label), el("strong", {}, figure), el("small", {}, remark));
}

/**
 * Buttons of which one is pressed, at first the first; a menu if they are many; nothing if there is
 * no choice.
 * @param {string} name
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
export function choice(name, labels, choose) {
  if (labels.length > 4) {
    const menu = el("select", { "aria-label": name }, labels.map((text) => el("option", {}, text)));

    menu.addEventListener("change", () => choose(menu.selectedIndex));
    return menu;
  }

  const buttons = labels.map((label, index) => el("button", {
    "aria-pressed": index === 0,
    onclick() {
      buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(at === index)));
      choose(index);
    },
  }, label));

  if (labels.length < 2) return null;
  return el("div", { class: "choice", role: "group", "aria-label": name }, buttons);
}

/**
 * @param {string} label
 * @param {(text: string) => void} search
 */
export function searchBox(label, search) {
  const box = el("input", { type: "search", placeholder: label, "aria-label": label });

  box.addEventListener("input", () => search(box.value));
  return box;
}

/**
 * Sentences, in which 'this' and `this` are commands.
 * @param {string | null} text
 */
export function prose(text) {
  return (text || "").split(/(?<=^|[\s(])('[^']+'|`[^`]+`)(?=$|[\s.,;:)])/)
    .map((part, index) => (index % 2 ? el("code", {}, part.slice(1, -1)) : part));
}
