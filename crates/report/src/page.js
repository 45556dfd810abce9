// Sorting, filtering and the jump from a cell to its evidence. The page reads well without them.
"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {HTMLTableCellElement} header */
function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const ascending = header.getAttribute("aria-sort") !== "ascending";
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const compare = header.classList.contains("number") ? (a, b) => a - b : collator.compare;
  const keyed = Array.from(body.rows, (row) => {
    const cell = row.cells[header.cellIndex];
    return { row, key: cell.dataset.key ?? (cell.title || cell.textContent) };
  });
  keyed.sort((a, b) => (ascending ? compare(a.key, b.key) : compare(b.key, a.key)));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

/** @param {HTMLTableCellElement} cell */
function showEvidence(cell) {
  const row = cell.parentElement;
  const column = cell.cellIndex - row.querySelector(".c").cellIndex;
  const run = `${row.dataset.details}-${column}`;
  location.hash = document.getElementById(run) ? run : row.dataset.details;
  unfoldTarget();
}

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  const details = target?.closest("details");
  if (details) {
    details.open = true;
    target.scrollIntoView();
  }
}

const alike = new Intl.Collator("en", { sensitivity: "base" });

/**
 * Whether the name holds what was typed, whatever the case and accents. The collator knows that ø is an o.
 * @param {string} name
 * @param {string} typed
 */
function holds(name, typed) {
  const [letters, wanted] = [name, typed].map((text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, ""));
  for (let start = 0; start + wanted.length <= letters.length; start++) {
    if (alike.compare(letters.slice(start, start + wanted.length), wanted) === 0) return true;
  }
  return false;
}

function filterRows() {
  const words = document.getElementById("name").value.split(/\s+/);
  const verdict = document.getElementById("verdict").value;
  const rows = Array.from(document.querySelectorAll("tr[data-details]"));
  for (const row of rows) {
    const name = row.querySelector("a").textContent;
    const hasVerdict = verdict === "review" ? "review" in row.dataset : ["", row.dataset.verdict].includes(verdict);
    row.hidden = !hasVerdict || !words.every((word) => holds(name, word));
    document.getElementById(row.dataset.details).hidden = row.hidden;
  }
  document.getElementById("no-rows").hidden = rows.some((row) => !row.hidden);
}

for (const table of document.querySelectorAll(".results")) {
  table.addEventListener("click", ({ target }) => {
    const header = target.closest("thead th");
    if (header) sortBy(header);
    else if (target.matches(".c")) showEvidence(target);
  });
}
document.querySelector(".filters")?.addEventListener("input", filterRows);
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
