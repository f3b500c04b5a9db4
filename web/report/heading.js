// The top of the page: what was measured, and where.
import { el, visible } from "../shared/dom.js";
import { seconds } from "../shared/figures.js";
import { themeButton } from "../shared/theme.js";
import { showKeys } from "./keyboard.js";
import { saveJson } from "./stored.js";

/** @param {Row} run */
function ending({ ended, signal, exit_status: status }) {
  if (ended === "interrupted") return ended;
  if (signal > 0) return `ended by signal ${signal}`;
  return status > 0 && `exit status ${status}`;
}

/** @param {Row} result */
function subjectOf({ run, recording, before, after }) {
  if (before && after) return `${before.path} → ${after.path}`;
  return run && run.target || recording && recording.path || "";
}

/** @param {Row} result */
export function heading(result) {
  const run = result.run || {};
  const machine = result.machine || {};
  const facts = [
    run.elapsed_seconds != null && seconds(run.elapsed_seconds),
    ending(run),
    machine.cpu_name || machine.cpu_id,
    machine.cpus && `${machine.cpus} CPU${machine.cpus === 1 ? "" : "s"}`,
    machine.arch,
    machine.hypervisor,
    machine.kernel && `Linux ${machine.kernel}`,
  ];

  document.title = visible(`tacho ${result.command} ${subjectOf(result)}`);
  return el("header", {},
    el("div", {},
      el("h1", {}, result.command, " ", el("code", {}, subjectOf(result))),
      el("ul", { class: "facts" }, facts.filter(Boolean).map((fact) => el("li", {}, fact)))),
    el("div", { class: "toolbar" },
      el("button", { onclick: saveJson }, "Save JSON"),
      el("button", { onclick: showKeys }, "Keys"),
      themeButton()));
}
