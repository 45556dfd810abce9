// The page's elements, and the making of new ones.

/**
 * An object that openapi.yaml describes.
 * @typedef {Record<string, any>} Json
 */

/**
 * The elements by their ids.
 * @type {Record<string, any>}
 */
export const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((it) => [it.id, it]));

/**
 * Strings become text, never markup.
 * @param {string} tag @param {string} className @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @param {string} caption @param {string} className @param {...(Node | string)} lines */
export function figure(caption, className, ...lines) {
  const block = make("pre", className, ...lines);
  block.tabIndex = 0;
  return make("figure", "", make("figcaption", "", caption), block);
}

/** @param {string} caption @param {string[]} lines Each starts with `<`, or with `>` if it is the solution's. */
export function dialogue(caption, lines) {
  const turns = lines.map((line) => make("span", line[0] === ">" ? "yours" : "", line.replace(/^[<>]/, "")));
  return figure(`${caption}: the judge on the left, you on the right`, "wrapped", ...turns);
}
