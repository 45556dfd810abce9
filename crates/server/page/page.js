// The page's address is #PROBLEM or #PROBLEM/SUBMISSION, so a reload finds the same result.
// openapi.yaml describes the objects that are typed `Json` here.

/** @typedef {Record<string, any>} Json */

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
};
const MAX_SOURCE_BYTES = 1 << 20;

/** @type {Record<string, any>} */
const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((it) => [it.id, it]));
/** @type {Json[]} */
let languages = [];
/** @type {Json} */
let problem = {};
/** Ends what was being fetched for the address before. */
let visit = new AbortController();

/**
 * Strings become text, never markup.
 * @param {string} tag @param {string} className @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className && { className });
  element.append(...children);
  return element;
}

/** @param {string} path @param {RequestInit} [options] */
async function api(path, options) {
  const secret = sessionStorage.getItem("secret");
  const headers = new Headers(secret ? { Authorization: `Bearer ${secret}` } : {});
  const response = await fetch(`api/v1/${path}`, { headers, ...options });
  if (response.ok) return response;
  if (response.status === 401) {
    page.unlock.hidden = false;
    page.secret.select();
    throw new Error(secret ? "That is not the secret." : "");
  }
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `The server answered ${response.status}.`);
}

/**
 * A listener that shows its failure in `notice`.
 * @param {HTMLElement} notice @param {() => Promise<void>} work
 */
function reporting(notice, work) {
  return async (/** @type {Event=} */ event) => {
    event?.preventDefault();
    notice.textContent = "";
    await work().catch((error) => {
      if (error.name === "AbortError") return;
      notice.textContent = error instanceof TypeError ? "The server cannot be reached." : error.message;
    });
  };
}

/** @param {string} caption @param {string} className @param {...(Node | string)} lines */
function figure(caption, className, ...lines) {
  const block = Object.assign(make("pre", className, ...lines), { tabIndex: 0 });
  return make("figure", "", make("figcaption", "", caption), block);
}

/** @param {string} caption @param {string[]} lines Each starts with `<`, or with `>` if it is the solution's. */
function dialogue(caption, lines) {
  const turn = (/** @type {string} */ line) =>
    make("span", line[0] === ">" ? "yours" : "", line.replace(/^[<>]/, ""));
  return figure(`${caption}: the judge on the left, you on the right`, "dialogue", ...lines.map(turn));
}

/** @param {string} verdict */
function badge(verdict) {
  return Object.assign(make("span", `badge ${verdict}`, verdict), { title: MEANINGS[verdict] });
}

/** @param {Json} sample @param {number} index */
function sampleOf(sample, index) {
  const parts = sample.dialogue
    ? [dialogue("Dialogue", sample.dialogue.trimEnd().split("\n"))]
    : [figure("Input", "", sample.input), figure("Output", "", sample.answer)];
  return make("section", "", make("h2", "", `Sample ${index + 1}`), make("div", "pair", ...parts));
}

function showProblem() {
  const { title, time_limit_ms, memory_limit_mib, kind, io_files } = problem;
  document.title = page.title.textContent = title;
  page.problem.value = problem.name;
  const limits = [`${time_limit_ms / 1000} s`, `${memory_limit_mib} MiB`];
  if (io_files.length) limits.push(`uses ${io_files.join(" and ")}`);
  page.limits.textContent = limits.concat(kind === "batch" ? [] : kind).join(" · ");
  page.file.value = "";
  page.file.multiple = kind === "output-only";
  page.source.required = page.language.required = !page.file.multiple;
  // The server has made text of any markup that the author wrote.
  page.statement.innerHTML = problem.statement_html ?? "<p>This problem has no statement as text.</p>";
  page.notes.innerHTML = problem.notes_html ?? "";
  page.samples.replaceChildren(...problem.samples.map(sampleOf));
  page.work.hidden = false;
}

/** @param {Json} test */
function showTest(test) {
  const usage = `${Math.round(test.cpu_ms)} ms · ${(test.memory_kib / 1024).toFixed(1)} MiB`;
  const parts = [badge(test.verdict), make("span", "name", test.name), make("span", "quiet", usage)];
  page.tests.append(make("li", "", ...parts));
  page.tests.scrollTop = page.tests.scrollHeight;
  page.progress.value = page.tests.children.length;
  if (test.verdict === "AC") return;
  // Of the later failures, only those that have something to show.
  if (page.evidence.children.length === 0 || test.detail) page.evidence.append(...evidence(test));
}

/** @param {Json} test */
function* evidence({ name, message, team_message, detail = {} }) {
  yield make("p", "", make("strong", "", name), `: ${message}`);
  if (team_message && team_message !== message) yield figure("Message", "dialogue", team_message);
  if (detail.checker_message) yield figure("Checker", "dialogue", detail.checker_message);
  if (detail.difference) {
    const line = (/** @type {Json} */ { number, text, differs }) =>
      make(differs ? "mark" : "span", "", `${String(number).padStart(3)}  ${text}`);
    const { expected_context, found_context } = detail.difference;
    const expected = figure("Expected", "", ...expected_context.map(line));
    yield make("div", "pair", expected, figure("Your output", "", ...found_context.map(line)));
  }
  const caption = detail.dialogue_skipped ? "The dialogue's end" : "Dialogue";
  if (detail.dialogue) yield dialogue(caption, detail.dialogue);
  if (detail.stderr) yield figure("Stderr", "", detail.stderr);
}

