// Calls to the server, which ask the user for its secret when that is needed.

import { page } from "./dom.js";
import { keepSecret, readSecret } from "./storage.js";

/** @typedef {import("./dom.js").Json} Json */

/** The server could not be reached, or broke off. */
export class Unreachable extends Error {
  message = "The server cannot be reached. Try again in a moment.";
}

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A secret that was typed, and that the server has not yet accepted. */
let isSecretUntried = false;
/**
 * Shared by all the calls that wait for the secret.
 * @type {Promise<void> | undefined}
 */
let question;

/** @param {string} reason @returns {Promise<void>} */
function askForSecret(reason) {
  page.denial.textContent = reason;
  if (!page.lock.open) page.lock.showModal();
  page.secret.select();
  return new Promise((resolve, reject) => {
    page.lock.oncancel = () => reject(new Error("This needs the server's secret. Try again, or reload, to enter it."));
    page.unlock.onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      const secret = page.secret.value.trim();
      if (/^[!-~]+$/.test(secret)) {
        keepSecret(secret);
        isSecretUntried = true;
        page.lock.close();
        resolve();
      } else {
        page.denial.textContent = secret
          ? "That is not the secret: it has no spaces, and only ASCII characters."
          : "Type the secret first. Whoever runs this server has it.";
        page.secret.select();
      }
    };
  });
}

/** @param {string} secret The one that the server refused. */
function whyRefused(secret) {
  if (!secret) return "";
  if (isSecretUntried) return "That is not the secret.";
  return "The secret has changed. Enter the new one to go on; your code is kept.";
}

/** @param {any} error @returns {never} */
function blameNetwork(error) {
  throw error.name === "AbortError" ? error : new Unreachable();
}

/** @param {string} path @param {RequestInit} [options] */
async function call(path, options) {
  for (;;) {
    const secret = readSecret();
    const headers = new Headers(secret ? { Authorization: `Bearer ${secret}` } : {});
    const response = await fetch(`api/v1/${path}`, { headers, ...options }).catch(blameNetwork);
    if (response.status === 401) {
      if (secret !== readSecret()) continue;
      question ??= askForSecret(whyRefused(secret)).finally(() => (question = undefined));
      await question;
      continue;
    }
    isSecretUntried = false;
    if (response.ok) return response;
    const { error } = await response.json().catch(() => ({}));
    const message = error ? `The server says: ${error}` : `The server answered ${response.status}. Try again.`;
    throw new Refusal(message, response.status);
  }
}

/** @param {string} path @param {RequestInit} [options] @returns {Promise<Json>} */
export async function ask(path, options) {
  const answer = await (await call(path, options)).json().catch(blameNetwork);
  options?.signal?.throwIfAborted();
  return answer;
}

/**
 * The names and data of server-sent events. An EventSource could not send the secret in a header.
 * @param {string} path @param {AbortSignal} signal @returns {AsyncGenerator<[string, Json]>}
 */
export async function* events(path, signal) {
  const { body } = await call(path, { signal });
  if (!body) throw new Unreachable();
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(blameNetwork);
    if (done) throw new Unreachable();
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) {
      const found = block.match(/^event: (\w+)\ndata: (.*)$/s);
      signal.throwIfAborted();
      if (found) yield [found[1], JSON.parse(found[2])];
    }
  }
}
