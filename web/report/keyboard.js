// The keys that work anywhere on the page.
import { el } from "../shared/dom.js";
import { toggleTheme } from "../shared/theme.js";
import { currentSection, moveBySections } from "./contents.js";

const KEYS = [
  ["j  k", "The next or the previous section"],
  ["/", "Search"],
  ["t", "Light or dark"],
  ["Tab  Enter", "Reach and use any link, button or column heading"],
  ["Arrows", "Move in the flame graph"],
  ["Enter  Esc", "Zoom the flame graph in, and out"],
  ["?", "This list"],
];

export function showKeys() {
  const dialog = el("dialog", { class: "card", "aria-label": "Keys" },
    el("form", { method: "dialog", class: "stack" },
      el("h2", {}, "Keys"),
      el("dl", { class: "pairs" }, KEYS.map(([keys, does]) =>
        [el("dt", {}, el("code", {}, keys)), el("dd", {}, does)])),
      el("button", {}, "Close")));

  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function focusSearch() {
  const box = currentSection().querySelector("input") || document.querySelector("input");

  if (box) box.focus();
}

const ACTIONS = new Map([
  ["j", () => moveBySections(1)],
  ["k", () => moveBySections(-1)],
  ["/", focusSearch],
  ["t", toggleTheme],
  ["?", showKeys],
]);

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    const action = ACTIONS.get(event.key);
    const taken = event.target instanceof Element && event.target.closest("input, select, dialog");

    if (!action || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
