// The page's address is #PROBLEM for the draft, or #PROBLEM/SUBMISSION.
//
// A verdict is shown only beside the code that earned it. Whatever changes the address or the
// code calls `leave` first, which ends all that could still put a verdict on the page.

import { Refusal, ask } from "./api.js";
import { page } from "./dom.js";
import { addressOf, catchUp, noteVerdict, showEarlier } from "./earlier.js";
import { setText } from "./editor.js";
import { attached, textOf } from "./files.js";
import { follow, hideResult, retireResult } from "./result.js";
import { showStatement } from "./statement.js";
import * as storage from "./storage.js";

/** @typedef {import("./dom.js").Json} Json */
/** @typedef {import("./storage.js").Code} Code */

/** The same request so soon after the last is the second half of a double click. */
const DOUBLE_CLICK_MS = 1000;
const ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** @type {Json[]} */
let languages = [];
/** @type {Json} */
let problem = {};
/** Ends what was being fetched for the address or the code before. */
let visit = new AbortController();
/** Whether the editor holds a submission, and not the draft. */
let showsSubmission = false;
let lastSent = { body: "", at: 0 };

/**
 * A listener that shows its failure in `notice`.
 * @param {HTMLElement} notice @param {() => Promise<void>} work
 */
function reporting(notice, work) {
  return async (/** @type {Event=} */ event) => {
    event?.preventDefault();
    page.notice.textContent = page.refusal.textContent = "";
    await work().catch((error) => {
      if (error.name === "AbortError") return;
      notice.textContent = error.message;
      notice.scrollIntoView({ block: "nearest" });
    });
  };
}

function leave() {
  visit.abort();
  visit = new AbortController();
  retireResult();
  setBusy(false);
  return visit.signal;
}

/** @param {boolean} isBusy */
function setBusy(isBusy) {
  // A button that is `disabled` would lose the keyboard's focus.
  for (const button of [page.submit, page.run]) button.setAttribute("aria-disabled", String(isBusy));
}

/** @returns {Code} */
function code() {
  return { language: page.language.value, source: page.source.value };
}

/** @param {Code} code */
function showCode({ language, source }) {
  const offered = Array.from(page.language.options, (/** @type {HTMLOptionElement} */ it) => it.value);
  page.language.value = offered.includes(language) ? language : offered[0];
  setText(source);
}

function refreshEarlier() {
  showEarlier(problem.name, languages, (entry) => {
    replaceDraft(entry);
    storage.forgetEntry(entry);
    refreshEarlier();
  });
}

/** Moves the draft to the list, if other code is about to replace it and it was never sent. */
function shelveDraft() {
  const draft = storage.readDraft(problem.name);
  const known = [problem.starter_code, ...storage.entriesOf(problem.name).map((entry) => entry.source)];
  if (!draft?.source.trim() || known.includes(draft.source)) return;
  const { language, source } = draft;
  storage.keepEntry({ id: `unsent ${Date.now()}`, problem: problem.name, at: Date.now(), isUnsent: true, language, source });
  refreshEarlier();
}

/** What is in the form is now the draft, and has no verdict. */
function edited() {
  const signal = leave();
  if (showsSubmission) {
    showsSubmission = false;
    history.pushState(null, "", addressOf(problem.name));
    shelveDraft();
    refreshEarlier();
  }
  const isKept = storage.keepDraft(problem.name, { ...code(), input: page.input.value });
  page.refusal.textContent = isKept ? "" : "This browser does not let the page keep your code. Copy it before you leave.";
  return signal;
}

/** @param {Code} code */
function replaceDraft(code) {
  shelveDraft();
  page.solution.hidden = false;
  page.elsewhere.hidden = true;
  showCode(code);
  edited();
  hideResult();
}