/** @param {Json} submission */
function showEnd({ report }) {
  page.progress.hidden = page.cancel.hidden = true;
  if (!report) return page.verdict.replaceChildren("Cancelled");
  const { verdict, score, max_score, groups = [], doubts = [], compiler_output } = report;
  const points = (/** @type {Json} */ it) =>
    it.score === null ? "" : `, ${+it.score.toFixed(6)}${it.max_score ? ` of ${it.max_score}` : ""} points`;
  page.verdict.replaceChildren(badge(verdict), ` ${MEANINGS[verdict]}${points({ score, max_score })}`);
  if (doubts.length) page.evidence.append(figure("Doubts", "", doubts.join("\n")));
  if (compiler_output) page.evidence.append(figure("Compiler", "", compiler_output));
  const lines = groups.map((/** @type {Json} */ it) => `${it.name}: ${it.verdict ?? "not run"}${points(it)}`);
  if (lines.length) page.evidence.prepend(figure("Groups", "dialogue", lines.join("\n")));
  // Unless the reader has gone back up to the statement.
  if (page.result.getBoundingClientRect().top < innerHeight) page.result.scrollIntoView({ block: "nearest" });
}

/**
 * The names and data of server-sent events. An EventSource could not send the secret in a header.
 * @param {Response} response @returns {AsyncGenerator<[string, Json]>}
 */
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = "", piece; !(piece = await reader.read()).done; ) {
    const blocks = (text + piece.value).split("\n\n");
    text = blocks.pop();
    for (const block of blocks) {
      const found = block.match(/^event: (\w+)\ndata: (.*)$/s);
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}

/** Tries again while the server is away: it keeps what it has accepted.
 * @param {string} id @param {AbortSignal} signal */
async function follow(id, signal) {
  for (;;) {
    try {
      const response = await api(`submissions/${encodeURIComponent(id)}/events`, { signal });
      for (const part of [page.tests, page.evidence]) part.replaceChildren();
      page.result.hidden = page.progress.hidden = page.cancel.hidden = false;
      page.progress.max = problem.tests_total;
      page.progress.removeAttribute("value");
      page.result.scrollIntoView({ block: "nearest" });
      for await (const [name, data] of events(response)) {
        if (name === "status") page.verdict.textContent = data.status === "queued" ? "Queued…" : "Judging…";
        if (name === "test") showTest(data);
        if (name === "done") return showEnd(data);
      }
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    page.verdict.textContent = "Reconnecting…";
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

function place() {
  return location.hash.slice(1).split("/").map(decodeURIComponent);
}

async function navigate() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [named, id] = place();
  const name = named || page.problem.options[0].value;
  page.result.hidden = page.cancel.hidden = true;
  if (name !== problem.name) {
    problem = await (await api(`problems/${encodeURIComponent(name)}`, { signal })).json();
    showProblem();
  }
  if (id) await follow(id, signal);
}

/** An output, or a zip of them, as it is. @param {File} file */
async function attached(file) {
  if (file.size > MAX_SOURCE_BYTES) throw new Error(`${file.name} is over 1 MiB.`);
  const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return { path: file.name, base64: btoa(bytes.join("")) };
}

async function submit() {
  const { language, source, file } = page;
  const work =
    file.multiple && file.files.length
      ? { files: await Promise.all(Array.from(file.files, attached)) }
      : { language: language.value, source: source.value };
  const body = JSON.stringify({ problem: problem.name, ...work });
  const { id } = await (await api("submissions", { method: "POST", body })).json();
  localStorage.setItem("language", language.value);
  location.hash = `${encodeURIComponent(problem.name)}/${id}`;
}

async function readFile() {
  /** @type {File | undefined} */
  const file = page.file.files[0];
  if (!file || page.file.multiple) return;
  if (file.size > MAX_SOURCE_BYTES) throw new Error(`${file.name} is over 1 MiB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    page.source.value = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8. Save it so, or paste it.`);
  }
  const extension = file.name.split(".").pop();
  const fitting = (/** @type {string} */ it) => languages.filter(({ extensions }) => extensions.includes(it));
  const ids = [...fitting(extension), ...fitting(extension.toLowerCase())].map((it) => it.id);
  if (ids.length && !ids.includes(page.language.value)) page.language.value = ids[0];
}

async function start() {
  const { problems } = await (await api("problems")).json();
  ({ languages } = await (await api("languages")).json());
  page.unlock.hidden = true;
  if (problems.length === 0) throw new Error("This server has no problems yet.");
  page.problem.replaceChildren(...problems.map((/** @type {Json} */ it) => new Option(it.title, it.name)));
  page.chooser.hidden = false;
  page.language.length = 1;
  for (const { id, name, version } of languages) {
    const isUsual = id === localStorage.getItem("language");
    page.language.add(new Option(`${name} ${version ?? ""}`, id, isUsual, isUsual));
  }
  window.onhashchange = reporting(page.notice, navigate);
  await navigate();
}

page.unlock.onsubmit = reporting(page.notice, () => {
  sessionStorage.setItem("secret", page.secret.value.trim().replace(/[^ -~]/g, "?"));
  return start();
});
page.problem.onchange = () => (location.hash = encodeURIComponent(page.problem.value));
page.file.onchange = reporting(page.refusal, readFile);
// Choosing the same file again, once it is edited, must count as a change.
page.file.onclick = () => (page.file.value = "");
page.solution.onsubmit = reporting(page.refusal, submit);
page.solution.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) page.solution.requestSubmit();
};
page.cancel.onclick = reporting(page.refusal, async () => {
  page.submit.focus();
  await api(`submissions/${encodeURIComponent(place()[1])}/cancel`, { method: "POST" });
});
reporting(page.notice, start)();
