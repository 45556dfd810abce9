// Shows a problem's statement, limits and samples.

import { dialogue, figure, make, page } from "./dom.js";

/** @typedef {import("./dom.js").Json} Json */

/** @param {Json} sample @param {number} index */
function sampleOf(sample, index) {
  const parts = sample.dialogue
    ? [dialogue("Dialogue", sample.dialogue.trimEnd().split("\n"))]
    : [figure("Input", "", sample.input), figure("Output", "", sample.answer)];
  return make("section", "", make("h2", "", `Sample ${index + 1}`), make("div", "pair", ...parts));
}

/** @param {string} html The server has made text of any markup that the author wrote. */
function prose(html) {
  const part = make("div", "");
  part.innerHTML = html;
  // A formula cannot scroll by itself: any other `display` than its own takes it apart.
  for (const formula of part.querySelectorAll('math[display="block"]')) {
    const frame = make("span", "wide");
    formula.replaceWith(frame);
    frame.append(formula);
  }
  return part;
}

/** @param {Json} problem */
export function showStatement(problem) {
  const { title, time_limit_ms, memory_limit_mib, kind, io_files, samples, statement_parts, statement_text } = problem;
  document.title = page.title.textContent = title;
  const limits = [`${time_limit_ms / 1000} s`, `${memory_limit_mib} MiB`];
  if (io_files.length) limits.push(`uses ${io_files.join(" and ")}`);
  if (kind !== "batch") limits.push(kind === "sealed-tests" ? "the tests call your function" : kind);
  page.limits.textContent = limits.join(" · ");
  const shown = samples.map(sampleOf);
  const placed = statement_parts?.map((/** @type {Json} */ part) => ("html" in part ? prose(part.html) : shown[part.sample]));
  const absence = problem.starter_code ? "Complete the starter code." : "This problem has no statement as text.";
  page.statement.replaceChildren(...(placed ?? [make("p", "wrapped", statement_text || absence), ...shown]));
}