function showProblem() {
  showStatement(problem);
  const allowed = languages.filter(({ id }) => problem.languages.includes(id));
  const options = allowed.map(({ id, name, version }) => new Option(`${name} ${version ?? ""}`, id));
  page.language.replaceChildren(...(options.length === 1 ? [] : [new Option("Choose a language…", "")]), ...options);
  page.file.multiple = problem.kind === "output-only";
  page.open.textContent = page.file.multiple ? "Choose outputs…" : "Open a file…";
  page.restart.hidden = !problem.starter_code;
  page.own.hidden = !problem.takes_input;
  page.meaning.textContent = problem.interactive
    ? "This is the test as the judge reads it. Your program then talks to the judge."
    : "This is not a submission: no test is run.";
}

/** @param {string} words Why the result has no code beside it. */
function showNoCode(words) {
  page.absence.textContent = words;
  page.resume.href = addressOf(problem.name);
  page.solution.hidden = true;
  page.elsewhere.hidden = false;
}

function readAddress() {
  try {
    const parts = location.hash.slice(1).replace(/\/$/, "").split("/").map(decodeURIComponent);
    const [name, id] = parts;
    if (parts.length <= 2) return { name: name || page.problem.options[0].value, id: id?.toLowerCase() };
  } catch {
    // It is worded below.
  }
  throw new Error("This address is malformed. Check that it was copied whole, or choose a problem.");
}

/** @param {string} name @param {AbortSignal} signal */
async function openProblem(name, signal) {
  if (name === problem.name) return;
  page.work.hidden = true;
  problem = await ask(`problems/${encodeURIComponent(name)}`, { signal }).catch((error) => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    throw new Error(`This server has no problem called “${name}”. Choose one from the list.`);
  });
  showProblem();
}

async function navigate() {
  const signal = leave();
  hideResult();
  page.problem.value = page.file.value = page.chosen.textContent = "";
  let address;
  try {
    address = readAddress();
  } catch (error) {
    page.work.hidden = true;
    throw error;
  }
  const { name, id } = address;
  await openProblem(name, signal);
  page.problem.value = name;
  page.work.hidden = page.solution.hidden = false;
  page.elsewhere.hidden = true;
  const draft = storage.readDraft(name);
  const entry = id ? storage.readEntry(id) : null;
  const own = entry?.problem === name ? entry : null;
  showsSubmission = Boolean(id);
  page.input.value = draft?.input ?? problem.example_input ?? "";
  showCode((own?.files ? null : own) ?? draft ?? { language: storage.usualLanguage(), source: problem.starter_code ?? "" });
  refreshEarlier();
  if (!id) return;

  if (!ID.test(id)) throw new Error("The submission's part of this address is malformed. Check that it was copied whole.");
  const submission = await ask(`submissions/${id}`, { signal }).catch((error) => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
    throw new Error("This server has no such submission. It may have been deleted.");
  });
  if (submission.problem !== name) return location.replace(addressOf(submission.problem, id));
  if (!own) showNoCode("This was submitted from another browser, or this one has forgotten it, so its code is not shown.");
  else if (own.files) showNoCode(`These files were submitted: ${own.files.join(", ")}.`);
  else if (own.language !== page.language.value) showNoCode("This was submitted in a language that the problem no longer offers.");
  await watch(submission, signal);
}

/** @param {Json} submission @param {AbortSignal} signal */
async function watch(submission, signal) {
  setBusy(true);
  try {
    noteVerdict(await follow(submission, problem, signal));
    refreshEarlier();
  } finally {
    if (!signal.aborted) setBusy(false);
  }
}

