// Light or dark: the system's choice, until the reader makes another.
import { el } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.dispatchEvent(new Event("themechange"));
}

export function toggleTheme() {
  setTheme(document.documentElement.dataset.theme !== "dark");
}

export function themeButton() {
  return el("button", { onclick: toggleTheme, title: "Light or dark" }, "Theme");
}

/**
 * For what is painted on a canvas.
 * @param {() => void} repaint
 */
export function onThemeChange(repaint) {
  document.addEventListener("themechange", repaint);
}

setTheme(system.matches);
system.addEventListener("change", () => setTheme(system.matches));
