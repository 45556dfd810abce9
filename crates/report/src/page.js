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

/** @param {string} typed */
function filterBy(typed) {
  const wanted = typed.trim().toLowerCase();
  for (const row of document.querySelectorAll("tr[data-details]")) {
    const [name, verdict] = [0, 1].map((index) => row.cells[index].textContent.toLowerCase());
    row.hidden = !name.includes(wanted) && verdict !== wanted;
    document.getElementById(row.dataset.details).hidden = row.hidden;
  }
}

for (const table of document.querySelectorAll(".results")) {
  table.addEventListener("click", ({ target }) => {
    const header = target.closest("thead th");
    if (header) sortBy(header);
    else if (target.matches(".c")) showEvidence(target);
  });
}
document.getElementById("filter")?.addEventListener("input", ({ target }) => filterBy(target.value));
addEventListener("hashchange", unfoldTarget);
unfoldTarget();
