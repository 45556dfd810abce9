// The list of a problem's earlier submissions.

import { Refusal, ask } from "./api.js";
import { make, page } from "./dom.js";
import { inWords } from "./result.js";
import { entriesOf, keepEntry, readEntry } from "./storage.js";

/** @typedef {import("./dom.js").Json} Json */
/** @typedef {import("./storage.js").Entry} Entry */

/** @param {string} problem @param {string} [id] */
export function addressOf(problem, id) {
  return `#${encodeURIComponent(problem)}${id ? `/${id}` : ""}`;
}

/** @param {string} problem @param {Json[]} languages @param {(entry: Entry) => void} restore For an unsent draft. */
export function showEarlier(problem, languages, restore) {
  const rows = entriesOf(problem).map((entry) => {
    const when = new Date(entry.at).toLocaleString([], { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
    const opener = make(entry.isUnsent ? "button" : "a", "plain name", when);
    if (entry.isUnsent) opener.onclick = () => restore(entry);
    else opener.setAttribute("href", addressOf(problem, entry.id));
    const state = entry.verdict ? inWords(entry.verdict) : make("span", "", entry.isUnsent ? "Unsent draft" : "Judging…");
    const language = entry.files ? "files" : languages.find(({ id }) => id === entry.language)?.name ?? "";
    const row = make("li", "", opener, make("span", "quiet", language), state);
    if (location.hash === addressOf(problem, entry.id)) row.setAttribute("aria-current", "true");
    return row;
  });
  page.entries.replaceChildren(...rows);
  page.tally.textContent = `Earlier submissions (${rows.length})`;
  page.earlier.hidden = rows.length === 0;
}

/** @param {Json} submission */
export function noteVerdict({ id, status, verdict }) {
  const entry = readEntry(id);
  if (entry && status !== "queued" && status !== "running") keepEntry({ ...entry, verdict: verdict ?? status });
}

/**
 * Asks for the verdicts that came while nobody was following.
 * @param {string} problem
 */
export async function catchUp(problem) {
  for (const { id, verdict, isUnsent } of entriesOf(problem)) {
    if (verdict || isUnsent) continue;
    try {
      noteVerdict(await ask(`submissions/${id}`));
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      noteVerdict({ id, status: "deleted" });
    }
  }
}
