// The list of sections, which marks the one being read.
import { el } from "../shared/dom.js";

/** A section is being read once its top is above this, in pixels. */
const READING_LINE = 120;

/** @type {{ section: HTMLElement, link: HTMLAnchorElement }[]} */
let entries = [];
let current = 0;

/** @param {number} index */
function mark(index) {
  current = index;
  entries.forEach(({ link }) => link.removeAttribute("aria-current"));
  entries[index].link.setAttribute("aria-current", "location");
}

function followScroll() {
  const tops = entries.map(({ section }) => section.getBoundingClientRect().top);
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 1;
  const index = Math.max(0, tops.filter((top) => top < READING_LINE).length - 1);

  // The last sections cannot reach the top, so one that was chosen stays marked.
  if (!atEnd || index > current) mark(index);
}

export function currentSection() {
  return entries[current].section;
}

/** @param {number} step */
export function moveBySections(step) {
  const entry = entries[current + step];

  if (entry) entry.link.click();
}

/** @param {{ title: string, section: HTMLElement }[]} sections */
export function contents(sections) {
  entries = sections.map(({ title, section }, index) => ({
    section, link: el("a", { href: `#${section.id}`, onclick: () => mark(index) }, title),
  }));
  mark(0);
  addEventListener("scroll", followScroll, { passive: true });
  return el("nav", { "aria-label": "Sections" },
    el("span", { class: "brand" }, "tacho"), entries.map(({ link }) => link));
}
