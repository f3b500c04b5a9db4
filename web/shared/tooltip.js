// The one tooltip, which follows the pointer.
import { el, fill } from "./dom.js";

const GAP = 14;
const tooltip = el("div", { class: "tooltip", role: "tooltip", hidden: "" });

function hideTooltip() {
  tooltip.hidden = true;
}

/**
 * @param {number} x
 * @param {number} y in the window
 * @param {Content} content
 */
function showTooltip(x, y, content) {
  fill(tooltip, content);
  tooltip.hidden = !content;

  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.max(0, Math.min(x + GAP, document.documentElement.clientWidth - width - GAP));
  const top = y + GAP + height > innerHeight ? y - GAP - height : y + GAP;

  tooltip.style.transform = `translate(${left}px, ${top}px)`;
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {(pointer: MouseEvent) => Content} describe null where there is nothing to say
 */
export function withTooltip(element, describe) {
  const follow = (/** @type {Event} */ event) => {
    if (event instanceof MouseEvent) showTooltip(event.clientX, event.clientY, describe(event));
  };

  element.addEventListener("mousemove", follow);
  element.addEventListener("mouseleave", hideTooltip);
  return element;
}

document.body.append(tooltip);
addEventListener("scroll", hideTooltip, { passive: true });
