// What a machine can measure, and how to get more.
import { el } from "../../shared/dom.js";
import { badge, prose } from "../../shared/widgets.js";
import { rowsOf } from "../rows.js";
import { labelled } from "./findings.js";

/** @type {Row} */
const TONES = { ok: "good", limited: "warning", missing: "bad" };

/** @param {Row} check */
function drawCheck({ status, title, found, enables, cause, remedy }) {
  return el("li", { class: "finding" },
    el("div", {}, badge(status, TONES[status])),
    el("div", { class: "stack" },
      el("p", {}, el("strong", {}, title), found && ": ", prose(found)),
      labelled([["For", status === "ok" ? null : enables], ["Why", cause], ["Fix", remedy]])));
}

/** @type {View} */
export const checksView = {
  id: "checks",
  title: "Checks",
  keys: ["checks"],
  draw(result) {
    const checks = rowsOf(result, "checks");

    return checks.length > 0 && el("ul", { class: "checks" }, checks.map(drawCheck));
  },
};