/** @param {string} [input] With it, the program runs on that alone. */
async function send(input) {
  if (page.submit.getAttribute("aria-disabled") === "true") return;
  const { name } = problem;
  const sent = code();
  /** @type {File[]} */
  const files = page.file.multiple ? [...page.file.files] : [];
  if (files.length === 0 && !sent.source.trim()) throw new Error("There is no code to send yet.");
  if (files.length === 0 && !sent.language) throw new Error("Choose the code's language first, above the editor.");
  const request = JSON.stringify([name, sent, input, files.map((file) => file.name)]);
  if (request === lastSent.body && Date.now() - lastSent.at < DOUBLE_CLICK_MS) return;

  const signal = edited();
  hideResult();
  setBusy(true);
  let id;
  try {
    const work = files.length ? { files: await Promise.all(files.map(attached)) } : sent;
    // It is not aborted with the visit: the server may have it already, and then the list must too.
    ({ id } = await ask("submissions", { method: "POST", body: JSON.stringify({ problem: name, ...work, input }) }));
  } finally {
    if (!signal.aborted) setBusy(false);
  }
  lastSent = { body: request, at: Date.now() };
  if (input === undefined) {
    const kept = files.length ? { language: "", source: "", files: files.map((file) => file.name) } : sent;
    storage.keepEntry({ id, problem: name, at: Date.now(), ...kept });
    if (signal.aborted) return refreshEarlier();
    history.pushState(null, "", addressOf(name, id));
    if (files.length) return navigate();
    showsSubmission = true;
    refreshEarlier();
  }
  signal.throwIfAborted();
  await watch({ id, has_input: input !== undefined }, signal);
}

async function readFiles() {
  /** @type {File[]} */
  const files = [...page.file.files];
  if (files.length === 0) return;
  const signal = edited();
  hideResult();
  if (page.file.multiple) {
    page.chosen.textContent = `Submit sends ${files.map((file) => file.name).join(", ")}`;
    return;
  }
  const source = await textOf(files[0]);
  signal.throwIfAborted();
  const extension = files[0].name.split(".").pop() ?? "";
  const owners = [extension, extension.toLowerCase()].flatMap((it) => languages.filter(({ extensions }) => extensions.includes(it)));
  const ids = owners.map(({ id }) => id).filter((id) => problem.languages.includes(id));
  if (owners.length && ids.length === 0) throw new Error(`${files[0].name} is in ${owners[0].name}, which this problem does not allow.`);
  const { language } = code();
  replaceDraft({ language: ids.length === 0 || ids.includes(language) ? language : ids[0], source });
}

async function start() {
  const { problems } = await ask("problems");
  ({ languages } = await ask("languages"));
  if (problems.length === 0) throw new Error("This server has no problems yet.");
  for (const { title, name } of problems) page.problem.add(new Option(title, name));
  page.chooser.hidden = false;
  window.onhashchange = reporting(page.notice, navigate);
  await navigate();
}

page.problem.onchange = () => {
  const address = addressOf(page.problem.value);
  if (location.hash === address) reporting(page.notice, navigate)();
  else location.hash = address;
};
page.source.oninput = page.language.onchange = page.input.oninput = edited;
page.restart.onclick = () => replaceDraft({ ...code(), source: problem.starter_code });
page.open.onclick = () => {
  // Choosing the same file again, once it is edited, must count as a change.
  page.file.value = page.chosen.textContent = "";
  page.file.click();
};
page.file.onchange = reporting(page.refusal, readFiles);
page.solution.onsubmit = reporting(page.refusal, () => send());
page.run.onclick = reporting(page.refusal, () => send(page.input.value));
page.solution.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) (event.target === page.input ? page.run : page.submit).click();
};
page.cancel.onclick = (/** @type {MouseEvent} */ event) => {
  // The page may have scrolled this button under the second click on Submit.
  if (event.detail > 1) return;
  page.submit.focus({ preventScroll: true });
  reporting(page.notice, async () => void (await ask(`submissions/${page.cancel.value}/cancel`, { method: "POST" })))();
};
page.earlier.ontoggle = async () => {
  // The list is of use without the newest verdicts, so a failure is not reported.
  if (page.earlier.open) await catchUp(problem.name).then(refreshEarlier, () => {});
};
page.forget.onclick = () => {
  if (!confirm("Delete the code of this problem's earlier submissions from this browser?")) return;
  storage.entriesOf(problem.name).forEach(storage.forgetEntry);
  refreshEarlier();
};
reporting(page.notice, start)();
