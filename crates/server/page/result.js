// Shows a submission's tests as they arrive, and then its verdict.

import { Refusal, Unreachable, events } from "./api.js";
import { dialogue, figure, make, page } from "./dom.js";

/** @typedef {import("./dom.js").Json} Json */

/** @type {Record<string, string>} */
const MEANINGS = {
  AC: "Accepted",
  WA: "Wrong answer",
  TLE: "Time limit exceeded",
  MLE: "Memory limit exceeded",
  OLE: "Output limit exceeded",
  RTE: "Run-time error",
  ILE: "Idleness limit exceeded",
  CE: "Compile error",
  JE: "Judge error",
  cancelled: "Cancelled",
  deleted: "No longer on the server",
};
const RECONNECT_MS = 2000;

/** @param {string} verdict */
export function inWords(verdict) {
  return make("span", `verdict ${verdict}`, MEANINGS[verdict] ?? verdict);
}

export function hideResult() {
  page.result.hidden = page.before.hidden = true;
  for (const part of [page.verdict, page.count, page.evidence, page.tests]) part.replaceChildren();
}

/** The verdict goes. What the compiler or the program printed stays, since the edit may be about that. */
export function retireResult() {
  if (page.result.hidden) return;
  const printed = [...page.evidence.children].filter((part) => part.matches("figure, .pair"));
  hideResult();
  page.leftovers.replaceChildren(...printed);
  page.before.hidden = printed.length === 0;
}

/** @param {Json} test */
function usage({ cpu_ms, memory_kib }) {
  return `${Math.round(cpu_ms)} ms · ${(memory_kib / 1024).toFixed(1)} MiB`;
}

/** @param {Json} test @param {Json} problem */
function showTest(test, problem) {
  page.tests.append(make("li", "", make("span", "name", test.name), inWords(test.verdict), make("span", "quiet", usage(test))));
  page.tests.scrollTop = page.tests.scrollHeight;
  page.progress.value = page.tests.children.length;
  page.count.textContent = `${page.tests.children.length} of ${problem.tests_total} tests judged`;
  // Of the later failures, only those that have something to show.
  if (test.verdict !== "AC" && (page.evidence.children.length === 0 || test.detail)) {
    const sample = problem.samples.find((/** @type {Json} */ it) => it.name === test.name && !it.dialogue);
    page.evidence.append(...evidence(test, sample));
  }
}

/** @param {Json} test @param {Json} [sample] */
function* evidence({ name, message, team_message, detail = {} }, sample) {
  yield make("p", "", make("strong", "", name), `: ${message}`);
  if (team_message && team_message !== message) yield figure("Message", "wrapped", team_message);
  if (detail.checker_message) yield figure("Checker", "wrapped", detail.checker_message);
  if (sample || detail.input) yield figure("Input", "", detail.input || sample?.input);
  if (detail.difference) {
    const line = (/** @type {Json} */ { number, text, differs }) =>
      make(differs ? "mark" : "span", "", make("span", "number", String(number).padStart(3)), ` ${text}`);
    const { expected_context, found_context } = detail.difference;
    const expected = figure("Expected", "", ...expected_context.map(line));
    yield make("div", "pair", expected, output(...found_context.map(line)));
  } else if (detail.expected) {
    yield make("div", "pair", figure("Expected", "", detail.expected), output(detail.output));
  } else if (sample) {
    yield make("div", "pair", figure("The sample's output", "", sample.answer), output(detail.output));
  } else if (detail.output) {
    yield output(detail.output);
  }
  if (detail.dialogue) yield dialogue(detail.dialogue_skipped ? "The dialogue's end" : "Dialogue", detail.dialogue);
  if (detail.stderr) yield figure("Stderr", "", detail.stderr);
}

/** @param {...(Node | string)} lines */
function output(...lines) {
  return lines[0] ? figure("Your output", "", ...lines) : figure("Your output", "quiet", "(nothing)");
}

/** @param {Json} scored A report, or one of its groups. */
function points({ score, max_score }) {
  if (typeof score !== "number") return "";
  return `, ${+score.toFixed(6)}${max_score ? ` of ${max_score}` : ""} points`;
}

