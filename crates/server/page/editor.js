// Gives the text area line numbers, indenting by Tab, and automatic indentation.

import { page } from "./dom.js";

/** @type {HTMLTextAreaElement} */
const area = page.source;
/** @type {Record<string, string>} */
const CLOSERS = { "{": "}", "[": "]", "(": ")" };
/** After Esc, Tab moves the focus as it does everywhere else. */
let isTabReleased = false;
let isReplacing = false;
let numberedLines = 0;

/** @param {string} text */
export function setText(text) {
  if (area.value !== text) {
    area.value = text;
    area.setSelectionRange(0, 0);
    area.scrollTo(0, 0);
  }
  numberLines();
}

function numberLines() {
  const lines = area.value.split("\n").length;
  if (lines !== numberedLines) {
    numberedLines = lines;
    page.numbers.textContent = Array.from({ length: lines }, (_, index) => index + 1).join("\n");
    page.numbers.parentElement.style.setProperty("--gutter", `${Math.max(2, String(lines).length) * 10 + 12}px`);
  }
  page.numbers.scrollTop = area.scrollTop;
}

/** One level of indentation, as the code already has it. */
function level() {
  const first = area.value.match(/^(\t|(?: {2}){1,2})(?=[^\s*])/m);
  return first ? first[1] : "    ";
}

/** @param {number} position */
function lineStart(position) {
  return area.value.slice(0, position).lastIndexOf("\n") + 1;
}

/** @param {string} line */
function outdented(line) {
  return line.replace(new RegExp(`^(\t| {1,${level().replace("\t", "    ").length}})`), "");
}

/** @param {number} start @param {number} end @param {string} text */
function replace(start, end, text) {
  if (area.value.slice(start, end) === text) return;
  area.setSelectionRange(start, end);
  isReplacing = true;
  // Only this deprecated call leaves the change to be undone with Ctrl+Z.
  if (!document.execCommand(text ? "insertText" : "delete", false, text)) {
    area.setRangeText(text, start, end, "end");
    area.dispatchEvent(new Event("input", { bubbles: true }));
  }
  isReplacing = false;
}

/** @param {boolean} isOutwards */
function shiftLines(isOutwards) {
  const { selectionStart: start, selectionEnd: end, value } = area;
  const step = level();
  if (start === end && !isOutwards) return replace(start, end, step);
  const from = lineStart(start);
  // A selection that ends at the start of a line does not hold that line.
  const last = end > start && value[end - 1] === "\n" ? end - 1 : end;
  const to = (value + "\n").indexOf("\n", last);
  const lines = value.slice(from, to).split("\n");
  const text = lines.map((line) => (isOutwards ? outdented(line) : line && step + line)).join("\n");
  replace(from, to, text);
  const caret = Math.max(from, start + text.length - (to - from));
  if (start === end) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(from, from + text.length);
}

function breakLine() {
  const { selectionStart: start, selectionEnd: end, value } = area;
  const line = value.slice(lineStart(start), start);
  const indent = line.slice(0, line.length - line.trimStart().length);
  const last = line.trimEnd().slice(-1);
  const opens = /[:{[(]/.test(last) && !/^\s*(#|\/\/)/.test(line);
  const inner = `\n${indent}${opens ? level() : ""}`;
  const closes = opens && last in CLOSERS && value[end] === CLOSERS[last];
  replace(start, end, closes ? `${inner}\n${indent}` : inner);
  area.setSelectionRange(start + inner.length, start + inner.length);
}

// A phone's keyboard sends no keys, only these events.
area.addEventListener("beforeinput", (event) => {
  if (isReplacing || event.isComposing || !event.cancelable) return;
  const { selectionStart: start, selectionEnd: end, value } = area;
  const before = value.slice(lineStart(start), start);
  const isInIndent = start === end && /^[ \t]+$/.test(before);
  if (event.inputType === "insertLineBreak") breakLine();
  else if (isInIndent && event.inputType === "insertText" && event.data === "}") {
    replace(lineStart(start), end, `${outdented(before)}}`);
  } else if (isInIndent && event.inputType === "deleteContentBackward" && before.length % level().length === 0) {
    replace(start - level().length, end, "");
  } else return;
  event.preventDefault();
});
area.addEventListener("keydown", (event) => {
  const isPlain = !event.ctrlKey && !event.altKey && !event.metaKey;
  if (event.key === "Tab" && isPlain && !isTabReleased) {
    event.preventDefault();
    shiftLines(event.shiftKey);
  }
  if (event.key !== "Shift") isTabReleased = event.key === "Escape";
});
area.addEventListener("blur", () => (isTabReleased = false));
area.addEventListener("input", numberLines);
area.addEventListener("scroll", () => (page.numbers.scrollTop = area.scrollTop));
