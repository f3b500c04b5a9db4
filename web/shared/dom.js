// Making elements. All text goes through here, so that a name can never become markup.

// Control characters but tab and newline, and those that reorder the text around them.
// eslint-disable-next-line no-control-regex
const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** @param {string} text */
export function visible(text) {
  return text.replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0).toString(16).padStart(2, "0");
    return code.length > 2 ? `\\u${code}` : `\\x${code}`;
  });
}

/**
 * @param {Element} parent
 * @param {Content} content
 */
function append(parent, content) {
  if (Array.isArray(content)) content.forEach((part) => append(parent, part));
  else if (content instanceof Node) parent.append(content);
  else if (content != null && content !== false) parent.append(visible(String(content)));
}

/**
 * Replaces what an element holds.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  parent.replaceChildren();
  append(parent, content);
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Row} attributes
 * @param {Content} content
 */
function setUp(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name !== "style") element.setAttribute(name, visible(String(value)));
    else for (const key of Object.keys(value)) element.style.setProperty(key, value[key]);
  }
  append(element, content);
  return element;
}

/**
 * el("button", { class: "chip", style: { width: "2em" }, onclick }, "text", child). A null
 * attribute is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Row} attributes
 * @param {Content[]} content
 */
export function el(tag, attributes = {}, ...content) {
  return setUp(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Row} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes = {}, ...content) {
  return setUp(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * A custom property of the style sheet, in the current theme.
 * @param {string} name
 */
export function cssValue(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}