/** @param {Json} report */
function showVerdict(report) {
  const { verdict, tests, tests_total, groups = [] } = report;
  page.verdict.replaceChildren(inWords(verdict), points(report));
  const passed = tests.filter((/** @type {Json} */ test) => test.verdict === "AC").length;
  const unrun = tests.length < tests_total ? `; ${tests_total - tests.length} not run` : "";
  page.count.textContent = tests.length ? `${passed} of ${tests_total} tests passed${unrun}` : "";
  const lines = groups.map((/** @type {Json} */ it) => make("li", "", `${it.name}: ${MEANINGS[it.verdict] ?? "not run"}${points(it)}`));
  if (lines.length) page.evidence.prepend(make("ul", "", ...lines));
}

/**
 * A run on the user's own input is never called accepted.
 * @param {Json} report
 */
function showRun({ verdict, tests: [test], stdout, stderr }) {
  const words = test ? "Right on your input" : "Ran on your input";
  page.verdict.replaceChildren(...(verdict === "AC" ? [words] : [inWords(verdict), " on your input"]));
  if (test) page.count.textContent = usage(test);
  else if (verdict === "AC") page.count.textContent = "There is no answer to check the output against.";
  if (test && verdict !== "AC") page.evidence.append(make("p", "", test.message));
  if (test?.team_message) page.evidence.append(figure("Message", "wrapped", test.team_message));
  if (test?.detail?.dialogue) page.evidence.append(dialogue("Dialogue", test.detail.dialogue));
  else if (stdout !== undefined) page.evidence.append(output(stdout));
  if (stderr) page.evidence.append(figure("Stderr", "", stderr));
}

/** @param {Json} submission */
function showEnd({ report, has_input }) {
  page.progress.hidden = page.cancel.hidden = true;
  if (!report) return page.verdict.replaceChildren(inWords("cancelled"));
  if (has_input && report.verdict !== "CE") showRun(report);
  else showVerdict(report);
  if (report.verdict === "CE") page.evidence.append(figure("Compiler", "", report.compiler_output || report.message));
  if (report.verdict === "JE") page.evidence.append(make("p", "", "The judge failed, not your program. Tell whoever runs this server."));
  if (report.doubts?.length) page.evidence.append(figure("Doubts", "wrapped", report.doubts.join("\n")));
}

/** Scrolls no further than it takes to show the verdict and the start of the evidence. */
function reveal() {
  const { top, height } = page.result.getBoundingClientRect();
  const hidden = top + Math.min(height, innerHeight / 2) + 12 - innerHeight;
  if (hidden > 0) scrollBy(0, hidden);
}

/**
 * Gives the finished submission. It tries again while the server is away, which keeps what it has accepted.
 * @param {Json} submission @param {Json} problem @param {AbortSignal} signal @returns {Promise<Json>}
 */
export async function follow({ id, has_input }, problem, signal) {
  hideResult();
  page.result.hidden = page.progress.hidden = page.cancel.hidden = false;
  page.cancel.value = id;
  page.verdict.textContent = "Waiting…";
  page.progress.max = problem.tests_total;
  page.progress.removeAttribute("value");
  reveal();
  let shown = 0;
  for (;;) {
    let seen = 0;
    try {
      for await (const [name, data] of events(`submissions/${id}/events`, signal)) {
        if (name === "status") page.verdict.textContent = data.status === "queued" ? "Queued…" : "Judging…";
        // Every connection starts at the first test.
        if (name === "test" && !has_input && ++seen > shown) {
          shown = seen;
          showTest(data, problem);
        }
        if (name !== "done") continue;
        const isWatched = page.result.getBoundingClientRect().top < innerHeight;
        showEnd(data);
        if (isWatched) reveal();
        return data;
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Unreachable || (error instanceof Refusal && error.status >= 500))) {
        hideResult();
        throw error;
      }
    }
    page.verdict.textContent = "Reconnecting…";
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    signal.throwIfAborted();
  }
}
