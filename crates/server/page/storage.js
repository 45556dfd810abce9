// What the browser keeps: a draft for each problem, earlier submissions, and the secret.
// Each has a key of its own, so that two tabs never undo each other's submissions.

/** @typedef {{language: string, source: string}} Code */
/** @typedef {Code & {input?: string}} Draft */
/**
 * A submission, or a draft that other code replaced before it was sent.
 * @typedef {Code & {id: string, problem: string, at: number, isUnsent?: boolean, files?: string[], verdict?: string}} Entry
 */

const MAX_ENTRIES_A_PROBLEM = 50;
/** Several servers can share an origin behind one proxy. */
const PREFIX = `judge ${location.pathname} `;
/**
 * What the browser refused to keep lasts until the page is left.
 * @type {Map<string, string>}
 */
const unsaved = new Map();
let secret = orElse(() => sessionStorage.getItem("secret") ?? "", "");

/**
 * A browser may forbid storage, or have no room.
 * @template T @param {() => T} attempt @param {T} fallback
 */
function orElse(attempt, fallback) {
  try {
    return attempt();
  } catch {
    return fallback;
  }
}

/** @param {string} name */
function read(name) {
  return orElse(() => JSON.parse(unsaved.get(name) ?? localStorage.getItem(PREFIX + name) ?? "null"), null);
}

/** @param {string} name */
function remove(name) {
  unsaved.delete(name);
  orElse(() => localStorage.removeItem(PREFIX + name), undefined);
}

/**
 * Says whether it will outlast the page. The oldest submissions make room for it.
 * @param {string} name @param {unknown} value
 */
function write(name, value) {
  const text = JSON.stringify(value);
  for (;;) {
    try {
      localStorage.setItem(PREFIX + name, text);
      unsaved.delete(name);
      return true;
    } catch (error) {
      const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
      const oldest = allEntries().filter((entry) => !unsaved.has(`entry ${entry.id}`)).pop();
      if (!isFull || !oldest) break;
      forgetEntry(oldest);
    }
  }
  unsaved.set(name, text);
  return false;
}

/**
 * The newest first.
 * @returns {Entry[]}
 */
function allEntries() {
  const keys = orElse(() => Object.keys(localStorage), []).filter((key) => key.startsWith(PREFIX));
  const names = new Set([...keys.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()]);
  const entries = [...names].filter((name) => name.startsWith("entry ")).map(read);
  return entries.filter((entry) => typeof entry?.source === "string").sort((a, b) => b.at - a.at);
}

/** @param {string} problem */
export function entriesOf(problem) {
  return allEntries().filter((entry) => entry.problem === problem);
}

/** @param {string} id @returns {Entry | null} */
export function readEntry(id) {
  return read(`entry ${id}`);
}

/** @param {Entry} entry */
export function keepEntry(entry) {
  write(`entry ${entry.id}`, entry);
  entriesOf(entry.problem).slice(MAX_ENTRIES_A_PROBLEM).forEach(forgetEntry);
}

/** @param {Entry} entry */
export function forgetEntry(entry) {
  remove(`entry ${entry.id}`);
}

/** @param {string} problem @returns {Draft | null} */
export function readDraft(problem) {
  return read(`draft ${problem}`);
}

/**
 * Says whether it will outlast the page.
 * @param {string} problem @param {Draft} draft
 */
export function keepDraft(problem, draft) {
  if (draft.language) write("language", draft.language);
  return write(`draft ${problem}`, draft);
}

/**
 * The one that was used last, on any problem.
 * @returns {string}
 */
export function usualLanguage() {
  return read("language") ?? "";
}

export function readSecret() {
  return secret;
}

/** @param {string} typed */
export function keepSecret(typed) {
  secret = typed;
  orElse(() => sessionStorage.setItem("secret", typed), undefined);
}
